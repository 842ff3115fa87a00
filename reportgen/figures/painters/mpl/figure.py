"""A sheet as a matplotlib figure, or within an Axes of the user's. It follows the rcParams and needs no pyplot."""

import io
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate
from typing import Any

from matplotlib import rcParams
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.transforms import Bbox, TransformedBbox, offset_copy

from reportgen.errors import ReportgenError
from reportgen.figures.layout.arrange import plot_height, width_of
from reportgen.figures.painters.mpl.arrangement import Arrangement, FittedMargins, Row, Slot, place_in_figure
from reportgen.figures.painters.mpl.axes import set_up_axes
from reportgen.figures.painters.mpl.legend import add_legend
from reportgen.figures.painters.mpl.look import Look
from reportgen.figures.painters.mpl.marks import draw_marks
from reportgen.figures.panel import TEXT_SIZE, Panel
from reportgen.figures.sheet import Sheet

# Lengths at the panels' own text size.
_MARGIN = 30.0
_LEAST_PLOT = 30.0
_LEAST_PITCH = 1.15 * TEXT_SIZE
_GAP = 6.0
_MOST_FOR_A_LEGEND = 0.3  # of the height of the user's Axes
_COMPOSITES_ON_A_PAGE = 2
_CURVES_IN_A_COMPOSITE = 1.2  # The report stretches these to fill its page.


class PaperFigure(Figure):
    """A figure that a notebook shows even if pyplot has never set up its inline backend."""

    def tight_layout(self, **keywords: Any) -> None:
        """While the margins fit their text by themselves, this could only push the plots onto the legend."""
        if not isinstance(self.get_layout_engine(), FittedMargins):
            super().tight_layout(**keywords)

    def _repr_png_(self) -> tuple[bytes, dict[str, int]]:
        file = io.BytesIO()
        self.savefig(file, format="png", dpi=2 * self.dpi, bbox_inches=self.bbox_inches)
        return file.getvalue(), {"width": round(self.bbox.width), "height": round(self.bbox.height)}


@dataclass(frozen=True, kw_only=True)
class Size:
    """In points. Without a `height`, the figure is as high as it needs, and within `most_height` if it can be."""

    width: float
    height: float | None = None
    most_height: float = 640.0


@dataclass(frozen=True, kw_only=True)
class _Cell:
    """A plot, and its span as shares of the width. In a grid, an inner one may leave its rows' names to the first."""

    plot: Panel
    start: float
    end: float
    height: float
    least: float
    title: str = ""
    names_rows: bool = True


def new_figure(sheet: Sheet, size: Size, look: Look) -> Figure:
    rows = _cells(sheet, size, look)
    height = size.height or sum(row[0].height + _MARGIN * look.text_scale for row in rows)
    figure = PaperFigure(figsize=(size.width / 72, height / 72), layout="none")  # type: ignore[arg-type]
    FigureCanvasAgg(figure)
    grid = figure.add_gridspec(len(rows), max(map(len, rows)))
    arrangement = _draw(sheet, rows, lambda row, column: figure.add_subplot(grid[row, column]), size.width, look)
    # A lone Axes owns the legend, so that `ax.legend()` replaces it.
    arrangement.legend = add_legend(
        figure.axes[0] if len(figure.axes) == 1 else figure,
        _sharing_the_legend(sheet),
        look,
        size.width,
        loc="lower center",
        bbox_to_anchor=(0, 0, 1, 1),
        bbox_transform=figure.transFigure,
        borderaxespad=0.15,
    )
    text_height = arrangement.arrange(figure, size.width, height, place_in_figure)
    pages = 1 if sheet.is_grid else math.ceil(len(sheet.panels) / _COMPOSITES_ON_A_PAGE)
    _fit_rows(arrangement.rows, (size.height or pages * size.most_height) - text_height)
    if not size.height:
        figure.set_size_inches(size.width / 72, round(text_height + sum(row.height for row in arrangement.rows)) / 72)
    elif (needed := text_height + sum(row.least for row in arrangement.rows)) > size.height:
        remedy = "Give it more height, or only a width, or choose fewer problems or algorithms."
        raise ReportgenError(f"This figure needs a height of about {needed:.0f} pt, not {size.height:.0f}.", remedy)
    engine = FittedMargins(arrangement)
    engine.execute(figure)
    _refuse_slivers(arrangement, look)
    figure.set_layout_engine(engine)
    return figure


def size_of(ax: Axes) -> Size:
    return Size(width=ax.bbox.width * 72 / ax.figure.dpi, height=ax.bbox.height * 72 / ax.figure.dpi)


