"""What changed since earlier reports."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from reportgen.model.stacking import stack_tables

CHANGE_COLUMNS = [
    *("algorithm", "problem", "change", "effort_from", "effort_to", "measure", "p_grid", "effort", "prob_now_better"),
    *("before", "now", "runs_before", "runs_now", "within_margin", "scope"),
]


@dataclass(frozen=True, kw_only=True)
class Changes:
    """The comparison with a baseline; `table` is `changes.csv`.

    Of the `compared` cases, `blind` have too few runs to ever show a regression; `needed` runs a side would do.
    `regressions` counts the cases that are worse by more than any margin, each at `level` or below.
    """

    baseline: str
    table: pd.DataFrame
    compared: int
    blind: int
    needed: int
    regressions: int
    level: float

    @property
    def status(self) -> int:
        """The exit status of the gate: 1 on a regression, 3 if it could not have failed, else 0."""
        return 1 if self.regressions else 3 if self.blind == self.compared else 0


def joined_changes(metrics: Sequence[Changes]) -> Changes | None:
    if len(metrics) < 2:
        return next(iter(metrics), None)
    return Changes(
        baseline=metrics[0].baseline,
        table=stack_tables([each.table for each in metrics]),
        compared=sum(each.compared for each in metrics),
        blind=sum(each.blind for each in metrics),
        needed=max(each.needed for each in metrics),
        regressions=sum(each.regressions for each in metrics),
        level=min(each.level for each in metrics),
    )


@dataclass(frozen=True, kw_only=True)
class Trend:
    """`values` (algorithms, reports) are medians on a single problem, else percentiles among all the reports' runs."""

    reports: tuple[str, ...]
    values: np.ndarray
    medians: bool
