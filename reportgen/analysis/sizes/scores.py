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
    column's level or effort, or NaN. `timeouts` has each algorithm's worst observable score. It and
    `largest_finite` are as in `Race`.

    Final values have two more arrays (algorithms, algorithms). `has_forced_ties` flags the pairs in which a size of
    "no difference" may come from a rule: values tie at a target or at a precision, or 0 is divided by 0. `is_passed`
    says that i stops early and j ends better.
    """

    likely: Bounds
    possible: Bounds
    columns: np.ndarray
    marks: np.ndarray
    timeouts: np.ndarray
    largest_finite: float = np.inf
    has_forced_ties: np.ndarray | None = None
    is_passed: np.ndarray | None = None
