"""The one place where independent work is spread over processes or a cluster."""

import os
import signal
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, CancelledError, Executor, Future
from contextlib import ExitStack, contextmanager, suppress
from functools import cache
from multiprocessing.connection import Connection, Pipe
from tempfile import TemporaryDirectory
from threading import Thread, current_thread, main_thread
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


def _each(function: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
    with _libraries().limit(limits=1):
        return [function(item) for item in items]


@contextmanager
def _alive() -> Iterator[None]:
    """Turns the loss of a worker or of the cluster into our own error."""
    try:
        yield
    except Exception as error:
        if not isinstance(error, BrokenExecutor | CancelledError) and not type(error).__module__.startswith(
            "distributed"
        ):
            raise
        remedy = "It may have run out of memory: try again with fewer --jobs. The output folder is as it was."
        raise ReportgenError("A worker process died.", remedy) from None


@contextmanager
def _deaf() -> Iterator[None]:
    """Workers started meanwhile inherit an ignored Ctrl-C, so that only this process reacts, and stops them."""
    handler = signal.getsignal(signal.SIGINT) if current_thread() is main_thread() else None
    if handler is not None:
        signal.signal(signal.SIGINT, signal.SIG_IGN)
    try:
        yield
    finally:
        if handler is not None:
            signal.signal(signal.SIGINT, handler)


def _end_with_parent(lifeline: Connection) -> None:
    """Runs in each worker. Only the parent holds the pipe's other end, which the system closes however it dies."""

    def watch() -> None:
        with suppress(EOFError, OSError):
            lifeline.recv_bytes()
        os._exit(0)

    Thread(target=watch, daemon=True).start()


def _result(future: Future[Result]) -> Result:
    with _alive():
        return future.result()


def _submitted(
    executor: Executor, function: Callable[[Item], Result], chunks: list[Sequence[Item]]
) -> Iterator[list[Result]]:
    with _alive():
        futures = [executor.submit(_each, function, chunk) for chunk in chunks]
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
        self._cleanup.close()

    def map(
        self, function: Callable[[Item], Result], items: Sequence[Item], label: str, seconds: float
    ) -> list[Result]:
        """`seconds` is a rough guess at the time that all of it would take in this process."""
        spread = self._pays(seconds) and (len(items) > 1 or self._settings.scheduler)
        size = max(1, len(items) // (16 * self.workers))
        chunks = [items[start : start + size] for start in range(0, len(items), size)]
        done = _submitted(self._started(), function, chunks) if spread else (_each(function, chunk) for chunk in chunks)
        return [result for chunk in self.progress(done, len(chunks), label) for result in chunk]

    def start(self, function: Callable[[Item], Result], item: Item, seconds: float) -> Callable[[], Result]:
        """Begin one piece of work while the caller does other things. Calling the result waits for it."""
        if not self._pays(seconds):
            return lambda: _each(function, [item])[0]
        executor = self._executor or (self._started() if self._settings.scheduler else self._pool(1))
        results = _submitted(executor, function, [[item]])
        return lambda: next(results)[0]

    def _pays(self, seconds: float) -> bool:
        wanted = self._settings.jobs is not None or seconds > WORTH_A_POOL or self._executor is not None
        return bool(self._settings.scheduler) or (self.workers > 1 and wanted)

    def _started(self) -> Executor:
        self._executor = self._executor or (self._cluster() if self._settings.scheduler else self._pool(self.workers))
        return self._executor

    def _pool(self, workers: int) -> Executor:
        # Unlike the standard pool, loky spawns on every system without running the caller's script again.
        from loky import ProcessPoolExecutor

        lifeline, _ = (self._cleanup.enter_context(end) for end in Pipe(duplex=False))
        # Workers are killed at the end, so they cannot remove their own temporary files.
        scratch = self._cleanup.enter_context(TemporaryDirectory(prefix="reportgen-", ignore_cleanup_errors=True))
        environment = _ONE_THREAD | {"TMPDIR": scratch}
        pool = ProcessPoolExecutor(workers, env=environment, initializer=_end_with_parent, initargs=(lifeline,))
        self._cleanup.callback(pool.shutdown, kill_workers=True)
        with _deaf():
            pool.submit(int)  # The first task starts the workers.
        return pool

    def _cluster(self) -> Executor:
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
