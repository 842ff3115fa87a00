"""The time and memory that the logs give beside the value."""

from collections.abc import Iterator

from reportgen.document.context import Context
from reportgen.document.parts import Table, range_cell, rounded_cell
from reportgen.text.numbers import MISSING
from reportgen.text.sentences import paragraph


def cost_tables(context: Context) -> Iterator[Table]:
    costs = context.analysis.tables["costs"]
    if costs.empty:
        return
    has_several_problems = len(context.places) > 1
    columns = {}
    for name, rows in costs.groupby("metric", sort=False):
        # Problems differ widely in cost, so only those that all these algorithms ran are summed up.
        shared = rows[rows.groupby("problem")["algorithm"].transform("size") == rows["algorithm"].nunique()]
        figures = shared.groupby("algorithm").agg(median=("median", "median"), low=("min", "min"), high=("max", "max"))
        columns[f"{name}, median"] = {own: rounded_cell(value) for own, value in figures["median"].items()}
        columns[f"{name}, range"] = {
            own: range_cell(low, high, rounded_cell) for own, _, low, high in figures.itertuples()
        }
    caption = paragraph(
        "These figures describe the runs that ended well, and are not tested.",
        "The median is that of each problem's median, over the problems that all ran." if has_several_problems else "",
    )
    rows = [(name, *(cells.get(name, MISSING) for cells in columns.values())) for name in context.algorithms]
    yield Table("costs", title="Costs", caption=caption, columns=["Algorithm", *columns], rows=rows, keyed=True)
