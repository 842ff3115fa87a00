"""Friedman's test of ranks over problems, and Nemenyi's critical distance."""

from typing import NamedTuple

import numpy as np
from scipy.special import fdtrc, gammaln, ndtr

from reportgen.stats.ranks import midranks
from reportgen.stats.roots import bisect


class Friedman(NamedTuple):
    """The statistics χ² and F, and the p-value to report, each (efforts,).

    `p` is that of F, but no less than the chance that all problems agree on one order. Perfect agreement makes F
    infinite and its own p-value zero, even on two problems.
    """

    chi_square: np.ndarray
    f: np.ndarray
    p: np.ndarray


def friedman(scores: np.ndarray) -> Friedman:
    """Do the algorithms rank differently over the problems? (Friedman, 1937; F by Iman and Davenport, 1980.)

    Scores are (problems, algorithms, efforts), or (problems, algorithms) for one effort. Ties share a mid-rank and the
    statistic is corrected for them. A problem with a NaN at an effort is left out there, for every algorithm. The tests
    are undefined with fewer than two problems or algorithms, or when everything ties.
    """
    scores = np.moveaxis(np.asarray(scores, dtype=float), 1, 0)
    k = len(scores)
    complete = ~np.isnan(scores).any(axis=0)
    n = complete.sum(axis=0)
    # A problem that is left out becomes a full tie, which adds nothing to the sums of centred ranks.
    centred = midranks(np.where(complete, scores, 0).reshape(k, -1)).reshape(scores.shape) - (k + 1) / 2
    sums, squares = centred.sum(axis=1), (centred**2).sum(axis=0)
    between, total = (sums**2).sum(axis=0), np.where(n > 1, squares.sum(axis=0), np.nan)
    with np.errstate(invalid="ignore", divide="ignore"):
        chi_square = (k - 1) * between / total
        f = (n - 1) * between / (n * total - between)
    p_f = fdtrc(k - 1, (k - 1) * (n - 1), f)
    agreement = np.exp(-gammaln(k + 1) * np.maximum((squares > 0).sum(axis=0) - 1, 0))
    return Friedman(chi_square=chi_square, f=f, p=np.maximum(p_f, agreement))


def critical_distance(algorithms: int, problems: int, alpha: float = 0.05) -> float:
    """How far apart must two mean ranks be for Nemenyi's test to tell them apart? (Demšar, 2006.)

    Undefined without two algorithms and a problem. The range of k standard normal values is below q with probability
    k ∫ φ(z) (Φ(z) − Φ(z − q)) ^ (k − 1) dz; the integrand is so smooth that a plain sum gives it to rounding error.
    """
    if algorithms < 2 or problems < 1:
        return np.nan
    z, step = np.linspace(-9, 9, 721, retstep=True)
    density, below = algorithms * step * np.exp(-(z**2) / 2) / np.sqrt(2 * np.pi), ndtr(z)
    q = bisect(lambda q: np.sum(density * (below - ndtr(z - q)) ** (algorithms - 1)) < 1 - alpha, 0, 20)
    return float(q * np.sqrt(algorithms * (algorithms + 1) / (12 * problems)))
