"""A run as a tracker keeps it."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import PureWindowsPath
from typing import Any, Literal

import numpy as np

from reportgen.errors import ReportgenError
from reportgen.model.records import Note
from reportgen.readers.base import Outcome, Source

MOST_SETTINGS = 20_000
ABSOLUTE_PATH = re.compile(r"~?/|[A-Za-z]:[\\/]")

_ADDRESS = re.compile(r" at 0x[0-9a-fA-F]+")
_OBJECT = re.compile(r"<([\w.]+) .*>", re.DOTALL)


@dataclass(frozen=True, kw_only=True)
class Series:
    """One metric of one run, in the order in which it was logged. `clock` is in seconds since 1970.

    `outcomes` has an `Outcome` for each record, where some give no value, and `maximize` is the tracker's direction.
    """

    steps: np.ndarray
    values: np.ndarray
    clock: np.ndarray | None = None
    outcomes: np.ndarray | None = None
    maximize: bool | None = None


@dataclass(frozen=True, kw_only=True)
class TrackedRun:
    """`name` is the tracker's own name for the run, and `source` a file that holds it.

    `parameters` are text, with nested keys joined by dots. `outcome` is None where the tracker does not record it.
    `starts` are the clock times at which the job was started and resumed, as far as they are known.
    `path` is set where the user chose the run's folder, which may then name its algorithm. It begins like
    `source.name`. `nesting` says whether the run holds others, as a sweep does, or is held by one.
    """

    source: Source
    name: str
    series: Mapping[str, Series]
    parameters: Mapping[str, str] = field(default_factory=dict)
    outcome: Outcome | None = None
    starts: tuple[float, ...] = ()
    path: str = ""
    nesting: Literal["parent", "child"] | None = None
    notes: tuple[Note, ...] = ()


@dataclass(frozen=True, kw_only=True)
class Tracker:
    """`effort` is what its steps count. In a search each record is a trial, and the best so far is the result."""

    name: str
    effort: str = "steps"
    is_search: bool = False


def _named_entries(settings: Mapping[Any, Any]) -> Iterator[tuple[str, Any]]:
    """Reports print the keys. Spinning Up uses printed objects as keys, which hold addresses and absolute paths."""
    uses = Counter[str]()
    for key, entry in settings.items():
        name = str(key)
        if match := _OBJECT.fullmatch(name):
            name = match[1]
        elif ABSOLUTE_PATH.match(name):
            name = PureWindowsPath(name).name
        uses[name] += 1
        yield name if uses[name] == 1 else f"{name} ({uses[name]})", entry


def flat_parameters(settings: Mapping[Any, Any], source: Source) -> dict[str, str]:
    """Nested settings as text, with their keys joined by dots. An object's address in memory is no setting."""
    parameters: dict[str, str] = {}
    pending: list[tuple[str, Iterator[tuple[str, Any]]]] = [("", _named_entries(settings))]
    for _ in range(MOST_SETTINGS):
        if not pending:
            return parameters
        prefix, entries = pending[-1]
        if (entry := next(entries, None)) is None:
            pending.pop()
        elif isinstance(entry[1], Mapping):
            pending.append((f"{prefix}{entry[0]}.", _named_entries(entry[1])))
        else:
            parameters[f"{prefix}{entry[0]}"] = "" if entry[1] is None else _ADDRESS.sub("", str(entry[1]))
    raise ReportgenError(f"It has over {MOST_SETTINGS:,} settings.", "Leave it out with --exclude.", source.shown)
