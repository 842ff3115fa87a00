"""The windows of the effort axis over which one side of a pair may be shown better."""

from dataclasses import dataclass
from enum import IntEnum
from functools import lru_cache

import numpy as np

_PARTS = (1, 2, 4, 8)
AVERAGES = sum(_PARTS)  # The most windows of several efforts that an axis can have.
_PENALTY_WEIGHT = 1.35


class Kind(IntEnum):
    """Each kind gets a share of the level, so that many single efforts do not drown the end or the whole axis."""

    LAST = 0
    WHOLE = 1
    SPAN = 2
    SINGLE = 3


@dataclass(frozen=True, kw_only=True)
class Hypotheses:
    """The windows of one measure in one direction: first each of the `points` alone, and then the `averages`."""

    points: np.ndarray
    averages: np.ndarray  # (windows, 2): the first and the last grid point, with wider windows first.
    members: np.ndarray  # (hypotheses, efforts): 1 for the efforts in a window, and else 0.
    kinds: np.ndarray


def hypotheses_of(may_claim: np.ndarray, both_ran: np.ndarray) -> Hypotheses:
    """Both arguments flag efforts. Past those to which `both_ran`, each effort is only tested alone."""
    return _hypotheses_of(may_claim.tobytes(), both_ran.tobytes())


@lru_cache(maxsize=64)
def _hypotheses_of(may_claim: bytes, both_ran: bytes) -> Hypotheses:
    is_claimable = np.frombuffer(may_claim, bool)
    points, common = np.flatnonzero(is_claimable), np.flatnonzero(is_claimable & np.frombuffer(both_ran, bool))
    size = len(common)
    bounds = [
        (common[i * size // parts], common[(i + 1) * size // parts - 1])
        for parts in _PARTS
        if size >= 2 * parts
        for i in range(parts)
    ]
    averages = np.array(bounds, int).reshape(-1, 2)
    firsts, lasts = np.concatenate([np.column_stack([points, points]), averages]).T
    places = np.arange(len(is_claimable))
    members = (firsts[:, None] <= places) & (places <= lasts[:, None]) & is_claimable
    kinds = np.repeat([Kind.SINGLE, Kind.SPAN], [len(points), len(averages)])
    if size:
        kinds[size - 1] = Kind.LAST
    if len(averages):
        kinds[len(points)] = Kind.WHOLE
    return Hypotheses(points=points, averages=averages, members=members.astype(float), kinds=kinds)


def penalties_of(kinds: np.ndarray) -> np.ndarray:
    """What each of a pair's hypotheses pays, in units of z², for the number of its kind."""
    return _PENALTY_WEIGHT * np.log(np.bincount(kinds)[kinds])
