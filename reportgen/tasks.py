"""The one place where independent work is spread over processes or a cluster."""

import os
import signal
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, CancelledError, Executor, Future
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from functools import cache
from multiprocessing import resource_tracker
from multiprocessing.connection import Connection, Pipe
from tempfile import TemporaryDirectory
from threading import RLock, Thread
from typing import Any, Self, TypeVar

from threadpoolctl import ThreadpoolController

from reportgen.errors import ReportgenError
from reportgen.settings import Settings

Item = TypeVar("Item")
Result = TypeVar("Result")
Progress = Callable[[Iterable[Any], int, str], Iterable[Any]]

WORTH_A_POOL = 2.5  # seconds of work; below this, starting processes costs more than they save
_ONE_THREAD = dict.fromkeys(
    ["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"], "1"
)


def silent(steps: Iterable[Any], count: int, label: str) -> Iterable[Any]:
    return steps


_libraries = cache(ThreadpoolController)  # Finding the loaded libraries takes longer than a small task.
_BLAS_LIMIT = RLock()


def _run_chunk(function: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
    """BLAS keeps to one thread, so that the last digits of a sum are the same everywhere."""
    with _libraries().limit(limits=1):
        return [function(item) for item in items]


def _run_chunk_here(function: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
    """The limit may hold for the whole process, so the caller's threads take turns to set it and put it back."""
    with _BLAS_LIMIT:
        return _run_chunk(function, items)


@contextmanager
def _explain_lost_workers() -> Iterator[None]:
    """Turns the loss of a worker or of the cluster into our own error."""
    try:
        yield
    except Exception as error:
        from_cluster = type(error).__module__.startswith("distributed")
        if not from_cluster and not isinstance(error, BrokenExecutor | CancelledError):
            raise
        remedy = "It may have run out of memory: try again with fewer --jobs. The output folder is as it was."
        raise ReportgenError("A worker process died.", remedy) from None


@contextmanager
def _hold_back_ctrl_c() -> Iterator[None]:
    """Blocks Ctrl-C for this thread alone. Workers started meanwhile inherit that, and so start undisturbed."""
    if sys.platform == "win32":
        yield
        return
    resource_tracker.ensure_running()  # It lifts the block if it starts later, with the first worker.
    before = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


def _prepare_worker(lifeline: Connection) -> None:
    """Leaves Ctrl-C to the parent, and ends with it: the system closes the parent's end of the pipe however it dies."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)

    def watch() -> None:
        with suppress(EOFError, OSError):
            lifeline.recv_bytes()
        os._exit(0)

    Thread(target=watch, daemon=True).start()


def _result(future: Future[Result]) -> Result:
    with _explain_lost_workers():
        return future.result()


def _submit_chunks(
    executor: Executor, function: Callable[[Item], Result], chunks: list[Sequence[Item]]
) -> Iterator[list[Result]]:
    with _explain_lost_workers():
        futures = [executor.submit(_run_chunk, function, chunk) for chunk in chunks]
    return map(_result, futures)


class Tasks:
    """Maps functions over items in order. The results never depend on where they were computed."""

    def __init__(self, settings: Settings, progress: Progress = silent) -> None:
        self._settings, self.progress = settings, progress
        self._executor: Executor | None = None
        self._cleanup = ExitStack()
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
        self.workers = settings.jobs or cores or 1

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *failure: object) -> None:
        """Stops the workers. Whatever is asked for afterwards runs in this process, without progress."""
        self._settings, self.progress = replace(self._settings, jobs=1, scheduler=None), silent
        self._executor, self.workers = None, 1
        self._cleanup.close()

    def map(
        self, function: Callable[[Item], Result], items: Sequence[Item], label: str, seconds: float
    ) -> list[Result]:
        """`seconds` is a rough guess at the time that all of it would take in this process."""
        spread = self._is_worth_spreading(seconds) and (len(items) > 1 or self._settings.scheduler)
        size = max(1, len(items) // (16 * self.workers))
        chunks = [items[start : start + size] for start in range(0, len(items), size)]
        if spread:
            done = _submit_chunks(self._shared_executor(), function, chunks)
        else:
            done = (_run_chunk_here(function, chunk) for chunk in chunks)
        return [result for chunk in self.progress(done, len(chunks), label) for result in chunk]

    def start(self, function: Callable[[Item], Result], item: Item, seconds: float) -> Callable[[], Result]:
        """Begin one piece of work while the caller does other things. Calling the result waits for it."""
        if not self._is_worth_spreading(seconds):
            return lambda: _run_chunk_here(function, [item])[0]
        executor = self._executor or (self._shared_executor() if self._settings.scheduler else self._start_pool(1))
        results = _submit_chunks(executor, function, [[item]])
        return lambda: next(results)[0]

    def _is_worth_spreading(self, seconds: float) -> bool:
        wanted = self._settings.jobs is not None or seconds > WORTH_A_POOL or self._executor is not None
        return bool(self._settings.scheduler) or (self.workers > 1 and wanted)

    def _shared_executor(self) -> Executor:
        self._executor = self._executor or (
            self._connect_to_cluster() if self._settings.scheduler else self._start_pool(self.workers)
        )
        return self._executor

    def _start_pool(self, workers: int) -> Executor:
        # Unlike the standard pool, loky spawns on every system without running the caller's script again.
        from loky import ProcessPoolExecutor

        lifeline, _ = (self._cleanup.enter_context(end) for end in Pipe(duplex=False))
        # Workers are killed at the end, so they cannot remove their own temporary files.
        scratch = self._cleanup.enter_context(TemporaryDirectory(prefix="reportgen-", ignore_cleanup_errors=True))
        environment = _ONE_THREAD | {"TMPDIR": scratch}
        pool = ProcessPoolExecutor(workers, env=environment, initializer=_prepare_worker, initargs=(lifeline,))
        self._cleanup.callback(pool.shutdown, kill_workers=True)
        with _hold_back_ctrl_c():
            pool.submit(int)  # The first task starts the workers.
        return pool

    def _connect_to_cluster(self) -> Executor:
        try:
            from distributed import Client

            client = self._cleanup.enter_context(Client(self._settings.scheduler, timeout=10, set_as_default=False))
        except ImportError:
            raise ReportgenError("--scheduler needs Dask.", "Install it with: pip install distributed") from None
        except (OSError, ValueError):
            problem = f"No Dask scheduler answers at {self._settings.scheduler}."
            raise ReportgenError(problem, "Check the address, or drop --scheduler.") from None
        self.workers = max(1, sum(client.nthreads().values()))
        return client.get_executor(pure=False)
