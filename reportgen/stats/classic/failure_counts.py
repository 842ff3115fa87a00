"""Fisher's exact test over several strata (Birch, 1964)."""

from typing import NamedTuple

import numpy as np
from scipy.special import gammaln


class FailureTest(NamedTuple):
    """The one-sided p, and the smallest that these failures could give however they fell on the two sides."""

    p: float
    smallest_p: float


def more_failures(failures: np.ndarray, runs: np.ndarray) -> FailureTest:
    """Do the runs of a fail more often than those of b? Both arrays are (strata, 2), with a first.

    Given each stratum's total, the failures of a are hypergeometric. The p is the upper tail of their sum.
    """
    chances, observed = np.ones(1), 0
    for (own, other), (size, other_size) in zip(failures.tolist(), runs.tolist(), strict=True):
        fewest, most = max(own + other - other_size, 0), min(own + other, size)
        if fewest < most:
            counts = np.arange(fewest, most + 1)
            rest = own + other - counts
            log_ways = -gammaln([counts + 1, size - counts + 1, rest + 1, other_size - rest + 1]).sum(axis=0)
            ways = np.exp(log_ways - log_ways.max())
            chances = np.convolve(chances, ways / ways.sum())
            observed += own - fewest
    return FailureTest(min(float(chances[observed:].sum()), 1.0), float(chances[-1]))
