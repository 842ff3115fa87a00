"""Where each Axes stands, so that plots align and their text has room. Lengths are in points.

matplotlib's constrained layout cannot align rows that are divided differently, nor say how high a figure must be.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.layout_engine import LayoutEngine
from matplotlib.legend import Legend
from matplotlib.transforms import Bbox

Place = Callable[[Axes, Bbox], None]

_PASSES = 4
_PAD = 1.5
_THINNEST = 0.01


@dataclass(frozen=True)
class Slot:
    """An Axes, and the share of the width from `start` to `end` that it has with its text."""

    ax: Axes
    start: float
    end: float


@dataclass(kw_only=True)
class Row:
    """The `height` that its plots should have, and the `least` at which they can be read."""

    slots: Sequence[Slot]
    height: float
    least: float


@dataclass(kw_only=True)
class Arrangement:
    """Rows of plots over a legend. Slots with the same span share their margins; in a grid, their width too."""

    rows: Sequence[Row]
    is_grid: bool
    gap: float
    legend: Legend | None = None

    @property
    def slots(self) -> list[Slot]:
        return [slot for row in self.rows for slot in row.slots]

    def arrange(self, figure: Figure, width: float, height: float, place: Place, above: float = 0.0) -> float:
        """Places each Axes, as shares of the whole area, and returns the height that is not that of plots.

        Ticks depend on a plot's size and margins on its ticks, so this measures until the margins hold all text.
        """
        renderer = figure._get_renderer()  # type: ignore[attr-defined]  # As matplotlib's own layouts do.
        below = self._legend_height(renderer, figure.dpi)
        margins = np.zeros((len(self.slots), 4))
        for turn in range(_PASSES):
            needed = np.array([_overhang(slot.ax, renderer, figure.dpi) for slot in self.slots])
            if turn and (needed <= margins + 0.3).all():
                break
            margins = needed if turn <= 1 else np.maximum(margins, needed)
            for slot, box in zip(self.slots, self._boxes(margins + _PAD, width, height - above, below), strict=True):
                place(slot.ax, Bbox(box.get_points() / (width, height)))
        return above + below + float(self._row_margins(margins + _PAD).sum())

    def _legend_height(self, renderer: Any, dpi: float) -> float:
        """None is needed once the user has removed, replaced or hidden the legend."""
        legend = self.legend
        if legend is None or not legend.get_visible() or legend not in legend.parent.get_children():
            return 0.0
        return legend.get_window_extent(renderer).height * 72 / dpi + 2 * _PAD

    def _row_margins(self, margins: np.ndarray) -> np.ndarray:
        """Under and over each row."""
        starts = np.cumsum([0, *(len(row.slots) for row in self.rows[:-1])])
        of_rows = np.maximum.reduceat(margins[:, 2:], starts)
        of_rows[1:, 1] += self.gap / 2 if self.is_grid else 0.0
        return np.asarray(of_rows)

    def _boxes(self, margins: np.ndarray, width: float, top: float, below: float) -> Iterator[Bbox]:
        sides, row_margins = self._sides(margins, width), self._row_margins(margins)
        stretch = (top - below - row_margins.sum()) / sum(row.height for row in self.rows)
        for row, (under, over) in zip(self.rows, row_margins.tolist(), strict=True):
            top -= over
            bottom = top - max(stretch * row.height, _THINNEST)
            for slot in row.slots:
                left, right = sides[slot.start, slot.end]
                yield Bbox.from_extents(left, bottom, max(right, left + 1), top)
            top = bottom - under

    def _sides(self, margins: np.ndarray, width: float) -> dict[tuple[float, float], tuple[float, float]]:
        """The left and right edge of the plots of each span."""
        shared: dict[tuple[float, float], np.ndarray] = {}
        for slot, own in zip(self.slots, margins[:, :2], strict=True):
            own = own + (self.gap / 2 if slot.start else 0.0, 0.0)  # noqa: RUF005
            shared[slot.start, slot.end] = np.maximum(shared.get((slot.start, slot.end), 0), own)
        if not self.is_grid:
            return {span: (span[0] * width + left, span[1] * width - right) for span, (left, right) in shared.items()}
        plot, edge, sides = (width - np.sum(list(shared.values()))) / len(shared), 0.0, {}
        for span, (left, right) in shared.items():
            sides[span] = (edge + left, edge + left + plot)
            edge += left + plot + right
        return sides


def _overhang(ax: Axes, renderer: Any, dpi: float) -> np.ndarray:
    """How far the text of an Axes, and of any twin of it, reaches to the left, right, bottom and top."""
    plot = ax.bbox
    twins = [each for each in ax.get_shared_x_axes().get_siblings(ax) if each.bbox.bounds == plot.bounds]
    boxes = [each.get_tightbbox(renderer, bbox_extra_artists=list(each.texts)) for each in twins]
    whole = Bbox.union([plot, *(box for box in boxes if box is not None)])
    return np.array([plot.x0 - whole.x0, whole.x1 - plot.x1, plot.y0 - whole.y0, whole.y1 - plot.y1]) * 72 / dpi


def place_in_figure(ax: Axes, box: Bbox) -> None:
    ax.set_position(box)
    ax.set_in_layout(True)  # set_position takes it out.


class FittedMargins(LayoutEngine):
    """Arranges the figure whenever it is drawn, so that titles, labels and sizes that the user sets find room."""

    _adjust_compatible = False
    _colorbar_gridspec = True

    def __init__(self, arrangement: Arrangement) -> None:
        super().__init__()
        self.arrangement = arrangement

    def execute(self, fig: Figure) -> None:
        width, height = fig.get_size_inches() * 72
        title = next((text for text in fig.texts if text.get_text() == fig.get_suptitle() != ""), None)
        above = height - title.get_window_extent().y0 * 72 / fig.dpi + _PAD if title else 0.0
        self.arrangement.arrange(fig, width, height, place_in_figure, above)
