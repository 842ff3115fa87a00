"""From a request's words to the problems and algorithms of a study, and a problem with only those algorithms."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields, is_dataclass, replace
from typing import Any

import numpy as np

from reportgen.analysis.chosen import chosen_algorithm, chosen_problems
from reportgen.document.context import Context
from reportgen.errors import ReportgenError
from reportgen.figures.plots.problem_page import ShownProblem
from reportgen.figures.sheet import Sheet
from reportgen.figures.style import Style
from reportgen.model.samples import Samples
from reportgen.model.verdicts import Claims
from reportgen.requests.figure import FigureRequest

_OF_EACH_RUN = ("values", "solved_at", "ends", "failed", "unfinished")
_OF_EACH_ALGORITHM = ("horizons", "hides_ends", "falls_silent", "stops_at_target")


@dataclass(frozen=True, kw_only=True)
class ChosenFigure:
    sheet: Sheet
    title: str
    caption: str


def refuse_keywords(request: FigureRequest, **reasons: str) -> None:
    """A keyword that does not apply to a figure is an error. Each reason is a remedy."""
    for name, remedy in reasons.items():
        if getattr(request, name):
            raise ReportgenError(f"The figure '{request.name}' does not take `{name}`.", remedy)


def chosen_places(request: FigureRequest, context: Context) -> list[int]:
    problems = [result.samples.problem for result in context.analysis.problems]
    return chosen_problems(request.problems, problems, context.settings)


def chosen_style(request: FigureRequest, context: Context) -> Style:
    """The report's looks, for the chosen algorithms in their order. None of those is muted."""
    style = context.style
    names = list(
        dict.fromkeys(chosen_algorithm(each, context.algorithms, context.settings) for each in request.algorithms)
    )
    if not names:
        return style
    return Style(
        indices={name: place for place, name in enumerate(names)},
        colours=tuple(map(style.colour, names)),
        focus=style.focus if style.focus in names else "",
        seniority=style.seniority,
    )


def with_algorithms(problem: ShownProblem, style: Style) -> ShownProblem | None:
    """The problem with the algorithms of `style`, or None if it has none of them. Each pair keeps its verdicts."""
    result, samples = problem.result, problem.samples
    kept = np.flatnonzero([name in style.indices for name in samples.algorithms])
    if not kept.size:
        return None
    pairs = np.flatnonzero(np.isin(result.comparisons.pairs, kept).all(axis=1))
    comparisons = _rows(result.comparisons, pairs)
    result = replace(
        result,
        samples=_samples_of(samples, kept),
        summary=_rows(result.summary, kept),
        comparisons=replace(comparisons, pairs=kept.searchsorted(comparisons.pairs)),
        effects=_rows(result.effects, pairs),
        claims=_claims_of(result.claims, pairs, kept),
        times=None,
        tables={},
    )
    return replace(problem, result=result, pairs=tuple(problem.pairs[pair] for pair in pairs), style=style)


def _rows(value: Any, rows: np.ndarray) -> Any:
    """Those rows of an array, or of every array in a mapping or a dataclass."""
    if isinstance(value, Mapping):
        return {key: _rows(each, rows) for key, each in value.items()}
    if is_dataclass(value) and not isinstance(value, type):
        return _with_rows(value, [each.name for each in fields(value)], rows)
    return value[rows] if isinstance(value, np.ndarray) else value


def _with_rows(value: Any, names: Sequence[str], rows: np.ndarray) -> Any:
    return replace(value, **{name: _rows(getattr(value, name), rows) for name in names})


def _samples_of(samples: Samples, kept: np.ndarray) -> Samples:
    runs = np.concatenate([np.arange(samples.bounds[i], samples.bounds[i + 1]) for i in kept])
    measures = {
        name: _with_rows(
            each.with_scores(lambda scores: scores[runs]), ("can_win", "can_lose", "precision", "stop_at"), kept
        )
        for name, each in samples.measures.items()
    }
    return replace(
        _with_rows(_with_rows(samples, _OF_EACH_RUN, runs), _OF_EACH_ALGORITHM, kept),
        algorithms=tuple(samples.algorithms[i] for i in kept),
        bounds=np.append(0, np.cumsum(samples.counts[kept])),
        runs=tuple(samples.runs[run] for run in runs),
        measures=measures,
        windows=None,
    )


def _claims_of(claims: Claims, pairs: np.ndarray, kept: np.ndarray) -> Claims:
    """Wins are still those against all algorithms, and order the rows. Nobody is named as the leader."""
    nobody = np.full_like(claims.leader, -1)
    return replace(
        _with_rows(claims, ("verdict", "favoured_side", "by_measure", "withheld_because"), pairs),
        spans=tuple(
            tuple(replace(claim, pair=place) for claim in claims.spans[pair]) for place, pair in enumerate(pairs)
        ),
        win_counts=_rows(claims.win_counts, kept),
        leader=nobody,
        leader_beats_all=np.zeros_like(claims.leader_beats_all),
        leader_on_average=nobody,
    )
