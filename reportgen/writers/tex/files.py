"""The report as LaTeX: fragments for a paper, and a document that uses them all."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, TypeVar

from reportgen.document.parts import Figure, Part, Section, Table
from reportgen.document.report import Report
from reportgen.document.sections import experiment
from reportgen.document.sections.problems.pages import figures_for_a_paper
from reportgen.writers.requested import RequestedFiles
from reportgen.writers.templating import fill_template
from reportgen.writers.tex import results as tex_results
from reportgen.writers.tex.cells import result_cells
from reportgen.writers.tex.figures import figure_source, picture
from reportgen.writers.tex.macros import headline_numbers, look_ups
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


def tex_files(report: Report, requested: Sequence[RequestedFiles] = ()) -> dict[str, bytes]:
    context, sections = report.context, _with_file_names(report.body)
    parts = [part for section in sections.values() for part in section.parts]
    # A plot that a page shows small, or within its large figure, is also there to stand alone in a paper.
    by_name = {figure.name: figure for part in parts for figure in part.plates}
    figures = list((by_name | {figure.name: figure for figure in figures_for_a_paper(context)}).values())
    problem_results = result_cells(context)
    values = {
        **experiment.heading(context),
        "settings": context.settings,
        "sections": sections,
        "findings": report.findings,
        "methods": report.methods,
        "numbers": headline_numbers(context, problem_results),
    }

    def fill(template: str, **more: Any) -> str:
        return fill_template(template, context.settings, values | more, finalize=prose, **_SYNTAX)

    sources = {
        "main": fill("main.tex"),
        "macros": fill("macros.tex", look_ups=look_ups(context, problem_results)),
        "findings": fill("text.tex", part=Part(items=report.findings)),
        "methods": fill("text.tex", part=Part(paragraphs=report.methods)),
        f"tables/{tex_results.NAME}": tex_results.results_source(problem_results, context),
    }
    sources |= {f"sections/{name}": fill("section.tex", name=name, section=each) for name, each in sections.items()}
    sources |= {f"tables/{table.name}": table_source(table) for part in parts for table in part.tables}
    sources |= {f"figures/{figure.name}": figure_source(figure) for figure in figures}
    panels = [figure.panel for figure in figures]
    pictures = report.tasks.map(picture, panels, "Painting", _SECONDS_A_FIGURE * len(panels))
    files = {f"tex/{name}.tex": source.encode() for name, source in sources.items()}
    for figure, content in zip(figures, pictures, strict=True):
        files[f"tex/figures/{figure.name}.pdf"] = content
    return files


def _with_file_names(sections: Mapping[str, Section]) -> dict[str, Section]:
    """The sections, with every name fit for a file and a label, and none used twice."""
    taken = {("Table", tex_results.NAME)}

    def unused_name(kind: str, name: str) -> Tex:
        stem = candidate = re.sub("[^a-z0-9]+", "-", name.lower())[:60].strip("-") or "unnamed"
        copy = 1
        while (kind, candidate) in taken:
            copy += 1
            candidate = f"{stem}-{copy}"
        taken.add((kind, candidate))
        return Tex(candidate)

    def rename(piece: Piece) -> Piece:
        return replace(piece, name=unused_name(type(piece).__name__, piece.name))

    def rename_pieces(part: Part) -> Part:
        return replace(part, plates=list(map(rename, part.plates)), tables=list(map(rename, part.tables)))

    return {
        unused_name("Section", name): replace(each, parts=[*map(rename_pieces, each.parts)])
        for name, each in sections.items()
    }
