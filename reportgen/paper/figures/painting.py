"""A request as a matplotlib figure, or as the files of its block."""

from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from reportgen.document.context import Context
from reportgen.errors import ReportgenError
from reportgen.figures.panel import FULL_WIDTH, HALF_WIDTH, TEXT_SIZE
from reportgen.option_values import points_of
from reportgen.paper.figures.catalogue import Catalogue, has_leader_map
from reportgen.paper.figures.checks import LEADER_MAP, SCALING, TRADE_OFF, check_keywords, is_of_known_kind
from reportgen.paper.figures.chosen import ChosenFigure
from reportgen.paper.figures.of_problems import PLOTS, figure_of_problems
from reportgen.paper.figures.over_problems import leader_map_figure, narrowed_figure, scaling_of_problems
from reportgen.requests.figure import FigureRequest
from reportgen.writers.requested import RequestedFiles, RequestedPicture
from reportgen.writers.tex.figures import NARROW_PAGE, with_code_points

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from reportgen.figures.painters.mpl.figure import Size

_SLIDE_HEIGHT, _SLIDE_TEXT_SIZE = 405.0, 12.0
# What macros.tex takes without shrinking it, which leaves room for a caption: in acmart, and in llncs.
_PAGE_HEIGHT, _NARROW_PAGE_HEIGHT = 528.0, 463.0
_WIDEST_COLUMN = 260.0
_HEIGHT_FOR_A_PLOT = 28.0  # What each plot of a large grid may add to its height, where no page limits that.


def chosen_figure(catalogue: Catalogue, request: FigureRequest, width: float) -> ChosenFigure:
    """`width` is in points at the panels' own text size."""
    chosen = _figure_by_name(catalogue, request, catalogue.context(request.metric), width)
    return replace(chosen, sheet=replace(chosen.sheet, has_legend=request.legend))


def _figure_by_name(catalogue: Catalogue, request: FigureRequest, context: Context, width: float) -> ChosenFigure:
    name = request.figure
    if is_of_known_kind(name):
        check_keywords(request)
    if name == LEADER_MAP and has_leader_map(context):
        return leader_map_figure(request, context, width)
    if name not in PLOTS:
        of_some = scaling_of_problems(request, context) if name == SCALING and request.problems else None
        return narrowed_figure(of_some or catalogue.figure(request, context), request, context)
    if chosen := figure_of_problems(name, request, context, width):
        return chosen
    raise catalogue.unknown(request, context)


def matplotlib_figure(catalogue: Catalogue, request: FigureRequest, ax: Any = None) -> "Figure":
    from matplotlib import rcParams
    from matplotlib.axes import Axes

    from reportgen.figures.painters.mpl.figure import Size, draw_into, new_figure, size_of
    from reportgen.figures.painters.mpl.files import RC_PARAMS_LOCK
    from reportgen.figures.painters.mpl.look import current_look

    if request.file:
        raise ReportgenError("Only a [[figures]] block takes `file`.", "Call savefig on the figure that you get.")
    if ax is not None and not isinstance(ax, Axes):
        raise ReportgenError("`ax` takes one matplotlib Axes.", "To fill several, make a call for each.")
    if ax is not None and request.size:
        raise ReportgenError("A figure that is drawn into `ax` has the size of that Axes.", "Leave out `size`.")
    with RC_PARAMS_LOCK:
        look = current_look()
        size = size_of(ax) if ax is not None else _size(request, look.text_scale)
        chosen = chosen_figure(catalogue, request, size.width / look.text_scale / look.font_width)
        if ax is not None:
            return draw_into(ax, chosen.sheet, look)
        if not request.size and not _is_wide(chosen, request):
            width, height = (72 * side for side in rcParams["figure.figsize"])
            has_rows = any(plot.y.categories or plot.y.hidden for plot in chosen.sheet.plots)
            size = Size(width=width, height=None if has_rows or len(chosen.sheet.algorithms) > 12 else height)
        elif not request.size and chosen.sheet.is_grid:
            least = _HEIGHT_FOR_A_PLOT * look.text_scale * len(chosen.sheet.panels)
            size = replace(size, most_height=max(size.most_height, least))
        return new_figure(chosen.sheet, size, look)


def figure_files(catalogue: Catalogue, request: FigureRequest, for_tex: bool = False) -> RequestedFiles:
    """`for_tex`, a picture across the page has a second page for classes whose text is narrower."""
    from reportgen.figures.painters.mpl.files import file_of, pdf_of, report_style

    (file,) = request.file_names
    stem, _, kind = file.rpartition(".")
    is_slide = "slide" in (request.size if isinstance(request.size, tuple) else [request.size])
    with report_style(_SLIDE_TEXT_SIZE if is_slide else TEXT_SIZE):
        chosen, figure = _figure_of_block(catalogue, request)
        content, pages = file_of(figure, kind), [figure]
        is_wide = figure.get_figwidth() * 72 > _WIDEST_COLUMN
        if for_tex and is_wide and request.size in (None, "page"):
            with suppress(ReportgenError):  # What has no room there is shrunk by LaTeX, which then warns.
                pages.append(_figure_of_block(catalogue, replace(request, size=f"{NARROW_PAGE:g}pt"))[1])
        pdf = content if kind == "pdf" and len(pages) == 1 else pdf_of(pages)
    picture = RequestedPicture(
        pdf=pdf, title=chosen.title, caption=chosen.caption, wide=is_wide, has_narrow_page=len(pages) > 1
    )
    return RequestedFiles(name=stem, files={file: content}, picture=picture)


def _figure_of_block(catalogue: Catalogue, request: FigureRequest) -> tuple[ChosenFigure, "Figure"]:
    from reportgen.figures.painters.mpl.figure import new_figure
    from reportgen.figures.painters.mpl.look import current_look

    look, size = current_look(), _size(request)
    chosen = chosen_figure(catalogue, request, size.width / look.text_scale / look.font_width)
    if not request.size and not _is_wide(chosen, request):
        size = replace(size, width=points_of("column"))
    return chosen, new_figure(with_code_points(chosen.sheet), size, look)


def _size(request: FigureRequest, text_scale: float = 1.0) -> "Size":
    """Without a size, that of a wide figure: a page, at the size of the text."""
    from reportgen.figures.painters.mpl.figure import Size

    if isinstance(request.size, tuple):
        return Size(width=points_of(request.size[0]), height=points_of(request.size[1]))
    if request.size:
        width = points_of(request.size)
        on_paper = _NARROW_PAGE_HEIGHT if _WIDEST_COLUMN < width < FULL_WIDTH else _PAGE_HEIGHT
        return Size(width=width, most_height=_SLIDE_HEIGHT if request.size == "slide" else on_paper)
    return Size(width=points_of("page") * text_scale, most_height=_PAGE_HEIGHT * text_scale)


def _is_wide(chosen: ChosenFigure, request: FigureRequest) -> bool:
    if request.figure == TRADE_OFF:  # The report stretches its few points only to fill a row.
        return False
    panels = chosen.sheet.panels
    return len(panels) > 1 or sum(plot.width for plot in panels[0].row) > HALF_WIDTH
