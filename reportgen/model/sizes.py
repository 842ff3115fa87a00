"""How large each lead is, on each problem and typically over all."""

import math
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import cached_property

import numpy as np
import pandas as pd

SIZE_COLUMNS = (
    *("problem", "a", "b", "kind", "estimate", "low", "high", "interval_favours"),
    *("level", "effort", "problems", "smallest", "largest"),
)


class SizeKind(StrEnum):
    SPEEDUP = "speedup"  # The effort of b divided by that of a.
    RATIO = "ratio"  # The final value of a divided by that of b.
    DIFFERENCE = "difference"  # The final value of a minus that of b.


@dataclass(frozen=True, kw_only=True)
class Size:
    """One row of the table sizes.

    `interval_favours` names the algorithm on whose side the whole interval lies, or is empty. `level` is the value
    whose reaching was timed, and `effort` where final values were taken. A typical size has an empty `problem`, rests
    on `problems` of them, and has their `smallest` and `largest` estimates.
    """

    problem: str
    a: str
    b: str
    kind: SizeKind
    estimate: float
    low: float
    high: float
    interval_favours: str
    level: float
    effort: float
    problems: int
    smallest: float
    largest: float

    @property
    def finite_limits(self) -> list[float]:
        """For a ratio, 0 is no more a limit than infinity is."""
        floor = -math.inf if self.kind is SizeKind.DIFFERENCE else 0
        return [limit for limit in (self.low, self.high) if floor < limit < math.inf]

    def seen_from(self, name: str) -> "Size":
        """The same size with `name` as a."""
        if name == self.a:
            return self
        estimate, low, high, smallest, largest = map(
            self._inverse, (self.estimate, self.high, self.low, self.largest, self.smallest)
        )
        return replace(
            self, a=self.b, b=self.a, estimate=estimate, low=low, high=high, smallest=smallest, largest=largest
        )

    def _inverse(self, value: float) -> float:
        if self.kind is SizeKind.DIFFERENCE:
            return 0.0 - value
        return 1 / value if value else math.inf


@dataclass(frozen=True, kw_only=True)
class Solving:
    """Two algorithms on the problems that both ran. `par2` is None where their timeouts differ."""

    solved: tuple[int, int]
    runs: tuple[int, int]
    par2: tuple[float, float] | None


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Sizes:
    """`table` has `SIZE_COLUMNS`, with the typical sizes first. With one problem there are none of those.

    In a study of solve times, `solving` has an entry for each ordered pair of algorithms.
    """

    table: pd.DataFrame
    are_solve_times: bool
    solving: dict[tuple[str, str], Solving]

    @cached_property
    def _rows(self) -> dict[str, np.ndarray]:
        return dict(self.table.groupby("problem", sort=False).indices)

    @cached_property
    def _columns(self) -> dict[str, np.ndarray]:
        return {name: self.table[name].to_numpy() for name in SIZE_COLUMNS}

    def on(self, problem: str, algorithm: str | None = None) -> list[Size]:
        """The sizes on one problem, or the typical ones for an empty name; all, or those of one algorithm's pairs."""
        rows, a, b = self._pairs_on(problem)
        return self._sizes_at(rows if algorithm is None else rows[(a == algorithm) | (b == algorithm)])

    def count_pairs(self, problem: str) -> int:
        _, a, b = self._pairs_on(problem)
        return len(set(zip(a.tolist(), b.tolist(), strict=True)))

    def beside_claim(self, winner: str, loser: str, problem: str = "") -> dict[SizeKind, Size]:
        """The sizes that may be headlined with a claim, seen from the winner: those wholly on its side."""
        rows, a, b = self._pairs_on(problem)
        favoured = self._columns["interval_favours"][rows]
        sizes = self._sizes_at(rows[(favoured == winner) & ((a == loser) | (b == loser))])
        return {size.kind: size.seen_from(winner) for size in sizes if size.finite_limits}

    def _pairs_on(self, problem: str) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """A problem's rows, and the names a and b in them."""
        rows = self._rows.get(problem, np.empty(0, int))
        return rows, self._columns["a"][rows], self._columns["b"][rows]

    def _sizes_at(self, rows: np.ndarray) -> list[Size]:
        columns = {name: column[rows].tolist() for name, column in self._columns.items()}
        columns["kind"] = list(map(SizeKind, columns["kind"]))
        return [Size(**dict(zip(columns, row, strict=True))) for row in zip(*columns.values(), strict=True)]
