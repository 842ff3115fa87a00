"""The deciding test: a permutation test of rank sums over windows of the effort axis."""

from collections.abc import Sequence

import numpy as np

from reportgen.analysis.verdicts.hypotheses import AVERAGES, Hypotheses, hypotheses_of, penalties_of
from reportgen.analysis.verdicts.merits import BatchMerits
from reportgen.analysis.verdicts.ranked_pairs import RankedPairs
from reportgen.analysis.verdicts.relabelling import Couples, TwoSamples, relabelling_of, run_keys
from reportgen.model.verdicts import Evidence, MeasureEvidence
from reportgen.settings import Settings
from reportgen.stats.relabelling.permutation import step_down

_ROUGH_ABOVE = 0.1  # A p this large, and twice alpha, is far from any verdict and needs few draws.


def weigh_evidence(ranked: RankedPairs, settings: Settings) -> Evidence:
    samples, keys = ranked.samples, run_keys(ranked.samples)
    relabellings = [relabelling_of(samples, a, b, keys, settings) for a, b in ranked.pairs.tolist()]
    both_ran = ~(samples.efforts > samples.horizons[ranked.pairs].min(axis=1, keepdims=True))
    batch = BatchMerits(ranked, both_ran)
    by_measure = {name: no_evidence(*both_ran.shape) for name in ranked.measures}
    smallest_possible_p = np.ones(len(relabellings))
    for pair, relabelling in enumerate(relabellings):
        if not relabelling:
            continue
        series = [
            hypotheses_of(may_claim, both_ran[pair])
            for measure in ranked.measures.values()
            for may_claim in measure.may_claim[:, pair]
        ]
        smallest_possible_p[pair] = min(1.0, 2 / relabelling.arrangements.total)
        # Between snapshots the two directions rank different values, so one alone can fall below that.
        p = np.maximum(_adjusted_p(batch, pair, relabelling, series, settings.alpha), smallest_possible_p[pair])
        _store(list(by_measure.values()), pair, series, p)
    return Evidence(
        by_measure=by_measure,
        paired_a_better=_paired_a_better(ranked, relabellings) if settings.paired else None,
        smallest_possible_p=smallest_possible_p,
    )


def no_evidence(pairs: int, efforts: int) -> MeasureEvidence:
    return MeasureEvidence(
        p_each=np.full((pairs, 2, efforts), np.nan),
        p_average=np.full((pairs, 2, AVERAGES), np.nan),
        windows=np.zeros((pairs, 2, AVERAGES, 2), np.int32),
    )


def _adjusted_p(
    batch: BatchMerits, pair: int, relabelling: TwoSamples | Couples, series: Sequence[Hypotheses], alpha: float
) -> np.ndarray:
    kinds = np.concatenate([hypotheses.kinds for hypotheses in series])
    if relabelling.arrangements.total <= 2:
        return np.ones(len(kinds))  # One run a side shows nothing.
    merits = batch.of(pair, relabelling, series)
    return step_down(
        merits.of_runs,
        relabelling.arrangements,
        penalties=penalties_of(kinds),
        bounds=merits.bounds,
        rough_above=max(_ROUGH_ABOVE, 2 * alpha),
    ).p


def _store(measures: Sequence[MeasureEvidence], pair: int, series: Sequence[Hypotheses], p: np.ndarray) -> None:
    """Put one pair's `p`, which runs through the hypotheses of all `series`, in its row of each measure's arrays."""
    start = 0
    for place, hypotheses in enumerate(series):
        measure, direction = measures[place // 2], place % 2
        points, averages = len(hypotheses.points), len(hypotheses.averages)
        measure.p_each[pair, direction, hypotheses.points] = p[start : start + points]
        measure.p_average[pair, direction, :averages] = p[start + points : start + points + averages]
        measure.windows[pair, direction, :averages] = hypotheses.averages
        start += points + averages


def _paired_a_better(ranked: RankedPairs, relabellings: Sequence[TwoSamples | Couples | None]) -> np.ndarray:
    shares = np.full(ranked.main.both_observed.shape, np.nan)
    for pair, couples in enumerate(relabellings):
        if isinstance(couples, Couples):
            a, b = ranked.main.a[couples.of_a, pair], ranked.main.b[couples.of_b, pair]
            shares[pair] = (a < b).mean(axis=0) + (a == b).mean(axis=0) / 2
    return shares
