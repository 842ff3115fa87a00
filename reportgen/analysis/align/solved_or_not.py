"""One row a run, which counts from the effort that the run spent."""

import numpy as np

from reportgen.analysis.align.alignment import (
    Aligned,
    Grid,
    allow_for_rounded_clocks,
    at_latest_records,
    records_up_to,
)
from reportgen.analysis.align.grid import OVERRUN
from reportgen.model.traces import Traces


def align_solved_or_not(traces: Traces, scores: np.ndarray, grid: Grid) -> Aligned:
    counts = records_up_to(traces, grid.efforts)
    # A run that overran its budget a little still has its result at the budget.
    budgets = traces.each_run(grid.horizons)[:, None]
    counts |= (grid.efforts >= budgets) & (traces.last_efforts[:, None] <= budgets * OVERRUN)
    aligned = at_latest_records(traces, scores, grid, counts)
    return allow_for_rounded_clocks(aligned, traces, scores, grid, counts)
