"""The rows and columns of a table that the options keep."""

import re
from dataclasses import replace

import numpy as np

from reportgen.conditions import Condition, parse_condition
from reportgen.readers.base import Request, Source
from reportgen.readers.phrases import quoted_list
from reportgen.readers.tables.cells import names_of
from reportgen.readers.tables.numbers import columns_of
from reportgen.readers.tables.roles import absent_column, position
from reportgen.readers.tables.table import Batch, Deselected, NotRuns, Table
from reportgen.readers.vocabulary.columns import key, role_to_select_by

# A name with its value, as in lr=0.1,seed=3 or lr=0.1_seed=3. The value ends before the next name or a date.
_NAME = r"(?:(?:^|(?<=,))[A-Za-z][\w.]*|[A-Za-z]+)"
_SETTING = re.compile(rf"({_NAME})=([^=,]+?)(?=,|[_ -][A-Za-z]+=|_\d{{4}}-\d\d-\d\d|$)")
_TRIAL = re.compile(r"(?<![^/])[^/=]*_\d{5}_\d+_(?=[\w.]+=)")  # What Ray Tune puts before a trial's first setting.


def with_path_settings(table: Table, source: Source) -> Table:
    """What the path spells as NAME=VALUE counts as a column, as in the folders of Ray Tune and Hydra."""
    if "=" not in source.name or not table.headed:
        return table
    parts = re.sub(r"\.[A-Za-z]\w*$", "", _TRIAL.sub("", source.name)).split("/")
    saved = [*source.parameters, *(name.rpartition(".")[2] for name in source.parameters)]
    present = set(map(key, [*table.header, *saved]))
    cells = {name: text for part in parts for name, text in _SETTING.findall(part) if key(name) not in present}
    return table.with_path_columns(cells) if cells else table


def without_ignored(table: Table, request: Request) -> Table:
    ignored = {place for place, name in enumerate(table.header) if request.is_ignored(name)}
    if not ignored:
        return table
    kept = [place for place in range(len(table.header)) if place not in ignored]
    if not kept:
        raise NotRuns("--ignore leaves no column.", "Narrow it.", table.shown)
    return replace(
        table.with_columns(kept),
        ignored=tuple(table.header[place] for place in sorted(ignored)),
        from_path=sum(place >= len(table.header) - table.from_path for place in kept),
    )


def selected_rows(table: Table, request: Request) -> Table:
    """The rows that meet `--where`. A condition on a name that no column settles waits until the table is read."""
    whole = table
    for condition in map(parse_condition, request.settings.where):
        place, can_wait = position(table, condition.column), role_to_select_by(condition.column)
        if place is None:
            if not can_wait:
                raise absent_column(table, "where", condition.column)
            continue
        names = columns_of(whole, [place]).names[place].names
        met = {entry for name in names for entry in condition.entries_met(name)}
        request.offered[condition.text].update(names)
        for entry in met:
            request.count_as_matched(f"where {condition.text}", entry)
        if met or condition.compares or not can_wait:
            table = _rows_meeting(table, place, condition)
            if not table.start:
                remedy = f"--where can choose from {quoted_list(sorted(names), 30)}."
                raise Deselected(f"No row is left that has {condition.text}.", remedy, table.shown)
    return table


def _rows_meeting(table: Table, place: int, condition: Condition) -> Table:
    def keep(batch: Batch) -> np.ndarray:
        column = names_of(batch.cells[place])
        return column.where(condition.keeps([name]) for name in column.names)

    met = table.conditions_met if condition.sign == "!=" else table.conditions_met | {condition.text}
    return replace(table.filter_rows(keep), conditions_met=met).with_fresh_start()
