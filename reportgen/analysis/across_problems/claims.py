"""Who is better on problems like these: a signed-rank test on each problem's chance of winning."""

from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import count

import numpy as np

from reportgen.analysis.across_problems.axis import ALONG, AT_END, CommonAxis, with_end
from reportgen.analysis.across_problems.ends import rival_ends
from reportgen.analysis.across_problems.functions import function_codes
from reportgen.analysis.across_problems.solve_times import clocks_in_doubt, solve_time_margins, whole_clocks
from reportgen.analysis.across_problems.suite import holm_over_pairs
from reportgen.analysis.verdicts.unknown_results import deficit_without_results
from reportgen.analysis.verdicts.wins import count_wins
from reportgen.model.overall import ContestResults, Contests, SuiteComparison
from reportgen.model.samples import ComparedProblem, Samples
from reportgen.model.verdicts import Verdict
from reportgen.stats.classic.signed_rank import signed_rank
from reportgen.stats.ranks import midranks
from reportgen.stats.relabelling.arrangements import ENUMERABLE, Arrangements
from reportgen.stats.relabelling.permutation import step_down

_SIDES = np.array([[Verdict.A], [Verdict.B]])


@dataclass(frozen=True, kw_only=True)
class PairMargins:
    """One pair's chances of winning minus one half, for a and then for b.

    The end is the pair's last common effort or, for solve times, who solves sooner.
    """

    by_function: np.ndarray  # (functions, 2, efforts and end)
    chances: np.ndarray  # (2, efforts and end): the mean chance that a's run wins, where a and then b could win.
    seed: int


def pair_margins(
    results: Sequence[ComparedProblem], algorithms: Sequence[str], pairs: np.ndarray, axis: CommonAxis, seed: int
) -> list[PairMargins]:
    """Each pair's win margins on every problem, averaged within each function."""
    functions = function_codes(results)
    code_of = {name: code for code, name in enumerate(algorithms)}
    row_of = np.full((len(algorithms), len(algorithms)), -1)
    row_of[pairs[:, 0], pairs[:, 1]] = np.arange(len(pairs))
    width = len(axis.efforts) + 1
    # The test takes sums by function. The chances that are shown take sums over the problems on which a side can win.
    function_sums = np.zeros((len(pairs), functions.max() + 1, 2, width))
    function_counts = np.zeros(function_sums.shape[:3])
    shown_sums, shown_counts = np.zeros((2, len(pairs), 2, width))
    whole = whole_clocks([result.samples for result in results if result.samples.design.is_solved_or_not])
    for place, (result, function) in enumerate(zip(results, functions, strict=True)):
        margins, can_win = _margins_on_axis(result, axis, place, whole)
        codes = np.array([code_of[name] for name in result.samples.algorithms])
        a, b = codes[result.comparisons.pairs.T]
        rows = row_of[a, b]
        # Where the opponent is unobserved, a lead proves nothing, but a deficit still counts.
        function_sums[rows, function] += np.where(can_win, margins, np.minimum(margins, 0))
        function_counts[rows, function] += 1
        shown_sums[rows] += margins * can_win
        shown_counts[rows] += can_win
        for absent, opponent, deficit in _deficits(result.samples, axis, place):
            first, second = sorted((code_of[absent], code_of[opponent]))
            row, side = row_of[first, second], 0 if code_of[absent] == first else 1
            if row >= 0:
                function_sums[row, function, side] += deficit
                function_counts[row, function, side] += 1
                shown_sums[row, side] += deficit
                shown_counts[row, side] += 1
    chances = 0.5 + _SIDES * shown_sums / np.where(shown_counts > 0, shown_counts, np.nan)
    return [
        PairMargins(by_function=_function_means(sums, counts), chances=own_chances, seed=seed)
        for sums, counts, own_chances in zip(function_sums, function_counts, chances, strict=True)
    ]


