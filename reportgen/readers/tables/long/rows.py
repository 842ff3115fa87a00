"""The cells of the columns that have a role, checked, and without the rows that hold no record."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from reportgen.errors import ReportgenError
from reportgen.model.records import Note
from reportgen.model.units import conversion_factor
from reportgen.readers.base import Outcome, Request
from reportgen.readers.phrases import first_values, quoted_list
from reportgen.readers.tables.cells import Names
from reportgen.readers.tables.long.naming import Parts
from reportgen.readers.tables.long.runs import group_numbers, run_numbers
from reportgen.readers.tables.numbers import Columns, columns_of
from reportgen.readers.tables.questions import second_table_error
from reportgen.readers.tables.roles import Roles, position
from reportgen.readers.tables.table import Table, no_rows
from reportgen.readers.vocabulary.columns import TIMES, effort_name, key, names_summary, unit_in
from reportgen.readers.vocabulary.outcomes import MISSING, TRUTHS, outcomes_of_words

_NAMED = ("algorithm", "problem", "run", "dimension", "group", "parameter", "budget")
_TOTALS = {"total", "totals", "grandtotal", "overall", "average", "geomean"}
SUMMARY_ROWS = Note("summaries", "Rows with a name such as 'mean' or 'total' are summaries, and are left out.")


@dataclass(frozen=True, kw_only=True)
class Rows:
    """`kept` marks the table's rows that are here. `metric` is the one that a column of metrics names."""

    parts: Parts
    numbers: Mapping[str, np.ndarray]
    outcome: np.ndarray
    kept: np.ndarray
    units: Names | None = None
    metric: str = ""
    has_durations: bool = False
    notes: tuple[Note, ...] = ()

    def __len__(self) -> int:
        return len(self.outcome)

    def __getitem__(self, keep: np.ndarray) -> "Rows":
        if keep.all():
            return self
        kept = self.kept.copy()
        kept[self.kept] = keep
        return replace(
            self,
            parts={role: [(name, names[keep]) for name, names in part] for role, part in self.parts.items()},
            numbers={role: each[keep] for role, each in self.numbers.items()},
            outcome=self.outcome[keep],
            kept=kept,
            units=self.units and self.units[keep],
        )

    def with_note(self, note: Note) -> "Rows":
        return replace(self, notes=(*self.notes, note))

    def with_row_numbers_as_effort(self, runs: np.ndarray) -> "Rows":
        return replace(self, numbers={"effort": run_numbers(runs) + 1.0, **self.numbers})


def _outcomes_in_cells(columns: Columns, roles: Roles) -> np.ndarray:
    """How each row's run ended, as far as words such as "timeout" in place of its value or its effort say."""
    if "outcome" in roles:
        outcome = columns.numbers[roles["outcome"]].astype(np.int8)
    elif "value" in roles:
        outcome = columns.outcomes[roles["value"]]
    else:
        outcome = np.zeros(columns.rows, np.int8)
    if "effort" not in roles or not (in_effort := columns.outcomes[roles["effort"]]).any():
        return outcome
    return np.where(in_effort > Outcome.NO_RESULT, in_effort, outcome)


def rows_of(table: Table, roles: Roles, fields: Mapping[str, str], request: Request) -> Rows:
    counted = {role: roles[role] for role in ("effort", "value", "best_at", "outcome") if role in roles}
    if "best_at" in counted and not _is_same_kind(table, counted):
        del counted["best_at"]
    state = position(table, roles.dialect.trial_state[0]) if roles.dialect.trial_state else None
    named = [place for role in (*_NAMED, "solved", "metric", "unit") for place in roles.columns.get(role, ())]
    try:
        columns = columns_of(table, named if state is None else [*named, state], counted.values())
    except ReportgenError as error:
        raise second_table_error(table) or error from None
    if not columns.rows:
        raise no_rows(table.shown)
    numbers = {role: columns.numbers[place] for role, place in counted.items()}
    outcome = _outcomes_in_cells(columns, roles)
    numbers.pop("outcome", None)
    if "best_at" in numbers and "effort" in numbers:
        best, effort = (table.header[counted[role]] for role in ("best_at", "effort"))
        numbers["best_at"] = numbers["best_at"] * (conversion_factor(unit_in(best), effort_name(effort)) or 1)
    if state is not None and roles.dialect.trial_state and key(table.header[roles["effort"]]) == "number":
        states, complete = columns.names[state], roles.dialect.trial_state[1]
        outcome[(outcome != Outcome.OK) | states.where(name != complete for name in states.names)] = Outcome.WASTED
        numbers["effort"] = numbers["effort"] + 1
    if "solved" in roles:
        numbers["solved"], outcome = _successes(table, roles, columns, outcome, request)
    rows = Rows(
        parts=_parts(table, roles, columns, fields),
        numbers=numbers,
        outcome=outcome,
        kept=np.ones(columns.rows, bool),
        units=columns.names[roles["unit"]] if "unit" in roles else columns.units.get(counted.get("value", -1)),
        metric=_metric(roles, columns),
        has_durations=columns.has_durations,
    )
    rows = _without_summaries(_without_stray_rows(rows))
    if not len(rows):
        raise no_rows(table.shown)
    _check_keys(table, roles, rows)
    return rows


