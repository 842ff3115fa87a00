"""A plot along effort, cut to the range that a user chooses."""

from dataclasses import replace

import numpy as np

from reportgen.errors import ReportgenError
from reportgen.figures.panel import Axis, Band, Line, Mark, Panel, Points
from reportgen.figures.plots.axes import values_between
from reportgen.option_values import Effort, effort_on
from reportgen.text import numbers


def effort_range(efforts: tuple[Effort, Effort], dimension: int | None) -> tuple[float, float]:
    low, high = (effort_on(effort, dimension) for effort in efforts)
    if low >= high:
        problem = f"The efforts run from {numbers.effort(low)} to {numbers.effort(high)}."
        raise ReportgenError(problem, "Give the lower one first.")
    return low, high


def between_efforts(panel: Panel, low: float, high: float) -> Panel:
    """The panel with these ends to its x axis. A low end of 0 is the start of a log axis."""
    x = panel.x
    if low >= x.high or high <= x.low:
        logged = f"{numbers.effort(x.low)} to {numbers.effort(x.high)}"
        problem = f"{panel.title}: nothing lies between the efforts {numbers.effort(low)} and {numbers.effort(high)}."
        raise ReportgenError(problem, f"Its efforts run from {logged}.")
    x = replace(x, low=low if low or x.scale == "linear" else x.low, high=high, pad=0.0)
    marks = panel.marks if panel.y.categories else tuple(_without_points_beyond(mark, x) for mark in panel.marks)
    return replace(panel, x=x, marks=marks)


def _without_points_beyond(mark: Mark, x: Axis) -> Mark:
    """They would otherwise stand at the edge, as if they were off the scale."""
    if not isinstance(mark, Points):
        return mark
    at = np.asarray(mark.x, float)
    return replace(mark, x=np.where((at >= x.low) & (at <= x.high), at, np.nan))


def refitted(panel: Panel) -> Panel:
    """The y axis fitted to the curves in view. One of shares, ranks, rows or given ticks keeps its range."""
    y = panel.y
    if y.percent or y.reverse or y.hidden or y.categories or y.ticks:
        return panel
    curves = [(mark.x, mark.y) for mark in panel.marks if isinstance(mark, Line | Points)]
    curves += [(mark.x, side) for mark in panel.marks if isinstance(mark, Band) for side in (mark.low, mark.high)]
    arrays = [np.broadcast_arrays(np.atleast_1d(at), up) for at, up in curves]
    parts = [values_between(at, up, panel.x.low, panel.x.high) for at, up in arrays]
    return replace(panel, y=fitted_to(y, np.concatenate([[], *parts])))


def fitted_to(axis: Axis, values: np.ndarray) -> Axis:
    """The axis on the same scale, narrowed to those of the values that lie on it."""
    shown = values[(values >= axis.low) & (values <= axis.high)]
    return replace(axis, low=float(shown.min()), high=float(shown.max()), whole=False) if shown.size else axis
