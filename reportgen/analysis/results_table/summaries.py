"""The summary rows of a table: counts of marks, mean ranks and average gaps."""

import math
from collections import Counter
from collections.abc import Sequence

import numpy as np

from reportgen.model.results_table import Cell, CellKind, Row, Summary, TablePlan
from reportgen.stats.ranks import midranks

_AVERAGED = ("best_gap", "mean_gap", "hits", "time_to_best")


def summarise(rows: Sequence[Row], plan: TablePlan) -> Summary:
    """Means over different problems could not be compared, so they are over those that all algorithms have."""
    columns = {name: [row.cells.get(name) for row in rows] for name in plan.algorithms}
    totals = {name: Counter(cell.mark for cell in cells if cell and cell.mark) for name, cells in columns.items()}
    scores = np.array([[cell.score if cell else np.nan for cell in cells] for cells in columns.values()])
    shared = np.flatnonzero(~np.isnan(scores).any(axis=0)).tolist()
    if not shared:
        return Summary(totals=totals, means={}, shared=0)
    ranks = midranks(scores[:, shared]).mean(axis=1).tolist()
    averages = _averages([rows[place] for place in shared], plan) if plan.cell is CellKind.GAP else {}
    means = {}
    for name, rank in zip(plan.algorithms, ranks, strict=True):
        cells = [rows[place].cells[name] for place in shared]
        means[name] = Cell(
            runs=0,
            numbers={"rank": rank, **averages.get(name, {})},
            score=round(rank, 9),
            is_stale=any(cell.is_stale for cell in cells),
            is_incomplete=any(cell.is_incomplete for cell in cells),
        )
    return Summary(totals=totals, means=means, shared=len(shared))


def _averages(rows: Sequence[Row], plan: TablePlan) -> dict[str, dict[str, float]]:
    """Each number's mean over the problems on which any algorithm has it, for those that have it on all of them."""
    averages: dict[str, dict[str, float]] = {name: {} for name in plan.algorithms}
    for key in _AVERAGED:
        known = [row for row in rows if any(key in cell.numbers for cell in row.cells.values())]
        for name in plan.algorithms if known else ():
            mean = sum(row.cells[name].numbers.get(key, math.nan) for row in known) / len(known)
            if not math.isnan(mean):
                averages[name][key] = mean
    return averages
