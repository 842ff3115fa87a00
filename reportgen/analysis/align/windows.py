"""Learning curves by episode, or without shared efforts: a run's value is the mean of its records in a window."""

from dataclasses import dataclass

import numpy as np

from reportgen.model.samples import Windows
from reportgen.model.traces import Traces

DENSER = 2  # Means of this many times more records are no longer alike in shape.


@dataclass(frozen=True, kw_only=True)
class Spans:
    """Each run's window holds its records from `before` to `upto`, both (runs, efforts). Windows may be `adjacent`."""

    before: np.ndarray
    upto: np.ndarray
    widths: np.ndarray
    adjacent: bool


@dataclass(frozen=True, kw_only=True)
class WindowScores:
    """Each run in each window. All arrays are (runs, efforts)."""

    means: np.ndarray  # Inf without a value.
    has_value: np.ndarray  # The window holds a record. A run that has ended keeps its last window.
    is_stale: np.ndarray  # Its records lie clearly earlier in the window than a rival's.
    next_means: np.ndarray  # What the run went on to: its next mean, or its next record where it has none.


def window_scores(traces: Traces, scores: np.ndarray, spans: Spans, next_scores: np.ndarray) -> WindowScores:
    """`scores` has one entry for each record, and `next_scores` (runs, efforts) that of the first after each window."""
    has_value = spans.upto > spans.before
    means = _window_means(traces, scores, spans)
    mean_efforts = _window_means(traces, traces.effort, spans)
    next_means = next_scores.copy()
    if spans.adjacent:
        # A window that reaches back into this one is no evidence of what came after.
        lies_after = has_value[:, 1:] & (spans.before[:, 1:] >= spans.upto[:, :-1])
        next_means[:, :-1] = np.where(lies_after, means[:, 1:], next_scores[:, :-1])
    return WindowScores(
        means=np.where(has_value, means, np.inf),
        has_value=has_value,
        is_stale=has_value & _lags_behind_a_rival(traces, mean_efforts, has_value, spans.widths),
        next_means=next_means,
    )


def _window_means(traces: Traces, column: np.ndarray, spans: Spans) -> np.ndarray:
    """The mean of `column` over each run's records in each window. An empty window repeats the run's latest mean."""
    sizes = spans.upto - spans.before
    starts_and_stops = traces.offsets[:-1, None, None] + np.stack([spans.before, spans.upto], axis=2)
    with np.errstate(over="ignore"):
        # Every second sum runs from one window's stop to the next one's start, and is dropped.
        sums = np.add.reduceat(np.append(column, 0), starts_and_stops.ravel())[::2].reshape(sizes.shape)
    means = sums / np.maximum(sizes, 1)
    latest_filled = np.maximum.accumulate(np.where(sizes > 0, np.arange(sizes.shape[1]), 0), axis=1)
    return np.take_along_axis(means, latest_filled, axis=1)


def _lags_behind_a_rival(
    traces: Traces, mean_efforts: np.ndarray, has_value: np.ndarray, widths: np.ndarray
) -> np.ndarray:
    """Where a run's algorithm has its records clearly earlier in the window than some other algorithm has.

    Episodes fill a window while a checkpoint may sit at its end, and on a slope that alone would part two twins.
    """
    firsts, runs = traces.bounds[:-1], np.diff(traces.bounds)[:, None]
    centre = np.add.reduceat(mean_efforts, firsts) / runs
    variance = np.add.reduceat(np.square(mean_efforts - traces.each_run(centre)), firsts) / runs**2
    rival_centre = np.where(np.logical_and.reduceat(has_value, firsts), centre, -np.inf)
    # These two have the axes algorithm, rival and effort.
    lag = rival_centre - centre[:, None]
    noise = np.maximum(2 * np.sqrt(variance[:, None] + variance), widths / 100)
    return traces.each_run((lag > noise).any(axis=1))


def thin_windows(traces: Traces, scores: np.ndarray, spans: Spans, means: np.ndarray) -> Windows:
    """Means of equally many records. With skewed rewards, a mean of many ranks differently from a mean of few."""
    sizes = spans.upto - spans.before
    median_sizes = np.array([np.median(own, axis=0) for own in np.split(sizes, traces.bounds[1:-1])])
    fewest = np.maximum(median_sizes.min(axis=0), 1).astype(int)
    means = means.copy()
    for point in np.flatnonzero(median_sizes.max(axis=0) >= DENSER * fewest):
        runs = np.flatnonzero(sizes[:, point] > fewest[point])
        starts = traces.offsets[runs] + spans.before[runs, point]
        evenly_spaced = ((np.arange(fewest[point]) + 0.5) * sizes[runs, point, None] / fewest[point]).astype(int)
        with np.errstate(over="ignore"):
            means[runs, point] = scores[starts[:, None] + evenly_spaced].mean(axis=1)
    return Windows(records=np.maximum(median_sizes, 1), scores=means)
