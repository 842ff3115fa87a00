"""How far each algorithm ends from the best known values, and where it beats them."""

import numpy as np
from numpy.typing import ArrayLike


def gap_in_percent(values: ArrayLike, best_known: ArrayLike, maximize: ArrayLike) -> np.ndarray:
    """By how many percent of the best known value's magnitude the values are worse. NaN where that is zero."""
    known = np.asarray(best_known, float)
    excess = (np.asarray(values, float) - known) * np.where(maximize, -1, 1)
    return 100 * excess / np.where(known == 0, np.nan, np.abs(known)) + 0.0
