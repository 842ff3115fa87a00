"""What each run contributes to each of a pair's hypotheses, and how large a lead the runs can vouch for.

A series is one measure in one direction. Arrays with an axis of series have each measure's "a is better" and then its
"b is better", and are positive where that holds.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from reportgen.analysis.align.scores import round_scores
from reportgen.analysis.align.windows import DENSER
from reportgen.analysis.verdicts.hypotheses import Hypotheses
from reportgen.analysis.verdicts.ranked_pairs import RankedMeasure, RankedPairs
from reportgen.analysis.verdicts.relabelling import Couples, TwoSamples
from reportgen.stats.ranks import mean_signs, midranks, rank_sums
from reportgen.stats.relabelling.permutation import standardised_leads
from reportgen.stats.relabelling.unequal_spread import paired_bound, sign_bound, studentised_bound, wide_sides

_DIRECTIONS = (1, -1)


@dataclass(frozen=True, kw_only=True)
class Merits:
    """`of_runs` (hypotheses, runs or couples) is what the arrangements sum. `bounds` caps each observed z."""

    of_runs: np.ndarray
    bounds: np.ndarray


@dataclass(frozen=True)
class BatchMerits:
    """Gives each pair of `ranked` its `Merits`, from arrays that are computed once for all of them."""

    ranked: RankedPairs
    both_ran: np.ndarray  # (pairs, efforts)

    def of(
        self, pairs: Sequence[int], relabellings: Sequence[TwoSamples | Couples], series: Sequence[Hypotheses]
    ) -> Iterator[Merits]:
        """For `pairs` that have the same `series`, and relabellings of one type."""
        if isinstance(relabellings[0], TwoSamples):
            sums, bounds = self._of_two_samples(pairs, series)
        for place, (pair, relabelling) in enumerate(zip(pairs, relabellings, strict=True)):
            if isinstance(relabelling, Couples):
                merits = self._of_couples(pair, relabelling, series)
            else:
                merits = Merits(of_runs=_in_drawing_order(sums[place], relabelling), bounds=bounds[place])
            yield self._bound_by_thinning(merits, pair, relabelling, series)

    def _of_two_samples(self, pairs: Sequence[int], series: Sequence[Hypotheses]) -> tuple[np.ndarray, np.ndarray]:
        """The merits (pairs, hypotheses, runs) with the runs of a first, and the bounds (pairs, hypotheses)."""
        na, nb = len(self.ranked.rows_a), len(self.ranked.rows_b)
        sums = _window_sums(series, [ranks[pairs] for ranks in self._centred_ranks])
        if min(na, nb) < 2:
            return sums, np.full(sums.shape[:2], np.inf)
        lengths = np.concatenate([hypotheses.members.sum(axis=1, keepdims=True) for hypotheses in series])
        signs = (_window_sums(series, [signs[pairs] for signs in self._mean_signs]) / lengths).reshape(-1, na + nb)
        bounds = studentised_bound(signs, na)
        is_wide = 2 * _window_sums(series, [wide[pairs] for wide in self._wide_sides]) >= lengths
        for own_signs, rows in zip([signs[:, :na], signs[:, na:]], is_wide.reshape(-1, 2).T, strict=True):
            bounds[rows] = np.minimum(bounds[rows], sign_bound(own_signs[rows]))
        return sums, bounds.reshape(sums.shape[:2])

    def _of_couples(self, pair: int, couples: Couples, series: Sequence[Hypotheses]) -> Merits:
        merits = [
            direction * _couple_merits(a[:, pair], b[:, pair], couples)
            for measure in self.ranked.measures.values()
            for direction, (a, b) in zip(_DIRECTIONS, measure.directed_scores, strict=True)
        ]
        signs = _window_sums(series, [np.sign(each) for each in merits])
        return Merits(of_runs=_window_sums(series, merits), bounds=paired_bound(signs))

    def _bound_by_thinning(
        self, merits: Merits, pair: int, relabelling: TwoSamples | Couples, series: Sequence[Hypotheses]
    ) -> Merits:
        """Where one side's values are means of far more records, a lead must also hold on equally many."""
        windows = self.ranked.samples.windows
        if not windows:
            return merits
        records = windows.records[self.ranked.pairs[pair]]
        is_uneven = records.max(axis=0) >= DENSER * records.min(axis=0)
        if not is_uneven.any():
            return merits
        a, b = windows.scores[self.ranked.rows_a[:, pair]], windows.scores[self.ranked.rows_b[:, pair]]
        if isinstance(relabelling, Couples):
            for_a = _couple_merits(a, b, relabelling)
        else:
            for_a = _in_drawing_order(rank_sums(a, b).centred_ranks, relabelling)
        thinned = _window_sums(series, [for_a, -for_a] * len(self.ranked.measures))
        z, _ = standardised_leads(thinned, relabelling.arrangements)
        applies = _window_sums(series, [is_uneven[:, None]] * len(series))[:, 0] > 0
        return Merits(of_runs=merits.of_runs, bounds=np.where(applies, np.minimum(merits.bounds, z), merits.bounds))

    @cached_property
    def _centred_ranks(self) -> list[np.ndarray]:
        """For each series, (pairs, efforts, runs)."""
        return [
            direction * ranks.centred_ranks.reshape(*self.both_ran.shape, -1)
            for measure in self.ranked.measures.values()
            for direction, ranks in zip(_DIRECTIONS, measure.directed_ranks, strict=True)
        ]

    @cached_property
    def _mean_signs(self) -> list[np.ndarray]:
        """For each series, (pairs, efforts, runs)."""
        series = []
        for measure in self.ranked.measures.values():
            (scores_for_a, scores_for_b), (ranks_for_a, ranks_for_b) = measure.directed_scores, measure.directed_ranks
            for_a = mean_signs(*scores_for_a, ranks_for_a)
            for_b = for_a if ranks_for_b is ranks_for_a else mean_signs(*scores_for_b, ranks_for_b)
            series += [for_a, -for_b]
        return [signs.reshape(*self.both_ran.shape, -1) for signs in series]

    @cached_property
    def _wide_sides(self) -> list[np.ndarray]:
        """For each series, (pairs, efforts, sides). Only values have a spread apart from their centre."""
        nowhere = np.zeros((*self.both_ran.shape, 2), bool)
        by_measure = [
            self._wide_values(measure) if name == "value" else nowhere for name, measure in self.ranked.measures.items()
        ]
        return [wide for wide in by_measure for _ in _DIRECTIONS]

    def _wide_values(self, measure: RankedMeasure) -> np.ndarray:
        best_at_each_effort = np.minimum(measure.a.min(axis=0), measure.b.min(axis=0))
        counted = self.both_ran & measure.may_claim.any(axis=0) & np.isfinite(best_at_each_effort)
        best = best_at_each_effort.min(axis=1, where=counted, initial=np.inf, keepdims=True)
        return np.moveaxis(wide_sides(measure.a, measure.b, best), 0, -1)


