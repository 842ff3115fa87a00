"""What the runs and the learning curves of a report meant before version 0.3.0."""

from dataclasses import replace
from functools import partial

import numpy as np

from reportgen.analysis.align.alignment import Aligned, Grid, all_begun, at_latest_records, horizons_of, records_up_to
from reportgen.analysis.align.grid import STEP, checkpoints, effort_grid
from reportgen.analysis.align.samples import samples_of
from reportgen.analysis.align.windows import Spans, window_scores
from reportgen.model.records import Records, Status
from reportgen.model.samples import Samples
from reportgen.model.traces import Traces
from reportgen.settings import Settings


def without_failures(records: Records) -> Records:
    """In version 0.1.0, a run that diverged had the worst value, but ended like any other."""
    return replace(records, runs=records.runs.assign(status=Status.OK.value))


def with_stated_ends(records: Records) -> Records:
    """Only its status made a run unfinished, and never the length of its log."""
    return replace(records, runs=records.runs.assign(ended_well=True))


def without_progress_of_unfinished(traces: Traces) -> Traces:
    """An unfinished run counted as one without a result."""
    return replace(traces, missing=traces.missing | traces.unfinished, unfinished=np.zeros_like(traces.unfinished))


def curves_at(traces: Traces, settings: Settings, efforts: np.ndarray) -> Samples:
    """Learning curves as they were described at `efforts`."""
    return samples_of(traces, settings, efforts, partial(_align_curves, adjacent=not settings.at))


def regular_efforts(traces: Traces, settings: Settings) -> np.ndarray:
    """The points of the grid, whose spacing did not depend on the length of episodes."""
    return effort_grid(traces, horizons_of(traces, settings), checkpoints(traces), 0.0, settings)


def _align_curves(traces: Traces, scores: np.ndarray, grid: Grid, adjacent: bool) -> Aligned:
    """Runs with checkpoints have their latest record, and others the mean of their records in a window.

    `adjacent` windows start at the previous effort, however near it is. A run that has ended keeps its last mean.
    """
    counts = records_up_to(traces, grid.efforts)
    aligned = at_latest_records(traces, scores, grid, counts)
    if all(marks is not None for marks in grid.checkpoints):
        return aligned
    starts = np.append(0, grid.efforts[:-1]) if adjacent else grid.efforts / STEP
    before = records_up_to(traces, starts)
    has_ended = before == np.diff(traces.offsets)[:, None]
    last_filled = np.where(counts > before, np.arange(len(starts)), -1).max(axis=1, keepdims=True)
    # A run that has no record in any window keeps its last record.
    last_before = np.where(last_filled >= 0, np.take_along_axis(before, last_filled, axis=1), counts - 1)
    last_upto = np.where(last_filled >= 0, np.take_along_axis(counts, last_filled, axis=1), counts)
    spans = Spans(
        before=np.where(has_ended, last_before, before),
        upto=np.where(has_ended, last_upto, counts),
        widths=grid.efforts - starts,
        adjacent=adjacent,
    )
    windows = window_scores(traces, scores, spans, aligned.scores)
    return replace(
        aligned,
        scores=windows.means,
        best_possible_scores=windows.means,
        worst_possible_scores=windows.means,
        all_begun=all_begun(traces, scores, windows.has_value),
    )
