"""How often reports make a claim, by simulation. `benchmarks/promise.py` runs these scenarios with more trials."""

from dataclasses import dataclass, field
from functools import cache
from zlib import crc32

import numpy as np
import pytest
from scipy.stats import binom

import reportgen
from reportgen.analysis.per_problem.problem import examine_problem
from reportgen.analysis.verdicts.claims import decide_claims, family_of
from tests.studies import (
    changed,
    clock,
    descent,
    episodes,
    every,
    from_effort,
    learning,
    normal,
    random_search,
    simulated,
    snapshots,
    time_to_solve,
    until_target,
)

ALPHA = 0.05
TRIALS = 100
SECONDS = {"effort": "seconds"}
REWARDS = {"effort": "steps", "value": "reward"}
FALLING_REWARDS = {"maximize": True}  # Rewards that end below their start make the loader ask for the direction.
FOUND = {"effort": "seconds", "value": "solved"}


@dataclass(frozen=True)
class Scenario:
    """A kind of report. `block` is the spread of a term that runs with the same id share."""

    name: str
    makers: list
    runs: int | tuple = 15
    problems: int = 1
    columns: dict = field(default_factory=dict)
    options: dict = field(default_factory=dict)
    block: float = 0.0

    def winners(self, trials, batch=0):
        """For each of `trials` independent reports: is there a claim for the first of a pair, and for the second?"""
        seed = [crc32(self.name.encode()), batch]
        table = simulated(
            dict(zip("ABCDE", self.makers, strict=False)), self.runs, trials * self.problems, seed, **self.columns
        )
        if self.block:
            blocks = table.groupby(["problem", "run"]).ngroup().to_numpy()
            table["cost"] += np.random.default_rng([*seed, 1]).normal(0, self.block, blocks.max() + 1)[blocks]
        records = reportgen.load(table, **self.options)
        results = [examine_problem(traces, records.settings) for traces in records.traces()]
        return np.array([_winners(results[trial::trials]) for trial in range(trials)])


def _winners(results):
    threshold = family_of(results, ALPHA).threshold
    claims = [
        sides for result in results for sides in decide_claims(result, threshold, ALPHA).claims.by_measure.values()
    ]
    return [any((sides == side).any() for sides in claims) for side in (1, -1)]


def _peak(steps):
    return 100 * steps / 3000 * np.exp(-steps / 3000)


def _scattered(spread):
    """Curves around one falling line, whose distance from it is drawn anew at every checkpoint."""
    efforts = np.unique(np.round(np.geomspace(1, 1000, 31)))
    return lambda rng: (efforts, rng.normal(-np.log(efforts), spread))


def _drifting(spread):
    """Falling traces, each a random walk around one line."""
    efforts = np.unique(np.round(np.geomspace(1, 1000, 31)))
    return lambda rng: (efforts, np.cumsum(rng.uniform(-spread, spread, len(efforts)) - 1))


def _draws(efforts):
    return lambda rng: (efforts, rng.random(len(efforts)))


def _rare_rewards(efforts):
    return lambda rng: (steps := efforts(rng), 1.0 * (rng.random(len(steps)) < 0.1))


SEARCH, FAST = random_search(), random_search(speed=2)
COARSE = changed(SEARCH, value=lambda values: np.ceil(np.log10(values)))
TIMED = changed(SEARCH, effort=lambda efforts: efforts / 250)
STEADY = descent(300, 0.03)

