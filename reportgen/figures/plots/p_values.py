"""The p-values behind the verdicts."""

import math
from dataclasses import replace
from typing import Literal

import numpy as np

from reportgen.figures.panel import BLACK, WHITE, Axis, Ink, Line, Mark, Panel, Points, Readout, ReadoutLine, Rule, Text
from reportgen.figures.plots.axes import at_effort
from reportgen.figures.plots.problem_page import ShownProblem, along_effort, in_rows, problem_title, shown_pairs
from reportgen.figures.plots.readouts import effort_names
from reportgen.figures.style import MUTED, REFERENCE
from reportgen.model.samples import ProblemResult
from reportgen.model.verdicts import Scope, Verdict
from reportgen.settings import Settings
from reportgen.text.numbers import level, number, p_value
from reportgen.text.sentences import capitalise

_MOST_CURVES = 6
_SMALLEST = 1e-8
# These colours differ from those of the first algorithms, which share the page.
_TESTS = {
    "mann_whitney": Ink("#332288", 0.8, label="Mann-Whitney"),
    "welch": Ink("#999933", 0.8, (4, 1.3), label="Welch"),
    "taillard": Ink("#aa4499", 0.8, (2.2, 1.2), label="Taillard"),
    "u": Ink("#8c6d31", 0.8, (0.9, 1.1), label="U"),
    "boschloo": Ink("#44aa99", 0.8, label="Boschloo"),
    "fisher": Ink("#882255", 0.8, (5, 1.2, 1, 1.2), label="Fisher"),
}


def p_values(problem: ShownProblem) -> Panel | None:
    result, style, settings = problem.result, problem.style, problem.settings
    pairs, points = result.claims.verdict.shape
    if pairs == 1:
        return _every_test(problem)
    p = result.comparisons.evidence.p_grid
    if not 1 < pairs <= _MOST_CURVES or np.isnan(p).all():
        return None
    shown = shown_pairs(result, style, 34 if points == 1 else 44)
    if points == 1:
        return _dots({pair.label: p[pair.index, 0] for pair in shown}, "p of the deciding test", problem)
    p = _while_observed(p, result)
    marks: list[Mark] = [claim_rule("y", problem)]
    for pair in shown:
        solid = Ink(style.colour(pair.second), 1.3, label=pair.label)
        dashed = Ink(style.colour(pair.first), 1.3, (7.5, 7.5), label=pair.label)
        marks.append(_curve(result, p[pair.index], solid, settings))
        marks.append(_curve(result, p[pair.index], dashed, settings, on_top=True))
        marks += _average_marks(result, pair.index, [replace(solid, label=""), replace(dashed, label="")])
    y = p_axis(_with_claims(p, result), "p of the deciding test", problem)
    return along_effort(result, settings, "P-values", y, marks)


def _every_test(problem: ShownProblem) -> Panel | None:
    """For the only pair, each test's evidence that the leading algorithm is better."""
    result, style, settings = problem.result, problem.style, problem.settings
    samples, comparisons = result.samples, result.comparisons
    last = int(comparisons.last_common_point[0])
    leading_side = result.leading_side(0)
    names = style.short_labels(58)
    a, b = (names[samples.algorithms[i]] for i in comparisons.pairs[0])
    leader, other = (a, b) if leading_side == Verdict.A else (b, a)
    curves = _pointwise_curves(result, leading_side)
    if not curves or last < 0:
        return None
    label = f"p for “{leader} is better”"
    for_leader, for_other = _while_observed(comparisons.evidence.p_each[0], result)[::leading_side]
    if len(samples.efforts) == 1:
        tests = {ink.label: p[0] for ink, p in curves.items()}
        if not np.isnan(for_leader[0]):
            tests["deciding test"] = for_leader[0]
        return _dots(tests, label, problem)
    by_test = {ink.label: p for ink, p in curves.items()} | {"deciding test": for_leader}

    def keyed(ink: Ink, p: np.ndarray) -> Ink:
        return ink if problem.shares_legend else replace(ink, label=f"{ink.label} {_p_text(p[last])}".strip())

    curves = {keyed(ink, p): p for ink, p in curves.items()}
    if not np.isnan(for_leader).all():
        curves[keyed(Ink(BLACK, 1.5, label="deciding test"), for_leader)] = for_leader
    if (result.claims.verdict[0] == -leading_side).any():
        whom = "the other" if problem.shares_legend else other
        curves[Ink(BLACK, 1.1, (1.2, 1.2), fill=WHITE, label=f"the same, for {whom}")] = for_other
    marks = [*_rules("y", problem), *(_curve(result, p, ink, settings) for ink, p in curves.items())]
    marks += _average_marks(result, 0, [Ink(MUTED, 3, label="the same, on average")], leading_side)
    y = p_axis(_with_claims(np.array(list(curves.values())), result), label, problem)
    note = "" if problem.shares_legend else capitalise(at_effort(samples, last).lstrip()) + ":"
    lines = (ReadoutLine((), name, tuple(map(_p_text, p.tolist()))) for name, p in by_test.items())
    at = effort_names(samples.efforts, samples.design.effort_name)
    readout = Readout(tuple(samples.efforts.tolist()), at, tuple(lines))
    return replace(along_effort(result, settings, "P-values", y, marks), note=note, readout=readout)


