"""A problem's large figure: how the runs progress, how they end, and the evidence for each pair."""

from dataclasses import dataclass, replace
from enum import Enum, auto

import numpy as np

from reportgen.figures.layout.arrange import bottom_margin
from reportgen.figures.layout.lettering import text_width
from reportgen.figures.panel import FULL_WIDTH, TEXT_SIZE, TOP, Axis, Link, Panel
from reportgen.figures.plots.axes import MARGIN
from reportgen.figures.plots.convergence import convergence
from reportgen.figures.plots.distributions import boxes, efforts_to_success, extent_of_runs, upright_boxes
from reportgen.figures.plots.evidence import evidence_rows, evidence_strips
from reportgen.figures.plots.p_values import p_values
from reportgen.figures.plots.problem_page import ShownProblem, problem_title, shown_pairs
from reportgen.figures.plots.success import success, upright_successes
from reportgen.figures.plots.verdicts import chance_curve, matrix

MOST_PAIRS = 12  # More get a matrix.
MOST_BESIDE = 16  # The runs of more algorithms stand in rows.
_BESIDE = 124.0
_WIDEST_MARGIN = 104.0
_ROOM = 385.0  # What a page of letter has for the curves, the evidence and the rows of the table.
_TABLE_ROW = 13.0
_NO_AXIS = Axis(hidden=True)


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
    """The curves, and under them what shares their axis or else the verdicts at one effort."""
    samples, pairs = problem.samples, _tested_pairs(problem)
    if len(samples.efforts) == 1:
        return None
    is_beside = len(samples.algorithms) <= MOST_BESIDE
    if curves := convergence(problem, extent_of_runs(samples) if is_beside else ()):
        shows, at_end = {Shows.CONVERGENCE, Shows.RUNS}, upright_boxes(problem, curves.y) if is_beside else None
    elif curves := success(problem):
        shows, at_end = {Shows.SUCCESS}, upright_successes(problem, curves.y) if is_beside else None
    else:
        return None
    has_strips = 0 < pairs <= MOST_PAIRS
    top = _top_row(problem, curves, at_end, has_strips)
    below = []
    if is_beside and Shows.SUCCESS in shows and (efforts := efforts_to_success(problem)):
        below.append(_under(top, efforts, len(samples.algorithms) * (13 if len(samples.algorithms) <= 6 else 8)))
        shows.add(Shows.EFFORTS)
    if has_strips:
        below += _evidence_under(problem, top, curves.x)
        shows |= {Shows.STRIPS, Shows.TESTS} if pairs == 1 and p_values(problem) else {Shows.STRIPS}
    elif below:
        below.append(_axis_under(top, curves.x))
    if not is_beside and (rows := _at_one_effort(problem, with_evidence=not has_strips)):
        below.append(rows.panel)
        shows |= rows.shows
    elif pairs > MOST_PAIRS:
        below.append(_wide_matrix(problem))
        shows.add(Shows.MATRIX)
    if not (has_strips or Shows.EFFORTS in shows):
        top = replace(top, x=curves.x)
    return Comparison(replace(top, below=tuple(below), legend=True), frozenset(shows))


def _top_row(problem: ShownProblem, curves: Panel, at_end: Panel | None, has_strips: bool) -> Panel:
    """The curves and the runs beside them. The title of the axis is left to a later row."""
    count = len(problem.samples.algorithms)
    names = [pair.label for pair in shown_pairs(problem.result, problem.style)] if has_strips else []
    widest = max(
        map(text_width, [*names, *([] if problem.samples.design.has_traces else problem.samples.algorithms)]),
        default=0.0,
    )
    left = min(max(MARGIN, widest + 7), _WIDEST_MARGIN)
    beside = min(max(_BESIDE, 12.0 * count), 170.0) if at_end else _BESIDE * has_strips
    x = replace(curves.x, label="")
    bottom = bottom_margin(x if has_strips else curves.x, TEXT_SIZE)
    plot = _plot_height(problem, has_strips)
    row: tuple[Panel, ...] = ()
    if at_end:
        names_axis, room = _with_fitting_names(at_end.x, beside - 8)
        bottom = max(bottom, room)
        at_end = replace(at_end, x=names_axis, width=beside, left=6.0, right=2.0)
        row = (replace(at_end, top=12.0, bottom=bottom, height=12 + plot + bottom),)
    width = FULL_WIDTH - beside
    direction = f" ({'higher' if problem.samples.metric.maximize else 'lower'} is better)"
    fits = (
        problem.samples.design.has_values
        and curves.y.label == problem.samples.metric.label
        and text_width(curves.y.label + direction) < plot
    )
    y = replace(curves.y, label=curves.y.label + direction) if fits else curves.y
    return replace(
        curves,
        x=x,
        y=y,
        width=width,
        height=12 + plot + bottom,
        left=left,
        right=6.0,
        top=12.0,
        bottom=bottom,
        beside=row,
    )


