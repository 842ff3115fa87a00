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
_ONLY_IN_CSV = (
    *("runs", "summary", "tests", "targets", "logrank", "best_of_k", "restarts", "costs"),
    *("score_profile", "runtimes", "cactus", "scaling"),
    *("published", "best_known"),
)


def csv_bytes(table: pd.DataFrame) -> bytes:
    columns, needs_quotes = {}, False
    for name, column in table.items():
        if _holds_numbers(column):
            columns[name] = pa.array(column, from_pandas=True)
            continue
        # Each distinct text is looked at once, however many rows repeat it.
        categorical = pd.Categorical(column)
        texts = [disarm_formula(text) for text in categorical.categories.tolist()]
        needs_quotes = needs_quotes or any(map(_NEEDS_QUOTES.search, texts))
        codes = pa.array(categorical.codes, mask=categorical.codes < 0)
        columns[name] = pa.array(texts, pa.large_string()).take(codes)
    file = io.BytesIO()
    file.write(",".join(map(str, columns)).encode() + b"\n")
    options = pyarrow.csv.WriteOptions(
        include_header=False, quoting_style="needed" if needs_quotes else "none", batch_size=16384
    )
    pyarrow.csv.write_csv(pa.table(columns), file, options)
    return file.getvalue()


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


def _json_rows(table: pd.DataFrame) -> list[dict[str, Any]]:
    columns = [list(map(_json_value, table[name].tolist())) for name in table]
    return [dict(zip(table.columns, row, strict=True)) for row in zip(*columns, strict=True)]


def results_json(report: Report) -> bytes:
    analysis = report.context.analysis
    tables = {name: _json_rows(table) for name, table in report.tables.items() if name not in _ONLY_IN_CSV}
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
        **tables,
    }
    lines = (
        f"{json.dumps(key)}: {json.dumps(value, ensure_ascii=False, allow_nan=False)}" for key, value in results.items()
    )
    return ("{\n" + ",\n".join(lines) + "\n}\n").encode()
