"""What a rank test at a given level can detect. Effects are the chance that a run of one beats a run of the other."""

from bisect import bisect_left
from functools import lru_cache

import numpy as np
from scipy.special import betainc, betaln, binom, ndtr, ndtri, owens_t

from reportgen.stats.classic.mann_whitney import EXACT_RUNS_WITH_TIES
from reportgen.stats.classic.rank_tables import exact_tails

POWER = 0.8
_FEW_PAIRS = 100
_EFFECTS = np.arange(501, 1000) / 1000


def rank_power(effect: np.ndarray, na: int, nb: int, level: float) -> np.ndarray:
    """The chance that the two-sided Mann-Whitney test finds normal samples that differ by a shift of this effect.

    The share of pairs won is taken to follow the beta distribution with its exact mean and variance, or the
    beta-binomial where the pairs are so few that whole numbers matter.
    """
    pairs = na * nb
    if na + nb <= EXACT_RUNS_WITH_TIES:
        wins = int(np.count_nonzero(exact_tails(na, nb, 0)[0][::2] > level / 2))
    else:
        wins = int(np.ceil(pairs / 2 + 0.5 - ndtri(level / 2) * np.sqrt(pairs * (na + nb + 1) / 12)))
    if wins > pairs:
        return np.zeros_like(effect)
    shared = effect - 2 * owens_t(ndtri(effect), 1 / np.sqrt(3)) - effect**2
    size = pairs / (1 + (na + nb - 2) * shared / (effect * (1 - effect))) - 1
    if 1 < pairs <= _FEW_PAIRS:
        size = pairs * size / (pairs - 1 - size)
        won = np.arange(wins, pairs + 1).reshape(-1, *[1] * effect.ndim)
        a, b = effect * size, (1 - effect) * size
        return np.sum(binom(pairs, won) * np.exp(betaln(won + a, pairs - won + b) - betaln(a, b)), axis=0)
    return 1 - betainc(effect * size, (1 - effect) * size, (wins - 0.5) / pairs)


def success_power(effect: np.ndarray, na: int, nb: int, level: float) -> np.ndarray:
    """The same for success rates on both sides of one half, where a difference is hardest to see (Fleiss, 1981)."""
    gap, weight = 2 * effect - 1, 1 / na + 1 / nb
    needed = -ndtri(level / 2) * np.sqrt(weight / 4) + weight / 2
    return ndtr((gap - needed) / np.sqrt(weight * (1 - gap**2) / 4))


@lru_cache(maxsize=4096)
def smallest_effect(na: int, nb: int, level: float, successes: bool) -> float:
    """The smallest effect that is found with a chance of 80%, or NaN if none is."""
    enough = (success_power if successes else rank_power)(_EFFECTS, na, nb, level) >= POWER
    return float(_EFFECTS[enough.argmax()]) if enough.any() else np.nan


def runs_needed(effect: float, level: float, successes: bool) -> int:
    """The fewest runs a side with which this effect is found with a chance of 80%."""
    power = success_power if successes else rank_power
    return bisect_left(range(10**6), True, lo=2, key=lambda n: bool(power(np.array(effect), n, n, level) >= POWER))
