"""Panels as SVG markup."""

import json
from collections.abc import Sequence
from functools import lru_cache
from html import escape

from reportgen.figures.layout.arrange import Drawing, Row, layout
from reportgen.figures.layout.lettering import FONT_FAMILY
from reportgen.figures.layout.shapes import Item, Label, PlacedReadout, Point, Region
from reportgen.figures.panel import BLACK, TEXT_SIZE, Ink, Panel
from reportgen.text.characters import printable

_MOST_TAB_STOPS = 150
_COMPACT_JSON = json.JSONEncoder(ensure_ascii=False, check_circular=False, separators=(",", ":"))


def svg(panel: Panel, anchors: Sequence[str] = ()) -> str:
    """One self-contained element without ids, in points. Marks of algorithm i have the class "a<i>".

    With the `anchors` of the problems on a page, each problem's area is a link.
    """
    return painted_svg(layout(panel), anchors)


def painted_svg(drawing: Drawing, anchors: Sequence[str] = ()) -> str:
    """The `svg` of a panel that is laid out already."""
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
        {"about": line.about, "label": printable(line.label), "values": _all_printable(line.values)}
        for line in placed.readout.lines
    ]
    content = {"x": _rounded(tuple(placed.x)), "at": _all_printable(placed.readout.at), "lines": lines}
    text = _COMPACT_JSON.encode(content)
    quoted = escape(text, quote=False).replace("'", "&#39;")
    return (
        f'<path class="readout" d="{_path(placed.corners)}z" fill="none" pointer-events="all" '
        f"data-readout='{quoted}'/>"
    )


@lru_cache(maxsize=16)
def _rounded(positions: tuple[float, ...]) -> list[float]:
    """The rows of a figure have the same positions."""
    return [round(x, 1) + 0.0 for x in positions]


def _all_printable(texts: Sequence[str]) -> Sequence[str]:
    return texts if "".join(texts).isprintable() else list(map(printable, texts))


@lru_cache(maxsize=1024)
def _escape(text: str) -> str:
    return escape(printable(text))


@lru_cache(maxsize=1024)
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
    if isinstance(item, Label):
        return f"<text{_owner(item.ink)}{_text_attributes(item)}>{_escape(item.text)}</text>"
    end = "z" if item.kind == "area" else ""
    paths = end.join(dict.fromkeys(map(_path, item.paths)))
    owner, paint = _look(item.ink, item.kind)
    return f'<path{owner} d="{paths}{end}"{paint}/>'


@lru_cache(maxsize=1024)
def _look(ink: Ink, kind: str) -> tuple[str, str]:
    return _owner(ink), _paint(ink, kind)


def _owner(ink: Ink) -> str:
    return "" if ink.algorithm is None else f' class="{_classes(ink.about)}"'


def _text_attributes(label: Label) -> str:
    x, y = _coordinate(label.x), _coordinate(label.y)
    return (
        (f' transform="translate({x} {y}) rotate(-90)"' if label.upright else f' x="{x}" y="{y}"')
        + (f' text-anchor="{label.anchor}"' if label.anchor != "start" else "")
        + (f' font-size="{label.size:g}"' if label.size != TEXT_SIZE else "")
        + (f' fill="{label.ink.colour}"' if label.ink.colour != BLACK else "")
    )


def _paint(ink: Ink, kind: str) -> str:
    if kind == "area":
        fill = f' fill="{ink.fill or ink.colour}"' + (f' fill-opacity="{ink.opacity:g}"' if ink.opacity < 1 else "")
        return fill + (_stroke(ink) if ink.fill else "")
    return ' fill="none"' + _stroke(ink) + (' stroke-linecap="round"' if kind == "dots" else "")


def _stroke(ink: Ink) -> str:
    return (
        f' stroke="{ink.colour}" stroke-width="{ink.width:g}"'
        + (f' stroke-dasharray="{" ".join(f"{length:g}" for length in ink.dash)}"' if ink.dash else "")
        + (f' stroke-opacity="{ink.opacity:g}"' if ink.opacity < 1 else "")
    )


def _path(points: Sequence[Point]) -> str:
    """Relative moves between positions rounded to a tenth of a point. Moves in one direction are joined."""
    remaining = iter(points)
    first_x, first_y = next(remaining)
    x, y = round(10 * first_x), round(10 * first_y)
    start, moves = f"M{_tenths(x)} {_tenths(y)}", ""
    u = v = 0  # The move that is not yet written.
    for next_x, next_y in remaining:
        dx, dy = round(10 * next_x) - x, round(10 * next_y) - y
        x, y = x + dx, y + dy
        if dx * v == dy * u and dx * u + dy * v >= 0:
            u, v = u + dx, v + dy
        else:
            moves += _move(u, v)
            u, v = dx, dy
    return start + moves + (_move(u, v) if u or v else "h.1")


@lru_cache(maxsize=16384)
def _move(across: int, down: int) -> str:
    if not down:
        return f"h{_tenths(across)}"
    if not across:
        return f"v{_tenths(down)}"
    return f"l{_tenths(across)}{' ' if down > 0 else ''}{_tenths(down)}"


@lru_cache(maxsize=16384)
def _tenths(count: int) -> str:
    return f"{count / 10:g}"
