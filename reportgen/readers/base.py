"""What a reader is given, and what it gives back."""

from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import IntEnum
from functools import cached_property
from io import BytesIO
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO, Literal, TypeVar

import numpy as np
import pandas as pd

from reportgen.errors import ReportgenError, closest_names
from reportgen.model.problem import Problem
from reportgen.model.records import Column, Note, Variant
from reportgen.settings import Settings
from reportgen.text.names import stands_for

if TYPE_CHECKING:
    from reportgen.readers.discovery.sources import File

Parsed = TypeVar("Parsed")

KEYS = ["problem", "algorithm", "run"]
# A label that is a measured number keeps only one of these, which is all that a violation would need.
SIGNS = ("0 or less", "above 0 by at most 1e-6", "above 0")


def sign_codes(numbers: np.ndarray) -> np.ndarray:
    """The place of each number's sign in `SIGNS`, and 3 for NaN."""
    return np.select([numbers <= 0, numbers <= 1e-6, numbers > 0], [0, 1, 2], 3).astype(np.int8)


class SeveralMetrics(ReportgenError):
    """The logs hold several metrics, and none is chosen. They are then read once for each."""


class AbsentMetric(ReportgenError):
    """The logs lack what `--value` names."""


class OtherMetrics(AbsentMetric):
    """This file names its metrics, and the one that is being read is not among them."""


class Outcome(IntEnum):
    """What a log says of one record. A run's `Status` follows from the outcomes of its records."""

    OK = 0
    NO_RESULT = 1  # The record has no value, and the log does not say why.
    WASTED = 2  # This evaluation failed: the effort is spent, and the run goes on.
    INFEASIBLE = 3  # The record's solution violates a constraint, so its value does not count.
    UNFINISHED = 4  # The run was interrupted, or is still going.
    TIMEOUT = 5  # The run reached its time limit, with or without a solution.
    FAILED = 6  # The run broke down.


@dataclass(frozen=True)
class Source:
    """One file of an input, unpacked if it came from an archive or was compressed.

    `name` is its path from the input's last part on (`results/de/f1.csv`), fit to print in a report.
    `shown` is its path as the user would find it, for error messages only.
    `fields` holds the algorithm, problem, run, dimension or group that `NAME=PATH` or `--pattern` gives it.
    `alone` says that the user named this very file, so that failing to read it is an error.
    `root` counts the leading parts of `name` that only wrap the input, as an archive wraps the one folder in it.
    `shared_folders` are those below an input that all files lie in, and that therefore tell nothing apart.
    `batch` is the part of its path that the user has not accounted for with `NAME=` or `--pattern`.
    `parameters` are the settings that were saved beside it, and `parameter_roles` names those that can fill a role.
    `content` holds the bytes of a file so small that they were all read when it was listed.
    """

    path: Path
    name: str
    shown: str
    fields: Mapping[str, str] = field(default_factory=dict)
    alone: bool = False
    root: int = 0
    shared_folders: frozenset[str] = frozenset()
    batch: str = ""
    parameters: Mapping[str, str] = field(default_factory=dict)
    parameter_roles: Mapping[str, str] = field(default_factory=dict)
    content: bytes | None = field(default=None, repr=False)

    def open(self) -> BinaryIO:
        return self.path.open("rb") if self.content is None else BytesIO(self.content)

    @property
    def size(self) -> int:
        return self.path.stat().st_size if self.content is None else len(self.content)


