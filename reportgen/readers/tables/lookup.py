"""Small side tables that give numbers for each problem."""

from pathlib import Path

import numpy as np
import pandas as pd

from reportgen.errors import ReportgenError
from reportgen.readers.base import Source
from reportgen.readers.tables.files.types import file_type, single_table
from reportgen.readers.tables.numbers import columns_of
from reportgen.readers.tables.table import truncation
from reportgen.settings import Settings
from reportgen.text.lists import count_of


def read_lookup(path: Path, width: int) -> pd.DataFrame:
    """The `width` numbers that follow each problem's name. A row whose numbers are all empty is left out."""
    source = Source(path, path.name, str(path), alone=True)
    try:
        table = single_table(source, Settings(), file_type(source))
    except OSError as error:
        raise ReportgenError(f"Cannot read it ({error.strerror}).", "Check the path.", source.shown) from None
    wanted = f"Give a problem's name and {count_of(width, 'number')} on each line."
    if len(table.header) != width + 1:
        raise table.error(f"The table has {len(table.header)} columns, not {width + 1}.", wanted)
    if truncation(source.name) in table.notes:
        raise table.error("The last line is cut short.", wanted)
    columns = columns_of(table, [0], range(1, width + 1))
    names = pd.Index(np.array(columns.names[0].names, object)[columns.names[0].codes], name="problem")
    frame = pd.DataFrame(np.column_stack(list(columns.numbers.values())), names, list(table.header[1:]))
    given = ~np.all(list(columns.outcomes.values()), axis=0)
    fresh = given & ~pd.DataFrame(dict(enumerate([names, *columns.numbers.values()]))).duplicated().to_numpy()
    twice = fresh & (pd.Series(fresh).groupby(columns.names[0].codes).cumsum().to_numpy() > 1)
    for wrong, problem in (
        (given & ~np.isfinite(frame.to_numpy()).all(axis=1), "lacks a finite number"),
        (twice, "is listed twice, with different numbers"),
    ):
        if wrong.any():
            raise table.error(f"'{names[wrong.argmax()]}' {problem}.", wanted, table.line(int(wrong.argmax())))
    if not fresh.any():
        raise table.error("It has no rows.", wanted)
    return frame[fresh]
