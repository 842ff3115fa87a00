"""The band that a user chooses for a problem's convergence curves."""

import numpy as np

from reportgen.model.samples import ComparedProblem
from reportgen.stats.centres import mean_interval, median_interval


def band_of(result: ComparedProblem, centre: str, band: str, confidence: float) -> np.ndarray:
    """The lower and the upper bounds, as (2, algorithms, efforts), with NaN where they are undefined."""
    summary, samples = result.summary, result.samples
    if band == "interval":
        interval = median_interval if centre == "median" else mean_interval
        bounds = [interval(samples.values[samples.rows(i)], confidence) for i in range(len(samples.algorithms))]
        return np.stack(bounds, axis=1)
    if band == "sd":
        with np.errstate(over="ignore"):
            return np.array([summary["mean"] - summary["sd"], summary["mean"] + summary["sd"]])
    low, high = {"quartiles": ("q1", "q3"), "range": ("min", "max")}[band]
    return np.array([summary[low], summary[high]])
