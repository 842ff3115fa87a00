"""A table with a column for each run, algorithm or problem, turned into a long one."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa

from reportgen.errors import ReportgenError
from reportgen.model.records import Note
from reportgen.readers.tables.advice import (
    NUMBERED,
    PROBLEM_LIKE,
    TRANSPOSE,
    check_unsummarised,
    named_runs,
    one_way,
    refusal,
    stacked,
)
from reportgen.readers.tables.cells import Names, columns_of, is_number, is_word, names_of
from reportgen.readers.tables.files.header import has_numbers, renamed
from reportgen.readers.tables.repeats import period, repetition
from reportgen.readers.tables.roles import Roles, chosen, is_index, roles_of, selected
from reportgen.readers.tables.rows import SUMMARY_ROWS
from reportgen.readers.tables.runs import grouped, numbered
from reportgen.readers.tables.table import Batch, NotRuns, Table, listed
from reportgen.readers.tables.vocabulary import BOUNDS, COUNTERS, ROLE_OF, SIZES, SUMMARIES, Dialect, key
from reportgen.settings import Settings

_LABELS = ("algorithm", "problem", "run", "effort", "dimension", "group", "budget", "metric")


def _labels(table: Table, settings: Settings, fields: Mapping[str, str], across: str) -> dict[str, tuple[int, ...]]:
    """The columns that describe the rows: those that options name, those of words, and leading ones of known names.

    Row numbers and remarks have the role "unused".
    """
    labels, leading = chosen(table, replace(settings, value=None), fields), True
    named = {place for places in labels.values() for place in places}
    for place, name in enumerate(table.header):
        cells = [row[place] for row in table.start if place < len(row)]
        wordy = any(map(is_word, cells)) and not any(map(is_number, cells))
        role = ROLE_OF.get(key(name))
        if place in named:
            continue
        whole = all(cell.removesuffix(".0").isdigit() for cell in cells)
        if across != "problem" and whole and key(name) in SIZES and (leading or name != "N"):
            role = "problem"
        elif key(name) in BOUNDS or (
            leading and whole and table.headed and role not in _LABELS and _numbers_rows(name, cells)
        ):
            role = "unused"
        elif role not in _LABELS or role == across or not (leading or wordy or role in ("problem", "effort", "run")):
            if leading and (wordy or 2 * sum(map(is_word, cells)) > len(cells)):
                role = (settings.rows or ("algorithms" if across == "problem" else "problems"))[:-1]
            elif wordy or (leading and table.headed and is_index(name)):
                role = "unused"
            else:
                leading = False
                continue
        if role in labels and role != "problem":
            role = "unused"
        labels[role] = (*labels.get(role, ()), place)
    return labels


def _numbers_rows(name: str, cells: Sequence[str]) -> bool:
    counts = any(list(cells) == [str(first + place) for place in range(len(cells))] for first in (0, 1))
    return key(name) in COUNTERS or (counts and len(cells) >= 8 and not NUMBERED.fullmatch(key(name)))


def _is_summary(name: str) -> bool:
    return key(name) in SUMMARIES or name.endswith(("__MIN", "__MAX", " - _step"))


def _along(table: Table, settings: Settings, labels: Mapping[str, tuple[int, ...]], values: np.ndarray) -> str:
    """What the rows are."""
    if settings.rows:
        return settings.rows[:-1]
    if "effort" in labels or settings.efforts:
        return "effort"
    if settings.wide != "runs":
        return "run"
    if labels.keys() & {"problem", "algorithm"} or len(values) == 1:
        return "problem"
    if not (values[1:] > values[:-1]).any() or not (values[1:] < values[:-1]).any() or len(values) > 100:
        return "effort"
    raise table.error("The rows could be efforts or problems.", "Add --rows efforts or --rows problems.")


def _counts_rows(values: np.ndarray, efforts: bool) -> bool:
    """Whether the first column of a table without a header numbers its rows, or gives their efforts."""
    first, steps = values[:, 0], np.diff(values[:, 0]) if np.isfinite(values[:, 0]).all() else np.zeros(1)
    if min(values.shape) < 3 or not (steps > 0).all() or first[0] < 0:
        return False
    rest = values[:, 1:]
    if efforts and not (rest[1:] > rest[:-1]).any():
        return True
    return bool(first[0] <= 1 and (steps == 1).all() and (rest % 1 > 0).any())


def _check_first_column(table: Table, name: str, values: np.ndarray, groups: np.ndarray) -> None:
    """Refuse to take a problem's size or setting for an algorithm: it stays the same over blocks of rows."""
    first = values[:, 0]
    blocks = 1 + np.count_nonzero((first[1:] != first[:-1]) | (groups[1:] != groups[:-1]))
    varied = np.count_nonzero(values[1:, -1] != values[:-1, -1]) > 2 * blocks
    if groups.max() + 1 < blocks <= len(values) / 5 and varied and len(values) % blocks == 0:
        problem = f"Column '{name}' seems to describe the problem rather than hold results."
        raise table.error(problem, f"Name all such columns with --problem, as in --problem '{name}'.")


