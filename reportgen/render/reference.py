"""The section on published values."""

from collections.abc import Iterator

from reportgen.render.context import Context
from reportgen.render.numbers import counted, digits_for, number, p_value
from reportgen.render.parts import Part, Section, Sentence, Table

_MOST_ROWS = 200


def reference_findings(context: Context) -> Iterator[Sentence]:
    rows = context.analysis.tables["reference"]
    if not len(rows):
        return
    clauses = []
    for name in context.algorithms[:4]:
        own = rows[rows["algorithm"] == name]
        agreed = own["t_outcome"].where(own["t_outcome"] == own["sign_outcome"], "undecided").tolist()
        if len(own) == 1:
            clauses.append(f"{name} is {agreed[0]}")
        elif len(own):
            clauses.append(
                f"{name} is better on {counted(agreed.count('better'), 'problem')} and worse on {agreed.count('worse')}"
            )
    which = "value" if len(context.places) == 1 else "values"
    yield Sentence(
        f"Against the published {which}, where the t-test and the sign test agree: {'; '.join(clauses)}.", "reference"
    )


def reference_section(context: Context) -> Section | None:
    rows, several = context.analysis.tables["reference"], len(context.places) > 1
    if not len(rows):
        return None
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
        "Each algorithm's final values are tested against a published number: their mean by the one-sample t-test, and "
        "their median by the sign test. Both treat that number as exact, although it came from runs too, so they "
        "overstate the evidence."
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
