"""The steps from a table with a row for each record to its log."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from reportgen.model.design import CHECKPOINTS
from reportgen.model.records import Column, Note
from reportgen.readers.base import Log, Outcome, Request, Source
from reportgen.readers.tables.cells import Names
from reportgen.readers.tables.dialects import Dialect
from reportgen.readers.tables.long import naming, runs
from reportgen.readers.tables.long.known import problem_facts
from reportgen.readers.tables.long.labels import leftovers
from reportgen.readers.tables.long.paths import path_names
from reportgen.readers.tables.long.repeats import Keyed, check_elapsed_time, period, repetition, times_of_day
from reportgen.readers.tables.long.rows import Rows, rows_of
from reportgen.readers.tables.numbers import columns_of
from reportgen.readers.tables.roles import Roles, holds_timestamps
from reportgen.readers.tables.table import Table
from reportgen.readers.vocabulary.columns import TIMES, effort_name, key
from reportgen.readers.vocabulary.outcomes import may_say_outcome
from reportgen.settings import Settings

_RECORDS_ASSUMED = "Effort climbs from an early start, so a new run begins where it falls back."
_WHOLE_RUNS_ASSUMED = "The efforts do not climb from an early start, so each row is a whole run."


def long_log(table: Table, roles: Roles, source: Source, request: Request) -> Log:
    settings = request.settings
    rows = rows_of(table, roles, source.fields, request)
    rows, roles = _with_described_problems(rows, table, roles, source, settings)
    rows = _with_path_names(rows, roles, source, settings)
    has_run_ids = "run" in rows.parts
    if not has_run_ids:
        rows = _with_numbered_runs(rows, runs.group_numbers(_cell_names(rows, table)), table, roles, settings)
    elif "effort" not in rows.numbers and settings.rows == "efforts":
        rows = rows.with_row_numbers_as_effort(runs.group_numbers(_names(rows, table)))
    has_traces = _has_traces(rows, table)
    if has_traces and "budget" in rows.parts:  # In traces a budget is only where a run ends.
        rows = replace(rows, parts={role: part for role, part in rows.parts.items() if role != "budget"})
        columns = {role: places for role, places in roles.columns.items() if role != "budget"}
        roles = replace(roles, columns=columns, spare=(*roles.spare, roles["budget"]))
    if has_run_ids:
        rows = _without_repeats(rows, table, roles, source)
    if has_traces and "effort" in roles:
        _check_clock(rows, table, roles)
    named_runs = has_run_ids or rows.parts["run"] is rows.parts.get("file run")
    log = _log(rows, table, roles, source, named_runs, has_traces)
    # Alone, a column of times is called by its unit. Among several metrics, two of them may have the same.
    keeps_heading = request.other_metrics and not rows.metric and key(log.roles.get("value", "")) in TIMES
    return replace(log, value=log.roles["value"]) if keeps_heading else log


def _cell_names(rows: Rows, table: Table) -> list[Names]:
    """Each row's algorithm and problem."""
    return [naming.algorithms(rows.parts)[0], naming.problems(table, rows.parts, len(rows))[0]]


def _names(rows: Rows, table: Table) -> list[Names]:
    """Each row's algorithm, problem and run."""
    return [*_cell_names(rows, table), naming.join_columns(rows.parts["run"])]


def _is_timed(table: Table, roles: Roles) -> bool:
    name = key(table.header[roles["effort"]]) if "effort" in roles else ""
    return name in TIMES or name.endswith("time")


def _has_traces(rows: Rows, table: Table) -> bool:
    """Whether some run has records at several efforts."""
    if "effort" not in rows.numbers:
        return False
    effort, names = rows.numbers["effort"], _names(rows, table)
    # The first rows nearly always show it, which spares a pass over millions.
    for part in (slice(1000), slice(None)):
        run = runs.group_numbers([each[part] for each in names])
        some = np.empty(run.max() + 1)
        some[run] = effort[part]
        if (np.abs(some[run] - effort[part]) > 0).any():
            return True
    return False


