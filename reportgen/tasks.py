"""The one place where independent work is spread over processes or a cluster."""

import gc
import os
import pickle
import signal
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, CancelledError, Executor, Future, wait
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from functools import cache, cached_property
from importlib import import_module
from multiprocessing import current_process, resource_tracker
from multiprocessing.connection import Connection, Pipe
from operator import call
from pathlib import Path
from tempfile import NamedTemporaryFile, TemporaryDirectory
from threading import RLock, Thread
from typing import Any, Self, TypeVar

from threadpoolctl import ThreadpoolController

from reportgen.errors import ReportgenError
from reportgen.settings import Settings

Item = TypeVar("Item")
Result = TypeVar("Result")
Progress = Callable[[Iterable[Any], int, str], Iterable[Any]]

_WORTH_A_POOL = 2.0  # seconds of work; below this, a new process would be ready too late to help
_CHUNKS = 16  # for each process
_IN_HAND = 2  # chunks that a worker holds, so that it never waits for the next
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


def _run_chunk_to_file(function: Callable[[Item], Result], items: Sequence[Item]) -> str | list[Result]:
    """A caller that is busy would take long to drain a pipe, since each read waits for the interpreter's lock.

    Where the disk is full, the results take the pipe after all.
    """
    results = _run_chunk(function, items)
    with suppress(OSError), ExitStack() as undo:
        with NamedTemporaryFile(delete=False, dir=os.environ["TMPDIR"]) as file:
            undo.callback(os.unlink, file.name)
            pickle.dump(results, file, pickle.HIGHEST_PROTOCOL)
        undo.pop_all()
        return file.name
    return results


def _results_of(future: Future[Any]) -> list[Any]:
    """A worker answers with the name of a file, or with the results themselves."""
    with _explain_lost_workers():
        answer = future.result()
    if isinstance(answer, list):
        return answer
    with Path(answer).open("rb") as file:
        results: list[Any] = pickle.load(file)
    Path(answer).unlink()
    return results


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


