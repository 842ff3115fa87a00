"""The summary rows of a table: counts of marks, mean ranks, average gaps and solved runs."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace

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
    shared_rows = [rows[place] for place in shared]
    means = {
        name: _summary_cell(shared_rows, name, {"rank": rank}, round(rank, 9))
        for name, rank in zip(plan.algorithms, ranks, strict=True)
    }
    averaged = _rows_with("mean_gap", shared_rows) or _rows_with("hits", shared_rows)
    averages = {name: _summary_cell(averaged, name, _averages(averaged, name)) for name in plan.algorithms if averaged}
    solved = {name: _solved_in_all(shared_rows, name) for name in plan.algorithms if plan.cell is CellKind.SOLVED}
    return Summary(
        totals=totals, means=means, shared=len(shared), averages=averages, averaged=len(averaged), solved=solved
    )


def _solved_in_all(rows: Sequence[Row], name: str) -> Cell:
    cells = [row.cells[name] for row in rows]
    total = _summary_cell(rows, name, {"solved": sum(cell.numbers["solved"] for cell in cells)})
    return replace(total, runs=sum(cell.runs for cell in cells))


def _rows_with(key: str, rows: Sequence[Row]) -> list[Row]:
    return [row for row in rows if all(key in cell.numbers for cell in row.cells.values())]


def _summary_cell(rows: Sequence[Row], name: str, numbers: Mapping[str, float], score: float = math.nan) -> Cell:
    return Cell(
        runs=0,
        numbers=numbers,
        score=score,
        is_stale=any(row.cells[name].is_stale for row in rows),
        is_incomplete=any(row.cells[name].is_incomplete for row in rows),
    )


def _averages(rows: Sequence[Row], name: str) -> dict[str, float]:
    """The mean of each number that the algorithm has in all these rows."""
    means = {key: sum(row.cells[name].numbers.get(key, math.nan) for row in rows) / len(rows) for key in _AVERAGED}
    return {key: mean for key, mean in means.items() if not math.isnan(mean)}