def _parts(table: Table, roles: Roles, columns: Columns, fields: Mapping[str, str]) -> Parts:
    parts = {
        role: [(table.header[place], columns.names[place]) for place in roles.columns[role]]
        for role in _NAMED
        if role in roles
    }
    for role, name in fields.items():
        # A name from outside replaces a column's one name, but never merges several. The caller prefixes algorithms.
        several = role not in ("dimension", "group") and any(len(names.names) > 1 for _, names in parts.get(role, []))
        given = [] if several and role == "algorithm" else [(role, Names.constant(name, columns.rows))]
        parts[role] = given + (parts[role] if several else [])
    return parts


def _is_blank(part: list[tuple[str, Names]]) -> np.ndarray:
    return np.logical_and.reduce([names.where(not name for name in names.names) for _, names in part])


def _without_stray_rows(rows: Rows) -> Rows:
    """A row without a result is a run only if it says whose. Any other is a remark or a heading among the rows."""
    empty = rows.outcome == Outcome.NO_RESULT.value
    if not empty.any():
        return rows
    parts = {role: list(rows.parts[role]) for role in ("algorithm", "problem", "run") if role in rows.parts}
    is_blank = {role: _is_blank(part) & empty for role, part in parts.items()}
    if {"algorithm", "run"} <= parts.keys() and len(parts["run"]) == 1 and is_blank["run"].any():
        # A run that broke down early may not even have written its id.
        algorithms, (heading, ids) = group_numbers([names for _, names in parts["algorithm"]]), parts["run"][0]
        is_nameless = is_blank["run"] & np.isin(algorithms, algorithms[~empty])
        codes = np.where(is_nameless, len(ids.names) + is_nameless.cumsum() - 1, ids.codes)
        names = [*ids.names, *(f"?{number + 1}" for number in range(is_nameless.sum()))]
        rows = replace(rows, parts={**rows.parts, "run": [(heading, Names(codes, names))]})
        is_blank["run"] &= ~is_nameless
    return rows[~np.logical_or.reduce([np.zeros(len(rows), bool), *is_blank.values()])]


def _without_summaries(rows: Rows) -> Rows:
    """A spreadsheet's last rows often have "mean" or "total" in place of a name."""
    for role in ("run", "algorithm", "problem"):
        for part in range(len(rows.parts.get(role, []))):
            names = rows.parts[role][part][1]
            flags = [not name.isdigit() and len(name) < 30 and names_summary(name) for name in names.names]
            if not any(flags) or (summary := names.where(flags)).all():
                continue
            if role != "run":
                summary &= _looks_like_total(rows, role, names, summary)
            if summary.any():
                rows = rows[~summary].with_note(SUMMARY_ROWS)
    return rows


