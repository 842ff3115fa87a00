"""Simulated reports on a problem or a few: twins that are logged in every way, unequal spread, and real leads."""

from dataclasses import dataclass, field, replace
from zlib import crc32

import numpy as np

from tests.simulation.reports import Scenario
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

SECONDS = {"effort": "seconds"}
REWARDS = {"effort": "steps", "value": "reward"}
FALLING_REWARDS = {"maximize": True}  # Rewards that end below their start make the loader ask for the direction.
FOUND = {"effort": "seconds", "value": "solved"}


@dataclass(frozen=True, kw_only=True)
class Logs(Scenario):
    """`makers` has one entry for each algorithm. `block` is the spread of a term that runs with the same id share."""

    makers: list
    runs: int | tuple
    columns: dict = field(default_factory=dict)
    block: float = 0.0

    def table(self, trials):
        seed, makers = [crc32(self.name.encode()), trials.start], dict(zip("ABCDE", self.makers, strict=False))
        table = simulated(makers, self.runs, len(trials) * self.problems, seed, **self.columns)
        if self.block:
            blocks = table.groupby(["problem", "run"]).ngroup().to_numpy()
            table["cost"] += np.random.default_rng([*seed, 1]).normal(0, self.block, blocks.max() + 1)[blocks]
        return table

    def with_sides_swapped(self):
        return replace(self, makers=self.makers[::-1])


def scenario(name, makers, runs=15, problems=1, **fields):
    return Logs(name=name, makers=makers, runs=runs, problems=problems, **fields)


