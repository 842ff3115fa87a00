import numpy as np
import pytest

from reportgen.analysis.align.scores import round_scores


def plainly_rounded(score):
    is_whole_already = 1e12 <= abs(score) <= 2**53
    return float(round(score)) if is_whole_already else float(f"{score:.11e}")


@pytest.mark.parametrize("largest_exponent", [15, 300])
def test_scores_keep_twelve_digits_and_whole_numbers_all(largest_exponent):
    rng = np.random.default_rng(0)
    exponents = np.concatenate([rng.integers(-280, largest_exponent, 500), np.arange(-5, largest_exponent)])
    scores = rng.choice([-1, 1], len(exponents)) * rng.uniform(1, 9, len(exponents)) * 10.0**exponents
    assert round_scores(scores) == pytest.approx([plainly_rounded(score) for score in scores], rel=1e-15, abs=0)


def test_extreme_scores_stay_as_they_are():
    scores = np.array([0, 1e-300, np.inf, -np.inf, np.nan, 2.0**53 - 1])
    assert np.array_equal(round_scores(scores), scores, equal_nan=True)
