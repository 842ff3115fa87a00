import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats

from reportgen.stats.classic.signed_rank import signed_rank
from tests.support import oracle


@pytest.mark.parametrize(("inputs", "expected"), oracle("signed_rank"))
def test_matches_r(inputs, expected):
    wanted = [expected["pratt"][name] for name in ("p_less", "p_greater", "W_minus", "W_plus")]
    assert_allclose(signed_rank(np.subtract(inputs["a"], inputs["b"])), [*wanted, True], rtol=1e-9)


def test_rounding_error_breaks_no_tie_and_missing_problems_are_left_out():
    found = signed_rank(np.array([0.7] * 15 + [0.5] * 40 + [0.3] * 15 + [np.nan]) - 0.5)
    assert found.negative == found.positive == 15 * 55.5
    assert_allclose(found[:2], stats.binom.cdf(15, 30, 0.5))


def test_thousands_of_problems():
    differences = np.random.default_rng(0).normal(0.05, size=3000).round(1)
    found = signed_rank(differences)
    assert not found.exact
    assert_allclose(found.p_greater, stats.wilcoxon(differences, zero_method="pratt", alternative="greater").pvalue)
