"""Unpack archives and compressed files, within limits."""

import bz2
import gzip
import lzma
import re
import stat
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any, Literal

from reportgen.errors import ReportgenError

MAX_BYTES = 16 * 2**30
MAX_RATIO = 250
ALWAYS_ALLOWED_BYTES = 256 * 2**20
MAX_MEMBERS = 500_000
MAX_NESTING = 8
HEAD_SIZE = 4096

NPY_MAGIC = b"\x93NUMPY"

Packing = Literal["zip", "tar", "compressed"]

_OPENERS: dict[bytes, Callable[..., Any]] = {
    rb"\x1f\x8b\x08": gzip.open,
    rb"BZh[1-9](1AY&SY|\x17rE8P)": bz2.open,
    rb"\xfd7zXZ\x00": lzma.open,
}
_COMPRESSED = re.compile(b"|".join(_OPENERS))
_ZIP_END = b"PK\x05\x06"
_ZIP_CUT_SHORT = b"PK\x03\x04"  # zipfile knows an archive by its end, and one that has lost it must be reported.
# Workbooks, documents and saved models are zip files too, but their members are no logs.
_DOCUMENT = re.compile(r"\[Content_Types]\.xml|mimetype|_stable_baselines3_version|[^/]+/data\.pkl")
DAMAGE = (OSError, EOFError, ValueError, RuntimeError, zlib.error, lzma.LZMAError, zipfile.BadZipFile, tarfile.TarError)
_UNPACK_IT = "If it is sound, unpack it yourself and give the folder or file."


def head_of(path: Path) -> bytes:
    """The first bytes of a file, by which its format is recognised. Fewer than `HEAD_SIZE` are the whole file."""
    with path.open("rb") as file:
        return file.read(HEAD_SIZE)


def unpacked_limit(packed: int) -> int:
    """The most bytes that so many packed ones may unpack to."""
    return min(MAX_BYTES, max(ALWAYS_ALLOWED_BYTES, MAX_RATIO * packed))


@contextmanager
def _damage_reported(shown: str) -> Iterator[None]:
    try:
        yield
    except DAMAGE as error:
        cause = getattr(error, "strerror", None) or str(error).rstrip(".")
        remedy = "Copy it again, or leave it out with --exclude."
        raise ReportgenError(f"Cannot unpack it ({cause}).", remedy, shown) from None


def packing(path: Path, head: bytes, shown: str) -> Packing | None:
    """How a file is packed, judged by its content."""
    if _COMPRESSED.match(head):
        return "compressed"
    if b"\0" in head:  # The fields of a header are padded with these, and text has none.
        # Asked about one header, tarfile neither decompresses the file nor takes zeros for an empty archive.
        with suppress(tarfile.HeaderError):
            tarfile.TarInfo.frombuf(head[: tarfile.BLOCKSIZE], "utf-8", "surrogateescape")
            return "tar"
    if path.suffix.lower() == ".npz" or head.startswith(NPY_MAGIC):
        return None  # The reader of arrays opens the one, and the numbers in the other may happen to spell a zip's end.
    may_end_as_zip = len(head) == HEAD_SIZE or _ZIP_END in head
    if not ((may_end_as_zip and zipfile.is_zipfile(path)) or head.startswith(_ZIP_CUT_SHORT)):
        return None
    with _damage_reported(shown), zipfile.ZipFile(path) as archive:
        names = archive.namelist()
    return None if any(map(_DOCUMENT.fullmatch, names)) else "zip"


@dataclass
class Unpacker:
    """Unpacks into `folder`, under names of its own, so that no member's name can lead anywhere else."""

    folder: Path
    packed: int = 0
    written: int = 0
    files: int = 0

    def admit(self, path: Path, depth: int, shown: str) -> None:
        """Count a packed file that lies `depth` layers deep."""
        if depth >= MAX_NESTING:
            raise ReportgenError(f"It is packed more than {MAX_NESTING} layers deep.", _UNPACK_IT, shown)
        if depth == 0:
            self.packed += path.stat().st_size

    def decompress(self, path: Path, name: str, shown: str) -> Path:
        head = head_of(path)
        opener = next(opener for magic, opener in _OPENERS.items() if re.match(magic, head))
        with _damage_reported(shown), opener(path) as stream:
            return self._copy(stream, name, shown)

    def members(self, path: Path, kind: Packing, shown: str) -> list[tuple[str, Path | None]]:
        """The name and the unpacked file of each member. Links and devices have no file."""
        if path.parent == self.folder and kind == "tar":
            self.written -= path.stat().st_size  # Its members take its place.
        with _damage_reported(shown):
            members = list((self._zip if kind == "zip" else self._tar)(path, shown))
        if path.parent == self.folder:
            path.unlink()
        return members

    def _zip(self, path: Path, shown: str) -> Iterator[tuple[str, Path | None]]:
        with zipfile.ZipFile(path) as archive:
            members = [member for member in archive.infolist() if not member.filename.endswith(("/", "\\"))]
            self._check(sum(member.file_size for member in members), len(members), shown)
            for member in members:
                if member.flag_bits & 1:
                    raise ReportgenError("It is protected by a password.", _UNPACK_IT, shown)
                if stat.S_ISLNK(member.external_attr >> 16):
                    yield member.filename, None
                else:
                    with archive.open(member) as stream:
                        yield member.filename, self._copy(stream, member.filename, shown)

    def _tar(self, path: Path, shown: str) -> Iterator[tuple[str, Path | None]]:
        with tarfile.open(path, "r:", encoding="utf-8") as archive:
            for count, member in enumerate(archive):
                self._check(member.size, 1, shown)
                if count > MAX_MEMBERS:
                    self._check(0, count, shown)
                if member.isfile() and (stream := archive.extractfile(member)):
                    yield member.name, self._copy(stream, member.name, shown)
                elif not member.isdir():
                    yield member.name, None
            # tarfile takes a damaged or missing header for the end of the archive.
            archive.fileobj.seek(archive.offset)
            if archive.fileobj.read(512) != bytes(512):
                raise EOFError("it is damaged or cut short")

    def _copy(self, stream: IO[bytes], name: str, shown: str) -> Path:
        self.files += 1
        suffix = re.search(r"\.[A-Za-z0-9]{1,10}\Z", name)
        target = self.folder / f"{self.files}{suffix[0] if suffix else ''}"
        with target.open("wb") as file:
            while block := stream.read(2**20):
                self._check(len(block), 0, shown)
                self.written += file.write(block)
        return target

    def _check(self, more_bytes: int, more_files: int, shown: str) -> None:
        limit = unpacked_limit(self.packed)
        if self.written + more_bytes > limit:
            problem = f"It unpacks to more than {limit // 2**20:,} MiB, the limit for packed inputs of this size."
            raise ReportgenError(problem, _UNPACK_IT, shown)
        if self.files + more_files > MAX_MEMBERS:
            raise ReportgenError(f"It holds more than {MAX_MEMBERS:,} files, which is the limit.", _UNPACK_IT, shown)
