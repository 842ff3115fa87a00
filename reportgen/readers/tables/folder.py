"""The tables of all inputs, read together."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from reportgen.errors import ReportgenError
from reportgen.readers import tables
from reportgen.readers.base import Contents, Log, Passed, Request, Source
from reportgen.readers.discovery.naming import renamed
from reportgen.readers.discovery.sources import File
from reportgen.readers.phrases import stem
from reportgen.readers.tables.table import NotRuns
from reportgen.settings import Settings

_SUMMARY = re.compile(r"(?<![a-z])(summary|means?|medians?|averages?|avg|aggregated?|stats)(?![a-z])", re.IGNORECASE)


def read_tables(files: Sequence[File], request: Request) -> Contents:
    logs, passed, sources = [], [], {file.source.name: file.source for file in files}
    for source in sources.values():
        try:
            logs += _table_logs(source, request.settings)
        except NotRuns as error:
            if source.alone:
                raise
            passed.append(Passed(source.name, "no table of runs", error, source.path.stat().st_size))

    def is_summary(log: Log) -> bool:
        if run := sources[log.source].fields.get("run"):
            return bool(_SUMMARY.fullmatch(run))
        return not log.named_runs and bool(_SUMMARY.search(stem(log.source))) and log.names("run") == ["1"]

    suspects = [log for log in logs if not sources[log.source].alone and is_summary(log)]
    names = {log.source for log in suspects}
    others = {name for log in logs if names and log.source not in names for name in log.names("algorithm")}
    summaries = {log.source for log in suspects if others.issuperset(log.names("algorithm"))}
    logs = [log for log in logs if log.source not in summaries]
    passed += [Passed(name, "a summary of the runs") for name in summaries]
    return Contents(logs, {log.source: log.format for log in logs}, passed)


def _table_logs(source: Source, settings: Settings) -> list[Log]:
    """A name from outside must not overwrite the algorithms that columns or sheets tell apart: it is added later."""
    if "algorithm" not in source.fields:
        return tables.read(source, settings)
    unnamed = replace(source, fields={key: text for key, text in source.fields.items() if key != "algorithm"})
    if source.alone and not settings.pattern and len(logs := tables.read(unnamed, settings)) == 1:
        name = source.fields["algorithm"]
        return logs if "algorithm" in logs[0].roles else [renamed(logs[0], "algorithm", lambda old: name)]
    try:
        logs = tables.read(source, settings)
    except ReportgenError:
        with suppress(ReportgenError):
            if "algorithm" in (logs := tables.read(unnamed, settings))[0].roles:
                return logs
        raise
    sheets_share_problems = len(logs) > 1 and set(logs[0].rows["problem"]) & set(logs[1].rows["problem"])
    return tables.read(unnamed, settings) if "algorithm" in logs[0].roles or sheets_share_problems else logs
