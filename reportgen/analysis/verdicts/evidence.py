"""The deciding test: a permutation test of rank sums over windows of the effort axis."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from reportgen.analysis.verdicts.hypotheses import AVERAGES, Hypotheses, hypotheses_of, penalties_of
from reportgen.analysis.verdicts.merits import BatchMerits, Merits
from reportgen.analysis.verdicts.ranked_pairs import RankedPairs
from reportgen.analysis.verdicts.relabelling import Couples, TwoSamples, relabelling_of, run_keys
from reportgen.model.verdicts import Evidence, MeasureEvidence
from reportgen.settings import Settings
from reportgen.stats.relabelling.arrangements import Arrangements
from reportgen.stats.relabelling.permutation import step_down

_ROUGH_ABOVE = 0.1  # A p this large, and twice alpha, is far from any verdict and needs few draws.
_CELLS = 25_000  # The merits of so many scores at a time stay in the processor's cache.


def weigh_evidence(ranked: RankedPairs, settings: Settings) -> Evidence:
    samples, keys = ranked.samples, run_keys(ranked.samples)
    relabellings = [relabelling_of(samples, a, b, keys, settings) for a, b in ranked.pairs.tolist()]
    both_ran = ~(samples.efforts > samples.horizons[ranked.pairs].min(axis=1, keepdims=True))
    batch = BatchMerits(ranked, both_ran)
    by_measure = {name: no_evidence(*both_ran.shape) for name in ranked.measures}
    smallest_possible_p = np.ones(len(relabellings))
    for pairs, alike, series in _groups_of_like_pairs(ranked, relabellings, both_ran):
        penalties = penalties_of(np.concatenate([hypotheses.kinds for hypotheses in series]))
        for pair, relabelling, merits in zip(pairs, alike, batch.of(pairs, alike, series), strict=True):
            smallest_possible_p[pair] = min(1.0, 2 / relabelling.arrangements.total)
            p = _adjusted_p(merits, relabelling.arrangements, penalties, settings.alpha)
            # Between snapshots the two directions rank different values, so one alone can fall below that.
            _store(list(by_measure.values()), pair, series, np.maximum(p, smallest_possible_p[pair]))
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


def _groups_of_like_pairs(
    ranked: RankedPairs, relabellings: Sequence[TwoSamples | Couples | None], both_ran: np.ndarray
) -> Iterator[tuple[list[int], list[TwoSamples | Couples], list[Hypotheses]]]:
    """Pairs with the same hypotheses and one type of relabelling, with those. Pairs without any are left out."""
    may_claim = np.concatenate([measure.may_claim for measure in ranked.measures.values()])
    groups: dict[object, dict[int, TwoSamples | Couples]] = defaultdict(dict)
    for pair, relabelling in enumerate(relabellings):
        if relabelling:
            groups[type(relabelling), may_claim[:, pair].tobytes(), both_ran[pair].tobytes()][pair] = relabelling
    step = _CELLS // (both_ran.shape[1] * (len(ranked.rows_a) + len(ranked.rows_b))) + 1
    for group in groups.values():
        pairs, alike = list(group), list(group.values())
        series = [hypotheses_of(flags, both_ran[pairs[0]]) for flags in may_claim[:, pairs[0]]]
        for start in range(0, len(pairs), step):
            yield pairs[start : start + step], alike[start : start + step], series


def _adjusted_p(merits: Merits, arrangements: Arrangements, penalties: np.ndarray, alpha: float) -> np.ndarray:
    if arrangements.total <= 2:
        return np.ones(len(penalties))  # One run a side shows nothing.
    rough_above = max(_ROUGH_ABOVE, 2 * alpha)
    return step_down(merits.of_runs, arrangements, penalties=penalties, bounds=merits.bounds, rough_above=rough_above).p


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