def draw_into(ax: Axes, sheet: Sheet, look: Look) -> Figure:
    """A single plot is drawn on `ax` itself. Several are insets that share its area, with their text."""
    figure, size = ax.figure.figure, size_of(ax)  # The first may be a subfigure.
    assert isinstance(figure, Figure)
    assert size.height
    if len(sheet.plots) == 1:
        (cell,), *_ = _cells(sheet, size, look)
        _draw_cell(ax, replace(cell, height=size.height), sheet, size.width + _MARGIN * look.text_scale, look)
        if sheet.has_legend:
            _add_legend_of_one_plot(ax, sheet, look, size.width)
        return figure

    def place(inset: Axes, box: Bbox) -> None:
        inset.set_axes_locator(_WithinAxes(ax, box))
        inset.apply_aspect(inset.get_axes_locator()(inset, None))  # type: ignore[arg-type]

    ax.set_axis_off()
    arrangement = _draw(sheet, _cells(sheet, size, look), lambda *_: ax.inset_axes((0, 0, 1, 1)), size.width, look)
    arrangement.legend = add_legend(
        ax, _sharing_the_legend(sheet), look, size.width, loc="lower center", borderaxespad=0
    )
    _fit_rows(arrangement.rows, size.height - arrangement.arrange(figure, size.width, size.height, place))
    arrangement.arrange(figure, size.width, size.height, place)
    _refuse_slivers(arrangement, look)
    return figure


