"""The section of full tables."""

from collections.abc import Iterator
from dataclasses import replace

from reportgen.document.parts import Part, Section, Table
from reportgen.figures.layout.lettering import shorten
from reportgen.figures.painters.pages import Content, Letters
from reportgen.figures.panel import FULL_WIDTH
from reportgen.fonts import tabular_width, width_in_ems
from reportgen.writers.sheets import text
from reportgen.writers.sheets.boxes import INK, MUTED, RULE, Box, rule, side_by_side
from reportgen.writers.table_lines import Band, TableLines, table_lines

_LEADING, _PADDING = 1.15, 0.7
_KEY_SIZE, _KEY_INDENT = 0.88 * text.BODY_SIZE, 8.5
_MARGIN_SIZE, _MARGIN_WIDTH = 7.0, FULL_WIDTH - 40  # A line in the margin leaves room for the page's number.


def full_table_boxes(section: Section, numbers: text.Numbers) -> Iterator[Box]:
    """All of the section below its title."""
    yield from _opening(section.parts[0], numbers)
    for part in section.parts[1:]:
        footer = _in_margin(f"{section.title}: {part.heading}") if part.heading else ""
        yield from (replace(box, footer=footer) for box in _part(part, numbers))


def _in_margin(words: str) -> str:
    return shorten(words, _MARGIN_WIDTH, _MARGIN_SIZE)


def _opening(part: Part, numbers: text.Numbers) -> Iterator[Box]:
    for words in part.paragraphs:
        yield from text.running_text([(words, text.PLAIN)], text.BODY_SIZE, text.BODY_LEADING, above=4.4)
    bullet = text.paragraph([("•", text.PLAIN)], _KEY_SIZE, text.BODY_LEADING)
    for place, item in enumerate(part.items):
        stretches = [(item.text, text.PLAIN), *text.references(item, numbers, text.PLAIN)]
        entry = text.paragraph(stretches, _KEY_SIZE, text.BODY_LEADING, FULL_WIDTH - _KEY_INDENT)
        yield side_by_side([(1.5, 0, bullet), (_KEY_INDENT, 0, entry)], above=0.0 if place else 4.4)


def _part(part: Part, numbers: text.Numbers) -> Iterator[Box]:
    if part.heading:
        yield from text.heading(part.heading, part.anchor, numbers, above_in_ems=1.2)
    else:
        yield Box(height=0, anchors=[part.anchor], keeps_next=True)
    for table in part.tables:
        yield from text.caption(table, numbers, above=4.9)
        if table.rows:
            yield from _bands(table, _in_margin(f"{numbers[table.anchor]}. {table.title}, continued"))


def _bands(table: Table, continued: str) -> Iterator[Box]:
    """A band of one or two blocks of lines stays on one page."""
    layout = table_lines(table)
    for number, band in enumerate(layout.bands):
        head = _head(band, layout)
        yield replace(head, above=3.0 if number else 0.7, keeps_next=True, continued=continued if number else "")
        for place, block in enumerate(band.blocks):
            lines = _lines(block, 0.0, layout.size, INK)
            bottom = len(lines) * layout.size * _LEADING + 2 * _PADDING
            yield Box(
                height=bottom + 0.4,
                content=[*lines, rule(bottom, 0.4, RULE)],
                keeps_next=len(band.blocks) == 2 and not place,
                head=head,
                continued=continued,
            )


def _head(band: Band, layout: TableLines) -> Box:
    size, top = layout.size, 0.0
    content: list[Content] = []
    for spans in band.groups:
        is_last, top = spans is band.groups[-1], top + 1.0
        y, left = text.baseline(top + _PADDING, size, _LEADING), size * tabular_width(layout.corner)
        if is_last and layout.corner:
            content.append(Letters(x=0, y=y, text=layout.corner, size=size, colour=MUTED, tabular=True))
        top += size * _LEADING
        for words, gap, padding in spans:
            left += size * gap
            right = left + size * (width_in_ems(words, bold=True) + 2 * padding)
            content.append(Letters(x=left + size * padding, y=y, text=words, size=size, colour=INK, bold=True))
            if is_last:
                content.append(rule(top + _PADDING, 0.3, MUTED, left, right))
            left = right
    top += 2.0 if band.groups else 0.0
    lines = _lines(band.header, top, size, MUTED)
    bottom = top + len(lines) * size * _LEADING + 2 * _PADDING
    return Box(height=bottom + 0.6, content=[*content, *lines, rule(bottom, 0.6, INK)])


def _lines(block: str, top: float, size: float, colour: str) -> list[Letters]:
    first = text.baseline(top + _PADDING, size, _LEADING)
    return [
        Letters(x=0, y=first + number * size * _LEADING, text=line, size=size, colour=colour, tabular=True)
        for number, line in enumerate(block.split("\n"))
    ]
