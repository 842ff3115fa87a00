"""The section on gaps to best known values, and what page one says when one is beaten."""

from collections.abc import Iterator, Sequence
from typing import Any

import pandas as pd

from reportgen.document.context import Context
from reportgen.document.parts import (
    Cell,
    Part,
    Section,
    Sentence,
    Table,
    count_cell,
    fixed_cell,
    number_cell,
    rounded_cell,
)
from reportgen.model.known import Beaten, Beating
from reportgen.text.lists import count_of, count_out_of, prose_list, word_for
from reportgen.text.numbers import MISSING, number
from reportgen.text.sentences import paragraph

_MOST_TABLES, _MOST_ROWS = 6, 100
_LONGEST_EXAMPLES = 150  # characters
_ALL_DIGITS = 12
_MEANINGS = {
    Beating.NEW_BEST: "new best known value",
    Beating.OPTIMUM: "in doubt: given as optimal",
    Beating.TOO_COMMON: "in doubt: too many runs beat it",
}
# What page one says, the doubt that follows it, and a hint.
_FINDINGS = {
    Beating.NEW_BEST: ("There is a new best known value", "", ""),
    Beating.OPTIMUM: (
        "Runs beat the given optimum",
        "That suggests a wrong optimum, direction or solution.",
        "Runs beat a given optimum. Head its column 'bks' if it is only the best known value, "
        "or 'target' in the file of --optima if it is only a level to reach.",
    ),
    Beating.TOO_COMMON: (
        "Implausibly many runs beat the best known value",
        "That suggests a wrong value or direction.",
        "",
    ),
}


def beaten_findings(context: Context) -> Iterator[Sentence]:
    """Page one has little room, so only the first sentence gives values. The table has them all."""
    beaten, is_first = context.analysis.gaps.beaten, True
    for meaning, (claim, doubt, hint) in _FINDINGS.items():
        if own := [each for each in beaten if each.meaning is meaning]:
            is_listed = is_first and len(own) == 1
            where = "" if is_listed else f" on {own[0].problem if len(own) == 1 else count_of(len(own), 'problem')}"
            text = f"{claim}{where}{_examples(own) if is_first else ''}."
            yield Sentence(paragraph(text, doubt), "table-beaten", hint=hint)
            is_first = False


def _examples(beaten: Sequence[Beaten]) -> str:
    """The first of them, and more while the text stays short."""
    clauses: list[str] = []
    for each in beaten:
        verb = word_for(len(each.algorithms), "reaches", "reach")
        where = f" on {each.problem}" if each.problem else ""
        value, known = number(each.value, _digits(each)), number(each.known, _ALL_DIGITS)
        clause = f"{prose_list(each.algorithms, 2)} {verb} {value}{where}, against {known}"
        if clauses and sum(map(len, [*clauses, clause])) > _LONGEST_EXAMPLES:
            break
        clauses.append(clause)
    return f"{'. For instance,' if len(beaten) > len(clauses) else ':'} {'; '.join(clauses)}"


def _digits(beaten: Beaten) -> int:
    """Two more than the known value has, so that the new one can be told from it and cited."""
    return max(6, _digits_of(beaten.known) + 2)


def _digits_of(value: float) -> int:
    return len(f"{abs(value):.{_ALL_DIGITS - 1}e}".partition("e")[0].replace(".", "").rstrip("0"))


def best_known_section(context: Context) -> Section | None:
    gaps = context.analysis.gaps
    if gaps.table.empty:
        return None
    rows_of = dict(list(gaps.table.groupby("algorithm")))
    names = [name for name in context.best_algorithms(_MOST_TABLES) if name in rows_of]
    tables = [_beaten_table(gaps.beaten)] if gaps.beaten else []
    if len(gaps.averages) > 1 and len(gaps.averaged) > 1:
        tables.append(_averages_table(context))
    if gaps.table["problem"].nunique() == 1:
        tables.append(_problem_table(context))
    else:
        tables += [_algorithm_table(rows_of[name], place, context) for place, name in enumerate(names, 1)]
    paragraphs = [_definitions(context), paragraph(*_limits(context, len(rows_of) - len(names)))]
    return Section("Gaps to best known values", [Part(paragraphs=list(filter(None, paragraphs)), tables=tables)])


def what_a_hit_does(context: Context) -> str:
    target = context.settings.target
    has_optima = any(problem.optimum is not None for problem in context.analysis.records.problems)
    within = f" and within {number(abs(target))}" if target is not None and has_optima else ""
    return f"beats the best known value, or reaches it to its last digit (two decimals at least){within}"


def _definitions(context: Context) -> str:
    design = context.words.design
    when = "at the end of each run, or of its budget" if design.has_effort_axis else "of each run's result"
    if context.has_windows:
        when = "of each run's mean over its last window of records"
    counted_in = f", counted in {design.effort_name}" if design.effort_name not in ("", "time") else ""
    return paragraph(
        f"The gap {when} is its distance from the best known value, in percent of that value; positive is worse.",
        f"A hit is a run that {what_a_hit_does(context)}.",
        f"The time to best is the mean of when the runs last improved{counted_in}." if _is_timed(context) else "",
        "These figures describe the runs and are no test. The best of more runs tends to be better.",
    )


