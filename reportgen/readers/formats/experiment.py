"""Gather the runs of one COCO or IOHprofiler folder into a log."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from reportgen.errors import ReportgenError
from reportgen.model.records import Note, Problem
from reportgen.readers.base import Log
from reportgen.readers.discovery.sources import File
from reportgen.readers.formats.blocks import Blocks
from reportgen.readers.formats.parsing import cut_note
from reportgen.readers.phrases import counted


@dataclass(frozen=True)
class ExperimentLog(Log):
    """A log whose algorithm is described further by `setting`, which can tell two of one name apart."""

    setting: str = ""


@dataclass(frozen=True)
class Run:
    """`rows` holds evaluations and values. `total` is the count of evaluations that the index gives."""

    algorithm: str
    problem: Problem
    instance: str
    rows: np.ndarray
    total: float


@dataclass
class Experiment:
    """Collects runs, and notes on those that cannot be used."""

    folder: str
    runs: list[Run] = field(default_factory=list)
    notes: list[Note] = field(default_factory=list)
    unfinished: Counter[tuple[str, str]] = field(default_factory=Counter)
    exact: bool = True

    def add(
        self, algorithm: str, problem: Problem, listed: Sequence[tuple[str, float | None]], runs: Sequence[np.ndarray]
    ) -> None:
        """Pair an index's runs with blocks of rows by position. A run that only one of them holds never ended."""
        before = len(self.runs)
        for (instance, total), rows in zip(listed, runs, strict=False):
            if total is not None and len(rows):
                self.runs.append(Run(algorithm, problem, instance, rows, total))
        self.unfinished[algorithm, problem.name] += max(len(listed), len(runs)) - (len(self.runs) - before)

    def check(self, listed: Sequence[tuple[str, float | None]], data: File, found: Blocks) -> None:
        """Refuse a data file whose runs cannot be paired with the index's."""
        ended = max((place for place, (_, total) in enumerate(listed, 1) if total), default=0)
        if found.cut:
            self.notes.append(cut_note(data.source))
        if len(found.runs) > len(listed) + 1 or (len(found.runs) < ended and not found.cut):
            problem = f"It holds {counted(len(found.runs), 'run')}, but its index lists {len(listed)}."
            raise ReportgenError(problem, "Copy the folder again, or leave it out with --exclude.", data.source.shown)

    def log(self, format: str, value: str, maximize: bool | None, roles: Mapping[str, str], setting: str = "") -> Log:
        """The runs as rows, each with a last row at its true end. A repeated instance 3 becomes the runs 3, 3.2, ..."""
        seen: defaultdict[tuple[str, str, str], int] = defaultdict(int)
        parts, sizes, ids = [np.empty((0, 2))], [], []
        for run in self.runs:
            seen[key := (run.algorithm, run.problem.name, run.instance)] += 1
            ids.append(run.instance if seen[key] == 1 else f"{run.instance}.{seen[key]}")
            last = run.rows[run.rows[:, 0].argmax()]
            short = bool(last[0] < run.total)
            parts += [run.rows, np.array([[run.total, last[1]]])] if short else [run.rows]
            sizes.append(len(run.rows) + short)
        names = {
            "algorithm": [run.algorithm for run in self.runs],
            "problem": [run.problem.name for run in self.runs],
            "run": ids,
        }
        effort, values = np.concatenate(parts).T
        columns = {role: pd.Categorical(each).repeat(sizes) for role, each in names.items()}
        notes = self.notes + [
            Note("interrupted", f"Left out {counted(count, 'interrupted run')} in {self.folder}.", problem, algorithm)
            for (algorithm, problem), count in self.unfinished.items()
            if count
        ]
        return ExperimentLog(
            format,
            self.folder,
            {**columns, "effort": effort, "value": values},
            value=value,
            effort="evaluations",
            maximize=maximize,
            track="best",
            exact=self.exact,
            problems=tuple({run.problem.name: run.problem for run in self.runs}.values()),
            roles={"problem": "function and dimension", "run": "instance", "effort": "evaluations", **roles},
            notes=tuple(notes),
            setting=setting,
        )


def missing_data(index: File, path: str, line: int | None = None) -> ReportgenError:
    remedy = "Copy the whole folder, or leave that file out with --exclude."
    return ReportgenError(
        f"The data file that it names, {path!r}, is missing or empty.", remedy, index.source.shown, line
    )
