"""Delimited and blank-separated text."""

import csv
import io
import re
from collections import Counter, deque
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache
from itertools import chain, islice

import numpy as np
import pyarrow as pa
import pyarrow.csv

from reportgen.errors import ReportgenError
from reportgen.model.records import Note
from reportgen.readers.log import Source
from reportgen.readers.tables.cells import TRUTHS, is_number, is_word
from reportgen.readers.tables.header import HEAD, layout, tidied
from reportgen.readers.tables.table import Batch, NotRuns, Table, check_width
from reportgen.readers.tables.text import NOT_TEXT, encoding
from reportgen.settings import Settings

BLOCK = 1 << 22
DELIMITERS = ("\t", ";", ",", "|", " ")
_COMMENT = re.compile(r"^(?:[#%]|//) .*", re.MULTILINE)
_LINE = re.compile(r"^.*\S.*$", re.MULTILINE)


def _blocks(source: Source, codec: str) -> Iterator[str]:
    """The text in pieces that end with a record."""
    try:
        with source.path.open(encoding=codec) as file:
            while block := file.read(BLOCK):
                lines = [block, file.readline()]
                quotes = sum(line.count('"') for line in lines)
                while quotes % 2 and len(lines) < 1000 and (line := file.readline()):
                    lines.append(line)
                    quotes += line.count('"')
                yield "".join(lines).replace("\ufeff", "")
    except UnicodeError:
        raise ReportgenError(*NOT_TEXT, source.shown) from None


def _single_blanks(text: str) -> str:
    text = re.sub("  +", " ", text.replace("\t", " "))
    return text.replace(" \n", "\n").replace("\n ", "\n").strip(" ")


def _split(line: str, delimiter: str) -> list[str]:
    line = _single_blanks(line) if delimiter == " " else line
    try:
        cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True)) if '"' in line else None
    except csv.Error:
        cells = None
    return [cell.strip() for cell in cells or line.split(delimiter)]


def _delimiter(lines: list[str], width: int) -> str:
    """The sign that splits most lines evenly, and into numbers. `width` is the number of columns, if known."""

    def merit(delimiter: str) -> tuple[bool, float]:
        rows = [_split(line, delimiter) for line in lines[-20:]]
        usual, count = Counter(map(len, rows)).most_common(1)[0]
        cells = [cell for row in rows[-4:] for cell in row[:50] if cell]
        # Evenness counts most; numbers settle ties, as between the semicolons and decimal commas of "1,5;2,5".
        share = sum(map(is_number, cells)) / max(len(cells), 1)
        return usual == width or (usual > 1 and width != 1), count / len(rows) + share

    text = "".join(lines)
    present = [delimiter for delimiter in DELIMITERS if delimiter in text]
    if len(present) == 1 and width != 1 and present[0] in lines[-1]:
        return present[0]
    return max([*present, "\x1f"], key=merit)


@dataclass(frozen=True)
class _Parser:
    shown: str
    delimiter: str
    width: int
    above: list[list[str]]

    def records(self, text: str, line: int) -> Iterator[tuple[int, list[str]]]:
        """Each record with its line, the first line of `text` being `line`."""
        reader = csv.reader(io.StringIO(text), delimiter=self.delimiter, skipinitialspace=True, strict=True)
        start = 0
        try:
            for row in reader:
                if len(row) == self.width:
                    yield line + start, row
                elif (cells := [cell.strip() for cell in row]) not in self.above and any(cells):
                    if len(row) > self.width and not any(cells[self.width :]):
                        yield line + start, row[: self.width]
                    elif not cells[0].startswith("#"):
                        problem = f"This line has {len(row)} cells, but the table has {self.width} columns."
                        remedy = "Correct or remove it; a cell that holds the separator needs quotes."
                        raise ReportgenError(problem, remedy, self.shown, line + start)
                start = reader.line_num
        except csv.Error:
            problem = "A quotation mark is not closed where its cell ends, or a cell is too long."
            raise ReportgenError(problem, "Correct or remove the line.", self.shown, line + start) from None

    def batch(self, text: str, line: int) -> Batch:
        text = _single_blanks(text) if self.delimiter == " " else text
        text = _COMMENT.sub("", text) if any(sign in text for sign in "#%/") else text
        names = [str(place) for place in range(self.width)]
        data = text.encode()
        try:
            # Arrow reads an unclosed quote to the end of the text, and keeps the quotes of a cell after a blank.
            if '"' in text and (text.count('"') % 2 or (self.delimiter != " " and ' "' in text)):
                raise pa.ArrowInvalid
            parsed = pyarrow.csv.read_csv(
                pa.py_buffer(data),
                pyarrow.csv.ReadOptions(column_names=names, use_threads=False, block_size=len(data) + 1),
                pyarrow.csv.ParseOptions(delimiter=self.delimiter, newlines_in_values=True),
                pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string()), check_utf8=False),
            )
            cells = [column.chunk(0) if column.num_chunks == 1 else column.combine_chunks() for column in parsed]
        except pa.ArrowInvalid:
            rows = [row for _, row in self.records(text, line)]
            cells = [pa.array([row[place] for row in rows], pa.string()) for place in range(self.width)]
        return Batch(cells, lambda: np.array([number for number, _ in self.records(text, line)]))

    def is_cut(self, text: str) -> bool:
        """Whether the last line, which has no line end, stops short of a record."""
        before, _, last = text.rpartition("\n")
        cells, previous = _split(last, self.delimiter), _split(before.rstrip().rpartition("\n")[2], self.delimiter)
        if not any(cells) or last.startswith("#") or last.count('"') % 2:
            return bool(last.count('"') % 2 and text.count('"') % 2)
        if len(cells) != self.width or len(previous) != self.width:
            return len(cells) < self.width
        end = cells[-1].lower()
        if previous[-1].lower() in TRUTHS and not is_number(previous[-1]):
            return end not in TRUTHS and any(word.startswith(end) for word in TRUTHS)
        return is_number(previous[-1]) and is_word(end) and (is_number(end + "0") or "infinity".startswith(end))


