"""One legend for several plots. Its keys are made for it, and are not among the Axes' artists."""

import math
from collections.abc import Sequence
from typing import Any

from matplotlib import rcParams
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.legend import Legend
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from reportgen.figures.painters.mpl.look import Look
from reportgen.figures.painters.mpl.marks import symbol_keywords
from reportgen.figures.panel import Band, Cells, Link, Panel, Points, Text
from reportgen.text.characters import printable


def add_legend(
    owner: Axes | Figure, plots: Sequence[Panel], look: Look, width: float, most_columns: int = 12, **place: Any
) -> Legend | None:
    """A legend no wider than `width`, whose entries read in rows. The plots' notes are its title."""
    entries, size = _entries(plots, look), look.size("legend.fontsize")
    note = " ".join(dict.fromkeys(plot.note for plot in plots if plot.note))
    if not entries and not note:
        return None
    key_width = size * (rcParams["legend.handlelength"] + rcParams["legend.handletextpad"])
    room = width - 2 * size * rcParams["legend.borderpad"] - 2
    labels = look.shortened([printable(label) for label in entries], room - key_width, size)
    widths = [key_width + look.width(label, size) for label in labels]
    columns = _columns_that_fit(widths, room, size * rcParams["legend.columnspacing"], most_columns)
    by_columns = [entry for column in range(columns) for entry in range(column, len(labels), columns)]
    keys = list(entries.values())
    # matplotlib may drop a label that starts with an underscore, so the texts are set afterwards.
    legend = owner.legend([keys[entry] for entry in by_columns], ["key"] * len(keys), ncols=columns, **place)
    for text, entry in zip(legend.get_texts(), by_columns, strict=True):
        look.write(text, labels[entry])
    if note:
        legend.set_title("note", prop=FontProperties(size=size))
        look.write(legend.get_title(), look.wrapped(note, room, size, most_lines=4))
    return legend


def _entries(plots: Sequence[Panel], look: Look) -> dict[str, Any]:
    """Algorithms first, in their order. Marks of different kinds that share a label are laid over each other."""
    marks = [mark for plot in plots for mark in plot.marks if not isinstance(mark, Link | Text) and mark.ink.label]
    entries: dict[str, dict[object, Any]] = {}
    for mark in sorted(marks, key=lambda mark: (mark.ink.algorithm is None, mark.ink.algorithm or 0)):
        kind = (type(mark), mark.ink.dash, mark.size if isinstance(mark, Points) else 0)
        if kind not in (keys := entries.setdefault(mark.ink.label, {})):
            keys[kind] = _key(mark, look)
    return {
        label: tuple(keys.values()) if len(keys) > 1 else next(iter(keys.values())) for label, keys in entries.items()
    }


def _key(mark: Any, look: Look) -> Line2D | Patch:
    if isinstance(mark, Points):
        return Line2D([], [], linestyle="none", **symbol_keywords(mark.ink, mark.symbol, max(mark.size, 2.5), look))
    if isinstance(mark, Cells | Band):
        return Patch(**look.brush(mark.ink))
    return Line2D([], [], marker="none", **look.pen(mark.ink))


def _columns_that_fit(widths: Sequence[float], room: float, gap: float, most: int) -> int:
    """The fewest columns that give the fewest rows."""
    counts = [
        columns
        for columns in range(2, min(len(widths), most) + 1)
        if sum(max(widths[column::columns]) + gap for column in range(columns)) - gap <= room
    ]
    return min(counts, key=lambda columns: math.ceil(len(widths) / columns), default=1)
