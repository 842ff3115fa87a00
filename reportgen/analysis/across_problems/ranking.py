"""Mean ranks over the problems that all algorithms share."""

import statistics
from collections.abc import Sequence
from itertools import groupby, pairwise

import numpy as np
import pandas as pd

from reportgen.analysis.across_problems.axis import ALONG, AT_END, CommonAxis, has_results, with_end
from reportgen.analysis.across_problems.functions import function_codes
from reportgen.analysis.across_problems.solve_times import final_scores
from reportgen.analysis.align.scores import round_scores
from reportgen.model.overall import Contests, MeanRanks, Ranking, Spell
from reportgen.model.samples import ProblemResult, Samples
from reportgen.model.verdicts import Verdict
from reportgen.stats.classic.friedman import critical_distance, friedman
from reportgen.stats.ranks import midranks

_SHORTEST_SPELL = 3  # grid points
_NOBODY = -1


def _typical_scores(result: ProblemResult) -> np.ndarray:
    """What is ranked (algorithms, efforts): the median value, or the share of unsolved runs."""
    samples = result.samples
    if samples.design.is_judged_by_success:
        return 1 - result.summary["solved"] / samples.counts[:, None]
    medians = round_scores(result.summary["median"] * samples.metric.sign)
    if samples.tied_on_success:
        medians = np.maximum(medians, samples.main.scores.min())
    return medians


def _solve_time_ranks(samples: Samples) -> np.ndarray:
    """By median time. Where half of the runs or more are unsolved, by the share of those."""
    scores = final_scores(samples).tolist()
    times = [scores[first:end] for first, end in pairwise(samples.bounds.tolist())]
    medians = np.array([statistics.median(own) for own in times])
    unsolved = np.array([own.count(np.inf) / len(own) for own in times])
    is_finite = np.isfinite(medians)
    return midranks(np.where(is_finite, medians, (medians.max(where=is_finite, initial=0) + 1) * (1 + unsolved)))


def _problem_ranks(result: ProblemResult, axis: CommonAxis, place: int) -> np.ndarray:
    """One problem's ranks (algorithms, efforts and end), with NaN where some algorithm has no result yet."""
    samples = result.samples
    points = with_end(axis.points[place], samples.shown)
    before_grid = with_end(axis.before_grid[place], False)
    ranks = midranks(np.where(before_grid, 0, _typical_scores(result)[:, points]))
    if samples.design.is_solved_or_not:
        ranks[AT_END] = _solve_time_ranks(samples)
    all_have_results = has_results(samples)[:, points].all(axis=0) & ~before_grid
    return np.where(all_have_results | samples.design.is_solved_or_not, ranks, np.nan)


def _observed_share(results: Sequence[ProblemResult], shared: Sequence[int], axis: CommonAxis) -> np.ndarray:
    """The share of the problems on which each algorithm is observed, as (algorithms, efforts and end)."""
    observed = []
    for place in shared:
        samples = results[place].samples
        observed.append(with_end(axis.can_lose(place, samples), samples.main.can_lose[:, samples.shown]))
    return np.mean(observed, axis=0)


def _spells_in_first_place(along: MeanRanks) -> list[Spell]:
    """The spells that last for several efforts, or to the end."""
    means = along.means.round(9)
    has_one_best = (means == means.min(axis=0)).sum(axis=0) == 1
    best = np.where(has_one_best, means.argmin(axis=0), _NOBODY).tolist()
    spells = []
    for algorithm, group in groupby(range(len(best)), key=lambda point: best[point]):
        points = list(group)
        lasts = len(points) >= _SHORTEST_SPELL or points[-1] == len(best) - 1
        if algorithm != _NOBODY and lasts:
            spells.append(Spell(algorithm=algorithm, points=points))
    return spells


def ranking(results: Sequence[ProblemResult], shared: Sequence[int], axis: CommonAxis, alpha: float) -> Ranking:
    """Ranks along the axis, and with each problem at its own end. A mean needs at least half of the problems."""
    ranks = np.array([_problem_ranks(results[place], axis, place) for place in shared])
    problems, algorithms, width = ranks.shape
    counted = (~np.isnan(ranks[:, 0])).sum(axis=0)
    means = np.where(2 * counted >= problems, np.nansum(ranks, axis=0) / np.maximum(counted, 1), np.nan)
    observed_share = _observed_share(results, shared, axis)
    functions = function_codes([results[place] for place in shared])
    by_function = pd.DataFrame(ranks.reshape(problems, -1)).groupby(functions).mean().to_numpy()
    test = friedman(by_function.reshape(-1, algorithms, width).round(9))
    distance = critical_distance(algorithms, len(by_function), alpha)
    along, at_end = (
        MeanRanks(
            means=means[part],
            observed_share=observed_share[part],
            problems=counted[part],
            chi_square=test.chi_square[part],
            f=test.f[part],
            p=test.p[part],
            significant=test.p[part] <= alpha,
        )
        for part in (ALONG, AT_END)
    )
    return Ranking(
        along=along,
        first_places=_spells_in_first_place(along),
        at_end=at_end,
        by_problem=ranks[AT_END],
        distance=distance,
    )


def undecided_groups(contests: Contests, order: Sequence[int]) -> tuple[tuple[int, ...], ...]:
    """Groups without a claim inside at the end, which together hold every pair that has none, tested or not.

    Members need not be neighbours in `order`, since mean ranks and pairwise tests can disagree.
    """
    a, b = contests.pairs[contests.at_end.verdict != Verdict.UNDECIDED].T
    undecided = ~np.eye(len(order), dtype=bool)
    undecided[a, b] = undecided[b, a] = False
    undecided = undecided[np.ix_(order, order)]
    uncovered, groups = np.triu(undecided), []
    while uncovered.any():
        members = np.argwhere(uncovered)[0].tolist()
        while (candidates := np.flatnonzero(undecided[members].all(axis=0))).size:
            # A candidate that covers a further pair goes first.
            useful = candidates[uncovered[np.ix_(members, candidates)].any(axis=0)]
            members.append(int(useful[0] if useful.size else candidates[0]))
        uncovered[np.ix_(members, members)] = False
        groups.append(tuple(order[member] for member in sorted(members)))
    return tuple(groups)


def decisive_problems(ranks: np.ndarray) -> list[tuple[int, int, int]]:
    """(problem, leader, successor) wherever leaving one problem out of `ranks` puts another algorithm first."""
    totals = ranks.sum(axis=0)
    if len(ranks) < 3 or (totals == totals.min()).sum() > 1:
        return []
    leader = int(totals.argmin())
    totals_without = totals - ranks
    decisive = np.flatnonzero(totals_without.min(axis=1) < totals_without[:, leader])
    return [(int(problem), leader, int(totals_without[problem].argmin())) for problem in decisive]
