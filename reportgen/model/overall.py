"""Results over all problems, `along` their common effort axis and with each problem `at_end` of its own runs."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import Enum
from typing import Literal

import numpy as np
import pandas as pd

from reportgen.model.samples import Ladder
from reportgen.model.verdicts import Verdict, WinCounts

Resampled = Literal["runs", "problems"]
_UNEQUAL_HORIZONS = 1.25  # The longest over the shortest.


class Window(Enum):
    """The efforts that a claim on average over these problems is about. The values are those of `suite.csv`."""

    END = "end"  # Final values, or the pair's last common effort on each problem.
    AXIS = "axis"  # The mean over all the efforts at which both were observed.
    SOLVE_TIME = "solve_time"  # Who solves sooner. Runs that are unsolved at the smaller timeout tie for worst.


@dataclass(frozen=True, kw_only=True)
class SuiteComparison:
    """One pair in one window, on average over the `problems` that both ran.

    The efforts are in the unit of `Overall.efforts`, and NaN for final values or where the problems end differently.
    The average along the axis has the widest span, and says whether its `starts_differ` or `ends_differ` by problem.
    `p` is adjusted over the windows and the pairs, and `verdict` is A, B or UNDECIDED. `passed_on` counts the problems
    on which the runs of the favoured side stop early, and the other passes their final results. `passed_lead`
    names the side that leads at the last common effort, if it is passed so far that neither has a lead to test.
    `winner`, `loser` and `prob` are for claims.
    """

    a: str
    b: str
    window: Window
    effort_from: float
    effort_to: float
    starts_differ: bool
    ends_differ: bool
    problems: int
    prob_a_better: float
    p: float
    verdict: Verdict
    passed_on: int
    passed_lead: str

    @property
    def winner(self) -> str:
        return self.b if self.verdict is Verdict.B else self.a

    @property
    def loser(self) -> str:
        return self.a if self.verdict is Verdict.B else self.b

    @property
    def prob(self) -> float:
        """The mean chance that a run of the winner beats one of the loser, ties counting half."""
        return round(1 - self.prob_a_better, 9) if self.verdict is Verdict.B else self.prob_a_better

    @property
    def at_end(self) -> bool:
        """Whether this is the pair's final outcome, and no average along the way."""
        return self.window is not Window.AXIS


@dataclass(frozen=True, kw_only=True)
class ContestResults:
    """Each array is (pairs, efforts) along the axis, and (pairs,) at the end."""

    p: np.ndarray  # Adjusted over the axis.
    p_holm: np.ndarray  # Adjusted over the pairs too, and no less than the p on these problems that a claim needs.
    verdict: np.ndarray  # The codes of `Verdict.A`, `B` and `UNDECIDED`.
    prob_a_better: np.ndarray  # The mean over problems.


@dataclass(frozen=True, kw_only=True)
class Contests:
    """The tests on problems like these. `pairs` indexes `Records.algorithms`, and `win_counts` are those at the end."""

    pairs: np.ndarray
    along: ContestResults
    at_end: ContestResults
    win_counts: WinCounts
    functions_needed: int  # Fewer can give no claim.
    has_enough_functions: bool


@dataclass(frozen=True, kw_only=True)
class OverallLead:
    """A claim over problems, as in `Lead`. The efforts are NaN where it holds only for final values or run ends."""

    winner: str
    loser: str
    effort_from: float
    effort_to: float
    share: float
    points: int
    prob: float
    at_end: bool
    elsewhere: bool


@dataclass(frozen=True, kw_only=True)
class MeanRanks:
    """Mean ranks and Friedman's test. Along the axis, each array has the efforts as a further, last axis."""

    means: np.ndarray  # (algorithms,)
    observed_share: np.ndarray  # (algorithms,): of the problems.
    problems: np.ndarray  # How many were ranked.
    chi_square: np.ndarray
    f: np.ndarray
    p: np.ndarray
    significant: np.ndarray

    @property
    def is_mostly_observed(self) -> np.ndarray:
        return self.observed_share >= 0.5


@dataclass(frozen=True, kw_only=True)
class Spell:
    """Grid points in a row at which one algorithm alone has the best mean rank."""

    algorithm: int
    points: list[int]


@dataclass(frozen=True, kw_only=True)
class Ranking:
    along: MeanRanks
    at_end: MeanRanks
    first_places: list[Spell]
    by_problem: np.ndarray  # (problems, algorithms): the ranks at the end.
    distance: float  # Nemenyi's critical distance.


@dataclass(frozen=True, kw_only=True)
class ScoreProfile:
    """Estimates as (value, low, high), from the final scores. `shares` (algorithms, 3, thresholds) are those of the
    runs that score above each threshold, and `gaps` (algorithms, 3) the mean of how far a run falls short of 1.
    """

    thresholds: np.ndarray
    shares: np.ndarray
    gaps: np.ndarray


