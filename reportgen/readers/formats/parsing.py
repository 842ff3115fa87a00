"""Parse the numbers and the JSON that loggers write, and name the line where that fails."""

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np

from reportgen.errors import ReportgenError
from reportgen.model.records import Note
from reportgen.readers.base import Source
from reportgen.readers.decoding import file_text

MEND = "Mend the file, or leave it out with --exclude."


def lines_of(source: Source) -> list[str]:
    """The file's lines. The last is empty unless the file lacks its final line end."""
    text = file_text(source)
    return re.split(r"\r*\n|\r", text) if "\r" in text else text.split("\n")


def numbers(lines: Sequence[str], columns: Sequence[int], source: Source, delimiter: str | None = None) -> np.ndarray:
    """These columns of the lines that are not empty, as an array of rows. `lines` begins at the file's first."""

    def parse_lines(part: Sequence[str]) -> np.ndarray:
        if not any(map(str.strip, part)):
            return np.empty((0, len(columns)))
        quote = '"' if delimiter else None
        return np.loadtxt(part, usecols=columns, delimiter=delimiter, comments=None, quotechar=quote, ndmin=2)

    try:
        return parse_lines(lines)
    except ValueError:
        low, high = 0, len(lines)
    while high - low > 1:
        middle = (low + high) // 2
        try:
            parse_lines(lines[low:middle])
            low = middle
        except ValueError:
            high = middle
    raise damaged_line_error(lines[low], source, low + 1)


def damaged_line_error(text: str, source: Source, line: int) -> ReportgenError:
    return ReportgenError(f"This line is damaged: {text.strip()[:60]!r}.", MEND, source.shown, line)


def require(sound: np.ndarray, lines: Sequence[str], source: Source) -> None:
    """Refuse the first row of `numbers` that is not sound."""
    if not sound.all():
        line = [number for number, text in enumerate(lines) if text.strip()][sound.argmin()]
        raise damaged_line_error(lines[line], source, line + 1)


def cut_note(source: Source) -> Note:
    return Note("truncated", f"The last line of {source.name} is cut short, so that record was left out.")


def listed_under(text: str, key: str) -> list[str]:
    """A key's value or values in text that resembles YAML, but is not always valid as such."""
    entry = re.search(rf"(?m)^{key} *:(.*(?:\s*\n[ \t]*-.*)*)", text)
    items = re.split(r",|\n[ \t]*-", re.sub(" #.*", "", entry[1])) if entry else []
    return [bare for item in items if (bare := item.strip(" \t\r\n[]'\""))]


def json_of(text: str, source: Source) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        cause, line = getattr(error, "msg", "too deep or too long"), getattr(error, "lineno", None)
        raise ReportgenError(f"The JSON is damaged or cut short ({cause}).", MEND, source.shown, line) from None


@contextmanager
def laid_out_as(format: str, source: Source) -> Iterator[None]:
    """Report parsed JSON that lacks a key, or holds the wrong kind of thing, as the file's fault."""
    try:
        yield
    except (LookupError, TypeError, ValueError, AttributeError, OverflowError) as error:
        cause = f"the key {error} is missing" if isinstance(error, KeyError) else "an entry is of the wrong kind"
        raise ReportgenError(f"This is not laid out as {format} writes it: {cause}.", MEND, source.shown) from None
