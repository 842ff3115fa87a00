"""Each pair's evidence against the threshold of a claim, and the verdict that follows from it."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import lru_cache, partial

import numpy as np

from reportgen.figures.layout.arrange import bottom_margin
from reportgen.figures.layout.lettering import shorten, text_width
from reportgen.figures.panel import (
    BLACK,
    TEXT_SIZE,
    WHITE,
    Axis,
    Cells,
    Ink,
    Intervals,
    Line,
    Mark,
    Numbers,
    Panel,
    Points,
    Readout,
    ReadoutLine,
    Text,
)
from reportgen.figures.plots.axes import NO_AXIS, category_axis, effort_cells, stretches
from reportgen.figures.plots.p_values import claim_rule, p_axis
from reportgen.figures.plots.problem_page import ShownPair, ShownProblem, problem_title, shown_pairs
from reportgen.figures.plots.readouts import effort_names
from reportgen.figures.plots.verdicts import Look, look_of
from reportgen.figures.style import MUTED, UNDECIDED
from reportgen.model.analysis import counted_verdict
from reportgen.model.pairs import Pair
from reportgen.model.verdicts import Scope, Verdict
from reportgen.text import numbers

_THRESHOLD = 0.45  # Where a claim starts, in a strip that reaches from −1 to 1.
_HEIGHTS = Axis(low=-1.0, high=1.0, hidden=True)
_SHOWN, _SUGGESTIVE = 0.55, 0.2  # opacities
_CURVE = Ink(BLACK, 0.7)
_NEUTRAL = {
    Verdict.IDENTICAL: Ink(MUTED, 0.4, fill=WHITE, label="identical"),
    Verdict.UNOBSERVED: Ink(MUTED, 0.6, (0.6, 1.4), label="not observed"),
}
_WORDS = {Verdict.UNDECIDED: "undecided", Verdict.IDENTICAL: "identical", Verdict.UNOBSERVED: "not observed"}


def evidence_strips(problem: ShownProblem, above: Panel, height: float, room_beside: float) -> list[Panel]:
    """A row for each pair on the axis and within the margins of the plot `above`, with its last verdict beside it."""
    left, at = above.left or 0.0, effort_names(problem.samples.efforts, problem.samples.design.effort_name)
    x, efforts = replace(above.x, hidden=True, grid=False), tuple(problem.samples.efforts.tolist())
    cells = effort_cells(problem.samples.efforts, above.x, problem.settings)
    strips = []
    for pair in shown_pairs(problem.result, problem.style, (left - 6 - text_width(" – ")) / 2, left - 6):
        looks = _looks(problem, pair)
        name = Text(-np.inf, 0, pair.brief_label, anchor="end", dx=-4.5)
        row = partial(Panel, pair.label, height=height, top=1.0, bottom=1.5, strip=tuple(sorted(pair.about)))
        ending = tuple(_verdict_marks(problem, pair, room_beside - 3, 0.0))
        strip = row(
            x,
            _HEIGHTS,
            (*_strip_marks(problem, pair, looks, *cells), name),
            width=above.width,
            left=left,
            right=above.right,
            readout=Readout(efforts, at, (_readout_line(problem, pair, looks),)),
            beside=(row(NO_AXIS, _HEIGHTS, ending, width=room_beside, left=2.0, right=0.0),),
        )
        strips.append(strip)
    return strips


def evidence_heights(problem: ShownProblem, pair: ShownPair) -> np.ndarray:
    """The smaller p of the two directions on a log scale, upwards for the first named, cut at the strip's edges."""
    for_a, for_b = problem.result.comparisons.evidence.p_each[pair.index]
    side = np.where(np.isnan(for_b) | (for_a < for_b), 1, -1) * (for_a != for_b) * pair.side_of_first
    strength = np.log(np.maximum(np.fmin(for_a, for_b), 1e-300)) / math.log(problem.claim_level)
    is_unobserved = problem.result.claims.verdict[pair.index] == Verdict.UNOBSERVED.value
    return np.where(is_unobserved, np.nan, side * np.minimum(_THRESHOLD * strength, 0.94))


