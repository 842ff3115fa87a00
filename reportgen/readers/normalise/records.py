"""The steps that turn logs into comparable runs."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from reportgen.errors import ReportgenError
from reportgen.model.design import Design, Metric, StudyKind
from reportgen.model.problem import Problem
from reportgen.model.records import COST, Cause, Note, Records, Status
from reportgen.readers.base import Log, Outcome, Request
from reportgen.readers.normalise.audit import column_listing, harmless_roles
from reportgen.readers.normalise.copies import with_copies
from reportgen.readers.normalise.costs import as_cost, judged_by_value, with_costs_of_runs
from reportgen.readers.normalise.direction import stated_directions
from reportgen.readers.normalise.endings import Result, endings_of
from reportgen.readers.normalise.known import with_known_columns
from reportgen.readers.normalise.merge import Merged, common_name, merge
from reportgen.readers.normalise.spellings import spelling_notes
from reportgen.readers.normalise.statuses import check_some_result, efforts_at_cutoff, placeholders, with_statuses
from reportgen.readers.normalise.strata import with_balanced_problems
from reportgen.readers.normalise.units import Units, in_one_unit, with_common_heading_units
from reportgen.readers.normalise.values import compared_values
from reportgen.readers.vocabulary.columns import key
from reportgen.readers.vocabulary.quantities import (
    named_maximize,
    names_cost,
    names_count_of_work,
    names_quality,
    names_time,
    turns_meaning,
)
from reportgen.settings import Settings

MOST_RUNS = 20_000
_RUN_COLUMNS = """algorithm problem run records solved solved_at best_at sampled copy_of status cause feasible_at
    ended_well"""


def normalise(logs: Sequence[Log], request: Request) -> Records:
    settings = request.settings
    _check_pairing(logs, settings)
    logs, notes = with_balanced_problems(logs)
    logs, conversions = with_common_heading_units(logs)
    value_name = common_name(logs, "value")
    effort_name = common_name(logs, "effort")
    study, units = in_one_unit(with_costs_of_runs(merge(logs)), value_name, effort_name)
    _check_size(study.runs)
    if _says_only_solved(study):
        study = _without(study, "value")
        value_name = ""

    has_traces = _has_traces(study) or any(log.exact for log in logs)
    result = _result(value_name, units, has_traces, settings)
    longest_work = _longest_work(study, result)  # Taken before the endings, which blank the values of some runs.
    study, roles = _with_endings(study, logs, value_name, request, result)
    stated, direction_roles = stated_directions(study)
    roles |= units.roles | direction_roles
    roles = {label.name: "value" for label in study.labels if _is_other_metric(label.name, request)} | roles
    problems, known_roles = with_known_columns(_problems(study, logs, longest_work), logs, value_name)
    roles |= known_roles
    roles |= harmless_roles(study, logs, roles, request)
    roles |= {name.removeprefix(COST): "not tested: a described cost" for name in study.runs if name.startswith(COST)}
    if _is_cost(study, value_name, has_traces, request) and (cost := as_cost(study, value_name, has_traces)):
        study, has_traces = cost, False
    elif request.other_metrics and value_name and not has_traces:
        study = judged_by_value(study, stands_unsolved=result == Result.QUALITY)

    metric = Metric(name=value_name, maximize=False, unit=units.common)
    design = Design(kind=_kind(study, has_traces, effort_name), metric=metric, effort_name=effort_name)
    study = _with_successes(study, design, problems, settings)
    if not has_traces:
        _check_one_result(study, logs)
    values = compared_values(study, design, problems, logs, units.of_problems, stated, settings)
    runs = _with_diverged(values.runs, values.value, values.design)
    runs, copy_notes = with_copies(runs, values.effort, values.value, values.design, logs, settings)

    notes += [*conversions, *units.notes, *values.notes, *copy_notes, *spelling_notes(runs["algorithm"].unique())]
    notes += _unused_effort_notes(design)
    notes += [note for log in logs for note in log.notes]
    variants = {variant.name: variant for log in logs for variant in log.variants}
    return Records(
        runs=runs[[*_RUN_COLUMNS.split(), *(name for name in runs if name.startswith(COST))]],
        effort=values.effort,
        value=values.value,
        design=values.design,
        problems=values.problems,
        variants=tuple(variants.values()),
        notes=tuple(sorted(set(notes))),
        columns=column_listing(logs, roles),
        settings=settings,
    )


def _check_pairing(logs: Sequence[Log], settings: Settings) -> None:
    if settings.paired and not all(log.named_runs for log in logs):
        remedy = "Name their column with --run, or drop --paired."
        raise ReportgenError("These logs have no run ids to pair by.", remedy)


def _is_other_metric(heading: str, request: Request) -> bool:
    return key(heading) in map(key, request.other_metrics)


def _is_cost(study: Merged, value: str, has_traces: bool, request: Request) -> bool:
    """Whether the value is what a run used up, which neither its progress nor its success should be judged by."""
    is_beside_success = "solved" in study.columns and not has_traces
    return names_cost(value) and not request.settings.maximize and (bool(request.other_metrics) or is_beside_success)


def _says_only_solved(study: Merged) -> bool:
    """Whether the logs say which runs were solved, and give not one value."""
    if "solved" not in study.columns:
        return False
    return "value" not in study.columns or bool(np.isnan(study.columns["value"]).all())


def _longest_work(study: Merged, result: Result) -> float:
    """The largest value if values are work, such as time; else zero."""
    if result != Result.WORK:
        return 0.0
    return float(np.fmax.reduce(study.columns["value"], initial=0))


def _problems(study: Merged, logs: Sequence[Log], longest_work: float) -> list[Problem]:
    """The problems as the logs describe them. Where runs failed, the longest work stands in for a missing budget."""
    described = {problem.name: problem for log in logs for problem in log.problems}
    problems = [described.get(name) or Problem(name) for name in study.runs["problem"].unique()]
    if (study.runs["status"] == Status.FAILED).any() and 0 < longest_work < np.inf:
        return [replace(problem, budget=problem.budget or longest_work) for problem in problems]
    return problems


def _unused_effort_notes(design: Design) -> list[Note]:
    if design.has_effort_axis or not design.effort_name:
        return []
    text = f"Each run has one row, so the effort that it took (“{design.effort_name}”) is reported but not tested."
    return [Note("effort", text)]


def _without(study: Merged, column: str) -> Merged:
    return replace(study, columns={name: cells for name, cells in study.columns.items() if name != column})


def _kind(study: Merged, has_traces: bool, effort_name: str) -> StudyKind:
    """Traces count as a search until `compared_values`, which knows their direction, finds a learning curve."""
    if has_traces:
        return StudyKind.BEST_SO_FAR
    return StudyKind.SOLVED_OR_NOT if "solved" in study.columns and effort_name else StudyKind.FINAL_VALUES


def _has_traces(study: Merged) -> bool:
    if "effort" not in study.columns:
        return False
    effort, starts = study.columns["effort"], study.starts
    return bool((np.fmax.reduceat(effort, starts) > np.fmin.reduceat(effort, starts)).any())


def _result(value: str, units: Units, has_traces: bool, settings: Settings) -> Result:
    if has_traces or not value or settings.maximize:
        return Result.QUALITY
    is_time = names_time(value) and (settings.minimize or named_maximize(value) is False)
    if is_time or (units.are_times and not turns_meaning(value)) or (settings.minimize and names_count_of_work(value)):
        return Result.WORK
    return Result.QUALITY if names_quality(value) else Result.UNKNOWN


def _with_endings(
    study: Merged, logs: Sequence[Log], value: str, request: Request, result: Result
) -> tuple[Merged, dict[str, str]]:
    """`study` with each run's status, and the roles of the columns that gave it."""
    endings = endings_of(study, request, result)
    if "value" in study.columns:
        is_placeholder = placeholders(study.columns["value"], value, result == Result.WORK, request.settings.minimize)
        endings.outcome[is_placeholder & (endings.outcome == Outcome.OK)] = Outcome.NO_RESULT
        study.columns["value"][is_placeholder] = np.nan
    if result == Result.WORK and "solved" in study.columns:
        gave_up = (study.columns["solved"] == 0) & (endings.outcome == Outcome.OK)
        endings.outcome[gave_up] = Outcome.TIMEOUT
        study = _without(study, "solved")
    states_ends = np.array([log.states_ends for log in logs])[study.runs["log"]]
    ended_well = states_ends | endings.says_ended[study.ends - 1]
    study = with_statuses(replace(study, runs=study.runs.assign(ended_well=ended_well)), endings, result)
    if "solved" not in study.columns:
        check_some_result(study, endings, logs[0].source)
    return study, endings.roles


