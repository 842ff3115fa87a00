"""Find the files of an input: walk folders, open archives, and leave out what is not the user's data."""

import filecmp
import hashlib
import json
import os
import posixpath
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from fnmatch import fnmatchcase
from functools import partial
from itertools import chain, combinations, count
from pathlib import Path

from reportgen.errors import ReportgenError
from reportgen.model.records import Input
from reportgen.readers.base import Request, Source
from reportgen.readers.discovery.archives import HEAD_SIZE, Unpacker, head_of, packing
from reportgen.readers.discovery.hosts import host_aliases, is_event_file, with_aliases, without_host
from reportgen.settings import named_input

EXCLUDED = "excluded by the author"
TWICE = "given twice, and read once"
LINK = "not an ordinary file, or a link that leads out of the input"

_LITTER = re.compile(
    r"(^|/)(\.[^/]|~\$|(__MACOSX|__pycache__|site-packages|Thumbs\.db|desktop\.ini|report\.toml)(/|$))"
)
_HYDRA_SETTINGS = re.compile(r"(^|/)\.hydra/config\.yaml$")  # The one hidden file that is no litter.
_STAGING = re.compile(r"(.*/)\.reportgen-")
_PARTS_OF_REPORT = ("data/", "tables/", "tex/", "report.", "results.json")
_COMPRESSED = re.compile(r"(?<=[^/])(?<!\.tar)\.(gz|gzip|bz2|xz)$", re.IGNORECASE)

Members = list[tuple[str, Path | None]]
Outer = tuple[str, Path]
"""The identity of a file or an archive, and the file on disk that it came from."""


@dataclass(frozen=True, kw_only=True)
class File:
    """A file that may hold runs.

    `identity` is equal for one file reached in two ways. `given` is the file on disk that it came from.
    `key` is its name within its listing, which its source's name extends only where another input has the same.
    """

    source: Source
    head: bytes
    identity: str
    given: Path
    key: str
    listing: "Listing" = field(repr=False, compare=False)

    @property
    def folder(self) -> str:
        """The name of the folder that holds it, fit to print in a report."""
        return posixpath.dirname(self.key) or labels([str(self.given.parent)])[0]

    @property
    def folder_above(self) -> str:
        """The name of the folder above the first of `folder`."""
        return labels([f"{self.listing.typed}/{'../..' if self.source.alone else '..'}"])[0]

    @property
    def start(self) -> bytes:
        """The head as ASCII would spell it, whatever the byte-order mark or the width of a character."""
        return self.head.replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe \t\r\n")

    def beside(self, relative: str) -> "File | None":
        """The file that this one names, such as an index's data, which from now on counts as read."""
        name = self._name_of(relative)
        if self.source.alone and name not in self.listing.files:
            self.listing.add_neighbour(name, relative.replace("\\", "/"))
        # Windows and macOS take names that differ only in case for one name.
        if named := self.listing.files.get(name) or self.listing.files_by_lower_case.get(name.lower()):
            self.listing.used.add(named.key)
        return named

    def count_as(self, format: str) -> None:
        self.listing.used.add(self.key)
        self.listing.formats.add(format)

    def excludes(self, relative: str) -> bool:
        return self.listing.is_excluded(self._name_of(relative))

    def _name_of(self, relative: str) -> str:
        return posixpath.normpath(posixpath.join(posixpath.dirname(self.key), relative.replace("\\", "/")))