def _looks_like_total(rows: Rows, role: str, names: Names, suspects: np.ndarray) -> np.ndarray:
    """An algorithm or a problem may be called "mean" or "sum", so there must be more to show than its name."""
    others = [list(rows.parts[each]) for each in ("algorithm", "problem", "run") if each in rows.parts and each != role]
    evident = np.logical_or.reduce([np.zeros(len(rows), bool), *map(_is_blank, others)])
    is_once = np.bincount(names.codes)[names.codes] == 1
    evident |= names.where(key(name) in _TOTALS for name in names.names) & (is_once | (role == "problem"))
    if "value" in rows.numbers and np.isfinite(rest := rows.numbers["value"][~suspects]).all():
        totals = np.array([rest.sum(), rest.mean()])
        evident |= is_once & np.isclose(rows.numbers["value"][:, None], totals, rtol=1e-4).any(axis=1)
    return evident


def _is_same_kind(table: Table, counted: Mapping[str, int]) -> bool:
    """Whether the time to the best value is of the effort's kind: both times, or both the same count."""
    if "effort" not in counted:
        return True
    best, effort = key(table.header[counted["best_at"]]), key(table.header[counted["effort"]])
    if best.endswith("at"):
        return True
    return effort in TIMES if "time" in best or best == "ttb" else effort[:3] in best


def _metric(roles: Roles, columns: Columns) -> str:
    return max(columns.names[roles["metric"]].names) if "metric" in roles else ""


def _successes(
    table: Table, roles: Roles, columns: Columns, outcome: np.ndarray, request: Request
) -> tuple[np.ndarray, np.ndarray]:
    """Which rows are solved, and each row's outcome now that a yes or a no is a result too."""
    column, heading = columns.names[roles["solved"]], table.header[roles["solved"]]
    meanings = outcomes_of_words(list(column.names))
    answers = [
        TRUTHS.get(word.lower(), None if meaning is None else meaning == Outcome.OK)
        for word, meaning in zip(column.names, meanings, strict=True)
    ]
    if request.settings.ok and key(request.settings.status or heading) == key(heading):
        good = [request.is_ok(word) for word in column.names]
        answers = list(good) if any(good) or None in answers else answers
    blank = column.where(word.lower() in MISSING for word in column.names)
    if (wrong := column.where(answer is None for answer in answers) & ~blank).any():
        row, words = int(wrong.argmax()), [word for word in column.names if word.lower() not in MISSING]
        raise table.error(
            f"{quoted_list([column.at(row)])} in column '{heading}' is neither yes nor no.",
            "Write yes or no, or list all the words that mean solved with --ok.",
            table.line(row),
            suggestions=[
                {"ok": tuple(word for word, yes in zip(column.names, answers, strict=True) if yes is not False)}
            ],
            candidates={heading: first_values(words, 20)},
        )
    solved = column.where(map(bool, answers)) & ~blank
    # "Failed" often means only that the search did not succeed, so a run that has a value keeps it.
    broken = column.where(meaning == Outcome.FAILED for meaning in meanings) & ~solved
    broken &= column.where(not key(word).startswith("fail") for word in column.names)
    empty = outcome == Outcome.NO_RESULT
    outcome = np.select(
        [broken, blank & ("value" not in roles), empty & solved, empty & ~blank],
        [Outcome.FAILED, Outcome.NO_RESULT, Outcome.OK, Outcome.TIMEOUT],
        outcome,
    )
    return solved, outcome.astype(np.int8)


def _check_keys(table: Table, roles: Roles, rows: Rows) -> None:
    def refuse(wrong: np.ndarray, problem: str, remedy: str) -> None:
        if wrong.any():
            raise table.error(problem, remedy, table.line(int(np.flatnonzero(rows.kept)[wrong.argmax()])))

    for role in ("algorithm", "problem", "run"):
        part = list(rows.parts.get(role, []))
        if part and all("" in names.names for _, names in part):
            refuse(_is_blank(part), f"The {role} is missing from column '{part[0][0]}'.", "Fill it in.")
    effort = rows.numbers.get("effort")
    if effort is not None and not 0 <= effort.min() <= effort.max() < np.inf:
        name = table.header[roles["effort"]]
        # A run that broke down or gave up need not say when.
        excused = np.isnan(effort) & ((rows.outcome != Outcome.OK) | ~rows.numbers.get("solved", np.True_))
        refuse(
            ~np.isfinite(effort) & ~excused, f"The effort in column '{name}' is missing or not finite.", "Fill it in."
        )
        refuse(effort < 0, f"The effort in column '{name}' is negative.", "Correct it, or name another with --effort.")
