"""Wilcoxon's rank-sum test as papers commonly report it, so that a reviewer can repeat it with SciPy."""

import numpy as np
from scipy.special import ndtr

from reportgen.stats.classic.mann_whitney import mann_whitney
from reportgen.stats.ranks import RankSums

MOST_RUNS_FOR_EXACT = 8


def rank_sum_tails(sums: RankSums) -> np.ndarray:
    """One-sided p-values (2, columns) for "a is better" and "b is better". Where all values tie, both are 1.

    If both sides have more than eight runs, this is the normal approximation with corrections for ties and continuity,
    and else `mann_whitney`. So it is the default of `scipy.stats.mannwhitneyu`, except that few runs with ties get the
    exact test: the approximation would find three zeros significantly below three ones.
    """
    if min(sums.na, sums.nb) <= MOST_RUNS_FOR_EXACT:
        return np.array(mann_whitney(sums))
    varied = sums.sd > 0
    return np.where(varied, ndtr((1 + np.outer([-1, 1], sums.net_wins)) / np.where(varied, sums.sd, 1)), 1.0)
