"""The columns of a table of runs that describe its problems: best known values, optima and sizes."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from reportgen.errors import ReportgenError
from reportgen.readers.phrases import shell_option
from reportgen.readers.tables.cells import is_number
from reportgen.readers.tables.long.rows import Rows
from reportgen.readers.tables.numbers import columns_of
from reportgen.readers.tables.roles import Roles
from reportgen.readers.tables.table import Table
from reportgen.readers.vocabulary.known import names_best_known, names_optimum, size_headings
from reportgen.readers.vocabulary.outcomes import TRUTHS


def holds_known_values(table: Table, place: int) -> bool:
    """A column called `optimal` or `best_known` may also be a flag, which says whether the run got there."""
    name, cells = table.header[place], set(table.sample(place))
    if not (names_best_known(name) or names_optimum(name)):
        return False
    if cells and all(cell.lower() in TRUTHS for cell in cells):
        return names_best_known(name) and len(cells) == 1 and all(map(is_number, cells))
    return names_best_known(name) or not cells or any(map(is_number, cells))


def problem_facts(
    table: Table, roles: Roles, rows: Rows, labels: Mapping[str, pd.Categorical]
) -> dict[str, np.ndarray]:
    """The numbers of each such column for each row. A size may also be a part of the problem's name."""
    taken = roles.taken
    facts = {
        name: _known_values(table, place)[rows.kept]
        for place, name in enumerate(table.header)
        if place not in taken and holds_known_values(table, place)
    }
    parts = dict(rows.parts.get("problem", ()))
    for name in size_headings([*labels, *parts]):
        column = labels[name] if name in labels else parts[name].categorical()
        facts[name] = np.asarray(pd.to_numeric(column.categories, errors="coerce"), float)[column.codes]
    return facts


def _known_values(table: Table, place: int) -> np.ndarray:
    name = table.header[place]
    try:
        numbers = columns_of(table, [], [place]).numbers[place]
    except ReportgenError as error:
        remedy = f"Write plain numbers, and leave unknown ones empty. Or add {shell_option('ignore', name)}."
        raise ReportgenError(error.problem, remedy, error.file, error.line, suggestions=[{"ignore": (name,)}]) from None
    return np.where(np.isfinite(numbers), numbers, np.nan)
