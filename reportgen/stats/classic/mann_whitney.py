"""The Mann-Whitney test, exact with ties (Mann and Whitney, 1947)."""

import numpy as np
from scipy.special import ndtr

from reportgen.stats.classic.rank_tables import exact_tails, tails_at
from reportgen.stats.ranks import RankSums

# Both samples together.
EXACT_RUNS_WITH_TIES = 60
EXACT_RUNS = 200


def is_exact(runs: int, ties: np.ndarray) -> np.ndarray:
    return np.where(ties == 0, runs <= EXACT_RUNS, runs <= EXACT_RUNS_WITH_TIES)


def mann_whitney(sums: RankSums, wanted: np.ndarray | bool = True) -> tuple[np.ndarray, np.ndarray]:
    """One-sided p-values for "a is better" and "b is better", for each column.

    They are exact given the column's ties, except on samples too large for `is_exact`, which get the normal
    approximation with corrections for ties and continuity. Where all values tie, or none is `wanted`, both are 1.
    """
    na, nb, net_wins, ties = sums.na, sums.nb, sums.net_wins, sums.ties
    p = np.ones((2, len(net_wins)))
    exact, varied = is_exact(na + nb, ties), (sums.sd > 0) & np.ravel(wanted)
    rough = np.flatnonzero(~exact & varied)
    p[:, rough] = ndtr((1 + np.outer([-1, 1], net_wins[rough])) / sums.sd[rough])
    # One group of ties, as a floor or a target makes, gives few patterns: each gets its whole table.
    plain = exact & varied & (np.bitwise_count(ties ^ (ties << np.uint64(1))) <= 2)
    columns = np.flatnonzero(plain)
    columns = columns[np.argsort(ties[columns])]
    patterns, starts = np.unique(ties[columns], return_index=True)
    for pattern, same in zip(patterns.tolist(), np.split(columns, starts[1:]), strict=False):
        p[:, same] = exact_tails(na, nb, pattern)[:, net_wins[same] + na * nb]
    if len(columns := np.flatnonzero(exact & varied & ~plain)):
        p[:, columns] = tails_at(na, nb, ties[columns], net_wins[columns])
    return p[0], p[1]
