"""Claims over problems from noise, and the power that planning promises."""

import pytest
from scipy.stats import binom

from tests.simulation.noise import SCENARIOS
from tests.simulation.plans import ALPHA, PLANS


@pytest.mark.parametrize("noise", SCENARIOS, ids=lambda noise: noise.name)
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
