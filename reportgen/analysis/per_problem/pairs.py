"""Each comparison's verdicts gathered along the axis: who leads where, and how the runs end."""

import math
from collections.abc import Iterable, Sequence
from itertools import groupby, pairwise, takewhile
from statistics import median

import numpy as np
import pandas as pd

from reportgen.analysis.align.alignment import OVERRUN
from reportgen.analysis.align.scores import DIGITS, EXACT_INTEGERS
from reportgen.analysis.per_problem.efforts import effort_ratio, if_much_more
from reportgen.model.pairs import Dominance, Lead, Means, Moment, Pair, Passing
from reportgen.model.samples import ProblemResult, Samples
from reportgen.model.verdicts import EXACT_TEST, Comparisons, Verdict, WithheldBecause
from reportgen.stats.describe import dominance

_SIDES = (Verdict.A, Verdict.B)
_STRONGEST_FIRST = (*_SIDES, Verdict.SUGGESTIVE, Verdict.UNDECIDED, Verdict.IDENTICAL, Verdict.UNOBSERVED)
_CLEARLY_STEADIER = 1.5
_FAR = 4  # grid points


def pairs_of(result: ProblemResult) -> tuple[Pair, ...]:
    p = result.comparisons.evidence.smallest_p.tolist()
    return tuple(_pair(result, pair, p_grid) for pair, p_grid in enumerate(p))


def own_and_other(members: np.ndarray, side: int) -> tuple[int, int]:
    """A pair's two algorithms, with that of `side` first."""
    a, b = members.tolist()
    return (a, b) if side == Verdict.A else (b, a)


def turns(sides: Sequence[int]) -> list[tuple[int, list[int]]]:
    """The points at which each side (`Verdict.A` or `B`) wins, cut wherever the other takes over."""
    won = [point for point, side in enumerate(sides) if side]
    return [(side, list(points)) for side, points in groupby(won, sides.__getitem__)]


