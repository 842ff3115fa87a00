"""A table of any file type, read a batch of rows at a time so that only the columns in use are held."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa

from reportgen.errors import ReportgenError
from reportgen.model.records import Note

MOST_COLUMNS = 20_000


class NotRuns(ReportgenError):
    """The file is no table of runs at all, so in a folder it can be passed over."""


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
    """

    shown: str
    header: tuple[str, ...]
    batches: Callable[[], Iterable[Batch]]
    start: Sequence[Sequence[str]]
    headed: bool = True
    unit: str = "line"
    notes: tuple[Note, ...] = ()

    def error(self, problem: str, remedy: str, line: int | None = None) -> ReportgenError:
        if line is None or self.unit == "line":
            return ReportgenError(problem, remedy, self.shown, line)
        return ReportgenError(problem, remedy, f"{self.shown}, {self.unit} {line}")

    def line(self, row: int) -> int | None:
        for batch in self.batches():
            if row < len(batch):
                return int(batch.lines()[row])
            row -= len(batch)
        return None

    def filtered(self, keep: Callable[[Batch], np.ndarray]) -> "Table":
        def batches() -> Iterator[Batch]:
            return (batch.kept(keep(batch)) for batch in self.batches())

        return replace(self, batches=batches)


def check_width(width: int, shown: str) -> None:
    if width > MOST_COLUMNS:
        problem = f"The table has {width:,} columns, and the limit is {MOST_COLUMNS:,}."
        raise ReportgenError(problem, "Save it with a row for each record.", shown)


def no_rows(shown: str) -> NotRuns:
    return NotRuns("It has no rows.", "Give a table with a row for each record.", shown)


def truncation(name: str) -> Note:
    return Note("truncated", f"The last line of {name} is cut short, so that record is left out.")


def listed(names: Iterable[str], most: int = 12) -> str:
    """Names for a message, cut short where they are many or long."""
    quoted = [f"'{name if len(name) <= 60 else name[:57] + '...'}'" for name in names]
    return ", ".join(quoted[:most]) + (f" and {len(quoted) - most:,} more" if len(quoted) > most else "")
