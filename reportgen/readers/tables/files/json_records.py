"""JSON and JSON Lines as a table."""

import json
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import chain
from types import NoneType
from typing import Any

import numpy as np
import pyarrow as pa

from reportgen.errors import ReportgenError
from reportgen.model.records import Note
from reportgen.readers.base import Source
from reportgen.readers.decoding import encoding, pieces
from reportgen.readers.tables.cells import as_text
from reportgen.readers.tables.dialects import KNOWN
from reportgen.readers.tables.files.containers import MOST_CELLS, typed_table
from reportgen.readers.tables.table import Batch, NotRuns, Table, check_width, truncation
from reportgen.readers.vocabulary.columns import ROLES, key

_RECORDS = "Give a list of records, each with the same keys."

Numbered = tuple[np.ndarray, list[Any]]
"""Consecutive records, with the line or place of each."""


def _flat(record: dict[str, Any], prefix: str = "") -> dict[str, Any]:
    flat: dict[str, Any] = {}
    for name, cell in record.items():
        flat |= _flat(cell, f"{prefix}{name}.") if isinstance(cell, dict) else {prefix + name: cell}
    return flat


def _pandas_records(document: dict[str, Any]) -> list[Any]:
    """The rows of `DataFrame.to_json` in its orientations "split", "index" and "columns"; of anything else, none."""
    names, rows, parts = document.get("columns"), document.get("data"), list(document.values())
    if isinstance(names, list) and isinstance(rows, list) and all(isinstance(row, list) for row in rows):
        return [dict(zip(map(str, names), row, strict=False)) for row in rows]
    if not parts or not all(isinstance(part, dict) and part.keys() == parts[0].keys() for part in parts):
        return []
    by_rows, by_columns = (all(map(str.isdigit, labels)) for labels in (document, parts[0]))
    if by_columns and not by_rows:
        return [{name: part[label] for name, part in document.items()} for label in parts[0]]
    return parts if by_rows and not by_columns else []


def _records_by_id(document: dict[str, Any]) -> list[Any]:
    """The values of an object that holds a record under each run's name."""
    records = list(document.values())
    named = all(isinstance(record, dict) and len(set(map(key, record)) & KNOWN) > 1 for record in records)
    names_algorithms = named and all(set(map(key, record)) & set(ROLES["algorithm"]) for record in records)
    return records if names_algorithms else []


def _is_one_run(document: dict[str, Any], value: str | None) -> bool:
    """Whether an object has one result, so that its lists, such as the best solution, are no columns."""
    lists = {key(name) for name, part in document.items() if isinstance(part, list)}
    results = {key(value)} if value else set(ROLES["value"])
    return bool(results & {key(name) for name in document}) and not lists & (results | set(ROLES["effort"]))


def _document_records(document: Any, value: str | None) -> list[Any]:
    if isinstance(document, dict):
        if records := _pandas_records(document) or _records_by_id(document):
            return records
        lists = [part for part in document.values() if isinstance(part, list)]
        nested = [part for part in lists if part and isinstance(part[0], dict)]
        if len(nested) == 1:
            shared = {name: cell for name, cell in document.items() if not isinstance(cell, list | dict)}
            return [shared | record if isinstance(record, dict) else record for record in nested[0]]
        if len(lengths := {len(part) for part in lists}) == 1 and not nested and not _is_one_run(document, value):
            return [
                {name: part[row] if isinstance(part, list) else part for name, part in document.items()}
                for row in range(lengths.pop())
            ]
        return [document]
    return document if isinstance(document, list) else []


def _lines(texts: Iterator[str], source: Source, notes: list[Note]) -> Iterator[Numbered]:
    """The records of JSON Lines, a piece at a time, since as Python objects they take twenty times the room."""
    first = 1
    for text in texts:
        lines = text.split("\n")
        filled = [place for place, line in enumerate(lines) if line and not line.isspace()]
        records = []
        with suppress(json.JSONDecodeError):
            records = json.loads(f"[{','.join(map(lines.__getitem__, filled))}]")
        if len(records) != len(filled):
            records = []
            for place in filled:
                try:
                    records.append(json.loads(lines[place]))
                except json.JSONDecodeError as damage:
                    if place < len(lines) - 1:
                        damage.lineno = first + place
                        raise
                    notes.append(truncation(source.name))
        yield first + np.array(filled[: len(records)], int), records
        first += len(lines) - 1


