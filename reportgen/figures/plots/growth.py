"""Times against the size of a problem, and against the number of instances solved."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from reportgen.figures.panel import WHITE, Axis, Ink, Line, Mark, Panel, Points, Rule
from reportgen.figures.plots.axes import value_axis
from reportgen.figures.plots.readouts import readout_of, some_positions
from reportgen.figures.style import MUTED, REFERENCE, Style
from reportgen.model.overall import Cactus, ScalingFamily
from reportgen.text.numbers import number, percent

_MOST_DOTS, _MOST_TICKS = 30, 8
_MOST_CORNERS = 400
_LANE = 0.16  # The height of the lane for infinite times, as a share of the others' span.
_SHIFT = 0.055  # From one triangle in that lane to the next, as a share of the x axis.


def scaling_curves(
    title: str, family: ScalingFamily, x_label: str, y_label: str, never: str, names: Sequence[str], style: Style
) -> Panel:
    """Infinite times stand side by side in a lane above all others. The legend calls them `never`."""
    sizes, is_infinite = family.sizes.astype(float), np.isinf(family.times)
    x = Axis(x_label, "log", sizes[0], sizes[-1], pad=0.12, whole=True, grid=True)
    x = replace(x, ticks=tuple(sizes.tolist())) if len(sizes) <= _MOST_TICKS else x
    y = _time_axis(family.times, y_label)
    marks: list[Mark] = []
    for i, name in style.in_painting_order(names):
        times = np.where(is_infinite[i], np.nan, family.times[i])
        marks.append(Line(sizes, times, style.ink(name)))
        if name not in style.muted and len(sizes) <= _MOST_DOTS:
            marks.append(Points(sizes, np.where(family.shares[i] == 1, times, np.nan), style.plain(name), size=3.4))
            hollow = style.plain(name, fill=WHITE, width=0.8)
            marks.append(Points(sizes, np.where(family.shares[i] < 1, times, np.nan), hollow, size=3.8))
    if (np.isfinite(family.times) & (family.shares < 1)).any():
        marks.append(Points((), (), Ink(MUTED, 0.8, fill=WHITE, label="some runs do not get there"), size=3.8))
    if is_infinite.any():
        y = _in_whole_decades(y)
        marks += _lane(family, y, never, names, style)
        y = replace(y, high=_above(y, 2 * _LANE - y.pad))
    values = {name: list(map(_time_with_share, family.times[i], family.shares[i])) for i, name in enumerate(names)}
    readout = readout_of(sizes, (f"{x_label} {size:,}" for size in family.sizes.tolist()), values, style)
    return Panel(title, x, y, tuple(marks), readout=readout)


def _time_axis(times: np.ndarray, label: str) -> Axis:
    """Logarithmic, and at least a decade high, unless a time is zero."""
    axis = value_axis(times, label, log_from=1)
    if axis.scale != "log":
        return axis
    widening = max(10 * axis.low / axis.high, 1) ** 0.5
    return replace(axis, low=axis.low / widening, high=axis.high * widening, whole=False)


def _in_whole_decades(axis: Axis) -> Axis:
    """The axis with two or more powers of ten as its only ticks, so that none can stand beside the lane."""
    if axis.scale != "log":
        return replace(axis, ticks=(axis.low, float(f"{axis.high:.3g}")))
    first, last = math.ceil(math.log10(axis.low)), math.floor(math.log10(axis.high))
    if first >= last:
        is_nearer_below = axis.low / 10.0 ** (last - 1) < 10.0 ** (last + 1) / axis.high
        first, last = (last - 1, last) if is_nearer_below else (last, last + 1)
    ticks = tuple(float(f"1e{exponent}") for exponent in range(first, last + 1))
    return replace(axis, low=min(axis.low, ticks[0]), high=max(axis.high, ticks[-1]), ticks=ticks)


def _above(axis: Axis, share: float) -> float:
    """The value that lies this share of the axis's span beyond its end."""
    if axis.scale == "linear":
        return axis.high + share * ((axis.high - axis.low) or 1)
    return float(axis.high * (axis.high / (axis.low or axis.threshold)) ** share)


def _lane(family: ScalingFamily, y: Axis, never: str, names: Sequence[str], style: Style) -> list[Mark]:
    sizes = family.sizes.astype(float)
    in_colour = [(i, name) for i, name in style.in_order(names) if name not in style.muted]
    is_infinite = np.isinf(family.times[[i for i, _ in in_colour]])
    offsets = is_infinite.cumsum(axis=0) - (is_infinite.sum(axis=0) + 1) / 2
    shift = min(_SHIFT, 0.23 / max(is_infinite.sum(axis=0).max(), 1))
    at = np.where(is_infinite, sizes * (sizes[-1] / sizes[0]) ** (shift * offsets), np.nan)
    height = _above(y, 1.35 * _LANE)
    return [
        Rule("y", _above(y, 0.6 * _LANE), REFERENCE),
        *(Points(own, height, style.plain(name), "up", 3.8) for own, (_, name) in zip(at, in_colour, strict=True)),
        Points((), (), Ink(MUTED, label=never), "up", 3.8),
    ]


def _time_with_share(time: float, share: float) -> str:
    if np.isnan(time):
        return ""
    return number(time, 3) if share == 1 else f"{number(time, 3)} ({percent(share)} of runs)"


def cactus_curves(cactus: Cactus, unit: str, names: Sequence[str], style: Style) -> Panel:
    x = Axis("instances solved", "linear", 0, cactus.instances, pad=0.02, whole=True, grid=True)
    y = _time_axis(np.concatenate([*cactus.times, cactus.limits[:1]]), f"{unit} for each instance")
    marks: list[Mark] = []
    if cactus.limits:
        marks.append(Rule("y", cactus.limits[0], REFERENCE, "limit" if len(cactus.limits) == 1 else "shortest limit"))
    for i, name in style.in_painting_order(names):
        kept = _corners_to_draw(cactus.solved[i], cactus.times[i])
        solved, times = cactus.solved[i][kept], cactus.times[i][kept]
        marks.append(Line(solved, times, style.ink(name)))
        if name not in style.muted:
            dotted = slice(None) if len(solved) <= _MOST_DOTS else slice(-1, None)
            marks.append(Points(solved[dotted], times[dotted], style.plain(name)))
    at = some_positions(np.arange(1.0, cactus.instances + 1))
    values = {
        name: [number(time, 3) for time in np.append(times, np.inf)[np.searchsorted(solved, at)].tolist()]
        for name, times, solved in zip(names, cactus.times, cactus.solved, strict=True)
    }
    readout = readout_of(at, (f"to solve {number(count)}" for count in at.tolist()), values, style)
    return Panel("Cactus plot", x, y, tuple(marks), readout=readout)


def _corners_to_draw(solved: np.ndarray, times: np.ndarray) -> np.ndarray:
    """All, or of very many the first and last in each small cell of the plot."""
    if len(solved) <= _MOST_CORNERS:
        return np.arange(len(solved))
    logarithms = np.log(np.maximum(times, times[1]))
    way = solved / solved[-1] + (logarithms - logarithms[0]) / (logarithms[-1] - logarithms[0])
    changes = np.flatnonzero(np.diff(np.floor(way * _MOST_CORNERS / 4)))
    return np.unique([0, *changes, *(changes + 1), len(solved) - 1])
