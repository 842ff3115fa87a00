"""Small multiples: titled plots in rows, under one legend."""

import math
from collections.abc import Sequence
from dataclasses import replace

from reportgen.figures.layout.arrange import bottom_margin
from reportgen.figures.panel import FULL_WIDTH, Line, Link, Mark, Panel, Points, Text

_MOST_COLUMNS = 4
_HEADING = 13.0
_TICKS, _LABEL = 32.0, 11.0  # The room that a y axis needs for each.
_PLOT_HEIGHTS = {1: 100.0, 2: 90.0, 3: 76.0, 4: 62.0}  # By the number of columns.


def small_multiples(title: str, panels: Sequence[Panel]) -> Panel:
    """Each panel under its own title. Only the outer ones keep the labels of their axes."""
    rows = math.ceil(len(panels) / _MOST_COLUMNS)
    columns = math.ceil(len(panels) / rows)
    width = (FULL_WIDTH - _LABEL) / max(columns, 2)
    placed = []
    for place, panel in enumerate(panels):
        is_first, is_lowest = place % columns == 0, place + columns >= len(panels)
        x = panel.x if is_lowest else replace(panel.x, label="")
        y = panel.y if is_first else replace(panel.y, label="")
        label_room, bottom = _LABEL if is_first else 0.0, bottom_margin(x, panel.text_size) + 2
        heading = Text(x.low, math.inf, panel.title, dy=-6)
        placed.append(
            replace(
                panel,
                x=x,
                y=y,
                marks=(*map(_without_label, panel.marks), heading),
                width=width + label_room,
                height=_HEADING + _PLOT_HEIGHTS[columns] + bottom,
                left=_TICKS + label_room,
                top=_HEADING,
                bottom=bottom,
            )
        )
    keys = dict.fromkeys(key for panel in panels for mark in panel.marks if (key := _key(mark)))
    placed[0] = replace(placed[0], title=title, marks=(*placed[0].marks, *keys), legend=True)
    first, *below = (
        replace(placed[start], beside=tuple(placed[start + 1 : start + columns]))
        for start in range(0, len(placed), columns)
    )
    return replace(first, below=tuple(below), multiples=tuple(panels))


def _without_label(mark: Mark) -> Mark:
    return mark if isinstance(mark, Link) else replace(mark, ink=replace(mark.ink, label=""))


def _key(mark: Mark) -> Mark | None:
    """The mark's entry of the legend, without its coordinates."""
    return replace(mark, x=(), y=()) if isinstance(mark, Line | Points) and mark.ink.label else None