def _with_described_problems(
    rows: Rows, table: Table, roles: Roles, source: Source, settings: Settings
) -> tuple[Rows, Roles]:
    """A setting of the algorithm never varies within one, so in some tools' tables all that does is the problem's."""
    if not roles.dialect.describes_problems or settings.problem or "problem" in source.fields:
        return rows, roles
    algorithms = naming.join_columns(rows.parts["algorithm"])
    free = [at for at in roles.spare if not re.fullmatch(roles.dialect.bookkeeping, table.header[at])]
    free = [at for at in free if not may_say_outcome(table.header[at])]
    columns = {place: names[rows.kept] for place, names in columns_of(table, free).names.items()}
    places = [
        at
        for at, names in columns.items()
        if runs.group_numbers([algorithms, names]).max() >= len(algorithms.used_names())
    ]
    if not places:
        return rows, roles
    parts = [*rows.parts.get("problem", []), *((table.header[place], columns[place]) for place in places)]
    described = {**roles.columns, "problem": (*roles.columns.get("problem", ()), *places)}
    spare = tuple(place for place in roles.spare if place not in places)
    return replace(rows, parts={**rows.parts, "problem": parts}), Roles(described, roles.dialect, spare)


def _with_path_names(rows: Rows, roles: Roles, source: Source, settings: Settings) -> Rows:
    parts = dict(rows.parts)
    if "sheet" in parts:
        parts["problem"] = [*parts.get("problem", []), *parts.pop("sheet")]
    known = [name for role in ("algorithm", "problem") for _, names in parts.get(role, []) for name in names.names]
    complete = {"algorithm", "problem", "run"} <= parts.keys()
    names, notes = ({}, []) if complete else path_names(source, settings, roles.dialect, parts, known)
    parts |= {role: [(role, Names.constant(name, len(rows)))] for role, name in names.items()}
    return replace(rows, parts=parts, notes=(*rows.notes, *notes))


def _stated_rows(rows: Rows, groups: np.ndarray, table: Table, roles: Roles, settings: Settings) -> str | None:
    """Whether the options, the tool or the path say that the rows are "runs" or "efforts"."""
    stated = {"problems": "runs"}.get(settings.rows or "", settings.rows) or roles.dialect.rows
    if stated or "file run" not in rows.parts or groups.max() + 1 == len(groups):
        return stated
    if "effort" not in rows.numbers:
        check_elapsed_time(table)
        raise table.error(
            "Its path names one run, but it has several rows and no column of effort.",
            "Name the effort with --effort, or add --rows efforts or --rows runs.",
            suggestions=runs.ROW_MEANINGS[::-1],
            candidates=table.first_values(roles.spare),
        )
    effort = rows.numbers["effort"]
    return "efforts" if not runs.run_numbers(groups, effort).any() or runs.is_resumed(groups, effort) else None


