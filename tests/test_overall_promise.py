"""Claims over problems from noise, and the power that planning promises, in few trials.

`benchmarks/checks/test_overall_promise.py` checks both at full strength.
"""

import pytest
from scipy.stats import binom

from tests.simulation.noise import SCENARIOS
from tests.simulation.plans import ALPHA, PLANS

pytestmark = pytest.mark.slow


def test_noise_seldom_yields_a_claim_over_problems():
    claims = {noise.name: noise.claims(studies=2, deals=2) for noise in SCENARIOS}
    assert [name for name, own in claims.items() if own.sum() > binom.ppf(0.999, len(own), ALPHA)] == []
    assert sum(map(sum, claims.values())) <= binom.ppf(0.99, sum(map(len, claims.values())), ALPHA)


@pytest.mark.parametrize("plan", PLANS, ids=lambda plan: plan.name)
def test_the_planned_runs_mostly_find_a_large_effect(plan):
    _, large, runs = plan.promises()
    assert plan.power(large, runs, 20) * 20 >= binom.ppf(0.005, 20, 0.8)
