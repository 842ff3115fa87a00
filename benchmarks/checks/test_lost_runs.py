"""Nobody gains by losing runs."""

import pytest
from scipy.stats import binom

from tests.simulation import losses


@pytest.mark.parametrize("kind", losses.KINDS)
def test_failing_gives_no_new_win(kind):
    assert losses.studies_won_by_failing(kind, studies=25) == []


@pytest.mark.parametrize(("problems", "runs", "paired", "worst_lost"), losses.TWINS)
def test_twins_of_which_one_loses_results_are_rarely_told_apart(problems, runs, paired, worst_lost):
    assert losses.false_claims(problems, runs, paired, worst_lost, trials=60) <= binom.ppf(0.95, 60, 0.05)
