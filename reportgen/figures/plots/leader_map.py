"""Who leads on each problem at each effort."""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from reportgen.figures.layout.arrange import height_for
from reportgen.figures.layout.lettering import distinct_labels, text_width
from reportgen.figures.layout.scales import placer
from reportgen.figures.panel import FULL_WIDTH, RIGHT, TEXT_SIZE, Axis, Cells, Ink, Line, Link, Mark, Panel, Text
from reportgen.figures.plots.axes import category_axis, effort_axis, effort_cells, stretches
from reportgen.figures.style import MOST_IN_DETAIL, UNDECIDED, Style, legible_on
from reportgen.model.samples import ProblemResult
from reportgen.settings import Settings


class Lead(NamedTuple):
    name: str
    beats_all: bool
    on_average: str = ""  # Who beats all others on average, where nobody leads at the effort alone.


_NO_LEAD = Lead("", beats_all=False)
Boxes = dict[Lead, list[tuple[float, float, float, float]]]

_TITLE = "The leading algorithm on each problem"
_PLOT_HEIGHT = 255.0
_MOST_NAMED_ROWS = 3 * 33
_MOST_NAMED_CELLS = 6 * 25


def leader_map(results: Sequence[ProblemResult], style: Style, settings: Settings, room: float = _PLOT_HEIGHT) -> Panel:
    """A row for each problem, or a cell where there is one effort. Too many to name are sorted by their leader.

    The rows shrink to fit in `room` points, as far as they stay legible.
    """
    room = min(max(room, 120), _PLOT_HEIGHT)
    leads = [_leads(result) for result in results]
    if all(len(each) == 1 for each in leads):
        panel = _grid(results, leads, style)
    else:
        panel = _rows(results, leads, style, settings, room)
    return replace(panel, marks=(*panel.marks, *_keys(leads, style)), legend=True)


def _leads(result: ProblemResult) -> list[Lead]:
    claims, names = result.claims, result.samples.algorithms
    leaders = zip(
        claims.leader.tolist(), claims.leader_beats_all.tolist(), claims.leader_on_average.tolist(), strict=True
    )
    return [
        Lead(names[i], beats_all) if i >= 0 else Lead("", False, names[on_average] if on_average >= 0 else "")
        for i, beats_all, on_average in leaders
    ]


def _order_by_leader(leads: list[list[Lead]], style: Style) -> list[int]:
    """The problems by their last leader, and then by their leads from the last effort backwards."""

    def place_of(lead: Lead) -> float:
        return style.index(lead.name) if lead.name else math.inf

    def key(problem: int) -> tuple[float, list[tuple[float, bool]]]:
        backwards = leads[problem][::-1]
        last_lead = next((lead for lead in backwards if lead.name), _NO_LEAD)
        return place_of(last_lead), [(place_of(lead), not lead.beats_all) for lead in backwards]

    return sorted(range(len(leads)), key=key)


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


def _keys(leads: list[list[Lead]], style: Style) -> list[Mark]:
    shown = {lead for each in leads for lead in each}
    leaders = {lead.name or lead.on_average for lead in shown}
    inks = [style.key(name) for name in style.algorithms if name in leaders]
    if pale := [name for name in style.algorithms if Lead(name, beats_all=False) in shown]:
        inks.append(Ink(style.pale(pale[0]), label="pale: leads, but has not beaten all"))
    if any(not lead.name for lead in shown):
        inks.append(Ink(UNDECIDED, label="no leader shown"))
    keys: list[Mark] = [Cells((), (), (), (), ink) for ink in inks]
    if bars := [name for name in style.algorithms if Lead("", False, name) in shown]:
        keys.append(Line(np.empty(0), np.empty(0), Ink(style.colour(bars[0]), 2, label="bar: beats all on average")))
    return keys


