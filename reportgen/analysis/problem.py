"""All the work on one problem that needs no other."""

import numpy as np

from reportgen.analysis.comparisons import compared, tested_pairs
from reportgen.analysis.samples import samples_of
from reportgen.model.records import Records, Traces
from reportgen.model.samples import ProblemResult, Samples
from reportgen.settings import Settings
from reportgen.stats.describe import describe


def problem_result(traces: Traces, settings: Settings, thorough: bool = False) -> ProblemResult:
    """Samples, summaries and tests, with no claim made yet."""
    samples = samples_of(traces, settings)
    comparisons = compared(samples, tested_pairs(samples.algorithms, settings.focus), settings, thorough)
    nobody = np.full(len(samples.efforts), -1)
    return ProblemResult(samples, _summary(samples), comparisons, nobody, nobody >= 0)


def expected_seconds(records: Records, settings: Settings) -> float:
    """A rough cost of `problem_result` for all problems, to tell whether more processes would pay."""
    count = len(records.algorithms)
    pairs = count - 1 if settings.focus else count * (count - 1) / 2
    each = 0.0005 if records.metric.kind == "final" else 0.003
    return len(records.problems) * (0.003 + pairs * each) + len(records.effort) * 1e-7


def _summary(samples: Samples) -> dict[str, np.ndarray]:
    shape = (len(samples.algorithms), len(samples.efforts))
    summary: dict[str, np.ndarray] = {}
    for count in np.unique(samples.counts):
        alike = np.flatnonzero(samples.counts == count)
        values = samples.values[np.arange(count)[:, None] + samples.bounds[alike]]
        for name, column in describe(values.reshape(count, -1)).items():
            summary.setdefault(name, np.empty(shape))[alike] = column.reshape(len(alike), -1)
    success = samples.measures.get("success")
    solved = np.add.reduceat(1 - success.scores, samples.bounds[:-1]) if success else np.full(shape, np.nan)
    return summary | {"solved": solved}
