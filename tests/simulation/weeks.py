"""A lab's weeks, each sent through the loader and the whole gate. `benchmarks/gate.py` runs many of them."""

from dataclasses import dataclass, replace
from functools import cache

import numpy as np
import pandas as pd

import reportgen
from reportgen.analysis.baseline.earlier import EarlierReport, with_baseline, with_history
from reportgen.analysis.baseline.gate import changes_since_baseline
from reportgen.analysis.options import each_metric
from reportgen.model.changes import GateTest
from reportgen.readers.vocabulary.quantities import names_cost
from reportgen.tasks import Tasks

TESTS = (GateTest.PROBLEM, GateTest.SUITE, GateTest.FAILED_RUNS, GateTest.DRIFT)
REPORTS = 8


@dataclass(frozen=True, kw_only=True)
class Lab:
    """Three algorithms are timed with 8% noise. Only the first can change: by `slowdown`, `drift` or `failing_now`.

    `machine` is the noise that all runs of a week share, and `seed_luck` the share of the variance that an id brings to
    every problem. `failing` runs fail one by one, `vanishing` ones are not logged, and `bad_seeds` fail everywhere.
    """

    name: str
    runs: int = 15
    problems: int = 8
    reports: int = REPORTS
    machine: float = 0.0
    control: bool = False
    seed_luck: float = 0.0
    failing: float = 0.0
    vanishing: float = 0.0
    bad_seeds: float = 0.0
    slowdown: float = 0.0
    drift: float = 0.0
    failing_now: float | None = None

    @property
    def is_quiet(self):
        return not (self.slowdown or self.drift or self.failing_now)

    def table(self, week, factor=1.0, failing=None):
        rng = np.random.default_rng([week, self.runs, round(1000 * factor)])
        names = ["A", "B", "C", "control"][: 3 + self.control]
        shape = (len(names), self.problems, self.runs)
        noise = np.sqrt(1 - self.seed_luck) * rng.normal(size=shape)
        noise += np.sqrt(self.seed_luck) * rng.normal(size=(shape[0], 1, shape[2]))
        seconds = np.exp(0.08 * noise + self.machine * rng.normal()) * np.arange(1, self.problems + 1)[:, None]
        seconds[0] *= factor
        chances = np.full((shape[0], 1, 1), self.failing)
        chances[0] = failing or self.failing
        fails = (rng.random(shape) < chances) | (rng.random((shape[0], 1, shape[2])) < self.bad_seeds)
        keys = [names, [f"p{i}" for i in range(self.problems)], range(self.runs)]
        table = pd.MultiIndex.from_product(keys, names=["algorithm", "problem", "seed"]).to_frame(index=False)
        table = table.assign(seconds=seconds.ravel(), status=np.where(fails.ravel(), "crashed", "ok"))
        return table[rng.random(len(table)) >= self.vanishing]

    def rates(self, weeks, first=0):
        """The percentages of weeks in which each test fails, and in which any does.

        Each week has the one before as its baseline, and up to seven as its history.
        """

        @cache
        def load(week, factor=1.0, failing=None):
            control = "control" if self.control else None
            return reportgen.load(self.table(week, factor, failing), value="seconds", control=control, jobs=1)

        outcomes = []
        for week in range(first + REPORTS, first + REPORTS + weeks):
            factors = (1 + self.drift) ** np.arange(self.reports)
            earlier = [
                EarlierReport(name="", path="", records=load(week + 1 - self.reports + place, float(factor)))
                for place, factor in enumerate(factors[:-1])
            ]
            now = load(week, float(factors[-1]) * (1 + self.slowdown), self.failing_now)
            now = with_history(with_baseline(now, earlier[-1]), earlier, now.settings)
            [changes] = changes_since_baseline(each_metric(now, now.settings), names_cost, Tasks(now.settings))
            failed = {each.test for each in changes.headlines if each.fails_gate}
            outcomes.append([*(test in failed for test in TESTS), changes.regressions > 0])
        return 100 * np.mean(outcomes, axis=0)


QUIET = Lab(name="No change")
WITH_CONTROL = Lab(name="Machine noise of 3%, with a control", machine=0.03, control=True)
BAD_SEEDS = Lab(name="5% of seeds fail on every problem, 10 runs on 6", runs=10, problems=6, bad_seeds=0.05)
SLOWER = Lab(name="One algorithm is 5% slower", slowdown=0.05)
LABS = (
    QUIET,
    WITH_CONTROL,
    Lab(name="Machine noise of 3%, no control (**a limit**)", machine=0.03),
    Lab(name="An id brings 25% of the variance to every problem", seed_luck=0.25),
    Lab(name="5% of runs fail at random", failing=0.05),
    Lab(name="5% of runs vanish at random", vanishing=0.05),
    BAD_SEEDS,
    SLOWER,
    replace(WITH_CONTROL, name="The same, with machine noise and a control", slowdown=0.05),
    Lab(name="Failures rise from 2% to 20%, 10 runs on 6", runs=10, problems=6, failing=0.02, failing_now=0.2),
    Lab(name="A drift of 2% a week, in the fifth report", drift=0.02, reports=5),
)
