"""Who leads on one problem at each effort."""

import numpy as np

from reportgen.model.samples import ComparedProblem
from reportgen.model.verdicts import WinCounts
from reportgen.stats.ranks import midranks


def leaders_of(problem: ComparedProblem, counts: WinCounts) -> np.ndarray:
    """At each effort, the unbeaten algorithm with the most wins; among equals, the one whose runs win most often.

    Where some pairs are not tested, the numbers of wins say only who was tested more. A leader is then unbeaten, has
    a win, and has the runs that rank best.
    """
    algorithms, pairs = len(problem.samples.algorithms), problem.comparisons.pairs
    if not len(pairs):
        return np.full(len(problem.samples.efforts), -1)
    is_candidate = (counts.losses == 0) & (counts.wins > 0)
    margins = _win_margins(problem)
    if len(pairs) < algorithms * (algorithms - 1) // 2:
        trails = np.zeros(is_candidate.shape, bool)
        np.logical_or.at(trails, pairs, margins < 0)
        mean_ranks = _mean_ranks(problem)
        standing = 1.0 * (is_candidate & (counts.wins == algorithms - 1))
        standing += is_candidate & ~trails & (mean_ranks == mean_ranks.min(axis=0))
    else:
        advantage = np.zeros(is_candidate.shape)
        np.add.at(advantage, pairs, margins)
        standing = np.where(is_candidate, counts.wins + np.round(advantage / algorithms, 9), 0)
    best = standing.max(axis=0)
    is_alone = (best > 0) & ((standing == best).sum(axis=0) == 1)
    return np.where(is_alone, standing.argmax(axis=0), -1)


def _win_margins(problem: ComparedProblem) -> np.ndarray:
    """The chance of winning minus one half, for a and then b, as (pairs, 2, efforts)."""
    if problem.samples.unknown:
        return problem.comparisons.win_margin
    for_a = np.nan_to_num(problem.comparisons.pointwise.columns["prob_a_better"] - 0.5)
    return np.stack([for_a, -for_a], axis=1)


def _mean_ranks(problem: ComparedProblem) -> np.ndarray:
    """The mean rank of each algorithm's runs among all runs, as (algorithms, efforts)."""
    samples = problem.samples
    return np.asarray(np.add.reduceat(midranks(samples.main.scores), samples.bounds[:-1]) / samples.counts[:, None])
