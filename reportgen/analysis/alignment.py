"""Each run's value at each grid point, and where an algorithm counts as observed."""

from typing import NamedTuple

import numpy as np

from reportgen.analysis.grid import STEP, checkpoints, effort_grid
from reportgen.model.records import Traces
from reportgen.settings import Settings


class Aligned(NamedTuple):
    """`scores` and `hopes` are as in `Measure`, before ties. `hoped_by` is the effort of the record behind a hope.

    `begun` (algorithms, efforts) says that every run has a value, and `within` that the log still speaks for it.
    """

    efforts: np.ndarray
    scores: np.ndarray
    hopes: np.ndarray
    hoped_by: np.ndarray
    begun: np.ndarray
    within: np.ndarray
    horizons: np.ndarray
    windowed: bool = False


def aligned(traces: Traces, scores: np.ndarray, settings: Settings) -> Aligned:
    """`scores` has an entry for each record of `traces`."""
    firsts, ends = traces.bounds[:-1], traces.effort[traces.offsets[1:] - 1]
    horizons = np.maximum.reduceat(ends, firsts)
    if traces.metric.kind == "final":
        everywhere, column = np.ones((len(firsts), 1), bool), scores[:, None]
        return Aligned(np.full(1, np.nan), column, column, np.full(1, np.inf), everywhere, everywhere, horizons)

    marks = checkpoints(traces) if traces.metric.kind == "traces" else []
    budget = settings.budget or traces.problem.budget
    if budget:
        horizons = np.full(len(firsts), budget)
    limits = np.minimum(horizons, _last_snapshots(traces, ends, horizons, marks))
    efforts = effort_grid(traces, np.concatenate([horizons, limits]), marks, settings)

    count = _records_up_to(traces, efforts)
    last = traces.offsets[:-1, None] + count - 1
    known = count > 0
    at = np.where(known, scores[last], np.inf)
    hopes, hoped_by = at, efforts
    curves = traces.metric.track == "current"
    windowed = curves and any(logged is None for logged in marks)
    if windowed:
        at, known = _window_means(traces, scores, efforts, count, settings)
        hopes = at
    elif curves or traces.sampled.any():
        following = np.minimum(last + 1, traces.offsets[1:, None] - 1)
        between = (traces.sampled[:, None] | curves) & (traces.effort[last] < efforts) & known
        hopes = np.where(between, np.minimum(at, scores[following]), at)
        hoped_by = np.where(between, np.maximum(traces.effort[following], efforts), efforts)
    begun = np.logical_and.reduceat(known, firsts)
    return Aligned(efforts, at, hopes, hoped_by, begun, efforts <= limits[:, None], horizons, windowed)


def _records_up_to(traces: Traces, efforts: np.ndarray) -> np.ndarray:
    """How many records each run has at or before each of the rising `efforts`."""
    runs, width = len(traces.runs), len(efforts) + 1
    cells = np.searchsorted(efforts, traces.effort) + np.repeat(np.arange(runs) * width, np.diff(traces.offsets))
    return np.bincount(cells, minlength=runs * width).reshape(runs, width)[:, :-1].cumsum(axis=1)


def _last_snapshots(
    traces: Traces, ends: np.ndarray, horizons: np.ndarray, marks: list[np.ndarray | None]
) -> np.ndarray:
    """For each algorithm, the effort past which a run that was still going has no later snapshot to vouch for it."""
    if not traces.sampled.any():
        return horizons
    counts = np.diff(traces.bounds)
    before = traces.effort[np.maximum(traces.offsets[1:] - 2, traces.offsets[:-1])]
    jitter = np.repeat([1.5 if logged is None else 1.0 for logged in marks], counts)
    going = traces.sampled & (ends + jitter * (ends - before) > np.repeat(horizons, counts))
    return np.minimum.reduceat(np.where(going, ends, np.inf), traces.bounds[:-1])


def _window_means(
    traces: Traces, scores: np.ndarray, efforts: np.ndarray, count: np.ndarray, settings: Settings
) -> tuple[np.ndarray, np.ndarray]:
    """The mean of each run's records since the previous grid point, and whether there is one."""
    opens = efforts / STEP if settings.at else np.concatenate([[0], efforts[:-1]])
    before = _records_up_to(traces, opens)
    edges = traces.offsets[:-1, None, None] + np.stack([before, count], axis=2)
    with np.errstate(over="ignore"):
        sums = np.add.reduceat(np.append(scores, 0), edges.ravel())[::2].reshape(count.shape)
    known = count > before
    means = np.where(known, sums / np.maximum(count - before, 1), np.inf)
    # A run that has ended keeps the mean of its last window.
    latest = np.maximum.accumulate(np.where(known, np.arange(len(efforts)), -1), axis=1)
    final = np.where(latest >= 0, np.take_along_axis(means, latest, axis=1), scores[traces.offsets[1:, None] - 1])
    ended = before == np.diff(traces.offsets)[:, None]
    return np.where(ended, final, means), known | ended
