"""What can be said against a request for a figure from the logs alone, before any analysis."""

from collections.abc import Sequence
from difflib import get_close_matches

from reportgen.analysis.chosen import chosen_algorithm, chosen_metric, chosen_problems
from reportgen.errors import ReportgenError
from reportgen.model.records import Records
from reportgen.paper.figures.chosen import refuse_keywords
from reportgen.paper.figures.efforts import effort_range
from reportgen.paper.figures.of_problems import PLOTS, refuse_too_many
from reportgen.requests.figure import FigureRequest

LEADER_MAP, SCALING, TRADE_OFF = "leader-map", "scaling", "trade-off"
# The figures over problems. In a name, a variant follows its kind, and an algorithm or a problem precedes it.
_WITH_VARIANTS = ("runtime-distribution", SCALING)
_OF_AN_ALGORITHM = ("tuning", "change", "drift", "lost-runs")
_OVER_PROBLEMS = (
    *(LEADER_MAP, "critical-difference", "overall-verdicts", "mean-rank", "rank-by-dimension", "targets-by-dimension"),
    *("final-median", "final-interquartile-mean", "interquartile-mean-curve", "score-profile", "optimality-gap"),
    *("performance-profile", "cactus", TRADE_OFF, "trend", *_WITH_VARIANTS),
)
# What other tools call some of them.
_ALSO_CALLED = {
    "ert": SCALING,
    "iqm": "final-interquartile-mean",
    "learning-curve": "convergence",
    "boxplot": "boxes",
    "cd": "critical-difference",
}


def check_figure(request: FigureRequest, metrics: Sequence[Records]) -> None:
    """Whether the study has a figure of a known kind mostly shows only after the analysis."""
    if not is_of_known_kind(request.figure):
        raise unknown_figure(request, [*PLOTS, *_OVER_PROBLEMS], "There is no figure", "A study may have")
    records = metrics[chosen_metric(request.metric, metrics)]
    if request.figure == "convergence" and not records.design.has_traces:
        raise ReportgenError(*_without_curves(records))
    check_keywords(request)
    for name in request.algorithms:
        chosen_algorithm(name, records.algorithms, records.settings)
    if request.figure == SCALING:
        return
    places = chosen_problems(request.problems, records.problems, records.settings)
    if request.figure in PLOTS:
        refuse_too_many(request, len(places), is_block=True)
        if request.efforts:
            effort_range(request.efforts, records.problems[places[0]].dimension)


def is_of_known_kind(name: str) -> bool:
    if name in PLOTS or name in _OVER_PROBLEMS or name.startswith(tuple(f"{kind}-" for kind in _WITH_VARIANTS)):
        return True
    return any(f"-{kind}-" in f"-{name}-" for kind in _OF_AN_ALGORITHM)


def check_keywords(request: FigureRequest) -> None:
    """Refuses those that no figure of this name takes."""
    name = request.figure
    if name != "convergence":
        refuse_keywords(request, **dict.fromkeys(("centre", "band"), "Only the figure 'convergence' does."))
    if name == "comparison":
        refuse_keywords(request, columns="Its problems stand under each other.")
    if name not in (*PLOTS, LEADER_MAP, SCALING):
        remedy = 'To choose some, analyse the study again with `where`, as in where="dimension=10".'
        if name == "runtime-distribution":
            remedy = f"Variants such as '{name}-10d' show one dimension or group. {remedy}"
        refuse_keywords(request, problems=f"It is computed from all problems. {remedy}")


def lacking_figure(request: FigureRequest, names: Sequence[str], records: Records) -> ReportgenError:
    """The error for a figure that is not among the `names` of a study."""
    error = unknown_figure(request, names, "This study has no figure", "It has")
    if request.figure == "convergence" and not records.design.has_traces:
        problem, remedy = _without_curves(records)
        return ReportgenError(problem, f"{remedy} {error.remedy}")
    return error


def unknown_figure(request: FigureRequest, names: Sequence[str], problem: str, has: str) -> ReportgenError:
    """Of many variants, it names only a few."""
    meant = _ALSO_CALLED.get(request.figure)
    close = [meant] if meant in names else get_close_matches(request.figure, names, n=1)
    listed, more = list(names), ""
    for kind in _WITH_VARIANTS:
        if left_out := [name for name in names if name.startswith(f"{kind}-")][3:]:
            listed, more = [name for name in listed if name not in left_out], ", and more variants of these"
    guess = "".join(f"Did you mean '{each}'? " for each in close)
    return ReportgenError(f"{problem} '{request.name}'.", f"{guess}{has}: {', '.join(listed)}{more}.")


def _without_curves(records: Records) -> tuple[str, str]:
    problem = "The figure 'convergence' needs values along each run, and these logs hold only how each run ended."
    return problem, "Draw 'boxes'." if records.design.has_values else "Draw 'success' or 'cactus'."
