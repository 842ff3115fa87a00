"""The verdict for each pair: strips along the effort axis, or a matrix at one effort."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from reportgen.figures.layout.lettering import text_width
from reportgen.figures.panel import HALF_WIDTH, WHITE, Cells, Ink, Intervals, Line, Mark, Panel, Points, Rule, Text
from reportgen.figures.plots.axes import at_effort, category_axis, effort_axis, effort_cells, share_axis, stretches
from reportgen.figures.plots.problem_page import (
    MOST_STRIPS,
    ShownProblem,
    along_effort,
    by_balance,
    in_rows,
    pair_margin,
    problem_title,
    shown_pairs,
)
from reportgen.figures.plots.readouts import readout_along
from reportgen.figures.style import MUTED, REFERENCE, UNDECIDED, Style, legible_on
from reportgen.model.verdicts import Scope, Verdict
from reportgen.text.numbers import percent


class Look(NamedTuple):
    """What a cell shows. A claim for either side has the verdict `A`, and names its winner."""

    verdict: int
    favoured: str = ""


Box = tuple[float, float, float, float]  # x0, x1, y0, y1

_ROW_NAMES = 82.0  # The widest margin.
_NEUTRAL = {
    Verdict.UNDECIDED: Ink(UNDECIDED, label="undecided"),
    Verdict.IDENTICAL: Ink(MUTED, 0.5, fill=WHITE, label="identical"),
    Verdict.UNOBSERVED: Ink(MUTED, 0.6, (0.6, 1.4), label="not observed"),
}


def verdicts(problem: ShownProblem) -> Panel | None:
    pairs, points = problem.result.claims.verdict.shape
    if pairs > MOST_STRIPS or (points == 1 and pairs > 1):
        return matrix(problem, min(problem.width, HALF_WIDTH))
    return _strips(problem) if pairs and points > 1 else None


@lru_cache(maxsize=1024)
def look_of(verdict: int, favoured_side: int, a: str, b: str) -> Look:
    if verdict in (Verdict.A, Verdict.B):
        return Look(Verdict.A, a if verdict == Verdict.A else b)
    if verdict != Verdict.SUGGESTIVE:
        return Look(verdict)
    if not favoured_side:
        return Look(Verdict.UNDECIDED)
    return Look(verdict, a if favoured_side == Verdict.A else b)


def _cell_marks(boxes: dict[Look, list[Box]], style: Style) -> Iterator[Mark]:
    """The cells, and a key to each look."""
    pale = [name for verdict, name in boxes if verdict == Verdict.SUGGESTIVE]
    if pale:
        yield Cells((), (), (), (), Ink(style.pale(min(pale, key=style.index)), label="pale: suggestive"))
    for (verdict, name), corners in sorted(boxes.items()):
        x0, x1, y0, y1 = np.transpose(corners)
        if verdict == Verdict.UNOBSERVED:
            yield Intervals(x0, x1, (y0 + y1) / 2, (y0 + y1) / 2, _NEUTRAL[Verdict.UNOBSERVED])
        elif name:
            colour = style.colour(name) if verdict == Verdict.A else style.pale(name)
            yield Cells(x0, x1, y0, y1, style.plain(name, colour=colour))
        else:
            yield Cells(x0, x1, y0, y1, _NEUTRAL[Verdict(verdict)])


def _average_marks(averages: Sequence[tuple[str, Box]], style: Style) -> Iterator[Mark]:
    """A thin bar along a strip for each winner and window of a claim on average."""
    if averages:
        yield Line(np.empty(0), np.empty(0), Ink(style.colour(averages[0][0]), 2, label="bar: wins on average"))
    for name, box in averages:
        x0, x1, y0, y1 = np.transpose([box])
        yield Cells(x0, x1, y0, y1, style.plain(name))


def _algorithm_keys(boxes: dict[Look, list[Box]], style: Style) -> list[Mark]:
    names = dict.fromkeys(look.favoured for look in boxes if look.favoured)
    return [Cells((), (), (), (), style.key(name)) for name in names]


def _strips(problem: ShownProblem) -> Panel:
    result, style, settings = problem.result, problem.style, problem.settings
    samples, claims = result.samples, result.claims
    x = effort_axis(samples.efforts, samples.design.effort_name, settings)
    starts, ends = effort_cells(samples.efforts, x, settings)
    pairs = shown_pairs(result, style)
    labels_in_margin = pair_margin(result) is not None
    top, bottom = _strip_extent(len(pairs), labels_in_margin)
    boxes: dict[Look, list[Box]] = defaultdict(list)
    averages: list[tuple[str, Box]] = []
    middle, half_height = (top + bottom) / 2, (bottom - top) / 7
    for row, pair in enumerate(pairs):
        a, b = (samples.algorithms[i] for i in result.comparisons.pairs[pair.index])
        along_axis = zip(claims.verdict[pair.index].tolist(), claims.favoured_side[pair.index].tolist(), strict=True)
        looks = [look_of(verdict, side, a, b) for verdict, side in along_axis]
        for look, start, end in stretches(looks, starts, ends):
            boxes[look].append((start, end, row + top, row + bottom))
        for claim in (claim for claim in claims.spans[pair.index] if claim.scope is Scope.AVERAGE):
            box = starts[claim.first], ends[claim.last], row + middle - half_height, row + middle + half_height
            averages.append((a if claim.side is Verdict.A else b, box))
    marks = [*_cell_marks(boxes, style), *_average_marks(averages, style), *_algorithm_keys(boxes, style)]
    if len(pairs) == 1:
        return _strip_with_effect(problem, marks)
    labels = [pair.label for pair in pairs]
    rows = in_rows("", x, labels, (), pitch=30)
    height = rows.height
    if not labels_in_margin:
        marks += [Text(-np.inf, row, label, dy=-4.6) for row, label in enumerate(labels)]
        height = max(height, 29 + 17.0 * len(labels))
    panel = along_effort(result, settings, "Verdicts", replace(rows.y, hidden=not labels_in_margin), marks)
    return replace(panel, height=height)


def _strip_extent(pairs: int, labels_in_margin: bool) -> tuple[float, float]:
    """Where a strip starts and ends, measured from its row."""
    if pairs == 1:
        return 1.05, 1.18  # Above the curve of the effect, which ends at 1.
    return (-0.34, 0.34) if labels_in_margin else (0.0, 0.42)


def _strip_with_effect(problem: ShownProblem, strip: list[Mark]) -> Panel:
    """A lone strip leaves room underneath for the size of the effect."""
    panel = chance_curve(problem)
    y = replace(panel.y, label=f"chance that {panel.y.label}", high=1.17)
    return replace(panel, title=problem_title("Verdicts", problem.samples), y=y, marks=(*strip, *panel.marks))


def chance_curve(problem: ShownProblem) -> Panel:
    """For the only pair, how often a run of the first named beats one of the other."""
    result, style, settings, samples = problem.result, problem.style, problem.settings, problem.samples
    (pair,) = shown_pairs(result, style)
    for_a = result.comparisons.chances_of_a[0]
    is_unobserved = result.claims.verdict[0] == Verdict.UNOBSERVED
    chance = np.where(is_unobserved, np.nan, for_a if pair.side_of_first > 0 else 1 - for_a)
    curve = Points(samples.efforts, chance, Ink()) if settings.at else Line(samples.efforts, chance, Ink())
    y = share_axis(f"{style.short_labels(34)[pair.first]} wins")
    texts = ["" if np.isnan(share) else f"a run wins {percent(share)} of the time" for share in chance.tolist()]
    readout = readout_along(samples.efforts, samples.design.effort_name, {pair.first: texts}, style)
    return replace(along_effort(result, settings, "Chances", y, [Rule("y", 0.5, REFERENCE), curve]), readout=readout)


def matrix(problem: ShownProblem, width: float = HALF_WIDTH, margin: float | None = None) -> Panel:
    """The verdicts at the effort shown. A `margin` holds only the numbers of rows that another plot names."""
    result, samples, style = problem.result, problem.samples, problem.style
    names, point = samples.algorithms, samples.shown
    verdicts_and_sides = zip(
        result.claims.verdict[:, point].tolist(), result.claims.favoured_side[:, point].tolist(), strict=True
    )
    pair_verdicts = dict(zip([(pair.a, pair.b) for pair in problem.pairs], verdicts_and_sides, strict=True))
    title, label = problem_title("Verdicts", samples), "opponent" + at_effort(samples, point)
    balances = result.claims.win_counts.balance[:, point]
    panel = verdict_matrix(title, label, names, pair_verdicts, balances, style, width=width)
    if (width - _ROW_NAMES) / len(names) > 22:
        panel = _with_chances(panel, problem)
    if margin is None:
        return panel
    numbers = tuple(str(row + 1) for row in range(len(names)))
    x, y = replace(panel.x, categories=numbers), replace(panel.y, categories=numbers)
    return replace(panel, x=x, y=y, left=margin, right=1.0)


def _with_chances(panel: Panel, problem: ShownProblem) -> Panel:
    """The matrix with the chance that a row's run wins in each cell, in place of the dots of its losses."""
    result, style, samples = problem.result, problem.style, problem.samples
    if samples.design.is_judged_by_success:
        return panel
    chances = result.comparisons.chances_of_a[:, samples.shown]
    place = {style.algorithms[index]: row for row, (index,) in enumerate(panel.y.about)}
    marks = [mark for mark in panel.marks if not isinstance(mark, Points)]
    texts = []
    for pair, chance, verdict in zip(
        problem.pairs, chances.tolist(), result.claims.verdict[:, samples.shown].tolist(), strict=True
    ):
        if verdict == Verdict.UNOBSERVED or np.isnan(chance):
            continue
        for own, other, share, side in ((pair.a, pair.b, chance, Verdict.A), (pair.b, pair.a, 1 - chance, Verdict.B)):
            colour = legible_on(style.colour(own)) if verdict == side else MUTED
            ink = Ink(colour, algorithm=style.index(own), rival=style.index(other))
            texts.append(Text(place[other], place[own], percent(share), ink, "middle"))
    note = f"{panel.note} How often the row's run wins. No fill: the row loses.".strip()
    return replace(panel, marks=(*marks, *texts), note=note)


