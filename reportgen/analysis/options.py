"""The options of the analysis, held against the study before any work is done."""

from dataclasses import replace

from reportgen.errors import ReportgenError, closest_names
from reportgen.model.records import Records
from reportgen.settings import Settings, flag


def with_displayed_focus(records: Records, settings: Settings) -> Settings:
    """`--focus` may call an algorithm by its logged name, which `--names` has replaced."""
    if settings.focus and settings.focus not in records.algorithms:
        return replace(settings, focus=settings.names.get(settings.focus, settings.focus))
    return settings


def check_options(records: Records, settings: Settings) -> None:
    """Refuse options that this study cannot honour."""
    design = records.design
    if settings.fail_on_regression and not records.baseline:
        raise ReportgenError(
            "--fail-on-regression has nothing to compare with.", "Name an earlier report with --baseline."
        )
    if settings.focus is not None and settings.focus not in records.algorithms:
        problem = f"--focus: no algorithm is called '{settings.focus}'."
        raise ReportgenError(problem, closest_names(settings.focus, records.algorithms))
    for name in ("at", "budget") if not design.has_effort_axis else ():
        if getattr(settings, name):
            problem = f"{flag(name)} needs an effort axis, and these logs hold one final value for each run."
            raise ReportgenError(problem, f"Drop {flag(name)}.")
    for name in () if design.has_values else ("target", "within", "optima", "margin", "reference"):
        if getattr(settings, name) not in (None, ()):
            problem = f"{flag(name)} needs values, and these logs only say which runs were solved."
            raise ReportgenError(problem, f"Name the column of values with --value, or drop {flag(name)}.")
