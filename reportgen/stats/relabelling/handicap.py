"""How large a lead is: the handicap that must be added to a's scores until neither side wins more often.

On one problem without timeouts this is the shift of Hodges and Lehmann (1963). The lead is that of `stratified.py`,
and it changes only where the handicap equals a difference between two opposing runs. So the estimate and the limit are
order statistics of those differences, and only the place of the limit among them has to be searched for.
"""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from reportgen.stats.relabelling.stratified import Strata, merits_of, stratified_lead

MOST_RUNS = 200  # Of a larger sample, this many quantiles give the differences. All its runs enter the deviate.
_CELLS = 1_000_000
_INTERPOLATIONS = 5  # After these the search halves its bracket.
_PARTS = 100  # The limit is sought to within this part of its distance from the estimate, and errs outwards.


@dataclass(frozen=True, kw_only=True)
class Race:
    """Comparisons whose runs lie alike on the problems, one in each row. Lower scores are better, and none is NaN.

    `scores` (rows, runs) has each problem's runs of a and then of b. `timeouts` (rows, problems, 2) is each side's
    worst observable score: an infinite score lies somewhere beyond it. A handicap moves a's timeout with its scores,
    and all scores beyond the smaller timeout then tie for worst. A handicap beyond `largest_finite` stands for an
    infinite one.
    """

    scores: np.ndarray
    timeouts: np.ndarray
    strata: Strata
    largest_finite: float = np.inf

    def rows(self, rows: np.ndarray | slice) -> "Race":
        return replace(self, scores=self.scores[rows], timeouts=self.timeouts[rows])


class Handicap(NamedTuple):
    """Each is (rows,), and positive where a is ahead.

    `estimate` is the middle of the handicaps at which the sides are even. Where timeouts leave one end of those open,
    it is the other end, and NaN if that does not show who is ahead. `low` is the lower confidence limit.
    """

    estimate: np.ndarray
    low: np.ndarray


@dataclass(frozen=True, kw_only=True)
class _Meetings:
    """Run `a[i]` meets run `b[i]`, and the `weights` of a problem's meetings sum to 1.

    They index a row of scores once its `thinned` parts are sorted.
    """

    a: np.ndarray
    b: np.ndarray
    weights: np.ndarray
    thinned: list[slice]


