"""The runs of any tracker as one long table of the chosen metric, with their parameters as columns.

The rules about columns are applied to a row for each run, so that a parameter costs nothing for each record.
"""

import posixpath
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from reportgen.errors import ReportgenError
from reportgen.model.records import Column, Note
from reportgen.readers.base import Contents, Log, Passed, Reader, Request
from reportgen.readers.discovery.sources import File
from reportgen.readers.families import check_folder_families
from reportgen.readers.tables.cells import Names, small
from reportgen.readers.tables.long.runs import group_numbers
from reportgen.readers.trackers.runs import TrackedRun, Tracker
from reportgen.readers.trackers.table.attempts import attempts_of, check_one_result
from reportgen.readers.trackers.table.audit import unused_parameters
from reportgen.readers.trackers.table.columns import (
    RUN_NAME,
    RunNames,
    RunTable,
    names_of_runs,
    run_table,
    without_nameless_runs,
)
from reportgen.readers.trackers.table.records import Axis, Trace, chosen_axis, trace_of

OPTIONS = "algorithm problem run effort value dimension group parameter ignore rows status ok violation"
# Trainers log these beside the metrics, and they are compared only on request.
_SCHEDULE = re.compile(r"(.*/)?(epochs?|(global_)?steps?|iterations?|total_timesteps|learning_rate|lr(-.*)?)")
_RETRIED = Note(
    "retries", "A run that was started again under the same id counts beside its earlier attempt, with a number added."
)


@dataclass(frozen=True, kw_only=True)
class _Entry:
    """A run as it counts. `row` is its row of the parameters, and `attempt` counts earlier runs with its names."""

    run: TrackedRun
    row: int
    id: str
    attempt: int
    trace: Trace


def tracker_reader(
    name: str, claims: Callable[[File], bool], read: Callable[[Sequence[File], Request], Contents]
) -> Reader:
    """A reader whose `read` ends in `tracker_contents`."""
    options = frozenset(OPTIONS.split())
    return Reader(name=name, claims=claims, read=read, options=options, is_fixed_format=True, owns_input=True)


def tracker_contents(tracker: Tracker, runs: Sequence[TrackedRun], files: Sequence[File], request: Request) -> Contents:
    """The logs of these runs. `files` count as used, and include the source of each run."""
    if not any(run.series for run in runs):
        remedy = next((note.text for run in runs for note in run.notes), "Check that the jobs log one.")
        return Contents([], {}, [_without_metrics(tracker, file, remedy) for file in files])
    settings, shown = request.settings, files[0].listing.typed
    study = run_table(sorted(runs, key=lambda run: (run.source.name, run.name, run.starts)), request)
    logged = {name for run in study.runs for name in run.series} or {name for run in runs for name in run.series}
    axis = chosen_axis(settings.main_effort, settings.rows, tracker, logged, shown)
    schedules = set() if settings.main_value else set(filter(_SCHEDULE.fullmatch, logged))
    metric = request.chosen_metric(logged - {axis.series} - schedules or logged, shown)
    study, nesting_notes = _of_one_level(study, metric, request)
    study, notes = without_nameless_runs(study, metric)
    if not study.runs:
        raise ReportgenError(f"No run is left that logged '{metric}'.", "Widen --where.", shown)
    study = replace(study, table=replace(study.table, shown=shown))
    names = names_of_runs(study, settings)
    cells = _cells(study, names)
    unused = unused_parameters(study, cells, names)
    inputs = {file.source.name: id(file.listing) for file in files}
    if not study.table.split:
        _check_paths(study, cells, inputs, request)
    entries = _entries(study, names, cells, inputs, metric, axis)
    has_effort = tracker.is_search or bool(settings.main_effort) or _has_steps(entries, metric)
    common = Log(
        tracker.name,
        "",
        {},
        value=metric,
        effort=axis.name if has_effort else "",
        track="best" if tracker.is_search else None,
        exact=tracker.is_search,
        named_runs="" not in names.ids.used_names(),
        roles=_roles(study, metric, (axis.series or axis.name) if has_effort else ""),
        notes=(*study.table.notes, *notes, *nesting_notes, *names.notes),
        other_columns=_other_columns(study, unused, logged - {metric, axis.series}),
        conditions_met=study.table.conditions_met,
        has_fields=True,
    )
    logs = [_log(common, group, study, names) for group in _groups(entries, inputs, metric)]
    return Contents.of_all(tracker.name, files, logs)


