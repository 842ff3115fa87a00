"""The three stages of a report, in order."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import pandas as pd

from reportgen.analysis.across_problems.overall import overall_of
from reportgen.analysis.assemble import assemble_analysis
from reportgen.analysis.baseline.earlier import EarlierReport, with_baseline, with_history
from reportgen.analysis.baseline.gate import changes_since_baseline
from reportgen.analysis.metrics.costs import with_costs_of_whole_runs
from reportgen.analysis.metrics.scorecard import scorecard_of
from reportgen.analysis.options import each_metric, with_default_grid
from reportgen.analysis.sizes.study import sizes_of
from reportgen.analysis.verdicts.procedure import decide_problems
from reportgen.document.context import Context
from reportgen.document.report import Report
from reportgen.document.sections.methods import library_versions
from reportgen.errors import ReportgenError
from reportgen.model.analysis import Analysis
from reportgen.model.changes import Changes
from reportgen.model.records import Records
from reportgen.model.samples import ProblemResult
from reportgen.model.verdicts import Family
from reportgen.packed import records_if_report, report_folder
from reportgen.paper.files import check_blocks, requested_files
from reportgen.readers.discovery.size import holds_at_least
from reportgen.readers.load import load_records, selected_baseline, selected_records
from reportgen.readers.normalise.annotate import annotate_records
from reportgen.readers.vocabulary.quantities import names_cost, names_time
from reportgen.settings import OPTIONS, Settings, flag, last_part
from reportgen.store.folder import write_report
from reportgen.store.records import record_files, stored_records
from reportgen.tasks import Tasks
from reportgen.writers.data import Content
from reportgen.writers.registry import WRITERS, report_files
from reportgen.writers.typesetting import missing_pango, typesetter

_LARGE_LOGS = 50_000_000  # bytes
_ANNOTATIONS = {"names", "groups", "optima", "reference", "scores", "where"}


def prepare_workers(inputs: Sequence[str] | pd.DataFrame, tasks: Tasks) -> None:
    """For large logs, workers start while those are read."""
    if not isinstance(inputs, pd.DataFrame) and holds_at_least(inputs, _LARGE_LOGS):
        tasks.prepare([decide_problems.__module__, Report.__module__])


def load(inputs: Sequence[str] | pd.DataFrame, options: Mapping[str, Any]) -> Records:
    """Logs, or one stored report, as `Records` that carry their settings."""
    settings = Settings().with_options(options)
    records = None if isinstance(inputs, pd.DataFrame) or len(inputs) != 1 else records_if_report(Path(inputs[0]))
    if records is None:
        records = with_costs_of_whole_runs(with_default_grid(load_records(inputs, settings)), names_cost)
        return with_earlier(records, settings)
    for name in sorted(settings.stored_options().keys() - _ANNOTATIONS):
        if OPTIONS[name].stage == "load" and getattr(settings, name) != getattr(records.settings, name):
            problem = f"A stored report's logs are read already, so {flag(name)} cannot change them."
            raise ReportgenError(problem, "Build from the logs themselves.", inputs[0])
    kept = replace(records.settings, templates=None, fail_on_regression=False)
    conditions = [each for each in settings.where if each not in kept.where]
    kept = replace(kept.with_options(options), where=(*kept.where, *conditions))
    records = selected_records(replace(records, settings=kept), conditions)
    return with_earlier(annotate_records(records, settings), settings)


def with_earlier(records: Records, settings: Settings) -> Records:
    """`records` with the runs of any baseline and history that `settings` names."""
    names = [last_part(path) for path in settings.history]

    def earlier(path: str) -> EarlierReport:
        with report_folder(Path(path)) as folder:
            stored, name = stored_records(folder, with_earlier=False), last_part(path)
        name = stored.settings.date or (Path(path).parent.name if names.count(name) > 1 else name)
        return EarlierReport(name=name, path=path, records=stored)

    if settings.baseline:
        records = selected_baseline(with_baseline(records, earlier(settings.baseline)))
    if settings.history:
        scoring = replace(settings, missing=settings.missing or records.settings.missing)
        records = with_history(records, map(earlier, settings.history), scoring)
    return records


def check_requests(records: Records) -> None:
    """A bad block of `[[figures]]` or `[[tables]]` should not cost a whole analysis."""
    if records.settings.figures or records.settings.results_tables:
        check_blocks(each_metric(records, records.settings))


def analyze(records: Records, settings: Settings, tasks: Tasks) -> Analysis:
    metrics = each_metric(records, settings)
    results, family = decide_problems(metrics, tasks)
    changes = changes_since_baseline(metrics, names_cost, tasks)
    analyses = [_analyze_metric(*each, family, metrics, tasks) for each in zip(metrics, results, changes, strict=True)]
    if len(analyses) == 1:
        return analyses[0]
    costs = {each.label for each in metrics if names_cost(each.metric.name)}
    return replace(analyses[0], further=tuple(analyses[1:]), scorecard=scorecard_of(analyses, costs))


def _analyze_metric(
    records: Records,
    results: Sequence[ProblemResult],
    changes: Changes | None,
    family: Family,
    metrics: Sequence[Records],
    tasks: Tasks,
) -> Analysis:
    settings = records.settings
    samples = [result.samples for result in results]
    return assemble_analysis(
        records,
        settings,
        results,
        family=family,
        overall=overall_of(records, results, settings, tasks, len(metrics), names_time(records.metric.name)),
        sizes=sizes_of(records, samples, settings, tasks, names_time=names_time(records.metric.name)),
        changes=changes,
        effort_is_cost=records is metrics[0] and names_cost(records.design.effort_name),
    )


def formats_to_write(settings: Settings) -> tuple[str, ...]:
    """The formats asked for. Without Pango the default falls back to HTML, and asking for a PDF is an error."""
    formats = tuple(name for name in WRITERS if name in (settings.format or ("html", "pdf")))
    if "pdf" not in formats or not (install := missing_pango()):
        return formats
    if settings.format:
        raise ReportgenError("A PDF needs the system library Pango.", f"Install it with: {install}")
    logging.getLogger("reportgen").warning("No PDF is written, since Pango is missing. Install it with: %s", install)
    return ("html",)


def files_of(
    analysis: Analysis, settings: Settings, formats: Sequence[str], tasks: Tasks
) -> tuple[Report, dict[str, Content]]:
    report = Report(Context(analysis, settings), tasks)
    return report, report_files(report, formats, requested_files(report, formats)) | record_files(analysis.records)


def render(analysis: Analysis, settings: Settings, folder: Path, formats: Sequence[str], tasks: Tasks) -> Report:
    report, files = files_of(analysis, settings, formats, tasks)
    provenance = {
        "libraries": library_versions(),
        "typesetter": typesetter() if "pdf" in formats else None,
        "formats": formats,
        "settings": settings.stored_options(),
        "inputs": [asdict(item) for item in analysis.records.inputs],
    }
    write_report(folder, files, provenance)
    return report
