"""A report of this version of reportgen is built again whole, and compared."""

import json
import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import islice
from typing import Any

import numpy as np

from reportgen import pipeline
from reportgen.document.sections.methods import library_versions
from reportgen.model.records import Records
from reportgen.settings import Settings
from reportgen.tasks import Progress, Tasks
from reportgen.verify.cells import MOST_NAMED, NOISE, TOLERANCE, differ_beyond_noise, name_cells, read_cells
from reportgen.verify.verification import Manifest, Verification
from reportgen.writers.registry import WRITERS
from reportgen.writers.typesetting import missing_pango, typesetter

_PROSE = ("tables/negative.csv", "tables/notes.csv")
_PROSE_KEYS = ("format_version", "findings", "negative", "notes")


def compare_with_rebuild(
    manifest: Manifest, stored: Mapping[str, bytes], records: Records, options: Settings, progress: Progress
) -> Verification:
    other_versions = _other_versions(manifest)
    formats, limitation = _formats_to_rebuild(manifest, records, options, other_versions)
    rebuilt = _rebuild(records, options, formats, progress)
    differences = []
    for name, content in rebuilt.items():
        if name in stored:
            differences += _differences_in_file(name, stored[name], content, tolerant=bool(other_versions))
        elif name not in manifest["files"] and not other_versions:
            differences.append(f"{name} belongs to the report, but the manifest does not list it.")

    remarks = []
    if limitation:
        remarks.append(limitation)
    else:
        differences += [
            f"{name} is in the manifest, but the rebuild has none." for name in stored if name not in rebuilt
        ]
    if not other_versions:
        remarks.append(f"{len(rebuilt)} files were rebuilt from the stored records and compared byte for byte.")
    return Verification(differences=tuple(differences), remarks=tuple(remarks), covers_verdicts=True)


def _other_versions(manifest: Manifest) -> list[str]:
    """Each library whose version here is not the one that built the report."""
    there = manifest["libraries"]
    return [
        f"{name} {there.get(name)}, here {here}" for name, here in library_versions().items() if there.get(name) != here
    ]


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
            if not (tolerant and numbers and math.isclose(old, new, rel_tol=TOLERANCE, abs_tol=NOISE)):
                yield f"{name}: {place} is {json.dumps(old)}, and {json.dumps(new)} when rebuilt."

    try:
        yield from islice(walk("", json.loads(stored), json.loads(rebuilt)), MOST_NAMED)
    except ValueError:
        yield f"{name} cannot be read as JSON."


def _differing_cells(name: str, stored: bytes, rebuilt: bytes, tolerant: bool) -> Iterator[str]:
    if tolerant and name in _PROSE:
        return
    try:
        old, new = read_cells(stored), read_cells(rebuilt)
    except ValueError:
        yield f"{name} cannot be read as a table."
        return
    if len(old) != len(new):
        yield f"{name} has {len(old):,} rows, and its rebuild {len(new):,}."
        return
    cells = []
    for column in old.columns.intersection(new.columns):
        differs = differ_beyond_noise(old[column], new[column], NOISE) if tolerant else old[column] != new[column]
        cells += [(row, column) for row in np.flatnonzero(differs).tolist()]
    yield from name_cells(name, old, new, cells)