def _prepare_worker(lifeline: Connection, modules: Sequence[str]) -> None:
    """Leaves Ctrl-C to the parent, and ends with it: the system closes the parent's end of the pipe however it dies."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)

    def watch() -> None:
        with suppress(EOFError, OSError):
            lifeline.recv_bytes()
        os._exit(0)

    Thread(target=watch, daemon=True).start()
    gc.set_threshold(100_000, 50)  # Most of our objects live until their task ends.
    for name in modules:
        import_module(name)


class Tasks:
    """Maps functions over items in order. The results never depend on where they were computed.

    This process is one of those that work, unless there is a cluster.
    """

    def __init__(self, settings: Settings, progress: Progress = silent) -> None:
        self._settings, self.progress = settings, progress
        self._executor: Executor | None = None
        self._has_started: Future[Any] | None = None
        self._cleanup = ExitStack()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *failure: object) -> None:
        """Stops the workers. Whatever is asked for afterwards runs in this process, without progress."""
        self._settings, self.progress = replace(self._settings, jobs=1, scheduler=None), silent
        self._executor, self.processes = None, 1
        self._cleanup.close()

    @cached_property
    def processes(self) -> int:
        """By default one for each core that we may use, which a container's quota can limit."""
        if self._settings.jobs:
            return self._settings.jobs
        from loky import cpu_count

        return int(cpu_count())

    def prepare(self, modules: Sequence[str]) -> None:
        """Start the workers ahead of their work, and have them import these modules meanwhile.

        Where there can be no workers, this process does all of the work.
        """
        if self._executor or self._settings.scheduler or self.processes == 1:
            return
        if not current_process().daemon:  # A worker of the caller's own pool may start no processes.
            with suppress(OSError, NotImplementedError):  # There is no temporary folder, or no semaphore.
                self._executor = self._start_pool(modules)
        if not self._executor:
            self.processes = 1

    def map(
        self, function: Callable[[Item], Result], items: Sequence[Item], label: str, seconds: float
    ) -> list[Result]:
        """`seconds` is a rough guess at the time that all of it would take in this process.

        Without a `label`, no progress is shown.
        """
        executor = self._executor_for(seconds) if len(items) > 1 or self._settings.scheduler else None
        size = max(1, len(items) // (_CHUNKS * (self.processes if executor else 1)))
        chunks = [items[start : start + size] for start in range(0, len(items), size)]
        done: Iterator[tuple[int, list[Result]]]
        if not executor:
            done = enumerate(_run_chunk_here(function, chunk) for chunk in chunks)
        elif self._settings.scheduler:
            done = enumerate(map(_results_of, [self._submit(executor, function, chunk) for chunk in chunks]))
        else:
            done = self._share(executor, function, chunks, waits_for_start=self._needs_workers(seconds))
        results = dict(self.progress(done, len(chunks), label) if label else done)
        return [result for place in range(len(chunks)) for result in results[place]]

    def start(self, work: Callable[[], Result], seconds: float) -> Callable[[], Result]:
        """Begin one piece of work while the caller does other things. Calling the result waits for it."""
        if not (executor := self._executor_for(seconds)):
            return lambda: _run_chunk_here(call, [work])[0]
        future = self._submit(executor, call, [work])
        return lambda: _results_of(future)[0]

    def _share(
        self, pool: Executor, function: Callable[[Item], Result], chunks: list[Sequence[Item]], waits_for_start: bool
    ) -> Iterator[tuple[int, list[Result]]]:
        """Each chunk's place and results. Between its own chunks, this process hands the workers more."""
        waiting, given, workers = deque(enumerate(chunks)), dict[Future[Any], int](), self.processes - 1
        while waiting or given:
            if waits_for_start or (self._has_started and self._has_started.done()):
                # Towards the end, no worker holds a second chunk that would keep this process waiting.
                while len(waiting) > 1 and len(given) < workers * (
                    _IN_HAND if len(waiting) > 2 * self.processes else 1
                ):
                    place, chunk = waiting.popleft()
                    given[self._submit(pool, function, chunk)] = place
            if waiting:
                place, chunk = waiting.popleft()
                yield place, _run_chunk_here(function, chunk)
            else:
                wait(given, return_when=FIRST_COMPLETED)
            for future in [future for future in given if future.done()]:
                yield given.pop(future), _results_of(future)

    def _submit(self, executor: Executor, function: Callable[[Item], Result], chunk: Sequence[Item]) -> Future[Any]:
        with _explain_lost_workers():
            if self._settings.scheduler:
                return executor.submit(_run_chunk, function, chunk)
            return executor.submit(_run_chunk_to_file, function, chunk)

    def _needs_workers(self, seconds: float) -> bool:
        return self._settings.jobs is not None or seconds > _WORTH_A_POOL

    def _executor_for(self, seconds: float) -> Executor | None:
        if self._settings.scheduler:
            self._executor = self._executor or self._connect_to_cluster()
        elif self._needs_workers(seconds):
            self.prepare(())
        return self._executor

    def _start_pool(self, modules: Sequence[str]) -> Executor:
        # Unlike the standard pool, loky spawns on every system without running the caller's script again.
        from loky import ProcessPoolExecutor

        lifeline, _ = (self._cleanup.enter_context(end) for end in Pipe(duplex=False))
        # Workers are killed at the end, so they cannot remove their own temporary files.
        scratch = self._cleanup.enter_context(TemporaryDirectory(prefix="reportgen-", ignore_cleanup_errors=True))
        environment = _ONE_THREAD | {"TMPDIR": scratch}
        pool = ProcessPoolExecutor(
            self.processes - 1, env=environment, initializer=_prepare_worker, initargs=(lifeline, modules)
        )
        self._cleanup.callback(pool.shutdown, kill_workers=True)
        with _hold_back_ctrl_c():
            self._has_started = pool.submit(int)  # The first task starts the workers.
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
        self.processes = max(1, sum(client.nthreads().values()))
        return client.get_executor(pure=False)
