"""P-values for the rank sum over problems, adjusted over one or two windows of effort by their larger lead."""

from functools import lru_cache

import numpy as np
from scipy.special import owens_t

from reportgen.stats.relabelling.arrangements import DRAWS
from reportgen.stats.relabelling.stratified import Strata

_NEARLY_NORMAL = 200  # With this many units of equal weight, draws would only add noise to the normal tail.
_MOST_UNITS_TO_DRAW = 1000  # on one problem
_SCALE = 2**16  # Merits become whole numbers, whose sums are exact whatever the BLAS.
_SLACK = 1e-3  # Equal leads must compare equal after that rounding.
_TILTS = np.array([1, 1.5, 2.5, 5])

# For each (units of a, units of b), the standardised merits (problems, windows, units) of the problems of that shape.
_Shapes = dict[tuple[int, int], np.ndarray]


def stratified_p(merits: np.ndarray, strata: Strata, z: np.ndarray, seed: int) -> np.ndarray:
    """How often does relabelling runs within problems give either side, in any window, a lead as large as each `z`?

    `merits` (windows, units) are `Merits.among_all`, and `z` (windows,) is from `stratified_lead`. Matches have their
    signs flipped instead. A window whose `z` is not positive gets 1.
    """
    p, is_ahead = np.ones(len(z)), z > 0
    if not is_ahead.any():
        return p
    variances = (np.square(merits) * strata.variance_weights).sum(axis=1)
    standardised = merits[variances > 0] / np.sqrt(variances[variances > 0, None])
    shares = np.square(standardised) * strata.variance_weights
    equal_units = 1 / np.square(shares).sum(axis=1).max()
    if equal_units >= _NEARLY_NORMAL or strata.units.sum(axis=1).max() > _MOST_UNITS_TO_DRAW:
        correlation = (standardised[0] * standardised[-1] * strata.variance_weights).sum()
        p[is_ahead] = _normal_tail(z[is_ahead], round(float(correlation), 9))
    else:
        p[is_ahead] = _drawn_tail(_by_shape(standardised, strata), z[is_ahead], seed)
    return np.clip(p, np.finfo(float).tiny, 1)


def _normal_tail(z: np.ndarray, correlation: float) -> np.ndarray:
    """The chance that either of two standard normal variables lies `z` or more from 0 (Owen 1956)."""
    slope = np.tan(np.arccos(min(abs(correlation), 1)) / 2)
    return np.asarray(4 * (owens_t(z, slope) + owens_t(z, 1 / slope if slope else np.inf)))


def _by_shape(standardised: np.ndarray, strata: Strata) -> _Shapes:
    """Problems and units go in an order given by their merits, so that no name or row order moves a draw."""
    whole, sizes = np.rint(standardised * _SCALE), strata.units.sum(axis=1)
    starts, shapes = np.cumsum(sizes) - sizes, {}
    for na, nb in sorted(set(map(tuple, strata.units.tolist()))):
        own = whole[:, starts[(strata.units == (na, nb)).all(axis=1), None] + np.arange(na + nb)]
        own = np.take_along_axis(own, np.lexsort(own)[None], axis=2).swapaxes(0, 1)
        own = own[own.any(axis=(1, 2))]
        if len(own):
            shapes[na, nb] = own[np.lexsort(own.reshape(len(own), -1).T)]
    return shapes


def _drawn_tail(shapes: _Shapes, z: np.ndarray, seed: int) -> np.ndarray:
    """Problems of one shape share their draws, each from a starting point of its own and with its units shuffled."""
    rng = np.random.default_rng(seed)
    windows = next(iter(shapes.values())).shape[1]
    leads = np.zeros((windows, DRAWS), np.float32)
    for (na, nb), problems in shapes.items():
        labels, starts = _relabellings(na, nb, seed), rng.choice(DRAWS, len(problems), replace=len(problems) > DRAWS)
        for merits, start in zip(problems.astype(np.float32), starts.tolist(), strict=True):
            sums = rng.permutation(merits, axis=1) @ labels
            leads[:, : DRAWS - start] += sums[:, start:]
            leads[:, DRAWS - start :] += sums[:, :start]
    reached = (np.abs(leads).max(axis=0) >= (z[:, None] - _SLACK) * _SCALE).sum(axis=1)
    p = (reached + 1) / (DRAWS + 1)
    for window in np.flatnonzero(reached == 0):
        p[window] = min(p[window], _tail_bound(shapes, z[window] - _SLACK))
    return np.asarray(p)


@lru_cache(maxsize=16)
def _relabellings(na: int, nb: int, seed: int) -> np.ndarray:
    """(units, draws): 1 for the units that are called a and 0 for the others or, for matches, signs."""
    rng = np.random.default_rng([seed, na, nb])
    if not nb:
        return rng.choice(np.array([-1, 1], np.float32), (na, DRAWS))
    return rng.permuted(np.repeat(np.arange(na + nb)[:, None] < na, DRAWS, axis=1), axis=0).astype(np.float32)


def _tail_bound(shapes: _Shapes, z: float) -> float:
    """Chernoff's bound from the exact moment generating function, summed over windows and sides."""
    tilts = z * np.array([_TILTS, -_TILTS])
    cumulants = sum(
        _cumulants(np.multiply.outer(tilts, problems / _SCALE), na, nb).sum(axis=2)
        for (na, nb), problems in shapes.items()
    )
    return float(np.exp((cumulants - np.abs(tilts)[:, :, None] * z).min(axis=1)).sum())


def _cumulants(terms: np.ndarray, na: int, nb: int) -> np.ndarray:
    """The logarithm of the mean of exp(lead) over all relabellings of `terms` (..., units)."""
    if not nb:
        return np.asarray((np.logaddexp(terms, -terms) - np.log(2)).sum(axis=-1))
    # After each unit, `means[..., k]` is the mean of exp(sum) over all ways to choose k of the units so far.
    means, chosen = np.zeros((*terms.shape[:-1], na + 1)), np.arange(1, na + 1)
    means[..., 0] = 1
    for seen, factor in enumerate(np.exp(np.moveaxis(terms, -1, 0))[..., None], 1):
        share = np.minimum(chosen / seen, 1)
        means[..., 1:] = (1 - share) * means[..., 1:] + share * factor * means[..., :-1]
    return np.asarray(np.log(means[..., na]))
