"""Each run at its end, and the flaws that show there."""

from collections.abc import Iterable, Iterator

import numpy as np
import pandas as pd

from reportgen.analysis.align.grid import STEP, checkpoints
from reportgen.analysis.align.lost_runs import counted_runs
from reportgen.analysis.align.scores import RUNAWAY, round_scores
from reportgen.analysis.align.stops import known_ends
from reportgen.analysis.align.success import target_of
from reportgen.analysis.align.unfinished import unfinished_runs
from reportgen.model.design import Design
from reportgen.model.negatives import EndedEarly, LostRuns, MissingRuns, Negative, Stagnation
from reportgen.model.records import RANKED_WORST, WITHOUT_RESULT, Cause, Records, Status
from reportgen.model.samples import Columns
from reportgen.model.traces import Traces
from reportgen.settings import Settings

_CELL = ["problem", "algorithm"]
_STAGNANT = 0.2  # A run is stuck if it found its best value within this share of its effort.


def runs_table(records: Records, settings: Settings) -> pd.DataFrame:
    """A row for each run, as it stood at its end or at `--budget`."""
    runs, budget = records.runs, records.run_budgets(settings.budget)
    feasible_too_late = (runs["status"] == Status.OK) & (runs["feasible_at"] > budget)
    status = runs["status"].mask(feasible_too_late, Status.INFEASIBLE)
    failed = status.isin(RANKED_WORST).to_numpy()
    without_result = status.isin(WITHOUT_RESULT).to_numpy()
    status = status.mask(found_unfinished(records, settings) & (status == Status.OK), Status.UNFINISHED)
    is_empty = (status == Status.NO_RESULT).to_numpy()
    # What a run reached before it diverged still counts, unlike what it reached before any other failure.
    progress_counts = ~failed | (runs["cause"] == Cause.DIVERGED).to_numpy()

    last = _last_records(records, budget)
    value = records.value[last]
    solved = runs["solved"].to_numpy() * ((runs["solved_at"].to_numpy() <= budget) & progress_counts)
    if records.design.has_values:
        value = np.where(np.isnan(value) & ~without_result, np.inf * records.signs, value)
    if not records.design.has_effort_axis and failed.any():
        value, solved = _apply_cutoffs(records, value, solved, failed)
    if records.design.has_values:
        target = _run_targets(records, settings)
        in_time = ~(records.effort[last] > budget) & np.isfinite(records.value[last])
        reached = in_time & (round_scores(value * records.signs) <= round_scores(target * records.signs))
        solved = np.where(np.isnan(target), solved, reached)
    return runs[["algorithm", "problem", "run"]].assign(
        effort=np.where(is_empty, np.nan, np.minimum(records.last_efforts, budget)),
        value=value,
        solved=pd.array(np.where(without_result, np.nan, solved), "Float64").astype("boolean"),
        copy_of=runs["copy_of"],
        best_at=runs["best_at"].where((runs["best_at"] <= budget) & ~is_empty & progress_counts),
        status=status.astype(str),
    )


def found_unfinished(records: Records, settings: Settings) -> np.ndarray:
    """For each run, whether the comparisons take it to be unfinished."""
    runs = records.runs
    if not records.design.has_traces or runs.get("ended_well", np.False_).all():
        return np.zeros(len(runs), bool)
    counted = filter(None, (counted_runs(each, settings) for each in records.traces()))
    return _flags_of_runs(records, ((each, unfinished_runs(each, checkpoints(each), settings)) for each in counted))


def _flags_of_runs(records: Records, flags_by_problem: Iterable[tuple[Traces, np.ndarray]]) -> np.ndarray:
    """Flags for the runs of each problem's traces, as one for each of `records.runs`."""
    runs, flagged = records.runs, set()
    for traces, flags in flags_by_problem:
        algorithms = traces.each_run(np.array(traces.algorithms, object))
        flagged |= {(traces.problem.name, algorithms[run], traces.runs[run]) for run in np.flatnonzero(flags)}
    names = zip(*(runs[key].tolist() for key in (*_CELL, "run")), strict=True)
    return np.array([name in flagged for name in names]) & (runs["copy_of"] == "").to_numpy()


def _last_records(records: Records, budgets: np.ndarray) -> np.ndarray:
    """The index of each run's last record within its budget, or of its first if it has none there."""
    if np.isinf(budgets).all():
        return records.last_records
    is_within = records.effort <= np.repeat(budgets, np.diff(records.offsets))
    within_budget = np.add.reduceat(is_within, records.offsets[:-1], dtype=int)
    return records.offsets[:-1] + np.maximum(within_budget - 1, 0)


