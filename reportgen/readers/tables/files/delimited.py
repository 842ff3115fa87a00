"""Delimited and blank-separated text."""

import csv
import io
import re
from collections import Counter, deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, partial
from itertools import chain, compress, islice

import numpy as np
import pyarrow as pa
import pyarrow.csv

from reportgen.errors import ReportgenError
from reportgen.model.records import Note
from reportgen.readers.base import Source
from reportgen.readers.decoding import count_quotes, encoding, pieces
from reportgen.readers.tables.cells import is_number, is_word
from reportgen.readers.tables.files.header import drop_rows_without_data, layout
from reportgen.readers.tables.table import HEAD, LARGEST_KEPT, MOST_COLUMNS, Batch, Table, check_width, truncation
from reportgen.readers.vocabulary.outcomes import TRUTHS, outcome_of_word
from reportgen.settings import Settings
from reportgen.text.lists import count_of

DELIMITERS = ("\t", ";", ",", "|", " ")
_COMMENT = re.compile(r"^(?:(?:[#%]|//) .*|[|+: ]*[-=]{3}[-=|+: ]*$)", re.MULTILINE)  # Or a rule across the table.
_USUAL_OUTCOMES = ("ok", "solved", "unsolved", "success", "found", "optimal", "failed", "timeout", "memout")
_SMALL = 1 << 13
_LINE = re.compile(r"^.*\S.*$", re.MULTILINE)
_QUOTED_LINE = re.compile(r'(?:[^"\n]|"[^"]*+")*+$', re.MULTILINE)


def _holds(text: str, signs: str) -> bool:
    """The same as `signs in text`. A search for one character is many times quicker, and mostly settles it."""
    return signs[0] in text and signs[-1] in text and signs in text


def _single_blanks(text: str) -> str:
    text = text.replace("\t", " ")
    text = re.sub("  +", " ", text) if "  " in text else text
    return text.replace(" \n", "\n").replace("\n ", "\n").strip(" ")


def _split(line: str, delimiter: str) -> list[str]:
    if '"' in line:
        with suppress(csv.Error):
            spaced = _single_blanks(line) if delimiter == " " else line
            return [cell.strip() for cell in next(csv.reader([spaced], delimiter=delimiter, skipinitialspace=True))]
    if delimiter == " ":
        return list(filter(None, line.replace("\t", " ").split(" "))) or [""]
    return list(map(str.strip, line.split(delimiter)))


def _delimiter(lines: list[str], width: int) -> str:
    """The sign that splits most lines evenly, and into numbers. `width` is the number of columns, if known."""

    def fit_of(delimiter: str) -> tuple[bool, float]:
        rows = [_split(line, delimiter) for line in lines[-20:]]
        usual, count = Counter(map(len, rows)).most_common(1)[0]
        cells = [cell for row in rows[-4:] for cell in row[:50] if cell]
        # Evenness counts most; numbers settle ties, as between the semicolons and decimal commas of "1,5;2,5".
        share = sum(map(is_number, cells)) / max(len(cells), 1)
        # Blanks within a cell can split rows evenly too, but not the header.
        heads = any(len(_split(line, delimiter)) == usual for line in headers)
        return usual == width or (usual > 1 and width != 1), count / len(rows) + share + heads

    text = "".join(lines)
    present = [delimiter for delimiter in DELIMITERS if delimiter in text]
    if len(present) == 1 and width != 1 and present[0] in lines[-1]:
        return present[0]
    headers = [line for line in lines[:5] if not re.search(r"(?<![\w.])\d", line)]
    return max([*present, "\x1f"], key=fit_of)


