"""One effort axis for all problems."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from reportgen.analysis.align.grid import LINEAR_POINTS, STEP, log_points
from reportgen.model.samples import Samples
from reportgen.settings import Settings

_MOST_ENDS = 4

# The end of the runs is tested and resampled together with the efforts. `with_end` joins them, and these part them.
ALONG, AT_END = np.s_[..., :-1], np.s_[..., -1]


def with_end(along: ArrayLike, at_end: ArrayLike) -> np.ndarray:
    """`along` (..., efforts) and `at_end` (...) as one array (..., efforts and end)."""
    return np.concatenate([along, np.expand_dims(at_end, -1)], axis=-1)


@dataclass(frozen=True, kw_only=True)
class CommonAxis:
    """`efforts` are divided by each problem's entry of `scales`: its dimension if `per_dimension`, else 1.

    The rest is (problems, efforts). `points` indexes the problem's nearest grid point, and `early` says that the
    effort lies before its grid.
    """

    efforts: np.ndarray
    per_dimension: bool
    scales: np.ndarray
    points: np.ndarray
    early: np.ndarray

    def can_lose(self, place: int, samples: Samples) -> np.ndarray:
        """Where each algorithm of a problem can lose (algorithms, efforts)."""
        seen = samples.main.can_lose
        if not samples.design.has_effort_axis:
            return seen
        until = np.where(seen, samples.efforts, -np.inf).max(axis=1)
        if samples.tied_on_success or "value" not in samples.measures or samples.design.is_solved_or_not:
            over = np.isfinite(samples.solved_at) | samples.failed
        else:
            over = samples.failed
        until[np.logical_and.reduceat(over, samples.bounds[:-1]) & seen[:, -1]] = np.inf
        within = self.efforts * self.scales[place] <= until[:, None] * (1 + 1e-9)
        return seen[:, self.points[place]] & within & (~self.early[place] | (samples.design.is_solved_or_not))


def has_results(samples: Samples) -> np.ndarray:
    """Where each algorithm can be ranked (algorithms, grid points): where it is observed, and after it has stopped."""
    seen = samples.main.can_lose
    later = np.logical_or.accumulate(seen[:, ::-1], axis=1)[:, ::-1]
    return seen | ~later & later[:, :1]


def common_axis(problems: Sequence[Samples], settings: Settings) -> CommonAxis:
    dimensions = [samples.problem.dimension or 0 for samples in problems]
    final = not problems[0].design.has_effort_axis
    per_dimension = all(dimensions) and not (final or settings.at) and len(problems) > 1
    scales = np.array(dimensions if per_dimension else [1] * len(problems), float)
    grids = [samples.efforts / scale for samples, scale in zip(problems, scales, strict=True)]
    efforts = max(grids, key=len)
    if not final and not all(np.isin(grid, efforts).all() for grid in grids):
        # Runs that all failed at once say nothing about where the axis lies.
        shaping = [each for each in zip(grids, problems, strict=True) if each[0][-1] > 0 or not each[1].failed.all()]
        starts = sorted(grid[0] for grid, _ in shaping)
        low = starts[0 if problems[0].design.is_solved_or_not else -1 if per_dimension else len(starts) // 2]
        high = max(grid[-1] for grid in grids)
        ends = np.unique([grid[samples.shown] for grid, samples in shaping])
        linear = settings.grid == "linear" or low <= 0
        efforts = np.linspace(0, high, LINEAR_POINTS + 1)[1:] if linear else log_points(low, high)
        efforts = np.unique(
            [*efforts[(efforts >= low) & (efforts < high)], *ends[: _MOST_ENDS * (len(ends) <= _MOST_ENDS)], high]
        )
    points = np.array([np.searchsorted(np.sqrt(grid[1:] * grid[:-1]), efforts) for grid in grids])
    return CommonAxis(
        efforts=efforts,
        per_dimension=per_dimension,
        scales=scales,
        points=points,
        early=np.array([efforts * STEP**0.5 < grid[0] for grid in grids]),
    )
