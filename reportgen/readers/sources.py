"""Find the files of an input: walk folders, open archives, and leave out what is not the user's data."""

import json
import os
import posixpath
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from itertools import combinations
from pathlib import Path

from reportgen.errors import ReportgenError
from reportgen.readers.archives import Unpacker, head_of, packing
from reportgen.readers.log import Source

EXCLUDED = "left out by --exclude"
LINK = "not an ordinary file, or a link that leads out of the input (give its target as an input)"

_LITTER = re.compile(r"(^|/)(\.[^/]|~\$|(__MACOSX|__pycache__|Thumbs\.db|desktop\.ini|report\.toml)(/|$))")
_COMPRESSED = re.compile(r"(?<=[^/])\.(gz|gzip|bz2|xz)$", re.IGNORECASE)

Members = list[tuple[str, Path | None]]


@dataclass(frozen=True)
class File:
    """A file that may hold runs.

    `identity` is equal for one file reached in two ways. `given` is the file on disk that it came from.
    """

    source: Source
    head: bytes
    identity: str
    given: Path


@dataclass
class Listing:
    """The files of one input, and the names of those left out, each with the cause."""

    label: str
    typed: str
    globs: Sequence[str]
    unpacker: Unpacker
    files: list[File] = field(default_factory=list)
    left_out: dict[str, str] = field(default_factory=dict)

    def fill(self) -> None:
        path = Path(self.typed)
        if path.is_dir():
            self._add_members(list(_walk(path, os.path.realpath(path))), self.label, self.typed, None, 0)
        else:
            self._add(path, self.label, self.typed, None, 0, alone=True)

    def is_excluded(self, name: str) -> bool:
        """Whether a glob matches any stretch of the path below the input, which it may also begin with."""
        parts = name.removeprefix(self.label + "/").split("/")
        for glob in self.globs:
            glob = posixpath.normpath(glob.replace("\\", "/"))
            forms = {glob.removeprefix(start + "/") for start in ("**", self.label, Path(self.typed).as_posix())}
            stretches = ("/".join(parts[i:j]) for i, j in combinations(range(len(parts) + 1), 2))
            if any(stretch == form or fnmatchcase(stretch, form) for stretch in stretches for form in forms | {glob}):
                return True
        return False

    def _add_members(self, members: Members, name: str, shown: str, outer: tuple[str, Path] | None, depth: int) -> None:
        own = _own_files(members)
        for relative, path in sorted(members, key=lambda member: member[0]):
            full = f"{name}/{printable(relative)}"
            if relative in own or _LITTER.search(relative):
                continue
            if self.is_excluded(full):
                self.left_out[_COMPRESSED.sub("", full)] = EXCLUDED
            elif path is None:
                self.left_out[full] = LINK
            else:
                inner = outer and (f"{outer[0]}/{relative}", outer[1])
                self._add(path, full, posixpath.join(shown, relative), inner, depth)

    def _add(
        self, path: Path, name: str, shown: str, outer: tuple[str, Path] | None, depth: int, alone: bool = False
    ) -> None:
        identity, given = outer or (identity_of(path), path)
        head = head_of(path)
        if not (kind := packing(path, head, shown)):
            self.files.append(File(Source(path, name, printable(shown), alone=alone), head, identity, given))
            return
        self.unpacker.admit(path, depth, shown)
        if kind == "compressed":
            plain = _COMPRESSED.sub("", name)
            self._add(self.unpacker.decompressed(path, plain, shown), plain, shown, (identity, given), depth + 1, alone)
        else:
            # A later member replaces an earlier one of the same name, as it does on unpacking.
            members = {_inside(member): file for member, file in self.unpacker.members(path, kind, shown)}
            self._add_members(list(members.items()), name, shown, (identity, given), depth + 1)


def identity_of(path: Path) -> str:
    status = path.stat()
    return f"{status.st_dev}:{status.st_ino}" if status.st_ino else os.path.realpath(path)


def printable(name: str) -> str:
    """A file name without the surrogates that stand for undecodable bytes."""
    return name.encode(errors="surrogateescape").decode(errors="replace")


def labels(paths: Sequence[str]) -> list[str]:
    """The shortest tail of each path that tells it from the others. No tail names a home folder."""
    wholes = [_public_parts(path) for path in paths]

    def label(parts: tuple[str, ...]) -> str:
        others = set(wholes) - {parts}
        unique = (n for n in range(1, len(parts)) if all(other[-n:] != parts[-n:] for other in others))
        return printable("/".join(parts[-next(unique, len(parts)) :]))

    return list(map(label, wholes))


def _public_parts(path: str) -> tuple[str, ...]:
    whole = Path(os.path.abspath(path))  # noqa: PTH100 (resolving a link would change the name that the user typed)
    for folder in (whole, *whole.parents):
        if str(folder) == os.path.expanduser("~") or str(folder.parent) in ("/home", "/Users"):  # noqa: PTH111
            return ("home", *whole.relative_to(folder).parts)
    return whole.parts[1:] or ("root",)


def _inside(member: str) -> str:
    return "/".join(part for part in re.split(r"[/\\]", member) if part not in ("", ".", "..")) or "unnamed"


def _walk(folder: Path, root: str, prefix: str = "") -> Iterator[tuple[str, Path | None]]:
    if prefix.count("/") > 100:
        raise ReportgenError("Its folders lie more than 100 deep.", "Give the folder that holds the logs.", root)
    with os.scandir(folder) as scan:
        entries = [entry for entry in scan if not _LITTER.search(entry.name)]
    for entry in entries:
        name = prefix + entry.name
        if entry.is_symlink() and not (Path(os.path.realpath(entry)).is_relative_to(root) and Path(entry).exists()):
            yield name, None
        elif entry.is_dir(follow_symlinks=False):
            yield from _walk(Path(entry), root, name + "/")
        elif not entry.is_dir():
            yield name, Path(entry) if entry.is_file() else None


def _own_files(members: Members) -> set[str]:
    """The files of the reports that reportgen wrote among these."""
    own = set()
    for name, path in members:
        if path and posixpath.basename(name) == "manifest.json":
            try:
                manifest = json.loads(path.read_bytes())
                if manifest["generator"] == "reportgen":
                    own |= {name, *(posixpath.join(posixpath.dirname(name), file) for file in manifest["files"])}
            except (ValueError, TypeError, KeyError, RecursionError):
                continue
    return own
