"""Who leads on each problem, and over all of them, at each effort."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, lru_cache
from itertools import compress
from typing import NamedTuple

import numpy as np

from reportgen.figures.layout.arrange import height_for
from reportgen.figures.layout.lettering import distinct_labels, text_width
from reportgen.figures.layout.scales import placer
from reportgen.figures.panel import FULL_WIDTH, RIGHT, TEXT_SIZE, Axis, Cells, Ink, Line, Link, Mark, Panel, Text
from reportgen.figures.plots.axes import effort_axis, effort_cells, stretches
from reportgen.figures.style import UNDECIDED, Style, legible_on
from reportgen.model.answer import Leaders
from reportgen.model.samples import ProblemResult
from reportgen.settings import Settings


class Lead(NamedTuple):
    name: str
    beats_all: bool
    on_average: str = ""  # Who beats all others on average, where nobody leads at the effort alone.


_lead = lru_cache(maxsize=1024)(Lead)  # A large map has few distinct leads.
_NO_LEAD = Lead("", beats_all=False)
Boxes = dict[Lead, list[tuple[float, float, float, float]]]

_TITLE = "The leading algorithm on each problem"
_PLOT_HEIGHT = 255.0
_STANDALONE_HEIGHT = 380.0
_NARROWEST_COLUMN = 150.0
_ANOTHER = "#3a3a3a"
_TOP_ROW, _GAP = 15.0, 5.0  # points
_MOST_NAMED_ROWS = 3 * 33
_MOST_NAMED_CELLS = 6 * 25


@dataclass(frozen=True, kw_only=True)
class _Row:
    name: str
    efforts: np.ndarray
    leads: Sequence[Lead]


@dataclass(frozen=True, kw_only=True)
class _Space:
    """The room for a map, in points, and its axis `x` if that is not to span all efforts."""

    width: float
    height: float
    most_columns: int = 3
    x: Axis | None = None


def leader_map(
    results: Sequence[ProblemResult],
    style: Style,
    settings: Settings,
    room: float = _PLOT_HEIGHT,
    over_problems: Leaders | None = None,
) -> Panel:
    """A row for each problem, or a cell where there is one effort. Too many to name are sorted by their leader.

    The rows shrink to fit in `room` points, as far as they stay legible.
    """
    per_dimension = bool(over_problems and over_problems.per_dimension)
    space = _Space(width=FULL_WIDTH, height=min(max(room, 110), _PLOT_HEIGHT))
    panel, shown = _map(results, style, settings, over_problems, per_dimension, space)
    return replace(panel, marks=(*panel.marks, *_keys(shown, style)), legend=True)


def standalone_leader_map(
    results: Sequence[ProblemResult],
    style: Style,
    settings: Settings,
    over_problems: Leaders | None,
    *,
    per_dimension: bool,
    width: float,
    in_colour: Sequence[str],
    x: Axis | None = None,
) -> Panel:
    """The map for a paper: as high as its rows need, and with a key to every look.

    A leader that is not among those `in_colour` is dark grey, so that nobody else seems to lead there.
    """
    names = list(dict.fromkeys([*in_colour, *style.algorithms]))
    colours = tuple(style.colour(name) if name in in_colour else _ANOTHER for name in names)
    style = replace(style, indices={name: place for place, name in enumerate(names)}, colours=colours)
    most_columns = min(max(int(width // _NARROWEST_COLUMN), 1), 3)
    named_rows = math.ceil(len(results) / most_columns) if len(results) <= _MOST_NAMED_ROWS else 0
    height = max(_STANDALONE_HEIGHT, 9.01 * named_rows + _TOP_ROW + _GAP)
    space = _Space(width=width, height=height, most_columns=most_columns, x=x)
    panel, shown = _map(results, style, settings, over_problems, per_dimension, space)
    keys = [key for key in _keys(shown, style) if not isinstance(key, Cells) or key.ink.label in in_colour]
    inks = []
    if any((lead.name or lead.on_average) not in ("", *in_colour) for lead in shown):
        inks.append(Ink(_ANOTHER, label="another algorithm"))
    if pale := [name for name in names if Lead(name, beats_all=False) in shown]:
        inks.append(Ink(style.pale(pale[0]), label="pale: not shown to beat all"))
    if any(not lead.name for lead in shown):
        inks.append(Ink(UNDECIDED, label="no leader shown"))
    return replace(panel, marks=(*panel.marks, *keys, *(Cells((), (), (), (), ink) for ink in inks)), legend=True)


def _map(
    results: Sequence[ProblemResult],
    style: Style,
    settings: Settings,
    over_problems: Leaders | None,
    per_dimension: bool,
    space: _Space,
) -> tuple[Panel, set[Lead]]:
    """The map without its keys, and the leads that it shows."""
    rows = [_problem_row(result, per_dimension) for result in results]
    top = _top_row(over_problems, len(rows)) if over_problems else None
    if all(len(row.leads) == 1 for row in rows):
        panel = _grid(rows, top, style, space.width)
    else:
        unit = results[0].samples.design.effort_name + (" per dimension" if per_dimension else "")
        panel = _along_effort(rows, top, unit, style, settings, space)
    return panel, {lead for row in (*rows, top) if row for lead in _leads_in_view(row, space.x, settings)}


def _leads_in_view(row: _Row, x: Axis | None, settings: Settings) -> Iterable[Lead]:
    if not x:
        return row.leads
    starts, ends = effort_cells(row.efforts, x, settings)
    return compress(row.leads, (starts < x.high) & (ends > x.low))


def _problem_row(result: ProblemResult, per_dimension: bool) -> _Row:
    claims, samples = result.claims, result.samples
    leads = _leads(samples.algorithms, claims.leader, claims.leader_beats_all, claims.leader_on_average)
    return _Row(name=samples.problem.name, efforts=samples.scaled_efforts(per_dimension), leads=leads)


def _top_row(leaders: Leaders, problems: int) -> _Row:
    leads = _leads(leaders.algorithms, leaders.leader, leaders.beats_all, leaders.on_average)
    return _Row(name=f"All {problems:,}", efforts=leaders.efforts, leads=leads)


def _leads(names: Sequence[str], leader: np.ndarray, beats_all: np.ndarray, on_average: np.ndarray) -> list[Lead]:
    return [
        _lead(names[i], is_sure) if i >= 0 else _lead("", False, names[average] if average >= 0 else "")
        for i, is_sure, average in zip(leader.tolist(), beats_all.tolist(), on_average.tolist(), strict=True)
    ]


def _order_by_leader(rows: Sequence[_Row], style: Style) -> list[int]:
    """The problems by their last leader, and then by their leads from the last effort backwards."""

    @cache
    def rank_of(lead: Lead) -> tuple[float, bool]:
        return style.index(lead.name) if lead.name else math.inf, not lead.beats_all

    def key(problem: int) -> tuple[float, list[tuple[float, bool]]]:
        backwards = rows[problem].leads[::-1]
        last_lead = next((lead for lead in backwards if lead.name), _NO_LEAD)
        return rank_of(last_lead)[0], list(map(rank_of, backwards))

    return sorted(range(len(rows)), key=key)


def _ink(lead: Lead, style: Style) -> Ink:
    if not lead.name:
        return Ink(UNDECIDED)
    colour = style.colour(lead.name) if lead.beats_all else style.pale(lead.name)
    return style.plain(lead.name, colour=colour)


def _text_ink(lead: Lead, style: Style) -> Ink:
    return Ink(legible_on(_ink(lead, style).colour))


def _cells(boxes: Boxes, style: Style) -> Iterator[Mark]:
    for lead, corners in boxes.items():
        x0, x1, y0, y1 = np.transpose(corners)
        yield Cells(x0, x1, y0, y1, _ink(lead, style))
        if lead.on_average:
            inset = (y1 - y0) * 0.36
            yield Cells(x0, x1, y0 + inset, y1 - inset, _ink(Lead(lead.on_average, beats_all=True), style))


def _keys(shown: set[Lead], style: Style) -> list[Mark]:
    leaders = {lead.name or lead.on_average for lead in shown}
    inks = [style.key(name) for name in style.algorithms if name in leaders]
    keys: list[Mark] = [Cells((), (), (), (), ink) for ink in inks]
    if bars := [name for name in style.algorithms if Lead("", False, name) in shown]:
        keys.append(Line(np.empty(0), np.empty(0), Ink(style.colour(bars[0]), 2, label="bar: beats all on average")))
    return keys


def _along_effort(
    rows: Sequence[_Row], top: _Row | None, unit: str, style: Style, settings: Settings, space: _Space
) -> Panel:
    """Row i lies at y = i, and the row of all problems above them."""
    efforts = np.concatenate([row.efforts for row in rows])
    x, room = space.x or effort_axis(efforts[np.isfinite(efforts)], unit, settings), space.height
    count, is_named = len(rows), len(rows) <= _MOST_NAMED_ROWS
    top_height = _TOP_ROW + _GAP if top else 0.0
    columns = min(math.ceil(count * 9 / (room - top_height) if is_named else count / 500), space.most_columns)
    in_a_column, width = math.ceil(count / columns), space.width / columns
    pitch = min((room - top_height) / in_a_column, 13.5)
    order = list(range(count)) if is_named else _order_by_leader(rows, style)
    labels = distinct_labels([row.name for row in rows], min(0.42 * width, 130)) if is_named else []
    left = max(map(text_width, [*labels, top.name if top else ""])) + 6
    y = Axis(low=-0.5 - top_height / pitch, high=in_a_column - 0.5, hidden=True, reverse=True)
    place, leader_labels = placer(x, left, width - RIGHT), style.short_labels(90)

    def draw(row: _Row, label: str, middle: float, height: float, boxes: Boxes) -> Iterator[Mark]:
        """Adds the row's cells to `boxes`, and gives its text. `height` is in points."""
        if label:
            yield Text(-math.inf, middle, label, anchor="end", dx=-4)
        for lead, start, end in stretches(row.leads, *effort_cells(row.efforts, x, settings)):
            boxes[lead].append((start, end, middle - height / pitch / 2, middle + height / pitch / 2))
            if height >= TEXT_SIZE and (name := leader_labels.get(lead.name)):
                length = min(place(end), width - RIGHT) - max(place(start), left)
                if length > text_width(name) + 3:
                    yield Text(start, middle, name, _text_ink(lead, style), "middle", dx=length / 2)

    parts = []
    for first in range(0, count, in_a_column):
        boxes: Boxes = defaultdict(list)
        on_top = list(draw(top, top.name, y.low + _TOP_ROW / 2 / pitch, _TOP_ROW, boxes)) if top and not first else []
        for line, problem in enumerate(order[first : first + in_a_column]):
            label, height = (labels[problem], 0.88 * pitch) if is_named else ("", pitch)
            on_top += draw(rows[problem], label, line, height, boxes)
            on_top.append(_link(problem, rows[problem].name, -math.inf, math.inf, line))
        height = height_for(top_height + pitch * in_a_column, x, TEXT_SIZE)
        parts.append(Panel(_TITLE, x, y, (*_cells(boxes, style), *on_top), width=width, height=height, left=left))
    note = "" if is_named else f"{count:,} problems, sorted by their last leader."
    return replace(parts[0], beside=tuple(parts[1:]), note=note)


