"""The one count of wins and losses."""

import numpy as np

from reportgen.model.verdicts import Verdict, WinCounts


def count_wins(algorithms: int, pairs: np.ndarray, verdicts: np.ndarray) -> WinCounts:
    """`pairs` (pairs, 2) indexes the algorithms. The counts keep any further axes of `verdicts` (pairs, ...).

    A lead that changes hands is a win and a loss for each side.
    """
    a_wins, b_wins = ((verdicts == side) | (verdicts == Verdict.BOTH) for side in (Verdict.A, Verdict.B))

    def totals(for_a: np.ndarray, for_b: np.ndarray) -> np.ndarray:
        counts = np.zeros((algorithms, *verdicts.shape[1:]), int)
        np.add.at(counts, pairs[:, 0], for_a)
        np.add.at(counts, pairs[:, 1], for_b)
        return counts

    neither = ~(a_wins | b_wins)
    return WinCounts(wins=totals(a_wins, b_wins), losses=totals(b_wins, a_wins), undecided=totals(neither, neither))
