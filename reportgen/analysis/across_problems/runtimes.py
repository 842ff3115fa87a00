"""The share of targets reached by each effort, and the performance profile of expected running times."""

from collections.abc import Sequence
from functools import partial
from itertools import groupby

import numpy as np
import pandas as pd

from reportgen.analysis.across_problems.axis import ALONG, AT_END, CommonAxis, with_end
from reportgen.analysis.across_problems.resampling import (
    AlgorithmRuns,
    Resampling,
    resampling_of,
    seconds_to_resample,
    split_by_algorithm,
)
from reportgen.model.overall import Runtimes
from reportgen.model.samples import ProblemResult
from reportgen.settings import Settings
from reportgen.stats.bootstrap import mean_of_means
from reportgen.tasks import Tasks

_PROFILE_POINTS = 60
_CELLS_A_TASK = 10_000_000


def runtimes(
    results: Sequence[ProblemResult], shared: Sequence[int], axis: CommonAxis, settings: Settings, tasks: Tasks
) -> Runtimes | None:
    """`shared` indexes the `results` on which every algorithm has runs. Those of them that have targets count."""
    times_at = {place: times for place in shared if (times := results[place].times)}
    if not times_at or not results[0].samples.design.has_effort_axis:
        return None
    timed_results = [results[place] for place in times_at]
    limits = with_end(axis.efforts * (1 + 1e-9), np.finfo(float).max)
    # For each problem, the share of its targets that each run has reached: (runs, efforts and end).
    reached = [
        (times.hits[:, :, None] / axis.scales[place] <= limits).mean(axis=1) for place, times in times_at.items()
    ]

    resampling = resampling_of(timed_results, settings)
    algorithms = split_by_algorithm(timed_results, reached)
    estimate = partial(_estimate_shares, resampling=resampling)
    seconds = seconds_to_resample(reached, settings) / 10
    shares = np.concatenate(tasks.map(estimate, _group_by_run_counts(algorithms), "Resampling", seconds))

    erts = [result.tables["targets"]["ert"].reshape(len(algorithms), -1) for result in timed_results]
    factors, profile = _performance_profile(erts)
    return Runtimes(
        shares_along=shares[ALONG],
        shares_at_end=shares[AT_END],
        horizons=np.max([results[place].samples.horizons / axis.scales[place] for place in times_at], axis=0),
        factors=factors,
        profile=profile,
        by_dimension=_final_shares_by_dimension(timed_results, reached),
        problems=len(timed_results),
        targets=sum(ert.shape[1] for ert in erts),
        resampled=resampling.unit,
    )


def _group_by_run_counts(algorithms: Sequence[AlgorithmRuns]) -> list[list[AlgorithmRuns]]:
    """Neighbours with the same numbers of runs, as many at a time as fit in one task."""
    groups = [list(group) for _, group in groupby(algorithms, lambda problems: [len(runs) for runs in problems])]
    most_cells = max(sum(runs.size for runs in problems) for problems in algorithms)
    step = max(1, _CELLS_A_TASK // most_cells)
    return [group[start : start + step] for group in groups for start in range(0, len(group), step)]


def _estimate_shares(algorithms: list[AlgorithmRuns], resampling: Resampling) -> np.ndarray:
    """(algorithms, 3, efforts and end). The same numbers of runs get the same draws, so they go side by side."""
    side_by_side = [np.hstack(runs) for runs in zip(*algorithms, strict=True)]
    estimate = mean_of_means(side_by_side, resampling.bootstrap())
    return np.reshape(estimate, (3, len(algorithms), -1)).swapaxes(0, 1)


def _performance_profile(erts: Sequence[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
    """`Runtimes.factors` and `profile`, from each problem's expected running times (algorithms, targets).

    Every problem weighs the same, however many targets it has.
    """
    weights = np.concatenate([np.full(ert.shape[1], 1 / ert.shape[1] / len(erts)) for ert in erts])
    ert = np.hstack(erts)
    fastest = ert.min(axis=0)
    ratios = np.where(np.isfinite(ert) & (ert == fastest), 1.0, np.inf)
    np.divide(ert, fastest, out=ratios, where=np.isfinite(ert) & (fastest > 0))
    largest_ratio = ratios.max(where=np.isfinite(ratios), initial=1)
    factors = np.geomspace(1, max(2.0, largest_ratio), _PROFILE_POINTS)
    within_factor = (own[:, None] <= factors * (1 + 1e-9) for own in ratios)
    return factors, np.array([(within * weights[:, None]).sum(axis=0) for within in within_factor])


def _final_shares_by_dimension(results: Sequence[ProblemResult], reached: Sequence[np.ndarray]) -> pd.DataFrame:
    final_shares = [
        np.add.reduceat(runs[AT_END], result.samples.bounds[:-1]) / result.samples.counts
        for result, runs in zip(results, reached, strict=True)
    ]
    dimensions = np.array([result.samples.problem.dimension for result in results], float)
    return pd.DataFrame(final_shares).groupby(dimensions).mean()
