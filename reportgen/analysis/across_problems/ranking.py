"""Mean ranks over the problems that all algorithms share."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from reportgen.analysis.across_problems.axis import ALONG, AT_END, CommonAxis, has_results, with_end
from reportgen.analysis.across_problems.claims import function_codes
from reportgen.analysis.align.samples import rounded
from reportgen.model.overall import Contests, MeanRanks, Ranking
from reportgen.model.samples import ProblemResult
from reportgen.model.verdicts import Verdict
from reportgen.stats.friedman import critical_distance, friedman
from reportgen.stats.ranks import midranks


def _typical(result: ProblemResult) -> np.ndarray:
    """What is ranked (algorithms, efforts): the median value, or the share of unsolved runs."""
    samples = result.samples
    if samples.design.is_judged_by_success:
        return 1 - result.summary["solved"] / samples.counts[:, None]
    medians = rounded(result.summary["median"] * samples.metric.sign)
    if samples.tied_on_success:
        medians = np.maximum(medians, samples.main.scores.min())
    return medians


def ranking(results: Sequence[ProblemResult], shared: Sequence[int], axis: CommonAxis, alpha: float) -> Ranking:
    """Ranks along the axis, and with each problem at its own end."""
    ranks, observed = [], []
    for place in shared:
        samples = results[place].samples
        points = with_end(axis.points[place], samples.shown)
        begun = has_results(samples)[:, points].all(axis=0)
        early = with_end(axis.early[place], False)
        ranked = midranks(np.where(early, 0, _typical(results[place])[:, points]))
        ranks.append(np.where(begun & ~early | (samples.design.is_solved_or_not), ranked, np.nan))
        observed.append(with_end(axis.can_lose(place, samples), samples.main.can_lose[:, samples.shown]))
    each = np.array(ranks)
    counted = (~np.isnan(each[:, 0])).sum(axis=0)
    means = np.where(2 * counted >= len(shared), np.nansum(each, axis=0) / np.maximum(counted, 1), np.nan)
    functions = function_codes([results[place] for place in shared])
    by_function = pd.DataFrame(each.reshape(len(shared), -1)).groupby(functions).mean().to_numpy()
    test = friedman(by_function.reshape(-1, *each.shape[1:]).round(9))
    distance = critical_distance(each.shape[1], len(by_function), alpha)
    along, at_end = (
        MeanRanks(
            means=means[part],
            observed_share=np.mean(observed, axis=0)[part],
            problems=counted[part],
            chi_square=test.chi_square[part],
            f=test.f[part],
            p=test.p[part],
            significant=test.p[part] <= alpha,
        )
        for part in (ALONG, AT_END)
    )
    return Ranking(along=along, at_end=at_end, by_problem=each[AT_END], distance=distance)


def undecided_groups(contests: Contests, order: Sequence[int]) -> tuple[tuple[int, ...], ...]:
    """Groups without a claim inside at the end, which together hold every tested pair that has none.

    Members need not be neighbours in `order`, since mean ranks and pairwise tests can disagree.
    """
    open_pairs = np.zeros((len(order),) * 2, bool)
    open_pairs[tuple(contests.pairs[contests.at_end.verdict == Verdict.UNDECIDED].T)] = True
    open_pairs = (open_pairs | open_pairs.T)[np.ix_(order, order)]
    uncovered, groups = np.triu(open_pairs), []
    while uncovered.any():
        members = np.argwhere(uncovered)[0].tolist()
        while (fits := np.flatnonzero(open_pairs[members].all(axis=0))).size:
            fresh = fits[uncovered[np.ix_(members, fits)].any(axis=0)]
            members.append(int((fresh if fresh.size else fits)[0]))
        uncovered[np.ix_(members, members)] = False
        groups.append(tuple(order[member] for member in sorted(members)))
    return tuple(groups)


def decisive_problems(ends: np.ndarray) -> list[tuple[int, int, int]]:
    """(problem, leader, successor) wherever leaving one problem out of `ends` puts another algorithm first."""
    totals = ends.sum(axis=0)
    if len(ends) < 3 or (totals == totals.min()).sum() > 1:
        return []
    without, leader = totals - ends, int(totals.argmin())
    return [
        (int(i), leader, int(without[i].argmin())) for i in np.flatnonzero(without.min(axis=1) < without[:, leader])
    ]
