import statistics

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy import inf, nan
from numpy.testing import assert_allclose, assert_array_equal

from reportgen.stats.describe import describe, dominance
from tests.support import oracle


@pytest.mark.parametrize(("inputs", "expected"), oracle("boxplot_iqm"))
def test_matches_r(inputs, expected):
    found = describe(np.array(inputs["x"], dtype=float).reshape(-1, 1))
    wanted = expected["type7"] | {"mean": expected["mean"], "sd": expected["sd_sample"]}
    for name in wanted.keys() - {"outliers"}:
        assert_allclose(found[name], np.array(wanted[name], dtype=float), rtol=1e-9, atol=1e-11)


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        ([1, 2, 3, inf, inf], [nan, nan, 1, 2, 3, inf, inf, 1, inf]),
        ([-inf, -inf, 3, 4], [nan, nan, -inf, -inf, -inf, 3.25, 4, -inf, 4]),
        ([1, 2, 3, 4, inf], [nan, nan, 1, 2, 3, 4, inf, 1, 4]),
        ([inf, inf], [nan, nan] + [inf] * 7),
        ([0.1] * 6, [0.1, 0] + [0.1] * 7),
        ([7], [7, nan] + [7] * 7),
        ([nan, nan], [nan] * 9),
        ([1, 2, 3, 4, nan], [nan] * 9),
        ([], [nan] * 9),
    ],
)
def test_awkward_columns(values, expected):
    assert_array_equal(list(describe(np.array(values)).values()), expected)


@given(st.lists(st.integers(-99, 99), min_size=2, max_size=20), st.sampled_from([1e-300, 1.0, 1e300]))
def test_moments_at_any_scale(values, scale):
    found = describe(np.array(values) * scale)
    assert_allclose(found["mean"] / scale, statistics.mean(values), atol=1e-12)
    assert_allclose(found["sd"] / scale, statistics.stdev(values), atol=1e-12)


@pytest.mark.parametrize(("inputs", "expected"), oracle("kolmogorov_smirnov"))
def test_dominance_follows_the_largest_gaps(inputs, expected):
    gaps = (expected["D_plus"] > 1e-9, expected["D_minus"] > 1e-9)
    wanted = {(True, False): 1, (False, True): -1, (False, False): 0, (True, True): 2}[gaps]
    assert dominance(np.array(inputs["a"]), np.array(inputs["b"])) == wanted
