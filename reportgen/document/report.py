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
from reportgen.document.sections.targets import targets_section
from reportgen.document.sections.tuning import tuning_section
from reportgen.document.tables import TABLES
from reportgen.tasks import Tasks

PRESETS = {
    "supplement": (
        *("findings", "changes", "experiment", "overall", "targets", "tuning", "reference"),
        *("problems", "negative", "planning", "checklist", "tables", "methods"),
    ),
    "release": (
        *("findings", "changes", "overall", "targets", "negative", "experiment", "tuning", "reference"),
        *("problems", "tables", "methods"),
    ),
    "weekly": (
        *("changes", "findings", "negative", "experiment", "overall", "tuning", "reference"),
        *("problems", "tables", "methods"),
    ),
}
_AVERAGES = ("changes", "overall", "targets", "tuning", "reference", "planning")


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
        return self.tasks.map(problem_page, jobs, "Drawing", sum(0.01 + len(job.pairs) * 1e-4 for job in jobs))

    @cached_property
    def body(self) -> dict[str, Section]:
        """The preset's sections that are the same in every medium."""
        names = PRESETS[self.context.settings.preset]
        sections = {name: section for name in names if name in SECTIONS and (section := SECTIONS[name](self))}
        return sections | {name: with_caveat(sections[name], self.context) for name in _AVERAGES if name in sections}

    def sections(self, medium: str) -> dict[str, Section]:
        """All sections in order, for "html" or "pdf"."""
        found = self.body | {"tables": appendix_section(self.context, self.tables, medium)}
        return {name: found[name] for name in PRESETS[self.context.settings.preset] if name in found}


def _first_plates(report: Report) -> list[Figure]:
    """With a single problem, two of its figures move to the first page."""
    plates = report.pages[0].plates if len(report.context.places) == 1 else ()
    wanted = (
        ("convergence", "success", "p-values") if report.context.words.has_axis else ("boxes", "feasibility", "ecdf")
    )
    return [plate for name in wanted for plate in plates if plate.name.endswith(name)][:2]


def _findings(report: Report) -> Section:
    headline = [replace(sentence, anchor="changes") for sentence in report.changes[:1]]
    sentences = headline * (report.context.settings.preset != "weekly") + report.findings
    return findings_section(report.context, sentences, _first_plates(report))


def _problems(report: Report) -> Section:
    pages = report.pages
    if moved := [plate.name for plate in _first_plates(report)]:
        said = {sentence.text for sentence in report.findings}
        items = [item for item in pages[0].items if item.text not in said]
        pages = [replace(pages[0], items=items, plates=[p for p in pages[0].plates if p.name not in moved])]
    return problems_section(report.context, pages)


SECTIONS: dict[str, Callable[[Report], Section | None]] = {
    "findings": _findings,
    "experiment": lambda report: experiment.experiment_section(report.context),
    "changes": lambda report: changes_section(report.context, report.changes),
    "overall": lambda report: overall_section(report.context),
    "targets": lambda report: targets_section(report.context),
    "tuning": lambda report: tuning_section(report.context),
    "reference": lambda report: reference_section(report.context),
    "problems": _problems,
    "planning": lambda report: planning_section(report.context),
    "checklist": lambda report: checklist_section(report.context),
    "negative": lambda report: negative_section(report.context),
    "methods": lambda report: methods_section(report.context, report.methods),
}
