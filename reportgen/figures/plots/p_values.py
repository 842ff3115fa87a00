"""The p-values behind the verdicts."""

import math
from dataclasses import replace

import numpy as np

from reportgen.figures.panel import BLACK, WHITE, Axis, Ink, Line, Mark, Panel, Points, Rule, Text
from reportgen.figures.plots.axes import at_effort
from reportgen.figures.plots.problem_page import along_effort, in_rows, problem_title, shown_pairs
from reportgen.figures.style import REFERENCE, Style
from reportgen.model.samples import ProblemResult
from reportgen.model.verdicts import Verdict
from reportgen.settings import Settings
from reportgen.text.numbers import level, p_value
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


def p_values(result: ProblemResult, style: Style, settings: Settings) -> Panel | None:
    pairs, points = result.claims.verdict.shape
    if pairs == 1:
        return _every_test(result, style, settings)
    p = result.comparisons.evidence.p_grid
    if not 1 < pairs <= _MOST_CURVES or np.isnan(p).all():
        return None
    shown = shown_pairs(result, style, 34 if points == 1 else 44)
    if points == 1:
        return _dots(result, {pair.label: p[pair.index, 0] for pair in shown}, "p of the permutation test", settings)
    p = _while_observed(p, result)
    marks: list[Mark] = [_alpha_rule("y", settings)]
    for pair in shown:
        solid = Ink(style.colour(pair.second), 1.3, label=pair.label)
        dashed = Ink(style.colour(pair.first), 1.3, (7.5, 7.5), label=pair.label)
        marks.append(_curve(result, p[pair.index], solid, settings))
        marks.append(_curve(result, p[pair.index], dashed, settings, on_top=True))
    return along_effort(result, settings, "P-values", _p_axis(p, "p of the permutation test", settings), marks)


def _every_test(result: ProblemResult, style: Style, settings: Settings) -> Panel | None:
    """For the only pair, each test's evidence that the leading algorithm is better."""
    samples, comparisons = result.samples, result.comparisons
    last = int(comparisons.last_common_point[0])
    sides = comparisons.evidence.favoured_side[0]
    leading_side = result.leading_side(0)
    names = style.short_labels(58)
    a, b = (names[samples.algorithms[i]] for i in comparisons.pairs[0])
    leader, other = (a, b) if leading_side == Verdict.A else (b, a)
    curves = _pointwise_curves(result, leading_side)
    if not curves or last < 0:
        return None
    label = f"p for “{leader} is better”"
    # The adjusted p looks both ways, so where it favours the other algorithm it is no evidence for the leader.
    adjusted = _while_observed(comparisons.evidence.p_grid, result)[0]
    favours_other = (sides == -leading_side) & ~np.isnan(adjusted)
    if len(samples.efforts) == 1:
        tests = {ink.label: p[0] for ink, p in curves.items()}
        if not favours_other[0] and not np.isnan(adjusted[0]):
            tests["permutation test"] = adjusted[0]
        return _dots(result, tests, label, settings)
    curves = {replace(ink, label=f"{ink.label} {_p_text(p[last])}".strip()): p for ink, p in curves.items()}
    curves |= _adjusted_curves(result, adjusted, favours_other, other)
    marks = [_alpha_rule("y", settings), *(_curve(result, p, ink, settings) for ink, p in curves.items())]
    y = _p_axis(np.array(list(curves.values())), label, settings)
    note = capitalise(at_effort(samples, last).lstrip()) + ":"
    return replace(along_effort(result, settings, "P-values", y, marks), note=note)


def _pointwise_curves(result: ProblemResult, side: int) -> dict[Ink, np.ndarray]:
    """The one-sided p-values for `side` of the only pair, by each test that applies."""
    letter = "a" if side > 0 else "b"
    curves = {}
    for test, ink in _TESTS.items():
        p = result.comparisons.pointwise.columns.get(f"{test}_p_{letter}")
        if p is not None and not np.isnan(p).all():
            curves[ink] = _while_observed(p, result)[0]
    return curves


def _adjusted_curves(
    result: ProblemResult, adjusted: np.ndarray, favours_other: np.ndarray, other: str
) -> dict[Ink, np.ndarray]:
    """The deciding test's p for the leader, and for the `other` algorithm if that is significant anywhere."""
    curves = {}
    if not np.isnan(adjusted).all():
        last = result.comparisons.last_common_point[0]
        last_p = "" if favours_other[last] else _p_text(adjusted[last])
        scope = "whole axis" if result.comparisons.evidence.efforts_tested[0] > 1 else "permutation test"
        curves[Ink(BLACK, 1.5, label=f"{scope} {last_p}".strip())] = np.where(favours_other, 1.0, adjusted)
    if result.claims.significant_alone[0, favours_other].any():
        ink = Ink(BLACK, 1.1, (1.2, 1.2), fill=WHITE, label=f"the same, for {other}")
        curves[ink] = np.where(favours_other | np.isnan(adjusted), adjusted, 1.0)
    return curves


def _while_observed(p: np.ndarray, result: ProblemResult) -> np.ndarray:
    return np.where(result.claims.verdict == Verdict.UNOBSERVED, np.nan, p)


def _p_text(p: float) -> str:
    return "" if math.isnan(p) else p_value(p)


def _p_axis(p: np.ndarray, label: str, settings: Settings) -> Axis:
    smallest = min(max(np.nanmin(p, initial=1.0), _SMALLEST), settings.alpha / 2)
    return Axis(label, "log", 10.0 ** math.floor(math.log10(smallest)), 1.0, pad=0.03, grid=True)


def _alpha_rule(axis: str, settings: Settings) -> Rule:
    if axis == "y":
        return Rule("y", settings.alpha, REFERENCE, f"α = {level(settings.alpha)}")
    return Rule("x", settings.alpha, replace(REFERENCE, label=f"α = {level(settings.alpha)}"))


def _curve(result: ProblemResult, p: np.ndarray, ink: Ink, settings: Settings, on_top: bool = False) -> Mark:
    """A line, or points where few efforts were tested. `on_top` is the second colour of a pair."""
    if settings.at or np.count_nonzero(~np.isnan(p)) == 1:
        size = 2.2 if on_top else 4.2
        return Points(result.samples.efforts, p, ink, "diamond" if ink.colour == BLACK else "dot", size)
    return Line(result.samples.efforts, p, ink)


def _dots(result: ProblemResult, tests: dict[str, float], label: str, settings: Settings) -> Panel:
    p = np.array(list(tests.values()))
    marks: list[Mark] = [_alpha_rule("x", settings), Points(p, np.arange(len(p)), Ink(), size=4)]
    marks += [Text(np.inf, row, _p_text(value), dx=5) for row, value in enumerate(p)]
    x = _p_axis(p, label + at_effort(result.samples, 0), settings)
    return replace(in_rows(problem_title("P-values", result.samples), x, list(tests), marks, pitch=18), right=40)
