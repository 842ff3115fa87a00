"""A table's cells as HTML. Full tables have 100,000 cells, too many to send through a template one by one."""

from collections.abc import Sequence
from html import escape
from typing import NamedTuple

from markupsafe import Markup

from reportgen.document.parts import Cell, Table
from reportgen.figures.layout.lettering import distinct_labels
from reportgen.text.characters import printable
from reportgen.text.numbers import literal

_LINES_A_BLOCK = 16
_LINE_WIDTH = 112  # characters
_WIDEST_NAME = 110.0  # points
# Stand-ins for tags while a table's text is escaped in one piece. `printable` leaves neither in a cell.
_NEXT_CELL, _NEXT_ROW = "\x01", "\x02"


def table_rows(table: Table, with_values: bool) -> Markup:
    """The body of a table. `with_values`, each cell of the first row carries the numbers of its whole column."""
    rows = table.rows
    if not "".join(map("".join, rows)).isprintable():
        rows = [list(map(printable, row)) for row in rows]
    text = escape(_NEXT_CELL + (_NEXT_ROW + _NEXT_CELL).join(map(_NEXT_CELL.join, rows)), quote=False)
    for column in range(len(rows[0]) if with_values and rows else 0):
        attributes = "".join(f' {name}="{escape(entries)}"' for name, entries in column_data(table, column).items())
        text = text.replace(_NEXT_CELL, f"<td{attributes}>", 1)
    text = text.replace(_NEXT_CELL, "<td>")
    if table.links:
        text = _NEXT_ROW.join(map(_with_link, text.split(_NEXT_ROW), table.links))
    return Markup("<tr>" + text.replace(_NEXT_ROW, "\n<tr>"))


def _with_link(row: str, anchor: str) -> str:
    start, bracket, last_cell = row.rpartition(">")
    return f'{start}{bracket}<a href="#{anchor}">{last_cell}</a>' if anchor else row


def column_data(table: Table, column: int) -> dict[str, str]:
    """What the page script knows of a column: its values, its other numbers by name, and its marks.

    Each is a list with an entry for every row, joined by commas. That is far smaller than an attribute on each cell.
    """
    cells = [row[column] for row in table.rows]
    numeric = {row: cell for row, cell in enumerate(cells) if isinstance(cell, Cell)}
    if not numeric:
        return {}
    values = [literal(cell.value, cell.digits) if isinstance(cell, Cell) else "" for cell in cells]
    lists = {"value": values}
    for row, cell in numeric.items():
        for name, other in cell.others:
            _entries(lists, name, len(cells))[row] = literal(other.value, other.digits)
        if cell.mark:
            _entries(lists, "mark", len(cells))[row] = cell.mark
    return {f"data-{name.replace('_', '-')}": ",".join(entries) for name, entries in lists.items()}


def _entries(lists: dict[str, list[str]], name: str, length: int) -> list[str]:
    if name not in lists:
        lists[name] = [""] * length
    return lists[name]


class FixedWidthTable(NamedTuple):
    header: str
    blocks: list[Markup]
    width: int  # of the longest line, in characters


def table_blocks(table: Table) -> FixedWidthTable:
    """A long table as blocks of fixed-width lines, which WeasyPrint sets several times faster than cells."""
    names = [name.strip() for name in table.columns]
    short_names = distinct_labels(names, _WIDEST_NAME)
    columns = [
        _text_column([names[place], *cells])
        if table.is_text(place)
        else _number_column([printable(short_names[place]), *cells])
        for place, cells in enumerate(zip(*table.rows, strict=True))
    ]
    spare = _LINE_WIDTH - sum(len(column[0]) for column in columns)
    gap = " " * min(max(2, spare // max(1, len(columns) - 1)), 12)
    header, *lines = (gap.join(row).rstrip() for row in zip(*columns, strict=True))
    blocks = ["\n".join(lines[start : start + _LINES_A_BLOCK]) for start in range(0, len(lines), _LINES_A_BLOCK)]
    width = max(map(len, [header, *lines]))
    return FixedWidthTable(header=header, blocks=[Markup(escape(block, quote=False)) for block in blocks], width=width)


def _text_column(texts: Sequence[str]) -> list[str]:
    labels = list(map(printable, distinct_labels(texts, _WIDEST_NAME)))
    width = max(map(len, labels))
    return [label.ljust(width) for label in labels]


def _number_column(texts: Sequence[str]) -> list[str]:
    width = max(map(len, texts))
    return [text.rjust(width) for text in texts]
