"""The pieces that every output format arranges: sentences, figures and tables. Their text is plain, not escaped."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import KW_ONLY, dataclass, field
from functools import cached_property, lru_cache
from string import Formatter
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from reportgen.figures.layout.arrange import Drawing, layout
from reportgen.figures.painters.svg import painted_svg
from reportgen.figures.panel import HALF_WIDTH, Panel
from reportgen.text import numbers


@dataclass(frozen=True)
class Sentence:
    """`anchor` is where its numbers are, and `also` names any further such places.

    `problems` are (name, anchor) pairs that follow the text as a list. A `label` stands in the margin before it.
    A `hint` is advice on options, which the documents leave out.
    """

    text: str
    anchor: str = ""
    problems: tuple[tuple[str, str], ...] = ()
    _: KW_ONLY
    also: tuple[str, ...] = ()
    label: str = ""
    hint: str = ""

    @property
    def anchors(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(filter(None, (self.anchor, *self.also))))


@dataclass(frozen=True)
class Topic:
    """What a figure or table shows, and of what. Its file is named after this where its own name holds a position."""

    kind: str
    _: KW_ONLY
    metric: str = ""
    algorithm: str = ""
    problem: str = ""
    group: str = ""  # Of problems.
    dimension: int | None = None


@dataclass(frozen=True)
class Figure:
    """A figure. `name` is safe as a file name and unique in the report.

    A caption that `tells_of_lost_runs` says itself what became of the runs without a result.
    """

    name: str
    title: str
    caption: str
    panel: Panel
    tells_of_lost_runs: bool = False
    topic: Topic | None = None

    @property
    def anchor(self) -> str:
        return self.name if self.name.startswith("change-") else f"figure-{self.name}"

    @cached_property
    def drawing(self) -> Drawing:
        return layout(self.panel)

    @cached_property
    def svg(self) -> str:
        """It uses any `drawing` that has been asked for, but keeps none: a drawing is many times its size."""
        return painted_svg(vars(self).get("drawing") or layout(self.panel))

    @property
    def aspect(self) -> float:
        """Its height over its width, each to a tenth of a point as in the SVG."""
        return round(self.drawing.height, 1) / round(self.drawing.width, 1)

    @property
    def wide(self) -> bool:
        return sum(panel.width for panel in (self.panel, *self.panel.beside)) > HALF_WIDTH


class Cell(str):
    """A number in a table: the text that is printed, with the `value` that it stands for and its significant `digits`.

    It is a string, so that templates and writers print it like any other text. Adding text to it with `+` loses the
    value; `followed_by` and `with_mark` keep it. `others` are the further numbers in the cell, by name.
    """

    __slots__ = ("digits", "mark", "names", "pieces", "rest", "value")
    value: float
    digits: int
    pieces: tuple[str, ...]  # The numbers and the text between them, unless the cell is a single number.
    rest: str  # What follows the first number.
    names: tuple[str, ...]
    mark: str

    def __new__(cls, text: str, value: float = math.nan, digits: int = 4) -> Self:
        cell = str.__new__(cls, text)
        cell.value, cell.digits = value, digits
        cell.pieces = cell.names = ()
        cell.rest = cell.mark = ""
        return cell

    @property
    def others(self) -> tuple[tuple[str, "Cell"], ...]:
        cells = [piece for piece in self.pieces if isinstance(piece, Cell)]
        return tuple(zip(self.names, cells[1:], strict=True))

    def followed_by(self, pattern: str, **others: "Cell") -> "Cell":
        """This cell with more numbers, as `followed_by(" / {second}", second=...)`. Their names head a download."""
        pieces, names = list(self.pieces or (self,)), self.names
        for text, name in _parsed(pattern):
            pieces += [text, others[name]] if name else [text]
            names += (name,) if name else ()
        cell = self.with_pieces(pieces)
        cell.names = names
        return cell

    def with_mark(self, mark: str) -> "Cell":
        """This cell with a footnote's mark, such as "†"."""
        return self.with_pieces([*(self.pieces or (self,)), mark], mark)

    def after_mark(self, mark: str) -> "Cell":
        """This cell with a mark in front."""
        return self.with_pieces([mark, *(self.pieces or (self,))], mark)

    def with_pieces(self, pieces: Sequence[str], mark: str = "") -> "Cell":
        place = 0
        while not isinstance(first := pieces[place], Cell):
            place += 1
        cell = Cell("".join(pieces), first.value, first.digits)
        cell.pieces, cell.rest = tuple(pieces), "".join(pieces[place + 1 :])
        cell.names, cell.mark = self.names, self.mark + mark.strip()
        return cell


@lru_cache(maxsize=64)
def _parsed(pattern: str) -> list[tuple[str, str | None]]:
    """Each stretch of text, with the name of the number that follows it."""
    return [(text, name) for text, name, _, _ in Formatter().parse(pattern)]


class Quantity(Cell):
    """A number whose decimals, or exponent, are those of its whole column when it is printed."""

    __slots__ = ()


