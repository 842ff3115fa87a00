"""The results of a wide table as a matrix, and that matrix as a long table."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import compress

import numpy as np
import pandas as pd
import pyarrow as pa

from reportgen.model.design import CHECKPOINTS
from reportgen.model.records import Column, Note
from reportgen.readers.base import Outcome
from reportgen.readers.phrases import quoted_list
from reportgen.readers.tables.cells import Names, is_word, names_of
from reportgen.readers.tables.long.repeats import period, repetition
from reportgen.readers.tables.long.rows import SUMMARY_ROWS
from reportgen.readers.tables.numbers import Columns, columns_of
from reportgen.readers.tables.questions import NUMBERED
from reportgen.readers.tables.table import Batch, NotRuns, Table
from reportgen.readers.tables.wide.headings import family_of
from reportgen.readers.vocabulary.columns import key, names_summary

_FEWEST_SUMMARISED = 4
_PADDING = ("", "na", "<na>", "null", "none", "#n/a")


def _is_summary(name: str) -> bool:
    return names_summary(name) or name.endswith(("__MIN", "__MAX", " - _step"))


def _without_summary_rows(table: Table, place: int) -> Table:
    def holds_runs(batch: Batch) -> np.ndarray:
        column = names_of(batch.cells[place])
        return column.where(not names_summary(name) for name in column.names)

    if all(holds_runs(batch).all() for batch in table.batches()):
        return table
    return replace(table.filter_rows(holds_runs), notes=(*table.notes, SUMMARY_ROWS))


@dataclass(kw_only=True)
class Matrix:
    """The results of a wide table, rows by columns, and for each role the columns that describe the rows."""

    table: Table
    headings: list[str]
    values: np.ndarray
    outcomes: np.ndarray
    is_blank: np.ndarray
    units: np.ndarray | None
    described: dict[str, list[tuple[str, Names]]]
    unused: list[tuple[str, Names]]
    left_out: list[Column]
    notes: list[Note]

    @property
    def keys(self) -> list[Names]:
        return [names for part in self.described.values() for _, names in part]

    def take_first_column(self, role: str) -> None:
        self.notes.append(Note("layout", f"The first column rises from row to row, so it is taken as the {role}."))
        self.described[role] = [(role, names_of(pa.array(self.values[:, 0])))]
        self.headings = self.headings[1:]
        self._keep(np.s_[:, 1:])

    def keep_columns(self, kept: np.ndarray) -> None:
        self.headings = list(compress(self.headings, kept))
        self._keep((slice(None), kept))

    def _keep(self, cells: tuple[slice | np.ndarray, slice | np.ndarray]) -> None:
        self.values, self.outcomes, self.is_blank = self.values[cells], self.outcomes[cells], self.is_blank[cells]
        self.units = None if self.units is None else self.units[cells]

    def take_metric(self) -> str:
        """The ending that all headings share, as Weights & Biases writes "run - metric"."""
        names, _, metrics = zip(*(heading.rpartition(" - ") for heading in self.headings), strict=True)
        if not all(names) or len(set(metrics)) > 1:
            return ""
        self.headings = list(names)
        return str(metrics[0])

    def drop_unnamed_summaries(self) -> None:
        """Leave out last rows that are the sum or the mean of the problems above them, whatever they are called."""
        if list(self.described) != ["problem"] or min(self.values.shape) < 2 or not np.isfinite(self.values).all():
            return
        for size in range(max(_FEWEST_SUMMARISED, len(self.values) - 4), len(self.values)):
            above, row = self.values[:size], self.values[size]
            tolerance = np.ptp(above, axis=0) / 200
            summaries = [above.sum(axis=0), above.mean(axis=0), np.exp(np.log(np.abs(above) + 1e-300).mean(axis=0))]
            is_named = is_word(self.keys[0].at(size)) and not any(map(str.isdigit, self.keys[0].at(size)))
            if is_named and tolerance.all() and any((np.abs(each - row) < tolerance).all() for each in summaries):
                self.notes.append(
                    Note("summaries", f"Row '{self.keys[0].at(size)}' sums up those above, and is left out.")
                )
                self._keep_rows(np.arange(len(self.values)) != size)
                return self.drop_unnamed_summaries()

    def _keep_rows(self, rows: slice | np.ndarray) -> None:
        self._keep((rows, slice(None)))
        self.described = {role: [(h, names[rows]) for h, names in part] for role, part in self.described.items()}
        self.unused = [(heading, names[rows]) for heading, names in self.unused]

    def drop_repeats(self) -> None:
        size = period([names.codes for names in self.keys], self.values)
        # One row over and over is a stalled trace or a set of copies, which are reported as such.
        if 1 < size < len(self.values):
            self.notes.append(repetition(len(self.values) // size))
            self._keep_rows(slice(size))

    def number_rows(self, role: str, counts: np.ndarray, efforts: tuple[float, ...]) -> None:
        if role != "effort":
            self.described[role] = [(role, Names.from_numbers(counts))]
        elif not efforts:
            hint = "The rows are numbered as checkpoints. To give their true efforts, use --efforts."
            self.notes.append(Note("effort", "Effort is the number of a row in its table.", hint=hint))
            self.described[role] = [(CHECKPOINTS, Names.from_numbers(counts))]
        elif counts.max() + 1 == len(efforts):
            self.described[role] = [(role, names_of(pa.array(np.array(efforts)[counts])))]
        else:
            problem = f"--efforts gives {len(efforts)} efforts, but the table has {counts.max() + 1} rows."
            raise self.table.error(problem, "Give one effort for each row.")

    def padding(self, across: str, along: str, groups: np.ndarray, families: list[str]) -> np.ndarray:
        """The empty cells that only fill the table up. Any other, and a mark such as "-", is a run without a result.

        `groups` tells the rows that share their algorithm and problem, and `families` the columns that do.
        """
        empty = self.outcomes == Outcome.NO_RESULT
        if along == "effort":
            # Of a run without any record, the first cell stays to stand for it.
            is_first = ~pd.Series(groups).duplicated().to_numpy()[:, None]
            return empty & ~(is_first & empty.all(axis=0))
        empty = self.is_blank
        if across == "run":
            return pd.DataFrame(empty.T[::-1]).groupby(np.array(families[::-1])).cummin().to_numpy()[::-1].T
        trailing = pd.DataFrame(empty[::-1]).groupby(groups[::-1]).cummin().to_numpy()[::-1]
        return (trailing & (np.bincount(groups)[groups] > 1)[:, None]) | empty.all(axis=1, keepdims=True)

    def long(
        self, headings: Mapping[str, list[str]], value: str, padding: np.ndarray
    ) -> tuple[Table, dict[str, tuple[int, ...]]]:
        """A table with a row for each cell, and the places of each role's columns in it."""
        column, row = np.nonzero(~padding.T)
        of_rows = [(role, *each) for role, part in (*self.described.items(), ("", self.unused)) for each in part]
        columns = [
            (role, name, pa.array(names.names, pa.string()).take(names.codes[row])) for role, name, names in of_rows
        ]
        columns += [(role, role, pa.array(names).take(column)) for role, names in headings.items()]
        columns += [("value", value, pa.array(self.values[row, column]))]
        columns += [("outcome", "outcome", pa.array(self.outcomes[row, column]))]
        if self.units is not None:
            columns += [("unit", "unit", pa.array(self.units[row, column], pa.string()))]
        roles, header, cells = zip(*columns, strict=True)

        def lines() -> np.ndarray:
            return np.concatenate([each.lines() for each in filter(len, self.table.batches())])[row]

        batches = [Batch(cells, lines)]
        table = replace(self.table, header=header, batches=lambda: batches, start=[], notes=tuple(self.notes))
        places = {role: tuple(at for at, each in enumerate(roles) if each == role) for role in roles if role}
        return table.with_fresh_start() if self.unused else table, places


