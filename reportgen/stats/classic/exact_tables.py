"""Fisher's and Boschloo's exact tests for a successes in na runs against b in nb."""

import numpy as np
from scipy.special import expit, gammaln, log_expit

BOSCHLOO_MAX_RUNS = 5000  # Both samples together. The work for a table grows as runs ** 1.5.
_SAME = 1 + 1e-10  # Tables whose Fisher p is equal but for rounding are equally extreme.
_CELLS = 250_000  # Tables times totals held at once.


def fisher(a: np.ndarray, na: int, b: np.ndarray, nb: int) -> np.ndarray:
    """Given the total of successes, how likely is it that a has as many or more? (Fisher, 1935.)

    Counts and results are (tables,).
    """
    ways_a, ways_b = _log_ways(na), _log_ways(nb)
    p = np.empty(len(a))
    for total in np.unique(a + b):
        here = a + b == total
        p[here] = _tails(total, ways_a, ways_b)[min(total, na) - a[here] + 1]
    return p


def boschloo(fisher_p: np.ndarray, na: int, nb: int) -> np.ndarray:
    """At the least favourable common success rate, how likely is a Fisher p this small? (Boschloo, 1970.)

    One-sided p-values (tables,) give results (tables,), which are NaN above `BOSCHLOO_MAX_RUNS`.
    """
    if na + nb > BOSCHLOO_MAX_RUNS:
        return np.full(len(fisher_p), np.nan)
    ways_a, ways_b = _log_ways(na), _log_ways(nb)
    p = fisher_p.copy()
    (inner,) = np.nonzero((fisher_p > 0) & (fisher_p * _SAME < 1))
    step = _CELLS // (na + nb + 1)
    for start in range(0, len(inner), step):
        tables = inner[start : start + step]
        limits = fisher_p[tables] * _SAME
        # Given a total, the chance of a table as extreme is the largest attainable p within the limit.
        chances = np.empty((len(tables), na + nb + 1))
        for total in range(na + nb + 1):
            tails = _tails(total, ways_a, ways_b)
            chances[:, total] = tails[tails.searchsorted(limits, "right") - 1]
        p[tables] *= _largest_mixture(chances / fisher_p[tables, None])
    return p


def _log_ways(n: int) -> np.ndarray:
    """The logarithms of n choose 0, ..., n choose n."""
    factorials = gammaln(np.arange(n + 1) + 1)
    return factorials[-1] - factorials - factorials[::-1]


def _tails(total: int, ways_a: np.ndarray, ways_b: np.ndarray) -> np.ndarray:
    """Zero, then the hypergeometric upper tails from the most successes that a can have to the fewest."""
    a = np.arange(min(total, len(ways_a) - 1), max(0, total - len(ways_b) + 1) - 1, -1)
    ways = ways_a[a] + ways_b[total - a]
    tails = np.concatenate([[0], np.exp(ways - ways.max()).cumsum()])
    return tails / tails[-1]


def _largest_mixture(chances: np.ndarray) -> np.ndarray:
    """For each row of (tables, totals), the maximum over the success rate of its mean under a binomial total.

    The curve has several peaks, none narrower than the binomial's standard deviation. A grid with four points to the
    deviation finds them, and Newton's method in the log-odds climbs those that could be the highest.
    """
    n = chances.shape[1] - 1
    totals, ways = np.arange(n + 1), _log_ways(n)

    def binomial(odds: np.ndarray) -> np.ndarray:
        return np.exp(ways + totals * odds[:, None] + n * log_expit(-odds)[:, None])

    grid = 2 * np.log(np.tan(np.linspace(0, np.pi / 2, int(13 * n**0.5) + 8)[1:-1]))
    heights = np.einsum("ts,gs->tg", chances, binomial(grid))  # Unlike BLAS, einsum adds in a fixed order.
    best, middle = heights.max(axis=1), heights[:, 1:-1]
    table, peak = np.nonzero((middle >= heights[:, :-2]) & (middle > heights[:, 2:]) & (middle > 0.98 * best[:, None]))
    odds, rows = grid[peak + 1], chances[table]
    for _ in range(4):
        terms, rate = rows * binomial(odds), expit(odds)
        height, excess = terms.sum(axis=1), totals - n * rate[:, None]
        np.maximum.at(best, table, height)
        slope = (terms * excess).sum(axis=1)
        bend = n * rate * (1 - rate) * height - (terms * excess**2).sum(axis=1)
        odds = np.clip(odds + slope / np.maximum(bend, 1e-12), grid[peak], grid[peak + 2])
    return np.minimum(best, 1)
