"""The report as one page of HTML, for the screen or for WeasyPrint."""

from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from markupsafe import Markup

from reportgen.document.numbering import link_targets, number_everything, with_anchors
from reportgen.document.parts import Figure, Section
from reportgen.document.report import Report
from reportgen.document.sections import experiment
from reportgen.document.short_names import ShortNames
from reportgen.figures.painters.svg import svg
from reportgen.figures.panel import Link
from reportgen.fonts import web_font_url
from reportgen.text.characters import printable
from reportgen.writers.file_names import file_names
from reportgen.writers.html_tables import TableMarkup
from reportgen.writers.page_data import page_data
from reportgen.writers.sheets.boxes import Sheet
from reportgen.writers.table_lines import MOST_ROWS_OF_CELLS, table_lines
from reportgen.writers.table_widths import fit_to_page
from reportgen.writers.templating import fill_template

_LONG_APPENDIX = 300  # rows


def _printable_value(value: Any) -> Any:
    """Control characters in users' text are spelt out; line breaks are only white space."""
    return printable(value.replace("\n", " ")) if type(value) is str and not value.isprintable() else value


def _picture(figure: Figure, anchors: Sequence[str]) -> Markup:
    """A figure's SVG for the screen, where an area that stands for a problem is a link."""
    marks = (mark for panel in (figure.panel, *figure.panel.beside) for mark in panel.marks)
    return Markup(svg(figure.panel, anchors) if any(isinstance(mark, Link) for mark in marks) else figure.svg)


@dataclass(frozen=True, kw_only=True)
class HeldBack:
    """What a PDF's page only leaves room for. Each place has an id that begins with "place-".

    `figures` are names. `sheets` stand for a problem's page or a table, by its anchor, or for the section "tables".
    Of their anchors, the page needs those that it is `linked` to.
    """

    figures: Container[str] = ()
    sheets: Mapping[str, Sequence[Sheet]] = field(default_factory=dict)
    linked: Container[str] = ()


def has_long_appendix(sections: Mapping[str, Section]) -> bool:
    tables = (table for part in sections["tables"].parts for table in part.tables)
    return sum(len(table.rows) * (len(table.groups) or 1) for table in tables) > _LONG_APPENDIX


def page(
    report: Report, medium: str, sections: Mapping[str, Section] | None = None, held_back: HeldBack | None = None
) -> str:
    context, sections = report.context, with_anchors(sections or report.sections(medium))
    numbers, held_back = number_everything(sections), held_back or HeldBack()
    names = report.short_names if medium == "pdf" else ShortNames({})
    tables = TableMarkup(names.in_style(context.style), frozenset(context.places), for_screen=medium == "html")
    values = {
        "medium": medium,
        **names.within(experiment.heading(context)),
        "settings": context.settings,
        "sections": sections,
        "numbers": numbers,
        "link_targets": partial(link_targets, numbers=numbers),
        "findings": names.within(report.findings),
        "algorithms": [(printable(names.of(name)), Markup(context.style.swatch(name))) for name in context.algorithms],
        "legend": [
            (names.of(name), Markup(context.style.swatch(name)))
            for name in context.algorithms
            if name in context.algorithms_in_colour
        ],
        "problems": [(printable(names.of(name)), context.anchor(name)) for name in context.places],
        "tables": report.tables,
        "long_appendix": has_long_appendix(sections),
        "held_back": held_back.figures,
        "painted_sheets": held_back.sheets,
        "linked_anchors": held_back.linked,
        "picture": partial(_picture, anchors=list(map(context.anchor, context.places))),
        "page_data": page_data(context, sections) if medium == "html" else {},
        "table_head": tables.head,
        "table_rows": tables.rows,
        "web_font_url": web_font_url,
        "fit_to_page": fit_to_page,
        "table_lines": table_lines,
        "most_rows_of_cells": MOST_ROWS_OF_CELLS,
        "file_names": file_names(sections, list(context.places)),
    }
    return fill_template("report.html", context.settings, values, autoescape=True, finalize=_printable_value)


def notebook_html(report: Report) -> str:
    values = {**experiment.heading(report.context), "findings": [*report.changes, *report.findings]}
    return fill_template("notebook.html", report.context.settings, values, autoescape=True, finalize=_printable_value)
