"""The section on published values."""

from collections.abc import Iterator

from reportgen.document.context import Context
from reportgen.document.parts import Part, Section, Sentence, Table
from reportgen.text.numbers import counted, digits_for, listed, number, p_value

_MOST_ROWS, _MOST_NAMED = 200, 3


def reference_findings(context: Context) -> Iterator[Sentence]:
    outcomes = context.analysis.reference
    if not outcomes:
        return
    clauses, several = [], len(context.places) > 1
    for name in (name for name in context.algorithms if name in outcomes):
        outcome = outcomes[name]
        counts = {"better": outcome.better, "worse": outcome.worse}
        if sides := [f"{side} on {count:,}" if several else side for side, count in counts.items() if count]:
            among = f" of {counted(outcome.problems, 'problem')}" if several else ""
            clauses.append(f"{name} is {listed(sides)}{among}")
    if not clauses:
        clauses = [f"{'no algorithm is' if len(context.algorithms) > 1 else 'the results are not'} shown to differ"]
    elif len(clauses) > _MOST_NAMED:
        clauses[_MOST_NAMED - 1 :] = [f"{len(clauses) - _MOST_NAMED + 1:,} more differ too"]
    elif len(clauses) < len(outcomes):
        clauses.append("no other is shown to differ")
    opening = f"Against the published value{'s' * several}, by both t-test and sign test"
    yield Sentence(f"{opening}: {'; '.join(clauses)}.", "reference")


def reference_section(context: Context) -> Section | None:
    rows, several = context.analysis.tables["reference"], len(context.places) > 1
    if not len(rows):
        missing = Part(paragraphs=["No algorithm has results at a tested effort on a problem with a published value."])
        return Section("Against published values", [missing]) if context.settings.reference else None
    cells = []
    for row in rows.head(_MOST_ROWS).itertuples():
        digits = digits_for([row.reference, row.mean])
        outcome = (
            row.t_outcome if row.t_outcome == row.sign_outcome else f"mean {row.t_outcome}, median {row.sign_outcome}"
        )
        numbers = number(row.reference, digits), number(row.mean, digits), f"{row.better} / {row.worse}"
        cells.append(
            (
                *[row.problem] * several,
                row.algorithm,
                *numbers,
                p_value(row.t_p_holm),
                p_value(row.sign_p_holm),
                outcome,
            )
        )
    text = (
        f"Each algorithm's final values{' (at its last tested effort)' * context.words.has_axis} are tested against a "
        "published number: their mean by the one-sample t-test, and their median by the sign test. Both treat that "
        "number as exact, although it came from runs too, so they overstate the evidence."
    )
    caption = "Two-sided p-values, adjusted over all rows by Holm's method." + " reference.csv has the rest." * (
        len(rows) > _MOST_ROWS
    )
    columns = [
        *["Problem"] * several,
        "Algorithm",
        "Published",
        "Mean",
        "Runs better / worse",
        "t-test",
        "Sign test",
        "Outcome",
    ]
    table = Table("reference", "Against the published values", caption, columns, cells, 1 + several, 1)
    return Section("Against published values", [Part("", [text], tables=[table])])
