import numpy as np
import pytest
from numpy import inf, nan
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats

from reportgen.stats.effect import hodges_lehmann, prob_a_better_interval
from tests.support import oracle


@pytest.mark.parametrize(("inputs", "expected"), oracle("hodges_lehmann"))
def test_shift_matches_r(inputs, expected):
    found = hodges_lehmann(np.array(inputs["a"]), np.array(inputs["b"]), inputs["conf"])
    interval = expected["ci"] if expected["conf_attained"] else [-inf, inf]
    assert_allclose(found, [expected["shift"], *interval], rtol=1e-9, atol=1e-11)


def test_shift_of_many_runs_inverts_the_rank_test():
    a, b = np.random.default_rng(0).normal(size=(2, 150))
    low = hodges_lehmann(a, b).low
    assert stats.mannwhitneyu(a - low + 1e-9, b).pvalue <= 0.05 < stats.mannwhitneyu(a - low - 1e-9, b).pvalue


def test_diverged_runs_prove_no_equivalence():
    assert_array_equal(hodges_lehmann(np.full(9, inf), np.full(9, inf)), [nan, -inf, inf])
    mostly = np.array([1, 1] + [inf] * 7)
    assert hodges_lehmann(mostly, mostly) == (0, -inf, inf)
    rarely = np.array([1] * 14 + [inf])
    assert hodges_lehmann(rarely, rarely) == (0, 0, 0)


def test_one_pair_of_runs_gives_wilsons_interval():
    wanted = stats.binomtest(1, 1).proportion_ci(method="wilson")
    assert_allclose(prob_a_better_interval(np.zeros(1), np.ones(1)), [1, *wanted])


def test_separation_leaves_an_interval():
    prob, low, high = prob_a_better_interval(np.full((5, 3), [inf, inf, 0]), np.full((8, 3), [0, inf, 1]))
    assert prob.tolist() == [0, 0.5, 1]
    assert low[0] == 0 and high[2] == 1
    assert 0.5 < low[2] < 0.9
    assert_allclose(low, 1 - high[::-1])


@pytest.mark.parametrize("tied", [False, True])
@pytest.mark.parametrize(("na", "nb", "shift"), [(5, 5, 0), (5, 5, 2), (15, 15, 0), (15, 15, 1), (10, 30, 3)])
def test_probability_interval_covers(na, nb, shift, tied):
    rng = np.random.default_rng(2)
    a, b = rng.normal(size=(na, 1, 4000)), rng.normal(shift, size=(nb, 4000))
    prob = (1 + np.sign(b.round() - a.round() if tied else b - a).mean(axis=(0, 1))) / 2
    found, low, high = prob_a_better_interval(*(x.round() if tied else x for x in (a[:, 0], b)))
    assert_allclose(found, prob)
    assert np.mean((low <= prob.mean()) & (prob.mean() <= high)) > 0.94


def test_probability_interval_allows_for_unequal_spread():
    rng = np.random.default_rng(3)
    _, low, high = prob_a_better_interval(rng.normal(scale=10, size=(10, 4000)), rng.normal(size=(50, 4000)))
    assert np.mean((low <= 0.5) & (high >= 0.5)) > 0.93
