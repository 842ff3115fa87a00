import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats

from reportgen.stats.classic.t_tests import one_sample_t, welch
from tests.support import oracle


@pytest.mark.parametrize(("inputs", "expected"), [c for c in oracle("t_test") if c.values[0]["kind"] != "pooled"])
def test_matches_r(inputs, expected):
    a, b, mu = np.array(inputs["a"]), np.array(inputs.get("b") or 0), inputs.get("mu", 0)
    found = welch(a, b, inputs["conf"]) if inputs["kind"] == "welch" else one_sample_t(a - b, mu, inputs["conf"])
    if "undefined" in expected:
        assert np.isnan([found.p_less, found.p_greater, found.low, found.high]).all()
        assert_allclose(found.difference, a.mean() - b.mean() - mu)
    else:
        assert_allclose(found[:2], [expected["p_less"], expected["p_greater"]], rtol=1e-9)
        assert_allclose([found.low + mu, found.high + mu], expected["ci"], rtol=1e-9, atol=1e-11)


@pytest.mark.parametrize("scale", [1e-300, 1, 1e300])
@pytest.mark.parametrize(("na", "nb", "confidence"), [(2, 2, 0.9999), (3, 15, 0.95), (900, 500, 0.5)])
def test_columns_match_scipy_at_any_scale(na, nb, confidence, scale):
    rng = np.random.default_rng(1)
    a, b = rng.normal(size=(na, 50)), rng.normal(size=(nb, 50)) * np.geomspace(0.01, 100, 50)
    found, wanted = welch(a * scale, b * scale, confidence), stats.ttest_ind(a, b, equal_var=False)
    assert_allclose(2 * np.minimum(found.p_less, found.p_greater), wanted.pvalue, rtol=1e-9)
    assert_allclose([found.low / scale, found.high / scale], wanted.confidence_interval(confidence), rtol=1e-9)


@pytest.mark.parametrize(
    ("a", "difference"),
    [([], np.nan), ([5], 3), ([1, np.inf], np.nan), ([-np.inf, np.inf], np.nan), ([1, np.nan], np.nan)],
)
def test_undefined(a, difference):
    assert_allclose(welch(np.array(a), np.array([1, 2, 3])), [np.nan, np.nan, difference, np.nan, np.nan])
