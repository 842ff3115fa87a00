"""Tables one below the other, with the same types under every version of pandas."""

from collections.abc import Sequence

import pandas as pd


def stack_tables(tables: Sequence[pd.DataFrame]) -> pd.DataFrame:
    """The rows of all tables, numbered afresh.

    They are joined column by column. Given whole tables, pandas 2 types a column without its blank parts, and warns.
    """
    parts: dict[str, list[pd.Series]] = {}
    rows = 0
    for table in [table for table in tables if len(table)] or tables[:1]:
        for name, column in table.set_axis(pd.RangeIndex(rows, rows + len(table))).items():
            parts.setdefault(name, []).append(column)
        rows += len(table)
    return pd.DataFrame({name: pd.concat(columns) for name, columns in parts.items()}, index=pd.RangeIndex(rows))
