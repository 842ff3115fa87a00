"""Tables whose cells are already told apart: workbooks, Parquet, JSON and data frames."""

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from reportgen.errors import ReportgenError
from reportgen.readers.log import Source
from reportgen.readers.tables.cells import as_text
from reportgen.readers.tables.header import HEAD, layout, tidied
from reportgen.readers.tables.table import Batch, NotRuns, Table, check_width, no_rows, truncation
from reportgen.readers.tables.text import decoded
from reportgen.readers.tables.vocabulary import KNOWN, key
from reportgen.settings import Settings

MOST_CELLS = 50_000_000
_RECORDS = "Give a list of records, each with the same keys."


@contextmanager
def _damage(kind: str, shown: str) -> Iterator[None]:
    """The libraries raise many types for a damaged file; a panic in Rust is not even an Exception."""
    try:
        yield
    except (ReportgenError, KeyboardInterrupt, SystemExit, GeneratorExit):
        raise
    except BaseException:
        raise ReportgenError(f"This {kind} is damaged or protected.", "Save it again, or as CSV.", shown) from None


def sheets(source: Source) -> dict[str, list[list[Any]]]:
    from python_calamine import CalamineWorkbook

    with _damage("workbook", source.shown), source.path.open("rb") as file:
        book, found = CalamineWorkbook.from_filelike(file), {}
        for name in book.sheet_names:
            sheet = book.get_sheet_by_name(name, load_merged_cells=False)
            if (sheet.total_height + 1) * (sheet.total_width + 1) > MOST_CELLS:
                problem = f"Sheet '{name}' spans more than {MOST_CELLS:,} cells, which is the limit."
                raise ReportgenError(problem, "Save it as CSV.", source.shown)
            found[name] = sheet.to_python(skip_empty_area=False)
        return found


def sheet_table(grid: list[list[Any]], name: str, source: Source, settings: Settings) -> Table:
    shown = f"{source.shown}, sheet '{name}'"
    numbered = {number: cells for number, row in enumerate(grid, 1) if any(cells := [as_text(cell) for cell in row])}
    used = [place for place, column in enumerate(zip(*numbered.values(), strict=True)) if any(column)]
    rows = [[row[place] for place in used] for row in numbered.values()]
    found = layout(rows[:HEAD], settings, shown)
    names = found.names if found.headed else tuple(str(place + 1) for place in range(len(used)))
    body = rows[found.first :]
    cells = [pa.array([row[place] for row in body], pa.string()) for place in range(len(used))]
    batch = Batch(cells, lambda: np.array(list(numbered)[found.first :]))
    return tidied(Table(shown, names, lambda: [batch], body[:HEAD], found.headed, "row"), rows[: found.first])


def _plain(column: pa.Array) -> pa.Array:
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


def _typed(shown: str, names: Sequence[str], batches: Any, unit: str) -> Table:
    check_width(len(names), shown)
    first = next(iter(batches()), None) if names else None
    if not first:
        raise no_rows(shown)
    start = zip(*([as_text(cell) for cell in column[:HEAD].to_pylist()] for column in first.cells), strict=True)
    return Table(shown, tuple(name.strip() for name in names), batches, list(start), unit=unit)


def parquet(source: Source) -> Table:
    from pyarrow.parquet import ParquetFile

    def batches() -> Iterator[Batch]:
        with _damage("Parquet file", source.shown), ParquetFile(source.path) as file:
            row = 1
            for batch in file.iter_batches(1 << 17):
                batch.validate(full=True)
                yield Batch([_plain(column) for column in batch.columns], partial(np.arange, row, row + len(batch)))
                row += len(batch)

    with _damage("Parquet file", source.shown), ParquetFile(source.path) as file:
        names = ["" if name.startswith("__index_level_") else name for name in file.schema_arrow.names]
    return _typed(source.shown, names, batches, "row")


