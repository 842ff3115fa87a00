"""P-values adjusted over many hypotheses by the step-down maximum statistic (Westfall and Young 1993)."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from reportgen.stats.classic.mann_whitney import is_exact
from reportgen.stats.classic.rank_tables import exact_tails
from reportgen.stats.distinct import distinct_rows
from reportgen.stats.ranks import rank_sums
from reportgen.stats.relabelling import sieve
from reportgen.stats.relabelling.arrangements import Arrangements
from reportgen.stats.relabelling.tail_bound import log_moments

BARELY = 5  # So few draws reach a score that the count says little; one may be the observed arrangement itself.
_SLACK = 1e-4  # Equal scores must compare equal after rounding to single precision.
_USUAL_Z = 1  # So many arrangements reach this that to sift them saves nothing.
_WORTH_A_SIEVE = 5_000_000  # multiplications
_BUFFER = 512  # NumPy copies rows that are shorter than its buffer, which doubles the time of arithmetic on them.
_CELLS = 130_000  # So many scores at a time stay in the processor's cache.
_TILTS = np.array([4.5, 6, 8, 12, 20, 80])


class Adjusted(NamedTuple):
    """`p` is for each hypothesis. `saturated` says that next to no random draw reached the highest score."""

    p: np.ndarray
    saturated: bool


class _Family(NamedTuple):
    """Hypotheses by rising observed score. The z of hypothesis i is the lead of `rows[row_of[i]]` times `scales[i]`."""

    rows: np.ndarray
    row_of: np.ndarray
    scales: np.ndarray
    penalties: np.ndarray
    scores: np.ndarray


def standardised_leads(merits: np.ndarray, arrangements: Arrangements) -> tuple[np.ndarray, np.ndarray]:
    """Each row's lead in units of its spread over all arrangements, and the inverse of that; both 0 if all tie."""
    n, first = arrangements.size, arrangements.first
    share = 1.0 if first is None else first * (n - first) / (n * (n - 1))
    spread = np.sqrt(np.einsum("hn,hn->h", merits, merits, dtype=float) * share)
    scales = 1 / np.where(spread > 0, spread, np.inf)
    return merits[:, :first].sum(axis=1) * scales, scales


def step_down(
    merits: np.ndarray,
    arrangements: Arrangements,
    *,
    penalties: np.ndarray | float = 0.0,
    bounds: np.ndarray | float = np.inf,
    rough_above: float = 1.0,
) -> Adjusted:
    """How often does relabelling whole runs give, anywhere, a score as high as each hypothesis shows?

    Each row of `merits` (hypotheses, runs) is one one-sided hypothesis. Its lead is the sum over the first
    `arrangements.first` runs, where the row sums to 0; under sign flips it is the sum of the row. Whole numbers keep
    the matrix product exact, whatever the BLAS. With z the standardised lead, the score is z|z| less the hypothesis's
    penalty. `bounds` caps the observed z, and never that of a relabelling.

    A hypothesis without a positive z gets 1. Where the first draws put p above `rough_above`, no more are spent on it.
    The chance of any false rejection is at most the level.
    """
    z, scales = standardised_leads(merits, arrangements)
    z, penalties = np.minimum(z, bounds), np.broadcast_to(penalties, z.shape)
    scores, p = z * np.abs(z) - penalties, np.ones(len(z))
    has_a_chance = scores > scores.max(where=z <= 0, initial=-np.inf)
    if not has_a_chance.any():
        return Adjusted(p, False)
    order = np.argsort(scores, kind="stable")
    order = order[scales[order] > 0]
    rows, row_of, signs = _distinct_rows(merits[order])
    family = _Family(rows, row_of, scales[order] * signs, penalties[order], scores[order])
    first_counted = len(order) - int(has_a_chance.sum())
    adjusted, saturated = _adjust(family, first_counted, arrangements, rough_above)
    p[order[first_counted:]] = np.minimum(np.maximum.accumulate(adjusted[::-1])[::-1], 1)
    return Adjusted(p, saturated)


