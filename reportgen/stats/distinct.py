"""Equal rows, for work that needs to be done only once for each."""

import numpy as np


def distinct_rows(table: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The rows that differ in some bit, in order of first appearance, and for each row of `table` its place there."""
    table = np.ascontiguousarray(table)
    keys = table.view(np.dtype((np.void, table.shape[1] * table.itemsize))).ravel().tolist()
    places: dict[object, int] = {}
    row_of = np.array([places.setdefault(key, len(places)) for key in keys], int)
    rows = np.empty((len(places), table.shape[1]), table.dtype)
    rows[row_of] = table
    return rows, row_of
