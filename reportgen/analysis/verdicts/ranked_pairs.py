"""The runs of a batch of pairs ranked against each other, once for all the tests."""

from dataclasses import dataclass

import numpy as np

from reportgen.analysis.align.scores import at_precision
from reportgen.analysis.batches import Batch
from reportgen.model.samples import Measure, Samples
from reportgen.stats.ranks import RankSums, rank_sums


@dataclass(frozen=True, kw_only=True)
class RankedMeasure:
    """One measure for a batch of pairs. Direction 0 is "a is better", and direction 1 is "b is better".

    `a`, `b` and `ranks` are as logged. Each direction sets the worst possible scores of the side that is to win against
    the best possible scores of the other, with all that ties for this pair made equal.
    """

    a: np.ndarray  # (runs, pairs, efforts)
    b: np.ndarray
    ranks: RankSums
    directed_scores: tuple[tuple[np.ndarray, np.ndarray], ...]
    directed_ranks: tuple[RankSums, ...]
    may_claim: np.ndarray  # (directions, pairs, efforts)
    both_observed: np.ndarray  # (pairs, efforts)


@dataclass(frozen=True, kw_only=True)
class RankedPairs:
    """`pairs` with equal numbers of runs. `rows_a` and `rows_b` (runs, pairs) index the runs of `samples`."""

    samples: Samples
    pairs: np.ndarray
    rows_a: np.ndarray
    rows_b: np.ndarray
    measures: dict[str, RankedMeasure]

    @property
    def main(self) -> RankedMeasure:
        return self.measures[self.samples.main_name]


def rank_pairs(samples: Samples, pairs: np.ndarray, batch: Batch) -> RankedPairs:
    pairs = pairs[batch.members]
    measures = {name: _rank_measure(measure, pairs, batch) for name, measure in samples.measures.items()}
    return RankedPairs(samples=samples, pairs=pairs, rows_a=batch.a, rows_b=batch.b, measures=measures)


def _rank_measure(measure: Measure, pairs: np.ndarray, batch: Batch) -> RankedMeasure:
    first, second = pairs.T
    a, b = measure.scores[batch.a], measure.scores[batch.b]
    ranks = rank_sums(a, b)
    worst_a, best_a = _bounds_for_pairs(measure, a, batch.a, pairs)
    worst_b, best_b = _bounds_for_pairs(measure, b, batch.b, pairs)
    directed_scores = (
        _tie_past_target(measure, worst_a, best_b, second),
        _tie_past_target(measure, best_a, worst_b, first),
    )
    (own_a, rival_b), (rival_a, own_b) = directed_scores
    for_a = ranks if own_a is a and rival_b is b else rank_sums(own_a, rival_b)
    if rival_a is a and own_b is b:
        for_b = ranks
    elif rival_a is own_a and own_b is rival_b:
        for_b = for_a
    else:
        for_b = rank_sums(rival_a, own_b)
    can_win, can_lose = measure.can_win, measure.can_lose
    return RankedMeasure(
        a=a,
        b=b,
        ranks=ranks,
        directed_scores=directed_scores,
        directed_ranks=(for_a, for_b),
        may_claim=np.stack([can_win[first] & can_lose[second], can_win[second] & can_lose[first]]),
        both_observed=can_lose[first] & can_lose[second],
    )


def _bounds_for_pairs(
    measure: Measure, scores: np.ndarray, rows: np.ndarray, pairs: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """One side's worst and best possible scores. Arrays that are equal are one, which spares ranking them again."""
    worst, best = (
        scores if bound is measure.scores else bound[rows]
        for bound in (measure.worst_possible_scores, measure.best_possible_scores)
    )
    if measure.precision is not None:
        worst, best = at_precision(worst, best, measure.precision[pairs])
    worst = scores if worst is scores or np.array_equal(worst, scores) else worst
    return worst, worst if best is worst or np.array_equal(best, worst) else best


def _tie_past_target(
    measure: Measure, a: np.ndarray, b: np.ndarray, losers: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Nobody wins by going past the target at which the loser's runs stop. The winner's own target excuses nothing."""
    if measure.stop_at is None or np.isneginf(measure.stop_at[losers]).all():
        return a, b
    target = measure.stop_at[losers][:, None]
    return np.maximum(a, target), np.maximum(b, target)


def last_true(flags: np.ndarray) -> np.ndarray:
    """The place of the last true flag in each row, or -1."""
    return np.where(flags, np.arange(flags.shape[1]), -1).max(axis=1)
