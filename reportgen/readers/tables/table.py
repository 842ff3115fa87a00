"""A table of any file type, read a batch of rows at a time so that only the columns in use are held."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import KW_ONLY, dataclass, replace
from itertools import islice
from typing import Any

import numpy as np
import pyarrow as pa

from reportgen.errors import ReportgenError
from reportgen.model.records import Note
from reportgen.readers.phrases import first_values
from reportgen.readers.tables.cells import as_text

HEAD = 60
MOST_COLUMNS = 20_000
LARGEST_KEPT = 64 * 2**20  # Bytes. The cells of a larger file are parsed again for each pass, to spare memory.
_MOST_SHOWN = 25


class NotRuns(ReportgenError):
    """The file is no table of runs at all, so in a folder it can be passed over."""

    cause = "no table of runs"


class NoRows(NotRuns):
    """The file is empty, or holds only a header. Among the files of single runs, it is a run without a result."""

    cause = "an empty file, or only a header"


class Deselected(NotRuns):
    """No row of the file meets `--where`."""

    cause = "without any of the rows that the author selected"


@dataclass(frozen=True)
class Batch:
    """Consecutive rows as an array for each column. `lines` finds their line numbers, which only errors need."""

    cells: Sequence[pa.Array]
    lines: Callable[[], np.ndarray]

    def __len__(self) -> int:
        return len(self.cells[0])

    def kept(self, keep: np.ndarray) -> "Batch":
        if keep.all():
            return self
        mask = pa.array(keep)
        return Batch([column.filter(mask) for column in self.cells], lambda: self.lines()[keep])


@dataclass(frozen=True)
class Table:
    """`header` has a name for each column; where the file has none, `headed` is false and they are numbered.

    `start` holds the first rows as text. `unit` is what the numbers from `Batch.lines` count.
    `ignored` names the columns that `--ignore` took away, and the last `from_path` columns repeat what the path or the
    settings beside the file say. `conditions_met` holds the conditions of `--where` that its rows have passed, and
    `split` names the column that `--pattern` has replaced by its parts.
    """

    shown: str
    _: KW_ONLY
    header: tuple[str, ...]
    batches: Callable[[], Iterable[Batch]]
    start: Sequence[Sequence[str]]
    headed: bool = True
    unit: str = "line"
    notes: tuple[Note, ...] = ()
    delimiter: str = ""
    ignored: tuple[str, ...] = ()
    split: str = ""
    from_path: int = 0
    conditions_met: frozenset[str] = frozenset()

    def error(self, problem: str, remedy: str, line: int | None = None, **details: Any) -> ReportgenError:
        if line is None or self.unit == "line":
            return ReportgenError(problem, remedy, self.shown, line, **details)
        return ReportgenError(problem, remedy, f"{self.shown}, {self.unit} {line}", **details)

    def sample(self, place: int) -> list[str]:
        """The first cells of a column that are not blank."""
        return [row[place] for row in self.start if place < len(row) and row[place]]

    def full_rows(self) -> list[Sequence[str]]:
        """Those of the first rows that have a cell for every column."""
        return [row for row in self.start if len(row) >= len(self.header)]

    def first_values(self, places: Iterable[int]) -> dict[str, list[str]]:
        """The first different values of these columns, for a question about them."""
        shown = {place: self.sample(place) for place in islice(places, _MOST_SHOWN)}
        # In a sorted table the first rows have one value, so look further down, unless damage stands in the way.
        with suppress(ReportgenError):
            for batch in islice(self.batches(), 1):
                for place, cells in shown.items():
                    cells += filter(None, map(as_text, batch.cells[place].unique()[:6].to_pylist()))
        return {self.header[place]: first_values(cells) for place, cells in shown.items()}

    def line(self, row: int) -> int | None:
        for batch in self.batches():
            if row < len(batch):
                return int(batch.lines()[row])
            row -= len(batch)
        return None

    def filter_rows(self, keep: Callable[[Batch], np.ndarray]) -> "Table":
        def batches() -> Iterator[Batch]:
            return (batch.kept(keep(batch)) for batch in self.batches())

        return replace(self, batches=batches)

    def with_batches_kept(self) -> "Table":
        """Once all batches have been read, later passes over them take them from memory."""
        kept: list[Batch] = []

        def read_and_keep() -> Iterator[Batch]:
            read = []
            for batch in self.batches():
                read.append(batch)
                yield batch
            kept[:] = read

        return replace(self, batches=lambda: kept or read_and_keep())

    def with_fresh_start(self) -> "Table":
        """With `start` taken from the batches, as after rows were filtered."""
        start: list[Sequence[str]] = []
        for batch in self.batches():
            cells = (column[: HEAD - len(start)].to_pylist() for column in batch.cells)
            start += [list(map(as_text, row)) for row in zip(*cells, strict=True)]
            if len(start) == HEAD:
                break
        return replace(self, start=start)

    def with_columns(self, places: Sequence[int]) -> "Table":
        """Only these columns."""

        def batches() -> Iterator[Batch]:
            return (Batch([batch.cells[place] for place in places], batch.lines) for batch in self.batches())

        start = [[row[place] for place in places if place < len(row)] for row in self.start]
        return replace(self, header=tuple(self.header[place] for place in places), batches=batches, start=start)

    def with_path_columns(self, cells: Mapping[str, str]) -> "Table":
        """With further columns that each hold one text throughout."""

        def batches() -> Iterator[Batch]:
            for batch in self.batches():
                yield Batch([*batch.cells, *(pa.repeat(cell, len(batch)) for cell in cells.values())], batch.lines)

        width = len(self.header)
        start = [[*row[:width], *cells.values()] for row in self.full_rows()]
        from_path = self.from_path + len(cells)
        return replace(self, header=(*self.header, *cells), batches=batches, start=start, from_path=from_path)


def check_width(width: int, shown: str) -> None:
    if width > MOST_COLUMNS:
        problem = f"The table has {width:,} columns, and the limit is {MOST_COLUMNS:,}."
        raise ReportgenError(problem, "Save it with a row for each record.", shown)


def no_rows(shown: str) -> NotRuns:
    return NoRows("It has no rows.", "Give a table with a row for each record.", shown)


def truncation(name: str) -> Note:
    return Note("truncated", f"The last line of {name} is cut short, so that record is left out.")
