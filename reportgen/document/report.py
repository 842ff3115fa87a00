"""One report's content, made once and shared by all its output formats."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property

import pandas as pd

from reportgen.document.context import Context
from reportgen.document.front.findings import findings
from reportgen.document.front.several_metrics import scorecard_findings
from reportgen.document.further_metrics import joined_section, part_of_metric
from reportgen.document.gate.figures import change_figure
from reportgen.document.gate.findings import change_findings
from reportgen.document.gate.rows import Row, change_rows
from reportgen.document.hints import report_hints
from reportgen.document.lost_runs import with_caveat
from reportgen.document.parts import Figure, Part, Section, Sentence
from reportgen.document.sections import experiment
from reportgen.document.sections.appendix import Appendix, selection_hints
from reportgen.document.sections.best_known import best_known_section
from reportgen.document.sections.changes import before_and_now_section, changes_section
from reportgen.document.sections.checklist import checklist_section
from reportgen.document.sections.first_page import findings_section
from reportgen.document.sections.methods import methods_paragraphs, methods_section
from reportgen.document.sections.negative import negative_section
from reportgen.document.sections.overall import overall_section
from reportgen.document.sections.planning import planning_section
from reportgen.document.sections.problems.pages import page_jobs, problem_page, problems_section
from reportgen.document.sections.reference import reference_section
from reportgen.document.sections.scorecard import comparison_parts, scorecard_section
from reportgen.document.sections.sizes import sizes_section
from reportgen.document.sections.targets import targets_section
from reportgen.document.sections.tuning import tuning_section
from reportgen.document.short_names import ShortNames, short_names
from reportgen.document.tables import TABLES, TABLES_ACROSS_METRICS, with_metric_column
from reportgen.tasks import Tasks

_OPENING = ("findings", "changes", "before-and-now", "metrics")
_RESULTS = ("overall", "sizes", "best-known")
_DETAILS = ("tuning", "reference", "problems")
_CLOSING = ("tables", "methods")
PRESETS = {
    "supplement": (
        *_OPENING,
        "experiment",
        *_RESULTS,
        "targets",
        *_DETAILS,
        "negative",
        "planning",
        "checklist",
        *_CLOSING,
    ),
    "release": (*_OPENING, *_RESULTS, "targets", "negative", "experiment", *_DETAILS, *_CLOSING),
    "weekly": (
        "changes",
        "findings",
        "before-and-now",
        "metrics",
        "negative",
        "experiment",
        *_RESULTS,
        *_DETAILS,
        *_CLOSING,
    ),
}
# The sections whose figures may leave out runs without a result.
_WITH_CAVEAT = ("changes", "overall", "sizes", "best-known", "targets", "tuning", "reference", "planning")
_OF_EACH_METRIC = ("overall", "sizes", "best-known", "targets", "tuning", "reference", "negative")
_MOST_PAIRS_TO_SEND = 500  # The results of more take about as long to send to a worker as to draw.


@dataclass(frozen=True)
class Report:
    context: Context
    tasks: Tasks

    @cached_property
    def metrics(self) -> tuple["Report", ...]:
        """This report, and one for each further metric."""
        return (self, *(Report(context, self.tasks) for context in self.context.metrics[1:]))

    @cached_property
    def own_tables(self) -> dict[str, pd.DataFrame]:
        """The rows of this metric alone."""
        return {name: table(self.context) for name, table in TABLES.items()}

    @cached_property
    def tables(self) -> dict[str, pd.DataFrame]:
        of_metrics = {
            name: with_metric_column({each.context.label: each.own_tables[name] for each in self.metrics})
            for name in TABLES
        }
        return of_metrics | {name: table(self.context) for name, table in TABLES_ACROSS_METRICS.items()}

    @cached_property
    def own_appendix(self) -> Appendix:
        return Appendix(self.context, self.own_tables)

    @cached_property
    def short_names(self) -> ShortNames:
        return short_names(self.context)

    @cached_property
    def own_findings(self) -> list[Sentence]:
        return findings(self.context)

    @cached_property
    def findings(self) -> list[Sentence]:
        scorecard = self.context.analysis.scorecard
        return scorecard_findings(scorecard, self.context) if scorecard else self.own_findings

    @cached_property
    def change_rows(self) -> tuple[list[Row], list[Row]]:
        return change_rows(self.context)

    @cached_property
    def changes(self) -> list[Sentence]:
        return change_findings(self.context, self.change_rows[0])

    @cached_property
    def hints(self) -> list[str]:
        on_rows = selection_hints(self.context, self.own_tables, len(self.metrics))
        return [*report_hints(self.context, [*self.changes, *self.findings]), *on_rows]

    @cached_property
    def change_figures(self) -> list[Figure]:
        return [change_figure(row) for row in self.change_rows[0]]

    @cached_property
    def methods(self) -> list[str]:
        return methods_paragraphs(self.context)

    @cached_property
    def pages(self) -> list[Part]:
        jobs = page_jobs(self.context)
        if any(len(job.problem.pairs) > _MOST_PAIRS_TO_SEND for job in jobs):
            return list(self.tasks.progress(map(problem_page, jobs), len(jobs), "Drawing"))
        expected_seconds = sum(0.006 + len(job.problem.pairs) * 1e-4 for job in jobs)
        return self.tasks.map(problem_page, jobs, "Drawing", expected_seconds)

    @cached_property
    def body(self) -> dict[str, Section]:
        """The preset's sections that are the same in every medium."""
        names = [name for name in PRESETS[self.context.settings.preset] if name in SECTIONS]
        return {name: section for name in names if (section := self.section(name))}

    def section(self, name: str) -> Section | None:
        def own(report: Report) -> Section | None:
            section = SECTIONS[name](report)
            return with_caveat(section, report.context) if section and name in _WITH_CAVEAT else section

        if name in _OF_EACH_METRIC:
            return joined_section(name, [(each.context, own(each)) for each in self.metrics])
        return own(self)

    def sections(self, medium: str) -> dict[str, Section]:
        """All sections in order, for "html" or "pdf"."""
        sections = self.body | {"tables": self._appendix(medium)}
        return {name: sections[name] for name in PRESETS[self.context.settings.preset] if name in sections}

    def _appendix(self, medium: str) -> Section:
        """The metrics have equal shares of the rows that are printed, and one key to the tests."""
        own = [(each.context, each.own_appendix.section(medium, len(self.metrics))) for each in self.metrics]
        if len(own) == 1:
            return own[0][1]
        key = [item for _, section in own for item in section.parts[0].items]
        selections = [f"For {context.label}: {section.parts[0].paragraphs[0]}" for context, section in own]
        if len({section.parts[0].paragraphs[0] for _, section in own}) == 1:
            selections = [own[0][1].parts[0].paragraphs[0]]
        parts = [part_of_metric(part, context) for context, section in own for part in section.parts[1:]]
        return Section(own[0][1].title, [Part(paragraphs=selections, items=list(dict.fromkeys(key))), *parts])