def delimited(source: Source, settings: Settings) -> Table:
    codec = encoding(source)
    blocks = _blocks(source, codec)
    start, following = next(blocks, ""), next(blocks, "")
    lines = (match for match in _LINE.finditer(start))
    comments, head = [], []
    for match in lines:
        if not _COMMENT.match(match[0]):
            head = [match, *islice((each for each in lines if not _COMMENT.match(each[0])), HEAD)]
            break
        comments.append(match[0][2:].lstrip("/"))
    if not head:
        raise NotRuns("It has no rows.", "Give a table with a row for each record.", source.shown)
    check_width(max(head[0][0].count(sign) for sign in DELIMITERS[:3]) + 1, source.shown)
    if stated := re.fullmatch(r'"?sep=([\t;,|])"?\s*', head[0][0]):
        head = head[1:] or head
    delimiter = stated[1] if stated else _delimiter([match[0] for match in head], len(settings.columns))
    split = [(match.start(), row) for match in head if any(row := _split(match[0], delimiter))]
    rows = [row for _, row in split]
    if rows and head[0][0].count('"') % 2 and len(head) > 1:
        # A header whose cells hold line breaks.
        whole = re.match(r'(?:[^"\n]|"[^"]{0,200}")*$', start[split[0][0] :], re.MULTILINE)
        if whole:
            split = split[:1] + [each for each in split if each[0] > split[0][0] + whole.end()]
            rows = [_split(whole[0].replace("\n", " "), delimiter)] + [row for _, row in split[1:]]
    found = layout(rows, settings, source.shown)
    names, headed, above = found.names, found.headed, rows[: found.first]
    body = rows[found.first :]
    if not headed and comments and len(named := _split(comments[-1].strip(), delimiter)) == len(names):
        names, headed = (tuple(named), True) if all(map(is_word, named)) else (names, False)
    if headed and delimiter == " " and body and len(body[0]) == len(names) + 1 and start[split[0][0]] == '"':
        names = ("", *names)  # R writes row names without a heading.
    while len(names) > 1 and not names[-1] and all(len(row) < len(names) for row in body):
        names = names[:-1]
    parser = _Parser(source.shown, delimiter, len(names), above)
    offset = split[found.first][0] if body else len(start)

    notes: tuple[Note, ...] = ()
    with source.path.open("rb") as file:
        file.seek(max(source.path.stat().st_size - 2, 0))
        closed = bool(set(file.read()) & set(b"\r\n"))
    cut = not closed and parser.is_cut(deque(chain([following or start[offset:]], blocks), maxlen=1)[0])
    if cut:
        notes = (Note("truncated", f"The last line of {source.name} is cut short, so that record is left out."),)

    def batches() -> Iterator[Batch]:
        line = start.count("\n", 0, offset) + 1
        for text in chain([start[offset:]], islice(_blocks(source, codec), 1, None) if following else []):
            yield parser.batch(text.rpartition("\n")[0] + "\n" if cut and not text.endswith("\n") else text, line)
            line += text.count("\n")

    table = tidied(Table(source.shown, names, batches, body, headed, notes=notes), above)
    return table if following else replace(table, batches=cache(lambda: list(table.batches())))
