"""Every pair's decided claims, small enough for the page, which shows them in place of the leader map in a duel.

A pair's *course* on a problem is one string. It opens with the verdict that the report counts: "a" or "b" for the
winner, "u" for undecided, "i" for identical and "n" for not compared. Then come its spans along the axis, each as a
letter and the places of its first and last point in `points`: "u" where both were observed, "a" or "b" for a claim at
each effort, and "A" or "B" for one on average. So "au0-9a4-9" is a win of a, shown from point 4 on.
Side a is the algorithm that the page shows first. Points and courses are listed once, however often they occur.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from itertools import groupby
from typing import Any, TypeVar

import numpy as np

from reportgen.document.context import Context
from reportgen.figures.layout.scales import placer
from reportgen.figures.layout.ticks import numeric_ticks
from reportgen.figures.panel import TEXT_SIZE, Axis
from reportgen.figures.plots.axes import effort_axis, effort_cells
from reportgen.model.analysis import counted_verdict
from reportgen.model.pairs import Pair
from reportgen.model.samples import ProblemResult
from reportgen.model.verdicts import Scope, Verdict
from reportgen.text import numbers
from reportgen.text.characters import printable

Point = tuple[int, int, str]  # Where its cell starts and ends, in thousandths of the axis, and its effort as text.
Entry = TypeVar("Entry", bound=Hashable)

_NOT_COMPARED = "n"
_LETTERS = {Verdict.A: "a", Verdict.B: "b", Verdict.IDENTICAL: "i", Verdict.UNOBSERVED: _NOT_COMPARED}
_OTHER_WAY_ROUND = str.maketrans("abAB", "baBA")
_TICK_ROOM = 150.0  # points: the labels must stay apart on a phone.


def duel_data(context: Context) -> dict[str, Any]:
    """`pairs` has an entry such as "0 2" for each pair that was compared, with its course on each problem."""
    analysis, axis = context.analysis, _common_axis(context)
    points: dict[Point, int] = {}
    courses = {_NOT_COMPARED: 0}
    by_pair: dict[str, list[int]] = defaultdict(lambda: [0] * len(analysis.problems))
    for place, (result, pairs) in enumerate(zip(analysis.problems, analysis.pairs, strict=True)):
        for pair, course in zip(pairs, _courses(result, pairs, _points(result, axis, context), points), strict=True):
            key, is_reversed = _key(pair.a, pair.b, context)
            by_pair[key][place] = _place_in(courses, course.translate(_OTHER_WAY_ROUND) if is_reversed else course)
    tallies, suite = _tallies(context), _suite(context)
    is_same_in_all = all(each.places == context.places for each in (context.main or context).metrics)
    return {
        "problems": None if is_same_in_all else [printable(name) for name in context.places],
        "unit": printable(analysis.records.design.effort_name or "effort"),
        "ticks": _ticks(axis) if axis else [],
        "verdictHeading": _verdict_heading(context),
        "caveat": printable(context.caveat),
        "points": list(points),
        "courses": list(courses),
        "pairs": {
            key: {"courses": own, "tally": tallies.get(key), "suite": suite.get(key, {})}
            for key, own in by_pair.items()
        },
    }


def _place_in(entries: dict[Entry, int], entry: Entry) -> int:
    return entries.setdefault(entry, len(entries))


def _key(a: str, b: str, context: Context) -> tuple[str, bool]:
    """The pair's key, and whether the page shows b first."""
    first, second = context.style.index(a), context.style.index(b)
    return f"{min(first, second)} {max(first, second)}", second < first


def _common_axis(context: Context) -> Axis | None:
    results = context.analysis.problems
    if all(len(result.samples.efforts) == 1 for result in results):
        return None
    efforts = np.concatenate([result.samples.efforts for result in results])
    return effort_axis(efforts[np.isfinite(efforts)], "", context.settings)


def _ticks(axis: Axis) -> list[tuple[int, str]]:
    ticks, place = numeric_ticks(axis, _TICK_ROOM, TEXT_SIZE, across=True), placer(axis, 0, 1000)
    labels = map(numbers.effort, ticks.values) if ticks.suffix else ticks.labels
    return [(round(place(value)), label) for value, label in zip(ticks.values, labels, strict=True)]


def _verdict_heading(context: Context) -> str:
    if context.words.design.is_solved_or_not:
        return "Solves sooner or more"
    return "Better at the end" if context.words.has_axis else "Better"


def _points(result: ProblemResult, axis: Axis | None, context: Context) -> list[Point]:
    efforts = result.samples.efforts
    if axis is None or not np.isfinite(efforts).all():
        return []
    place = placer(axis, 0, 1000)
    starts, ends = (
        [min(max(round(place(edge)), 0), 1000) for edge in edges.tolist()]
        for edges in effort_cells(efforts, axis, context.settings)
    )
    return list(zip(starts, ends, map(numbers.effort, efforts.tolist()), strict=True))


def _courses(
    result: ProblemResult, pairs: Sequence[Pair], own_points: list[Point], points: dict[Point, int]
) -> Iterator[str]:
    """The course of each pair of one problem. The points at which its spans end are added to `points`."""
    is_observed = (result.claims.verdict != Verdict.UNOBSERVED).tolist()
    for pair, observed, claims in zip(pairs, is_observed, result.claims.spans, strict=True):
        spans = [("u", first, last) for first, last in _stretches(observed)]
        for claim in claims:
            letter = _LETTERS[claim.side]
            spans.append((letter.upper() if claim.scope is Scope.AVERAGE else letter, claim.first, claim.last))
        yield _LETTERS.get(counted_verdict(pair, result.samples.design), "u") + "".join(
            f"{letter}{_place_in(points, own_points[first])}-{_place_in(points, own_points[last])}"
            for letter, first, last in (dict.fromkeys(spans) if own_points else ())
        )


def _stretches(flags: list[bool]) -> Iterator[tuple[int, int]]:
    first = 0
    for flag, same in groupby(flags):
        length = len(list(same))
        if flag:
            yield first, first + length - 1
        first += length


def _tallies(context: Context) -> dict[str, list[int]]:
    """On how many problems side a wins, neither does, and side b wins."""
    tallies = {}
    for row in context.analysis.tally.itertuples(index=False):
        key, is_reversed = _key(row.a, row.b, context)
        counts = [int(row.wins), int(row.undecided), int(row.losses)]
        tallies[key] = counts[::-1] if is_reversed else counts
    return tallies


def _suite(context: Context) -> dict[str, dict[str, str]]:
    """Each pair's verdicts on average over the problems, by the value of their `Window`."""
    verdicts: dict[str, dict[str, str]] = defaultdict(dict)
    for comparison in context.analysis.overall.suite:
        key, is_reversed = _key(comparison.a, comparison.b, context)
        letter = _LETTERS.get(comparison.verdict, "u")
        verdicts[key][comparison.window.value] = letter.translate(_OTHER_WAY_ROUND) if is_reversed else letter
    return verdicts
