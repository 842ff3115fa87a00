"""The relabellings of runs that a permutation test goes through."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain, combinations, islice, pairwise
from math import comb

import numpy as np

DRAWS = 9_999
FEW = 20_000  # Up to so many arrangements, all are used.
ENUMERABLE = 200_000  # Up to so many, all can be used where the draws do not settle a small p.
_FIRST_BLOCK = 1_000  # Enough draws to tell that a p is large.


@dataclass(frozen=True)
class Arrangements:
    """Every way to label `first` of `size` runs as one side or, with `first` None, to flip the signs of `size` pairs.

    All of them are used up to `limit`; past it, `draws` are taken at random from `seed`.
    """

    size: int
    first: int | None
    seed: int = 0
    limit: int = FEW
    draws: int = DRAWS

    @property
    def total(self) -> int:
        return 2**self.size if self.first is None else comb(self.size, self.first)

    @property
    def complete(self) -> bool:
        return self.total <= self.limit

    def blocks(self) -> Iterable[np.ndarray]:
        """Weights (size, arrangements), in blocks of bounded memory: 1 and 0 for labels, 1 and -1 for signs."""
        return _kept(self) if self.size * self.draws <= 10_000_000 else _blocks(self)


@lru_cache(maxsize=24)
def _kept(arrangements: Arrangements) -> list[np.ndarray]:
    return list(_blocks(arrangements))


def _blocks(arrangements: Arrangements) -> Iterator[np.ndarray]:
    size, first, complete = arrangements.size, arrangements.first, arrangements.complete
    count = arrangements.total if complete else arrangements.draws
    step = min(FEW, max(1, 4_000_000 // size))
    rng = np.random.default_rng(arrangements.seed)
    subsets = combinations(range(size), first or 0)
    ends = sorted({*range(step, count, step), count if complete else min(_FIRST_BLOCK, count), count})
    for start, end in pairwise([0, *ends]):
        rows = end - start
        if first is None:
            numbers = np.arange(start, start + rows)[:, None]
            chosen = 2 * (numbers >> np.arange(size) & 1 if complete else rng.integers(2, size=(rows, size))) - 1
        elif complete:
            members = np.fromiter(chain.from_iterable(islice(subsets, rows)), int).reshape(rows, first)
            chosen = np.zeros((rows, size), bool)
            np.put_along_axis(chosen, members, True, axis=1)
        else:
            chosen = rng.permuted(np.tile(np.arange(size), (rows, 1)), axis=1) < first
        yield np.ascontiguousarray(chosen.T, np.float32)
