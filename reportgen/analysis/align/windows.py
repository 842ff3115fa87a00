"""Learning curves whose runs share no efforts: a run's value is the mean of its records since the previous point."""

from dataclasses import dataclass

import numpy as np

from reportgen.model.records import Traces
from reportgen.model.samples import Windows

DENSER = 2  # Means of this many times more records are no longer alike in shape.


@dataclass(frozen=True, kw_only=True)
class Spans:
    """Each run's window holds its records from `before` to `upto`, both (runs, efforts). Windows may be `adjacent`."""

    before: np.ndarray
    upto: np.ndarray
    widths: np.ndarray
    adjacent: bool


def window_scores(
    traces: Traces, scores: np.ndarray, spans: Spans, beyond: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """The mean of each run's records since the previous grid point, whether there is one, and whether it is stale.

    Last comes what the run went on to: its next mean, or the record `beyond` where it has none.
    """
    before, count = spans.before, spans.upto
    filled, ended = count > before, before == np.diff(traces.offsets)[:, None]
    means, centres = (_window_means(traces, column, before, count) for column in (scores, traces.effort))
    ahead = beyond.copy()
    if spans.adjacent:
        ahead[:, :-1] = np.where(filled[:, 1:], means[:, 1:], beyond[:, :-1])
    known = filled | ended
    return np.where(known, means, np.inf), known, _lagging(traces, centres, known, spans.widths) & known, ahead


def _window_means(traces: Traces, column: np.ndarray, before: np.ndarray, count: np.ndarray) -> np.ndarray:
    """The mean of each run's records `before` to `count`. An empty window repeats the run's latest mean."""
    limits = traces.offsets[:-1, None, None] + np.stack([before, count], axis=2)
    with np.errstate(over="ignore"):
        sums = np.add.reduceat(np.append(column, 0), limits.ravel())[::2].reshape(count.shape)
    means = sums / np.maximum(count - before, 1)
    latest = np.maximum.accumulate(np.where(count > before, np.arange(count.shape[1]), -1), axis=1)
    return np.where(latest >= 0, np.take_along_axis(means, latest, axis=1), column[traces.offsets[1:, None] - 1])


def _lagging(traces: Traces, centres: np.ndarray, known: np.ndarray, widths: np.ndarray) -> np.ndarray:
    """Where a run's algorithm has its records clearly earlier in the window than some other algorithm has.

    Episodes fill a window while a checkpoint may sit at its end, and on a slope that alone would part two twins.
    """
    firsts, runs = traces.bounds[:-1], np.diff(traces.bounds)[:, None]
    centre = np.add.reduceat(centres, firsts) / runs
    variance = np.add.reduceat(np.square(centres - traces.each_run(centre)), firsts) / runs**2
    rivals = np.where(np.logical_and.reduceat(known, firsts), centre, -np.inf)
    noise = np.maximum(2 * np.sqrt(variance[:, None] + variance), widths / 100)
    return traces.each_run((rivals - centre[:, None] > noise).any(axis=1))


def thinned(traces: Traces, scores: np.ndarray, spans: Spans, means: np.ndarray) -> Windows:
    """Means of equally many records. With skewed rewards, a mean of many ranks differently from a mean of few."""
    sizes = spans.upto - spans.before
    usual = np.array([np.median(own, axis=0) for own in np.split(sizes, traces.bounds[1:-1])])
    fewest, means = np.maximum(usual.min(axis=0), 1).astype(int), means.copy()
    for point in np.flatnonzero(usual.max(axis=0) >= DENSER * fewest):
        runs = np.flatnonzero(sizes[:, point] > fewest[point])
        picks = ((np.arange(fewest[point]) + 0.5) * sizes[runs, point, None] / fewest[point]).astype(int)
        with np.errstate(over="ignore"):
            means[runs, point] = scores[(traces.offsets[runs] + spans.before[runs, point])[:, None] + picks].mean(
                axis=1
            )
    return Windows(records=np.maximum(usual, 1), scores=means)
