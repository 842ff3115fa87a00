"""Simulated reports on many problems, in which no algorithm is better and budgets or logs differ."""

from collections.abc import Callable
from dataclasses import dataclass, field
from zlib import crc32

import numpy as np
from threadpoolctl import threadpool_limits

import reportgen
from reportgen.analysis.per_problem import problem
from tests.simulation.reports import Scenario, wins_over_problems
from tests.studies import (
    descent,
    episodes,
    every,
    learning,
    normal,
    random_search,
    snapshots,
    time_to_solve,
    traces,
    until_target,
)

REWARDS = {"effort": "steps", "value": "reward"}
FOUND = {"effort": "seconds", "value": "solved"}


def results_of(table, **options):
    records = reportgen.load(table, jobs=1, **options)
    return records, [problem.compare_problem(each, records.settings) for each in records.traces()]


@dataclass(frozen=True, kw_only=True)
class Noise(Scenario):
    """A kind of report in which no algorithm is better. `makers` draws one function's makers from a generator."""

    makers: Callable
    runs: int = 3
    problems: int = 20
    dimensions: tuple = (0,)
    columns: dict = field(default_factory=dict)

    def claims(self, studies, deals=1, batch=0):
        """Whether each report has a claim. The functions of `studies` reports are dealt out `deals` times."""
        rng, runs = np.random.default_rng([crc32(self.name.encode()), batch]), {}
        for function in range(studies * self.problems):
            for name, make in zip("ABCD", self.makers(rng), strict=False):
                for dimension in self.dimensions:
                    runs[f"f{function}/{dimension}", name] = [make(rng) for _ in range(self.runs)]
        table = traces(runs, **self.columns)
        parts = table["problem"].astype(str).str.partition("/")
        if len(self.dimensions) > 1:
            table = table.assign(problem=parts[0], dimension=parts[2].astype(int))
        records, results = results_of(table, **self.options)
        places, found = np.arange(len(results)).reshape(-1, len(self.dimensions)), []
        for _ in range(deals):
            for hand in rng.permutation(places).reshape(studies, -1):
                own = [results[place] for place in hand]
                samples, has_dimensions = [result.samples for result in own], len(self.dimensions) > 1
                found.append(bool(wins_over_problems(samples, own.copy, records, only_like_these=has_dimensions)))
        return np.array(found)

    def rates(self, trials):
        """Each simulated problem serves in four reports, so single problems give no rate."""
        with threadpool_limits(1):
            return np.nan, 100 * np.mean([self.claims(25, 4, batch) for batch in range(max(trials // 100, 1))])


def noise(name, makers, runs=3, problems=20, **fields):
    return Noise(name=f"{name}, {runs}×{problems}", makers=makers, runs=runs, problems=problems, **fields)


def _budget(rng):
    return int(rng.choice([100, 1000, 10_000]))


SCENARIOS = [
    noise("Final values, four algorithms", lambda rng: [normal()] * 4),
    noise("One value a problem", lambda rng: [normal()] * 2, runs=1, problems=30),
    noise("Random search", lambda rng: [random_search()] * 2),
    noise("Runs stop at a target that is not declared", lambda rng: [until_target(random_search(), 0.01)] * 2, 2, 80),
    noise(
        "Six dimensions that favour the same algorithm",
        lambda rng: [descent(20, 0.1 * rng.lognormal(0, 0.5)) for _ in "AB"],
        problems=10,
        dimensions=(2, 3, 5, 10, 20, 40),
    ),
    noise("Budgets differ by problem", lambda rng: [random_search(_budget(rng))] * 2),
    noise("Budgets differ by problem and algorithm", lambda rng: [random_search(_budget(rng)) for _ in "AB"]),
    noise("One has ten times the budget", lambda rng: [random_search(500), random_search(5000)]),
    noise(
        "Every improvement against every 500th evaluation",
        lambda rng: [random_search(), snapshots(random_search(), every(500, 5000))],
    ),
    noise(
        "Learning curves at different checkpoints",
        lambda rng: [learning(every(step, 20_000)) for step in (500, 2000)],
        columns=REWARDS,
    ),
    noise(
        "Learning curves with short and long episodes",
        lambda rng: [learning(episodes(length)) for length in (200, 1000)],
        columns=REWARDS,
    ),
    noise("Found or not found", lambda rng: [time_to_solve(rng.lognormal(3, 1), 60)] * 2, columns=FOUND),
]
