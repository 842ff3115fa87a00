"""The gate's four tests, budgets, names and the control."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import binom

from reportgen.errors import ReportgenError
from tests.simulation import weeks
from tests.studies import descent, every, finals, learning, random_search, simulated, time_to_solve, traces
from tests.support import DATA

CURVES = {"effort": "steps", "value": "reward"}
EPISODES = {"effort": "steps", "value": "episode reward"}


def failing(results):
    rows = results.tables["changes"].query("fails_gate")
    return set(zip(rows["test"], rows["algorithm"], rows["problem"], strict=True))


def timings(seed, factors=None, runs=10, problems=6, names="AB"):
    """`factors` slows down the algorithms, or the cases, that it names."""
    rng, factors = np.random.default_rng(seed), factors or {}
    cells = {(f"p{i}", name): (i + 1) * rng.lognormal(0, 0.03, runs) for i in range(problems) for name in names}
    return finals({key: own * factors.get(key, 1) * factors.get(key[1], 1) for key, own in cells.items()}, "seconds")


def crashing(table, is_lost):
    return table.assign(status=np.where(is_lost(table), "crashed", "ok"))


def ids(count):
    return [f"r{i}" for i in range(count)]


@pytest.mark.parametrize(("runs", "problems"), [(3, 8), (1, 40)])
def test_a_loss_everywhere_fails_with_too_few_runs_for_one_problem(compare, runs, problems):
    results = compare(timings(1, None, runs, problems), timings(2, {"A": 2}, runs, problems))
    assert failing(results) == {("suite", "A", "")}
    row = results.tables["changes"].iloc[0]
    assert row["percent_low"] < 100 < row["percent_high"]
    assert row["percent"] == pytest.approx(100, abs=6)


@pytest.mark.parametrize(("lost", "options", "status"), [(4, {}, 1), (3, {}, 0), (3, {"independent": True}, 1)])
def test_ids_that_fail_everywhere_are_counted_as_ids(compare, lost, options, status):
    now = crashing(timings(2), lambda table: (table["algorithm"] == "A") & table["run"].isin(ids(lost)))
    results = compare(timings(1), now, **options)
    assert (("failed_runs", "A", "") in failing(results)) == bool(status)
    assert f"A lost {6 * lost} of 60 runs" in " ".join(results.findings)


def test_two_seeds_that_both_fail_everywhere_fail_the_gate(compare):
    now = crashing(timings(2, runs=2), lambda table: table["algorithm"] == "A")
    assert ("failed_runs", "A", "") in failing(compare(timings(1, runs=2), now))


def test_runs_that_are_gone_are_named_and_fewer_runs_for_all_are_stated(compare):
    now = timings(2)
    results = compare(timings(1), now[(now["algorithm"] == "B") | (now["problem"] != "p2") | (now["run"] == "r0")])
    assert failing(results) == {("failed_runs", "A", "p2")}
    assert "runs r1, r2, r3, r4, r5, r6, r7, r8 and r9 are missing on p2" in " ".join(results.findings)
    results = compare(timings(1), timings(2, runs=6))
    assert results.analysis.changes.status == 0
    assert "Each algorithm now has 6 runs on a problem, against 10 in the baseline." in results.findings


def test_a_case_that_is_gone_counts_as_its_runs(compare):
    now = timings(2)
    assert failing(compare(timings(1), now[(now["algorithm"] == "B") | (now["problem"] != "p2")])) == {
        ("failed_runs", "A", "p2")
    }


@pytest.mark.parametrize(("column", "name"), [("algorithm", "B"), ("problem", "p3")])
def test_a_name_may_go_only_if_it_is_retired(compare, column, name):
    now = timings(2)[lambda table: table[column] != name]
    assert compare(timings(1), now).verdict == f"FAIL: {name} is gone."
    results = compare(timings(1), now, retired=[name, "long gone"])
    assert results.analysis.changes.status == 0
    assert set(results.tables["changes"]["change"]) == {"retired"}


def test_a_likely_new_name_is_suggested_and_hides_no_loss(compare):
    before, now = timings(1, names=["sac", "td3"]), timings(2, {("p1", "td3_v2"): 2}, names=["sac", "td3_v2", "ppo"])
    results = compare(before, now)
    [gone] = results.analysis.changes.gone
    assert (gone.successor, [each.problem for each in gone.changes if each.test == "problem"]) == ("td3_v2", ["p1"])
    assert "--names td3=td3_v2" in " ".join(results.hints)
    assert ("problem", "td3_v2", "p1") in failing(compare(before, now, names={"td3": "td3_v2"}))


def solve_times(table):
    return table.assign(solved=table["seconds"] < 100)


@pytest.mark.slow
@pytest.mark.parametrize("kind", [lambda table: table, solve_times], ids=["values", "solve times"])
def test_a_slower_machine_is_named_and_a_control_takes_it_out(compare, kind):
    slower = dict.fromkeys("ABC", 1.2) | {("p4", "A"): 1.35}
    before, now = kind(timings(1, names="ABC")), kind(timings(2, slower, names="ABC"))
    results = compare(before, now)
    shift = results.analysis.changes.common_shift
    assert shift.percent == pytest.approx(20, abs=2)
    assert [(each.algorithm, each.problem) for each in shift.beyond] == [("A", "p4")]
    assert "machine" in results.verdict.split(";")[0]
    assert "machine" in results.findings[0]
    results = compare(before, now, control="C")
    assert failing(results) == {("problem", "A", "p4")}
    assert results.analysis.changes.control.estimate == pytest.approx(20, abs=2)
    assert results.analysis.changes.headlines[0].percent.estimate == pytest.approx(35, abs=5)


def test_a_control_that_cannot_serve_is_refused(compare):
    with pytest.raises(ReportgenError, match="no algorithm is called 'Z'"):
        compare(timings(1), timings(2), control="Z")
    with pytest.raises(ReportgenError, match="the baseline has no runs of 'C'"):
        compare(timings(1), timings(2, names="ABC"), control="C")
    searches = simulated(dict.fromkeys("AB", descent(20)), 3)
    with pytest.raises(ReportgenError, match="one positive amount"):
        compare(searches, searches, control="B")


@pytest.mark.parametrize("kind", [lambda table: table, solve_times], ids=["values", "solve times"])
@pytest.mark.parametrize(("margin", "status"), [("15%", 0), ("3%", 1)])
def test_a_margin_works_on_times(compare, kind, margin, status):
    results = compare(kind(timings(1, runs=20)), kind(timings(2, {"A": 1.06}, runs=20)), margin=margin)
    assert results.analysis.changes.status == status
    assert {"problem", "suite"} <= set(results.tables["changes"].query("change == 'worse'")["test"])


@pytest.mark.slow
def test_drift_fails_once_the_history_shows_it(compare):
    tables = [timings(week, {"A": 1.007**week}, problems=12) for week in range(7)]
    results = compare(*tables)
    assert failing(results) == {("drift", "A", "")}
    assert results.analysis.trend.values[:, -1] == pytest.approx([100 * 1.007**6, 100], abs=1.2)
    assert failing(compare(*tables[-3:])) == set()
    assert failing(compare(*tables, margin="10%")) == set()


def test_the_trend_marks_the_week_of_a_change(compare):
    trend = compare(*(timings(week, {"B": 1.5 if week > 1 else 1}) for week in range(4))).analysis.trend
    assert np.argwhere(trend.has_changed).tolist() == [[1, 2]]


def episodes(budget):
    def ends(rng):
        steps = rng.integers(20, 80, 1000).cumsum()
        return steps[steps <= budget]

    return learning(ends)


KINDS = {
    "checkpoints": (lambda budget: learning(every(500, budget)), CURVES),
    "episodes": (episodes, EPISODES),
    "searches": (lambda budget: descent(budget // 20), {}),
    "solve times": (lambda budget: time_to_solve(10, budget / 2000), {"effort": "seconds", "value": "solved"}),
}


@pytest.mark.slow
@pytest.mark.parametrize("kind", KINDS)
def test_one_algorithm_that_quits_early_loses_and_all_together_change_the_budget(compare, kind):
    maker, names = KINDS[kind]

    def week(seed, *budgets):
        return simulated(
            dict(zip("AB", map(maker, budgets), strict=True)), 50 if kind == "solve times" else 20, 2, seed, **names
        )

    before = week(1, 20_000, 20_000)
    assert {algorithm for _, algorithm, _ in failing(compare(before, week(2, 4000, 20_000)))} == {"A"}
    for budget in 10_000, 40_000:
        changes = compare(before, week(2, budget, budget)).analysis.changes
        assert changes.status == 0
        assert [each.now / each.before for each in changes.budgets] == pytest.approx([budget / 20_000], rel=0.03)
    assert {algorithm for _, algorithm, _ in failing(compare(before, week(2, 2000, 10_000)))} == {"A"}


def test_the_option_says_that_a_single_algorithms_budget_changed(compare):
    before, now = (simulated({"A": random_search(budget)}, 20, 2, budget) for budget in (5000, 200))
    assert compare(before, now).analysis.changes.status == 1
    results = compare(before, now, budget=200)
    assert results.analysis.changes.status == 0
    assert "both reports are compared at 200 evaluations" in " ".join(results.findings)


def test_a_lower_timeout_for_all_is_a_change_of_budget(compare):
    def week(seed, cutoff):
        table = timings(seed)
        return table.assign(
            status=np.where(table["seconds"] < cutoff, "ok", "timeout"), seconds=table["seconds"].clip(0, cutoff)
        )

    changes = compare(week(1, 100), week(2, 3.5)).analysis.changes
    assert (changes.status, [each.now for each in changes.budgets]) == (0, [3.5])


@pytest.mark.parametrize("options", [{}, {"target": 60}])
@pytest.mark.parametrize("kind", ["checkpoints", "episodes"])
def test_curves_that_stop_at_their_target_do_not_lose(compare, kind, options):
    maker, names = KINDS[kind]

    def until_solved(rng):
        steps, rewards = maker(20_000)(rng)
        end = np.argmax(rewards >= 60) + 1
        return steps[:end], rewards[:end]

    before = simulated({"A": maker(20_000)}, 15, 2, 1, **names)
    assert failing(compare(before, simulated({"A": until_solved}, 15, 2, 2, **names), **options)) == set()


def test_a_faster_search_that_stops_at_its_target_passes(compare):
    folder = DATA / "faults" / "claims"
    assert compare(folder / "target-before.csv", folder / "target-after.csv").analysis.changes.status == 0


def with_costs(seed, budget=10, memory=1):
    rng, steps = np.random.default_rng(seed), np.arange(1.0, budget + 1)
    table = traces({name: [(steps, steps + rng.normal(size=budget)) for _ in range(12)] for name in "AB"}, **CURVES)
    speed, size = np.repeat(rng.lognormal(0, 0.02, (2, 24)), budget, axis=1)
    return table.assign(
        wall_seconds=table["steps"] * speed, peak_mb=100 * size * np.where(table["algorithm"] == "A", memory, 1)
    )


@pytest.mark.slow
def test_a_cost_is_mentioned_unless_it_is_named_and_then_gated(compare):
    results = compare(with_costs(1), with_costs(2, memory=2))
    [cost] = results.analysis.changes.costs
    assert (results.analysis.changes.status, cost.algorithm, cost.cost) == (0, "A", "peak_mb")
    assert cost.now / cost.before == pytest.approx(2, rel=0.05)
    for first in {}, {"value": "reward,peak_mb"}:
        results = compare(with_costs(1), with_costs(2, memory=2), first=first, value="reward,peak_mb")
        assert results.verdict == "FAIL: A is worse in peak_mb."


@pytest.mark.parametrize("budget", [5, 20])
def test_another_budget_is_no_change_in_the_time_of_whole_runs(compare, budget):
    options = {"value": "reward,wall_seconds"}
    assert compare(with_costs(1), with_costs(2, budget), first=options, **options).tables["changes"].empty
    assert compare(with_costs(1), with_costs(2, budget)).analysis.changes.costs == ()


@pytest.mark.slow
def test_a_time_is_the_same_metric_alone_and_among_others(compare):
    before, now = (
        timings(seed, {"A": seed}).rename(columns={"seconds": "wall_seconds"}).assign(peak_mb=5) for seed in (1, 2)
    )
    alone, both = {"value": "wall_seconds"}, {"value": "wall_seconds,peak_mb"}
    for first, second in (alone, both), (both, alone):
        assert ("suite", "A", "") in failing(compare(before, now, first=first, **second))


@pytest.mark.slow
def test_a_shorter_budget_is_no_drift(compare):
    results = compare(*(with_costs(week, 10 if week < 4 else 5) for week in range(8)))
    assert (results.analysis.changes.drift_reports, failing(results)) == (4, set())


@pytest.mark.slow
def test_quiet_weeks_rarely_fail():
    """These few weeks show only a gross fault. `benchmarks/checks/test_gate.py` runs more."""
    failures = sum(lab.rates(3)[-1] * 0.03 for lab in (weeks.QUIET, weeks.WITH_CONTROL, weeks.BAD_SEEDS))
    assert round(failures) <= binom.ppf(0.99, 9, 0.05)


@pytest.mark.slow
def test_five_percent_slower_is_caught():
    assert round(weeks.SLOWER.rates(4)[-1] * 0.04) >= binom.ppf(0.005, 4, 0.9)


def test_the_order_of_rows_moves_nothing(compare):
    now = timings(2, {"A": 1.05}, names="ABC")
    tables = [compare(timings(1, names="ABC"), rows, control="C").tables["changes"] for rows in (now, now[::-1])]
    pd.testing.assert_frame_equal(*tables)
