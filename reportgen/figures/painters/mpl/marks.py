"""A panel's marks as artists. Only its curves are among the Axes' `lines`, and a key without data adds nothing."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.lines import Line2D
from matplotlib.transforms import Bbox, TransformedBbox

from reportgen.figures.layout.marks import place_marks
from reportgen.figures.layout.scales import placer
from reportgen.figures.layout.shapes import HALF_HEIGHT, Frame, Label
from reportgen.figures.painters.mpl.axes import ends
from reportgen.figures.painters.mpl.look import Look
from reportgen.figures.panel import (
    TEXT_SIZE,
    Axis,
    Band,
    Cells,
    Ink,
    Intervals,
    Line,
    Link,
    Numbers,
    Panel,
    Points,
    Rule,
    Text,
)
from reportgen.figures.style import MUTED
from reportgen.text.characters import printable

_MARKERS = {"dot": "o", "diamond": "D", "cross": "x", "up": "^", "down": "v", "left": "<", "right": ">"}
_ALIGNMENTS = {"start": "left", "middle": "center", "end": "right"}
_FAR = 20.0  # An infinite side lies this many lengths of the axis beyond it, so that wider limits do not reach it.
_OFF_SCALE_SIZE = 4.2
_ROOM_FOR_SYMBOLS = 0.03  # They are cut this share of the plot beyond its edge, so that those on the edge stay whole.
_ABOVE_GRID, _BELOW_USERS_LINES = 1.6, 2.0


def draw_marks(ax: Axes, panel: Panel, algorithms: Sequence[str], look: Look, size: tuple[float, float]) -> None:
    """The artists are added in the order of the algorithms, and painted in that of the marks.

    `size` is about that of the plot, in points.
    """
    marks = [(place, mark) for place, mark in enumerate(panel.marks) if not isinstance(mark, Link) and mark.ink.opacity]
    for place, mark in sorted(marks, key=lambda entry: entry[1].ink.algorithm or 0):
        zorder = _ABOVE_GRID + (_BELOW_USERS_LINES - _ABOVE_GRID) * place / len(panel.marks)
        match mark:
            case Line():
                _line(ax, mark, _name(mark.ink, algorithms), look, zorder)
            case Band():
                _band(ax, mark, panel, look, zorder)
            case Points():
                _points(ax, mark, panel, look, zorder)
            case Cells():
                _cells(ax, mark, panel, look, zorder)
            case Intervals():
                _intervals(ax, mark, panel, look, zorder)
            case Rule():
                _rule(ax, mark, look, zorder)
            case Text():
                _text(ax, mark, panel, look)
    _rule_texts(ax, panel, look, size)


def symbol_keywords(ink: Ink, symbol: str, size: float, look: Look) -> dict[str, Any]:
    """The keywords of a line that consists of markers."""
    size *= look.text_scale * (math.sqrt(0.5) if symbol == "diamond" else 1)  # A diamond is measured along its side.
    has_outline = symbol == "cross" or bool(ink.fill)
    return {
        "marker": _MARKERS[symbol],
        "markersize": size,
        "markerfacecolor": ink.fill or look.colour(ink),
        "markeredgecolor": look.colour(ink),
        "markeredgewidth": ink.width * look.line_scale if has_outline else 0,
        "alpha": ink.opacity,
    }


def _name(ink: Ink, algorithms: Sequence[str]) -> str:
    """A muted curve has no key, but can still be found by its name."""
    is_muted = ink.algorithm is not None and ink.colour == MUTED
    return ink.label or (algorithms[ink.algorithm or 0] if is_muted else "_nolegend_")


def _columns(*columns: Numbers) -> list[np.ndarray]:
    return list(np.broadcast_arrays(*(np.atleast_1d(np.asarray(column, float)) for column in columns)))


def _known(*columns: Numbers) -> np.ndarray:
    """The columns without the entries that have a NaN."""
    table = np.array(_columns(*columns))
    return np.asarray(table[:, ~np.isnan(table).any(axis=0)])


def _within_reach(values: np.ndarray, axis: Axis) -> np.ndarray:
    return np.asarray(np.clip(values, *ends(axis, _FAR)))


def _line(ax: Axes, mark: Line, name: str, look: Look, zorder: float) -> None:
    x, y = _columns(mark.x, mark.y)
    if not x.size:
        return
    steps: Any = "steps-post" if mark.steps else "default"
    line = Line2D(x, y, label=name, drawstyle=steps, marker="none", zorder=zorder, **look.pen(mark.ink))
    is_drawn = np.pad(np.isfinite(x) & np.isfinite(y), 1)
    if (is_alone := is_drawn[1:-1] & ~is_drawn[:-2] & ~is_drawn[2:]).any():
        line.set(marker="o", markersize=2.2 * line.get_linewidth(), markeredgewidth=0, markevery=is_alone.tolist())
    ax.add_line(line)


def _band(ax: Axes, mark: Band, panel: Panel, look: Look, zorder: float) -> None:
    x, low, high = _columns(mark.x, mark.low, mark.high)
    if x.size:
        low, high = _within_reach(low, panel.y), _within_reach(high, panel.y)
        ax.fill_between(x, low, high, step="post" if mark.steps else None, zorder=zorder, **look.brush(mark.ink))


def _points(ax: Axes, mark: Points, panel: Panel, look: Look, zorder: float) -> None:
    x, y = _known(mark.x, mark.y)
    across, up = (
        np.array([*map(placer(axis, 0, 1), values.tolist())]) for axis, values in ((panel.x, x), (panel.y, y))
    )
    up = 1 - up if panel.y.scale == "categories" else up
    beyond = [across < -1e-4, across > 1 + 1e-4, up > 1 + 1e-4, up < -1e-4]
    ways = np.select(beyond, ["left", "right", "up", "down"], "")
    x, y = np.clip(x, *ends(panel.x)), np.clip(y, *ends(panel.y))
    for way in sorted(set(ways.tolist())):
        keywords = symbol_keywords(mark.ink, way or mark.symbol, _OFF_SCALE_SIZE if way else mark.size, look)
        is_cross = keywords["marker"] == "x"
        points = ax.scatter(
            x[ways == way],
            y[ways == way],
            s=keywords["markersize"] ** 2,
            marker=keywords["marker"],
            color=keywords["markerfacecolor"],
            edgecolors=None if is_cross else keywords["markeredgecolor"],
            linewidths=keywords["markeredgewidth"],
            alpha=1.0 if way else keywords["alpha"],
            zorder=zorder,
            in_layout=False,
        )
        points.set_clip_box(TransformedBbox(Bbox.unit().padded(_ROOM_FOR_SYMBOLS), ax.transAxes))


def _cells(ax: Axes, mark: Cells, panel: Panel, look: Look, zorder: float) -> None:
    x0, x1, y0, y1 = _sides(mark, panel)
    if x0.size:
        corners = np.transpose([(x0, y0), (x1, y0), (x1, y1), (x0, y1)], (2, 0, 1))
        ax.add_collection(PolyCollection(list(corners), zorder=zorder, **look.brush(mark.ink)), autolim=False)


def _sides(mark: Cells | Intervals, panel: Panel) -> list[np.ndarray]:
    sides = _known(mark.x0, mark.x1, mark.y0, mark.y1)
    return [*_within_reach(sides[:2], panel.x), *_within_reach(sides[2:], panel.y)]


def _intervals(ax: Axes, mark: Intervals, panel: Panel, look: Look, zorder: float) -> None:
    x0, x1, y0, y1 = _sides(mark, panel)
    if not x0.size:
        return
    strokes, pen = np.transpose([(x0, y0), (x1, y1)], (2, 0, 1)), look.pen(mark.ink)
    ax.add_collection(LineCollection(list(strokes), zorder=zorder, **pen), autolim=False)
    if mark.cap:
        ax.scatter(
            np.append(x0, x1),
            np.append(y0, y1),
            s=(mark.cap * look.text_scale) ** 2,
            marker="|" if (y0 == y1).all() else "_",
            color=pen["color"],
            linewidths=pen["linewidth"],
            zorder=zorder,
        )


def _rule(ax: Axes, mark: Rule, look: Look, zorder: float) -> None:
    if not math.isfinite(mark.at):
        return
    if mark.axis == "y":
        stroke, transform = [(0.0, mark.at), (1.0, mark.at)], ax.get_yaxis_transform()
    else:
        stroke, transform = [(mark.at, 0.0), (mark.at, 1.0)], ax.get_xaxis_transform()
    rule = LineCollection([stroke], transform=transform, zorder=zorder, **look.pen(mark.ink))
    ax.add_collection(rule, autolim=False)


def _anchor(value: float, axis: Axis, runs_down: bool = False) -> tuple[float, str]:
    """A text's coordinate and its system. One beyond the axis stays at the edge, whatever the limits become."""
    share = placer(axis, *((1, 0) if runs_down else (0, 1)))(value)
    return (value, "data") if 0 <= share <= 1 else (float(share > 1), "axes fraction")


