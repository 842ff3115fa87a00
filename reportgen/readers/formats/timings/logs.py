"""From the processes of a harness to logs: which columns name the algorithm and the problem, and what is pooled."""

from collections import defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from reportgen.errors import ReportgenError
from reportgen.model.records import Column, Note, natural_order
from reportgen.readers.base import Contents, Log, Outcome, Passed, Reader, Request, Source
from reportgen.readers.discovery.pattern import FIELDS
from reportgen.readers.discovery.sources import File
from reportgen.readers.formats.timings.processes import Process
from reportgen.readers.formats.timings.table import (
    FILE,
    FUNCTION,
    NAME,
    PLATFORM,
    RUN,
    Row,
    parameter_heading,
    rows_by_file,
    table_of,
    with_distinct_runs,
    without_benchmarks,
)
from reportgen.readers.phrases import first_few, first_values, quoted_list, shell_option
from reportgen.readers.tables.dialects import Dialect
from reportgen.readers.tables.long.log import long_log
from reportgen.readers.tables.roles import Places, Roles, chosen_columns
from reportgen.readers.tables.selection import selected_rows, without_ignored
from reportgen.readers.tables.split import with_split_names
from reportgen.readers.tables.table import Deselected, Table
from reportgen.readers.vocabulary.columns import RANK, ROLE_OF, key

_OPTIONS = frozenset({"algorithm", "problem", "run", "value", "dimension", "group", "parameter", "ignore"})


@dataclass(frozen=True, kw_only=True)
class Harness:
    """The first of `times` is the usual metric. `maximize` has the direction of the harness's other metrics."""

    name: str
    times: tuple[str, ...]
    maximize: Mapping[str, bool] = field(default_factory=dict)


@dataclass(frozen=True, kw_only=True)
class _Study:
    """What all files share. `varying` has the parts of the benchmarks' names that are not the same throughout."""

    harness: Harness
    metric: str
    header: Sequence[str]
    varying: Sequence[str]
    usual_algorithm: str
    settings: Sequence[str]


def timing_reader(
    name: str, claims: Callable[[File], bool], read: Callable[[Sequence[File], Request], Contents]
) -> Reader:
    """A reader whose `read` ends in `timing_contents`."""
    return Reader(name=name, claims=claims, read=read, options=_OPTIONS, is_fixed_format=True)


def timing_contents(
    harness: Harness, files: Sequence[File], processes: Sequence[Process], request: Request
) -> Contents:
    """`processes` has one for each file. Files to which the user gives the same names make one log."""
    metrics = {*harness.times, *(name for each in processes for timing in each.timings for name in timing.metrics)}
    shown = files[0].source.shown
    metric = request.chosen_metric(metrics, shown) if request.settings.main_value else harness.times[0]
    processes, notes = _with_metric(processes, metric)
    rows = rows_by_file(files, processes, metric, metric in harness.times)
    study = _study(harness, metric, processes, [row for of_file in rows for row in of_file])
    groups, passed = defaultdict(list), []
    for place, file in enumerate(files):
        if rows[place]:
            groups[tuple(file.source.fields.items())].append(place)
        else:
            error = ReportgenError("It holds no timings.", "Check that the benchmarks ran.", file.source.shown)
            passed.append(Passed(file.source.name, "without timings", error))
    logs: list[Log] = []
    used: dict[str, str] = {}
    for places in groups.values():
        sources = [files[place].source for place in places]
        try:
            log = _log([row for place in places for row in rows[place]], sources[0], study, request)
        except Deselected as error:
            passed += [Passed(source.name, error.cause, error) for source in sources]
            continue
        used |= {source.name: harness.name for source in sources}
        own_notes = [note for place in places for note in processes[place].notes]
        own_notes += _missing_benchmarks([rows[place] for place in places], bool(sources[0].fields))
        unused = [Column(name, "not used: another metric") for name in sorted(metrics - {metric})]
        logs.append(replace(log, notes=(*log.notes, *notes, *own_notes), other_columns=(*log.other_columns, *unused)))
    _check_unpooled(logs, {file.source.name: file.source.fields for file in files}, study)
    platform_notes = _platform_notes(logs)
    return Contents([replace(log, notes=(*log.notes, *platform_notes)) for log in logs], used, passed)


