"""The logs of one file or data frame."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import pandas as pd

from reportgen.errors import ReportgenError
from reportgen.readers.base import Log, Request, Source
from reportgen.readers.discovery.naming import rename_role
from reportgen.readers.tables.files import containers
from reportgen.readers.tables.files.types import WORKBOOKS, file_type, single_table
from reportgen.readers.tables.long.log import long_log
from reportgen.readers.tables.prepare import long_table
from reportgen.readers.tables.table import Table
from reportgen.readers.tables.workbook import workbook_logs

ReadFile = Callable[[Source, Request], list[Log]]


def read_frame(frame: pd.DataFrame, request: Request) -> list[Log]:
    source = Source(Path(), "DataFrame", "DataFrame", alone=True)
    return [long_log(*long_table(containers.frame_table(frame), source, request), source, request)]


def read_file(source: Source, request: Request) -> list[Log]:
    kind = file_type(source)
    if kind in WORKBOOKS:
        return workbook_logs(source, request, kind == "excel")
    return [long_log(*long_table(_table(source, request, kind), source, request), source, request)]


def _table(source: Source, request: Request, kind: str | None) -> Table:
    """A file's table is kept for the report's other metrics, unless the metric chose the records of a JSON document."""
    key = ("table", source.path, source.name, request.settings.columns)
    table: Table = request.parsed.get(key) or single_table(source, request.settings, kind)
    if request.other_metrics and table.unit != "record":
        request.parsed[key] = table
    return table


def read_named_file(source: Source, request: Request, read: ReadFile) -> list[Log]:
    """A name from outside must not overwrite the algorithms that columns or sheets tell apart: it is added later."""
    if "algorithm" not in source.fields:
        return read(source, request)
    unnamed = replace(source, fields={key: text for key, text in source.fields.items() if key != "algorithm"})
    if source.alone and not request.settings.pattern and len(logs := read(unnamed, request)) == 1:
        name = source.fields["algorithm"]
        return logs if "algorithm" in logs[0].roles else [rename_role(logs[0], "algorithm", lambda old: name)]
    try:
        logs = read(source, request)
    except ReportgenError:
        with suppress(ReportgenError):
            if "algorithm" in (logs := read(unnamed, request))[0].roles:
                return logs
        raise
    sheets_share_problems = len(logs) > 1 and set(logs[0].rows["problem"]) & set(logs[1].rows["problem"])
    return read(unnamed, request) if "algorithm" in logs[0].roles or sheets_share_problems else logs
