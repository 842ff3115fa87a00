"""Every pair's decided claims, small enough for the page, which shows them in place of the leader map in a duel.

A pair's *course* on a problem is one string. It opens with the verdict that the report counts: "a" or "b" for the
winner, "u" for undecided, "i" for identical and "n" for not compared. Then come its spans along the axis, each as a
letter and the places of its first and last point in `points`: "u" where both were observed, "a" or "b" for a claim at
each effort, and "A" or "B" for one on average. So "au0-9a4-9" is a win of a, shown from point 4 on.
Side a is the algorithm that the page shows first. Points and courses are listed once, however often they occur.
"""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from functools import cache, lru_cache, partial
from itertools import groupby
from typing import Any, NamedTuple, TypeVar

import numpy as np

from reportgen.document.context import Context
from reportgen.figures.layout.scales import placer
from reportgen.figures.layout.ticks import numeric_ticks
from reportgen.figures.panel import TEXT_SIZE, Axis
from reportgen.figures.plots.axes import effort_axis, effort_cells
from reportgen.model.analysis import counted_verdict
from reportgen.model.overall import SuiteComparison, Window
from reportgen.model.pairs import Pair
from reportgen.model.samples import ProblemResult
from reportgen.model.verdicts import Scope, Verdict
from reportgen.text import numbers
from reportgen.text.characters import printable

Point = tuple[int, int, str]  # Where its cell starts and ends, in thousandths of the axis, and its effort as text.
Span = tuple[str, int, int]  # Its letter, and its first and last grid point.
Entry = TypeVar("Entry", bound=Hashable)

_UNDECIDED, _NOT_COMPARED = "u", "n"
_LETTERS = {Verdict.A: "a", Verdict.B: "b", Verdict.IDENTICAL: "i", Verdict.UNOBSERVED: _NOT_COMPARED}
_OTHER_WAY_ROUND = str.maketrans("abAB", "baBA")
_TICK_ROOM = 150.0  # points: the labels must stay apart on a phone.


class _Course(NamedTuple):
    """With the sides as the analysis has them."""

    a: str
    b: str
    verdict: Verdict
    spans: Sequence[Span]


def duel_data(context: Context) -> dict[str, Any]:
    """`pairs` has an entry such as "0 2" for each compared pair, with its course on each problem and on all."""
    analysis = context.analysis
    efforts = [result.samples.scaled_efforts(analysis.overall.per_dimension) for result in analysis.problems]
    axis = _common_axis(efforts, context)
    points: dict[Point, int] = {}
    courses = {_NOT_COMPARED: 0}
    key_of = cache(partial(_key, context=context))

    def listed(own_courses: Iterable[_Course], grid: np.ndarray) -> Iterator[tuple[str, int]]:
        point_at = _points(grid, axis, context)
        spans_as_text = cache(partial(_as_text, point_at=point_at, points=points))
        for course in own_courses:
            key, is_reversed = key_of(course.a, course.b)
            text = _LETTERS.get(course.verdict, _UNDECIDED) + spans_as_text(tuple(course.spans))
            yield key, _place_in(courses, text.translate(_OTHER_WAY_ROUND) if is_reversed else text)

    by_pair: dict[str, list[int]] = defaultdict(lambda: [0] * len(analysis.problems))
    for place, (result, pairs) in enumerate(zip(analysis.problems, analysis.pairs, strict=True)):
        for key, course in listed(_courses_on(result, pairs), efforts[place]):
            by_pair[key][place] = course
    overall = dict(listed(_courses_over_problems(context), analysis.overall.efforts))
    tallies = _tallies(context)
    is_same_in_all = all(each.places == context.places for each in (context.main or context).metrics)
    return {
        "problems": None if is_same_in_all else [printable(name) for name in context.places],
        "unit": printable(context.unit or "effort"),
        "ticks": _ticks(axis) if axis else [],
        "verdictHeading": _verdict_heading(context),
        "caveat": printable(context.caveat),
        "points": list(points),
        "courses": list(courses),
        "pairs": {
            key: {"courses": own, "overall": overall.get(key, 0), "tally": tallies[key]} for key, own in by_pair.items()
        },
    }


def _place_in(entries: dict[Entry, int], entry: Entry) -> int:
    return entries.setdefault(entry, len(entries))


def _key(a: str, b: str, context: Context) -> tuple[str, bool]:
    """The pair's key, and whether the page shows b first."""
    first, second = context.style.index(a), context.style.index(b)
    return f"{min(first, second)} {max(first, second)}", second < first


def _common_axis(grids: Sequence[np.ndarray], context: Context) -> Axis | None:
    if all(len(grid) == 1 for grid in grids):
        return None
    efforts = np.concatenate(grids)
    return effort_axis(efforts[np.isfinite(efforts)], "", context.settings)


