"""Tests and intervals for counts of successes."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import bdtr, bdtrc, betaincinv, ndtr

from reportgen.stats.classic.exact_tables import boschloo, fisher

TESTS = ("taillard", "u", "boschloo", "fisher")


class Interval(NamedTuple):
    """The ends of a two-sided confidence interval."""

    low: np.ndarray
    high: np.ndarray


class SignTest(NamedTuple):
    """One-sided p-values for "a tends to be smaller" and "larger", and the numbers of pairs in which it is."""

    p_less: np.ndarray
    p_greater: np.ndarray
    less: np.ndarray
    greater: np.ndarray


def proportion_tests(a: ArrayLike, na: int, b: ArrayLike, nb: int) -> dict[str, tuple[np.ndarray, np.ndarray]]:
    """Does one algorithm succeed more often, given a successes in na runs against b in nb?

    a and b are integer arrays of one shape. Each of `TESTS` maps to two arrays of that shape: the one-sided p for
    "a succeeds more often", and its mirror. U is undefined when all runs succeed or all fail, and Boschloo's test for
    very many runs (see `exact_tables`). U and Taillard's P (Taillard, Waelti and Zuber, 2008) reject too often.
    """
    if na > nb:
        return {name: (p_a, p_b) for name, (p_b, p_a) in proportion_tests(b, nb, a, na).items()}
    a, b = np.asarray(a, dtype=np.int64), np.asarray(b, dtype=np.int64)
    # To succeed less often is to fail more often, so one tail serves both directions.
    codes = np.stack([a * (nb + 1) + b, (na - a) * (nb + 1) + nb - b])
    if na == nb:
        codes = np.minimum(codes, np.stack([(nb - b) * (nb + 1) + na - a, b * (nb + 1) + a]))
    distinct = np.unique(codes)
    known = _known_tables(na, nb)
    if new := [code for code in distinct.tolist() if code not in known]:
        new_a, new_b = np.divmod(new, nb + 1)
        known.update(zip(new, _upper_tails(new_a, na, new_b, nb).tolist(), strict=True))
    tails = np.reshape([known[code] for code in distinct.tolist()], (-1, len(TESTS))).T[:, distinct.searchsorted(codes)]
    return {name: (p_a, p_b) for name, (p_a, p_b) in zip(TESTS, tails, strict=True)}


@lru_cache(maxsize=256)
def _known_tables(na: int, nb: int) -> dict[int, list[float]]:
    """The memo of p-values for these sample sizes. An entry depends on its table alone."""
    return {}


def _upper_tails(a: np.ndarray, na: int, b: np.ndarray, nb: int) -> np.ndarray:
    """The p-values for "a succeeds more often", as (tables, tests)."""
    with np.errstate(invalid="ignore", divide="ignore"):
        rate_a, rate_b, pooled = a / na, b / nb, (a + b) / (na + nb)
        u = (rate_a - rate_b) / np.sqrt(rate_a * (1 - rate_a) / na + rate_b * (1 - rate_b) / nb)
    taillard = bdtrc(a - 1, na, pooled) * bdtr(b, nb, pooled)
    conditional = fisher(a, na, b, nb)
    return np.column_stack([taillard, ndtr(-u), boschloo(conditional, na, nb), conditional])


def clopper_pearson(k: ArrayLike, n: ArrayLike, confidence: float = 0.95) -> Interval:
    """Which success rates agree with k successes in n runs? (Clopper and Pearson, 1934.)

    k and n broadcast. The interval covers at least as often as it says; without runs it is 0 to 1.
    """
    k, n = np.asarray(k), np.asarray(n)
    tail = (1 - confidence) / 2
    low = np.where(k == 0, 0.0, betaincinv(k, n - k + 1, tail))
    return Interval(low, np.where(k == n, 1.0, betaincinv(k + 1, n - k, 1 - tail)))


def sign_test(a: np.ndarray, b: np.ndarray | float) -> SignTest:
    """Is a below b more often than above it? The exact binomial test (Dixon and Mood, 1946).

    a is (runs, columns); b holds the paired runs, or a reference value that broadcasts. Ties, equal infinities among
    them, and pairs with a NaN are left out. If none remains, p is 1.
    """
    less, greater = np.sum(a < b, axis=0), np.sum(a > b, axis=0)
    return SignTest(bdtr(greater, less + greater, 0.5), bdtr(less, less + greater, 0.5), less, greater)
