import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats

from reportgen.stats.relabelling.handicap import MOST_RUNS, Race, handicap
from reportgen.stats.relabelling.stratified import merits_of, strata_of, stratified_lead

Z = stats.norm.ppf(0.975)


def race_of(problems, timeouts=(np.inf, np.inf), **options):
    """`problems` has the scores of a and of b on each."""
    strata = strata_of(*([range(len(sides[side])) for sides in problems] for side in (0, 1)), **options)
    scores = [
        np.where(own <= limit, own, np.inf) for sides in problems for own, limit in zip(sides, timeouts, strict=True)
    ]
    return Race(scores=np.concatenate(scores)[None], timeouts=np.tile(timeouts, (1, len(problems), 1)), strata=strata)


def scan(problems, timeouts, strata, handicaps):
    """The lead and its deviate at each handicap, straight from the definition."""
    cutoffs = np.minimum(timeouts[0] + handicaps, timeouts[1])[:, None]
    scores = np.hstack([np.hstack([a + handicaps[:, None], b + 0 * handicaps[:, None]]) for a, b in problems])
    return stratified_lead(merits_of(np.where(scores <= cutoffs, scores, np.inf), strata), strata, continuity=True)


@pytest.mark.parametrize("timeouts", [(np.inf, np.inf), (1.0, 1.0), (0.3, 2.0)])
@pytest.mark.parametrize("paired", [False, True])
@pytest.mark.parametrize("counts", [[(12, 12)], [(8, 20)], [(3, 3)] * 6, [(4, 7), (9, 5), (1, 6)], [(1, 1)] * 25])
@pytest.mark.parametrize("decimals", [0, 2])
def test_matches_a_scan_of_all_handicaps(counts, paired, timeouts, decimals):
    rng = np.random.default_rng(len(counts))
    problems = [(rng.normal(-0.5, 1, a).round(decimals), rng.normal(0, 1, b).round(decimals)) for a, b in counts]
    race, handicaps = race_of(problems, timeouts, paired=paired), np.arange(-800, 800) / 100 + 0.005
    lead, _, z = scan(problems, timeouts, race.strata, handicaps)
    [estimate], [low] = handicap(race, Z)
    assert_allclose(estimate, (handicaps[lead > 0].max() + handicaps[lead < 0].min()) / 2, atol=1e-9)
    assert_allclose(low, handicaps[z >= Z].max(initial=-np.inf) + 0.005, atol=1e-9)


def test_one_problem_gives_the_median_of_all_differences():
    a, b = np.random.default_rng(0).normal(size=(2, 14))
    assert_allclose(handicap(race_of([(a, b)]), None).estimate, np.median(b - a[:, None]))


def test_paired_runs_give_the_interval_of_the_sign_test():
    a, b = np.random.default_rng(0).normal(size=(2, 20))
    assert handicap(race_of([(a, b)], paired=True), Z).low == np.sort(b - a)[int(stats.binom.ppf(0.025, 20, 0.5)) - 1]


def test_a_side_that_always_times_out_gives_a_bound():
    a, b = np.arange(11.0), np.full(11, 99.0)
    [estimate], [low] = handicap(race_of([(a, b)], (20.0, 20.0)), Z)
    assert 10 <= low <= estimate <= 20
    assert handicap(race_of([(b, a)], (20.0, 20.0)), Z).low == -np.inf


def test_sides_that_both_time_out_give_nothing():
    [estimate], [low] = handicap(race_of([(np.full(9, 5.0), np.full(9, 7.0))], (1.0, 1.0)), Z)
    assert np.isnan(estimate)
    assert low == -np.inf


def test_quantiles_stand_in_for_very_many_runs():
    rng, n = np.random.default_rng(0), 5 * MOST_RUNS
    a, b = rng.exponential(size=(2, n))
    differences = np.sort(b - a[:, None], axis=None)
    limit = differences[int(n * n / 2 - Z * n * np.sqrt((2 * n + 1) / 12))]
    assert_allclose(np.ravel(handicap(race_of([(a, b)]), Z)), [np.median(differences), limit], atol=0.003)
