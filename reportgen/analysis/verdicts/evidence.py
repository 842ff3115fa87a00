"""The deciding test, a permutation test of rank sums over the whole axis, and its guard against unequal spread."""

from dataclasses import replace

import numpy as np

from reportgen.analysis.align.windows import DENSER
from reportgen.analysis.verdicts.ranked_pairs import RankedMeasure, RankedPairs, last_true
from reportgen.analysis.verdicts.relabelling import Relabelling, relabelling_of, run_keys
from reportgen.model.samples import Samples
from reportgen.model.verdicts import Evidence, MeasureEvidence, WithheldBecause
from reportgen.settings import Settings
from reportgen.stats.arrangements import ENUMERABLE
from reportgen.stats.brunner_munzel import brunner_munzel
from reportgen.stats.mann_whitney import mann_whitney
from reportgen.stats.permutation import step_down
from reportgen.stats.ranks import rank_sums

TOO_FEW_FOR_THE_AXIS = 252  # arrangements of five runs against five


def weigh_evidence(ranked: RankedPairs, settings: Settings, thorough: bool) -> Evidence:
    """With `thorough`, up to 200,000 arrangements are enumerated where next to no draw reaches the maximum."""
    samples, count = ranked.samples, len(ranked.pairs)
    keys = run_keys(samples)
    relabellings = [relabelling_of(samples, a, b, keys, settings) for a, b in ranked.pairs.tolist()]
    # These have the axes measure, direction, pair and effort; `centred_ranks` has the runs as well.
    tested = _hypotheses_to_test(ranked, relabellings)
    centred_ranks = _directed_centred_ranks(ranked).reshape(*tested.shape, -1)
    p = np.full(tested.shape, np.nan)
    smallest_possible_p, saturated = np.ones(count), np.zeros(count, bool)
    for pair, relabelling in enumerate(relabellings):
        if relabelling:
            own = tested[:, :, pair]
            adjusted, saturated[pair] = _permutation_test(centred_ranks[:, :, pair][own], relabelling, thorough)
            smallest_possible_p[pair] = min(1.0, 2 / relabelling.arrangements.total)
            # Between snapshots the two directions rank different values, so one alone can fall below that.
            p[:, :, pair][own] = np.maximum(adjusted, smallest_possible_p[pair])
    paired_a_better = _paired_a_better(ranked, relabellings) if settings.paired else None
    return Evidence(
        by_measure=_evidence_by_measure(ranked, p, paired_a_better, settings),
        guard=WithheldBecause.LOSES_MOST_PAIRED_RUNS if settings.paired else WithheldBecause.UNEQUAL_SPREAD_OR_LOGGING,
        paired_a_better=paired_a_better,
        efforts_tested=tested.any(axis=(0, 1)).sum(axis=1),
        smallest_possible_p=smallest_possible_p,
        saturated=saturated,
    )


def side_with_smaller_p(p_a: np.ndarray, p_b: np.ndarray) -> np.ndarray:
    return np.sign(np.nan_to_num(p_b, nan=1) - np.nan_to_num(p_a, nan=1)).astype(np.int8)


def _hypotheses_to_test(ranked: RankedPairs, relabellings: list[Relabelling | None]) -> np.ndarray:
    """Every claim that may be made or, with very few runs, only those at the pair's last common effort."""
    tested = np.stack([measure.may_claim for measure in ranked.measures.values()])
    for pair, relabelling in enumerate(relabellings):
        if not relabelling:
            tested[:, :, pair] = False
        elif relabelling.arrangements.total <= TOO_FEW_FOR_THE_AXIS:
            observed = np.array([measure.both_observed[pair] for measure in ranked.measures.values()])
            a, b = ranked.pairs[pair]
            tested[:, :, pair] &= _last_common(ranked.samples, a, b, observed)[:, None]
    return tested


def _last_common(samples: Samples, a: int, b: int, observed: np.ndarray) -> np.ndarray:
    """Flags, like `observed` (measures, efforts), for the last effort to which both algorithms ran.

    One that has solved every run is observed for longer, but by then the slower one may have caught up.
    """
    running = observed & (samples.efforts <= samples.horizons[[a, b]].min())
    last = np.where(running.any(axis=1), last_true(running), observed.argmax(axis=1))
    return observed & (np.arange(len(samples.efforts)) == last[:, None])


