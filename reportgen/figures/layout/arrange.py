"""From a panel to positioned paths and text: margins, axes, marks and legend."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace

from reportgen.figures.layout.legend import legend, legend_height
from reportgen.figures.layout.lettering import distinct_labels, shorten, text_width
from reportgen.figures.layout.marks import place_marks
from reportgen.figures.layout.scales import placer, remembering_placer
from reportgen.figures.layout.shapes import (
    HALF_HEIGHT,
    Frame,
    Item,
    Label,
    PlacedReadout,
    Point,
    Shape,
    label_within,
    rectangle,
)
from reportgen.figures.layout.ticks import Ticks, numeric_ticks
from reportgen.figures.panel import AXIS_GREY, GRID_GREY, RIGHT, TOP, Axis, Ink, Panel

_TICK = 2.5
_GAP = 4.5
_TEXT, _NO_TICKS = Ink(), Ticks()
_AXIS = Ink(AXIS_GREY, 0.5)
_GRID = Ink(GRID_GREY, 0.5)


@dataclass(frozen=True, kw_only=True)
class Row:
    """A row of plots or a legend. `strip` is that of its panel."""

    top: float
    height: float
    items: tuple[Item, ...]
    strip: tuple[int, ...] = ()

    @property
    def bottom(self) -> float:
        return self.top + self.height


@dataclass(frozen=True, kw_only=True)
class Drawing:
    """All that a writer needs, in the order of painting."""

    title: str
    width: float
    rows: tuple[Row, ...]

    @property
    def height(self) -> float:
        return self.rows[-1].bottom

    @property
    def items(self) -> list[Item]:
        return [item for row in self.rows for item in row.items]


def layout(panel: Panel) -> Drawing:
    width, left = _width_and_margin(panel)
    rows = [_legend_row([panel], left, width, 0.0)] if panel.below else []
    for row in (panel, *panel.below):
        rows.append(_plot_row(row, rows[-1].bottom if rows else 0.0, width))
    rows.append(_legend_row(_sharing_last_legend(panel), left, width, rows[-1].bottom))
    return Drawing(title=panel.title, width=width, rows=tuple(rows))


def width_of(panel: Panel) -> float:
    """The width of its drawing, which is that of its widest row."""
    return max(sum(part.width for part in row.row) for row in (panel, *panel.below))


def height_of(panel: Panel) -> float:
    """The height of its drawing, found without placing the marks."""
    width, left = _width_and_margin(panel)
    legends = [[panel], _sharing_last_legend(panel)] if panel.below else [[panel]]
    plots = sum(max(part.height for part in row.row) for row in (panel, *panel.below))
    return plots + sum(legend_height(rows, left, width) for rows in legends)


def _width_and_margin(panel: Panel) -> tuple[float, float]:
    return width_of(panel), _upright_axis(panel, 0)[1] if panel.left is None else panel.left


def _sharing_last_legend(panel: Panel) -> list[Panel]:
    return [row for row in panel.below if not row.legend_beside] if panel.below else [panel]


def _legend_row(panels: Sequence[Panel], left: float, width: float, top: float) -> Row:
    keys, height = legend(panels, left, width, top)
    return Row(top=top, height=height, items=_with_content(keys))


def _plot_row(panel: Panel, top: float, width: float) -> Row:
    items: list[Item] = []
    start = 0.0
    for part in panel.row:
        frame, across, up = _frame_and_ticks(part, start, top)
        items += _grid(part, frame, across, up)
        items += place_marks(part.marks, frame)
        items += (*_x_axis(part.x, frame, across), *_y_axis(part, frame, up))
        if part.readout:
            corners = rectangle(frame.left, frame.right, frame.top, frame.bottom)
            x = [frame.nearest(x, top)[0] for x in map(frame.x, part.readout.x)]
            items.append(PlacedReadout(corners=corners, x=x, readout=part.readout))
        start += part.width
    if panel.legend_beside:
        items += legend([panel], start + 4, width, top + panel.top, in_a_column=True)[0]
    return Row(top=top, height=max(part.height for part in panel.row), items=_with_content(items), strip=panel.strip)


def _with_content(items: Sequence[Item]) -> tuple[Item, ...]:
    return tuple(item for item in items if not isinstance(item, Shape) or item.paths)


def height_for(plot: float, x: Axis, size: float) -> float:
    """The height of a panel whose plot is this high."""
    return TOP + plot + bottom_margin(x, size)


def plot_height(panel: Panel) -> float:
    """The height of a panel's own plot, without its margins."""
    return panel.height - panel.top - _margin_underneath(panel)


def bottom_margin(x: Axis, size: float) -> float:
    """The room that the axis takes under its plot, unless its names are upright."""
    if x.hidden:
        return 2.0
    return _GAP + (size + 1) * (2 if x.names == "staggered" else 1) + _label_room(x, size)


def _label_room(axis: Axis, size: float) -> float:
    return size + 4 if axis.label else 0.0


def _margin_underneath(panel: Panel) -> float:
    return bottom_margin(panel.x, panel.text_size) if panel.bottom is None else panel.bottom


def _upright_axis(panel: Panel, panel_top: float) -> tuple[Ticks, float]:
    """Its ticks, and the margin on the plot's left."""
    size, y = panel.text_size, panel.y
    top, bottom = panel_top + panel.top, panel_top + panel.height - _margin_underneath(panel)
    beside = _GAP + 1 + _label_room(y, size)
    ticks = _ticks(y, bottom - top, size, across=False, room=(panel.left or 0.4 * panel.width) - beside)
    if panel.left is not None:
        return ticks, panel.left
    return ticks, 2.0 if y.hidden else beside + _widest_label(ticks, size)


