import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from reportgen.stats.adjust import benjamini_hochberg, holm
from tests.support import oracle


@pytest.mark.parametrize(("inputs", "expected"), oracle("p_adjust"))
def test_matches_r(inputs, expected):
    p = np.array(inputs["p"], dtype=float)
    assert_allclose(holm(p), np.array(expected["holm"], dtype=float), rtol=1e-9)
    assert_allclose(benjamini_hochberg(p), np.array(expected["bh"], dtype=float), rtol=1e-9)
    assert_array_equal(p, np.array(inputs["p"], dtype=float))


@pytest.mark.parametrize("adjust", [holm, benjamini_hochberg])
def test_any_shape_is_one_family(adjust):
    p = np.random.default_rng(0).random((3, 4)).T / 10
    assert_array_equal(adjust(p), adjust(p.ravel()).reshape(4, 3))
    assert adjust([]).shape == (0,)
    assert np.isnan(adjust([np.nan])).all()
