"""Which column plays which role, and which rows `--where` keeps."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np

from reportgen.errors import ReportgenError, closest_names
from reportgen.readers.tables.advice import refusal
from reportgen.readers.tables.cells import TRUTHS, as_text, columns_of, is_word, names_of
from reportgen.readers.tables.table import Batch, NotRuns, Table, listed
from reportgen.readers.tables.vocabulary import (
    BEST,
    DIALECTS,
    DOPAMINE,
    OPTUNA,
    RANK,
    ROLE_OF,
    SUMMARIES,
    TIMES,
    Dialect,
    key,
)
from reportgen.settings import Settings, as_number

OPTIONS = ("algorithm", "problem", "run", "effort", "value", "solved", "dimension", "group", "parameter")


@dataclass(frozen=True)
class Roles:
    """The positions of each role's columns. `spare` columns have no role and might tell runs apart."""

    columns: Mapping[str, tuple[int, ...]]
    dialect: Dialect = field(default_factory=Dialect)
    spare: tuple[int, ...] = ()

    def __contains__(self, role: str) -> bool:
        return role in self.columns

    def __getitem__(self, role: str) -> int:
        return self.columns[role][0]


def position(table: Table, name: str) -> int | None:
    """The column called `name`: exactly, else in any case, else by its key."""
    for form in (str, str.casefold, key):
        found = [place for place, column in enumerate(table.header) if form(column) == form(name)]
        if len(found) > 1:
            raise table.error(f"{len(found)} columns are called '{name}'.", "Rename or remove all but one.")
        if found:
            return found[0]
    return None


def _absent(table: Table, option: str, name: str) -> ReportgenError:
    holds_runs = len({ROLE_OF.get(key(column)) for column in table.header} & {"algorithm", "run", "effort", "value"})
    remedy = closest_names(name, table.header) if table.headed else "It has no header: name its columns with --columns."
    kind = ReportgenError if holds_runs > 1 and len(table.start) > 1 else NotRuns
    return kind(f"There is no column '{name}' for --{option}.", remedy, table.shown)


def chosen(table: Table, settings: Settings, fields: Mapping[str, str]) -> dict[str, tuple[int, ...]]:
    """The columns that options name."""
    columns: dict[str, tuple[int, ...]] = {}
    for role in OPTIONS:
        given = getattr(settings, role)
        names = given if role == "problem" else [given] if given else []
        if role in ("algorithm", "run") and given and position(table, given) is None:
            names = [name.strip() for name in given.split(",")]
        for name in names:
            if (place := position(table, name)) is not None:
                columns[role] = (*columns.get(role, ()), place)
            elif role not in fields:
                raise _absent(table, role, name)
    return columns


def is_index(name: str) -> bool:
    return key(name) in ("", "index", "unnamed0", "unnamed01")


def _dialect(table: Table, keys: list[str]) -> Dialect:
    present, spelt = set(keys), set(table.header)
    for dialect in DIALECTS:
        # Dopamine's names are so common that they count only without others.
        alone = dialect is not DOPAMINE or len(keys) == len(dialect.spelt)
        if alone and present.issuperset(dialect.marks.split()) and spelt.issuperset(dialect.spelt):
            return dialect
    return Dialect()


def roles_of(table: Table, settings: Settings, fields: Mapping[str, str]) -> Roles:
    keys = [key(name) for name in table.header]
    dialect, columns = _dialect(table, keys), chosen(table, settings, fields)
    for role, names in dialect.roles.items():
        columns.setdefault(role, tuple(keys.index(name) for name in names.split() if name in keys))
    taken = {place for places in columns.values() for place in places}
    candidates: dict[str, list[int]] = {}
    for place in sorted(set(range(len(keys))) - taken, key=lambda place: (RANK.get(keys[place], 0), place)):
        meaning = ROLE_OF.get(keys[place])
        if meaning and not (meaning == "value" and _is_wordy(table, place)):
            candidates.setdefault(meaning, []).append(place)
    if keys[-1] == "evaluation" and not (candidates.keys() | columns.keys()) & {"value", "solved"}:
        # On its own at the end of a row, the word means the result rather than a count.
        candidates = {role: [at for at in places if at < len(keys) - 1] for role, places in candidates.items()}
        candidates["value"] = [len(keys) - 1]
    for role, places in candidates.items():
        if places and role not in columns:
            position(table, table.header[places[0]])  # Refuses a name that two columns have.
            columns[role] = (places[0],)
    columns = {role: places for role, places in columns.items() if places}
    taken = {place for places in columns.values() for place in places}
    if (
        len(candidates.get("effort", [])) > 1
        and "solved" not in columns
        and columns.get("effort") == (candidates["effort"][0],)
    ):
        columns["effort"] = (_cumulative(table, columns, candidates["effort"]),)
    efforts = [place for place, name in enumerate(keys) if ROLE_OF.get(name) == "effort" or name == "stopval"]
    spare = [
        place
        for place, name in enumerate(table.header)
        if place not in taken and place not in efforts and not is_index(name) and not _is_result(keys[place])
    ]

    if dialect is OPTUNA and "value" not in columns and "values1" in keys:
        raise table.error("This Optuna study has several objectives.", "Choose one, as in --value values_0.")
    if not settings.value and "value" not in dialect.roles:
        _check_value(table, columns, candidates.get("value", []))
    if not columns.keys() & {"value", "solved"}:
        # Timings with nothing beside them are the result, not the effort.
        timed = "effort" in columns and not settings.effort and keys[columns["effort"][0]] in TIMES
        others = [place for place in spare if not _is_wordy(table, place) or _says_outcome(table, place)]
        if not timed or others or len(efforts) > 1 or not (columns.keys() | fields.keys()) & {"algorithm", "run"}:
            raise refusal(table, columns, fields)
        columns["value"] = columns.pop("effort")
    return Roles(columns, dialect, tuple(spare))


