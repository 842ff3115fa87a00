"""The expected effort to reach a target, restarting after every failure."""

import numpy as np

from reportgen.stats.proportions import clopper_pearson
from reportgen.stats.resampling import CELLS, Bootstrap, Estimate, weighted_sums


def expected_running_time(spent: np.ndarray, solved: np.ndarray, bootstrap: Bootstrap) -> Estimate:
    """How much effort does one success cost? That of all runs, divided by their successes (Hansen and others, 2016).

    `spent` is each run's finite effort up to its success or else its end, and `solved` says which it was. Both are
    (runs, targets) with at least one run, and results are (targets,). All targets share the resamples of the runs, and
    the upper end is infinite if enough of those hold no success. One run gives no interval.

    Without any success the time is infinite, but the runs do not prove that: the lower end is then the mean effort over
    the highest success rate that they allow.
    """
    n, successes = len(spent), solved.sum(axis=0)
    value = np.divide(spent.sum(axis=0), successes, out=np.full(successes.shape, np.inf), where=successes > 0)
    low = spent.mean(axis=0) / clopper_pearson(0, n, bootstrap.confidence).high
    high = value.copy()
    counts = bootstrap.counts(n, bootstrap.resamples)
    (reached,) = np.nonzero(successes)
    step = max(CELLS // 16 // bootstrap.resamples, 1)
    for start in range(0, len(reached), step):
        targets = reached[start : start + step]
        efforts = weighted_sums(spent[:, targets], counts)
        resampled_successes = weighted_sums(solved[:, targets].astype(float), counts)
        replicates = np.divide(
            efforts, resampled_successes, out=np.full_like(efforts, np.inf), where=resampled_successes > 0
        )
        _, low[targets], high[targets] = bootstrap.estimate(value[targets], replicates, n - 1)
    if n < 2:
        low[:] = high[:] = np.nan
    return Estimate(value, low, high)
