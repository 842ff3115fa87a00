"""The report as LaTeX: fragments for a paper, and a document that uses them all."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, TypeVar

from reportgen.document.further_figures import further_figures
from reportgen.document.parts import Figure, Part, Section, Table, Topic
from reportgen.document.report import Report
from reportgen.document.sections import experiment
from reportgen.document.sections.problems.pages import figures_for_a_paper
from reportgen.writers.lasting_names import lasting_names, topic_of
from reportgen.writers.requested import RequestedFiles, RequestedPicture
from reportgen.writers.templating import fill_template
from reportgen.writers.tex.cells import result_cells
from reportgen.writers.tex.figures import figure_source, picture, requested_figure_source
from reportgen.writers.tex.macros import headline_numbers, look_ups
from reportgen.writers.tex.prefix import defined_names, refuse_taken_prefix, report_mark, with_prefix
from reportgen.writers.tex.references import bibtex_source, printed_list, with_citations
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
    prefix = report.context.settings.tex_prefix
    refuse_taken_prefix(prefix)
    own_pictures = _requested_pictures(requested)
    own_tables = {each.name: each.tex_table for each in requested if each.tex_table}
    sections, figures = _with_lasting_names(report, list(own_pictures), list(own_tables))

    panels = [figure.panel for figure in figures]
    painted = report.tasks.map(picture, panels, "Painting", _SECONDS_A_FIGURE * len(panels))
    pictures = {figure.name: each for figure, each in zip(figures, painted, strict=True)}

    with_narrow_page = [name for name, each in pictures.items() if each.has_narrow_page]
    with_narrow_page += [name for name, each in own_pictures.items() if each.has_narrow_page]
    documents, fragments = _sources(report, sections, with_narrow_page)
    fragments |= {f"figures/{figure.name}": figure_source(figure) for figure in figures}
    fragments |= {f"figures/{name}": requested_figure_source(name, each) for name, each in own_pictures.items()}
    fragments |= {f"tables/{name}": source for name, source in own_tables.items()}
    mark = report_mark(report.context)
    sources = documents | {name: f"\\rgPartOf{{{mark}}}%\n{source}" for name, source in fragments.items()}
    sources = {name: with_prefix(source, prefix) for name, source in sources.items()}

    files = {f"tex/{name}.tex": source.encode() for name, source in sources.items()}
    files["tex/references.bib"] = bibtex_source().encode()
    files |= {f"tex/figures/{name}.pdf": each.pdf for name, each in pictures.items()}
    return files | {f"tex/figures/{name}.pdf": each.pdf for name, each in own_pictures.items()}


def _sources(
    report: Report, sections: Mapping[str, Section], with_narrow_page: Sequence[str]
) -> tuple[dict[str, str], dict[str, str]]:
    """The two files that are read first, and the fragments of text and tables."""
    context = report.context
    problem_results = result_cells(context)
    methods, cited = with_citations(report.methods)
    values = {
        **experiment.heading(context),
        "settings": context.settings,
        "prefix": Tex(context.settings.tex_prefix),
        "sections": sections,
        "findings": report.findings,
        "methods": report.methods,
        "numbers": headline_numbers(context, problem_results),
    }

    def fill(template: str, **more: Any) -> str:
        return fill_template(template, context.settings, values | more, finalize=prose, **_SYNTAX)

    macros = fill("macros.tex", look_ups=look_ups(context, problem_results, with_narrow_page))
    opening = fill("opening.tex", mark=report_mark(context), defined_names=defined_names(macros))
    documents = {"main": fill("main.tex", references=printed_list(cited)), "macros": opening + macros}
    fragments = {
        "findings": fill("text.tex", part=Part(items=report.findings)),
        "methods": fill("text.tex", part=Part(paragraphs=methods)),
    }
    for name, section in sections.items():
        fragments[f"sections/{name}"] = fill("section.tex", name=name, section=section)
        fragments |= {f"tables/{table.name}": table_source(table) for part in section.parts for table in part.tables}
    return documents, fragments


def _requested_pictures(requested: Sequence[RequestedFiles]) -> dict[str, RequestedPicture]:
    """Of blocks whose files differ only in their ending, the one that writes a PDF, or else the first."""
    pictures: dict[str, RequestedPicture] = {}
    for each in requested:
        if each.picture and (each.name not in pictures or f"{each.name}.pdf" in each.files):
            pictures[each.name] = each.picture
    return pictures


def _with_lasting_names(
    report: Report, taken_by_figures: Sequence[str], taken_by_tables: Sequence[str]
) -> tuple[dict[str, Section], list[Figure]]:
    """The sections and all figures, under the names of their files and labels."""
    context = report.context
    parts = [part for section in report.body.values() for part in section.parts]
    # A plot that a page shows small, or within its large figure, is also there to stand alone in a paper.
    every_figure = [*(figure for part in parts for figure in part.plates), *figures_for_a_paper(context)]
    every_figure += [make() for make in further_figures(context).values()]
    figures = {topic_of(figure): figure for figure in every_figure}
    figure_names = lasting_names(figures, context, taken_by_figures)
    table_names = lasting_names((topic_of(table) for part in parts for table in part.tables), context, taken_by_tables)

    def renamed(piece: Piece, names: Mapping[Topic, str]) -> Piece:
        return replace(piece, name=Tex(names[topic_of(piece)]))

    def with_renamed_pieces(part: Part) -> Part:
        distinct = {topic_of(figure): figure for figure in part.plates}
        plates = [renamed(figure, figure_names) for figure in distinct.values()]
        return replace(part, plates=plates, tables=[renamed(table, table_names) for table in part.tables])

    sections: dict[str, Section] = {
        Tex(name): replace(each, parts=[*map(with_renamed_pieces, each.parts)]) for name, each in report.body.items()
    }
    return sections, [renamed(figure, figure_names) for figure in figures.values()]