@dataclass(frozen=True)
class Log:
    """Records as a format holds them, before any rule is applied. A run lies within one log.

    `columns` have an entry for each record, in any order:

    - algorithm, problem, run: names, as categoricals. Without problems, the name is "".
    - effort (optional): finite and at least 0, or NaN where a record is unsolved or not OK and does not say when.
      A run's last row is at its true end.
    - value (optional): NaN or infinite where the run has diverged, and NaN where the outcome says that there is none.
    - outcome (optional): an `Outcome`, as int8. A run that left no records has one row, whose outcome says so.
    - solved (optional): bool
    - best_at (optional, one row a run): the effort at which the value was found

    `value` and `effort` name those columns for the report ("cost"; "evaluations", "seconds").
    `maximize` and `track` are set only where the format decides them; `exact` says that it logs improvements,
    not snapshots, and `states_ends` that it marks each unfinished run itself.
    `named_runs` is false where the reader had to number the runs itself.
    `problems` describes those that have more than a name. `roles` maps each role to the column that filled it,
    and `other_columns` accounts for the rest. `labels` holds, like `columns`, those without a role that may be a
    status, a unit or a setting, which only the whole study can show. `run_parts` holds the columns of a run id that
    is made of several, and `units` each record's unit.
    `batch` is its source's. The same run id in two batches is asked about, and within one batch it is another run.
    `source` is the name of a file that it was read from. `setting` describes its algorithm further, and can tell two
    of one name apart; `repetition` is the part of such a description that gives a seed.
    `costs` holds, like `columns`, the time and memory that are logged beside the value, and `problem_facts` the
    columns that may give a problem's best known value or size.
    `conditions_met` holds the conditions of `--where` that the reader has applied to columns of its own, and
    `has_fields` says that its problems and runs already bear the names that `--pattern` gives them.
    """

    format: str
    source: str
    columns: Mapping[str, Any]
    value: str = ""
    effort: str = ""
    maximize: bool | None = None
    track: Literal["best", "current"] | None = None
    exact: bool = False
    states_ends: bool = False
    named_runs: bool = True
    problems: tuple[Problem, ...] = ()
    variants: tuple[Variant, ...] = ()
    roles: Mapping[str, str] = field(default_factory=dict)
    notes: tuple[Note, ...] = ()
    other_columns: tuple[Column, ...] = ()
    labels: Mapping[str, pd.Categorical] = field(default_factory=dict)
    run_parts: Mapping[str, pd.Categorical] = field(default_factory=dict)
    units: pd.Categorical | None = None
    costs: Mapping[str, np.ndarray] = field(default_factory=dict)
    problem_facts: Mapping[str, np.ndarray] = field(default_factory=dict)
    batch: str = ""
    setting: str = ""
    repetition: str = ""
    conditions_met: frozenset[str] = frozenset()
    has_fields: bool = False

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

    def with_rows(self, kept: np.ndarray) -> "Log":
        return replace(
            self,
            columns={role: column[kept] for role, column in self.columns.items()},
            labels={name: column[kept] for name, column in self.labels.items()},
            run_parts={name: column[kept] for name, column in self.run_parts.items()},
            units=None if self.units is None else self.units[kept],
            costs={name: column[kept] for name, column in self.costs.items()},
            problem_facts={name: column[kept] for name, column in self.problem_facts.items()},
        )


@dataclass(frozen=True)
class Passed:
    """A file that was not read, with the cause in words free of paths, and the error that it gives on its own."""

    name: str
    cause: str
    error: ReportgenError | None = None
    size: int = 0


