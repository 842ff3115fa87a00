"""The efforts at which one problem's runs are compared."""

import math
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from reportgen.model.records import Records
from reportgen.model.traces import Traces
from reportgen.settings import Settings

OVERRUN = 1.05  # Efforts this close are one time limit, noticed a little earlier or later.
POINTS_A_DECADE = 10
STEP = 10 ** (1 / POINTS_A_DECADE)
LINEAR_POINTS = 40
FEWEST_LINEAR_POINTS = 4
MOST_DECADES = 15
MOST_ENDS = 12  # With more different ends than this, those that lie close together share a point.


def log_points(low: float, high: float) -> np.ndarray:
    """The points 10^(k/10) from the last one at or below `low` to the first one at or above `high`."""
    first = math.floor(math.log10(max(low, high / 10**MOST_DECADES)) * POINTS_A_DECADE + 1e-9)
    last = math.ceil(math.log10(high) * POINTS_A_DECADE - 1e-9)
    return np.array([10.0 ** (k / POINTS_A_DECADE) for k in range(first, last + 1)])


def linear_points(high: float, step: float = 0.0) -> np.ndarray:
    """Evenly spaced points above 0 and up to `high`, at least `step` apart if that leaves enough of them."""
    count = max(int(high / step), FEWEST_LINEAR_POINTS) if step * LINEAR_POINTS > high else LINEAR_POINTS
    return np.linspace(0, high, count + 1)[1:]


def suits_linear_grid(records: Records) -> bool:
    """Whether these are learning curves, but not those that mostly have logarithmic checkpoints or learn at once."""
    if not records.design.is_learning_curve:
        return False
    is_logarithmic, learns_at_once = [], []
    for traces in records.traces():
        is_logarithmic += [marks is not None and 4 * np.median(marks) < marks[-1] for marks in checkpoints(traces)]
        learns_at_once += _learns_before_first_point(traces).tolist()
    return bool(np.mean(is_logarithmic) < 0.5 and np.mean(learns_at_once) < 0.5)


def _learns_before_first_point(traces: Traces) -> np.ndarray:
    """The runs that gain more before the first point of a linear grid, over several records, than they vary after."""
    firsts, is_early = traces.offsets[:-1], traces.effort <= np.fmax.reduce(traces.effort) / LINEAR_POINTS
    scores, counts = traces.value * traces.metric.sign, np.add.reduceat(is_early, firsts, dtype=int)
    later = np.where(is_early, np.nan, scores)
    with np.errstate(invalid="ignore", over="ignore"):
        gain = scores[firsts] - scores[firsts + np.maximum(counts - 1, 0)]
        later_range = np.fmax.reduceat(later, firsts) - np.fmin.reduceat(later, firsts)
    return (counts > FEWEST_LINEAR_POINTS) & (gain > later_range)


def nearest_points(grid: np.ndarray, efforts: np.ndarray) -> np.ndarray:
    """For each of `efforts`, the index of the point of the rising `grid` that is nearest on a logarithmic axis."""
    return np.searchsorted(np.sqrt(grid[1:] * grid[:-1]), efforts)


def checkpoints(traces: Traces) -> list[np.ndarray | None]:
    """For each algorithm, the fixed efforts at which all its runs were logged, if there are such."""
    if not traces.design.has_traces:
        return [None] * len(traces.algorithms)
    return [_checkpoints_of_runs(traces, first, end) for first, end in pairwise(traces.bounds.tolist())]


def _checkpoints_of_runs(traces: Traces, first: int, end: int) -> np.ndarray | None:
    """The efforts of the run with the most records, if those of the runs from `first` up to `end` are among them."""
    record_counts = np.diff(traces.offsets[first : end + 1])
    fullest = first + record_counts.argmax()
    marks = traces.effort[traces.offsets[fullest] : traces.offsets[fullest + 1]]
    if len(marks) <= 2 or not (traces.sampled[first] or traces.design.is_learning_curve):
        return None
    if end - first == 1:
        # A single run has no other to agree with, so its records must be evenly spaced.
        are_fixed = np.allclose(np.diff(marks)[1:-1], marks[2] - marks[1])
    else:
        # A run's last record may be its stop, between two checkpoints.
        efforts = traces.effort[traces.offsets[first] : traces.offsets[end]]
        efforts = np.delete(efforts, np.cumsum(record_counts) - 1)
        are_fixed = np.array_equal(marks.take(np.searchsorted(marks, efforts), mode="clip"), efforts)
    return marks[marks > 0] if are_fixed else None


def effort_grid(
    traces: Traces, limits: np.ndarray, marks: Sequence[np.ndarray | None], step: float, settings: Settings
) -> np.ndarray:
    """Regular points over the observed range, snapped to the checkpoints `marks`, plus the efforts `limits`.

    `step` is the least distance between the points of a linear grid.
    """
    if settings.at:
        return np.array(settings.at_on(traces.problem.dimension))
    high = limits.max()
    if high <= 0:
        return np.zeros(1)
    if traces.design.is_judged_by_success:
        low = traces.solved_at[traces.solved_at > 0].min(initial=high)
        start = low / STEP
    else:
        start = low = _first_effort_with_values(traces, high)
    points = linear_points(high, step) if settings.grid == "linear" else log_points(low, high)
    if (traces.effort == np.round(traces.effort)).all():
        points = np.round(points)
    points = _snap_to_checkpoints(points, [logged for logged in marks if logged is not None])
    points = points[(points >= start) & (points <= high)]
    points = np.concatenate([points, _thin_limits(np.unique(limits[limits > 0]), points, traces)])
    return np.unique(points[points > 0])


def _thin_limits(limits: np.ndarray, points: np.ndarray, traces: Traces) -> np.ndarray:
    """Of many rising `limits`, the last and the first after each of `points`, so that the grid at most doubles."""
    if len(limits) <= MOST_ENDS:
        return limits
    if traces.design.is_solved_or_not:
        # A final value is compared at its horizon or up to 5% later, so the last of each such stretch is kept.
        stretches = np.floor(np.log(limits) / np.log(OVERRUN))
        return limits[np.diff(stretches, append=np.inf) > 0]
    _, firsts = np.unique(np.searchsorted(np.unique(points), limits), return_index=True)
    return np.append(limits[firsts], limits[-1])


def _first_effort_with_values(traces: Traces, high: float) -> float:
    """The first positive effort by which all runs of some algorithm have a record, and at most `high`."""
    all_begun_at = np.maximum.reduceat(traces.effort[traces.offsets[:-1]], traces.bounds[:-1])
    first_positive = traces.effort.min(where=traces.effort > 0, initial=high)
    return min(high, max(all_begun_at.min(), first_positive))


def _snap_to_checkpoints(points: np.ndarray, marks: Sequence[np.ndarray]) -> np.ndarray:
    """Each point moves to the nearest checkpoint of the most sparsely logged algorithm whose checkpoints span it."""
    points, unmoved = points.copy(), np.ones(len(points), bool)
    sparsest_first = sorted(marks, key=lambda logged: (-np.median(np.diff(logged)), logged.tolist()))
    for logged in sparsest_first:
        covered = unmoved & (points > logged[0] / STEP) & (points <= logged[-1])
        points[covered] = logged[nearest_points(logged, points[covered])]
        unmoved &= ~covered
    return points
