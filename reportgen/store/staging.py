"""Replace files in a folder all at once, or not at all, even if the process is killed on the way."""

import json
import shutil
import tempfile
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path, PurePosixPath

_PREFIX, _PLAN = ".reportgen-", "plan.json"


def is_inside(folder: Path, name: str) -> bool:
    return "\0" not in name and folder.resolve() in (folder / name).resolve().parents


def swap(folder: Path, files: Mapping[str, Iterable[bytes]], old: Collection[str]) -> None:
    """Write everything aside first, with a plan of the renames, which alone touch the folder and can be undone."""
    leaving = sorted(name for name in old if (folder / name).is_file())
    try:
        staging = Path(tempfile.mkdtemp(prefix=_PREFIX, dir=folder))
        for i, pieces in enumerate(files.values()):
            with (staging / f"new-{i}").open("wb") as file:
                file.writelines(pieces)
        (staging / _PLAN).write_bytes(json.dumps([leaving, list(files)]).encode())
        for source, target in _moves(staging, leaving, list(files)):
            target.parent.mkdir(parents=True, exist_ok=True)
            source.replace(target)
        _prune(folder, leaving)
        (staging / _PLAN).unlink()
    finally:
        recover(folder)


def recover(folder: Path) -> None:
    """Undo any unfinished swap, and clear what it had set aside. Only the holder of the folder's lock may do so."""
    for staging in staging_folders(folder):
        leaving, coming = _plan(staging)
        if all(is_inside(folder, name) for name in (*leaving, *coming)):
            for source, target in reversed(_moves(staging, leaving, coming)):
                if not source.exists() and target.exists():
                    source.parent.mkdir(parents=True, exist_ok=True)
                    target.replace(source)
            _prune(folder, coming)
        # With its plan but without its new files, a half-cleared folder would look as if they were in place.
        (staging / _PLAN).unlink(missing_ok=True)
        shutil.rmtree(staging)


def staging_folders(folder: Path) -> list[Path]:
    """What builds that have not ended have set aside in `folder`."""
    return sorted(path for path in folder.glob(f"{_PREFIX}*") if path.is_dir() and not path.is_symlink())


def is_half_swapped(folder: Path) -> bool:
    """Whether `folder` may hold some files of one report and some of another."""
    return any(any(_plan(staging)) for staging in staging_folders(folder))


def _plan(staging: Path) -> tuple[list[str], list[str]]:
    """The names that leave the folder, and those that come."""
    try:
        leaving, coming = json.loads((staging / _PLAN).read_bytes())
    except (FileNotFoundError, TypeError, ValueError):
        return [], []  # Nothing is renamed before the plan is whole, and it goes once all is done.
    return leaving, coming


def _moves(staging: Path, leaving: Sequence[str], coming: Sequence[str]) -> list[tuple[Path, Path]]:
    aside = [(staging.parent / name, staging / f"old-{i}") for i, name in enumerate(leaving)]
    return aside + [(staging / f"new-{i}", staging.parent / name) for i, name in enumerate(coming)]


def _prune(folder: Path, names: Sequence[str]) -> None:
    """Remove the subfolders of these files that are empty now."""
    for parent in sorted({parent for name in names for parent in PurePosixPath(name).parents[:-1]}, reverse=True):
        with suppress(OSError):
            (folder / parent).rmdir()
