"""Values as scores, of which lower is always better and near ties are exact."""

import numpy as np

from reportgen.model.traces import Traces

DIGITS = 12
EXACT_INTEGERS = 2.0**53  # Up to here, floating point holds every whole number.
_NEAR_HALF = 0.501
_POWERS_OF_TEN = 10.0 ** np.arange(309.0)  # Looking one up is several times quicker than computing it.
RUNAWAY = 1e30  # A value this many times the size of others stands for divergence.


def round_scores(scores: np.ndarray) -> np.ndarray:
    """Scores cut to 12 significant digits, so that rounding noise ties. Whole numbers keep all their digits."""
    size = np.abs(scores)
    is_ordinary = (size > 1e-290) & (size < np.inf)
    shift = DIGITS - 1 - np.floor(np.log10(np.where(is_ordinary, size, 1))).astype(np.intp)
    # Whole powers of ten are exact and their reciprocals are not, so one of these two factors is 1.
    up = _POWERS_OF_TEN.take(shift, mode="clip")
    if not (is_huge := is_ordinary & (size > EXACT_INTEGERS)).any():
        return np.where(is_ordinary, np.rint(scores * up) / up, scores) + 0.0
    down = _POWERS_OF_TEN.take(-shift * is_huge, mode="clip")
    return np.where(is_ordinary, np.rint(scores * up / down) * down / up, scores) + 0.0


def at_precision(worst: np.ndarray, best: np.ndarray, precision: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Bounds on scores (runs, pairs, efforts), rounded as the coarser log of each pair would have rounded them.

    `precision` is (pairs, 2). Loggers round a half in either direction, so it goes up in `worst` and down in `best`.
    """
    limits = np.stack([precision[name] for name in ("decimals", "digits", "bits")])
    # Whole numbers are often exact, and are evidently rounded only beside a log that has many fractions.
    may_be_counts = (precision["decimals"] == 0).any(axis=1) & ~precision["is_shown"].all(axis=1)
    differs = (limits[..., 0] != limits[..., 1]).any(axis=0) & ~may_be_counts
    if not differs.any():
        return worst, best
    decimals, digits, bits = limits[:, differs].min(axis=2, keepdims=True)

    def round_half_up(scores: np.ndarray) -> np.ndarray:
        is_ordinary = (np.abs(scores) > 1e-290) & np.isfinite(scores)
        size = np.where(is_ordinary, np.abs(scores), 1)
        places = np.minimum(decimals, np.minimum(digits, DIGITS + 2) - 1 - np.floor(np.log10(size)))
        step = np.maximum(10.0**-places, 2.0 ** (np.frexp(size)[1] - bits))
        return np.where(is_ordinary, round_scores(np.floor(scores / step + _NEAR_HALF) * step), scores)

    def round_against(bound: np.ndarray) -> np.ndarray:
        bound, logged = bound.copy(), bound[:, differs]
        rounded = round_half_up(logged)
        # Whole numbers may be exact all the same, so rounding to them must not wipe out a loss.
        bound[:, differs] = np.where(decimals == 0, np.maximum(rounded, logged), rounded)
        return bound

    return round_against(worst), 0.0 - round_against(-best)


def record_scores(traces: Traces) -> np.ndarray:
    """Each record's value with lower better, and inf where the run has diverged."""
    return np.where(np.isfinite(traces.value), traces.value * traces.metric.sign, np.inf)