def _looks(problem: ShownProblem, pair: ShownPair) -> list[Look]:
    claims, compared = problem.result.claims, problem.pairs[pair.index]
    along_axis = zip(claims.verdict[pair.index].tolist(), claims.favoured_side[pair.index].tolist(), strict=True)
    return [look_of(verdict, side, compared.a, compared.b) for verdict, side in along_axis]


def _strip_marks(
    problem: ShownProblem, pair: ShownPair, looks: Sequence[Look], starts: np.ndarray, ends: np.ndarray
) -> Iterator[Mark]:
    """Each grid point has one of the `looks`, in a cell from its start to its end."""
    efforts = problem.samples.efforts
    is_tested = [look.verdict not in _NEUTRAL for look in looks]
    if tested := [(start, end) for holds, start, end in stretches(is_tested, starts, ends) if holds]:
        label = f"undecided: p above {claim_level_text(problem)}"
        x0, x1 = zip(*tested, strict=True)
        yield Cells(x0, x1, -_THRESHOLD, _THRESHOLD, Ink(UNDECIDED, opacity=0.75, label=label))
    spans: dict[Look, list[tuple[float, float]]] = defaultdict(list)
    for look, start, end in stretches(looks, starts, ends):
        spans[look].append((start, end))
    for look in sorted(spans):
        x0, x1 = zip(*spans[look], strict=True)
        yield from _look_marks(problem, pair, look, x0, x1)
    for winner, first, last, _ in _claims_on_average(problem, pair):
        up = 1 if winner == pair.first else -1
        yield Cells(starts[first], ends[last], 0.72 * up, up, Ink(problem.style.colour(winner)))
        yield Line((), (), Ink(MUTED, 2.2, label="better on average"))
    heights = evidence_heights(problem, pair)
    yield Points(efforts, heights, _CURVE) if problem.settings.at else Line(efforts, heights, _CURVE)


def _look_marks(problem: ShownProblem, pair: ShownPair, look: Look, x0: Numbers, x1: Numbers) -> Iterator[Mark]:
    if look.verdict == Verdict.UNOBSERVED:
        yield Intervals(x0, x1, 0, 0, _NEUTRAL[Verdict.UNOBSERVED])
    elif look.verdict == Verdict.IDENTICAL:
        yield Cells(x0, x1, -_THRESHOLD, _THRESHOLD, _NEUTRAL[Verdict.IDENTICAL])
    elif look.verdict == Verdict.A:
        yield Cells(x0, x1, -1, 1, Ink(problem.style.colour(look.favoured), opacity=_SHOWN))
    elif look.favoured:
        up = 1 if look.favoured == pair.first else -1
        yield Cells(x0, x1, 0, up * _THRESHOLD, Ink(problem.style.colour(look.favoured), opacity=_SUGGESTIVE))


def _claims_on_average(problem: ShownProblem, pair: ShownPair) -> list[tuple[str, int, int, float]]:
    """Each one's winner, first and last grid point, and p."""
    compared = problem.pairs[pair.index]
    return [
        (compared.a if claim.side is Verdict.A else compared.b, claim.first, claim.last, claim.p)
        for claim in problem.result.claims.spans[pair.index]
        if claim.scope is Scope.AVERAGE
    ]


def claim_level_text(problem: ShownProblem) -> str:
    return numbers.number(problem.claim_level, 3)


@lru_cache(maxsize=1024)
def _in_words(look: Look, p: float) -> str:
    if look.favoured:
        words = f"{look.favoured} better" if look.verdict == Verdict.A else f"suggestive for {look.favoured}"
    else:
        words = _WORDS[Verdict(look.verdict)]
    return words if math.isnan(p) or look.verdict in _NEUTRAL else f"{words}, {numbers.p_is(p)}"


def _readout_line(problem: ShownProblem, pair: ShownPair, looks: Sequence[Look]) -> ReadoutLine:
    texts = list(map(_in_words, looks, problem.result.comparisons.evidence.p_grid[pair.index].tolist()))
    for winner, first, last, p in _claims_on_average(problem, pair):
        for point in range(first, last + 1):
            texts[point] += f"; {winner} better on average, {numbers.p_is(p)}"
    return ReadoutLine(tuple(sorted(pair.about)), f"{pair.first} – {pair.second}", tuple(texts))