def _distinct_rows(merits: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """A hypothesis and its mirror share a row of the product, and so do efforts at which no rank has changed."""
    signs = np.sign(merits[np.arange(len(merits)), (merits != 0).argmax(axis=1)])
    rows, row_of = distinct_rows((merits * signs[:, None] + 0.0).astype(np.float32))
    return rows, row_of, signs


def _adjust(family: _Family, first_counted: int, arrangements: Arrangements, rough_above: float) -> Adjusted:
    """The p of each hypothesis from `first_counted` on, before it is raised to those of higher scores."""
    if (exact := _exact_p(family, first_counted, arrangements.first)) is not None:
        return Adjusted(np.full(1, exact), False)
    reached, tried = np.zeros((2, len(family.scores)))
    lowest = first_counted
    for block, weights in enumerate(arrangements.blocks()):
        with np.errstate():
            np.setbufsize(_BUFFER)  # until the end of this `with`
            for leads in _leads_that_matter(family, lowest, arrangements, block, weights):
                reached[lowest:] += _count_reaching(family, lowest, leads)
        tried[lowest:] += weights.shape[1]
        if not arrangements.complete:
            lowest = int(np.flatnonzero(reached > rough_above * tried).max(initial=lowest - 1)) + 1
        if lowest == len(reached):
            break
    reached, tried = reached[first_counted:], tried[first_counted:]
    if arrangements.complete:
        return Adjusted(reached / tried, False)
    p = (reached + 1) / (tried + 1)
    beyond = reached < BARELY
    if beyond.any():
        p[beyond] = np.minimum(p[beyond], _tail_sum(family, family.scores[first_counted:][beyond], arrangements.first))
    return Adjusted(p, bool(beyond[-1]))


def _exact_p(family: _Family, first_counted: int, first: int | None) -> float | None:
    """Mann and Whitney's tails need no draws. They apply to one row of ranks, as final values give."""
    is_one_test = len(family.rows) == 1 and first_counted == len(family.scores) - 1 <= 1
    if first is None or not is_one_test or family.penalties[0] != family.penalties[-1]:
        return None
    row = family.rows[0]
    ranks = rank_sums(-row[:first], -row[first:])
    if not np.array_equal(ranks.centred_ranks[0], row) or not is_exact(len(row), ranks.ties)[0]:
        return None
    at_least, at_most = exact_tails(ranks.na, ranks.nb, int(ranks.ties[0]))
    least_z = np.sqrt(np.maximum(family.scores[-1] - _SLACK + family.penalties, 0))
    places = ranks.na * ranks.nb + np.ceil(least_z / np.abs(family.scales)).astype(int)
    tails = np.where(family.scales[:, None] > 0, at_least, at_most[::-1])
    return float(sum(tail[place] for tail, place in zip(tails, places, strict=True) if place < len(tail)))


def _leads_that_matter(
    family: _Family, lowest: int, arrangements: Arrangements, block: int, weights: np.ndarray
) -> Iterator[np.ndarray]:
    """One block's leads (rows, arrangements) in parts, less most of those that reach no score from `lowest` on."""
    least_z = np.sqrt(np.maximum(family.scores[lowest] - 2 * _SLACK + family.penalties, 0))
    has_many_runs = arrangements.size > sieve.MOST_RUNS
    if least_z.min() > _USUAL_Z:
        least_leads = np.full(len(family.rows), np.inf)
        np.minimum.at(least_leads, family.row_of, least_z / np.abs(family.scales))
        if has_many_runs or len(family.rows) * weights.size < _WORTH_A_SIEVE:
            leads = family.rows @ weights
            yield leads.compress((np.abs(leads) >= least_leads.astype(np.float32)[:, None]).any(axis=0), axis=1)
            return
        weights = weights.compress(sieve.may_reach(family.rows, least_leads, arrangements, block), axis=1)
    step = weights.shape[1] if has_many_runs else max(_CELLS // len(family.scores), _BUFFER)
    for start in range(0, weights.shape[1], step):
        yield family.rows @ weights[:, start : start + step]


def _count_reaching(family: _Family, lowest: int, leads: np.ndarray) -> np.ndarray:
    """In how many arrangements each hypothesis from `lowest` on is reached, by itself or one below it.

    `leads` is (rows, arrangements).
    """
    thresholds = (family.scores[lowest:] - _SLACK).astype(np.float32)
    scores = leads[family.row_of]
    scores *= family.scales.astype(np.float32)[:, None]
    scores *= np.abs(scores)
    scores -= family.penalties.astype(np.float32)[:, None]
    highest = scores[:lowest].max(axis=0, initial=-np.inf)
    for row in scores[lowest:]:
        highest = np.maximum(highest, row, out=row)
    return np.bitwise_count(np.packbits(scores[lowest:] >= thresholds[:, None], axis=1)).sum(axis=1)


def _tail_sum(family: _Family, scores: np.ndarray, first: int | None) -> np.ndarray:
    """An upper bound on the chance that any hypothesis reaches each of `scores`: the sum of Chernoff's bounds."""
    terms = family.rows[family.row_of] * family.scales[:, None]
    highest_z = np.abs(terms).sum(axis=1) if first is None else np.sort(terms, axis=1)[:, -first:].sum(axis=1)
    needed_z = np.sqrt(np.maximum(scores[:, None] + family.penalties, 0))
    attainable = needed_z <= highest_z + _SLACK
    relevant = attainable.any(axis=0)
    moments = log_moments(terms[relevant], first, _TILTS)
    exponents = (moments[:, None] - _TILTS[:, None, None] * needed_z[:, relevant]).min(axis=0)
    with np.errstate(under="ignore"):
        total = np.exp(np.minimum(exponents, 0)).sum(axis=1, where=attainable[:, relevant])
    return np.maximum(total, np.finfo(float).tiny)