class Rounded(Quantity):
    """A quantity whose further digits mean nothing, such as an estimate or a point of the grid.

    It takes its column's decimals only as far as its significant digits go, and is aligned by its decimal point.
    """

    __slots__ = ()


def number_cell(value: float, digits: int = 4) -> Cell:
    return Quantity(numbers.number(value, digits), value, digits)


def rounded_cell(value: float, digits: int = 3) -> Cell:
    return Rounded(numbers.number(value, digits), value, digits)


def fixed_cell(value: float, decimals: int) -> Cell:
    text = numbers.fixed_point(value, decimals)
    return Cell(text, value, sum(map(str.isdigit, text)))


def effort_cell(effort: float) -> Cell:
    return rounded_cell(effort, numbers.effort_digits(effort))


def target_cell(target: float) -> Cell:
    return rounded_cell(target, numbers.target_digits(target))


@lru_cache(maxsize=4096)
def p_value_cell(p: float) -> Cell:
    return Cell(numbers.p_value(p) if p < numbers.SMALLEST_P else numbers.fixed_point(p, 4), p + 0.0)


@lru_cache(maxsize=4096)
def percent_cell(share: float) -> Cell:
    return Cell(numbers.percent(share), share + 0.0)


@lru_cache(maxsize=4096, typed=True)
def count_cell(count: float, out_of: float | None = None, separator: str = " of ") -> Cell:
    """A whole number, or "8 of 10", which sorts by its share."""
    cell = fixed_cell(count, 0)
    return cell if out_of is None else cell.followed_by(separator + "{out_of}", out_of=fixed_cell(out_of, 0))


def interval_cell(estimate: Iterable[float], make_cell: Callable[[float], Cell] = number_cell) -> Cell:
    """A value and its bounds as "12.5 (10.1 to 14)", or the value alone if it has none."""
    cell, low, high = map(make_cell, estimate)
    if math.isnan(cell.value) or math.isnan(low.value):
        return cell
    return cell.followed_by(" ({low} to {high})", low=low, high=high)


def range_cell(first: float, last: float, make_cell: Callable[[float], Cell] = number_cell) -> Cell:
    """Two ends as "5 to 9", or one if they print alike."""
    start, end = make_cell(first), make_cell(last)
    return start if start == end else start.followed_by(" to {to}", to=end)


def column_cells(values: ArrayLike, make_cell: Callable[[float], Cell] = number_cell) -> list[Cell]:
    """A whole column's cells. Equal values share one cell, which is what keeps long tables quick."""
    distinct, places = np.unique(np.asarray(values, float), return_inverse=True)
    return np.fromiter(map(make_cell, distinct.tolist()), object, len(distinct))[places].tolist()


@dataclass(frozen=True)
class Group:
    """A heading over `span` columns, which are `about` an algorithm or a pair."""

    heading: str
    span: int
    about: tuple[str, ...] = ()


@dataclass(frozen=True)
class Table:
    """The first `labels` columns hold names and the last `remarks` words; the rest hold numbers.

    In a row, a number is a `Cell` and a plain string is text. `links` may give each row's `link_column` an anchor.
    In a `keyed` table, the first column names algorithms, and shows their colours. `strong` has the (row, column) of
    cells in bold. `see` follows the caption, as a link to a fuller table. `groups` stand over the last columns.
    """

    name: str
    title: str
    caption: str
    columns: Sequence[str]
    rows: Sequence[Sequence[str]]
    labels: int = 1
    remarks: int = 0
    links: Sequence[str] = ()
    _: KW_ONLY
    keyed: bool = False
    strong: frozenset[tuple[int, int]] = frozenset()
    see: Sentence | None = None
    groups: Sequence[Group] = ()
    link_column: int = -1
    tally_column: int | None = None  # Its cells count wins, open comparisons and losses, which are drawn as a bar.
    topic: Topic | None = None
    # What `printed_columns` has made of it. A changed copy of the table starts without.
    printed: list[Sequence[str]] = field(default_factory=list, init=False, repr=False, compare=False)

    @property
    def anchor(self) -> str:
        return f"table-{self.name}"

    @cached_property
    def ungrouped(self) -> int:
        """The number of columns before the first group."""
        return len(self.columns) - sum(group.span for group in self.groups)

    @property
    def is_narrow(self) -> bool:
        """Whether its few columns would stand too far apart across a whole page."""
        if len(self.columns) > 4 or self.labels > 2:
            return False
        return sum(max(map(len, column)) for column in zip(self.columns, *self.rows, strict=True)) < 55

    def is_text(self, column: int) -> bool:
        return not self.labels <= column < len(self.columns) - self.remarks


@dataclass(frozen=True)
class Part:
    """A heading with what stands under it, in this order. `lead` is in bold, and `items` is a list."""

    heading: str = ""
    paragraphs: Sequence[str] = ()
    items: Sequence[Sentence] = ()
    plates: Sequence[Figure] = ()
    tables: Sequence[Table] = ()
    anchor: str = ""
    _: KW_ONLY
    lead: str = ""


@dataclass(frozen=True)
class Section:
    title: str
    parts: Sequence[Part]
