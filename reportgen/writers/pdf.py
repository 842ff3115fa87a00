"""The report as a PDF. WeasyPrint sets it; in a large study it leaves room for what we paint far more quickly."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial

from reportgen.document.numbering import with_anchors
from reportgen.document.parts import Part
from reportgen.document.report import Report
from reportgen.figures.painters.pages import Page, can_be_painted
from reportgen.figures.panel import FULL_WIDTH
from reportgen.writers.html import HeldBack, has_long_appendix, page
from reportgen.writers.sheets.regular import regular_sheets, table_sheets
from reportgen.writers.typesetting import import_weasyprint_quietly, typeset

_MANY_FIGURES = 16
_SECONDS_TO_TYPESET = 3.0


def start_pdf(report: Report, attachments: Mapping[str, bytes]) -> Callable[[], bytes]:
    """The typesetting may go on in another process. Calling the result paints the rest, and joins the two."""
    names, settings = report.short_names, report.context.settings
    sections = with_anchors(names.in_sections(report.sections("pdf")))
    if sum(len(part.plates) for section in sections.values() for part in section.parts) < _MANY_FIGURES:
        return lambda: typeset(page(report, "pdf", sections), attachments)[0]

    report.tasks.start(import_weasyprint_quietly, _SECONDS_TO_TYPESET)  # A worker gets ready meanwhile.
    sheets, style = {}, names.in_style(report.context.style)
    if not settings.templates:
        sheets = regular_sheets(sections, style, settings.paper, has_long_appendix(sections))
        sheets |= table_sheets(sections, sheets, style)
    set_parts = [
        part for name, each in sections.items() for part in each.parts if sheets.keys().isdisjoint([name, part.anchor])
    ]
    drawings = {figure.name: figure.drawing for part in set_parts for figure in part.plates}
    drawings = {name: drawing for name, drawing in drawings.items() if can_be_painted(drawing.items)}
    linked = {*_link_targets(set_parts), *sheets}
    html = page(report, "pdf", sections, HeldBack(figures=drawings.keys(), sheets=sheets, linked=linked))
    wait_for_text = report.tasks.start(partial(typeset, html, attachments), _SECONDS_TO_TYPESET)

    def finish() -> bytes:
        from reportgen.figures.painters.pdf import Painting  # These two are slow to import.
        from reportgen.writers.pdf_places import with_places_filled

        placed = {f"place-sheet-{name}-{at}": each for name, own in sheets.items() for at, each in enumerate(own)}
        pages = {f"place-{name}": Page(each.width, each.height, each.items) for name, each in drawings.items()}
        pages |= {name: Page(FULL_WIDTH, sheet.height, sheet.content) for name, sheet in placed.items()}
        painting = Painting(list(pages.values()))
        return with_places_filled(*wait_for_text(), pages, painting, placed)

    return finish


def _link_targets(parts: Sequence[Part]) -> Iterator[str]:
    for part in parts:
        for sentence in (*part.items, *filter(None, (table.see for table in part.tables))):
            yield from sentence.anchors
        for table in part.tables:
            yield from table.links
