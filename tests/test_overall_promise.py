"""Claims over problems from noise, and the power that planning promises. `benchmarks/coverage.py` runs more trials."""

from collections.abc import Callable
from dataclasses import dataclass, field
from zlib import crc32

import numpy as np
import pytest
from scipy.stats import binom, norm

import reportgen
from reportgen.analysis.per_problem import problem
from tests.simulation.reports import wins_on_each_problem, wins_over_problems
from tests.studies import (
    analyzed,
    descent,
    episodes,
    every,
    learning,
    normal,
    random_search,
    simulated,
    snapshots,
    time_to_solve,
    traces,
    until_target,
)

ALPHA = 0.05
REWARDS = {"effort": "steps", "value": "reward"}
FOUND = {"effort": "seconds", "value": "solved"}


def results_of(table, **options):
    records = reportgen.load(table, jobs=1, **options)
    return records, [problem.compare_problem(each, records.settings) for each in records.traces()]


@dataclass(frozen=True)
class Noise:
    """A kind of report in which no algorithm is better. `makers` draws one function's makers from a generator."""

    name: str
    makers: Callable
    runs: int = 3
    functions: int = 20
    dimensions: tuple = (0,)
    columns: dict = field(default_factory=dict)
    options: dict = field(default_factory=dict)

    def claims(self, studies, deals=1, batch=0):
        """Whether each report has a claim. The functions of `studies` reports are dealt out `deals` times."""
        rng, runs = np.random.default_rng([crc32(self.name.encode()), batch]), {}
        for function in range(studies * self.functions):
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
                found.append(bool(wins_over_problems(own, records, only_like_these=len(self.dimensions) > 1)))
        return np.array(found)


def _budget(rng):
    return int(rng.choice([100, 1000, 10_000]))


NOISE = [
    Noise("Final values, four algorithms", lambda rng: [normal()] * 4),
    Noise("One value a problem", lambda rng: [normal()] * 2, runs=1, functions=30),
    Noise("Random search", lambda rng: [random_search()] * 2),
    Noise("Runs stop at a target that is not declared", lambda rng: [until_target(random_search(), 0.01)] * 2, 2, 80),
    Noise(
        "Six dimensions that favour the same algorithm",
        lambda rng: [descent(20, 0.1 * rng.lognormal(0, 0.5)) for _ in "AB"],
        functions=10,
        dimensions=(2, 3, 5, 10, 20, 40),
    ),
    Noise("Budgets differ by problem", lambda rng: [random_search(_budget(rng))] * 2),
    Noise("Budgets differ by problem and algorithm", lambda rng: [random_search(_budget(rng)) for _ in "AB"]),
    Noise("One has ten times the budget", lambda rng: [random_search(500), random_search(5000)]),
    Noise(
        "Every improvement against every 500th evaluation",
        lambda rng: [random_search(), snapshots(random_search(), every(500, 5000))],
    ),
    Noise(
        "Learning curves at different checkpoints",
        lambda rng: [learning(every(step, 20_000)) for step in (500, 2000)],
        columns=REWARDS,
    ),
    Noise(
        "Learning curves with short and long episodes",
        lambda rng: [learning(episodes(length)) for length in (200, 1000)],
        columns=REWARDS,
    ),
    Noise("Found or not found", lambda rng: [time_to_solve(rng.lognormal(3, 1), 60)] * 2, columns=FOUND),
]


def _share_solved(rate):
    return lambda rng: ([100], [rng.random() < rate])


def _late_lead(shift):
    """Noise that is fresh at each checkpoint, with a difference at the last one alone."""
    steps = 2.0 ** np.arange(10)
    return lambda rng: (steps, rng.normal(size=10) + shift * (steps == steps[-1]))


@dataclass(frozen=True)
class Plan:
    """`makers` gives two algorithms, of which the first wins with the given chance."""

    name: str
    makers: Callable
    columns: dict = field(default_factory=dict)

    def table(self, effect, runs, problems, seed):
        makers = dict(zip("AB", self.makers(effect), strict=True))
        return simulated(makers, runs, problems, [crc32(self.name.encode()), seed], **self.columns)

    def promises(self):
        """From a study of 15 runs without a difference: its detectable effect, and the runs for a large one."""
        tables = analyzed(self.table(0.5, 15, 1, 0)).tables
        needed = tables["runs_needed"].set_index("size").loc["large"]
        return tables["planning"]["detectable"].item(), needed["prob_better"], int(needed["runs"])

    def power(self, effect, runs, trials):
        _, results = results_of(self.table(effect, runs, trials, 1))
        return np.mean([("A", "B") in wins_on_each_problem([result], ALPHA)[0] for result in results])


def _shift(effect):
    return np.sqrt(2) * norm.ppf(effect)


PLANS = [
    Plan("Final values", lambda effect: [normal(), normal(_shift(effect))]),
    Plan("Successes", lambda effect: [_share_solved(effect), _share_solved(1 - effect)], FOUND),
    Plan(
        "Traces, a lead at the last effort alone", lambda effect: [_late_lead(_shift(effect)), _late_lead(0)], REWARDS
    ),
    Plan("Traces, a lead throughout", lambda effect: [random_search(speed=effect / (1 - effect)), random_search()]),
]


@pytest.mark.parametrize("noise", NOISE, ids=lambda noise: noise.name)
def test_noise_seldom_yields_a_claim_over_problems(noise):
    claims = noise.claims(studies=10, deals=6)
    assert claims.sum() <= binom.ppf(0.999, len(claims), ALPHA)


@pytest.mark.parametrize("plan", PLANS, ids=lambda plan: plan.name)
def test_plans_give_the_power_that_they_promise(plan):
    detectable, large, runs = plan.promises()
    # A lead at every effort has many chances to be found, and planning counts on one.
    most = 1.0 if "throughout" in plan.name else 0.95
    for effect, count in (detectable, 15), (large, runs):
        assert 0.65 <= plan.power(effect, count, 60) <= most
