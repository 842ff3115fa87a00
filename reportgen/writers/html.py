"""The report as one page of HTML, for the screen or for WeasyPrint."""

import traceback
from collections.abc import Container, Mapping
from html import escape
from pathlib import Path
from typing import Any

from jinja2 import ChoiceLoader, Environment, FileSystemLoader, PackageLoader, PrefixLoader, StrictUndefined
from markupsafe import Markup

from reportgen.document.parts import Section, Table
from reportgen.document.report import Report
from reportgen.document.sections import experiment
from reportgen.errors import ReportgenError
from reportgen.figures.layout.lettering import distinct_labels
from reportgen.settings import Settings
from reportgen.text.characters import printable

_LINES_A_BLOCK, _LINE_WIDTH = 16, 112
_WIDEST_NAME = 110.0  # points


def _shown(value: Any) -> Any:
    """Control characters in users' text are spelt out; line breaks are only white space."""
    return printable(value.replace("\n", " ")) if type(value) is str and not value.isprintable() else value


def rendered(template: str, settings: Settings, context: dict[str, Any], **options: Any) -> str:
    """A template's output. The user's folder comes first, and reaches the built-in files as `reportgen/NAME`."""
    built_in = PackageLoader("reportgen.templates", "")
    if settings.templates and not Path(settings.templates).is_dir():
        raise ReportgenError("There is no such folder.", "Check --templates.", settings.templates)
    own = [FileSystemLoader(settings.templates)] if settings.templates else []
    if own and not {"custom.css", *built_in.list_templates()} & set(own[0].list_templates()):
        remedy = "Call a stylesheet custom.css, or a template report.html."
        raise ReportgenError("No file in this folder has the name of a template.", remedy, str(settings.templates))
    environment = Environment(
        loader=ChoiceLoader([*own, PrefixLoader({"reportgen": built_in}), built_in]),
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        **options,
    )
    try:
        return environment.get_template(template).render(context)
    except Exception as error:
        frames = traceback.extract_tb(error.__traceback__)
        theirs = [frame for frame in frames if own and Path(frame.filename).is_relative_to(own[0].searchpath[0])]
        if not own or isinstance(error, MemoryError):
            raise
        place = (theirs[-1].filename, theirs[-1].lineno) if theirs else (str(settings.templates), None)
        raise ReportgenError(
            f"The template fails: {error}.", "docs/templates.md lists what it can use.", *place
        ) from None


def table_rows(table: Table) -> Markup:
    """The body of a table. Full tables have 100,000 cells, too many to send through a template one by one."""
    text = "\x02".join("\x01".join(row) for row in table.rows)
    if text.count("\x01") + text.count("\x02") + 1 != len(table.rows) * len(table.columns) or not _plain(text):
        text = "\x02".join("\x01".join(map(printable, row)) for row in table.rows)
    return Markup("<tr><td>" + escape(text, quote=False).replace("\x01", "<td>").replace("\x02", "\n<tr><td>"))


def _plain(text: str) -> bool:
    return text.replace("\x01", "").replace("\x02", "").isprintable()


def table_blocks(table: Table) -> tuple[str, list[Markup], int]:
    """A long table as lines of fixed-width text, which print several times faster: header, blocks, and width."""
    columns = [[name.strip(), *cells] for name, cells in zip(table.columns, zip(*table.rows, strict=True), strict=True)]
    padded, headings = [], distinct_labels([cells[0] for cells in columns], _WIDEST_NAME)
    for place, cells in enumerate(columns):
        if table.is_text(place):
            cells = list(map(printable, distinct_labels(cells, _WIDEST_NAME)))
        else:
            cells[0] = printable(headings[place])
        width = max(map(len, cells))
        padded.append([cell.ljust(width) if table.is_text(place) else cell.rjust(width) for cell in cells])
    spare = _LINE_WIDTH - sum(len(cells[0]) for cells in padded)
    gap = " " * min(max(2, spare // max(1, len(padded) - 1)), 12)
    header, *lines = (gap.join(row).rstrip() for row in zip(*padded, strict=True))
    blocks = [lines[start : start + _LINES_A_BLOCK] for start in range(0, len(lines), _LINES_A_BLOCK)]
    return header, [Markup(escape("\n".join(block), quote=False)) for block in blocks], max(map(len, [header, *lines]))


def page(
    report: Report, medium: str, sections: Mapping[str, Section] | None = None, held_back: Container[str] = ()
) -> str:
    """The figures named in `held_back` get an empty place, whose id is their name."""
    context, sections = report.context, sections or report.sections(medium)
    values = {
        "medium": medium,
        "has_axis": context.words.has_axis,
        **experiment.heading(context),
        "settings": context.settings,
        "sections": sections,
        "findings": report.findings,
        "algorithms": [(printable(name), Markup(context.style.swatch(name))) for name in context.algorithms],
        "legend": [
            (name, Markup(context.style.swatch(name))) for name in context.algorithms if name in context.prominent
        ],
        "problems": [(printable(name), context.anchor(name)) for name in context.places],
        "tables": report.tables,
        "long_appendix": sum(len(table.rows) for part in sections["tables"].parts for table in part.tables) > 300,
        "held_back": held_back,
        "table_rows": table_rows,
        "table_blocks": table_blocks,
    }
    return rendered("report.html", context.settings, values, autoescape=True, finalize=_shown)


def notebook_html(report: Report) -> str:
    values = {**experiment.heading(report.context), "findings": [*report.changes, *report.findings]}
    return rendered("notebook.html", report.context.settings, values, autoescape=True, finalize=_shown)