def _column(cells: list[Any], kinds: set[type]) -> pa.Array:
    kinds = kinds - {NoneType}
    if kinds <= {int, float}:
        with suppress(pa.ArrowInvalid, pa.ArrowTypeError, OverflowError):
            return pa.array(cells, pa.float64() if float in kinds else pa.int64())
    return pa.array(cells if kinds == {str} else list(map(as_text, cells)), pa.string())


def _columns(records: Sequence[dict[str, Any]], shown: str) -> dict[str, pa.Array]:
    names = dict.fromkeys(chain.from_iterable(records))
    _check_size(len(names), len(records), shown)
    columns = {}
    for name in names:
        cells = [record.get(name) for record in records]
        if dict in (kinds := set(map(type, cells))):
            return _columns(list(map(_flat, records)), shown)
        columns[name] = _column(cells, kinds)
    return columns


def _check_size(width: int, rows: int, shown: str) -> None:
    check_width(width, shown)
    if width * rows > MOST_CELLS:
        problem = f"Its records span more than {MOST_CELLS:,} cells, which is the limit for JSON."
        raise NotRuns(problem, f"{_RECORDS} Save a table as large as this as CSV or Parquet.", shown)


def _are_lines(start: str) -> bool:
    """Whether the first line is a whole record, and more follows."""
    first, _, rest = start.lstrip().partition("\n")
    with suppress(ValueError, RecursionError):
        return bool(rest.strip()) and isinstance(json.loads(first), dict)
    return False


def json_table(source: Source, value: str | None) -> Table:
    """A list of records, alone or within an object; an object of equally long lists; or a record on each line."""
    texts = pieces(source, encoding(source))
    start = next(texts, "")
    texts, unit = chain([start], texts), "line" if _are_lines(start) else "record"
    notes: list[Note] = []
    parts, strays = [], []
    try:
        if unit == "line":
            batches_of_records = _lines(texts, source, notes)
        else:
            records = _document_records(json.loads("".join(texts)), value)
            batches_of_records = iter([(1 + np.arange(len(records)), records)])
        for numbers, records in batches_of_records:
            if set(map(type, records)) - {dict}:
                keyed = np.array([isinstance(record, dict) for record in records])
                strays.append(int(numbers[keyed.argmin()]))
                numbers, records = numbers[keyed], [record for record in records if isinstance(record, dict)]
            parts += [(numbers, _columns(records, source.shown))] if records else []
    except UnicodeError:
        raise ReportgenError("A text in it holds half of a character.", "Save it again.", source.shown) from None
    except (ValueError, RecursionError) as error:
        holds_runs = len({key(word) for word in start[:2000].split('"')} & KNOWN) > 1
        problem = f"This is not valid JSON ({getattr(error, 'msg', 'a number or its nesting is too long')})."
        kind = ReportgenError if holds_runs else NotRuns
        raise kind(problem, "Correct it, or save it again.", source.shown, getattr(error, "lineno", None)) from None
    if not parts:
        raise NotRuns("This JSON file holds no records.", _RECORDS, source.shown)
    names = list(dict.fromkeys(name for _, columns in parts for name in columns))
    _check_size(len(names), sum(len(numbers) for numbers, _ in parts), source.shown)
    batches = [
        Batch([columns.get(name, pa.nulls(len(numbers), pa.string())) for name in names], partial(np.asarray, numbers))
        for numbers, columns in parts
    ]
    table = typed_table(source.shown, names, lambda: batches, unit)
    if strays:
        raise table.error("This is not a record with keys.", _RECORDS, strays[0])
    return replace(table, notes=tuple(notes))
