"""What several runs are worth: the best of k against the best of k, and k short runs against one long one."""

from functools import lru_cache
from math import isnan

import numpy as np
from scipy.special import binom

from reportgen.analysis.align.scores import record_scores, round_scores
from reportgen.model.records import Traces
from reportgen.model.samples import Columns, Samples, columns_of
from reportgen.settings import Settings
from reportgen.stats.best_of_k import best_of_k

KS = (1, 2, 5, 10)
BEST_OF_K_COLUMNS = ("a", "b", "effort", "k", "a_better", "tie", "b_better")
RESTART_COLUMNS = ("algorithm", "effort", "k", "short_better", "tie", "long_better")


def _sizes(runs: int) -> list[int]:
    """No draw can beat the best run seen, so k stays within half of the runs."""
    return [k for k in KS if 2 * k <= runs]


def best_of_k_rows(samples: Samples, pairs: np.ndarray) -> Columns:
    main, at, counts, rows = samples.main, samples.shown, samples.counts.tolist(), []
    scores = main.scores[:, at]
    if samples.design.is_solved_or_not:  # The sooner success is the better one.
        scores = np.where(scores == 0, samples.solved_at, np.inf)
    ends = [scores[samples.rows(i)] for i in range(len(counts))]
    for a, b in pairs[main.can_lose[pairs, at].all(axis=1)].tolist():
        if len(ks := _sizes(min(counts[a], counts[b]))) > 1:
            names = samples.algorithms[a], samples.algorithms[b], samples.efforts[at]
            rows += [(*names, *row) for row in zip(ks, *best_of_k(ends[a], ks, ends[b], ks), strict=True)]
    return columns_of(BEST_OF_K_COLUMNS, rows)


def _cut_short(traces: Traces, samples: Samples, efforts: np.ndarray) -> np.ndarray:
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
    worse = len(short) - ordered.searchsorted(long, "right") - np.greater(short, long)
    no_better = len(short) - ordered.searchsorted(long, "left") - np.greater_equal(short, long)
    lost, not_won = binom([worse, no_better], k).mean(axis=1) / binom(others, k)
    return float(max(1 - not_won, 0)), float(not_won - lost), float(lost)


def restart_rows(traces: Traces, samples: Samples, settings: Settings) -> Columns:
    budget, rows = float(samples.efforts[samples.shown]), []
    if samples.counts.max() >= 2 * KS[1] and not samples.design.is_learning_curve and budget > 0:
        scores = _cut_short(traces, samples, budget / np.array(KS))
        for i in np.flatnonzero(samples.main.can_lose[:, samples.shown]).tolist():
            runs = scores[samples.rows(i)]
            long, *shorts = map(tuple, runs[np.lexsort(runs.T)].T.tolist())
            for k, short in zip(_sizes(len(long))[1:], shorts, strict=False):
                if not any(map(isnan, short)):
                    rows.append((samples.algorithms[i], budget, k, *_short_against_long(short, k, long)))
    return columns_of(RESTART_COLUMNS, rows)
