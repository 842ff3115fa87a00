"""Which column plays which role."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np

from reportgen.errors import ReportgenError, closest_names
from reportgen.model.records import Column
from reportgen.readers.base import AbsentMetric
from reportgen.readers.phrases import quoted_list, shell_option
from reportgen.readers.tables.cells import is_number, is_word
from reportgen.readers.tables.dialects import Dialect, dialect_of
from reportgen.readers.tables.numbers import columns_of
from reportgen.readers.tables.questions import no_value, statistics_side_by_side
from reportgen.readers.tables.table import NotRuns, Table
from reportgen.readers.vocabulary.columns import (
    BEST,
    RANK,
    RESOURCES,
    ROLE_OF,
    TIMES,
    are_epoch_times,
    incidental_role,
    is_index,
    is_timestamp,
    key,
    statistic_in,
    words_of,
)
from reportgen.readers.vocabulary.known import names_bound
from reportgen.readers.vocabulary.outcomes import TRUTHS, may_say_outcome, names_error_message, outcome_of_cell
from reportgen.settings import Settings, as_number

OPTIONS = "algorithm problem run effort value solved status violation dimension group parameter"
_RUN_HEADING = re.compile(r"(run|trial|seed|rep|repetition)\d+")

Places = dict[str, tuple[int, ...]]


@dataclass(frozen=True)
class Roles:
    """The positions of each role's columns. `spare` columns have no role and might tell runs apart.

    Where the table was made from a wide one, `wide_columns` lists the columns of that.
    """

    columns: Mapping[str, tuple[int, ...]]
    dialect: Dialect = field(default_factory=Dialect)
    spare: tuple[int, ...] = ()
    wide_columns: tuple[Column, ...] = ()

    def __contains__(self, role: str) -> bool:
        return role in self.columns

    def __getitem__(self, role: str) -> int:
        return self.columns[role][0]

    @property
    def taken(self) -> set[int]:
        """The positions of all columns that have a role."""
        return {place for places in self.columns.values() for place in places}

    def headings(self, table: Table) -> dict[str, list[str]]:
        return {role: [table.header[place] for place in places] for role, places in self.columns.items()}


def position(table: Table, name: str) -> int | None:
    """The column called `name`: exactly, else in any case, else by its key."""
    for form in (str, str.casefold, key):
        places = [place for place, column in enumerate(table.header) if form(column) == form(name)]
        if len(places) > 1:
            raise table.error(f"{len(places)} columns are called '{name}'.", "Rename or remove all but one.")
        if places:
            return places[0]
    return None


def absent_column(table: Table, option: str, name: str) -> ReportgenError:
    holds_runs = len({ROLE_OF.get(key(column)) for column in table.header} & {"algorithm", "run", "effort", "value"})
    remedy = closest_names(name, table.header) if table.headed else "It has no header: name its columns with --columns."
    kind: type[ReportgenError] = AbsentMetric if option in ("value", "effort") else ReportgenError
    if holds_runs < 2 or len(table.start) < 2:
        kind = NotRuns
    return kind(f"There is no column '{name}' for --{option}.", remedy, table.shown)


def chosen_columns(table: Table, settings: Settings, fields: Mapping[str, str]) -> Places:
    """The columns that options name."""
    columns: Places = {}
    for role in OPTIONS.split():
        given = getattr(settings, role)
        names = [given] if isinstance(given, str) else given or []
        if role in ("algorithm", "run") and given and position(table, given) is None:
            names = [name.strip() for name in given.split(",")]
        for name in names:
            if (place := position(table, name)) is not None:
                columns[role] = (*columns.get(role, ()), place)
            elif role not in fields:
                raise absent_column(table, role, name)
    return columns


def roles_of(table: Table, settings: Settings, fields: Mapping[str, str], other_metrics: Collection[str] = ()) -> Roles:
    keys = [key(name) for name in table.header]
    dialect = dialect_of(table.header[: len(keys) - table.from_path])
    columns = chosen_columns(table, settings, fields)
    for role, names in dialect.roles.items():
        places = tuple(keys.index(name) for name in names.split() if name in keys)
        columns.setdefault(role, tuple(place for place in places if (place,) != columns.get("value")))
    candidates = _candidates(table, columns, fields)
    for role, fitting in candidates.items():
        if role not in columns:
            position(table, table.header[fitting[0]])  # Refuses a name that two columns have.
            columns[role] = (fitting[0],)
    columns = {role: places for role, places in columns.items() if places}
    if len(efforts := candidates.get("effort", [])) > 1 and "solved" not in columns and not settings.main_effort:
        # What is compared as a metric is the axis only for want of another.
        efforts = sorted(efforts, key=lambda place: keys[place] in map(key, other_metrics))
        columns["effort"] = columns["effort"] if "effort" in dialect.roles else (_cumulative(table, columns, efforts),)
    columns |= {role: columns[role][:1] for role in ("effort", "value") if role in columns}
    if "run" not in columns and "run" not in fields and "run" not in dialect.roles:
        columns |= _instances_as_runs(table, columns)

    if not settings.main_value and "value" not in dialect.roles:
        _check_value(table, columns, candidates.get("value", []), fields)
    taken = {place for places in columns.values() for place in places}
    spare = [place for place, name in enumerate(table.header) if place not in taken and _could_be_setting(name)]
    if not columns.keys() & {"value", "solved"}:
        if settings.main_effort or len(efforts) > 1 or not _is_only_timing(table, columns, spare, fields):
            raise no_value(table, columns, fields)
        columns["value"] = columns.pop("effort")
    return Roles(columns, dialect, tuple(spare))


def _candidates(table: Table, columns: Places, fields: Mapping[str, str]) -> dict[str, list[int]]:
    """For each role, the free columns whose names and cells fit it, the most usual name first."""
    keys, own = [key(name) for name in table.header], len(table.header) - table.from_path
    taken = {place for places in columns.values() for place in places}
    candidates: dict[str, list[int]] = {}
    for place in sorted(set(range(len(keys))) - taken, key=lambda at: (at >= own, RANK.get(keys[at], 0), at)):
        role = ROLE_OF.get(keys[place])
        # A path may tell problems apart, but a model or a loss there is a setting, which must be asked about.
        if role and (place < own or (role == "problem" and role not in fields)) and _fits(table, place, role):
            candidates.setdefault(role, []).append(place)
    if len(values := candidates.get("value", [])) > 1 or "solved" in candidates:
        # An empty column called error is waiting for messages.
        values = [place for place in values if table.sample(place) or not names_error_message(keys[place])]
        candidates["value"] = values
    if keys[own - 1] == "evaluation" and not (candidates.keys() | columns.keys()) & {"value", "solved"}:
        # On its own at the end of a row, the word means the result rather than a count.
        candidates = {role: [at for at in places if at != own - 1] for role, places in candidates.items()}
        candidates["value"] = [own - 1]
    return {role: places for role, places in candidates.items() if places}


def _fits(table: Table, place: int, role: str) -> bool:
    if role == "effort":
        return not holds_timestamps(table, place)
    if role != "value":
        return True
    cells = table.sample(place)[:20]
    if not cells or any(map(_is_amount, cells)):
        return True
    # The file of one run may hold only "timeout" as its cost.
    says_how_it_ended = names_error_message(table.header[place]) or key(table.header[place]) == "result"
    return not says_how_it_ended and not any(is_word(cell) and outcome_of_cell(cell) is None for cell in cells)


def _is_amount(cell: str) -> bool:
    return is_number(cell) or bool(re.match(r"[-+−<>$€£]?\.?\d", cell))


def holds_timestamps(table: Table, place: int) -> bool:
    name = key(table.header[place])
    if not (name in TIMES or name == "timestamp") or not (cells := table.sample(place)[:20]):
        return False
    numbers = [number for cell in cells if (number := as_number(cell)) is not None]
    # So many nanoseconds or milliseconds can be a run's true time.
    in_seconds = TIMES.get(name, "time") in ("time", "seconds")
    return is_timestamp(cells[0]) or (in_seconds and bool(numbers) and are_epoch_times(min(numbers), max(numbers)))


def _instances_as_runs(table: Table, columns: Places) -> Places:
    """As in BBOB, the numbered instances of a function are its repetitions."""
    for place, name in enumerate(table.header):
        if key(name) == "instance" and place not in columns.get("problem", (place,)):
            is_free = all(place not in places for places in columns.values())
            if is_free and ROLE_OF.get(key(table.header[columns["problem"][0]])) == "problem":
                names = columns_of(table, [*columns["problem"], *columns.get("algorithm", ()), place]).names
                rows = np.column_stack([column.codes for column in names.values()])
                has_one_row = "effort" not in columns and len(np.unique(rows, axis=0)) == len(rows)
                return {"run": (place,)} if has_one_row and all(map(str.isdigit, names[place].names)) else {}
    return {}


def _could_be_setting(name: str) -> bool:
    return not (is_index(name) or _is_result(key(name)) or ROLE_OF.get(key(name)) == "effort" or key(name) == "stopval")


def _is_result(name: str) -> bool:
    """A single letter is the value only for want of another: F is as often a parameter."""
    return ROLE_OF.get(name) == "value" and len(name) > 1


def _is_only_timing(table: Table, columns: Places, spare: Sequence[int], fields: Mapping[str, str]) -> bool:
    """Whether the effort is a time with no other result beside it, and so is the result itself."""

    def could_be_result(place: int) -> bool:
        name, cells = table.header[place], table.sample(place)
        is_explained = may_say_outcome(name) or incidental_role(name, cells) or set(words_of(name)) & RESOURCES
        is_flag = bool(cells) and all(cell.lower() in TRUTHS for cell in cells)
        return (
            not is_explained and place < len(table.header) - table.from_path and (is_flag or any(map(is_number, cells)))
        )

    timed = "effort" in columns and key(table.header[columns["effort"][0]]) in TIMES
    named = (columns.keys() | fields.keys()) & {"algorithm", "run"}
    return timed and bool(named) and not any(map(could_be_result, spare))


def _cumulative(table: Table, columns: Places, efforts: list[int]) -> int:
    """The first effort column that adds up along a run. Some loggers give only what each iteration took."""
    rows = table.full_rows()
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


def _check_value(table: Table, columns: Places, places: list[int], fields: Mapping[str, str]) -> None:
    """Several results, or several statistics of one, are never chosen from."""
    statistics = {place: word for place, name in enumerate(table.header) if (word := statistic_in(name))}
    statistics = {place: word for place, word in statistics.items() if not names_bound(table.header[place])}
    if "value" in columns and _summarises(table, columns, statistics):
        shown = sorted({*statistics, *columns["value"]})
        raise statistics_side_by_side(table, shown, "run" in columns or "run" in fields)
    if sum(bool(_RUN_HEADING.fullmatch(key(name))) for name in table.header) > 2:
        columns.pop("value", None)  # The best of a row of runs.
        return
    results = [place for place in places if _is_result(key(table.header[place]))]
    rivals = [place for place in results if key(table.header[place]) in BEST]
    if not rivals or (len(results) > len(rivals) == 1 and _belongs_to_problem(table, columns, rivals[0])):
        rivals = results
    if len(rivals) > 1:
        names = [table.header[place] for place in rivals]
        raise table.error(
            f"Several columns could be the value: {quoted_list(names)}.",
            f"Choose one, as in {shell_option('value', names[-1])}.",
            suggestions=[{"value": name} for name in reversed(names)],
            candidates=table.first_values(rivals),
        )


def _summarises(table: Table, columns: Places, statistics: Mapping[int, str]) -> bool:
    """Whether the value is one of several statistics. Along a run, the best and the mean describe a population."""
    value = columns["value"][0]

    def quantity(place: int) -> set[str]:
        return set(words_of(table.header[place])) - {statistics.get(place), "dev", "final", "value", "of"}

    beside = {word for place, word in statistics.items() if place != value and quantity(place) <= quantity(value)}
    if value not in statistics and not beside:
        return False
    bare = {word for place, word in statistics.items() if place != value and not quantity(value)}
    return bool((beside | bare) - {statistics.get(value)}) and not _follows_runs(table, columns)


def _follows_runs(table: Table, columns: Places) -> bool:
    """Whether the first rows are records along runs: those of the same names mostly rise in effort."""
    if "effort" not in columns:
        return False
    names = [place for role in ("algorithm", "problem", "dimension", "run") for place in columns.get(role, ())]
    latest: dict[tuple[str, ...], float] = {}
    rows, rises = table.full_rows(), 0
    for row in rows:
        run, effort = tuple(row[place] for place in names), as_number(row[columns["effort"][0]].replace(",", "."))
        rises += effort is not None and effort > latest.get(run, np.inf)
        latest[run] = effort or 0
    return 3 * rises >= 2 * max(len(rows) - len(latest), 1)


def _belongs_to_problem(table: Table, columns: Places, place: int) -> bool:
    """Whether a column such as `best` holds one number for each problem, as a best known value would."""
    problems = [at for role in ("problem", "dimension") for at in columns.get(role, ())]
    first_cells = {(tuple(row[at] for at in problems), row[place]) for row in table.full_rows()}
    if len(first_cells) > len({problem for problem, _ in first_cells}):
        return False
    runs = [at for role in ("algorithm", "run") for at in columns.get(role, ())]
    names = columns_of(table, [*problems, *runs, place]).names

    def count(places: Sequence[int]) -> int:
        return len(np.unique(np.column_stack([names[at].codes for at in places]), axis=0)) if places else 1

    return count([*problems, place]) == count(problems) < count([*problems, *runs])
