"""Summaries of a sample, and the order of two empirical distributions."""

import numpy as np

STATISTICS = ("mean", "sd", "min", "q1", "median", "q3", "max", "whisker_low", "whisker_high")


def describe(values: np.ndarray) -> dict[str, np.ndarray]:
    """Where do the runs lie, and how widely? Values (runs, columns) give each of `STATISTICS` as (columns,).

    An infinite value takes its place in the order, but leaves mean and sd undefined. A column with a NaN, or with no
    runs, is undefined throughout. Whiskers end on the furthest value within 1.5 interquartile ranges of the box,
    the fence included (Tukey, 1977).
    """
    ordered = np.sort(np.asarray(values, dtype=float), axis=0)
    if not len(ordered):
        return {name: np.full(ordered.shape[1:], np.nan) for name in STATISTICS}
    np.copyto(ordered, np.nan, where=np.isnan(ordered[-1]))
    q1, median, q3 = (sorted_quantile(ordered, share) for share in (0.25, 0.5, 0.75))
    with np.errstate(invalid="ignore", over="ignore"):
        reach = 1.5 * (q3 - q1)
        # A fence is NaN when a quartile is infinite, and then excludes nothing.
        whisker_low = np.where(ordered < q1 - reach, np.inf, ordered).min(axis=0)
        whisker_high = np.where(ordered > q3 + reach, -np.inf, ordered).max(axis=0)
    low, high = ordered[0].copy(), ordered[-1].copy()  # Views would keep every run alive.
    results = (*_moments(ordered, low, high), low, q1, median, q3, high, whisker_low, whisker_high)
    return dict(zip(STATISTICS, results, strict=True))


def sorted_quantile(ordered: np.ndarray, share: float) -> np.ndarray:
    """The type 7 quantile (Hyndman and Fan, 1996) of columns sorted along the first axis.

    Between a number and an infinity it is that infinity; between the two infinities it is undefined.
    """
    index, weight = divmod(share * (len(ordered) - 1), 1)
    below = ordered[int(index)]
    if not weight:
        return below.copy()
    above = ordered[int(index) + 1]
    with np.errstate(invalid="ignore", over="ignore"):
        return np.minimum(np.maximum((1 - weight) * below + weight * above, below), above)


def mean_and_sd(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Mean and sample standard deviation along the first axis: NaN where a value is not finite or runs are too few."""
    if not len(values):
        return np.full(values.shape[1:], np.nan), np.full(values.shape[1:], np.nan)
    return _moments(values, values.min(axis=0), values.max(axis=0))


def _moments(values: np.ndarray, low: np.ndarray, high: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    size = np.maximum(np.abs(low), np.abs(high))
    # Dividing by a power of two is exact, and keeps the squares of 1e300 and 1e-300 in range.
    unit = np.where(np.isfinite(size), np.ldexp(0.5, np.frexp(size)[1]), np.nan)
    with np.errstate(invalid="ignore", over="ignore"):
        scaled = values / unit
        # Held within the range, the mean of a constant column is that constant and its deviation is exactly 0.
        mean = np.minimum(np.maximum(scaled.sum(axis=0) / len(values), low / unit), high / unit)
        scaled -= mean
        scaled *= scaled
        return mean * unit, np.sqrt(scaled.sum(axis=0) / (len(values) - 1)) * unit


def dominance(a: np.ndarray, b: np.ndarray) -> int:
    """Does one sample of scores, shape (runs,), lie stochastically below the other?

    1 if the empirical CDF of a is nowhere below that of b and somewhere above it (a is better), -1 for the mirror
    case, 0 if the two are equal and 2 if they cross. Infinite scores tie. This describes the samples and tests nothing.
    """
    pooled = np.concatenate([a, b])
    gap = np.sort(a).searchsorted(pooled, "right") * len(b) - np.sort(b).searchsorted(pooled, "right") * len(a)
    above, below = bool((gap > 0).any()), bool((gap < 0).any())
    return 2 if above and below else above - below
