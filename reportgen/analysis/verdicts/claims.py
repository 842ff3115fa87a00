"""The one decision: which p-values, over the whole report, become claims."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from reportgen.model.analysis import Family
from reportgen.model.samples import Comparisons, ProblemResult, Verdict
from reportgen.stats.adjust import benjamini_hochberg


def smallest_p(comparisons: Comparisons) -> np.ndarray:
    """Each pair's smallest `p_grid`, and 1 where no effort could decide."""
    return np.fmin.reduce(comparisons.tests["p_grid"], axis=1, initial=1.0)


def family_of(results: Sequence[ProblemResult], alpha: float) -> Family:
    """Benjamini-Hochberg over the comparisons, then Benjamini and Bogomolov's threshold within them."""
    p = np.concatenate([smallest_p(result.comparisons) for result in results])
    passed = int((benjamini_hochberg(p) <= alpha).sum()) if len(p) else 0
    return Family(len(p), passed, alpha * passed / max(len(p), 1))


def hidden_by_draws(result: ProblemResult, threshold: float) -> bool:
    """Whether a comparison misses `threshold` only, perhaps, because too few arrangements were drawn."""
    return bool((result.comparisons.saturated & (smallest_p(result.comparisons) > threshold)).any())


def decided(result: ProblemResult, threshold: float) -> ProblemResult:
    """`result` with a claim wherever `p_grid` is at most `threshold` and is confirmed."""
    found = result.comparisons
    p = np.array([np.where((e.p <= threshold) & e.confirmed, e.p, np.inf) for e in found.evidence.values()])
    leans = np.array([e.lean for e in found.evidence.values()]) * np.isfinite(p)
    # Should the measures ever name different winners at one effort, none is claimed.
    winner = np.sign(leans.max(axis=0) + leans.min(axis=0))
    comparisons = replace(
        found,
        verdict=np.select([winner > 0, winner < 0], [Verdict.A, Verdict.B], found.verdict).astype(np.int8),
        lean=np.where(winner != 0, winner, found.lean).astype(np.int8),
        claims=dict(zip(found.evidence, leans * (winner != 0), strict=True)),
    )
    leader, beats_all = _leaders(result, winner)
    return replace(result, comparisons=comparisons, leader=leader, beats_all=beats_all)


def _leaders(result: ProblemResult, winner: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """At each effort, the unbeaten algorithm with the most wins; among equals, the one whose runs win most often."""
    count, (a, b) = len(result.samples.algorithms), result.comparisons.pairs.T
    wins, losses, edge = np.zeros((3, count, winner.shape[1]))
    advantage = np.nan_to_num(result.comparisons.tests.get("prob_a_better", winner * np.nan) - 0.5)
    advantages = result.comparisons.edges if result.samples.unknown else (advantage, -advantage)
    for side, sign, own_advantage in zip((a, b), (1, -1), advantages, strict=True):
        np.add.at(wins, side, winner == sign)
        np.add.at(losses, side, winner == -sign)
        np.add.at(edge, side, own_advantage)
    standing = np.where((losses == 0) & (wins > 0), wins + np.round(edge / count, 9), 0)
    best = standing.max(axis=0)
    alone = (best > 0) & ((standing == best).sum(axis=0) == 1)
    rivals = count - 1 + len(result.samples.absent)
    return np.where(alone, standing.argmax(axis=0), -1), alone & (wins.max(axis=0) == rivals)