def _rows(
    results: Sequence[ProblemResult], leads: list[list[Lead]], style: Style, settings: Settings, room: float
) -> Panel:
    count, names = len(results), [result.samples.problem.name for result in results]
    efforts = np.concatenate([result.samples.efforts for result in results])
    x = effort_axis(efforts[np.isfinite(efforts)], results[0].samples.design.effort_name, settings)
    is_named = count <= _MOST_NAMED_ROWS
    columns = min(math.ceil(count * 9 / room if is_named else count / 500), 3)
    rows, width = math.ceil(count / columns), FULL_WIDTH / columns
    order = list(range(count)) if is_named else _order_by_leader(leads, style)
    labels = distinct_labels(names, min(0.42 * width, 130)) if is_named else []
    left = max(map(text_width, labels), default=0.0) + 6
    labels += [""] * (rows * columns - len(labels))
    half_height = 0.43 if is_named else 0.5
    height = height_for(min(room, 8 + 12 * rows), x, TEXT_SIZE)
    leader_labels = style.short_labels(60) if is_named and len(style.algorithms) > MOST_IN_DETAIL else {}
    place = placer(x, left, width - RIGHT)
    parts = []
    for first in range(0, count, rows):
        boxes: Boxes = defaultdict(list)
        on_top: list[Mark] = []
        for row, problem in enumerate(order[first : first + rows]):
            starts, ends = effort_cells(results[problem].samples.efforts, x, settings)
            for lead, start, end in stretches(leads[problem], starts, ends):
                boxes[lead].append((start, end, row - half_height, row + half_height))
                label = leader_labels.get(lead.name)
                if label and place(end) - place(start) > text_width(label) + 4:
                    on_top.append(Text(start, row, label, _text_ink(lead, style), dx=2))
            on_top.append(_link(problem, names[problem], -math.inf, math.inf, row))
        y = replace(category_axis(labels[first : first + rows]), hidden=not is_named)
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


def _grid_layout(names: Sequence[str], leads: Sequence[Lead], style: Style) -> _GridLayout:
    count = len(names)
    if count > _MOST_NAMED_CELLS:
        columns = math.ceil(math.sqrt(count * 3))
        rows = math.ceil(count / columns)
        return _GridLayout(
            columns=columns, rows=rows, row_height=FULL_WIDTH / columns, problem_labels=(), leader_labels={}
        )
    leader_labels = style.short_labels(60 if count > 12 else 110)
    leader_room = max(text_width(leader_labels.get(lead.name, "")) for lead in leads) + 14
    columns_that_fit = int(FULL_WIDTH // (max(map(text_width, names)) + leader_room + 2))
    columns = max(min(columns_that_fit, 6, count), math.ceil(count / 25), 1)
    rows = math.ceil(count / columns)
    if FULL_WIDTH / columns - leader_room < 35:
        leader_labels, leader_room = {}, 9.0
    return _GridLayout(
        columns=columns,
        rows=rows,
        row_height=min(15.0, 275 / rows),
        problem_labels=distinct_labels(names, (FULL_WIDTH - 4) / columns - leader_room),
        leader_labels=leader_labels,
    )


def _grid(results: Sequence[ProblemResult], leads: list[list[Lead]], style: Style) -> Panel:
    count, names = len(results), [result.samples.problem.name for result in results]
    grid = _grid_layout(names, [each[0] for each in leads], style)
    half_width = half_height = 0.5
    if grid.row_height > 4:  # There is room for a gap between the cells.
        half_width -= 0.6 * grid.columns / FULL_WIDTH
        half_height -= 0.6 / grid.row_height
    order = range(count) if grid.problem_labels else _order_by_leader(leads, style)
    boxes: Boxes = defaultdict(list)
    on_top: list[Mark] = []
    for place, problem in enumerate(order):
        y, x = divmod(place, grid.columns)
        lead = leads[problem][0]
        boxes[lead].append((x - half_width, x + half_width, y - half_height, y + half_height))
        if grid.problem_labels:
            ink = _text_ink(lead, style)
            on_top.append(Text(x - half_width, y, grid.problem_labels[problem], ink, dx=3))
            if lead.name in grid.leader_labels:
                on_top.append(Text(x + half_width, y, grid.leader_labels[lead.name], ink, "end", dx=-3))
        on_top.append(_link(problem, names[problem], x - 0.5, x + 0.5, y))
    across = Axis(low=-0.5, high=grid.columns - 0.5, hidden=True)
    down = Axis(low=-0.5, high=grid.rows - 0.5, hidden=True, reverse=True)
    marks = (*_cells(boxes, style), *on_top)
    height = height_for(grid.rows * grid.row_height, across, TEXT_SIZE)
    note = "" if grid.problem_labels else f"{count:,} problems, sorted by their leader."
    return Panel(_TITLE, across, down, marks, width=FULL_WIDTH, height=height, right=2.0, note=note)
