"""The tables as CSV files, and the results as JSON."""

import io
import json
import math
import re
from dataclasses import asdict
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.csv

from reportgen.document.report import Report
from reportgen.version import FORMAT_VERSION

# What a spreadsheet would run. A plain signed number is no formula.
_FORMULA = re.compile(r"(?![+-]\d+(\.\d+)?\Z)(\s*[=+\-@]|[\t\r])")
_NEEDS_QUOTES = re.compile('[",;\t\r\n]')
_GATE = ("baseline", "compared", "blind", "needed", "regressions", "level", "status")
_ONLY_IN_CSV = ("runs", "summary", "tests", "targets", "logrank", "best_of_k", "restarts")


def csv_bytes(table: pd.DataFrame) -> bytes:
    columns, quoted = {}, False
    for name, column in table.items():
        if pd.api.types.is_numeric_dtype(column) or pd.api.types.infer_dtype(column) in ("floating", "empty"):
            columns[name] = pa.array(column, from_pandas=True)
            continue
        names = pd.Categorical(column)
        texts = ["'" + text if _FORMULA.match(text) else text for text in names.categories.tolist()]
        quoted = quoted or any(map(_NEEDS_QUOTES.search, texts))
        columns[name] = pa.array(texts, pa.large_string()).take(pa.array(names.codes, mask=names.codes < 0))
    file = io.BytesIO()
    file.write(",".join(map(str, columns)).encode() + b"\n")
    options = pyarrow.csv.WriteOptions(
        include_header=False, quoting_style="needed" if quoted else "none", batch_size=16384
    )
    pyarrow.csv.write_csv(pa.table(columns), file, options)
    return file.getvalue()


def _plain(value: Any) -> Any:
    if isinstance(value, float) and not math.isfinite(value):
        return None if math.isnan(value) else "Infinity" if value > 0 else "-Infinity"
    return None if value is pd.NA else value


def _rows(table: pd.DataFrame) -> list[dict[str, Any]]:
    columns = [list(map(_plain, table[name].tolist())) for name in table]
    return [dict(zip(table.columns, row, strict=True)) for row in zip(*columns, strict=True)]


def results_json(report: Report) -> bytes:
    analysis = report.context.analysis
    results = {
        "format_version": FORMAT_VERSION,
        "metric": analysis.records.design.to_json(),
        "algorithms": analysis.records.algorithms,
        "problems": list(report.context.places),
        "alpha": analysis.settings.alpha,
        "family": asdict(analysis.family),
        "leader": analysis.leader or None,
        "gate": analysis.changes and {key: getattr(analysis.changes, key) for key in _GATE},
        "findings": [sentence.text for sentence in (*report.changes, *report.findings)],
    } | {name: _rows(table) for name, table in report.tables.items() if name not in _ONLY_IN_CSV}
    lines = (
        f"{json.dumps(key)}: {json.dumps(value, ensure_ascii=False, allow_nan=False)}" for key, value in results.items()
    )
    return ("{\n" + ",\n".join(lines) + "\n}\n").encode()