def _add_legend_of_one_plot(ax: Axes, sheet: Sheet, look: Look, width: float) -> None:
    """Among curves, matplotlib finds a free place. A plot of rows has none, so one is made above its rows.

    Under the Axes it would often be cut off, so it stands there only if it is too large for that.
    """
    (plot,) = sheet.plots
    if not (plot.y.categories or plot.y.hidden):
        add_legend(ax, [plot], look, width, most_columns=1 + len(sheet.algorithms) // 6)
        return
    legend = add_legend(ax, [plot], look, width, loc="upper center", borderaxespad=0)
    if legend is None:
        return
    share = 1.1 * legend.get_window_extent().height / ax.bbox.height
    if share <= _MOST_FOR_A_LEGEND:
        bottom, top = ax.get_ylim()
        ax.set_ylim(bottom, bottom + (top - bottom) / (1 - share))
        return
    box = ax.xaxis.get_tightbbox()
    drop = (ax.bbox.y0 - box.y0) * 72 / ax.figure.dpi if box else 0.0
    under = offset_copy(ax.transAxes, ax.figure.figure, y=-drop, units="points")
    add_legend(ax, [plot], look, width, loc="upper center", bbox_to_anchor=(0.5, 0), bbox_transform=under)


@dataclass(frozen=True)
class _WithinAxes:
    """Keeps an inset at the same `box` of its host, wherever that moves."""

    host: Axes
    box: Bbox

    def __call__(self, *_: object) -> Bbox:
        return TransformedBbox(self.box, self.host.transAxes - self.host.figure.transSubfigure).frozen()


def _sharing_the_legend(sheet: Sheet) -> list[Panel]:
    return [plot for plot in sheet.plots if sheet.has_legend and not plot.legend_beside]


def _fit_rows(rows: Sequence[Row], room: float) -> None:
    """Lowers the rows to fit in `room`, as far as they can be read."""
    spare = sum(row.height - row.least for row in rows)
    kept = min(max((room - sum(row.least for row in rows)) / spare, 0.0), 1.0) if spare else 1.0
    for row in rows:
        row.height = row.least + kept * (row.height - row.least)


def _refuse_slivers(arrangement: Arrangement, look: Look) -> None:
    widest = max(size_of(slot.ax).width for slot in arrangement.slots)
    if widest < _LEAST_PLOT * look.text_scale:
        remedy = "Make it wider, or choose fewer columns or a smaller font."
        raise ReportgenError("At this width, the figure's text leaves no room for its plots.", remedy)


def _cells(sheet: Sheet, size: Size, look: Look) -> list[list[_Cell]]:
    titles = sheet.titles or ("",) * len(sheet.panels)
    if sheet.is_grid:
        return _grid_cells(sheet, titles, size, look)
    return [
        row for panel, title in zip(sheet.panels, titles, strict=True) for row in _composite_cells(panel, title, look)
    ]


def _grid_cells(sheet: Sheet, titles: Sequence[str], size: Size, look: Look) -> list[list[_Cell]]:
    """A label that all plots have stands only at the bottom of each column, or at the start of each row."""
    panels, scale = sheet.panels, look.text_scale * look.font_width
    columns = sheet.columns_within(size.width / scale, (size.height or size.most_height) / scale)
    drawn = [panel for panel in panels if not (panel.x.hidden and panel.y.hidden)]
    shares_x, shares_y = len({each.x.label for each in drawn}) == 1, len({each.y.label for each in drawn}) == 1
    shares_rows = len({each.y.categories for each in drawn}) == 1
    usual = min(0.52 * size.width / columns, max(0.38 * size.width, 125 * look.text_scale))
    with_text = ((size.height or size.most_height) - _MARGIN * look.text_scale) / math.ceil(len(panels) / columns)
    room = max(with_text - _MARGIN * look.text_scale, _LEAST_PLOT * look.text_scale)
    usual = room if size.height else min(max(usual, 45 * look.text_scale), room)
    cells = []
    for place, (panel, title) in enumerate(zip(panels, titles, strict=True)):
        column = place % columns
        has_one_under = any(each.x.label for each in panels[place + columns :: columns])
        has_one_before = any(not each.y.hidden for each in panels[place - column : place])
        x = replace(panel.x, label="") if shares_x and has_one_under else panel.x
        y = replace(panel.y, label="") if shares_y and has_one_before else panel.y
        height, least = _heights(panel, look, usual)
        if y.categories and len(panels) > 1:
            height = min(height, max(1.6 * least, 45 * look.text_scale))
        cell = _Cell(
            plot=replace(panel, x=x, y=y),
            title=title,
            names_rows=not (y.categories and shares_rows and has_one_before),
            start=column / columns,
            end=(column + 1) / columns,
            height=height,
            least=least,
        )
        cells.append(cell)
    return [cells[first : first + columns] for first in range(0, len(cells), columns)]


def _composite_cells(panel: Panel, title: str, look: Look) -> list[list[_Cell]]:
    rows = [row.row for row in (panel, *panel.below)]
    width = width_of(panel)
    cells = []
    for row in rows:
        edges = [0.0, *(round(edge / width, 6) for edge in accumulate(plot.width for plot in row))]
        height, least = _heights(row[0], look, _CURVES_IN_A_COMPOSITE * _own_height(row[0]) * look.text_scale)
        cells.append(
            [
                _Cell(plot=plot, start=start, end=end, height=height, least=least)
                for plot, start, end in zip(row, edges, edges[1:], strict=False)
            ]
        )
    cells[0][0] = replace(cells[0][0], title=title)
    return cells


def _own_height(plot: Panel) -> float:
    return max(plot_height(plot), 0.0)


def _heights(plot: Panel, look: Look, of_curves: float) -> tuple[float, float]:
    """The height that a plot should have, and the least. Rows of text decide their own."""
    own = _own_height(plot) * look.text_scale
    if plot.y.categories:
        least = _LEAST_PITCH * look.text_scale * len(plot.y.categories)
        return max(own, least), least
    if plot.y.hidden or plot.legend_beside:
        return own, 0.8 * own
    label = look.width(plot.y.label, look.size("axes.labelsize"))
    return of_curves, min(0.8 * of_curves, max(label, _LEAST_PLOT * look.text_scale))


def _draw(
    sheet: Sheet, rows: Sequence[Sequence[_Cell]], add_axes: Callable[[int, int], Axes], width: float, look: Look
) -> Arrangement:
    drawn = []
    for place, cells in enumerate(rows):
        slots = [Slot(add_axes(place, column), cell.start, cell.end) for column, cell in enumerate(cells)]
        for slot, cell in zip(slots, cells, strict=True):
            _draw_cell(slot.ax, cell, sheet, (cell.end - cell.start) * width, look)
            if cell.plot.legend_beside and sheet.has_legend:
                beside = {"loc": "center left", "bbox_to_anchor": (1, 0.5), "borderaxespad": 0.8, "frameon": False}
                add_legend(
                    slot.ax,
                    [cell.plot],
                    look,
                    (1 - cell.end) * width - look.size("legend.fontsize"),
                    most_columns=1,
                    **beside,
                )
        height, least = max(cell.height for cell in cells), max(cell.least for cell in cells)
        drawn.append(Row(slots=slots, height=height, least=least))
    return Arrangement(rows=drawn, is_grid=sheet.is_grid, gap=_GAP * look.text_scale)


def _draw_cell(ax: Axes, cell: _Cell, sheet: Sheet, width: float, look: Look) -> None:
    plot, label_size = cell.plot, look.size("axes.labelsize")
    plot_width = max(width - _MARGIN * look.text_scale, _LEAST_PLOT * look.text_scale)
    set_up_axes(ax, plot, look, width)
    draw_marks(ax, plot, sheet.algorithms, look, (plot_width, max(cell.height, 1.0)))
    if not cell.names_rows:
        ax.tick_params(labelleft=False)
    if plot.x.label and not plot.x.hidden:
        look.write(ax.set_xlabel(""), look.wrapped(plot.x.label, plot_width, label_size, most_lines=3))
    if plot.y.label and not plot.y.hidden:
        look.write(ax.set_ylabel(""), look.wrapped(plot.y.label, cell.height + label_size, label_size, most_lines=3))
    if cell.title:
        title = ax.set_title("", y=rcParams["axes.titley"] or 1.0)  # To have matplotlib find its place is slow.
        look.write(title, look.wrapped(cell.title, plot_width + 2 * label_size, look.size("axes.titlesize")))
