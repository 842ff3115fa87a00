"""One effort axis for all problems."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from reportgen.analysis.align.grid import STEP, linear_points, log_points, nearest_points
from reportgen.model.design import CHECKPOINTS
from reportgen.model.samples import Samples
from reportgen.settings import Settings

_MOST_ENDS = 4  # With more different ends than this, the problems' ends get no points of their own.

# The end of the runs is tested and resampled together with the efforts. `with_end` joins them, and these part them.
ALONG, AT_END = np.s_[..., :-1], np.s_[..., -1]


def with_end(along: ArrayLike, at_end: ArrayLike) -> np.ndarray:
    """`along` (..., efforts) and `at_end` (...) as one array (..., efforts and end)."""
    return np.concatenate([along, np.asarray(at_end)[..., None]], axis=-1)


@dataclass(frozen=True, kw_only=True)
class CommonAxis:
    """`efforts` are divided by each problem's entry of `scales`: its dimension if `per_dimension`, else 1.

    The rest is (problems, efforts). `points` indexes the problem's nearest grid point, and `before_grid` says that
    the effort lies before its grid.
    """

    efforts: np.ndarray
    per_dimension: bool
    scales: np.ndarray
    points: np.ndarray
    before_grid: np.ndarray

    def can_lose(self, place: int, samples: Samples) -> np.ndarray:
        """Where each algorithm of a problem can lose (algorithms, efforts)."""
        on_own_grid = samples.main.can_lose
        if not samples.design.has_effort_axis:
            return on_own_grid
        observed_until = np.where(on_own_grid, samples.efforts, -np.inf).max(axis=1)
        observed_until[_all_runs_are_over(samples) & on_own_grid[:, -1]] = np.inf
        is_observed = self.efforts * self.scales[place] <= observed_until[:, None] * (1 + 1e-9)
        has_begun = ~self.before_grid[place] | samples.design.is_solved_or_not
        return on_own_grid[:, self.points[place]] & is_observed & has_begun


def _all_runs_are_over(samples: Samples) -> np.ndarray:
    """For each algorithm, whether no further effort could improve any of its runs."""
    is_over = samples.failed
    if samples.tied_on_success or "value" not in samples.measures or samples.design.is_solved_or_not:
        is_over = is_over | np.isfinite(samples.solved_at)
    return np.logical_and.reduceat(is_over, samples.bounds[:-1])


def has_results(samples: Samples) -> np.ndarray:
    """Where each algorithm can be ranked (algorithms, grid points): where it is observed, and after it has stopped."""
    observed = samples.main.can_lose
    observed_now_or_later = np.logical_or.accumulate(observed[:, ::-1], axis=1)[:, ::-1]
    has_stopped = observed.any(axis=1, keepdims=True) & ~observed_now_or_later
    return observed | has_stopped


def common_axis(problems: Sequence[Samples], settings: Settings) -> CommonAxis:
    has_axis = problems[0].design.has_effort_axis
    dimensions = [samples.problem.dimension or 0 for samples in problems]
    # The number of a record is no amount of work, so it does not grow with the dimension.
    is_work = has_axis and problems[0].design.effort_name != CHECKPOINTS
    suits_scaling = settings.at_is_per_dimension if settings.at else is_work
    per_dimension = all(dimensions) and suits_scaling and len(problems) > 1
    scales = np.array(dimensions if per_dimension else [1] * len(problems), float)
    grids = [samples.efforts / scale for samples, scale in zip(problems, scales, strict=True)]
    efforts = max(grids, key=len)
    if settings.at and per_dimension:
        efforts = np.array(settings.at_on(1))
    elif has_axis and not all(np.isin(grid, efforts).all() for grid in grids):
        efforts = _efforts_spanning(grids, problems, per_dimension, settings)
    return CommonAxis(
        efforts=efforts,
        per_dimension=per_dimension,
        scales=scales,
        points=np.array([nearest_points(grid, efforts) for grid in grids]),
        before_grid=np.array([efforts * STEP**0.5 < grid[0] for grid in grids]),
    )


def _efforts_spanning(
    grids: Sequence[np.ndarray], problems: Sequence[Samples], per_dimension: bool, settings: Settings
) -> np.ndarray:
    """Regular points over the problems' `grids`, for when none of them holds all the others."""
    # Runs that all failed at once say nothing about where the axis lies.
    informative = [
        (grid, samples)
        for grid, samples in zip(grids, problems, strict=True)
        if grid[-1] > 0 or not samples.failed.all()
    ]
    starts = sorted(grid[0] for grid, _ in informative)
    if problems[0].design.is_solved_or_not:
        low = starts[0]
    elif per_dimension:
        low = starts[-1]
    else:
        low = starts[len(starts) // 2]
    high = max(grid[-1] for grid in grids)
    regular = linear_points(high) if settings.grid == "linear" or low <= 0 else log_points(low, high)
    efforts = [*regular[(regular >= low) & (regular < high)], high]
    ends = np.unique([grid[samples.shown] for grid, samples in informative])
    if len(ends) <= _MOST_ENDS:
        efforts.extend(ends)
    return np.unique(efforts)
