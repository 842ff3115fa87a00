"""Check a stored report against its own folder, and name what differs."""

import re
from collections.abc import Mapping
from dataclasses import asdict
from hashlib import sha256
from pathlib import Path

from reportgen.document.tables import TABLES, TABLES_ACROSS_METRICS
from reportgen.errors import ReportgenError
from reportgen.packed import report_folder
from reportgen.settings import Settings
from reportgen.store.folder import MANIFEST, is_litter, required_manifest, traces_of_builds
from reportgen.store.records import stored_records
from reportgen.tasks import Progress, silent
from reportgen.text.characters import printable
from reportgen.text.lists import prose_list
from reportgen.verify.other_version import compare_with_recomputation
from reportgen.verify.rebuild import compare_with_rebuild
from reportgen.verify.verification import Manifest, Verification
from reportgen.version import VERSION

_OUR_NAMES = {
    *("report.html", "report.pdf", "report.md", "results.json", "tex/main.tex"),
    *(f"tables/{name}.csv" for name in (*TABLES, *TABLES_ACROSS_METRICS)),
}
_MOST_UNCHECKED = 20


def verify_report(path: Path, options: Settings, progress: Progress = silent) -> Verification:
    """`path` is a folder or an archive. `options` gives the templates, if the report had its own, and the jobs."""
    with report_folder(path) as folder:
        manifest = required_manifest(folder)
        stored = {name: (folder / name).read_bytes() for name in manifest["files"] if (folder / name).is_file()}
        hashes, added = _compare_hashes(manifest, stored), _added_files(folder, manifest)
        return hashes + _compare_contents(folder, manifest, stored, options, progress) + added


def _compare_contents(
    folder: Path, manifest: Manifest, stored: Mapping[str, bytes], options: Settings, progress: Progress
) -> Verification:
    version = str(manifest.get("version"))
    if not _release(version):
        return Verification(differences=("The manifest names no version of reportgen.",))
    comparison = Verification(remarks=() if version == VERSION else (_remark_on_version(version),))
    try:
        records = stored_records(folder)
    except ReportgenError as error:
        return Verification(differences=(f"The report cannot be rebuilt: {error.problem}",)) + comparison
    if manifest.get("inputs") != [asdict(item) for item in records.inputs]:
        comparison += Verification(differences=("The manifest's inputs are not those of the stored records.",))
    if version == VERSION:
        return comparison + compare_with_rebuild(manifest, stored, records, options, progress)
    return compare_with_recomputation(stored, records, options, progress, _release(version) < (0, 3)) + comparison


def _compare_hashes(manifest: Manifest, stored: Mapping[str, bytes]) -> Verification:
    differences = []
    for name, digest in manifest["files"].items():
        if name not in stored:
            differences.append(f"{name} is missing.")
        elif sha256(stored[name]).hexdigest() != digest:
            differences.append(f"{name} does not match its hash in the manifest.")
    return Verification(differences=tuple(differences), remarks=(f"The hashes of {len(stored)} files were checked.",))


def _added_files(folder: Path, manifest: Manifest) -> Verification:
    """A file of the user's is only named, unless a reader would take it for one of ours."""
    traces = traces_of_builds(folder)
    files = (path.relative_to(folder) for path in folder.rglob("*") if path.is_file())
    names = {printable(path.as_posix()) for path in files if path.parts[0] not in {*traces, ".git"}}
    added = sorted(name for name in names - {*manifest["files"], MANIFEST} if not is_litter(name))
    planted = [name for name in added if name in _OUR_NAMES]
    remarks = []
    if own := [name for name in added if name not in planted]:
        remarks.append(f"Not part of the report, and not checked: {prose_list(own, _MOST_UNCHECKED)}.")
    if traces:
        remarks.append("A later build into this folder was killed, or is still running. Building again tidies up.")
    return Verification(
        differences=tuple(f"{name} looks like part of the report, but is not in its manifest." for name in planted),
        remarks=tuple(remarks),
    )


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