def _first_page_figures(report: Report) -> list[Figure]:
    """With a single problem, its large figure moves to the first page."""
    if len(report.context.places) != 1:
        return []
    return [figure for figure in report.pages[0].plates if figure.name.endswith("-comparison")]


def _findings(report: Report) -> Section:
    if scorecard := report.context.analysis.scorecard:
        section = scorecard_section(scorecard, report.findings, report.context)
    else:
        section = findings_section(report.context, report.findings, _first_page_figures(report))
    if report.context.settings.preset == "weekly":  # It opens with the changes.
        return section
    changes = [replace(each, label="Changes") for each in report.changes if each.anchor == "changes"]
    return replace(section, parts=[*([Part(items=changes)] if changes else []), *section.parts])


def _metrics(report: Report) -> Section | None:
    """Each metric's own first page."""
    if not (scorecard := report.context.analysis.scorecard):
        return None
    parts = [
        part_of_metric(part, each.context, opens_section=not place)
        for each in report.metrics
        for place, part in enumerate(findings_section(each.context, each.own_findings, _first_page_figures(each)).parts)
    ]
    return Section("Metric by metric", [*comparison_parts(scorecard, report.context), *parts])


def _problems(report: Report) -> Section:
    """A single problem's page leaves out what the first page has taken from it."""
    moved = {figure.name for figure in _first_page_figures(report)}
    if not moved:
        return problems_section(report.context, report.pages)
    page = report.pages[0]
    figures = [figure for figure in page.plates if figure.name not in moved]
    return problems_section(report.context, [replace(page, plates=figures)])


SECTIONS: dict[str, Callable[[Report], Section | None]] = {
    "findings": _findings,
    "metrics": _metrics,
    "experiment": lambda report: experiment.experiment_section(report.context),
    "changes": lambda report: changes_section(report.context, report.changes, report.change_rows[0]),
    "before-and-now": lambda report: before_and_now_section(report.change_figures),
    "overall": lambda report: overall_section(report.context),
    "sizes": lambda report: sizes_section(report.context),
    "best-known": lambda report: best_known_section(report.context),
    "targets": lambda report: targets_section(report.context),
    "tuning": lambda report: tuning_section(report.context),
    "reference": lambda report: reference_section(report.context),
    "problems": _problems,
    "planning": lambda report: planning_section(report.context),
    "checklist": lambda report: checklist_section(report.context),
    "negative": lambda report: negative_section(report.context),
    "methods": lambda report: methods_section(report.context, report.methods),
}
