"""One pair at one grid point, in the figures that a sentence quotes."""

import math

from reportgen.analysis.verdicts.spans import own_and_other
from reportgen.model.pairs import Moment
from reportgen.model.samples import ProblemResult
from reportgen.model.verdicts import EXACT_TEST, Comparisons, Verdict

_CLEAR_LOSS = 0.1


def assured_chance(comparisons: Comparisons, pair: int, point: int) -> float | None:
    """The chance that the deciding test grants the side that is ahead as logged, where logging takes much from it."""
    margin = float(comparisons.pointwise.columns["prob_a_better"][pair, point]) - 0.5
    assured_margin = float(comparisons.win_margin[pair, int(margin < 0), point])
    return 0.5 + assured_margin if abs(margin) >= _CLEAR_LOSS and assured_margin <= abs(margin) - _CLEAR_LOSS else None


def moment_of(result: ProblemResult, pair: int, side: int, point: int, claimed_in: str = "") -> Moment:
    """The pair at one grid point, by the measure that is claimed there, else the one that speaks most for `side`.

    `claimed_in` names the measure of a claim on average over a window around the point.
    """
    samples, comparisons, claims = result.samples, result.comparisons, result.claims
    own, other = own_and_other(comparisons.pairs[pair], side)
    columns, suffix = comparisons.pointwise.columns, "a" if side == Verdict.A else "b"
    raw_p = {name: columns[f"{EXACT_TEST[name]}_p_{suffix}"][pair, point] for name in claims.by_measure}
    tested = [name for name, p in raw_p.items() if not math.isnan(p)] or list(raw_p)
    if claimed := [name for name, sides in claims.by_measure.items() if sides[pair, point] or name == claimed_in]:
        measure = claimed[0]
    else:
        measure = min(tested, key=raw_p.__getitem__) if claims.favoured_side[pair, point] else tested[0]
    prob = comparisons.chances_of_a[pair, point]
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
        assured=assured_chance(comparisons, pair, point) if measure == samples.main_name else None,
    )
