"""P-values adjusted over a whole grid by the step-down maximum statistic (Westfall and Young 1993)."""

from typing import NamedTuple

import numpy as np

from reportgen.stats.arrangements import Arrangements
from reportgen.stats.mann_whitney import is_exact
from reportgen.stats.rank_tables import exact_tails
from reportgen.stats.ranks import tie_bits

BARELY = 5  # So few draws reach a maximum that the count says little; one may be the observed arrangement itself.
_SLACK = 1 - 1e-6  # Equal statistics must compare equal after rounding to single precision.
_TILTS = np.geomspace(3, 90, 12)


class Adjusted(NamedTuple):
    """`p` is for each hypothesis. `saturated` says that next to no random draw reached the observed maximum."""

    p: np.ndarray
    saturated: bool


class _Family(NamedTuple):
    """The distinct hypotheses, by rising `z`. A row stands for itself if `forward`, and its negative if `backward`."""

    centred_ranks: np.ndarray
    sd: np.ndarray
    z: np.ndarray
    forward: np.ndarray
    backward: np.ndarray


def step_down(centred_ranks: np.ndarray, arrangements: Arrangements) -> Adjusted:
    """How often does relabelling whole runs give, anywhere, a lead as large as each hypothesis shows?

    Each row of `centred_ranks` (hypotheses, runs) is one one-sided hypothesis. Its lead is the sum over the first
    `arrangements.first` runs, where the row sums to 0; under sign flips it is the sum of the row. Leads are
    standardised by their spread over all arrangements. Whole numbers keep the matrix product exact, whatever the
    BLAS. A hypothesis without a positive lead gets 1. The chance of any false rejection is at most the level.
    """
    n, first = arrangements.size, arrangements.first
    lead = centred_ranks[:, :first].sum(axis=1)
    p = np.ones(len(centred_ranks))
    if not (lead > 0).any():
        return Adjusted(p, False)

    # A hypothesis and its mirror share a row of the product, and so do efforts at which no rank has changed.
    upright = np.where(lead[:, None] < 0, -centred_ranks, centred_ranks)
    seen: dict[bytes, int] = {}
    twin = np.array([seen.setdefault(row.tobytes(), i) for i, row in enumerate(upright)])
    forward, backward = np.zeros((2, len(centred_ranks)), bool)
    forward[twin[lead >= 0]] = backward[twin[lead < 0]] = True
    share = 1.0 if first is None else first * (n - first) / (n * (n - 1))
    sd = np.sqrt(np.square(centred_ranks, dtype=float).sum(axis=1) * share)
    rows = np.flatnonzero((forward | backward) & (sd > 0))
    z = np.abs(lead[rows]) / sd[rows]
    order = np.argsort(z, kind="stable")
    rows = rows[order]
    family = _Family(upright[rows], sd[rows], z[order], forward[rows], backward[rows])

    if len(rows) == 1 and first is not None and is_exact(n, _ties(family.centred_ranks))[0]:
        adjusted, saturated = _tail_sum(family, family.z, first), False
    else:
        adjusted, saturated = _adjust_by_resampling(family, arrangements)
    adjusted[~family.forward] = 0
    p[rows] = np.minimum(np.maximum.accumulate(adjusted[::-1])[::-1], 1)
    return Adjusted(np.where(lead > 0, p[twin], 1.0), saturated)


def _adjust_by_resampling(family: _Family, arrangements: Arrangements) -> Adjusted:
    centred_ranks, scale = family.centred_ranks.astype(np.float32), (1 / family.sd[:, None]).astype(np.float32)
    thresholds = (family.z * _SLACK).astype(np.float32)
    reached = np.zeros(len(centred_ranks))
    for weights in arrangements.blocks():
        z = centred_ranks @ weights
        z *= scale
        mirrored = z if family.backward.all() else z[family.backward]
        highest = -mirrored.min(axis=0, initial=np.inf)
        for row in np.flatnonzero(family.forward).tolist():
            np.maximum(highest, z[row], out=highest)
            reached[row] += np.count_nonzero(highest >= thresholds[row])
    if arrangements.complete:
        return Adjusted(reached / arrangements.total, False)
    p = (reached + 1) / (arrangements.draws + 1)
    beyond = family.forward & (reached < BARELY)
    if beyond.any():
        p[beyond] = np.minimum(p[beyond], _tail_sum(family, family.z[beyond], arrangements.first))
    return Adjusted(p, bool(beyond[family.forward][-1]))


def _ties(centred_ranks: np.ndarray) -> np.ndarray:
    return tie_bits(np.diff(np.sort(-centred_ranks, axis=1), axis=1) == 0)


def _tail_sum(family: _Family, z: np.ndarray, first: int | None) -> np.ndarray:
    """An upper bound on the chance that any hypothesis reaches each `z`: the sum of their tail probabilities."""
    centred_ranks = np.concatenate([family.centred_ranks[family.forward], -family.centred_ranks[family.backward]])
    sd = np.concatenate([family.sd[family.forward], family.sd[family.backward]])
    if first is None:
        bound = _chernoff(2 * centred_ranks / sd[:, None], 0.5, z + (centred_ranks.sum(axis=1) / sd)[:, None])
        return np.maximum(bound, np.finfo(float).tiny)
    n, ties = centred_ranks.shape[1], _ties(centred_ranks)
    exact, total = is_exact(n, ties), np.zeros(len(z))
    rows = np.flatnonzero(exact)
    patterns, examples, counts = np.unique(ties[rows], return_index=True, return_counts=True)
    for pattern, row, count in zip(patterns.tolist(), rows[examples], counts, strict=True):
        tail = exact_tails(first, n - first, pattern)[0]
        index = np.ceil(z * sd[row] - 1e-6).astype(int) + len(tail) // 2
        total += count * np.where(index < len(tail), tail.take(index, mode="clip"), 0)
    if not exact.all():
        # Labels drawn independently, given that exactly `first` come up, which has a chance of at least 1 / (n + 1).
        total += (n + 1) * _chernoff(centred_ranks[~exact] / sd[~exact, None], first / n, z[None])
    return np.maximum(total, np.finfo(float).tiny)


def _chernoff(terms: np.ndarray, chance: float, thresholds: np.ndarray) -> np.ndarray:
    """Bounds, summed over rows, on a row's sum reaching each threshold when each term joins with `chance`."""
    with np.errstate(over="ignore", under="ignore"):
        cumulants = np.log(1 - chance + chance * np.exp(_TILTS[:, None, None] * terms)).sum(axis=2)
        return np.exp((cumulants[:, :, None] - _TILTS[:, None, None] * thresholds).min(axis=0)).sum(axis=0)
