"""The rank test that allows unequal spreads (Brunner and Munzel 2000)."""

import numpy as np
from scipy.special import stdtr

from reportgen.stats.ranks import midranks


def brunner_munzel(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """The two-sided p for "a run of either is as likely to win", for each column of scores (runs, columns).

    Completely separated samples give 0. Samples that all tie, or overlap with a single run on one side, give 1.
    """
    na, nb = len(a), len(b)
    pooled = midranks(np.concatenate([a, b]))
    beaten_a, beaten_b = (pooled[:na] - midranks(a)) / nb, (pooled[na:] - midranks(b)) / na
    effect = np.abs(beaten_a.mean(axis=0) - 0.5)
    p = np.where(effect == 0.5, 0.0, 1.0)
    if min(na, nb) > 1:
        va, vb = beaten_a.var(axis=0, ddof=1) / na, beaten_b.var(axis=0, ddof=1) / nb
        varied = va + vb > 0
        va, vb = va[varied], vb[varied]
        df = (va + vb) ** 2 / (va**2 / (na - 1) + vb**2 / (nb - 1))
        p[varied] = 2 * stdtr(df, -effect[varied] / np.sqrt(va + vb))
    return p