def _function_means(sums: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """One pair's mean margins on the functions on which it was compared, rounded so that equal ones tie."""
    means = np.round(sums / np.maximum(counts, 1)[:, :, None], 12)
    return means[counts.any(axis=1)]


def _margins_on_axis(
    result: ComparedProblem, axis: CommonAxis, place: int, whole: Container[str]
) -> tuple[np.ndarray, np.ndarray]:
    """One problem's win margins, and where each side can win, both (pairs, 2, efforts and end)."""
    samples, comparisons, points = result.samples, result.comparisons, axis.points[place]
    pairs, last = comparisons.pairs, comparisons.last_common_point
    has_end = (last >= 0)[:, None]
    margins_at_end = _margins_at_end(result, whole) * has_end
    margins = with_end(comparisons.win_margin[:, :, points] * ~axis.before_grid[place], margins_at_end)
    can_lose = axis.can_lose(place, samples)
    can_win = samples.main.can_win[:, points]
    if samples.design.is_learning_curve:
        can_win = can_win & can_lose
    can_win_at_end = samples.main.can_win[pairs, last[:, None]] & has_end
    in_doubt = clocks_in_doubt(samples, pairs, axis.efforts * axis.scales[place], whole)
    return margins, with_end(can_win[pairs] & can_lose[pairs[:, ::-1]] & ~in_doubt[:, None], can_win_at_end)


def _margins_at_end(result: ComparedProblem, whole: Container[str]) -> np.ndarray:
    samples, comparisons = result.samples, result.comparisons
    pairs, last = comparisons.pairs, comparisons.last_common_point
    if samples.design.is_solved_or_not and len(pairs):
        return solve_time_margins(samples, pairs, whole)
    at_last_common = comparisons.win_margin[np.arange(len(pairs)), :, last]
    at_rival_end = np.take_along_axis(comparisons.win_margin, rival_ends(samples, pairs, last)[:, :, None], axis=2)
    return np.asarray(np.minimum(at_last_common, at_rival_end[:, :, 0]))


def _deficits(samples: Samples, axis: CommonAxis, place: int) -> Iterator[tuple[str, str, np.ndarray]]:
    """Each algorithm without any result on a problem, each opponent, and what that costs it when it is to win."""
    for absent in samples.absent:
        for opponent, name in enumerate(samples.algorithms):
            deficit = deficit_without_results(samples, opponent)
            yield absent, name, with_end(deficit[axis.points[place]] * ~axis.before_grid[place], deficit[-1])


def sign_flip_p(margins: PairMargins) -> np.ndarray:
    """For a, then for b, each effort's p, adjusted over the axis by flipping the signs of whole functions."""
    values = margins.by_function
    functions, _, width = values.shape
    if not values.any():
        return np.ones((2, width))
    first_for_a = values[:, 0, 0]
    is_single_test = (values == first_for_a[:, None, None] * _SIDES).all()
    if is_single_test:
        return np.repeat(_signed_rank_p(first_for_a)[:, None], width, axis=1)
    # Functions go in an order given by their results, whichever algorithm is called a.
    order = np.lexsort(np.sort(values, axis=1).reshape(functions, -1).T)
    values = values[order].reshape(functions, -1)
    centred_ranks = (np.sign(values) * 2 * midranks(np.abs(values))).astype(np.int64).T
    arrangements = Arrangements(functions, None, margins.seed)
    result = step_down(centred_ranks, arrangements)
    if result.saturated and arrangements.total <= ENUMERABLE:
        result = step_down(centred_ranks, replace(arrangements, limit=ENUMERABLE))
    return result.p.reshape(2, width)


def _signed_rank_p(margins_for_a: np.ndarray) -> np.ndarray:
    """For a and then b: the two-sided p for the side that the ranks favour, and 1 for the other."""
    test = signed_rank(margins_for_a)
    p = max(min(1.0, 2 * min(test.p_less, test.p_greater)), np.finfo(float).tiny)
    return np.array([p if test.positive > test.negative else 1.0, p if test.negative > test.positive else 1.0])


def functions_needed(alpha: float, pairs: int) -> int:
    """The fewest independent problems on which one of this many pairs can be decided, by winning on all of them."""
    return next(n for n in count(1) if 2 / 2**n <= alpha / max(pairs, 1))


def suite_p_needed(
    suite: Sequence[SuiteComparison], algorithms: Sequence[str], pairs: np.ndarray, width: int
) -> np.ndarray:
    """The p on these problems that each claim on problems like these rests on, as (pairs, 2, efforts and end).

    A claim at the last effort or the end needs one at the end, and others need one in either window. It is 0 for a
    pair that has no such test, with one run a problem.
    """
    row_of = {(algorithms[a], algorithms[b]): row for row, (a, b) in enumerate(pairs.tolist())}
    needed = np.zeros((len(pairs), 2, width))
    needed[[row_of[each.a, each.b] for each in suite]] = 1
    for each in suite:
        is_a_favoured = each.prob_a_better > 0.5
        own = needed[row_of[each.a, each.b], 0 if is_a_favoured else 1, : width if each.at_end else -2]
        np.minimum(own, each.p, out=own)
    return needed


def decide_contests(
    pairs: np.ndarray,
    margins: Sequence[PairMargins],
    directed_p: np.ndarray,
    suite_p: np.ndarray,
    *,
    algorithms: int,
    functions: int,
    alpha: float,
    metrics: int,
) -> Contests:
    """Holm's method over the pairs, by each pair's smallest p. Both kinds of p are (pairs, 2, efforts and end)."""
    p, p_holm = directed_p.min(axis=1), np.maximum(holm_over_pairs(directed_p, metrics), suite_p).min(axis=1)
    favoured_side = np.sign(directed_p[:, 1] - directed_p[:, 0])
    verdict = np.where(p_holm <= alpha, favoured_side, Verdict.UNDECIDED).astype(np.int8)
    chances = np.array([pair.chances for pair in margins])
    prob = np.where(verdict == Verdict.B, chances[:, 1], chances[:, 0])
    along, at_end = (
        ContestResults(p=p[part], p_holm=p_holm[part], verdict=verdict[part], prob_a_better=prob[part])
        for part in (ALONG, AT_END)
    )
    # Winning on all of n functions gives the smallest possible p, 2 / 2**n.
    needed = functions_needed(alpha, len(pairs) * metrics)
    return Contests(
        pairs=pairs,
        along=along,
        at_end=at_end,
        win_counts=count_wins(algorithms, pairs, at_end.verdict),
        functions_needed=needed,
        has_enough_functions=functions >= needed,
    )
