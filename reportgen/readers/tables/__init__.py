"""Tables of runs: text, workbooks, Parquet, JSON and data frames, long or wide."""

from reportgen.readers.base import Reader
from reportgen.readers.tables.described import read_described_tables
from reportgen.readers.tables.files.types import file_type
from reportgen.readers.tables.lookup import read_lookup, read_optima
from reportgen.readers.tables.roles import OPTIONS
from reportgen.readers.tables.single import read_frame

__all__ = ["READER", "read_frame", "read_lookup", "read_optima"]

# It claims whatever could be a table. Whether that holds runs shows only on reading it.
READER = Reader(
    name="table",
    claims=lambda file: file_type(file.source, file.head) is not None,
    read=read_described_tables,
    options=frozenset([*OPTIONS.split(), "ok", "ignore", "columns", "wide", "rows", "efforts"]),
)
