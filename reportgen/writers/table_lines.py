"""A long table as lines of text for the PDF, in which spaces of exact widths make the columns.

WeasyPrint takes about as long over one cell as over a whole line. All lengths here are in ems.
"""

import math
import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, lru_cache
from itertools import accumulate, combinations_with_replacement, islice
from typing import NamedTuple

from reportgen.document.columns import overhang_of, printed_columns
from reportgen.document.parts import Group, Table
from reportgen.figures.layout.lettering import distinct_labels, has_right_to_left, text_width
from reportgen.fonts import REGULAR, advances, tabular_width
from reportgen.text.characters import printable
from reportgen.writers.table_widths import PAGE_WIDTH

MOST_ROWS_OF_CELLS = 150  # A longer table is set as lines.
_LARGEST_SIZE, _SMALLEST_SIZE = 6.5, 5.5  # points
_GAP, _WIDEST_GAP, _GROUP_GAP = 0.5, 8.0, 1.0
_WIDEST_NAME = 17.0
_LINES_A_BLOCK = 8
_EM_SPACE, _NARROW_SPACES = "\u2003", " \u2002\u2004\u2005\u2006\u2007\u2009\u200a"
_STEPS_AN_EM = 200


class Span(NamedTuple):
    """A line of a group's heading, after a `gap`, and with as much `padding` on each side as fills the group."""

    text: str
    gap: float
    padding: float


@dataclass(frozen=True, kw_only=True)
class Band:
    """As many columns as fit across the page. `groups` has the lines of their headings."""

    groups: list[list[Span]]
    header: str
    blocks: list[str]


@dataclass(frozen=True, kw_only=True)
class TableLines:
    size: float  # of the type, in points
    corner: str  # The heading of the efforts, which stands beside those of the groups.
    bands: list[Band]


class _Entry(NamedTuple):
    text: str = ""
    width: float = 0.0
    indent: float = 0.0  # From the right of a column of numbers.


@dataclass(frozen=True, kw_only=True)
class _Column:
    heading: list[_Entry]
    cells: list[_Entry]
    width: float
    is_text: bool


_Block = tuple[Group | None, list[_Column]]  # Columns that stay together.


def table_lines(table: Table) -> TableLines:
    """Groups that do not fit across the page continue below, after the same first columns."""
    whole = [_column(cells, table.is_text(place)) for place, cells in enumerate(printed_columns(table))]
    headings = distinct_labels([heading.strip() for heading in table.columns], 2 * _WIDEST_NAME, size=1)
    corner = ""
    if table.groups and table.ungrouped == 1:  # The efforts are narrower than their name, which moves up a line.
        corner, headings[0] = headings[0], ""
    headed = [_with_heading(column, [heading]) for column, heading in zip(whole, headings, strict=True)]
    if _width([(None, headed)]) > PAGE_WIDTH / _LARGEST_SIZE:
        headed = [_with_heading(column, _in_two(heading)) for column, heading in zip(whole, headings, strict=True)]
    columns = iter(headed)
    labels: _Block = (None, list(islice(columns, table.ungrouped)))
    groups: list[_Block] = [_under(group, list(islice(columns, group.span))) for group in table.groups]
    bands = [[labels]]
    for across in range(len(groups), 0, -1):
        even = math.ceil(len(groups) / math.ceil(len(groups) / across))
        bands = [[labels, *groups[start : start + even]] for start in range(0, len(groups), even)]
        if max(map(_width, bands)) <= PAGE_WIDTH / _SMALLEST_SIZE:
            break
    if len(bands) == 1 and len(table.rows) > 2 * _LINES_A_BLOCK and _width(bands[0] * 2) < PAGE_WIDTH / _SMALLEST_SIZE:
        if corner:
            corner, labels = "", (None, [_with_heading(whole[0], [corner])])
        bands = [_folded([labels, *groups])]
    size = min(_LARGEST_SIZE, math.floor(100 * PAGE_WIDTH / max(map(_width, bands))) / 100)
    fullest = max(bands, key=len)
    room = PAGE_WIDTH / size
    return TableLines(
        size=size, corner=corner, bands=[_band(band, _gap(band, fullest, room), corner) for band in bands]
    )


def _column(cells: Sequence[str], is_text: bool) -> _Column:
    """Words stand at the left. Numbers stand at the right, as far as what follows them in any row allows."""
    if is_text:
        cells = distinct_labels(cells, _WIDEST_NAME, size=1)
    rests = {cell: tabular_width(overhang_of(cell)) for cell in cells}
    widest_rest, entries, width = max(rests.values()), {}, 0.0
    for cell, rest in rests.items():
        text, own_width = _measured(cell)
        entries[cell] = _Entry(text, own_width, widest_rest - rest)
        width = max(width, own_width + (widest_rest - rest))
    return _Column(heading=[], cells=list(map(entries.__getitem__, cells)), width=width, is_text=is_text)


def _with_heading(column: _Column, lines: Sequence[str]) -> _Column:
    heading = [_Entry(*_measured(line)) for line in lines]
    width = max(column.width, *[line.width for line in heading])
    return _Column(heading=heading, cells=column.cells, width=width, is_text=column.is_text)


def _under(group: Group, columns: Sequence[_Column]) -> _Block:
    """A group's columns. If they are narrower than its heading, the first grows."""
    wanted = min(text_width(group.heading, 1, bold=True) + _GAP, _WIDEST_NAME)
    first, *others = columns
    return group, [replace(first, width=first.width + max(0, wanted - _width([(group, list(columns))]))), *others]


