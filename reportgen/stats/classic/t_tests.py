"""Student's t-tests for means, with their intervals."""

from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.polynomial import Chebyshev
from numpy.typing import ArrayLike
from scipy.special import stdtr, stdtrit

from reportgen.stats.describe import mean_and_sd


class TTest(NamedTuple):
    """One-sided p-values for a negative and a positive difference, the difference, and its two-sided interval."""

    p_less: np.ndarray
    p_greater: np.ndarray
    difference: np.ndarray
    low: np.ndarray
    high: np.ndarray


def welch(a: np.ndarray, b: np.ndarray, confidence: float = 0.95) -> TTest:
    """Does the mean of a differ from the mean of b, whatever their variances? (Welch, 1947.)

    Samples are (runs, columns) and results (columns,), for a minus b. The test is undefined with fewer than two runs
    on a side, with a value that is not finite, or when both samples are constant; the difference needs only the means.
    """
    (mean_a, sd_a), (mean_b, sd_b) = mean_and_sd(a), mean_and_sd(b)
    return welch_from_summaries(mean_a, sd_a, len(a), mean_b, sd_b, len(b), confidence)


def welch_from_summaries(
    mean_a: ArrayLike,
    sd_a: ArrayLike,
    n_a: ArrayLike,
    mean_b: ArrayLike,
    sd_b: ArrayLike,
    n_b: ArrayLike,
    confidence: float = 0.95,
) -> TTest:
    """Welch's test from each side's mean, sample standard deviation and number of runs, which broadcast.

    It is undefined where `welch` is. So two deviations of zero give no p-value, where SciPy gives 0 to unequal means:
    a printed mean is rounded, and without any spread the rounding alone would be significant.
    """
    with np.errstate(all="ignore"):
        error_a, error_b = np.divide(sd_a, np.sqrt(n_a)), np.divide(sd_b, np.sqrt(n_b))
        error = np.hypot(error_a, error_b)
        freedom = 1 / ((error_a / error) ** 4 / np.subtract(n_a, 1) + (error_b / error) ** 4 / np.subtract(n_b, 1))
        return _t_test(np.subtract(mean_a, mean_b), error, freedom, confidence)


def one_sample_t(x: np.ndarray, mu: float | np.ndarray, confidence: float = 0.95) -> TTest:
    """Does the mean of x differ from the fixed value mu? (Student, 1908.)

    x is (runs, columns), mu a number or (columns,). Difference and interval are those of the mean minus mu. The test is
    undefined for a single run, a constant sample or a value that is not finite.
    """
    mean, sd = mean_and_sd(x)
    with np.errstate(all="ignore"):
        return _t_test(mean - mu, sd / np.sqrt(len(x)), len(x) - 1.0, confidence)


def _t_test(difference: np.ndarray, error: np.ndarray, freedom: np.ndarray | float, confidence: float) -> TTest:
    freedom = np.where((error > 0) & np.isfinite(difference), freedom, np.nan)
    tail = stdtr(freedom, -np.abs(difference / error))
    margin = error * np.exp(_log_critical_value(confidence)(1 / freedom))
    p_less, p_greater = np.where(difference < 0, tail, 1 - tail), np.where(difference < 0, 1 - tail, tail)
    return TTest(p_less, p_greater, difference, difference - margin, difference + margin)


@cache
def _log_critical_value(confidence: float) -> Chebyshev:
    """The logarithm of Student's quantile as a polynomial in 1 / degrees of freedom, good to about 1e-12.

    Each column has its own degrees of freedom, and inverting the distribution for each would cost more than all else.
    """
    return Chebyshev.interpolate(lambda x: np.log(-stdtrit(1 / x, (1 - confidence) / 2)), 32, domain=[0, 1])
