"""Report folders: written whole or not at all, and read back."""

import json
import os
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from hashlib import sha256
from pathlib import Path
from typing import Any

from reportgen.errors import ReportgenError
from reportgen.store.lock import LOCK_FILE, folder_lock
from reportgen.store.staging import is_half_swapped, is_inside, recover, staging_folders, swap
from reportgen.version import FORMAT_VERSION, VERSION

MANIFEST = "manifest.json"
_SHAPE = {"format_version": int, "files": dict, "libraries": dict, "formats": list, "settings": dict}
_LITTER = re.compile(r"(^|/)(\._[^/]*|__MACOSX|\.DS_Store|Thumbs\.db|desktop\.ini|\.gitkeep)(/|$)")


def json_bytes(content: Any) -> bytes:
    return json.dumps(content, ensure_ascii=False, indent=1, allow_nan=False).encode() + b"\n"


def is_litter(name: str) -> bool:
    """Whether a file manager, an archiver or git left the file or folder at this relative path."""
    return bool(_LITTER.search(name))


def manifest_of(folder: Path) -> dict[str, Any] | None:
    """The manifest of one of our reports, or None if `folder` is something else."""
    if _holds_unfinished_build(folder):
        raise ReportgenError(
            "A build was killed before it had written this report, or is still running.",
            "Once none is running, build the report again into the same folder, which keeps any files of your own.",
            str(folder),
        )
    return _checked_manifest(folder)


def _holds_unfinished_build(folder: Path) -> bool:
    """A build that had not begun to replace an earlier report has left that one whole, and does not count."""
    try:
        if is_half_swapped(folder):
            return True
        return bool(traces := traces_of_builds(folder)) and _entries(folder) == traces
    except OSError:
        return False  # Whoever reads the folder next says what is wrong with it.


def traces_of_builds(folder: Path) -> set[str]:
    """The names of what a running or killed build keeps in `folder`."""
    return {path.name for path in (*staging_folders(folder), folder / LOCK_FILE) if path.exists()}


def _entries(folder: Path) -> set[str]:
    return {path.name for path in folder.iterdir() if not is_litter(path.name)}


def _checked_manifest(folder: Path) -> dict[str, Any] | None:
    try:
        manifest = json.loads((folder / MANIFEST).read_bytes())
    except (OSError, ValueError, RecursionError):
        manifest = None
    damaged = ReportgenError(
        "This report's manifest is missing or damaged.",
        "Restore it, or build the report again from its logs into a new folder.",
        str(folder / MANIFEST),
    )
    if not isinstance(manifest, dict) or manifest.get("generator") != "reportgen":
        # Its tables would otherwise pass for logs.
        if all(os.path.isfile(folder / "data" / name) for name in ("study.json", "runs.parquet")):  # noqa: PTH113 (never raises)
            raise damaged
        return None
    version = manifest.get("format_version")
    if isinstance(version, int) and version > FORMAT_VERSION:
        problem = f"This report has format version {version}, and this reportgen reads up to {FORMAT_VERSION}."
        raise ReportgenError(problem, "Upgrade reportgen.", str(folder))
    if not all(isinstance(manifest.get(key), kind) for key, kind in _SHAPE.items()):
        raise damaged
    if not all(is_inside(folder, name) for name in manifest["files"]):
        raise damaged
    return manifest


def required_manifest(folder: Path) -> dict[str, Any]:
    manifest = manifest_of(folder)
    if manifest is None:
        remedy = f"Name a folder that `reportgen build` wrote, which holds a {MANIFEST}, or a zip or tar of one."
        raise ReportgenError("This is not a report folder.", remedy, str(folder))
    return manifest


@contextmanager
def reserve_destination(folder: Path) -> Iterator[None]:
    """Keep `folder` for one build. Anybody else's folder is refused, and so is one that another build has."""
    with ExitStack() as cleanup:
        with _writing(folder):
            cleanup.enter_context(_provisional_folder(folder))
            cleanup.enter_context(folder_lock(folder))
        _replaceable_files(folder)
        yield


@contextmanager
def _provisional_folder(folder: Path) -> Iterator[None]:
    """Make `folder` and its parents, and remove them again unless something is left in them."""
    missing = [path for path in (folder, *folder.parents) if not path.exists()]
    nearest = next(path for path in (folder, *folder.absolute().parents) if path.exists())
    if not nearest.is_dir():
        if missing:
            raise ReportgenError(f"'{nearest.name}' is a file.", "Choose another folder with -o.", str(folder))
        raise ReportgenError("This is a file, and a report is a folder.", "Choose another name with -o.", str(folder))
    try:
        folder.mkdir(parents=True, exist_ok=True)
        yield
    finally:
        for path in missing:
            with suppress(OSError):
                path.rmdir()


def _replaceable_files(folder: Path) -> set[str]:
    """The files that a build may replace in `folder`, once the work of any killed build is undone."""
    with _writing(folder):
        recover(folder)
        if manifest := _checked_manifest(folder):
            return {*manifest["files"], MANIFEST}
        names = _entries(folder) - {LOCK_FILE}
    if names:
        problem = f"This folder holds files that reportgen did not write, such as '{min(names)}'."
        raise ReportgenError(problem, "Choose a new or empty folder with -o.", str(folder))
    return set()


def write_report(folder: Path, files: Mapping[str, bytes | Iterable[bytes]], provenance: Mapping[str, Any]) -> None:
    """Replace the report in `folder`, which the caller has reserved. On any failure, it is put back as it was."""
    manifest = {"generator": "reportgen", "format_version": FORMAT_VERSION, "version": VERSION, **provenance}
    digests = {name: sha256() for name in sorted(files)}

    def pieces_of(name: str) -> Iterator[bytes]:
        if name == MANIFEST:  # It is written last, when all digests are known.
            yield json_bytes(manifest | {"files": {each: digest.hexdigest() for each, digest in digests.items()}})
            return
        content = files[name]
        for piece in [content] if isinstance(content, bytes) else content:
            digests[name].update(piece)
            yield piece

    names = [*digests, MANIFEST]
    old = _replaceable_files(folder)
    for name in names:
        path = folder / name
        if not is_inside(folder, name) or path.is_dir() or (name not in old and (path.exists() or path.is_symlink())):
            problem = "The report would replace this, and reportgen did not write it."
            raise ReportgenError(problem, "Move it away, or choose another folder with -o.", str(path))
    with _writing(folder):
        swap(folder, {name: pieces_of(name) for name in names}, old)


@contextmanager
def _writing(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        problem = f"Cannot write the report ({error.strerror}); the folder is as it was."
        raise ReportgenError(problem, "Make room, or choose another folder with -o.", str(folder)) from None
