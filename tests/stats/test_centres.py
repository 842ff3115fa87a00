import numpy as np
import pytest
from scipy import stats

from reportgen.stats.centres import mean_interval, median_interval


@pytest.mark.parametrize("runs", [6, 10, 25, 51])
def test_the_intervals_are_scipys(runs):
    values = np.random.default_rng(runs).lognormal(size=(runs, 3))
    for column, sample in enumerate(values.T):
        of_median = stats.quantile_test(sample).confidence_interval(0.95)
        of_mean = stats.ttest_1samp(sample, 0).confidence_interval(0.95)
        assert np.array(median_interval(values, 0.95))[:, column] == pytest.approx(of_median)
        assert np.array(mean_interval(values, 0.95))[:, column] == pytest.approx(of_mean)


def test_too_few_runs_or_a_missing_value_give_no_interval():
    assert np.isnan(median_interval(np.arange(5.0)[:, None], 0.95)).all()
    assert np.isnan(median_interval(np.append(np.arange(20.0), np.nan)[:, None], 0.95)).all()
    assert np.isnan(mean_interval(np.ones((1, 1)), 0.95)).all()
