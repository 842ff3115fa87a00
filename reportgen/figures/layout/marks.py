"""From a panel's marks to paths and text, cut to the frame."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import groupby, pairwise

import numpy as np

from reportgen.figures.layout.lettering import text_width
from reportgen.figures.layout.shapes import Frame, Item, Label, Point, Region, Shape, label_within, rectangle, symbols
from reportgen.figures.panel import Band, Cells, Ink, Intervals, Line, Link, Mark, Numbers, Points, Rule, Text

_ARROWS = {"left": "←", "right": "→", "up": "↑", "down": "↓"}


def place_marks(marks: Sequence[Mark], frame: Frame) -> list[Item]:
    """The marks, cut to the frame. The text of rules comes last, so that it can keep clear of the curves."""
    items = [item for mark in marks for item in _items(mark, frame)]
    rules = [mark for mark in marks if isinstance(mark, Rule) and mark.text and not math.isnan(mark.at)]
    if not rules:
        return items
    curves = [path for item in items if isinstance(item, Shape) and item.kind == "line" for path in item.paths]
    return items + [_rule_text(rule, frame, curves) for rule in rules]


def _items(mark: Mark, frame: Frame) -> Iterator[Item]:
    match mark:
        case Line():
            yield from _line(mark, frame)
        case Band():
            yield Shape(list(_band(mark, frame)), mark.ink, "area")
        case Points():
            yield from _points(mark, frame)
        case Cells():
            yield Shape(list(_cells(mark, frame)), mark.ink, "area")
        case Intervals():
            yield Shape(list(_intervals(mark, frame)), mark.ink)
        case Rule() if frame.holds(*(start := _rule_start(mark, frame))):
            yield Shape([[start, (frame.right, start[1]) if mark.axis == "y" else (start[0], frame.bottom)]], mark.ink)
        case Text() if not math.isnan(mark.x + mark.y):
            x, y = frame.nearest(frame.x(mark.x), frame.y(mark.y))
            yield label_within(frame, x + mark.dx, y + mark.dy, mark.text, mark.anchor, mark.ink)
        case Link():
            for a, b in _spans(mark, frame):
                (x0, y0), (x1, y1) = frame.nearest(*a), frame.nearest(*b)
                x0 = frame.panel_left if math.isinf(mark.x0) else x0
                yield Region(corners=rectangle(x0, x1, y0, y1), problem=mark.problem, title=mark.title)


def _columns(*coordinates: Numbers) -> list[list[float]]:
    """Lists of one length, in which single numbers are repeated."""
    columns, size = [], 1
    for each in coordinates:
        column = float(each) if isinstance(each, (float, int)) else np.asarray(each, float).tolist()
        size = size if isinstance(column, float) else len(column)
        columns.append(column)
    return [[column] * size if isinstance(column, float) else column for column in columns]


def _placed(xs: Sequence[float], ys: Sequence[float], frame: Frame) -> list[Point]:
    return list(zip(map(frame.x, xs), map(frame.y, ys), strict=True))


def _unbroken(columns: Sequence[list[float]], is_usable: Callable[[float], bool]) -> Iterator[slice]:
    """Each stretch of entries whose coordinates are all usable, as finite ones always are."""
    if columns[0] and math.isfinite(sum(map(sum, columns))):
        yield slice(0, len(columns[0]))
        return
    start = 0
    for kept, entries in groupby(map(all, zip(*(map(is_usable, column) for column in columns), strict=True))):
        end = start + len(list(entries))
        if kept:
            yield slice(start, end)
        start = end


def _spans(mark: Cells | Intervals | Link, frame: Frame) -> Iterator[tuple[Point, Point]]:
    for x0, x1, y0, y1 in zip(*_columns(mark.x0, mark.x1, mark.y0, mark.y1), strict=True):
        if not (math.isnan(x0) or math.isnan(x1) or math.isnan(y0) or math.isnan(y1)):
            yield (frame.x(x0), frame.y(y0)), (frame.x(x1), frame.y(y1))


def _cells(mark: Cells, frame: Frame) -> Iterator[list[Point]]:
    for (x0, y0), (x1, y1) in _spans(mark, frame):
        is_beside = (x0 > frame.right and x1 > frame.right) or (x0 < frame.left and x1 < frame.left)
        is_above_or_below = (y0 < frame.top and y1 < frame.top) or (y0 > frame.bottom and y1 > frame.bottom)
        if not is_beside and not is_above_or_below:
            (x0, y0), (x1, y1) = frame.nearest(x0, y0), frame.nearest(x1, y1)
            yield rectangle(x0, x1, y0, y1)


def _as_steps(points: list[Point]) -> list[Point]:
    return points[:1] + [corner for (_, y), after in pairwise(points) for corner in ((after[0], y), after)]


def _split_at_frame(points: list[Point], frame: Frame) -> list[Point]:
    """The path with a corner added wherever it crosses the line of one of the frame's sides."""
    left, right, top, bottom = frame.left, frame.right, frame.top, frame.bottom
    corners = points[:1]
    for (x0, y0), (x1, y1) in pairwise(points):
        if not (left <= x0 <= right and left <= x1 <= right and top <= y0 <= bottom and top <= y1 <= bottom):
            shares = [(x - x0) / (x1 - x0) for x in (left, right) if (x0 - x) * (x1 - x) < 0]
            shares += [(y - y0) / (y1 - y0) for y in (top, bottom) if (y0 - y) * (y1 - y) < 0]
            corners += [(x0 + share * (x1 - x0), y0 + share * (y1 - y0)) for share in sorted(shares)]
        corners.append((x1, y1))
    return corners


