"""What the bootstrap over problems draws, and its work split by algorithm."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from reportgen.analysis.across_problems.functions import function_codes
from reportgen.model.overall import Resampled
from reportgen.model.samples import ProblemResult
from reportgen.settings import Settings
from reportgen.stats.resampling import Bootstrap

_SECONDS_A_CELL = 2e-9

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


def seconds_to_resample(arrays: Sequence[np.ndarray], settings: Settings) -> float:
    """A rough cost, to tell whether more processes would pay."""
    return sum(runs.size for runs in arrays) * settings.resamples * _SECONDS_A_CELL