TWINS = [
    Scenario("Random search, 15 runs a side", [SEARCH] * 2),
    Scenario("Values rounded to a power of ten, so most tie", [COARSE] * 2),
    Scenario("8 runs against 30", [SEARCH] * 2, (8, 30)),
    Scenario("8 runs against 30, with ties", [COARSE] * 2, (8, 30)),
    Scenario("5 runs a side", [SEARCH] * 2, 5),
    Scenario("5 runs a side that stop at a target", [until_target(SEARCH, 0.002)] * 2, 5, options={"target": 0.002}),
    Scenario("Improvements against every 500th evaluation", [SEARCH, snapshots(SEARCH, every(500, 5000))]),
    Scenario("Every evaluation against every 50th", [STEADY, snapshots(STEADY, every(50, 300))]),
    Scenario("Every 300th against every 700th", [snapshots(SEARCH, every(step, 5000)) for step in (300, 700)]),
    Scenario(
        "Clocks of 0.1 s and 5 s, with jitter", [snapshots(TIMED, clock(s, 20)) for s in (0.1, 5)], columns=SECONDS
    ),
    Scenario("One starts logging late", [SEARCH, from_effort(SEARCH, 300)]),
    Scenario("One has a twentieth of the budget", [SEARCH, random_search(250)]),
    Scenario(
        "Powers of two, short of `--budget`",
        [SEARCH, snapshots(SEARCH, 2 ** np.arange(12))],
        30,
        options={"budget": 4000},
    ),
    Scenario("One stops at the target, one goes on", [SEARCH, until_target(SEARCH, 0.002)], options={"target": 0.002}),
    Scenario(
        "Both stop at the target, looked at every 7th and 20th",
        [until_target(snapshots(STEADY, every(step, 300)), 0.01) for step in (7, 20)],
        options={"target": 0.01},
    ),
    Scenario(
        "Both stop at the target, looked at by two clocks",
        [until_target(snapshots(STEADY, clock(step, 300)), 0.01) for step in (3, 30)],
        columns=SECONDS,
        options={"target": 0.01},
    ),
    Scenario("Learning curves by episode", [learning(episodes(200))] * 2, columns=REWARDS),
    Scenario(
        "Learning curves, every episode against every 8th",
        [learning(episodes(n)) for n in (200, 1600)],
        columns=REWARDS,
    ),
    Scenario(
        "Learning curves, episodes against checkpoints",
        [learning(episodes(200)), learning(every(2000, 20_000))],
        columns=REWARDS,
    ),
    Scenario(
        "Learning curves, every 1,000 and 2,500 steps",
        [learning(every(n, 20_000)) for n in (1000, 2500)],
        columns=REWARDS,
    ),
    Scenario(
        "The same, with curves that rise and then fall",
        [learning(every(n, 20_000), _peak) for n in (1000, 2500)],
        columns=REWARDS,
        options=FALLING_REWARDS,
    ),
    Scenario(
        "Episodes against checkpoints, rising and then falling",
        [learning(episodes(200), _peak), learning(every(2000, 20_000), _peak)],
        columns=REWARDS,
        options=FALLING_REWARDS,
    ),
    Scenario(
        "Episodes against checkpoints with jitter",
        [learning(episodes(200)), learning(lambda rng: every(2000, 20_000) + rng.integers(200, size=10))],
        columns=REWARDS,
    ),
    Scenario(
        "Checkpoints that stop short of `--budget`",
        [learning(every(n, 20_000)) for n in (1000, 7000)],
        columns=REWARDS,
        options={"budget": 20_000},
    ),
    Scenario(
        "Curves without noise, episodes against checkpoints",
        [learning(at, noise=0) for at in (episodes(200), every(2000, 20_000))],
        columns=REWARDS,
    ),
    Scenario("One clock is rounded down to whole seconds", [TIMED, changed(TIMED, effort=np.floor)], columns=SECONDS),
    Scenario(
        "Found or not, one clock rounded up", [time_to_solve(2, 30, clock) for clock in (float, np.ceil)], columns=FOUND
    ),
    Scenario("Found or not, with timeouts of 10 s and 100 s", [time_to_solve(20, t) for t in (10, 100)], columns=FOUND),
    Scenario("`--paired`, with a large instance effect", [SEARCH] * 2, options={"paired": True}, block=1),
    Scenario(
        "`--at` two efforts, between snapshots",
        [SEARCH, snapshots(SEARCH, every(500, 5000))],
        options={"at": "900,4400"},
    ),
    Scenario("3 algorithms on 3 problems", [random_search(200)] * 3, 10, 3),
    Scenario("4 algorithms on 2 problems, with `--focus`", [random_search(200)] * 4, 10, 2, options={"focus": "B"}),
    Scenario(
        "Current values, all against every 100th, with `--track current`",
        [_draws(every(n, 1000)) for n in (1, 100)],
        options={"track": "current"},
    ),
    Scenario(
        "Rewards of 0 or 1, every episode against every 8th",
        [_rare_rewards(episodes(n)) for n in (200, 1600)],
        columns=REWARDS,
    ),
]
SPREADS = [
    Scenario("Final values: 10 wide runs against 50 narrow", [normal(0, 10), normal()], (10, 50)),
    Scenario("Final values: 15 wide runs against 15 narrow", [normal(0, 10), normal()]),
    Scenario("Best so far: 10 wide runs against 50 narrow", [_drifting(1), _drifting(0.1)], (10, 50)),
    Scenario("Best so far: 15 wide runs against 15 narrow", [_drifting(1), _drifting(0.1)]),
    Scenario(
        "Noisy curves: 10 wide runs against 50 narrow",
        [_scattered(10), _scattered(1)],
        (10, 50),
        options={"track": "current"},
    ),
    Scenario(
        "Noisy curves: 15 wide runs against 15 narrow", [_scattered(10), _scattered(1)], options={"track": "current"}
    ),
]
LIMITS = [
    Scenario("One stops at a target that `--target` does not name", [SEARCH, until_target(SEARCH, 0.002)]),
]
FASTER = [
    Scenario("Twice as fast, 15 runs a side", [FAST, SEARCH]),
    Scenario("Twice as fast, 30 runs a side", [FAST, SEARCH], 30),
    Scenario("Twice as fast, against every 100th evaluation", [FAST, snapshots(SEARCH, every(100, 5000))]),
    Scenario(
        "Learning a tenth faster",
        [learning(episodes(200), lambda s: 100 * s / (s + 4500)), learning(episodes(200))],
        8,
        columns=REWARDS,
    ),
    Scenario(
        "Learning twice as fast, by episode",
        [learning(episodes(200), lambda s: 100 * s / (s + 2500)), learning(episodes(400))],
        8,
        columns=REWARDS,
    ),
]


