"""P-values adjusted for the size of their family."""

import numpy as np
from numpy.typing import ArrayLike


def holm(p: ArrayLike) -> np.ndarray:
    """At what family-wise error rate would each hypothesis be rejected? (Holm, 1979.)

    The whole array, of any shape, is one family. A NaN is no member of it and stays NaN.
    """
    adjusted, order = _family(p)
    scaled = adjusted.flat[order] * np.arange(len(order), 0, -1)
    adjusted.flat[order] = np.minimum(np.maximum.accumulate(scaled), 1)
    return adjusted


def benjamini_hochberg(p: ArrayLike) -> np.ndarray:
    """At what false discovery rate would each hypothesis be rejected? (Benjamini and Hochberg, 1995.)

    The whole array, of any shape, is one family. A NaN is no member of it and stays NaN.
    """
    adjusted, order = _family(p)
    scaled = adjusted.flat[order] * (len(order) / np.arange(1, len(order) + 1))
    adjusted.flat[order] = np.minimum.accumulate(scaled[::-1])[::-1]
    return adjusted


def _family(p: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
    """A copy of the p-values, and the flat positions of the defined ones from smallest to largest."""
    copy = np.array(p, dtype=float)
    return copy, np.argsort(copy, axis=None)[: np.count_nonzero(~np.isnan(copy))]
