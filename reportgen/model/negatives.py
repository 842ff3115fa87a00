"""The negative results, each with the facts that its sentence needs."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from reportgen.model.pairs import Lead, Means, Pair


@dataclass(frozen=True, kw_only=True)
class Negative:
    """The columns of `negative.csv` that all negative results share. A name is empty where it does not apply."""

    kind: str
    problem: str = ""
    algorithm: str = ""
    other: str = ""


@dataclass(frozen=True, kw_only=True)
class Loss(Negative):
    """The leader, `algorithm`, loses to `other`."""

    kind: str = "loss"
    lead: Lead


@dataclass(frozen=True, kw_only=True)
class Overtaken(Negative):
    """`algorithm` wins, but its runs stop early and `other` passes them."""

    kind: str = "overtaken"
    lead: Lead


@dataclass(frozen=True, kw_only=True)
class NoSingleWinner(Negative):
    """`kind` is "lead_change", "suggestive", "undecided", "identical" or "unobserved"."""

    pair: Pair


@dataclass(frozen=True, kw_only=True)
class MeansDisagree(Negative):
    """The ranks favour `algorithm` over `other`, and the means do not."""

    kind: str = "means_disagree"
    means: Means


@dataclass(frozen=True, kw_only=True)
class TooFewRuns(Negative):
    """Of all `comparisons`, `count` have too few runs for any claim."""

    kind: str = "too_few_runs"
    count: int
    comparisons: int
    needed: int  # The runs a side that a claim takes at the least.
    needed_alone: int  # The same, if no other comparison has a winner.


@dataclass(frozen=True, kw_only=True)
class NeverSolved(Negative):
    """No run of `algorithm` succeeded, or of any algorithm if that is empty."""

    kind: str = "never_solved"
    target: float | None


@dataclass(frozen=True, kw_only=True)
class RankingsDisagree(Negative):
    """`orders` has the algorithms by each method of averaging, the best first."""

    kind: str = "rankings_disagree"
    orders: Mapping[str, Sequence[str]]


@dataclass(frozen=True, kw_only=True)
class RankAgainstTest(Negative):
    """`algorithm` beats `other` over problems, yet has the worse mean rank."""

    kind: str = "rank_against_test"


@dataclass(frozen=True, kw_only=True)
class OneProblemDecides(Negative):
    """`algorithm` has the best mean rank, but without `problem` it would be `other`."""

    kind: str = "one_problem"


@dataclass(frozen=True, kw_only=True)
class LostRuns(Negative):
    """`kind` is "failed", "timed_out", "diverged", "infeasible", "no_result" or "unfinished"."""

    ids: tuple[str, ...]
    runs: int


@dataclass(frozen=True, kw_only=True)
class EndedEarly(Negative):
    """Unsolved runs that end well before the longest of the same algorithm."""

    kind: str = "ended_early"
    ids: tuple[str, ...]
    runs: int
    at_best: int  # How many of them had the best value seen.
    shortest_effort: float
    longest_effort: float


@dataclass(frozen=True, kw_only=True)
class Stagnation(Negative):
    """Of all `runs`, `count` stopped improving early."""

    kind: str = "stagnation"
    count: int
    runs: int
    longest_effort: float


@dataclass(frozen=True, kw_only=True)
class MissingRuns(Negative):
    """`algorithm` has only `count` runs on `problem`."""

    kind: str = "missing_runs"
    count: int
    usual_count: int
