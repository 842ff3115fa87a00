"""Bytes as text."""

from collections.abc import Iterator
from io import TextIOWrapper

import numpy as np
from charset_normalizer import CharsetMatch, from_bytes

from reportgen.errors import ReportgenError
from reportgen.readers.base import Source

SAMPLE = 1 << 24
BLOCK = 1 << 22
NOT_TEXT = ("This is not text in UTF-8, UTF-16 or Windows-1252.", "Save it as UTF-8.")


def _match(data: bytes, source: Source) -> CharsetMatch:
    # Tables are mostly digits and signs, which the library scores as noise: so its threshold is lifted, and
    # Windows-1252, which fits almost any bytes, comes last.
    matches = from_bytes(data, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=100)
    match = min(matches, key=lambda each: each.encoding == "cp1252", default=None)
    if match is None:
        raise ReportgenError(*NOT_TEXT, source.shown)
    return match


def file_text(source: Source) -> str:
    """The file's text, without a byte-order mark."""
    with source.open() as file:
        data = file.read()
    return data.decode() if data.isascii() else str(_match(data, source))


def encoding(source: Source) -> str:
    """The encoding of a file that may be too large to hold, judged by its start."""
    with source.open() as file:
        data = file.read(min(SAMPLE, source.size))
    if data.isascii():
        return "utf_8"
    # A sample must not end within a character.
    return _match(data.rstrip(bytes(range(128, 256))) if len(data) == SAMPLE else data, source).encoding


def count_quotes(text: str) -> int:
    """The same as `text.count('"')`, which takes five times as long on a large block."""
    return int(np.count_nonzero(np.frombuffer(text.encode(), np.uint8) == ord('"'))) if '"' in text else 0


def pieces(source: Source, codec: str) -> Iterator[str]:
    """The text in pieces that end with a record."""
    try:
        with TextIOWrapper(source.open(), codec) as file:
            size = min(BLOCK, source.size + 1)  # Room for a whole block is slow to set aside.
            while block := file.read(size):
                lines = [block, file.readline()]
                quotes = sum(map(count_quotes, lines))
                while quotes % 2 and len(lines) < 1000 and (line := file.readline()):
                    lines.append(line)
                    quotes += line.count('"')
                yield "".join(lines).replace("\ufeff", "")
    except UnicodeError:
        raise ReportgenError(*NOT_TEXT, source.shown) from None
