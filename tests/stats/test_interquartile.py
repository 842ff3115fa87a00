import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import stats

from reportgen.stats.interquartile import weighted_iqm
from tests.support import oracle


def iqm(values, weights):
    return weighted_iqm(values, values.argsort(axis=0), weights)


@pytest.mark.parametrize(("inputs", "expected"), oracle("boxplot_iqm"))
def test_matches_r(inputs, expected):
    values = np.array(inputs["x"], dtype=float).reshape(-1, 1)
    assert_allclose(iqm(values, np.ones(values.shape, int)), expected["iqm_trim"], rtol=1e-9)


@given(st.integers(1, 400), st.sampled_from([7.0, 1e300, np.inf]), st.sampled_from([0, 0.2, 0.25, 0.6]))
def test_weights_act_as_repeats(n, extreme, share):
    rng = np.random.default_rng(n)
    values = np.where(rng.random((n, 3)) < share, [extreme, -extreme, np.nan], rng.lognormal(size=(n, 3)).round(1))
    counts = rng.multinomial(n, np.full(n, 1 / n), 25)
    wanted = np.transpose([stats.trim_mean(values[:, :2].repeat(drawn, axis=0), 0.25) for drawn in counts])
    found = iqm(values, counts.T)
    assert_allclose(found[:2], wanted, rtol=1e-9, atol=1e-11)
    assert (np.isnan(found[2]) == np.isnan(values).any()).all()