def _ticks(axis: Axis) -> list[tuple[int, str]]:
    ticks, place = numeric_ticks(axis, _TICK_ROOM, TEXT_SIZE, across=True), placer(axis, 0, 1000)
    labels = map(numbers.effort, ticks.values) if ticks.suffix else ticks.labels
    return [(round(place(value)), label) for value, label in zip(ticks.values, labels, strict=True)]


def _verdict_heading(context: Context) -> str:
    if context.words.design.is_solved_or_not:
        return "Solves sooner or more"
    return "Better at the end" if context.words.has_axis else "Better"


def _points(efforts: np.ndarray, axis: Axis | None, context: Context) -> Callable[[int], Point] | None:
    """The function that gives each point of this grid, if it has a place on the axis."""
    if axis is None or not np.isfinite(efforts).all():
        return None
    place, edges = placer(axis, 0, 1000), effort_cells(efforts, axis, context.settings)

    def point_at(index: int) -> Point:
        start, end = (min(max(round(place(float(edge[index]))), 0), 1000) for edge in edges)
        return start, end, numbers.effort(float(efforts[index]))

    return cache(point_at)


def _as_text(spans: Sequence[Span], point_at: Callable[[int], Point] | None, points: dict[Point, int]) -> str:
    """The points at which the spans end are added to `points`."""
    if not point_at:
        return ""
    return "".join(
        f"{letter}{_place_in(points, point_at(first))}-{_place_in(points, point_at(last))}"
        for letter, first, last in dict.fromkeys(spans)
    )


def _courses_on(result: ProblemResult, pairs: Sequence[Pair]) -> Iterator[_Course]:
    is_observed = (result.claims.verdict != Verdict.UNOBSERVED.value).tolist()
    for pair, observed, claims in zip(pairs, is_observed, result.claims.spans, strict=True):
        spans = list(_observed_spans(tuple(observed)))
        for claim in claims:
            letter = _LETTERS[claim.side]
            spans.append((letter.upper() if claim.scope is Scope.AVERAGE else letter, claim.first, claim.last))
        yield _Course(pair.a, pair.b, counted_verdict(pair, result.samples.design), spans)


@lru_cache(maxsize=256)
def _observed_spans(is_observed: tuple[bool, ...]) -> tuple[Span, ...]:
    return tuple((_UNDECIDED, first, last) for is_seen, first, last in _stretches(is_observed) if is_seen)


def _courses_over_problems(context: Context) -> Iterator[_Course]:
    """As in the leader map's row for all problems: the suite's claims, and at each effort those of the contests."""
    overall, names = context.analysis.overall, context.analysis.records.algorithms
    suite: dict[tuple[str, str], list[SuiteComparison]] = defaultdict(list)
    for comparison in overall.suite:
        suite[comparison.a, comparison.b].append(comparison)
    along = {}
    if contests := overall.contests:
        pairs = [(names[a], names[b]) for a, b in contests.pairs.tolist()]
        along = dict(zip(pairs, contests.along.verdict.tolist(), strict=True))
    end = len(overall.efforts) - 1
    for (a, b), comparisons in suite.items():
        sides = along.get((a, b), [Verdict.UNDECIDED] * len(overall.efforts))
        spans = [(_UNDECIDED, 0, end)]
        for claim in (each for each in comparisons if each.verdict.is_claim):
            if claim.window is not Window.END:
                spans.append((_LETTERS[claim.verdict].upper(), *_nearest_points(claim, overall.efforts)))
            elif overall.ends_together and claim.effort_to == overall.efforts[end]:
                sides[end] = claim.verdict
        spans += [(_LETTERS[side], first, last) for side, first, last in _stretches(sides) if side]
        yield _Course(a, b, next(each.verdict for each in comparisons if each.at_end), spans)


def _nearest_points(claim: SuiteComparison, efforts: np.ndarray) -> tuple[int, int]:
    first, last = (int(np.abs(efforts - effort).argmin()) for effort in (claim.effort_from, claim.effort_to))
    return first, last


def _stretches(values: Sequence[Entry]) -> Iterator[tuple[Entry, int, int]]:
    """Each run of equal values, with its first and last place."""
    first = 0
    for value, same in groupby(values):
        length = len(list(same))
        yield value, first, first + length - 1
        first += length


def _tallies(context: Context) -> dict[str, list[int]]:
    """On how many problems side a wins, neither does, and side b wins."""
    tallies = {}
    for row in context.analysis.tally.itertuples(index=False):
        key, is_reversed = _key(row.a, row.b, context)
        counts = [int(row.wins), int(row.undecided), int(row.losses)]
        tallies[key] = counts[::-1] if is_reversed else counts
    return tallies