def _limits(context: Context, algorithms_left_out: int) -> Iterator[str]:
    gaps = context.analysis.gaps
    table, listed = gaps.table, gaps.table["problem"].unique().tolist()
    if without := [problem.name for problem in context.analysis.records.problems if problem.best_known is None]:
        yield f"No best known value is given for {prose_list(without, 4)}."
    if zeros := table.loc[table["best_known"] == 0, "problem"].unique().tolist():
        yield f"The best known value is 0 on {prose_list(zeros, 4)}, which leaves no percentage."
    if doubtful := [each.problem or "the problem" for each in gaps.beaten if each.meaning is not Beating.NEW_BEST]:
        yield f"The given value is in doubt on {prose_list(doubtful, 4)}, and so is every figure that rests on it."
    if table["mean"].abs().eq(float("inf")).any():
        yield "A run that failed or has no valid solution makes its algorithm's mean and gap infinite."
    if len(listed) > 1 and not gaps.averaged:
        yield "There is no average, since no problem has a gap for every algorithm."
    if algorithms_left_out and len(listed) > 1:
        yield f"The file best_known.csv also has the other {count_of(algorithms_left_out, 'algorithm')}."


def _averaged_over(context: Context) -> str:
    gaps = context.analysis.gaps
    listed = gaps.table["problem"].unique().tolist()
    if others := [name for name in listed if name not in gaps.averaged]:
        share = count_out_of(len(gaps.averaged), len(listed), "problem")
        return f"the {share} on which every algorithm has a gap, so without {prose_list(others, 4)}"
    return f"the {len(listed):,} problems"


def _is_timed(context: Context) -> bool:
    return bool(context.analysis.best_known["time_to_best"].notna().any())


def _headings(context: Context) -> list[str]:
    return ["Best gap (%)", "Mean gap (%)", "Hits", *(["Time to best"] if _is_timed(context) else [])]


def _cells(row: Any, context: Context) -> list[Cell]:
    """The cells under `_headings`, for a row of the table or of its averages."""
    cells = [_gap_cell(row.best_gap), _gap_cell(row.mean_gap), count_cell(row.hits, row.runs)]
    return [*cells, rounded_cell(row.time_to_best)] if _is_timed(context) else cells


def _gap_cell(gap: float) -> Cell:
    """A gap that prints as zero has no sign, which would suggest a new best value."""
    return fixed_cell(0.0 if abs(gap) < 0.005 else gap, 2)


def _value_cells(row: Any) -> list[Cell]:
    digits = max(4, _digits_of(row.best_known))
    best = number_cell(row.best, digits)
    return [best.with_mark("*") if row.is_new_best else best, number_cell(row.mean, digits + 1)]


def _new_best_key(rows: pd.DataFrame) -> str:
    return "* A new best known value." if rows["is_new_best"].any() else ""


def _averages_table(context: Context) -> Table:
    gaps = context.analysis.gaps
    averages = {row.Index: row for row in gaps.averages.itertuples()}
    rows = [
        (name, *_cells(averages[name], context), count_cell(averages[name].problems_hit, len(gaps.averaged)))
        for name in context.algorithms
        if name in averages
    ]
    return Table(
        "average-gaps",
        title="Average gaps",
        caption=f"Means over {_averaged_over(context)}. Hits are totals.",
        columns=["Algorithm", *_headings(context), "Problems with a hit"],
        rows=rows,
        keyed=True,
    )


def _algorithm_table(own: pd.DataFrame, place: int, context: Context) -> Table:
    gaps, name = context.analysis.gaps, own["algorithm"].iloc[0]
    has_sizes = gaps.table["size"].notna().any()
    rows: list[Sequence[str]] = []
    for row in own.head(_MOST_ROWS).itertuples():
        size = [count_cell(row.size)] if has_sizes else []
        known = number_cell(row.best_known, max(4, _digits_of(row.best_known)))
        rows.append((row.problem, *size, known, *_value_cells(row), *_cells(row, context)))
    described = ["Size", "Best known", "Best", "Mean"] if has_sizes else ["Best known", "Best", "Mean"]
    rows += [
        ("Average", *[Cell(MISSING)] * len(described), *_cells(row, context))
        for row in gaps.averages[gaps.averages.index == name].itertuples()
    ]
    return Table(
        f"gaps-{place}",
        title=f"The gaps of {name}",
        caption=paragraph(
            f"The average is over {_averaged_over(context)}, with the total of hits." if gaps.averaged else "",
            _new_best_key(own),
            "The file best_known.csv has the other problems." if len(own) > _MOST_ROWS else "",
        ),
        columns=["Problem", *described, *_headings(context)],
        rows=rows,
    )


def _problem_table(context: Context) -> Table:
    """Where only one problem has a best known value, the algorithms are the rows."""
    table = context.analysis.best_known
    by_name, first = {row.algorithm: row for row in table.itertuples()}, table.iloc[0]
    where = f" on {first['problem']}" if first["problem"] else ""
    return Table(
        "gaps",
        title=f"The gaps{where}",
        caption=paragraph(f"The best known value is {number(first['best_known'], _ALL_DIGITS)}.", _new_best_key(table)),
        columns=["Algorithm", "Best", "Mean", *_headings(context)],
        rows=[
            (name, *_value_cells(by_name[name]), *_cells(by_name[name], context))
            for name in context.algorithms
            if name in by_name
        ],
        keyed=True,
    )


def _beaten_table(beaten: Sequence[Beaten]) -> Table:
    has_names = any(each.problem for each in beaten)
    rows = [
        (
            *([each.problem] if has_names else []),
            prose_list(each.algorithms),
            number_cell(each.known, max(4, _digits_of(each.known))),
            number_cell(each.value, _digits(each)),
            _MEANINGS[each.meaning],
        )
        for each in beaten
    ]
    labels = ["Problem", "Found by"] if has_names else ["Found by"]
    return Table(
        "beaten",
        title="Given values that are beaten",
        caption="The best valid run on each problem where it beats the given value by more than rounding. "
        "The solutions themselves are not in the logs, and have not been checked.",
        columns=[*labels, "Given", "Found", "Meaning"],
        rows=rows,
        labels=len(labels),
        remarks=1,
    )
