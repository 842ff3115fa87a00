"""What one problem adds to each claim on average over these problems."""

from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from reportgen.analysis.across_problems.ends import rival_ends
from reportgen.analysis.across_problems.solve_times import cut_off_times, shows_whole_numbers
from reportgen.analysis.batches import batches
from reportgen.analysis.verdicts.comparisons import pairs_to_compare
from reportgen.analysis.verdicts.ranked_pairs import RankedPairs, last_true, rank_pairs
from reportgen.analysis.verdicts.unknown_results import with_worst_runs
from reportgen.model.overall import Window
from reportgen.model.samples import WORST_SCORE, Samples
from reportgen.settings import Settings
from reportgen.stats.ranks import rank_sums
from reportgen.stats.relabelling.stratified import matched_merits, matching_of, merits_of, ranked_merits, strata_of

Contest = tuple[str, str]  # The algorithm that is to win, and its rival.


@dataclass(frozen=True, kw_only=True)
class Stratum:
    """One contest on one problem. `merits` (2, windows, units) are the two parts of `Merits`, with the contender as a.

    `efforts` are the first and the last at which both were observed. `is_passed` says that the contender's runs stop
    early, and that the rival ends ahead of their final results.
    """

    ids: tuple[tuple[str, ...], tuple[str, ...]]
    merits: np.ndarray
    leads: np.ndarray  # (windows,): the sum of the contender's merits.
    efforts: tuple[float, float]
    is_passed: bool


@dataclass(frozen=True, kw_only=True)
class _Efforts:
    """Where the contenders of a batch are compared. The flags are (pairs, efforts), and the points (pairs,)."""

    both_observed: np.ndarray
    may_claim: np.ndarray
    last: np.ndarray
    rival_end: np.ndarray

    def of_member(self, member: int) -> "_Efforts":
        return _Efforts(**{name: array[member : member + 1] for name, array in vars(self).items()})


def windows_of(problems: Sequence[Samples]) -> tuple[Window, ...]:
    if problems[0].design.is_solved_or_not:
        return (Window.SOLVE_TIME,)
    return (Window.END, Window.AXIS) if any(len(samples.efforts) > 1 for samples in problems) else (Window.END,)


def problem_strata(
    samples: Samples, settings: Settings, wanted: Container[Contest] | None = None
) -> dict[Contest, Stratum]:
    """Both contests of each pair. Runs without a result are worst for the contender, and left out for its rival.

    With `wanted`, pairs whose contests are not among those may be left out.
    """
    names, pairs = samples.algorithms, pairs_to_compare(samples.algorithms, settings.focus)
    if wanted is not None:
        pairs = pairs[np.array([(names[a], names[b]) in wanted for a, b in pairs.tolist()], bool)]
    strata = dict(_strata(samples, pairs, settings))
    for pair in pairs.tolist() if samples.unknown else ():
        for own, other in pair, pair[::-1]:
            contest = names[own], names[other]
            if names[own] in samples.unknown:
                padded = _strata(with_worst_runs(samples, pair, own), np.array([[0, 1]]), settings)
                strata |= {each: stratum for each, stratum in padded if each == contest}
    for absent in samples.absent:
        for rival, name in enumerate(names):
            if settings.focus in (None, absent, name):
                strata[absent, name] = _stratum_without_results(samples, absent, rival, settings)
    return strata


def _strata(samples: Samples, pairs: np.ndarray, settings: Settings) -> Iterator[tuple[Contest, Stratum]]:
    ids = [_run_ids(samples, algorithm, settings) for algorithm in range(len(samples.algorithms))]
    deterministic = [name in settings.deterministic_names for name in samples.algorithms]
    for batch in batches(samples.bounds, pairs, len(samples.efforts)):
        ranked = rank_pairs(samples, pairs, batch)
        common = ranked.main.both_observed
        first, last = samples.efforts[[common.argmax(axis=1), last_true(common)]].tolist()
        for side, (own_scores, rival_scores, merits, efforts) in enumerate(_sides(ranked)):
            means, trails_later = _window_means(merits, len(own_scores), efforts)
            leads = means[0, ..., : len(own_scores)].sum(axis=-1)
            is_passed = trails_later & _trails_as_logged(ranked, side)
            for member in np.flatnonzero(common.any(axis=1)).tolist():
                own, rival = ranked.pairs[member, [side, 1 - side]].tolist()
                stratum = Stratum(
                    ids=(ids[own], ids[rival]),
                    merits=means[:, member],
                    leads=leads[member],
                    efforts=(first[member], last[member]),
                    is_passed=bool(is_passed[member]),
                )
                if matching := matching_of(*stratum.ids, settings.paired, (deterministic[own], deterministic[rival])):
                    scores = own_scores[matching.a, member], rival_scores[matching.b, member]
                    signs = np.array(matched_merits(*scores))[:, None]
                    matched, _ = _window_means(signs, len(matching.a), efforts.of_member(member))
                    stratum = replace(stratum, merits=matched[:, 0], leads=matched[0, 0].sum(axis=-1))
                yield (samples.algorithms[own], samples.algorithms[rival]), stratum


