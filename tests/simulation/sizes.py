"""Studies whose size of a lead is known, and how often its interval holds the truth."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import ndtri

import reportgen
from reportgen.analysis.align.lost_runs import counted_runs
from reportgen.analysis.align.samples import samples_of
from reportgen.analysis.sizes.study import sizes_of
from reportgen.readers.vocabulary.quantities import names_time
from reportgen.settings import Settings
from reportgen.tasks import Tasks
from tests import studies

TRIALS_A_STUDY = 50  # Trials on one problem are loaded together, as the problems of one study.
CHECKPOINTS = studies.every(200, 20_000)


def sizes(table, **options):
    """The `Sizes` of a table, through the loader but without the tests."""
    records = reportgen.load(table, **options)
    counted = (counted_runs(traces, records.settings) for traces in records.traces())
    problems = [samples_of(traces, records.settings) for traces in counted if traces]
    return sizes_of(
        records, problems, records.settings, Tasks(Settings(jobs=1)), names_time=names_time(records.metric.name)
    )


def of_makers(a, b, **names):
    return lambda runs, problems, seed: studies.simulated({"A": a, "B": b}, runs, problems, seed, **names)


def of_curves(level_a, level_b, noise_a=3.0):
    a, b = studies.learning(CHECKPOINTS, level_a, noise_a), studies.learning(CHECKPOINTS, level_b)
    return of_makers(a, b, effort="steps", value="reward")


def saturating(half_way, plateau=100):
    return lambda steps: plateau * steps / (steps + half_way)


def levelling(pace):
    return lambda steps: 100 * (1 - np.exp(-steps / pace))


def of_solvers(timeouts, luck=0.0):
    """Log-normal times, of which B's pass the limit with the chance `timeouts`. A seed's `luck` is shared."""

    limit = np.exp(ndtri(1 - timeouts))

    def draw(runs, problems, seed):
        rng = np.random.default_rng(seed)
        noise = luck**0.5 * rng.normal(size=(2, 1, runs)) + (1 - luck) ** 0.5 * rng.normal(size=(2, problems, runs))
        times = np.exp(noise).ravel() / np.repeat([1.67, 1], problems * runs)
        names = [["A", "B"], [f"f{problem}" for problem in range(problems)], range(runs)]
        table = pd.MultiIndex.from_product(names, names=["solver", "instance", "seed"]).to_frame(index=False)
        return table.assign(seconds=np.minimum(times, limit), solved=times <= limit)

    return draw


def of_finals(draw_a, draw_b):
    def draw(runs, problems, seed):
        rng = np.random.default_rng(seed)
        sides = {"A": draw_a, "B": draw_b}
        return studies.finals({(f"f{i}", name): own(rng, runs) for i in range(problems) for name, own in sides.items()})

    return draw


@dataclass(frozen=True)
class Scenario:
    """`truth` is a number, or a function of the level whose reaching was timed."""

    name: str
    draw: Callable[[int, int, int], pd.DataFrame]
    truth: float | Callable[[float], float]
    kind: str = "speedup"
    are_problems_independent: bool = True

    def measure(self, runs, problems, trials):
        """The share of intervals that hold the truth, and the median estimate. A missing interval excludes nothing."""
        rows = pd.concat(self._rows(runs, problems, trials))
        truth = self.truth(rows["level"]) if callable(self.truth) else self.truth
        misses = (truth < rows["low"]) | (truth > rows["high"])
        return 1 - misses.sum() / trials, rows["estimate"].median()

    def _rows(self, runs, problems, trials) -> Iterator[pd.DataFrame]:
        step = TRIALS_A_STUDY if problems == 1 and self.are_problems_independent else 1
        for seed in range(0, trials, step):
            table = sizes(self.draw(runs, problems * min(step, trials - seed), seed)).table
            table = table[table["kind"] == self.kind]
            is_typical = table["problem"] == ""
            yield table[~is_typical] if problems == 1 else table[is_typical].assign(level=table["level"].mean())


_FAST, _SLOW = studies.random_search(speed=2), studies.random_search()
SCENARIOS = (
    Scenario("Random search, twice as fast", of_makers(_FAST, _SLOW), 2),
    Scenario("A has 20 checkpoints", of_makers(studies.snapshots(_FAST, studies.every(250, 5000)), _SLOW), 2),
    Scenario("A has 30% of the budget", of_makers(studies.random_search(1500, speed=2), _SLOW), 2),
    Scenario("Noisy learning curves", of_curves(saturating(2500), saturating(5000)), 2),
    Scenario("Both reach one plateau", of_curves(levelling(1500), levelling(3000)), 2),
    Scenario("A is only noisier", of_curves(saturating(5000), saturating(5000), noise_a=9.0), 1),
    Scenario(
        "A's plateau is higher",
        of_curves(saturating(5000, 120), saturating(5000)),
        lambda level: (120 - level) / (100 - level),
    ),
    Scenario("Solve times, 30% of B's time out", of_solvers(0.3), 1.67),
    Scenario("70% of B's time out", of_solvers(0.7), 1.67),
    Scenario("30%, with seed luck", of_solvers(0.3, luck=0.25), 1.67, are_problems_independent=False),
    Scenario(
        "Final difference, tenfold spread",
        of_finals(lambda rng, n: rng.normal(1, 1, n), lambda rng, n: rng.normal(0, 0.1, n)),
        1,
        "difference",
    ),
    Scenario(
        "Final ratio, log-normal",
        of_finals(lambda rng, n: 2 * rng.lognormal(size=n), lambda rng, n: rng.lognormal(size=n)),
        2,
        "ratio",
    ),
)
