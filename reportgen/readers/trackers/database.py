"""SQLite databases, read from a private copy, so that a job that is writing is not held up and no file is left."""

import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from reportgen.errors import ReportgenError
from reportgen.model.records import Note
from reportgen.readers.discovery.sources import File

_MAGIC = b"SQLite format 3\0"
_WAL_HEADER, _FRAME_HEADER = 32, 24
_ATTEMPTS = 20
_LOCK_SECONDS = 2.0
_REMEDY = "Copy it again, or leave it out with --exclude."


def has_tables(file: File, names: set[str]) -> bool:
    if not file.head.startswith(_MAGIC):
        return False
    return names <= file.listing.request.parse_once(("tables", file.identity), lambda: _table_names(file))


def _table_names(file: File) -> set[str]:
    """Without a write-ahead log, a glance at the file spares the copy of a database that is not a tracker's."""
    query = "SELECT name FROM sqlite_master WHERE type = 'table'"
    if not _side_file(file, "-wal").exists():
        with suppress(sqlite3.Error, ValueError), closing(_connect(file.source.path, "immutable=1")) as database:
            return {name for (name,) in database.execute(query)}
    with open_database(file) as database:
        return {name for (name,) in database.execute(query)}


@contextmanager
def open_database(file: File) -> Iterator[sqlite3.Connection]:
    """The database as of its last commit."""
    try:
        # SQLite fills the rest of a page with zeros. A size of 1 stands for 65,536.
        page = int.from_bytes(file.head[16:18])
        if file.source.path.stat().st_size % (page if page > 1 else 1 << 16):
            raise sqlite3.DatabaseError("it ends within a page")
        with TemporaryDirectory(prefix="reportgen-") as folder:
            copy = Path(folder, "copy")
            if _needs_side_files(file) or not _back_up(file.source.path, copy):
                _copy_files(file, copy)
            with closing(sqlite3.connect(copy)) as database:
                if database.execute("PRAGMA quick_check(1)").fetchone() != ("ok",):
                    raise sqlite3.DatabaseError("its pages do not agree")
                yield database
    except (sqlite3.Error, UnicodeError) as error:
        problem = f"The database is damaged, cut short, or of an unknown version ({str(error)[:80]})."
        raise ReportgenError(problem, _REMEDY, file.source.shown) from None


def count_log_as_read(file: File) -> None:
    """A write-ahead log among the inputs is part of its database."""
    if f"{file.key}-wal" in file.listing.files:
        file.listing.used.add(f"{file.key}-wal")


def log_notes(file: File) -> tuple[Note, ...]:
    """SQLite passes in silence over a write-ahead log that ends within a page."""
    with suppress(FileNotFoundError), _side_file(file, "-wal").open("rb") as log:
        page, size = int.from_bytes(log.read(_WAL_HEADER)[8:12]), log.seek(0, 2)
        if size and (size < _WAL_HEADER or (size - _WAL_HEADER) % (page + _FRAME_HEADER)):
            return (Note("truncated", f"{file.source.name}-wal is cut short, so its last change was left out."),)
    return ()


def _needs_side_files(file: File) -> bool:
    """In write-ahead mode even a reader makes or changes files beside it, and SQLite finds no unpacked journal."""
    is_unpacked = file.source.path != file.given
    return 2 in file.head[18:20] or is_unpacked or _side_file(file, "-wal").exists()


def _connect(path: Path, parameter: str) -> sqlite3.Connection:
    return sqlite3.connect(f"{path.resolve().as_uri()}?{parameter}", uri=True, timeout=_LOCK_SECONDS)


def _back_up(path: Path, copy: Path) -> bool:
    """Copy it under SQLite's own lock. That fails while a job holds the lock, or after one died in a transaction."""
    try:
        with closing(_connect(path, "mode=ro")) as database, closing(sqlite3.connect(copy)) as target:
            database.execute("BEGIN")
            database.execute("SELECT count(*) FROM sqlite_master").fetchone()
            target.execute("PRAGMA synchronous = OFF")
            database.backup(target)
    except sqlite3.OperationalError:
        return False
    return True


def _side_file(file: File, suffix: str) -> Path:
    """An archive's members are unpacked under names of their own."""
    listed = file.listing.files.get(file.key + suffix)
    return listed.source.path if listed else Path(f"{file.source.path.resolve()}{suffix}")


def _copy_files(file: File, copy: Path) -> None:
    """Copy it with its log or journal, from which SQLite then restores the last commit."""
    for _ in range(_ATTEMPTS):
        before = _version(file)
        shutil.copyfile(file.source.path, copy)
        for suffix in ("-wal", "-journal"):
            Path(f"{copy}{suffix}").unlink(missing_ok=True)
            with suppress(FileNotFoundError):
                shutil.copyfile(_side_file(file, suffix), f"{copy}{suffix}")
        if _version(file) == before:
            return
    remedy = "Try again, or give a copy made with sqlite3's .backup command."
    raise ReportgenError("The database changes faster than it can be copied.", remedy, file.source.shown)


def _version(file: File) -> bytes | tuple[int, int]:
    """What stays the same during a sound copy. Until a log starts afresh, it holds each page that has changed."""
    with suppress(FileNotFoundError), _side_file(file, "-wal").open("rb") as log:
        if header := log.read(_WAL_HEADER):
            return header
    status = file.source.path.stat()
    return status.st_mtime_ns, status.st_size