@dataclass(frozen=True, kw_only=True)
class _Parser:
    shown: str
    delimiter: str
    width: int
    above: list[list[str]]
    example: list[str]

    def records(self, text: str, first_line: Callable[[], int]) -> Iterator[tuple[int, list[str]]]:
        """Each record with the number of lines above it in `text`."""
        reader = csv.reader(io.StringIO(text), delimiter=self.delimiter, skipinitialspace=True, strict=True)
        start = 0
        try:
            for row in reader:
                if len(row) == self.width:
                    yield start, row
                elif (cells := [cell.strip() for cell in row]) not in self.above and any(cells):
                    if len(row) > self.width and not any(cells[self.width :]):
                        yield start, row[: self.width]
                    elif not cells[0].startswith("#"):
                        problem = f"This line has {count_of(len(row), 'cell')}, but the table has {self.width} columns."
                        remedy = "Correct or remove it; a cell that holds the separator needs quotes."
                        raise ReportgenError(problem, remedy, self.shown, first_line() + start)
                start = reader.line_num
        except csv.Error:
            problem = "A quotation mark is not closed where its cell ends, or a cell is too long."
            raise ReportgenError(problem, "Correct or remove the line.", self.shown, first_line() + start) from None

    def batch(self, text: str, first_line: Callable[[], int]) -> Batch:
        """`first_line` finds the line of the file at which `text` begins, which only errors need."""
        text = _single_blanks(text) if self.delimiter == " " else text
        if any(_holds(text, signs) for signs in ("#", "%", "/", "---", "===")) and _COMMENT.search(text):
            text = self._without_comments(text)
        if self.width == 1:  # An empty cell is quoted there, to tell it from a blank line.
            text = re.sub('^""$', "NA", text, flags=re.MULTILINE)
        if not (cells := self._by_arrow(text)):
            rows = [row for _, row in self.records(text, first_line)]
            by_column = pa.array(list(chain.from_iterable(zip(*rows, strict=True))), pa.string())
            cells = [by_column.slice(place * len(rows), len(rows)) for place in range(self.width)]
        return Batch(cells, lambda: first_line() + np.array([above for above, _ in self.records(text, first_line)]))

    def _without_comments(self, text: str) -> str:
        """A line within quotes is no comment, and nor is a record whose name merely begins like one, as "# 1" does."""
        sign = re.escape(self.delimiter)

        @cache
        def is_name(cell: str) -> bool:
            # The same name without its mark shows that this record has been commented out.
            unmarked = re.escape(cell.partition(" ")[2].strip())
            return not re.search(rf'^"?{unmarked}"?{sign}', text, re.MULTILINE)

        def replacement(match: re.Match[str]) -> str:
            if match[0].startswith('"'):
                return match[0]
            cells = _split(match[0], self.delimiter)
            numeric = [cell for cell, model in zip(cells, self.example, strict=False) if is_number(model)]
            fits = len(cells) == self.width and any(map(is_number, numeric)) and is_word(self.example[0])
            return match[0] if fits and is_name(cells[0]) else ""

        return re.sub(rf'(?<![^\n{sign}])"(?:[^"]|"")*+"|{_COMMENT.pattern}', replacement, text, flags=re.MULTILINE)

    def _by_arrow(self, text: str) -> list[pa.Array]:
        """The columns of a long and regular text. A call of Arrow has a fixed cost, which short ones never repay."""
        # Arrow reads an unclosed quote to the end of the text, and keeps the quotes of a cell after a blank.
        if len(text) < _SMALL or count_quotes(text) % 2 or (self.delimiter != " " and _holds(text, ' "')):
            return []
        names, data = [str(place) for place in range(self.width)], text.encode()
        try:
            parsed = pyarrow.csv.read_csv(
                pa.py_buffer(data),
                pyarrow.csv.ReadOptions(column_names=names, use_threads=False, block_size=len(data) + 1),
                pyarrow.csv.ParseOptions(delimiter=self.delimiter, newlines_in_values=True),
                pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string()), check_utf8=False),
            )
        except pa.ArrowInvalid:
            return []
        return [column.chunk(0) if column.num_chunks == 1 else column.combine_chunks() for column in parsed]

    def is_cut(self, text: str) -> bool:
        """Whether the last line, which has no line end, stops short of a record."""
        before, _, last = text.rpartition("\n")
        cells, previous = _split(last, self.delimiter), _split(before.rstrip().rpartition("\n")[2], self.delimiter)
        if not any(cells) or last.startswith("#") or last.count('"') % 2:
            return bool(last.count('"') % 2 and text.count('"') % 2)
        if len(cells) != self.width or len(previous) != self.width:
            return len(cells) < self.width
        end = cells[-1].lower()
        if is_word(previous[-1]) and (previous[-1].lower() in TRUTHS or outcome_of_word(previous[-1]) is not None):
            is_whole = end in TRUTHS or outcome_of_word(end) is not None or f"{end}\n" in before.lower()
            return not is_whole and any(word.startswith(end) for word in (*TRUTHS, *_USUAL_OUTCOMES))
        broken = is_word(end) or (end == "-" and "-\n" not in before)
        return is_number(previous[-1]) and broken and (is_number(end + "0") or "infinity".startswith(end))

    def is_short(self, text: str) -> bool:
        """Whether the last number may have lost digits, which nothing can prove."""
        *before, last = [_split(line, self.delimiter)[-1] for line in text.rsplit("\n", 11)[-11:]]
        return len(before) == 10 and is_number(last) and all(len(cell) > len(last) + 2 for cell in before)


