"""Traces of a search, which keeps its best value until the next record."""

import numpy as np

from reportgen.analysis.align.alignment import (
    Aligned,
    Grid,
    allow_for_rounded_clocks,
    allow_for_snapshots,
    at_latest_records,
    between_records,
    records_up_to,
)
from reportgen.model.traces import Traces


def align_best_so_far(traces: Traces, scores: np.ndarray, grid: Grid) -> Aligned:
    counts = records_up_to(traces, grid.efforts)
    aligned = at_latest_records(traces, scores, grid, counts)
    if traces.sampled.any():
        is_stale = traces.sampled[:, None] & between_records(traces, grid, counts)
        aligned = allow_for_snapshots(aligned, traces, scores, counts, is_stale)
    return allow_for_rounded_clocks(aligned, traces, scores, grid, counts)
