"""Bounds on a standardised rank lead, which keep unequal spread from passing for a difference.

Relabelling is exact only if both sides have one distribution. Each bound is the z that the same lead has under a
weaker assumption. `signs` (hypotheses, runs) holds each run's mean sign against the other side, positive for the claim.
"""

import numpy as np
from scipy.special import stdtrit

_CLOSE_MEANS = 2.5  # standard deviations of the wide side
_WIDER = 2  # times the variance
_WIDER_WITH_FEWER_RUNS = 6  # times the variance and the ratio of the numbers of runs
_FAR_WIDER = 3  # times the variance
_RARELY = 0.0005
_PAIRED_ALLOWANCE = 0.3


def studentised_bound(signs: np.ndarray, first: int) -> np.ndarray:
    """Brunner and Munzel's (2000) statistic on the scale of z; infinite for samples that do not overlap.

    The `first` runs are one side, and each side has at least two.
    """
    sides = signs[:, :first], signs[:, first:]
    lead, sizes = sides[0].mean(axis=1), np.array([[first], [signs.shape[1] - first]])
    squares = np.array([np.square(side - lead[:, None]).sum(axis=1) for side in sides])
    variances = squares / (sizes * (sizes - 1))
    varies = variances.sum(axis=0) > 1e-20
    variances[:, ~varies] = 1
    freedom = np.maximum(_degrees_of_freedom(variances, sizes), _degrees_of_freedom(1 / sizes, sizes))
    return np.where(varies, lead * np.sqrt((freedom + 1) / (freedom * variances.sum(axis=0) + lead**2)), np.inf)


def _degrees_of_freedom(variances: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """Satterthwaite's, for the two sides on the first axis."""
    return variances.sum(axis=0) ** 2 / (variances**2 / (sizes - 1)).sum(axis=0)


def sign_bound(signs: np.ndarray) -> np.ndarray:
    """The z of a sign test on these runs alone, which is all they show against a side that hardly varies."""
    size = np.sqrt(np.einsum("hn,hn->h", signs, signs))
    return signs.sum(axis=1) / np.where(size > 1e-9, size, np.inf)


def paired_bound(signs: np.ndarray) -> np.ndarray:
    """A few large differences must not outvote most pairs. `signs` has a column for each pair."""
    z = sign_bound(signs)
    return np.where(z > 1e-9, z + _PAIRED_ALLOWANCE, 0)


def wide_sides(a: np.ndarray, b: np.ndarray, best: np.ndarray) -> np.ndarray:
    """Where a, and where b, varies far more than the other side around much the same centre: (2, ...).

    `a` and `b` are scores (runs, ...), of which only the finite ones count. A side that merely has larger values is
    not wide, so it must vary more on a logarithmic scale too: that of the scores where all have one sign, and that of
    their distance from `best` where all are worse.
    """
    scores = np.concatenate([a, b])
    finite = np.isfinite(scores)
    scores = np.where(finite, scores, 0.0)
    size = np.abs(scores).max(axis=0)
    means, variances, is_wider = _compare_variances(scores / np.where(size > 0, size, 1), finite, len(a))
    close = _closeness(len(a), len(b), variances)
    is_wide = is_wider & (np.square(means[0] - means[1]) < close**2 * variances)
    if not is_wide.any():
        return is_wide
    has_one_sign = (scores > 0).all(axis=0, where=finite) | (scores < 0).all(axis=0, where=finite)
    all_worse = (scores > best).all(axis=0, where=finite)
    for applies, distances in (has_one_sign, np.abs(scores)), (all_worse, scores / 2 - best / 2):
        logarithms = np.log(np.where(applies & finite & (distances > 0), distances, 1.0))
        is_wide &= _compare_variances(logarithms, finite, len(a))[2] | ~applies
    return is_wide


def _closeness(na: int, nb: int, variances: np.ndarray) -> np.ndarray:
    """Within how many of its standard deviations each side's mean counts as close to the other's.

    A handful of wide runs now and then all land together on one side of many narrow ones. There, Student's t decides.
    """
    sizes = np.array([na, nb]).reshape(2, *[1] * (variances.ndim - 1))
    by_chance = stdtrit(np.maximum(sizes - 1, 1), 1 - _RARELY / 2) / np.sqrt(sizes)
    is_exposed = (sizes < sizes[::-1]) & (variances > _FAR_WIDER * variances[::-1])
    return np.where(is_exposed, np.maximum(by_chance, _CLOSE_MEANS), _CLOSE_MEANS)


def _compare_variances(values: np.ndarray, counted: np.ndarray, first: int) -> tuple[np.ndarray, ...]:
    """Each side's mean and variance of the `counted` values, and whether that is far more than the other's."""
    starts, sizes = [0, first], np.array([first, len(values) - first])
    counts = np.add.reduceat(counted, starts, dtype=int)
    means = np.add.reduceat(values * counted, starts) / np.maximum(counts, 1)
    squares = np.add.reduceat(np.square(values - np.repeat(means, sizes, axis=0)) * counted, starts)
    variances = squares / np.maximum(counts - 1, 1)
    # With fewer runs than the other side, a smaller excess of spread does as much harm.
    ratio = np.minimum(_WIDER, _WIDER_WITH_FEWER_RUNS * sizes / sizes[::-1]).reshape(2, *[1] * (values.ndim - 1))
    return means, variances, (variances > ratio * variances[::-1] + 1e-28) & (counts > 1).all(axis=0)
