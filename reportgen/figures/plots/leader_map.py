"""Who leads on each problem at each effort."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from reportgen.figures.layout.arrange import height_for
from reportgen.figures.layout.lettering import distinct_labels, text_width
from reportgen.figures.layout.scales import placer
from reportgen.figures.panel import FULL_WIDTH, RIGHT, TEXT_SIZE, Axis, Cells, Ink, Link, Mark, Panel, Text
from reportgen.figures.plots.axes import category_axis, effort_axis, effort_cells, stretches
from reportgen.figures.style import MOST_IN_DETAIL, UNDECIDED, Style, legible_on
from reportgen.model.samples import ProblemResult
from reportgen.settings import Settings

# The leader's name, empty where nothing is decided, and whether it beats all others.
Lead = tuple[str, bool]
Boxes = dict[Lead, list[tuple[float, float, float, float]]]

_TITLE = "The leading algorithm on each problem"
_PLOT_HEIGHT = 255.0
_MOST_ROWS = 33


def leader_map(results: Sequence[ProblemResult], style: Style, settings: Settings, room: float = _PLOT_HEIGHT) -> Panel:
    """A row for each problem, or a cell where there is one effort. Too many to name are sorted by their leader.

    The rows shrink to fit in `room` points, as far as they stay legible.
    """
    room = min(max(room, 120), _PLOT_HEIGHT)
    leads = [_leads(result) for result in results]
    single = all(len(each) == 1 for each in leads)
    panel = _grid(results, leads, style, room) if single else _rows(results, leads, style, settings, room)
    return replace(panel, marks=(*panel.marks, *_keys(leads, style)), legend=True)


def _leads(result: ProblemResult) -> list[Lead]:
    leaders = zip(result.claims.leader.tolist(), result.claims.leader_beats_all.tolist(), strict=True)
    return [(result.samples.algorithms[i], bool(clear)) if i >= 0 else ("", False) for i, clear in leaders]


def _by_leader(leads: list[list[Lead]], style: Style) -> list[int]:
    def key(problem: int) -> list[tuple[float, bool]]:
        ranks = [(style.index(name) if name else math.inf, not clear) for name, clear in reversed(leads[problem])]
        return [next(((rank, False) for rank, _ in ranks if rank < math.inf), (math.inf, False)), *ranks]

    return sorted(range(len(leads)), key=key)


def _ink(lead: Lead, style: Style) -> Ink:
    name, clear = lead
    return style.plain(name, colour=style.colour(name) if clear else style.pale(name)) if name else Ink(UNDECIDED)


def _text_ink(lead: Lead, style: Style) -> Ink:
    return Ink(legible_on(_ink(lead, style).colour))


def _cells(boxes: Boxes, style: Style) -> Iterator[Mark]:
    for lead, found in boxes.items():
        x0, x1, y0, y1 = np.transpose(found)
        yield Cells(x0, x1, y0, y1, _ink(lead, style))


def _keys(leads: list[list[Lead]], style: Style) -> list[Mark]:
    seen = {lead for each in leads for lead in each}
    inks = [style.key(name) for name in style.algorithms if {(name, True), (name, False)} & seen]
    if pale := [name for name in style.algorithms if (name, False) in seen]:
        inks.append(Ink(style.pale(pale[0]), label="pale: leads, but has not beaten all"))
    if ("", False) in seen:
        inks.append(Ink(UNDECIDED, label="nothing decided"))
    return [Cells((), (), (), (), ink) for ink in inks]


def _rows(
    results: Sequence[ProblemResult], leads: list[list[Lead]], style: Style, settings: Settings, room: float
) -> Panel:
    count, names = len(results), [result.samples.problem.name for result in results]
    efforts = np.concatenate([result.samples.efforts for result in results])
    x = effort_axis(efforts[np.isfinite(efforts)], results[0].samples.design.effort_name, settings)
    named = count <= 3 * _MOST_ROWS
    columns = min(math.ceil(count * 9 / room), 3) if named else min(math.ceil(count / 500), 3)
    rows, width = math.ceil(count / columns), FULL_WIDTH / columns
    order = list(range(count)) if named else _by_leader(leads, style)
    labels = distinct_labels(names, min(0.42 * width, 130)) if named else []
    left = max(map(text_width, labels), default=0.0) + 6
    half, height = 0.43 if named else 0.5, height_for(min(room, 8 + 12 * rows), x, TEXT_SIZE)
    leaders = style.short_labels(60) if named and len(style.algorithms) > MOST_IN_DETAIL else {}
    place, parts = placer(x, left, width - RIGHT), []
    for first in range(0, count, rows):
        boxes: Boxes = defaultdict(list)
        above: list[Mark] = []
        for row, problem in enumerate(order[first : first + rows]):
            cells = effort_cells(results[problem].samples.efforts, x, settings)
            for lead, start, end in stretches(leads[problem], *cells):
                boxes[lead].append((start, end, row - half, row + half))
                if lead[0] in leaders and place(end) - place(start) > text_width(leaders[lead[0]]) + 4:
                    above.append(Text(start, row, leaders[lead[0]], _text_ink(lead, style), dx=2))
            above.append(Link(-math.inf, math.inf, row - 0.5, row + 0.5, problem, names[problem]))
        y = replace(category_axis((labels[first : first + rows] + [""] * rows)[:rows]), hidden=not named)
        parts.append(Panel(_TITLE, x, y, (*_cells(boxes, style), *above), width=width, height=height, left=left))
    note = "" if named else f"{count:,} problems, sorted by their last leader."
    return replace(parts[0], beside=tuple(parts[1:]), note=note)


def _grid(results: Sequence[ProblemResult], leads: list[list[Lead]], style: Style, room: float) -> Panel:
    count, names = len(results), [result.samples.problem.name for result in results]
    leaders = style.short_labels(60 if count > 12 else 110) | {"": ""}
    aside = max(text_width(leaders[each[0][0]]) for each in leads) + 14
    named = count <= 6 * 25
    if named:
        roomy = int(FULL_WIDTH // (max(map(text_width, names)) + aside + 2))
        columns = max(min(roomy, 6, count), math.ceil(count / 25), 1)
        aside = aside if FULL_WIDTH / columns - aside >= 35 else 9.0
        labels = distinct_labels(names, (FULL_WIDTH - 4) / columns - aside)
    else:
        columns = math.ceil(math.sqrt(count * 3))
    rows = math.ceil(count / columns)
    pitch = min(15.0, 275 / rows) if named else FULL_WIDTH / columns
    wide, high = (0.5 - 0.6 * columns / FULL_WIDTH, 0.5 - 0.6 / pitch) if pitch > 4 else (0.5, 0.5)
    boxes: Boxes = defaultdict(list)
    marks: list[Mark] = []
    for place, problem in enumerate(range(count) if named else _by_leader(leads, style)):
        (y, x), lead = divmod(place, columns), leads[problem][0]
        boxes[lead].append((x - wide, x + wide, y - high, y + high))
        if named:
            ink = _text_ink(lead, style)
            marks.append(Text(x - wide, y, labels[problem], ink, dx=3))
            if lead[0] and aside > 9:
                marks.append(Text(x + wide, y, leaders[lead[0]], ink, "end", dx=-3))
        marks.append(Link(x - 0.5, x + 0.5, y - 0.5, y + 0.5, problem, names[problem]))
    across = Axis(low=-0.5, high=columns - 0.5, hidden=True)
    down = Axis(low=-0.5, high=rows - 0.5, hidden=True, reverse=True)
    return Panel(
        _TITLE,
        across,
        down,
        (*_cells(boxes, style), *marks),
        width=FULL_WIDTH,
        height=height_for(rows * pitch, across, TEXT_SIZE),
        right=2.0,
        note="" if named else f"{count:,} problems, sorted by their leader.",
    )
