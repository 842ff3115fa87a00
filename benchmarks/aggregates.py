"""The same four bootstrap results from reportgen or from rliable: python aggregates.py TOOL SCORES.npy

Scores are (algorithms, problems, runs, efforts), higher being better. The last line printed is the seconds taken.
"""

import sys
import time
from collections.abc import Callable
from itertools import combinations

import numpy as np

RESAMPLES = 2000


def with_reportgen(scores: np.ndarray) -> Callable[[], object]:
    from reportgen.stats.bootstrap import interquartile_mean, median_of_means, probability_of_improvement
    from reportgen.stats.resampling import Bootstrap

    bootstrap, ends = Bootstrap(np.random.default_rng(0), RESAMPLES), scores[..., -1]
    return lambda: (
        [(interquartile_mean(list(own), bootstrap), median_of_means(list(own), bootstrap)) for own in ends],
        probability_of_improvement(
            [list(-own) for own in ends], np.array(list(combinations(range(len(ends)), 2))), bootstrap
        ),
        [interquartile_mean(list(own), bootstrap) for own in scores],
    )


def with_rliable(scores: np.ndarray) -> Callable[[], object]:
    from rliable import library, metrics

    curves = {str(i): own.swapaxes(0, 1) for i, own in enumerate(scores)}
    ends = {name: own[..., -1] for name, own in curves.items()}
    pairs = {f"{a},{b}": (ends[a], ends[b]) for a, b in combinations(ends, 2)}

    def estimate(data: dict, statistic: Callable[..., object]) -> object:
        return library.get_interval_estimates(data, statistic, reps=RESAMPLES)

    return lambda: (
        estimate(ends, lambda x: np.array([metrics.aggregate_iqm(x), metrics.aggregate_median(x)])),
        estimate(pairs, metrics.probability_of_improvement),
        estimate(curves, lambda x: np.array([metrics.aggregate_iqm(x[..., i]) for i in range(x.shape[-1])])),
    )


if __name__ == "__main__":
    work = {"reportgen": with_reportgen, "rliable": with_rliable}[sys.argv[1]](np.load(sys.argv[2]))
    start = time.perf_counter()
    work()
    print(time.perf_counter() - start)
