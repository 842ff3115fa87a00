"""Ranks with ties, and the rank sum that every verdict rests on."""

from typing import NamedTuple

import numpy as np


def _doubled_ranks(scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Twice the mid-ranks minus n + 1, and where each sorted value differs from the one before; both (columns, n)."""
    columns = np.ascontiguousarray(scores.reshape(len(scores), scores[0].size).T)
    n = columns.shape[1]
    order = np.argsort(columns, axis=1) + n * np.arange(len(columns))[:, None]
    ordered = columns.ravel()[order]
    rises = np.ones(columns.shape, bool)
    np.not_equal(ordered[:, 1:], ordered[:, :-1], out=rises[:, 1:])
    starts = np.flatnonzero(rises)
    sizes = np.diff(starts, append=rises.size)
    ranks = np.empty(columns.size, np.int32)
    ranks[order.ravel()] = np.repeat(2 * (starts % n) + sizes - n, sizes)
    return ranks.reshape(columns.shape), rises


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


def tie_bits(tied: np.ndarray) -> np.ndarray:
    """Each row of flags (columns, runs - 1) as one number, for `RankSums.ties`."""
    if tied.shape[1] >= 64:
        return np.asarray(tied.any(axis=1), np.uint64)
    return tied @ (np.uint64(1) << np.arange(tied.shape[1], dtype=np.uint64))


def rank_sums(a: np.ndarray, b: np.ndarray) -> RankSums:
    """Rank scores (runs, columns), of which lower is better. Further axes are flattened into columns."""
    na, nb = len(a), len(b)
    ranks, rises = _doubled_ranks(np.concatenate([a, b]))
    centred_ranks, n = -ranks, na + nb
    squares = np.square(centred_ranks, dtype=np.int64).sum(axis=1)
    sd = np.sqrt(squares * (na * nb / (n * (n - 1))))
    return RankSums(centred_ranks, na, nb, centred_ranks[:, :na].sum(axis=1), sd, tie_bits(~rises[:, 1:]))


def mean_signs(a: np.ndarray, b: np.ndarray, ranks: RankSums) -> np.ndarray:
    """How each run fares against the other side, from 1 where a always wins to -1 where b does.

    `ranks` is `rank_sums(a, b)`, and the result is like its `centred_ranks`: (columns, runs of a and then b). Its mean
    over either side is `net_wins / (na * nb)`.
    """
    for_a = (ranks.centred_ranks[:, : ranks.na] + _doubled_ranks(a)[0]) / ranks.nb
    for_b = (ranks.centred_ranks[:, ranks.na :] + _doubled_ranks(b)[0]) / ranks.na
    return np.concatenate([for_a, -for_b], axis=1)