def verdict_matrix(
    title: str,
    label: str,
    names: Sequence[str],
    pair_verdicts: Mapping[tuple[str, str], tuple[int, int]],
    balances: np.ndarray,
    style: Style,
    *,
    width: float = HALF_WIDTH,
) -> Panel:
    """Each pair's verdict and favoured side, with the algorithms in order of their `balances` of wins."""
    order = by_balance(names, balances, style)
    marks = _matrix_marks(pair_verdicts, order, style)
    columns = rows = order
    column_width = max(map(text_width, order)) + 3
    room = (width - _ROW_NAMES) / len(order)
    if room < min(column_width, 55):
        columns = [str(row + 1) for row in range(len(order))]
        rows = [f"{name} ({column})" for name, column in zip(order, columns, strict=True)]
    possible_pairs = len(names) * (len(names) - 1) // 2
    note = "Blank: not compared." if len(pair_verdicts) < possible_pairs else ""
    about = style.about(order)
    panel = in_rows(title, category_axis(columns, label, about), rows, marks, pitch=18, about=about)
    return replace(panel, width=width, note=note)


def _matrix_marks(
    pair_verdicts: Mapping[tuple[str, str], tuple[int, int]], order: Sequence[str], style: Style
) -> list[Mark]:
    """Each pair twice, as seen from the algorithm of the row: a dot where that loses, and else a cell."""
    place = {name: row for row, name in enumerate(order)}
    half_side, claim, undecided = 0.45, Verdict.A, Look(Verdict.UNDECIDED)
    boxes: dict[Look, list[Box]] = defaultdict(list)
    losses = []
    for (a, b), (verdict, side) in pair_verdicts.items():
        look = look_of(verdict, side, a, b)
        for own, opponent in ((a, b), (b, a)):
            x, y = place[opponent], place[own]
            if look.favoured == opponent and look.verdict == claim:
                losses.append((x, y))
            else:
                own_look = undecided if look.favoured == opponent else look
                boxes[own_look].append((x - half_side, x + half_side, y - half_side, y + half_side))
    marks: list[Mark] = []
    if losses:
        marks.append(Cells((), (), (), (), Ink(style.colour(order[0]), label="colour: row wins")))
        xs, ys = np.transpose(losses)
        marks.append(Points(xs, ys, Ink(MUTED, label="row loses"), size=round(min(2.6, 70 / len(order)), 1)))
    # A browser hides an algorithm by filling in a transparent cover over its row and its column.
    covers = [_cross(row, Ink(WHITE, opacity=0, algorithm=style.index(name))) for name, row in place.items()]
    return [*marks, *_cell_marks(boxes, style), *covers]


def _cross(place: int, ink: Ink) -> Cells:
    return Cells([-np.inf, place - 0.5], [np.inf, place + 0.5], [place - 0.5, -np.inf], [place + 0.5, np.inf], ink)
