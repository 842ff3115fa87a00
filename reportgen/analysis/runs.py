"""Each run at its end, and the flaws that show there."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from reportgen.analysis.align.grid import STEP
from reportgen.analysis.align.samples import RUNAWAY, rounded, target_of
from reportgen.model.analysis import Negative
from reportgen.model.records import RANKED_WORST, WITHOUT_RESULT, Cause, Records, Status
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
    design = records.design
    sound = runs["status"] == Status.OK
    valued = np.isfinite(runs["value"]) & (sound | (records.runs["cause"] == Cause.DIVERGED))
    runs = runs.assign(
        cause=records.runs["cause"],
        unsolved=sound & ~runs["solved"].fillna(False).astype(bool),
        score=(runs["value"] * records.signs).where(valued, np.inf),
    )[runs["copy_of"] == ""]
    cells = runs.groupby(_CELL, sort=False)
    longest_sound = runs["effort"].where(sound).groupby(cells.ngroup())
    runs = runs.assign(runs=cells["run"].transform("size"), longest=longest_sound.transform("max"))

    runs = runs.assign(best=runs.groupby("problem")["score"].transform("min"))

    def listed(kind: str, flawed: pd.Series) -> Iterator[Negative]:
        if not flawed.any():
            return
        some = runs[flawed]
        names, sizes, efforts, longest = (some[key].to_numpy() for key in ("run", "runs", "effort", "longest"))
        at_best = (some["score"] <= some["best"]).to_numpy() & np.isfinite(some["score"].to_numpy())
        for (problem, algorithm), rows in some.groupby(_CELL, sort=False).indices.items():
            facts = {"ids": tuple(names[rows]), "runs": int(sizes[rows[0]])}
            facts["at_best"] = int(at_best[rows].sum())
            yield Negative(kind, problem, algorithm, "", facts | {"from": efforts[rows].min(), "of": longest[rows[0]]})

    failed = runs["status"] == Status.FAILED
    yield from listed("failed", failed & ~runs["cause"].isin([Cause.TIMEOUT, Cause.DIVERGED]))
    yield from listed("timed_out", failed & (runs["cause"] == Cause.TIMEOUT))
    for status in Status.INFEASIBLE, *WITHOUT_RESULT:
        yield from listed(status.value, runs["status"] == status)
    if design.has_values:
        usual = runs["score"].abs().groupby(runs["problem"]).transform("min")
        may_diverge = (runs["status"] == Status.OK) | (runs["cause"] == Cause.DIVERGED)
        yield from listed("diverged", may_diverge & (runs["score"] / RUNAWAY >= usual.clip(1, 1e250)))
    if design.has_effort_axis:
        yield from listed("ended_early", runs["unsolved"] & (runs["effort"] * STEP < runs["longest"]))
    if design.has_best_so_far_values:
        # A run that has matched the best value seen may simply be at the optimum.
        behind = runs["score"] > runs["best"]
        stuck = runs.assign(stuck=runs["unsolved"] & behind & (runs["best_at"] <= _STAGNANT * runs["effort"]))
        found = stuck.groupby(_CELL, sort=False).agg(
            stuck=("stuck", "sum"), runs=("runs", "first"), of=("longest", "first")
        )
        for (problem, algorithm), count, total, of in found[found["stuck"] > found["runs"] / 2].itertuples():
            yield Negative("stagnation", problem, algorithm, "", {"count": count, "runs": total, "of": of})

    usual_runs = cells.size().groupby("algorithm").agg(lambda sizes: sizes.mode().max()).to_dict()
    read = records.runs.groupby(_CELL).size().to_dict()
    for name in (problem.name for problem in records.problems):
        for algorithm in records.algorithms:
            if (count := read.get((name, algorithm), 0)) < usual_runs[algorithm]:
                yield Negative("missing_runs", name, algorithm, "", {"count": count, "runs": usual_runs[algorithm]})
