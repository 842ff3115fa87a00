"""The one decision: which p-values, over the whole report, become claims."""

from collections.abc import Sequence

import numpy as np

from reportgen.analysis.verdicts.leaders import leaders_of
from reportgen.analysis.verdicts.wins import count_wins
from reportgen.model.samples import ComparedProblem, ProblemResult
from reportgen.model.verdicts import Claims, Evidence, Family, Verdict, WithheldBecause
from reportgen.stats.adjust import benjamini_hochberg


def family_of(problems: Sequence[ComparedProblem], alpha: float) -> Family:
    """Benjamini-Hochberg over the comparisons, then Benjamini and Bogomolov's threshold within them."""
    p = np.concatenate([problem.comparisons.evidence.smallest_p for problem in problems])
    passed = int((benjamini_hochberg(p) <= alpha).sum()) if len(p) else 0
    return Family(comparisons=len(p), decided=passed, threshold=alpha * passed / max(len(p), 1))


def decide_claims(problem: ComparedProblem, threshold: float, alpha: float) -> ProblemResult:
    """`problem` with a claim wherever the evidence has a p of at most `threshold` and is confirmed."""
    comparisons = problem.comparisons
    evidence, pointwise = comparisons.evidence, comparisons.pointwise
    sides = np.array(
        [each.favoured_side * ((each.p <= threshold) & each.confirmed) for each in evidence.by_measure.values()]
    )
    # Should the measures ever name different winners at one effort, none is claimed.
    winner = np.sign(sides.max(axis=0) + sides.min(axis=0))
    is_claimed = winner != Verdict.UNDECIDED
    win_counts = count_wins(len(problem.samples.algorithms), comparisons.pairs, winner)
    leader = leaders_of(problem, win_counts)
    rivals = len(problem.samples.algorithms) - 1 + len(problem.samples.absent)
    claims = Claims(
        verdict=np.where(is_claimed, winner, pointwise.verdict),
        favoured_side=np.where(is_claimed, winner, pointwise.favoured_side),
        by_measure=dict(zip(evidence.by_measure, sides * is_claimed, strict=True)),
        withheld_because=_reasons_withheld(evidence, is_claimed, threshold, alpha),
        win_counts=win_counts,
        leader=leader,
        leader_beats_all=(leader >= 0) & (win_counts.wins.max(axis=0) == rivals),
    )
    return ProblemResult(**vars(problem), claims=claims)


def _reasons_withheld(evidence: Evidence, is_claimed: np.ndarray, threshold: float, alpha: float) -> np.ndarray:
    first_that_holds = {
        WithheldBecause.NOT_WITHHELD: is_claimed,
        WithheldBecause.EFFORT_NOT_TESTED: np.isnan(evidence.p_grid),
        WithheldBecause.NOT_SIGNIFICANT: evidence.p_grid > alpha,
        WithheldBecause.OTHER_COMPARISONS: evidence.p_grid > threshold,
    }
    return np.select(list(first_that_holds.values()), list(first_that_holds), evidence.guard).astype(np.int8)
