"""Aggregates over problems with stratified bootstrap intervals (Agarwal and others, 2021).

An algorithm's results are a sequence with one array for each problem, holding at least one run on its first axis.
Every problem weighs the same however many runs it has, so that extra runs on easy problems gain nothing.
"""

from collections.abc import Callable, Sequence
from math import lcm

import numpy as np

from reportgen.stats.interquartile import weighted_iqm
from reportgen.stats.resampling import Bootstrap, Estimate, clip_rows, weighted_sums

_COLUMNS = 64  # Intervals are taken for so many at a time, which spares two copies of all replicates.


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
    finite = values if defined.all() else np.where(defined, values, 0)
    lowest, highest = np.where(defined, [finite.min(axis=0), finite.max(axis=0)], np.nan)

    def means(weights: np.ndarray) -> np.ndarray:
        total = weights.sum(axis=0)
        scale = 2.0 ** int(total.max()).bit_length()
        sums = weighted_sums(finite / scale, weights)
        sums /= total / scale
        return clip_rows(sums, lowest, highest)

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

    def medians(counts: np.ndarray) -> np.ndarray:
        if bootstrap.clusters is None:
            return np.median(means(counts, bootstrap.draws(runs)), axis=0)
        order = np.argsort(observed, kind="stable")
        reached = 2 * counts[runs.cumsum()[order] - 1].cumsum(axis=0)
        half = reached[-1] // 2
        middle = order[np.sum([reached < half, reached <= half], axis=1)]
        return observed[middle].mean(axis=0)

    with np.errstate(invalid="ignore", over="ignore"):
        observed = means(np.ones((len(values), 1)), runs)[:, 0]
        batches = bootstrap.shared_batches(bootstrap.run_counts, runs, len(values))
        replicates = np.concatenate([medians(counts) for counts in batches])
        return bootstrap.estimate(np.median(observed), replicates, bootstrap.freedom(runs))


def median_of_medians(problems: Sequence[np.ndarray], bootstrap: Bootstrap) -> Estimate:
    """What is the median over problems of the median over runs?

    Shapes, infinities and NaN are as for `median_of_means`. Unlike that one's, this interval holds for skewed runs.
    """
    runs = np.array([len(problem) for problem in problems])
    ordered, starts = np.concatenate([np.sort(problem) for problem in problems]), (runs.cumsum() - runs)[:, None]

    def medians(middles: np.ndarray) -> np.ndarray:
        """A resample has as many runs as its problem, since a median of fewer would lean to the mean."""
        lower, upper = ordered[starts + middles]
        return np.asarray(np.median(lower / 2 + upper / 2, axis=0))

    with np.errstate(invalid="ignore", over="ignore"):
        if bootstrap.clusters is not None:
            return median_of_means([np.median(problem, keepdims=True) for problem in problems], bootstrap)
        alike = [[problem for problem in problems if len(problem) == count] for count in np.unique(runs)]
        value = np.median(np.concatenate([np.median(each, axis=1) for each in alike]))
        batches = bootstrap.shared_batches(bootstrap.middle_runs, runs, len(ordered))
        replicates = [medians(middles) for middles in batches]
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
    members = np.unique(pairs).tolist()
    for problem, scores in enumerate(zip(*algorithms, strict=True)):
        draws, ordered = bootstrap.draws(runs[:, problem]).tolist(), {i: np.sort(scores[i]) for i in members}
        if bootstrap.clusters is None:
            whole = np.min_scalar_type(2 * max(draws) ** 2)
            resamples = {i: _ordered_resamples(scores[i], bootstrap, whole) for i in members}
        for pair, (a, b) in enumerate(pairs.tolist()):
            # A run of b counts twice against a run of a if it is better, and once if it ties.
            better, no_worse = ordered[b].searchsorted(ordered[a]), ordered[b].searchsorted(ordered[a], "right")
            meetings = len(ordered[a]) * len(ordered[b])
            leads[problem, pair] = (meetings - (better + no_worse).sum()) / meetings
            if bootstrap.clusters is None:
                (counts, _), (_, running), meetings = resamples[a], resamples[b], draws[a] * draws[b]
                against = (counts * (running[better] + running[no_worse])).sum(axis=0, dtype=whole)
                replicates[pair] += (meetings - against.astype(float)) / meetings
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


def _ordered_resamples(scores: np.ndarray, bootstrap: Bootstrap, whole: np.dtype) -> tuple[np.ndarray, np.ndarray]:
    """How often each run is drawn, from the best to the worst, and the running totals of that from 0."""
    counts = bootstrap.counts(len(scores), bootstrap.resamples)[np.argsort(scores)].astype(whole)
    running = np.zeros((len(counts) + 1, bootstrap.resamples), whole)
    for place, row in enumerate(counts):  # Several times quicker than cumsum along this axis.
        np.add(running[place], row, out=running[place + 1])
    return counts, running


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
    batches = bootstrap.shared_batches(bootstrap.run_counts, runs, len(weights) + len(value))
    is_even = (weights == 1).all()
    parts = [statistic(counts if is_even else counts * weights) for counts in batches]
    ends, freedom = np.empty((3, len(value))), bootstrap.freedom(runs)
    for start in range(0, len(value), _COLUMNS):
        columns = slice(start, start + _COLUMNS)
        ends[:, columns] = bootstrap.estimate(value[columns, 0], np.hstack([part[columns] for part in parts]), freedom)
    return Estimate(*ends.reshape(3, *shape))


def _run_weights(runs: np.ndarray, draws: np.ndarray) -> np.ndarray:
    """Whole weights (all runs, 1) under which `draws` runs of any problem weigh the same.

    They are rounded only if the numbers of runs are so varied that their common multiple passes a million.
    """
    return np.rint(min(lcm(*draws.tolist()), 2**20) / draws).astype(np.uint32).repeat(runs)[:, None]
