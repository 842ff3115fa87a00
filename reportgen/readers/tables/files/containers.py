"""Tables whose cells are already told apart: workbooks, Parquet and data frames."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from reportgen.errors import ReportgenError
from reportgen.readers.base import Source
from reportgen.readers.tables.cells import as_text
from reportgen.readers.tables.files.header import drop_rows_without_data, layout
from reportgen.readers.tables.table import HEAD, Batch, Table, check_width, no_rows
from reportgen.settings import Settings

MOST_CELLS = 50_000_000


@contextmanager
def _damage(kind: str, shown: str) -> Iterator[None]:
    """The libraries raise many types for a damaged file; a panic in Rust is not even an Exception."""
    try:
        yield
    except (ReportgenError, MemoryError, KeyboardInterrupt, SystemExit, GeneratorExit):
        raise
    except BaseException:
        raise ReportgenError(f"This {kind} is damaged or protected.", "Save it again, or as CSV.", shown) from None


def sheets(source: Source, merges: bool) -> dict[str, list[list[Any]]]:
    """The cells of each sheet. The library knows the merged ones of Excel, but not those of OpenDocument."""
    from python_calamine import CalamineWorkbook

    with _damage("workbook", source.shown), source.path.open("rb") as file:
        book, grids = CalamineWorkbook.from_filelike(file), {}
        for name in book.sheet_names:
            sheet = book.get_sheet_by_name(name, load_merged_cells=merges)
            if (sheet.total_height + 1) * (sheet.total_width + 1) > MOST_CELLS:
                problem = f"Sheet '{name}' spans more than {MOST_CELLS:,} cells, which is the limit."
                raise ReportgenError(problem, "Save it as CSV.", source.shown)
            grids[name] = grid = sheet.to_python(skip_empty_area=False)
            # A cell that is merged over several rows speaks for each of them.
            for (top, left), (bottom, _) in sheet.merged_cell_ranges if merges else ():
                for row in grid[top + 1 : bottom + 1]:
                    row[left : left + 1] = grid[top][left : left + 1]
        return grids


def sheet_table(grid: list[list[Any]], name: str, source: Source, settings: Settings) -> Table:
    shown = f"{source.shown}, sheet '{name}'"
    numbered = {number: cells for number, row in enumerate(grid, 1) if any(cells := [as_text(cell) for cell in row])}
    used = [place for place, column in enumerate(zip(*numbered.values(), strict=True)) if any(column)]
    rows = [[row[place] for place in used] for row in numbered.values()]
    shape = layout(rows[:HEAD], settings, shown)
    names = shape.names if shape.headed else tuple(str(place + 1) for place in range(len(used)))
    body = rows[shape.first :]
    cells = [pa.array([row[place] for row in body], pa.string()) for place in range(len(used))]
    batch = Batch(cells, lambda: np.array(list(numbered)[shape.first :]))
    return drop_rows_without_data(
        Table(shown, header=names, batches=lambda: [batch], start=body[:HEAD], headed=shape.headed, unit="row"),
        rows[: shape.first],
    )


def plain_cells(column: pa.Array) -> pa.Array:
    """`column` as text or numbers."""
    if pa.types.is_dictionary(column.type):
        column = column.dictionary_decode()
    if pa.types.is_duration(column.type):
        return pa.array(column.to_numpy(zero_copy_only=False) / np.timedelta64(1, "s"), from_pandas=True)
    if pa.types.is_floating(column.type):
        return column.cast(pa.float64())
    if pa.types.is_integer(column.type):
        return column
    if pa.types.is_string(column.type) or pa.types.is_large_string(column.type):
        return column.cast(pa.string())
    return pa.array([as_text(cell) for cell in column.to_pylist()], pa.string())


def typed_table(shown: str, names: Sequence[str], batches: Callable[[], Iterable[Batch]], unit: str) -> Table:
    check_width(len(names), shown)
    table = Table(shown, header=tuple(name.strip() for name in names), batches=batches, start=[], unit=unit)
    if not names or not (table := table.with_fresh_start()).start:
        raise no_rows(shown)
    return table


def parquet(source: Source) -> Table:
    from pyarrow.parquet import ParquetFile

    def batches() -> Iterator[Batch]:
        with _damage("Parquet file", source.shown), ParquetFile(source.path) as file:
            row = 1
            for batch in file.iter_batches(1 << 17):
                batch.validate(full=True)
                yield Batch(
                    [plain_cells(column) for column in batch.columns], partial(np.arange, row, row + len(batch))
                )
                row += len(batch)

    with _damage("Parquet file", source.shown), ParquetFile(source.path) as file:
        names = ["" if name.startswith("__index_level_") else name for name in file.schema_arrow.names]
    return typed_table(source.shown, names, batches, "row")


def frame_table(frame: pd.DataFrame, shown: str = "DataFrame") -> Table:
    """NaN is pandas' mark for an empty cell, so it is read as one."""

    def array(column: pd.Series | pd.Index) -> pa.Array:
        try:
            cells = pa.array(column, from_pandas=True)
        except (pa.ArrowNotImplementedError, OverflowError, TypeError, ValueError):
            cells = pa.array(list(map(as_text, column)), pa.string(), mask=np.asarray(column.isna()))
        return plain_cells(cells.combine_chunks() if isinstance(cells, pa.ChunkedArray) else cells)

    if frame.columns.nlevels > 1:
        raise ReportgenError("Its columns have several levels.", "Make a long table of it with stack().", shown)
    check_width(frame.shape[1], shown)
    levels = [frame.index.get_level_values(level) for level in range(frame.index.nlevels)]
    levels = [
        level
        for level in levels
        if (level.name is not None and level.name not in frame.columns)
        or (level.name is None and level.inferred_type == "string")
    ]
    columns = [*levels, *(column for _, column in frame.items())]
    batch = Batch([array(column) for column in columns], partial(np.arange, len(frame)))
    table = typed_table(shown, [as_text(column.name) for column in columns], lambda: [batch], "position")
    return replace(table, headed=bool(levels) or not isinstance(frame.columns, pd.RangeIndex))
