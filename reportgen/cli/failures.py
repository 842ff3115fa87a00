"""How a command ends when it is stopped or fails: its message and its exit status."""

import mmap
import signal
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from threading import current_thread, main_thread

from reportgen.errors import ReportgenError

_SPARE_MEMORY = 384 << 20  # bytes of address space; about what loading our libraries takes


class Terminated(KeyboardInterrupt):
    """SIGTERM arrived. All that tidies up after Ctrl-C does so after this."""


@contextmanager
def sigterm_as_interrupt() -> Iterator[None]:
    def interrupt(*_: object) -> None:
        signal.signal(signal.SIGTERM, signal.SIG_IGN)  # `timeout` sends it twice, and the tidying must finish.
        raise Terminated

    if current_thread() is not main_thread():  # Python handles signals nowhere else.
        yield
        return
    previous = signal.signal(signal.SIGTERM, interrupt)
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, previous)


def _memory_is_short() -> bool:
    """Under a limit, it is often an import or a new thread that fails, with an error that does not name the cause."""
    try:
        mmap.mmap(-1, _SPARE_MEMORY, access=mmap.ACCESS_COPY).close()
    except (OSError, MemoryError):
        return True
    return False


def start_blas() -> None:
    """OpenBLAS hangs, or exits with status 1, where it finds no memory. So it takes its share while there is room."""
    if _memory_is_short():
        raise MemoryError
    import numpy as np

    np.ones((256, 256)) @ np.ones((256, 256))  # The first large product allocates the buffer that all later ones use.


def status_and_message(error: BaseException) -> tuple[int, str]:
    """No failure has status 1, which is the finding of a gate or of `verify`."""
    if isinstance(error, Terminated):
        return 143, "Terminated. No report is left half-written."
    if isinstance(error, KeyboardInterrupt):
        return 130, "Interrupted. No report is left half-written."
    if isinstance(error, ReportgenError):
        caution = "\nMemory is nearly used up, which may be the real cause." if _memory_is_short() else ""
        return 2, f"Error: {error}{caution}"
    if isinstance(error, MemoryError) or _memory_is_short():
        remedy = "Allow more, use fewer --jobs, or give fewer runs."
        return 2, f"Error: Out of memory. {remedy} No report is left half-written."
    if isinstance(error, OSError):
        plain = ReportgenError(f"{error.strerror or error}.", "Check the path.", str(error.filename or ""))
        return 2, f"Error: {plain}"
    details = "".join(traceback.format_exception(error))
    return 70, f"{details}Error: This is a fault in reportgen. Please report it with the lines above."
