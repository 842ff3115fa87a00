"""Small side tables that give numbers for each problem."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from reportgen.errors import ReportgenError
from reportgen.readers.base import Source
from reportgen.readers.tables.files.types import file_type, single_table
from reportgen.readers.tables.long.known import holds_known_values
from reportgen.readers.tables.numbers import Columns, columns_of
from reportgen.readers.tables.table import Table
from reportgen.readers.vocabulary.columns import ROLE_OF, key
from reportgen.settings import Settings
from reportgen.text.lists import count_of


def side_table(path: Path) -> Table:
    source = Source(path, path.name, str(path), alone=True)
    try:
        return single_table(source, Settings(), file_type(source))
    except OSError as error:
        raise ReportgenError(f"Cannot read it ({error.strerror}).", "Check the path.", source.shown) from None


def side_columns(table: Table, names: Sequence[int], numbers: Sequence[int], wanted: str) -> Columns:
    """These columns of a side table. `wanted` says what the table should hold."""
    if any(note.kind == "truncated" for note in table.notes):
        raise table.error("The last line is cut short.", wanted)
    columns_of(table, names)  # Damaged lines have remedies of their own.
    try:
        return columns_of(table, names, numbers)
    except ReportgenError as error:
        remedy = f"Write plain numbers, with a decimal point and no thousands separator. {wanted}"
        raise ReportgenError(error.problem, remedy, error.file, error.line) from None


def read_lookup(path: Path, width: int) -> pd.DataFrame:
    """The `width` numbers that follow each problem's name. A row whose numbers are all empty is left out."""
    return _numbers_by_problem(side_table(path), width)


def read_optima(path: Path) -> pd.DataFrame:
    """Each problem's value, under the file's heading for it, and then any column of dimensions.

    A list of instances may have further columns, if the headings show which two are meant.
    """
    table = side_table(path)
    header = list(enumerate(table.header))
    names = [place for place, name in header if ROLE_OF.get(key(name)) == "problem" or key(name) == "name"]
    dimensions = []
    if len(header) == 2 and names == [1]:
        table = table.with_columns([1, 0])
    elif len(header) > 2:
        values = [place for place, _ in header if holds_known_values(table, place)]
        if len(names) > 1 or len(values) != 1 or (values == [0] and not names):
            remedy = "Head one column 'instance' and one 'bks' or 'optimum', or give only these two."
            raise table.error(f"It is not clear which of its {len(header)} columns hold the names and values.", remedy)
        dimensions = [place for place, name in header if ROLE_OF.get(key(name)) == "dimension"][:1]
        table = table.with_columns([names[0] if names else 0, values[0], *dimensions])
    return _numbers_by_problem(table, 1, len(dimensions))


def _numbers_by_problem(table: Table, width: int, qualifiers: int = 0) -> pd.DataFrame:
    """After the `width` numbers come so many `qualifiers`: numbers that tell rows of the same name apart."""
    wanted = f"Give a problem's name and {count_of(width, 'number')} on each line."
    if len(table.header) != 1 + width + qualifiers:
        raise table.error(f"The table has {len(table.header)} columns, not {width + 1}.", wanted)
    if table.start and not table.sample(0):
        raise table.error(f"The column '{table.header[0]}' has no names.", wanted)
    columns = side_columns(table, [0], range(1, len(table.header)), wanted)
    names = pd.Index(np.array(columns.names[0].names, object)[columns.names[0].codes], name="problem")
    frame = pd.DataFrame(np.column_stack(list(columns.numbers.values())), names, list(table.header[1:]))
    given = ~np.all(list(columns.outcomes.values())[:width], axis=0)
    fresh = given & ~pd.DataFrame(dict(enumerate([names, *columns.numbers.values()]))).duplicated().to_numpy()
    keys = [columns.names[0].codes, *frame.to_numpy().T[width:]]
    twice = fresh & (pd.Series(fresh).groupby(keys, dropna=False).cumsum().to_numpy() > 1)
    for wrong, problem in (
        (given & ~np.isfinite(frame.to_numpy()[:, :width]).all(axis=1), "lacks a finite number"),
        (twice, "is listed twice, with different numbers"),
    ):
        if wrong.any():
            raise table.error(f"'{names[wrong.argmax()]}' {problem}.", wanted, table.line(int(wrong.argmax())))
    if not fresh.any():
        raise table.error("It has no rows.", wanted)
    return frame[fresh]
