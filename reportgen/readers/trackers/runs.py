"""A run as a tracker keeps it."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from reportgen.model.records import Note
from reportgen.readers.base import Outcome, Source


@dataclass(frozen=True, kw_only=True)
class Series:
    """One metric of one run, in the order in which it was logged. `clock` is in seconds since 1970."""

    steps: np.ndarray
    values: np.ndarray
    clock: np.ndarray | None = None


@dataclass(frozen=True, kw_only=True)
class TrackedRun:
    """`name` is the tracker's own name for the run, and `source` a file that holds it.

    `parameters` are text, with nested keys joined by dots. `outcome` is None where the tracker does not record it.
    """

    source: Source
    name: str
    series: Mapping[str, Series]
    parameters: Mapping[str, str] = field(default_factory=dict)
    outcome: Outcome | None = None
    notes: tuple[Note, ...] = ()
