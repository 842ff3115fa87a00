"""Effort to success when some runs end before they succeed.

Every function takes `spent`, a run's effort up to its success or else its end, and `solved`, which says which it was.
Both are (runs, columns), or (runs,), without NaN. A run that ends unsolved is still at risk at its last effort.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import ndtr


class LogRank(NamedTuple):
    """One-sided p-values for "a succeeds sooner" and its mirror; z is positive when a does."""

    p_a: np.ndarray
    p_b: np.ndarray
    z: np.ndarray


def kaplan_meier_median(spent: np.ndarray, solved: np.ndarray) -> np.ndarray:
    """By what effort have half of the runs succeeded? (Kaplan and Meier, 1958.)

    This is the first effort at which the estimated share of unsolved runs is at most one half; NaN if it never is.
    """
    _, spent, solved, place = _in_order(spent, solved)
    # Taking tied successes one at a time gives the same product as taking them together.
    unsolved = np.cumprod(1 - solved / (len(spent) - place), axis=0)
    return np.fmin.reduce(np.where(unsolved <= 0.5 + 1e-12, spent, np.nan), axis=0, initial=np.nan)


def log_rank(spent_a: np.ndarray, solved_a: np.ndarray, spent_b: np.ndarray, solved_b: np.ndarray) -> LogRank:
    """Does one algorithm succeed sooner than the other? (Mantel, 1966.)

    The normal approximation, with the hypergeometric variance for ties. It is undefined unless some success
    tells the two apart: one at an effort at which both have runs going and not all of those succeed.
    """
    order, spent, solved, place = _in_order(np.concatenate([spent_a, spent_b]), np.concatenate([solved_a, solved_b]))
    is_a = order < len(spent_a)
    first_tied = np.maximum.accumulate(np.where(spent != np.roll(spent, 1, axis=0), place, 0), axis=0)
    at_risk = len(spent) - first_tied
    share_a = np.take_along_axis(is_a[::-1].cumsum(axis=0)[::-1], first_tied, axis=0) / at_risk
    # Over d tied successes among n runs, these terms add up to the d (n − d) / (n − 1) of the variance.
    tie_term = (at_risk - 1 - 2 * (place - first_tied)) / np.maximum(at_risk - 1, 1)
    variance = np.sum(solved * share_a * (1 - share_a) * tie_term, axis=0)
    z = np.sum(solved * (is_a - share_a), axis=0) / np.sqrt(np.where(variance > 1e-9, variance, np.nan))
    return LogRank(ndtr(-z), ndtr(z), z)


def _in_order(spent: np.ndarray, solved: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """The order by effort, successes first among ties; both arrays in that order; and each row's place in it."""
    solved = np.asarray(solved, dtype=bool)
    order = np.lexsort((~solved, spent), axis=0)
    place = np.arange(len(order)).reshape(-1, *[1] * (order.ndim - 1))
    return order, np.take_along_axis(spent, order, axis=0), np.take_along_axis(solved, order, axis=0), place
