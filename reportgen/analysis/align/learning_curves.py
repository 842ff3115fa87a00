"""Values that count as logged, and can get worse between two records."""

from dataclasses import replace

import numpy as np

from reportgen.analysis.align.alignment import (
    Aligned,
    Averaging,
    Grid,
    all_begun,
    allow_for_snapshots,
    at_latest_records,
    between_records,
    next_records,
    records_up_to,
)
from reportgen.analysis.align.windows import Spans, thin_windows, window_scores
from reportgen.model.traces import Traces

_NARROW = 0.7  # A window with less than this share of the usual width reaches back further.


def align_learning_curves(traces: Traces, scores: np.ndarray, grid: Grid) -> Aligned:
    counts = records_up_to(traces, grid.efforts)
    if grid.averaging:
        return _by_window_means(traces, scores, grid, _spans(traces, grid.efforts, grid.averaging, counts))
    aligned, is_stale = at_latest_records(traces, scores, grid, counts), between_records(traces, grid, counts)
    may_overstate = _about_to_worsen(traces, aligned.scores, scores[next_records(traces, counts)], is_stale)
    return replace(allow_for_snapshots(aligned, traces, scores, counts, is_stale), may_overstate=may_overstate)


def _spans(traces: Traces, efforts: np.ndarray, averaging: Averaging, counts: np.ndarray) -> Spans:
    """Each run's windows. None is a sliver: not where two points lie close, and not where the run ends."""
    usual = averaging.widths(efforts)
    starts = np.append(0, efforts[:-1]) if averaging.adjacent else efforts - usual
    starts = np.where(efforts - starts < _NARROW * usual, efforts - usual, starts)
    distinct, places = np.unique(starts, return_inverse=True)
    before = records_up_to(traces, distinct)[:, places]

    ends, last_widths = traces.last_efforts, averaging.widths(traces.last_efforts)
    is_earlier = traces.effort < np.repeat(ends - last_widths, np.diff(traces.offsets))
    before_last_window = np.add.reduceat(is_earlier, traces.offsets[:-1], dtype=int)
    ends_early = (ends[:, None] < efforts) & (ends[:, None] - starts < _NARROW * last_widths[:, None])
    before = np.where(ends_early, np.minimum(before, before_last_window[:, None]), before)
    return Spans(before=before, upto=counts, widths=efforts - starts, adjacent=averaging.adjacent)


def _by_window_means(traces: Traces, scores: np.ndarray, grid: Grid, spans: Spans) -> Aligned:
    windows = window_scores(traces, scores, spans, scores[next_records(traces, spans.upto)])
    means, next_means, is_stale = windows.means, windows.next_means, windows.is_stale
    return Aligned(
        efforts=grid.efforts,
        horizons=grid.horizons,
        scores=means,
        best_possible_scores=np.where(is_stale, np.minimum(means, next_means), means),
        best_possible_at=grid.efforts,
        worst_possible_scores=means,
        worst_possible_at=grid.efforts,
        all_begun=all_begun(traces, scores, windows.has_value),
        before_log_end=grid.before_log_end,
        may_overstate=_about_to_worsen(traces, means, next_means, is_stale),
        windows=thin_windows(traces, scores, spans, means),
    )


def _about_to_worsen(traces: Traces, latest: np.ndarray, following: np.ndarray, is_stale: np.ndarray) -> np.ndarray:
    """Where an algorithm's stale scores are about to get worse.

    This is a sign test at one standard error: on a flat, noisy curve half of the runs get worse by chance.
    """
    worse = traces.count_runs(is_stale & (following > latest))
    better = traces.count_runs(is_stale & (following < latest))
    return worse - better > np.sqrt(worse + better)
