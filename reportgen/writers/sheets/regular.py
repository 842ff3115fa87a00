"""Which parts of a report we lay out, as sheets."""

from collections.abc import Mapping

from reportgen.document.numbering import number_everything
from reportgen.document.parts import Part, Section
from reportgen.document.sections.problems.fitting import PAGE_HEIGHT, SELECTION
from reportgen.figures.painters.pages import can_be_painted
from reportgen.figures.style import Style
from reportgen.writers.sheets.boxes import Sheet, fill_sheets
from reportgen.writers.sheets.full_tables import full_table_boxes
from reportgen.writers.sheets.problem import problem_boxes

_TITLE = 24.0  # A section's heading at the top of a page.


def regular_sheets(
    sections: Mapping[str, Section], style: Style, paper: str, long_appendix: bool
) -> dict[str, list[Sheet]]:
    """The sheets of each problem's page by its anchor, and those of the section "tables"."""
    numbers, room, sheets = number_everything(sections), PAGE_HEIGHT[paper], {}
    parts = sections["problems"].parts
    pages = [part for part in parts if part.lead]
    for part in filter(_is_regular, pages if len(pages) > 1 else ()):
        taken = 0.0
        if part is pages[0]:
            taken = _TITLE + (SELECTION if part is not parts[0] else 0.0)
        boxes = problem_boxes(part, numbers, style, room - taken)
        own = sheets[part.anchor] = fill_sheets(boxes, room - taken, room)
        own[0].bookmark = f"{numbers[part.anchor].number} {part.heading}"
        if part is pages[0]:
            own[0].above = 0.0
    if long_appendix:
        sheets["tables"] = fill_sheets(full_table_boxes(sections["tables"], numbers), room - _TITLE, room)
    return {name: own for name, own in sheets.items() if all(can_be_painted(sheet.content) for sheet in own)}


def _is_regular(page: Part) -> bool:
    """Without a large figure, a page needs a key to its colours, which only the templates make."""
    return not page.plates or any(figure.wide for figure in page.plates)