@dataclass
class Listing:
    """The files of one input by name, the names of those read, and of those left out, each with the cause."""

    label: str
    name: str | None
    typed: str
    request: Request
    unpacker: Unpacker
    files: dict[str, File] = field(default_factory=dict)
    files_by_lower_case: dict[str, File] = field(default_factory=dict)
    used: set[str] = field(default_factory=set)
    formats: set[str] = field(default_factory=set)
    left_out: dict[str, str] = field(default_factory=dict)

    def fill(self) -> None:
        path = Path(self.typed)
        if path.is_dir():
            links: set[str] = set()
            members = list(_walk(path, os.path.realpath(path), links))
            self.label = with_aliases(self.label, host_aliases(relative for relative, _ in members))
            self._add_members(members, self.label, self.typed, None, 0, links)
        elif path.is_file():
            self.label = with_aliases(self.label, host_aliases([path.name]))
            self._add(path, self.label, self.typed, None, 0, alone=True)
        else:
            problem = "It is not an ordinary file or folder." if path.exists() else "There is no such file or folder."
            raise ReportgenError(problem, "Give a file, a folder or an archive, as PATH or NAME=PATH.", self.typed)

    def unread_copy(self, request: Request) -> "Listing":
        """The same files for another reading, which records by itself what it uses and leaves out."""
        copy = Listing(self.label, self.name, self.typed, request, self.unpacker, left_out=dict(self.left_out))
        for file in self.files.values():
            copy._enter(replace(file, listing=copy))
        return copy

    def _enter(self, file: File) -> None:
        self.files[file.key] = self.files_by_lower_case[file.key.lower()] = file

    def as_input(self) -> Input:
        """A folder's hash is that of the sorted lines "HASH  RELATIVE PATH" of the files read."""
        if Path(self.typed).is_dir():
            files = {self.files[name].given: self.files[name].source for name in self.used}
            above = len(Path(self.typed).parts)
            lines = sorted(f"{self._digest(path, files[path])}  {'/'.join(path.parts[above:])}\n" for path in files)
            digest = hashlib.sha256("".join(lines).encode(errors="surrogateescape")).hexdigest()
        else:
            digest = self._digest(Path(self.typed))
        return Input(
            name=without_host(self.label.rpartition("/")[2]),
            format=", ".join(sorted(self.formats)),
            files=len(self.used),
            sha256=digest,
        )

    def _digest(self, path: Path, source: Source | None = None) -> str:
        """The hash of a file on disk. `source` is that very file, or one that was unpacked from it."""
        if source and source.path == path and source.content is not None:
            return hashlib.sha256(source.content).hexdigest()
        return self.request.parse_once(("SHA-256", str(path)), partial(_sha256, path))

    @property
    def root(self) -> int:
        """1 for an archive of one folder, which then stands for the input, and otherwise 0."""
        if not Path(self.typed).is_file():
            return 0
        tops = {name.removeprefix(self.label + "/").partition("/")[:2] for name in self.files}
        return int(
            len(tops) == 1 and tops.pop()[1] == "/" and all(not file.source.alone for file in self.files.values())
        )

    def add_neighbour(self, name: str, relative: str) -> None:
        """Add a file from below the folder of an input that is a single file."""
        folder = Path(self.typed).parent
        for path in (folder / (relative + suffix) for suffix in ("", ".gz", ".bz2", ".xz")):
            if path.is_file() and path.resolve().is_relative_to(folder.resolve()) and not self.is_excluded(name):
                self._add(path, name, str(path), None, 0)
                return

    def is_excluded(self, name: str) -> bool:
        """Whether a glob matches any stretch of the path below the input, which it may also begin with."""
        matching = [glob for glob in self.request.settings.exclude if self._matches(name, glob)]
        for glob in matching:
            self.request.count_as_matched("exclude", glob)
        return bool(matching)

    def _matches(self, name: str, glob: str) -> bool:
        parts = name.removeprefix(self.label + "/").split("/")
        glob = posixpath.normpath(glob.replace("\\", "/"))
        forms = {glob.removeprefix(start + "/") for start in ("**", self.label, Path(self.typed).as_posix())}
        stretches = ("/".join(parts[i:j]) for i, j in combinations(range(len(parts) + 1), 2))
        return any(stretch == form or fnmatchcase(stretch, form) for stretch in stretches for form in forms | {glob})

    def _add_members(
        self, members: Members, name: str, shown: str, outer: Outer | None, depth: int, links: Collection[str] = ()
    ) -> None:
        own = _own_files(members)
        root = "" if outer else os.path.realpath(shown)
        aliases = host_aliases(relative for relative, _ in members)
        for relative, path in sorted(members, key=lambda each: (each[0] in links or each[1] is None, each[0])):
            typed = f"{name}/{printable(relative)}"
            full = with_aliases(typed, aliases)
            if relative in own or _LITTER.search(_HYDRA_SETTINGS.sub("", relative)):
                self.is_excluded(f"{full}/*")  # It is skipped anyway, but a glob for it or its contents is no mistake.
            elif self.is_excluded(full) or (typed != full and self.is_excluded(typed)):
                self.left_out[_COMPRESSED.sub("", full)] = EXCLUDED
            elif path is None:
                self.left_out[full] = LINK
            else:
                identity = os.path.realpath(path) if relative in links else os.path.join(root, relative)  # noqa: PTH118
                inner = (f"{outer[0]}/{relative}", outer[1]) if outer else (identity, path)
                self._add(path, full, posixpath.join(shown, relative), inner, depth)

    def _add(self, path: Path, name: str, shown: str, outer: Outer | None, depth: int, alone: bool = False) -> None:
        identity, given = outer or (os.path.realpath(path), path)
        head = head_of(path)
        if not (kind := packing(path, head, shown)):
            if is_event_file(name, head):
                name, shown = self._free_event_name(without_host(name)), without_host(shown)
            if (twin := self.files.get(name)) and filecmp.cmp(twin.source.path, path, shallow=False):
                self.left_out[f"{name}{Path(shown).suffix}"] = TWICE
                return
            while name in self.files:
                name += Path(shown).suffix or "~"
            source = Source(path, name, printable(shown), alone=alone, content=head if len(head) < HEAD_SIZE else None)
            self._enter(File(source=source, head=head, identity=identity, given=given, key=name, listing=self))
            return
        self.unpacker.admit(path, depth, shown)
        if kind == "compressed":
            plain = _COMPRESSED.sub("", name)
            self._add(self.unpacker.decompress(path, plain, shown), plain, shown, (identity, given), depth + 1, alone)
        else:
            # A later member replaces an earlier one of the same name, as it does on unpacking.
            members = {path_inside(member): file for member, file in self.unpacker.members(path, kind, shown)}
            self._add_members(list(members.items()), name, shown, (identity, given), depth + 1)

    def _free_event_name(self, name: str) -> str:
        """Files of one second differ only in what their names now hide, so they are numbered."""
        numbered = (f"{name}{number}" for number in count(2))
        return next(each for each in chain([name], numbered) if each not in self.files)


