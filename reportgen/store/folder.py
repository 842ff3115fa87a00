"""Report folders: written whole or not at all, and read back."""

import json
import shutil
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from hashlib import sha256
from pathlib import Path, PurePosixPath
from typing import Any

from reportgen.errors import ReportgenError
from reportgen.version import FORMAT_VERSION, VERSION

MANIFEST = "manifest.json"
_STAGING = ".reportgen-"
_LITTER = {".DS_Store", "Thumbs.db", ".gitkeep"}


def json_bytes(content: Any) -> bytes:
    return json.dumps(content, ensure_ascii=False, indent=1, allow_nan=False).encode() + b"\n"


def manifest_of(folder: Path) -> dict[str, Any] | None:
    """The manifest of one of our reports, or None if `folder` is something else."""
    try:
        manifest = json.loads((folder / MANIFEST).read_bytes())
    except (OSError, ValueError):
        return None
    if not isinstance(manifest, dict) or manifest.get("generator") != "reportgen":
        return None
    files, version = manifest.get("files"), manifest.get("format_version")
    if isinstance(version, int) and version > FORMAT_VERSION:
        problem = f"This report has format version {version}, and this reportgen reads up to {FORMAT_VERSION}."
        raise ReportgenError(problem, "Upgrade reportgen.", str(folder))
    if not isinstance(files, dict) or not all(_is_inside(folder, name) for name in files):
        problem = "Its list of files is damaged, or leads out of the folder."
        raise ReportgenError(problem, "Restore the report, or use another folder.", str(folder / MANIFEST))
    return manifest


def required_manifest(folder: Path) -> dict[str, Any]:
    manifest = manifest_of(folder)
    if manifest is None:
        remedy = f"Name a folder that `reportgen build` wrote; it holds a {MANIFEST}."
        raise ReportgenError("This is not a report folder.", remedy, str(folder))
    return manifest


def _is_inside(folder: Path, name: str) -> bool:
    return "\0" not in name and folder.resolve() in (folder / name).resolve().parents


def check_destination(folder: Path) -> set[str]:
    """The files that a build may replace in `folder`. Anybody else's folder is refused."""
    with _writing(folder):
        if not folder.exists():
            return set()
        if not folder.is_dir():
            raise ReportgenError(
                "This is a file, and a report is a folder.", "Choose another name with -o.", str(folder)
            )
        if manifest := manifest_of(folder):
            return {*manifest["files"], MANIFEST}
        names = sorted(path.name for path in folder.iterdir())
    for name in names:
        if name not in _LITTER and not name.startswith(_STAGING):
            problem = f"This folder holds files that reportgen did not write, such as '{name}'."
            raise ReportgenError(problem, "Choose a new or empty folder with -o.", str(folder))
    return set()


def write_report(folder: Path, files: Mapping[str, bytes], provenance: Mapping[str, Any]) -> None:
    """Replace the report in `folder`. On any failure or interruption, the folder is put back as it was."""
    manifest = {"generator": "reportgen", "format_version": FORMAT_VERSION, "version": VERSION, **provenance}
    files = dict(sorted(files.items()))
    files[MANIFEST] = json_bytes(manifest | {"files": {name: sha256(data).hexdigest() for name, data in files.items()}})
    old = check_destination(folder)
    for name in files:
        path = folder / name
        if not _is_inside(folder, name) or path.is_dir() or (name not in old and (path.exists() or path.is_symlink())):
            problem = "The report would replace this, and reportgen did not write it."
            raise ReportgenError(problem, "Move it away, or choose another folder with -o.", str(path))
    subfolders = {parent for name in (*files, *old) for parent in PurePosixPath(name).parents if parent.name}
    emptied = [folder / parent for parent in sorted(subfolders, reverse=True)]
    created = [path for path in (folder, *folder.parents) if not path.exists()]
    with _writing(folder):
        try:
            folder.mkdir(parents=True, exist_ok=True)
            _swap(folder, files, old)
        finally:
            for path in (*emptied, *created):
                with suppress(OSError):
                    path.rmdir()


def _swap(folder: Path, files: Mapping[str, bytes], old: set[str]) -> None:
    """Write everything aside first, so that only renames touch the report."""
    staging = Path(tempfile.mkdtemp(prefix=_STAGING, dir=folder))
    moves = [(folder / name, staging / f"old-{i}") for i, name in enumerate(sorted(old)) if (folder / name).is_file()]
    done: list[tuple[Path, Path]] = []
    try:
        for i, (name, content) in enumerate(files.items()):
            (staging / f"new-{i}").write_bytes(content)
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            moves.append((staging / f"new-{i}", folder / name))
        for source, target in moves:
            done.append((source, target))
            source.replace(target)
    except BaseException:
        for source, target in reversed(done):
            if not source.exists():
                target.replace(source)
        shutil.rmtree(staging)
        raise
    shutil.rmtree(staging)


@contextmanager
def _writing(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        problem = f"Cannot write the report ({error.strerror}); the folder is as it was."
        raise ReportgenError(problem, "Make room, or choose another folder with -o.", str(folder)) from None