def handicap(race: Race, critical_z: float | None) -> Handicap:
    """By how much is a ahead, and by how much at least? With a smaller handicap than `low`, z reaches `critical_z`.

    Without `critical_z` the limit is NaN. The upper limit is minus the lower one of the race with its sides swapped.
    """
    meetings = _meetings_of(race.strata)
    estimate, low = np.full((2, len(race.scores)), np.nan)
    step = max(_CELLS // max(2 * len(meetings.a), race.scores.shape[1]), 1)
    for start in range(0, len(race.scores) if len(meetings.a) else 0, step):
        rows = slice(start, start + step)
        turns, even_from, even_to = _turning_points(race.rows(rows), meetings)
        each = np.arange(len(turns))
        estimate[rows] = _middle(*_with_infinities(turns[each, [even_from, even_to]], race))
        if critical_z is not None:
            low[rows] = _lower_limit(race.rows(rows), turns, even_from, critical_z)
    return Handicap(estimate, _with_infinities(low, race))


def _with_infinities(handicaps: np.ndarray, race: Race) -> np.ndarray:
    return np.where(np.abs(handicaps) > race.largest_finite, np.copysign(np.inf, handicaps), handicaps)


def _meetings_of(strata: Strata) -> _Meetings:
    firsts = (np.cumsum(strata.runs) - strata.runs.ravel()).reshape(-1, 2)
    is_matched = np.array([matching is not None for matching in strata.matchings])
    runs, kept = strata.runs[~is_matched], np.minimum(strata.runs[~is_matched], MOST_RUNS)
    sizes = kept.prod(axis=1)
    problem = np.repeat(np.arange(len(sizes)), sizes)
    places = np.divmod(np.arange(sizes.sum()) - (np.cumsum(sizes) - sizes)[problem], kept[problem, 1])
    own_firsts, spacing = firsts[~is_matched], runs / kept
    a, b = (
        [own_firsts[problem, side] + ((places[side] + 0.5) * spacing[problem, side]).astype(int)] for side in (0, 1)
    )
    weights = [1 / sizes[problem]]
    for (first_a, first_b), matching in zip(firsts.tolist(), strata.matchings, strict=True):
        if matching:
            a.append(first_a + matching.a)
            b.append(first_b + matching.b)
            weights.append(np.ones(len(matching.a)) / len(matching.a))
    thinned = [
        slice(first, first + count) for first, count in zip(own_firsts[runs > kept], runs[runs > kept], strict=True)
    ]
    return _Meetings(a=np.concatenate(a), b=np.concatenate(b), weights=np.concatenate(weights), thinned=thinned)


def _turning_points(race: Race, meetings: _Meetings) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The sorted handicaps at which a meeting's outcome turns, between -inf and inf.

    With them come each row's places of the turn at which a stops leading, and of that at which b starts to lead.
    """
    scores, count = race.scores.copy(), len(meetings.a)
    for part in meetings.thinned:
        scores[:, part].sort()
    at_least = np.minimum(scores, np.repeat(race.timeouts.reshape(len(scores), -1), race.strata.runs.ravel(), axis=1))
    turns = np.empty((len(scores), 2 * count + 2))
    turns[:, 0], turns[:, -1] = -np.inf, np.inf
    weigh_alike = np.ptp(meetings.weights) == 0
    middle = np.full(len(turns), count)
    with np.errstate(invalid="ignore", over="ignore"):
        if weigh_alike and np.isfinite(scores).all() and np.array_equal(at_least, scores):
            # Without timeouts, a stops winning a meeting just where it starts to lose it.
            differences = scores.take(meetings.b, 1)
            differences -= scores.take(meetings.a, 1)
            differences.sort()
            turns[:, 1:-1:2] = turns[:, 2:-1:2] = differences
            return turns, middle, middle + 1
        # Equal infinities give NaN. They tie whatever the handicap, so a never wins and never loses.
        np.fmax(at_least.take(meetings.b, 1) - scores.take(meetings.a, 1), -np.inf, out=turns[:, 1 : count + 1])
        np.fmin(scores.take(meetings.b, 1) - at_least.take(meetings.a, 1), np.inf, out=turns[:, count + 1 : -1])
    if weigh_alike:
        turns.sort()
        return turns, middle, middle + 1
    order = turns[:, 1:-1].argsort()
    turns[:, 1:-1] = np.take_along_axis(turns[:, 1:-1], order, axis=1)
    leads = meetings.weights.sum() - np.tile(meetings.weights, 2)[order].cumsum(axis=1)
    rounding = meetings.weights.min() * 1e-3
    return turns, 1 + (leads > rounding).sum(axis=1), 1 + (leads >= -rounding).sum(axis=1)


def _middle(low: np.ndarray, high: np.ndarray) -> np.ndarray:
    is_closed = np.isfinite(low) & np.isfinite(high)
    bound = np.where(low > 0, low, np.where(high < 0, high, np.nan))
    return np.where(is_closed, np.where(is_closed, low, 0) / 2 + np.where(is_closed, high, 0) / 2, bound)


def _lower_limit(race: Race, turns: np.ndarray, even_from: np.ndarray, critical_z: float) -> np.ndarray:
    """Gap k lies between turns k and k + 1. The search narrows a bracket from a rejected gap to an accepted one."""
    each = np.arange(len(turns))
    rejected = (turns == -np.inf).sum(axis=1) - 2
    accepted = np.minimum(even_from, (turns < np.inf).sum(axis=1))
    z_rejected, z_accepted = np.full(len(turns), np.nan), np.zeros(len(turns))
    distance = _distance_without_ties(race.strata, critical_z) * (turns.shape[1] - 2)
    tolerance = max(int(distance / _PARTS), 1)
    guess, attempts = even_from - distance, 0
    while (is_open := (accepted - rejected > tolerance) & (turns[each, rejected + 1] < turns[each, accepted])).any():
        rows = each[is_open]
        gaps = np.clip(guess[rows], rejected[rows] + tolerance, accepted[rows] - tolerance).astype(int)
        z = _deviate(race.rows(rows), _between(turns[rows, gaps], turns[rows, gaps + 1]))
        is_rejected = z >= critical_z
        rejected[rows[is_rejected]], z_rejected[rows[is_rejected]] = gaps[is_rejected], z[is_rejected]
        accepted[rows[~is_rejected]], z_accepted[rows[~is_rejected]] = gaps[~is_rejected], z[~is_rejected]
        if tolerance > 1:
            is_near = z_rejected < critical_z * (1 + 1 / _PARTS)
            accepted[is_near] = np.minimum(accepted, rejected + 1)[is_near]
        attempts += 1
        if attempts < _INTERPOLATIONS:
            inside = accepted - (accepted - rejected) * (critical_z - z_accepted) / (z_rejected - z_accepted)
            beyond = even_from - (even_from - accepted) * critical_z / np.maximum(z_accepted, critical_z / 4)
            guess = np.where(np.isnan(z_rejected), beyond, inside) - (tolerance - 1) / 2
        else:
            guess = (accepted + rejected) / 2
    return np.asarray(turns[each, np.minimum(rejected + 1, accepted)])


def _distance_without_ties(strata: Strata, critical_z: float) -> float:
    """The share of the turns between the estimate and the limit, if no runs tie and both sides have one spread."""
    na, nb = strata.units[strata.units[:, 0] > 0].T
    variance = np.where(nb > 0, (na + nb + 1) / (3 * na * np.maximum(nb, 1)), 1 / na).sum()
    return float(critical_z * np.sqrt(variance) + strata.step) / (2 * len(na))


def _between(low: np.ndarray, high: np.ndarray) -> np.ndarray:
    """A finite handicap in each gap."""
    has_low, has_high = np.isfinite(low), np.isfinite(high)
    low, high = np.where(has_low, low, 0), np.where(has_high, high, 0)
    with np.errstate(over="ignore"):
        open_ended = np.where(has_low, low + np.abs(low) + 1, high - np.abs(high) - 1)
    return np.where(has_low & has_high, low / 2 + high / 2, np.nan_to_num(open_ended))


def _deviate(race: Race, handicaps: np.ndarray) -> np.ndarray:
    runs = race.strata.runs
    is_a = np.repeat(np.tile([True, False], len(runs)), runs.ravel())
    with np.errstate(over="ignore"):
        scores = race.scores + handicaps[:, None] * is_a
    cutoffs = np.minimum(race.timeouts[:, :, 0] + handicaps[:, None], race.timeouts[:, :, 1])
    scores[scores > np.repeat(cutoffs, runs.sum(axis=1), axis=1)] = np.inf
    return stratified_lead(merits_of(scores, race.strata), race.strata, continuity=True).z
