"""Each run at its end, and the flaws that show there."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from reportgen.analysis.align.grid import STEP
from reportgen.analysis.align.samples import RUNAWAY, rounded, target_of
from reportgen.model.design import Design
from reportgen.model.negatives import EndedEarly, LostRuns, MissingRuns, Negative, Stagnation
from reportgen.model.records import RANKED_WORST, WITHOUT_RESULT, Cause, Records, Status
from reportgen.model.samples import Columns
from reportgen.settings import Settings

_CELL = ["problem", "algorithm"]
_STAGNANT = 0.2


def runs_table(records: Records, settings: Settings) -> pd.DataFrame:
    runs, last, budget = records.runs, records.offsets[1:] - 1, settings.budget or np.inf
    effort = np.minimum(records.effort[last], budget)
    if settings.budget:
        within = np.add.reduceat(records.effort <= budget, records.offsets[:-1], dtype=int)
        last = records.offsets[:-1] + np.maximum(within - 1, 0)
    status = runs["status"].mask((runs["status"] == Status.OK) & (runs["feasible_at"] > budget), Status.INFEASIBLE)
    failed, missing = status.isin(RANKED_WORST).to_numpy(), status.isin(WITHOUT_RESULT).to_numpy()
    diverged, empty = (runs["cause"] == Cause.DIVERGED).to_numpy(), (status == Status.NO_RESULT).to_numpy()
    value = records.value[last]
    if records.design.has_values:
        value = np.where(np.isnan(value) & ~missing, np.inf * records.signs, value)
    solved = runs["solved"].to_numpy() * ((runs["solved_at"].to_numpy() <= budget) & (diverged | ~failed))
    if not records.design.has_effort_axis and failed.any():
        cutoff = runs["problem"].map({problem.name: problem.budget for problem in records.problems}).to_numpy(float)
        timed = ~np.isnan(cutoff)
        value, solved = np.where(timed & failed, cutoff, value), np.where(timed & np.isnan(solved), ~failed, solved)
    targets = {p.name: target_of(p, records.metric_of(p).sign, settings) for p in records.problems}
    target = runs["problem"].map(targets).to_numpy(float)
    if records.design.has_values and not np.isnan(target).all():
        in_time = ~(records.effort[last] > budget) & np.isfinite(records.value[last])
        reached = in_time & (rounded(value * records.signs) <= rounded(target * records.signs))
        solved = np.where(np.isnan(target), solved, reached)
    return runs[["algorithm", "problem", "run"]].assign(
        effort=np.where(empty, np.nan, effort),
        value=value,
        solved=pd.array(np.where(missing, np.nan, solved), "Float64").astype("boolean"),
        copy_of=runs["copy_of"],
        best_at=runs["best_at"].where((runs["best_at"] <= budget) & ~empty & (diverged | ~failed)),
        status=status.astype(str),
    )


def run_flaws(runs: pd.DataFrame, records: Records) -> Iterator[Negative]:
    """Lost, interrupted, stagnant and absent runs."""
    runs = _counted_runs_in_context(runs, records)
    yield from _lost_runs(runs, records.design)
    if records.design.has_effort_axis:
        yield from _ended_early(runs)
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
        usual = runs["score"].abs().groupby(runs["problem"]).transform("min")
        may_diverge = (runs["status"] == Status.OK) | (runs["cause"] == Cause.DIVERGED)
        lost["diverged"] = may_diverge & (runs["score"] / RUNAWAY >= usual.clip(1, 1e250))
    for kind, chosen in lost.items():
        for problem, algorithm, own in _by_cell(runs, chosen):
            yield LostRuns(
                kind=kind, problem=problem, algorithm=algorithm, ids=tuple(own["run"]), runs=int(own["runs"][0])
            )


def _ended_early(runs: pd.DataFrame) -> Iterator[EndedEarly]:
    for problem, algorithm, own in _by_cell(runs, runs["unsolved"] & (runs["effort"] * STEP < runs["longest"])):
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
