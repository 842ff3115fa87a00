"""Values that count as logged, and can get worse between two records."""

from dataclasses import replace

import numpy as np

from reportgen.analysis.align.alignment import (
    Aligned,
    Grid,
    all_begun,
    allow_for_snapshots,
    at_latest_records,
    between_records,
    grid_of,
    next_records,
    records_up_to,
)
from reportgen.analysis.align.grid import STEP, checkpoints
from reportgen.analysis.align.windows import Spans, thin_windows, window_scores
from reportgen.model.records import Traces
from reportgen.settings import Settings


def align_learning_curves(traces: Traces, scores: np.ndarray, settings: Settings) -> Aligned:
    grid = grid_of(traces, checkpoints(traces), settings)
    counts = records_up_to(traces, grid.efforts)
    if any(marks is None for marks in grid.checkpoints):
        return _by_window_means(traces, scores, grid, counts, settings)
    aligned, is_stale = at_latest_records(traces, scores, grid, counts), between_records(traces, grid, counts)
    may_overstate = _about_to_worsen(traces, aligned.scores, scores[next_records(traces, counts)], is_stale)
    return replace(allow_for_snapshots(aligned, traces, scores, counts, is_stale), may_overstate=may_overstate)


def _by_window_means(traces: Traces, scores: np.ndarray, grid: Grid, counts: np.ndarray, settings: Settings) -> Aligned:
    starts = grid.efforts / STEP if settings.at else np.concatenate([[0], grid.efforts[:-1]])
    spans = Spans(
        before=records_up_to(traces, starts), upto=counts, widths=grid.efforts - starts, adjacent=not settings.at
    )
    windows = window_scores(traces, scores, spans, scores[next_records(traces, counts)])
    means, next_means, is_stale = windows.means, windows.next_means, windows.is_stale
    return Aligned(
        efforts=grid.efforts,
        horizons=grid.horizons,
        scores=means,
        best_possible_scores=np.where(is_stale, np.minimum(means, next_means), means),
        best_possible_at=grid.efforts,
        all_begun=all_begun(traces, scores, windows.has_value),
        before_log_end=grid.before_log_end,
        may_overstate=_about_to_worsen(traces, means, next_means, is_stale),
        windows=thin_windows(traces, scores, spans, means),
    )


def _about_to_worsen(traces: Traces, latest: np.ndarray, following: np.ndarray, is_stale: np.ndarray) -> np.ndarray:
    """Where an algorithm's stale scores are about to get worse.

    This is a sign test at one standard error: on a flat, noisy curve half of the runs get worse by chance.
    """
    worse = np.add.reduceat(is_stale & (following > latest), traces.bounds[:-1], dtype=int)
    better = np.add.reduceat(is_stale & (following < latest), traces.bounds[:-1], dtype=int)
    return worse - better > np.sqrt(worse + better)
