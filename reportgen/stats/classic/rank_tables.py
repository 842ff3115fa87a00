"""The exact distribution of a rank sum with ties, by counting (the shift algorithm of Streitberg and Röhmel, 1986).

`ties` has bit i set where the sorted values i and i + 1 are equal.
"""

from functools import lru_cache
from itertools import pairwise
from math import comb
from typing import NamedTuple

import numpy as np

from reportgen.stats.distinct import distinct_rows

_CELLS = 500_000  # The tables that are worked on together stay in the processor's cache.


def _ways(runs: int, ties: int, chosen: int) -> np.ndarray:
    """At s, the number of ways to choose so many of the runs that their doubled ranks, from 0, sum to s.

    Doubling makes mid-ranks whole.
    """
    starts = [0, *(i + 1 for i in range(runs - 1) if not ties >> i & 1), runs]
    ranks = [start + end - 1 for start, end in pairwise(starts) for _ in range(start, end)]
    ways = np.zeros((chosen + 1, chosen * (2 * runs - chosen - 1) + 1))
    ways[0, 0] = 1
    for i, rank in enumerate(ranks):
        low, high = max(0, chosen - runs + i), min(i + 1, chosen)
        first = low * (low - 1)
        last = min(sum(ranks[i - high + 1 : i]) + 1, ways.shape[1] - rank)
        ways[low + 1 : high + 1, first + rank : last + rank] += ways[low:high, first:last]
    return ways[chosen]


@lru_cache(maxsize=2048)
def exact_tails(na: int, nb: int, ties: int) -> np.ndarray:
    """Row 0 is P(lead >= x) and row 1 is P(lead <= x), at index x + na * nb, for one pattern of ties."""
    if na > nb:
        return exact_tails(nb, na, ties)[::-1, ::-1]
    chances = _ways(na + nb, ties, na)[na * (na - 1) :] / comb(na + nb, na)  # in order of falling lead
    return np.minimum([np.cumsum(chances)[::-1], np.cumsum(chances[::-1])], 1.0)


def tails_at(na: int, nb: int, ties: np.ndarray, leads: np.ndarray) -> np.ndarray:
    """For each pattern of `ties`, the column of `exact_tails` at its lead: (2, patterns). There are at most 64 runs.

    Nearly every column of tied data has a pattern of its own, and needs only one entry of its table. That entry is one
    product of the far smaller tables of the better and the worse half of the runs. All counts are exact.
    """
    runs, total = na + nb, comb(na + nb, na)
    cases, case_of = distinct_rows(np.column_stack([ties, (na * nb - leads).astype(np.uint64)]))
    ranks, sums = _doubled_ranks(runs, cases[:, 0]), cases[:, 1].astype(int) + na * (na - 1)
    # Patterns with a like rank in the middle have tables of a like width.
    order = np.argsort(ranks[:, runs // 2], kind="stable")
    step = max(_CELLS * 24 // runs**3, 1)
    counts = np.empty((2, len(cases)), np.uint64)
    for start in range(0, len(cases), step):
        block = order[start : start + step]
        counts[:, block] = _count_choices(ranks[block], na, sums[block])
    below, up_to = counts[:, case_of]
    return np.array([up_to, total - below]) / float(total)


class _Sums(NamedTuple):
    """`ways[p, i]` choices of a given number of runs of pattern p have the rank sum `lowest[p] + i`."""

    ways: np.ndarray
    lowest: np.ndarray


def _doubled_ranks(runs: int, ties: np.ndarray) -> np.ndarray:
    """Twice the mid-ranks from 0, in rising order: (patterns, runs)."""
    places = np.arange(runs, dtype=np.int16)
    ties_with_next = (ties[:, None] >> places.astype(np.uint64) & 1).astype(bool)
    firsts = np.maximum.accumulate(np.where(np.roll(ties_with_next, 1, axis=1), 0, places), axis=1)
    lasts = np.minimum.accumulate(np.where(ties_with_next, runs, places)[:, ::-1], axis=1)[:, ::-1]
    return firsts + lasts


def _count_choices(ranks: np.ndarray, chosen: int, sums: np.ndarray) -> np.ndarray:
    """How many choices of so many of each row's `ranks` sum to less than `sums`, and to at most that: (2, rows)."""
    runs, half = ranks.shape[1], ranks.shape[1] // 2
    (better, better_of), (worse, worse_of) = distinct_rows(ranks[:, :half]), distinct_rows(ranks[:, half:])
    better_sums, worse_sums = _subset_sums(better), _subset_sums(worse)
    counts = np.zeros((2, len(ranks)), np.min_scalar_type(comb(runs, chosen)))
    for taken in range(max(0, chosen - runs + half), min(half, chosen) + 1):
        own, rest = better_sums[taken], worse_sums[chosen - taken]
        width, rest_width = own.ways.shape[1], rest.ways.shape[1]
        # The running count of the rest, with margins so that every sum of the better half finds its partner.
        running = np.zeros((len(worse), rest_width + 2 * width + 1), counts.dtype)
        np.cumsum(rest.ways, axis=1, dtype=counts.dtype, out=running[:, width + 1 : -width])
        running[:, -width:] = comb(runs - half, chosen - taken)
        room = sums - own.lowest[better_of] - rest.lowest[worse_of]
        partners = _windows(running, width + 1)[worse_of, np.clip(room + 1, 0, rest_width + width)]
        ways = own.ways[:, ::-1].astype(counts.dtype)[better_of]
        counts[0] += np.einsum("rs,rs->r", ways, partners[:, :-1])
        counts[1] += np.einsum("rs,rs->r", ways, partners[:, 1:])
    return counts


def _subset_sums(ranks: np.ndarray) -> list[_Sums]:
    """For each number of runs from none to all, the sums of that many of each row's rising `ranks`.

    The tables for all numbers lie end to end, `stride` apart, so that one shift takes a run into all of them.
    """
    patterns, runs = ranks.shape
    most, rows = runs // 2, np.arange(patterns)
    lows = [0, *ranks.cumsum(axis=1).min(axis=0).tolist()]
    highs = [0, *ranks[:, ::-1].cumsum(axis=1).max(axis=0).tolist()]
    stride = max(highs[taken] - lows[taken + 1] for taken in range(most + 1)) + 1
    shifts = ranks.astype(int) + stride
    longest_shifts, length = shifts.max(axis=0).tolist(), most * stride + highs[most] + 1
    margin, reach = longest_shifts[-1], 1
    padded = np.zeros((patterns, margin + length), np.min_scalar_type(comb(runs, most)))
    ways, shifted = padded[:, margin:], _windows(padded, length)
    ways[:, 0] = 1
    for starts, longest_shift in zip(margin - shifts.T, longest_shifts, strict=True):
        reach = min(reach + longest_shift, length)
        ways[:, :reach] += shifted[rows, starts, :reach]
    tables = [ways[:, taken * stride + lows[taken] : taken * stride + highs[taken] + 1] for taken in range(most + 1)]
    # To choose more than half of the runs is to leave out fewer than half.
    totals = ranks.sum(axis=1)
    return [_Sums(table, np.full(patterns, low)) for table, low in zip(tables, lows, strict=False)] + [
        _Sums(tables[left_out][:, ::-1], totals - highs[left_out]) for left_out in reversed(range(runs - most))
    ]


def _windows(table: np.ndarray, width: int) -> np.ndarray:
    """Like NumPy's `sliding_window_view` along each row of a contiguous table, in a tenth of its time."""
    shape = (len(table), table.shape[1] - width + 1, width)
    return np.ndarray(shape, table.dtype, table.data, strides=(*table.strides, table.itemsize))
