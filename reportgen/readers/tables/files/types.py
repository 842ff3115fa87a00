"""A file's type, by its content, and its table."""

import re
import zipfile

from reportgen.readers.base import Source
from reportgen.readers.discovery.archives import head_of
from reportgen.readers.tables.files import containers
from reportgen.readers.tables.files.delimited import delimited_table
from reportgen.readers.tables.files.json_records import json_table
from reportgen.readers.tables.table import NotRuns, Table
from reportgen.settings import Settings

_CONTROL = bytes([*range(0x09), *range(0x0E, 0x1A)])
_JSON = re.compile(rb'\s*(\{\s*["}]|\[\s*[\[{\]])')
_PARTS = {"xl/workbook.xml": "excel", "xl/workbook.bin": "excel", "content.xml": "opendocument"}
WORKBOOKS = ("excel", "opendocument")


def file_type(source: Source, head: bytes | None = None) -> str | None:
    """`head` holds the file's first bytes, if those are at hand."""
    start = (head_of(source.path) if head is None else head)[:1024]
    if start.startswith(b"PAR1"):
        return "parquet"
    if start.startswith(b"\xd0\xcf\x11\xe0"):
        return "excel" if source.alone or ".xl" in source.name.lower() else None
    if start.startswith(b"PK\x03\x04"):
        try:
            with zipfile.ZipFile(source.path) as archive:
                return next((_PARTS[name] for name in archive.namelist() if name in _PARTS), None)
        except (zipfile.BadZipFile, ValueError, NotImplementedError, OSError):
            return "excel" if source.name.lower().endswith((".xlsx", ".xlsm", ".xlsb", ".ods")) else None
    start = start.lstrip(b"\xef\xbb\xbf\xff\xfe").replace(b"\0", b"")
    controls = len(start) - len(start.translate(None, _CONTROL))
    if controls > len(start) / 100 or start.startswith((b"SQLite format", b"%PDF")):
        return None
    if _JSON.match(start):
        return "json"
    return None if start.lstrip().startswith((b"<?", b"<!", b"<svg")) else "text"


def single_table(source: Source, settings: Settings, kind: str | None) -> Table:
    """The table of a file that holds one; of a workbook, its first sheet."""
    if kind == "text":
        return delimited_table(source, settings)
    if kind == "json":
        return json_table(source, settings.main_value)
    if kind == "parquet":
        return containers.parquet(source)
    if kind in WORKBOOKS:
        for name, grid in containers.sheets(source, kind == "excel").items():
            return containers.sheet_table(grid, name, source, settings)
    raise NotRuns("This is not a table.", "Save the runs as CSV, Excel, Parquet or JSON records.", source.shown)
