"""Everything that a report shows, decided and ready to phrase."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TypeVar

import pandas as pd

from reportgen.model.answer import Answer
from reportgen.model.changes import Changes, Gate, Trend, gate_of
from reportgen.model.design import Design
from reportgen.model.ending import Ending, Win
from reportgen.model.known import Gaps
from reportgen.model.metrics import Scorecard
from reportgen.model.negatives import Negative, TooFewRuns
from reportgen.model.overall import Overall
from reportgen.model.pairs import Pair
from reportgen.model.records import Note, Records
from reportgen.model.samples import ProblemResult
from reportgen.model.sizes import Sizes
from reportgen.model.verdicts import Family, Verdict, WinCounts
from reportgen.settings import Settings

AnyNegative = TypeVar("AnyNegative", bound=Negative)


def final_verdict(pair: Pair) -> Verdict:
    """The verdict of the last common effort, unless its winner stops and is then passed."""
    if pair.passing and pair.passing.stopped == pair.winner_at_end:
        return Verdict.UNDECIDED
    return pair.end_verdict


def counted_verdict(pair: Pair, design: Design) -> Verdict:
    """The verdict that a report counts as a win or a loss.

    Solvers often all succeed by the timeout, so for solve times it goes to the side that alone leads at some effort.
    """
    if not design.is_solved_or_not:
        return final_verdict(pair)
    winner = {Verdict.A: pair.a, Verdict.B: pair.b}.get(pair.outcome)
    if winner is None or (pair.passing and pair.passing.stopped == winner):
        return Verdict.UNDECIDED
    return pair.outcome


def counted_win(pair: Pair, design: Design) -> Win | None:
    return {Verdict.A: (pair.a, pair.b), Verdict.B: (pair.b, pair.a)}.get(counted_verdict(pair, design))


def ending_on_problem(algorithms: Sequence[str], pairs: Sequence[Pair], design: Design) -> Ending:
    wins = {win for pair in pairs if (win := counted_win(pair, design))}
    return Ending.of(algorithms, wins, {pair.passing.stopped for pair in pairs if pair.passing})


@dataclass(frozen=True, kw_only=True)
class ReferenceOutcome:
    """On how many of its `problems` both tests find an algorithm better, or worse, than the published value."""

    better: int
    worse: int
    problems: int


@dataclass(frozen=True, kw_only=True)
class Planning:
    """What the tables planning, best_of_k and restarts say about the next experiment."""

    undecided: int  # Comparisons that are open at their last common effort.
    typical_detectable: float | None  # Their median detectable chance of winning; None if that is no effect at all.
    detectable_varies: bool
    within_margin: int
    best_of_k_comparisons: int
    favourite_changes: int  # In how many of those the observed favourite changes as k grows.
    gain_from_restarts: frozenset[str]


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Analysis:
    """`pairs` has a tuple for each entry of `problems`. `leader` is the focus, or who wins most at the end, or "".

    `problems` lacks those on which no run has a result. `effort_ratios` is `Lead.effort_ratio` over all problems, for
    each algorithm and a rival that had much less effort.
    `runs` and `claims` are the tables of those names. `standings` has a row for each pair of algorithms: on how many
    problems a `wins`, `losses` or is `undecided` at the last common effort, and `ever_wins` or `ever_loses`.
    `tally` is the same table by `counted_verdict`, which differs for solve times. `win_counts` sums that over all
    rivals, for each of `Records.algorithms`. `problems_won` counts the problems on which an algorithm so beats all
    others, and `outcomes` the pairs with each `Pair.outcome`.
    `passings` has each algorithm that stops early with a rival that then passes its final results, if that happens on
    at least half of their problems, and counts those problems. A lead that is passed is no win in any of these counts.
    `tables` holds targets, logrank, planning, runs_needed, best_of_k, restarts, reference, published and costs.
    The main metric's analysis holds those of the `further` ones, and with them a `scorecard`. All share one `family`.
    """

    records: Records
    settings: Settings
    problems: tuple[ProblemResult, ...]
    family: Family
    pairs: tuple[tuple[Pair, ...], ...]
    leader: str
    answer: Answer
    runs: pd.DataFrame
    claims: pd.DataFrame
    standings: pd.DataFrame
    tally: pd.DataFrame
    win_counts: WinCounts
    problems_won: Counter[str]
    outcomes: Counter[Verdict]
    passings: Counter[tuple[str, str]]
    negatives: tuple[Negative, ...]
    notes: tuple[Note, ...]
    overall: Overall
    sizes: Sizes
    tables: Mapping[str, pd.DataFrame]
    planning: Planning
    reference: Mapping[str, ReferenceOutcome]
    gaps: Gaps
    changes: Changes | None
    trend: Trend | None
    effort_ratios: Mapping[tuple[str, str], float]
    further: tuple["Analysis", ...] = ()
    scorecard: Scorecard | None = None

    @property
    def metrics(self) -> tuple["Analysis", ...]:
        return (self, *self.further)

    @property
    def best_known(self) -> pd.DataFrame:
        """A row for each problem that has a best known value and each algorithm on it, at the end of the runs."""
        return self.gaps.table

    @property
    def gate(self) -> Gate | None:
        return gate_of([each.changes for each in self.metrics if each.changes])

    @property
    def pairs_with_a_claim(self) -> int:
        return sum(count for outcome, count in self.outcomes.items() if outcome.is_claim)

    @property
    def undecided_comparisons(self) -> int:
        """Those without a `counted_verdict` for either side. `win_counts` has each of them twice."""
        return int(self.win_counts.undecided.sum()) // 2

    @property
    def claim_level(self) -> float:
        """The largest `p_grid` of a claim. Where no comparison has passed, it is what a first one would need."""
        return self.family.threshold or self.settings.alpha / self.family.comparisons

    @property
    def too_few_runs_for_any_claim(self) -> bool:
        return any(each.count == each.comparisons for each in self.negatives_of(TooFewRuns))

    def negatives_of(self, kind: type[AnyNegative]) -> list[AnyNegative]:
        return [negative for negative in self.negatives if isinstance(negative, kind)]
