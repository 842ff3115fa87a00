"""Gather the runs of one COCO or IOHprofiler folder into a log."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import zip_longest

import numpy as np
import pandas as pd

from reportgen.errors import ReportgenError
from reportgen.model.problem import Problem
from reportgen.model.records import Column, Note
from reportgen.readers.base import Log, Outcome
from reportgen.readers.discovery.sources import File
from reportgen.readers.formats.blocks import Blocks
from reportgen.readers.formats.parsing import cut_note
from reportgen.text.lists import count_of

# What the loggers and their example scripts call an algorithm that the user did not name.
DEFAULT_NAMES = frozenset({"", "alg", "algname", "algorithm", "algorithm_name", "put algorithm name"})

Listed = Sequence[tuple[str, float | None]]
"""Each run's instance and evaluations, as an index gives them. A run that never ended has None."""


@dataclass(frozen=True, kw_only=True)
class Run:
    """`rows` holds evaluations and values. `total` is the count of evaluations that the index gives."""

    algorithm: str
    problem: Problem
    instance: str
    rows: np.ndarray
    total: float
    outcome: Outcome


@dataclass
class Experiment:
    """Collects the runs of the folder that `index` lies in, and the columns of their data files."""

    index: File
    runs: list[Run] = field(default_factory=list)
    notes: list[Note] = field(default_factory=list)
    other_columns: dict[str, str] = field(default_factory=dict)
    repetitions: set[str] = field(default_factory=set)
    exact: bool = True

    def add(self, algorithm: str, problem: Problem, listed: Listed, blocks: Sequence[np.ndarray], cut: bool) -> None:
        """Pair an index's runs with blocks of rows by position. A run that the index does not close never ended.

        `cut` says that the data is cut short, so that its last block may stop before its run did.
        """
        for place, (entry, rows) in enumerate(zip_longest(listed, blocks)):
            instance, total = entry or ("interrupted", None)
            outcome = Outcome.UNFINISHED if total is None else Outcome.OK
            if rows is None or not len(rows):
                rows, total = np.array([[0, np.nan]]), None
                outcome = Outcome.NO_RESULT if outcome == Outcome.OK else outcome
            elif cut and place == len(blocks) - 1 and rows[:, 0].max() < (total or 0):
                outcome, total = Outcome.UNFINISHED, None
            total = rows[:, 0].max() if total is None else total
            run = Run(algorithm=algorithm, problem=problem, instance=instance, rows=rows, total=total, outcome=outcome)
            self.runs.append(run)

    def check(self, listed: Listed, data: File, content: Blocks) -> None:
        """Refuse a data file whose runs cannot be paired with the index's."""
        ended = max((place for place, (_, total) in enumerate(listed, 1) if total), default=0)
        if content.cut:
            self.notes.append(cut_note(data.source))
        if len(content.runs) > len(listed) + 1 or (len(content.runs) < ended and not content.cut):
            problem = f"It holds {count_of(len(content.runs), 'run')}, but its index lists {len(listed)}."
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
        outcome = np.zeros(len(effort), np.int8)
        outcome[np.cumsum(sizes, dtype=int) - 1] = [run.outcome for run in self.runs]
        return Log(
            format,
            self.index.source.name,
            {**columns, "effort": effort, "value": values, "outcome": outcome},
            value=value,
            effort="evaluations",
            maximize=maximize,
            track="best",
            exact=self.exact,
            states_ends=True,
            problems=tuple({run.problem.name: run.problem for run in self.runs}.values()),
            roles={"problem": "function and dimension", "run": "instance", "effort": "evaluations", **roles},
            notes=tuple(self.notes),
            other_columns=tuple(Column(name, role) for name, role in self.other_columns.items()),
            setting=setting,
            repetition=", ".join(sorted(self.repetitions - {""})),
        )


def missing_data(index: File, path: str, line: int | None = None) -> ReportgenError:
    remedy = "Copy the whole folder, or leave that file out with --exclude."
    return ReportgenError(
        f"The data file that it names, {path!r}, is missing or empty.", remedy, index.source.shown, line
    )