def _without_metrics(tracker: Tracker, file: File, remedy: str) -> Passed:
    problem = f"No run here has logged a metric ({tracker.name})."
    error = ReportgenError(problem, remedy, file.listing.typed)
    return Passed(file.source.name, f"{tracker.name} without metrics", error)


def _of_one_level(study: RunTable, metric: str, request: Request) -> tuple[RunTable, list[Note]]:
    """A parent sums up the runs nested in it, so the two never count side by side."""
    has_metric = {run.nesting for run in study.runs if metric in run.series}
    if "parent" in has_metric and "child" not in has_metric:
        left_out, text = "child", f"Nested runs are left out, since only their parents logged {metric}."
    else:
        left_out, text = "parent", "Runs that hold nested runs are left out, and pass their parameters on to those."
    kept = [run for run in study.runs if run.nesting != left_out]
    if len(kept) in (0, len(study.runs)):
        return study, []
    return run_table(kept, request), [Note("nested_runs", text)]


def _cells(study: RunTable, names: RunNames) -> Names:
    """Each run's algorithm and problem as a number, with the name that the user gives its algorithm."""
    codes, given = pd.factorize(np.array([run.source.fields.get("algorithm", "") for run in study.runs], object))
    return Names.from_numbers(group_numbers([Names(codes, list(given)), names.algorithms, names.problems]))


def _check_paths(study: RunTable, cells: Names, inputs: Mapping[str, int], request: Request) -> None:
    """A store that chooses its runs' paths itself can still lie in a folder that the user named."""
    places = [(inputs[run.source.name], cells.at(row)) for row, run in enumerate(study.runs)]
    paths = [run.path or posixpath.dirname(run.source.name) for run in study.runs]
    check_folder_families(list(zip(places, paths, (run.source for run in study.runs), strict=True)), request)


def _entries(
    study: RunTable, names: RunNames, cells: Names, inputs: Mapping[str, int], metric: str, axis: Axis
) -> list[_Entry]:
    """Runs that share an id in different inputs are left to the rules for all formats."""
    rows_of_id, uses = defaultdict(list), Counter[tuple[int, str, str]]()
    for row, run in enumerate(study.runs):
        place, run_id = (inputs[run.source.name], cells.at(row)), names.ids.at(row)
        if not run_id:  # A tracker's name need not be unique, and does not make two runs one.
            uses[*place, run.name] += 1
            run_id = run.name if uses[*place, run.name] == 1 else f"{run.name} ({uses[*place, run.name]})"
        rows_of_id[*place, run_id].append(row)
    entries = []
    for (_, _, run_id), rows in rows_of_id.items():
        attempts = attempts_of({row: study.runs[row] for row in rows})
        headings = study.roles.get("run", ())
        is_unexplained = bool(headings) or len({run.source.batch for run in attempts.values()}) > 1
        if len(attempts) > 1 and is_unexplained and RUN_NAME not in headings:
            check_one_result(list(attempts.values()), metric, run_id, headings)
        traces = {row: trace_of(run, metric, axis) for row, run in attempts.items()}
        is_retried = len({trace.values.tobytes() for trace in traces.values()}) > 1
        for attempt, (row, run) in enumerate(attempts.items()):
            noted = replace(run, notes=(*run.notes, _RETRIED)) if is_retried else run
            entries.append(_Entry(run=noted, row=row, id=run_id, attempt=attempt, trace=traces[row]))
    return entries


