"""One curve from the sessions of a job. As in TensorBoard, a step that comes again voids all from that step on."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from reportgen.readers.trackers.runs import Series

_START = 0.05  # Within this share of a curve, a job has begun anew rather than resumed.


@dataclass(frozen=True, kw_only=True)
class Stretch:
    """One session's rows of step, value and clock time. It declares the earlier ones void from `restart` on."""

    restart: int | None
    rows: np.ndarray


@dataclass(frozen=True, kw_only=True)
class Curve:
    """`superseded` counts the records that later ones replaced. `begins_anew` says that they may be another run's."""

    series: Series
    superseded: int
    begins_anew: bool


def resumed_curve(stretches: Sequence[Stretch], counts_records: bool) -> Curve:
    """With `counts_records` the steps mean nothing, so only a declared restart voids a record."""
    rows, begins_anew = np.empty((0, 3)), False
    for stretch in stretches:
        if stretch.restart is not None:
            rows = rows[rows[:, 0] < stretch.restart]
        if len(rows) and len(stretch.rows) and not counts_records:
            is_new = _begins_anew(rows, stretch.rows)
            rows = rows[:0] if is_new else rows[rows[:, 0] < stretch.rows[0, 0]]
            begins_anew |= is_new
        rows = np.concatenate([rows, stretch.rows]) if len(rows) else stretch.rows
    return Curve(
        series=Series(steps=rows[:, 0], values=rows[:, 1], clock=rows[:, 2]),
        superseded=sum(len(stretch.rows) for stretch in stretches) - len(rows),
        begins_anew=begins_anew,
    )


def _begins_anew(earlier: np.ndarray, later: np.ndarray) -> bool:
    """Whether the later rows go back to the start, and are more than a copy of the earlier ones."""
    first, last = earlier[:, 0].min(), earlier[:, 0].max()
    is_copy = np.array_equal(earlier[:, :2], later[: len(earlier), :2], equal_nan=True)
    return bool(later[0, 0] <= first + _START * (last - first)) and not is_copy
