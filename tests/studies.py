"""Synthetic studies. A run is a pair of arrays (efforts, values), and a maker draws one from a generator."""

import numpy as np
import pandas as pd

import reportgen
from reportgen.analysis.align.samples import samples_of


def traces(runs, effort="evaluations", value="cost"):
    """A long table of {algorithm: [run, ...]} or {(problem, algorithm): [run, ...]}."""
    cells = [key if isinstance(key, tuple) else (None, key) for key in runs]
    listed = [
        (*cell, f"r{i}", *run) for cell, own in zip(cells, runs.values(), strict=True) for i, run in enumerate(own)
    ]
    problems, algorithms, ids, efforts, values = zip(*listed, strict=True)
    sizes = [len(each) for each in efforts]
    names = {"problem": problems, "algorithm": algorithms, "run": ids}
    columns = {key: pd.Categorical(column).repeat(sizes) for key, column in names.items() if column[0] is not None}
    return pd.DataFrame(columns | {effort: np.concatenate(efforts), value: np.concatenate(values)})


def finals(values, value="cost"):
    """A table of final values from {algorithm: [value, ...]} or {(problem, algorithm): [value, ...]}."""
    return traces({key: [([0], [x]) for x in own] for key, own in values.items()}, "_", value).drop(columns="_")


def found_or_not(times, cutoff=100.0):
    rows = [(name, f"r{i}", min(t, cutoff), t < cutoff) for name, own in times.items() for i, t in enumerate(own)]
    return pd.DataFrame(rows, columns=["algorithm", "run", "seconds", "solved"])


def simulated(makers, runs=15, problems=1, seed=0, **names):
    """A long table drawn from {algorithm: maker}. `runs` is one count, or one for each algorithm."""
    rng, counts = np.random.default_rng(seed), np.broadcast_to(runs, len(makers))
    drawn = {
        (f"f{problem + 1}", name): [make(rng) for _ in range(count)]
        for problem in range(problems)
        for (name, make), count in zip(makers.items(), counts, strict=True)
    }
    return traces(drawn, **names)


def analyzed(table, **options):
    return reportgen.analyze(reportgen.load(table, **{"jobs": 1} | options))


def random_search(budget=5000, speed=1):
    """The improvements of the least of `speed` uniform draws an evaluation, with a closing record at the budget."""

    def make(rng):
        values = np.cumprod(rng.random(30))
        efforts = np.ceil(np.cumsum(rng.geometric(np.append(1, values[:-1]).clip(1e-12))) / speed)
        kept = (efforts <= budget) & np.append(efforts[1:] > efforts[:-1], True)
        closing = efforts[kept][-1] < budget
        efforts, values = efforts[kept], values[kept]
        return (np.append(efforts, budget), np.append(values, values[-1])) if closing else (efforts, values)

    return make


def descent(budget=1000, rate=0.01, spread=0.2):
    """A search that improves at every evaluation, at a rate that differs from run to run."""
    efforts = np.arange(1.0, budget + 1)
    return lambda rng: (efforts, np.exp(-rate * rng.lognormal(0, spread) * efforts))


def learning(efforts, level=lambda steps: 100 * steps / (steps + 5000), noise=3.0):
    """Noisy rewards around `level`. `efforts` are checkpoints, or a function that draws them."""

    def make(rng):
        steps = efforts(rng) if callable(efforts) else np.asarray(efforts, float)
        return steps, level(steps) + rng.normal() + rng.normal(0, noise, len(steps))

    return make


def episodes(length, budget=20_000):
    """Draws the steps at which episodes of about `length` steps end."""

    def draw(rng):
        steps = np.cumsum(rng.integers(length // 2, length * 3 // 2, 2 * budget // length))
        return steps[steps <= budget].astype(float)

    return draw


def clock(interval, until):
    """Draws the times of a logger that sleeps for `interval`, and oversleeps by up to a tenth."""

    def draw(rng):
        times = np.cumsum(interval * rng.uniform(1, 1.1, int(until / interval)))
        return times[times <= until]

    return draw


def snapshots(maker, efforts):
    """`maker` seen only at `efforts`, which are checkpoints or a function that draws them."""

    def make(rng):
        logged, values = maker(rng)
        at = efforts(rng) if callable(efforts) else np.asarray(efforts, float)
        at = at[at >= logged[0]]
        return at, values[np.searchsorted(logged, at, side="right") - 1]

    return make


def every(step, until):
    return np.arange(step, until + 1, step, dtype=float)


def changed(maker, effort=lambda efforts: efforts, value=lambda values: values):
    def make(rng):
        efforts, values = maker(rng)
        return effort(efforts), value(values)

    return make


def from_effort(maker, start):
    """`maker` with a logger that is switched on at `start`."""

    def make(rng):
        efforts, values = maker(rng)
        first = np.searchsorted(efforts, start, side="right") - 1
        return np.maximum(efforts[first:], start), values[first:]

    return make


def until_target(maker, target):
    """`maker` with runs that stop at their first record at or below `target`."""

    def make(rng):
        efforts, values = maker(rng)
        end = np.count_nonzero(values > target) + 1
        return efforts[:end], values[:end]

    return make


def time_to_solve(mean, timeout, clock=float):
    """One row a run, whose value says whether it was solved. A timeout is noticed a little late."""

    def make(rng):
        time = rng.exponential(mean)
        return ([clock(time)], [True]) if time <= timeout else ([timeout * rng.uniform(1, 1.01)], [False])

    return make


def normal(centre=0.0, spread=1.0):
    """One final value a run."""
    return lambda rng: ([1], [rng.normal(centre, spread)])


def on_grid(table, **options):
    """The `Samples` of the first problem."""
    records = reportgen.load(table, **options)
    return samples_of(next(records.traces()), records.settings)


def claimed(results):
    """Who beats whom anywhere, as a set of (winner, loser)."""
    return set(zip(*(results.tables["claims"][side] for side in ("winner", "loser")), strict=True))
