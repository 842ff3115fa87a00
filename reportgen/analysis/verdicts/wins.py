"""The one count of wins and losses."""

from math import prod

import numpy as np

from reportgen.model.verdicts import Verdict, WinCounts


def count_wins(algorithms: int, pairs: np.ndarray, verdicts: np.ndarray) -> WinCounts:
    """`pairs` (pairs, 2) indexes the algorithms. The counts keep any further axes of `verdicts` (pairs, ...).

    A lead that changes hands is a win and a loss for each side.
    """
    a_wins, b_wins = ((verdicts == side) | (verdicts == Verdict.BOTH) for side in (Verdict.A, Verdict.B))

    shape = (algorithms, *verdicts.shape[1:])
    cells = np.arange(prod(shape)).reshape(shape)
    cells_of_a, cells_of_b = cells[pairs[:, 0]], cells[pairs[:, 1]]

    def totals(for_a: np.ndarray, for_b: np.ndarray) -> np.ndarray:
        counted = np.concatenate([cells_of_a[for_a], cells_of_b[for_b]])
        return np.bincount(counted, minlength=cells.size).reshape(shape)

    neither = ~(a_wins | b_wins)
    return WinCounts(wins=totals(a_wins, b_wins), losses=totals(b_wins, a_wins), undecided=totals(neither, neither))
