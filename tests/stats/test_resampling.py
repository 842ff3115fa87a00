import numpy as np
from numpy.testing import assert_allclose, assert_array_equal

from reportgen.stats.bootstrap import interquartile_mean, median_of_means, median_of_medians
from reportgen.stats.resampling import Bootstrap, weighted_sums


def test_runs_are_drawn_within_their_problem():
    runs = np.array([5, 1, 300, 5, 2])
    counts = Bootstrap(np.random.default_rng(0)).run_counts(runs, 4000)
    totals = np.add.reduceat(counts, runs.cumsum() - runs, dtype=int)
    assert (totals.T == [4, 1, 299, 4, 1]).all()
    assert_allclose(counts[:5].mean(axis=1), 4 / 5, atol=0.05)
    assert abs(np.corrcoef(counts[0], counts[306])[0, 1]) < 0.05


def test_a_cluster_is_drawn_whole():
    bootstrap = Bootstrap(np.random.default_rng(0), clusters=np.array(["f1", "f2", "f1", "f3"]))
    counts = bootstrap.run_counts(np.array([2, 1, 1, 1]), 50)
    assert (counts[[1, 3]] == counts[0]).all()
    assert (counts[2:].sum(axis=0) == 2).all()


def test_sums_do_not_depend_on_the_order_of_addition():
    rng = np.random.default_rng(0)
    values, counts = rng.normal(1, size=(999, 4)) * [0, 1e-250, 1, 1e250], rng.integers(4, size=(999, 30))
    order = rng.permutation(999)
    assert_array_equal(weighted_sums(values, counts), weighted_sums(values[order], counts[order]))
    assert_allclose(weighted_sums(values, counts), values.T @ counts, rtol=1e-11)


def test_shared_resamples_are_those_that_each_estimate_would_draw_from_the_seed():
    rng = np.random.default_rng(0)
    algorithms = [[rng.normal(size=runs) for runs in (4, 9, 4)] for _ in range(3)]
    for statistic in interquartile_mean, median_of_means, median_of_medians:
        shared = Bootstrap(np.random.default_rng(1))
        for problems in algorithms:
            assert_array_equal(statistic(problems, shared), statistic(problems, Bootstrap(np.random.default_rng(1))))