def _frame_and_ticks(panel: Panel, start: float, panel_top: float) -> tuple[Frame, Ticks, Ticks]:
    size, x, y = panel.text_size, panel.x, panel.y
    underneath = _margin_underneath(panel)
    top, bottom = panel_top + panel.top, panel_top + panel.height - underneath
    up, margin = _upright_axis(panel, panel_top)
    left = start + margin
    right = start + panel.width - (RIGHT if panel.right is None else panel.right)
    column = (right - left) / max(len(x.categories), 1)
    room = {"level": max(column - 2, 3 * size), "staggered": 2 * column - 2, "upright": underneath - _GAP}[x.names]
    across = _ticks(x, right - left, size, across=True, room=room)
    ends = (top, bottom) if y.scale == "categories" else (bottom, top)
    frame = Frame(
        left=left,
        right=right,
        top=top,
        bottom=bottom,
        panel_left=start,
        panel_right=start + panel.width,
        panel_top=panel_top,
        x=remembering_placer(x, left, right),
        y=placer(y, *ends),
        text_size=size,
    )
    return frame, across, up


def _widest_label(ticks: Ticks, size: float) -> float:
    return max((text_width(label, size) for label in ticks.labels), default=0.0)


def _ticks(axis: Axis, length: float, size: float, *, across: bool, room: float) -> Ticks:
    """The axis's ticks, with the names of categories no wider than `room`."""
    if axis.hidden and not axis.grid:
        return _NO_TICKS
    if axis.scale != "categories":
        return numeric_ticks(axis, length, size, across)
    ticks = Ticks(values=tuple(range(len(axis.categories))), labels=tuple(distinct_labels(axis.categories, room, size)))
    needed = _widest_label(ticks, size) + 1.9 if across and axis.names != "upright" else size - 0.01
    if axis.names == "staggered":
        needed /= 2
    least = math.ceil(needed * len(axis.categories) / length)
    stride = max(least, 1) if least <= 2 else 5 * math.ceil(least / 5)
    kept = slice(stride - 1, None, stride)
    return replace(ticks, values=ticks.values[kept], labels=ticks.labels[kept])


def _grid(panel: Panel, frame: Frame, across: Ticks, up: Ticks) -> Iterator[Shape]:
    lines = [[(x, frame.top), (x, frame.bottom)] for x in map(frame.x, across.values if panel.x.grid else ())]
    lines += [[(frame.left, y), (frame.right, y)] for y in map(frame.y, up.values if panel.y.grid else ())]
    if lines:
        yield Shape(lines, _GRID)


def _tick_lengths(ticks: Ticks, place: Callable[[float], float]) -> list[tuple[float, float]]:
    return [(place(value), _TICK) for value in ticks.values] + [(place(value), _TICK / 2) for value in ticks.minor]


def _title(axis: Axis, ticks: Ticks, room: float, size: float) -> str:
    """The axis's label, shortened but still legible, with the whole of what the ticks add to it."""
    return shorten(axis.label, max(room - text_width(ticks.suffix, size), 5 * size), size) + ticks.suffix


def _tick_ink(axis: Axis, value: float) -> Ink:
    if not axis.about:
        return _TEXT
    algorithm, rival, *_ = (*axis.about[int(value)], None, None)
    return Ink(algorithm=algorithm, rival=rival)


def _x_axis(axis: Axis, frame: Frame, ticks: Ticks) -> Iterator[Item]:
    if axis.hidden:
        return
    size, y = frame.text_size, frame.bottom
    if axis.scale != "categories":
        marks = [[(x, y), (x, y + length)] for x, length in _tick_lengths(ticks, frame.x)]
        yield Shape([[(frame.left, y), (frame.right, y)], *marks], _AXIS)
    for value, label in zip(ticks.values, ticks.labels, strict=True):
        x, ink = frame.x(value), _tick_ink(axis, value)
        if axis.names == "upright":
            yield Label(x=x + HALF_HEIGHT * size, y=y + 3, text=label, size=size, anchor="end", ink=ink, upright=True)
        else:
            lower = size + 1 if axis.names == "staggered" and value % 2 else 0
            yield label_within(frame, x, y + _GAP + size / 2 + lower, label, "middle", ink)
    if axis.label:
        title = _title(axis, ticks, frame.panel_right - frame.panel_left, size)
        yield label_within(frame, (frame.left + frame.right) / 2, y + _GAP + 1.5 * size + 3, title, "middle", _TEXT)


def _y_axis(panel: Panel, frame: Frame, ticks: Ticks) -> Iterator[Item]:
    axis, size, x = panel.y, frame.text_size, frame.left
    if axis.hidden:
        return
    if axis.scale != "categories":
        spine: list[Point] = [(x, frame.top), (x, frame.bottom)]
        marks = [[(x - length, y), (x, y)] for y, length in _tick_lengths(ticks, frame.y)]
        yield Shape([spine, *marks], _AXIS)
    for value, label in zip(ticks.values, ticks.labels, strict=True):
        y = frame.y(value) + HALF_HEIGHT * size
        yield Label(x=x - _GAP, y=y, text=label, size=size, anchor="end", ink=_tick_ink(axis, value))
    if axis.label:
        room = panel.height - 2 - _label_room(panel.x, size)
        title = _title(axis, ticks, room, size)
        fitted = min(size, math.floor(10 * room / text_width(title, 1)) / 10)
        middle = max((frame.top + frame.bottom) / 2, frame.panel_top + text_width(title, fitted) / 2 + 1)
        baseline = max(x - _GAP - _widest_label(ticks, size) - 5, frame.panel_left + size)
        yield Label(x=baseline, y=middle, text=title, size=fitted, anchor="middle", upright=True)
