"""Tables of runs: text, workbooks, Parquet, JSON and data frames, long or wide."""

import re
from collections import Counter
from dataclasses import replace
from fnmatch import fnmatchcase
from pathlib import Path

import pandas as pd

from reportgen.errors import ReportgenError
from reportgen.model.records import Note
from reportgen.readers.log import Log, Source
from reportgen.readers.tables import containers
from reportgen.readers.tables.advice import check_unsummarised
from reportgen.readers.tables.files import file_type, single_table
from reportgen.readers.tables.header import renamed
from reportgen.readers.tables.long import long_log
from reportgen.readers.tables.lookup import read_lookup
from reportgen.readers.tables.roles import roles_of, selected
from reportgen.readers.tables.table import NotRuns, Table, listed
from reportgen.readers.tables.wide import melted
from reportgen.settings import Settings

__all__ = ["NAME", "NotRuns", "detect", "read", "read_frame", "read_lookup"]

NAME = "table"

_DEFAULT_SHEET = re.compile(r"(sheet|tabelle|feuil|hoja|foglio|planilha|blad|лист) ?\d*|results?|data|runs", re.I)


def detect(source: Source, settings: Settings) -> bool:
    """Whether the file could be a table. Whether it holds runs shows only on reading it."""
    return file_type(source) is not None


def read(source: Source, settings: Settings) -> list[Log]:
    kind = file_type(source)
    if kind == "workbook":
        return _workbook_logs(source, settings)
    return [_log(single_table(source, settings, kind), source, settings)]


def read_frame(frame: pd.DataFrame, settings: Settings) -> list[Log]:
    source = Source(Path(), "DataFrame", "DataFrame", alone=True)
    return [_log(containers.frame_table(frame), source, settings)]


def _log(table: Table, source: Source, settings: Settings, sheet: str = "") -> Log:
    """`sheet` is a name that stands for the algorithm or the problem, whichever the table lacks."""
    check_unsummarised(table)
    table = selected(renamed(table, settings.columns), settings, source.fields)
    if settings.wide:
        table, roles = melted(table, settings, source.fields)
    else:
        roles = roles_of(table, settings, source.fields)
    lacking = [role for role in ("algorithm", "problem") if role not in roles and role not in source.fields]
    if sheet and lacking:
        source = replace(source, fields={**source.fields, lacking[0]: sheet})
        note = Note("names", f"No column names the {lacking[0]}, so each sheet is one.")
        table = replace(table, notes=(*table.notes, note))
    return long_log(table, roles, source, settings)


def _workbook_logs(source: Source, settings: Settings) -> list[Log]:
    grids = {name: grid for name, grid in containers.sheets(source).items() if grid}
    wanted = [name for name in grids if not any(fnmatchcase(name, glob) for glob in settings.exclude)]
    logs: dict[str, Log] = {}
    refusals: dict[str, ReportgenError] = {}
    for name in wanted:
        try:
            table = containers.sheet_table(grids[name], name, source, settings)
            telling = len(grids) > 1 and (
                not _DEFAULT_SHEET.fullmatch(name) or all(map(_DEFAULT_SHEET.fullmatch, grids))
            )
            logs[name] = _log(table, source, settings, name.strip() if telling else "")
        except ReportgenError as error:
            refusals[name] = error
    odd = []
    if settings.wide and len(logs) > 2:
        # Sheets of test results and ranks are numbers too, but do not have the rows that the others share.
        shapes = {name: frozenset(log.rows["problem"].cat.categories) for name, log in logs.items()}
        usual, count = Counter(shapes.values()).most_common(1)[0]
        odd = [name for name in logs if count > len(logs) / 2 and not shapes[name] <= usual]
    damaged = [name for name, error in refusals.items() if not isinstance(error, NotRuns)]
    if odd or (damaged and logs):
        remedy = "Skip sheets that hold no runs: " + " ".join(f"--exclude '{name}'" for name in [*damaged, *odd][:12])
        if odd:
            raise ReportgenError(f"The sheets {listed(odd)} have other rows than the rest.", remedy, source.shown)
        first = refusals[damaged[0]]
        raise ReportgenError(first.problem, f"{first.remedy} {remedy}", first.file)
    if not logs:
        for name in damaged or refusals:
            raise refusals[name]
        raise NotRuns("No sheet is left that has rows.", "Check the workbook and --exclude.", source.shown)
    notes = [Note("passed_over", f"Sheets of {source.name} that hold no runs were passed over: {listed(refusals)}.")]
    return [replace(log, notes=(*log.notes, *notes)) if refusals else log for log in logs.values()]
