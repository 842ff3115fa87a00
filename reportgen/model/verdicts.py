"""What comparing one problem's algorithms gives: tests that are only shown, evidence, and the claims made on it.

Unless it says otherwise, an array is (pairs, efforts).
"""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property

import numpy as np

# For each measure, the test whose one-sided p-values make a lead suggestive.
EXACT_TEST = {"value": "mann_whitney", "success": "boschloo", "feasible": "feasible_boschloo"}


class Verdict(IntEnum):
    """The outcome for a pair of algorithms, a and b.

    Arrays hold these codes. An array that only names a side holds A, B or UNDECIDED, so that its sign is the side.
    """

    UNDECIDED = 0
    A = 1
    B = -1
    SUGGESTIVE = 2
    IDENTICAL = 3
    UNOBSERVED = 4
    BOTH = 5  # Only over a whole axis: the lead changes hands.

    @property
    def label(self) -> str:
        """What the CSV tables hold."""
        return self.name.lower()

    @property
    def is_claim(self) -> bool:
        return self in (Verdict.A, Verdict.B, Verdict.BOTH)


class WithheldBecause(IntEnum):
    """Why no claim is made for a pair at one effort: the first step that it does not pass."""

    NOT_WITHHELD = 0
    EFFORT_NOT_TESTED = 1
    NOT_SIGNIFICANT = 2  # in the deciding test, which allows for all efforts
    OTHER_COMPARISONS = 3  # significant, but not once the whole report is allowed for
    UNEQUAL_SPREAD_OR_LOGGING = 4
    LOSES_MOST_PAIRED_RUNS = 5


@dataclass(frozen=True, kw_only=True)
class PointwiseTests:
    """The classic tests, each at one effort alone. They are shown, and can make a lead suggestive but never a claim.

    `columns` are those of `tests.csv` that apply to the study, NaN where a test does not. `verdict` holds where no
    claim is made, and `favoured_side` is the side of a suggestive one.
    """

    columns: Mapping[str, np.ndarray]
    verdict: np.ndarray
    favoured_side: np.ndarray


@dataclass(frozen=True, kw_only=True)
class MeasureEvidence:
    """`p` is adjusted over the grid and the measures, and NaN where that effort decides nothing.

    It speaks for `favoured_side`, and `confirmed` says that it has passed the guard.
    """

    p: np.ndarray
    favoured_side: np.ndarray
    confirmed: np.ndarray


@dataclass(frozen=True, kw_only=True)
class Evidence:
    """The deciding test and its guard: all that claims rest on."""

    by_measure: Mapping[str, MeasureEvidence]
    guard: WithheldBecause  # What it means not to be confirmed.
    paired_a_better: np.ndarray | None  # With --paired, the share of the paired runs that a wins.
    efforts_tested: np.ndarray  # (pairs,): how many grid points the test used.
    smallest_possible_p: np.ndarray  # (pairs,): with these numbers of runs.
    saturated: np.ndarray  # (pairs,): no draw reached the observed maximum, and enumeration could give a smaller p.

    @cached_property
    def p_grid(self) -> np.ndarray:
        """The smallest p of any measure."""
        return np.fmin.reduce([measure.p for measure in self.by_measure.values()])

    @property
    def favoured_side(self) -> np.ndarray:
        """Whom the measure with the smallest p favours."""
        measures = list(self.by_measure.values())
        strongest = np.nan_to_num([measure.p for measure in measures], nan=2.0).argmin(axis=0)
        return np.choose(strongest, [measure.favoured_side for measure in measures])

    @property
    def smallest_p(self) -> np.ndarray:
        """Each pair's smallest `p_grid`, and 1 where no effort could decide."""
        return np.fmin.reduce(self.p_grid, axis=1, initial=1.0)


@dataclass(frozen=True, kw_only=True)
class PlanningInputs:
    """What the advice on further runs needs to know. No verdict reads it."""

    independent_tests: np.ndarray  # (pairs,): to how many independent tests the axis amounts.


@dataclass(frozen=True, kw_only=True)
class Comparisons:
    """All pairs of one problem, before any claim. Every array here and in the parts has the pairs on its first axis.

    `win_margin` (pairs, 2, efforts) is the chance that a's scores beat b's best possible ones, minus one half, and
    then the same for b.
    """

    pairs: np.ndarray  # (pairs, 2): indexes `Samples.algorithms`, a before b.
    last_common_point: np.ndarray  # (pairs,): the last grid point at which both are observed, or -1.
    win_margin: np.ndarray
    pointwise: PointwiseTests
    evidence: Evidence
    planning: PlanningInputs


@dataclass(frozen=True, kw_only=True)
class WinCounts:
    """How many of its comparisons each algorithm wins, loses and leaves undecided. Algorithms lie on the first axis."""

    wins: np.ndarray
    losses: np.ndarray
    undecided: np.ndarray

    @property
    def balance(self) -> np.ndarray:
        return self.wins - self.losses

    @property
    def comparisons(self) -> np.ndarray:
        return self.wins + self.losses + self.undecided


@dataclass(frozen=True, kw_only=True)
class Claims:
    """One problem's verdicts, once the threshold of the whole report is known."""

    verdict: np.ndarray
    favoured_side: np.ndarray  # The side of a claim, or of a suggestive verdict.
    by_measure: Mapping[str, np.ndarray]  # The side that is shown better in each measure.
    withheld_because: np.ndarray  # `WithheldBecause` codes.
    win_counts: WinCounts  # (algorithms, efforts)
    leader: np.ndarray  # (efforts,): indexes the algorithm that leads there, or is -1 where nothing is decided.
    leader_beats_all: np.ndarray  # (efforts,)

    @property
    def significant_alone(self) -> np.ndarray:
        """Where the deciding test is significant, before the other comparisons and the guard are allowed for."""
        return ~np.isin(self.withheld_because, [WithheldBecause.EFFORT_NOT_TESTED, WithheldBecause.NOT_SIGNIFICANT])


@dataclass(frozen=True, kw_only=True)
class Family:
    """The correction over a report: of `comparisons`, `decided` passed, and a claim needs `p_grid <= threshold`."""

    comparisons: int
    decided: int
    threshold: float
