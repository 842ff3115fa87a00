"""`Records` as the files under `data/`, from which a report can be rebuilt."""

import io
import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from hashlib import sha256
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from reportgen.errors import ReportgenError
from reportgen.model.design import Design, metric_label
from reportgen.model.known import Published
from reportgen.model.problem import Problem
from reportgen.model.records import Baseline, Column, Input, Note, Records, Variant
from reportgen.settings import Settings
from reportgen.store.folder import MANIFEST, json_bytes, required_manifest
from reportgen.store.migration import StoredData, migrate

_NAMES = ("algorithm", "problem", "run", "copy_of", "status", "cause", "report", "metric")


def record_files(records: Records, under: str = "data") -> dict[str, bytes]:
    """Each table holds the rows of all metrics, in their order. The study describes the main metric at its top."""
    metrics = records.metrics
    study = _description(records) | {"further": list(map(_description, records.further))}
    files = {
        f"{under}/runs.parquet": _parquet(_joined({each.label: each.runs for each in metrics})),
        f"{under}/records.parquet": _parquet(records.to_frame()),
        f"{under}/study.json": json_bytes(study),
    }
    if histories := {each.label: each.history for each in metrics if each.history is not None}:
        files[f"{under}/history.parquet"] = _parquet(_joined(histories))
    if baselines := [each.baseline.records for each in metrics if each.baseline]:
        files |= record_files(replace(baselines[0], further=tuple(baselines[1:])), f"{under}/baseline")
    return files


def _description(records: Records) -> dict[str, Any]:
    study: dict[str, Any] = {"metric": records.design.to_json(), "on_further_axis": records.on_further_axis}
    for name in "problems", "variants", "published", "notes", "inputs", "columns":
        study[name] = [vars(item) for item in getattr(records, name)]
    study["colour_order"] = records.colour_order
    study["run_columns"] = list(records.runs)
    if baseline := records.baseline:
        study["baseline"] = {"name": baseline.name, "budget": baseline.budget}
    return study


def _joined(tables: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    return pd.concat([table.assign(metric=label) for label, table in tables.items()], ignore_index=True)


def _parquet(frame: pd.DataFrame) -> bytes:
    table, file = pa.Table.from_pandas(frame, preserve_index=False).replace_schema_metadata(), io.BytesIO()
    names = [name for name in _NAMES if name in frame]
    pq.write_table(table.combine_chunks(), file, compression="zstd", use_dictionary=names, write_statistics=False)
    return file.getvalue()


def stored_records(folder: Path, with_earlier: bool = True) -> Records:
    """The records of a report, checked against its manifest, with the settings that it was built with."""
    manifest = required_manifest(folder)
    read = partial(_read_and_check, folder, manifest["files"])
    try:
        settings = _settings(folder, manifest["settings"])
        data = partial(_stored_data, read, manifest["format_version"])
        main = data("data", with_history=with_earlier and "data/history.parquet" in manifest["files"])
        metrics = _metrics(main)
        if with_earlier and "baseline" in main.study:
            metrics = _with_baselines(metrics, main.descriptions, _metrics(data("data/baseline", with_history=False)))
    except (KeyError, TypeError, ValueError, AttributeError):
        remedy = "Restore it, or build it again from its logs."
        raise ReportgenError("The report's stored data are damaged.", remedy, str(folder)) from None
    return replace(metrics[0], further=tuple(metrics[1:]), settings=settings)


def _settings(folder: Path, options: dict) -> Settings:
    """Where the work runs is for the caller to say. No build stores that, and a manifest that does is not obeyed."""
    try:
        return replace(Settings().with_options(options), jobs=None, scheduler=None)
    except ReportgenError as error:
        remedy = "Restore it, or upgrade reportgen if a later one wrote it."
        raise ReportgenError(f"Its settings cannot be used: {error.problem}", remedy, str(folder / MANIFEST)) from None


def _read_and_check(folder: Path, hashes: dict[str, str], name: str) -> bytes:
    path = folder / name
    if not path.is_file() or sha256(content := path.read_bytes()).hexdigest() != hashes.get(name):
        problem = f"{name} is missing, or was changed after the report was built."
        raise ReportgenError(problem, "Restore it, or build the report again from its logs.", str(folder))
    return content


def _frame(content: bytes, columns: list[str] | None = None) -> pd.DataFrame:
    return pq.ParquetFile(pa.BufferReader(content)).read(columns).to_pandas()


def _stored_data(read: Callable[[str], bytes], version: int, under: str, with_history: bool) -> StoredData:
    data = StoredData(
        study=json.loads(read(f"{under}/study.json")),
        runs=_frame(read(f"{under}/runs.parquet")),
        records=_frame(read(f"{under}/records.parquet"), ["effort", "value"]),
        history=_frame(read(f"{under}/history.parquet")) if with_history else None,
    )
    return migrate(data, version)


def _metrics(data: StoredData) -> list[Records]:
    metrics, first = [], 0
    for study in data.descriptions:
        design = Design.from_json(study["metric"])
        label = metric_label(design, study["on_further_axis"])
        runs = _rows_of(label, data.runs)[study["run_columns"]]
        rows = data.records.iloc[first : first + int(runs["records"].sum())]
        first += len(rows)
        history = None if data.history is None else _rows_of(label, data.history)
        problems = [Problem(**item | {"scale": item["scale"] and tuple(item["scale"])}) for item in study["problems"]]
        records = Records(
            runs=runs,
            effort=rows["effort"].to_numpy(),
            value=rows["value"].to_numpy(),
            design=design,
            problems=tuple(problems),
            variants=tuple(Variant(**item) for item in study["variants"]),
            published=tuple(Published(**item) for item in study.get("published", ())),
            notes=tuple(Note(**item) for item in study["notes"]),
            inputs=tuple(Input(**item) for item in study["inputs"]),
            columns=tuple(Column(**item) for item in study["columns"]),
            history=history if history is not None and len(history) else None,
            on_further_axis=study["on_further_axis"],
            colour_order=tuple(study["colour_order"]),
        )
        metrics.append(records)
    return metrics


def _rows_of(label: str, table: pd.DataFrame) -> pd.DataFrame:
    return table[table["metric"] == label].drop(columns="metric").reset_index(drop=True)


def _with_baselines(
    metrics: Sequence[Records], descriptions: Sequence[Mapping[str, Any]], earlier: Sequence[Records]
) -> list[Records]:
    """`earlier` has the records of the metrics that have a baseline, in their order."""
    places = [place for place, study in enumerate(descriptions) if "baseline" in study]
    metrics = list(metrics)
    for place, before in zip(places, earlier, strict=True):
        metrics[place] = replace(metrics[place], baseline=Baseline(records=before, **descriptions[place]["baseline"]))
    return metrics


def holds_statuses(files: Mapping[str, bytes]) -> bool:
    """Whether the files of a report store how its runs ended."""
    return "status" in pq.read_schema(pa.BufferReader(files["data/runs.parquet"])).names
