"""What a run used up: its time and its memory."""

from dataclasses import replace

import numpy as np

from reportgen.model.records import COST, Status
from reportgen.readers.base import Log, Outcome
from reportgen.readers.normalise.merge import Merged
from reportgen.readers.vocabulary.quantities import names_memory, names_time


def totals(name: str, amounts: np.ndarray, starts: np.ndarray) -> np.ndarray | None:
    """Each run's peak memory or whole time. None says that the amounts are neither, such as the times of steps."""
    falls = amounts[1:] < amounts[:-1]
    falls[starts[1:] - 1] = False
    if names_memory(name) or (names_time(name) and not falls.any()):
        return np.fmax.reduceat(amounts, starts)
    return None


def as_cost(study: Merged, name: str, has_traces: bool) -> Merged | None:
    """The study with one record a run, which holds what it used up; or None if the value is no such cost."""
    if "value" not in study.columns or (used := totals(name, study.columns["value"], study.starts)) is None:
        return None
    is_last = np.zeros(study.size, bool)
    is_last[study.ends - 1] = True
    study = study.with_records(is_last)
    columns = {role: cells for role, cells in study.columns.items() if role != "best_at"}
    study = replace(study, columns=columns | {"value": used}, runs=study.runs.assign(feasible_at=np.nan))
    # What an unsolved run would have needed in the end is not known.
    return judged_by_value(study, stands_unsolved=has_traces)


def judged_by_value(study: Merged, stands_unsolved: bool) -> Merged:
    """A study of one record a run without its successes, which would make each metric a race to solve.

    `stands_unsolved` says that the value of an unsolved run is a result all the same.
    """
    runs, columns = study.runs, dict(study.columns)
    solved = columns.pop("solved", None)
    if solved is not None and not stands_unsolved:
        gave_up = (solved == 0) & (runs["status"] == Status.OK).to_numpy()
        runs = runs.assign(status=runs["status"].mask(gave_up, Status.NO_RESULT.value))
        columns["value"] = np.where(gave_up, np.nan, columns["value"])
    return replace(study, columns=columns, runs=runs)


def with_effort_as_value(log: Log) -> Log:
    """A solver's log gives the chosen resource as the effort to solve. Among several metrics, it is the value."""
    if "value" in log.columns or not log.columns.keys() >= {"effort", "solved", "outcome"}:
        return log
    columns = {role: cells for role, cells in log.columns.items() if role not in ("effort", "solved")}
    is_measured = np.isin(columns["outcome"], (Outcome.OK, Outcome.TIMEOUT))
    columns["value"] = np.where(is_measured, log.columns["effort"], np.nan)
    roles = {"value" if role == "effort" else role: name for role, name in log.roles.items()}
    return replace(log, columns=columns, value=log.effort, effort="", maximize=False, roles=roles)


def with_costs_of_runs(study: Merged) -> Merged:
    """The study with the costs beside its value moved from its records to its runs."""
    costs = {name: cells for name, cells in study.columns.items() if name.startswith(COST)}
    used = {name: totals(name.removeprefix(COST), cells, study.starts) for name, cells in costs.items()}
    return replace(
        study,
        runs=study.runs.assign(**{name: cells for name, cells in used.items() if cells is not None}),
        columns={name: cells for name, cells in study.columns.items() if name not in costs},
    )
