"""The runs of one problem, in the form that the analysis works on."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from itertools import compress

import numpy as np

from reportgen.model.design import Design, Metric
from reportgen.model.problem import Problem


@dataclass(frozen=True, kw_only=True)
class Traces:
    """The counted runs of one problem, grouped by algorithm: all that a worker needs.

    Algorithm i has the runs `bounds[i]:bounds[i + 1]`, and run r the records `offsets[r]:offsets[r + 1]`.
    The fields from `runs` to `precision` have an entry for each run, as in `Records.runs`. A run has `failed` if it
    ranks worst, is `missing` if its result is not known, and is `unfinished` if its records stop before its end.
    `precision` is that of its algorithm's whole log. Once missing runs are taken out, `left_out` has each
    algorithm's ids of them. `design` has the problem's own direction.
    """

    problem: Problem
    design: Design
    algorithms: tuple[str, ...]
    bounds: np.ndarray
    runs: tuple[str, ...]
    sampled: np.ndarray
    solved: np.ndarray
    solved_at: np.ndarray
    feasible_at: np.ndarray
    failed: np.ndarray
    missing: np.ndarray
    unfinished: np.ndarray
    ended_well: np.ndarray
    precision: np.ndarray
    offsets: np.ndarray
    effort: np.ndarray
    value: np.ndarray
    left_out: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    held_past_target: tuple[str, ...] = ()  # Algorithms whose stopping at an unnamed target excuses nothing.

    @property
    def metric(self) -> Metric:
        return self.design.metric

    @property
    def last_records(self) -> np.ndarray:
        """The index of each run's last record."""
        return self.offsets[1:] - 1

    @property
    def last_efforts(self) -> np.ndarray:
        return self.effort[self.last_records]

    def count_runs(self, flags: np.ndarray) -> np.ndarray:
        """How many of each algorithm's runs are flagged. `flags` has the runs on its first axis."""
        return np.add.reduceat(flags, self.bounds[:-1], dtype=int)

    def each_run(self, of_algorithms: np.ndarray) -> np.ndarray:
        """Each algorithm's entry, repeated for each of its runs."""
        return np.repeat(of_algorithms, self.bounds[1:] - self.bounds[:-1], axis=0)

    def of(self, algorithm: int) -> "Traces":
        """The runs of one algorithm."""
        first, end = self.bounds[algorithm : algorithm + 2]
        runs, records = slice(first, end), slice(self.offsets[first], self.offsets[end])
        return replace(
            self,
            algorithms=(self.algorithms[algorithm],),
            bounds=np.array([0, end - first]),
            runs=self.runs[runs],
            offsets=self.offsets[first : end + 1] - records.start,
            effort=self.effort[records],
            value=self.value[records],
            **{name: getattr(self, name)[runs] for name in RUN_ARRAYS},
        )

    def only(self, kept: np.ndarray) -> "Traces":
        """The runs flagged in `kept`, without the algorithms that then have none."""
        counts, sizes = self.count_runs(kept), np.diff(self.offsets)
        records = np.repeat(kept, sizes)
        return replace(
            self,
            algorithms=tuple(compress(self.algorithms, counts)),
            bounds=np.append(0, counts[counts > 0].cumsum()),
            runs=tuple(compress(self.runs, kept)),
            offsets=np.append(0, sizes[kept].cumsum()),
            effort=self.effort[records],
            value=self.value[records],
            **{name: getattr(self, name)[kept] for name in RUN_ARRAYS},
        )


RUN_ARRAYS = (
    *("sampled", "solved", "solved_at", "feasible_at"),
    *("failed", "missing", "unfinished", "ended_well", "precision"),
)
