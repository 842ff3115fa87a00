"""Values against effort."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from reportgen.figures.panel import Axis, Band, Ink, Line, Mark, Numbers, Panel, Points, Rule
from reportgen.figures.plots.axes import value_axis, values_between
from reportgen.figures.plots.problem_page import ShownProblem, along_effort, log_from, off_scale_key, where_observed
from reportgen.figures.plots.readouts import readout_along, with_range
from reportgen.figures.style import LINE_WIDTH, MOST_IN_DETAIL, MUTED, REFERENCE, Style
from reportgen.model.samples import Samples
from reportgen.text import numbers


@dataclass(frozen=True, kw_only=True)
class Curves:
    """The entry of the summary that the lines show, and any band: its key, and `bounds` (2, algorithms, efforts)."""

    centre: str
    band: str = ""
    bounds: np.ndarray | None = None


def has_curves(samples: Samples) -> bool:
    if not samples.design.has_traces or len(samples.efforts) < 2 or "value" not in samples.measures:
        return False
    return bool(np.isfinite(samples.values).any())


def convergence(problem: ShownProblem, room_for: Numbers = ()) -> Panel | None:
    """The axis of values also has `room_for` those of a plot that shares it."""
    result, style, settings = problem.result, problem.style, problem.settings
    samples = result.samples
    if not has_curves(samples):
        return None
    x, algorithms = samples.efforts, style.in_order(samples.algorithms)
    median, q1, q3, mean = (where_observed(result.summary[key], samples) for key in ("median", "q1", "q3", "mean"))
    shows_spread = len(algorithms) <= MOST_IN_DETAIL and samples.counts.max() > 1
    target = [] if samples.target is None else [samples.target]
    y = value_axis(
        np.append([median, q1, q3] if shows_spread else median, room_for),
        samples.metric.label or "value",
        nearby=np.append(mean if shows_spread else [], target),
        log_from=log_from(samples.metric),
    )
    marks: list[Mark] = [Line((), (), Ink(MUTED, _line_width(problem), label="median"))]
    if shows_spread:
        marks += _spread_marks(samples, style, y, q1=q1, q3=q3, mean=mean)
    marks += _curve_marks(problem, median, y)
    digits = numbers.digits_for(median[:, samples.shown])
    low, high = (q1, q3) if shows_spread else (median, median)
    values = {
        name: with_range(median[i], low[i], high[i], lambda value: numbers.number(value, digits))
        for i, name in algorithms
    }
    panel = along_effort(result, settings, "Convergence", y, marks)
    return replace(panel, readout=readout_along(x, samples.design.effort_name, values, style))


def chosen_convergence(problem: ShownProblem, curves: Curves, window: tuple[float, float] | None = None) -> Panel:
    """One line for each algorithm, and at most one band. The axis of values fits the `window` of efforts."""
    result, samples, style = problem.result, problem.samples, problem.style
    x, centre = samples.efforts, where_observed(result.summary[curves.centre], samples)
    start, end = window or (x[0], x[-1])

    def in_view(*arrays: np.ndarray) -> np.ndarray:
        return np.concatenate([values_between(x, curve, start, end) for curve in np.concatenate(arrays)])

    values, note = in_view(centre), ""
    fit = partial(value_axis, label=samples.metric.label or "value", log_from=log_from(samples.metric))
    target = [] if samples.target is None else [samples.target]
    overshoot = np.empty(0)
    marks: list[Mark] = []
    if samples.counts.max() > 1:
        marks.append(Line((), (), Ink(MUTED, LINE_WIDTH, label=curves.centre)))
    if curves.bounds is not None:
        low, high = where_observed(curves.bounds, samples)
        # Mean − sd can lie below every run, and below zero. That is no reason to give up a log axis.
        within_runs = np.maximum(low, result.summary["min"])
        values = np.append(values, in_view(within_runs, high))
        reaches_zero = (low < within_runs) & (low <= 0) & (within_runs >= 0) & (x >= start) & (x <= end)
        if fit(values).scale == "linear":
            overshoot = in_view(low)
        elif reaches_zero.any():
            low = np.where(reaches_zero.any(axis=1, keepdims=True), within_runs, low)
            note = "On a log axis, a band that would reach zero stops at the lowest run."
        marks += [
            Band(x, low[i], high[i], style.plain(name, opacity=0.15)) for i, name in style.in_order(samples.algorithms)
        ]
        marks.append(Band((), (), (), Ink(MUTED, opacity=0.25, label=curves.band)))
    y = fit(values, nearby=np.append(target, overshoot))
    marks += _curve_marks(problem, centre, y, (x >= start) & (x <= end))
    panel = along_effort(result, problem.settings, "Convergence", y, marks)
    return replace(panel, note=note or panel.note)


def _line_width(problem: ShownProblem) -> float:
    return LINE_WIDTH if len(problem.samples.algorithms) <= MOST_IN_DETAIL or problem.style.muted else 0.8


def _curve_marks(problem: ShownProblem, centre: np.ndarray, y: Axis, in_view: np.ndarray | bool = True) -> list[Mark]:
    """The target, and each algorithm's line."""
    samples, style, marks = problem.samples, problem.style, list[Mark]()
    if samples.target is not None:
        marks.append(Rule("y", samples.target, REFERENCE, f"target {numbers.target(samples.target)}"))
    for i, name in style.in_painting_order(samples.algorithms):
        marks.append(Line(samples.efforts, centre[i], style.ink(name, width=_line_width(problem))))
        marks += _off_scale_marks(samples, np.where(in_view, centre[i], np.nan), y, style.plain(name))
    return marks


def _spread_marks(
    samples: Samples, style: Style, y: Axis, *, q1: np.ndarray, q3: np.ndarray, mean: np.ndarray
) -> list[Mark]:
    """Each algorithm's quartiles and mean, and their keys."""
    x, algorithms = samples.efforts, style.in_order(samples.algorithms)
    marks: list[Mark] = [Band(x, q1[i], q3[i], style.plain(name, opacity=0.15)) for i, name in algorithms]
    marks += [Line(x, mean[i], style.plain(name, width=0.35)) for i, name in algorithms]
    if ((mean >= y.low) & (mean <= y.high)).any():
        marks.append(Line((), (), Ink(MUTED, 0.35, label="mean")))
    marks.append(Band((), (), (), Ink(MUTED, opacity=0.25, label="quartiles")))
    return marks


def _off_scale_marks(samples: Samples, median: np.ndarray, y: Axis, ink: Ink) -> list[Mark]:
    """The first and the last point at which a median lies beyond the axis, and their key."""
    beyond = np.flatnonzero((median < y.low - 1e-9 * abs(y.low)) | (median > y.high))
    if not beyond.size:
        return []
    ends = beyond[[0, -1]]
    return [
        Points(samples.efforts[ends], median[ends], ink),
        off_scale_key("down" if samples.metric.maximize else "up"),
    ]
