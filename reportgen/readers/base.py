"""What a reader is given, and what it gives back."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

import numpy as np
import pandas as pd

from reportgen.model.records import Note, Problem, Variant

KEYS = ["problem", "algorithm", "run"]


@dataclass(frozen=True)
class Source:
    """One file of an input, unpacked if it came from an archive or was compressed.

    `name` is its path from the input's last part on (`results/de/f1.csv`), fit to print in a report.
    `shown` is its path as the user would find it, for error messages only.
    `fields` holds the algorithm, problem, run, dimension or group that `NAME=PATH` or `--pattern` gives it.
    `alone` says that the user named this very file, so that failing to read it is an error.
    `root` counts the leading parts of `name` that only wrap the input, as an archive wraps the one folder in it.
    """

    path: Path
    name: str
    shown: str
    fields: Mapping[str, str] = field(default_factory=dict)
    alone: bool = False
    root: int = 0


@dataclass(frozen=True)
class Log:
    """Records as a format holds them, before any rule is applied. A run lies within one log.

    `columns` have an entry for each record, in any order:

    - algorithm, problem, run: names, as categoricals. Without problems, the name is "".
    - effort (optional): finite and at least 0. A run's last row is at its true end.
    - value (optional): NaN or infinite where the run has diverged. Empty cells are not rows.
    - solved (optional): bool
    - best_at (optional, one row a run): the effort at which the value was found

    `value` and `effort` name those columns for the report ("cost"; "evaluations", "seconds").
    `maximize` and `track` are set only where the format decides them; `exact` says that it logs improvements,
    not snapshots. `named_runs` is false where the reader had to number the runs itself.
    `problems` describes those that have more than a name. `roles` maps each role to the column that filled it.
    """

    format: str
    source: str
    columns: Mapping[str, Any]
    value: str = ""
    effort: str = ""
    maximize: bool | None = None
    track: Literal["best", "current"] | None = None
    exact: bool = False
    named_runs: bool = True
    problems: tuple[Problem, ...] = ()
    variants: tuple[Variant, ...] = ()
    roles: Mapping[str, str] = field(default_factory=dict)
    notes: tuple[Note, ...] = ()

    def __len__(self) -> int:
        return len(self.columns["run"])

    @property
    def rows(self) -> pd.DataFrame:
        """Made on demand, since a frame costs as much as reading a small file."""
        return pd.DataFrame(dict(self.columns), copy=False)

    @cached_property
    def stretches(self) -> dict[str, np.ndarray]:
        """The names and the count of `records` of each stretch of rows that belong to one run."""
        coded = {key: self.columns[key] for key in KEYS}
        changes = np.zeros(len(self) + 1, bool)
        changes[0] = changes[-1] = True
        for codes in (column.codes for column in coded.values()):
            changes[1:-1] |= codes[1:] != codes[:-1]
        bounds = np.flatnonzero(changes)
        names = {key: np.asarray(column.categories, object)[column.codes[bounds[:-1]]] for key, column in coded.items()}
        return names | {"records": bounds[1:] - bounds[:-1]}

    def names(self, role: str) -> list[str]:
        """Its algorithms, problems or runs, in the order of the rows."""
        return list(dict.fromkeys(self.stretches[role].tolist()))


def columns_from(records: Sequence[tuple[Any, ...]], numbers: Sequence[str]) -> dict[str, Any]:
    """The columns of records that each hold an algorithm, a problem, a run and these numbers."""
    roles = ("algorithm", "problem", "run", *numbers)
    cells = {role: [record[place] for record in records] for place, role in enumerate(roles)}
    return {role: pd.Categorical(each) if role in KEYS else np.array(each, float) for role, each in cells.items()}
