"""How often reports make a claim, in so few trials that only a gross fault shows.

`benchmarks/checks/test_promise.py` checks every scenario at full strength.
"""

import numpy as np
import pytest
from scipy.stats import binom

from tests.simulation import logs, metrics, suites
from tests.studies import analyzed, claimed, finals

pytestmark = pytest.mark.slow

ALPHA = 0.05
PROBLEMS = 20  # over all trials of a scenario
SCENARIOS = [*logs.SCENARIOS, *suites.SCENARIOS[::4]]
NULL = [each for each in SCENARIOS if each.null and not each.is_limit]
POWER = [each for each in SCENARIOS if not each.null]


def counts(scenario):
    """The trials, and how many of them have a claim on a problem and over problems."""
    trials = max(PROBLEMS // scenario.problems, 3)
    return trials, *np.nan_to_num(scenario.rates(trials) * trials / 100).round(6)


def test_where_no_algorithm_is_better_a_claim_is_rare():
    """A true rate of 5% exceeds a scenario's bound once in a thousand simulations, and the joint one once in 100."""
    found = {scenario.label: counts(scenario) for scenario in NULL}
    for label, (trials, on_a_problem, over_problems) in found.items():
        assert max(on_a_problem, over_problems) <= binom.ppf(0.999, trials, ALPHA), label
    trials, on_a_problem, _ = np.sum(list(found.values()), axis=0)
    assert on_a_problem <= binom.ppf(0.99, trials, ALPHA)
    trials, _, over_problems = np.sum([found[each.label] for each in NULL if each.problems > 1], axis=0)
    assert over_problems <= binom.ppf(0.99, trials, ALPHA)


def test_twins_with_five_metrics_are_rarely_told_apart():
    assert metrics.SCENARIOS[0].rates(5)[0] / 20 <= binom.ppf(0.99, 5, ALPHA)


@pytest.mark.parametrize("scenario", POWER, ids=lambda scenario: scenario.label)
def test_a_better_algorithm_is_found(scenario):
    trials, on_a_problem, over_problems = counts(scenario)
    assert (on_a_problem if scenario.differing else over_problems) >= binom.ppf(0.002, trials, scenario.target / 100)


def test_the_slower_algorithm_wins_nowhere():
    assert logs.FASTER[0].with_sides_swapped().rates(40)[0] == 0


@pytest.mark.parametrize(("centre", "is_shown"), [(-1.3, False), (-4.3, True)])
def test_five_wide_runs_on_one_side_of_many_narrow_ones_are_weak_evidence_unless_far_away(centre, is_shown):
    table = finals({"wide": centre + np.linspace(-0.6, 0.6, 5), "narrow": np.linspace(-0.2, 0.2, 15)})
    assert bool(claimed(analyzed(table, alpha=0.01))) is is_shown
