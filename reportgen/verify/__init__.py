"""Check a stored report against its own folder, and name what differs."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import asdict, replace
from hashlib import sha256
from pathlib import Path

from reportgen.errors import ReportgenError
from reportgen.settings import Settings
from reportgen.store.folder import required_manifest
from reportgen.store.records import stored_records
from reportgen.tasks import Progress, silent
from reportgen.verify.other_version import compare_with_recomputation
from reportgen.verify.rebuild import compare_with_rebuild
from reportgen.verify.verification import Manifest, Verification
from reportgen.version import VERSION

_OUR_NAMES = ("report.html", "report.pdf", "report.md", "tables/*.csv", "tex/main.tex")


def verify_report(folder: Path, options: Settings, progress: Progress = silent) -> Verification:
    """`options` gives the templates, if the report had its own, and where to run."""
    manifest = required_manifest(folder)
    stored = {name: (folder / name).read_bytes() for name in manifest["files"] if (folder / name).is_file()}
    differences = list(_differences_from_manifest(folder, manifest, stored))
    version = str(manifest.get("version"))
    if not _release(version):
        return Verification(differences=(*differences, "The manifest names no version of reportgen."))
    on_version = () if version == VERSION else (_remark_on_version(version),)
    try:
        records = stored_records(folder)
    except ReportgenError as error:
        differences.append(f"The report cannot be rebuilt: {error.problem}")
        return Verification(differences=tuple(differences), remarks=on_version)
    if manifest.get("inputs") != [asdict(item) for item in records.inputs]:
        differences.append("The manifest's inputs are not those of the stored records.")

    if version == VERSION:
        comparison = compare_with_rebuild(manifest, stored, records, options, progress)
    else:
        comparison = compare_with_recomputation(stored, records, options, progress, _release(version) < (0, 3))
    return replace(
        comparison,
        differences=(*differences, *comparison.differences),
        remarks=(f"The hashes of {len(manifest['files'])} files were checked.", *comparison.remarks, *on_version),
    )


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


def _release(version: str) -> tuple[int, ...]:
    """The numbers with which a version begins."""
    numbers = re.match(r"[0-9]{1,9}(\.[0-9]{1,9})*", version)
    return tuple(map(int, numbers[0].split("."))) if numbers else ()


def _remark_on_version(version: str) -> str:
    remedy = f"To confirm them, run verify with reportgen {version}."
    if _release(version) > _release(VERSION):
        return (
            f"Its verdicts and intervals were not confirmed: reportgen {version} built it, which is later than this "
            f"{VERSION} and may compute any number in another way. {remedy}"
        )
    return (
        f"Its verdicts and intervals were not confirmed: reportgen {version} built it, and this is {VERSION}, "
        f"which has only its own procedure. {remedy}"
    )