def faster(name, target, makers, runs=15, **fields):
    return scenario(name, makers, runs, null=False, target=target, **fields)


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
    scenario("Random search, 15 runs a side", [SEARCH] * 2),
    scenario("Values rounded to a power of ten, so most tie", [COARSE] * 2),
    scenario("8 runs against 30", [SEARCH] * 2, (8, 30)),
    scenario("8 runs against 30, with ties", [COARSE] * 2, (8, 30)),
    scenario("5 runs a side", [SEARCH] * 2, 5),
    scenario("5 runs a side that stop at a target", [until_target(SEARCH, 0.002)] * 2, 5, options={"target": 0.002}),
    scenario("Improvements against every 500th evaluation", [SEARCH, snapshots(SEARCH, every(500, 5000))]),
    scenario("Every evaluation against every 50th", [STEADY, snapshots(STEADY, every(50, 300))]),
    scenario("Every 300th against every 700th", [snapshots(SEARCH, every(step, 5000)) for step in (300, 700)]),
    scenario(
        "Clocks of 0.1 s and 5 s, with jitter", [snapshots(TIMED, clock(s, 20)) for s in (0.1, 5)], columns=SECONDS
    ),
    scenario("One starts logging late", [SEARCH, from_effort(SEARCH, 300)]),
    scenario("One has a twentieth of the budget", [SEARCH, random_search(250)]),
    scenario(
        "Powers of two, short of `--budget`",
        [SEARCH, snapshots(SEARCH, 2 ** np.arange(12))],
        30,
        options={"budget": 4000},
    ),
    scenario("One stops at the target, one goes on", [SEARCH, until_target(SEARCH, 0.002)], options={"target": 0.002}),
    scenario(
        "Both stop at the target, looked at every 7th and 20th",
        [until_target(snapshots(STEADY, every(step, 300)), 0.01) for step in (7, 20)],
        options={"target": 0.01},
    ),
    scenario(
        "Both stop at the target, looked at by two clocks",
        [until_target(snapshots(STEADY, clock(step, 300)), 0.01) for step in (3, 30)],
        columns=SECONDS,
        options={"target": 0.01},
    ),
    scenario("Learning curves by episode", [learning(episodes(200))] * 2, columns=REWARDS),
    scenario(
        "Learning curves, every episode against every 8th",
        [learning(episodes(n)) for n in (200, 1600)],
        columns=REWARDS,
    ),
    scenario(
        "Learning curves, episodes against checkpoints",
        [learning(episodes(200)), learning(every(2000, 20_000))],
        columns=REWARDS,
    ),
    scenario(
        "Learning curves, every 1,000 and 2,500 steps",
        [learning(every(n, 20_000)) for n in (1000, 2500)],
        columns=REWARDS,
    ),
    scenario(
        "The same, with curves that rise and then fall",
        [learning(every(n, 20_000), _peak) for n in (1000, 2500)],
        columns=REWARDS,
        options=FALLING_REWARDS,
    ),
    scenario(
        "Episodes against checkpoints, rising and then falling",
        [learning(episodes(200), _peak), learning(every(2000, 20_000), _peak)],
        columns=REWARDS,
        options=FALLING_REWARDS,
    ),
    scenario(
        "Episodes against checkpoints with jitter",
        [learning(episodes(200)), learning(lambda rng: every(2000, 20_000) + rng.integers(200, size=10))],
        columns=REWARDS,
    ),
    scenario(
        "Checkpoints that stop short of `--budget`",
        [learning(every(n, 20_000)) for n in (1000, 7000)],
        columns=REWARDS,
        options={"budget": 20_000},
    ),
    scenario(
        "Curves without noise, episodes against checkpoints",
        [learning(at, noise=0) for at in (episodes(200), every(2000, 20_000))],
        columns=REWARDS,
    ),
    scenario("One clock is rounded down to whole seconds", [TIMED, changed(TIMED, effort=np.floor)], columns=SECONDS),
    scenario(
        "Found or not, one clock rounded up", [time_to_solve(2, 30, clock) for clock in (float, np.ceil)], columns=FOUND
    ),
    scenario("Found or not, with timeouts of 10 s and 100 s", [time_to_solve(20, t) for t in (10, 100)], columns=FOUND),
    scenario("`--paired`, with a large instance effect", [SEARCH] * 2, options={"paired": True}, block=1),
    scenario(
        "`--at` two efforts, between snapshots",
        [SEARCH, snapshots(SEARCH, every(500, 5000))],
        options={"at": "900,4400"},
    ),
    scenario("3 algorithms on 3 problems", [random_search(200)] * 3, 10, 3),
    scenario("4 algorithms on 2 problems, with `--focus`", [random_search(200)] * 4, 10, 2, options={"focus": "B"}),
    scenario(
        "Current values, all against every 100th, with `--track current`",
        [_draws(every(n, 1000)) for n in (1, 100)],
        options={"track": "current"},
    ),
    scenario(
        "Rewards of 0 or 1, every episode against every 8th",
        [_rare_rewards(episodes(n)) for n in (200, 1600)],
        columns=REWARDS,
        options={"maximize": True},
    ),
    scenario("One stops at a target that `--target` does not name", [SEARCH, until_target(SEARCH, 0.002)]),
    scenario("The same with 30 runs a side", [SEARCH, until_target(SEARCH, 0.002)], 30),
]
SPREADS = [
    scenario("Final values: 10 wide runs against 50 narrow", [normal(0, 10), normal()], (10, 50)),
    scenario("Final values: 15 wide runs against 15 narrow", [normal(0, 10), normal()]),
    scenario("Best so far: 10 wide runs against 50 narrow", [_drifting(1), _drifting(0.1)], (10, 50)),
    scenario("Best so far: 15 wide runs against 15 narrow", [_drifting(1), _drifting(0.1)]),
    scenario(
        "Noisy curves: 10 wide runs against 50 narrow",
        [_scattered(10), _scattered(1)],
        (10, 50),
        options={"track": "current"},
    ),
    scenario(
        "Noisy curves: 15 wide runs against 15 narrow", [_scattered(10), _scattered(1)], options={"track": "current"}
    ),
]
FASTER = [
    faster("Twice as fast, 15 runs a side", 75, [FAST, SEARCH]),
    faster("Twice as fast, 30 runs a side", 90, [FAST, SEARCH], 30),
    faster("Twice as fast, against every 100th evaluation", 45, [FAST, snapshots(SEARCH, every(100, 5000))]),
    faster(
        "Learning a tenth faster",
        85,
        [learning(episodes(200), lambda s: 100 * s / (s + 4500)), learning(episodes(200))],
        8,
        columns=REWARDS,
    ),
    faster(
        "Learning twice as fast, by episode",
        100,
        [learning(episodes(200), lambda s: 100 * s / (s + 2500)), learning(episodes(400))],
        8,
        columns=REWARDS,
    ),
]
SCENARIOS = [*TWINS, *SPREADS, *FASTER]
