"""Aggregates over problems with stratified bootstrap intervals (Agarwal and others, 2021).

An algorithm's results are a sequence with one array for each problem, holding at least one run on its first axis.
Every problem weighs the same however many runs it has, so that extra runs on easy problems gain nothing.
"""

from collections.abc import Callable, Sequence
from math import lcm

import numpy as np

from reportgen.stats.interquartile import weighted_iqm
from reportgen.stats.resampling import Bootstrap, Estimate, weighted_sums


def interquartile_mean(problems: Sequence[np.ndarray], bootstrap: Bootstrap) -> Estimate:
    """What is the mean of the middle half of all runs on all problems?

    Arrays (runs, efforts) give the curve against effort, (efforts,); arrays (runs,) give one number. Infinite values
    are trimmed like any other, and a NaN leaves its effort undefined.
    """
    values = _stack_runs(problems)
    order = np.argsort(values, axis=0, kind="stable")
    return _bootstrap_pooled_runs(problems, bootstrap, lambda weights: weighted_iqm(values, order, weights))


def mean_of_means(problems: Sequence[np.ndarray], bootstrap: Bootstrap) -> Estimate:
    """What is the mean over problems of the mean over runs?

    Shapes are as for `interquartile_mean`. Given the share of targets that each run has reached at each effort, this is
    the runtime distribution with its pointwise band. A column with a value that is not finite is undefined.
    """
    values = _stack_runs(problems)
    defined = np.isfinite(values).all(axis=0)
    finite = np.where(defined, values, 0)
    bounds = np.where(defined, [finite.min(axis=0), finite.max(axis=0)], np.nan)[..., None]

    def means(weights: np.ndarray) -> np.ndarray:
        total = weights.sum(axis=0)
        scale = 2.0 ** int(total.max()).bit_length()
        return np.clip(weighted_sums(finite / scale, weights) / (total / scale), *bounds)

    return _bootstrap_pooled_runs(problems, bootstrap, means)


def median_of_means(problems: Sequence[np.ndarray], bootstrap: Bootstrap) -> Estimate:
    """What is the median over problems of the mean over runs?

    Arrays are (runs,) and the result is one number. An infinite run makes its problem's mean infinite, which then takes
    its place in the order; a NaN leaves the result undefined. The mean of a few skewed runs is usually too low, and so
    is this median, which the interval does not allow for.
    """
    values, runs = np.concatenate(problems), np.array([len(problem) for problem in problems])
    starts, is_finite = runs.cumsum()[:-1], np.isfinite(values)
    owner = np.arange(len(runs)).repeat(runs)

    def means(counts: np.ndarray, draws: np.ndarray) -> np.ndarray:
        shares = np.split(np.where(is_finite, values, 0) / draws[owner], starts)
        sums = np.array([np.einsum("i,ir->r", *part) for part in zip(shares, np.split(counts, starts), strict=True)])
        np.add.at(sums, owner[~is_finite], np.where(counts[~is_finite], values[~is_finite, None], 0))
        return sums

    def medians(size: int) -> np.ndarray:
        if bootstrap.clusters is None:
            return np.median(means(bootstrap.run_counts(runs, size), bootstrap.draws(runs)), axis=0)
        order = np.argsort(observed, kind="stable")
        reached = 2 * bootstrap.problem_counts(size)[order].cumsum(axis=0)
        half = reached[-1] // 2
        middle = order[np.sum([reached < half, reached <= half], axis=1)]
        return observed[middle].mean(axis=0)

    with np.errstate(invalid="ignore", over="ignore"):
        observed = means(np.ones((len(values), 1)), runs)[:, 0]
        replicates = np.concatenate([medians(size) for size in bootstrap.batches(len(values))])
        return bootstrap.estimate(np.median(observed), replicates, bootstrap.freedom(runs))


