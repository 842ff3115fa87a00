"""A problem's large figure: how the runs progress, how they end, and the evidence for each pair.

Its plots are as low as they can be and stay legible. The page then stretches them to the room that it has.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto

from reportgen.figures.layout.arrange import bottom_margin, height_for
from reportgen.figures.layout.lettering import text_width
from reportgen.figures.panel import TEXT_SIZE, TOP, Axis, Link, Panel
from reportgen.figures.plots.axes import MARGIN, NO_AXIS
from reportgen.figures.plots.convergence import convergence
from reportgen.figures.plots.distributions import boxes, efforts_to_success, extent_of_runs, upright_boxes
from reportgen.figures.plots.evidence import evidence_rows, evidence_strips
from reportgen.figures.plots.p_values import p_values
from reportgen.figures.plots.problem_page import ShownProblem, problem_title, shown_pairs
from reportgen.figures.plots.success import success, upright_successes
from reportgen.figures.plots.verdicts import chance_curve, matrix

MOST_PAIRS = 12  # More get a matrix.
MOST_BESIDE = 16  # The runs of more algorithms stand in rows.
LEAST_WIDTH = 300.0
_BESIDE = 124.0
_WIDEST_MARGIN = 104.0
_CURVES_HEIGHT = {"values": 100.0, "successes": 66.0}
_ROOM_FOR_A_HEADING = 12.0
_RUNS_SHARE = 0.439


class Shows(Enum):
    """The plots that a large figure may hold, which its caption explains."""

    CONVERGENCE = auto()
    SUCCESS = auto()
    RUNS = auto()
    EFFORTS = auto()
    STRIPS = auto()
    DOTS = auto()
    TESTS = auto()
    MATRIX = auto()


@dataclass(frozen=True)
class Comparison:
    panel: Panel
    shows: frozenset[Shows]


def comparison(problem: ShownProblem) -> Comparison | None:
    made = _along_effort(problem) or _at_one_effort(problem)
    if not made:
        return None
    return replace(made, panel=replace(made.panel, title=problem_title("The algorithms compared", problem.samples)))


def _tested_pairs(problem: ShownProblem) -> int:
    """Single runs leave nothing to test."""
    return len(problem.pairs) if problem.samples.counts.max() > 1 else 0


def _along_effort(problem: ShownProblem) -> Comparison | None:
    """The curves, and under them what shares their axis, and then what is known only at one effort."""
    samples, pairs = problem.samples, _tested_pairs(problem)
    if len(samples.efforts) == 1:
        return None
    is_beside, has_strips = len(samples.algorithms) <= MOST_BESIDE, 0 < pairs <= MOST_PAIRS
    if curves := convergence(problem, extent_of_runs(problem) if is_beside else ()):
        shows, at_end = {Shows.CONVERGENCE}, upright_boxes(problem, curves.y) if is_beside else None
        shows |= {Shows.RUNS} if at_end else set()
        curves = _with_direction(curves, problem)
    elif curves := success(problem):
        shows, at_end = {Shows.SUCCESS}, upright_successes(problem, curves.y) if is_beside else None
    else:
        return None
    efforts = efforts_to_success(problem) if is_beside else None
    top = _top_row(problem, curves, at_end, has_strips, names_runs=bool(efforts))
    below = []
    if efforts:
        below.append(_under(top, efforts, 8.0 * len(samples.algorithms)))
        shows.add(Shows.EFFORTS)
    if has_strips:
        below += evidence_strips(problem, top, 13.0 if pairs > 1 else 20.0, problem.width - top.width)
        shows.add(Shows.STRIPS)
    if has_strips and pairs == 1 and (tests := p_values(problem)):
        below += _single_pair_rows(problem, top, tests)
        shows.add(Shows.TESTS)
    if below:
        below.append(_axis_under(top, curves.x))
    if not is_beside and (rows := _at_one_effort(problem, with_evidence=not has_strips)):
        below.append(rows.panel)
        shows |= rows.shows
    elif pairs > MOST_PAIRS:
        below.append(_wide_matrix(problem))
        shows.add(Shows.MATRIX)
    return Comparison(replace(top, below=tuple(below), legend=True), frozenset(shows))


def _with_direction(curves: Panel, problem: ShownProblem) -> Panel:
    label = f"{curves.y.label} ({'higher' if problem.samples.metric.maximize else 'lower'} is better)"
    return replace(curves, y=replace(curves.y, label=label)) if text_width(label) < _CURVES_HEIGHT["values"] else curves


def _top_row(problem: ShownProblem, curves: Panel, at_end: Panel | None, has_strips: bool, names_runs: bool) -> Panel:
    """The curves and the runs beside them. Rows that follow on the same axis need a margin, and take its title."""
    samples = problem.samples
    names = [pair.brief_label for pair in shown_pairs(problem.result, problem.style)] if has_strips else []
    names += samples.algorithms if names_runs else ()
    left = min(max([MARGIN, *(text_width(name) + 7 for name in names)]), _WIDEST_MARGIN)
    x = replace(curves.x, label="") if names else curves.x
    bottom = bottom_margin(x, TEXT_SIZE) + 1
    beside = min(max(_BESIDE, 12.0 * len(samples.algorithms)), 170.0) if at_end or has_strips else 0.0
    parts = [replace(curves, x=x, width=problem.width - beside, left=left, right=6.0)]
    if at_end:
        columns, room = _with_fitting_names(at_end.x, beside - 8)
        bottom = max(bottom, room)
        parts.append(replace(at_end, x=columns, width=beside, left=6.0, right=2.0))
    height = _ROOM_FOR_A_HEADING + _CURVES_HEIGHT["values" if samples.design.has_traces else "successes"] + bottom
    first, *rest = (replace(part, top=_ROOM_FOR_A_HEADING, bottom=bottom, height=height) for part in parts)
    return replace(first, beside=tuple(rest))


def _with_fitting_names(axis: Axis, width: float) -> tuple[Axis, float]:
    """The axis with its names in one row, in two or upright, and the room that they take."""
    column, widths = width / len(axis.categories), [text_width(name) + 2 for name in axis.categories]
    if max(widths) <= column:
        return axis, bottom_margin(axis, TEXT_SIZE)
    # A name at either end moves inwards, towards the next in its row.
    if max(widths) <= 1.65 * column or len(widths) <= 3:
        staggered = replace(axis, names="staggered")
        return staggered, bottom_margin(staggered, TEXT_SIZE)
    return replace(axis, names="upright"), min(max(widths) + 5, 66.0)


def _under(top: Panel, panel: Panel, plot_height: float) -> Panel:
    """The panel on the axis of `top`, and within its margins."""
    x = replace(top.x, hidden=True)
    height = TOP + plot_height + 3
    return replace(panel, x=x, width=top.width, height=height, left=top.left, right=top.right, bottom=3.0)


def _axis_under(top: Panel, x: Axis) -> Panel:
    height = 1 + bottom_margin(x, TEXT_SIZE)
    axis = replace(x, grid=False)
    return Panel("", axis, NO_AXIS, (), width=top.width, height=height, left=top.left, right=top.right, top=1.0)


def _single_pair_rows(problem: ShownProblem, top: Panel, tests: Panel) -> list[Panel]:
    """A single pair has room for the size of its lead, and for every test."""
    keys = len({mark.ink.label for mark in tests.marks if not isinstance(mark, Link)} - {""}) + 1
    tests = replace(_under(top, tests, max(56.0, 9.5 * keys)), legend_beside=True)
    chances = _under(top, chance_curve(problem), 30.0)
    return [replace(chances, height=chances.height + 5, bottom=8.0), tests]


def _wide_matrix(problem: ShownProblem) -> Panel:
    panel = matrix(problem, problem.width)
    return _with_plot_height(replace(panel, right=2.0), 8.2 * len(problem.samples.algorithms))


def _with_plot_height(panel: Panel, height: float) -> Panel:
    return replace(panel, height=height_for(height, panel.x, panel.text_size))


def _runs_in_rows(problem: ShownProblem, order: Sequence[str]) -> tuple[Panel | None, Shows]:
    if runs := boxes(problem, order):
        return runs, Shows.RUNS
    if runs := efforts_to_success(problem, order):
        return runs, Shows.EFFORTS
    return success(problem, order) if len(problem.samples.efforts) == 1 else None, Shows.SUCCESS


def _at_one_effort(problem: ShownProblem, with_evidence: bool = True) -> Comparison | None:
    """The runs in rows, and beside them a row for each pair, or a matrix with the same rows."""
    count, pairs = len(problem.samples.algorithms), _tested_pairs(problem) if with_evidence else 0
    has_matrix = pairs > MOST_PAIRS
    runs, shows = _runs_in_rows(problem, problem.algorithms_by_balance if has_matrix else ())
    if not runs:
        return Comparison(_wide_matrix(problem), frozenset({Shows.MATRIX})) if pairs else None
    rows = count if has_matrix else max(count, pairs)
    runs = _with_plot_height(runs, max(48.0, (runs.text_size + 0.6) * rows, 12.0 * min(count, 8)))
    if not pairs:
        return Comparison(replace(runs, width=problem.width), frozenset({shows}))
    rest = problem.width - round(_RUNS_SHARE * problem.width)
    beside: tuple[Panel, ...]
    if has_matrix:
        beside, evidence = (replace(matrix(problem, rest, margin=16.0), height=runs.height),), Shows.MATRIX
    elif pairs == 1:
        tests = p_values(problem)
        runs = _with_plot_height(runs, max(48.0, 8.0 * len(tests.y.categories))) if tests else runs
        beside, evidence = _tests_beside(problem, tests, rest, runs.height)
    else:
        beside, evidence = evidence_rows(problem, rest, runs.height), Shows.DOTS
    return Comparison(replace(runs, width=problem.width - rest, beside=beside), frozenset({shows, evidence}))


def _tests_beside(
    problem: ShownProblem, tests: Panel | None, width: float, height: float
) -> tuple[tuple[Panel, ...], Shows]:
    if not tests:
        return evidence_rows(problem, width, height), Shows.DOTS
    return (replace(tests, width=width, height=height, left=(tests.left or 0) + 12),), Shows.TESTS
