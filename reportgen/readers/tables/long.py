"""A table with a row for each record, as a log."""

from dataclasses import replace

import numpy as np

from reportgen.model.records import Note
from reportgen.readers.base import Log, Source
from reportgen.readers.tables import naming, runs
from reportgen.readers.tables.cells import Names, columns_of
from reportgen.readers.tables.paths import path_names
from reportgen.readers.tables.repeats import Keyed, period, repetition
from reportgen.readers.tables.roles import Roles
from reportgen.readers.tables.rows import Rows, rows_of
from reportgen.readers.tables.table import Table
from reportgen.readers.tables.vocabulary import (
    FUZZBENCH,
    MAXIMIZED,
    NEVERGRAD,
    OPTUNA,
    OUTCOMES,
    TIMES,
    effort_name,
    key,
)
from reportgen.settings import Settings


def long_log(table: Table, roles: Roles, source: Source, settings: Settings) -> Log:
    dialect, heading = roles.dialect, {role: table.header[roles[role]] for role in roles.columns}
    rows = _completed(rows_of(table, roles, source.fields, settings), table, roles, source, settings)
    timed = key(heading.get("effort", "")) in TIMES or key(heading.get("effort", "")).endswith("time")
    named_runs = "run" in rows.parts
    algorithm, variants = naming.algorithms(rows.parts)
    problem, problems = naming.problems(table, rows.parts, len(rows))
    if named_runs:
        run = naming.joined(rows.parts["run"])
        if "effort" not in rows.numbers and settings.rows == "efforts":
            rows = rows.counted(runs.grouped([algorithm, problem, run]))
    else:
        rows, run = _numbered(rows, runs.grouped([algorithm, problem]), table, roles, settings, timed)
        algorithm, problem = (Names(names.codes[: len(rows)], names.names) for names in (algorithm, problem))
        if "file run" in rows.parts and len(run.names) == 1:
            run, named_runs = rows.parts["file run"][0][1], True
    spare, numbers = list(roles.spare), dict(rows.numbers)
    if "budget" in rows.parts and "effort" in numbers and _has_traces([algorithm, problem, run], numbers["effort"]):
        unbudgeted = {role: part for role, part in rows.parts.items() if role != "budget"}
        # In traces a budget is only where a run ends.
        problem, problems = naming.problems(table, unbudgeted, len(rows))
        spare.append(roles["budget"])
        del heading["budget"]

    notes, names = [*table.notes, *rows.notes], [algorithm, problem, run]
    if "run" in rows.parts:
        keyed = Keyed(table, rows.kept, names, numbers.get("effort"), spare, heading)
        again = keyed.repeats([numbers[role] for role in ("value", "solved") if role in numbers], timed)
        if not dialect.marks:
            keyed.check_whole_runs()
        if len(again):
            fresh = np.ones(len(rows), bool)
            fresh[again] = False
            names, numbers = [each[fresh] for each in names], {role: each[fresh] for role, each in numbers.items()}
            if dialect is not FUZZBENCH:
                notes.append(Note("repeated_rows", f"Rows of {source.name} that repeat an earlier row count once."))

    def own(role: str) -> bool:
        return key(heading.get(role, "")) == dialect.roles.get(role)

    value = rows.metric or (dialect.value if own("value") else "") or heading.get("value", "")
    if "value" in heading and key(heading["value"]) in TIMES and not rows.metric:
        value = effort_name(value)
    effort = (dialect.effort if own("effort") else "") or effort_name(heading.get("effort", "checkpoints"))
    frame = {role: each.categorical() for role, each in zip(("algorithm", "problem", "run"), names, strict=True)}
    return Log(
        dialect.name,
        source.name,
        {**frame, **numbers},
        value if "value" in numbers else "",
        effort if "effort" in numbers else "",
        dialect.maximize if own("value") else False if key(value) in TIMES else MAXIMIZED.get(key(value)),
        dialect.track if own("value") or dialect is OPTUNA else None,
        exact=dialect is OPTUNA,
        named_runs=named_runs,
        problems=problems,
        variants=variants,
        roles={role: ", ".join(table.header[place] for place in roles.columns[role]) for role in heading},
        notes=tuple(notes),
    )


def _has_traces(names: list[Names], effort: np.ndarray) -> bool:
    run = runs.grouped(names)
    some = np.empty(run.max() + 1)
    some[run] = effort
    return bool((some[run] != effort).any())


def _completed(rows: Rows, table: Table, roles: Roles, source: Source, settings: Settings) -> Rows:
    """`rows` with the names that come from the path, and with nevergrad's descriptions of the problem."""
    parts = dict(rows.parts)
    if "sheet" in parts:
        parts["problem"] = [*parts.get("problem", []), *parts.pop("sheet")]
    if roles.dialect is NEVERGRAD and not settings.problem and "problem" not in source.fields:
        solvers = naming.joined(parts["algorithm"])
        for place, column in columns_of(table, roles.spare).names.items():
            column, name = column[rows.kept], table.header[place]
            # A setting of the optimiser never varies within one.
            if key(name) not in OUTCOMES and runs.grouped([solvers, column]).max() >= len(solvers.used()):
                parts["problem"] = [*parts.get("problem", []), (name, column)]
    known = [name for role in ("algorithm", "problem") for _, names in parts.get(role, []) for name in names.names]
    complete = {"algorithm", "problem", "run"} <= parts.keys()
    found, notes = ({}, []) if complete else path_names(source, settings, roles.dialect, parts, known)
    parts |= {role: [(role, Names.repeated(name, len(rows)))] for role, name in found.items()}
    return replace(rows, parts=parts, notes=(*rows.notes, *notes))


def _numbered(
    rows: Rows, groups: np.ndarray, table: Table, roles: Roles, settings: Settings, timed: bool
) -> tuple[Rows, Names]:
    """Number the runs of a table that has no run column."""
    stated = {"problems": "runs"}.get(settings.rows or "", settings.rows) or roles.dialect.rows
    if "file run" in rows.parts and not stated and groups.max() + 1 < len(groups):
        if "effort" not in rows.numbers:
            problem = "Its path names one run, but it has several rows and no column of effort."
            raise table.error(problem, "Name the effort with --effort, or add --rows efforts or --rows runs.")
        stated = None if runs.numbered(groups, rows.numbers["effort"]).any() else "efforts"
    if stated == "efforts" and "effort" not in rows.numbers:
        rows = rows.counted(groups)
    effort, value = rows.numbers.get("effort"), rows.numbers.get("value")
    if stated or effort is None or value is None:
        traces = stated == "efforts"
    else:
        traces = runs.are_traces(table, groups, effort, value, timed)
    if not traces and not settings.deterministic and not settings.wide:
        size = period([groups], np.column_stack(list(rows.numbers.values())))
        if size < len(rows):
            note = repetition(len(rows) // size)
            rows, groups = replace(rows[np.arange(len(rows)) < size], notes=(*rows.notes, note)), groups[:size]
    codes = runs.numbered(groups, effort if traces else None)
    if not stated and codes.any():
        runs.check_pooling(table, roles.spare, rows.kept, groups, codes)
        if effort is None and (roles.spare or "algorithm" not in roles) and value is not None:
            runs.check_unordered(table, groups, rows.numbers["value"])
    if effort is not None and codes.any() and not settings.rows and roles.dialect is not NEVERGRAD:
        text = "a new run starts where effort falls back" if traces else "each row is taken as a whole run"
        rows = replace(rows, notes=(*rows.notes, Note("runs", f"No column names the run, so {text} (--run, --rows).")))
    return rows, Names.counted(codes)
