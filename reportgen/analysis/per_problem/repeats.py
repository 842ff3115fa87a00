"""What several runs are worth: the best of k against the best of k, and k short runs against one long one."""

from functools import lru_cache
from math import isnan

import numpy as np
from scipy.special import binom

from reportgen.analysis.across_problems.solve_times import final_scores
from reportgen.analysis.align.scores import record_scores, round_scores
from reportgen.model.samples import Columns, Samples, columns_of
from reportgen.model.traces import Traces
from reportgen.stats.best_of_k import best_of_k

KS = (1, 2, 5, 10)
BEST_OF_K_COLUMNS = ("a", "b", "effort", "k", "a_better", "tie", "b_better")
RESTART_COLUMNS = ("algorithm", "effort", "k", "short_better", "tie", "long_better")


def _possible_ks(runs: int) -> list[int]:
    """No draw can beat the best run seen, so k stays within half of the runs."""
    return [k for k in KS if 2 * k <= runs]


def best_of_k_rows(samples: Samples, pairs: np.ndarray) -> Columns:
    """A row for each k and each pair that is observed at `Samples.shown`."""
    point, counts = samples.shown, samples.counts.tolist()
    scores = final_scores(samples)
    by_algorithm = [scores[samples.rows(algorithm)] for algorithm in range(len(counts))]
    both_observed = samples.main.can_lose[pairs, point].all(axis=1)
    rows = []
    for a, b in pairs[both_observed].tolist():
        ks = _possible_ks(min(counts[a], counts[b]))
        if len(ks) < 2:
            continue
        chances = best_of_k(by_algorithm[a], ks, by_algorithm[b], ks)
        for k, a_better, tie, b_better in zip(ks, *chances, strict=True):
            rows.append(
                (samples.algorithms[a], samples.algorithms[b], samples.efforts[point], k, a_better, tie, b_better)
            )
    return columns_of(BEST_OF_K_COLUMNS, rows)


def _scores_at(traces: Traces, samples: Samples, efforts: np.ndarray) -> np.ndarray:
    """Each algorithm's scores (runs, efforts) in any order of its runs, with NaN before a run's first record."""
    if samples.design.is_judged_by_success:
        return (samples.solved_at[:, None] > efforts).astype(float)
    counts = np.add.reduceat(traces.effort[:, None] <= efforts, traces.offsets[:-1], dtype=int)
    scores = round_scores(record_scores(traces)[traces.offsets[:-1, None] + counts - 1])
    return np.where(counts > 0, np.maximum(scores, samples.main.scores.min()), np.nan)


@lru_cache(maxsize=1024)  # Successes repeat the same few counts on thousands of problems.
def _short_against_long(short: tuple[float, ...], k: int, long: tuple[float, ...]) -> tuple[float, float, float]:
    """The chances that the best of k short runs is better than a long one, equal, and worse.

    Both hold the same runs. Each long run meets every set of k others, since drawing a run twice, or against its own
    beginning, would favour the long run.
    """
    ordered, others = np.sort(short), len(short) - 1
    # For each long run, how many of the other runs are worse, or no better, when cut short.
    worse = len(short) - ordered.searchsorted(long, "right") - np.greater(short, long)
    no_better = len(short) - ordered.searchsorted(long, "left") - np.greater_equal(short, long)
    lost, not_won = binom([worse, no_better], k).mean(axis=1) / binom(others, k)
    return float(max(1 - not_won, 0)), float(not_won - lost), float(lost)


def restart_rows(traces: Traces, samples: Samples) -> Columns:
    """A row for each algorithm and k: the best of k runs, each with a k-th of the budget, against one full run."""
    budget = float(samples.efforts[samples.shown])
    has_enough_runs = samples.counts.max() >= 2 * KS[1]
    if not (has_enough_runs and budget > 0) or samples.design.is_learning_curve:
        return columns_of(RESTART_COLUMNS, [])
    scores, rows = _scores_at(traces, samples, budget / np.array(KS)), []
    for algorithm in np.flatnonzero(samples.main.can_lose[:, samples.shown]).tolist():
        runs = scores[samples.rows(algorithm)]
        runs = runs[np.lexsort(runs.T)]  # Sorted, equal sets of runs are one key of the cache.
        scores_by_k = dict(zip(KS, map(tuple, runs.T.tolist()), strict=True))
        for k in _possible_ks(len(runs))[1:]:
            short, long = scores_by_k[k], scores_by_k[1]
            if not any(map(isnan, short)):
                rows.append((samples.algorithms[algorithm], budget, k, *_short_against_long(short, k, long)))
    return columns_of(RESTART_COLUMNS, rows)