def _blank_cells(table: Table, columns: Columns, places: Sequence[int]) -> np.ndarray:
    """The cells that are empty as a program leaves them, and not marked by hand as having no result."""
    gapped = [place for place in places if (columns.outcomes[place] == Outcome.NO_RESULT).any()]
    texts = columns_of(table, gapped).names if gapped else {}
    blank = {place: names.where(name.lower() in _PADDING for name in names.names) for place, names in texts.items()}
    return np.column_stack([blank.get(place, np.zeros(columns.rows, bool)) for place in places])


def matrix_of(table: Table, labels: Mapping[str, tuple[int, ...]], across: str, value: str | None) -> Matrix:
    labelled = [place for places in labels.values() for place in places]
    table = _without_summary_rows(table, min(labelled)) if labelled else table
    others = {place: name for place, name in enumerate(table.header) if place not in labelled}
    results = family_of({place: name for place, name in others.items() if not _is_summary(name)}, value)
    columns = columns_of(table, labelled, results)
    filled = [place for place, outcomes in columns.outcomes.items() if (outcomes != Outcome.NO_RESULT).any()]
    if not filled:
        raise NotRuns("No column is left that holds runs.", "Check --wide and the table's header.", table.shown)

    def is_lost_run(place: int) -> bool:
        return across == "run" and place < filled[-1] and bool(NUMBERED.fullmatch(key(others[place])))

    def reason(place: int) -> str:
        return "a summary" if _is_summary(others[place]) else "empty" if place in results else "another quantity"

    places = [place for place in columns.numbers if place in filled or is_lost_run(place)]
    summaries = [name for name in others.values() if names_summary(name)]
    notes = (
        [Note("summaries", f"The columns {quoted_list(summaries)} are not runs, and are left out.")]
        if summaries
        else []
    )
    described = {role: [(table.header[at], columns.names[at]) for at in labels[role]] for role in labels}
    units = {place: np.array(names.names, object)[names.codes] for place, names in columns.units.items()}
    return Matrix(
        table=table,
        headings=[results[place] for place in places],
        values=np.column_stack([columns.numbers[place] for place in places]),
        outcomes=np.column_stack([columns.outcomes[place] for place in places]),
        is_blank=_blank_cells(table, columns, places),
        units=np.column_stack([units.get(place, np.full(columns.rows, "")) for place in places]) if units else None,
        unused=described.pop("unused", []),
        described=described,
        left_out=[
            Column(name, f"not used: {reason(place)}") for place, name in others.items() if place not in places and name
        ],
        notes=[*table.notes, *notes],
    )
