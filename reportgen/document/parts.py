"""The pieces that every output format arranges: sentences, figures and tables. Their text is plain, not escaped."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from reportgen.figures.painters.svg import aspect, svg
from reportgen.figures.panel import HALF_WIDTH, Panel


@dataclass(frozen=True)
class Sentence:
    """`anchor` is where its numbers are. `problems` are (name, anchor) pairs that follow the text as a list."""

    text: str
    anchor: str = ""
    problems: tuple[tuple[str, str], ...] = ()


@dataclass(frozen=True)
class Figure:
    """A figure. `name` is safe as a file name and unique in the report."""

    name: str
    title: str
    caption: str
    panel: Panel

    @cached_property
    def svg(self) -> str:
        return svg(self.panel)

    @property
    def aspect(self) -> float:
        return aspect(self.svg)

    @property
    def wide(self) -> bool:
        return self.panel.width > HALF_WIDTH or bool(self.panel.beside)


@dataclass(frozen=True)
class Table:
    """Formatted cells. The first `labels` columns hold names and the last `remarks` words; the rest hold numbers."""

    name: str
    title: str
    caption: str
    columns: Sequence[str]
    rows: Sequence[Sequence[str]]
    labels: int = 1
    remarks: int = 0

    @property
    def is_even(self) -> bool:
        """Whether all cells are so short that columns of equal width hold them, which prints much faster."""
        widest = max(len(cell) for row in (self.columns, *self.rows[:200]) for cell in row)
        return len(self.rows) <= 200 and len(self.columns) > 7 and (widest + 2) * len(self.columns) <= 124

    @property
    def has_long_names(self) -> bool:
        """Whether names must be broken within a word for the table to fit a page."""
        names = {*self.columns, *(cell for row in self.rows for cell in (*row[: self.labels], row[-1]))}
        return any(len(word) * max(2, self.labels) > 40 for name in names for word in name.split())

    def is_text(self, column: int) -> bool:
        return not self.labels <= column < len(self.columns) - self.remarks


@dataclass(frozen=True)
class Part:
    """A heading with what stands under it, in this order. `items` is a bulleted list."""

    heading: str = ""
    paragraphs: Sequence[str] = ()
    items: Sequence[Sentence] = ()
    plates: Sequence[Figure] = ()
    tables: Sequence[Table] = ()
    anchor: str = ""


@dataclass(frozen=True)
class Section:
    title: str
    parts: Sequence[Part]
