"""The leader map with chosen rows, and the report's figures over all problems with chosen algorithms and efforts."""

from dataclasses import replace
from functools import partial

import numpy as np

from reportgen.document.context import Context
from reportgen.document.parts import Figure
from reportgen.document.sections.first_page import LEADER_MAP_TITLE, leader_map_caption
from reportgen.document.sections.scaling import scaling_figure
from reportgen.errors import ReportgenError, closest_names
from reportgen.figures.panel import Axis, Band, Cells, Ink, Intervals, Line, Link, Mark, Panel, Points, Rule, Text
from reportgen.figures.plots.leader_map import standalone_leader_map
from reportgen.figures.sheet import Sheet, plots_of
from reportgen.figures.style import MUTED, MUTED_CURVE, Style
from reportgen.option_values import is_per_dimension
from reportgen.paper.figures.chosen import ChosenFigure, chosen_places, chosen_style, refuse_keywords
from reportgen.paper.figures.efforts import between_efforts, effort_range, fitted_to, refitted
from reportgen.paper.figures.of_problems import with_key_to_muted_curves
from reportgen.requests.figure import FigureRequest
from reportgen.text.sentences import paragraph

_NO_GRID = "Only a grid of several plots does."
_NO_EFFORT_AXIS = "It has no axis of effort."


def leader_map_figure(request: FigureRequest, context: Context, width: float) -> ChosenFigure:
    """Leaders are always those among all algorithms. The row over all problems is drawn only above all of them."""
    refuse_keywords(request, columns=_NO_GRID)
    analysis, places, chosen = context.analysis, chosen_places(request, context), chosen_style(request, context)
    has_all = len(places) == len(analysis.problems) > 1
    draw = partial(
        standalone_leader_map,
        [analysis.problems[place] for place in places],
        context.style,
        context.settings,
        analysis.answer.leaders if has_all else None,
        per_dimension=analysis.overall.per_dimension,
        width=width,
        in_colour=chosen.algorithms,
    )
    panel = draw()
    if request.efforts and panel.x.hidden:
        refuse_keywords(request, efforts=_NO_EFFORT_AXIS)
    if request.efforts:
        window = _shared_range(request, context, places, analysis.overall.per_dimension)
        panel = draw(x=between_efforts(panel, *window).x)
    is_subset = 0 < len(request.algorithms) < len(context.algorithms)
    among = f"Leaders are those among all {len(context.algorithms)} algorithms." if is_subset else ""
    caption = paragraph(leader_map_caption(context, has_top_row=has_all), among)
    return ChosenFigure(
        sheet=Sheet(panels=(panel,), algorithms=chosen.algorithms), title=LEADER_MAP_TITLE, caption=caption
    )


def scaling_of_problems(request: FigureRequest, context: Context) -> Figure | None:
    """Here `problems` chooses whole plots, by the names of their functions or families."""
    scaling = context.analysis.overall.scaling
    if not scaling:
        return None
    names = [family.name for family in scaling.families]
    places: list[int] = []
    for glob in request.problems:
        matches = [place for place, name in enumerate(names) if context.settings.matches(glob, name, name)]
        if not matches:
            remedy = closest_names(glob, names) if any(names) else "It has only one, so leave out `problems`."
            raise ReportgenError(f"No plot of the figure 'scaling' matches '{glob}'.", remedy)
        places += matches
    return scaling_figure("scaling", [scaling.families[place] for place in dict.fromkeys(places)], scaling, context)


def narrowed_figure(figure: Figure, request: FigureRequest, context: Context) -> ChosenFigure:
    again = "To choose some, analyse the study again with `where`, as in "
    if not figure.panel.multiples and not request.problems:
        refuse_keywords(request, columns=_NO_GRID)
    panels, style, caption = figure.panel.multiples or (figure.panel,), chosen_style(request, context), figure.caption
    if not all(_can_lose_algorithms(plot) for panel in panels for plot in plots_of(panel)):
        refuse_keywords(request, algorithms=f'It relates all algorithms to each other. {again}where="algorithm=A,B".')
    if request.algorithms and len(style.algorithms) < len(context.algorithms):
        caption = paragraph(caption, f"It is computed from all {len(context.algorithms)} algorithms of the study.")
    sheet = Sheet(
        panels=tuple(_narrowed(panel, request, context, style) for panel in panels),
        algorithms=style.algorithms,
        titles=tuple(panel.title for panel in figure.panel.multiples),
        columns=request.columns,
    )
    if request.algorithms and not any(_has_data(mark) for plot in sheet.plots for mark in plot.marks):
        raise ReportgenError(f"The figure '{request.name}' shows none of these algorithms.", "Choose others.")
    return ChosenFigure(sheet=sheet, title=figure.title, caption=caption)


