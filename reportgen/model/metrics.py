"""Several metrics side by side."""

from dataclasses import dataclass
from enum import StrEnum

import numpy as np


class Typical(StrEnum):
    """How an algorithm's results at the end become one figure. The values are those of `scorecard.csv`."""

    MEDIAN = "median"  # On a single problem.
    GEOMETRIC_MEAN = "geometric_mean"  # Of each problem's median.
    MEAN_RANK = "mean_rank"


@dataclass(frozen=True, kw_only=True)
class Scores:
    """One metric's column of the scorecard. The arrays have an entry for each of `Scorecard.algorithms`.

    `figures` describe and decide nothing, and are NaN where there is none. `wins` and `losses` count comparisons on
    single problems. `best` names the algorithm that is shown to beat all others over the problems, if there is one.
    """

    metric: str
    typical: Typical
    higher_is_better: bool
    figures: np.ndarray
    wins: np.ndarray
    losses: np.ndarray
    best: str

    @property
    def losing_figures(self) -> np.ndarray:
        """The figures with lower better."""
        return -self.figures if self.higher_is_better else self.figures


@dataclass(frozen=True, kw_only=True)
class Disagreement:
    """At the end, `a` beats `b` on the metrics `for_a` and loses on `for_b`; over all problems if `problem` is None."""

    problem: str | None
    a: str
    b: str
    for_a: tuple[str, ...]
    for_b: tuple[str, ...]


@dataclass(frozen=True, kw_only=True)
class Scorecard:
    """`non_dominated` are those whose figures no rival matches on every metric and betters on one.

    `fronts` has the same for the main metric with each further one. An algorithm that lacks a figure is in none.
    """

    algorithms: tuple[str, ...]
    scores: tuple[Scores, ...]
    non_dominated: tuple[str, ...]
    fronts: tuple[tuple[str, ...], ...]
    disagreements: tuple[Disagreement, ...]
