"""The options of the analysis, held against the study before any work is done."""

from collections.abc import Sequence
from dataclasses import replace

from reportgen.analysis.align.grid import suits_linear_grid
from reportgen.analysis.baseline.control import can_be_scaled
from reportgen.analysis.baseline.names import new_names
from reportgen.errors import ReportgenError, closest_names
from reportgen.model.records import Records
from reportgen.option_values import is_per_dimension
from reportgen.settings import Settings, flag


def with_displayed_names(records: Records, settings: Settings) -> Settings:
    """`--focus` and `--control` may call an algorithm by its logged name, which `--names` has replaced."""
    names = {"focus": settings.focus, "control": settings.control}
    return settings.with_options(
        {
            option: settings.names.get(name, name)
            for option, name in names.items()
            if name and name not in records.algorithms
        }
    )


def with_default_grid(records: Records) -> Records:
    """A grid that nobody chose is logarithmic, unless the logs suit a linear one."""
    if records.settings.grid is None and suits_linear_grid(records):
        return replace(records, settings=replace(records.settings, grid="linear"))
    return records


def each_metric(records: Records, settings: Settings) -> list[Records]:
    """Each metric's records, with those of `settings` that are about it, checked."""
    settings = with_displayed_names(records, settings)
    further = [
        with_default_grid(replace(each, settings=_of_further(each, records, settings))) for each in records.further
    ]
    metrics = [records if settings == records.settings else replace(records, settings=settings), *further]
    for each in metrics:
        check_options(each, each.settings)
    _check_control(metrics)
    return metrics


def _check_control(metrics: Sequence[Records]) -> None:
    main, control = metrics[0], metrics[0].settings.control
    if control is None:
        return
    if control not in main.algorithms:
        raise ReportgenError(f"--control: no algorithm is called '{control}'.", closest_names(control, main.algorithms))
    if not any(map(can_be_scaled, metrics)):
        problem = "--control needs a metric with one positive amount for each run, such as a time, and there is none."
        raise ReportgenError(problem, "Name such a metric with --value, or drop --control.")
    if main.baseline and control not in (new_names(main).get(name, name) for name in main.baseline.records.algorithms):
        raise ReportgenError(
            f"--control: the baseline has no runs of '{control}'.", "Use a baseline that has, or drop --control."
        )


def _of_further(records: Records, main: Records, settings: Settings) -> Settings:
    """Options that give a value are about the main metric, and those that give an effort about its axis."""
    settings = replace(settings, fail_on_regression=False)
    if not records.on_further_axis:
        is_relative = (settings.margin or "").endswith("%") and (
            records.design.has_values or records.design.has_effort_axis
        )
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
    if without := [problem.name for problem in records.problems if not problem.dimension]:
        for name, effort in ("budget", settings.budget), *(("at", effort) for effort in settings.at):
            if is_per_dimension(effort):
                which = f"'{without[0]}' has" if without[0] else "these logs give"
                problem = f"{flag(name)} {effort} is an effort for each dimension, but {which} no dimension."
                raise ReportgenError(problem, "Name the column of dimensions with --dimension, or give a plain number.")
    for name in () if design.has_values else ("target", "within", "optima", "margin", "reference"):
        if getattr(settings, name) not in (None, ()) and not (name == "margin" and design.has_effort_axis):
            problem = f"{flag(name)} needs values, and these logs only say which runs were solved."
            raise ReportgenError(problem, f"Name the column of values with --value, or drop {flag(name)}.")
