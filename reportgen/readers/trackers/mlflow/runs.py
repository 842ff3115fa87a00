"""What MLflow's two stores have in common: statuses, tags, deleted runs and nested runs."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from reportgen.model.records import Note
from reportgen.readers.base import Outcome, Source
from reportgen.readers.trackers.runs import Series, TrackedRun
from reportgen.settings import Settings

# The file store numbers them from 1, in this order.
OUTCOMES = {
    "RUNNING": Outcome.UNFINISHED,
    "SCHEDULED": Outcome.UNFINISHED,
    "FINISHED": Outcome.OK,
    "FAILED": Outcome.FAILED,
    "KILLED": Outcome.FAILED,
}
_PARENT = "mlflow.parentRunId"


@dataclass(frozen=True, kw_only=True)
class StoredRun:
    """`start` is in milliseconds since 1970. A run is deleted if its experiment is."""

    id: str
    name: str
    experiment: str
    outcome: Outcome
    start: float | None
    is_deleted: bool
    parameters: Mapping[str, str]
    tags: Mapping[str, str]
    series: Mapping[str, Series]
    notes: tuple[Note, ...] = ()

    @property
    def title(self) -> str:
        return self.tags.get("mlflow.runName") or self.name or self.id


def tracked_runs(stored: Sequence[tuple[Source, StoredRun]], settings: Settings) -> list[TrackedRun]:
    by_id = {run.id: run for _, run in stored}
    active = [(source, run) for source, run in stored if not run.is_deleted]
    parents = {run.tags.get(_PARENT) for _, run in active}
    runs = []
    for source, run in active:
        ancestors = _ancestors(run, by_id)
        runs.append(
            TrackedRun(
                source=source,
                name=run.title,
                series=_wanted_series(run, settings),
                parameters=_parameters(run, ancestors),
                outcome=run.outcome,
                starts=() if run.start is None else (run.start / 1000,),
                nesting="parent" if run.id in parents else "child" if ancestors else None,
                notes=run.notes,
            )
        )
    if deleted := len(stored) - len(active):
        note = Note("deleted_runs", f"Runs that were deleted in MLflow are left out ({deleted:,}).")
        return [replace(run, notes=(*run.notes, note)) for run in runs]
    return runs


def _ancestors(run: StoredRun, by_id: Mapping[str, StoredRun]) -> list[StoredRun]:
    """Its parent first."""
    line = {run.id: run}
    while (parent := by_id.get(run.tags.get(_PARENT, ""))) and parent.id not in line:
        line[parent.id] = run = parent
    return list(line.values())[1:]


def _parameters(run: StoredRun, ancestors: Sequence[StoredRun]) -> dict[str, str]:
    """MLflow's own tags hold users, hosts and paths, and are no parameters."""
    parameters = {"experiment": run.experiment} | ({"parent run": ancestors[0].title} if ancestors else {})
    for each in (*reversed(ancestors), run):
        parameters |= {name: text for name, text in each.tags.items() if not name.startswith("mlflow.")}
        parameters |= each.parameters
    return parameters


def _wanted_series(run: StoredRun, settings: Settings) -> dict[str, Series]:
    """The load of the machine is a metric only on request."""
    named = (settings.main_value, settings.main_effort)
    return {name: each for name, each in run.series.items() if not name.startswith("system/") or name in named}
