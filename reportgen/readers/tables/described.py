"""Tables that have settings beside them. These take their roles, and are asked about, as a tracker's parameters are."""

import posixpath
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase

import numpy as np
import pyarrow as pa

from reportgen.readers.base import Contents, Log, Outcome, Passed, Request, Source
from reportgen.readers.discovery.ray_tune import has_crashed, repeats_of_progress
from reportgen.readers.discovery.saved_settings import (
    LOST,
    count_as_read,
    described_folder,
    folders_without_logs,
    settings_over,
)
from reportgen.readers.discovery.sources import File
from reportgen.readers.families import check_folder_families
from reportgen.readers.tables.cells import names_of
from reportgen.readers.tables.folder import read_tables
from reportgen.readers.tables.parameters import named_columns, parameter_headings, selecting_columns
from reportgen.readers.tables.resumed import with_resumptions_joined
from reportgen.readers.tables.single import read_file, read_named_file
from reportgen.readers.tables.table import Deselected
from reportgen.readers.tables.vacant import without_result
from reportgen.readers.trackers.runs import TrackedRun
from reportgen.readers.trackers.table.audit import unused_parameters
from reportgen.readers.trackers.table.columns import RUN_NAME, RunNames, RunTable, run_table
from reportgen.readers.vocabulary.columns import key
from reportgen.settings import Settings

_NAMES = ("algorithm", "problem", "run")
# What tells the folders of one sweep apart and names nothing: NAME=VALUE, a date or a time, and the last number.
_COUNTING = re.compile(r"[^/]*=[^/]*|\d+-\d\d-\d\d|\d+(?=\D*$)")


@dataclass(frozen=True, kw_only=True)
class _Study:
    """The `files` that have settings, and the nearest of the `folders` with some for each, by the file's name.

    `blanks` has every setting that any of them has. `names_runs` says that each folder's settings name one run.
    """

    files: Mapping[str, File]
    folders: Mapping[str, str]
    blanks: dict[str, str]
    roles: Mapping[str, str]
    shared_folders: frozenset[str]
    names_runs: bool

    def source(self, source: Source, file: File, folder: str) -> Source:
        """Where the settings name the algorithm, the name of their folder only repeats them."""
        repeats = {posixpath.basename(folder)} if "algorithm" in self.roles else set()
        return replace(
            source,
            parameters=self.blanks | settings_over(file, folder),
            parameter_roles=self.roles,
            shared_folders=source.shared_folders | repeats,
        )


def read_described_tables(files: Sequence[File], request: Request) -> Contents:
    repeats = repeats_of_progress(files)
    files = [file for file in files if file.source.name not in repeats]
    folders = {file.source.name: folder for file in files if (folder := described_folder(file))}
    contents = _read_with_settings(files, folders, request) if folders else read_tables(files, request)
    passed = [Passed(name, "the same records as the progress.csv beside it") for name in repeats]
    return replace(contents, passed=[*contents.passed, *passed])


def _read_with_settings(files: Sequence[File], folders: Mapping[str, str], request: Request) -> Contents:
    study = _study(files, folders, request)

    def read(source: Source, request: Request) -> list[Log]:
        folder = folders.get(source.name)
        return read_file(study.source(source, study.files[source.name], folder) if folder else source, request)

    contents = read_tables(files, request, read, folders if study.names_runs else ())
    logs = [log for log in contents.logs if log.source in folders]
    if not logs:
        return contents
    members = []
    for log in logs:
        file, folder = study.files[log.source], folders[log.source]
        count_as_read(file, folder)
        ended = _as_failed(log) if has_crashed(file.listing, folder) else log
        members.append((ended, study.source(file.source, file, folder)))
    if study.names_runs:
        members += _lost_runs(study, logs, contents.passed, request)
    others = [log for log in contents.logs if log.source not in folders]
    logs = _with_parameters_listed(members, request)
    if study.names_runs and "algorithm" in study.roles:
        check_folder_families([_placed_run(log, source) for log, source in members], request)
    if study.names_runs:
        logs = with_resumptions_joined(logs, [source.fields.get("algorithm", "") for _, source in members])
    return replace(contents, logs=[*others, *logs])


def _placed_run(log: Log, source: Source) -> tuple[tuple[str, ...], str, Source]:
    """Its input, algorithm and problem; its folder; and its file."""
    cell = (source.name.partition("/")[0], *log.names("algorithm"), *log.names("problem"))
    return cell, posixpath.dirname(source.name), source


def _as_failed(log: Log) -> Log:
    outcome = np.array(log.columns.get("outcome", np.zeros(len(log))), np.int8)
    outcome[-1:] = Outcome.FAILED
    return replace(log, columns={**log.columns, "outcome": outcome})


def _study(files: Sequence[File], folders: Mapping[str, str], request: Request) -> _Study:
    described = {file.source.name: file for file in files if file.source.name in folders}
    one_of_each = {folders[name]: file for name, file in described.items()}
    sources = {
        folder: replace(file.source, parameters=settings_over(file, folder)) for folder, file in one_of_each.items()
    }
    names = sorted({name for source in sources.values() for name in source.parameters})
    is_per_run = _is_per_run(folders)
    roles = _usual_roles(sources, is_per_run, request)
    return _Study(
        files=described,
        folders=folders,
        blanks=dict.fromkeys(names, ""),
        roles=roles,
        shared_folders=frozenset.intersection(*(frozenset(file.source.name.split("/")[1:-1]) for file in files)),
        names_runs=is_per_run and bool(roles or named_columns(request.settings) & set(map(key, names))),
    )