def _link(problem: int, name: str, start: float, end: float, row: int) -> Link:
    return Link(x0=start, x1=end, y0=row - 0.5, y1=row + 0.5, problem=problem, title=name)


@dataclass(frozen=True, kw_only=True)
class _GridLayout:
    columns: int
    rows: int
    row_height: float
    problem_labels: Sequence[str]  # Empty if the problems are too many to name.
    leader_labels: Mapping[str, str]  # Empty if a cell has no room for its leader.


def _grid_layout(names: Sequence[str], leads: Sequence[Lead], style: Style, width: float) -> _GridLayout:
    count = len(names)
    if count > _MOST_NAMED_CELLS:
        columns = math.ceil(math.sqrt(count * 3))
        rows = math.ceil(count / columns)
        return _GridLayout(columns=columns, rows=rows, row_height=width / columns, problem_labels=(), leader_labels={})
    leader_labels = style.short_labels(60 if count > 12 else 110)
    leader_room = max(text_width(leader_labels.get(lead.name, "")) for lead in leads) + 14
    columns_that_fit = int(width // (max(map(text_width, names)) + leader_room + 2))
    columns = max(min(columns_that_fit, 6, count), min(math.ceil(count / 25), int(width // 80)), 1)
    rows = math.ceil(count / columns)
    if width / columns - leader_room < 35:
        leader_labels, leader_room = {}, 9.0
    return _GridLayout(
        columns=columns,
        rows=rows,
        row_height=min(15.0, max(275 / rows, 11.0)),
        problem_labels=distinct_labels(names, (width - 4) / columns - leader_room),
        leader_labels=leader_labels,
    )


def _grid(rows: Sequence[_Row], top: _Row | None, style: Style, width: float) -> Panel:
    count, names = len(rows), [row.name for row in rows]
    grid = _grid_layout(names, [row.leads[0] for row in rows], style, width)
    half_width = half_height = 0.5
    if grid.row_height > 4:  # There is room for a gap between the cells.
        half_width -= 0.6 * grid.columns / width
        half_height -= 0.6 / grid.row_height
    order = range(count) if grid.problem_labels else _order_by_leader(rows, style)
    boxes: Boxes = defaultdict(list)
    on_top: list[Mark] = []
    for place, problem in enumerate(order):
        y, x = divmod(place, grid.columns)
        lead = rows[problem].leads[0]
        boxes[lead].append((x - half_width, x + half_width, y - half_height, y + half_height))
        if grid.problem_labels:
            ink = _text_ink(lead, style)
            on_top.append(Text(x - half_width, y, grid.problem_labels[problem], ink, dx=3))
            if lead.name in grid.leader_labels:
                on_top.append(Text(x + half_width, y, grid.leader_labels[lead.name], ink, "end", dx=-3))
        on_top.append(_link(problem, names[problem], x - 0.5, x + 0.5, y))
    top_height = (_TOP_ROW + _GAP) / grid.row_height if top else 0.0
    if top:
        lead, upper, lower = top.leads[-1], -0.5 - top_height, -0.5 - _GAP / grid.row_height
        start, end, middle = -half_width, grid.columns - 1 + half_width, (upper + lower) / 2
        boxes[lead].append((start, end, upper, lower))
        on_top.append(Text(start, middle, top.name, _text_ink(lead, style), dx=3))
        if lead.name:
            on_top.append(Text(end, middle, style.short_labels(200)[lead.name], _text_ink(lead, style), "end", dx=-3))
    across = Axis(low=-0.5, high=grid.columns - 0.5, hidden=True)
    down = Axis(low=-0.5 - top_height, high=grid.rows - 0.5, hidden=True, reverse=True)
    marks = (*_cells(boxes, style), *on_top)
    height = height_for((grid.rows + top_height) * grid.row_height, across, TEXT_SIZE)
    note = "" if grid.problem_labels else f"{count:,} problems, sorted by their leader."
    return Panel(_TITLE, across, down, marks, width=width, height=height, right=2.0, note=note)
