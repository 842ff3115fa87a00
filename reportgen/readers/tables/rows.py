"""The cells of the columns that have a role, checked, and without the rows that hold no record."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from reportgen.errors import ReportgenError
from reportgen.model.records import Note
from reportgen.readers.tables.advice import stacked
from reportgen.readers.tables.cells import MISSING, TRUTHS, Columns, Names, columns_of
from reportgen.readers.tables.naming import Parts
from reportgen.readers.tables.roles import Roles, position
from reportgen.readers.tables.runs import grouped, numbered
from reportgen.readers.tables.table import NotRuns, Table, listed, no_rows
from reportgen.readers.tables.vocabulary import OPTUNA, SUMMARIES, TIMES, effort_name, key
from reportgen.settings import Settings

_NAMED = ("algorithm", "problem", "run", "dimension", "group", "parameter", "budget")
SUMMARY_ROWS = Note("summaries", "Rows with a name such as 'mean' are summaries, and are left out.")


@dataclass(frozen=True)
class Rows:
    """`kept` marks the table's rows that are here. `metric` is the one that a column of metrics names."""

    parts: Parts
    numbers: Mapping[str, np.ndarray]
    kept: np.ndarray
    metric: str = ""
    notes: tuple[Note, ...] = ()

    def __len__(self) -> int:
        return len(next(iter(self.numbers.values())))

    def __getitem__(self, keep: np.ndarray) -> "Rows":
        if keep.all():
            return self
        kept = self.kept.copy()
        kept[self.kept] = keep
        parts = {role: [(name, names[keep]) for name, names in part] for role, part in self.parts.items()}
        return replace(self, parts=parts, numbers={role: each[keep] for role, each in self.numbers.items()}, kept=kept)

    def counted(self, runs: np.ndarray) -> "Rows":
        """With each row's place in its run as the effort."""
        return replace(self, numbers={"effort": numbered(runs) + 1.0, **self.numbers})


def rows_of(table: Table, roles: Roles, fields: Mapping[str, str], settings: Settings) -> Rows:
    named = {role: roles.columns[role] for role in _NAMED if role in roles}
    counted = {role: roles[role] for role in ("effort", "value", "best_at") if role in roles}
    if "best_at" in counted and not _same_unit(table, counted):
        del counted["best_at"]
    state = position(table, "state") if roles.dialect is OPTUNA else None
    others = [
        place
        for place in (*roles.columns.get("solved", ()), *roles.columns.get("metric", ()), state)
        if place is not None
    ]
    try:
        columns = columns_of(table, [place for places in named.values() for place in places] + others, counted.values())
    except ReportgenError as error:
        if "metric" in roles:
            _metric(table, roles, columns_of(table, [roles["metric"]]))
        raise stacked(table) or error from None
    if not columns.rows:
        raise no_rows(table.shown)
    parts = {role: [(table.header[place], columns.names[place]) for place in named[role]] for role in named}
    for role, name in fields.items():
        # A name from outside replaces a column's one name, but never merges several. The caller prefixes algorithms.
        several = [
            part for part in parts.get(role, []) if len(part[1].names) > 1 and role not in ("dimension", "group")
        ]
        given = [] if several and role == "algorithm" else [(role, Names.repeated(name, columns.rows))]
        parts[role] = given + (parts[role] if several else [])
    numbers = {role: columns.numbers[place] for role, place in counted.items()}
    empty = columns.empty[roles["value"]] if "value" in roles else np.ones(columns.rows, bool)
    rows = Rows(parts, numbers, np.ones(columns.rows, bool), _metric(table, roles, columns))
    identity = [names for role in ("algorithm", "problem", "dimension", "run") for _, names in parts.get(role, [])]
    identity = identity or [Names.repeated("", columns.rows)]

    if state is not None and "value" in roles and key(table.header[roles["effort"]]) == "number":
        states = columns.names[state]
        empty = _trials(numbers, grouped(identity), empty | states.where(name != "COMPLETE" for name in states.names))
    if "solved" in roles:
        numbers["solved"] = solved = _truths(table, roles["solved"], columns)
        if empty.all():
            numbers.pop("value", None)
        elif empty.any() and "run" in parts:
            # A row without a value stands only for a run that never had one.
            runs = grouped(identity)
            solved[empty & np.isin(runs, runs[~empty]) & (solved == 0)] = np.nan
        empty = empty & np.isnan(solved)
        numbers["solved"] = solved > 0
        if settings.budget and "effort" in numbers:
            numbers["effort"][columns.empty[roles["effort"]] & (solved == 0)] = settings.budget
    if empty.all():
        name = table.header[roles["value" if "value" in roles else "solved"]]
        raise NotRuns(f"Column '{name}' is empty.", "Choose another with --value.", table.shown)
    if empty.any() and not settings.wide:
        rows = replace(rows, notes=_lost_runs(identity, empty, "run" in parts or "effort" in numbers, table))
    rows = _without_summaries(rows[~empty])
    _check_keys(table, roles, rows)
    return rows