def _apply_cutoffs(
    records: Records, value: np.ndarray, solved: np.ndarray, failed: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """`value` and `solved` where problems have a cutoff: a failed run takes it as its value, and the others solve."""
    cutoffs = {problem.name: problem.budget for problem in records.problems}
    cutoff = records.runs["problem"].map(cutoffs).to_numpy(float)
    has_cutoff = ~np.isnan(cutoff)
    return np.where(has_cutoff & failed, cutoff, value), np.where(has_cutoff & np.isnan(solved), ~failed, solved)


def _run_targets(records: Records, settings: Settings) -> np.ndarray:
    """The target of each run's problem, or NaN."""
    targets = {
        problem.name: target_of(problem, records.metric_of(problem).sign, settings) for problem in records.problems
    }
    return records.runs["problem"].map(targets).to_numpy(float)


def run_flaws(runs: pd.DataFrame, records: Records) -> Iterator[Negative]:
    """Lost, interrupted, stagnant and absent runs."""
    runs = _counted_runs_in_context(runs, records)
    yield from _lost_runs(runs, records.design)
    if records.design.has_effort_axis:
        yield from _early_ends(runs, records)
    if records.design.has_best_so_far_values:
        yield from _stagnation(runs)
    yield from _missing_runs(runs, records)


def _counted_runs_in_context(runs: pd.DataFrame, records: Records) -> pd.DataFrame:
    """Each run with its `score`, its problem's `best`, and the number and `longest` effort of its cell's `runs`."""
    sound = runs["status"] == Status.OK
    valued = np.isfinite(runs["value"]) & (sound | (records.runs["cause"] == Cause.DIVERGED))
    runs = runs.assign(
        cause=records.runs["cause"],
        unsolved=sound & ~runs["solved"].fillna(False).astype(bool),
        score=(runs["value"] * records.signs).where(valued, np.inf),
    )[runs["copy_of"] == ""]
    cells = runs.groupby(_CELL, sort=False)
    return runs.assign(
        runs=cells["run"].transform("size"),
        longest=runs["effort"].where(sound).groupby(cells.ngroup()).transform("max"),
        best=runs.groupby("problem")["score"].transform("min"),
    )


def _by_cell(runs: pd.DataFrame, chosen: pd.Series) -> Iterator[tuple[str, str, Columns]]:
    """Each problem and algorithm that has `chosen` runs, with the columns of those runs."""
    if chosen.any():
        runs = runs[chosen]
        columns = {key: runs[key].to_numpy() for key in ("run", "runs", "effort", "longest", "score", "best")}
        for (problem, algorithm), rows in runs.groupby(_CELL, sort=False).indices.items():
            yield problem, algorithm, {key: column[rows] for key, column in columns.items()}


def _lost_runs(runs: pd.DataFrame, design: Design) -> Iterator[LostRuns]:
    failed = runs["status"] == Status.FAILED
    lost = {
        "failed": failed & ~runs["cause"].isin([Cause.TIMEOUT, Cause.DIVERGED]),
        "timed_out": failed & (runs["cause"] == Cause.TIMEOUT),
        **{status.value: runs["status"] == status for status in (Status.INFEASIBLE, *WITHOUT_RESULT)},
    }
    if design.has_values:
        smallest = runs["score"].abs().groupby(runs["problem"]).transform("min")
        may_diverge = (runs["status"] == Status.OK) | (runs["cause"] == Cause.DIVERGED)
        lost["diverged"] = may_diverge & (runs["score"] / RUNAWAY >= smallest.clip(1, 1e250))
    for kind, chosen in lost.items():
        for problem, algorithm, own in _by_cell(runs, chosen):
            yield LostRuns(
                kind=kind, problem=problem, algorithm=algorithm, ids=tuple(own["run"]), runs=int(own["runs"][0])
            )


def _early_ends(runs: pd.DataFrame, records: Records) -> Iterator[EndedEarly]:
    is_short = runs["unsolved"] & (runs["effort"] * STEP < runs["longest"])
    if is_short.any() and records.design.has_traces:
        # In a log of improvements, a run may have gone on long after its last record.
        is_end = _flags_of_runs(records, ((traces, known_ends(traces)) for traces in records.traces()))
        is_short &= is_end[(records.runs["copy_of"] == "").to_numpy()]
    for problem, algorithm, own in _by_cell(runs, is_short):
        yield EndedEarly(
            problem=problem,
            algorithm=algorithm,
            ids=tuple(own["run"]),
            runs=int(own["runs"][0]),
            at_best=int(((own["score"] <= own["best"]) & np.isfinite(own["score"])).sum()),
            shortest_effort=own["effort"].min(),
            longest_effort=own["longest"][0],
        )


def _stagnation(runs: pd.DataFrame) -> Iterator[Stagnation]:
    # A run that has matched the best value seen may simply be at the optimum.
    stuck = runs["unsolved"] & (runs["score"] > runs["best"]) & (runs["best_at"] <= _STAGNANT * runs["effort"])
    cells = runs.assign(stuck=stuck).groupby(_CELL, sort=False)
    counts = cells.agg(stuck=("stuck", "sum"), runs=("runs", "first"), longest=("longest", "first"))
    for (problem, algorithm), count, total, longest in counts[counts["stuck"] > counts["runs"] / 2].itertuples():
        yield Stagnation(problem=problem, algorithm=algorithm, count=count, runs=total, longest_effort=longest)


def _missing_runs(runs: pd.DataFrame, records: Records) -> Iterator[MissingRuns]:
    usual = runs.groupby(_CELL).size().groupby("algorithm").agg(lambda sizes: sizes.mode().max()).to_dict()
    read = records.runs.groupby(_CELL).size().to_dict()
    for name in (problem.name for problem in records.problems):
        for algorithm in records.algorithms:
            if (count := read.get((name, algorithm), 0)) < usual[algorithm]:
                yield MissingRuns(problem=name, algorithm=algorithm, count=count, usual_count=usual[algorithm])
