import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats

from reportgen.stats import resampling
from reportgen.stats.bootstrap import (
    interquartile_mean,
    mean_of_means,
    median_of_means,
    median_of_medians,
    probability_of_improvement,
)
from reportgen.stats.resampling import Bootstrap

RIVAL = np.linspace(-1, 2, 40)


def against_rival(problems, bootstrap):
    found = probability_of_improvement([problems, [RIVAL] * len(problems)], np.array([[0, 1]]), bootstrap)
    return np.ravel(found)


PLAIN = {
    interquartile_mean: lambda x: stats.trim_mean(x.reshape(*x.shape[:-2], -1), 0.25, axis=-1),
    mean_of_means: lambda x: x.mean(axis=(-2, -1)),
    median_of_means: lambda x: np.median(x.mean(axis=-1), axis=-1),
}


def seeded(resamples=2000, clusters=None):
    return Bootstrap(np.random.default_rng(0), resamples, clusters=clusters)


def expanded_percentiles(replicates, freedom):
    tail = stats.norm.sf(stats.t.isf(0.025, freedom))
    return np.quantile(replicates, [tail, 1 - tail])


@pytest.mark.parametrize("statistic", PLAIN)
@pytest.mark.parametrize("over_problems", [False, True])
def test_matches_a_plain_bootstrap(statistic, over_problems, monkeypatch):
    monkeypatch.setattr(resampling, "CELLS", 500_000)
    rng = np.random.default_rng(1)
    x = rng.normal(size=(21, 6)) + rng.normal(size=(21, 1))
    if over_problems:
        drawn, freedom, clusters = x[rng.integers(21, size=(20000, 20))], 20, np.arange(21)
    else:
        drawn, freedom, clusters = np.take_along_axis(x[None], rng.integers(6, size=(20000, 21, 5)), 2), 105, None
    value, low, high = statistic(x, seeded(20000, clusters))
    assert_allclose(value, PLAIN[statistic](x))
    assert_allclose([low, high], expanded_percentiles(PLAIN[statistic](drawn), freedom), atol=0.03 * (high - low))


@pytest.mark.parametrize("over_problems", [False, True])
def test_improvement_matches_a_plain_bootstrap(over_problems):
    rng = np.random.default_rng(2)
    a, b = ([np.where(x > 4, np.inf, x) for x in rng.integers(6, size=(12, n))] for n in (4, 7))
    a[0] = a[0][:3]

    def wins(x, y):
        return np.mean((x[..., None] < y[..., None, :]) + (x[..., None] == y[..., None, :]) / 2, axis=(-2, -1))

    each = [wins(x, y) for x, y in zip(a, b, strict=True)]
    if over_problems:
        wanted = expanded_percentiles(rng.choice(each, (20000, 11)).mean(axis=1), 11)
    else:
        drawn = [[rng.choice(x, (20000, len(x) - 1)) for x in side] for side in (a, b)]
        wanted = expanded_percentiles(np.mean(list(map(wins, *drawn)), axis=0), 35)
    bootstrap = seeded(20000, np.arange(12) if over_problems else None)
    value, low, high = probability_of_improvement([a, b], np.array([[0, 1], [1, 0]]), bootstrap)
    assert_allclose(value, [np.mean(each), 1 - np.mean(each)])
    assert_allclose([low[0], high[0]], wanted, atol=0.01)
    assert_allclose(low, 1 - high[::-1])


@pytest.mark.parametrize("statistic", [*PLAIN, against_rival])
def test_extra_runs_give_a_problem_no_extra_weight(statistic):
    few, many = ([np.full(n, level) for level, n in enumerate(runs)] for runs in ([4] * 4, [40, 3, 7, 2]))
    assert_allclose(statistic(many, seeded())[0], statistic(few, seeded())[0])


