"""Averages over problems with bootstrap intervals: normalised scores, chances of improvement, targets reached."""

from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

import numpy as np
import pandas as pd

from reportgen.analysis.across_problems.axis import ALONG, AT_END, CommonAxis, has_results, with_end
from reportgen.analysis.across_problems.claims import function_codes
from reportgen.analysis.scale import scale_of
from reportgen.model.overall import Aggregates, Resampled, Runtimes
from reportgen.model.samples import ProblemResult
from reportgen.settings import Settings
from reportgen.stats.bootstrap import interquartile_mean, mean_of_means, median_of_means, probability_of_improvement
from reportgen.stats.resampling import Bootstrap, Estimate
from reportgen.tasks import Tasks

_SECONDS_A_CELL = 2e-9
_PROFILE_POINTS = 60
_SHARED_CELLS = 10_000_000


class _Job(NamedTuple):
    """One algorithm's runs on each problem, (runs, efforts and end)."""

    problems: list[np.ndarray]
    clusters: np.ndarray | None
    settings: Settings

    def bootstrap(self) -> Bootstrap:
        settings = self.settings
        return Bootstrap(np.random.default_rng(settings.seed), settings.resamples, 1 - settings.alpha, self.clusters)


def _interquartile_and_median(job: _Job) -> tuple[Estimate, Estimate]:
    median = median_of_means([runs[AT_END] for runs in job.problems], job.bootstrap())
    return interquartile_mean(job.problems, job.bootstrap()), median


def _shares(jobs: list[_Job]) -> np.ndarray:
    """Algorithms with the same numbers of runs get the same draws, so their efforts go side by side."""
    problems = [np.hstack(runs) for runs in zip(*(job.problems for job in jobs), strict=True)]
    return np.reshape(mean_of_means(problems, jobs[0].bootstrap()), (3, len(jobs), -1)).swapaxes(0, 1)


