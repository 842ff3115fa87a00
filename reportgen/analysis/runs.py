"""Each run at its end, and the flaws that show there."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from reportgen.analysis.grid import STEP
from reportgen.analysis.samples import RUNAWAY, rounded, target_of
from reportgen.model.analysis import Negative
from reportgen.model.records import Records
from reportgen.settings import Settings

_CELL = ["problem", "algorithm"]
_STAGNANT = 0.2


def runs_table(records: Records, settings: Settings) -> pd.DataFrame:
    runs, last, sign = records.runs, records.offsets[1:] - 1, records.metric.sign
    if settings.budget:
        within = np.add.reduceat(records.effort <= settings.budget, records.offsets[:-1], dtype=int)
        last = records.offsets[:-1] + np.maximum(within - 1, 0)
    value, late = records.value[last], records.effort[last] > (settings.budget or np.inf)
    if records.metric.value:
        value = np.where(np.isnan(value), np.inf * sign, value)
    solved = runs["solved"].to_numpy() * (runs["solved_at"].to_numpy() <= (settings.budget or np.inf))
    targets = {problem.name: target_of(problem, sign, settings) for problem in records.problems}
    target = runs["problem"].map(targets).to_numpy(float)
    if records.metric.value and not np.isnan(target).all():
        reached = ~late & np.isfinite(value) & (rounded(value * sign) <= rounded(target * sign))
        solved = np.where(np.isnan(target), solved, reached)
    return runs[["algorithm", "problem", "run"]].assign(
        effort=np.minimum(records.effort[records.offsets[1:] - 1], settings.budget or np.inf),
        value=value,
        solved=pd.array(solved, "Float64").astype("boolean"),
        copy_of=runs["copy_of"],
        best_at=runs["best_at"].where(runs["best_at"] <= (settings.budget or np.inf)),
    )


def run_flaws(runs: pd.DataFrame, records: Records) -> Iterator[Negative]:
    """Diverged, interrupted, stagnant and missing runs."""
    metric = records.metric
    runs = runs[runs["copy_of"] == ""].assign(unsolved=lambda table: ~table["solved"].fillna(False).astype(bool))
    runs = runs.assign(score=(runs["value"] * metric.sign).where(np.isfinite(runs["value"]), np.inf))
    cells = runs.groupby(_CELL, sort=False)
    runs = runs.assign(runs=cells["run"].transform("size"), longest=cells["effort"].transform("max"))

    runs = runs.assign(best=runs.groupby("problem")["score"].transform("min"))

    def listed(kind: str, flawed: pd.Series) -> Iterator[Negative]:
        some = runs[flawed]
        names, sizes, efforts, longest = (some[key].to_numpy() for key in ("run", "runs", "effort", "longest"))
        at_best = (some["score"] <= some["best"]).to_numpy() & np.isfinite(some["score"].to_numpy())
        for (problem, algorithm), rows in some.groupby(_CELL, sort=False).indices.items():
            facts = {"ids": tuple(names[rows]), "runs": int(sizes[rows[0]])}
            facts["at_best"] = int(at_best[rows].sum())
            yield Negative(kind, problem, algorithm, "", facts | {"from": efforts[rows].min(), "of": longest[rows[0]]})

    if metric.value:
        usual = runs["score"].abs().groupby(runs["problem"]).transform("min")
        yield from listed("diverged", runs["score"] / RUNAWAY >= usual.clip(1, 1e250))
    if metric.kind != "final":
        yield from listed("ended_early", runs["unsolved"] & (runs["effort"] * STEP < runs["longest"]))
    if metric.kind == "traces" and metric.value and metric.track == "best":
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
