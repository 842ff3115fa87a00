"""Runs that each either solve their problem in some time, or do not."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from reportgen.readers.base import Outcome, columns_from


@dataclass(frozen=True, kw_only=True)
class TimedRun:
    """`time` may be NaN unless the outcome is OK, which means solved."""

    algorithm: str
    problem: str
    time: float
    outcome: Outcome


def timed_columns(runs: Sequence[TimedRun]) -> dict[str, Any]:
    """The columns of a log, with the runs of each algorithm on each problem numbered."""
    counts: Counter[tuple[str, str]] = Counter()
    records = []
    for run in runs:
        counts[run.algorithm, run.problem] += 1
        records.append((run.algorithm, run.problem, str(counts[run.algorithm, run.problem]), run.time, run.outcome))
    columns = columns_from(records, ["effort"])
    return columns | {"effort": np.nan_to_num(columns["effort"]), "solved": columns["outcome"] == Outcome.OK}