def _records(text: str) -> Iterator[re.Match[str]]:
    """The lines that are not blank. One whose quoted cell holds line breaks counts as one."""
    if '"' not in text:
        yield from _LINE.finditer(text)
        return
    end = 0
    while match := _LINE.search(text, end):
        if match[0].count('"') % 2 and not _COMMENT.match(match[0]):
            match = _QUOTED_LINE.match(text, match.start()) or match
        yield match
        end = match.end()


def _head(text: str, source: Source, settings: Settings) -> tuple[str, list[re.Match[str]], list[list[str]], str]:
    """The delimiter, the places and cells of the first rows, and the comment just above them."""
    head: list[re.Match[str]] = []
    comment, delimiter = "", ""
    for match in _records(text):
        if _COMMENT.match(match[0]):
            comment = comment if head else match[0][2:].strip()
        elif not head and (stated := re.fullmatch(r'"?sep=([\t;,|])"?\s*', match[0])):
            delimiter = stated[1]
        elif len(head) < HEAD:
            if len(match[0]) >= MOST_COLUMNS:
                check_width(max(match[0].count(sign) for sign in DELIMITERS[:3]) + 1, source.shown)
            head.append(match)
        else:
            break
    lines = [match[0].replace("\n", " ") for match in head]
    delimiter = delimiter or (_delimiter(lines, len(settings.columns)) if lines else ",")
    rows = [_split(line, delimiter) for line in lines]
    return delimiter, list(compress(head, map(any, rows))), list(filter(any, rows)), comment


def _fit_header(names: Sequence[str], body: list[list[str]], delimiter: str, quoted: bool) -> tuple[str, ...]:
    """The header with as many cells as the rows have, where the difference has a known cause."""
    width, names = len(body[0]) if body else len(names), list(names)
    if delimiter == " " and len(names) > width:
        names = re.split(r" (?![(\[])", " ".join(names))  # A unit belongs to the name before it.
    elif len(names) == width - 1 and body[0][-1]:
        numbered = all(len(row) == width and row[0].isdigit() and is_word(row[1]) for row in body[:-1] or body)
        if numbered or (quoted and delimiter in " \t"):
            names = ["", *names]  # R and pandas write row names without a heading.
    while len(names) > width and not names[-1]:
        names.pop()
    return tuple(names)


def _ends_line(source: Source) -> bool:
    with source.path.open("rb", buffering=0) as file:
        file.seek(max(file.seek(0, io.SEEK_END) - 2, 0))
        return bool(set(file.read()) & set(b"\r\n"))


def delimited_table(source: Source, settings: Settings) -> Table:
    codec = encoding(source)
    blocks = pieces(source, codec)
    start, following = next(blocks, ""), next(blocks, "")
    delimiter, places, rows, comment = _head(start, source, settings)
    shape = layout(rows, settings, source.shown)
    names, headed, above, body = shape.names, shape.headed, rows[: shape.first], rows[shape.first :]
    if headed:
        names = _fit_header(names, body, delimiter, places[shape.first - 1][0].startswith('"'))
    elif comment and len(named := _split(comment, delimiter)) == len(names) and all(map(is_word, named)):
        names, headed = tuple(named), True  # As numpy.savetxt writes a header.
    parser = _Parser(
        shown=source.shown, delimiter=delimiter, width=len(names), above=above, example=body[0] if body else [""]
    )
    offset = (places[shape.first - 1].end() if shape.first else places[0].start()) if body else len(start)

    is_ended = (not following and start.endswith("\n")) or _ends_line(source)
    last = "" if is_ended else deque(chain([following or start[offset:]], blocks), maxlen=1)[0]
    cut, notes = not is_ended and parser.is_cut(last), []
    if cut:
        notes.append(truncation(source.name))
    elif not is_ended and parser.is_short(last):
        text = f"{source.name} ends without a line break, in an unusually short number, which is read as it stands."
        notes.append(Note("truncated", text))

    def first_line(piece: int) -> int:
        above = islice(pieces(source, codec), piece) if piece else [start[:offset]]
        return 1 + sum(text.count("\n") for text in above)

    def batches() -> Iterator[Batch]:
        texts = chain([start[offset:]], islice(pieces(source, codec), 1, None) if following else [])
        for piece, text in enumerate(texts):
            whole = text.rpartition("\n")[0] + "\n" if cut and not text.endswith("\n") else text
            yield parser.batch(whole, partial(first_line, piece))

    table = drop_rows_without_data(
        Table(
            source.shown,
            header=names,
            batches=batches,
            start=body,
            headed=headed,
            notes=tuple(notes),
            delimiter=delimiter,
        ),
        above,
    )
    return table.with_batches_kept() if not following or source.path.stat().st_size <= LARGEST_KEPT else table
