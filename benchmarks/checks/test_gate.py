"""How often the gate fails in quiet weeks, and finds a real change. `benchmarks/gate.py` runs more weeks."""

import pytest
from scipy.stats import binom

from tests.simulation import weeks
from tests.simulation.searches import weeks_of_searches


@pytest.mark.parametrize("lab", [weeks.QUIET, weeks.WITH_CONTROL, weeks.BAD_SEEDS], ids=lambda lab: lab.name)
def test_quiet_weeks_rarely_fail(lab):
    assert lab.rates(25)[-1] / 4 <= binom.ppf(0.995, 25, 0.05)


def test_five_percent_slower_is_caught():
    assert weeks.SLOWER.rates(12)[-1] * 0.12 >= binom.ppf(0.005, 12, 0.9)


def test_the_gate_rarely_fails_on_noise_and_finds_a_tenfold_slowdown():
    failures, improvements, caught = weeks_of_searches(weeks=200, slowdowns=10)
    print(f"\n{failures} of 200 weeks fail; {improvements} of 750 improvements and {caught} of 10 slowdowns are found")
    assert failures <= binom.ppf(0.95, 200, 0.05)
    assert improvements > 700
    assert caught == 10
