"""A request as a matplotlib figure, or as the files of its block."""

from typing import TYPE_CHECKING, Any

from reportgen.document.context import Context
from reportgen.document.report import Report
from reportgen.errors import ReportgenError
from reportgen.figures.panel import HALF_WIDTH, TEXT_SIZE
from reportgen.option_values import points_of
from reportgen.paper.figures.catalogue import LEADER_MAP, Catalogue, has_leader_map
from reportgen.paper.figures.chosen import ChosenFigure
from reportgen.paper.figures.of_problems import PLOTS, figure_of_problems
from reportgen.paper.figures.over_problems import leader_map_figure, narrowed_figure
from reportgen.requests.figure import FigureRequest
from reportgen.writers.requested import RequestedFiles, RequestedPicture
from reportgen.writers.tex.figures import with_code_points

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from reportgen.figures.painters.mpl.figure import Size

_SLIDE_HEIGHT, _SLIDE_TEXT_SIZE = 405.0, 12.0
_PAGE_HEIGHT = 620.0  # It leaves room for a caption.
_WIDEST_COLUMN = 260.0


def chosen_figure(catalogue: Catalogue, request: FigureRequest, width: float) -> ChosenFigure:
    """`width` is in points at the panels' own text size."""
    context: Context = catalogue.context(request.metric)
    name = request.name.replace("_", "-").lower()
    if name == LEADER_MAP and has_leader_map(context):
        return leader_map_figure(request, context, width)
    if name not in PLOTS:
        return narrowed_figure(catalogue.figure(request.name, context), request, context)
    if chosen := figure_of_problems(name, request, context, width):
        return chosen
    raise catalogue.unknown(request.name, context)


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
        if not request.size and not _is_wide(chosen):
            width, height = (72 * side for side in rcParams["figure.figsize"])
            has_rows = any(plot.y.categories or plot.y.hidden for plot in chosen.sheet.plots)
            size = Size(width=width, height=None if has_rows or len(chosen.sheet.algorithms) > 12 else height)
        return new_figure(chosen.sheet, size, look)


def figure_files(report: Report, request: FigureRequest) -> RequestedFiles:
    from reportgen.figures.painters.mpl.figure import Size, new_figure
    from reportgen.figures.painters.mpl.files import file_of, report_style
    from reportgen.figures.painters.mpl.look import current_look

    (file,), size = request.file_names, _size(request)
    stem, _, kind = file.rpartition(".")
    is_slide = "slide" in (request.size if isinstance(request.size, tuple) else [request.size])
    with report_style(_SLIDE_TEXT_SIZE if is_slide else TEXT_SIZE):
        look = current_look()
        chosen = chosen_figure(Catalogue(report), request, size.width / look.text_scale / look.font_width)
        if not request.size and not _is_wide(chosen):
            size = Size(width=points_of("column"), most_height=size.most_height)
        figure = new_figure(with_code_points(chosen.sheet), size, look)
        files = {each: file_of(figure, each) for each in dict.fromkeys(("pdf", kind))}
    wide = size.width > _WIDEST_COLUMN
    picture = RequestedPicture(pdf=files["pdf"], title=chosen.title, caption=chosen.caption, wide=wide)
    return RequestedFiles(name=stem, files={file: files[kind]}, picture=picture)


def _size(request: FigureRequest, text_scale: float = 1.0) -> "Size":
    """Without a size, that of a wide figure: a page, at the size of the text."""
    from reportgen.figures.painters.mpl.figure import Size

    if isinstance(request.size, tuple):
        return Size(width=points_of(request.size[0]), height=points_of(request.size[1]))
    if request.size:
        return Size(
            width=points_of(request.size), most_height=_SLIDE_HEIGHT if request.size == "slide" else _PAGE_HEIGHT
        )
    return Size(width=points_of("page") * text_scale, most_height=_PAGE_HEIGHT * text_scale)


def _is_wide(chosen: ChosenFigure) -> bool:
    panels = chosen.sheet.panels
    return len(panels) > 1 or sum(plot.width for plot in panels[0].row) > HALF_WIDTH
