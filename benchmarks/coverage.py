"""Print the tables of docs/over-problems.md and docs/targets-and-planning.md: python -m benchmarks.coverage [TRIALS]"""

import sys
from collections.abc import Iterator

import numpy as np
from scipy import stats

from reportgen.stats.bootstrap import interquartile_mean, mean_of_means, median_of_medians, probability_of_improvement
from reportgen.stats.classic.proportions import clopper_pearson
from reportgen.stats.classic.t_tests import welch
from reportgen.stats.effect import hodges_lehmann, prob_a_better_interval
from reportgen.stats.resampling import Bootstrap
from reportgen.stats.runtime import expected_running_time
from tests.simulation.plans import PLANS

SPREAD, SHIFT = 0.7, 0.5
CHANCE = stats.norm.cdf(SHIFT / SPREAD / np.sqrt(2))
PAIR = np.array([[0, 1]])


def holds(interval: tuple, truth: float) -> float:
    """`interval` ends with its lower and upper bounds."""
    return float(np.mean((interval[-2] <= truth) & (truth <= interval[-1])))


def over_runs(runs: int, skewed: bool, trials: int, problems: int = 10) -> Iterator[tuple[str, float]]:
    """Fixed problems whose runs are normal, or log-normal if `skewed`."""
    rng, shape = np.random.default_rng([runs, skewed]), np.exp if skewed else np.asarray
    levels = stats.norm.ppf((np.arange(problems)[:, None] + 0.5) / problems) * SPREAD
    every = shape(levels + SPREAD * stats.norm.ppf((np.arange(100_000) + 0.5) / 100_000))
    truths = (
        stats.trim_mean(every, 0.25, axis=None),
        np.median(np.median(every, axis=1)),
        CHANCE,
        np.mean(every <= shape(0)),
    )
    found = []
    for _ in range(trials):
        a, b = (shape(rng.normal(levels + shift, SPREAD, (problems, runs))) for shift in (0, SHIFT))
        bootstrap = Bootstrap(rng)
        intervals = (
            interquartile_mean(a, bootstrap),
            median_of_medians(a, bootstrap),
            probability_of_improvement([a, b], PAIR, bootstrap),
            mean_of_means(a <= shape(0), bootstrap),
        )
        found.append([holds(*each) for each in zip(intervals, truths, strict=True)])
    names = "Interquartile mean", "Median of medians", "Probability of improvement", "Share of targets reached"
    yield from zip(names, np.mean(found, axis=0), strict=True)

    a, b = shape(rng.normal(0, SPREAD, (2, runs, trials)))
    yield "Chance that a run wins", holds(prob_a_better_interval(a, b * np.exp(SHIFT) if skewed else b + SHIFT), CHANCE)
    yield "Difference, for a margin", np.mean([holds(hodges_lehmann(*two), 0) for two in zip(a.T, b.T, strict=True)])
    difference = welch(a, b, 0.95)
    yield "Difference of means", holds((difference.low, difference.high), 0)


def to_target(runs: int, rate: float, trials: int) -> Iterator[tuple[str, float]]:
    """Exponential times with a mean of 1, of which the share `rate` ends within the budget."""
    rng, budget = np.random.default_rng(runs), -np.log(1 - rate)
    times = rng.exponential(size=(runs, trials))
    yield "Success rate", holds(clopper_pearson((times <= budget).sum(axis=0), runs), rate)
    found = expected_running_time(np.minimum(times, budget), times <= budget, Bootstrap(rng))
    yield "Expected running time", holds(found, 1)


def over_problems(problems: int, trials: int) -> Iterator[tuple[str, float]]:
    """One normal value for each algorithm on each problem, so that problems are resampled."""
    rng, found = np.random.default_rng(problems), []
    for a, b in rng.normal(size=(trials, 2, problems, 1)):
        bootstrap = Bootstrap(rng, clusters=np.arange(problems))
        intervals = interquartile_mean(a, bootstrap), median_of_medians(a, bootstrap)
        found.append(
            [*(holds(i, 0) for i in intervals), holds(probability_of_improvement([a, b], PAIR, bootstrap), 0.5)]
        )
    yield from zip(
        ("Interquartile mean", "Median of medians", "Probability of improvement"), np.mean(found, axis=0), strict=True
    )


def show(columns: dict[str, Iterator[tuple[str, float]]]) -> None:
    print(f"| 95% interval | {' | '.join(columns)} |\n|---|{'--:|' * len(columns)}")
    for row in zip(*columns.values(), strict=True):
        print(f"| {row[0][0]} | {' | '.join(f'{share:.1%}' for _, share in row)} |")
    print(flush=True)


def main(trials: int) -> None:
    shapes = {"normal": False, "log-normal": True}
    show({f"{n} runs, {name}": over_runs(n, skewed, trials) for name, skewed in shapes.items() for n in (5, 15)})
    show({f"{n} problems": over_problems(n, trials) for n in (5, 15, 24)})
    show({f"{n} runs, {rate:.0%} solved": to_target(n, rate, trials) for n in (5, 15) for rate in (0.2, 0.6, 0.99)})
    print("| Study | Detectable with 15 runs | Found | Runs for a large effect | Found |\n|---|--:|--:|--:|--:|")
    for plan in PLANS:
        detectable, large, runs = plan.promises()
        first, second = plan.power(detectable, 15, trials), plan.power(large, runs, trials)
        print(f"| {plan.name} | {detectable:.0%} | {first:.0%} | {runs} | {second:.0%} |", flush=True)


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 1000)
