"""Tables of runs: text, workbooks, Parquet, JSON and data frames, long or wide."""

from pathlib import Path

import pandas as pd

from reportgen.readers.base import Log, Reader, Source
from reportgen.readers.tables.files import containers
from reportgen.readers.tables.files.types import WORKBOOKS, file_type, single_table
from reportgen.readers.tables.folder import read_tables
from reportgen.readers.tables.long import long_log
from reportgen.readers.tables.lookup import read_lookup
from reportgen.readers.tables.table import NotRuns
from reportgen.readers.tables.wide import lengthened
from reportgen.readers.tables.workbook import workbook_logs
from reportgen.settings import Settings

__all__ = ["READER", "NotRuns", "detect", "read", "read_frame", "read_lookup"]

_OPTIONS = "algorithm problem run effort value solved status ok violation dimension group parameter ignore"
_OPTIONS += " columns wide rows efforts"

READER = Reader(
    name="table", claims=lambda file: detect(file.source), read=read_tables, options=frozenset(_OPTIONS.split())
)


def detect(source: Source) -> bool:
    """Whether the file could be a table. Whether it holds runs shows only on reading it."""
    return file_type(source) is not None


def read(source: Source, settings: Settings) -> list[Log]:
    kind = file_type(source)
    if kind in WORKBOOKS:
        return workbook_logs(source, settings, kind == "excel")
    return [long_log(*lengthened(single_table(source, settings, kind), settings, source.fields), source, settings)]


def read_frame(frame: pd.DataFrame, settings: Settings) -> list[Log]:
    source = Source(Path(), "DataFrame", "DataFrame", alone=True)
    return [long_log(*lengthened(containers.frame_table(frame), settings, {}), source, settings)]
