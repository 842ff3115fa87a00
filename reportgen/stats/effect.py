"""Intervals for the size of a difference between two samples."""

from functools import cache
from math import ceil, comb, floor
from typing import NamedTuple

import numpy as np
from scipy.special import ndtri

from reportgen.stats.classic.mann_whitney import EXACT_RUNS
from reportgen.stats.ranks import midranks
from reportgen.stats.resampling import Estimate
from reportgen.stats.roots import bisect


class Shift(NamedTuple):
    """The shift of a against b, in the units of the values, and its two-sided interval."""

    shift: float
    low: float
    high: float


def prob_a_better_interval(a: np.ndarray, b: np.ndarray, confidence: float = 0.95) -> Estimate:
    """How likely is a run of a to beat a run of b, ties counting half?

    Scores (runs, columns), without NaN, give results (columns,). This is the score interval of Newcombe (2006, method
    5): the variance is that of each candidate chance, so complete separation still leaves an interval, and ties make it
    conservative. Its formula assumes similar spreads, so it is scaled up where the runs themselves show more variance
    (DeLong, DeLong and Clarke-Pearson, 1988).
    """
    na, nb = len(a), len(b)
    ranks = midranks(np.concatenate([a, b]))
    losses, wins = ranks[:na] - midranks(a), ranks[na:] - midranks(b)
    prob = wins.sum(axis=0) / (na * nb)

    def variance(chance: np.ndarray) -> np.ndarray:
        overlap = ((na + nb) / 2 - 1) * ((1 - chance) / (2 - chance) + chance / (1 + chance))
        return chance * (1 - chance) * (1 + overlap) / (na * nb)

    seen_variance = (losses / nb).var(axis=0) / max(na - 1, 1) + (wins / na).var(axis=0) / max(nb - 1, 1)
    reach = ndtri((1 - confidence) / 2) ** 2 * np.maximum(seen_variance / np.maximum(variance(prob), 1e-300), 1)
    seen = np.stack([prob, 1 - prob])  # The variance is symmetric, so the upper end mirrors a lower one.
    low, mirrored = bisect(lambda chance: (seen - chance) ** 2 > reach * variance(chance), 0, seen)
    return Estimate(prob, low, 1 - mirrored)


def hodges_lehmann(a: np.ndarray, b: np.ndarray, confidence: float = 0.95) -> Shift:
    """By how much does a lie above b? The median of all differences (Hodges and Lehmann, 1963).

    a and b are (runs,), without NaN. The interval holds the shifts that Mann-Whitney's test does not reject; ties make
    it conservative, and it is unbounded if the runs are too few for this confidence. Two equal infinities tie whatever
    the shift, so such a pair counts half below every difference and half above. The interval's confidence holds
    for distributions that differ by a shift alone.
    """
    with np.errstate(invalid="ignore", over="ignore"):
        differences = np.subtract.outer(a, b, dtype=float).ravel()
    known = np.concatenate([[-np.inf], np.sort(differences[~np.isnan(differences)]), [np.inf]])
    unknown = len(differences) + 2 - len(known)
    depth = max(floor(_critical_count(len(a), len(b), confidence) - unknown / 2), 0)
    middle = float(known[(len(known) - 1) // 2]) / 2 + float(known[len(known) // 2]) / 2
    return Shift(middle, float(known[depth]), float(known[-1 - depth]))


@cache
def _critical_count(na: int, nb: int, confidence: float) -> int:
    """How many of the lowest values of Mann-Whitney's U, without ties, fit into one tail of the test."""
    tail = (1 - confidence) / 2
    if na + nb > EXACT_RUNS:
        return max(ceil(na * nb / 2 - 0.5 + ndtri(tail) * (na * nb * (na + nb + 1) / 12) ** 0.5), 0)
    # The ways to each U are the coefficients of the product of (1 − q^(nb + i)) / (1 − q^i) over i up to na.
    # Its subtractions would ruin floating point, hence Python's integers.
    ways = np.zeros(na * nb // 2 + 1, dtype=object)
    ways[0] = 1
    for i in range(1, na + 1):
        ways[nb + i :] = ways[nb + i :] - ways[: -nb - i]
        for start in range(i):
            ways[start::i] = ways[start::i].cumsum()
    return int(np.sum(ways.cumsum() / comb(na + nb, na) <= tail * (1 + 1e-12)))
