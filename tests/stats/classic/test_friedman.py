import math

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import stats

from reportgen.stats.classic.friedman import critical_distance, friedman
from tests.support import oracle, shared


@pytest.mark.parametrize(("inputs", "expected"), oracle("friedman"))
def test_matches_r(inputs, expected):
    values = np.array(inputs["values"])
    found = friedman(values)
    chi_square, f, p = np.array([expected[name] for name in ("chisq", "iman_davenport_F", "iman_davenport_p")], float)
    untied_problems = int((values.max(axis=1) > values.min(axis=1)).sum())
    all_agree = 1 / math.factorial(values.shape[1]) ** max(untied_problems - 1, 0)
    assert_allclose([found.chi_square, found.f, found.p], [chi_square, f, np.maximum(p, all_agree)], rtol=1e-9)
    assert_allclose(critical_distance(*values.shape[::-1], inputs["alpha"]), expected["nemenyi_cd"], rtol=1e-6)


def test_published_example():
    table = pd.read_csv(shared("public/wide-garcia2010/sample_dataset.csv"), index_col=0)
    found = friedman(-table.to_numpy())
    assert_allclose(found.chi_square, 16.361, atol=1e-3)


def test_each_effort_uses_its_complete_problems():
    scores = np.random.default_rng(0).integers(4, size=(9, 4, 4)).astype(float)
    scores[:3, 1, 1] = scores[1:, 0, 2] = scores[:, 2, 3] = np.nan
    found = friedman(scores)
    wanted = [stats.friedmanchisquare(*table.T).statistic for table in (scores[:, :, 0], scores[3:, :, 1])]
    assert_allclose(found.chi_square, [*wanted, np.nan, np.nan])
    assert np.isnan(found.p[2:]).all()


def test_perfect_agreement_is_as_rare_as_chance_makes_it():
    assert_allclose(friedman(np.array([[1, 2], [1, 2]])).p, 1 / 2)
    assert_allclose(friedman(np.array([[1, 2, 3]] * 3)).p, 1 / 36)


def test_noise_is_rejected_at_the_stated_rate():
    assert 0.04 < np.mean(friedman(np.random.default_rng(1).random((24, 4, 5000))).p <= 0.05) < 0.06


@pytest.mark.parametrize(("k", "alpha"), [(2, 0.5), (60, 0.05), (2000, 0.001)])
def test_critical_distance_for_any_number_of_algorithms(k, alpha):
    q = critical_distance(k, 30, alpha) / np.sqrt(k * (k + 1) / (12 * 30))
    assert_allclose(stats.studentized_range.sf(q, k, np.inf), alpha, rtol=1e-6)
