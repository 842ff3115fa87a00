"""A file's type, by its content, and its table."""

import re
import zipfile

from reportgen.readers.log import Source
from reportgen.readers.tables import containers
from reportgen.readers.tables.delimited import delimited
from reportgen.readers.tables.table import NotRuns, Table
from reportgen.settings import Settings

_CONTROL = re.compile(rb"[\x00-\x08\x0e-\x19]")
_JSON = re.compile(rb'\s*(\{\s*["}]|\[\s*[\[{\]])')
_WORKBOOK_PARTS = {"xl/workbook.xml", "xl/workbook.bin", "content.xml"}


def file_type(source: Source) -> str | None:
    with source.path.open("rb") as file:
        start = file.read(1024)
    if start.startswith(b"PAR1"):
        return "parquet"
    if start.startswith(b"\xd0\xcf\x11\xe0"):
        return "workbook" if source.alone or ".xl" in source.name.lower() else None
    if start.startswith(b"PK\x03\x04"):
        try:
            with zipfile.ZipFile(source.path) as archive:
                return "workbook" if _WORKBOOK_PARTS & set(archive.namelist()) else None
        except (zipfile.BadZipFile, ValueError, NotImplementedError, OSError):
            return "workbook" if source.name.lower().endswith((".xlsx", ".xlsm", ".xlsb", ".ods")) else None
    start = start.lstrip(b"\xef\xbb\xbf\xff\xfe").replace(b"\0", b"")
    if len(_CONTROL.findall(start)) > len(start) / 100 or start.startswith((b"SQLite format", b"%PDF")):
        return None
    return "json" if _JSON.match(start) else None if start.lstrip().startswith((b"<?", b"<!", b"<svg")) else "text"


def single_table(source: Source, settings: Settings, kind: str | None) -> Table:
    """The table of a file that holds one; of a workbook, its first sheet."""
    if kind == "text":
        return delimited(source, settings)
    if kind == "json":
        return containers.json_table(source)
    if kind == "parquet":
        return containers.parquet(source)
    if kind == "workbook":
        for name, grid in containers.sheets(source).items():
            return containers.sheet_table(grid, name, source, settings)
    raise NotRuns("This is not a table.", "Save the runs as CSV, Excel, Parquet or JSON records.", source.shown)
