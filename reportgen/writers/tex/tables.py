"""Tables in booktabs style, cut into pieces that each fit on a page.

Pieces take the place of longtable, which fails in two-column papers. Widths are estimates in ems; the macro
`\\rgFit` shrinks a piece that still turns out too large.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import accumulate, groupby

from reportgen.document.parts import Table
from reportgen.writers.tex.text import escaped, prose, width

_PAGE, _COLUMN, _GAP = 61.0, 29.0, 1.0
_NARROWEST_TEXT, _WIDEST_HEAD, _LONGEST_WORD = 14, 10.0, 9
_LINES = 56
# LaTeX holds only a few dozen floats that wait for a place.
_WAITING_FLOATS = 10


@dataclass(frozen=True)
class Column:
    """`cells` are LaTeX source, with the `widths` that they print at. `head` and `total` are plain text.

    `layout` is the column's part of the preamble. If it joins several columns, so does each cell.
    """

    head: str
    cells: Sequence[str]
    widths: Sequence[float]
    layout: str = "r"
    total: str = ""
    wrapped: float = 0.0

    @cached_property
    def room(self) -> float:
        return self.wrapped or max(*self.widths, width(self.total), min(width(self.head), _WIDEST_HEAD))


def column(head: str, texts: Sequence[str], is_text: bool, total: str = "") -> Column:
    cells = [escaped(text, _LONGEST_WORD if is_text and width(text) > _NARROWEST_TEXT else 99) for text in texts]
    return Column(head.strip(), cells, [*map(width, texts)], "l" if is_text else "r", total)


def table_source(table: Table) -> str:
    columns = [
        column(head, [row[place] for row in table.rows], table.is_text(place))
        for place, head in enumerate(table.columns)
    ]
    return pieces_source(table.name, table.title, prose(table.caption), columns, table.labels)


def pieces_source(name: str, title: str, caption: str, columns: Sequence[Column], repeated: int) -> str:
    """A table in as many floats as it takes. Each has the first `repeated` columns; `caption` is source."""
    pieces: list[str] = []
    for band in _bands(_wrap_text_columns(columns), repeated):
        kind = "rgtable*" if _total_width(band) > _COLUMN else "rgtable"
        blocks = _blocks(band)
        for rows in blocks:
            heading = rf"\rgTableCaption{{{name}}}{{{escaped(title)}}}{{{caption}}}" if not pieces else r"\rgContinued"
            body = "\n".join(_tabular(band, rows, last=rows is blocks[-1]))
            flush = "\\rgFlush\n" if (len(pieces) + 1) % _WAITING_FLOATS == 0 else ""
            pieces.append(f"\\begin{{{kind}}}\n{heading}\n\\rgFit{{%\n{body}}}\n\\end{{{kind}}}\n{flush}")
    return "".join(pieces)


def _total_width(columns: Sequence[Column]) -> float:
    return sum(each.room + _GAP for each in columns) - _GAP


def _wrap_text_columns(columns: Sequence[Column]) -> list[Column]:
    """The columns, with long text broken into lines as far as the page calls for."""
    rooms = [each.room for each in columns]
    texts = [room for each, room in zip(columns, rooms, strict=True) if each.layout == "l"]
    spare = _PAGE - _total_width(columns) + sum(texts)
    limits = (limit for limit in range(int(_PAGE), _NARROWEST_TEXT, -1) if sum(min(limit, t) for t in texts) <= spare)
    limit = next(limits, _NARROWEST_TEXT)
    return [
        replace(each, wrapped=limit) if each.layout == "l" and room > limit else each
        for each, room in zip(columns, rooms, strict=True)
    ]


def _bands(columns: list[Column], repeated: int) -> list[list[Column]]:
    """Groups of columns no wider than the page. Slightly smaller type is better than another group."""
    fixed, rest = columns[:repeated], columns[repeated:]
    if not rest or _total_width(columns) <= 1.2 * _PAGE:
        return [columns]
    for count in range(2, len(rest) + 1):
        size = math.ceil(len(rest) / count)
        bands = [fixed + rest[start : start + size] for start in range(0, len(rest), size)]
        if size == 1 or all(_total_width(band) <= 1.05 * _PAGE for band in bands):
            return bands
    return [columns]


def _blocks(band: list[Column]) -> list[list[int]]:
    """The rows of each piece, about equally high."""
    wrapped = [each for each in band if each.wrapped]
    lines = [max([1, *(math.ceil(c.widths[row] / c.wrapped) for c in wrapped)]) for row in range(len(band[0].cells))]
    if not lines:
        return [[]]
    ends = list(accumulate(lines))
    height = math.ceil(ends[-1] / math.ceil(ends[-1] / _LINES))
    return [list(rows) for _, rows in groupby(range(len(lines)), lambda row: (ends[row] - 1) // height)]


def _tabular(band: list[Column], rows: list[int], last: bool) -> Iterator[str]:
    layouts = [rf">{{\raggedright\arraybackslash}}p{{{c.wrapped:g}em}}" if c.wrapped else c.layout for c in band]
    yield rf"\begin{{tabular}}{{@{{}}{''.join(layouts)}@{{}}}}"
    yield r"\toprule"
    yield " & ".join(_spanning_cell(each, each.head) for each in band) + r" \\"
    yield r"\midrule"
    yield from (" & ".join(each.cells[row] for each in band) + r" \\" for row in rows)
    if last and any(each.total for each in band):
        yield r"\midrule"
        yield " & ".join(_spanning_cell(each, each.total) for each in band) + r" \\"
    yield r"\bottomrule"
    yield r"\end{tabular}"


def _spanning_cell(column: Column, text: str) -> str:
    """A heading or a total, over all the parts of a column and in lines no wider than it."""
    parts, source = column.layout.count("@") + 1, str(escaped(text))
    if width(text) > column.room:
        side = r"\centering" if parts > 1 else r"\raggedright" if column.layout == "l" else r"\raggedleft"
        source = rf"\parbox[b]{{{math.floor(column.room)}em}}{{{side} {escaped(text, _LONGEST_WORD)}\strut}}"
    return rf"\multicolumn{{{parts}}}{{c}}{{{source}}}" if parts > 1 else source
