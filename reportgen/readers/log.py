"""What a reader is given, and what it gives back."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

import pandas as pd

from reportgen.model.records import Note, Problem, Variant


@dataclass(frozen=True)
class Source:
    """One file of an input, unpacked if it came from an archive or was compressed.

    `name` is its path from the input's last part on (`results/de/f1.csv`), fit to print in a report.
    `shown` is its path as the user would find it, for error messages only.
    `fields` holds the algorithm, problem, run, dimension or group that `NAME=PATH` or `--pattern` gives it.
    `alone` says that the user named this very file, so that failing to read it is an error.
    """

    path: Path
    name: str
    shown: str
    fields: Mapping[str, str] = field(default_factory=dict)
    alone: bool = False


@dataclass(frozen=True)
class Log:
    """Records as a format holds them, before any rule is applied. A run lies within one log.

    `rows` has a row for each record, in any order:

    - algorithm, problem, run: names, best as categoricals. Without problems, the name is "".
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
    rows: pd.DataFrame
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
