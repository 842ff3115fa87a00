"""How often claims over problems are false, and how often they are found. More trials: `tests/suite_scenarios.py`."""

import pytest
from scipy.stats import binom

from tests.suite_scenarios import SCENARIOS, claims

_CELLS = 150  # Problems times algorithms, over all trials of a scenario.


@pytest.mark.parametrize(
    "scenario", [each for each in SCENARIOS if not each.is_limit], ids=lambda scenario: scenario.label
)
def test_the_rate_of_claims(scenario):
    trials = max(_CELLS // (scenario.problems * len(scenario.makers)), 2)
    count = claims(scenario, trials).sum()
    if scenario.null:
        assert count <= binom.ppf(0.995, trials, 0.07)
    else:
        assert count >= binom.ppf(0.005, trials, ((scenario.prototype or 35) - 5) / 100)
