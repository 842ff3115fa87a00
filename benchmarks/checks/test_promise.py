"""How often reports make a claim, by simulation. `benchmarks/promise.py` runs these scenarios with more trials."""

from functools import cache

import numpy as np
import pytest
from scipy.stats import binom

from tests.simulation import logs, metrics, prototypes, suites

ALPHA = 0.05
PROBLEMS = 100  # over all trials of a scenario
WITHOUT_GENERATOR = pytest.param(None, marks=pytest.mark.skip(reason="needs ../shared/verdicts/scenarios.py"))
SCENARIOS = {
    each.label: each for each in (*logs.SCENARIOS, *prototypes.scenarios(), *suites.SCENARIOS, *metrics.SCENARIOS)
}
NULL = [label for label, each in SCENARIOS.items() if each.null and not each.is_limit]
POWER = [label for label, each in SCENARIOS.items() if not each.null]


@cache
def counts(label):
    """The trials, and how many of them have a claim on a problem and over problems."""
    scenario = SCENARIOS[label]
    trials = max(PROBLEMS // scenario.problems, 3)
    return trials, *np.nan_to_num(scenario.rates(trials) * trials / 100).round(6)


@pytest.mark.parametrize("label", NULL if prototypes.scenarios() else [*NULL, WITHOUT_GENERATOR])
def test_where_no_algorithm_is_better_a_claim_is_rare(label):
    """The bound is the count that a true rate of 5% exceeds once in a thousand simulations."""
    trials, on_a_problem, over_problems = counts(label)
    assert max(on_a_problem, over_problems) <= binom.ppf(0.999, trials, ALPHA)


def test_all_scenarios_together_keep_the_promise_on_a_problem():
    rated = [label for label in NULL if SCENARIOS[label].rates_single_problems]
    trials, on_a_problem, _ = map(sum, zip(*map(counts, rated), strict=True))
    assert on_a_problem <= binom.ppf(0.99, trials, ALPHA)


def test_all_scenarios_together_keep_the_promise_over_problems():
    several = [label for label in NULL if SCENARIOS[label].problems > 1]
    trials, _, over_problems = map(sum, zip(*map(counts, several), strict=True))
    assert over_problems <= binom.ppf(0.99, trials, ALPHA)


@pytest.mark.parametrize("label", POWER)
def test_a_better_algorithm_is_found(label):
    scenario, (trials, on_a_problem, over_problems) = SCENARIOS[label], counts(label)
    assert scenario.target > 0
    assert (on_a_problem if scenario.differing else over_problems) >= binom.ppf(0.002, trials, scenario.target / 100)


@pytest.mark.parametrize("scenario", logs.SPREADS[:2], ids=lambda scenario: scenario.label)
def test_unequal_spread_of_final_values_rarely_makes_a_claim(scenario):
    assert scenario.rates(500)[0] * 5 <= binom.ppf(0.999, 500, ALPHA)


def test_twice_the_speed_is_found_three_times_in_four():
    assert logs.FASTER[0].rates(400)[0] * 4 >= binom.ppf(0.05, 400, 0.75)


@pytest.mark.parametrize(("scenario", "trials", "most"), [(logs.FASTER[0], 400, 1), (logs.FASTER[-1], 20, 0)])
def test_the_slower_algorithm_hardly_ever_wins_anywhere(scenario, trials, most):
    assert scenario.with_sides_swapped().rates(trials)[0] <= most


def test_a_window_that_reaches_back_does_not_let_the_sparser_log_win():
    """Two points lie close together here, and a window mean lags behind the rival's last checkpoint."""
    assert SCENARIOS["Checkpoints that stop short of `--budget`"].rates(300)[0] * 3 <= binom.ppf(0.95, 300, ALPHA)