def _with_numbered_runs(rows: Rows, groups: np.ndarray, table: Table, roles: Roles, settings: Settings) -> Rows:
    """Number the runs of a table that has no run column. `groups` tells each row's algorithm and problem."""
    stated = _stated_rows(rows, groups, table, roles, settings)
    if stated == "efforts" and "effort" not in rows.numbers:
        rows = rows.with_row_numbers_as_effort(groups)
    effort, value, filled = rows.numbers.get("effort"), rows.numbers.get("value"), rows.outcome == Outcome.OK
    if stated or effort is None or value is None or not filled.any():
        traces = stated == "efforts"
    else:
        traces = runs.are_traces(table, groups[filled], effort[filled], value[filled], _is_timed(table, roles))
    if not traces and not settings.deterministic and not settings.wide:
        size = period([groups], np.column_stack(list(rows.numbers.values())))
        if size < len(rows):
            rows, groups = rows[np.arange(len(rows)) < size].with_note(repetition(len(rows) // size)), groups[:size]
    codes = runs.run_numbers(groups, effort if traces else None)
    if traces and effort is not None and "file run" in rows.parts:
        codes = np.zeros_like(codes) if codes.any() and runs.is_resumed(groups, effort) else codes
    elif stated == "efforts" and effort is not None and filled.all() and not _is_timed(table, roles):
        codes = runs.with_interleaved_runs(groups, codes, effort)
    guessed_several_runs = not stated and codes.any()
    if guessed_several_runs and effort is not None:
        reason = _RECORDS_ASSUMED if traces else _WHOLE_RUNS_ASSUMED
        rows = rows.with_note(Note("runs", f"No column names the run. {reason}"))
    elif guessed_several_runs and value is not None and (roles.spare or "algorithm" not in roles):
        runs.check_unordered(table, groups, rows.numbers["value"])
    is_one_run_a_file = "file run" in rows.parts and not codes.any()
    run = rows.parts["file run"] if is_one_run_a_file else [("run", Names.from_numbers(codes))]
    return replace(rows, parts={**rows.parts, "run": run})


def _without_repeats(rows: Rows, table: Table, roles: Roles, source: Source) -> Rows:
    """Rows that repeat an earlier one count once. Different results under one name and effort are asked about."""
    filled = rows.outcome != Outcome.NO_RESULT.value
    if not len(results := rows[filled]):
        return rows
    keyed = Keyed(
        table=table, kept=results.kept, names=_names(results, table), effort=results.numbers.get("effort"), roles=roles
    )
    numbers = [results.numbers[role] for role in ("value", "solved") if role in results.numbers]
    again = keyed.repeats(numbers, _is_timed(table, roles))
    if not roles.dialect.marks:
        keyed.check_whole_runs()
    if not len(again):
        return rows
    fresh = np.ones(len(rows), bool)
    fresh[np.flatnonzero(filled)[again]] = False
    note = Note("repeated_rows", f"Rows of {source.name} that repeat an earlier row count once.")
    return rows[fresh] if roles.dialect.repeats_rows else rows[fresh].with_note(note)


def _check_clock(rows: Rows, table: Table, roles: Roles) -> None:
    """10:01:00 may be a duration or a time of day. A run's elapsed time starts early, compared with its length."""
    if holds_timestamps(table, roles["effort"]):
        raise times_of_day(table, roles["effort"])
    if rows.has_durations:
        ends = pd.Series(rows.numbers["effort"]).groupby(runs.group_numbers(_names(rows, table))).agg(["min", "max"])
        if (2 * ends["min"] > ends["max"]).mean() > 0.5:
            raise times_of_day(table, roles["effort"])


def _value_name(heading: str, dialect: Dialect) -> str:
    """What the report calls the value: a tool's column has a name of ours, and any other keeps its heading."""
    name = effort_name(heading) if key(heading) in TIMES else heading
    own_name = dialect.value if dialect.names_column("value", heading) else ""
    return dialect.other_values.get(key(name)) or own_name or name


def _effort_name(heading: str, dialect: Dialect) -> str:
    if dialect.effort and dialect.names_column("effort", heading):
        return dialect.effort
    return effort_name(heading or CHECKPOINTS)


def _log(rows: Rows, table: Table, roles: Roles, source: Source, named_runs: bool, has_traces: bool) -> Log:
    dialect, headings = roles.dialect, roles.headings(table)
    for role in ("status", "violation", "outcome", "unit"):
        headings.pop(role, None)
    value, effort = (headings.get(role, [""])[0] for role in ("value", "effort"))
    is_known = dialect.names_column("value", value) or key(value) in dialect.other_values
    maximize = dialect.maximize if is_known else None

    algorithms, variants = naming.algorithms(rows.parts)
    problems, described = naming.problems(table, rows.parts, len(rows))
    names = {"algorithm": algorithms, "problem": problems, "run": naming.join_columns(rows.parts["run"])}
    rest = leftovers(table, roles, rows, has_traces, named_runs)
    further = [Column(name, role) for role, columns in headings.items() for name in columns[1:]]
    columns = {role: each.categorical() for role, each in names.items()} | dict(rows.numbers)
    if rows.outcome.any():
        columns["outcome"] = rows.outcome
    return Log(
        dialect.name,
        source.name,
        columns,
        value=(rows.metric or _value_name(value, dialect)) if "value" in rows.numbers else "",
        effort=_effort_name(effort, dialect) if "effort" in rows.numbers else "",
        maximize=False if key(rows.metric) in dialect.minimised_metrics.split() else maximize,
        track=dialect.track if is_known or dialect.trial_state else None,
        exact=bool(dialect.trial_state),
        named_runs=named_runs,
        problems=described,
        variants=variants,
        roles={role: "" if roles.wide_columns else columns[0] for role, columns in headings.items()},
        notes=(*table.notes, *rows.notes),
        other_columns=(*(roles.wide_columns or further), *rest.explained),
        labels=rest.labels,
        costs=rest.costs,
        problem_facts=problem_facts(table, roles, rows, rest.labels),
        run_parts={name: part.categorical() for name, part in rows.parts["run"] if len(rows.parts["run"]) > 1},
        units=rows.units.categorical() if rows.units else None,
        batch="" if dialect.repeats_rows else source.batch,
        conditions_met=table.conditions_met,
    )
