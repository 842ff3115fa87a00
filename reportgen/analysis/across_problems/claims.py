"""Who is better on problems like these: a signed-rank test on each problem's chance of winning."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import count
from typing import NamedTuple

import numpy as np

from reportgen.analysis.across_problems.axis import CommonAxis
from reportgen.analysis.verdicts.unknown_results import deficit_without_results
from reportgen.model.overall import Contests
from reportgen.model.samples import ProblemResult, Samples
from reportgen.settings import Settings
from reportgen.stats.adjust import holm
from reportgen.stats.arrangements import ENUMERABLE, Arrangements
from reportgen.stats.permutation import step_down
from reportgen.stats.ranks import midranks
from reportgen.stats.signed_rank import signed_rank

_SIDES = np.array([[1], [-1]])


class Edges(NamedTuple):
    """One pair's chances of winning minus one half, (functions, 2, efforts + 1): for a, then for b.

    The extra last column holds each problem at the pair's last common effort. `chances` (2, efforts + 1) describes
    the same: the mean chance that a's run wins, over the problems on which a, and then b, could win.
    """

    values: np.ndarray
    chances: np.ndarray
    seed: int


def function_codes(results: Sequence[ProblemResult]) -> np.ndarray:
    """The same code for the dimensions of one function, which are no independent evidence."""
    codes: dict[str, int] = {}
    problems = (result.samples.problem for result in results)
    return np.array([codes.setdefault(problem.function or problem.name, len(codes)) for problem in problems])


def pair_edges(
    results: Sequence[ProblemResult], algorithms: Sequence[str], pairs: np.ndarray, axis: CommonAxis, seed: int
) -> list[Edges]:
    functions, code = function_codes(results), {name: place for place, name in enumerate(algorithms)}
    row_of = np.full((len(algorithms),) * 2, -1)
    row_of[tuple(pairs.T)] = np.arange(len(pairs))
    sums = np.zeros((len(pairs), functions.max() + 1, 2, len(axis.efforts) + 1))
    counts = np.zeros(sums.shape[:3])
    chances, compared = np.zeros((2, len(pairs), *sums.shape[2:]))
    for place, result in enumerate(results):
        samples, found, edges = result.samples, result.comparisons, result.comparisons.edges
        observed = axis.can_lose(place, samples)
        may_lead = samples.main.can_win[:, axis.points[place]] & (observed | (not samples.design.is_learning_curve))
        a, b = found.pairs.T
        end = edges[:, np.arange(len(a)), found.last] * (found.last >= 0)
        leads = np.dstack([edges[:, :, axis.points[place]] * ~axis.early[place], end]).swapaxes(0, 1)
        at_end = samples.main.can_win[found.pairs.T, found.last] & (found.last >= 0)
        can_win = np.dstack([[may_lead[a] & observed[b], may_lead[b] & observed[a]], at_end]).swapaxes(0, 1)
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
        Edges(np.round(total / np.maximum(n, 1)[:, :, None], 12)[n.any(axis=1)], chance, seed)
        for total, n, chance in zip(sums, counts, chances, strict=True)
    ]


def _deficits(samples: Samples, axis: CommonAxis, place: int) -> Iterator[tuple[str, str, np.ndarray]]:
    """Each algorithm without any result on a problem, each opponent, and what that costs it when it is to win."""
    for absent in samples.absent:
        for opponent, name in enumerate(samples.algorithms):
            deficit = deficit_without_results(samples, opponent)
            yield absent, name, np.append(deficit[axis.points[place]] * ~axis.early[place], deficit[-1])


def sign_flip_p(edges: Edges) -> np.ndarray:
    """For a, then for b, each effort's p, adjusted over the axis by flipping the signs of whole functions."""
    values = edges.values
    functions, _, width = values.shape
    if not values.any():
        return np.ones((2, width))
    if (values == values[:, :1, :1] * _SIDES).all():
        test = signed_rank(values[:, 0, 0])
        lean = np.sign(test.positive - test.negative)
        p = max(min(1.0, 2 * min(test.p_less, test.p_greater)), np.finfo(float).tiny)
        return np.repeat([[p if lean > 0 else 1.0], [p if lean < 0 else 1.0]], width, axis=1)
    # Functions go in an order given by their results, whichever algorithm is called a.
    values = values[np.lexsort(np.sort(values, axis=1).reshape(functions, -1).T)].reshape(functions, -1)
    centred_ranks = (np.sign(values) * 2 * midranks(np.abs(values))).astype(np.int64).T
    arrangements = Arrangements(functions, None, edges.seed)
    result = step_down(centred_ranks, arrangements)
    if result.saturated and arrangements.total <= ENUMERABLE:
        result = step_down(centred_ranks, replace(arrangements, limit=ENUMERABLE))
    return result.p.reshape(2, width)


def contests(pairs: np.ndarray, edges: Sequence[Edges], found: Sequence[np.ndarray], settings: Settings) -> Contests:
    """Holm's method over the pairs, by each pair's smallest p."""
    both = np.array(found)
    p, smallest = both.min(axis=1), both.min(axis=(1, 2))
    factor = (smallest[None] >= smallest[:, None]).sum(axis=1)
    adjusted = np.minimum(np.maximum(p * factor[:, None], holm(smallest)[:, None]), 1)
    winner = np.where(adjusted <= settings.alpha, np.sign(both[:, 1] - both[:, 0]), 0).astype(np.int8)
    chances = np.array([pair.chances for pair in edges])
    needed = next(n for n in count(1) if 2 / 2**n <= settings.alpha / len(pairs))
    return Contests(pairs, p, adjusted, winner, np.where(winner < 0, chances[:, 1], chances[:, 0]), needed)