def _without_summaries(rows: Rows) -> Rows:
    """A spreadsheet's last rows often have "mean" or "best" in place of a run's number."""
    for _, names in rows.parts.get("run", []):
        if (
            any(flags := [not name.isdigit() and key(name) in SUMMARIES for name in names.names])
            and not (summary := names.where(flags)).all()
        ):
            rows = replace(rows[~summary], notes=(*rows.notes, SUMMARY_ROWS))
    return rows


def _same_unit(table: Table, counted: Mapping[str, int]) -> bool:
    """Whether the time to the best value is counted as the effort is."""
    if "effort" not in counted:
        return True
    best, effort = key(table.header[counted["best_at"]]), key(table.header[counted["effort"]])
    if best.endswith("at"):
        return True
    return effort in TIMES if "time" in best or best == "ttb" else effort[:3] in best


def _metric(table: Table, roles: Roles, columns: Columns) -> str:
    names = sorted(filter(None, columns.names[roles["metric"]].names)) if "metric" in roles else []
    if len(names) > 1:
        option = f"{table.header[roles['metric']]}={names[0]}"
        remedy = f"Choose one, as in --where {repr(option) if ' ' in option else option}."
        raise table.error(f"The table holds several metrics: {listed(names, 40)}.", remedy)
    return names[0] if names else ""


def _truths(table: Table, place: int, columns: Columns) -> np.ndarray:
    """1 or 0, and NaN for an empty cell."""
    column = columns.names[place]
    words = [name.lower() for name in column.names]
    if (wrong := column.where(word not in TRUTHS and word not in MISSING for word in words)).any():
        row = int(wrong.argmax())
        problem = f"{listed([column.at(row)])} in column '{table.header[place]}' is neither yes nor no."
        raise table.error(problem, "Write yes or no, true or false, or 1 or 0.", table.line(row))
    return np.array([TRUTHS.get(word, np.nan) for word in words])[column.codes]


def _trials(numbers: dict[str, np.ndarray], studies: np.ndarray, empty: np.ndarray) -> np.ndarray:
    """Count Optuna's trials from 1. One that did not complete is effort spent, so it repeats the value before it."""
    numbers["effort"] = numbers["effort"] + 1
    studies = studies * len(studies) + numbered(studies, numbers["effort"])
    order = np.argsort(studies, kind="stable")
    before = np.empty(len(order), int)
    before[order] = order[np.maximum.accumulate(np.where(empty[order], 0, np.arange(len(order))))]
    numbers["value"] = numbers["value"][before]
    return empty[before] | (studies[before] != studies)


def _lost_runs(identity: list[Names], empty: np.ndarray, traces: bool, table: Table) -> tuple[Note, ...]:
    runs = grouped(identity) if traces else np.arange(len(empty))
    nameless = np.logical_and.reduce([names.where(not name for name in names.names) for names in identity])
    lost = len(np.setdiff1d(runs[empty & ~nameless], runs[~empty]))
    if not lost:
        return ()
    text = f"{lost:,} runs have no value and are" if lost > 1 else "One run has no value and is"
    return (Note("empty_cells", f"{text} left out. A failed run counts as worst if its value is given as inf."),)


def _check_keys(table: Table, roles: Roles, rows: Rows) -> None:
    def refuse(wrong: np.ndarray, problem: str, remedy: str) -> None:
        if wrong.any():
            raise table.error(problem, remedy, table.line(int(np.flatnonzero(rows.kept)[wrong.argmax()])))

    for role in ("algorithm", "problem", "run"):
        part = rows.parts.get(role, [])
        if part and all("" in names.names for _, names in part):
            blank = np.logical_and.reduce([names.where(not name for name in names.names) for _, names in part])
            refuse(blank, f"The {role} is missing from column '{part[0][0]}'.", "Fill it in, or remove the row.")
    if "effort" in rows.numbers:
        effort, name = rows.numbers["effort"], table.header[roles["effort"]]
        remedy = "Fill it in, or remove the row." + " --budget fills it in for unsolved runs." * ("solved" in roles)
        refuse(~np.isfinite(effort), f"The effort in column '{name}' is missing or not finite.", remedy)
        refuse(effort < 0, f"The effort in column '{name}' is negative.", "Correct it, or name another with --effort.")
        if effort_name(name) in ("time", "seconds") and _are_dates(effort):
            problem = f"Column '{name}' holds times since 1970, not the time that a run has spent."
            raise table.error(problem, "Subtract the start of each run, or name another column with --effort.")


def _are_dates(times: np.ndarray) -> bool:
    """Whether all lie within a year between 2011 and 2039, counted in seconds."""
    low, high = times.min(), times.max()
    return bool(1.3e9 < low < high < min(2.2e9, low + 3e7))