def _text(ax: Axes, mark: Text, panel: Panel, look: Look) -> None:
    if math.isnan(mark.x + mark.y):
        return
    x, x_system = _anchor(float(mark.x), panel.x)
    y, y_system = _anchor(float(mark.y), panel.y, panel.y.scale == "categories")
    is_on_a_cell = x_system == "data" and panel.y.hidden and any(isinstance(each, Cells) for each in panel.marks)
    colour = mark.ink.colour if is_on_a_cell else look.colour(mark.ink)
    offset = (mark.dx, -mark.dy)
    _annotate(ax, mark.text, (x, y), (x_system, y_system), offset, _ALIGNMENTS[mark.anchor], colour, look)


def _annotate(
    ax: Axes,
    text: str,
    at: tuple[float, float],
    systems: Any,
    offset: tuple[float, float],
    alignment: str,
    colour: Any,
    look: Look,
) -> None:
    """The text is centred on `at`, and then moved right and up by `offset`, in a panel's points."""
    right, up = offset[0] * look.text_scale * look.font_width, (offset[1] - HALF_HEIGHT * TEXT_SIZE) * look.text_scale
    note = ax.annotate(
        "", at, (right, up), systems, "offset points", annotation_clip=True, ha=alignment, va="baseline", color=colour
    )
    look.write(note, printable(text))


