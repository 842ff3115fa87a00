"""Which parts of a report we lay out, as sheets."""

from collections.abc import Container, Iterator, Mapping
from itertools import pairwise

from reportgen.document.numbering import number_everything
from reportgen.document.parts import Part, Section, Table
from reportgen.document.sections.problems.fitting import PAGE_HEIGHT, SELECTION
from reportgen.figures.painters.pages import can_be_painted
from reportgen.figures.style import Style
from reportgen.writers.sheets.boxes import Sheet, fill_sheets
from reportgen.writers.sheets.full_tables import full_table_boxes
from reportgen.writers.sheets.problem import problem_boxes
from reportgen.writers.sheets.table import table_boxes
from reportgen.writers.table_lines import MOST_ROWS_OF_CELLS

_TITLE = 24.0  # A section's heading at the top of a page.
_ROWS_TOGETHER = 3  # The last sheet of a table also takes the one or two that are left over.
_HIGHEST_ROWS = 250.0  # Only WeasyPrint can break a page within a row.
_WITH_OWN_STYLES = ("findings", "metrics", "methods")  # The style sheets set these sections apart.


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
    return _that_can_be_painted(sheets)


def table_sheets(sections: Mapping[str, Section], painted: Container[str], style: Style) -> dict[str, list[Sheet]]:
    """The plain tables outside what is `painted` already, by their anchors.

    The first sheet of each has its headings, and each other a few of its rows. WeasyPrint may break the page between
    two sheets of rows, and then repeats the headings.
    """
    sheets: dict[str, list[Sheet]] = {}
    for name, section in sections.items():
        if name not in (*_WITH_OWN_STYLES, "tables"):
            parts = (part for part in section.parts if part.anchor not in painted and not _is_page(name, part))
            tables = (table for part in parts for table in part.tables if _is_plain(table))
            sheets |= {table.anchor: list(_head_and_rows(table, style)) for table in tables}
    low = {name: own for name, own in sheets.items() if all(sheet.height <= _HIGHEST_ROWS for sheet in own)}
    return _that_can_be_painted(low)


def _is_page(section: str, part: Part) -> bool:
    return section == "problems" and bool(part.lead)


def _is_plain(table: Table) -> bool:
    return 0 < len(table.rows) <= MOST_ROWS_OF_CELLS and not table.groups and table.tally_column is None


def _head_and_rows(table: Table, style: Style) -> Iterator[Sheet]:
    head, *rows = table_boxes(table, style, is_crowded=False)
    starts = range(0, max(len(rows) - _ROWS_TOGETHER, 0) + 1, _ROWS_TOGETHER)
    for boxes in [head], *(rows[start:end] for start, end in pairwise([*starts, len(rows)])):
        sheet = Sheet()
        for box in boxes:
            sheet.add(box)
        yield sheet


def _that_can_be_painted(sheets: Mapping[str, list[Sheet]]) -> dict[str, list[Sheet]]:
    return {name: own for name, own in sheets.items() if all(can_be_painted(sheet.content) for sheet in own)}


def _is_regular(page: Part) -> bool:
    """Without a large figure, a page needs a key to its colours, which only the templates make."""
    return not page.plates or any(figure.wide for figure in page.plates)
