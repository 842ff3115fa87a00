"""The results table of a paper, decided and ready to print: problems by algorithms, marked against one of them."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum, StrEnum, auto
from math import nan

from reportgen.model.problem import Problem
from reportgen.option_values import Effort


class CellKind(StrEnum):
    MEDIAN_IQR = "median_iqr"
    MEAN_SD = "mean_sd"
    BEST_MEAN_WORST = "best_mean_worst"
    GAP = "gap"
    SOLVED = "solved"
    ERT = "ert"

    @property
    def centre(self) -> str:
        """The entry of `Cell.numbers` by which algorithms are ranked."""
        return {CellKind.MEDIAN_IQR: "median", CellKind.SOLVED: "share", CellKind.ERT: "ert"}.get(self, "mean")

    @property
    def shows_values(self) -> bool:
        return self not in (CellKind.SOLVED, CellKind.ERT)


class Marks(StrEnum):
    """Where the marks come from. Holm's family is the whole table, or each problem."""

    REPORT = "report"
    HOLM = "holm"
    HOLM_BY_PROBLEM = "holm_by_problem"
    NONE = "none"


class Mark(Enum):
    """How an algorithm fares against the reference."""

    WIN = auto()
    UNDECIDED = auto()
    LOSS = auto()


class Tested(Enum):
    """What the rank-sum test ranks of each run."""

    VALUES = auto()
    SOLVE_TIMES = auto()
    SUCCESSES = auto()


@dataclass(frozen=True, kw_only=True)
class TablePlan:
    """A request, held against the study. `places` index `Analysis.problems`; `published` names further columns.

    Where the logs hold no values, a cell that shows values `shows_solve_times` in their place.
    """

    cell: CellKind
    marks: Marks
    tested: Tested
    reference: str
    algorithms: tuple[str, ...]
    published: tuple[str, ...]
    places: tuple[int, ...]
    by: str | None
    at: Effort | None
    target: float | None
    shows_solve_times: bool


@dataclass(kw_only=True, slots=True)
class Cell:
    """One algorithm on one problem. `numbers` lacks what is not known; `score` is its centre with lower better."""

    runs: int
    numbers: Mapping[str, float]
    score: float = nan
    failed: int = 0  # Runs whose value is infinitely bad.
    mark: Mark | None = None
    p: float = nan  # After Holm's correction, where that gives the mark.
    is_stale: bool = False  # Not all runs were observed at the row's effort.
    is_incomplete: bool = False  # Runs without a result are left out.
    is_marked_elsewhere: bool = False  # The mark is of another effort than the numbers.
    is_against_mark: bool = False  # The side that the mark favours has the worse centre.
    is_new_best: bool = False


@dataclass(frozen=True, kw_only=True)
class Row:
    """One problem. `facts` has what is known of its target, size and best known value."""

    place: int
    problem: Problem
    effort: float
    cells: Mapping[str, Cell]
    published: dict[str, Cell] = field(default_factory=dict)
    facts: Mapping[str, float] = field(default_factory=dict)
    ties_past_target: bool = False

    @property
    def totals(self) -> Counter[Mark]:
        return Counter(cell.mark for cell in self.cells.values() if cell.mark)


@dataclass(frozen=True, kw_only=True)
class Summary:
    """Some rows taken together, by algorithm.

    The cells of `means` have the "rank" over the `shared` problems, which all have. Those of `averages` have the means
    of gaps, hits and times over the `averaged` ones, on which all have a gap.
    """

    totals: Mapping[str, Counter[Mark]]
    means: Mapping[str, Cell]
    shared: int
    averages: Mapping[str, Cell] = field(default_factory=dict)
    averaged: int = 0
    solved: Mapping[str, Cell] = field(default_factory=dict)  # In a table of solved runs, over the shared problems.


@dataclass(frozen=True, kw_only=True)
class Block:
    """The problems of one dimension or group. Without `by` there is one block, whose label is empty."""

    label: str
    rows: Sequence[Row]
    summary: Summary


@dataclass(frozen=True, kw_only=True)
class ResultsTable:
    """`tests` counts the rank-sum tests. With `too_few_runs`, none of them could pass Holm's correction."""

    plan: TablePlan
    blocks: Sequence[Block]
    summary: Summary
    tests: int
    too_few_runs: bool

    @property
    def rows(self) -> list[Row]:
        return [row for block in self.blocks for row in block.rows]
