"""Ranks with ties, and the rank sum that every verdict rests on."""

from typing import NamedTuple

import numpy as np

_CELLS = 30_000  # So many scores at a time stay in the processor's cache.


def _doubled_ranks(scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Twice the mid-ranks minus n + 1, and where each sorted value differs from the one before; both (columns, n)."""
    n = len(scores)
    columns = scores.reshape(n, scores[0].size).T
    ranks, rises = np.empty(columns.shape, np.int32), np.ones(columns.shape, bool)
    step = max(_CELLS // n, 1)
    for start in range(0, len(columns), step):
        part = slice(start, start + step)
        _rank_rows(np.ascontiguousarray(columns[part]), ranks[part].ravel(), rises[part].ravel())
    return ranks, rises


def _rank_rows(rows: np.ndarray, ranks: np.ndarray, rises: np.ndarray) -> None:
    """Fills the flat `ranks` and `rises`."""
    n = rows.shape[1]
    order = rows.argsort(axis=1)
    order += np.arange(0, rows.size, n)[:, None]
    ordered = rows.take(order.ravel())
    np.not_equal(ordered[1:], ordered[:-1], out=rises[1:])
    rises[::n] = True
    sorted_ranks = np.tile(np.arange(1 - n, n, 2, dtype=np.int32), len(rows))
    if not rises.all():
        starts = np.flatnonzero(rises)
        sizes = np.append(starts[1:], len(rises)) - starts
        sorted_ranks = np.repeat((sorted_ranks[starts] + sizes - 1).astype(np.int32), sizes)
    ranks[order.ravel()] = sorted_ranks


def midranks(scores: np.ndarray) -> np.ndarray:
    """Ranks from 1 along the first axis; tied values share their mean rank. `scores` holds no NaN."""
    return ((_doubled_ranks(scores)[0].T + len(scores) + 1) / 2).reshape(scores.shape)


class RankSums(NamedTuple):
    """Two samples ranked together in each column.

    `centred_ranks` (columns, na + nb) are whole numbers that sum to 0 and fall with the rank. `net_wins` is their sum
    over a: the pairs of runs that a wins minus those that it loses. `sd` is its spread over all relabellings, 0 where
    all values tie. `ties` has bit i set where sorted values i and i + 1 are equal (any bit, past 64 runs).
    """

    centred_ranks: np.ndarray
    na: int
    nb: int
    net_wins: np.ndarray
    sd: np.ndarray
    ties: np.ndarray

    @property
    def prob_a_better(self) -> np.ndarray:
        """The chance that a run of a beats a run of b, ties counting half."""
        return (self.net_wins + self.na * self.nb) / (2 * self.na * self.nb)


def _tie_bits(tied: np.ndarray) -> np.ndarray:
    """Each row of flags (columns, runs - 1) as one number, for `RankSums.ties`."""
    if tied.shape[1] >= 64:
        return np.asarray(tied.any(axis=1), np.uint64)
    return tied @ (np.uint64(1) << np.arange(tied.shape[1], dtype=np.uint64))


def rank_sums(a: np.ndarray, b: np.ndarray) -> RankSums:
    """Rank scores (runs, columns), of which lower is better. Further axes are flattened into columns."""
    na, nb = len(a), len(b)
    ranks, rises = _doubled_ranks(np.concatenate([a, b]))
    centred_ranks, n = -ranks, na + nb
    squares = np.einsum("cn,cn->c", ranks, ranks, dtype=np.int64)
    sd = np.sqrt(squares * (na * nb / (n * (n - 1))))
    return RankSums(centred_ranks, na, nb, centred_ranks[:, :na].sum(axis=1), sd, _tie_bits(~rises[:, 1:]))


def mean_signs(a: np.ndarray, b: np.ndarray, ranks: RankSums) -> np.ndarray:
    """How each run fares against the other side, from 1 where a always wins to -1 where b does.

    `ranks` is `rank_sums(a, b)`, and the result is like its `centred_ranks`: (columns, runs of a and then b). Its mean
    over either side is `net_wins / (na * nb)`.
    """
    for_a = (ranks.centred_ranks[:, : ranks.na] + _doubled_ranks(a)[0]) / ranks.nb
    for_b = (ranks.centred_ranks[:, ranks.na :] + _doubled_ranks(b)[0]) / ranks.na
    return np.concatenate([for_a, -for_b], axis=1)
