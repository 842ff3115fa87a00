"""Rebuild a stored report from its own folder, and name what differs."""

import io
import json
import math
from collections.abc import Iterator, Mapping, Sequence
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
from reportgen.writers.registry import WRITERS
from reportgen.writers.typesetting import missing_pango, typesetter

Manifest = Mapping[str, Any]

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


def verify_report(folder: Path, options: Settings, progress: Progress = silent) -> Verification:
    """`options` gives the templates, if the report had its own, and where to run."""
    manifest = required_manifest(folder)
    stored = {name: (folder / name).read_bytes() for name in manifest["files"] if (folder / name).is_file()}
    differences = list(_differences_from_manifest(folder, manifest, stored))
    try:
        records = stored_records(folder)
    except ReportgenError as error:
        return Verification((*differences, f"The report cannot be rebuilt: {error.problem}"), ())
    if manifest.get("inputs") != [asdict(item) for item in records.inputs]:
        differences.append("The manifest's inputs are not those of the stored records.")

    other_versions = _other_versions(manifest)
    formats, limitation = _formats_to_rebuild(manifest, records, options, other_versions)
    if other_versions and manifest.get("version") == "0.1.0":
        records = _without_failures(records)
    rebuilt = _rebuild(records, options, formats, progress)
    for name, content in rebuilt.items():
        if name in stored:
            differences += _differences_in_file(name, stored[name], content, tolerant=bool(other_versions))
        elif name not in manifest["files"] and not other_versions:
            differences.append(f"{name} belongs to the report, but the manifest does not list it.")

    remarks = [f"The hashes of {len(manifest['files'])} files were checked."]
    if limitation:
        remarks.append(limitation)
    else:
        differences += [
            f"{name} is in the manifest, but the rebuild has none." for name in stored if name not in rebuilt
        ]
    if not other_versions:
        remarks.append(f"{len(rebuilt)} files were rebuilt from the stored records and compared byte for byte.")
    return Verification(tuple(differences), tuple(remarks))


def _differences_from_manifest(folder: Path, manifest: Manifest, stored: Mapping[str, bytes]) -> Iterator[str]:
    for name, digest in manifest["files"].items():
        if name not in stored:
            yield f"{name} is missing."
        elif sha256(stored[name]).hexdigest() != digest:
            yield f"{name} does not match its hash in the manifest."
    for pattern in _OUR_NAMES:
        for path in sorted(folder.glob(pattern)):
            name = path.relative_to(folder).as_posix()
            if name not in manifest["files"]:
                yield f"{name} looks like part of the report, but is not in its manifest."


def _other_versions(manifest: Manifest) -> list[str]:
    """Each library, reportgen included, whose version here is not the one that built the report."""
    here = {"reportgen": VERSION, **library_versions()}
    there = {"reportgen": manifest.get("version"), **manifest["libraries"]}
    return [f"{name} {there.get(name)}, here {version}" for name, version in here.items() if there.get(name) != version]


def _formats_to_rebuild(
    manifest: Manifest, records: Records, options: Settings, other_versions: Sequence[str]
) -> tuple[list[str], str]:
    """The documents that can be rebuilt to the byte here, and a sentence on why the others cannot."""
    if other_versions:
        versions = "; ".join(other_versions)
        return [], f"It was built with other versions ({versions}), so numbers and verdicts were compared, not bytes."
    if records.settings.templates and not options.templates:
        return [], (
            "It used its own templates, so its documents were checked by hash only; --templates DIR rebuilds them too."
        )
    formats = [name for name in WRITERS if name in manifest["formats"]]
    if "pdf" in formats and (missing_pango() or typesetter() != manifest.get("typesetter")):
        formats.remove("pdf")
        return formats, "Pango is missing or differs here, so the PDF was checked by its hash only."
    return formats, ""


def _rebuild(records: Records, options: Settings, formats: Sequence[str], progress: Progress) -> Mapping[str, bytes]:
    templates = options.templates if records.settings.templates else None
    settings = replace(records.settings, templates=templates, jobs=options.jobs, scheduler=options.scheduler)
    with Tasks(settings, progress) as tasks:
        _, files = pipeline.files_of(pipeline.analyze(records, settings, tasks), settings, formats, tasks)
    return files


def _without_failures(records: Records) -> Records:
    """The runs as version 0.1.0 analysed them: one that diverged had the worst value, but ended like any other."""
    baseline = records.baseline and replace(records.baseline, records=_without_failures(records.baseline.records))
    return replace(records, runs=records.runs.assign(status=Status.OK.value), baseline=baseline)


def _differences_in_file(name: str, stored: bytes, rebuilt: bytes, tolerant: bool) -> list[str]:
    """If `tolerant`, rounding noise and wording may differ, and only numbers and verdicts count."""
    if stored == rebuilt:
        return []
    details: list[str] = []
    if name == "results.json":
        details += _differing_results(name, stored, rebuilt, tolerant)
    elif name.endswith(".csv"):
        details += _differing_cells(name, stored, rebuilt, tolerant)
    return details if details or tolerant else [f"{name} differs from its rebuild."]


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
    cells = []
    for column in old.columns.intersection(new.columns):
        differs = (old[column] != new[column]).to_numpy()
        if tolerant and differs.any():
            numbers = (pd.to_numeric(table[column], errors="coerce").to_numpy(float) for table in (old, new))
            differs = differs & ~np.isclose(next(numbers), next(numbers), rtol=_TOLERANCE, atol=_NOISE)
        cells += [(row, column) for row in np.flatnonzero(differs).tolist()]
    for row, column in sorted(cells)[:_MOST_CELLS]:
        keys = ", ".join(f"{key} {new.at[row, key]}" for key in _KEYS if key in new and new.at[row, key])
        was, now = (table.at[row, column] or "empty" for table in (old, new))
        place = f"line {row + 2} ({keys})" if keys else f"line {row + 2}"
        yield f"{name}, {place}: {column} is {was}, and {now} when rebuilt."
    if len(cells) > _MOST_CELLS:
        yield f"{name}: {len(cells) - _MOST_CELLS:,} more cells differ."
