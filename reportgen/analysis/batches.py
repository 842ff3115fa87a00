"""Pairs of algorithms stacked so that one vectorised call serves many."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

_CELLS = 250_000


@dataclass(frozen=True, kw_only=True)
class Batch:
    """`members` indexes pairs with the same run counts; `a` and `b` (runs, members) index their runs."""

    members: np.ndarray
    a: np.ndarray
    b: np.ndarray


def batches(bounds: np.ndarray, pairs: np.ndarray, width: int) -> Iterator[Batch]:
    """`bounds` delimits each algorithm's runs, and `width` is the number of columns that each run will bring."""
    by_run_counts = defaultdict(list)
    for pair, counts in enumerate((bounds[1:] - bounds[:-1])[pairs].tolist()):
        by_run_counts[tuple(counts)].append(pair)
    for (runs_a, runs_b), indices in by_run_counts.items():
        size = max(1, _CELLS // ((runs_a + runs_b) * width))
        for start in range(0, len(indices), size):
            members = np.array(indices[start : start + size])
            first, second = bounds[pairs[members]].T
            yield Batch(members=members, a=np.arange(runs_a)[:, None] + first, b=np.arange(runs_b)[:, None] + second)
