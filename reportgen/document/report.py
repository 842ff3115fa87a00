"""One report's content, made once and shared by all its output formats."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import pandas as pd

from reportgen.document.context import Context
from reportgen.document.findings import findings
from reportgen.document.lost_runs import with_caveat
from reportgen.document.parts import Figure, Part, Section, Sentence
from reportgen.document.sections import experiment
from reportgen.document.sections.appendix import appendix_section
from reportgen.document.sections.changes import change_findings, changes_section
from reportgen.document.sections.checklist import checklist_section
from reportgen.document.sections.first_page import findings_section
from reportgen.document.sections.methods import methods_paragraphs, methods_section
from reportgen.document.sections.negative import negative_section
from reportgen.document.sections.overall import overall_section
from reportgen.document.sections.planning import planning_section
from reportgen.document.sections.problem_pages import page_jobs, problem_page, problems_section
from reportgen.document.sections.reference import reference_section
from reportgen.document.sections.sizes import sizes_section
from reportgen.document.sections.targets import targets_section
from reportgen.document.sections.tuning import tuning_section
from reportgen.document.tables import TABLES
from reportgen.tasks import Tasks

PRESETS = {
    "supplement": (
        *("findings", "changes", "experiment", "overall", "sizes", "targets", "tuning", "reference"),
        *("problems", "negative", "planning", "checklist", "tables", "methods"),
    ),
    "release": (
        *("findings", "changes", "overall", "sizes", "targets", "negative", "experiment", "tuning", "reference"),
        *("problems", "tables", "methods"),
    ),
    "weekly": (
        *("changes", "findings", "negative", "experiment", "overall", "sizes", "tuning", "reference"),
        *("problems", "tables", "methods"),
    ),
}
_AVERAGES = ("changes", "overall", "sizes", "targets", "tuning", "reference", "planning")


@dataclass(frozen=True)
class Report:
    context: Context
    tasks: Tasks

    @cached_property
    def tables(self) -> dict[str, pd.DataFrame]:
        return {name: table(self.context) for name, table in TABLES.items()}

    @cached_property
    def findings(self) -> list[Sentence]:
        return findings(self.context)

    @cached_property
    def changes(self) -> list[Sentence]:
        return list(change_findings(self.context))

    @cached_property
    def methods(self) -> list[str]:
        return methods_paragraphs(self.context)

    @cached_property
    def pages(self) -> list[Part]:
        jobs = page_jobs(self.context)
        expected_seconds = sum(0.01 + len(job.pairs) * 1e-4 for job in jobs)
        return self.tasks.map(problem_page, jobs, "Drawing", expected_seconds)

    @cached_property
    def body(self) -> dict[str, Section]:
        """The preset's sections that are the same in every medium."""
        sections = {}
        for name in PRESETS[self.context.settings.preset]:
            if name in SECTIONS and (section := SECTIONS[name](self)):
                sections[name] = with_caveat(section, self.context) if name in _AVERAGES else section
        return sections

    def sections(self, medium: str) -> dict[str, Section]:
        """All sections in order, for "html" or "pdf"."""
        sections = self.body | {"tables": appendix_section(self.context, self.tables, medium)}
        return {name: sections[name] for name in PRESETS[self.context.settings.preset] if name in sections}


def _first_page_figures(report: Report) -> list[Figure]:
    """With a single problem, two of its figures move to the first page."""
    if len(report.context.places) != 1:
        return []
    has_axis = report.context.words.has_axis
    wanted = ("convergence", "success", "p-values") if has_axis else ("boxes", "feasibility", "ecdf")
    return [figure for name in wanted for figure in report.pages[0].plates if figure.name.endswith(name)][:2]


def _findings(report: Report) -> Section:
    sentences = report.findings
    if report.changes and report.context.settings.preset != "weekly":  # A weekly report opens with the changes.
        sentences = [replace(report.changes[0], anchor="changes"), *sentences]
    return findings_section(report.context, sentences, _first_page_figures(report))


def _problems(report: Report) -> Section:
    """A single problem's page leaves out what the first page has taken from it."""
    moved = {figure.name for figure in _first_page_figures(report)}
    if not moved:
        return problems_section(report.context, report.pages)
    page, said = report.pages[0], {sentence.text for sentence in report.findings}
    items = [item for item in page.items if item.text not in said]
    figures = [figure for figure in page.plates if figure.name not in moved]
    return problems_section(report.context, [replace(page, items=items, plates=figures)])


SECTIONS: dict[str, Callable[[Report], Section | None]] = {
    "findings": _findings,
    "experiment": lambda report: experiment.experiment_section(report.context),
    "changes": lambda report: changes_section(report.context, report.changes),
    "overall": lambda report: overall_section(report.context),
    "sizes": lambda report: sizes_section(report.context),
    "targets": lambda report: targets_section(report.context),
    "tuning": lambda report: tuning_section(report.context),
    "reference": lambda report: reference_section(report.context),
    "problems": _problems,
    "planning": lambda report: planning_section(report.context),
    "checklist": lambda report: checklist_section(report.context),
    "negative": lambda report: negative_section(report.context),
    "methods": lambda report: methods_section(report.context, report.methods),
}
