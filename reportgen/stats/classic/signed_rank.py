"""Wilcoxon's signed-rank test for one sample of differences."""

from typing import NamedTuple

import numpy as np
from scipy.special import ndtr

from reportgen.stats.ranks import midranks

_ALWAYS_EXACT = 50  # Non-zero differences.
_MAX_WORK = 30_000_000  # Additions for the exact distribution: about 300 differences without ties or zeros.


class SignedRank(NamedTuple):
    """One-sided p-values for "the differences tend to be negative" and "positive", and the rank sums of each sign."""

    p_less: float
    p_greater: float
    negative: float
    positive: float
    exact: bool


def signed_rank(differences: np.ndarray) -> SignedRank:
    """Are the differences, shape (problems,), symmetric about zero? (Wilcoxon, 1945.)

    Zeros are ranked and then left out (Pratt, 1959); if nothing else remains, p is 1. Sizes that agree to about 12
    digits share a mid-rank, as 0.7 − 0.5 and 0.5 − 0.3 must. A NaN is left out. The distribution is exact given the
    ranks, or for several hundred differences normal with their variance.
    """
    differences = differences[~np.isnan(differences)]
    if not differences.any():
        return SignedRank(1.0, 1.0, 0.0, 0.0, True)
    fraction, exponent = np.frexp(np.abs(differences).astype(float))
    ranks = midranks(np.ldexp(fraction.round(12), exponent)[:, None])[:, 0]
    negative, positive = float(ranks[differences < 0].sum()), float(ranks[differences > 0].sum())
    doubled = np.sort(2 * ranks[differences != 0]).astype(np.int64)
    unit = int(np.gcd.reduce(doubled))
    steps = doubled // unit
    if len(steps) > _ALWAYS_EXACT and len(steps) * int(steps.sum()) > _MAX_WORK:
        z = 2 * (positive - negative) / np.sqrt(np.sum(doubled.astype(float) ** 2))
        return SignedRank(float(ndtr(z)), float(ndtr(-z)), negative, positive, False)
    p_less, p_greater = _subset_sum_cdf(steps)[[int(2 * positive) // unit, int(2 * negative) // unit]]
    return SignedRank(float(p_less), float(p_greater), negative, positive, True)


def _subset_sum_cdf(steps: np.ndarray) -> np.ndarray:
    """The distribution function of the sum of these whole numbers when a fair coin keeps or drops each."""
    chances = np.zeros(steps.sum() + 1)
    chances[0] = 1
    for step, reach in zip(steps, steps.cumsum() + 1, strict=True):
        chances[step:reach] += chances[: reach - step]
        chances[:reach] /= 2
    return np.minimum(chances.cumsum(), 1)