def _alike(jobs: Sequence[_Job]) -> list[list[_Job]]:
    """Neighbours with the same numbers of runs, as many at a time as fit."""
    groups = [list(group) for _, group in groupby(jobs, lambda job: [len(runs) for runs in job.problems])]
    step = max(1, _SHARED_CELLS // max(sum(runs.size for runs in job.problems) for job in jobs))
    return [group[start : start + step] for group in groups for start in range(0, len(group), step)]


def _improvement(job: tuple[list[list[np.ndarray]], np.ndarray, _Job]) -> np.ndarray:
    return np.array(probability_of_improvement(job[0], job[1], job[2].bootstrap()))


def _clusters(results: Sequence[ProblemResult]) -> np.ndarray | None:
    """Problems are resampled where there is only one run to resample."""
    return function_codes(results) if max(result.samples.counts.max() for result in results) == 1 else None


def _jobs(
    results: Sequence[ProblemResult], columns: Sequence[np.ndarray], settings: Settings
) -> tuple[list[_Job], float]:
    jobs = [
        _Job([runs[r.samples.rows(i)] for r, runs in zip(results, columns, strict=True)], _clusters(results), settings)
        for i in range(len(results[0].samples.algorithms))
    ]
    return jobs, sum(runs.size for runs in columns) * settings.resamples * _SECONDS_A_CELL


def aggregates(
    every: Sequence[ProblemResult],
    shared: Sequence[int],
    pairs: np.ndarray,
    axis: CommonAxis,
    settings: Settings,
    tasks: Tasks,
) -> Aggregates:
    results = [every[place] for place in shared]
    count = len(results[0].samples.algorithms)
    blank = _Job([], _clusters(results), settings)
    # A problem on which all runs tie gives one half in every resample of its runs.
    tied = [(end := r.samples.main.scores[:, r.samples.shown]).min() == end.max() for r in results]
    varied = [r for r, flat in zip(results, tied, strict=True) if not flat or blank.clusters is not None] or results
    ends = [[r.samples.main.scores[r.samples.rows(i), r.samples.shown] for r in varied] for i in range(count)]
    chunks = [(ends, pairs[start : start + 200], blank) for start in range(0, len(pairs), 200)]
    improvement = tasks.map(_improvement, chunks, "Resampling", len(pairs) * len(results) * 1e-4)
    interquartile, median, scales = None, None, []
    if not results[0].samples.design.is_judged_by_success:
        scored = [place for place in shared if every[place].samples.problem.scale] or shared
        scales, columns = [scale_of(every[place].samples) for place in scored], []
        for place, scale in zip(scored, scales, strict=True):
            samples = every[place].samples
            points = with_end(axis.points[place], samples.shown)
            begun = np.repeat(has_results(samples)[:, points], samples.counts, axis=0)
            known = begun & ~with_end(axis.early[place], False)
            columns.append(np.where(known, scale.normalised(samples.main.scores[:, points]), np.nan))
        jobs, seconds = _jobs([every[place] for place in scored], columns, settings)
        estimates = tasks.map(_interquartile_and_median, jobs, "Resampling", seconds)
        interquartile, median = (np.array(each) for each in zip(*estimates, strict=True))
    return Aggregates(
        interquartile_along=None if interquartile is None else interquartile[ALONG],
        interquartile_at_end=None if interquartile is None else interquartile[AT_END],
        median=median,
        pairs=pairs,
        improvement=0.5 + (np.hstack([np.empty((3, 0)), *improvement]) - 0.5) * len(varied) / len(results),
        resampled="problems" if blank.clusters is not None else "runs",
        scored=len(scales),
        given=any(scale.given for scale in scales),
        logarithmic=sum(scale.logarithmic for scale in scales),
    )


def runtimes(
    every: Sequence[ProblemResult], shared: Sequence[int], axis: CommonAxis, settings: Settings, tasks: Tasks
) -> Runtimes | None:
    """The share of targets reached by each effort, and the performance profile of expected running times."""
    timed = [(place, times) for place in shared if (times := every[place].times)]
    if not timed or not every[0].samples.design.has_effort_axis:
        return None
    results = [every[place] for place, _ in timed]
    limits = with_end(axis.efforts * (1 + 1e-9), np.finfo(float).max)
    columns = [(times.hits[:, :, None] / axis.scales[place] <= limits).mean(axis=1) for place, times in timed]
    jobs, seconds = _jobs(results, columns, settings)
    shares = np.concatenate(tasks.map(_shares, _alike(jobs), "Resampling", seconds / 10))
    horizons = np.max([every[place].samples.horizons / axis.scales[place] for place, _ in timed], axis=0)

    erts = [result.tables["targets"]["ert"].reshape(len(jobs), -1) for result in results]
    weights = np.concatenate([np.full(ert.shape[1], 1 / ert.shape[1] / len(erts)) for ert in erts])
    ert = np.hstack(erts)
    fastest = ert.min(axis=0)
    ratios = np.where(np.isfinite(ert) & (ert == fastest), 1.0, np.inf)
    np.divide(ert, fastest, out=ratios, where=np.isfinite(ert) & (fastest > 0))
    factors = np.geomspace(1, max(2.0, ratios.max(where=np.isfinite(ratios), initial=1)), _PROFILE_POINTS)
    profile = np.array([((row[:, None] <= factors * (1 + 1e-9)) * weights[:, None]).sum(axis=0) for row in ratios])
    dimensions = [result.samples.problem.dimension for result in results]
    reached = [
        np.add.reduceat(c[AT_END], r.samples.bounds[:-1]) / r.samples.counts
        for r, c in zip(results, columns, strict=True)
    ]
    by_dimension = pd.DataFrame(reached).groupby(np.array(dimensions, float)).mean()
    resampled: Resampled = "problems" if jobs[0].clusters is not None else "runs"
    return Runtimes(
        shares_along=shares[ALONG],
        shares_at_end=shares[AT_END],
        horizons=horizons,
        factors=factors,
        profile=profile,
        by_dimension=by_dimension,
        problems=len(results),
        targets=ert.shape[1],
        resampled=resampled,
    )
