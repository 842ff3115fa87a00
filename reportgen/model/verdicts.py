"""What comparing one problem's algorithms gives: tests that are only shown, evidence, and the claims made on it.

Unless it says otherwise, an array is (pairs, efforts).
"""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import IntEnum, StrEnum
from functools import cached_property, reduce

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
    MEASURES_DISAGREE = 4  # Each side is shown better, in different measures.
    LOSES_MOST_PAIRED_RUNS = 5  # which is why it is not significant


class Scope(StrEnum):
    """Whether a claim holds at each effort of its span, or on average over it."""

    EACH = "each"
    AVERAGE = "average"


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
    """One measure's p-values, adjusted over all hypotheses of the pair, and NaN where there is no hypothesis.

    The second axis is the direction: "a is better", then "b is better".
    """

    p_each: np.ndarray  # (pairs, 2, efforts): at that effort.
    p_average: np.ndarray  # (pairs, 2, windows): on average over a window. Wider windows come first.
    windows: np.ndarray  # (pairs, 2, windows, 2): each one's first and last grid point.


@dataclass(frozen=True, kw_only=True)
class Evidence:
    """The deciding test: all that claims rest on."""

    by_measure: Mapping[str, MeasureEvidence]
    paired_a_better: np.ndarray | None  # With --paired, the share of the paired runs that a wins.
    smallest_possible_p: np.ndarray  # (pairs,): with these numbers of runs.

    @cached_property
    def p_each(self) -> np.ndarray:
        """The smallest p of any measure, for each direction: (pairs, 2, efforts)."""
        return reduce(np.fmin, [measure.p_each for measure in self.by_measure.values()])

    @cached_property
    def p_grid(self) -> np.ndarray:
        """The smallest p of any measure and direction at each effort alone."""
        return np.fmin.reduce(self.p_each, axis=1)

    @cached_property
    def smallest_p(self) -> np.ndarray:
        """Each pair's smallest p at any effort or over any window, and 1 where nothing could be tested."""
        p = np.concatenate([self.p_each, *(measure.p_average for measure in self.by_measure.values())], axis=2)
        return np.fmin.reduce(p, axis=(1, 2), initial=1.0)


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

    @property
    def chances_of_a(self) -> np.ndarray:
        """The chance that a's run wins: against its partner where runs are paired, and else against any."""
        paired = self.evidence.paired_a_better
        return self.pointwise.columns["prob_a_better"] if paired is None else paired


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
class Claim:
    """One side of a pair is better in `measure`, from grid point `first` to `last`. `p` is the largest behind it."""

    pair: int
    side: Verdict
    measure: str
    scope: Scope
    first: int
    last: int
    p: float

    @property
    def points(self) -> range:
        return range(self.first, self.last + 1)


@dataclass(frozen=True, kw_only=True)
class Claims:
    """One problem's verdicts, once the threshold of the whole report is known.

    The arrays speak of each effort alone. Claims on average over a window are among the `spans`.
    """

    spans: tuple[tuple[Claim, ...], ...]  # Each pair's claims, by their first effort.
    verdict: np.ndarray
    favoured_side: np.ndarray  # The side of a claim, or of a suggestive verdict.
    by_measure: Mapping[str, np.ndarray]  # The side that is shown better in each measure.
    withheld_because: np.ndarray  # `WithheldBecause` codes.
    win_counts: WinCounts  # (algorithms, efforts)
    leader: np.ndarray  # (efforts,): indexes the algorithm that leads there, or is -1 where nothing is decided.
    leader_beats_all: np.ndarray  # (efforts,)
    leader_on_average: np.ndarray  # (efforts,): who beats all others, there or on average around there; or -1.


@dataclass(frozen=True, kw_only=True)
class Family:
    """The correction over a report: of `comparisons`, `decided` passed, and a claim needs p <= `threshold`."""

    comparisons: int
    decided: int
    threshold: float
