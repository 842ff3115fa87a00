from itertools import combinations, product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from reportgen.stats.classic.failure_counts import more_failures
from reportgen.stats.trend import drift_p, report_means

SIDE = st.integers(1, 3).flatmap(lambda runs: st.tuples(st.integers(0, runs), st.just(runs)))


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.lists(st.tuples(SIDE, SIDE), min_size=1, max_size=3))
def test_more_failures_agrees_with_every_relabelling(strata):
    failures, runs = np.transpose(strata, (2, 0, 1))
    ways = [
        [sum(run < failed.sum() for run in chosen) for chosen in combinations(range(size.sum()), size[0])]
        for failed, size in zip(failures, runs, strict=True)
    ]
    totals = np.array([sum(each) for each in product(*ways)])
    expected = (totals >= failures[:, 0].sum()).mean(), (totals == totals.max()).mean()
    assert more_failures(failures, runs) == pytest.approx(expected)


def test_on_one_problem_it_is_fishers_test():
    expected = stats.fisher_exact([[70, 930], [31, 1969]], alternative="greater").pvalue
    assert more_failures(np.array([[70, 31]]), np.array([[1000, 2000]])).p == pytest.approx(expected)


def test_the_variance_of_a_reports_mean_is_that_of_drawing_its_runs():
    rng = np.random.default_rng(0)
    scores = rng.integers(0, 8, (3, 40)).astype(float)
    drawn = [report_means([np.split(rng.permutation(each), 4) for each in scores]) for _ in range(1500)]
    differences = [each.means[0] - each.means[1] for each in drawn]
    assert np.var(differences) == pytest.approx(drawn[0].variances[:2].sum(), rel=0.1)


def test_drift_needs_both_the_reports_and_the_runs():
    means = np.array([-0.2, -0.05, -0.07, 0.12, 0.2])
    by_reports = stats.linregress(range(5), means, alternative="greater")
    assert drift_p(means, np.full(5, 1e-6)) == pytest.approx(by_reports.pvalue)
    assert drift_p(means, np.full(5, 0.4)) == pytest.approx(stats.norm.sf(by_reports.slope / np.sqrt(0.4 / 10)))
    assert drift_p(means[::-1], np.full(5, 1e-6)) == 1
