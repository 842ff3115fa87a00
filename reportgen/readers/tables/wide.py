"""A table with a column for each run, algorithm or problem, turned into a long one."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pyarrow as pa

from reportgen.errors import ReportgenError
from reportgen.model.records import Note
from reportgen.readers.tables.advice import refusal, stacked
from reportgen.readers.tables.cells import Names, columns_of, is_number, is_word, names_of
from reportgen.readers.tables.header import has_numbers
from reportgen.readers.tables.repeats import period
from reportgen.readers.tables.roles import Roles, chosen, is_index
from reportgen.readers.tables.runs import grouped, numbered
from reportgen.readers.tables.table import Batch, NotRuns, Table, listed
from reportgen.readers.tables.vocabulary import ROLE_OF, SUMMARIES, Dialect, key
from reportgen.settings import Settings

_LABELS = ("algorithm", "problem", "run", "effort", "dimension", "group", "budget", "metric")


def _labels(table: Table, settings: Settings, fields: Mapping[str, str], across: str) -> dict[str, tuple[int, ...]]:
    """The columns that describe the rows: those that options name, and leading ones with known names or words."""
    labels = chosen(table, replace(settings, value=None), fields)
    for place, name in enumerate(table.header):
        cells = [row[place] for row in table.start[:10] if place < len(row)]
        wordy, role = sum(map(is_word, cells)) > sum(map(is_number, cells)), ROLE_OF.get(key(name))
        if any(place in places for places in labels.values()):
            continue
        if role not in _LABELS or role == across:
            if not wordy and not (table.headed and is_index(name)):
                break
            # A column without a known name says what the rows are, unless it only counts them.
            role = (settings.rows or "problems")[:-1] if wordy else "index"
            role = "algorithm" if role == across == "problem" else "index" if role == "effort" else role
        labels[role] = (*labels.get(role, ()), place)
    return labels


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


def _check_first_column(table: Table, place: int, values: np.ndarray, groups: np.ndarray) -> None:
    """Refuse to take a problem's size or setting for an algorithm: it stays the same over blocks of rows."""
    first = values[:, 0]
    blocks = 1 + np.count_nonzero((first[1:] != first[:-1]) | (groups[1:] != groups[:-1]))
    varied = np.count_nonzero(values[1:, -1] != values[:-1, -1]) > 2 * blocks
    if groups.max() + 1 < blocks <= len(values) / 5 and varied and len(values) % blocks == 0:
        problem = f"Column '{table.header[place]}' seems to describe the problem rather than hold results."
        raise table.error(problem, f"Name all such columns with --problem, as in --problem '{table.header[place]}'.")


def melted(table: Table, settings: Settings, fields: Mapping[str, str]) -> tuple[Table, Roles]:
    across = str(settings.wide)[:-1]
    if settings.rows == settings.wide:
        raise ReportgenError(f"--wide and --rows cannot both be {settings.wide}.", "Change one of them.")
    if not has_numbers(table):
        raise refusal(table, {}, settings)
    if error := stacked(table):
        raise error
    labels, notes = _labels(table, settings, fields, across), list(table.notes)
    labelled = [place for places in labels.values() for place in places]
    places = [place for place in range(len(table.header)) if place not in labelled]
    if summaries := [table.header[place] for place in places if _is_summary(table.header[place])]:
        places = [place for place in places if table.header[place] not in summaries]
        if names := [name for name in summaries if key(name) in SUMMARIES]:
            notes.append(Note("summaries", f"The columns {listed(names)} are summaries, and are left out."))
    if labelled:

        def holds_runs(batch: Batch) -> np.ndarray:
            column = names_of(batch.cells[min(labelled)])
            return column.where(key(name) not in SUMMARIES for name in column.names)

        if not all(holds_runs(batch).all() for batch in table.batches()):
            notes.append(Note("summaries", "Rows with a name such as 'mean' are summaries, and are left out."))
            table = table.filtered(holds_runs)
    columns = columns_of(table, labelled, places)
    places = [place for place in places if not columns.empty[place].all()]
    if not places:
        raise NotRuns("No column is left that holds runs.", "Check --wide and the table's header.", table.shown)
    values = np.column_stack([columns.numbers[place] for place in places])
    empty = np.column_stack([columns.empty[place] for place in places])
    described = {
        role: [(table.header[at], columns.names[at]) for at in labels[role]] for role in labels if role != "index"
    }
    along = _along(table, settings, labels, values)
    if not table.headed and not labels and _counts_rows(values, along == "effort"):
        notes.append(Note("layout", f"The first column of a wide table rises from row to row, so it is the {along}."))
        described[along] = [(along, names_of(pa.array(values[:, 0])))]
        values, empty, places = values[:, 1:], empty[:, 1:], places[1:]
    headings = [table.header[place] for place in places]
    if across != "run" and (not table.headed or "" in headings or len(set(headings)) < len(headings)):
        remedy = "Give each column a name of its own in a header, or with --columns."
        raise table.error(f"Not every column has a name to tell the {settings.wide} apart.", remedy)
    if len(set(headings)) < len(headings) or "" in headings:
        headings = [str(place + 1) for place in range(len(places))]

    keys = [names for part in described.values() for _, names in part]
    size = period([names.codes for names in keys], values)
    if size < len(values) and not settings.deterministic:
        notes.append(
            Note("repeated_rows", f"A table holds the same rows {len(values) // size} times; they count once.")
        )
        values, empty = values[:size], empty[:size]
    rows = np.arange(len(values))
    groups = grouped([Names.repeated("", columns.rows), *keys])[rows]
    if across == "algorithm" and len(places) > 1:
        _check_first_column(table, places[0], values, groups)
    if along not in described and (along != "problem" or not (labels.keys() | fields.keys()) & {"problem"}):
        counts = numbered(groups)
        if along == "effort" and settings.efforts:
            if counts.max() + 1 != len(settings.efforts):
                problem = f"--efforts gives {len(settings.efforts)} efforts, but the table has {counts.max() + 1} rows."
                raise table.error(problem, "Give one effort for each row.")
            described[along] = [("effort", names_of(pa.array(np.array(settings.efforts)[counts])))]
        elif along == "effort":
            notes.append(
                Note("effort", "Effort is the number of the row in its table (--efforts gives the true ones).")
            )
            described[along] = [("checkpoints", Names.counted(counts))]
        elif along == "problem" and "algorithm" not in labels:
            described[along] = [("problem", Names.counted(counts))]

    count = len(places)
    long = {
        (role, place): (heading, pa.array(names.names, pa.string()).take(np.tile(names.codes[rows], count)))
        for role, part in described.items()
        for place, (heading, names) in enumerate(part)
    }
    long[across, -1] = (across, pa.array(headings, pa.string()).take(np.repeat(np.arange(count), len(rows))))
    long["value", 0] = (settings.value or "value", pa.array(values.ravel("F"), mask=empty.ravel("F")))
    positions: dict[str, tuple[int, ...]] = {}
    for place, (role, _) in enumerate(long):
        positions[role] = (*positions.get(role, ()), place)

    def lines() -> np.ndarray:
        return np.tile(np.concatenate([batch.lines() for batch in table.batches() if len(batch)])[rows], count)

    batch = Batch([cells for _, cells in long.values()], lines)
    header = tuple(heading for heading, _ in long.values())
    result = replace(table, header=header, batches=lambda: [batch], start=[], notes=tuple(notes))
    return result, Roles(positions, Dialect("wide table", rows="efforts" if along == "effort" else "runs"))
