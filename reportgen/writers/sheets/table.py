"""A table of cells."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate

from reportgen.document.columns import overhang_of, printed_columns
from reportgen.document.parts import Cell, Table
from reportgen.figures.painters.pages import Content, Letters
from reportgen.figures.panel import FULL_WIDTH
from reportgen.figures.style import Style
from reportgen.fonts import tabular_width, width_in_ems
from reportgen.text.characters import printable
from reportgen.text.numbers import MISSING
from reportgen.writers.sheets import text
from reportgen.writers.sheets.boxes import INK, LINK, MUTED, RULE, Box, LinkArea, rule, side_by_side
from reportgen.writers.table_widths import USUAL_SIZE, aligned_widths, fit_to_page, widest_word

_CROWDED_SIZE, _LEADING = 7.0, 1.25
_NARROW = 0.62  # The share of the page that a narrow table takes.
# In ems.
_SIDE, _BEFORE_REMARK, _PADDING, _AFTER_DOT = 0.5, 1.5, 0.2, 0.4
_DOT = "●"


@dataclass(frozen=True, kw_only=True)
class _Column:
    """Its widths are in ems, without the padding: the `least` with all lines broken, and the `most` with none."""

    heading: str
    cells: Sequence[str]
    is_text: bool
    before: float
    least: float
    most: float
    overhang: float


def table_boxes(table: Table, style: Style, is_crowded: bool) -> Iterator[Box]:
    """A box for the headings, and one for each row. They stay on one page if they can."""
    size = fit_to_page(table).size or (_CROWDED_SIZE if is_crowded else USUAL_SIZE)
    columns = [_column(table, place, cells) for place, cells in enumerate(printed_columns(table))]
    padding = sum(column.before + _SIDE for column in columns)
    room = FULL_WIDTH * (_NARROW if table.is_narrow else 1) / size - padding
    widths = [size * width for width in _shared_out(columns, room)]
    outer = [size * (column.before + _SIDE) + width for column, width in zip(columns, widths, strict=True)]
    lefts = [start + size * column.before for start, column in zip(accumulate([0, *outer]), columns, strict=False)]

    heading = text.Look(MUTED, bold=True)
    headings = [
        text.paragraph([(column.heading, heading)], size, _LEADING, width, flush_right=not column.is_text)
        for column, width in zip(columns, widths, strict=True)
    ]
    height = max(box.height for box in headings)
    head = side_by_side((left, height - box.height, box) for left, box in zip(lefts, headings, strict=True))
    head = _ruled(head, size * _PADDING, 0.7, INK, sum(outer))
    yield replace(head, above=2.1)
    for row in range(len(table.rows)):
        cells = []
        for place, (column, width) in enumerate(zip(columns, widths, strict=True)):
            cell = column.cells[row]
            link = table.links[row] if table.links and place == table.link_column % len(columns) else ""
            look = text.Look(LINK if link else INK, bold=(row, place) in table.strong)
            if not column.is_text:
                box = _numbers(cell, width - size * column.overhang, width, size, look)
            elif table.keyed and not place and cell in style.indices:
                box = _keyed(cell, style.colour(cell), width, size, look)
            else:
                box = text.paragraph([(cell, look)], size, _LEADING, width)
            areas = [LinkArea(left=0, top=0, width=width, height=box.height, anchor=link)] if link else []
            cells.append(replace(box, links=areas) if areas else box)
        line = side_by_side((left, 0, box) for left, box in zip(lefts, cells, strict=True))
        line = _ruled(line, 0 if is_crowded else size * _PADDING, 0.4, RULE, sum(outer))
        yield replace(line, keeps_next=row + 1 < len(table.rows), head=head)


def _column(table: Table, place: int, cells: Sequence[str]) -> _Column:
    heading, is_text, overhang = table.columns[place], table.is_text(place), 0.0
    if is_text:
        dot = width_in_ems(_DOT) + _AFTER_DOT if table.keyed and not place else 0.0
        least = dot + max(map(widest_word, cells), default=0)
        most = dot + max((width_in_ems(printable(cell)) for cell in cells), default=0)
    else:
        first, overhang = aligned_widths(cells)
        least = most = first + overhang
    is_remark = table.remarks and place == len(table.columns) - 1
    return _Column(
        heading=heading,
        cells=cells,
        is_text=is_text,
        before=_BEFORE_REMARK if is_remark else _SIDE if place else 0.0,
        least=max(least, widest_word(heading, bold=True)),
        most=max(most, width_in_ems(printable(heading), bold=True)),
        overhang=overhang,
    )


def _shared_out(columns: Sequence[_Column], room: float) -> list[float]:
    """The columns' widths, as a browser chooses them."""
    least, most = sum(column.least for column in columns), sum(column.most for column in columns)
    if most <= room or most <= least:
        return [column.most * max(room / most, 1) for column in columns]
    share = max(room - least, 0) / (most - least)
    return [column.least + share * (column.most - column.least) for column in columns]


def _ruled(line: Box, padding: float, thickness: float, colour: str, width: float) -> Box:
    box = side_by_side([(0, padding, line)])
    bottom = box.height + padding
    content = [*box.content, rule(bottom, thickness, colour, right=width)]
    return replace(box, height=bottom + thickness, content=content, keeps_next=True)


def _keyed(name: str, colour: str, width: float, size: float, look: text.Look) -> Box:
    indent = size * (width_in_ems(_DOT) + _AFTER_DOT)
    dot = text.paragraph([(_DOT, text.Look(colour))], size, _LEADING)
    return side_by_side([(0, 0, dot), (indent, 0, text.paragraph([(name, look)], size, _LEADING, width - indent))])


def _numbers(cell: str, aligned_at: float, right: float, size: float, look: text.Look) -> Box:
    """The first numbers of a column are aligned, and what follows them in brackets is muted."""
    if isinstance(cell, Cell) or cell == MISSING:
        right = aligned_at + size * tabular_width(overhang_of(cell))
    aside = cell.rest if isinstance(cell, Cell) and cell.rest.startswith(" (") else ""
    content: list[Content] = []
    y = text.baseline(0, size, _LEADING)
    for words, colour, bold in (aside, MUTED, False), (cell.removesuffix(aside), look.colour, look.bold):
        if words := printable(words):
            right -= size * width_in_ems(words, bold, tabular=True)
            content.insert(0, Letters(x=right, y=y, text=words, size=size, colour=colour, bold=bold, tabular=True))
    return Box(height=size * _LEADING, content=content)