def _without_summary_rows(table: Table, place: int) -> Table:
    def holds_runs(batch: Batch) -> np.ndarray:
        column = names_of(batch.cells[place])
        return column.where(key(name) not in SUMMARIES for name in column.names)

    if all(holds_runs(batch).all() for batch in table.batches()):
        return table
    return replace(table.filtered(holds_runs), notes=(*table.notes, SUMMARY_ROWS))


@dataclass
class _Matrix:
    """The results of a wide table, rows by columns, and for each role the columns that describe the rows."""

    table: Table
    headings: list[str]
    values: np.ndarray
    empty: np.ndarray
    described: dict[str, list[tuple[str, Names]]]
    notes: list[Note]

    @property
    def keys(self) -> list[Names]:
        return [names for part in self.described.values() for _, names in part]

    def take_first_column(self, role: str) -> None:
        self.notes.append(Note("layout", f"The first column rises from row to row, so it is taken as the {role}."))
        self.described[role] = [(role, names_of(pa.array(self.values[:, 0])))]
        self.headings, self.values, self.empty = self.headings[1:], self.values[:, 1:], self.empty[:, 1:]

    def take_metric(self) -> str:
        """The ending that all headings share, as Weights & Biases writes "run - metric"."""
        names, _, metrics = zip(*(heading.rpartition(" - ") for heading in self.headings), strict=True)
        if not all(names) or len(set(metrics)) > 1:
            return ""
        self.headings = list(names)
        return str(metrics[0])

    def drop_repeats(self) -> None:
        size = period([names.codes for names in self.keys], self.values)
        # One row over and over is a stalled trace or a set of copies, which are reported as such.
        if 1 < size < len(self.values):
            self.notes.append(repetition(len(self.values) // size))
            self.values, self.empty, rows = self.values[:size], self.empty[:size], np.arange(size)
            self.described = {role: [(h, names[rows]) for h, names in part] for role, part in self.described.items()}

    def number_rows(self, role: str, counts: np.ndarray, efforts: tuple[float, ...]) -> None:
        if role != "effort":
            self.described[role] = [(role, Names.counted(counts))]
        elif not efforts:
            self.notes.append(Note("effort", "Effort is the number of a row in its table (--efforts gives true ones)."))
            self.described[role] = [("checkpoints", Names.counted(counts))]
        elif counts.max() + 1 == len(efforts):
            self.described[role] = [(role, names_of(pa.array(np.array(efforts)[counts])))]
        else:
            problem = f"--efforts gives {len(efforts)} efforts, but the table has {counts.max() + 1} rows."
            raise self.table.error(problem, "Give one effort for each row.")

    def long(self, headings: Mapping[str, list[str]], value: str) -> tuple[Table, dict[str, tuple[int, ...]]]:
        rows, count = self.values.shape
        columns = [
            (role, heading, pa.array(names.names, pa.string()).take(np.tile(names.codes, count)))
            for role, part in self.described.items()
            for heading, names in part
        ]
        columns += [
            (role, role, pa.array(each).take(np.repeat(np.arange(count), rows))) for role, each in headings.items()
        ]
        columns.append(("value", value, pa.array(self.values.ravel("F"), mask=self.empty.ravel("F"))))
        roles, header, cells = zip(*columns, strict=True)

        def lines() -> np.ndarray:
            return np.tile(np.concatenate([each.lines() for each in filter(len, self.table.batches())])[:rows], count)

        batches = [Batch(cells, lines)]
        table = replace(self.table, header=header, batches=lambda: batches, start=[], notes=tuple(self.notes))
        return table, {role: tuple(at for at, each in enumerate(roles) if each == role) for role in roles}


def _matrix(table: Table, labels: Mapping[str, tuple[int, ...]]) -> _Matrix:
    labelled = [place for places in labels.values() for place in places]
    table = _without_summary_rows(table, min(labelled)) if labelled else table
    others = {place: name for place, name in enumerate(table.header) if place not in labelled}
    unused = [table.header[place] for place in labels.get("unused", ()) if not is_index(table.header[place])]
    unused += [name for name in others.values() if key(name) in SUMMARIES]
    notes = [Note("summaries", f"The columns {listed(unused)} are not runs, and are left out.")] if unused else []
    columns = columns_of(table, labelled, [place for place, name in others.items() if not _is_summary(name)])
    places = [place for place, empty in columns.empty.items() if not empty.all()]
    if not places:
        raise NotRuns("No column is left that holds runs.", "Check --wide and the table's header.", table.shown)
    return _Matrix(
        table,
        [table.header[place] for place in places],
        np.column_stack([columns.numbers[place] for place in places]),
        np.column_stack([columns.empty[place] for place in places]),
        {role: [(table.header[at], columns.names[at]) for at in labels[role]] for role in labels if role != "unused"},
        [*table.notes, *notes],
    )


def _headings(matrix: _Matrix, across: str, named: set[str]) -> dict[str, list[str]]:
    """For each role that the columns tell apart, each column's name. `named` holds the roles known otherwise."""
    headings = matrix.headings
    if across == "run" and (split := named_runs(headings)):
        of_problems = "algorithm" in named or all(map(PROBLEM_LIKE.match, split[0]))
        return {"problem" if of_problems else "algorithm": split[0], "run": split[1]}
    if matrix.table.headed and "" not in headings and len(set(headings)) == len(headings):
        return {across: headings}
    if across != "run":
        remedy = "Give each column a name of its own in a header, or with --columns."
        raise matrix.table.error(f"Not every column has a name to tell the {across}s apart.", remedy)
    return {across: [str(place + 1) for place in range(len(headings))]}


def _melted(table: Table, settings: Settings, fields: Mapping[str, str]) -> tuple[Table, Roles]:
    across = str(settings.wide)[:-1]
    if settings.rows == settings.wide:
        raise ReportgenError(f"--wide and --rows cannot both be {settings.wide}.", "Change one of them.")
    if not has_numbers(table):
        raise refusal(table, {}, fields)
    if error := stacked(table):
        raise error
    labels = _labels(table, settings, fields, across)
    matrix = _matrix(table, labels)
    along = _along(table, settings, labels, matrix.values)
    if not table.headed and not labels and _counts_rows(matrix.values, along == "effort"):
        matrix.take_first_column(along)
    if along == "effort" and one_way(matrix.values.T) and not one_way(matrix.values) and len(matrix.headings) > 7:
        raise table.error("The values move one way along each row, so the rows seem to be the runs.", TRANSPOSE)
    metric = matrix.take_metric()
    headings = _headings(matrix, across, {*labels, *fields})
    if not settings.deterministic:
        matrix.drop_repeats()
    groups = grouped([Names.repeated("", len(matrix.values)), *matrix.keys])
    if across != "run" and len(matrix.headings) > 1:
        _check_first_column(table, matrix.headings[0], matrix.values, groups)
    if along != "run" and along not in matrix.described and (along == "effort" or len(groups) > groups.max() + 1):
        matrix.number_rows(along, numbered(groups), settings.efforts)
    long, columns = matrix.long(headings, settings.value or metric or "value")
    return long, Roles(columns, Dialect("wide table", rows="efforts" if along == "effort" else "runs"))


def lengthened(table: Table, settings: Settings, fields: Mapping[str, str]) -> tuple[Table, Roles]:
    """The selected rows of any table, with a row for each record, and the roles of the columns."""
    check_unsummarised(table)
    table = selected(renamed(table, settings.columns), settings, fields)
    return _melted(table, settings, fields) if settings.wide else (table, roles_of(table, settings, fields))
