"""Who is better on problems like these: a signed-rank test on each problem's chance of winning."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import count

import numpy as np

from reportgen.analysis.across_problems.axis import ALONG, AT_END, CommonAxis, with_end
from reportgen.analysis.verdicts.unknown_results import deficit_without_results
from reportgen.analysis.verdicts.wins import count_wins
from reportgen.model.overall import ContestResults, Contests
from reportgen.model.samples import ComparedProblem, Samples
from reportgen.model.verdicts import Verdict
from reportgen.stats.adjust import holm
from reportgen.stats.arrangements import ENUMERABLE, Arrangements
from reportgen.stats.permutation import step_down
from reportgen.stats.ranks import midranks
from reportgen.stats.signed_rank import signed_rank

_SIDES = np.array([[Verdict.A], [Verdict.B]])


@dataclass(frozen=True, kw_only=True)
class PairMargins:
    """One pair's chances of winning minus one half, for a and then for b. It ends at the pair's last common effort."""

    by_function: np.ndarray  # (functions, 2, efforts and end)
    chances: np.ndarray  # (2, efforts and end): the mean chance that a's run wins, where a and then b could win.
    seed: int


def function_codes(results: Sequence[ComparedProblem]) -> np.ndarray:
    """The same code for the dimensions of one function, which are no independent evidence."""
    codes: dict[str, int] = {}
    problems = (result.samples.problem for result in results)
    return np.array([codes.setdefault(problem.function or problem.name, len(codes)) for problem in problems])


def pair_margins(
    results: Sequence[ComparedProblem], algorithms: Sequence[str], pairs: np.ndarray, axis: CommonAxis, seed: int
) -> list[PairMargins]:
    functions, code = function_codes(results), {name: place for place, name in enumerate(algorithms)}
    row_of = np.full((len(algorithms),) * 2, -1)
    row_of[tuple(pairs.T)] = np.arange(len(pairs))
    sums = np.zeros((len(pairs), functions.max() + 1, 2, len(axis.efforts) + 1))
    counts = np.zeros(sums.shape[:3])
    chances, compared = np.zeros((2, len(pairs), *sums.shape[2:]))
    for place, result in enumerate(results):
        samples, (a, b) = result.samples, result.comparisons.pairs.T
        leads, can_win = _margins_on_axis(result, axis, place)
        codes = np.array([code[name] for name in samples.algorithms])
        rows = row_of[codes[a], codes[b]]
        # Where the opponent is unobserved, a lead proves nothing, but a deficit still counts.
        sums[rows, functions[place]] += np.where(can_win, leads, np.minimum(leads, 0))
        counts[rows, functions[place]] += 1
        chances[rows] += leads * can_win
        compared[rows] += can_win
        for absent, opponent, deficit in _deficits(samples, axis, place):
            side = int(code[absent] > code[opponent])
            if (row := row_of[tuple(sorted((code[absent], code[opponent])))]) >= 0:
                sums[row, functions[place], side] += deficit
                counts[row, functions[place], side] += 1
                chances[row, side] += deficit
                compared[row, side] += 1
    chances = 0.5 + _SIDES * chances / np.where(compared > 0, compared, np.nan)
    return [
        PairMargins(
            by_function=np.round(total / np.maximum(n, 1)[:, :, None], 12)[n.any(axis=1)], chances=chance, seed=seed
        )
        for total, n, chance in zip(sums, counts, chances, strict=True)
    ]


def _margins_on_axis(result: ComparedProblem, axis: CommonAxis, place: int) -> tuple[np.ndarray, np.ndarray]:
    """One problem's win margins, and where each side can win, both (pairs, 2, efforts and end)."""
    samples, comparisons, points = result.samples, result.comparisons, axis.points[place]
    pairs, last = comparisons.pairs, comparisons.last_common_point
    has_end = (last >= 0)[:, None]
    margins_at_end = comparisons.win_margin[np.arange(len(pairs)), :, last] * has_end
    margins = with_end(comparisons.win_margin[:, :, points] * ~axis.early[place], margins_at_end)
    can_lose = axis.can_lose(place, samples)
    can_win = samples.main.can_win[:, points]
    if samples.design.is_learning_curve:
        can_win = can_win & can_lose
    can_win_at_end = samples.main.can_win[pairs, last[:, None]] & has_end
    return margins, with_end(can_win[pairs] & can_lose[pairs[:, ::-1]], can_win_at_end)


def _deficits(samples: Samples, axis: CommonAxis, place: int) -> Iterator[tuple[str, str, np.ndarray]]:
    """Each algorithm without any result on a problem, each opponent, and what that costs it when it is to win."""
    for absent in samples.absent:
        for opponent, name in enumerate(samples.algorithms):
            deficit = deficit_without_results(samples, opponent)
            yield absent, name, with_end(deficit[axis.points[place]] * ~axis.early[place], deficit[-1])


def sign_flip_p(margins: PairMargins) -> np.ndarray:
    """For a, then for b, each effort's p, adjusted over the axis by flipping the signs of whole functions."""
    values = margins.by_function
    functions, _, width = values.shape
    if not values.any():
        return np.ones((2, width))
    if (values == values[:, :1, :1] * _SIDES).all():
        test = signed_rank(values[:, 0, 0])
        favoured_side = np.sign(test.positive - test.negative)
        p = max(min(1.0, 2 * min(test.p_less, test.p_greater)), np.finfo(float).tiny)
        return np.repeat([[p if favoured_side > 0 else 1.0], [p if favoured_side < 0 else 1.0]], width, axis=1)
    # Functions go in an order given by their results, whichever algorithm is called a.
    values = values[np.lexsort(np.sort(values, axis=1).reshape(functions, -1).T)].reshape(functions, -1)
    centred_ranks = (np.sign(values) * 2 * midranks(np.abs(values))).astype(np.int64).T
    arrangements = Arrangements(functions, None, margins.seed)
    result = step_down(centred_ranks, arrangements)
    if result.saturated and arrangements.total <= ENUMERABLE:
        result = step_down(centred_ranks, replace(arrangements, limit=ENUMERABLE))
    return result.p.reshape(2, width)


def decide_contests(
    pairs: np.ndarray,
    margins: Sequence[PairMargins],
    directed_p: np.ndarray,
    *,
    algorithms: int,
    functions: int,
    alpha: float,
) -> Contests:
    """Holm's method over the pairs, by each pair's smallest p. `directed_p` is (pairs, 2, efforts and end)."""
    p, smallest = directed_p.min(axis=1), directed_p.min(axis=(1, 2))
    factor = (smallest[None] >= smallest[:, None]).sum(axis=1)
    p_holm = np.minimum(np.maximum(p * factor[:, None], holm(smallest)[:, None]), 1)
    favoured_side = np.sign(directed_p[:, 1] - directed_p[:, 0])
    verdict = np.where(p_holm <= alpha, favoured_side, Verdict.UNDECIDED).astype(np.int8)
    chances = np.array([pair.chances for pair in margins])
    prob = np.where(verdict == Verdict.B, chances[:, 1], chances[:, 0])
    along, at_end = (
        ContestResults(p=p[part], p_holm=p_holm[part], verdict=verdict[part], prob_a_better=prob[part])
        for part in (ALONG, AT_END)
    )
    needed = next(n for n in count(1) if 2 / 2**n <= alpha / len(pairs))
    return Contests(
        pairs=pairs,
        along=along,
        at_end=at_end,
        win_counts=count_wins(algorithms, pairs, at_end.verdict),
        functions_needed=needed,
        has_enough_functions=functions >= needed,
    )
