"""What Chernoff's bound needs to know about the sum of randomly chosen or randomly signed terms."""

from math import comb, log

import numpy as np

_LONGEST_STEP = 3.0


def log_moments(terms: np.ndarray, chosen: int | None, tilts: np.ndarray) -> np.ndarray:
    """An upper bound (tilts, rows) on ln E[exp(tilt × sum)] for each row of `terms` (rows, n).

    The sum is of `chosen` terms drawn without replacement or, with None, of all terms with random signs, for which
    the result is exact.
    """
    n = terms.shape[1]
    if chosen is None:
        tilted = tilts[:, None, None] * terms
        return (_log_one_plus_exp(2 * tilted) - tilted).sum(axis=2) - n * log(2)
    # The sum over subsets is one coefficient of the polynomial Π(1 + x exp(tilted term)), so its value at any x > 0
    # bounds it. The bound is closest where `chosen` terms are expected: start at their edge, and take a Newton step.
    edge = np.sort(terms, axis=1)[:, n - chosen - 1 : n - chosen + 1].mean(axis=1)
    tilted = tilts[:, None, None] * (terms - edge[:, None])
    chances = 0.5 + 0.5 * np.tanh(tilted / 2)
    slope = np.einsum("trn,trn->tr", chances, 1 - chances) + 1e-9
    log_x = np.clip((chosen - chances.sum(axis=2)) / slope, -_LONGEST_STEP, _LONGEST_STEP)
    polynomial = _log_one_plus_exp(tilted + log_x[:, :, None]).sum(axis=2)
    return polynomial + chosen * (tilts[:, None] * edge - log_x) - log(comb(n, chosen))


def _log_one_plus_exp(x: np.ndarray) -> np.ndarray:
    """Past ±30, the part that is not linear in x is below the precision that matters."""
    return np.maximum(x, 0) + np.log1p(np.exp(-np.minimum(np.abs(x), 30)))
