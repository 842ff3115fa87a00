"""The verdict for each pair: strips along the effort axis, or a matrix at one effort."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np

from reportgen.figures.layout.lettering import text_width
from reportgen.figures.panel import HALF_WIDTH, WHITE, Cells, Ink, Intervals, Line, Mark, Panel, Points, Rule, Text
from reportgen.figures.plots.axes import at_effort, category_axis, effort_axis, effort_cells, share_axis, stretches
from reportgen.figures.plots.problem_page import MOST_STRIPS, along_effort, in_rows, pair_margin, shown_pairs, titled
from reportgen.figures.style import MUTED, REFERENCE, UNDECIDED, Style
from reportgen.model.samples import ProblemResult
from reportgen.model.verdicts import Verdict
from reportgen.settings import Settings

# A verdict, and the algorithm that it favours if any. Both kinds of claim are written as Verdict.A.
Look = tuple[int, str]
Box = tuple[float, float, float, float]

_NEUTRAL = {
    Verdict.UNDECIDED: Ink(UNDECIDED, label="undecided"),
    Verdict.IDENTICAL: Ink(MUTED, 0.5, fill=WHITE, label="identical"),
    Verdict.UNOBSERVED: Ink(MUTED, 0.6, (0.6, 1.4), label="not observed"),
}


def verdicts(result: ProblemResult, style: Style, settings: Settings) -> Panel | None:
    pairs, points = result.claims.verdict.shape
    if pairs > MOST_STRIPS or (points == 1 and pairs > 1):
        return _matrix(result, style)
    return _strips(result, style, settings) if pairs and points > 1 else None


def _look(verdict: int, favoured_side: int, a: str, b: str) -> Look:
    if verdict in (Verdict.A, Verdict.B):
        return Verdict.A, a if verdict == Verdict.A else b
    if verdict == Verdict.SUGGESTIVE:
        return (verdict, a if favoured_side > 0 else b) if favoured_side else (Verdict.UNDECIDED, "")
    return verdict, ""


def _painted(boxes: dict[Look, list[Box]], style: Style, named: bool) -> Iterator[Mark]:
    """The cells, and a key to each look. If `named`, a legend of the algorithms is needed to read them."""
    pale = [name for verdict, name in boxes if verdict == Verdict.SUGGESTIVE]
    if pale:
        yield Cells((), (), (), (), Ink(style.pale(min(pale, key=style.index)), label="pale: suggestive"))
    for verdict, name in sorted(boxes):
        x0, x1, y0, y1 = np.transpose(boxes[verdict, name])
        if verdict == Verdict.UNOBSERVED:
            yield Intervals(x0, x1, (y0 + y1) / 2, (y0 + y1) / 2, _NEUTRAL[Verdict.UNOBSERVED])
        elif name:
            colour = style.colour(name) if verdict == Verdict.A else style.pale(name)
            yield Cells(x0, x1, y0, y1, style.plain(name, colour=colour))
        else:
            yield Cells(x0, x1, y0, y1, _NEUTRAL[Verdict(verdict)])
    if named:
        yield from (Cells((), (), (), (), style.key(name)) for name in dict.fromkeys(n for _, n in boxes if n))


def _strips(result: ProblemResult, style: Style, settings: Settings) -> Panel:
    samples, comparisons = result.samples, result.comparisons
    x = effort_axis(samples.efforts, samples.design.effort_name, settings)
    starts, ends = effort_cells(samples.efforts, x, settings)
    pairs, beside = shown_pairs(result, style), pair_margin(result) is not None
    top, bottom = (1.05, 1.18) if len(pairs) == 1 else (-0.34, 0.34) if beside else (0.0, 0.42)
    boxes: dict[Look, list[Box]] = defaultdict(list)
    for row, (pair, *_) in enumerate(pairs):
        a, b = (samples.algorithms[i] for i in comparisons.pairs[pair])
        codes = zip(result.claims.verdict[pair].tolist(), result.claims.favoured_side[pair].tolist(), strict=True)
        for look, start, end in stretches([_look(*code, a, b) for code in codes], starts, ends):
            boxes[look].append((start, end, row + top, row + bottom))
    marks, labels = list(_painted(boxes, style, named=True)), [label for *_, label in pairs]
    if len(pairs) == 1:
        return _with_effect(result, style, settings, marks)
    if not beside:
        marks += [Text(-np.inf, row, label, dy=-4.6) for row, label in enumerate(labels)]
    rows = in_rows("", x, labels, (), pitch=30)
    panel = along_effort(result, settings, "Verdicts", replace(rows.y, hidden=not beside), marks)
    return replace(panel, height=rows.height if beside else max(rows.height, 29 + 17.0 * len(labels)))


def _with_effect(result: ProblemResult, style: Style, settings: Settings, strip: list[Mark]) -> Panel:
    """A lone strip leaves room underneath for the size of the effect."""
    samples, comparisons = result.samples, result.comparisons
    first = style.short_labels(58)[samples.algorithms[comparisons.pairs[0, 0]]]
    chance = np.where(
        result.claims.verdict == Verdict.UNOBSERVED, np.nan, comparisons.pointwise.columns["prob_a_better"]
    )[0]
    curve = (Points if settings.at else Line)(samples.efforts, chance, Ink(label="run against run"))
    y = replace(share_axis(f"chance that {first} wins"), high=1.17)
    return along_effort(result, settings, "Verdicts", y, [Rule("y", 0.5, REFERENCE), *strip, curve])


def _matrix(result: ProblemResult, style: Style) -> Panel:
    samples, comparisons = result.samples, result.comparisons
    names, point = samples.algorithms, samples.shown
    codes = zip(result.claims.verdict[:, point].tolist(), result.claims.favoured_side[:, point].tolist(), strict=True)
    pairs = [(names[a], names[b]) for a, b in comparisons.pairs.tolist()]
    found = dict(zip(pairs, codes, strict=True))
    title, label = titled("Verdicts", samples), "opponent" + at_effort(samples, point)
    return verdict_matrix(title, label, names, found, result.claims.win_counts.balance[:, point], style)


def verdict_matrix(
    title: str,
    label: str,
    names: Sequence[str],
    found: Mapping[tuple[str, str], tuple[int, int]],
    balances: np.ndarray,
    style: Style,
) -> Panel:
    """Each pair's verdict and favoured side, with the algorithms in order of their `balances` of wins."""
    looks = {pair: _look(*code, *pair) for pair, code in found.items()}
    balance = dict(zip(names, balances.tolist(), strict=True))
    order = sorted(names, key=lambda name: (-balance[name], style.index(name)))
    place, half = {name: row for row, name in enumerate(order)}, 0.45
    boxes: dict[Look, list[Box]] = defaultdict(list)
    losses = []
    for (a, b), look in looks.items():
        for own, other in ((a, b), (b, a)):
            x, y = place[other], place[own]
            if look == (Verdict.A, other):
                losses.append((x, y))
            else:
                seen = (Verdict.UNDECIDED, "") if look[1] == other else look
                boxes[seen].append((x - half, x + half, y - half, y + half))
    marks: list[Mark] = []
    if losses:
        marks.append(Cells((), (), (), (), Ink(style.colour(order[0]), label="colour: row wins")))
        xs, ys = np.transpose(losses)
        marks.append(Points(xs, ys, Ink(MUTED, label="row loses"), size=round(min(2.6, 70 / len(order)), 1)))
    marks += _painted(boxes, style, named=False)
    columns = rows = order
    if (max(map(text_width, order)) + 3) * len(order) > 0.66 * HALF_WIDTH:
        columns = [str(row + 1) for row in range(len(order))]
        rows = [f"{name} ({column})" for name, column in zip(order, columns, strict=True)]
    axis = category_axis(columns, label)
    note = "Blank: not compared." if 2 * len(found) < len(names) * (len(names) - 1) else ""
    return replace(in_rows(title, axis, rows, marks, pitch=28), note=note)
