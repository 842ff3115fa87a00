"""Every test for every pair of one problem. Claims come later, since their threshold spans the report."""

from collections.abc import Mapping, Sequence
from dataclasses import fields, is_dataclass, replace
from itertools import combinations
from typing import Any

import numpy as np

from reportgen.analysis.batches import batches
from reportgen.analysis.verdicts.evidence import no_evidence, weigh_evidence
from reportgen.analysis.verdicts.pointwise import pointwise_tests
from reportgen.analysis.verdicts.ranked_pairs import RankedPairs, last_true, rank_pairs
from reportgen.analysis.verdicts.unknown_results import keep_own_directions, with_worst_runs
from reportgen.model.samples import Samples
from reportgen.model.verdicts import Comparisons, Evidence, PointwiseTests
from reportgen.settings import Settings


def pairs_to_compare(algorithms: tuple[str, ...], focus: str | None) -> np.ndarray:
    pairs = combinations(range(len(algorithms)), 2)
    return np.array([(a, b) for a, b in pairs if focus in (None, algorithms[a], algorithms[b])], int).reshape(-1, 2)


def compare_pairs(samples: Samples, pairs: np.ndarray, settings: Settings) -> Comparisons:
    """All pairs' tests. A pair with unknown results is tested once more for each side, which keeps its direction.

    Effect sizes stay those of the runs that have a result.
    """
    if not len(pairs):
        return _no_comparisons(samples, pairs)
    comparisons = _compare_in_batches(samples, pairs, settings)
    for row, pair in enumerate(pairs.tolist()):
        if any(samples.algorithms[side] in samples.unknown for side in pair):
            for_a, for_b = (
                _compare_in_batches(with_worst_runs(samples, pair, contender), np.array([[0, 1]]), settings)
                for contender in pair
            )
            keep_own_directions(comparisons, row, for_a, for_b)
    return comparisons


def _compare_in_batches(samples: Samples, pairs: np.ndarray, settings: Settings) -> Comparisons:
    groups = list(batches(samples.bounds, pairs, len(samples.efforts)))
    parts = [_compare_batch(rank_pairs(samples, pairs, batch), settings) for batch in groups]
    return _join_batches(parts, np.concatenate([batch.members for batch in groups]).argsort())


def _compare_batch(ranked: RankedPairs, settings: Settings) -> Comparisons:
    return Comparisons(
        pairs=ranked.pairs,
        last_common_point=last_true(ranked.main.both_observed),
        win_margin=_win_margin(ranked),
        pointwise=pointwise_tests(ranked, settings.alpha),
        evidence=weigh_evidence(ranked, settings),
    )


def _win_margin(ranked: RankedPairs) -> np.ndarray:
    for_a, for_b = (ranks.prob_a_better.reshape(len(ranked.pairs), -1) for ranks in ranked.main.directed_ranks)
    return np.stack([for_a - 0.5, 0.5 - for_b], axis=1)


def _join_batches(parts: Sequence[Any], order: np.ndarray) -> Any:
    """The batches' results as one of the same type, with the pairs of every array in it put in `order`."""
    first: Any = parts[0]
    if isinstance(first, np.ndarray):
        return np.concatenate(parts)[order]
    if isinstance(first, Mapping):
        return {key: _join_batches([part[key] for part in parts], order) for key in first}
    if is_dataclass(first):
        names = [field.name for field in fields(first)]
        return replace(
            parts[0], **_join_batches([{name: getattr(part, name) for name in names} for part in parts], order)
        )
    return first


def _no_comparisons(samples: Samples, pairs: np.ndarray) -> Comparisons:
    shape = (0, len(samples.efforts))
    sides, counts, numbers = np.zeros(shape, np.int8), np.zeros(0, int), np.zeros(0)
    return Comparisons(
        pairs=pairs,
        last_common_point=counts,
        win_margin=np.zeros((0, 2, len(samples.efforts))),
        pointwise=PointwiseTests(columns={}, verdict=sides, favoured_side=sides),
        evidence=Evidence(
            by_measure=dict.fromkeys(samples.measures, no_evidence(*shape)),
            paired_a_better=None,
            smallest_possible_p=numbers,
        ),
    )