def listings(inputs: Sequence[str], request: Request, unpacker: Unpacker) -> list[Listing]:
    """The files of each input, in an order of their own."""
    names, paths = zip(*map(named_input, inputs), strict=True)
    if "" in paths:
        raise ReportgenError("An input has an empty path.", "Give it as PATH or NAME=PATH.")
    listings = [Listing(*each, request, unpacker) for each in zip(labels(paths), names, paths, strict=True)]
    listings.sort(key=lambda listing: (listing.label, listing.name or "", listing.typed))
    for listing in listings:
        # For a lone file, the globs can only mean its sheets.
        if len(listings) > 1 and Path(listing.typed).is_file() and listing.is_excluded(_tail(listing)):
            listing.left_out[listing.label] = EXCLUDED
        else:
            listing.fill()
    return listings


def by_folder(files: Sequence[File]) -> list[list[File]]:
    """The files that lie in one folder and that the user has named alike, together."""
    folders = defaultdict(list)
    for file in files:
        folder = os.path.abspath(Path(file.source.shown).parent)  # noqa: PTH100
        folders[folder, file.listing.name, *file.source.fields.items()].append(file)
    return list(folders.values())


def _tail(listing: Listing) -> str:
    return listing.label if Path(listing.typed).is_absolute() else Path(listing.typed).as_posix()