@dataclass(frozen=True)
class Request:
    """The user's settings, and the entries of options that have matched something so far, such as a glob.

    The inputs are read once for each metric, so `settings` names at most one value and one effort.
    Where `--pattern` is meant for the names in a column, it is `cell_pattern`, and `settings` has none.
    `offered` holds the names that each condition of `--where` has had to choose from, and `metrics` those that the
    logs have had for `--value`. `parsed` lasts over all readings of the same inputs.
    `entry` is the metric to read where `--value` chose none, and `other_metrics` are the rest of the report's.
    `shared_effort` is the column along which the main metric was logged.
    """

    settings: Settings
    matched: set[tuple[str, str]] = field(default_factory=set)
    offered: defaultdict[str, set[str]] = field(default_factory=lambda: defaultdict(set))
    metrics: set[str] = field(default_factory=set)
    parsed: dict[Hashable, Any] = field(default_factory=dict)
    cell_pattern: str = ""
    entry: str | None = None
    other_metrics: frozenset[str] = frozenset()
    shared_effort: str | None = None

    def parse_once(self, key: Hashable, parse: Callable[[], Parsed]) -> Parsed:
        """What `parse` gives, which must not depend on the settings. A file's `identity` makes a good key."""
        if key not in self.parsed:
            self.parsed[key] = parse()
        return self.parsed[key]

    def chosen_metric(self, names: Collection[str], shown: str) -> str:
        """Which of the metrics that some logs hold is to be read now."""
        self.metrics.update(names)
        typed = self.entry or self.settings.main_value
        if typed is None:
            if len(names) > 1:
                raise SeveralMetrics(f"It holds {len(names)} metrics.", "Choose among them with --value.", shown)
            return next(iter(names))
        for form in (str, str.casefold):
            if len(matches := [name for name in names if form(name) == form(typed)]) == 1:
                return matches[0]
        raise OtherMetrics(f"There is no metric '{typed}' for --value.", closest_names(typed, sorted(names)), shown)

    def count_as_matched(self, option: str, entry: str) -> None:
        self.matched.add((option, entry))

    def is_ignored(self, name: str) -> bool:
        """Whether `--ignore` leaves out the column or array of this name, or waives the question that has it."""
        globs = [glob for glob in self.settings.ignore if stands_for(glob, name)]
        self.matched.update(("ignore", glob) for glob in globs)
        return bool(globs)

    def is_ok(self, word: str) -> bool:
        """Whether `--ok` lists this outcome word or exit code, in any letter case. A blank is spelt "(empty)"."""
        spelling = word.casefold().removesuffix(".0") or "(empty)"
        entries = [entry for entry in self.settings.ok if entry.casefold().removesuffix(".0") == spelling]
        self.matched.update(("ok", entry) for entry in entries)
        return bool(entries)


@dataclass(frozen=True)
class Contents:
    """What a reader found: logs, the format of each file that it used by the file's name, and the files it left."""

    logs: Sequence[Log]
    used: Mapping[str, str]
    passed: Sequence[Passed] = ()

    @classmethod
    def of_all(cls, format: str, files: Sequence["File"], logs: Sequence[Log]) -> "Contents":
        """The contents of files that were all used."""
        return cls(logs, {file.source.name: format for file in files})


@dataclass(frozen=True, kw_only=True)
class Reader:
    """One way of reading files. `read` gets all the files that it claims at once, each under a name of its own.

    `options` are the options about columns and layouts that it can honour. The other fields are a format's quirks:

    - is_fixed_format: it knows its files by a signature, and leaves the fields of `--pattern` to be added to its logs
    - owns_input: tables in an input that holds its files are summaries or side logs, and are passed over
    - is_last_resort: its files often lie beside other logs of the same runs, and are read only in inputs without those
    - experiment: the stretch within which its logs mean one algorithm by one name
    - default_names: what its logger calls an algorithm that the user did not name, in lower case
    - runs_in_paths: it takes its run ids from the paths
    """

    name: str
    claims: Callable[["File"], bool]
    read: Callable[[Sequence["File"], Request], Contents]
    options: frozenset[str] = frozenset()
    is_fixed_format: bool = False
    owns_input: bool = False
    is_last_resort: bool = False
    experiment: Literal["input", "folder", "file"] = "input"
    default_names: frozenset[str] = frozenset()
    runs_in_paths: bool = False


def columns_from(records: Sequence[tuple[Any, ...]], numbers: Sequence[str]) -> dict[str, Any]:
    """The columns of records that each hold an algorithm, a problem, a run, these numbers and an outcome."""
    roles = ("algorithm", "problem", "run", *numbers)
    cells = {role: [record[place] for record in records] for place, role in enumerate(roles)}
    outcome = np.array([record[-1] for record in records], np.int8)
    columns = {role: pd.Categorical(each) if role in KEYS else np.array(each, float) for role, each in cells.items()}
    return columns | {"outcome": outcome}
