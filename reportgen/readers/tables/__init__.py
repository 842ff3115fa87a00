"""Tables of runs: text, workbooks, Parquet, JSON and data frames, long or wide."""

from pathlib import Path

import pandas as pd

from reportgen.readers.base import Log, Source
from reportgen.readers.tables.files import containers
from reportgen.readers.tables.files.types import WORKBOOKS, file_type, single_table
from reportgen.readers.tables.long import long_log
from reportgen.readers.tables.lookup import read_lookup
from reportgen.readers.tables.table import NotRuns
from reportgen.readers.tables.wide import lengthened
from reportgen.readers.tables.workbook import workbook_logs
from reportgen.settings import Settings

__all__ = ["NAME", "NotRuns", "detect", "read", "read_frame", "read_lookup"]

NAME = "table"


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
