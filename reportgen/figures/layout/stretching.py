"""Making a figure higher, to use the room that its page has."""

from dataclasses import replace

from reportgen.figures.layout.arrange import plot_height
from reportgen.figures.panel import Panel


def plots_height(panel: Panel) -> float:
    """How much of a figure's height is that of its plots, without axes and legends."""
    return sum(map(plot_height, (panel, *panel.below)))


def stretched(panel: Panel, factor: float) -> Panel:
    """The figure with each plot `factor` times as high. Text and margins keep their size."""
    extra = round((factor - 1) * plot_height(panel), 1)
    beside = tuple(replace(part, height=part.height + extra) for part in panel.beside)
    below = tuple(stretched(row, factor) for row in panel.below)
    return replace(panel, height=panel.height + extra, beside=beside, below=below)