def _sha256(path: Path) -> str:
    digest = hashlib.sha256()
    with path.open("rb", buffering=0) as file:
        while block := file.read(1 << 16):  # hashlib.file_digest clears a far larger buffer for every file.
            digest.update(block)
    return digest.hexdigest()


def printable(name: str) -> str:
    """A file name without the surrogates that stand for undecodable bytes."""
    return name.encode(errors="surrogateescape").decode(errors="replace")


def labels(paths: Sequence[str]) -> list[str]:
    """The shortest tail of each path that tells it from the others. No tail names a home folder."""
    wholes = [_public_parts(path) for path in paths]
    uses = Counter(parts[-n:] for parts in set(wholes) for n in range(1, len(parts) + 1))

    def label(parts: tuple[str, ...]) -> str:
        unique = (n for n in range(1, len(parts)) if uses[parts[-n:]] == 1)
        return printable("/".join(parts[-next(unique, len(parts)) :]))

    return list(map(label, wholes))


def short_paths(paths: Iterable[str]) -> dict[str, str]:
    """The label of each of these paths, which a report must not print in full."""
    distinct = sorted(set(paths))
    return dict(zip(distinct, labels(distinct), strict=True))


def _public_parts(path: str) -> tuple[str, ...]:
    whole = Path(os.path.abspath(path))  # noqa: PTH100 (resolving a link would change the name that the user typed)
    home = Path(os.path.expanduser("~"))  # noqa: PTH111 (Path.home raises where there is none)
    for folder in (whole, *whole.parents):
        untyped_user = folder.name == home.name and home.name not in Path(path).parts
        if folder == home or untyped_user or str(folder.parent) in ("/home", "/Users"):
            return ("home", *whole.relative_to(folder).parts)
    return whole.parts[1:] or ("root",)


def path_inside(member: str) -> str:
    return "/".join(part for part in re.split(r"[/\\]", member) if part not in ("", ".", "..")) or "unnamed"


def _walk(folder: Path, root: str, links: set[str], prefix: str = "") -> Iterator[tuple[str, Path | None]]:
    """The files below a folder, without a path if they are not to be read. The names of links are added to `links`."""
    if prefix.count("/") > 100:
        raise ReportgenError("Its folders lie more than 100 deep.", "Give the folder that holds the logs.", root)
    with os.scandir(folder) as scan:
        entries = list(scan)
    for entry in entries:
        name = prefix + entry.name
        if entry.is_symlink():
            links.add(name)
        leads_out = entry.is_symlink() and not (
            Path(os.path.realpath(entry)).is_relative_to(root) and Path(entry).exists()
        )
        is_hydra = entry.name == ".hydra" and entry.is_dir(follow_symlinks=False)
        if leads_out or (_LITTER.search(entry.name) and not is_hydra):
            yield name, None
        elif entry.is_dir(follow_symlinks=False):
            yield from _walk(Path(entry), root, links, name + "/")
        elif entry.name.endswith("-journal") and Path(entry.path.removesuffix("-journal")).is_file():
            continue  # SQLite makes and removes this file at each commit, and the database's reader looks for it.
        elif not entry.is_dir():
            yield name, folder / entry.name if entry.is_file() else None


def _own_files(members: Members) -> set[str]:
    """The files of the reports that reportgen wrote among these. A killed build may have left no manifest."""
    unfinished = {match[1] for name, _ in members if (match := _STAGING.match(name))}
    parts = tuple(folder + part for folder in unfinished for part in _PARTS_OF_REPORT)
    own = {name for name, _ in members if name.startswith(parts)}
    for name, path in members:
        if path and posixpath.basename(name) == "manifest.json":
            try:
                manifest = json.loads(path.read_bytes())
                if manifest["generator"] == "reportgen":
                    own |= {name, *(posixpath.join(posixpath.dirname(name), file) for file in manifest["files"])}
            except (ValueError, TypeError, KeyError, RecursionError):
                continue
    return own
