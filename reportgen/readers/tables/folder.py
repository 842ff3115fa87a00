"""The tables of all inputs, read together."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

from reportgen.errors import ReportgenError
from reportgen.readers.base import Contents, Log, OtherMetrics, Passed, Request, Source
from reportgen.readers.discovery.sources import File
from reportgen.readers.phrases import first_values, stem
from reportgen.readers.tables.dialects import DIALECTS
from reportgen.readers.tables.single import ReadFile, read_file, read_named_file
from reportgen.readers.tables.table import Deselected, NotRuns
from reportgen.readers.tables.vacant import lost_runs
from reportgen.readers.vocabulary.columns import key

_SUMMARY = re.compile(r"(?<![a-z])(summary|means?|medians?|averages?|avg|aggregated?|stats)(?![a-z])", re.IGNORECASE)


def read_tables(
    files: Sequence[File], request: Request, read: ReadFile = read_file, described: Collection[str] = ()
) -> Contents:
    """`read` makes the logs of one file. Runs like those of the `described` files are not looked for by their paths."""
    shared = frozenset.intersection(*(frozenset(file.source.name.split("/")[1:-1]) for file in files))
    sources = [replace(file.source, shared_folders=shared) for file in files]
    logs, refusals, of_other_metrics = _read_each(sources, request, read)
    if value := _shared_value(logs):
        request = replace(request, settings=replace(request.settings, value=(value,)))
        logs, refusals, of_other_metrics = _read_each(sources, request, read)
    if of_other_metrics and not logs:
        request.chosen_metric(request.metrics, files[0].source.shown)
    by_name = {source.name: source for source in sources}
    summaries = _summaries(logs, by_name)
    logs = [log for log in logs if log.source not in summaries]
    logs += lost_runs(files, [log for log in logs if log.source not in described], refusals, request.settings)
    used = {log.source: log.format for log in logs}
    passed = [Passed(name, "a summary of the runs") for name in summaries]
    if request.other_metrics and logs:
        used |= dict.fromkeys(of_other_metrics, logs[0].format)
    else:
        passed += [Passed(name, "about another metric") for name in of_other_metrics]
    for name, error in refusals.items():
        if name not in used:
            if by_name[name].alone and not isinstance(error, Deselected):
                raise error
            passed.append(Passed(name, error.cause, error, by_name[name].path.stat().st_size))
    return Contents(logs, used, passed)


def _read_each(
    sources: Sequence[Source], request: Request, read: ReadFile
) -> tuple[list[Log], dict[str, NotRuns], list[str]]:
    """The logs, the files that hold no runs, and those that hold only other metrics."""
    of_other_metrics = []
    logs: list[Log] = []
    refusals: dict[str, NotRuns] = {}
    for source in sources:
        try:
            logs += read_named_file(source, request, read)
        except OtherMetrics:
            of_other_metrics.append(source.name)
        except NotRuns as error:
            refusals[source.name] = error.with_traceback(None)
        except ReportgenError as error:
            if any("pattern" in suggestion for suggestion in error.suggestions):
                _show_paths(error, sources)
            raise
    return logs, refusals, of_other_metrics


def _show_paths(error: ReportgenError, sources: Sequence[Source]) -> None:
    """A pattern that suits one path is evident only if the others are laid out alike."""
    names = [source.name for source in sources]
    error.candidates["paths"] = first_values([*names[:2], names[len(names) // 2], names[-1]], width=90)
    error.supported &= len({(name.count("/"), name.count("_"), name.rpartition(".")[2]) for name in names}) == 1


def _shared_value(logs: Sequence[Log]) -> str | None:
    """Where a tool has several usual values and its files offer different ones, the first that all of them have."""
    if len({key(log.roles.get("value", "")) for log in logs}) < 2:
        return None
    offers = [{key(name) for name in (*log.roles.values(), *(each.name for each in log.other_columns))} for log in logs]
    usual = [name for each in DIALECTS if each.name == logs[0].format for name in each.roles.get("value", "").split()]
    return next((name for name in usual if all(name in offer for offer in offers)), None)


def _summaries(logs: Sequence[Log], sources: Mapping[str, Source]) -> set[str]:
    """The files of a folder that are named as summaries, and would pass for more runs of the others' algorithms."""

    def is_summary(log: Log) -> bool:
        if run := sources[log.source].fields.get("run"):
            return bool(_SUMMARY.fullmatch(run))
        return not log.named_runs and bool(_SUMMARY.search(stem(log.source))) and log.names("run") == ["1"]

    suspects = [log for log in logs if not sources[log.source].alone and is_summary(log)]
    names = {log.source for log in suspects}
    others = {name for log in logs if names and log.source not in names for name in log.names("algorithm")}
    return {log.source for log in suspects if others.issuperset(log.names("algorithm"))}
