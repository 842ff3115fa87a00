"""Results over all problems. An axis of length "efforts + 1" ends with each problem at the end of its own runs."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np
import pandas as pd

Resampled = Literal["runs", "problems"]


@dataclass(frozen=True)
class Contests:
    """The pairwise tests over problems. `pairs` indexes `Records.algorithms`; the arrays are (pairs, efforts + 1).

    `p` is adjusted over the axis, and `adjusted` over the pairs too. `winner` is 1 for a, -1 for b, else 0.
    `prob` is the mean chance that a's run wins. Fewer than `needed` functions can give no claim.
    """

    pairs: np.ndarray
    p: np.ndarray
    adjusted: np.ndarray
    winner: np.ndarray
    prob: np.ndarray
    needed: int


class OverallLead(NamedTuple):
    """A claim over problems, as in `Lead`. The efforts are NaN where it holds only for final values or run ends."""

    winner: str
    loser: str
    effort_from: float
    effort_to: float
    share: float
    points: int
    prob: float
    at_end: bool
    elsewhere: bool


@dataclass(frozen=True)
class Ranking:
    """`means` and `observed_share` (of the problems) are (algorithms, efforts + 1); `ends` is (problems, algorithms).

    `problems` (how many were ranked) and Friedman's test are (efforts + 1,). `distance` is Nemenyi's.
    """

    means: np.ndarray
    observed_share: np.ndarray
    problems: np.ndarray
    ends: np.ndarray
    chi_square: np.ndarray
    f: np.ndarray
    p: np.ndarray
    distance: float


@dataclass(frozen=True)
class Aggregates:
    """Estimates as (value, low, high): `interquartile` (algorithms, 3, efforts + 1), `median` (algorithms, 3) and
    `improvement` (3, pairs). The first two are None without values.

    `scored` problems were normalised: by the user's scores if `given`, and `logarithmic` of them by ratios.
    """

    interquartile: np.ndarray | None
    median: np.ndarray | None
    pairs: np.ndarray
    improvement: np.ndarray
    resampled: Resampled
    scored: int
    given: bool
    logarithmic: int


@dataclass(frozen=True)
class Runtimes:
    """`shares` (algorithms, 3, efforts + 1) is the share of runs and targets reached, with its interval.

    `profile` (algorithms, factors) is the share of targets on which an algorithm is within that factor of the fastest.
    `by_dimension` has the final share, with a row for each dimension and a column for each algorithm.
    """

    shares: np.ndarray
    horizons: np.ndarray
    factors: np.ndarray
    profile: np.ndarray
    by_dimension: pd.DataFrame
    problems: int
    targets: int
    resampled: Resampled


@dataclass(frozen=True)
class Overall:
    """`shared` indexes the problems on which every algorithm has results. `functions` counts independent problems.

    `groups` are sets of algorithms among which nothing is decided at the end. A part is None where the data do not
    allow it.
    """

    efforts: np.ndarray
    per_dimension: bool
    shared: tuple[int, ...]
    functions: int
    contests: Contests | None
    leads: tuple[OverallLead, ...]
    claims: pd.DataFrame
    ranking: Ranking | None
    groups: tuple[tuple[int, ...], ...]
    aggregates: Aggregates | None
    runtimes: Runtimes | None
    tuning: pd.DataFrame
