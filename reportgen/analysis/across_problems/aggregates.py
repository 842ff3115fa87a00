"""Averages over problems with bootstrap intervals: normalised scores and chances of improvement."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from reportgen.analysis.across_problems.axis import ALONG, AT_END, CommonAxis, has_results, with_end
from reportgen.analysis.across_problems.resampling import (
    AlgorithmRuns,
    Resampling,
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
        estimate = partial(_interquartile_and_medians, resampling=resampling_of(scored_results, settings))
        estimates = tasks.map(
            estimate, split_by_algorithm(scored_results, scores), "Resampling", seconds_to_resample(scores, settings)
        )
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


def _interquartile_and_medians(problems: AlgorithmRuns, resampling: Resampling) -> tuple[Estimate, Estimate, Estimate]:
    at_end = [runs[AT_END] for runs in problems]
    return (
        interquartile_mean(problems, resampling.bootstrap()),
        median_of_means(at_end, resampling.bootstrap()),
        median_of_medians(at_end, resampling.bootstrap()),
    )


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
