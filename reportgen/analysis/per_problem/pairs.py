"""Each comparison's verdicts gathered along the axis: who leads where, and how the runs end."""

import math
from collections.abc import Sequence
from itertools import chain, takewhile

import numpy as np
import pandas as pd

from reportgen.analysis.align.alignment import OVERRUN
from reportgen.analysis.align.scores import DIGITS, EXACT_INTEGERS
from reportgen.analysis.per_problem.leads import leads_of
from reportgen.analysis.per_problem.moments import assured_chance, moment_of
from reportgen.analysis.verdicts.spans import own_and_other
from reportgen.model.pairs import Dominance, Means, Moment, Pair, Passing
from reportgen.model.samples import ProblemResult, Samples
from reportgen.model.verdicts import Verdict
from reportgen.stats.describe import dominance
from reportgen.stats.ranks import rank_sums

_CLAIM_COLUMNS = ["problem", "winner", "loser", "measure", "effort_from", "effort_to", "p_grid", "scope"]
_STRONGEST_FIRST = (Verdict.A, Verdict.B, Verdict.SUGGESTIVE, Verdict.UNDECIDED, Verdict.IDENTICAL, Verdict.UNOBSERVED)
_CLEARLY_STEADIER = 1.5


def pairs_of(result: ProblemResult) -> tuple[Pair, ...]:
    p = result.comparisons.evidence.smallest_p.tolist()
    return tuple(_pair(result, pair, p_grid) for pair, p_grid in enumerate(p))


def _pair(result: ProblemResult, pair: int, p_grid: float) -> Pair:
    samples, effects = result.samples, result.effects
    (a, b), last = result.comparisons.pairs[pair].tolist(), int(result.comparisons.last_common_point[pair])
    verdicts = result.claims.verdict[pair].tolist()
    outcome = _outcome([*verdicts, *(claim.side for claim in result.claims.spans[pair])])
    passing = _passing(result, pair)
    leads = leads_of(result, pair, passing)
    shows_values = "value" in samples.measures and assured_chance(result.comparisons, pair, samples.shown) is None
    scores = _shown_scores(result, a, b) if shows_values else None
    return Pair(
        problem=samples.problem.name,
        a=samples.algorithms[a],
        b=samples.algorithms[b],
        outcome=outcome,
        leads=leads,
        p_grid=p_grid,
        end=moment_of(result, pair, Verdict.A, last) if last >= 0 else None,
        end_verdict=Verdict(verdicts[last]) if last >= 0 else Verdict.UNOBSERVED,
        before=_before_lead(result, pair) if outcome is Verdict.SUGGESTIVE and leads else None,
        dominance=Dominance(dominance(*scores)) if scores else None,
        steadier=_steadier(result, a, b) if scores and not outcome.is_claim else None,
        means=_means_against_ranks(result, pair) if "value" in samples.measures else None,
        interval=(float(effects.prob_low[pair]), float(effects.prob_high[pair])),
        equivalent=_is_equivalent(result, pair),
        passing=passing,
        all_solved=samples.tied_on_success
        and all(result.summary["solved"][i, last] == samples.counts[i] for i in (a, b)),
    )


def _outcome(verdicts: Sequence[int]) -> Verdict:
    seen = set(verdicts)
    if {Verdict.A, Verdict.B} <= seen:
        return Verdict.BOTH
    return next(verdict for verdict in _STRONGEST_FIRST if verdict in seen)


def _before_lead(result: ProblemResult, pair: int) -> Moment | None:
    """The pair at the last power of ten before the first suggestive lead, of those at which it is undecided."""
    first, side = next((point, side) for point, side in enumerate(result.claims.favoured_side[pair].tolist()) if side)
    verdicts, efforts = result.claims.verdict[pair].tolist(), result.samples.efforts.tolist()
    undecided = [point for point in range(first) if verdicts[point] == Verdict.UNDECIDED]
    decades = [point for point in undecided if math.log10(efforts[point]) % 1 == 0]
    return moment_of(result, pair, side, decades[-1]) if decades else None


def _shown_scores(result: ProblemResult, a: int, b: int) -> tuple[np.ndarray, np.ndarray] | None:
    """Both sides' scores at `Samples.shown`, if all are known. What is left of a distribution has another shape."""
    samples = result.samples
    value, at = samples.measures.get("value"), samples.shown
    if not value or not (value.can_lose[a, at] and value.can_lose[b, at]) or _has_unknown_results(samples, a, b):
        return None
    return value.scores[samples.rows(a), at], value.scores[samples.rows(b), at]


def _has_unknown_results(samples: Samples, a: int, b: int) -> bool:
    return samples.algorithms[a] in samples.unknown or samples.algorithms[b] in samples.unknown


