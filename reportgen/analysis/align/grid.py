"""The efforts at which one problem's runs are compared."""

import math
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from reportgen.model.records import Traces
from reportgen.settings import Settings

POINTS_A_DECADE = 10
STEP = 10 ** (1 / POINTS_A_DECADE)
LINEAR_POINTS = 40
MOST_DECADES = 15


def log_points(low: float, high: float) -> np.ndarray:
    """The points 10^(k/10) from the last one at or below `low` to the first one at or above `high`."""
    first = math.floor(math.log10(max(low, high / 10**MOST_DECADES)) * POINTS_A_DECADE + 1e-9)
    last = math.ceil(math.log10(high) * POINTS_A_DECADE - 1e-9)
    return np.array([10.0 ** (k / POINTS_A_DECADE) for k in range(first, last + 1)])


def checkpoints(traces: Traces) -> list[np.ndarray | None]:
    """For each algorithm, the fixed efforts at which all its runs were logged, if there are such."""
    by_algorithm: list[np.ndarray | None] = []
    for first, end in pairwise(traces.bounds.tolist()):
        sizes = np.diff(traces.offsets[first : end + 1])
        fullest = first + sizes.argmax()
        marks = traces.effort[traces.offsets[fullest] : traces.offsets[fullest + 1]]
        fixed = len(marks) > 2 and (traces.sampled[first] or traces.design.is_learning_curve)
        if fixed and end - first == 1:
            fixed = np.allclose(np.diff(marks)[1:-1], marks[2] - marks[1])
        elif fixed:
            # A run's last record may be its stop, between two checkpoints.
            inner = traces.effort[traces.offsets[first] : traces.offsets[end]]
            inner = np.delete(inner, np.cumsum(sizes) - 1)
            fixed = np.array_equal(marks.take(np.searchsorted(marks, inner), mode="clip"), inner)
        by_algorithm.append(marks[marks > 0] if fixed else None)
    return by_algorithm


def effort_grid(
    traces: Traces, limits: np.ndarray, marks: Sequence[np.ndarray | None], settings: Settings
) -> np.ndarray:
    """Regular points over the observed range, snapped to the checkpoints `marks`, plus the efforts `limits`."""
    if settings.at:
        return np.unique(settings.at)
    high = limits.max()
    if high <= 0:
        return np.zeros(1)
    if traces.design.is_judged_by_success:
        low = traces.solved_at[traces.solved_at > 0].min(initial=high)
        start = low / STEP
    else:
        all_begun = np.maximum.reduceat(traces.effort[traces.offsets[:-1]], traces.bounds[:-1])
        start = low = min(high, max(all_begun.min(), traces.effort.min(where=traces.effort > 0, initial=high)))
    linear = settings.grid == "linear"
    points = np.linspace(0, high, LINEAR_POINTS + 1)[1:] if linear else log_points(low, high)
    if (traces.effort == np.round(traces.effort)).all():
        points = np.round(points)
    free = np.ones(len(points), bool)
    for logged in sorted((m for m in marks if m is not None), key=lambda m: (-np.median(np.diff(m)), m.tolist())):
        covered = free & (points > logged[0] / STEP) & (points <= logged[-1])
        points[covered] = logged[np.searchsorted(np.sqrt(logged[1:] * logged[:-1]), points[covered])]
        free &= ~covered
    points = np.concatenate([points[(points >= start) & (points <= high)], limits])
    return np.unique(points[points > 0])
