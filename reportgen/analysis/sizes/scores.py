"""One problem's runs on a scale on which a size is a shift."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np


class Bounds(NamedTuple):
    """Each run's score (runs, columns) where its algorithm is to win, and where it is to lose. Lower is better."""

    to_win: np.ndarray
    to_lose: np.ndarray


@dataclass(frozen=True, kw_only=True)
class Scores:
    """The runs are in the order of `Samples`. The estimate uses the `likely` scores, and the limits the `possible`.

    Algorithms i and j are compared in the column `columns[i, j]`, or not at all if that is -1. `marks` has each
    column's level or effort, or NaN. `timeouts` has each algorithm's worst observable score, as in `Race`.
    """

    likely: Bounds
    possible: Bounds
    columns: np.ndarray
    marks: np.ndarray
    timeouts: np.ndarray
