"""The columns that play no part in a table's records: those that are harmless, and those to look at further."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from reportgen.errors import ReportgenError
from reportgen.model.records import Column
from reportgen.readers.base import SIGNS, sign_codes
from reportgen.readers.tables.cells import Names, is_number
from reportgen.readers.tables.long.known import holds_known_values
from reportgen.readers.tables.long.rows import Rows
from reportgen.readers.tables.numbers import columns_of
from reportgen.readers.tables.roles import Roles, holds_timestamps
from reportgen.readers.tables.table import Table
from reportgen.readers.vocabulary.columns import ROLE_OF, incidental_role, is_index, key, names_measurement
from reportgen.readers.vocabulary.known import names_bound
from reportgen.readers.vocabulary.outcomes import (
    TRUTHS,
    may_say_outcome,
    names_violation,
)
from reportgen.readers.vocabulary.quantities import names_cost
from reportgen.settings import as_number

_MEASUREMENT = "not used: another measurement"
_MOST_COSTS = 4


@dataclass(frozen=True, kw_only=True)
class Leftovers:
    explained: list[Column]
    labels: dict[str, pd.Categorical]
    costs: dict[str, np.ndarray]


def leftovers(table: Table, roles: Roles, rows: Rows, has_traces: bool, has_run_ids: bool) -> Leftovers:
    explained = [Column(name, "left out by --ignore") for name in table.ignored]
    explained += [Column(table.split, "split by --pattern")] if table.split else []
    taken = roles.taken
    wanted = [place for role in ("status", "violation") for place in roles.columns.get(role, ())]
    wanted += [place for place in roles.columns.get("run", ())[1:] if may_say_outcome(table.header[place])]
    if "effort" in roles and not (has_traces or has_run_ids or "solved" in roles):
        wanted.append(roles["effort"])  # A few round efforts are settings, such as 10 and 100 epochs.
    costs: dict[str, np.ndarray] = {}
    for place, name in enumerate(table.header):
        role = "" if place in taken else _evident_role(table, roles, place, has_traces, has_run_ids)
        if role == _MEASUREMENT and len(costs) < _MOST_COSTS and (amounts := _cost_in(table, place)) is not None:
            costs[name] = amounts[rows.kept]
        if role:
            explained.append(Column(name, role))
        elif place not in taken:
            wanted.append(place)
    names = _distinct_headings(table)
    columns = _labels(table, wanted, roles.columns.get("violation", ())) if wanted else {}
    labels = {names[place]: columns[place][rows.kept].categorical() for place in sorted(columns)}
    return Leftovers(explained=explained, labels=labels, costs=costs)


def _cost_in(table: Table, place: int) -> np.ndarray | None:
    """The numbers of a column of time or memory, if it is one and holds plain amounts."""
    if not names_cost(table.header[place]):
        return None
    try:
        columns = columns_of(table, [], [place])
    except ReportgenError:
        return None
    return None if columns.units.get(place) else columns.numbers[place]


def _distinct_headings(table: Table) -> list[str]:
    header = table.header
    return [name if name and header.count(name) == 1 else f"{name} (column {at + 1})" for at, name in enumerate(header)]


def _evident_role(table: Table, roles: Roles, place: int, has_traces: bool, has_run_ids: bool) -> str:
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
    if (names_bound(name) and not is_flag) or holds_known_values(table, place):
        return "not used: a best known value or a bound"
    role = "a timestamp" if holds_timestamps(table, place) else incidental_role(name, cells)
    if role == "a timestamp":
        return f"not used: {role}"
    if may_say_outcome(name) and (is_flag or not are_numbers or ROLE_OF.get(key(name)) != "value"):
        return ""
    if role == "a remark":  # It may be all that tells of a crash.
        return ""
    if not role and has_run_ids and key(name).removesuffix("id") in ("gpu", "device") and are_numbers:
        role = "a host name"
    is_measured = names_measurement(name) and (are_numbers or not cells)
    # Without run ids, a few values of memory or of restarts may be settings.
    if not role and ((is_measured and (has_run_ids or has_traces)) or (has_traces and _looks_measured(cells))):
        role = "another measurement"
    return role and f"not used: {role}"


def _looks_measured(cells: Sequence[str]) -> bool:
    return 2 * len(set(cells)) > len(cells) > 3 and all(map(is_number, cells))


def _labels(table: Table, places: Sequence[int], violations: Sequence[int]) -> dict[int, Names]:
    """Each column as names. Of numbers that are measured, and so all differ, only the signs are kept."""
    measured = [place for place in places if place in violations or _is_measured(table, place)]
    labels = dict(columns_of(table, [place for place in places if place not in measured]).names)
    for place in measured:
        try:
            amounts = _amounts(table, place)
        except ReportgenError:
            if place in violations:
                raise
            labels |= columns_of(table, [place]).names  # Further down it holds words.
        else:
            labels[place] = Names(sign_codes(amounts), [*SIGNS, ""])
    return labels


def _is_measured(table: Table, place: int) -> bool:
    cells = table.sample(place)
    if names_violation(table.header[place]):
        return not any(cell.isalpha() and cell.lower() in TRUTHS for cell in cells)
    has_fractions = any(re.search(r"\.\d*[1-9]|e-", cell) for cell in cells)
    return _looks_measured(cells) and has_fractions


def _amounts(table: Table, place: int) -> np.ndarray:
    """A column's numbers. A cell may list several constraints, as in [-0.5, 2], of which the largest counts."""
    if not any(cell[0] in "[(" for cell in table.sample(place)):
        return columns_of(table, [], [place]).numbers[place]
    lists = columns_of(table, [place]).names[place]
    items = (re.findall(r"-?\d[\d.]*(?:e[-+]?\d+)?|-?inf", re.sub(r"np\.\w+", "", cell)) for cell in lists.names)
    return np.array(
        [max((np.inf if item == "inf" else as_number(item) or 0 for item in each), default=np.nan) for each in items]
    )[lists.codes]