def _window_sums(series: Sequence[Hypotheses], at_each_effort: Sequence[np.ndarray]) -> np.ndarray:
    """Each series' array (..., efforts, columns) summed over each of its windows: (..., hypotheses, columns)."""
    return np.concatenate([own.members @ array for own, array in zip(series, at_each_effort, strict=True)], axis=-2)


def _in_drawing_order(merits: np.ndarray, relabelling: TwoSamples) -> np.ndarray:
    """Merits sum to 0, so the lead of a is minus that of b."""
    if not relabelling.b_comes_first:
        return merits
    na = merits.shape[1] - (relabelling.arrangements.first or 0)
    return -np.concatenate([merits[:, na:], merits[:, :na]], axis=1)


def _couple_merits(a: np.ndarray, b: np.ndarray, couples: Couples) -> np.ndarray:
    """From scores (runs, efforts), twice the signed midrank of each couple's difference: (efforts, couples)."""
    a, b = a[couples.of_a], b[couples.of_b]
    signs = (a < b).astype(float) - (a > b)
    if couples.one_sample:
        return signs.T
    # Halves cannot overflow, and equal infinities differ by 0.
    gaps = np.abs(np.subtract(a / 2, b / 2, out=np.zeros(a.shape), where=a != b))
    return (signs * 2 * midranks(round_scores(gaps))).T
