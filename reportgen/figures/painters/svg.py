"""Panels as SVG markup."""

import json
from collections.abc import Sequence
from html import escape

from reportgen.figures.layout.arrange import Row, layout
from reportgen.figures.layout.lettering import FONT_FAMILY
from reportgen.figures.layout.shapes import Item, Label, PlacedReadout, Point, Region, Shape
from reportgen.figures.panel import BLACK, TEXT_SIZE, Ink, Panel
from reportgen.text.characters import printable

_MOST_TAB_STOPS = 150


def svg(panel: Panel, anchors: Sequence[str] = ()) -> str:
    """One self-contained element without ids, in points. Marks of algorithm i have the class "a<i>".

    With the `anchors` of the problems on a page, each problem's area is a link.
    """
    drawing = layout(panel)
    role = "group" if anchors else "img"  # The parts of an image are hidden from a screen reader.
    width, height = _coordinate(drawing.width), _coordinate(drawing.height)
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" role="{role}" '
        f'aria-label="{_escape(drawing.title)}" font-family="{FONT_FAMILY}" font-size="{TEXT_SIZE:g}" '
        f'fill="{BLACK}" stroke-linejoin="round">{_rows(drawing.rows, anchors)}</svg>'
    )


def _rows(rows: Sequence[Row], anchors: Sequence[str]) -> str:
    """Each strip is a group, and so is all that follows the last, so that a script can hide some and close the gaps."""
    markup = [_row(row, anchors) for row in rows]
    strips = [place for place, row in enumerate(rows) if row.strip]
    if not strips:
        return "".join(markup)
    before, after = "".join(markup[: strips[-1] + 1]), "".join(markup[strips[-1] + 1 :])
    return f'{before}<g class="after-strips">{after}</g>'


def _row(row: Row, anchors: Sequence[str]) -> str:
    content = "".join(
        _link(item, anchors) if anchors and isinstance(item, Region) else _element(item) for item in row.items
    )
    if not row.strip:
        return content
    place = f'data-top="{_coordinate(row.top)}" data-height="{_coordinate(row.height)}"'
    return f'<g class="strip {_classes(row.strip)}" {place}>{content}</g>'


def _link(region: Region, anchors: Sequence[str]) -> str:
    """The keyboard passes over links that are too many to step through."""
    tab_stop = ' tabindex="-1"' if len(anchors) > _MOST_TAB_STOPS else ""
    return f'<a href="#{anchors[region.problem]}"{tab_stop}>{_element(region)}</a>'


def _classes(algorithms: Sequence[int]) -> str:
    return " ".join(f"a{index}" for index in algorithms)


def _readout(placed: PlacedReadout) -> str:
    lines = [
        {"about": line.about, "label": printable(line.label), "values": [*map(printable, line.values)]}
        for line in placed.readout.lines
    ]
    content = {"x": [round(x, 1) for x in placed.x], "at": [*map(printable, placed.readout.at)], "lines": lines}
    text = json.dumps(content, ensure_ascii=False, separators=(",", ":"))
    quoted = escape(text, quote=False).replace("'", "&#39;")
    return (
        f'<path class="readout" d="{_path(placed.corners)}z" fill="none" pointer-events="all" '
        f"data-readout='{quoted}'/>"
    )


def aspect(picture: str) -> float:
    """The height of an SVG that `svg` made, over its width."""
    width, height = picture.split('"')[3].split()[2:]
    return float(height) / float(width)


def _escape(text: str) -> str:
    return escape(printable(text))


def _coordinate(length: float) -> str:
    return f"{round(length, 1) + 0.0:g}"


def _element(item: Item) -> str:
    if isinstance(item, Region):
        return (
            f'<path data-problem="{item.problem}" d="{_path(item.corners)}z" fill="none" pointer-events="all">'
            f"<title>{_escape(item.title)}</title></path>"
        )
    if isinstance(item, PlacedReadout):
        return _readout(item)
    owner = "" if item.ink.algorithm is None else f' class="{_classes(item.ink.about)}"'
    if isinstance(item, Label):
        return f"<text{owner}{_text_attributes(item)}>{_escape(item.text)}</text>"
    end = "z" if item.kind == "area" else ""
    paths = dict.fromkeys(_path(path) + end for path in item.paths)
    return f'<path{owner} d="{"".join(paths)}"{_paint(item)}/>'


def _text_attributes(label: Label) -> str:
    x, y = _coordinate(label.x), _coordinate(label.y)
    return (
        (f' transform="translate({x} {y}) rotate(-90)"' if label.upright else f' x="{x}" y="{y}"')
        + (f' text-anchor="{label.anchor}"' if label.anchor != "start" else "")
        + (f' font-size="{label.size:g}"' if label.size != TEXT_SIZE else "")
        + (f' fill="{label.ink.colour}"' if label.ink.colour != BLACK else "")
    )


def _paint(shape: Shape) -> str:
    ink = shape.ink
    if shape.kind == "area":
        fill = f' fill="{ink.fill or ink.colour}"' + (f' fill-opacity="{ink.opacity:g}"' if ink.opacity < 1 else "")
        return fill + (_stroke(ink) if ink.fill else "")
    return ' fill="none"' + _stroke(ink) + (' stroke-linecap="round"' if shape.kind == "dots" else "")


def _stroke(ink: Ink) -> str:
    return (
        f' stroke="{ink.colour}" stroke-width="{ink.width:g}"'
        + (f' stroke-dasharray="{" ".join(f"{length:g}" for length in ink.dash)}"' if ink.dash else "")
        + (f' stroke-opacity="{ink.opacity:g}"' if ink.opacity < 1 else "")
    )


def _path(points: Sequence[Point]) -> str:
    """Relative moves between positions rounded to a tenth of a point. Moves in one direction are joined."""
    x, y = round(10 * points[0][0]), round(10 * points[0][1])
    start = f"M{x / 10:g} {y / 10:g}"
    moves: list[tuple[int, int]] = []
    u = v = 0
    for point in points[1:]:
        dx, dy = round(10 * point[0]) - x, round(10 * point[1]) - y
        x, y = x + dx, y + dy
        if dx * v == dy * u and dx * u + dy * v > 0:
            moves[-1] = u, v = u + dx, v + dy
        elif dx or dy:
            u, v = dx, dy
            moves.append((u, v))
    steps = [f"l{u / 10:g} {v / 10:g}" if u and v else f"v{v / 10:g}" if v else f"h{u / 10:g}" for u, v in moves]
    return start + ("".join(steps).replace(" -", "-") or "h.1")
