"""Figures of the results over all problems. Arrays have a row for each of `names`."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from reportgen.figures.layout.arrange import height_for, plot_height
from reportgen.figures.panel import Axis, Band, Ink, Intervals, Line, Mark, Panel, Points, Text
from reportgen.figures.plots.axes import share_axis, value_axis
from reportgen.figures.plots.problem_page import in_rows
from reportgen.figures.plots.readouts import readout_along, readout_of, some_positions, with_range
from reportgen.figures.style import MOST_IN_DETAIL, MUTED, Style
from reportgen.text.numbers import fixed_point, number, percent_with_decimal

MOST_BARS = 10
_LANE_WIDTH = 6.5  # points
_PITCH = 18.0  # points from row to row
_GUIDE = Ink("#bbbbbb", 0.4)


def rank_axis(count: int, reverse: bool = True) -> Axis:
    pad = min(0.05, 0.9 / count)  # Less than one rank, so that no tick names a rank that nobody can have.
    return Axis("mean rank (1 is best)", "linear", 1, count, pad=pad, reverse=reverse, whole=count > 2, grid=True)


def rank_curves(
    title: str, x: Axis, at: np.ndarray, ranks: np.ndarray, observed: np.ndarray, names: Sequence[str], style: Style
) -> Panel:
    """Mean ranks along `x`, drawn thin where an algorithm is not `observed`."""
    marks: list[Mark] = []
    for i, name in style.in_painting_order(names):
        marks.append(Line(at, np.where(observed[i], ranks[i], np.nan), style.ink(name)))
        if not observed[i, -1]:
            marks += [
                Line(at, ranks[i], style.plain(name, width=0.35)),
                Line((), (), Ink(MUTED, 0.35, label="runs have stopped")),
            ]
        if len(at) <= 8:
            marks.append(Points(at, ranks[i], style.plain(name)))
    values = {name: [fixed_point(rank, 2) for rank in ranks[i].tolist()] for i, name in enumerate(names)}
    readout = readout_along(np.asarray(at, float), x.label, values, style)
    return Panel(title, replace(x, grid=True), rank_axis(len(names)), tuple(marks), readout=readout)


def banded_curves(
    title: str, x: Axis, y: Axis, at: np.ndarray, estimates: np.ndarray, names: Sequence[str], style: Style
) -> Panel:
    """`estimates` is (names, 3, points): a value and the ends of its interval."""
    order = style.in_painting_order(names)
    marks: list[Mark] = []
    if len(names) <= MOST_IN_DETAIL and not np.isnan(estimates[:, 1]).all():
        marks += [Band(at, estimates[i, 1], estimates[i, 2], style.plain(name, opacity=0.18)) for i, name in order]
    marks += [Line(at, estimates[i, 0], style.ink(name)) for i, name in order]
    text = percent_with_decimal if y.percent else number
    values = {name: with_range(estimates[i, 0], estimates[i, 1], estimates[i, 2], text) for i, name in order}
    readout = readout_along(np.asarray(at, float), x.label, values, style)
    return Panel(title, replace(x, grid=True), y, tuple(marks), readout=readout)


def without_intervals(values: np.ndarray) -> np.ndarray:
    """`values` (names, points) as the estimates of `banded_curves`."""
    no_bound = np.full(values.shape, np.nan)
    return np.stack([values, no_bound, no_bound], axis=1)


def score_profile(thresholds: np.ndarray, shares: np.ndarray, names: Sequence[str], style: Style) -> Panel:
    x = Axis("normalised score τ", "linear", thresholds[0], thresholds[-1], pad=0.02)
    panel = banded_curves("Score profile", x, share_axis("runs with a score above τ"), thresholds, shares, names, style)
    at = some_positions(thresholds)
    shown = shares[..., np.searchsorted(thresholds, at)]
    values = {
        name: with_range(own[0], own[1], own[2], percent_with_decimal) for name, own in zip(names, shown, strict=True)
    }
    return replace(panel, readout=readout_of(at, (f"above {number(score)}" for score in at.tolist()), values, style))


def forest(
    title: str, label: str, estimates: np.ndarray, names: Sequence[str], style: Style, lowest_first: bool = False
) -> Panel:
    """`estimates` (names, 3) as points with intervals, by default the highest first."""
    order = np.argsort(estimates[:, 0] if lowest_first else -estimates[:, 0], kind="stable").tolist()
    marks: list[Mark] = []
    for row, i in enumerate(order):
        value, low, high = estimates[i]
        ink = style.plain(names[i])
        marks += [Intervals(low, high, row, row, ink, cap=3), Points(value, row, ink, size=4)]
    rows = [names[i] for i in order]
    return in_rows(title, value_axis(estimates, label, log_from=np.inf), rows, marks, _PITCH, about=style.about(rows))


def critical_difference(
    ranks: np.ndarray, groups: Sequence[Sequence[int]], distance: float | None, names: Sequence[str], style: Style
) -> Panel:
    """A row for each algorithm at its mean rank. Beside the plot, a bar joins the dotted members of each group."""
    order = np.argsort(ranks, kind="stable").tolist()
    rows, count = np.argsort(order).astype(float), len(names)
    marks: list[Mark] = []
    if distance and distance <= count - 1:  # A ruler under the last row, whose own rank lies far to the right.
        marks.append(Intervals(1, 1 + distance, count - 0.7, count - 0.7, Ink(MUTED, label="Nemenyi's distance"), 3))
    drawn_groups = [list(members) for members in groups] if len(groups) <= MOST_BARS else []
    x_axis = replace(rank_axis(count, reverse=False), whole=True)
    if joined := sorted({i for members in drawn_groups for i in members}):
        edge = count + x_axis.pad * (count - 1)
        marks.append(Intervals(ranks[joined], edge, rows[joined], rows[joined], _GUIDE))
    for i in order:
        marks.append(Points(ranks[i], rows[i], style.plain(names[i]), size=5 if count <= 20 else 3))
        if count <= MOST_IN_DETAIL:
            ink = Ink(MUTED, algorithm=style.index(names[i]))
            marks.append(Text(ranks[i], rows[i], fixed_point(ranks[i], 2), ink, "middle", dy=-6.5))
    labels = [names[i] for i in order]
    panel = in_rows("Critical difference diagram", x_axis, labels, marks, _PITCH, about=style.about(labels))
    return _with_bars(panel, [rows[members] for members in drawn_groups]) if drawn_groups else panel


def _with_bars(panel: Panel, groups: Sequence[np.ndarray]) -> Panel:
    """Each group of rows gets an upright bar in a lane of its own, so that it can pass rows that it does not join."""
    marks: list[Mark] = [Intervals(0, lane, rows, rows, _GUIDE) for lane, rows in enumerate(groups, 1)]
    for lane, rows in enumerate(groups, 1):
        marks.append(Intervals(lane, lane, rows.min(), rows.max(), Ink(width=1.3, label="no difference shown")))
        marks.append(Points(lane, rows, Ink(), size=3.4))
    lanes = Axis(high=len(groups) + 1, hidden=True)
    bars = replace(
        panel,
        x=lanes,
        y=replace(panel.y, hidden=True),
        marks=tuple(marks),
        width=_LANE_WIDTH * lanes.high,
        height=height_for(plot_height(panel), lanes, panel.text_size),
        left=0.0,
        right=0.0,
    )
    return replace(panel, width=panel.width - bars.width, right=0.0, beside=(bars,))


def performance_profile(factors: np.ndarray, shares: np.ndarray, y: Axis, names: Sequence[str], style: Style) -> Panel:
    x = Axis("factor over the fastest algorithm", "log", 1, factors[-1], pad=0.02, grid=True)
    marks = [Line(factors, shares[i], style.ink(name), steps=True) for i, name in style.in_painting_order(names)]
    at = some_positions(factors)
    shown = shares[:, np.searchsorted(factors, at, side="right") - 1]
    values = {name: list(map(percent_with_decimal, shown[i].tolist())) for i, name in enumerate(names)}
    readout = readout_of(at, (f"within a factor of {number(factor)}" for factor in at.tolist()), values, style)
    return Panel("Performance profile", x, y, tuple(marks), readout=readout)