def median_of_medians(problems: Sequence[np.ndarray], bootstrap: Bootstrap) -> Estimate:
    """What is the median over problems of the median over runs?

    Shapes, infinities and NaN are as for `median_of_means`. Unlike that one's, this interval holds for skewed runs.
    """
    runs = np.array([len(problem) for problem in problems])
    alike = [np.sort([problem for problem in problems if len(problem) == count]) for count in np.unique(runs)]

    def resampled_medians(ordered: np.ndarray, size: int) -> np.ndarray:
        """`ordered` (problems, runs) gives (problems, size). A median of fewer runs would lean to the mean."""
        count = ordered.shape[1]
        drawn = np.sort(bootstrap.rng.integers(count, size=(len(ordered), size, count), dtype=np.int32))
        lower, upper = (np.take_along_axis(ordered, drawn[..., i], axis=1) for i in ((count - 1) // 2, count // 2))
        return np.asarray(lower / 2 + upper / 2)

    with np.errstate(invalid="ignore", over="ignore"):
        if bootstrap.clusters is not None:
            return median_of_means([np.median(problem, keepdims=True) for problem in problems], bootstrap)
        value = np.median(np.concatenate([np.median(ordered, axis=1) for ordered in alike]))
        replicates = [
            np.median(np.concatenate([resampled_medians(ordered, size) for ordered in alike]), axis=0)
            for size in bootstrap.batches(int(runs.sum()))
        ]
        return bootstrap.estimate(value, np.concatenate(replicates), bootstrap.freedom(runs))


def probability_of_improvement(
    algorithms: Sequence[Sequence[np.ndarray]], pairs: np.ndarray, bootstrap: Bootstrap
) -> Estimate:
    """How likely is a run of a to beat a run of b on a problem picked at random?

    `algorithms[i][problem]` holds scores (runs,), on the same problems for all and without NaN. `pairs` (pairs, 2)
    indexes a and b, and results are (pairs,). Ties, equal infinities among them, count half. Each algorithm's runs are
    resampled independently, and once for all of its pairs.
    """
    runs = np.array([[len(scores) for scores in problems] for problems in algorithms])
    leads = np.empty((runs.shape[1], len(pairs)))  # The chance to win minus the chance to lose.
    replicates = np.zeros((len(pairs), bootstrap.resamples))
    for problem, scores in enumerate(zip(*algorithms, strict=True)):
        draws = bootstrap.draws(runs[:, problem])
        if bootstrap.clusters is None:
            counts = {i: bootstrap.counts(len(scores[i]), bootstrap.resamples).astype(float) for i in np.unique(pairs)}
        for pair, (a, b) in enumerate(pairs):
            signs = np.less.outer(scores[a], scores[b]).astype(float) - np.greater.outer(scores[a], scores[b])
            leads[problem, pair] = signs.mean()
            if bootstrap.clusters is None:
                # Products of small whole numbers are exact in any order of addition.
                replicates[pair] += np.einsum("ir,ir->r", counts[a], signs @ counts[b]) / (draws[a] * draws[b])
    if bootstrap.clusters is None:
        replicates /= len(leads)
    else:
        batches = map(bootstrap.problem_counts, bootstrap.batches(len(leads)))
        replicates = np.hstack([weighted_sums(leads, drawn) / drawn.sum(axis=0) for drawn in batches])
    # The side with fewer runs sets the degrees of freedom, unless it has none to resample.
    freedom = [bootstrap.freedom(counted) for counted in runs]
    estimates = [
        bootstrap.estimate(lead, row, min(freedom[a], freedom[b]) or max(freedom[a], freedom[b]))
        for lead, row, (a, b) in zip(leads.mean(axis=0), replicates, pairs, strict=True)
    ]
    return Estimate(*(1 + np.reshape(estimates, (-1, 3)).T) / 2)


def _stack_runs(problems: Sequence[np.ndarray]) -> np.ndarray:
    """All runs of all problems, as (runs, columns)."""
    values = np.concatenate(problems, dtype=float)
    return values.reshape(len(values), -1)


def _bootstrap_pooled_runs(
    problems: Sequence[np.ndarray], bootstrap: Bootstrap, statistic: Callable[[np.ndarray], np.ndarray]
) -> Estimate:
    """Bootstrap a statistic that turns weights (runs, weightings) into results (columns, weightings)."""
    runs, shape = np.array([len(problem) for problem in problems]), problems[0].shape[1:]
    value = statistic(_run_weights(runs, runs))
    weights = _run_weights(runs, bootstrap.draws(runs))
    batches = (bootstrap.run_counts(runs, size) * weights for size in bootstrap.batches(len(weights) + len(value)))
    replicates = np.hstack([statistic(batch) for batch in batches]).reshape(*shape, bootstrap.resamples)
    return bootstrap.estimate(value.reshape(shape), replicates, bootstrap.freedom(runs))


def _run_weights(runs: np.ndarray, draws: np.ndarray) -> np.ndarray:
    """Whole weights (all runs, 1) under which `draws` runs of any problem weigh the same.

    They are rounded only if the numbers of runs are so varied that their common multiple passes a million.
    """
    return np.rint(min(lcm(*draws.tolist()), 2**20) / draws).astype(np.uint32).repeat(runs)[:, None]
