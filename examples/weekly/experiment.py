"""Four weeks of a toy lab: runs two optimisers, writes each week's logs, and builds the first three weeks' reports.

    python examples/weekly/experiment.py

In the last week the evolution strategy's smallest step is raised, which harms it, and the annealer learns to cool.
"""

from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd

import reportgen

HERE = Path(__file__).parent
WEEKS, RUNS, BUDGET, DIMENSION = 4, 20, 500, 4
Function = Callable[[np.ndarray], np.ndarray]
PROBLEMS: dict[str, Function] = {
    "sphere": lambda x: (x**2).sum(axis=1),
    "rosenbrock": lambda x: (100 * (x[:, 1:] - x[:, :-1] ** 2) ** 2 + (1 - x[:, :-1]) ** 2).sum(axis=1),
    "rastrigin": lambda x: (x**2 + 10 - 10 * np.cos(2 * np.pi * x)).sum(axis=1),
}


def search(algorithm: str, function: Function, changed: bool, rng: np.random.Generator) -> np.ndarray:
    """The best cost so far (runs, evaluations) of independent runs, which advance side by side."""
    x, step = rng.uniform(-5, 5, (RUNS, DIMENSION)), np.full((RUNS, 1), 1.0)
    cost = function(x)
    seen = [cost]
    for spent in range(1, BUDGET):
        trial = x + step * rng.standard_normal(x.shape)
        seen.append(function(trial))
        if algorithm == "ES":
            accepted = seen[-1] < cost
            step = np.maximum(step * np.where(accepted, 1.5, 1.5**-0.25)[:, None], 0.05 if changed else 1e-9)
        else:
            temperature = 0.99**spent if changed else 1.0
            accepted = seen[-1] < cost + temperature * rng.exponential(size=RUNS)
            step[:] = temperature**0.5
        x, cost = np.where(accepted[:, None], trial, x), np.where(accepted, seen[-1], cost)
    return np.minimum.accumulate(seen).T


def logs(week: int) -> pd.DataFrame:
    """A row for each improvement, and one for each run's last evaluation."""
    rng, tables = np.random.default_rng(week), []
    for algorithm in "ES", "annealing":
        for problem, function in PROBLEMS.items():
            best = search(algorithm, function, week == WEEKS, rng)
            logged = np.diff(best, prepend=np.inf) < 0
            logged[:, -1] = True
            run, index = np.nonzero(logged)
            names = {"algorithm": algorithm, "problem": problem, "run": run + 1}
            tables.append(pd.DataFrame(names | {"evaluations": index + 1, "cost": best[logged]}))
    return pd.concat(tables)


def prepare(lab: Path) -> None:
    (lab / "logs").mkdir(parents=True, exist_ok=True)
    for week in range(1, WEEKS + 1):
        file = lab / "logs" / f"week{week}.csv"
        logs(week).to_csv(file, index=False, float_format="%.6g")
        if week < WEEKS:
            reportgen.build(file, lab / "reports" / f"week{week}", format="csv", date=f"week {week}")


if __name__ == "__main__":
    prepare(HERE)
