"""The expected effort to reach a target, restarting after every failure."""

import numpy as np
from scipy.special import gammaincinv

from reportgen.stats.classic.proportions import Interval
from reportgen.stats.resampling import CELLS, Bootstrap, Estimate, weighted_sums


def expected_running_time(spent: np.ndarray, solved: np.ndarray, bootstrap: Bootstrap) -> Estimate:
    """How much effort does one success cost? That of all runs, divided by their successes (Hansen and others, 2016).

    `spent` is each run's finite effort up to its success or else its end, and `solved` says which it was. Both are
    (runs, targets) with at least one run, and results are (targets,). One run gives no interval.

    The interval spans both the bootstrap's, which is too short for few runs, and the one for exponential times. It is
    therefore wide where times cluster tightly. All targets share the resamples of the runs, and the upper end is
    infinite if enough of those hold no success. Without any success the time is infinite, but its lower end is not.
    """
    n, successes = len(spent), solved.sum(axis=0)
    total = spent.sum(axis=0)
    value = _effort_per_success(total, successes)
    if n < 2:
        return Estimate(value, np.full_like(value, np.nan), np.full_like(value, np.nan))
    low, high = _exponential_interval(total, successes, n, bootstrap.confidence)
    counts = bootstrap.counts(n, bootstrap.resamples).astype(float)
    (reached,) = np.nonzero(successes)
    step = max(CELLS // 100 // bootstrap.resamples, 1)
    for start in range(0, len(reached), step):
        targets = reached[start : start + step]
        efforts = weighted_sums(spent[:, targets], counts)
        replicates = _effort_per_success(efforts, solved[:, targets].T @ counts)
        resampled = bootstrap.estimate(value[targets], replicates, n - 1)
        low[targets] = np.minimum(low[targets], resampled.low)
        high[targets] = np.maximum(high[targets], resampled.high)
    return Estimate(value, low, high)


def _effort_per_success(effort: np.ndarray, successes: np.ndarray) -> np.ndarray:
    with np.errstate(divide="ignore", invalid="ignore"):
        efforts = effort / successes
    efforts[successes == 0] = np.inf
    return np.asarray(efforts)


def _exponential_interval(total: np.ndarray, successes: np.ndarray, runs: int, confidence: float) -> Interval:
    """The interval of the mean of exponential times. Where a run was cut short, one more success may have been due."""
    tail, shapes = (1 - confidence) / 2, np.arange(1, runs + 1)
    most, fewest = gammaincinv(shapes, 1 - tail), np.append(0, gammaincinv(shapes, tail))
    return Interval(total / most[np.minimum(successes, runs - 1)], _effort_per_success(total, fewest[successes]))
