"""What it takes for a table of cells to fit across a page of the PDF. Widths are in ems."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from reportgen.document.columns import overhang_of, printed_columns
from reportgen.document.parts import Table
from reportgen.fonts import tabular_width, width_in_ems

PAGE_WIDTH = 489.0  # points
USUAL_SIZE = 7.6  # points, as in print.css
_PADDING, _DOT = 1.0, 1.4
# A checksum stays whole, so that it can be copied.
_LONG_WORD = re.compile(r"(?<!\S)(?![0-9a-f]{64}\b)\S{21,}")
_LETTERS_A_PIECE = 10
_BREAK = "\N{ZERO WIDTH SPACE}"
_EVEN_FROM = 8  # columns


@dataclass(frozen=True, kw_only=True)
class Fit:
    """`size` is in points, and None if the usual type fits. Columns of equal width print much faster."""

    size: float | None
    is_even: bool


def fit_to_page(table: Table) -> Fit:
    widths = [
        _least_width(table.columns[place], cells, table.is_text(place))
        for place, cells in enumerate(printed_columns(table))
    ]
    widths[0] += _DOT if table.keyed else 0
    size = round(PAGE_WIDTH / sum(widths), 1)
    unbroken = [tabular_width(cell) + _PADDING + _DOT for row in table.rows for cell in (*row[: table.labels], row[-1])]
    is_even = len(widths) >= _EVEN_FROM and max(widths + unbroken) * len(widths) <= PAGE_WIDTH / USUAL_SIZE
    return Fit(size=size if size < USUAL_SIZE else None, is_even=is_even)


def breakable(text: str) -> str:
    """The text, with places at which its very long words may be broken."""

    def in_pieces(word: re.Match[str]) -> str:
        starts = range(0, len(word[0]), _LETTERS_A_PIECE)
        return _BREAK.join(word[0][start : start + _LETTERS_A_PIECE] for start in starts)

    return _LONG_WORD.sub(in_pieces, text)


def _least_width(heading: str, cells: Sequence[str], is_text: bool) -> float:
    """Headings and text are broken between words; numbers stay on one line, aligned by their first."""
    body = max(map(widest_word, cells), default=0) if is_text else sum(aligned_widths(cells))
    return max(body, widest_word(heading, bold=True)) + _PADDING


def aligned_widths(cells: Sequence[str]) -> tuple[float, float]:
    """The room that a column of numbers needs before and after the place at which they are aligned."""
    rests = [tabular_width(overhang_of(cell)) for cell in cells]
    firsts = [tabular_width(cell) - rest for cell, rest in zip(cells, rests, strict=True)]
    return max(firsts, default=0), max(rests, default=0)


def widest_word(text: str, bold: bool = False) -> float:
    words = breakable(text).replace(_BREAK, " ").split()
    return max((width_in_ems(word, bold, tabular=True) for word in words), default=0)
