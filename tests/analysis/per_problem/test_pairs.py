"""The numbers that findings quote about a pair, against brute force."""

from dataclasses import replace

import numpy as np
import pytest

from reportgen.analysis.per_problem.leads import leads_of
from reportgen.model.verdicts import Claim, Scope, Verdict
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


def test_a_lead_in_successes_on_average_is_quoted_where_the_successes_differ():
    # A's values are clearest ahead early on, when no run is solved yet.
    efforts, rng = np.geomspace(1, 1000, 31), np.random.default_rng(3)

    def run(head_start, solved_at):
        values = np.where(efforts >= solved_at, 0.0, 100 - head_start + rng.random() - np.log10(efforts))
        return efforts, values

    runs = {
        "A": [run(2, at) for at in [*np.geomspace(30, 900, 10), *[np.inf] * 5]],
        "B": [run(5 * (efforts > 20), np.inf) for _ in range(15)],
    }
    result = analyzed(traces(runs), target=0, resamples=100).analysis.problems[0]
    window = Claim(pair=0, side=Verdict.A, measure="success", scope=Scope.AVERAGE, first=0, last=30, p=0.01)

    (lead,) = leads_of(replace(result, claims=replace(result.claims, spans=((window,),))), 0, None)
    assert (lead.best.measure, lead.best.solved) == ("success", (10, 0))
