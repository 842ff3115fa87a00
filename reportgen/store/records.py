"""`Records` as the files under `data/`, from which a report can be rebuilt."""

import io
import json
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from hashlib import sha256
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from reportgen.errors import ReportgenError
from reportgen.model.design import Design
from reportgen.model.records import Baseline, Cause, Column, Input, Note, Problem, Records, Status, Variant
from reportgen.settings import Settings
from reportgen.store.folder import MANIFEST, json_bytes, required_manifest

_NAMES = ("algorithm", "problem", "run", "copy_of", "status", "cause", "report")


def record_files(records: Records, under: str = "data") -> dict[str, bytes]:
    study = {"metric": records.design.to_json()} | {
        name: [vars(item) for item in getattr(records, name)]
        for name in ("problems", "variants", "notes", "inputs", "columns")
    }
    files = {f"{under}/runs.parquet": _parquet(records.runs), f"{under}/records.parquet": _parquet(records.to_frame())}
    if records.history is not None:
        files[f"{under}/history.parquet"] = _parquet(records.history)
    if baseline := records.baseline:
        study["baseline"] = {"name": baseline.name, "budget": baseline.budget}
        files |= record_files(baseline.records, f"{under}/baseline")
    return files | {f"{under}/study.json": json_bytes(study)}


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
        records, study = _records(read, "data")
        records = replace(records, settings=_settings(folder, manifest["settings"]))
        if with_earlier and "baseline" in study:
            records = replace(
                records, baseline=Baseline(records=_records(read, "data/baseline")[0], **study["baseline"])
            )
        if with_earlier and "data/history.parquet" in manifest["files"]:
            records = replace(records, history=_frame(read("data/history.parquet")))
    except (KeyError, TypeError, ValueError, AttributeError):
        remedy = "Restore it, or build it again from its logs."
        raise ReportgenError("The report's stored data are damaged.", remedy, str(folder)) from None
    return records


def _settings(folder: Path, options: dict) -> Settings:
    try:
        return Settings().with_options(options)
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


def _records(read: Callable[[str], bytes], under: str) -> tuple[Records, dict]:
    study, columns = (
        json.loads(read(f"{under}/study.json")),
        _frame(read(f"{under}/records.parquet"), ["effort", "value"]),
    )
    records = Records(
        runs=_frame(read(f"{under}/runs.parquet")),
        effort=columns["effort"].to_numpy(),
        value=columns["value"].to_numpy(),
        design=Design.from_json(study["metric"]),
        problems=tuple(
            Problem(**item | {"scale": item["scale"] and tuple(item["scale"])}) for item in study["problems"]
        ),
        variants=tuple(Variant(**item) for item in study["variants"]),
        notes=tuple(Note(**item) for item in study["notes"]),
        inputs=tuple(Input(**item) for item in study["inputs"]),
        columns=tuple(Column(**item) for item in study.get("columns", ())),
    )
    return records if "status" in records.runs else _with_statuses(records), study


def holds_statuses(files: Mapping[str, bytes]) -> bool:
    """Whether the files of a report store how its runs ended."""
    return "status" in pq.read_schema(pa.BufferReader(files["data/runs.parquet"])).names


def _with_statuses(records: Records) -> Records:
    """Reports of version 0.1.0 hold no statuses: the only failure that they know is a value that has diverged."""
    diverged = ~np.isfinite(records.value[records.offsets[1:] - 1]) & records.design.has_values
    runs = records.runs.assign(
        status=np.where(diverged, Status.FAILED, Status.OK),
        cause=np.where(diverged, Cause.DIVERGED, Cause.NONE),
        feasible_at=np.nan,
    )
    return replace(records, runs=runs)
