"""Runs without a result neither help nor harm: they are worst for the side that is to win, and else left out."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from reportgen.analysis.verdicts.comparisons import compared
from reportgen.model.samples import WORST_SCORE, Comparisons, Evidence, Measure, Samples, Verdict, Windows
from reportgen.settings import Settings


def compare_pairs(samples: Samples, pairs: np.ndarray, settings: Settings, thorough: bool = False) -> Comparisons:
    """All pairs' tests. A pair with unknown results is tested once more for each side, which keeps its direction.

    Effect sizes stay those of the runs that have a result.
    """
    comparisons = compared(samples, pairs, settings, thorough)
    for row, pair in enumerate(pairs.tolist() if samples.unknown else ()):
        if any(samples.algorithms[side] in samples.unknown for side in pair):
            for_a, for_b = (
                compared(_with_worst_runs(samples, pair, contender), np.array([[0, 1]]), settings, thorough)
                for contender in pair
            )
            _keep_own_directions(comparisons, row, for_a, for_b)
    return comparisons


def _with_worst_runs(samples: Samples, pair: Sequence[int], contender: int) -> Samples:
    """One pair, in which the runs of `contender` without a result have failed."""
    ids = samples.unknown.get(samples.algorithms[contender], ())
    added = [len(ids) if side == contender else 0 for side in pair]

    def padded(runs: np.ndarray, worst: float) -> np.ndarray:
        parts = [
            (runs[samples.rows(side)], np.full((count, *runs.shape[1:]), worst))
            for side, count in zip(pair, added, strict=True)
        ]
        return np.concatenate([*parts[0], *parts[1]])

    measures = {}
    for name, measure in samples.measures.items():
        scores = padded(measure.scores, WORST_SCORE[name])
        best_possible = (
            scores
            if measure.best_possible_scores is measure.scores
            else padded(measure.best_possible_scores, WORST_SCORE[name])
        )
        measures[name] = Measure(
            scores=scores,
            best_possible_scores=best_possible,
            can_win=measure.can_win[pair],
            can_lose=measure.can_lose[pair],
        )
    runs = [samples.runs[samples.rows(side)] + ids[:count] for side, count in zip(pair, added, strict=True)]
    return replace(
        samples,
        algorithms=tuple(samples.algorithms[side] for side in pair),
        bounds=np.cumsum([0, *map(len, runs)]),
        runs=runs[0] + runs[1],
        values=padded(samples.values, np.inf * samples.metric.sign),
        measures=measures,
        solved_at=padded(samples.solved_at, np.inf),
        ends=padded(samples.ends, np.nan),
        failed=padded(samples.failed, True),
        horizons=samples.horizons[pair],
        windows=samples.windows and Windows(samples.windows.records[pair], padded(samples.windows.scores, np.inf)),
    )


def _keep_own_directions(comparisons: Comparisons, row: int, for_a: Comparisons, for_b: Comparisons) -> None:
    """Overwrite one pair's evidence with what `for_a` says in favour of a, and `for_b` in favour of b."""
    for name, column in comparisons.tests.items():
        if name.endswith(("_p_a", "_p_b")):
            column[row] = (for_a if name.endswith("a") else for_b).tests[name][0]
    for name, evidence in comparisons.evidence.items():
        own_a, own_b = for_a.evidence[name], for_b.evidence[name]
        p_a, p_b = _p_in_favour(own_a, 1), _p_in_favour(own_b, -1)
        evidence.p[row] = np.fmin(p_a, p_b)
        evidence.lean[row] = lean = np.sign(np.nan_to_num(p_b, nan=1) - np.nan_to_num(p_a, nan=1))
        evidence.confirmed[row] = np.select([lean > 0, lean < 0], [own_a.confirmed[0], own_b.confirmed[0]], False)
    comparisons.tests["p_grid"][row] = np.fmin.reduce([evidence.p[row] for evidence in comparisons.evidence.values()])

    comparisons.lean[row] = lean = np.maximum(for_a.lean[0], 0) + np.minimum(for_b.lean[0], 0)
    unobserved = (for_a.verdict[0] == Verdict.UNOBSERVED) | (for_b.verdict[0] == Verdict.UNOBSERVED)
    identical = (for_a.verdict[0] == Verdict.IDENTICAL) & (for_b.verdict[0] == Verdict.IDENTICAL)
    comparisons.verdict[row] = np.select(
        [lean != 0, unobserved, identical], [Verdict.SUGGESTIVE, Verdict.UNOBSERVED, Verdict.IDENTICAL]
    )
    comparisons.saturated[row] = for_a.saturated[0] or for_b.saturated[0]
    comparisons.edges[:, row] = for_a.edges[0, 0], for_b.edges[1, 0]


def _p_in_favour(evidence: Evidence, side: int) -> np.ndarray:
    """The only pair's p where it speaks for `side`, and 1 at the other efforts that were tested."""
    return np.where(evidence.lean[0] == side, evidence.p[0], np.maximum(evidence.p[0], 1))


def deficit_without_results(samples: Samples, opponent: int) -> np.ndarray:
    """At each effort, the chance minus one half that a run without a result, taken as worst, beats the opponent's."""
    return -0.5 * (samples.main.best_possible_scores[samples.rows(opponent)] < WORST_SCORE[samples.main_name]).mean(
        axis=0
    )
