"""Power formulas against simulated tests."""

import numpy as np
import pytest
from scipy import stats

from reportgen.stats.power import rank_power, runs_needed, smallest_effect, success_power


@pytest.mark.parametrize(
    ("na", "nb", "effect", "level"),
    [(5, 5, 0.9, 0.05), (15, 15, 0.8, 0.05), (8, 25, 0.85, 0.005), (66, 66, 0.64, 0.05)],
)
def test_rank_power_matches_simulation(na, nb, effect, level):
    rng = np.random.default_rng(0)
    a, b = rng.normal(size=(na, 4000)), rng.normal(np.sqrt(2) * stats.norm.ppf(effect), size=(nb, 4000))
    p = stats.mannwhitneyu(a, b, method="exact" if na < 60 else "asymptotic").pvalue
    assert rank_power(np.array(effect), na, nb, level) == pytest.approx(np.mean(p <= level), abs=0.03)


@pytest.mark.parametrize(("n", "effect"), [(15, 0.78), (26, 0.71), (60, 0.64)])
def test_success_power_is_near_that_of_fishers_test(n, effect):
    a, b = np.ogrid[: n + 1, : n + 1]
    found = 2 * stats.hypergeom.sf(a - 1, 2 * n, a + b, n) <= 0.05
    exact = np.sum(found * stats.binom.pmf(a, n, effect) * stats.binom.pmf(b, n, 1 - effect))
    assert success_power(np.array(effect), n, n, 0.05) == pytest.approx(exact, abs=0.06)


@pytest.mark.parametrize("successes", [False, True])
def test_runs_and_effects_are_inverse(successes):
    runs = runs_needed(0.71, 0.01, successes)
    assert smallest_effect(runs, runs, 0.01, successes) <= 0.71 < smallest_effect(runs - 1, runs - 1, 0.01, successes)


def test_three_runs_a_side_detect_nothing():
    assert np.isnan(smallest_effect(3, 3, 0.05, False))
