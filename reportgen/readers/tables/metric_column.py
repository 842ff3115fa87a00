"""A table with a column that says which metric each row holds is read one metric at a time."""

from dataclasses import replace

import numpy as np

from reportgen.readers.base import Request
from reportgen.readers.tables.cells import names_of
from reportgen.readers.tables.dialects import dialect_of
from reportgen.readers.tables.numbers import columns_of
from reportgen.readers.tables.roles import position
from reportgen.readers.tables.table import Batch, Table
from reportgen.readers.vocabulary.columns import ROLES, key
from reportgen.settings import Settings


def rows_of_one_metric(table: Table, request: Request) -> tuple[Table, Settings]:
    """The rows of the metric that is being read, and the settings without a `--value` that only chose them."""
    settings, place = request.settings, _metric_column(table, request.settings)
    if place is None:
        return table, settings
    cells = columns_of(table, [place]).names[place].names
    if not (names := set(filter(None, cells))):
        return table, settings
    typed = settings.main_value
    is_entry = typed is not None and typed.casefold() in map(str.casefold, names)
    if typed is not None and not is_entry and position(table, typed) is not None:
        request = replace(request, settings=replace(settings, value=()))
    else:
        settings = replace(settings, value=())
    chosen = request.chosen_metric(names, table.shown)
    if len(names) == 1:
        return table, settings

    def keep(batch: Batch) -> np.ndarray:
        # A row that names no metric may still tell of a run that failed.
        column = names_of(batch.cells[place])
        return column.where(name in (chosen, "") for name in column.names)

    return table.filter_rows(keep).with_fresh_start(), settings


def _metric_column(table: Table, settings: Settings) -> int | None:
    keys = [key(name) for name in table.header[: len(table.header) - table.from_path]]
    options = (settings.algorithm, settings.run, settings.group, settings.parameter, *settings.problem, *settings.value)
    taken = {key(name) for name in options if name}
    headings = [*dialect_of(table.header).roles.get("metric", "").split(), *ROLES["metric"]]
    return next((keys.index(name) for name in headings if name in keys and name not in taken), None)
