"""Weeks in which a verdict is easily wrong, or its reason misleading."""

import re
import shlex

import numpy as np
import pandas as pd
import pytest

from reportgen.document.context import Context
from reportgen.document.gate.verdict import verdict
from tests.analysis.baseline.test_gate import CURVES, EPISODES, failing, timings
from tests.studies import finals, simulated


def said(results):
    return " ".join(results.findings)


def reason(results):
    return ": ".join(verdict(Context(results.analysis, results.analysis.settings)))


def curves(seed, names, goal=np.inf, window=1, speed=1.0, noise=25):
    """Curves that rise to 500, and stop once the mean of their last `window` records reaches `goal`."""

    def run(rng):
        steps = rng.integers(50, 150, 200).cumsum() if names is EPISODES else np.arange(500, 20_001, 500)
        rewards = 500 * -np.expm1(-steps * speed / 5000 / rng.lognormal(0, 0.1)) + rng.normal(0, noise, len(steps))
        end = np.append(np.flatnonzero(pd.Series(rewards).rolling(window).mean() >= goal), len(steps))[0] + 1
        return steps[:end], rewards[:end]

    return simulated({"A": run}, 10, 2, seed, **names)


@pytest.mark.parametrize("names", [CURVES, EPISODES], ids=["checkpoints", "episodes"])
class TestStops:
    @pytest.mark.parametrize("options", [{}, {"target": 430}])
    def test_stopping_on_a_moving_mean_is_no_loss(self, compare, names, options):
        changes = compare(curves(1, names), curves(2, names, 430, 10), **options).analysis.changes
        assert (changes.status, changes.lost) == (0, ())

    def test_weeks_that_both_stop_lose_no_run_and_a_slower_one_fails(self, compare, names):
        before = curves(1, names, 400, 10)
        changes = compare(before, curves(2, names, 400, 10)).analysis.changes
        assert (changes.status, changes.lost) == (0, ())
        assert ("suite", "A", "") in failing(compare(before, curves(2, names, 400, 10, speed=0.6)))

    def test_a_looser_goal_fails_though_single_records_reach_the_old_one(self, compare, names):
        before, now = curves(1, names, 450, 10, noise=60), curves(2, names, 250, 10, noise=60)
        assert compare(before, now).analysis.changes.status == 1

    def test_a_low_stop_is_told_and_fails_if_the_target_is_named(self, compare, names):
        before, now = curves(1, names), curves(2, names, 150)
        assert re.match("PASS.*A now stops early", reason(compare(before, now)))
        assert ("failed_runs", "A", "") in failing(compare(before, now, target=450))


@pytest.mark.slow
def test_a_first_timeout_for_all_is_a_budget_and_for_one_a_loss(compare):
    def week(seed, *cutoffs):
        table = timings(seed)
        cutoff = np.where(table["algorithm"] == "A", *cutoffs)
        return table.assign(solved=table["seconds"] < cutoff, seconds=np.minimum(table["seconds"], cutoff))

    changes = compare(week(1, 100, 100), week(2, 3.5, 3.5)).analysis.changes
    assert (changes.status, {each.now for each in changes.budgets}) == (0, {3.5})
    assert {name for _, name, _ in failing(compare(week(1, 100, 100), week(2, 3.5, 100)))} == {"A"}


@pytest.mark.slow
def test_a_gated_cost_that_is_no_longer_logged_fails(compare):
    before, now = (timings(seed).assign(memory_mb=lambda table: 9 * table["seconds"]) for seed in (1, 2))
    now.loc[now["algorithm"] == "A", "memory_mb"] = np.nan
    options = {"value": "seconds,memory_mb"}
    results = compare(before, now, first=options, **options)
    assert results.analysis.changes.status == 1
    assert "A has no memory_mb" in said(results)
    assert results.analysis.gate.blind == 0
    assert compare(now, now, first=options, **options).analysis.changes.status == 0


@pytest.mark.parametrize(("odd", "margin"), [([0.0] * 10, "5%"), ([0.0] * 9 + [0.001], "0.5")])
@pytest.mark.parametrize(("factor", "status"), [(1.01, 0), (1.2, 1)])
def test_a_margin_works_beside_a_problem_at_zero(compare, odd, margin, factor, status):
    def week(seed, factor):
        rng = np.random.default_rng(seed)
        return finals({(name, "A"): factor * rng.normal(10, 0.01, 10) for name in "pqr"} | {("easy", "A"): odd})

    changes = compare(week(1, 1), week(2, factor), margin=margin).analysis.changes
    assert "suite" in set(changes.table["test"])
    assert changes.status == status


@pytest.mark.slow
def test_a_step_in_the_history_is_told_from_a_drift(compare):
    weeks = [timings(number, {"A": 1.3 if number >= 4 else 1, "B": 1.03**number}) for number in range(8)]
    results = compare(*weeks)
    assert {("drift", "A", ""), ("drift", "B", "")} <= failing(results)
    assert "A has been worse since a step at week4" in reason(results)
    assert "B has drifted" in reason(results)
    assert "A has drifted" not in reason(results) + said(results)


def test_no_more_changes_are_counted_in_the_comparisons_than_there_are(compare):
    text = said(compare(timings(1), timings(2, {"A": 2, "B": 2})))
    counts = re.search(r"(\d+) regressions.*?: (\d+) in the (\d+) comparisons.*?and (\d+) from", text)
    assert counts.groups() == ("14", "12", "12", "2")


@pytest.mark.slow
def test_a_control_that_leaves_runs_or_problems_out_says_so(compare):
    def weeks(is_dropped):
        return [table[~((table["algorithm"] == "B") & is_dropped(table))] for table in (timings(1), timings(2))]

    assert "54 runs" in said(compare(*weeks(lambda table: table["run"] != "r0"), control="B"))
    assert "no result on p5" in said(compare(*weeks(lambda table: table["problem"] == "p5"), control="B"))
    assert compare(timings(1, names="B"), timings(2, names="B"), control="B").analysis.changes.status == 3


def test_a_common_shift_is_the_reason_only_if_it_fails_and_hides_no_laggard(compare):
    slower = compare(timings(1), timings(2, {"A": 1.06, "B": 1.06, ("p1", "A"): 2}), margin="15%")
    assert slower.analysis.changes.common_shift
    assert reason(slower) == "FAIL: A is worse on p1."
    faster = compare(timings(1), timings(2, {"A": 0.7, "B": 0.7, ("p1", "A"): 1.35}))
    assert re.match("PASS.*A is worse on p1", reason(faster))


def test_suggested_options_can_be_pasted_into_a_shell(compare):
    text = compare(timings(1, names=["my $x (v1)"]), timings(2, names=["my $x (v2)"])).hints[0]
    assert shlex.split(re.search("add (--names .*?);", text)[1]) == ["--names", "my $x (v1)=my $x (v2)"]
