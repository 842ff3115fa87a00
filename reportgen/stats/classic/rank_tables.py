"""The exact distribution of a rank sum with ties, by counting (the shift algorithm of Streitberg and Röhmel, 1986).

`ties` has bit i set where the sorted values i and i + 1 are equal.
"""

from functools import cache, lru_cache
from itertools import pairwise
from math import comb

import numpy as np

_SMALL_HALF = 18


def _ways(runs: int, ties: int, fewest: int, most: int, kind: type = float) -> np.ndarray:
    """At [j, s], the number of ways to choose j of the runs so that their doubled ranks, from 0, sum to s.

    Rows from `fewest` to `most` are complete. Doubling makes mid-ranks whole.
    """
    starts = [0, *(i + 1 for i in range(runs - 1) if not ties >> i & 1), runs]
    ranks = [start + end - 1 for start, end in pairwise(starts) for _ in range(start, end)]
    ways: np.ndarray = np.zeros((most + 1, most * (2 * runs - most - 1) + 1), kind)
    ways[0, 0] = 1
    for i, rank in enumerate(ranks):
        low, high = max(0, fewest - runs + i), min(i + 1, most)
        first = low * (low - 1)
        last = min(sum(ranks[i - high + 1 : i]) + 1, ways.shape[1] - rank)
        ways[low + 1 : high + 1, first + rank : last + rank] += ways[low:high, first:last]
    return ways


@lru_cache(maxsize=2048)
def exact_tails(na: int, nb: int, ties: int) -> np.ndarray:
    """Row 0 is P(lead >= x) and row 1 is P(lead <= x), at index x + na * nb, for one pattern of ties."""
    if na > nb:
        return exact_tails(nb, na, ties)[::-1, ::-1]
    chances = _ways(na + nb, ties, na, na)[na, na * (na - 1) :] / comb(na + nb, na)  # in order of falling lead
    return np.minimum([np.cumsum(chances)[::-1], np.cumsum(chances[::-1])], 1.0)


def tails_at(na: int, nb: int, ties: int, lead: int) -> tuple[float, float]:
    """One column of `exact_tails`, for samples that do not all tie.

    Nearly every column of tied data has a pattern of its own, but the halves of patterns recur. So the runs are cut
    in two between groups of ties, and the tail is one product of the halves' tables.
    """
    n = na + nb
    cut = next(cut for cut in _cuts(n) if not ties >> (cut - 1) & 1)
    small = max(cut, n - cut) <= _SMALL_HALF
    half, partners = (_small_half, _few_partners) if small else (_large_half, _many_partners)
    cells, others = partners(cut, n - cut, na if lead >= 0 else nb, na * nb - abs(lead))
    better, worse = half(cut, ties & (1 << cut) - 1)[0, cells], half(n - cut, ties >> cut).take(others, axis=1)
    exactly, within = np.einsum("j,ij->i", better, worse, dtype=float).tolist()
    total = comb(n, na)
    near, far = min(within / total, 1.0), min((total - within + exactly) / total, 1.0)
    return (near, far) if lead >= 0 else (far, near)


@cache
def _cuts(runs: int) -> list[int]:
    return sorted(range(1, runs), key=lambda cut: abs(2 * cut - runs))


@cache
def _layout(size: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The cells of a half's table, as j runs chosen and u, twice the pairs that they lose; and where each j starts.

    Each j has an empty cell before its smallest u and after its largest, so that a u out of range can be clipped.
    """
    widths = 2 * np.arange(size + 1) * np.arange(size, -1, -1) + 3
    starts = np.append(0, widths.cumsum())
    j = np.arange(size + 1).repeat(widths)
    return j, np.arange(starts[-1]) - starts[j] - 1, starts


@cache
def _sources(size: int) -> np.ndarray:
    """Where each cell lies in the flattened result of `_ways`. Past half of the runs, the others stand in for j."""
    j, u, _ = _layout(size)
    most = size // 2
    j, u = np.minimum(j, size - j), np.where(j > most, 2 * j * (size - j) - u, u)
    return j * (most * (2 * size - most - 1) + 1) + j * (j - 1) + u


def _half(size: int, ties: int) -> np.ndarray:
    """The number of ways to each cell, and their running sum within its j."""
    starts = _layout(size)[2]
    kind = np.min_scalar_type(comb(size, size // 2)).type
    ways = _ways(size, ties, 0, size // 2, kind).take(_sources(size), mode="clip")
    ways[starts[:-1]] = ways[starts[1:] - 1] = 0
    running = ways.cumsum(dtype=kind)  # It may wrap round between rows, which the subtraction undoes.
    return np.array([ways, running - running[starts[:-1]].repeat(np.diff(starts))])


def _partners(left: int, right: int, chosen: int, losses: int) -> tuple[slice, np.ndarray]:
    """The cells of the better half that can occur, and for each the cell of the other that makes up `losses`."""
    (j, u, starts), others = _layout(left), _layout(right)[2]
    cells = slice(starts[max(0, chosen - right)], starts[min(left, chosen) + 1])
    rest = chosen - j[cells]
    remaining = losses - u[cells] - 2 * rest * (left - j[cells])
    return cells, others[rest] + 1 + remaining.clip(-1, 2 * rest * (right - rest) + 1)


_small_half, _large_half = lru_cache(maxsize=32768)(_half), lru_cache(maxsize=128)(_half)
_few_partners, _many_partners = lru_cache(maxsize=4096)(_partners), lru_cache(maxsize=128)(_partners)
