"""What changed since earlier reports, and whether the gate passes."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from enum import StrEnum
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd

from reportgen.model.samples import ComparedProblem

NOW, BEFORE = 0, 1  # The places of the two sides, wherever an algorithm is compared with its own earlier runs.
CHANGE_COLUMNS = [
    *("algorithm", "problem", "change", "effort_from", "effort_to", "measure", "p_grid", "effort", "prob_now_better"),
    *("before", "now", "runs_before", "runs_now", "within_margin", "scope"),
    *("test", "percent", "percent_low", "percent_high", "fails_gate"),
]


class GateTest(StrEnum):
    """What shows a change. The values are those of `changes.csv`."""

    PROBLEM = "problem"
    SUITE = "suite"
    FAILED_RUNS = "failed_runs"
    DRIFT = "drift"
    NAMES = "names"


class ChangeKind(StrEnum):
    BETTER = "better"
    WORSE = "worse"
    ADDED = "added"
    REMOVED = "removed"
    RETIRED = "retired"


class Percent(NamedTuple):
    """A change of the value in percent of what it was, with its interval."""

    estimate: float = math.nan
    low: float = math.nan
    high: float = math.nan


UNKNOWN_PERCENT = Percent()


@dataclass(frozen=True, kw_only=True)
class Change:
    """A row of `changes.csv`. `problem` is empty for a change over all of an algorithm's problems.

    `before` and `now` are medians, or shares of the runs where `measure` is not "value". `at_end` says that they are
    those of the last effort. `spans` counts the spans of effort that a headline stands for, or a drift's reports.
    """

    test: GateTest
    change: ChangeKind
    algorithm: str
    problem: str = ""
    effort_from: float = math.nan
    effort_to: float = math.nan
    measure: str | None = None
    p_grid: float = math.nan
    effort: float = math.nan
    prob_now_better: float = math.nan
    before: float = math.nan
    now: float = math.nan
    runs_before: int | None = None
    runs_now: int | None = None
    within_margin: bool | None = None
    scope: str | None = None
    percent: Percent = UNKNOWN_PERCENT
    fails_gate: bool = False
    at_end: bool = True
    spans: int = 1

    @property
    def gravity(self) -> tuple[bool, bool, float]:
        """A key that is largest for the worst change. A share of lost runs counts like that percentage."""
        size = abs(self.percent.estimate) if self.measure in ("value", "time") else 100 * abs(self.now - self.before)
        return self.fails_gate, self.change is ChangeKind.WORSE, math.inf if math.isnan(size) else size


class Fate(StrEnum):
    """How a run was lost."""

    FAILED = "failed"
    DIVERGED = "diverged"
    TIMED_OUT = "timed_out"
    INFEASIBLE = "infeasible"
    NO_RESULT = "no_result"
    UNFINISHED = "unfinished"
    GONE = "gone"


@dataclass(frozen=True, kw_only=True)
class LostInCase:
    """The runs that one algorithm lost on one problem. Each pair is (now, before), and counts the runs expected.

    `ids` has this week's lost runs. One that is gone has an empty id if nothing says which it would have had.
    """

    algorithm: str
    problem: str
    runs: tuple[int, int]
    lost: tuple[int, int]
    ids: Mapping[Fate, tuple[str, ...]]


@dataclass(frozen=True, kw_only=True)
class Gone:
    """An algorithm or a problem that only the baseline has. `successor` is a new one with a similar name, or empty.

    `changes` are those of an algorithm's successor, if it is the same algorithm.
    """

    name: str
    is_algorithm: bool
    is_retired: bool
    successor: str = ""
    changes: tuple[Change, ...] = ()


@dataclass(frozen=True, kw_only=True)
class BudgetChange:
    """The longest effort allowed on these `problems`, now and before. Both weeks are compared at the shorter."""

    now: float
    before: float
    problems: tuple[str, ...]


@dataclass(frozen=True, kw_only=True)
class RunCount:
    """These algorithms usually have another number of runs on a problem than they had."""

    algorithms: tuple[str, ...]
    now: int
    before: int


@dataclass(frozen=True, kw_only=True)
class CostChange:
    """A cost that is not gated: the geometric means of its medians on the problems."""

    algorithm: str
    cost: str
    now: float
    before: float


@dataclass(frozen=True, kw_only=True)
class CommonShift:
    """All algorithms moved one way, typically by `percent`. `beyond` are the changes that are left without that."""

    change: ChangeKind
    percent: float
    beyond: tuple[Change, ...]


@dataclass(frozen=True, kw_only=True)
class Changes:
    """One metric's comparison with a baseline. What is about whole runs or names is with the main metric.

    `rows` has every span of effort that changed, and `headlines` one entry for each case and way, worst first.
    Of the `compared` cases, `blind` have too few runs to ever show a regression; `needed` runs a side would do.
    A regression of one case needs `level`. `can_show_loss` says whether any test of values could fail, and `can_fail`
    whether any test could. `cases` holds both weeks' runs for each algorithm and problem, net of any control.
    `control` is by how much that moved. `is_withheld` marks a cost that a longer budget makes incomparable.
    """

    baseline: str
    status: int = 0  # That of the whole gate: 1 on a regression, 3 if no test could have failed, and else 0.
    rows: tuple[Change, ...] = ()
    headlines: tuple[Change, ...] = ()
    compared: int = 0
    blind: int = 0
    needed: int = 0
    level: float = 0.0
    can_show_loss: bool = False
    can_fail: bool = False
    drift_reports: int = 0
    cases: Mapping[tuple[str, str], ComparedProblem] = field(default_factory=dict)
    control: Percent | None = None
    common_shift: CommonShift | None = None
    budgets: tuple[BudgetChange, ...] = ()
    is_withheld: bool = False
    lost: tuple[LostInCase, ...] = ()
    gone: tuple[Gone, ...] = ()
    run_counts: tuple[RunCount, ...] = ()
    costs: tuple[CostChange, ...] = ()

    @cached_property
    def table(self) -> pd.DataFrame:
        rows = [asdict(row) | dict(zip(CHANGE_COLUMNS[-4:-1], row.percent, strict=True)) for row in self.rows]
        table = pd.DataFrame(rows, columns=CHANGE_COLUMNS).astype({"test": str, "change": str})
        return table.astype({"within_margin": "boolean", "runs_before": "Int64", "runs_now": "Int64"})

    @property
    def regressions(self) -> int:
        """How many findings fail the gate."""
        gone = sum(not each.is_retired for each in self.gone)
        return gone + sum(each.fails_gate for each in self.headlines)


@dataclass(frozen=True, kw_only=True)
class Gate:
    """The changes of all metrics together, as in `results.json`."""

    baseline: str
    compared: int
    blind: int
    needed: int
    regressions: int
    level: float
    status: int


def gate_of(metrics: Sequence[Changes]) -> Gate | None:
    if not metrics:
        return None
    return Gate(
        baseline=metrics[0].baseline,
        compared=sum(each.compared for each in metrics),
        blind=sum(each.blind for each in metrics),
        needed=max(each.needed for each in metrics),
        regressions=sum(each.regressions for each in metrics),
        level=metrics[0].level,
        status=metrics[0].status,
    )


@dataclass(frozen=True, kw_only=True)
class Trend:
    """`values` (algorithms, reports) are `medians` on a single problem, or else percentages of each one's first report.

    `has_changed` flags the reports in which an algorithm clearly differs from the one before. Where problems differ
    in direction, the trend `is_turned` so that higher is better.
    """

    reports: tuple[str, ...]
    values: np.ndarray
    medians: bool
    has_changed: np.ndarray
    is_turned: bool
    is_net_of_control: bool
