"""Lines over a few named steps: the settings of a parameter, or a series of reports."""

from collections.abc import Mapping, Sequence

import numpy as np

from reportgen.figures.panel import Axis, Ink, Line, Mark, Panel, Points
from reportgen.figures.plots.axes import category_axis
from reportgen.figures.style import DASHES, LINE_WIDTH

_GREYS = ("#111111", "#555555", "#888888", "#b0b0b0")


def grey_inks(labels: Sequence[str]) -> list[Ink]:
    """Up to four lines that stand for no algorithm; the last is the strongest."""
    strongest_first = zip(reversed(labels), _GREYS, DASHES, strict=False)
    inks = [Ink(grey, LINE_WIDTH, dash, label=label) for label, grey, dash in strongest_first]
    return inks[::-1]


def series(
    title: str, steps: Sequence[str], label: str, y: Axis, lines: Mapping[Ink, np.ndarray], width: float
) -> Panel:
    marks: list[Mark] = []
    for ink, values in lines.items():
        at = np.arange(len(steps))
        marks += [Line(at, values, ink), Points(at, values, Ink(ink.colour, algorithm=ink.algorithm))]
    return Panel(title, category_axis(steps, label), y, tuple(marks), width=width)
