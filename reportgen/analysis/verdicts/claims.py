"""The one decision: which p-values, over the whole report, become claims."""

from collections.abc import Mapping, Sequence

import numpy as np

from reportgen.analysis.verdicts.averages import average_claims
from reportgen.analysis.verdicts.leaders import leaders_of
from reportgen.analysis.verdicts.spans import spans
from reportgen.analysis.verdicts.wins import count_wins
from reportgen.model.samples import ComparedProblem, ProblemResult
from reportgen.model.verdicts import Claim, Claims, Comparisons, Evidence, Family, Scope, Verdict, WithheldBecause
from reportgen.stats.adjust import benjamini_hochberg


def family_of(problems: Sequence[ComparedProblem], alpha: float) -> Family:
    """Benjamini-Hochberg over the comparisons, then Benjamini and Bogomolov's threshold within them."""
    p = np.concatenate([problem.comparisons.evidence.smallest_p for problem in problems])
    passed = int((benjamini_hochberg(p) <= alpha).sum())
    return Family(comparisons=len(p), decided=passed, threshold=alpha * passed / max(len(p), 1))


def decide_claims(problem: ComparedProblem, threshold: float, alpha: float) -> ProblemResult:
    """`problem` with a claim wherever the evidence has a p of at most `threshold`."""
    comparisons = problem.comparisons
    evidence, pointwise = comparisons.evidence, comparisons.pointwise
    # Should the measures ever name different winners at one effort, none is claimed.
    for_a, for_b = (evidence.p_each <= threshold).swapaxes(0, 1)
    winner = for_a.astype(np.int8) - for_b
    is_claimed = winner != Verdict.UNDECIDED
    by_measure = {
        name: winner * (measure.p_each <= threshold).any(axis=1) for name, measure in evidence.by_measure.items()
    }
    win_counts = count_wins(len(problem.samples.algorithms), comparisons.pairs, winner)
    leader = leaders_of(problem, win_counts)
    rivals = len(problem.samples.algorithms) - 1 + len(problem.samples.absent)
    claimed_spans = _claimed_spans(evidence, by_measure, threshold)
    claims = Claims(
        spans=claimed_spans,
        verdict=np.where(is_claimed, winner, pointwise.verdict),
        favoured_side=np.where(is_claimed, winner, pointwise.favoured_side),
        by_measure=by_measure,
        withheld_because=_reasons_withheld(comparisons, is_claimed, threshold, alpha),
        win_counts=win_counts,
        leader=leader,
        leader_beats_all=(leader >= 0) & (win_counts.wins.max(axis=0) == rivals),
        leader_on_average=_leaders_on_average(problem, winner, claimed_spans, rivals),
    )
    return ProblemResult(**vars(problem), claims=claims)


def _claimed_spans(
    evidence: Evidence, by_measure: Mapping[str, np.ndarray], threshold: float
) -> tuple[tuple[Claim, ...], ...]:
    claims: list[list[Claim]] = [[] for _ in evidence.smallest_p]
    for name, sides in by_measure.items():
        for pair, side, first, last in spans(sides):
            p = float(evidence.by_measure[name].p_each[pair, int(side == Verdict.B), first : last + 1].max())
            claims[pair].append(
                Claim(pair=pair, side=Verdict(side), measure=name, scope=Scope.EACH, first=first, last=last, p=p)
            )
    if evidence.p_grid.shape[1] > 1:
        for pair in np.flatnonzero(evidence.smallest_p <= threshold).tolist():
            claims[pair] += average_claims(evidence, pair, threshold, by_measure)
    return tuple(tuple(sorted(own, key=lambda claim: claim.first)) for own in claims)


def _leaders_on_average(
    problem: ComparedProblem, winner: np.ndarray, claims: Sequence[Sequence[Claim]], rivals: int
) -> np.ndarray:
    winner = winner.copy()
    for claim in (claim for own in claims for claim in own if claim.scope is Scope.AVERAGE):
        winner[claim.pair, claim.first : claim.last + 1] = claim.side
    wins = count_wins(len(problem.samples.algorithms), problem.comparisons.pairs, winner).wins
    return np.where(wins.max(axis=0) == max(rivals, 1), wins.argmax(axis=0), -1)


def _reasons_withheld(comparisons: Comparisons, is_claimed: np.ndarray, threshold: float, alpha: float) -> np.ndarray:
    evidence, side = comparisons.evidence, comparisons.pointwise.favoured_side
    paired_share = np.nan if evidence.paired_a_better is None else evidence.paired_a_better
    loses_most_pairs = (side != Verdict.UNDECIDED) & (side * (paired_share - 0.5) <= 0)
    first_that_holds = {
        WithheldBecause.NOT_WITHHELD: is_claimed,
        WithheldBecause.EFFORT_NOT_TESTED: np.isnan(evidence.p_grid),
        WithheldBecause.LOSES_MOST_PAIRED_RUNS: loses_most_pairs & (evidence.p_grid > alpha),
        WithheldBecause.NOT_SIGNIFICANT: evidence.p_grid > alpha,
        WithheldBecause.OTHER_COMPARISONS: evidence.p_grid > threshold,
    }
    reasons = np.select(list(first_that_holds.values()), list(first_that_holds), WithheldBecause.MEASURES_DISAGREE)
    return reasons.astype(np.int8)
