"""A pair's claims gathered into leads: one for each turn that a side has along the axis."""

from collections.abc import Sequence
from itertools import groupby
from math import isnan
from statistics import fmean, median

import numpy as np

from reportgen.analysis.per_problem.efforts import effort_ratio, if_much_more
from reportgen.analysis.per_problem.moments import moment_of
from reportgen.analysis.verdicts.spans import main_stretch, own_and_other
from reportgen.model.pairs import Lead, Passing
from reportgen.model.samples import ProblemResult
from reportgen.model.verdicts import Claim, Scope, Verdict, WithheldBecause


def leads_of(result: ProblemResult, pair: int, passing: Passing | None) -> tuple[Lead, ...]:
    """The leads that are shown or, without any, those that are suggested."""
    if claims := result.claims.spans[pair]:
        turns = [list(turn) for _, turn in groupby(claims, key=lambda claim: claim.side)]
        return tuple(_shown_lead(result, turn, passing) for turn in turns)
    # Suggestive leads come and go by chance, so each side's count as one.
    sides = result.claims.favoured_side[pair].tolist()
    return tuple(
        _lead(result, pair, side, [point for point, each in enumerate(sides) if each == side], None, passing)
        for side in dict.fromkeys(sides)
        if side
    )


def _shown_lead(result: ProblemResult, claims: Sequence[Claim], passing: Passing | None) -> Lead:
    """A turn is told by its single efforts, unless a window covers more than twice as many."""
    pair, side = claims[0].pair, claims[0].side
    points = sorted({point for claim in claims if claim.scope is Scope.EACH for point in claim.points})
    windows = [claim for claim in claims if claim.scope is Scope.AVERAGE]
    widest = max(windows, key=lambda claim: (len(claim.points), claim.last), default=None)
    if widest and len(widest.points) > 2 * len(points):
        return _lead(result, pair, side, list(widest.points), widest, passing)
    return _lead(result, pair, side, points, None, passing)


def _even_where_unknown(chances: np.ndarray) -> list[float]:
    """An effort at which a run has no value yet has no chance to show, and counts as even."""
    return [0.5 if isnan(chance) else chance for chance in chances.tolist()]


def _lead(
    result: ProblemResult, pair: int, side: int, all_points: list[int], window: Claim | None, passing: Passing | None
) -> Lead:
    """The lead on average over `window`, whose points are `all_points`, or else at their main stretch."""
    samples, comparisons = result.samples, result.comparisons
    if window:
        is_tested = ~np.isnan(comparisons.evidence.by_measure[window.measure].p_each[pair, int(side == Verdict.B)])
        points = [point for point in all_points if is_tested[point]]
    else:
        points = main_stretch(all_points)
    winner, loser = own_and_other(comparisons.pairs[pair], side)
    last = int(comparisons.last_common_point[pair])
    # A window is clearest where its own measure is, which need not be the main one.
    of_measure = f"_{window.measure}" if window and window.measure != samples.main_name else ""
    unpaired_chances = _even_where_unknown(comparisons.pointwise.columns[f"prob_a_better{of_measure}"][pair])
    # Of equally clear points, the latest at which both were still running.
    clearest = max(points, key=lambda point: (side * (unpaired_chances[point] - 0.5), point <= last, point))
    best = moment_of(result, pair, side, clearest, window.measure if window else "")
    chances = _even_where_unknown(comparisons.chances_of_a[pair, points])
    chance_of_a = fmean(chances) if window else median(chances)
    chance = chance_of_a if side == Verdict.A else 1 - chance_of_a
    return Lead(
        winner=samples.algorithms[winner],
        loser=samples.algorithms[loser],
        shown=bool(result.claims.spans[pair]),
        scope=Scope.AVERAGE if window else Scope.EACH,
        effort_from=float(samples.efforts[points[0]]),
        effort_to=float(samples.efforts[points[-1]]),
        share=len(points) / (points[-1] - points[0] + 1),
        points=len(points),
        prob=chance if best.measure == samples.main_name else best.prob,
        best=best,
        passed_at=passing.effort if passing and passing.stopped == samples.algorithms[winner] else None,
        elsewhere=not window and len(points) < len(all_points),
        effort_ratio=if_much_more(effort_ratio(samples, winner, loser)),
        withheld_because=WithheldBecause(result.claims.withheld_because[pair, best.point]),
    )