@pytest.mark.parametrize("statistic", PLAIN)
def test_nothing_to_resample_gives_no_interval(statistic):
    x = np.array([[1.0], [2], [3]])
    assert_allclose(statistic(x, seeded()), [2, np.nan, np.nan])
    assert_allclose(statistic(x, seeded(clusters=np.zeros(3))), [2, np.nan, np.nan])
    assert_allclose(statistic(x, seeded(clusters=np.arange(3))), [2, 1, 3])


@pytest.mark.parametrize("statistic", [interquartile_mean, mean_of_means])
def test_a_curve_is_its_efforts_one_by_one(statistic):
    x = np.random.default_rng(3).normal(size=(8, 5, 4)) * [1, 1e300, 0, 1]
    x[0, 0, 3] = np.nan
    alone = np.transpose([statistic(x[..., effort], seeded()) for effort in range(4)])
    assert_allclose(statistic(x, seeded()), alone, rtol=1e-9)
    assert_array_equal(np.isnan(alone), [[False, False, False, True]] * 3)


@pytest.mark.parametrize("statistic", [interquartile_mean, median_of_means])
@pytest.mark.parametrize("clusters", [None, np.arange(40)])
def test_a_diverged_run_does_not_spoil_a_robust_aggregate(statistic, clusters):
    x = np.random.default_rng(4).random((40, 5))
    results = []
    for x[0, 0] in (1e6, np.inf):
        results.append(statistic(x, seeded(clusters=clusters)))
    assert_allclose(*results)


@pytest.mark.slow
@pytest.mark.parametrize("runs", [5, 15])
def test_intervals_cover(runs):
    """Problems placed symmetrically about zero, so every true aggregate is zero and the true probability a half."""
    rng, trials = np.random.default_rng(5), 300
    levels = np.linspace(-1, 1, 8)[:, None]
    covered = []
    for a, b in rng.normal(size=(trials, 2, 8, runs)) + levels:
        bootstrap = Bootstrap(rng, 400)
        found = [statistic(a, bootstrap) for statistic in PLAIN]
        found.append(np.ravel(probability_of_improvement([a, b], np.array([[0, 1]]), bootstrap)) - 0.5)
        covered.append([low <= 0 <= high for _, low, high in found])
    assert (np.mean(covered, axis=0) > 0.95 - 3 * np.sqrt(0.95 * 0.05 / trials)).all()


def test_the_median_of_medians_is_covered_with_few_skewed_runs():
    rng, centres = np.random.default_rng(0), np.linspace(0, 1, 11)
    covered = []
    for trial in range(200):
        problems = [centre + rng.lognormal(0, 1, 3 + place % 3) for place, centre in enumerate(centres)]
        value, low, high = median_of_medians(problems, Bootstrap(np.random.default_rng(trial), 300))
        assert value == pytest.approx(np.median([np.median(runs) for runs in problems]))
        covered.append(low <= 1.5 <= high)
    assert np.mean(covered) >= 0.93


@pytest.mark.parametrize("runs", [(1, 6), (12, 12), (13, 5), (190, 200)])
def test_improvement_from_running_totals_equals_that_from_all_meetings(runs):
    a, b = (np.random.default_rng(n).choice([0, 1, 2, 3, np.inf], n) + shift for shift, n in enumerate(runs))
    plain = Bootstrap(np.random.default_rng(3), 200)
    counts_a, counts_b = (plain.counts(n, 200).astype(int) for n in runs)
    signs = np.less.outer(a, b).astype(int) - np.greater.outer(a, b)
    leads = np.einsum("ar,ab,br->r", counts_a, signs, counts_b) / (counts_a.sum(axis=0) * counts_b.sum(axis=0))
    wanted = plain.estimate(signs.mean(), leads, min(runs) - 1 or max(runs) - 1)
    found = probability_of_improvement([[a], [b]], np.array([[0, 1]]), Bootstrap(np.random.default_rng(3), 200))
    assert np.ravel(found).tolist() == ((1 + np.array(wanted)) / 2).tolist()
