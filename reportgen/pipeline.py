"""The three stages of a report, in order."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

from reportgen import store
from reportgen.analysis.gather import check_options, gathered
from reportgen.analysis.pairs import pairs_of
from reportgen.analysis.problem import expected_seconds, problem_result
from reportgen.analysis.verdicts import decided, family_of, hidden_by_draws
from reportgen.errors import ReportgenError
from reportgen.model.analysis import Analysis
from reportgen.model.records import Records
from reportgen.readers.annotate import annotated
from reportgen.readers.load import reading, records_of
from reportgen.render.context import Context
from reportgen.render.methods import library_versions
from reportgen.render.pdf import missing_pango
from reportgen.render.report import Report
from reportgen.render.writers import WRITERS, report_files
from reportgen.settings import OPTIONS, Settings, flag
from reportgen.tasks import Tasks

_ANNOTATIONS = {"names", "groups", "optima", "reference", "scores"}


def load(inputs: Sequence[str] | pd.DataFrame, options: Mapping[str, Any]) -> Records:
    """Logs, or one stored report, as `Records` that carry their settings."""
    settings = Settings().updated(options)
    if isinstance(inputs, pd.DataFrame) or len(inputs) != 1 or not store.manifest_of(Path(inputs[0])):
        return records_of(reading(inputs, settings), settings)
    records = store.stored_records(Path(inputs[0]))
    for name in sorted(settings.stored().keys() - _ANNOTATIONS):
        if OPTIONS[name].stage == "load" and getattr(settings, name) != getattr(records.settings, name):
            problem = f"A stored report's logs are read already, so {flag(name)} cannot change them."
            raise ReportgenError(problem, "Build from the logs themselves.", inputs[0])
    kept = replace(records.settings, templates=None)
    return replace(annotated(records, settings), settings=kept.updated(options))


def analyze(records: Records, settings: Settings, tasks: Tasks) -> Analysis:
    if settings.focus in settings.names and settings.focus not in records.algorithms:
        settings = replace(settings, focus=settings.names[settings.focus])
    check_options(records, settings)
    traces = list(records.traces())
    results = tasks.map(
        partial(problem_result, settings=settings), traces, "Testing", expected_seconds(records, settings)
    )
    family = family_of(results, settings.alpha)
    if hidden := [i for i, result in enumerate(results) if hidden_by_draws(result, family.threshold)]:
        thorough = partial(problem_result, settings=settings, thorough=True)
        for i, result in zip(hidden, tasks.map(thorough, [traces[i] for i in hidden], "Enumerating", 0), strict=True):
            results[i] = result
        family = family_of(results, settings.alpha)
    results = [decided(result, family.threshold) for result in results]
    return gathered(records, settings, results, [pairs_of(result) for result in results], family)


def formats_to_write(settings: Settings) -> tuple[str, ...]:
    """The formats asked for. Without Pango the default falls back to HTML, and asking for a PDF is an error."""
    formats = tuple(name for name in WRITERS if name in (settings.format or ("html", "pdf")))
    if "pdf" not in formats or not (install := missing_pango()):
        return formats
    if settings.format:
        raise ReportgenError("A PDF needs the system library Pango.", f"Install it with: {install}")
    logging.getLogger("reportgen").warning("No PDF is written, since Pango is missing. Install it with: %s", install)
    return ("html",)


def render(analysis: Analysis, settings: Settings, folder: Path, formats: Sequence[str], tasks: Tasks) -> Report:
    report = Report(Context(analysis, settings), tasks)
    provenance = {
        "libraries": library_versions(),
        "formats": formats,
        "settings": settings.stored(),
        "inputs": [asdict(item) for item in analysis.records.inputs],
    }
    store.write_report(folder, report_files(report, formats) | store.record_files(analysis.records), provenance)
    return report
