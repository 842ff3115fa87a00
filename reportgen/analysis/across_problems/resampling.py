"""What the bootstrap over problems draws, and its work split by algorithm."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from itertools import groupby

import numpy as np
from numpy.typing import ArrayLike

from reportgen.analysis.across_problems.functions import function_codes
from reportgen.model.overall import Resampled
from reportgen.model.samples import ProblemResult, Samples
from reportgen.settings import Settings
from reportgen.stats.bootstrap import mean_of_means
from reportgen.stats.resampling import Bootstrap
from reportgen.tasks import Tasks

_SECONDS_A_CELL = 2e-9
_CELLS_A_TASK = 10_000_000

AlgorithmRuns = list[np.ndarray]  # One algorithm's results: an array for each problem, with the runs on its first axis.


@dataclass(frozen=True, kw_only=True)
class Resampling:
    """`clusters` is as in `Bootstrap`."""

    clusters: np.ndarray | None
    settings: Settings

    @property
    def unit(self) -> Resampled:
        return "runs" if self.clusters is None else "problems"

    def bootstrap(self) -> Bootstrap:
        """Draws that start from the seed, so that no estimate depends on those made before it."""
        settings = self.settings
        return Bootstrap(np.random.default_rng(settings.seed), settings.resamples, 1 - settings.alpha, self.clusters)


def resampling_of(results: Sequence[ProblemResult], settings: Settings) -> Resampling:
    """Problems are resampled where there is only one run to resample."""
    single_runs = max(result.samples.counts.max() for result in results) == 1
    return Resampling(clusters=function_codes(results) if single_runs else None, settings=settings)


def split_by_algorithm(results: Sequence[ProblemResult], arrays: Sequence[np.ndarray]) -> list[AlgorithmRuns]:
    """`arrays` has one entry for each of `results`, with a row for each of its runs."""
    return [
        [runs[result.samples.rows(algorithm)] for result, runs in zip(results, arrays, strict=True)]
        for algorithm in range(len(results[0].samples.algorithms))
    ]


def runs_by_name(samples: Samples, runs: np.ndarray, worst: ArrayLike) -> dict[str, np.ndarray]:
    """Each algorithm's rows of `runs`, and a row of `worst` for each of its runs without a result."""
    by_name = {name: runs[samples.rows(place)] for place, name in enumerate(samples.algorithms)}
    for name, ids in samples.unknown.items():
        by_name[name] = np.concatenate([by_name.get(name, runs[:0]), np.full((len(ids), *runs.shape[1:]), worst)])
    return by_name


def with_unknown_runs(
    results: Sequence[ProblemResult], arrays: Sequence[np.ndarray], worst: Sequence[ArrayLike]
) -> list[AlgorithmRuns]:
    """Like `split_by_algorithm`, with each problem's `worst` row for a run without a result."""
    problems = [
        runs_by_name(result.samples, runs, row) for result, runs, row in zip(results, arrays, worst, strict=True)
    ]
    return [[runs[name] for runs in problems] for name in results[0].samples.algorithms]


def means_over_problems(algorithms: Sequence[AlgorithmRuns], resampling: Resampling, tasks: Tasks) -> np.ndarray:
    """The mean over problems of the mean over runs (runs, columns), with its interval: (algorithms, 3, columns)."""
    seconds = sum(seconds_to_resample(problems, resampling.settings) for problems in algorithms) / 10
    estimate = partial(_estimate_means, resampling=resampling)
    most_cells = max(sum(runs.size for runs in problems) for problems in algorithms)
    groups = group_by_run_counts(algorithms, max(1, _CELLS_A_TASK // most_cells))
    return np.concatenate(tasks.map(estimate, groups, "Resampling", seconds))


def group_by_run_counts(algorithms: Sequence[AlgorithmRuns], most: int) -> list[list[AlgorithmRuns]]:
    """Neighbours with the same numbers of runs, up to `most` at a time."""
    groups = [list(group) for _, group in groupby(algorithms, lambda problems: [len(runs) for runs in problems])]
    return [group[start : start + most] for group in groups for start in range(0, len(group), most)]


def _estimate_means(algorithms: list[AlgorithmRuns], resampling: Resampling) -> np.ndarray:
    """(algorithms, 3, columns). The same numbers of runs get the same draws, so they go side by side."""
    side_by_side = [np.hstack(runs) for runs in zip(*algorithms, strict=True)]
    estimate = mean_of_means(side_by_side, resampling.bootstrap())
    return np.reshape(estimate, (3, len(algorithms), -1)).swapaxes(0, 1)


def seconds_to_resample(arrays: Sequence[np.ndarray], settings: Settings) -> float:
    """A rough cost, to tell whether more processes would pay."""
    return sum(runs.size for runs in arrays) * settings.resamples * _SECONDS_A_CELL