def frame_table(frame: pd.DataFrame) -> Table:
    """NaN is pandas' mark for an empty cell, so it is read as one."""

    def array(column: pd.Series | pd.Index) -> pa.Array:
        try:
            cells = pa.array(column, from_pandas=True)
        except (pa.ArrowException, OverflowError):
            cells = pa.array([None if cell is pd.NA or cell != cell else as_text(cell) for cell in column], pa.string())
        return _plain(cells.combine_chunks() if isinstance(cells, pa.ChunkedArray) else cells)

    if frame.columns.nlevels > 1:
        raise ReportgenError("Its columns have several levels.", "Make a long table of it with stack().", "DataFrame")
    check_width(frame.shape[1], "DataFrame")
    levels = [frame.index.get_level_values(level) for level in range(frame.index.nlevels)]
    levels = [
        level
        for level in levels
        if (level.name is not None and level.name not in frame.columns) or (level.name is None and level.dtype == "str")
    ]
    columns = [*levels, *(column for _, column in frame.items())]
    batch = Batch([array(column) for column in columns], partial(np.arange, len(frame)))
    table = _typed("DataFrame", [as_text(column.name) for column in columns], lambda: [batch], "position")
    return replace(table, headed=bool(levels) or not isinstance(frame.columns, pd.RangeIndex))


def _flat(record: dict[str, Any], prefix: str = "") -> dict[str, Any]:
    flat: dict[str, Any] = {}
    for name, cell in record.items():
        flat |= _flat(cell, f"{prefix}{name}.") if isinstance(cell, dict) else {prefix + name: cell}
    return flat


def _document_records(document: Any, shown: str) -> list[Any]:
    if isinstance(document, dict):
        if isinstance(document.get("benchmarks"), list) and "machine_info" in document:
            problem = "This is a pytest-benchmark file, which holds summaries such as means rather than runs."
            raise NotRuns(problem, "The tests need every timing: save them as a table with a row for each.", shown)
        lists = [part for part in document.values() if isinstance(part, list)]
        nested = [part for part in lists if part and isinstance(part[0], dict)]
        if len(nested) == 1:
            shared = {name: cell for name, cell in document.items() if not isinstance(cell, list | dict)}
            return [shared | record if isinstance(record, dict) else record for record in nested[0]]
        if len(lengths := {len(part) for part in lists}) == 1 and not nested:
            return [
                {name: part[row] if isinstance(part, list) else part for name, part in document.items()}
                for row in range(lengths.pop())
            ]
        return [document]
    return document if isinstance(document, list) else []


def json_table(source: Source) -> Table:
    """A list of records, alone or within an object; an object of equally long lists; or a record on each line."""
    text, notes, unit = decoded(source).replace("\ufeff", ""), [], "record"
    try:
        try:
            records = dict(enumerate(_document_records(json.loads(text), source.shown), 1))
        except json.JSONDecodeError as error:
            if not (error.msg == "Extra data" and text.lstrip().startswith("{")):
                raise
            records, unit, lines = {}, "line", re.split(r"\r\n?|\n", text)
            for number, line in enumerate(lines, 1):
                try:
                    records |= {number: json.loads(line)} if line.strip() else {}
                except json.JSONDecodeError as damage:
                    if number < len(lines):
                        damage.lineno = number
                        raise
                    notes.append(truncation(source.name))
        flat = {number: _flat(record) for number, record in records.items() if isinstance(record, dict)}
    except (ValueError, RecursionError) as error:
        holds_runs = len({key(word) for word in text[:2000].split('"')} & KNOWN) > 1
        problem = f"This is not valid JSON ({getattr(error, 'msg', 'a number or its nesting is too long')})."
        kind = ReportgenError if holds_runs else NotRuns
        raise kind(problem, "Correct it, or save it again.", source.shown, getattr(error, "lineno", None)) from None
    if not flat:
        raise NotRuns("This JSON file holds no records.", _RECORDS, source.shown)
    names = list(dict.fromkeys(name for record in flat.values() for name in record))
    check_width(len(names), source.shown)
    if len(names) * len(flat) > MOST_CELLS:
        raise NotRuns("The records of this JSON file do not share their keys.", _RECORDS, source.shown)
    try:
        cells = [pa.array([as_text(record.get(name)) for record in flat.values()], pa.string()) for name in names]
    except UnicodeError:
        raise ReportgenError("A text in it holds half of a character.", "Save it again.", source.shown) from None
    table = _typed(source.shown, names, lambda: [Batch(cells, lambda: np.array(list(flat)))], unit)
    for number in sorted(records.keys() - flat.keys()):
        raise table.error("This is not a record with keys.", _RECORDS, number)
    return replace(table, notes=tuple(notes))
