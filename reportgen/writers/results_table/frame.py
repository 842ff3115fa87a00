"""A results table as data: a data frame, and a CSV file."""

import csv
import io
from collections.abc import Iterator

import pandas as pd

from reportgen.document.results_table.printed import Line, PrintedTable
from reportgen.writers.data import disarm_formula


def table_frame(table: PrintedTable) -> pd.DataFrame:
    """The problems of all blocks, and then their summary rows."""
    lines = [line for block in table.blocks for line in block.lines]
    lines += [line for block in table.blocks for line in block.summary]
    heads = [
        f"{group.head} {part}" if part else group.head
        for group in table.groups
        for part in (("",) if group.are_one_cell else group.parts)
    ]
    index = pd.Index([line.name for line in lines], name=table.corner.lower())
    return pd.DataFrame([list(_texts(table, line)) for line in lines], index=index, columns=heads)


def _texts(table: PrintedTable, line: Line) -> Iterator[str]:
    for group, entries in zip(table.groups, line.entries, strict=True):
        if group.are_one_cell:
            numbers = " / ".join(f"{entry.number} {entry.spread}".strip() for entry in entries)
            yield numbers + "".join(entry.signs for entry in entries)
        elif len(entries) == len(group.parts):
            yield from (entry.text for entry in entries)
        else:
            yield from (entries[0].text if part == "mean" else "" for part in group.parts)


def table_csv(table: PrintedTable) -> str:
    frame, file = table_frame(table), io.StringIO()
    rows = [[str(frame.index.name), *frame.columns], *frame.itertuples(name=None)]
    csv.writer(file, quoting=csv.QUOTE_ALL, lineterminator="\n").writerows(map(disarm_formula, row) for row in rows)
    return file.getvalue()