def _lies_inside(points: list[Point], frame: Frame) -> bool:
    xs, ys = zip(*points, strict=True)
    return frame.holds(min(xs), min(ys)) and frame.holds(max(xs), max(ys))


def _clip(points: list[Point], frame: Frame) -> list[list[Point]]:
    if _lies_inside(points, frame):
        return [points]
    pieces = groupby(_split_at_frame(points, frame), lambda point: frame.holds(*point))
    return [list(piece) for held, piece in pieces if held]


def _line(mark: Line, frame: Frame) -> Iterator[Shape]:
    paths, alone = [], []
    xs, ys = _columns(mark.x, mark.y)
    for stretch in _unbroken((xs, ys), math.isfinite):
        points = _placed(xs[stretch], ys[stretch], frame)
        if len(points) > 1:
            paths += _clip(_as_steps(points) if mark.steps else points, frame)
        elif frame.holds(*points[0]):
            alone += points
    yield Shape([path for path in paths if len(path) > 1], mark.ink)
    if alone:
        yield from symbols(alone, mark.ink, "dot", 2.2 * mark.ink.width)


def _band(mark: Band, frame: Frame) -> Iterator[list[Point]]:
    xs, lows, highs = _columns(mark.x, mark.low, mark.high)
    for stretch in _unbroken((xs, lows, highs), lambda value: not math.isnan(value)):
        if stretch.stop - stretch.start > 1:
            sides = [_placed(xs[stretch], side[stretch], frame) for side in (lows, highs)]
            low, high = map(_as_steps, sides) if mark.steps else sides
            outline = low + high[::-1]
            yield (
                outline
                if _lies_inside(outline, frame)
                else [frame.nearest(*each) for each in _split_at_frame(outline, frame)]
            )


def _points(mark: Points, frame: Frame) -> Iterator[Shape]:
    groups: dict[str, list[Point]] = {}
    xs, ys = _columns(mark.x, mark.y)
    for x, y in _placed(xs, ys, frame):
        if frame.holds(x, y):
            groups.setdefault("", []).append((x, y))
        elif not math.isnan(x + y):
            groups.setdefault(frame.direction_of(x, y), []).append(frame.nearest(x, y))
    for direction, points in groups.items():
        ink, size = (replace(mark.ink, opacity=1.0), 4.2) if direction else (mark.ink, mark.size)
        yield from symbols(points, ink, direction or mark.symbol, size)


def _intervals(mark: Intervals, frame: Frame) -> Iterator[list[Point]]:
    for a, b in _spans(mark, frame):
        yield from (path for path in _clip([a, b], frame) if len(path) > 1)
        if mark.cap and (length := math.dist(a, b)):
            u, v = (b[1] - a[1]) * mark.cap / 2 / length, (a[0] - b[0]) * mark.cap / 2 / length
            yield from ([(x - u, y - v), (x + u, y + v)] for x, y in (a, b) if frame.holds(x, y))


def _rule_start(rule: Rule, frame: Frame) -> Point:
    return (frame.left, frame.y(rule.at)) if rule.axis == "y" else (frame.x(rule.at), frame.top)


def _rule_text(rule: Rule, frame: Frame, curves: list[Sequence[Point]]) -> Label:
    """The text beside the rule, at the first of a few places that the fewest curves pass."""
    start, level = _rule_start(rule, frame), rule.axis == "y"
    text = rule.text if frame.holds(*start) else f"{rule.text} {_ARROWS[frame.direction_of(*start)]}"
    x, y = frame.nearest(*start)
    width, rise = text_width(text, frame.text_size), 0.75 * frame.text_size
    first, last = frame.left + 3, frame.right - 3 - width
    xs = (first, last, (first + last) / 2) if level else (x + 3, x - 3 - width)
    ys = (y - rise, y + rise) if level else (frame.top + rise, frame.bottom - rise)

    def crossings(spot: Point) -> float:
        left, right, top, bottom = spot[0], spot[0] + width, spot[1] - 0.7 * rise, spot[1] + 0.7 * rise
        if not (frame.holds(left, top) and frame.holds(right, bottom)):
            return math.inf
        return sum(
            x0 < right and x1 > left and (y0 > top or y1 > top) and (y0 < bottom or y1 < bottom)
            for path in curves
            for (x0, y0), (x1, y1) in pairwise(path)
        )

    spots = [(x, y) for x in xs for y in ys]
    x, y = next((spot for spot in spots if not crossings(spot)), None) or min(spots, key=crossings)
    return label_within(frame, x, y, text, "start", Ink(rule.ink.colour))
