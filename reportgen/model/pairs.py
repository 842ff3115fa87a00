"""Each comparison gathered along the effort axis, ready to phrase."""

from dataclasses import dataclass, replace
from enum import IntEnum

from reportgen.model.verdicts import Scope, Verdict, WithheldBecause


@dataclass(frozen=True, kw_only=True)
class Moment:
    """Two algorithms at one grid point, seen from the first.

    `prob` is the chance that its run beats the other's, and `p` the raw one-sided p of the exact test for `measure`.
    `solved` counts each side's successes, `feasible` its feasible runs and `runs` its runs. `left_out` counts the
    runs of both that have no result, and are in none of these figures. `assured` is what remains of the greater of the
    two sides' chances once the way of logging is allowed for, if that is clearly less.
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
    assured: float | None

    def reversed(self) -> "Moment":
        """The chance and the counts as seen from the second. The p-values stay those of the first."""
        solved, feasible = (counts and (counts[1], counts[0]) for counts in (self.solved, self.feasible))
        return replace(self, prob=1 - self.prob, solved=solved, feasible=feasible, runs=(self.runs[1], self.runs[0]))


@dataclass(frozen=True, kw_only=True)
class Lead:
    """Where one algorithm is shown better than another on one problem or, if not `shown`, only suggested to be.

    `share` is the part of the grid points from `effort_from` to `effort_to` at which that holds, `points` their
    number, and `prob` the median over them of the chance that its run wins. With the `scope` of an average, the lead
    holds over those points together, and `prob` is the mean. `best` is the clearest of the points.
    `passed_at` is where the loser overtakes the final values of a winner whose runs have stopped.
    `elsewhere` says that it also holds at some points outside that span. For final values, `effort_ratio` is
    how many times the loser's effort the winner had, where that is much more.
    """

    winner: str
    loser: str
    shown: bool
    scope: Scope
    effort_from: float
    effort_to: float
    share: float
    points: int
    prob: float
    best: Moment
    passed_at: float | None
    elsewhere: bool
    effort_ratio: float | None
    withheld_because: WithheldBecause  # At `best`.


@dataclass(frozen=True, kw_only=True)
class Means:
    """A grid point at which the ranks favour one algorithm whose mean is no better.

    Each of `means`, `medians` and `ranges` has that algorithm's figure first.
    """

    favoured: str
    other: str
    moment: Moment
    means: tuple[float, ...]
    medians: tuple[float, ...]
    ranges: tuple[tuple[float, float], ...]


@dataclass(frozen=True, kw_only=True)
class Passing:
    """The runs of `stopped` end early, and from `effort` on those of `going` are better than their final results."""

    stopped: str
    going: str
    effort: float


class Dominance(IntEnum):
    """Whose observed distribution is the better one throughout. The codes are those of `stats.describe.dominance`."""

    A = 1
    B = -1
    EQUAL = 0
    CROSSING = 2


@dataclass(frozen=True, kw_only=True)
class Pair:
    """One comparison over the whole axis.

    `outcome` is the strongest verdict at any effort, or `BOTH` where the lead changes hands.
    `leads` are in order of effort. `end` is the last common effort, seen from a, and `end_verdict` its verdict.
    `before` is a round effort ahead of a suggestive lead, seen from the leader.
    `dominance` compares the distributions at `Samples.shown` where both are known, and `steadier`
    names the one whose runs vary clearly less there: "" for neither, None where that is not asked or not known.
    `interval` bounds the chance that a wins at the end, and `equivalent` says whether the interval of their
    difference lies within the margin there; it is None without a margin. `all_solved` says that at the end all
    runs of both tie because they are solved.
    """

    problem: str
    a: str
    b: str
    outcome: Verdict
    leads: tuple[Lead, ...]
    p_grid: float
    end: Moment | None
    end_verdict: Verdict
    before: Moment | None
    dominance: Dominance | None
    steadier: str | None
    means: Means | None
    interval: tuple[float, float]
    equivalent: bool | None
    passing: Passing | None
    all_solved: bool

    @property
    def winner_at_end(self) -> str | None:
        return {Verdict.A: self.a, Verdict.B: self.b}.get(self.end_verdict)
