"""Averages over problems with bootstrap intervals: normalised scores and chances of improvement."""

from collections.abc import Sequence
from functools import partial
from itertools import chain
from math import ceil

import numpy as np

from reportgen.analysis.across_problems.axis import ALONG, AT_END, CommonAxis, has_results, with_end
from reportgen.analysis.across_problems.resampling import (
    AlgorithmRuns,
    Resampling,
    group_by_run_counts,
    resampling_of,
    seconds_to_resample,
    split_by_algorithm,
)
from reportgen.analysis.across_problems.score_profiles import score_profile
from reportgen.analysis.across_problems.solve_times import final_scores
from reportgen.analysis.scale import Scale, scale_of
from reportgen.model.overall import Aggregates
from reportgen.model.samples import ProblemResult, Samples
from reportgen.settings import Settings
from reportgen.stats.bootstrap import interquartile_mean, median_of_means, median_of_medians, probability_of_improvement
from reportgen.stats.resampling import Estimate
from reportgen.tasks import Tasks

_PAIRS_A_TASK = 200


def aggregates(
    results: Sequence[ProblemResult],
    shared: Sequence[int],
    pairs: np.ndarray,
    axis: CommonAxis,
    settings: Settings,
    tasks: Tasks,
) -> Aggregates:
    """`shared` indexes the `results` on which every algorithm has runs."""
    shared_results = [results[place] for place in shared]
    resampling = resampling_of(shared_results, settings)
    improvement = _chances_of_improvement([result.samples for result in shared_results], pairs, resampling, tasks)
    interquartile, of_means, of_medians, profile, scales = None, None, None, None, []
    if not shared_results[0].samples.design.is_judged_by_success:
        # If the user has given scales, only the problems that have one are averaged.
        scored = [place for place in shared if results[place].samples.problem.scale] or shared
        scored_results = [results[place] for place in scored]
        scales = [scale_of(result.samples) for result in scored_results]
        scores = [
            _normalised_scores(results[place].samples, scale, axis, place)
            for place, scale in zip(scored, scales, strict=True)
        ]
        estimates = _robust_averages(scored_results, scores, settings, tasks)
        interquartile, of_means, of_medians = (np.array(each) for each in zip(*estimates, strict=True))
        profile = score_profile(scored_results, [runs[AT_END] for runs in scores], settings, tasks)
    return Aggregates(
        interquartile_along=None if interquartile is None else interquartile[ALONG],
        interquartile_at_end=None if interquartile is None else interquartile[AT_END],
        median=of_means,
        median_of_medians=of_medians,
        profile=profile,
        pairs=pairs,
        improvement=improvement,
        resampled=resampling.unit,
        scored=len(scales),
        given=any(scale.given for scale in scales),
        logarithmic=sum(scale.logarithmic for scale in scales),
    )


def _normalised_scores(samples: Samples, scale: Scale, axis: CommonAxis, place: int) -> np.ndarray:
    """One problem's runs on the common axis, as (runs, efforts and end), with NaN where they have no result yet."""
    points = with_end(axis.points[place], samples.shown)
    has_begun = np.repeat(has_results(samples)[:, points], samples.counts, axis=0)
    is_known = has_begun & ~with_end(axis.before_grid[place], False)
    return np.where(is_known, scale.normalise(samples.main.scores[:, points]), np.nan)


def _robust_averages(
    results: Sequence[ProblemResult], scores: Sequence[np.ndarray], settings: Settings, tasks: Tasks
) -> list[tuple[Estimate, Estimate, Estimate]]:
    """Each algorithm's interquartile mean, median of means and median of medians."""
    algorithms, resampling = split_by_algorithm(results, scores), resampling_of(results, settings)
    can_share = resampling.bootstrap().can_share(max(sum(map(len, problems)) for problems in algorithms))
    groups = group_by_run_counts(algorithms, ceil(len(algorithms) / tasks.processes) if can_share else 1)
    estimate = partial(_interquartile_and_medians, resampling=resampling)
    return list(chain.from_iterable(tasks.map(estimate, groups, "Resampling", seconds_to_resample(scores, settings))))


def _interquartile_and_medians(
    algorithms: Sequence[AlgorithmRuns], resampling: Resampling
) -> list[tuple[Estimate, Estimate, Estimate]]:
    """The same numbers of runs would get the same draws from the seed, so these `algorithms` share them."""
    at_end = [[runs[AT_END] for runs in problems] for problems in algorithms]
    interquartile = list(map(partial(interquartile_mean, bootstrap=resampling.bootstrap()), algorithms))
    of_means = list(map(partial(median_of_means, bootstrap=resampling.bootstrap()), at_end))
    of_medians = list(map(partial(median_of_medians, bootstrap=resampling.bootstrap()), at_end))
    return list(zip(interquartile, of_means, of_medians, strict=True))


def _chances_of_improvement(
    problems: Sequence[Samples], pairs: np.ndarray, resampling: Resampling, tasks: Tasks
) -> np.ndarray:
    """Each pair's chance that a's run beats b's on a random problem, as (value, low, high) by pairs."""
    varied = problems
    if resampling.unit == "runs":
        # A problem on which all runs tie gives one half in every resample of its runs, so it needs none.
        varied = [samples for samples in problems if not _all_runs_tie(samples)] or problems
    by_problem = [np.split(final_scores(samples), samples.bounds[1:-1]) for samples in varied]
    scores = [list(own) for own in zip(*by_problem, strict=True)]
    chunks = [pairs[start : start + _PAIRS_A_TASK] for start in range(0, len(pairs), _PAIRS_A_TASK)]
    estimate = partial(_estimate_improvement, scores=scores, resampling=resampling)
    estimates = tasks.map(estimate, chunks, "Resampling", len(pairs) * len(problems) * 1e-4)
    on_varied_problems = np.hstack([np.empty((3, 0)), *estimates])
    return 0.5 + (on_varied_problems - 0.5) * len(varied) / len(problems)


def _all_runs_tie(samples: Samples) -> bool:
    scores = final_scores(samples)
    return scores.min() == scores.max()


def _estimate_improvement(pairs: np.ndarray, scores: list[AlgorithmRuns], resampling: Resampling) -> np.ndarray:
    return np.array(probability_of_improvement(scores, pairs, resampling.bootstrap()))
