"""Normalised runs, held as columns."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from enum import StrEnum
from functools import cached_property

import numpy as np
import pandas as pd
from natsort import natsort_keygen, ns

from reportgen.model.design import Design, Metric, metric_label
from reportgen.model.known import Published
from reportgen.model.precision import PRECISION, precision_of
from reportgen.model.problem import Problem
from reportgen.model.traces import RUN_ARRAYS, Traces
from reportgen.option_values import Effort, effort_on
from reportgen.settings import Settings

_natural_key = natsort_keygen(alg=ns.IGNORECASE)


def natural_order(names: Iterable[str]) -> list[str]:
    """The distinct names with f2 before f10."""
    return sorted(set(names), key=lambda name: (_natural_key(name), name))


class Status(StrEnum):
    """How a run ended. Failed and infeasible runs rank worst; of the last two kinds, the result is not known."""

    OK = "ok"
    FAILED = "failed"
    INFEASIBLE = "infeasible"
    NO_RESULT = "no_result"
    UNFINISHED = "unfinished"


RANKED_WORST = (Status.FAILED, Status.INFEASIBLE)
WITHOUT_RESULT = (Status.NO_RESULT, Status.UNFINISHED)


class Cause(StrEnum):
    """Why a run failed: its value became NaN or infinite, it ran out of time without a result, or it broke down."""

    NONE = ""
    DIVERGED = "diverged"
    TIMEOUT = "timeout"
    ERROR = "error"


@dataclass(frozen=True, order=True)
class Note:
    """An assumption, or a flaw in the data. `kind` is a short snake_case label; `text` is one or two sentences.

    `text` is for the report's readers, and names no option. `hint` is advice for the terminal, and stands alone.
    """

    kind: str
    text: str
    problem: str = ""
    algorithm: str = ""
    hint: str = ""


@dataclass(frozen=True)
class Column:
    """A column of the logs, and its role in words: "value", "status", "not used: a host name"."""

    name: str
    role: str


@dataclass(frozen=True)
class Variant:
    """An algorithm made by `--parameter`: `base` run with one `setting` of that parameter."""

    name: str
    base: str
    setting: str


@dataclass(frozen=True, kw_only=True)
class Input:
    """One input as the user gave it: its last path part, its formats, and one hash over the files read."""

    name: str
    format: str
    files: int
    sha256: str


_RUN_NAMES = ("algorithm", "problem", "run", "metric")
COST = "cost: "  # How the columns of `Records.runs` begin that hold what each run used up.
_FORMATS_WITH_ENDS = {"COCO", "IOHprofiler"}


@dataclass(frozen=True, kw_only=True, eq=False, repr=False)
class Records:
    """Every run read, in natural order of problem, algorithm and run, as one metric on one axis describes it.

    The main metric's records hold those of the `further` ones. A metric `on_further_axis` is the main one again.

    `runs` has a row for each run:

    - algorithm, problem, run: names
    - records: how many entries of `effort` and `value` are this run's
    - solved: 1 or 0 where the log says so, else NaN; solved_at: the effort of the first solved record, else inf
    - best_at: the effort of the last improvement, NaN where unknown
    - sampled: whether the log can have missed improvements
    - copy_of: the run that this one repeats, or ""; copies are not counted
    - status: a `Status`; cause: for a failed run, a `Cause`
    - ended_well: whether a status or the format says that the run came to its end; older reports lack this column
    - feasible_at: the effort of the first feasible record (0 without efforts), inf for a run without one, and NaN
      throughout a study in which no record is infeasible
    - a column for each cost that is only described, under its name with `COST` in front

    Within a run, `effort` rises strictly (it is NaN where the logs have none). `value` is in the user's units,
    already best-so-far unless it is a learning curve, and NaN or infinite where a run has diverged or has no
    solution yet. It is NaN throughout a run that broke down, ran out of time or was never feasible. A run without a
    result has one record, whose value is NaN; an unfinished run has the records that it got to.
    `history` holds the final score of each run of earlier reports, with that report's name and place in the series.
    `published` has other people's results on these problems, which take no part in any verdict.
    """

    runs: pd.DataFrame
    effort: np.ndarray
    value: np.ndarray
    design: Design
    problems: tuple[Problem, ...]
    variants: tuple[Variant, ...] = ()
    published: tuple[Published, ...] = ()
    notes: tuple[Note, ...] = ()
    inputs: tuple[Input, ...] = ()
    columns: tuple[Column, ...] = ()
    settings: Settings = field(default_factory=Settings)
    baseline: "Baseline | None" = None
    history: pd.DataFrame | None = None
    further: tuple["Records", ...] = ()
    on_further_axis: bool = False
    colour_order: tuple[str, ...] = ()  # The algorithms of earlier reports, which keep their colours.

    @property
    def metrics(self) -> tuple["Records", ...]:
        return (self, *self.further)

    def with_each(self, change: Callable[["Records"], "Records"]) -> "Records":
        """These records, with the same change made to those of each metric."""
        return replace(change(self), further=tuple(map(change, self.further))) if self.further else change(self)

    @property
    def label(self) -> str:
        return metric_label(self.design, self.on_further_axis)

    @property
    def costs(self) -> dict[str, pd.Series]:
        return {name.removeprefix(COST): self.runs[name] for name in self.runs if name.startswith(COST)}

    @property
    def metric(self) -> Metric:
        return self.design.metric

    @cached_property
    def algorithms(self) -> tuple[str, ...]:
        return tuple(natural_order(self.runs["algorithm"].unique()))

    @cached_property
    def offsets(self) -> np.ndarray:
        return np.concatenate([[0], np.cumsum(self.runs["records"].to_numpy())])

    @property
    def last_records(self) -> np.ndarray:
        """The index of each run's last record."""
        return self.offsets[1:] - 1

    @property
    def last_efforts(self) -> np.ndarray:
        return self.effort[self.last_records]

    def metric_of(self, problem: Problem) -> Metric:
        """The study's metric, with the direction that holds on `problem`."""
        return self.metric if problem.maximize is None else replace(self.metric, maximize=problem.maximize)

    @cached_property
    def signs(self) -> np.ndarray:
        """For each run, the `Metric.sign` of its problem."""
        signs = {problem.name: self.metric_of(problem).sign for problem in self.problems}
        return self.runs["problem"].map(signs).to_numpy(float)

    @cached_property
    def has_progress(self) -> np.ndarray:
        """For each run, whether it is a trace that says something up to its last record, finished or not."""
        has_value = np.isfinite(self.value[self.last_records]) | (not self.design.has_values)
        return has_value & (self.last_efforts > 0) & self.design.has_traces

    @cached_property
    def precision(self) -> np.ndarray:
        """For each run, the `PRECISION` of its algorithm's log."""
        sizes, starts = self.runs["records"].to_numpy(), self.offsets[:-1]
        lowest, highest = np.fmin.reduceat(self.value, starts), np.fmax.reduceat(self.value, starts)
        best_of_run = pd.Series(np.where(self.signs > 0, lowest, -highest))
        best = best_of_run.groupby(self.runs["problem"].to_numpy()).transform("min").to_numpy() * self.signs
        precision = np.empty(len(sizes), PRECISION)
        for runs in self.runs.groupby("algorithm").indices.values():
            own = sizes[runs]
            records = np.arange(own.sum()) + np.repeat(starts[runs] - (own.cumsum() - own), own)
            values = self.value[records]
            precision[runs] = precision_of(values, values == np.repeat(best[runs], own))
        return precision

    def _ended_well_by_default(self) -> np.ndarray:
        """For the runs of older reports, by whether their logs could say how runs ended."""
        has_status = any(column.role == "status" for column in self.columns)
        has_ends = any(name in each.format for each in self.inputs for name in _FORMATS_WITH_ENDS)
        return (self.runs["status"] == Status.OK).to_numpy() & (has_status or has_ends)

    def run_budgets(self, budget: Effort | None) -> np.ndarray:
        """A `budget` as an effort for each of `runs`, which is infinite without one."""
        if not budget:
            return np.full(len(self.runs), np.inf)
        on_problem = {problem.name: effort_on(budget, problem.dimension) for problem in self.problems}
        return self.runs["problem"].map(on_problem).to_numpy(float)

    def traces(self) -> Iterator[Traces]:
        """Each problem's counted runs, in the order of `problems`."""
        column = {name: self.runs[name].to_numpy() for name in self.runs}
        column["failed"] = self.runs["status"].isin(RANKED_WORST).to_numpy()
        column["unfinished"] = (self.runs["status"] == Status.UNFINISHED).to_numpy() & self.has_progress
        column["missing"] = self.runs["status"].isin(WITHOUT_RESULT).to_numpy() & ~column["unfinished"]
        column["precision"] = self.precision
        if "ended_well" not in column:
            column["ended_well"] = self._ended_well_by_default()
        rows_of = self.runs.groupby("problem", sort=False).indices
        for problem in self.problems:
            rows = rows_of[problem.name]
            counted, sizes = column["copy_of"][rows] == "", column["records"][rows]
            span, kept = slice(self.offsets[rows[0]], self.offsets[rows[-1] + 1]), rows[counted]
            records = slice(None) if counted.all() else np.repeat(counted, sizes)
            names = column["algorithm"][kept]
            bounds = np.flatnonzero(np.concatenate([[True], names[1:] != names[:-1], [True]]))
            yield Traces(
                problem=problem,
                design=self.design.with_metric(maximize=self.metric_of(problem).maximize),
                algorithms=tuple(names[bounds[:-1]]),
                bounds=bounds,
                runs=tuple(column["run"][kept]),
                offsets=np.concatenate([[0], np.cumsum(sizes[counted])]),
                effort=self.effort[span][records],
                value=self.value[span][records],
                **{name: column[name][kept] for name in RUN_ARRAYS},
            )

    def to_frame(self) -> pd.DataFrame:
        """A long table with a row for each record of each metric."""
        runs = pd.concat([each.runs.assign(metric=each.label) for each in self.metrics], ignore_index=True)
        columns = {name: pd.Categorical(runs[name]).repeat(runs["records"].to_numpy()) for name in _RUN_NAMES}
        for name in "effort", "value":
            parts = [getattr(each, name) for each in self.metrics]
            columns[name] = np.concatenate(parts) if self.further else parts[0]
        columns["metric"] = columns.pop("metric")
        return pd.DataFrame(columns, copy=False)

    def __repr__(self) -> str:
        return f"<Records: {len(self.runs)} runs, {len(self.algorithms)} algorithms, {len(self.problems)} problems>"


@dataclass(frozen=True)
class Baseline:
    """The runs of an earlier report, with its name and any `--budget` that it had."""

    name: str
    records: Records
    budget: Effort | None