def _rule_texts(ax: Axes, panel: Panel, look: Look, size: tuple[float, float]) -> None:
    """Each text stands where the report's layout finds the fewest curves."""
    rules = [mark for mark in panel.marks if isinstance(mark, Rule) and mark.text and not math.isnan(mark.at)]
    if not rules:
        return
    width, height = (length / look.text_scale for length in size)
    frame = Frame(
        left=0.0,
        right=width,
        top=0.0,
        bottom=height,
        panel_left=0.0,
        panel_right=width,
        panel_top=0.0,
        x=placer(panel.x, 0, width),
        y=placer(panel.y, height, 0),
        text_size=TEXT_SIZE,
    )
    for rule, label in zip(rules, place_marks(panel.marks, frame)[-len(rules) :], strict=True):
        assert isinstance(label, Label)
        middle = label.y - HALF_HEIGHT * TEXT_SIZE
        if rule.axis == "y":
            before, after = label.x, width - label.x - look.width(label.text, TEXT_SIZE)
            alignment, x, dx = (
                ("left", 0.0, 3) if before < 4 else ("right", 1.0, -3) if after < 4 else ("center", 0.5, 0)
            )
            y, system = _anchor(rule.at, panel.y)
            at, systems = (x, y), ("axes fraction", system)
            offset = (float(dx), frame.nearest(0, frame.y(rule.at))[1] - middle)
        else:
            x, system = _anchor(rule.at, panel.x)
            alignment, at, systems = "left", (x, 1 - middle / height), (system, "axes fraction")
            offset = (label.x - frame.nearest(frame.x(rule.at), 0)[0], 0.0)
        _annotate(ax, label.text, at, systems, offset, alignment, look.colour(rule.ink), look)