def _trails_as_logged(ranked: RankedPairs, side: int) -> np.ndarray:
    """Whether the contender trails at its rival's end without any doubt being counted against it."""
    net_wins = ranked.main.ranks.net_wins.reshape(ranked.main.both_observed.shape)
    ends = last_true(ranked.samples.main.can_lose)[ranked.pairs[:, 1 - side]]
    return np.asarray(net_wins[np.arange(len(ends)), ends] * (-1 if side else 1) < 0)


def _run_ids(samples: Samples, algorithm: int, settings: Settings) -> tuple[str, ...]:
    """The equal runs of a deterministic algorithm are one."""
    rows = samples.rows(algorithm)
    if samples.algorithms[algorithm] in settings.deterministic_names:
        scores = samples.main.scores[rows]
        if (scores == scores[0]).all():
            return samples.runs[rows][:1]
    return samples.runs[rows]


def _sides(ranked: RankedPairs) -> Iterator[tuple[np.ndarray, np.ndarray, np.ndarray, _Efforts]]:
    """For a and then b as the contender: its scores, its rival's, and merits (2, pairs, efforts, units) to match."""
    main, last = ranked.main, last_true(ranked.main.both_observed)
    ends, merits = rival_ends(ranked.samples, ranked.pairs, last), np.empty(0)
    for side, ((a, b), ranks) in enumerate(zip(main.directed_scores, main.directed_ranks, strict=True)):
        own, rival = (b, a) if side else (a, b)
        efforts = _Efforts(
            both_observed=main.both_observed, may_claim=main.may_claim[side], last=last, rival_end=ends[:, side]
        )
        if ranked.samples.design.is_solved_or_not:
            own, rival, efforts = _solve_times(ranked, side, efforts)
            merits = np.array(ranked_merits(own, rival, rank_sums(own, rival)))
        elif not side:
            merits = np.array(ranked_merits(a, b, ranks))
        else:
            if ranks is not main.directed_ranks[0]:
                merits = np.array(ranked_merits(a, b, ranks))
            merits = np.roll(merits, len(b), axis=-1)
            merits[1] *= -1
        yield own, rival, merits.reshape(2, *own.shape[1:], -1), efforts


def _solve_times(ranked: RankedPairs, side: int, efforts: _Efforts) -> tuple[np.ndarray, np.ndarray, _Efforts]:
    """The contender's and the rival's times (runs, pairs, 2), cut off at the last common effort and at the rival's end.

    Unsolved runs tie for worst. Where only one clock shows whole numbers, the doubt of one unit goes to the rival.
    """
    samples, points = ranked.samples, np.column_stack([efforts.last, efforts.rival_end])
    own_rows, rival_rows = (ranked.rows_b, ranked.rows_a) if side else (ranked.rows_a, ranked.rows_b)
    own = cut_off_times(samples, samples.main.worst_possible_scores, own_rows, points)
    rival = cut_off_times(samples, samples.main.best_possible_scores, rival_rows, points)
    doubt = shows_whole_numbers(samples.solved_at[own_rows]) != shows_whole_numbers(samples.solved_at[rival_rows])
    everywhere, first = np.ones(points.shape, bool), np.zeros(len(points), int)
    cutoffs = _Efforts(
        both_observed=everywhere, may_claim=everywhere, last=first, rival_end=first + (points[:, 1] > points[:, 0])
    )
    return own + doubt[:, None], rival, cutoffs


def _window_means(merits: np.ndarray, own_units: int, efforts: _Efforts) -> tuple[np.ndarray, np.ndarray]:
    """`merits` (2, pairs, efforts, units) at the end and averaged over the axis, and who trails at the rival's end.

    Where the contender may not win, its lead counts as a tie, and a deficit in full.
    """
    members, last, rival_end = np.arange(merits.shape[1]), efforts.last, efforts.rival_end
    leads = merits[0, :, :, :own_units].sum(axis=-1).round(12)
    counts = efforts.both_observed & (efforts.may_claim | (leads < 0))
    shrinks = leads[members, rival_end] < leads[members, last] * counts[members, last]
    at_end = merits[:, members, np.where(shrinks, rival_end, last)] * (shrinks | counts[members, last])[:, None]
    along = np.einsum("kpeu,pe->kpu", merits, counts / np.maximum(efforts.both_observed.sum(axis=1), 1)[:, None])
    trails_later = (rival_end > last) & (leads[members, rival_end] < 0)
    return np.stack([at_end, along], axis=2).round(12), trails_later


def _stratum_without_results(samples: Samples, absent: str, rival: int, settings: Settings) -> Stratum:
    """The runs of an algorithm that has no result on this problem, as worst in every window."""
    ids = samples.unknown[absent], _run_ids(samples, rival, settings)
    rival_scores = samples.main.best_possible_scores[samples.rows(rival), -1][: len(ids[1])]
    scores = np.concatenate([np.full(len(ids[0]), WORST_SCORE[samples.main_name]), rival_scores])
    deterministic = [name in settings.deterministic_names for name in (absent, samples.algorithms[rival])]
    strata = strata_of([ids[0]], [ids[1]], paired=settings.paired, deterministic=deterministic)
    merits = np.array(merits_of(np.array([scores, scores]), strata))
    leads = merits[0][:, strata.is_a].sum(axis=-1)
    return Stratum(ids=ids, merits=merits, leads=leads, efforts=(np.nan, np.nan), is_passed=False)
