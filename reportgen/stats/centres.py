"""Confidence intervals for the centre of one sample."""

import numpy as np
from scipy.special import bdtr, stdtrit

from reportgen.stats.describe import mean_and_sd


def median_interval(values: np.ndarray, confidence: float) -> tuple[np.ndarray, np.ndarray]:
    """Where does the true median lie? Values (runs, columns) give the bounds as (columns,).

    They are the innermost order statistics that hold it with at least this confidence, whatever the distribution
    (Thompson, 1936). An infinite value takes its place in the order. A column with a NaN is undefined, and so is
    every column if the runs are too few: under 6, at 95%.
    """
    ordered, runs = np.sort(values, axis=0), len(values)
    rank = int((bdtr(np.arange(runs), runs, 0.5) <= (1 - confidence) / 2).sum())
    is_defined = ~np.isnan(ordered[-1]) & (rank > 0)
    return np.where(is_defined, ordered[rank - 1], np.nan), np.where(is_defined, ordered[-rank], np.nan)


def mean_interval(values: np.ndarray, confidence: float) -> tuple[np.ndarray, np.ndarray]:
    """Student's interval for the mean of each column of (runs, columns). It needs two runs, and finite values."""
    mean, sd = mean_and_sd(values)
    reach = stdtrit(len(values) - 1, (1 + confidence) / 2) * sd / np.sqrt(len(values))
    return mean - reach, mean + reach