def _directed_centred_ranks(ranked: RankedPairs) -> np.ndarray:
    """For each measure and direction, the ranks whose sum over a is large where that direction holds."""
    directed = [measure.directed_ranks for measure in ranked.measures.values()]
    return np.array([(for_a.centred_ranks, -for_b.centred_ranks) for for_a, for_b in directed])


def _permutation_test(centred_ranks: np.ndarray, relabelling: Relabelling, thorough: bool) -> tuple[np.ndarray, bool]:
    """Each hypothesis's adjusted p, and whether enumerating all arrangements could give a smaller one."""
    summands, arrangements = relabelling.summands(centred_ranks), relabelling.arrangements
    result = step_down(summands, arrangements)
    worth_enumerating = result.saturated and arrangements.total <= ENUMERABLE
    if worth_enumerating and thorough:
        return step_down(summands, replace(arrangements, seed=0, limit=ENUMERABLE)).p, False
    return result.p, worth_enumerating


def _paired_a_better(ranked: RankedPairs, relabellings: list[Relabelling | None]) -> np.ndarray:
    shares = np.full(ranked.main.both_observed.shape, np.nan)
    for pair, relabelling in enumerate(relabellings):
        if relabelling:
            wins = np.sign(relabelling.summands(ranked.main.centred_ranks[pair]))
            shares[pair] = (wins.mean(axis=1) + 1) / 2
    return shares


def _evidence_by_measure(
    ranked: RankedPairs, p: np.ndarray, paired_a_better: np.ndarray | None, settings: Settings
) -> dict[str, MeasureEvidence]:
    """`p` (measures, directions, pairs, efforts) as each measure's evidence, with what the guard says of it."""
    p_evenly_logged, by_measure = _p_evenly_logged(ranked), {}
    for (name, measure), directed_p in zip(ranked.measures.items(), p, strict=True):
        favoured_side = side_with_smaller_p(*directed_p)
        confirmed = _passes_guard(measure, directed_p, p_evenly_logged, settings)
        if paired_a_better is not None and measure is ranked.main:
            # A few large differences must not outvote most pairs.
            confirmed &= favoured_side * (paired_a_better - 0.5) > 0
        by_measure[name] = MeasureEvidence(p=np.fmin(*directed_p), favoured_side=favoured_side, confirmed=confirmed)
    return by_measure


def _p_evenly_logged(ranked: RankedPairs) -> np.ndarray:
    """For each direction, a p-value from equally many records where one side's windows hold far more; elsewhere 0."""
    p = np.zeros(ranked.main.may_claim.shape)
    if windows := ranked.samples.windows:
        records = windows.records[ranked.pairs]
        uneven = records.max(axis=1) >= DENSER * records.min(axis=1)
        ranks = rank_sums(windows.scores[ranked.rows_a][:, uneven], windows.scores[ranked.rows_b][:, uneven])
        p[:, uneven] = np.minimum(2 * np.array(mann_whitney(ranks)), 1)
    return p


def _passes_guard(measure: RankedMeasure, p: np.ndarray, p_evenly_logged: np.ndarray, settings: Settings) -> np.ndarray:
    """Where a small permutation p survives Brunner and Munzel's test. A paired lead is studentised already.

    Unequal spread gets a fresh chance at every effort, so that test's p is raised by the factor that looking at the
    whole axis cost the rank test. With equal spreads the two tests agree, and this costs next to no power.
    """
    confirmed = np.zeros(p[0].shape, bool)
    for direction, (a, b) in enumerate(measure.directed_scores):
        small = p[direction] <= settings.alpha
        if settings.paired or not small.any():
            confirmed |= small & (p_evenly_logged[direction] <= settings.alpha)
            continue
        one_sided = mann_whitney(measure.directed_ranks[direction], small)[direction][small.ravel()]
        raw = np.maximum(2 * one_sided, np.finfo(float).tiny)
        factor = np.clip(p[direction][small] / raw, 1, small.shape[1])
        guard = np.maximum(brunner_munzel(a[:, small], b[:, small]), p_evenly_logged[direction][small])
        confirmed[small] = factor * guard <= settings.alpha
    return confirmed
