"""The rank sum over problems, against its definition written out run by run."""

from collections import Counter, defaultdict

import numpy as np
import pytest
from scipy import stats

from reportgen.stats.relabelling.stratified import merits_of, strata_of, stratified_lead


def plain_statistic(problems, ids):
    lead = null_variance = own_variance = uncertainty = apart = 0.0
    by_id, uses = defaultdict(float), Counter()
    for (a, b), (ids_a, ids_b) in zip(problems, ids, strict=True):
        runs, na, n = np.concatenate([a, b]), len(a), len(a) + len(b)
        wins = np.sign(runs[None] - runs[:, None])
        merit = wins.sum(axis=1) / (len(a) * len(b))
        lead += merit[:na].sum()
        null_variance += len(a) * len(b) * (merit**2).sum() / (n * (n - 1))
        sides = ("a", ids_a, merit[:na], wins[:na, na:]), ("b", ids_b, merit[na:], wins[na:, :na])
        for side, names, own, signs in sides:
            variance = signs.mean(axis=1).var(ddof=1) / len(own)
            own_variance += variance
            uncertainty += variance**2 / (len(own) - 1)
            for name, residual in zip(names, own - own.mean(), strict=True):
                by_id[side, name] += residual
                uses[side, name] += 1
                apart += residual**2
    factor = max(1, sum(each**2 for each in by_id.values()) / apart)
    k = sum(count**2 for count in uses.values()) / uses.total()
    squares = [np.array([count**2 for (side, _), count in uses.items() if side == own]) for own in "ab"]
    df = (sum(each.sum() ** 2 / (each**2).sum() for each in squares) - 2) * (1 + 4 / (k - 1)) ** 2 if k > 1 else 1e12
    first = stats.t.sf(abs(lead) / np.sqrt(factor * max(null_variance, own_variance)), df)
    second = stats.t.sf(abs(lead) / np.sqrt(own_variance), own_variance**2 / uncertainty)
    return lead, null_variance, np.sign(lead) * stats.norm.isf(max(first, second))


def statistic(problems, ids, **options):
    strata = strata_of(*zip(*ids, strict=True), **options)
    scores = np.concatenate([side for problem in problems for side in problem], axis=-1)
    return stratified_lead(merits_of(scores, strata), strata)


@pytest.mark.parametrize("ids_repeat", [True, False])
def test_the_statistic_follows_its_definition_with_ties_and_uneven_counts(ids_repeat):
    rng, counts = np.random.default_rng(0), [(3, 5), (4, 4), (3, 5), (6, 2)]
    problems = [(rng.integers(0, 6, (20, na)), rng.integers(1, 8, (20, nb))) for na, nb in counts]
    ids = [[[(0 if ids_repeat else place, run) for run in range(n)] for n in each] for place, each in enumerate(counts)]
    expected = [plain_statistic([(a[trial], b[trial]) for a, b in problems], ids) for trial in range(20)]
    np.testing.assert_allclose(np.transpose(statistic(problems, ids)), expected, atol=1e-6)


def test_independent_runs_count_as_if_their_ids_differed():
    problems = list(np.random.default_rng(1).normal([[0], [1]], size=(6, 2, 3)))
    distinct = [[[(place, run) for run in range(3)]] * 2 for place in range(6)]
    assert statistic(problems, [[range(3)] * 2] * 6, independent=True) == statistic(problems, distinct)


def test_one_run_a_problem_gives_the_sign_test():
    problems = [(np.array([0]), np.array([score])) for score in (1, 1, 1, 1, 1, -1, 0)]
    assert statistic(problems, [["1", "1"]] * 7).z == pytest.approx(4 / np.sqrt(6))


def test_paired_runs_meet_by_id_and_others_are_left_out():
    problems = [(np.array([1, 10, 100, 1000]), np.array([101, 11, 2, -5]))] * 2
    result = statistic(problems, [["wxyz", "yxwv"]] * 2, paired=True, independent=True)
    assert (result.lead, result.z) == pytest.approx((2, np.sqrt(6)))


def test_a_deterministic_run_meets_every_run_of_a_sample():
    problems, ids = [(np.array([5]), np.array([1, 2, 3, 4, 6]))] * 2, [["1", "12345"]] * 2
    result = statistic(problems, ids, deterministic=(True, False), independent=True)
    assert (result.lead, result.z) == pytest.approx((-1.2, -6 / np.sqrt(10)))


def test_a_lone_random_run_counts_once_on_each_problem():
    problems, ids = [(np.array([9]), np.arange(5))] * 2, [["1", "12345"]] * 2
    assert statistic(problems, ids, independent=True).z == pytest.approx(-np.sqrt(2))


def test_paired_seeds_whose_differences_keep_their_order_count_once():
    problems = [(np.zeros(3), np.array([1.0, 2, 3]))] * 10
    assert statistic(problems, [["xyz", "xyz"]] * 10, paired=True).z < np.sqrt(3)
