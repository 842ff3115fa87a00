"""What several runs are worth: the best of k against the best of k, and k short runs against one long one."""

from dataclasses import replace

import numpy as np

from reportgen.analysis.samples import samples_of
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
    if samples.metric.kind == "found":  # The sooner success is the better one.
        scores = np.where(scores == 0, samples.solved_at, np.inf)
    ends = [scores[samples.rows(i)] for i in range(len(counts))]
    for a, b in pairs[main.observed[pairs, at].all(axis=1)].tolist():
        if len(ks := _sizes(min(counts[a], counts[b]))) > 1:
            names = samples.algorithms[a], samples.algorithms[b], samples.efforts[at]
            rows += [(*names, *row) for row in zip(ks, *best_of_k(ends[a], ks, ends[b], ks), strict=True)]
    return columns_of(BEST_OF_K_COLUMNS, rows)


def restart_rows(traces: Traces, samples: Samples, settings: Settings) -> Columns:
    budget, rows = float(samples.efforts[samples.shown]), []
    ks = _sizes(samples.counts.max())
    if len(ks) > 1 and samples.metric.track == "best" and budget > 0:
        main = samples_of(traces, replace(settings, at=tuple(budget / k for k in ks))).main
        scores, observed = main.scores[:, ::-1], main.observed[:, ::-1]
        for i, name in enumerate(samples.algorithms):
            runs = scores[samples.rows(i)]
            for place, k in enumerate(_sizes(len(runs))):
                if place and observed[i, 0] and observed[i, place]:
                    rows.append((name, budget, k, *map(float, best_of_k(runs[:, place], k, runs[:, 0], 1))))
    return columns_of(RESTART_COLUMNS, rows)
