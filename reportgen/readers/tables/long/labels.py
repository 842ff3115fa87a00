"""The columns that play no part in a table's records: those that are harmless, and those to look at further."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd

from reportgen.model.records import Column
from reportgen.readers.tables.cells import Names, is_number
from reportgen.readers.tables.long.rows import Rows
from reportgen.readers.tables.numbers import columns_of
from reportgen.readers.tables.roles import Roles, holds_timestamps
from reportgen.readers.tables.table import Table
from reportgen.readers.vocabulary.columns import BOUNDS, ROLE_OF, incidental_role, is_index, key, names_measurement
from reportgen.readers.vocabulary.outcomes import (
    TRUTHS,
    may_name_violation,
    may_say_outcome,
    names_violation,
    outcome_of_word,
)

_FEW_VALUES = 10


@dataclass(frozen=True, kw_only=True)
class Leftovers:
    explained: list[Column]
    labels: dict[str, pd.Categorical]


def leftovers(table: Table, roles: Roles, rows: Rows, has_traces: bool) -> Leftovers:
    explained = [Column(name, "left out by --ignore") for name in table.ignored]
    taken = {place for role, places in roles.columns.items() if role not in ("status", "violation") for place in places}
    asked_for = {*roles.columns.get("status", ()), *roles.columns.get("violation", ())}
    labels, violations = [], []
    for place, name in enumerate(table.header):
        if place in taken - asked_for:
            continue
        if place not in asked_for and (role := _evident_role(table, roles, place, has_traces)):
            explained.append(Column(name, role))
        elif place in roles.columns.get("violation", ()) or _is_amount_of_violation(table, place):
            violations.append(place)
        else:
            labels.append(place)
    columns = columns_of(table, labels).names if labels else {}
    columns = {**columns, **{place: _signs(table, place) for place in violations}}
    names = _distinct_headings(table)
    return Leftovers(
        explained=explained, labels={names[place]: column[rows.kept].categorical() for place, column in columns.items()}
    )


def _distinct_headings(table: Table) -> list[str]:
    header = table.header
    return [name if name and header.count(name) == 1 else f"{name} (column {at + 1})" for at, name in enumerate(header)]


def _evident_role(table: Table, roles: Roles, place: int, has_traces: bool) -> str:
    """The role of a column whose name and first cells leave no doubt that it is harmless; else nothing."""
    name, cells, dialect = table.header[place], table.sample(place), roles.dialect
    are_numbers = bool(cells) and all(map(is_number, cells))
    is_flag = bool(cells) and all(cell.lower() in TRUTHS for cell in cells)
    if dialect.trial_state and key(name) == dialect.trial_state[0]:
        return "status of each trial"
    if key(name) in dialect.other_values:
        return f"not used: another result, which --value {name} compares"
    is_in_file = place < len(table.header) - table.from_path
    if is_in_file and dialect.bookkeeping and re.fullmatch(dialect.bookkeeping, name, re.IGNORECASE):
        return f"not used: {'another measurement' if names_measurement(name) else 'bookkeeping of the tool'}"
    if is_index(name) and are_numbers:
        return "not used: a row number"
    if key(name) in BOUNDS and not is_flag:
        return "not used: a best known value or a bound"
    if may_say_outcome(name) and (is_flag or not are_numbers or ROLE_OF.get(key(name)) != "value"):
        return ""
    if role := "a timestamp" if holds_timestamps(table, place) else incidental_role(name, cells):
        # A remark may be all that tells of a crash.
        tells_outcome = role == "a remark" and any(outcome_of_word(cell) for cell in cells if len(cell) < 20)
        return "" if tells_outcome else f"not used: {role}"
    if names_measurement(name) and (are_numbers or not cells):
        return "not used: another measurement"
    varies = 2 * len(set(cells)) > len(cells) > 3
    if are_numbers and varies and (has_traces or any("." in cell and not cell.endswith(".0") for cell in cells)):
        return "not used: another measurement"
    return ""


def _is_amount_of_violation(table: Table, place: int) -> bool:
    name, cells = table.header[place], set(table.sample(place))
    if names_violation(name):
        return not any(cell.isalpha() and cell.lower() in TRUTHS for cell in cells)
    return may_name_violation(name) and len(cells) > _FEW_VALUES and all(map(is_number, cells))


def _signs(table: Table, place: int) -> Names:
    """Only whether each cell is above zero, as 1 or 0. A cell may list several constraints, as in [-0.5, 2]."""
    if any(cell[0] in "[(" for cell in table.sample(place)):
        lists = columns_of(table, [place]).names[place]
        items = (re.findall(r"-?[\d.]+(?:e[-+]?\d+)?|-?inf", re.sub(r"np\.\w+", "", cell)) for cell in lists.names)
        amounts = np.array([max(map(float, each), default=np.nan) for each in items])[lists.codes]
    else:
        amounts = columns_of(table, [], [place]).numbers[place]
    return Names(np.select([amounts > 0, amounts <= 0], [1, 0], 2).astype(np.int8), ["0", "1", ""])
