"""Studies with a known effect, in which to measure the power that planning promises."""

from collections.abc import Callable
from dataclasses import dataclass, field
from zlib import crc32

import numpy as np
from scipy.stats import norm

from tests.simulation.noise import FOUND, REWARDS, results_of
from tests.simulation.reports import wins_on_each_problem
from tests.studies import analyzed, normal, random_search, simulated

ALPHA = 0.05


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
