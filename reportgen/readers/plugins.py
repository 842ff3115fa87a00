"""Readers that other packages add. Each makes a frame of a file, and the rules for tables do the rest."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cache, cached_property, partial
from importlib.metadata import EntryPoint, entry_points
from pathlib import Path
from typing import Protocol

import pandas as pd

from reportgen.errors import ReportgenError
from reportgen.readers import tables
from reportgen.readers.base import Log, Reader, Request, Source
from reportgen.readers.discovery.sources import File
from reportgen.readers.frames import as_frame
from reportgen.readers.tables.files.containers import frame_table
from reportgen.readers.tables.folder import read_tables
from reportgen.readers.tables.long.log import long_log
from reportgen.readers.tables.prepare import long_table

GROUP = "reportgen.readers"


class Interface(Protocol):
    """What an entry point names, usually a module. It is public: see docs/python.md."""

    def claims(self, name: str, head: bytes) -> bool: ...

    def read(self, path: Path) -> object: ...


@dataclass(frozen=True)
class Plugin:
    """An installed reader. It is imported when it is first asked about a file."""

    entry: EntryPoint

    @cached_property
    def package(self) -> str:
        return f"{self.entry.dist.name} {self.entry.dist.version}" if self.entry.dist else self.entry.module

    @cached_property
    def reader(self) -> Reader:
        return Reader(
            name=f"{self.entry.name} ({self.package})",
            claims=self._claims,
            read=partial(read_tables, read=self._logs),
            options=tables.READER.options,
        )

    @cached_property
    def _interface(self) -> Interface:
        with self._failure_reported("be loaded"):
            return self.entry.load()

    @contextmanager
    def _failure_reported(self, task: str, shown: str = "") -> Iterator[None]:
        try:
            yield
        except (Exception, SystemExit) as error:
            is_ours = isinstance(error, ReportgenError)
            cause = str(error).rstrip(".") if is_ours else f"{type(error).__name__}: {error}".rstrip(".: ")
            problem = f"The reader '{self.entry.name}' of the package {self.package} could not {task} ({cause})."
            remedy = "Update or uninstall that package."
            raise ReportgenError(problem, f"Check the file. {remedy}" if shown else remedy, shown) from error

    def _claims(self, file: File) -> bool:
        interface = self._interface
        with self._failure_reported("examine it", file.source.shown):
            return bool(interface.claims(file.source.name.rpartition("/")[2], file.head))

    def _frame(self, source: Source) -> pd.DataFrame:
        with self._failure_reported("read it", source.shown):
            result = self._interface.read(source.path)
            frame = as_frame(result)
            if frame is None:
                raise TypeError(f"read() returned {type(result).__name__}, and not a frame")
            return frame

    def _logs(self, source: Source, request: Request) -> list[Log]:
        frame = request.parse_once((self.entry, source.shown), partial(self._frame, source))
        log = long_log(*long_table(frame_table(frame, source.shown), source, request), source, request)
        return [replace(log, format=self.reader.name)]


@cache
def plugin_readers() -> tuple[Reader, ...]:
    readers = (Plugin(entry).reader for entry in entry_points(group=GROUP))
    return tuple(sorted(readers, key=lambda reader: reader.name))


def plugin_for(file: File) -> Reader | None:
    """The installed reader that claims the file. The order of installation must not decide between two."""
    claimants = [reader for reader in plugin_readers() if reader.claims(file)]
    if len(claimants) > 1:
        problem = f"The readers {claimants[0].name} and {claimants[1].name} both claim it."
        raise ReportgenError(problem, "Uninstall one of them.", file.source.shown)
    return claimants[0] if claimants else None
