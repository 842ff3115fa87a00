"""From a panel to positioned paths and text: margins, axes, marks and legend."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

from reportgen.figures.layout.legend import legend
from reportgen.figures.layout.lettering import distinct_labels, shorten, text_width
from reportgen.figures.layout.marks import place_marks
from reportgen.figures.layout.scales import placer
from reportgen.figures.layout.shapes import HALF_HEIGHT, Frame, Item, Label, Point, Shape, label_within
from reportgen.figures.layout.ticks import Ticks, numeric_ticks
from reportgen.figures.panel import RIGHT, TOP, Axis, Ink, Panel

_TICK = 2.5
_GAP = 4.5
_AXIS = Ink("#444444", 0.5)
_GRID = Ink("#ebebeb", 0.5)


@dataclass(frozen=True, kw_only=True)
class Drawing:
    """All that a writer needs, in the order of painting."""

    title: str
    width: float
    height: float
    items: tuple[Item, ...]


def layout(panel: Panel) -> Drawing:
    items: list[Item] = []
    width, lefts = 0.0, []
    parts = (panel, *panel.beside)
    for part in parts:
        frame, across, up = _frame_and_ticks(part, width)
        items += _grid(part, frame, across, up)
        items += place_marks(part.marks, frame)
        items += (*_x_axis(part.x, frame, across), *_y_axis(part, frame, up))
        width += part.width
        lefts.append(frame.left)
    height = max(part.height for part in parts)
    keys, legend_height = legend(panel, lefts[0], width, height)
    painted = (item for item in items + keys if not isinstance(item, Shape) or item.paths)
    return Drawing(title=panel.title, width=width, height=height + legend_height, items=tuple(painted))


def height_for(plot: float, x: Axis, size: float) -> float:
    """The height of a panel whose plot is this high."""
    return TOP + plot + (2.0 if x.hidden else _GAP + size + 1 + _label_room(x, size))


def _label_room(axis: Axis, size: float) -> float:
    return size + 4 if axis.label else 0.0


def _frame_and_ticks(panel: Panel, start: float) -> tuple[Frame, Ticks, Ticks]:
    size, x, y = panel.text_size, panel.x, panel.y
    bottom = TOP + panel.height - height_for(0, x, size)
    beside = _GAP + 1 + _label_room(y, size)
    up = _ticks(y, bottom - TOP, size, across=False, room=(panel.left or 0.4 * panel.width) - beside)
    needed = 2.0 if y.hidden else beside + _widest_label(up, size)
    left = start + (needed if panel.left is None else panel.left)
    right = start + panel.width - (RIGHT if panel.right is None else panel.right)
    across = _ticks(
        x, right - left, size, across=True, room=max((right - left) / max(len(x.categories), 1) - 2, 3 * size)
    )
    ends = (TOP, bottom) if y.scale == "categories" else (bottom, TOP)
    frame = Frame(
        left=left,
        right=right,
        top=TOP,
        bottom=bottom,
        panel_left=start,
        panel_right=start + panel.width,
        x=placer(x, left, right),
        y=placer(y, *ends),
        text_size=size,
    )
    return frame, across, up


def _widest_label(ticks: Ticks, size: float) -> float:
    return max((text_width(label, size) for label in ticks.labels), default=0.0)


def _ticks(axis: Axis, length: float, size: float, *, across: bool, room: float) -> Ticks:
    """The axis's ticks, with the names of categories no wider than `room`."""
    if axis.hidden:
        return Ticks()
    if axis.scale != "categories":
        return numeric_ticks(axis, length, size, across)
    ticks = Ticks(values=tuple(range(len(axis.categories))), labels=tuple(distinct_labels(axis.categories, room, size)))
    needed = _widest_label(ticks, size) + 1.9 if across else size - 0.01
    least = math.ceil(needed * len(axis.categories) / length)
    stride = max(least, 1) if least <= 2 else 5 * math.ceil(least / 5)
    kept = slice(stride - 1, None, stride)
    return replace(ticks, values=ticks.values[kept], labels=ticks.labels[kept])


def _grid(panel: Panel, frame: Frame, across: Ticks, up: Ticks) -> Iterator[Shape]:
    lines = [[(x, frame.top), (x, frame.bottom)] for x in map(frame.x, across.values) if panel.x.grid]
    lines += [[(frame.left, y), (frame.right, y)] for y in map(frame.y, up.values) if panel.y.grid]
    yield Shape(lines, _GRID)


def _tick_lengths(ticks: Ticks) -> list[tuple[float, float]]:
    return [(value, _TICK) for value in ticks.values] + [(value, _TICK / 2) for value in ticks.minor]


def _title(axis: Axis, ticks: Ticks, room: float, size: float) -> str:
    """The axis's label, shortened but still legible, with the whole of what the ticks add to it."""
    return shorten(axis.label, max(room - text_width(ticks.suffix, size), 5 * size), size) + ticks.suffix


def _x_axis(axis: Axis, frame: Frame, ticks: Ticks) -> Iterator[Item]:
    if axis.hidden:
        return
    size, y = frame.text_size, frame.bottom
    if axis.scale != "categories":
        marks = [[(frame.x(value), y), (frame.x(value), y + length)] for value, length in _tick_lengths(ticks)]
        yield Shape([[(frame.left, y), (frame.right, y)], *marks], _AXIS)
    for value, label in zip(ticks.values, ticks.labels, strict=True):
        yield label_within(frame, frame.x(value), y + _GAP + size / 2, label, "middle", Ink())
    if axis.label:
        title = _title(axis, ticks, frame.panel_right - frame.panel_left, size)
        yield label_within(frame, (frame.left + frame.right) / 2, y + _GAP + 1.5 * size + 3, title, "middle", Ink())


def _y_axis(panel: Panel, frame: Frame, ticks: Ticks) -> Iterator[Item]:
    axis, size, x = panel.y, frame.text_size, frame.left
    if axis.hidden:
        return
    if axis.scale != "categories":
        spine: list[Point] = [(x, frame.top), (x, frame.bottom)]
        marks = [[(x - length, frame.y(value)), (x, frame.y(value))] for value, length in _tick_lengths(ticks)]
        yield Shape([spine, *marks], _AXIS)
    for value, label in zip(ticks.values, ticks.labels, strict=True):
        yield Label(x=x - _GAP, y=frame.y(value) + HALF_HEIGHT * size, text=label, size=size, anchor="end")
    if axis.label:
        room = panel.height - 2 - _label_room(panel.x, size)
        title = _title(axis, ticks, room, size)
        fitted = min(size, math.floor(10 * room / text_width(title, 1)) / 10)
        middle = max((frame.top + frame.bottom) / 2, text_width(title, fitted) / 2 + 1)
        baseline = max(x - _GAP - _widest_label(ticks, size) - 5, frame.panel_left + size)
        yield Label(x=baseline, y=middle, text=title, size=fitted, anchor="middle", upright=True)
