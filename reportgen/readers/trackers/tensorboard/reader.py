"""TensorBoard's event files. Those of one folder are one run, and each tag of scalars is a metric."""

import os
import posixpath
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from reportgen.errors import ReportgenError
from reportgen.model.records import Note
from reportgen.readers.base import Contents, Outcome, Request
from reportgen.readers.discovery.hosts import host_aliases, is_event_file, with_aliases
from reportgen.readers.discovery.ray_tune import has_crashed
from reportgen.readers.discovery.saved_settings import LOST, count_as_read, folders_without_logs, settings_over
from reportgen.readers.discovery.sources import File, labels, printable
from reportgen.readers.phrases import shell_option
from reportgen.readers.trackers.runs import TrackedRun, Tracker
from reportgen.readers.trackers.table.logs import tracker_contents, tracker_reader
from reportgen.readers.trackers.table.records import RESUMED
from reportgen.readers.trackers.tensorboard.folders import Part, parts_by_run
from reportgen.readers.trackers.tensorboard.resumes import Curve, Stretch, resumed_curve

TRACKER = Tracker(name="TensorBoard")
_EARLIER_ATTEMPTS = "earlier attempts"
_NO_ROWS = np.empty((0, 3))


def _read(files: Sequence[File], request: Request) -> Contents:
    inputs = defaultdict(list)
    for file in files:
        inputs[file.listing.name, None if file.source.alone else id(file.listing)].append(file)
    members = [run for own in inputs.values() for run in _runs_of(own, request)]
    curves = [_curves(parts, request.settings.rows == "efforts") for _, parts in members]
    runs = [_tracked_run(folder, parts, own) for (folder, parts), own in zip(members, curves, strict=True)]
    logged = [(parts[0].file, folder) for folder, parts in members if not parts[0].file.source.alone]
    for file, folder in logged:
        count_as_read(file, folder)
    contents = tracker_contents(TRACKER, [*runs, *_lost_runs(logged, request)], files, request)
    if not contents.logs:
        return contents
    first, *others = contents.logs
    chosen = [(run, own[first.value]) for run, own in zip(runs, curves, strict=True) if first.value in own]
    _check_one_job_each([run for run, curve in chosen if curve.begins_anew], request)
    notes = (RESUMED,) if any(curve.superseded for _, curve in chosen) else ()
    return replace(contents, logs=[replace(first, notes=first.notes + notes), *others])


def _folders_of(files: Sequence[File]) -> list[str]:
    """Files that are given one by one count as if the folder that holds them all were the input."""
    if not files[0].source.alone:
        return [posixpath.dirname(file.key) for file in files]
    parents = [Path(file.identity).parent for file in files]
    common = os.path.commonpath(parents)
    label, aliases = labels([common])[0], host_aliases(file.given.name for file in files)
    return [with_aliases(printable(Path(label, each.relative_to(common)).as_posix()), aliases) for each in parents]


def _runs_of(files: Sequence[File], request: Request) -> list[tuple[str, list[Part]]]:
    """The folder and the parts of each run of one input. `--pattern` can tell the files of one folder apart."""
    from reportgen.readers.trackers.tensorboard.events import read_event_file  # It imports protobuf.

    every = []
    for file, folder in zip(files, _folders_of(files), strict=True):
        events = request.parse_once((TRACKER.name, file.identity), partial(read_event_file, file.source))
        every.append(Part(file=file, folder=folder, events=events))
    runs = defaultdict(list)
    for folder, parts in parts_by_run(every).items():
        for part in parts:
            runs[folder, tuple(part.file.source.fields.items())].append(part)
    return [(folder, parts) for (folder, _), parts in runs.items()]


def _curves(parts: Sequence[Part], counts_records: bool) -> dict[str, Curve]:
    """A restart concerns all tags of its own folder."""
    stretches: defaultdict[str, list[Stretch]] = defaultdict(list)
    metrics_of_folder: defaultdict[str, set[str]] = defaultdict(set)
    for part in parts:
        known = metrics_of_folder[part.folder]
        for session in part.events.sessions:
            scalars = {part.metric(tag): rows for tag, rows in session.scalars.items()}
            known.update(scalars)
            for name in sorted(scalars if session.restart is None else known):
                stretches[name].append(Stretch(restart=session.restart, rows=scalars.get(name, _NO_ROWS)))
    curves = {name: resumed_curve(each, counts_records) for name, each in stretches.items()}
    return {name: curve for name, curve in curves.items() if not _is_placeholder(name, curve)}


def _is_placeholder(name: str, curve: Curve) -> bool:
    """Lightning logs -1 under this name, so that the hyperparameters have a metric."""
    return name == "hp_metric" and bool((curve.series.values == -1).all())


def _tracked_run(folder: str, parts: Sequence[Part], curves: dict[str, Curve]) -> TrackedRun:
    """Settings that were saved as a file keep their full form, so they overrule those among the events."""
    main = min(parts, key=lambda part: part.folder.count("/"))
    file = main.file
    source = replace(file.source, root=0) if file.source.alone else file.source
    path = folder if source.alone else source.name.removesuffix(file.key) + folder
    parameters = {name.replace("/", "."): text for part in parts for name, text in part.events.parameters.items()}
    cut = [part.file.source.name for part in parts if part.events.is_cut]
    own_folder = [part.events.opened for part in parts if part.folder == main.folder and part.events.opened]
    return TrackedRun(
        source=source,
        name=path.split("/", source.root + 1)[-1],
        series={name: curve.series for name, curve in curves.items() if len(curve.series.steps)},
        parameters=parameters | settings_over(file, folder),
        outcome=Outcome.FAILED if has_crashed(file.listing, folder) else parts[-1].events.outcome,
        starts=tuple(own_folder),
        path=path,
        notes=tuple(Note("truncated", f"The last record of {name} is incomplete, and is left out.") for name in cut),
    )


def _check_one_job_each(begun_anew: Sequence[TrackedRun], request: Request) -> None:
    """Jobs that were all told to log to one folder would pass for one run."""
    if not begun_anew or request.is_ignored(_EARLIER_ATTEMPTS):
        return
    raise ReportgenError(
        f"The folder of run '{begun_anew[0].name}' holds several event files that start from the beginning.",
        "If they are separate runs, give each a folder of its own, or name each by its time with a --pattern that "
        "ends in 'events.out.tfevents.{run}.*'. To keep only the last, as TensorBoard does, add "
        f"{shell_option('ignore', _EARLIER_ATTEMPTS)}.",
        begun_anew[0].source.shown,
        suggestions=[{"ignore": (_EARLIER_ATTEMPTS,)}],
    )


def _lost_runs(logged: Sequence[tuple[File, str]], request: Request) -> list[TrackedRun]:
    return [
        TrackedRun(
            source=replace(lost.model.source, fields=lost.source.fields),
            name=lost.folder.split("/", lost.source.root + 1)[-1],
            series={},
            parameters=settings_over(lost.model, lost.folder),
            path=lost.folder,
            notes=(LOST,),
        )
        for lost in folders_without_logs(logged, request)
    ]


# A job that writes event files often writes monitor files or tables too, and then those are read.
READER = replace(
    tracker_reader(TRACKER.name, lambda file: is_event_file(file.key, file.head), _read),
    is_fixed_format=False,
    owns_input=False,
    is_last_resort=True,
    runs_in_paths=True,
)