def _plot_height(problem: ShownProblem, has_strips: bool) -> float:
    """What is left of a page once each algorithm has its rows in the table, and its strips or its row of the matrix."""
    samples = problem.samples
    count, pairs = len(samples.algorithms), len(problem.pairs)
    is_alone = not samples.problem.name  # The figure shares the first page with the findings.
    if not samples.design.has_traces:
        return 90.0 if is_alone else 130.0
    if has_strips and pairs == 1:
        return 110.0 if is_alone else 160.0
    underneath = pairs * _strip_height(problem) if has_strips else 9.5 * count
    return float(np.clip(_ROOM - _TABLE_ROW * count - underneath, 110, 150 if is_alone else 210))


def _strip_height(problem: ShownProblem) -> float:
    most = 144 if problem.samples.problem.name else 110
    return float(np.clip(most / len(problem.pairs), 12, 30))


def _with_fitting_names(axis: Axis, width: float) -> tuple[Axis, float]:
    """The axis with its names in one row, in two or upright, and the room that they take."""
    column, widths = width / len(axis.categories), [text_width(name) + 2 for name in axis.categories]
    if max(widths) <= column:
        return axis, bottom_margin(axis, TEXT_SIZE)
    # A name at either end moves inwards, towards the next in its row.
    if max(widths) <= 1.65 * column or (len(widths) <= 3):
        staggered = replace(axis, names="staggered")
        return staggered, bottom_margin(staggered, TEXT_SIZE)
    return replace(axis, names="upright"), min(max(widths) + 3, 48.0)


def _under(top: Panel, panel: Panel, plot_height: float) -> Panel:
    """The panel on the axis of `top`, and within its margins."""
    x = replace(top.x, hidden=True)
    height = TOP + plot_height + 3
    return replace(panel, x=x, width=top.width, height=height, left=top.left, right=top.right, bottom=3.0)


def _axis_under(top: Panel, x: Axis) -> Panel:
    height = 1 + bottom_margin(x, TEXT_SIZE)
    axis = replace(x, grid=False)
    return Panel("", axis, _NO_AXIS, (), width=top.width, height=height, left=top.left, right=top.right, top=1.0)


def _evidence_under(problem: ShownProblem, top: Panel, x: Axis) -> list[Panel]:
    """The strips and their axis. A single pair has room for the size of its lead, and for every test."""
    rows = evidence_strips(problem, top, _strip_height(problem), FULL_WIDTH - top.width)
    if len(problem.pairs) == 1:
        rows.append(_under(top, chance_curve(problem), 44))
        if tests := p_values(problem):
            keys = len({mark.ink.label for mark in tests.marks if not isinstance(mark, Link)})
            rows.append(replace(_under(top, tests, max(74, 9.5 * (keys + 1))), legend_beside=True))
    return [*rows, _axis_under(top, x)]


def _wide_matrix(problem: ShownProblem) -> Panel:
    return matrix(problem, FULL_WIDTH, pitch=9.5 if len(problem.samples.algorithms) > 8 else 13)


def _at_one_effort(problem: ShownProblem, with_evidence: bool = True) -> Comparison | None:
    """The runs in rows, and beside them a row for each pair, or a matrix with the same rows."""
    samples, pairs = problem.samples, _tested_pairs(problem) * with_evidence
    order = problem.algorithms_by_balance if pairs > MOST_PAIRS else ()
    runs, shows = boxes(problem, order), Shows.RUNS
    if not runs:
        runs, shows = efforts_to_success(problem, order), Shows.EFFORTS
    if not runs and len(samples.efforts) == 1:
        runs, shows = success(problem), Shows.SUCCESS
    if not runs:
        return Comparison(_wide_matrix(problem), frozenset({Shows.MATRIX})) if pairs else None
    count = len(samples.algorithms)
    plot = max(
        min(20.0 * count, 80),
        10.0 * pairs if pairs <= MOST_PAIRS else 0,
        runs.height - 29 if count > 8 else 0,
        11.0 * min(count, 16),
    )
    runs = replace(runs, height=TOP + plot + bottom_margin(runs.x, runs.text_size))
    if not pairs:
        return Comparison(replace(runs, width=FULL_WIDTH), frozenset({shows}))
    if pairs > MOST_PAIRS:
        return Comparison(
            _beside_matrix(problem, runs, bool(order) and shows is not Shows.SUCCESS), frozenset({shows, Shows.MATRIX})
        )
    runs = replace(runs, width=215.0)
    if pairs == 1 and (tests := p_values(problem)):
        tests = replace(tests, width=FULL_WIDTH - runs.width, height=runs.height, left=(tests.left or 0) + 12)
        return Comparison(replace(runs, beside=(tests,)), frozenset({shows, Shows.TESTS}))
    beside = evidence_rows(problem, FULL_WIDTH - runs.width, runs.height)
    return Comparison(replace(runs, beside=beside), frozenset({shows, Shows.DOTS}))


def _beside_matrix(problem: ShownProblem, runs: Panel, shares_rows: bool) -> Panel:
    runs = replace(runs, width=215.0)
    verdicts = matrix(problem, FULL_WIDTH - runs.width, margin=16.0 if shares_rows else None)
    return replace(runs, beside=(replace(verdicts, height=runs.height),))
