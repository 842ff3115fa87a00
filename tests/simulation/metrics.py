"""Twins with five metrics, one whole report at a time."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from tests.simulation.reports import Scenario
from tests.studies import analyzed

METRICS = ("error", "loss", "accuracy", "seconds", "peak_mb")


@dataclass(frozen=True, kw_only=True)
class Twins(Scenario):
    """`shared` is the part of each metric's variance that all metrics of a run have in common."""

    runs: int = 10
    steps: int = 1
    shared: float = 0.0

    def study(self, trial):
        rng = np.random.default_rng([trial, self.problems, self.steps])
        keys = ["problem", "algorithm", "run", "step"]
        names = [[f"p{i}" for i in range(self.problems)], ["A", "B"], range(self.runs), range(1, self.steps + 1)]
        table = pd.MultiIndex.from_product(names, names=keys).to_frame(index=False)
        size, step = len(table) // self.steps, table["step"].to_numpy()
        luck = np.sqrt(self.shared) * rng.normal(size=size) + np.sqrt(1 - self.shared) * rng.normal(size=(5, size))
        luck, noise = np.repeat(luck, self.steps, axis=1), rng.normal(0, 0.5, (2, len(table)))
        values = (
            np.exp(luck[0]) / step,
            np.exp(luck[1] + noise[0]) / step,
            50 + step + luck[2] + noise[1],
            step * np.exp(0.2 * luck[3]),
            np.round(500 + 10 * luck[4]),
        )
        table = table.assign(**dict(zip(METRICS, values, strict=True)))
        return table if self.steps > 1 else table.drop(columns="step")

    def rates(self, trials):
        outcomes = []
        for trial in range(trials):
            metrics = analyzed(self.study(trial), value=METRICS, resamples=100).analysis.metrics
            outcomes.append(
                (any(len(each.claims) for each in metrics), any(each.overall.has_claims for each in metrics))
            )
        return 100 * np.mean(outcomes, axis=0)


SCENARIOS = (
    Twins(name="Five independent metrics, final values"),
    Twins(name="Five related metrics, curves and costs", steps=8, shared=0.5),
    Twins(name="Five independent metrics, 8 runs on 6 problems", problems=6, runs=8),
)