@lru_cache(maxsize=4096)
def _measured(text: str) -> tuple[str, float]:
    """The text as it is set, and its width.

    A mark after a Hebrew or Arabic name keeps the numbers that follow from changing places with it.
    """
    text = printable(text)
    text += "\N{LEFT-TO-RIGHT MARK}" if has_right_to_left(text) else ""
    return text, tabular_width(text)


def _in_two(heading: str) -> list[str]:
    """A heading of several words, broken at the space that is nearest to its middle."""
    spaces = [place for place, character in enumerate(heading) if character == " "]
    if not spaces:
        return [heading]
    middle = min(spaces, key=lambda place: abs(2 * place - len(heading)))
    return [heading[:middle], heading[middle + 1 :]]


def _width(band: Sequence[_Block]) -> float:
    return sum(column.width + _GAP for _, columns in band for column in columns) - _GAP + _GROUP_GAP * (len(band) - 1)


def _gap(band: Sequence[_Block], fullest: Sequence[_Block], room: float) -> float:
    """The gap between columns that fills the page. A band with fewer groups than the others stays narrower."""
    band = band if len(band) == len(fullest) else max(band, fullest, key=_width)
    gaps = sum(len(columns) for _, columns in band) - 1
    return min(_WIDEST_GAP, _GAP + (room - _width(band)) / max(gaps, 1))


def _folded(band: Sequence[_Block]) -> list[_Block]:
    """A narrow table, with the second half of its rows beside the first."""

    def half(column: _Column, side: int) -> _Column:
        length = math.ceil(len(column.cells) / 2)
        cells = [*column.cells, _Entry()][side * length : (side + 1) * length]
        return replace(column, cells=cells)

    return [(group, [half(column, side) for column in columns]) for side in (0, 1) for group, columns in band]


def _band(band: Sequence[_Block], gap: float, corner: str) -> Band:
    columns = [column for _, own in band for column in own]
    gaps = [gap + _GROUP_GAP * (place == 0) for _, own in band for place in range(len(own))]
    gaps[0] = 0
    depth = max(len(column.heading) for column in columns)
    headings = [[_Entry()] * (depth - len(column.heading)) + column.heading for column in columns]
    lines = list(_lines(columns, [column.cells for column in columns], gaps))
    groups, before = [], -tabular_width(corner)
    for group, own in band:
        width = sum(column.width + gap for column in own) - gap
        if group:
            groups.append(_spans(group.heading, before, width))
        before = gap + _GROUP_GAP + (0 if group else before + width)
    blocks = ["\n".join(lines[start : start + _LINES_A_BLOCK]) for start in range(0, len(lines), _LINES_A_BLOCK)]
    header = "\n".join(_lines(columns, headings, gaps))
    return Band(groups=[list(line) for line in zip(*_of_one_height(groups), strict=True)], header=header, blocks=blocks)


def _spans(heading: str, gap: float, width: float) -> list[Span]:
    """A heading in as many lines as it takes to stay over its group."""
    heading = printable(heading)
    for length in range(len(heading), 0, -1):
        lines = textwrap.wrap(heading, length)
        if (text_widths := [text_width(line, 1, bold=True) for line in lines]) and max(text_widths) <= width:
            break
    return [Span(line, gap, (width - own) / 2) for line, own in zip(lines, text_widths, strict=True)]


def _of_one_height(headings: Sequence[list[Span]]) -> Iterator[list[Span]]:
    """The headings, with empty lines above the shorter ones."""
    for spans in headings:
        text, gap, padding = spans[0]
        empty = Span("", gap, padding + text_width(text, 1, bold=True) / 2)
        yield [empty] * (max(map(len, headings)) - len(spans)) + spans


def _lines(columns: Sequence[_Column], entries: Sequence[Sequence[_Entry]], gaps: Sequence[float]) -> Iterator[str]:
    ends = list(accumulate(gap + column.width for gap, column in zip(gaps, columns, strict=True)))
    for row in zip(*entries, strict=True):
        line, reached = "", 0.0
        for column, end, (text, width, indent) in zip(columns, ends, row, strict=True):
            if text:
                start = end - column.width if column.is_text else end - indent - width
                spaces, taken = _spaces(start - reached)
                line += spaces + text
                reached += taken + width
        yield line


@lru_cache(maxsize=4096)
def _spaces(length: float) -> tuple[str, float]:
    """The spaces that come nearest to a length, and their width."""
    whole = int(length - _GAP)
    spaces, width = _short_spaces(round((length - whole) * _STEPS_AN_EM))
    return _EM_SPACE * whole + spaces, whole + width


@cache
def _short_spaces(steps: int) -> tuple[str, float]:
    """Of two stretches that are about as near, that with fewer spaces is quicker to set."""
    return min(_stretches(), key=lambda stretch: abs(stretch[1] - steps / _STEPS_AN_EM) + 0.004 * len(stretch[0]))


@cache
def _stretches() -> list[tuple[str, float]]:
    widths = advances(REGULAR, tabular=True)
    choices = (each for count in range(4) for each in combinations_with_replacement(_EM_SPACE + _NARROW_SPACES, count))
    return [("".join(each), sum(widths[space] for space in each)) for each in choices]
