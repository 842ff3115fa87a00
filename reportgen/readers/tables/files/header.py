"""Find the header among a table's first rows, and drop the rows below it that hold no record."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import takewhile

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from reportgen.readers.tables.cells import is_number, is_word
from reportgen.readers.tables.dialects import KNOWN
from reportgen.readers.tables.table import Batch, NotRuns, Table, check_width, no_rows
from reportgen.readers.vocabulary.columns import key
from reportgen.settings import Settings, as_number

_BLANKS = pc.TrimOptions(" \t\u00a0")
Row = Sequence[str]


@dataclass(frozen=True)
class Layout:
    """The column names, the index of the first row of data, and whether the file or `--columns` gave the names."""

    names: tuple[str, ...]
    first: int
    headed: bool


def _filled_cells(row: Row) -> list[str]:
    return [cell for cell in row if cell]


def _reach(row: Row) -> int:
    place = len(row)
    while place and not row[place - 1]:
        place -= 1
    return place


def _names_columns(row: Row, below: Sequence[Row]) -> bool:
    """Whether `row` has words where the rows below have numbers, or numbers its columns."""
    numeric = [cell for cell, *rest in zip(row[:50], *below[:3], strict=False) if cell and any(map(is_number, rest))]
    if 2 * sum(map(is_word, numeric)) > len(numeric) or not any(map(is_number, row)):
        return True
    if key(row[0]) in KNOWN:
        return not below or (key(below[0][0]) not in KNOWN and all(row[0] != other[0] for other in below))
    cells = _filled_cells(row[1:] if is_word(row[0]) else row)
    counts = any(cells == [str(first + place) for place in range(len(cells))] for first in (0, 1))
    if not row[0]:
        return counts or all(other[0] for other in below)
    if not counts or len(cells) >= 5:
        return counts and any("." in cell for other in below[:3] for cell in other[1:])
    # pandas numbers unnamed columns from 0. So few could be data, unless all below are fractions that begin far from 0.
    if row[0] != "0" or len(below) < 5 or not all("." in cell for other in below for cell in other):
        return False
    first = np.array([as_number(other[0]) for other in below], float)
    return len(cells) > 2 or bool((first[1:] <= first[:-1]).all() and first[0] > first[-1] >= 0)


def _header_of_known_names(rows: Sequence[Row], width: int, reach: int) -> int | None:
    """The row above the first full row of numbers that has most known column names, if any has two."""

    def is_full_of_data(row: Row) -> bool:
        is_full = len(row) == width and 3 * len(_filled_cells(row)) > 2 * reach
        return is_full and any(map(is_number, row[: 50 if reach > 2 else 1]))

    above_data = list(takewhile(lambda row: not is_full_of_data(row), rows))
    known = [len({key(cell) for cell in row[:200]} & KNOWN) for row in above_data]
    headers = [place for place, row in enumerate(above_data) if known[place] > 1 and not any(map(is_number, row))]
    return max(headers, key=lambda place: known[place], default=None)


def _is_title(row: Row, below: Row, width: int, reach: int) -> bool:
    filled = _filled_cells(row)
    has_words_below = len(_filled_cells(below)) > 1 and not any(map(is_number, below))
    if len(row) == width == 2 and not row[0] and not has_words_below:
        return False  # One column beside an index without a heading.
    is_sparse = len(filled) < min(reach, 2) or 2 * len(filled) < _reach(below) or filled[0].endswith(":")
    is_set_apart = len(row) != width and (filled[0].startswith("#") or has_words_below)
    return is_word(filled[0]) and (is_sparse or is_set_apart)


def layout(rows: Sequence[Row], settings: Settings, shown: str) -> Layout:
    """`rows` are the first rows that are not blank, with their cells trimmed."""
    check_width(max(map(len, rows), default=0), shown)
    if not rows:
        raise no_rows(shown)
    # The usual number of cells in a row, and the last column that such rows fill.
    width = Counter(map(len, reversed(rows))).most_common(1)[0][0]
    usual = [row for row in rows if len(row) == width]
    reach = width if any(usual[-1][-1:]) else max(map(_reach, usual))
    header = _header_of_known_names(rows, width, reach)
    if header is not None:
        return Layout(tuple(rows[header]), header + 1, True)

    first = 0
    while first + 1 < len(rows) and _is_title(rows[first], rows[first + 1], width, reach):
        first += 1
    only_words = settings.columns and not any(is_number(cell) for row in rows for cell in row)
    if not only_words and _names_columns(rows[first], rows[first + 1 :]):
        return Layout(tuple(rows[first]), first + 1, True)
    return Layout(tuple(str(place + 1) for place in range(max(reach, 1))), first, False)


def has_numbers(table: Table) -> bool:
    """Whether some column of the first rows is mostly numbers, which prose and markup are not."""
    return any(
        sum(map(is_number, column)) > sum(map(is_word, column)) for column in zip(*table.start[:10], strict=False)
    )


def rename_columns(table: Table, names: tuple[str, ...]) -> Table:
    """`--columns` names the columns of a table that has no header, or one that is not understood."""
    if not names or (table.headed and len({key(name) for name in table.header} & KNOWN) > 1):
        return table
    if len(names) == len(table.header):
        return replace(table, header=names, headed=True)
    if table.headed:
        return table
    problem = f"--columns gives {len(names)} names, but the table has {len(table.header)} columns."
    error = table.error(problem, "Name each column, or skip the file with --exclude.")
    raise error if has_numbers(table) else NotRuns(*error.args)


@lru_cache(maxsize=64)
def _one_of(cells: tuple[str, ...]) -> pc.SetLookupOptions:
    return pc.SetLookupOptions(pa.array(cells, pa.string()))


def drop_rows_without_data(table: Table, above: Sequence[Row]) -> Table:
    """`table` without blank rows, and without the header and titles of `above` where joined files repeat them."""
    junk = [[*row, *[""] * (len(table.header) - len(row))] for row in [*above, []]]
    first_cells = _one_of(tuple(row[0] for row in junk))

    def keep(batch: Batch) -> np.ndarray:
        kept = np.ones(len(batch), bool)
        if pc.index_in(pc.utf8_trim(batch.cells[0], options=_BLANKS), options=first_cells).null_count == len(batch):
            return kept
        for row in junk:
            same = None
            for cell, column in zip(row, batch.cells, strict=False):
                equal = pc.equal(pc.utf8_trim(column, options=_BLANKS), pa.scalar(cell, pa.string()))
                equal = equal.to_numpy(zero_copy_only=False)
                same = equal if same is None else same & equal
                if not same.any():
                    break
            else:
                kept &= ~np.asarray(same)
        return kept

    return table.filter_rows(keep)