def _with_successes(study: Merged, design: Design, problems: Sequence[Problem], settings: Settings) -> Merged:
    """`study` with when each run was solved, and with an effort for each run that broke down without giving one."""
    columns, starts = dict(study.columns), study.starts
    effort = study.column_or_nan("effort")
    solved, solved_at = np.full(len(starts), np.nan), np.full(len(starts), np.inf)
    if "solved" in columns:
        solved_at = np.minimum.reduceat(np.where(columns["solved"] > 0, np.nan_to_num(effort), np.inf), starts)
        solved = np.isfinite(solved_at).astype(float)
    best_at = columns["best_at"][starts] if "best_at" in columns else np.nan
    runs = study.runs.assign(solved=solved, solved_at=solved_at, best_at=best_at, sampled=False)
    if design.is_solved_or_not:
        has_solution = np.isfinite(columns["value"][starts]) if design.has_values else np.False_
        movable = (solved == 0) & (np.isnan(effort[starts]) | (names_time(design.effort_name) & ~has_solution))
        budgets = runs["problem"].map(
            {each.name: settings.budget_on(each.dimension) or each.budget for each in problems}
        )
        effort = study.each_record(efforts_at_cutoff(runs, effort[starts], movable, budgets.to_numpy(float)))
    elif design.has_traces and np.isnan(effort[starts]).any():
        effort = np.nan_to_num(effort)
    return replace(study, runs=runs, columns=columns | {"effort": effort})