def most_claims(trials):
    """The count that a true rate of 5% exceeds once in a thousand simulations."""
    return binom.ppf(0.999, trials, ALPHA)


@cache
def _claims(name):
    scenario = next(scenario for scenario in TWINS if scenario.name == name)
    return scenario.winners(TRIALS).any(axis=1).sum()


@pytest.mark.parametrize("name", [scenario.name for scenario in TWINS])
def test_identical_algorithms_rarely_get_a_claim(name):
    assert _claims(name) <= most_claims(TRIALS)


def test_all_scenarios_together_keep_the_promise():
    assert sum(_claims(scenario.name) for scenario in TWINS) <= most_claims(TRIALS * len(TWINS))


@pytest.mark.parametrize("scenario", SPREADS[:2], ids=lambda scenario: scenario.name)
def test_unequal_spread_of_final_values_rarely_makes_a_claim(scenario):
    assert scenario.winners(500).any(axis=1).sum() <= most_claims(500)


def test_the_guard_against_unequal_spread_allows_for_the_whole_axis():
    """It is approximate. At the plain level at every effort, a third of these reports would make a claim."""
    assert SPREADS[2].winners(TRIALS).any(axis=1).mean() <= 3 * ALPHA


def test_twice_the_speed_is_found_at_least_half_of_the_time():
    right, wrong = FASTER[0].winners(400).mean(axis=0)
    assert right >= 0.5
    assert wrong <= 0.01


def test_the_rules_for_learning_curves_leave_a_real_lead_standing():
    right, wrong = FASTER[-1].winners(20).mean(axis=0)
    assert (right, wrong) == (1, 0)
