import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats

from reportgen.stats.resampling import Bootstrap
from reportgen.stats.runtime import expected_running_time
from tests.support import DATA, shared


def test_matches_iohinspector():
    records = pd.read_csv(shared("bbob/tidy.csv.gz")).groupby(["algorithm", "problem"])
    reference = pd.read_csv(DATA / "oracle" / "ert_bbob_ioh.csv.gz")
    for (algorithm, function), wanted in reference.groupby(["algorithm", "function"]):
        run, effort, value = records.get_group((algorithm, f"f{function:02}")).iloc[:, 2:].to_numpy().T
        reached = np.where(value[:, None] <= wanted.target.to_numpy(), effort[:, None], np.inf)
        first = np.minimum.reduceat(reached, np.unique(run, return_index=True)[1])
        spent, solved = np.minimum(first, effort.max()), np.isfinite(first)
        found = expected_running_time(spent, solved, Bootstrap(np.random.default_rng(0), 20))
        assert_array_equal(solved.sum(axis=0), wanted.solved)
        assert_allclose(found.value, wanted.ert, rtol=1e-9)


def test_few_successes_leave_the_upper_end_open():
    solved = np.arange(10)[:, None] < [0, 1, 10]
    value, low, high = expected_running_time(np.where(solved, 40, 100), solved, Bootstrap(np.random.default_rng(0)))
    assert value.tolist() == [np.inf, 940, 40]
    assert high[:2].tolist() == [np.inf, np.inf]
    assert_allclose(low[0], 1000 / -np.log(0.025))
    assert 40 < low[1] < 940


def test_equal_times_get_the_interval_of_exponential_ones():
    spent, solved = np.full((10, 1), 40.0), np.ones((10, 1), bool)
    _, low, high = expected_running_time(spent, solved, Bootstrap(np.random.default_rng(0)))
    assert_allclose([low[0], high[0]], 2 * 400 / stats.chi2.ppf([0.975, 0.025], 20))


def test_one_very_long_run_widens_the_interval_beyond_that_of_exponential_times():
    spent, solved = np.append(np.ones(14), 1000)[:, None], np.ones((15, 1), bool)
    _, low, high = expected_running_time(spent, solved, Bootstrap(np.random.default_rng(0)))
    assert low[0] == 1
    assert high[0] > 2 * 1014 / stats.chi2.ppf(0.025, 30)


def test_one_run_gives_no_interval():
    found = expected_running_time(np.array([[3, 9]]), np.array([[True, False]]), Bootstrap(np.random.default_rng(0)))
    assert_array_equal(found, [[3, np.inf], [np.nan] * 2, [np.nan] * 2])


@pytest.mark.parametrize("runs", [5, 15])
@pytest.mark.parametrize("budget", [0.1, 1, 5])
def test_interval_covers_the_mean_of_random_search(budget, runs):
    rng = np.random.default_rng(1)
    times = rng.exponential(size=(runs, 2000))
    _, low, high = expected_running_time(np.minimum(times, budget), times <= budget, Bootstrap(rng))
    assert np.mean((low <= 1) & (high >= 1)) > 0.95
