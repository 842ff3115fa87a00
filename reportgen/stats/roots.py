"""Root finding on whole arrays, without the import time of scipy.optimize."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike


def bisect(is_below: Callable[[np.ndarray], ArrayLike], low: ArrayLike, high: ArrayLike) -> np.ndarray:
    """The point between low and high at which `is_below` turns false, for each element, to 1e-13 of the range."""
    low, high = np.asarray(low, dtype=float), np.asarray(high, dtype=float)
    for _ in range(44):
        middle = (low + high) / 2
        below = is_below(middle)
        low, high = np.where(below, middle, low), np.where(below, high, middle)
    return (low + high) / 2
