"""The best of several runs of one algorithm against the best of several of another."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike


class BestOfK(NamedTuple):
    """The probabilities that a's best run is better than b's, equal to it, and worse."""

    better: np.ndarray
    tie: np.ndarray
    worse: np.ndarray


def best_of_k(a: np.ndarray, ka: ArrayLike, b: np.ndarray, kb: ArrayLike) -> BestOfK:
    """How often does the best of ka runs of a beat the best of kb runs of b?

    a and b are scores (runs,), without NaN; infinite scores tie. ka and kb are at least 1 and broadcast to the shape
    of the results. Runs are drawn with replacement, so the best of k exceeds a score with the k-th power of the chance
    that one run does (David and Nagaraja, 2003). No draw can beat the best run seen, so keep k well below the runs.
    """
    levels = np.unique(np.concatenate([a, b]))
    at_a, above_a = _best_run(a, ka, levels)
    at_b, above_b = _best_run(b, kb, levels)
    return BestOfK((at_a * above_b).sum(axis=-1), (at_a * at_b).sum(axis=-1), (above_a * at_b).sum(axis=-1))


def _best_run(scores: np.ndarray, k: ArrayLike, levels: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The chances that the best of k runs is at each level, and above it."""
    share_above = (len(scores) - np.sort(scores).searchsorted(levels, "right")) / len(scores)
    above = np.concatenate([[1.0], share_above]) ** np.asarray(k)[..., None]
    return above[..., :-1] - above[..., 1:], above[..., 1:]