def _is_equivalent(result: ProblemResult, pair: int) -> bool | None:
    effects, margin = result.effects, result.effects.margin[pair]
    if math.isnan(margin):
        return None
    last = result.comparisons.last_common_point[pair]
    differ_in_a_share = any(sides[pair, last] for name, sides in result.claims.by_measure.items() if name != "value")
    if differ_in_a_share or _has_unknown_results(result.samples, *result.comparisons.pairs[pair]):
        return False
    return bool(-margin <= effects.shift_low[pair] and effects.shift_high[pair] <= margin)


def _passing(result: ProblemResult, pair: int) -> Passing | None:
    samples, comparisons = result.samples, result.comparisons
    members = comparisons.pairs[pair].tolist()
    side = int(samples.horizons[members[1]] > samples.horizons[members[0]])
    stopped, going = members[1 - side], members[side]
    if not samples.horizons[stopped] * OVERRUN < samples.horizons[going]:
        return None
    later = np.flatnonzero(samples.main.can_lose[going] & (samples.efforts > samples.horizons[stopped])).tolist()
    # What spares an algorithm a loss must not make its early lead a win, so the results count as they were logged.
    as_logged = rank_sums(samples.main.scores[samples.rows(going)], samples.main.scores[samples.rows(stopped)])
    is_ahead = as_logged.net_wins > 0
    ahead = list(takewhile(is_ahead.__getitem__, reversed(later)))
    if not ahead or samples.main.can_lose[stopped, ahead[0]]:
        return None
    return Passing(
        stopped=samples.algorithms[stopped], going=samples.algorithms[going], effort=float(samples.efforts[ahead[-1]])
    )


def _steadier(result: ProblemResult, a: int, b: int) -> str | None:
    summary, at = result.summary, result.samples.shown
    widths = [float(summary["q3"][i, at]) - float(summary["q1"][i, at]) for i in (a, b)]
    if min(result.samples.counts[[a, b]]) < 4 or not all(map(math.isfinite, widths)):
        return None
    if max(widths) > _CLEARLY_STEADIER * min(widths):
        return result.samples.algorithms[a if widths[0] < widths[1] else b]
    return ""


def _means_against_ranks(result: ProblemResult, pair: int) -> Means | None:
    """The last point with a claim on value, or a suggestive end, at which the favoured side's mean is no better."""
    comparisons, samples = result.comparisons, result.samples
    favoured_side, last = result.claims.by_measure["value"][pair].copy(), comparisons.last_common_point[pair]
    if last >= 0 and result.claims.verdict[pair, last] == Verdict.SUGGESTIVE and samples.main_name == "value":
        favoured_side[last] = result.claims.favoured_side[pair, last]
    means = result.summary["mean"][comparisons.pairs[pair]]
    size = np.abs(means).max(axis=0)
    rounding_error = size * np.where(
        (size >= 10.0**DIGITS) & (size <= EXACT_INTEGERS), np.finfo(float).eps, 10.0**-DIGITS
    )
    mean_deficit = favoured_side * samples.metric.sign * comparisons.pointwise.columns["mean_difference"][pair]
    against = np.flatnonzero((favoured_side != 0) & (mean_deficit >= -rounding_error))
    if not len(against):
        return None
    point, side = int(against[-1]), int(favoured_side[against[-1]])
    if side * (comparisons.pointwise.columns["prob_a_better"][pair, point] - 0.5) <= 0 and samples.main_name == "value":
        return None  # The lead is in successes, and the ranks of the values agree with their means.
    own, other = own_and_other(comparisons.pairs[pair], side)
    mean, middle, low, high = (
        tuple(result.summary[name][[own, other], point].tolist()) for name in ("mean", "median", "min", "max")
    )
    moment, ranges = moment_of(result, pair, side, point), tuple(zip(low, high, strict=True))
    return Means(
        favoured=samples.algorithms[own],
        other=samples.algorithms[other],
        moment=moment,
        means=mean,
        medians=middle,
        ranges=ranges,
    )


def claims_table(results: Sequence[ProblemResult]) -> pd.DataFrame:
    """A row for each claim: an unbroken span of efforts with one winner, at each of them or on average."""
    rows = []
    for result in results:
        samples, pairs, efforts = result.samples, result.comparisons.pairs, result.samples.efforts.tolist()
        for claim in chain.from_iterable(result.claims.spans):
            winner, loser = (samples.algorithms[i] for i in own_and_other(pairs[claim.pair], claim.side))
            span = efforts[claim.first], efforts[claim.last]
            rows.append((samples.problem.name, winner, loser, claim.measure, *span, claim.p, claim.scope.value))
    return pd.DataFrame(rows, columns=_CLAIM_COLUMNS)