def _is_result(name: str) -> bool:
    """A single letter is the value only for want of another: F is as often a parameter."""
    return ROLE_OF.get(name) == "value" and len(name) > 1


def _cumulative(table: Table, columns: Mapping[str, tuple[int, ...]], efforts: list[int]) -> int:
    """The first effort column that adds up along a run. Some loggers give only what each iteration took."""
    rows = [row for row in table.start if len(row) >= len(table.header)]
    names = [place for role in ("algorithm", "problem", "run") for place in columns.get(role, ())]
    within = np.array([all(one[at] == other[at] for at in names) for one, other in pairwise(rows)], bool)
    cells = np.array([[as_number(row[at].replace(",", ".")) for at in efforts] for row in rows], float)
    steps = np.diff(cells.reshape(-1, len(efforts)), axis=0)[within]
    if len(steps) < 4 or (rising := steps[:, -1] > 0).mean() < 0.8:
        return efforts[0]
    # A clock may stand still between two records, but a count may not.
    timed = np.array([key(table.header[at]) in TIMES for at in efforts])
    stalls = (steps[rising] < 0).any(axis=0) | (~timed & ((steps[rising] == 0).mean(axis=0) > 0.5))
    return efforts[int(stalls.argmin())]


def _is_wordy(table: Table, place: int) -> bool:
    cells = [row[place] for row in table.start[:20] if place < len(row) and row[place]]
    return bool(cells) and all(is_word(cell) and not any(map(str.isdigit, cell)) for cell in cells)


def _says_outcome(table: Table, place: int) -> bool:
    cells = [row[place].lower() for row in table.start if place < len(row)]
    return key(table.header[place]) in ("status", "result") or any(cell in TRUTHS for cell in cells)


def _check_value(table: Table, columns: dict[str, tuple[int, ...]], places: list[int]) -> None:
    """Several results, or a summary's best value, are never chosen from."""
    keys = {key(name) for name in table.header}
    if len(keys & SUMMARIES) > 1 and "run" not in columns:
        effort = key(table.header[columns["effort"][0]]) if "effort" in columns else None
        if effort is None or effort in TIMES:
            columns.pop("value", None)
            return
    rivals = [table.header[place] for place in places if key(table.header[place]) in BEST]
    rivals = rivals or [table.header[place] for place in places if _is_result(key(table.header[place]))]
    if len(rivals) > 1:
        remedy = f"Choose one, as in --value '{rivals[0]}'."
        raise table.error(f"Several columns could be the value: {listed(rivals)}.", remedy)


def selected(table: Table, settings: Settings, fields: Mapping[str, str]) -> Table:
    """The rows that `--where` keeps."""
    for name, wanted in settings.where.items():
        if (place := position(table, name)) is not None:
            table = _matching(table, place, wanted.strip())
        elif name not in fields:
            raise _absent(table, "where", name)
        elif fields[name] != wanted:
            raise NotRuns(f"Its {name} is not '{wanted}'.", "Check --where.", table.shown)
    return table


def _matching(table: Table, place: int, wanted: str) -> Table:
    number = as_number(wanted)

    def keep(batch: Batch) -> np.ndarray:
        # 10 matches 10.0, but 1 does not match the name 001.
        column = names_of(batch.cells[place])
        return column.where(
            name == wanted
            or (number is not None and "." in name + wanted and as_text(as_number(name)) == as_text(number))
            for name in column.names
        )

    matching = table.filtered(keep)
    if not any(map(len, matching.batches())):
        choices = listed(sorted(columns_of(table, [place]).names[place].names), 30)
        raise NotRuns(f"No row has {table.header[place]}={wanted}.", f"--where can choose from {choices}.", table.shown)
    return matching
