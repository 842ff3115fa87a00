"""Bootstrap resamples as matrices of counts, and percentile intervals from them."""

from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from scipy.special import ndtr, stdtrit

CELLS = 4_000_000  # The size of the largest working arrays.
_KEPT_CELLS = 50_000_000  # The most draws that are kept for further estimates, at about a byte each.


class Estimate(NamedTuple):
    """A statistic of the data, and the ends of its two-sided interval."""

    value: np.ndarray
    low: np.ndarray
    high: np.ndarray


@dataclass(frozen=True)
class Bootstrap:
    """How to resample.

    Without `clusters`, runs are resampled within each problem, and an interval speaks of these problems. `clusters`
    gives each problem a label instead: problems with one label (the dimensions of a function, say) are drawn together,
    with all their runs, and an interval speaks of problems like these. `np.arange(problems)` draws each on its own.

    The plain percentile interval is too short for small samples, and two corrections apply. A resample draws n − 1 of
    n, which makes its variance unbiased (Rao and Wu, 1988), and the percentiles move out as far as Student's t lies
    beyond the normal (Hesterberg, 2015).
    """

    rng: np.random.Generator
    resamples: int = 2000
    confidence: float = 0.95
    clusters: np.ndarray | None = None
    _kept: dict[Hashable, list[np.ndarray]] = field(default_factory=dict, init=False, repr=False, compare=False)

    def batches(self, width: int) -> Iterator[int]:
        """Numbers of resamples to take at a time, when each needs `width` cells."""
        step = max(CELLS // width, 1)
        return (min(step, self.resamples - start) for start in range(0, self.resamples, step))

    def shared_batches(
        self, draw: Callable[[np.ndarray, int], np.ndarray], runs: np.ndarray, width: int
    ) -> Iterable[np.ndarray]:
        """`draw(runs, size)` for each of `batches`. If `can_share` holds, a like call gets the same resamples again."""
        resamples = (draw(runs, size) for size in self.batches(width))
        if not self.can_share(int(runs.sum())):
            return resamples
        key = draw.__name__, runs.tobytes(), width
        if key not in self._kept:
            self._kept[key] = list(resamples)
        return self._kept[key]

    def can_share(self, runs: int) -> bool:
        return runs * self.resamples <= _KEPT_CELLS

    def counts(self, n: int, size: int, groups: int = 1) -> np.ndarray:
        """How often each of n items is drawn, as (groups * n, size), for independent groups of n items."""
        counts = np.empty((groups, n, size), dtype=np.min_scalar_type(n))
        step = max(50_000 // (n * size), 1)  # Counting is quickest within the processor's cache.
        for start in range(0, groups, step):
            part = counts[start : start + step]
            cells = self.rng.integers(n, size=(len(part), max(n - 1, 1), size))
            cells *= size
            cells += np.arange(size) + n * size * np.arange(len(part))[:, None, None]
            part[:] = np.bincount(cells.ravel(), minlength=part.size).reshape(part.shape)
        return counts.reshape(-1, size)

    def run_counts(self, runs: np.ndarray, size: int) -> np.ndarray:
        """How often each run is drawn, as (all runs, size), given the number of runs of each problem."""
        if self.clusters is not None:
            return self.problem_counts(size).repeat(runs, axis=0)
        if (runs == runs[0]).all():
            return self.counts(runs[0], size, len(runs))
        counts = np.empty((runs.sum(), size), dtype=np.min_scalar_type(runs.max()))
        for n, problems in zip(*np.unique(runs, return_counts=True), strict=True):
            counts[runs.repeat(runs) == n] = self.counts(n, size, problems)
        return counts

    def middle_runs(self, runs: np.ndarray, size: int) -> np.ndarray:
        """The places of the two middle ones of n draws from each problem's n runs, as (2, problems, size)."""
        middles = np.empty((2, len(runs), size), np.min_scalar_type(runs.max()))
        for n in np.unique(runs):
            drawn = self.rng.integers(n, size=(np.count_nonzero(runs == n), size, n), dtype=np.int32)
            drawn.sort()
            middles[:, runs == n] = drawn[..., (n - 1) // 2], drawn[..., n // 2]
        return middles

    def problem_counts(self, size: int) -> np.ndarray:
        """How often each problem is drawn with its cluster, as (problems, size)."""
        labels, cluster = np.unique(np.asarray(self.clusters), return_inverse=True)
        return self.counts(len(labels), size)[cluster]

    def draws(self, runs: np.ndarray) -> np.ndarray:
        """How many runs a resample holds each time that it holds a problem."""
        return np.maximum(runs - 1, 1) if self.clusters is None else runs

    def freedom(self, runs: np.ndarray) -> int:
        """The degrees of freedom behind an interval, given the number of runs of each problem."""
        return int(np.sum(runs - 1)) if self.clusters is None else len(np.unique(self.clusters)) - 1

    def estimate(self, value: np.ndarray, replicates: np.ndarray, freedom: int) -> Estimate:
        """The interval from `replicates` (columns, resamples), widened if need be to hold the value.

        Its ends are replicates, so they may be infinite. It is undefined if a replicate is, or if there was nothing to
        resample: a single run on every problem, or a single cluster.
        """
        if freedom < 1:
            return Estimate(value, np.full_like(value, np.nan), np.full_like(value, np.nan))
        tail = ndtr(stdtrit(freedom, (1 - self.confidence) / 2))
        depth = max(int(tail * (self.resamples + 1)) - 1, 0)
        ordered = np.sort(replicates, axis=-1)
        low, high = np.where(np.isnan(ordered[..., -1]), np.nan, [ordered[..., depth], ordered[..., -1 - depth]])
        return Estimate(value, np.minimum(low, value), np.maximum(high, value))


def weighted_sums(values: np.ndarray, counts: np.ndarray) -> np.ndarray:
    """Sums over runs of finite values (runs, columns) times whole counts (runs, resamples), as (columns, resamples).

    Each column is first rounded to whole multiples of a power of two, about 1e-13 of its largest value for a thousand
    runs. Every partial sum is then exact, so the order in which BLAS and its threads add cannot change a bit.
    """
    spare_bits = 53 - int(counts.sum(axis=0).max()).bit_length()
    exponent = np.frexp(np.abs(values).max(axis=0, initial=0))[1]
    unit = np.ldexp(1.0, np.maximum(exponent - spare_bits, np.finfo(float).minexp))
    rounded = values / unit
    np.rint(rounded, out=rounded)
    rounded *= unit
    return rounded.T @ counts.astype(float, copy=False)


def clip_rows(table: np.ndarray, lowest: np.ndarray, highest: np.ndarray) -> np.ndarray:
    """Holds each row of `table` within its own bounds, in place. Rounding takes few rows past them."""
    for row in np.flatnonzero(~((table.min(axis=1) > lowest) & (table.max(axis=1) < highest))):
        table[row].clip(lowest[row], highest[row], out=table[row])
    return table
