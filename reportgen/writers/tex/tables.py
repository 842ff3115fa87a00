"""Tables in booktabs style, cut into pieces that each fit on a page.

Pieces take the place of longtable, which fails in two-column papers. Widths are estimates in ems; the macro
`\\rgFit` shrinks a piece that still turns out too large.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import accumulate, groupby

from reportgen.document.columns import printed_columns
from reportgen.document.parts import Table
from reportgen.writers.tex.text import NEVER_BREAK, escape_tex, prose, width

_PAGE_WIDTH = 61.0
_PAGE_COLUMN_WIDTH = 29.0  # Of a two-column paper.
_GAP = 1.0
_NARROWEST_TEXT = 14
_WIDEST_HEAD = 10.0
_LONGEST_WORD = 9  # In letters.
_LINES_A_PAGE = 56
WAITING_FLOATS = 10  # LaTeX holds only a few dozen floats that wait for a place.
_ALIGNMENTS = {"l": r"\raggedright", "r": r"\raggedleft"}


@dataclass(frozen=True, kw_only=True)
class Column:
    """`cells` are LaTeX source, with the `widths` that they print at. `head` is plain text, and `layout` "l" or "r"."""

    head: str
    cells: Sequence[str]
    widths: Sequence[float]
    layout: str = "r"
    wrap_width: float = 0.0  # Zero if the cells are not broken into lines.

    @cached_property
    def room(self) -> float:
        return self.wrap_width or max([*self.widths, min(width(self.head), _WIDEST_HEAD)])


def _text_column(head: str, texts: Sequence[str]) -> Column:
    widths = [width(text) for text in texts]
    cells = [escape_tex(text, _LONGEST_WORD if width(text) > _NARROWEST_TEXT else NEVER_BREAK) for text in texts]
    return Column(head=head.strip(), cells=cells, widths=widths, layout="l")


def _number_column(head: str, texts: Sequence[str]) -> Column:
    cells = [escape_tex(text, NEVER_BREAK) for text in texts]
    return Column(head=head.strip(), cells=cells, widths=[width(text) for text in texts], layout="r")


def table_source(table: Table) -> str:
    """A table in as many floats as it takes. Each repeats the columns of labels."""
    columns = []
    for place, (head, texts) in enumerate(zip(table.columns, printed_columns(table), strict=True)):
        columns.append(_text_column(head, texts) if table.is_text(place) else _number_column(head, texts))
    first_heading = rf"\rgTableCaption{{{table.name}}}{{{escape_tex(table.title)}}}{{{prose(table.caption)}}}"
    pieces: list[str] = []
    for band in _bands(_wrap_text_columns(columns), repeated=table.labels):
        kind = "rgtable*" if _total_width(band) > _PAGE_COLUMN_WIDTH else "rgtable"
        for rows in _blocks(band):
            heading = r"\rgContinued" if pieces else first_heading
            body = "\n".join(_tabular(band, rows))
            flush = "\\rgFlush\n" if (len(pieces) + 1) % WAITING_FLOATS == 0 else ""
            pieces.append(f"\\begin{{{kind}}}\n{heading}\n\\rgFit{{%\n{body}}}\n\\end{{{kind}}}\n{flush}")
    return "".join(pieces)


def _total_width(columns: Sequence[Column]) -> float:
    return sum(each.room + _GAP for each in columns) - _GAP


def _wrap_text_columns(columns: Sequence[Column]) -> list[Column]:
    """The columns, with long text broken into lines as far as the page calls for."""
    limit = _widest_text_that_fits(columns)
    return [replace(each, wrap_width=limit) if each.layout == "l" and each.room > limit else each for each in columns]


def _widest_text_that_fits(columns: Sequence[Column]) -> int:
    text_widths = [each.room for each in columns if each.layout == "l"]
    room_for_text = _PAGE_WIDTH - _total_width(columns) + sum(text_widths)
    for limit in range(int(_PAGE_WIDTH), _NARROWEST_TEXT, -1):
        if sum(min(limit, text_width) for text_width in text_widths) <= room_for_text:
            return limit
    return _NARROWEST_TEXT


def _bands(columns: list[Column], repeated: int) -> list[list[Column]]:
    """Groups of columns no wider than the page. Slightly smaller type is better than another group."""
    fixed, rest = columns[:repeated], columns[repeated:]
    if not rest or _total_width(columns) <= 1.2 * _PAGE_WIDTH:
        return [columns]
    for count in range(2, len(rest) + 1):
        size = math.ceil(len(rest) / count)
        bands = [fixed + rest[start : start + size] for start in range(0, len(rest), size)]
        if size == 1 or all(_total_width(band) <= 1.05 * _PAGE_WIDTH for band in bands):
            return bands
    return [columns]


def _blocks(band: list[Column]) -> list[list[int]]:
    """The rows of each piece, about equally high."""
    rows = range(len(band[0].cells))
    if not rows:
        return [[]]
    last_lines = list(accumulate(_lines_in_row(band, row) for row in rows))
    pieces = math.ceil(last_lines[-1] / _LINES_A_PAGE)
    height = math.ceil(last_lines[-1] / pieces)
    return [list(block) for _, block in groupby(rows, lambda row: (last_lines[row] - 1) // height)]


def _lines_in_row(band: list[Column], row: int) -> int:
    lines = [math.ceil(column.widths[row] / column.wrap_width) for column in band if column.wrap_width]
    return max([1, *lines])


def _preamble(column: Column) -> str:
    if column.wrap_width:
        return rf">{{\raggedright\arraybackslash}}p{{{column.wrap_width:g}em}}"
    return column.layout


def _tabular(band: list[Column], rows: list[int]) -> Iterator[str]:
    preamble = "".join(map(_preamble, band))
    yield rf"\begin{{tabular}}{{@{{}}{preamble}@{{}}}}"
    yield r"\toprule"
    yield " & ".join(_head(each) for each in band) + r" \\"
    yield r"\midrule"
    yield from (" & ".join(each.cells[row] for each in band) + r" \\" for row in rows)
    yield r"\bottomrule"
    yield r"\end{tabular}"


def _head(column: Column) -> str:
    """In lines no wider than the column."""
    if width(column.head) <= column.room:
        return escape_tex(column.head)
    text = escape_tex(column.head, _LONGEST_WORD)
    return rf"\parbox[b]{{{math.floor(column.room)}em}}{{{_ALIGNMENTS[column.layout]} {text}\strut}}"
