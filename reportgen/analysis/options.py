"""The options of the analysis, held against the study before any work is done."""

from dataclasses import replace

from reportgen.analysis.align.grid import suits_linear_grid
from reportgen.errors import ReportgenError, closest_names
from reportgen.model.records import Records
from reportgen.settings import Settings, flag


def with_displayed_focus(records: Records, settings: Settings) -> Settings:
    """`--focus` may call an algorithm by its logged name, which `--names` has replaced."""
    if settings.focus and settings.focus not in records.algorithms:
        return replace(settings, focus=settings.names.get(settings.focus, settings.focus))
    return settings


def with_default_grid(records: Records) -> Records:
    """A grid that nobody chose is logarithmic, unless the logs suit a linear one."""
    if records.settings.grid is None and suits_linear_grid(records):
        return replace(records, settings=replace(records.settings, grid="linear"))
    return records


def each_metric(records: Records, settings: Settings) -> list[Records]:
    """Each metric's records, with those of `settings` that are about it, checked."""
    settings = with_displayed_focus(records, settings)
    further = [
        with_default_grid(replace(each, settings=_of_further(each, records, settings))) for each in records.further
    ]
    metrics = [records if settings == records.settings else replace(records, settings=settings), *further]
    for each in metrics:
        check_options(each, each.settings)
    return metrics


def _of_further(records: Records, main: Records, settings: Settings) -> Settings:
    """Options that give a value are about the main metric, and those that give an effort about its axis."""
    settings = replace(settings, fail_on_regression=False)
    if not records.on_further_axis:
        is_relative = records.design.has_values and (settings.margin or "").endswith("%")
        margin = settings.margin if is_relative else None
        settings = replace(settings, target=None, within=(), optima=None, reference=None, scores=None, margin=margin)
    if records.design.has_effort_axis and records.design.effort_name == main.design.effort_name:
        return settings
    return replace(settings, budget=None, at=(), grid=None)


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