def _with_metric(processes: Sequence[Process], metric: str) -> tuple[list[Process], list[Note]]:
    """A counter often belongs to a few benchmarks. The others are no runs without a result."""
    good = [timing for each in processes for timing in each.timings if timing.outcome == Outcome.OK]
    others = {timing.name for timing in good} - {timing.name for timing in good if metric in timing.metrics}
    text = f"Benchmarks that do not measure {metric} are left out of its comparison ({len(others):,})."
    return [without_benchmarks(each, others) for each in processes], [Note("passed_over", text)] if others else []


def _study(harness: Harness, metric: str, processes: Sequence[Process], rows: Sequence[Row]) -> _Study:
    parameters = dict.fromkeys(name for each in processes for timing in each.timings for name in timing.parameters)
    headings = [parameter_heading(name, processes, metric) for name in parameters]
    cells = {heading: {row.get(heading, "") for row in rows} for heading in (FUNCTION, *headings)}
    varying = [heading for heading in cells if len(cells[heading]) > 1]
    if any("" in cells[heading] for heading in varying):
        varying = list(dict.fromkeys([FUNCTION, *varying]))
    algorithms = [name for name in varying if ROLE_OF.get(key(name)) == "algorithm" and "" not in cells[name]]
    has_one_experiment = len({row[FILE] for row in rows}) == 1
    return _Study(
        harness=harness,
        metric=metric,
        header=list(dict.fromkeys([NAME, FUNCTION, *headings, *(heading for row in rows for heading in row)])),
        varying=varying,
        usual_algorithm=min(algorithms, key=lambda name: RANK[key(name)], default=FILE) if has_one_experiment else FILE,
        settings=[FILE, PLATFORM, *processes[0].settings],
    )


def _table(rows: Sequence[Row], source: Source, study: _Study, request: Request) -> Table:
    table = without_ignored(selected_rows(table_of(rows, study.header, source.shown), request), request)
    return with_split_names(table, request, NAME)[0]


def _pools_files(rows: Sequence[Row], table: Table, columns: Places) -> bool:
    """Whether the selected rows come from several experiments, and no role tells those apart."""
    if any(table.header[place] == FILE for places in columns.values() for place in places):
        return False
    return len({rows[line - 1][FILE] for batch in table.batches() for line in batch.lines()}) > 1


def _log(rows: Sequence[Row], source: Source, study: _Study, request: Request) -> Log:
    table = _table(rows, source, study, request)
    columns = _columns(table, source.fields, study, request)
    if not source.fields and _pools_files(rows, table, columns):
        table = _table(with_distinct_runs(rows), source, study, request)
    # The registry puts the user's name for an algorithm before its own. The columns have all that the path says.
    fields = {role: name for role, name in source.fields.items() if role != "algorithm" or role not in columns}
    unnamed = replace(source, name=source.name.rpartition("/")[2], root=0, fields=fields)
    log = long_log(table, Roles(columns, Dialect(name=study.harness.name, rows="runs")), unnamed, request)
    maximize = False if study.metric in study.harness.times else study.harness.maximize.get(study.metric)
    return replace(log, source=source.name, value=study.metric, maximize=maximize, batch="", has_fields=True)