def _has_steps(entries: Sequence[_Entry], metric: str) -> bool:
    """Whether the metric was logged along the runs, and not once as their result."""
    traces = [entry for entry in entries if metric in entry.run.series]
    if any(entry.trace.effort[0] < entry.trace.effort[-1] for entry in traces):
        return True
    for entry in traces:
        if len(np.unique(entry.trace.values)) > 1:
            raise ReportgenError(
                f"Run '{entry.run.name}' logged several values of '{metric}', all at one step.",
                "Add --rows efforts to count them as steps, or --effort seconds to go by their times.",
                entry.run.source.shown,
                suggestions=[{"rows": "efforts"}, {"effort": "seconds"}],
            )
    return False


def _roles(study: RunTable, metric: str, effort: str) -> dict[str, str]:
    roles = {role: names[0] for role, names in study.roles.items() if role not in ("status", "violation")}
    return roles | {"value": metric} | ({"effort": effort} if effort else {})


def _other_columns(study: RunTable, unused: Sequence[Column], metrics: set[str]) -> tuple[Column, ...]:
    further = [Column(name, role) for role, names in study.roles.items() for name in names[1:]]
    return (*further, *unused, *(Column(name, "not used: another metric") for name in sorted(metrics)))


def _groups(entries: Sequence[_Entry], inputs: Mapping[str, int], metric: str) -> list[list[_Entry]]:
    """A log has one input, one given name and one direction. A later attempt has its own, as it may be a copy."""
    groups = defaultdict(list)
    for entry in entries:
        source, series = entry.run.source, entry.run.series.get(metric)
        maximize = series.maximize if series else None
        groups[
            entry.row if entry.attempt else -1, inputs[source.name], source.fields.get("algorithm"), maximize
        ].append(entry)
    return sorted(groups.values(), key=lambda group: group[0].attempt)


def _log(common: Log, entries: Sequence[_Entry], study: RunTable, names: RunNames) -> Log:
    traces = [entry.trace if common.effort else _last_record(entry.trace) for entry in entries]
    sizes, rows = [len(trace.values) for trace in traces], np.array([entry.row for entry in entries])

    def spread(cells: Sequence[str]) -> pd.Categorical:
        codes = {name: code for code, name in enumerate(dict.fromkeys(cells))}
        return Names(small([codes[name] for name in cells], len(codes)).repeat(sizes), list(codes)).categorical()

    def of_records(column: Names) -> pd.Categorical:
        return spread([column.at(row) for row in rows])

    columns = {
        "algorithm": of_records(names.algorithms),
        "problem": of_records(names.problems),
        "run": spread([entry.id for entry in entries]),
        "value": np.concatenate([trace.values for trace in traces]),
        "outcome": np.concatenate([trace.outcomes for trace in traces]),
    }
    if common.effort:
        columns["effort"] = np.concatenate([trace.effort for trace in traces])
    first, series = entries[0].run, entries[0].run.series.get(common.value)
    notes = {note for entry in entries for note in (*entry.run.notes, *entry.trace.notes)}
    algorithms, problems = set(columns["algorithm"].categories), set(columns["problem"].categories)
    marks = [name for role in ("status", "violation") for name in study.roles.get(role, ())]
    return replace(
        common,
        source=first.source.name,
        columns=columns,
        maximize=series.maximize if series else None,
        states_ends=all(entry.run.outcome is not None for entry in entries),
        problems=tuple(problem for problem in names.described if problem.name in problems),
        variants=tuple(variant for variant in names.variants if variant.name in algorithms),
        notes=(*common.notes, *sorted(notes)),
        labels={name: of_records(study.columns[name]) for name in marks},
        batch=first.source.batch and first.source.name.partition("/")[0],
    )


def _last_record(trace: Trace) -> Trace:
    return replace(trace, effort=trace.effort[-1:], values=trace.values[-1:], outcomes=trace.outcomes[-1:])
