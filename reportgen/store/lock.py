"""One build at a time in a folder."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock, Timeout

from reportgen.errors import ReportgenError

LOCK_FILE = ".reportgen.lock"


@contextmanager
def folder_lock(folder: Path) -> Iterator[None]:
    """Refuse any other process or thread that asks for `folder` meanwhile.

    The lock file lies in the folder, where every spelling of its path meets. The system releases the lock of a process
    that is killed, so the file alone stops nobody.
    """
    path = folder.resolve() / LOCK_FILE
    try:
        held = FileLock(path, blocking=False).acquire()
    except Timeout:
        remedy = "Wait for it to end, or choose another folder with -o."
        raise ReportgenError("Another build is writing to this folder.", remedy, str(folder)) from None
    with held:
        try:
            yield
        finally:
            # The file must go while it is held. Whoever opened it just before then locks a deleted file, which
            # filelock sees and rejects. Windows deletes no open file, and there filelock removes it on release.
            with suppress(OSError):
                path.unlink()
