"""Pairs of algorithms stacked so that one vectorised call serves many."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

_CELLS = 250_000


class Batch(NamedTuple):
    """`members` indexes pairs with the same run counts; `a` and `b` (runs, members) index their runs."""

    members: np.ndarray
    a: np.ndarray
    b: np.ndarray


def batches(bounds: np.ndarray, pairs: np.ndarray, width: int) -> Iterator[Batch]:
    """`bounds` delimits each algorithm's runs, and `width` is the number of columns that each run will bring."""
    alike = defaultdict(list)
    for pair, counts in enumerate(np.diff(bounds)[pairs].tolist()):
        alike[tuple(counts)].append(pair)
    for (na, nb), indices in alike.items():
        size = max(1, _CELLS // ((na + nb) * width))
        for start in range(0, len(indices), size):
            members = np.array(indices[start : start + size])
            first, second = bounds[pairs[members]].T
            yield Batch(members, np.arange(na)[:, None] + first, np.arange(nb)[:, None] + second)