def last_verdict(problem: ShownProblem, pair: Pair) -> tuple[str, str]:
    """The winner that the report counts, or "", and the words that follow its name or stand alone."""
    design = problem.samples.design
    verdict, end = counted_verdict(pair, design), pair.end
    if end is None:
        return "", _WORDS[Verdict.UNOBSERVED]
    is_early = end.point < len(problem.samples.efforts) - 1 and not design.is_solved_or_not
    when = f" at {numbers.effort(end.effort)}" if is_early else ""
    if verdict not in (Verdict.A, Verdict.B):
        if design.is_solved_or_not and pair.outcome is Verdict.BOTH:
            return "", "the lead changes"
        if pair.passing and any(lead.shown and lead.passed_at is not None for lead in pair.leads):
            return "", "lead is passed later"
        if design.is_solved_or_not or pair.outcome is Verdict.IDENTICAL:
            return "", _WORDS.get(pair.outcome, "undecided") + when
        if pair.end_verdict is Verdict.IDENTICAL:
            return "", ("all solved" if pair.all_solved else "all runs tie") + when
        return "", f"undecided{when}"
    winner = pair.a if verdict is Verdict.A else pair.b
    if design.is_solved_or_not:
        return winner, "better" if all(lead.best.measure != "success" for lead in pair.leads) else "faster"
    if end.measure != "value":
        return winner, {"success": "solves more", "feasible": "more feasible"}[end.measure] + when
    return winner, f"better{when} ({numbers.percent(end.prob if verdict is Verdict.A else 1 - end.prob)})"


def _verdict_marks(problem: ShownProblem, pair: ShownPair, room: float, y: float) -> Iterator[Mark]:
    winner, words = last_verdict(problem, problem.pairs[pair.index])
    ink = Ink(BLACK if winner else MUTED, algorithm=pair.about[0], rival=pair.about[1])
    if winner:
        yield Points(3 / room, y, replace(ink, colour=problem.style.colour(winner)), size=4.6)
        words = f"{problem.style.short_labels(max(room - 10 - text_width(f' {words}'), 20))[winner]} {words}"
    yield Text(0, y, shorten(words, room - 9), ink, dx=8)


def evidence_rows(problem: ShownProblem, width: float, height: float) -> tuple[Panel, Panel]:
    """For a single effort, a row for each pair: its p against the threshold and, in a second panel, its verdict."""
    result, style = problem.result, problem.style
    pairs = shown_pairs(result, style, 44, 98)
    p = np.array([result.comparisons.evidence.p_grid[pair.index, 0] for pair in pairs])
    marks: list[Mark] = [Cells(problem.claim_level, np.inf, -np.inf, np.inf, Ink(UNDECIDED, opacity=0.5))]
    marks.append(claim_rule("x", problem))
    for row, pair in enumerate(pairs):
        (look,) = _looks(problem, pair)
        ink = Ink(style.colour(look.favoured) if look.favoured else MUTED, algorithm=pair.about[0], rival=pair.about[1])
        if look.verdict == Verdict.SUGGESTIVE:
            ink = replace(ink, fill=WHITE)
            marks.append(Points((), (), Ink(MUTED, fill=WHITE, label="suggestive"), size=4.6))
        marks.append(Points(p[row], row, ink, size=4.6))
    x = p_axis(p, "p of the deciding test", problem)
    y = category_axis((pair.label for pair in pairs), about=(pair.about for pair in pairs))
    left = max(text_width(pair.label) for pair in pairs) + 12
    endings = [last_verdict(problem, problem.pairs[pair.index]) for pair in pairs]
    room = min(max(text_width(f"{winner} {words}") for winner, words in endings) + 12, 98)
    title = problem_title("Evidence", problem.samples)
    dots = Panel(title, x, y, tuple(marks), width=width - room, height=height, left=left, right=4.0)
    verdicts = [mark for row, pair in enumerate(pairs) for mark in _verdict_marks(problem, pair, room, row)]
    bottom = bottom_margin(x, TEXT_SIZE)
    words = Panel(title, NO_AXIS, replace(y, hidden=True), tuple(verdicts), width=room, height=height)
    return dots, replace(words, left=0.0, right=0.0, bottom=bottom)
