"""The report as LaTeX: fragments for a paper, and a document that uses them all."""

import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any, TypeVar

from reportgen.document.parts import Figure, Part, Section, Table
from reportgen.document.report import Report
from reportgen.document.sections import experiment
from reportgen.writers.templating import fill_template
from reportgen.writers.tex import results as tex_results
from reportgen.writers.tex.cells import results
from reportgen.writers.tex.figures import figure_source, picture
from reportgen.writers.tex.macros import headline, look_ups
from reportgen.writers.tex.tables import table_source
from reportgen.writers.tex.text import Tex, prose

Piece = TypeVar("Piece", Figure, Table)

_SECONDS_A_FIGURE = 0.025
# Jinja's own delimiters are everyday LaTeX.
_SYNTAX = {
    "block_start_string": "<%",
    "block_end_string": "%>",
    "variable_start_string": "<<",
    "variable_end_string": ">>",
    "comment_start_string": "<#",
    "comment_end_string": "#>",
}


def tex_files(report: Report, data: Mapping[str, bytes]) -> dict[str, bytes]:
    context, sections = report.context, _with_file_names(report.body)
    parts = [part for section in sections.values() for part in section.parts]
    plates = [plate for part in parts for plate in part.plates]
    found = results(context)
    values = {
        **experiment.heading(context),
        "settings": context.settings,
        "sections": sections,
        "findings": report.findings,
        "methods": report.methods,
        "numbers": headline(context, found),
    }

    def filled(template: str, **more: Any) -> str:
        return fill_template(template, context.settings, values | more, finalize=prose, **_SYNTAX)

    sources = {
        "main": filled("main.tex"),
        "macros": filled("macros.tex", look_ups=look_ups(context, found)),
        "findings": filled("text.tex", part=Part(items=report.findings)),
        "methods": filled("text.tex", part=Part(paragraphs=report.methods)),
        f"tables/{tex_results.NAME}": tex_results.results_source(found, context),
    }
    sources |= {f"sections/{name}": filled("section.tex", name=name, section=each) for name, each in sections.items()}
    sources |= {f"tables/{table.name}": table_source(table) for part in parts for table in part.tables}
    sources |= {f"figures/{plate.name}": figure_source(plate) for plate in plates}
    panels = [plate.panel for plate in plates]
    pictures = report.tasks.map(picture, panels, "Painting", _SECONDS_A_FIGURE * len(panels))
    files = {f"tex/{name}.tex": source.encode() for name, source in sources.items()}
    return files | {f"tex/figures/{plate.name}.pdf": content for plate, content in zip(plates, pictures, strict=True)}


def _with_file_names(sections: Mapping[str, Section]) -> dict[str, Section]:
    """The sections, with every name fit for a file and a label, and none used twice."""
    taken = {("Table", tex_results.NAME)}

    def free(kind: str, name: str) -> Tex:
        stem = candidate = re.sub("[^a-z0-9]+", "-", name.lower())[:60].strip("-") or "unnamed"
        copy = 1
        while (kind, candidate) in taken:
            copy += 1
            candidate = f"{stem}-{copy}"
        taken.add((kind, candidate))
        return Tex(candidate)

    def renamed(piece: Piece, part: Part) -> Piece:
        # A float leaves its heading behind, so its caption has to name the problem.
        problem = f"{part.heading}: " if part.heading and part.anchor.startswith("problem-") else ""
        return replace(piece, name=free(type(piece).__name__, piece.name), title=problem + piece.title)

    def filed(part: Part) -> Part:
        plates, tables = [renamed(each, part) for each in part.plates], [renamed(each, part) for each in part.tables]
        return replace(part, plates=plates, tables=tables)

    return {free("Section", name): replace(each, parts=[*map(filed, each.parts)]) for name, each in sections.items()}
