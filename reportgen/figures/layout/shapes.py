"""Paths and text positioned in points from the top left corner."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Literal

from reportgen.figures.layout.lettering import shorten, text_width
from reportgen.figures.panel import Anchor, Ink, Readout

Point = tuple[float, float]

# From the middle of a digit down to its baseline, as a share of the text size.
HALF_HEIGHT = 0.36
SHARE_BEFORE_ANCHOR = {"start": 0.0, "middle": 0.5, "end": 1.0}
_OUTLINES: dict[str, tuple[tuple[Point, ...], ...]] = {
    "diamond": (((-1, 0), (0, -1), (1, 0), (0, 1)),),
    "cross": (((-1, -1), (1, 1)), ((-1, 1), (1, -1))),
    "up": (((-1, 1), (0, -1), (1, 1)),),
    "down": (((-1, -1), (0, 1), (1, -1)),),
    "left": (((1, -1), (-1, 0), (1, 1)),),
    "right": (((-1, -1), (1, 0), (-1, 1)),),
}


@dataclass(frozen=True)
class Shape:
    """Paths painted alike: open lines, closed areas, or dots, which are very short lines with round ends."""

    paths: Sequence[Sequence[Point]]
    ink: Ink
    kind: Literal["line", "area", "dots"] = "line"


@dataclass(frozen=True, kw_only=True)
class Label:
    """Text with its baseline through (x, y). If `upright`, it reads from the bottom up."""

    x: float
    y: float
    text: str
    size: float
    anchor: Anchor = "start"
    ink: Ink = Ink()  # noqa: RUF009
    upright: bool = False


@dataclass(frozen=True, kw_only=True)
class Region:
    """The place of a `Link`."""

    corners: Sequence[Point]
    problem: int
    title: str


@dataclass(frozen=True, kw_only=True)
class PlacedReadout:
    """A plot's area, and where the positions of its `Readout` lie."""

    corners: Sequence[Point]
    x: Sequence[float]
    readout: Readout


Item = Shape | Label | Region | PlacedReadout


@dataclass(frozen=True, kw_only=True)
class Frame:
    """A plot's area, the edges of its panel, and the functions from values to positions."""

    left: float
    right: float
    top: float
    bottom: float
    panel_left: float
    panel_right: float
    panel_top: float
    x: Callable[[float], float]
    y: Callable[[float], float]
    text_size: float

    def holds(self, x: float, y: float) -> bool:
        return self.left - 0.01 <= x <= self.right + 0.01 and self.top - 0.01 <= y <= self.bottom + 0.01

    def direction_of(self, x: float, y: float) -> str:
        """Where a point outside the plot lies."""
        if x < self.left:
            return "left"
        if x > self.right:
            return "right"
        return "up" if y < self.top else "down"

    def nearest(self, x: float, y: float) -> Point:
        x, y = self.left if x < self.left else x, self.top if y < self.top else y
        return self.right if x > self.right else x, self.bottom if y > self.bottom else y


def rectangle(x0: float, x1: float, y0: float, y1: float) -> list[Point]:
    return [(x0, y0), (x1, y0), (x1, y1), (x0, y1)]


def symbols(points: Iterable[Point], ink: Ink, symbol: str, size: float) -> list[Shape]:
    if symbol == "dot":
        paths = [((x, y), (x + 0.1, y)) for x, y in points]
        return [Shape(paths, each, "dots") for each in _dot_inks(ink, size)]
    half = size / 2
    outlines = [[(x + half * u, y + half * v) for u, v in part] for x, y in points for part in _OUTLINES[symbol]]
    return [Shape(outlines, replace(ink, dash=()) if ink.dash else ink, "line" if symbol == "cross" else "area")]


@lru_cache(maxsize=1024)
def _dot_inks(ink: Ink, size: float) -> tuple[Ink, ...]:
    """That of the disc, and that of any hole in it."""
    disc = replace(ink, width=size, dash=(), fill="")
    return (disc, replace(disc, colour=ink.fill, width=size - 2 * ink.width)) if ink.fill else (disc,)


def label_within(frame: Frame, x: float, y: float, text: str, anchor: Anchor, ink: Ink) -> Label:
    """Text centred on y, moved sideways as far as it takes to stay on its panel."""
    start, end, size = frame.panel_left, frame.panel_right, frame.text_size
    text = shorten(text, end - start, size)
    width = text_width(text, size)
    before = width * SHARE_BEFORE_ANCHOR[anchor]
    x = min(max(x, start + before), end - width + before)
    return Label(x=x, y=max(y, 0.6 * size) + HALF_HEIGHT * size, text=text, size=size, anchor=anchor, ink=ink)