def _columns(table: Table, fields: Mapping[str, str], study: _Study, request: Request) -> Places:
    """Options come first, then the parts of a split name. By its name, a parameter can only be the algorithm."""
    place_of = {heading: place for place, heading in enumerate(table.header)}
    if study.metric not in place_of:
        raise ReportgenError(f"--ignore leaves out the value, '{study.metric}'.", "Narrow it.")
    columns: Places = {role: (place_of[role],) for role in FIELDS if table.split and role in place_of}
    settings = replace(request.settings, value=(), effort=(), solved=None, status=None, violation=None)
    columns |= chosen_columns(table, settings, fields)
    columns["value"] = (place_of[study.metric],)
    if "algorithm" not in columns and "algorithm" not in fields and study.usual_algorithm in place_of:
        columns["algorithm"] = (place_of[study.usual_algorithm],)
    if "run" not in columns and RUN in place_of:
        columns["run"] = (place_of[RUN],)
    taken = {table.header[place] for places in columns.values() for place in places}
    if "problem" not in columns and not table.split:
        columns["problem"] = tuple(place_of[name] for name in _problem_headings(taken, study) if name in place_of)
    return {role: places for role, places in columns.items() if places}


def _problem_headings(taken: Collection[str], study: _Study) -> list[str]:
    """Each benchmark is a problem. Where a part of its name has another role, the rest of it is."""
    if NAME in taken:
        return []
    if not {FUNCTION, *study.varying}.intersection(taken):
        return [NAME]
    return [heading for heading in study.varying or [FUNCTION] if heading not in taken]


def _missing_benchmarks(rows: Sequence[Sequence[Row]], is_named: bool) -> list[Note]:
    """A harness may write nothing for a benchmark that failed. `rows` has those of each file."""
    experiments = defaultdict(set)
    for of_file in rows:
        experiments["" if is_named else of_file[0][FILE]].add(frozenset(row[NAME] for row in of_file))
    missing = {
        name
        for processes in experiments.values()
        for names in processes
        for other in processes
        if not names.isdisjoint(other)
        for name in other - names
    }
    text = f"Some processes have no timing of {quoted_list(natural_order(missing))}, which may have failed there."
    return [Note("missing_data", text)] if missing else []


def _check_unpooled(logs: Sequence[Log], fields: Mapping[str, Mapping[str, str]], study: _Study) -> None:
    """Refuse to pool processes that differ in a setting, however few they are. `fields` has those of each source."""
    mixed = {}
    for setting in study.settings:
        values = defaultdict(set)
        for log in logs:
            if setting in log.labels and not (setting == FILE and fields[log.source]):
                given = fields[log.source].get("algorithm", "")
                columns = (log.columns["algorithm"], log.columns["problem"], log.labels[setting])
                for algorithm, problem, value in zip(*map(np.asarray, columns), strict=True):
                    values[given, algorithm, problem].add(str(value))
        if any(len(each) > 1 for each in values.values()):
            mixed[setting] = first_values(natural_order(set().union(*values.values())), width=60)
    if mixed:
        raise ReportgenError(
            f"Processes that would count as repeated runs differ in {quoted_list(mixed)}, and would be pooled unseen.",
            f"To compare them, add {shell_option('algorithm', *_algorithm_with(mixed, logs[0]))}. Or choose with "
            "--where. If they are repetitions all the same, add --ignore for each.",
            suggestions=[{"algorithm": ",".join(_algorithm_with(mixed, logs[0]))}, {"ignore": tuple(mixed)}],
            candidates=mixed,
        )


def _algorithm_with(settings: Collection[str], log: Log) -> list[str]:
    own = [log.roles.get("algorithm", FILE), *(each.name for each in log.other_columns if each.role == "algorithm")]
    return [*(heading for heading in own if heading != FILE), *settings]


def _platform_notes(logs: Sequence[Log]) -> list[Note]:
    """What was not pooled can still be confounded with the algorithm."""
    platforms = natural_order(name for log in logs if PLATFORM in log.labels for name in log.labels[PLATFORM].unique())
    text = f"The timings come from {first_few(platforms)}, so a difference may be that of the machines."
    return [Note("machines", text)] if len(platforms) > 1 else []
