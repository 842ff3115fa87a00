"""Values against effort."""

from dataclasses import replace
from functools import partial

import numpy as np

from reportgen.figures.panel import Axis, Band, Ink, Line, Mark, Numbers, Panel, Points, Rule
from reportgen.figures.plots.axes import value_axis
from reportgen.figures.plots.problem_page import ShownProblem, along_effort, log_from, off_scale_key, where_observed
from reportgen.figures.plots.readouts import readout_along, with_range
from reportgen.figures.style import LINE_WIDTH, MOST_IN_DETAIL, MUTED, REFERENCE, Style
from reportgen.model.samples import Samples
from reportgen.text import numbers


def convergence(problem: ShownProblem, room_for: Numbers = ()) -> Panel | None:
    """The axis of values also has `room_for` those of a plot that shares it."""
    result, style, settings = problem.result, problem.style, problem.settings
    samples = result.samples
    if not samples.design.has_traces or len(samples.efforts) < 2 or "value" not in samples.measures:
        return None
    if not np.isfinite(samples.values).any():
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
    width = LINE_WIDTH if len(algorithms) <= MOST_IN_DETAIL or style.muted else 0.8
    marks: list[Mark] = [Line((), (), Ink(MUTED, width, label="median"))]
    if shows_spread:
        marks += _spread_marks(samples, style, y, q1=q1, q3=q3, mean=mean)
    marks += [Rule("y", value, REFERENCE, f"target {numbers.target(value)}") for value in target]
    for i, name in style.in_painting_order(samples.algorithms):
        marks.append(Line(x, median[i], style.ink(name, width=width)))
        marks += _off_scale_marks(samples, median[i], y, style.plain(name))
    text = partial(numbers.number, digits=numbers.digits_for(median[:, samples.shown]))
    low, high = (q1, q3) if shows_spread else (median, median)
    values = {name: with_range(median[i], low[i], high[i], text) for i, name in algorithms}
    panel = along_effort(result, settings, "Convergence", y, marks)
    return replace(panel, readout=readout_along(x, samples.design.effort_name, values, style))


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