def _narrowed(panel: Panel, request: FigureRequest, context: Context, style: Style) -> Panel:
    beside, below = (
        tuple(_narrowed(each, request, context, style) for each in plots) for plots in (panel.beside, panel.below)
    )
    panel = replace(panel, beside=beside, below=below)
    if request.algorithms:
        panel = _with_algorithms(panel, context.style, style)
    if request.efforts:
        unit = context.analysis.records.design.effort_name or "effort"
        if panel.x.label not in (unit, f"{unit} per dimension"):
            refuse_keywords(request, efforts=_NO_EFFORT_AXIS)
        window = _shared_range(request, context, list(context.places.values()), panel.x.label != unit)
        panel = between_efforts(panel, *window)
    panel = refitted(panel) if request.algorithms or request.efforts else panel
    return with_key_to_muted_curves(_with_key_to_bands(panel, context))


def _with_key_to_bands(panel: Panel, context: Context) -> Panel:
    """Over problems, the band of an algorithm is a confidence interval. The report says so in the caption alone."""
    bands = [mark for mark in panel.marks if isinstance(mark, Band) and mark.ink.algorithm is not None]
    if all(np.isnan(band.low).all() for band in bands):
        return panel
    key = Band((), (), (), Ink(MUTED, opacity=0.25, label=f"{context.confidence} interval"))
    return replace(panel, marks=(*panel.marks, key))


def _shared_range(
    request: FigureRequest, context: Context, places: list[int], per_dimension: bool
) -> tuple[float, float]:
    """On an axis that is per dimension, "100D" lies at 100. On any other, it needs problems of one dimension."""
    assert request.efforts
    if per_dimension:
        return effort_range(request.efforts, 1)
    dimensions = {context.analysis.problems[place].samples.problem.dimension for place in places}
    if len(dimensions) > 1 and any(map(is_per_dimension, request.efforts)):
        raise ReportgenError(
            "This figure's effort is not per dimension, and the dimensions differ.", "Give plain numbers."
        )
    return effort_range(request.efforts, dimensions.pop())


def _has_data(mark: Mark) -> bool:
    if isinstance(mark, Link | Rule):
        return False
    return bool(np.size(mark.x0 if isinstance(mark, Cells | Intervals) else mark.x))


def _can_lose_algorithms(plot: Panel) -> bool:
    """Whether each mark is one algorithm's, or is a heading or a named reference that stays true without it."""
    if plot.x.about or any(len(about) != 1 for about in plot.y.about):
        return False
    return all(
        mark.ink.algorithm is not None or (not plot.y.about and (isinstance(mark, Text) or bool(mark.ink.label)))
        for mark in plot.marks
        if _has_data(mark) and not isinstance(mark, Link)
    )


def _with_algorithms(plot: Panel, old: Style, new: Style) -> Panel:
    marks: list[Mark] = []
    for mark in plot.marks:
        if isinstance(mark, Link) or mark.ink.algorithm is None:
            marks.append(mark)
        elif (name := old.algorithms[mark.ink.algorithm]) in new.indices:
            marks.append(replace(mark, ink=_ink_of(mark.ink, name, new)))
    plot = replace(plot, marks=tuple(marks))
    return _with_rows(plot, old, new) if plot.y.about else plot


def _ink_of(ink: Ink, name: str, style: Style) -> Ink:
    is_muted = replace(ink, algorithm=None) == MUTED_CURVE
    return style.ink(name) if is_muted else replace(ink, algorithm=style.index(name))


def _with_rows(plot: Panel, old: Style, new: Style) -> Panel:
    """A plot with a row for each algorithm, with the rows of `new` in its order."""
    old_rows = {old.algorithms[index]: row for row, (index,) in enumerate(plot.y.about)}
    names = [name for name in new.algorithms if name in old_rows]
    shifts = {new.index(name): row - old_rows[name] for row, name in enumerate(names)}
    marks, values = [], []
    for mark in plot.marks:
        shift = 0 if isinstance(mark, Link) or mark.ink.algorithm is None else shifts[mark.ink.algorithm]
        if isinstance(mark, Cells | Intervals):
            mark = replace(mark, y0=np.add(mark.y0, shift), y1=np.add(mark.y1, shift))
            values += [*np.ravel(mark.x0), *np.ravel(mark.x1)]
        elif isinstance(mark, Line | Points | Text):
            mark = replace(mark, y=np.add(mark.y, shift))  # type: ignore[arg-type]
            values += [*np.ravel(mark.x)]
        marks.append(mark)
    rows = tuple(plot.y.categories[old_rows[name]] for name in names)
    y: Axis = replace(plot.y, categories=rows, about=tuple(new.about(names)))
    x = plot.x if plot.x.percent else fitted_to(plot.x, np.array(values, float))
    return replace(plot, x=x, y=y, marks=tuple(marks))
