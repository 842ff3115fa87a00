"""A figure as plain data: two axes, and marks in the units of those axes.

Marks are painted in the order given and cut at the edge of the plot. The coordinates of a mark are sequences of
one length, or single numbers that hold for every entry. An entry with a NaN is left out. Sizes are in points.
"""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass, replace
from typing import Literal

import numpy as np

Numbers = float | Sequence[float] | np.ndarray
Anchor = Literal["start", "middle", "end"]
Symbol = Literal["dot", "diamond", "cross", "up", "down", "left", "right"]

FULL_WIDTH = 490.0
HALF_WIDTH = 240.0
HEIGHT = 138.0
TOP = 5.0
RIGHT = 8.0
TEXT_SIZE = 7.0
BLACK = "#222222"
WHITE = "#ffffff"
AXIS_GREY = "#444444"
GRID_GREY = "#ebebeb"


@dataclass(frozen=True)
class Axis:
    """An axis from `low` to `high`, with `pad` of that span added at each end. `plots/axes.py` fits one to data.

    - "symlog" is logarithmic on both sides of zero, and linear within `threshold`, a power of ten.
    - "categories" puts `categories[i]` at i, left to right or top to bottom, and ignores the limits. Names that
      are too long are shortened, and only every few are written where they would collide. Along x, the
      `names` may stand in two rows, or upright in the bottom margin. `about` has the algorithms that each names.

    `reverse` turns the axis round, `whole` keeps ticks at whole numbers, and `percent` writes 0.5 as 50%.
    A `hidden` axis places marks but is not drawn. `grid` adds a faint line at each tick.
    Given `ticks` take the place of round ones.
    """

    label: str = ""
    scale: Literal["linear", "log", "symlog", "categories"] = "linear"
    low: float = 0.0
    high: float = 1.0
    _: KW_ONLY
    pad: float = 0.0
    threshold: float = 1.0
    categories: tuple[str, ...] = ()
    about: tuple[tuple[int, ...], ...] = ()
    names: Literal["level", "staggered", "upright"] = "level"
    reverse: bool = False
    whole: bool = False
    percent: bool = False
    hidden: bool = False
    grid: bool = False
    ticks: tuple[float, ...] = ()


@dataclass(frozen=True)
class Ink:
    """How a mark looks and what it stands for. `Style.ink` gives an algorithm's.

    An area is filled with `colour`; if `fill` is given, it is filled with that and outlined in `colour`.
    `algorithm` is the index in the `Style`, and `rival` that of the other one in a mark about a pair. Marks with the
    same `label` share one entry of the legend, which is always shown unless it is an algorithm's. A mark without
    coordinates adds only that entry.
    """

    colour: str = BLACK
    width: float = 1.0
    dash: tuple[float, ...] = ()
    _: KW_ONLY
    opacity: float = 1.0
    fill: str = ""
    algorithm: int | None = None
    rival: int | None = None
    label: str = ""

    @property
    def about(self) -> tuple[int, ...]:
        return tuple(sorted(index for index in (self.algorithm, self.rival) if index is not None))


@dataclass(frozen=True)
class Line:
    """A curve, broken where a coordinate is NaN or infinite. With `steps`, each y holds until the next x."""

    x: Numbers
    y: Numbers
    ink: Ink
    _: KW_ONLY
    steps: bool = False


@dataclass(frozen=True)
class Band:
    """The area between two curves. An infinite bound reaches the edge."""

    x: Numbers
    low: Numbers
    high: Numbers
    ink: Ink
    _: KW_ONLY
    steps: bool = False


@dataclass(frozen=True)
class Points:
    """Symbols `size` across. One beyond the axes becomes a triangle at the edge, pointing outwards."""

    x: Numbers
    y: Numbers
    ink: Ink
    symbol: Symbol = "dot"
    size: float = 3.0


@dataclass(frozen=True)
class Cells:
    """Rectangles: bars, boxes, the cells of a map. An infinite side lies at the edge."""

    x0: Numbers
    x1: Numbers
    y0: Numbers
    y1: Numbers
    ink: Ink


@dataclass(frozen=True)
class Intervals:
    """Separate strokes from (x0, y0) to (x1, y1), with a bar `cap` long across each end that is within the axes."""

    x0: Numbers
    x1: Numbers
    y0: Numbers
    y1: Numbers
    ink: Ink
    cap: float = 0.0


@dataclass(frozen=True)
class Rule:
    """A reference line across the plot, where `axis` has the value `at`. Beyond the axis, only its text appears."""

    axis: Literal["x", "y"]
    at: float
    ink: Ink
    text: str = ""


@dataclass(frozen=True)
class Text:
    """One line, centred on y and then moved `dx` right and `dy` down. It may lie in the margins."""

    x: float
    y: float
    text: str
    ink: Ink = Ink()
    anchor: Anchor = "start"
    dx: float = 0.0
    dy: float = 0.0


@dataclass(frozen=True)
class Link:
    """An unpainted area that stands for a problem, with a tooltip. An infinite x0 takes in the axis's names."""

    x0: float
    x1: float
    y0: float
    y1: float
    problem: int
    title: str = ""


Mark = Line | Band | Points | Cells | Intervals | Rule | Text | Link


@dataclass(frozen=True)
class ReadoutLine:
    """What is known `about` some algorithms at each position of a `Readout`, with "" for nothing."""

    about: tuple[int, ...]
    label: str
    values: tuple[str, ...]


@dataclass(frozen=True)
class Readout:
    """The exact values of a plot, for a reader who points at it. `at` names each of the positions `x`."""

    x: tuple[float, ...]
    at: tuple[str, ...]
    lines: tuple[ReadoutLine, ...]


@dataclass(frozen=True)
class Panel:
    """One plot. `title` is read aloud in place of the picture and is not drawn.

    `width` and `height` include the axes; the legend, which `note` introduces, adds its rows underneath.
    `left`, `right`, `top` and `bottom` fix the margins, so that panels align; by default they fit the text.
    `beside` holds further plots, which follow to the right and share this one's legend.
    `below` holds further rows of plots. They share a legend underneath, and this row's own then stands above it.
    With `legend_beside`, one of those rows has its own on its right instead.
    A row that is a `strip` about a pair of algorithms can be hidden in a browser.
    Where all plots are alike, `multiples` has them as they were before they were set in rows, for other widths.
    `legend` says whether the legend names the algorithms too.
    """

    title: str
    x: Axis
    y: Axis
    marks: tuple[Mark, ...]
    _: KW_ONLY
    width: float = HALF_WIDTH
    height: float = HEIGHT
    left: float | None = None
    right: float | None = None
    top: float = TOP
    bottom: float | None = None
    text_size: float = TEXT_SIZE
    note: str = ""
    legend: bool = False
    legend_beside: bool = False
    beside: tuple["Panel", ...] = ()
    below: tuple["Panel", ...] = ()
    multiples: tuple["Panel", ...] = ()
    strip: tuple[int, ...] = ()
    readout: Readout | None = None

    @property
    def row(self) -> tuple["Panel", ...]:
        return (self, *self.beside)

    def with_legend(self) -> "Panel":
        """This panel, fit to stand alone."""
        return replace(self, legend=True)
