"""A problem's page."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from reportgen.document.parts import Figure, Part
from reportgen.figures.painters.pages import Inset
from reportgen.figures.panel import FULL_WIDTH, HALF_WIDTH
from reportgen.figures.style import Style
from reportgen.writers.sheets import text
from reportgen.writers.sheets.boxes import Box, Sheet, side_by_side
from reportgen.writers.sheets.table import table_boxes

_MOST_ROOMY_ROWS = 8
_BETWEEN_FIGURES, _BEFORE_A_CAPTION = 10.0, 16.0
_ABOVE_A_CAPTION, _UNDER_A_PICTURE = 2.8, 60.0


def problem_boxes(part: Part, numbers: text.Numbers, style: Style, room: float) -> Iterator[Box]:
    """Pictures shrink until they fit into `room` with their captions."""
    yield from text.heading(part.heading, part.anchor, numbers, above_in_ems=1.3)
    opening = [(part.lead, text.BOLD), *((f" {words}", text.PLAIN) for words in part.paragraphs[:1])]
    for stretches in opening, *([(words, text.PLAIN)] for words in part.paragraphs[1:]):
        yield from text.running_text(stretches, text.BODY_SIZE, text.BODY_LEADING, above=3.2)
    for figure in (each for each in part.plates if each.wide):
        yield replace(_picture(figure, FULL_WIDTH, room - _UNDER_A_PICTURE), above=3.5, keeps_next=True)
        *lines, last = text.caption(figure, numbers, above=_ABOVE_A_CAPTION)
        yield from (*lines, replace(last, keeps_next=False))
    if small := [each for each in part.plates if not each.wide]:
        yield _small_figures(small, numbers, room)
    for table in part.tables:
        yield from text.caption(table, numbers, above=6.3)
        yield from table_boxes(table, style, is_crowded=len(part.tables[0].rows) > _MOST_ROOMY_ROWS)


def _picture(figure: Figure, width: float, room: float) -> Box:
    drawing = figure.drawing
    scale = min(width / drawing.width, room / drawing.height)
    picture = Inset(scale=scale, content=drawing.items)
    return Box(height=scale * drawing.height, content=[picture], anchors=[figure.anchor])


def _small_figures(figures: Sequence[Figure], numbers: text.Numbers, room: float) -> Box:
    """A row of them. A lone one has its caption beside it."""
    if len(figures) == 1:
        left = HALF_WIDTH + _BEFORE_A_CAPTION
        caption = _caption(figures[0], numbers, FULL_WIDTH - left)
        return side_by_side([(0, 0, _picture(figures[0], HALF_WIDTH, room)), (left, 4, caption)], above=5.0)
    pitch, boxes = (FULL_WIDTH + _BETWEEN_FIGURES) / len(figures), []
    for place, figure in enumerate(figures):
        caption = _caption(figure, numbers, pitch - _BETWEEN_FIGURES)
        picture = _picture(figure, pitch - _BETWEEN_FIGURES, max(room - _ABOVE_A_CAPTION - caption.height, room / 4))
        boxes += [(place * pitch, 0.0, picture), (place * pitch, picture.height + _ABOVE_A_CAPTION, caption)]
    return side_by_side(boxes, above=5.0)


def _caption(figure: Figure, numbers: text.Numbers, width: float) -> Box:
    lines = Sheet()
    for line in text.caption(figure, numbers, 0.0, width):
        lines.add(line)
    return Box(height=lines.height, content=lines.content)