def _pair(result: ProblemResult, pair: int, p_grid: float) -> Pair:
    samples, effects = result.samples, result.effects
    (a, b), last = result.comparisons.pairs[pair].tolist(), int(result.comparisons.last_common_point[pair])
    verdicts = result.claims.verdict[pair].tolist()
    outcome, passing = _outcome(verdicts), _passing(result, pair)
    phases = _phases(result, pair, outcome)
    scores = _shown_scores(result, a, b)
    return Pair(
        problem=samples.problem.name,
        a=samples.algorithms[a],
        b=samples.algorithms[b],
        outcome=outcome,
        leads=tuple(_lead(result, pair, side, points, outcome.is_claim, passing) for side, points in phases),
        p_grid=p_grid,
        end=_moment(result, pair, Verdict.A, last) if last >= 0 else None,
        end_verdict=Verdict(verdicts[last]) if last >= 0 else Verdict.UNOBSERVED,
        before=_before_lead(result, pair, *phases[0]) if outcome is Verdict.SUGGESTIVE else None,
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


def _phases(result: ProblemResult, pair: int, outcome: Verdict) -> list[tuple[int, list[int]]]:
    """The side and the grid points of each lead."""
    if outcome.is_claim:
        return turns([code if code in _SIDES else Verdict.UNDECIDED for code in result.claims.verdict[pair].tolist()])
    # Suggestive leads come and go by chance, so each side's count as one.
    sides = result.claims.favoured_side[pair].tolist()
    return [(side, [i for i, each in enumerate(sides) if each == side]) for side in dict.fromkeys(sides) if side]


def _before_lead(result: ProblemResult, pair: int, side: int, points: list[int]) -> Moment | None:
    """The pair at the last power of ten before a lead, of those at which it is undecided."""
    undecided = np.flatnonzero(result.claims.verdict[pair, : points[0]] == Verdict.UNDECIDED).tolist()
    decades = [point for point in undecided if math.log10(result.samples.efforts[point]) % 1 == 0]
    return _moment(result, pair, side, decades[-1]) if decades else None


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
    ahead = list(takewhile(lambda point: comparisons.win_margin[pair, side, point] > 0, reversed(later)))
    if not ahead or samples.main.can_lose[stopped, ahead[0]]:
        return None
    return Passing(
        stopped=samples.algorithms[stopped], going=samples.algorithms[going], effort=float(samples.efforts[ahead[-1]])
    )


def main_stretch(points: list[int]) -> list[int]:
    """`points` without a few that lie far from the rest, and would stretch a span into saying too much."""
    cuts = [0, *(i for i in range(1, len(points)) if points[i] - points[i - 1] > _FAR), len(points)]
    longest = max((points[start:end] for start, end in pairwise(cuts)), key=len)
    return longest if 4 * len(longest) >= 3 * len(points) else points


def _chances_of_a(comparisons: Comparisons) -> np.ndarray:
    """The chance that a's run wins (pairs, efforts): against its partner where runs are paired, else against any."""
    paired = comparisons.evidence.paired_a_better
    return comparisons.pointwise.columns["prob_a_better"] if paired is None else paired


def _moment(result: ProblemResult, pair: int, side: int, point: int) -> Moment:
    """The pair at one grid point, by the measure that is claimed there, else the one that speaks most for `side`."""
    samples, comparisons, claims = result.samples, result.comparisons, result.claims
    own, other = own_and_other(comparisons.pairs[pair], side)
    columns, suffix = comparisons.pointwise.columns, "a" if side == Verdict.A else "b"
    raw_p = {name: columns[f"{EXACT_TEST[name]}_p_{suffix}"][pair, point] for name in claims.by_measure}
    tested = [name for name, p in raw_p.items() if not math.isnan(p)] or list(raw_p)
    if claimed := [name for name, sides in claims.by_measure.items() if sides[pair, point]]:
        measure = claimed[0]
    else:
        measure = min(tested, key=raw_p.__getitem__) if claims.favoured_side[pair, point] else tested[0]
    prob = _chances_of_a(comparisons)[pair, point]
    if measure == "value" and samples.main_name == "success":
        prob = columns["prob_a_better_value"][pair, point]
    solved, feasible, counts = result.summary["solved"], result.summary["feasible"], samples.counts
    return Moment(
        point=point,
        effort=float(samples.efforts[point]),
        measure=measure,
        prob=float(prob if side == Verdict.A else 1 - prob),
        p=float(raw_p[measure]),
        p_grid=float(comparisons.evidence.p_grid[pair, point]),
        solved=(int(solved[own, point]), int(solved[other, point])) if "success" in samples.measures else None,
        runs=(int(counts[own]), int(counts[other])),
        feasible=(int(feasible[own, point]), int(feasible[other, point])) if "feasible" in samples.measures else None,
        left_out=sum(len(samples.left_out.get(samples.algorithms[i], ())) for i in (own, other)),
    )


def _lead(
    result: ProblemResult, pair: int, side: int, all_points: list[int], shown: bool, passing: Passing | None
) -> Lead:
    points = main_stretch(all_points)
    samples, comparisons = result.samples, result.comparisons
    winner, loser = own_and_other(comparisons.pairs[pair], side)
    margins = (side * (comparisons.pointwise.columns["prob_a_better"][pair] - 0.5)).tolist()
    last = int(comparisons.last_common_point[pair])
    # Of equally clear points, the latest at which both were still running.
    best = _moment(result, pair, side, max(points, key=lambda point: (margins[point], point <= last, point)))
    chance_of_a = median(_chances_of_a(comparisons)[pair, points].tolist())
    median_chance = chance_of_a if side == Verdict.A else 1 - chance_of_a
    return Lead(
        winner=samples.algorithms[winner],
        loser=samples.algorithms[loser],
        shown=shown,
        effort_from=float(samples.efforts[points[0]]),
        effort_to=float(samples.efforts[points[-1]]),
        share=len(points) / (points[-1] - points[0] + 1),
        points=len(points),
        prob=median_chance if best.measure == samples.main_name else best.prob,
        best=best,
        passed_at=passing.effort if passing and passing.stopped == samples.algorithms[winner] else None,
        elsewhere=len(points) < len(all_points),
        effort_ratio=if_much_more(effort_ratio(samples, winner, loser)),
        withheld_because=WithheldBecause(result.claims.withheld_because[pair, best.point]),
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
    moment, ranges = _moment(result, pair, side, point), tuple(zip(low, high, strict=True))
    return Means(
        favoured=samples.algorithms[own],
        other=samples.algorithms[other],
        moment=moment,
        means=mean,
        medians=middle,
        ranges=ranges,
    )


def claims_table(results: Sequence[ProblemResult]) -> pd.DataFrame:
    """A row for each unbroken span of efforts with one winner; `p_grid` is the largest in the span."""
    rows = []
    for result in results:
        samples, comparisons = result.samples, result.comparisons
        efforts = samples.efforts.tolist()
        for measure, claims in result.claims.by_measure.items():
            for pair, side, first, last in spans(claims):
                winner, loser = (samples.algorithms[i] for i in own_and_other(comparisons.pairs[pair], side))
                p = comparisons.evidence.by_measure[measure].p[pair, first : last + 1].max()
                rows.append((samples.problem.name, winner, loser, measure, efforts[first], efforts[last], p))
    return pd.DataFrame(rows, columns=["problem", "winner", "loser", "measure", "effort_from", "effort_to", "p_grid"])


def spans(sides: np.ndarray) -> Iterable[tuple[int, int, int, int]]:
    """(row, side, first, last) for each unbroken stretch of `Verdict.A` or `B` in the rows of `sides`."""
    padded = np.zeros((len(sides), sides.shape[1] + 2), np.int8)
    padded[:, 1:-1] = sides
    rows, firsts = np.nonzero((sides != 0) & (sides != padded[:, :-2]))
    lasts = np.nonzero((sides != 0) & (sides != padded[:, 2:]))[1]
    return zip(rows.tolist(), sides[rows, firsts].tolist(), firsts.tolist(), lasts.tolist(), strict=True)
