"""The tables as CSV files, and the results as JSON."""

import io
import json
import math
import re
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import asdict, dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv

from reportgen.document.report import Report
from reportgen.version import FORMAT_VERSION

# What a spreadsheet would run. A plain signed number is no formula.
_FORMULA = re.compile(r"(?![+-]\d+(\.\d+)?\Z)(\s*[=+\-@]|[\t\r])")
_NEEDS_QUOTES = re.compile('[",;\t\r\n]')
_ENCODER = json.JSONEncoder(ensure_ascii=False, allow_nan=False)
_ROWS_A_BATCH = 16384
_MOST_THREADS = 4
_ONLY_IN_CSV = (
    *("runs", "summary", "tests", "targets", "logrank", "best_of_k", "restarts", "costs"),
    *("score_profile", "runtimes", "cactus", "scaling"),
    *("published", "best_known"),
)


@dataclass(frozen=True)
class InPieces:
    """A file that is made piece by piece while it is written, since it may be larger than all else in memory."""

    pieces: Callable[[], Iterator[bytes]]

    def __iter__(self) -> Iterator[bytes]:
        return self.pieces()

    def __bytes__(self) -> bytes:
        file = io.BytesIO()
        file.writelines(self)
        return file.getvalue()


Content = bytes | InPieces  # Of a file. `bytes(content)` is all of it.


def data_files(report: Report) -> dict[str, InPieces]:
    threads = min(report.tasks.processes, _MOST_THREADS)
    files = {f"tables/{name}.csv": partial(csv_pieces, table, threads) for name, table in report.tables.items()}
    return {name: InPieces(pieces) for name, pieces in (files | {"results.json": partial(_results, report)}).items()}


def csv_bytes(table: pd.DataFrame) -> bytes:
    return b"".join(csv_pieces(table))


def csv_pieces(table: pd.DataFrame, threads: int = 1) -> Iterator[bytes]:
    """The header, and then batches of rows. Arrow formats them without Python's lock, so `threads` can share them."""
    names = list(map(str, table.columns))
    yield ",".join(names).encode() + b"\n"
    if table.empty:
        return
    columns = [column.to_numpy() if _holds_floats(column) else _arrow_array(column) for _, column in table.items()]
    texts = [column.dictionary for column in columns if isinstance(column, pa.DictionaryArray)]
    needs_quotes = any(_NEEDS_QUOTES.search("".join(each.to_pylist())) for each in texts)
    options = pyarrow.csv.WriteOptions(
        include_header=False, quoting_style="needed" if needs_quotes else "none", batch_size=_ROWS_A_BATCH
    )

    def rows_from(start: int) -> bytes:
        batch, piece = [_plain_array(column[start : start + _ROWS_A_BATCH]) for column in columns], io.BytesIO()
        pyarrow.csv.write_csv(pa.table(batch, names), piece, options)
        return piece.getvalue()

    starts = range(0, len(table), _ROWS_A_BATCH)
    yield from _made_ahead(rows_from, starts, threads) if threads > 1 and len(starts) > 1 else map(rows_from, starts)


def _made_ahead(make: Callable[[int], bytes], starts: range, threads: int) -> Iterator[bytes]:
    """The pieces in order. No more are waiting than there are threads."""
    with ThreadPoolExecutor(threads) as pool:
        coming = deque[Future[bytes]]()
        for start in starts:
            coming.append(pool.submit(make, start))
            if len(coming) > threads:
                yield coming.popleft().result()
        yield from (piece.result() for piece in coming)


def _holds_floats(column: pd.Series) -> bool:
    return bool(column.dtype == np.float64)


def _arrow_array(column: pd.Series) -> pa.Array:
    """Each distinct text is held, and looked at, once, however many rows repeat it."""
    if _holds_numbers(column):
        return pa.array(column, from_pandas=True)
    is_coded = isinstance(column.dtype, pd.CategoricalDtype)
    codes, distinct = (column.cat.codes.to_numpy(), column.cat.categories) if is_coded else column.factorize()
    texts = pa.array([disarm_formula(text) for text in distinct.to_numpy().tolist()], pa.large_string())
    return pa.DictionaryArray.from_arrays(pa.array(codes, mask=codes < 0), texts)


def _plain_array(cells: np.ndarray | pa.Array) -> pa.Array:
    if isinstance(cells, np.ndarray):
        return pa.array(cells, from_pandas=True)
    return cells.dictionary_decode() if isinstance(cells, pa.DictionaryArray) else cells


def _holds_numbers(column: pd.Series) -> bool:
    return pd.api.types.is_numeric_dtype(column) or pd.api.types.infer_dtype(column) in ("floating", "empty")


def disarm_formula(text: str) -> str:
    return "'" + text if _FORMULA.match(text) else text


def _json_value(value: Any) -> Any:
    if isinstance(value, float) and not math.isfinite(value):
        if math.isnan(value):
            return None
        return "Infinity" if value > 0 else "-Infinity"
    return None if value is pd.NA else value


def _json_text(value: Any) -> bytes:
    return _ENCODER.encode(value).encode()


def _json_column(column: pd.Series) -> list[bytes]:
    """Each cell as JSON. Each distinct text is encoded once, and all numbers in one go."""
    if pd.api.types.is_numeric_dtype(column):
        values = column.tolist()
        for row in np.flatnonzero(~np.isfinite(column.to_numpy(float, na_value=np.nan))).tolist():
            values[row] = _json_value(values[row])
        return _json_text(values)[1:-1].split(b", ")
    if pd.api.types.infer_dtype(column) not in ("string", "categorical"):
        return [_json_text(_json_value(value)) for value in column.tolist()]
    codes, distinct = column.factorize()
    texts = [*map(_json_text, distinct.to_numpy().tolist()), b"null"]  # A missing cell has the code −1.
    return np.array(texts, object)[codes].tolist()


def json_rows(table: pd.DataFrame) -> Iterator[bytes]:
    """A list with an object for each row."""
    row = b"{%b}" % b", ".join(_json_text(name).replace(b"%", b"%%") + b": %b" for name in table.columns)
    yield b"["
    for start in range(0, len(table), _ROWS_A_BATCH):
        columns = [_json_column(column) for _, column in table.iloc[start : start + _ROWS_A_BATCH].items()]
        if start:
            yield b", "
        yield b", ".join(map(row.__mod__, zip(*columns, strict=True)))
    yield b"]"


def _results(report: Report) -> Iterator[bytes]:
    analysis = report.context.analysis
    results = {
        "format_version": FORMAT_VERSION,
        "metric": analysis.records.design.to_json(),
        "metrics": [
            {"name": each.records.label, **each.records.design.to_json(), "leader": each.leader or None}
            for each in analysis.metrics
        ],
        "algorithms": analysis.records.algorithms,
        "problems": list(report.context.places),
        "alpha": analysis.settings.alpha,
        "family": asdict(analysis.family),
        "leader": analysis.leader or None,
        "gate": asdict(analysis.gate) if analysis.gate else None,
        "findings": [sentence.text for sentence in (*report.changes, *report.findings)],
    }
    yield b"{\n" + b",\n".join(b"%b: %b" % (_json_text(key), _json_text(value)) for key, value in results.items())
    for name, table in report.tables.items():
        if name not in _ONLY_IN_CSV:
            yield b",\n%b: " % _json_text(name)
            yield from json_rows(table)
    yield b"\n}\n"