def _with_diverged(runs: pd.DataFrame, value: np.ndarray, design: Design) -> pd.DataFrame:
    """A run that ends without a finite value has failed, unless it is judged by being solved."""
    diverged = ~np.isfinite(value[np.cumsum(runs["records"]) - 1]) & (runs["status"] == Status.OK)
    diverged &= design.has_values and (design.has_traces or runs["solved"].isna())
    return runs.assign(
        status=runs["status"].mask(diverged, Status.FAILED.value),
        cause=runs["cause"].mask(diverged, Cause.DIVERGED.value),
    )


def _check_size(runs: pd.DataFrame) -> None:
    if len(runs) > MOST_RUNS and (counts := runs.value_counts(["algorithm", "problem"])).iloc[0] > MOST_RUNS:
        raise ReportgenError(
            f"'{counts.index[0][0]}' has {counts.iloc[0]:,} runs on one problem, and the limit is {MOST_RUNS:,}.",
            "If these rows are records of fewer runs, name the columns with --run and --effort.",
        )


def _check_one_result(study: Merged, logs: Sequence[Log]) -> None:
    """Rows of one run that no effort tells apart are either repeats of one result, or a mistake."""
    for name in sorted({"value", "solved"} & study.columns.keys()):
        column = np.nan_to_num(study.columns[name], nan=np.inf)
        differs = np.minimum.reduceat(column, study.starts) != np.maximum.reduceat(column, study.starts)
        if differs.any():
            run = study.runs.iloc[differs.argmax()]
            raise ReportgenError(
                f"Run '{run['run']}' of '{run['algorithm']}' has several results and nothing to tell them apart.",
                "Name the column that does with --effort, --problem or --run.",
                logs[run["log"]].source,
            )
