"""The cells of a stored table, read as text and set against those computed now."""

import io
from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

MOST_NAMED = 10
TOLERANCE, NOISE = 1e-6, 1e-12
_KEYS = ("problem", "algorithm", "a", "b", "winner", "loser", "run", "effort")


def noise_of(column: str) -> float:
    """The absolute error that a column may have. Logged values and their order statistics have none, however small."""
    return 0 if "median" in column or column in ("value", "min", "q1", "q3", "max") else NOISE


def read_cells(content: bytes) -> pd.DataFrame:
    """Raises a `ValueError` if `content` is no table."""
    table = pd.read_csv(io.BytesIO(content), dtype=str, keep_default_na=False)
    if not isinstance(table.index, pd.RangeIndex):
        raise ValueError("A row has more cells than the header.")
    return table.fillna("")


def numbers_in(cells: pd.Series) -> np.ndarray:
    """NaN where a cell holds no number."""
    return pd.to_numeric(cells, errors="coerce").to_numpy(float)


def differ_beyond_noise(old: pd.Series, new: pd.Series, noise: float | np.ndarray) -> np.ndarray:
    """Where two columns hold other words, or numbers that differ by more than `noise` and the relative tolerance."""
    differs = np.array(old != new, bool)
    noise = np.broadcast_to(noise, differs.shape)[differs]
    differs[differs] = ~np.isclose(numbers_in(old[differs]), numbers_in(new[differs]), rtol=TOLERANCE, atol=noise)
    return differs


def keys_of_row(table: pd.DataFrame, row: int) -> str:
    return ", ".join(f"{key} {table.at[row, key]}" for key in _KEYS if key in table and table.at[row, key])


def place_of_row(name: str, table: pd.DataFrame, row: int) -> str:
    """The index of `table` counts the rows of the file `name`."""
    keys = keys_of_row(table, row)
    return f"{name}, line {row + 2} ({keys})" if keys else f"{name}, line {row + 2}"


def name_cells(name: str, old: pd.DataFrame, new: pd.DataFrame, cells: Sequence[tuple[int, str]]) -> Iterator[str]:
    """A sentence on each of the first `cells`, which are pairs of a row and a column."""
    for row, column in sorted(cells)[:MOST_NAMED]:
        was, now = (table.at[row, column] or "empty" for table in (old, new))
        yield f"{place_of_row(name, new, row)}: {column} is {was}, and {now} when rebuilt."
    if len(cells) > MOST_NAMED:
        yield f"{name}: {len(cells) - MOST_NAMED:,} more cells differ."
