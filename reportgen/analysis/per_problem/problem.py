"""All the work on one problem that needs no other."""

from dataclasses import replace

import numpy as np

from reportgen.analysis.align.samples import samples_of
from reportgen.analysis.per_problem.effects import effects_of
from reportgen.analysis.per_problem.reference import reference_rows
from reportgen.analysis.per_problem.repeats import best_of_k_rows, restart_rows
from reportgen.analysis.per_problem.targets import log_rank_rows, target_rows, target_times
from reportgen.analysis.verdicts.comparisons import compare_pairs, pairs_to_compare
from reportgen.model.records import Records
from reportgen.model.samples import COUNTED_AS, ComparedProblem, Samples
from reportgen.model.traces import Traces
from reportgen.settings import Settings
from reportgen.stats.describe import STATISTICS, describe


def compare_problem(traces: Traces, settings: Settings) -> ComparedProblem:
    """Samples, summaries and tests, with no claim made yet."""
    samples = samples_of(traces, settings)
    comparisons = compare_pairs(samples, pairs_to_compare(samples.algorithms, settings.focus), settings)
    effects = effects_of(samples, comparisons, settings)
    return ComparedProblem(samples=samples, summary=summary_of(samples), comparisons=comparisons, effects=effects)


def examine_problem(traces: Traces, settings: Settings) -> ComparedProblem:
    """`compare_problem`, with the tables that describe the runs and decide nothing."""
    result = compare_problem(traces, settings)
    samples, pairs = result.samples, result.comparisons.pairs
    times = target_times(traces, samples, settings)
    tables = {
        "best_of_k": best_of_k_rows(samples, pairs),
        "restarts": restart_rows(traces, samples),
        "reference": reference_rows(samples),
    }
    if times:
        tables["targets"] = target_rows(samples, times, settings)
        # Snapshots date a success late, by an amount that depends on the logging.
        if samples.design.has_effort_axis and not traces.sampled.any() and not samples.design.is_learning_curve:
            tables["logrank"] = log_rank_rows(samples, times, pairs)
    return replace(result, times=times, tables=tables)


def expected_seconds(records: Records, settings: Settings) -> float:
    """A rough cost of `examine_problem` for all problems, to tell whether more processes would pay."""
    count = len(records.algorithms)
    pairs = count - 1 if settings.focus else count * (count - 1) / 2
    runs_a_side = len(records.runs) / (count * len(records.problems))
    seconds_a_pair = 0.0001 * max(runs_a_side, 15) if records.design.has_effort_axis else 0.0005
    return len(records.problems) * (0.006 + pairs * seconds_a_pair) + len(records.effort) * 1e-7


def summary_of(samples: Samples) -> dict[str, np.ndarray]:
    shape = (len(samples.algorithms), len(samples.efforts))
    undefined = np.full(shape, np.nan)
    summary = {name: np.empty(shape) if samples.design.has_values else undefined for name in STATISTICS}
    for count in set(samples.counts.tolist()) if samples.design.has_values else ():
        members = np.flatnonzero(samples.counts == count)
        values = samples.values[np.arange(count)[:, None] + samples.bounds[members]]
        for name, column in describe(values.reshape(count, -1)).items():
            summary[name][members] = column.reshape(len(members), -1)
    for name, key in COUNTED_AS.items():
        share = samples.measures.get(name)
        summary[key] = np.add.reduceat(1 - share.scores, samples.bounds[:-1]) if share else undefined
    return summary