@dataclass(frozen=True, kw_only=True)
class Aggregates:
    """Estimates as (value, low, high). `interquartile_along` is (algorithms, 3, efforts). The others are at the end:
    `interquartile_at_end` and the medians over problems, of their runs' means and of their runs' medians, are
    (algorithms, 3), and None without values. `improvement` is (3, pairs).

    `scored` problems were normalised: by the user's scores if `given`, and `logarithmic` of them by ratios.
    """

    interquartile_along: np.ndarray | None
    interquartile_at_end: np.ndarray | None
    median: np.ndarray | None
    median_of_medians: np.ndarray | None
    profile: ScoreProfile | None
    pairs: np.ndarray
    improvement: np.ndarray
    resampled: Resampled
    scored: int
    given: bool
    logarithmic: int


@dataclass(frozen=True, kw_only=True)
class RuntimeSubset:
    """The runtime distribution of one `group`, one `dimension` or both, without intervals.

    `dimensions` are those of its problems. The arrays have a row for each algorithm.
    """

    group: str
    dimension: int | None
    dimensions: tuple[int, ...]
    problems: int
    shares_along: np.ndarray
    shares_at_end: np.ndarray
    horizons: np.ndarray


@dataclass(frozen=True, kw_only=True)
class Runtimes:
    """The shares of runs and targets reached, as (value, low, high).

    `shares_along` is (algorithms, 3, efforts), and `shares_at_end` is (algorithms, 3).
    They count the `rungs` of each problem's `ladder`, which for COCO's lie at these `errors`.
    `profile` (algorithms, factors) is the share of the `targets` of targets.csv on which an algorithm is within that
    factor of the fastest.
    """

    shares_along: np.ndarray
    shares_at_end: np.ndarray
    horizons: np.ndarray
    factors: np.ndarray
    profile: np.ndarray
    ladder: Ladder
    has_targets_of_its_own: bool  # Whether the ladder differs from the targets of targets.csv.
    errors: tuple[float, ...]
    subsets: tuple[RuntimeSubset, ...]
    dimensions: tuple[int, ...]
    problems: int
    rungs: int
    targets: int
    resampled: Resampled

    @property
    def has_unequal_horizons(self) -> bool:
        return bool(self.horizons.max() > _UNEQUAL_HORIZONS * self.horizons.min())


@dataclass(frozen=True, kw_only=True)
class Cactus:
    """For each algorithm, rising `times` and how many of the `instances` it has `solved` by each.

    `limits` are the distinct cutoffs, as far as they are known.
    """

    times: tuple[np.ndarray, ...]
    solved: tuple[np.ndarray, ...]
    instances: int
    limits: tuple[float, ...]


class TimeKind(Enum):
    """What grows with the size of a problem. The values are those of `scaling.csv`."""

    EXPECTED = "ert"
    TO_SOLVE = "median_time_to_solve"
    VALUE = "median_time"  # The metric is itself a time.
    TO_BEST = "median_time_to_best"


@dataclass(frozen=True, kw_only=True)
class ScalingFamily:
    """One function or family at its rising `sizes`, with so many `problems` at each.

    `times` and the `shares` of the runs that get there are (algorithms, sizes), and NaN where there are no runs.
    `target` is NaN unless all problems have the same.
    """

    name: str
    target: float
    sizes: np.ndarray
    problems: np.ndarray
    times: np.ndarray
    shares: np.ndarray


@dataclass(frozen=True, kw_only=True)
class Scaling:
    """`target_is_chosen` says that each family's target is an error, picked from COCO's by how far the runs got."""

    kind: TimeKind
    against: Literal["dimension", "size"]
    target_is_chosen: bool
    families: tuple[ScalingFamily, ...]


@dataclass(frozen=True, kw_only=True)
class Overall:
    """`shared` indexes the problems on which every algorithm has results. `functions` counts independent problems.

    `functions_by_name` has the problems that count as one function because of their names and results.
    `suite` is about these problems; `contests`, `leads` and `claims` are about problems like these. `groups` are sets
    of algorithms among which the contests show no difference at the end. A part is None where the data do not allow it.
    """

    efforts: np.ndarray
    per_dimension: bool
    ends_together: bool  # Whether the end of every problem is the last of the `efforts`.
    shared: tuple[int, ...]
    functions: int
    functions_needed: int  # Fewer can give no claim over problems.
    functions_by_name: Mapping[str, list[str]]
    suite: tuple[SuiteComparison, ...]
    contests: Contests | None
    leads: tuple[OverallLead, ...]
    claims: pd.DataFrame
    ranking: Ranking | None
    groups: tuple[tuple[int, ...], ...]
    aggregates: Aggregates | None
    runtimes: Runtimes | None
    cactus: Cactus | None
    scaling: Scaling | None
    tuning: pd.DataFrame

    @property
    def suite_claims(self) -> list[SuiteComparison]:
        return [comparison for comparison in self.suite if comparison.verdict.is_claim]

    @property
    def has_claims(self) -> bool:
        return bool(self.suite_claims or self.leads)

    @property
    def has_enough_functions(self) -> bool:
        return self.functions >= self.functions_needed
