"""The numbers that findings quote about a pair, against brute force."""

import numpy as np
import pytest

from tests.studies import analyzed, traces


@pytest.mark.parametrize(("winner", "loser"), [("A", "B"), ("B", "A")])
def test_the_chance_of_a_lead_is_its_median_over_the_claimed_efforts(winner, loser):
    efforts, advantage = np.array([1, 10, 100, 1000, 10_000]), np.array([12, 13, 14, 25, 40])
    slow = np.arange(30)[:, None] + np.array([900, 800, 700, 600, 500]) + 0.5
    fast = slow - advantage - 0.25
    runs = {("f", name): [(efforts, run) for run in costs] for name, costs in ((winner, fast), (loser, slow))}
    results = analyzed(traces(runs), resamples=100)

    tests = results.tables["tests"]
    claimed = tests.loc[tests["verdict"].isin(["a", "b"]), "effort"]
    records = np.searchsorted(efforts, claimed, side="right") - 1
    chances = (fast[:, None] < slow[None]).mean(axis=(0, 1))[records]
    assert len({np.median(chances), chances.mean(), chances[-1]}) == 3
    ((pair,),) = results.analysis.pairs
    assert [(lead.winner, lead.prob) for lead in pair.leads] == [(winner, pytest.approx(np.median(chances)))]
    assert f"wins {chances[-1]:.0%} of the time" in results.findings[1]
