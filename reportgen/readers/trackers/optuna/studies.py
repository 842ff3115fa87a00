"""What Optuna's two storages have in common. A study is one run, and each trial is one step of its effort."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from functools import partial
from typing import Any

import numpy as np

from reportgen.model.records import Note
from reportgen.readers.base import Contents, Outcome, Request
from reportgen.readers.discovery.sources import File
from reportgen.readers.formats.parsing import laid_out_as
from reportgen.readers.trackers.runs import Series, TrackedRun, Tracker, flat_parameters
from reportgen.readers.trackers.table.logs import tracker_contents

STATES = ("RUNNING", "COMPLETE", "PRUNED", "FAIL", "WAITING")  # The journal numbers them from 0.
_EPOCH = datetime(1970, 1, 1)  # A date without a zone counts as UTC.
_OBJECTIVES = Note("objectives", "Each objective counts with its own best value, which different trials may have had.")


@dataclass(kw_only=True, slots=True)
class Trial:
    """`start` and `end` are dates as text. `constraints` holds a number or a list under each key."""

    state: str
    start: str | None
    end: str | None = None
    values: list[float] = field(default_factory=list)
    constraints: dict[str, Any] = field(default_factory=dict)


@dataclass(kw_only=True)
class Study:
    name: str
    maximize: list[bool] = field(default_factory=list)
    attributes: dict[str, Any] = field(default_factory=dict)
    system_attributes: dict[str, Any] = field(default_factory=dict)
    trials: list[Trial] = field(default_factory=list)


Storage = tuple[list[Study], tuple[Note, ...]]


def names_constraint(key: str) -> bool:
    return key.partition(":")[0] == "constraints"


def read_storages(name: str, parse: Callable[[File], Storage], files: Sequence[File], request: Request) -> Contents:
    runs = []
    for file in files:
        studies, notes = request.parse_once((name, file.identity), partial(parse, file))
        with laid_out_as("Optuna", file.source):
            runs += [_tracked_run(study, file, len(studies) > 1, notes) for study in studies]
    return tracker_contents(Tracker(name=name, effort="trials", is_search=True), runs, files, request)


def _tracked_run(study: Study, file: File, has_siblings: bool, notes: tuple[Note, ...]) -> TrackedRun:
    """A trial that is waiting in the queue has cost nothing yet."""
    trials = [trial for trial in study.trials if trial.state != "WAITING"]
    outcomes = np.array([_outcome(trial) for trial in trials], np.int8)
    start, clock = _busy_clock(trials)
    series = {}
    for objective, (name, maximize) in enumerate(zip(_metric_names(study), study.maximize, strict=True)):
        values = [float(trial.values[objective]) if trial.state == "COMPLETE" else np.nan for trial in trials]
        steps = np.arange(1, len(trials) + 1)
        series[name] = Series(steps=steps, values=np.array(values), clock=clock, outcomes=outcomes, maximize=maximize)
    path = re.sub(r"(?<=[^/])\.\w+$", "", file.source.name)
    is_named = has_siblings and not study.name.startswith("no-name-")
    return TrackedRun(
        source=file.source,
        name=study.name,
        series=series,
        parameters=flat_parameters(study.attributes, file.source),
        outcome=Outcome.UNFINISHED if trials and trials[-1].state == "RUNNING" else None,
        starts=() if start is None else (start,),
        path=f"{path}/{study.name}" if is_named else path,
        notes=(*notes, _OBJECTIVES) if len(series) > 1 else notes,
    )


def _metric_names(study: Study) -> list[str]:
    """Without names of the user's, those of Optuna's own table of trials."""
    if not study.maximize:
        raise KeyError("directions")
    usual = ["value"] if len(study.maximize) == 1 else [f"values_{place}" for place in range(len(study.maximize))]
    return list(map(str, study.system_attributes.get("study:metric_names") or usual))


def _outcome(trial: Trial) -> Outcome:
    """A pruned trial has a value too, but only that of the point at which it was stopped."""
    if trial.state != "COMPLETE":
        return Outcome.WASTED
    lists = (each if isinstance(each, list) else [each] for each in trial.constraints.values() if each is not None)
    return Outcome.OK if all(amount <= 0 for amounts in lists for amount in amounts) else Outcome.INFEASIBLE


def _seconds(date: str | None) -> float:
    if date is None:
        return np.nan
    moment = datetime.fromisoformat(date)
    return moment.timestamp() if moment.tzinfo else (moment - _EPOCH).total_seconds()


def _busy_clock(trials: Sequence[Trial]) -> tuple[float | None, np.ndarray | None]:
    """The study's start, and each trial's end on a clock that stands still while no trial is running."""
    starts = np.array([_seconds(trial.start) for trial in trials])
    if not len(starts) or np.isnan(starts).any():
        return None, None
    ends = np.fmax(starts, [_seconds(trial.end) for trial in trials])
    order = np.argsort(starts, kind="stable")
    idle = np.maximum(starts[order][1:] - np.maximum.accumulate(ends[order])[:-1], 0)
    ends[order] -= np.append(0, idle.cumsum())
    return float(starts.min()), ends