def _is_per_run(folders: Mapping[str, str]) -> bool:
    """Whether there are several folders of settings, and none has numbered logs, which would be several runs."""
    shapes = {(folder, re.sub(r"\d+", "0", name)) for name, folder in folders.items()}
    return len(set(folders.values())) > 1 and len(shapes) == len(folders)


def _parameter_table(sources: Sequence[Source], request: Request) -> RunTable:
    """A row for each source. Of the options, only `--ignore` applies."""
    runs = [
        TrackedRun(source=replace(source, name=""), name=source.name, series={}, parameters=source.parameters)
        for source in sources
    ]
    ignored = tuple(glob for glob in request.settings.ignore if not fnmatchcase(RUN_NAME, glob))
    return run_table(runs, replace(request, settings=Settings(ignore=ignored)))


def _usual_roles(sources: Mapping[str, Source], is_per_run: bool, request: Request) -> dict[str, str]:
    """The setting for each role, given a log of each folder.

    One that never varies may be a default that the jobs overruled, so it counts only where the paths name nothing.
    """
    named = named_columns(request.settings)
    free = [
        replace(each, parameters={name: text for name, text in each.parameters.items() if key(name) not in named})
        for each in sources.values()
    ]
    study = _parameter_table(free, request)
    paths_name_nothing = is_per_run and len({_COUNTING.sub("", folder) for folder in sources}) == 1

    def counts(role: str, name: str) -> bool:
        varies = len(study.columns[name].names) > 1
        return varies and is_per_run if role == "run" else varies or paths_name_nothing

    return {role: names[0] for role, names in study.roles.items() if counts(role, names[0])}


def _with_parameters_listed(members: Sequence[tuple[Log, Source]], request: Request) -> list[Log]:
    """The logs, with each setting that is not among their columns shown to be harmless."""
    sources, cells, runs = [], [], []
    for log, source in members:
        unused = replace(source, parameters=_unused_settings(log, source, request.settings))
        stretches = zip(*(log.stretches[role] for role in _NAMES), strict=True)
        for cell, run in {(algorithm, problem): run for algorithm, problem, run in stretches}.items():
            sources.append(unused)
            cells.append(repr((source.fields.get("algorithm"), *cell)))
            runs.append(run)
    first = members[0][0]
    roles: dict[str, tuple[str, ...]] = {
        role: (name, *(column.name for column in first.other_columns if column.role == role))
        for role, name in first.roles.items()
        if name
    }
    if len({name for log, _ in members for name in log.names("algorithm")}) > 1:
        roles.setdefault("algorithm", ())  # The paths name it, so no setting is suggested in its place.
    study = _parameter_table(sources, request)
    columns = {name: column for name, column in study.columns.items() if name != RUN_NAME}
    cell_names, ids = (names_of(pa.array(each, pa.string())) for each in (cells, runs))
    names = RunNames(algorithms=cell_names, problems=cell_names, ids=ids, variants=(), described=(), notes=())
    listed = unused_parameters(replace(study, roles=roles, columns=columns), cell_names, names)
    return [replace(first, other_columns=(*first.other_columns, *listed)), *(log for log, _ in members[1:])]


def _unused_settings(log: Log, source: Source, settings: Settings) -> dict[str, str]:
    """The settings that did not become columns of this log."""
    columns = {*log.roles.values(), *log.labels, *(column.name for column in log.other_columns)}
    wanted = named_columns(settings) | selecting_columns(settings) | set(map(key, source.parameter_roles.values()))
    headings = parameter_headings(source.parameters, (name for name in columns if key(name) not in wanted))
    return {heading: source.parameters[name] for name, heading in headings.items() if heading not in columns}


def _lost_runs(
    study: _Study, logs: Sequence[Log], passed: Sequence[Passed], request: Request
) -> Iterator[tuple[Log, Source]]:
    """A job without a log gets the names that another's log would have in its folder and with its settings."""
    deselected = {each.name for each in passed if isinstance(each.error, Deselected)}
    for lost in folders_without_logs([(study.files[log.source], study.folders[log.source]) for log in logs], request):
        source = study.source(replace(lost.source, shared_folders=study.shared_folders), lost.model, lost.folder)
        if source.name in deselected:
            continue
        with suppress(Deselected):
            log = read_named_file(source, request, read_file)[0]
            names = {role: log.names(role)[0] for role in _NAMES}
            if log.roles.get("run") not in (None, *source.parameters):  # That id is the other job's.
                names["run"] = posixpath.basename(lost.folder)
            emptied = replace(without_result(log, names), source=lost.model.source.name)
            is_failed = has_crashed(lost.model.listing, lost.folder)
            yield _as_failed(emptied) if is_failed else replace(emptied, notes=(LOST,)), source
