"""Empirical distributions of many runs at once."""

import numpy as np


def counts_up_to(values: np.ndarray, sizes: np.ndarray, limits: np.ndarray) -> np.ndarray:
    """How many of each run's values are at most each of the rising `limits`, as (runs, limits).

    `values` holds the runs one after the other, and `sizes` says how many each has. A NaN is within no limit.
    """
    runs, width = len(sizes), len(limits) + 1
    cells = np.searchsorted(limits, values) + np.repeat(np.arange(runs) * width, sizes)
    return np.bincount(cells, minlength=runs * width).reshape(runs, width)[:, :-1].cumsum(axis=1)
