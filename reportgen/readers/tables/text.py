"""Bytes as text."""

from charset_normalizer import from_bytes

from reportgen.errors import ReportgenError
from reportgen.readers.log import Source


def decoded(source: Source) -> str:
    """The file's text, without a byte-order mark."""
    match = from_bytes(source.path.read_bytes(), cp_isolation=["utf_8", "utf_16", "cp1252"]).best()
    if match is None:
        raise ReportgenError("This is not text in UTF-8, UTF-16 or Windows-1252.", "Save it as UTF-8.", source.shown)
    return str(match)
