"""The runs of a batch of pairs ranked against each other, once for all the tests."""

from dataclasses import dataclass

import numpy as np

from reportgen.analysis.batches import Batch
from reportgen.model.samples import Measure, Samples
from reportgen.stats.ranks import RankSums, rank_sums


@dataclass(frozen=True, kw_only=True)
class RankedMeasure:
    """One measure for a batch of pairs. Direction 0 is "a is better", and direction 1 is "b is better".

    Each direction sets the scores of the side that is to win against the best possible scores of the other.
    """

    a: np.ndarray  # (runs, pairs, efforts)
    b: np.ndarray
    ranks: RankSums
    directed_scores: tuple[tuple[np.ndarray, np.ndarray], ...]
    directed_ranks: tuple[RankSums, ...]
    may_claim: np.ndarray  # (directions, pairs, efforts)
    both_observed: np.ndarray  # (pairs, efforts)

    @property
    def centred_ranks(self) -> np.ndarray:
        """(pairs, efforts, runs), with the runs of a first."""
        return self.ranks.centred_ranks.reshape(*self.both_observed.shape, -1)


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
    directed_scores, directed_ranks = ((a, b), (a, b)), (ranks, ranks)
    if measure.best_possible_scores is not measure.scores:
        directed_scores = ((a, measure.best_possible_scores[batch.b]), (measure.best_possible_scores[batch.a], b))
        directed_ranks = (rank_sums(*directed_scores[0]), rank_sums(*directed_scores[1]))
    can_win, can_lose = measure.can_win, measure.can_lose
    return RankedMeasure(
        a=a,
        b=b,
        ranks=ranks,
        directed_scores=directed_scores,
        directed_ranks=directed_ranks,
        may_claim=np.stack([can_win[first] & can_lose[second], can_win[second] & can_lose[first]]),
        both_observed=can_lose[first] & can_lose[second],
    )


def last_true(flags: np.ndarray) -> np.ndarray:
    """The place of the last true flag in each row, or -1."""
    return np.where(flags, np.arange(flags.shape[1]), -1).max(axis=1)
