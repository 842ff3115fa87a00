"""Learning curves that stop because their last record, or the mean of their last few, has reached some level."""

from dataclasses import dataclass

import numpy as np

from reportgen.analysis.align.grid import OVERRUN
from reportgen.analysis.align.scores import record_scores
from reportgen.analysis.align.stops import MOST_RUNS
from reportgen.analysis.align.success import target_of
from reportgen.model.traces import Traces
from reportgen.settings import Settings

_USUAL_WINDOWS = (1, 2, 3, 4, 5, 10, 15, 20, 25, 30, 50, 100, 200)


@dataclass(frozen=True, kw_only=True)
class Stop:
    """`level` is the mean of the last `window` scores, with lower better. `has_reached` flags the runs ending there."""

    level: float
    window: int
    has_reached: np.ndarray


def stop_of(curves: Traces, settings: Settings) -> Stop | None:
    """Where one algorithm's learning curves seem to stop, as at a target.

    Most runs then end, at different efforts, on a mean that is better than any from which a run went on. A level
    short of a named target is no reason to stop.
    """
    if not curves.design.is_learning_curve:
        return None
    scores, last, stops = record_scores(curves), curves.last_records, []
    is_named = settings.target is not None or curves.problem.target is not None
    target = target_of(curves.problem, curves.metric.sign, settings) if is_named else None
    for window in _USUAL_WINDOWS:
        means = _trailing_means(scores, curves.offsets, window)
        finals = means[last].copy()
        means[last] = np.inf
        has_reached = (finals < means.min()) & np.isfinite(means.min())
        if has_reached.mean() <= MOST_RUNS:
            continue
        # Means are smooth, so those of runs that are all cut off at about one effort can end on their best.
        ends, spread = curves.last_efforts[has_reached], 1 if window == 1 else OVERRUN
        level = float(finals[has_reached].max())
        if ends.max() > spread * ends.min() and (target is None or level <= target * curves.metric.sign):
            stops.append(Stop(level=level, window=window, has_reached=has_reached))
    return max(stops, key=lambda stop: stop.has_reached.sum(), default=None)


def never_reaches(curves: Traces, stop: Stop) -> bool:
    return bool((_trailing_means(record_scores(curves), curves.offsets, stop.window) > stop.level).all())


def _trailing_means(scores: np.ndarray, offsets: np.ndarray, window: int) -> np.ndarray:
    """For each record, the mean of its run's last `window` scores; inf if there are fewer, or one is infinite."""
    if window == 1:
        return scores.copy()
    is_finite, ends = np.isfinite(scores), np.arange(1, len(scores) + 1)
    starts = np.maximum(ends - window, np.repeat(offsets[:-1], np.diff(offsets)))
    sums, counts = (np.append(0, each.cumsum()) for each in (np.where(is_finite, scores, 0), is_finite))
    return np.where(counts[ends] - counts[starts] == window, (sums[ends] - sums[starts]) / window, np.inf)
