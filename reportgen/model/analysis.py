"""Everything that a report shows, decided and ready to phrase."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import pandas as pd

from reportgen.model.changes import Changes, Trend
from reportgen.model.overall import Overall
from reportgen.model.records import Note, Records
from reportgen.model.samples import ProblemResult
from reportgen.settings import Settings


class Moment(NamedTuple):
    """Two algorithms at one grid point, seen from the first.

    `prob` is the chance that its run beats the other's, and `p` the raw one-sided p of the exact test for `measure`.
    `solved` counts each side's successes, `feasible` its feasible runs and `runs` its runs. `left_out` counts the
    runs of both that have no result, and are in none of these figures.
    """

    point: int
    effort: float
    measure: str
    prob: float
    p: float
    p_grid: float
    solved: tuple[int, int] | None
    runs: tuple[int, int]
    feasible: tuple[int, int] | None
    left_out: int


class Lead(NamedTuple):
    """Where one algorithm is shown better than another on one problem or, if not `shown`, only suggested to be.

    `share` is the part of the grid points from `effort_from` to `effort_to` at which that holds, `points` their
    number, and `prob` the median over them of the chance that its run wins. `best` is the clearest of those points.
    `passed_at` is where the loser overtakes the final values of a winner whose runs have stopped.
    `elsewhere` says that it also holds at a few points far from that span. For final values, `effort_ratio` is
    how many times the loser's effort the winner had, where that is much more.
    """

    winner: str
    loser: str
    shown: bool
    effort_from: float
    effort_to: float
    share: float
    points: int
    prob: float
    best: Moment
    passed_at: float | None
    elsewhere: bool
    effort_ratio: float | None


class Means(NamedTuple):
    """A grid point at which the ranks favour one algorithm whose mean is no better.

    Each of `means`, `medians` and `ranges` has that algorithm's figure first.
    """

    favoured: str
    other: str
    moment: Moment
    means: tuple[float, ...]
    medians: tuple[float, ...]
    ranges: tuple[tuple[float, float], ...]


class Passing(NamedTuple):
    """The runs of `stopped` end early, and from `effort` on those of `going` are better than their final results."""

    stopped: str
    going: str
    effort: float


class Pair(NamedTuple):
    """One comparison over the whole axis.

    `outcome` is "a", "b", "both" (the lead changes hands), "suggestive", "undecided", "identical" or "unobserved".
    `leads` are in order of effort. `end` is the last common effort, seen from a, and `end_verdict` its verdict.
    `before` is a round effort ahead of a suggestive lead, seen from the leader.
    `dominance` ("a", "b", "equal", "cross" or "") compares the distributions at `Samples.shown`, and `steadier`
    names the one whose runs vary clearly less there: "" for neither, None where that is not asked or not known.
    `interval` bounds the chance that a wins at the end, and `equivalent` says whether the interval of their
    difference lies within the margin there; it is None without a margin. `all_solved` says that at the end all
    runs of both tie because they are solved.
    """

    problem: str
    a: str
    b: str
    outcome: str
    leads: tuple[Lead, ...]
    p_grid: float
    end: Moment | None
    end_verdict: str
    before: Moment | None
    dominance: str
    steadier: str | None
    means: Means | None
    interval: tuple[float, float]
    equivalent: bool | None
    passing: Passing | None
    all_solved: bool


@dataclass(frozen=True)
class Negative:
    """A negative result. `facts` holds what its sentence needs; the keys depend on `kind`."""

    kind: str
    problem: str = ""
    algorithm: str = ""
    other: str = ""
    facts: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Family:
    """The correction over a report: of `comparisons`, `decided` passed, and a claim needs `p_grid <= threshold`."""

    comparisons: int
    decided: int
    threshold: float


@dataclass(frozen=True, eq=False, repr=False)
class Analysis:
    """`pairs` has a tuple for each entry of `problems`. `leader` is the focus, or who wins most at the end, or "".

    `problems` lacks those on which no run has a result. `effort_ratios` is `Lead.effort_ratio` over all problems, for
    each algorithm and a rival that had much less effort.
    `runs` and `claims` are the tables of those names. `standings` has a row for each pair of algorithms: on how many
    problems a `wins`, `losses` or is `undecided` at the last common effort, and `ever_wins` or `ever_loses`.
    `tables` holds targets, logrank, planning, runs_needed, best_of_k, restarts and reference.
    """

    records: Records
    settings: Settings
    problems: tuple[ProblemResult, ...]
    family: Family
    pairs: tuple[tuple[Pair, ...], ...]
    leader: str
    runs: pd.DataFrame
    claims: pd.DataFrame
    standings: pd.DataFrame
    negatives: tuple[Negative, ...]
    notes: tuple[Note, ...]
    overall: Overall
    tables: Mapping[str, pd.DataFrame]
    changes: Changes | None
    trend: Trend | None
    effort_ratios: Mapping[tuple[str, str], float]
