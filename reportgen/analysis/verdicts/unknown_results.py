"""Runs without a result neither help nor harm: they are worst for the side that is to win, and else left out."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from reportgen.analysis.verdicts.pointwise import verdict_without_claim
from reportgen.model.samples import WORST_SCORE, Samples, Windows
from reportgen.model.verdicts import Comparisons, Evidence, PointwiseTests, Verdict


def with_worst_runs(samples: Samples, pair: Sequence[int], contender: int) -> Samples:
    """One pair, in which the runs of `contender` without a result have failed."""
    ids = samples.unknown.get(samples.algorithms[contender], ())
    added = [len(ids) if side == contender else 0 for side in pair]

    def pad_runs(runs: np.ndarray, worst: float) -> np.ndarray:
        parts = [
            (runs[samples.rows(side)], np.full((count, *runs.shape[1:]), worst))
            for side, count in zip(pair, added, strict=True)
        ]
        return np.concatenate([*parts[0], *parts[1]])

    measures = {}
    for name, measure in samples.measures.items():
        measures[name] = replace(
            measure.with_scores(partial(pad_runs, worst=WORST_SCORE[name])),
            precision=None if measure.precision is None else measure.precision[pair],
            stop_at=None if measure.stop_at is None else measure.stop_at[pair],
            can_win=measure.can_win[pair],
            can_lose=measure.can_lose[pair],
        )
    runs = [samples.runs[samples.rows(side)] + ids[:count] for side, count in zip(pair, added, strict=True)]
    return replace(
        samples,
        algorithms=tuple(samples.algorithms[side] for side in pair),
        bounds=np.cumsum([0, *map(len, runs)]),
        runs=runs[0] + runs[1],
        values=pad_runs(samples.values, np.inf * samples.metric.sign),
        measures=measures,
        solved_at=pad_runs(samples.solved_at, np.inf),
        ends=pad_runs(samples.ends, np.nan),
        failed=pad_runs(samples.failed, True),
        unfinished=pad_runs(samples.unfinished, False),
        horizons=samples.horizons[pair],
        hides_ends=samples.hides_ends[pair],
        falls_silent=samples.falls_silent[pair],
        stops_at_target=samples.stops_at_target[pair],
        windows=samples.windows
        and Windows(records=samples.windows.records[pair], scores=pad_runs(samples.windows.scores, np.inf)),
    )


def keep_own_directions(comparisons: Comparisons, row: int, for_a: Comparisons, for_b: Comparisons) -> None:
    """Overwrite one pair's tests with what `for_a` says in favour of a, and `for_b` in favour of b."""
    _overwrite_pointwise(comparisons.pointwise, row, for_a.pointwise, for_b.pointwise)
    _overwrite_evidence(comparisons.evidence, row, for_a.evidence, for_b.evidence)
    comparisons.win_margin[row] = for_a.win_margin[0, 0], for_b.win_margin[0, 1]


def _overwrite_pointwise(tests: PointwiseTests, row: int, for_a: PointwiseTests, for_b: PointwiseTests) -> None:
    for name, column in tests.columns.items():
        if name.endswith(("_p_a", "_p_b")):
            column[row] = (for_a if name.endswith("a") else for_b).columns[name][0]
    tests.favoured_side[row] = np.maximum(for_a.favoured_side[0], 0) + np.minimum(for_b.favoured_side[0], 0)
    tests.verdict[row] = verdict_without_claim(
        suggestive=tests.favoured_side[row] != Verdict.UNDECIDED,
        unobserved=(for_a.verdict[0] == Verdict.UNOBSERVED) | (for_b.verdict[0] == Verdict.UNOBSERVED),
        identical=(for_a.verdict[0] == Verdict.IDENTICAL) & (for_b.verdict[0] == Verdict.IDENTICAL),
    )


def _overwrite_evidence(evidence: Evidence, row: int, for_a: Evidence, for_b: Evidence) -> None:
    for name, measure in evidence.by_measure.items():
        for direction, own in enumerate([for_a.by_measure[name], for_b.by_measure[name]]):
            measure.p_each[row, direction] = own.p_each[0, direction]
            measure.p_average[row, direction] = own.p_average[0, direction]
            measure.windows[row, direction] = own.windows[0, direction]


def deficit_without_results(samples: Samples, opponent: int) -> np.ndarray:
    """At each effort, the chance minus one half that a run without a result, taken as worst, beats the opponent's."""
    opponent_scores = samples.main.best_possible_scores[samples.rows(opponent)]
    return -0.5 * (opponent_scores < WORST_SCORE[samples.main_name]).mean(axis=0)
