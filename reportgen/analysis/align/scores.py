"""Values as scores, of which lower is always better and near ties are exact."""

import numpy as np

from reportgen.model.records import Traces

DIGITS = 12
EXACT_INTEGERS = 2.0**53  # Up to here, floating point holds every whole number.
RUNAWAY = 1e30  # A value this many times the size of others stands for divergence.


def round_scores(scores: np.ndarray) -> np.ndarray:
    """Scores cut to 12 significant digits, so that rounding noise ties. Whole numbers keep all their digits."""
    size = np.abs(scores)
    is_ordinary = (size > 1e-290) & (size < np.inf)
    shift = DIGITS - 1 - np.floor(np.log10(np.where(is_ordinary, size, 1)))
    shift = np.where(size <= EXACT_INTEGERS, np.maximum(shift, 0), shift)
    # Whole powers of ten are exact and their reciprocals are not, so one of these two factors is 1.
    up, down = 10.0 ** np.maximum(shift, 0), 10.0 ** np.maximum(-shift, 0)
    return np.where(is_ordinary, np.round(scores * up / down) * down / up, scores) + 0.0


def record_scores(traces: Traces) -> np.ndarray:
    """Each record's value with lower better, and inf where the run has diverged."""
    return np.where(np.isfinite(traces.value), traces.value * traces.metric.sign, np.inf)
