"""The p-values behind the verdicts."""

import math
from dataclasses import replace

import numpy as np

from reportgen.figures.panel import BLACK, WHITE, Axis, Ink, Line, Mark, Panel, Points, Rule, Text
from reportgen.figures.plots.axes import at_effort
from reportgen.figures.plots.problem_page import along_effort, in_rows, shown_pairs, titled
from reportgen.figures.style import REFERENCE, Style
from reportgen.model.samples import ProblemResult
from reportgen.model.verdicts import Comparisons, Verdict
from reportgen.settings import Settings
from reportgen.text.numbers import number, p_value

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
        return _dots(result, {label: p[row, 0] for row, _, _, label in shown}, "p of the permutation test", settings)
    p = _while_observed(p, result)
    marks: list[Mark] = [_alpha("y", settings)]
    for row, a, b, label in shown:
        marks.append(_curve(result, p[row], Ink(style.colour(b), 1.3, label=label), settings))
        marks.append(_curve(result, p[row], Ink(style.colour(a), 1.3, (7.5, 7.5), label=label), settings, over=True))
    return along_effort(result, settings, "P-values", _axis(p, "p of the permutation test", settings), marks)


def _every_test(result: ProblemResult, style: Style, settings: Settings) -> Panel | None:
    samples, comparisons = result.samples, result.comparisons
    last, sides = int(comparisons.last_common_point[0]), _sides_of_evidence(comparisons)
    side = _leading_side(result, sides)
    names = style.short_labels(58)
    leader, other = (names[samples.algorithms[i]] for i in comparisons.pairs[0][::side])
    columns = {
        ink: comparisons.pointwise.columns.get(f"{test}_p_{'a' if side > 0 else 'b'}") for test, ink in _TESTS.items()
    }
    curves = {
        ink: _while_observed(p, result)[0] for ink, p in columns.items() if p is not None and not np.isnan(p).all()
    }
    if not curves or last < 0:
        return None
    label = f"p for “{leader} is better”"
    # The adjusted p looks both ways, so where it favours the other algorithm it is no evidence for the leader.
    adjusted = _while_observed(comparisons.evidence.p_grid, result)[0]
    against = (sides == -side) & ~np.isnan(adjusted)
    if len(samples.efforts) == 1:
        deciding = {} if against[0] or np.isnan(adjusted[0]) else {"permutation test": adjusted[0]}
        return _dots(result, {ink.label: p[0] for ink, p in curves.items()} | deciding, label, settings)
    curves = {replace(ink, label=f"{ink.label} {_spelt(p[last])}".strip()): p for ink, p in curves.items()}
    if not np.isnan(adjusted).all():
        ending = "" if against[last] else _spelt(adjusted[last])
        scope = "whole axis" if comparisons.evidence.efforts_tested[0] > 1 else "permutation test"
        curves[Ink(BLACK, 1.5, label=f"{scope} {ending}".strip())] = np.where(against, 1.0, adjusted)
    if result.claims.significant_alone[0, against].any():
        reverse = np.where(against | np.isnan(adjusted), adjusted, 1.0)
        curves[Ink(BLACK, 1.1, (1.2, 1.2), fill=WHITE, label=f"the same, for {other}")] = reverse
    marks = [_alpha("y", settings), *(_curve(result, p, ink, settings) for ink, p in curves.items())]
    panel = along_effort(result, settings, "P-values", _axis(np.array([*curves.values()]), label, settings), marks)
    return replace(panel, note=f"A{at_effort(samples, last)[2:]}:")


def _while_observed(p: np.ndarray, result: ProblemResult) -> np.ndarray:
    return np.where(result.claims.verdict == Verdict.UNOBSERVED, np.nan, p)


def _sides_of_evidence(comparisons: Comparisons) -> np.ndarray:
    """For the only pair, whom the measure with the smallest adjusted p favours at each effort."""
    evidence = list(comparisons.evidence.by_measure.values())
    strongest = np.nan_to_num([each.p[0] for each in evidence], nan=2.0).argmin(axis=0)
    return np.choose(strongest, [each.favoured_side[0] for each in evidence])


def _leading_side(result: ProblemResult, sides: np.ndarray) -> int:
    """1 for a and -1 for b: by the latest claim, else the latest suggestive verdict, else the latest tendency."""
    claims = np.sum([each[0] for each in result.claims.by_measure.values()], axis=0)
    chance = np.nan_to_num(result.comparisons.pointwise.columns["prob_a_better"][0] - 0.5)
    signs = np.concatenate([[1], chance, sides, result.claims.favoured_side[0], np.ravel(claims)])
    return int(np.sign(signs[signs != 0][-1]))


def _spelt(p: float) -> str:
    return "" if math.isnan(p) else p_value(p)


def _axis(p: np.ndarray, label: str, settings: Settings) -> Axis:
    smallest = min(max(np.nanmin(p, initial=1.0), _SMALLEST), settings.alpha / 2)
    return Axis(label, "log", 10.0 ** math.floor(math.log10(smallest)), 1.0, pad=0.03, grid=True)


def _alpha(axis: str, settings: Settings) -> Rule:
    if axis == "y":
        return Rule("y", settings.alpha, REFERENCE, f"α = {number(settings.alpha, 6)}")
    return Rule("x", settings.alpha, replace(REFERENCE, label=f"α = {number(settings.alpha, 6)}"))


def _curve(result: ProblemResult, p: np.ndarray, ink: Ink, settings: Settings, over: bool = False) -> Mark:
    """A line, or points where few efforts were tested. `over` is the second colour of a pair."""
    if settings.at or np.count_nonzero(~np.isnan(p)) == 1:
        return Points(result.samples.efforts, p, ink, "diamond" if ink.colour == BLACK else "dot", 2.2 if over else 4.2)
    return Line(result.samples.efforts, p, ink)


def _dots(result: ProblemResult, tests: dict[str, float], label: str, settings: Settings) -> Panel:
    p = np.array(list(tests.values()))
    marks: list[Mark] = [_alpha("x", settings), Points(p, np.arange(len(p)), Ink(), size=4)]
    marks += [Text(np.inf, row, _spelt(value), dx=5) for row, value in enumerate(p)]
    x = _axis(p, label + at_effort(result.samples, 0), settings)
    return replace(in_rows(titled("P-values", result.samples), x, list(tests), marks, pitch=18), right=40)
