"""A plot of each chosen problem."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from reportgen.analysis.per_problem.bands import band_of
from reportgen.document.context import Context
from reportgen.document.sections.problems.figures import comparison_caption, plot_remarks
from reportgen.errors import ReportgenError
from reportgen.figures.panel import Axis, Ink, Line, Panel, Text
from reportgen.figures.plots.comparison import LEAST_WIDTH, comparison
from reportgen.figures.plots.convergence import Curves, chosen_convergence, has_curves
from reportgen.figures.plots.distributions import boxes
from reportgen.figures.plots.problem_page import ShownProblem, shown_problem
from reportgen.figures.plots.registry import FIGURES, Plot
from reportgen.figures.sheet import Sheet
from reportgen.figures.style import MOST_IN_DETAIL, MUTED, MUTED_CURVE
from reportgen.paper.figures.chosen import ChosenFigure, chosen_places, chosen_style, refuse_keywords, with_algorithms
from reportgen.paper.figures.efforts import between_efforts, effort_range, refitted
from reportgen.requests.figure import FigureRequest
from reportgen.text.lists import prose_list
from reportgen.text.sentences import paragraph

# Where the user names no problems. A block's picture must fit on a page; a call's need not.
_MOST_IN_A_BLOCK, _MOST_IN_A_CALL, _MOST_COMPARISONS = 60, 150, 12
_NARROWEST_MATRIX = 150.0


def _comparison_panel(problem: ShownProblem) -> Panel | None:
    return made.panel if (made := comparison(problem)) else None


PLOTS = {name.replace("_", "-"): plot for name, plot in FIGURES.items()} | {
    "comparison": Plot(draw=_comparison_panel, title="The algorithms compared", caption="")
}

_BAND_KEYS = {"quartiles": "quartiles", "sd": "mean ± sd", "range": "range", "interval": "{confidence} interval"}
_BAND_WORDS = {
    "quartiles": "Each band spans the quartiles of the runs.",
    "sd": "Each band reaches one standard deviation to either side of the mean.",
    "range": "Each band spans all runs, from the best to the worst.",
    "interval": "Each band is a pointwise {confidence} confidence interval of the {centre}, which decides no verdict.",
}


def figure_of_problems(name: str, request: FigureRequest, context: Context, width: float) -> ChosenFigure | None:
    """None if no problem of the study has this plot. `width` is in points at the panels' own text size."""
    places = chosen_places(request, context)
    refuse_too_many(request, len(places), is_block=False)
    columns = min(request.columns or max(int(width // _NARROWEST_MATRIX), 1), len(places))
    room = max(width, LEAST_WIDTH) if name == "comparison" else width / columns
    problems = [_shown(place, request, context, len(places) > 1, room) for place in places]
    shown = list(filter(None, problems))
    if name == "convergence":
        request = _with_centre_and_band(request, shown)
    panels = [_panel(name, problem, request, context) if problem else None for problem in problems]
    if not any(panels):
        _refuse_empty_choice(name, request, context)
        return None
    if name == "comparison" and width < LEAST_WIDTH:
        remedy = "Make it wider or its font smaller, or draw its parts: 'convergence', 'boxes' and 'verdicts'."
        raise ReportgenError("The figure 'comparison' has too much text for this width.", remedy)
    names = [context.analysis.problems[place].samples.problem.name for place in places]
    sheet = Sheet(
        panels=tuple(panel or _nothing_to_show(name, problem) for problem, panel in zip(problems, panels, strict=True)),
        algorithms=shown[0].style.algorithms,
        titles=tuple(names) if len(context.places) > 1 else (),
        columns=request.columns,
    )
    drawn = [problem for problem, panel in zip(problems, panels, strict=True) if problem and panel]
    notes = [] if request.legend else [plot.note for plot in sheet.plots]  # They are the legend's title.
    title = PLOTS[name].title + (context.words.on(names[0]) if len(names) == 1 else f" on {len(names):,} problems")
    return ChosenFigure(
        sheet=sheet, title=title, caption=paragraph(*dict.fromkeys([*_caption(name, drawn, request, context), *notes]))
    )


def refuse_too_many(request: FigureRequest, count: int, is_block: bool) -> None:
    most = _MOST_COMPARISONS if request.figure == "comparison" else _MOST_IN_A_BLOCK if is_block else _MOST_IN_A_CALL
    if count > most and not request.problems:
        problem = f"This study has {count:,} problems, and the figure '{request.name}' draws at most {most} unasked."
        raise ReportgenError(problem, "Choose some with `problems`, by name or by glob.")


def has_plot(name: str, context: Context) -> bool:
    """Whether any problem of the study has this plot."""
    problems = (shown_problem(context.analysis, at, context.style, context.settings) for at in context.places.values())
    return any(map(PLOTS[name].draw, problems))


def _refuse_empty_choice(name: str, request: FigureRequest, context: Context) -> None:
    """Tells a choice that leaves nothing to draw from a study that lacks the plot."""
    if (request.problems or request.algorithms) and has_plot(name, context):
        problem = f"The figure '{name}' has nothing to show for these problems and algorithms."
        raise ReportgenError(problem, "Choose others, or leave out `problems` and `algorithms`.")


def _shown(
    place: int, request: FigureRequest, context: Context, is_one_of_many: bool, width: float
) -> ShownProblem | None:
    """Problems that share a legend have the same algorithms in colour."""
    problem = shown_problem(context.analysis, place, context.style, context.settings)
    problem = replace(problem, width=width, shares_legend=is_one_of_many)
    if request.algorithms:
        return with_algorithms(problem, chosen_style(request, context))
    return replace(problem, style=context.style) if is_one_of_many else problem


def _with_centre_and_band(request: FigureRequest, problems: Sequence[ShownProblem]) -> FigureRequest:
    """Each follows the other. By default there is no band around single runs, or around a crowd of curves."""
    centre = request.centre or ("mean" if request.band == "sd" else "median")
    has_spread = any(problem.samples.counts.max() > 1 for problem in problems)
    if request.band not in (None, "none") and problems and not has_spread:
        raise ReportgenError("There is only one run of each algorithm, so there is no band.", "Leave out `band`.")
    is_crowded = any(len(problem.samples.algorithms) > MOST_IN_DETAIL for problem in problems)
    usual = "none" if is_crowded or not has_spread else "sd" if centre == "mean" else "quartiles"
    return replace(request, centre=centre, band=request.band or usual)


def _panel(name: str, problem: ShownProblem, request: FigureRequest, context: Context) -> Panel | None:
    samples = problem.samples
    window = request.efforts and effort_range(request.efforts, samples.problem.dimension)
    if name == "convergence":
        panel = chosen_convergence(problem, _curves(problem, request, context), window) if has_curves(samples) else None
    elif name == "boxes" and request.algorithms:
        panel = boxes(problem, [each for each in problem.style.algorithms if each in samples.algorithms])
    else:
        panel = PLOTS[name].draw(problem)
    if not panel:
        return None
    if (request.centre == "mean" or request.band == "sd") and np.isinf(samples.values).any():
        panel = replace(panel, note=paragraph(panel.note, "There is no mean where a run has no finite value."))
    if window:
        if name == "comparison" or panel.x.label != (samples.design.effort_name or "effort"):
            refuse_keywords(request, efforts="It shows results at one effort, which the report's `budget` sets.")
        panel = between_efforts(panel, *window)
        panel = panel if name in ("convergence", "p-values") else refitted(panel)
    return with_key_to_muted_curves(panel)


def with_key_to_muted_curves(panel: Panel) -> Panel:
    if any(isinstance(mark, Line) and replace(mark.ink, algorithm=None) == MUTED_CURVE for mark in panel.marks):
        return replace(panel, marks=(*panel.marks, Line((), (), replace(MUTED_CURVE, opacity=0.7, label="others"))))
    return panel


def _curves(problem: ShownProblem, request: FigureRequest, context: Context) -> Curves:
    centre, band = str(request.centre), str(request.band)
    if band == "none":
        return Curves(centre=centre)
    bounds = band_of(problem.result, centre, band, 1 - context.settings.alpha)
    if band == "interval" and np.isnan(bounds).all():
        reason = f"The runs{context.words.on(problem.samples.problem.name)} give no {context.confidence} interval"
        raise ReportgenError(f"{reason} of the {centre}: they are too few, or have no value.", "Choose band='range'.")
    return Curves(centre=centre, band=_BAND_KEYS[band].format(confidence=context.confidence), bounds=bounds)


def _nothing_to_show(name: str, problem: ShownProblem | None) -> Panel:
    """A problem keeps its place in the grid, so that a reader sees that it is not left out."""
    nowhere, measures = Axis(hidden=True), problem.samples.measures if problem else {}
    reason = "nothing to show"
    if name == "feasibility" and "feasible" in measures:
        reason = "every run is feasible"
    elif name == "success" and "success" in measures:
        reason = "no run is solved"
    return Panel("", nowhere, nowhere, (Text(0.5, 0.5, reason, Ink(MUTED), "middle"),), height=40.0)


def _caption(name: str, problems: Sequence[ShownProblem], request: FigureRequest, context: Context) -> Iterator[str]:
    if name == "convergence":
        yield from _convergence_caption(problems, request, context)
    elif name == "comparison":
        for problem in problems:
            if made := comparison(problem):
                yield from comparison_caption(made, problem, context.words)
    else:
        yield PLOTS[name].caption
    if name != "comparison":
        for problem in problems:
            yield from plot_remarks(name.replace("-", "_"), problem)
    if name in ("verdicts", "p-values", "comparison") and 0 < len(request.algorithms) < len(context.algorithms):
        yield f"Verdicts allow for all comparisons among the study's {len(context.algorithms)} algorithms."


def _convergence_caption(problems: Sequence[ShownProblem], request: FigureRequest, context: Context) -> Iterator[str]:
    counts = np.unique(np.concatenate([problem.samples.counts for problem in problems])).tolist()
    runs = f"{counts[0]:,}" if len(counts) == 1 else f"{counts[0]:,} to {counts[-1]:,}"
    yield "Each line is one run." if counts == [1] else f"Each line is the {request.centre} of {runs} runs."
    yield _BAND_WORDS.get(str(request.band), "").format(confidence=context.confidence, centre=request.centre)
    higher = [problem.samples.problem.name for problem in problems if problem.samples.metric.maximize]
    if 0 < len(higher) < len(problems):
        yield f"Higher is better on {prose_list(higher, 30)}, and lower elsewhere."
    else:
        yield "Higher is better." if higher else "Lower is better."
    yield "A curve covers only the efforts at which its algorithm was observed."
