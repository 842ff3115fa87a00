"""Who leads on one problem at each effort."""

import numpy as np

from reportgen.model.samples import ComparedProblem
from reportgen.model.verdicts import WinCounts


def leaders_of(problem: ComparedProblem, counts: WinCounts) -> np.ndarray:
    """At each effort, the unbeaten algorithm with the most wins; among equals, the one whose runs win most often."""
    comparisons, advantage = problem.comparisons, np.zeros(counts.wins.shape)
    if not len(comparisons.pairs):
        return np.full(len(problem.samples.efforts), -1)
    if problem.samples.unknown:
        for_a, for_b = comparisons.win_margin.swapaxes(0, 1)
    else:
        for_a = np.nan_to_num(comparisons.pointwise.columns["prob_a_better"] - 0.5)
        for_b = -for_a
    np.add.at(advantage, comparisons.pairs[:, 0], for_a)
    np.add.at(advantage, comparisons.pairs[:, 1], for_b)
    is_candidate = (counts.losses == 0) & (counts.wins > 0)
    standing = np.where(is_candidate, counts.wins + np.round(advantage / len(advantage), 9), 0)
    best = standing.max(axis=0)
    is_alone = (best > 0) & ((standing == best).sum(axis=0) == 1)
    return np.where(is_alone, standing.argmax(axis=0), -1)
