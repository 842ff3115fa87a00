"""The section on published values."""

from collections.abc import Iterator, Sequence

import pandas as pd

from reportgen.document.context import Context
from reportgen.document.parts import (
    Cell,
    Part,
    Section,
    Sentence,
    Table,
    count_cell,
    effort_cell,
    number_cell,
    p_value_cell,
)
from reportgen.model.analysis import ReferenceOutcome
from reportgen.text.lists import count_of, prose_list, word_for
from reportgen.text.numbers import MISSING, digits_for
from reportgen.text.sentences import capitalise, paragraph

_MOST_ROWS, _MOST_NAMED = 200, 3


def reference_findings(context: Context) -> Iterator[Sentence]:
    outcomes = context.analysis.reference
    if not outcomes:
        return
    problems = len(context.places)
    clauses = [
        f"{name} is {_difference(outcome, several_problems=problems > 1)}"
        for name in context.algorithms
        if (outcome := outcomes.get(name)) and (outcome.better or outcome.worse)
    ]
    if not clauses and len(context.algorithms) > 1:
        clauses = ["no algorithm is shown to differ"]
    elif not clauses:
        clauses = ["the results are not shown to differ"]
    elif len(clauses) > _MOST_NAMED:
        named = clauses[: _MOST_NAMED - 1]
        clauses = [*named, f"{len(clauses) - len(named):,} more differ too"]
    elif len(clauses) < len(outcomes):
        clauses.append("no other is shown to differ")
    text = f"Against the published {word_for(problems, 'value')}, by both t-test and sign test, {'; '.join(clauses)}."
    yield Sentence(text, "table-reference")


def _difference(outcome: ReferenceOutcome, *, several_problems: bool) -> str:
    """As "better", or "better on 3 and worse on 1 of 5 problems"."""
    counts = {"better": outcome.better, "worse": outcome.worse}
    sides = [side for side, count in counts.items() if count]
    if not several_problems:
        return prose_list(sides)
    shares = prose_list([f"{side} on {counts[side]:,}" for side in sides])
    return f"{shares} of {count_of(outcome.problems, 'problem')}"


def reference_section(context: Context) -> Section | None:
    records, tests = context.analysis.records, context.analysis.tables["reference"]
    when = " (at its last tested effort)" if context.words.has_axis else ""
    parts = []
    if len(tests):
        text = (
            f"Each algorithm's final values{when} are tested against a published number: their mean by the "
            "one-sample t-test, and their median by the sign test. Both treat that number as exact, although it came "
            "from runs too, so they overstate the evidence."
        )
        parts.append(Part(paragraphs=[text], tables=[_reference_table(tests, context)]))
    if len(published := context.analysis.tables["published"]):
        text = (
            f"Each algorithm's final values{when} are tested against a published mean, standard deviation and number "
            "of runs, by Welch's t-test. It assumes means that are about normal, which skewed errors may not give. "
            "Nothing here shows that the published runs had the same instances, budget or machine, so they take no "
            "part in the report's verdicts, ranks or counts of wins."
        )
        parts.append(Part(paragraphs=[text], tables=[_published_table(published, context)]))
    if not parts and (records.published or any(problem.reference is not None for problem in records.problems)):
        parts = [Part(paragraphs=["No algorithm has results at a tested effort on a problem with a published value."])]
    return Section("Against published values", parts) if parts else None


def _published_table(tests: pd.DataFrame, context: Context) -> Table:
    """Each published result in a row of its own, above those of the algorithms that are tested against it."""
    several_problems = len(context.places) > 1
    has_efforts = context.words.has_axis
    order = {name: place for place, name in enumerate(context.algorithms)}
    rows: list[Sequence[str]] = []
    for (problem, name), own in tests.head(_MOST_ROWS).groupby(["problem", "published"], sort=False):
        where, first = [problem] if several_problems else [], own.iloc[0]
        digits = digits_for([first["published_mean"], *own["mean"]])
        summary = _summary_cells(first["published_mean"], first["published_sd"], first["published_n"], digits)
        rows.append((*where, f"{name} †", *[Cell(MISSING)] * has_efforts, *summary, Cell(MISSING), "published"))
        for test in sorted(own.itertuples(), key=lambda test: order[test.algorithm]):
            effort = [effort_cell(test.effort)] if has_efforts else []
            summary = _summary_cells(test.mean, test.sd, test.runs, digits)
            outcome = f"{test.outcome} than {name}" if test.outcome in ("better", "worse") else test.outcome
            rows.append((*where, test.algorithm, *effort, *summary, p_value_cell(test.welch_p_holm), outcome))
    labels = ["Problem", "Algorithm"] if several_problems else ["Algorithm"]
    efforts = [capitalise(context.words.design.effort_name)] if has_efforts else []
    return Table(
        "published",
        title="Against the published results",
        caption=paragraph(
            "† Published, not run here. The p-values are two-sided, and adjusted over all rows by Holm's method.",
            "There is no test of a single run, of failed runs, or where neither side varies."
            if (tests["outcome"] == "untested").any()
            else "",
            "A difference that rests on the rounding of the published mean, or a lead with runs missing, is undecided."
            if tests["withheld"].any()
            else "",
            "The file published.csv has the rest." if len(tests) > _MOST_ROWS else "",
        ),
        columns=[*labels, *efforts, "Mean", "SD", "Runs", "Welch's test", "Outcome"],
        rows=rows,
        labels=len(labels),
        remarks=1,
    )


def _summary_cells(mean: float, sd: float, runs: int, digits: int) -> list[Cell]:
    return [number_cell(mean, digits), number_cell(sd, 3), count_cell(runs)]


def _reference_table(tests: pd.DataFrame, context: Context) -> Table:
    several_problems = len(context.places) > 1
    rows = []
    for test in tests.head(_MOST_ROWS).itertuples():
        names = [test.problem, test.algorithm] if several_problems else [test.algorithm]
        digits = digits_for([test.reference, test.mean])
        cells = [
            number_cell(test.reference, digits),
            number_cell(test.mean, digits),
            count_cell(test.better).followed_by(" / {worse}", worse=count_cell(test.worse)),
            p_value_cell(test.t_p_holm),
            p_value_cell(test.sign_p_holm),
        ]
        tests_agree = test.t_outcome == test.sign_outcome
        outcome = test.t_outcome if tests_agree else f"mean {test.t_outcome}, median {test.sign_outcome}"
        rows.append((*names, *cells, outcome))
    labels = ["Problem", "Algorithm"] if several_problems else ["Algorithm"]
    return Table(
        "reference",
        title="Against the published values",
        caption=paragraph(
            "The p-values are two-sided, and adjusted over all rows by Holm's method.",
            "The file reference.csv has the rest." if len(tests) > _MOST_ROWS else "",
        ),
        columns=[*labels, "Published", "Mean", "Runs better / worse", "t-test", "Sign test", "Outcome"],
        rows=rows,
        labels=len(labels),
        remarks=1,
    )