def _pointwise_curves(result: ProblemResult, side: int) -> dict[Ink, np.ndarray]:
    """The one-sided p-values for `side` of the only pair, by each test that applies."""
    letter = "a" if side > 0 else "b"
    curves = {}
    for test, ink in _TESTS.items():
        p = result.comparisons.pointwise.columns.get(f"{test}_p_{letter}")
        if p is not None and not np.isnan(p).all():
            curves[ink] = _while_observed(p, result)[0]
    return curves


def _average_marks(result: ProblemResult, pair: int, inks: list[Ink], side: int | None = None) -> list[Mark]:
    """A level line for each claim on average over a window, of one `side` or of both."""
    return [
        Line(result.samples.efforts[[claim.first, claim.last]], np.full(2, claim.p), ink)
        for claim in result.claims.spans[pair]
        if claim.scope is Scope.AVERAGE and side in (None, claim.side)
        for ink in inks
    ]


def _with_claims(p: np.ndarray, result: ProblemResult) -> np.ndarray:
    return np.append(p, [claim.p for claims in result.claims.spans for claim in claims])


def _while_observed(p: np.ndarray, result: ProblemResult) -> np.ndarray:
    return np.where(result.claims.verdict == Verdict.UNOBSERVED, np.nan, p)


def _p_text(p: float) -> str:
    return "" if math.isnan(p) else p_value(p)


def p_axis(p: np.ndarray, label: str, problem: ShownProblem) -> Axis:
    smallest = min(max(np.nanmin(p, initial=1.0), _SMALLEST), problem.claim_level / 2)
    return Axis(label, "log", 10.0 ** math.floor(math.log10(smallest)), 1.0, pad=0.03, grid=True)


def claim_rule(axis: Literal["x", "y"], problem: ShownProblem) -> Rule:
    """The threshold that decides."""
    return Rule(
        axis,
        problem.claim_level,
        Ink(BLACK, 0.6, (4, 1.5), label=f"a claim needs p ≤ {number(problem.claim_level, 3)}"),
    )


def _rules(axis: Literal["x", "y"], problem: ShownProblem) -> list[Rule]:
    """The level of a single test, and the threshold that decides where the other comparisons make that stricter."""
    alpha = problem.settings.alpha
    text = f"α = {level(alpha)}"
    single = Rule("y", alpha, REFERENCE, text) if axis == "y" else Rule("x", alpha, replace(REFERENCE, label=text))
    return [single] if math.isclose(problem.claim_level, alpha) else [single, claim_rule(axis, problem)]


def _curve(result: ProblemResult, p: np.ndarray, ink: Ink, settings: Settings, on_top: bool = False) -> Mark:
    """A line, or points where few efforts were tested. `on_top` is the second colour of a pair."""
    if settings.at or np.count_nonzero(~np.isnan(p)) == 1:
        size = 2.2 if on_top else 4.2
        return Points(result.samples.efforts, p, ink, "diamond" if ink.colour == BLACK else "dot", size)
    return Line(result.samples.efforts, p, ink)


def _dots(tests: dict[str, float], label: str, problem: ShownProblem) -> Panel:
    result, p = problem.result, np.array(list(tests.values()))
    marks: list[Mark] = [*_rules("x", problem), Points(p, np.arange(len(p)), Ink(), size=4)]
    marks += [Text(np.inf, row, _p_text(value), dx=5) for row, value in enumerate(p)]
    x = p_axis(p, label + at_effort(result.samples, 0), problem)
    return replace(in_rows(problem_title("P-values", result.samples), x, list(tests), marks, pitch=18), right=40)
