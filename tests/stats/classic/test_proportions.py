import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats

from reportgen.stats.classic.exact_tables import BOSCHLOO_MAX_RUNS, boschloo, fisher
from reportgen.stats.classic.proportions import clopper_pearson, proportion_tests, sign_test
from tests.support import oracle


@pytest.mark.parametrize(("inputs", "expected"), oracle("two_proportions"))
def test_matches_r(inputs, expected):
    found = proportion_tests(**inputs)
    for name, key, p in [
        ("taillard",) * 2 + ("P",),
        ("u", "u_test", "p"),
        ("fisher",) * 2 + ("p",),
        ("boschloo",) * 2 + ("p",),
    ]:
        wanted = np.array([expected[key][f"{p}_greater"], expected[key][f"{p}_less"]], dtype=float)
        assert_allclose(found[name], wanted, rtol=1e-6 if name == "boschloo" else 1e-9)


@pytest.mark.parametrize(("na", "nb"), [(1, 1), (2, 9), (15, 15), (23, 6)])
def test_boschloo_matches_its_definition_on_every_table(na, nb):
    a, b = np.indices((na + 1, nb + 1)).reshape(2, -1)
    rates = np.linspace(0, 1, 20001)
    chances = stats.binom.pmf(np.c_[: na + 1], na, rates)[a] * stats.binom.pmf(np.c_[: nb + 1], nb, rates)[b]
    conditional = stats.hypergeom.sf(a - 1, na + nb, na, a + b)
    wanted = ((conditional <= conditional[:, None] * (1 + 1e-10)) @ chances).max(axis=1)
    assert_allclose(proportion_tests(a, na, b, nb)["boschloo"][0], wanted, rtol=1e-6)


def test_a_table_does_not_depend_on_its_company():
    a, b = np.indices((13, 18)).reshape(2, -1)
    together = boschloo(fisher(a, 12, b, 17), 12, 17)
    alone = [boschloo(fisher(a[[i]], 12, b[[i]], 17), 12, 17)[0] for i in range(len(a))]
    assert_array_equal(together, alone)


@pytest.mark.parametrize("nb", [7, 9])
def test_swapping_the_sides_swaps_the_tails(nb):
    a, b = np.indices((8, nb + 1))
    mirror = proportion_tests(b, nb, a, 7)
    for name, (p_a, p_b) in proportion_tests(a, 7, b, nb).items():
        assert p_a.shape == a.shape
        assert_array_equal((p_b, p_a), mirror[name])
    assert proportion_tests(a[:0], 7, b[:0], nb)["u"][0].shape == (0, nb + 1)


@pytest.mark.parametrize("n", [1000, BOSCHLOO_MAX_RUNS])
def test_many_runs(n):
    a, b = np.array([n, 520, 3]), np.array([0, 470, 0])
    found = proportion_tests(a, n, b, n)
    assert_allclose(found["fisher"][0], stats.hypergeom.sf(a - 1, 2 * n, n, a + b), rtol=1e-9)
    assert (found["boschloo"][0] <= found["fisher"][0]).all() == (2 * n <= BOSCHLOO_MAX_RUNS)


@pytest.mark.parametrize(("inputs", "expected"), oracle("binomial_intervals"))
def test_interval_matches_r(inputs, expected):
    assert_allclose(clopper_pearson(inputs["k"], inputs["n"], inputs["conf"]), expected["clopper_pearson"], rtol=1e-9)


@pytest.mark.parametrize(("inputs", "expected"), oracle("sign_mcnemar"))
def test_sign_test_matches_r(inputs, expected):
    wanted = [expected[name] for name in ("p_less", "p_greater", "n_a_less", "n_a_greater")]
    assert_allclose(sign_test(np.array(inputs["a"]), np.array(inputs["b"])), wanted, rtol=1e-9)
