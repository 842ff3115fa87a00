import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats

from reportgen.stats.classic.survival import kaplan_meier_median, log_rank
from tests.support import oracle


@pytest.mark.parametrize(("inputs", "expected"), oracle("kaplan_meier"))
def test_median_matches_r(inputs, expected):
    found = kaplan_meier_median(np.array(inputs["time"]), np.array(inputs["event"]))
    assert_array_equal(found, np.array(expected["median_first"], dtype=float))


@pytest.mark.parametrize("n", [1, 24, 38, 44])
def test_median_without_censoring_is_the_lower_middle_run(n):
    spent = np.random.default_rng(n).integers(100, size=(n, 6))
    assert_array_equal(kaplan_meier_median(spent, spent >= 0), np.sort(spent, axis=0)[(n - 1) // 2])


@pytest.mark.parametrize(("inputs", "expected"), oracle("logrank_gehan"))
def test_log_rank_matches_r(inputs, expected):
    found = log_rank(*(np.array(inputs[name]) for name in ("time_a", "event_a", "time_b", "event_b")))
    wanted = expected.get("logrank", {"p_a_faster": np.nan, "z": np.nan})
    assert_allclose([found.p_a, found.z], [wanted["p_a_faster"], wanted["z"]], rtol=1e-9)


def test_log_rank_matches_scipy_in_every_column():
    rng = np.random.default_rng(0)
    spent, solved = rng.integers(6, size=(20, 12)), rng.random((20, 12)) < 0.7
    found = log_rank(spent[:8], solved[:8], spent[8:], solved[8:])
    for column, (t, e) in enumerate(zip(spent.T, solved.T, strict=True)):
        a, b = (stats.CensoredData.right_censored(t[side], ~e[side]) for side in (slice(8), slice(8, None)))
        assert_allclose(found.p_b[column], stats.logrank(a, b, alternative="less").pvalue)


def test_log_rank_is_undefined_when_all_succeed_at_once():
    assert np.isnan(log_rank(np.ones(7), np.ones(7), np.ones(6), np.ones(6))).all()
