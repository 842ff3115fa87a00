"""Rebuild a stored report from its own folder, and name what differs."""

import io
import json
import math
from collections.abc import Iterator
from dataclasses import asdict, dataclass, replace
from hashlib import sha256
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from reportgen import pipeline
from reportgen.document.sections.methods import library_versions
from reportgen.errors import ReportgenError
from reportgen.model.records import Records, Status
from reportgen.settings import Settings
from reportgen.store.folder import required_manifest
from reportgen.store.records import stored_records
from reportgen.tasks import Progress, Tasks, silent
from reportgen.version import VERSION
from reportgen.writers.pdf import missing_pango, typesetter
from reportgen.writers.registry import WRITERS

_MOST_CELLS = 10
_TOLERANCE, _NOISE = 1e-6, 1e-12
_KEYS = ("problem", "algorithm", "a", "b", "winner", "loser", "run", "effort")
_PROSE = ("tables/negative.csv", "tables/notes.csv")
_OUR_NAMES = ("report.html", "report.pdf", "report.md", "tables/*.csv", "tex/main.tex")
_PROSE_KEYS = ("format_version", "findings", "negative", "notes")


@dataclass(frozen=True)
class Verification:
    """`differences` is empty if the report holds. `remarks` say how it was compared."""

    differences: tuple[str, ...]
    remarks: tuple[str, ...]


def verified(folder: Path, options: Settings, progress: Progress = silent) -> Verification:
    """`options` gives the templates, if the report had its own, and where to run."""
    manifest = required_manifest(folder)
    differences, stored = [], {}
    for name, digest in manifest["files"].items():
        if not (folder / name).is_file():
            differences.append(f"{name} is missing.")
            continue
        stored[name] = (folder / name).read_bytes()
        if sha256(stored[name]).hexdigest() != digest:
            differences.append(f"{name} does not match its hash in the manifest.")
    present = (path.relative_to(folder).as_posix() for pattern in _OUR_NAMES for path in sorted(folder.glob(pattern)))
    differences += [
        f"{name} looks like part of the report, but is not in its manifest."
        for name in present
        if name not in manifest["files"]
    ]
    try:
        records = stored_records(folder)
    except ReportgenError as error:
        return Verification((*differences, f"The report cannot be rebuilt: {error.problem}"), ())

    if manifest.get("inputs") != [asdict(item) for item in records.inputs]:
        differences.append("The manifest's inputs are not those of the stored records.")

    here = {"reportgen": VERSION, **library_versions()}
    there = {"reportgen": manifest.get("version"), **manifest["libraries"]}
    others = [
        f"{name} {there.get(name)}, here {version}" for name, version in here.items() if there.get(name) != version
    ]
    formats, remarks = [name for name in WRITERS if name in manifest["formats"]], []
    if others:
        formats = []
        remarks.append(
            f"It was built with other versions ({'; '.join(others)}), so numbers and verdicts were compared, not bytes."
        )
    elif records.settings.templates and not options.templates:
        formats = []
        remarks.append(
            "It used its own templates, so its documents were checked by hash only; --templates DIR rebuilds them too."
        )
    elif "pdf" in formats and (missing_pango() or typesetter() != manifest.get("typesetter")):
        formats.remove("pdf")
        remarks.append("Pango is missing or differs here, so the PDF was checked by its hash only.")

    if others and manifest.get("version") == "0.1.0":
        records = _without_failures(records)
    templates = options.templates if records.settings.templates else None
    settings = replace(records.settings, templates=templates, jobs=options.jobs, scheduler=options.scheduler)
    with Tasks(settings, progress) as tasks:
        _, rebuilt = pipeline.files_of(pipeline.analyze(records, settings, tasks), settings, formats, tasks)
    for name, content in rebuilt.items():
        if name not in manifest["files"]:
            differences += [f"{name} belongs to the report, but the manifest does not list it."] * (not others)
        elif name in stored and content != stored[name]:
            compare = _differing_results if name == "results.json" else _differing_cells
            numeric = name == "results.json" or name.endswith(".csv")
            cells = list(compare(name, stored[name], content, bool(others))) if numeric else []
            differences += cells if cells or others else [f"{name} differs from its rebuild."]
    if not remarks:
        differences += [
            f"{name} is in the manifest, but the rebuild has none." for name in stored if name not in rebuilt
        ]
    if not others:
        remarks.append(f"{len(rebuilt)} files were rebuilt from the stored records and compared byte for byte.")
    return Verification(tuple(differences), (f"The hashes of {len(manifest['files'])} files were checked.", *remarks))


def _without_failures(records: Records) -> Records:
    """The runs as version 0.1.0 analysed them: one that diverged had the worst value, but ended like any other."""
    baseline = records.baseline and replace(records.baseline, records=_without_failures(records.baseline.records))
    return replace(records, runs=records.runs.assign(status=Status.OK.value), baseline=baseline)


def _differing_results(name: str, stored: bytes, rebuilt: bytes, tolerant: bool) -> Iterator[str]:
    def walk(place: str, old: Any, new: Any) -> Iterator[str]:
        if isinstance(old, dict) and isinstance(new, dict):
            for key in new:
                if key in old and not (tolerant and key in _PROSE_KEYS):
                    yield from walk(f"{place}.{key}".lstrip("."), old[key], new[key])
        elif isinstance(old, list) and isinstance(new, list):
            if len(old) != len(new):
                yield f"{name}: {place} has {len(old):,} entries, and its rebuild {len(new):,}."
                return
            for i, pair in enumerate(zip(old, new, strict=True)):
                yield from walk(f"{place}[{i}]", *pair)
        elif old != new:
            numbers = isinstance(old, float) and isinstance(new, float)
            if not (tolerant and numbers and math.isclose(old, new, rel_tol=_TOLERANCE, abs_tol=_NOISE)):
                yield f"{name}: {place} is {json.dumps(old)}, and {json.dumps(new)} when rebuilt."

    try:
        yield from islice(walk("", json.loads(stored), json.loads(rebuilt)), _MOST_CELLS)
    except ValueError:
        yield f"{name} cannot be read as JSON."


def _differing_cells(name: str, stored: bytes, rebuilt: bytes, tolerant: bool) -> Iterator[str]:
    if tolerant and name in _PROSE:
        return
    try:
        old, new = (pd.read_csv(io.BytesIO(content), dtype=str, keep_default_na=False) for content in (stored, rebuilt))
    except ValueError:
        yield f"{name} cannot be read as a table."
        return
    if len(old) != len(new):
        yield f"{name} has {len(old):,} rows, and its rebuild {len(new):,}."
        return
    found = []
    for column in old.columns.intersection(new.columns):
        differs = (old[column] != new[column]).to_numpy()
        if tolerant and differs.any():
            numbers = (pd.to_numeric(table[column], errors="coerce").to_numpy(float) for table in (old, new))
            differs = differs & ~np.isclose(next(numbers), next(numbers), rtol=_TOLERANCE, atol=_NOISE)
        found += [(row, column) for row in np.flatnonzero(differs).tolist()]
    for row, column in sorted(found)[:_MOST_CELLS]:
        keys = ", ".join(f"{key} {new.at[row, key]}" for key in _KEYS if key in new and new.at[row, key])
        was, now = (table.at[row, column] or "empty" for table in (old, new))
        yield f"{name}, line {row + 2}{f' ({keys})' * bool(keys)}: {column} is {was}, and {now} when rebuilt."
    if len(found) > _MOST_CELLS:
        yield f"{name}: {len(found) - _MOST_CELLS:,} more cells differ."
