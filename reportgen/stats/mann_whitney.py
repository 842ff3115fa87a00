"""The Mann-Whitney test, exact with ties (Mann and Whitney 1947; the shift algorithm of Streitberg and Röhmel 1986)."""

from functools import lru_cache
from itertools import pairwise
from math import comb

import numpy as np
from scipy.special import ndtr

from reportgen.stats.ranks import RankSums

EXACT_RUNS_WITH_TIES = 60
EXACT_RUNS = 200


def is_exact(runs: int, ties: np.ndarray) -> np.ndarray:
    return np.where(ties == 0, runs <= EXACT_RUNS, runs <= EXACT_RUNS_WITH_TIES)


@lru_cache(maxsize=4096)
def exact_tails(na: int, nb: int, ties: int) -> np.ndarray:
    """Row 0 is P(lead >= x) and row 1 is P(lead <= x), at index x + na * nb, for one pattern of ties."""
    if na > nb:
        return exact_tails(nb, na, ties)[::-1, ::-1]
    n, top = na + nb, 2 * na * nb
    starts = [0, *(i + 1 for i in range(n - 1) if not ties >> i & 1), n]
    ranks = [start + end - 1 for start, end in pairwise(starts) for _ in range(start, end)]
    # ways[j, s] counts the choices of j runs so far whose doubled ranks, from 0, sum to s.
    least = na * (na - 1)
    ways = np.zeros((na + 1, least + top + 1))
    ways[0, 0] = 1
    for i, rank in enumerate(ranks):
        low, high = max(0, i - nb), min(i, na - 1) + 1
        first = low * (low - 1)
        last = min(sum(ranks[i - high + 1 : i]) + 1, ways.shape[1] - rank)
        ways[low + 1 : high + 1, first + rank : last + rank] += ways[low:high, first:last]
    chances = ways[na, least:] / comb(n, na)  # in order of falling lead
    return np.minimum([np.cumsum(chances)[::-1], np.cumsum(chances[::-1])], 1.0)


def mann_whitney(sums: RankSums) -> tuple[np.ndarray, np.ndarray]:
    """One-sided p-values for "a is better" and "b is better", for each column.

    They are exact given the column's ties, except on samples too large for `is_exact`, which get the normal
    approximation with corrections for ties and continuity. Where all values tie, both are 1.
    """
    p = np.ones((2, len(sums.lead)))
    exact, varied = is_exact(sums.na + sums.nb, sums.ties), sums.sd > 0
    rough = np.flatnonzero(~exact & varied)
    p[:, rough] = ndtr((1 + np.outer([-1, 1], sums.lead[rough])) / sums.sd[rough])
    columns = np.flatnonzero(exact & varied)
    columns = columns[np.argsort(sums.ties[columns])]
    patterns, starts = np.unique(sums.ties[columns], return_index=True)
    for ties, same in zip(patterns.tolist(), np.split(columns, starts[1:]), strict=False):
        p[:, same] = exact_tails(sums.na, sums.nb, ties)[:, sums.lead[same] + sums.na * sums.nb]
    return p[0], p[1]
