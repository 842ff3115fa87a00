"""Runs that stop before their siblings: unfinished, at a target that nobody named, or by a rule of their own."""

import numpy as np
import pandas as pd
import pytest

import reportgen
from tests.studies import (
    analyzed,
    changed,
    claimed,
    descent,
    episodes,
    every,
    learning,
    on_grid,
    random_search,
    simulated,
    snapshots,
    traces,
    until_target,
)
from tests.support import DATA

CLAIMS = DATA / "faults" / "claims"
REWARDS = {"effort": "steps", "value": "reward"}
SEARCH, STEADY = random_search(), descent(200, 0.03, 0.05)
CURVE = learning(every(500, 20_000))


def cut(table, algorithm, runs, at):
    """`table` with the first `runs` of an algorithm stopped at an effort, and its names as text."""
    table = table.astype({"algorithm": str, "run": str})
    is_stopped = (table["algorithm"] == algorithm) & table["run"].isin([f"r{i}" for i in range(runs)])
    return table[~is_stopped | (table.iloc[:, -2] <= at)]


def is_last(table):
    return ~table.duplicated(["algorithm", "run"], keep="last")


def unfinished(results):
    return results.tables["runs"].query("status == 'unfinished'").groupby("algorithm").size().to_dict()


def verdicts(results):
    return results.tables["tests"].set_index("effort")["verdict"]


@pytest.mark.parametrize("options", [{}, {"budget": 20_000}, {"grid": "log"}])
def test_seeds_that_have_not_finished_give_no_win(options):
    results = analyzed(CLAIMS / "unfinished.csv", **options)
    assert claimed(results) == {("B", "A")}
    assert unfinished(results) == {"B": 9}
    assert set(verdicts(results).loc[7001:]) == {"unobserved"}
    assert any("9 runs of B are unfinished" in finding for finding in results.findings)


@pytest.mark.parametrize(
    ("maker", "at", "names"),
    [
        (STEADY, 50, {}),
        (snapshots(STEADY, every(10, 200)), 50, {}),
        (changed(STEADY, effort=lambda efforts: efforts / 7), 12, {"effort": "seconds"}),
        (CURVE, 5000, REWARDS),
        (learning(episodes(200)), 5000, REWARDS),
    ],
    ids=["every evaluation", "snapshots", "seconds", "checkpoints", "episodes"],
)
@pytest.mark.parametrize("runs", [13, 25])
def test_twins_stay_twins_when_runs_are_killed(maker, at, names, runs):
    results = analyzed(cut(simulated({"A": maker, "B": maker}, 30, **names), "B", runs, at), alpha=0.01)
    assert unfinished(results) == {"B": runs}
    assert not claimed(results)


def test_an_unfinished_run_counts_up_to_its_end_and_then_lies_between_best_and_worst():
    whole = simulated({"A": CURVE}, 5, **REWARDS)
    samples, complete = on_grid(cut(whole, "A", 1, 5000)), on_grid(whole)
    run, later, measure = samples.runs.index("r0"), samples.efforts > 5000, samples.main
    for bound, afterwards in (measure.best_possible_scores, -np.inf), (measure.worst_possible_scores, np.inf):
        assert bound[run, ~later].tolist() == complete.main.scores[complete.runs.index("r0"), ~later].tolist()
        assert set(bound[run, later]) == {afterwards}
    assert set(samples.values[run, later]) == {samples.values[run, ~later][-1]}


def test_an_unfinished_search_can_still_win_with_what_it_has():
    table = cut(simulated({"A": descent(200, 0.3), "B": STEADY}), "A", 5, 100)
    assert verdicts(analyzed(table))[200] == "a"


@pytest.mark.parametrize(
    ("column", "going", "end", "expected"),
    [
        ("status", "running", "done", {}),
        ("status", "running", "max_iter", {}),
        ("exit_code", "", "0", {}),
        ("finished", False, True, {}),
        ("crashed", False, False, {"B": 9}),
    ],
)
def test_a_run_that_says_it_ended_well_is_finished(column, going, end, expected):
    table = pd.read_csv(CLAIMS / "unfinished.csv")
    results = analyzed(table.assign(**{column: np.where(is_last(table), end, going)}))
    assert unfinished(results) == expected
    assert (("A", "B") in claimed(results)) == (not expected)


def test_runs_whose_status_is_unfinished_count_as_far_as_they_got():
    table = cut(simulated({"A": descent(200, 0.06, 0.05), "B": STEADY}, 10), "B", 10, 100)
    table = table.assign(status=np.where(is_last(table) & (table["algorithm"] == "A"), "done", "running"))
    results = analyzed(table, budget=200)
    assert unfinished(results) == {"B": 10}
    assert verdicts(results)[[100, 200]].tolist() == ["a", "unobserved"]
    assert not claimed(analyzed(table, missing="drop"))


def test_a_study_that_is_still_running_is_compared_fairly_so_far():
    table = simulated({"A": STEADY, "B": snapshots(STEADY, every(20, 200))}).assign(status="running")
    results = analyzed(table)
    assert unfinished(results) == {"A": 15, "B": 15}
    assert "B" in results.tables["notes"].query("kind == 'sampled'")["algorithm"].tolist()
    assert not claimed(results)


def test_runs_that_all_stop_short_of_a_stated_budget_have_stopped_by_themselves():
    table = cut(cut(simulated({"A": STEADY, "B": STEADY}), "B", 15, 80), "B", 10, 40)
    assert unfinished(analyzed(table)) == {"B": 10}
    results = analyzed(table, budget=200)
    assert (unfinished(results), verdicts(results)[200]) == ({}, "a")


def test_equal_work_at_unequal_speed_is_finished():
    def timed(rng):
        efforts, values = SEARCH(rng)
        return efforts * rng.uniform(1, 1.5), values

    def numbered_episodes(rng):
        return np.cumsum(rng.integers(50, 150, 100)) * rng.integers(1, 4), np.arange(100) + rng.normal(0, 5, 100)

    assert not unfinished(analyzed(simulated({"A": timed, "B": timed}, effort="seconds")))
    assert not unfinished(analyzed(simulated({"A": numbered_episodes}, **REWARDS)))


def test_a_log_of_improvements_is_taken_to_be_finished_and_the_report_says_so():
    table = simulated({"A": SEARCH, "B": SEARCH})
    results = analyzed(table[(table["algorithm"] == "A") | (table["evaluations"] < 5000)])
    assert not unfinished(results)
    assert results.tables["notes"].query("kind == 'ends'")["algorithm"].tolist() == ["B"]


def test_a_log_of_improvements_that_falls_silent_cannot_lose_late_without_a_budget():
    table = cut(simulated({"A": SEARCH, "B": SEARCH}, 40).query("evaluations < 5000"), "B", 30, 300)
    results = analyzed(table)
    assert not claimed(results) and not unfinished(results)
    assert results.tables["notes"].query("kind == 'silence'")["algorithm"].tolist() == ["B"]
    assert claimed(analyzed(table, budget=5000)) == {("A", "B")}


@pytest.mark.parametrize("options", [{}, {"target": 0.01}])
def test_runs_that_stop_at_a_target_are_finished(options):
    assert not unfinished(analyzed(simulated({"A": until_target(descent(300, 0.03), 0.01)}), **options))


def test_runs_that_stop_at_the_optimum_are_finished():
    maker = until_target(changed(descent(200, 0.03), value=lambda values: np.floor(values * 400)), 0)
    table = simulated({"A": maker})
    assert 1 < (table["cost"] == 0).sum() < 15
    assert not unfinished(analyzed(table))


@pytest.mark.parametrize(
    ("one", "other"),
    [
        (SEARCH, until_target(SEARCH, 0.002)),
        tuple(until_target(snapshots(descent(600, 0.03), every(step, 600)), 0.01) for step in (2, 20)),
    ],
    ids=["one stops", "both stop"],
)
def test_a_target_that_nobody_named_gives_no_win(one, other):
    results = analyzed(simulated({"A": one, "B": other}, 30))
    assert not claimed(results)
    assert not unfinished(results)
    assert verdicts(results).iloc[-1] != "suggestive"
    assert results.analysis.problems[0].samples.target is None


def test_a_local_search_whose_stalled_runs_are_its_worst_still_loses_on_final_values():
    local = [([100 + i], [4.0 + 2 * i]) for i in range(18)] + [([10_000], [60.0]), ([10_000], [80.0])]
    swarm = [([10_000], [i / 20]) for i in range(20)]
    assert claimed(analyzed(traces({"local": local, "swarm": swarm}))) == {("swarm", "local")}


def converging(rate, tolerance):
    return until_target(descent(400, rate), tolerance)


@pytest.mark.parametrize("options", [{}, {"budget": 300}])
def test_stopping_at_a_loose_tolerance_spares_a_loss_but_wins_no_end(options):
    table = simulated({"loose": converging(0.14, 0.1), "tight": converging(0.1, 1e-8)}, 20, 3)
    results = analyzed(table, **options)
    assert claimed(results) == {("loose", "tight")}
    assert results.tables["claims"]["effort_to"].max() < 100
    assert results.tables["standings"]["wins"].sum() == 0
    assert "end" not in set(results.tables["suite"]["window"])
    assert any("--target" in text or "--budget" in text for text in results.hints)


@pytest.mark.parametrize(("before", "now", "status"), [(1e-8, 0.1, 1), (1e-8, 1e-8, 0), (0.1, 1e-8, 0), (0, 0.1, 0)])
def test_the_gate_fails_a_target_that_was_loosened(before, now, status, tmp_path):
    reportgen.build(simulated({"A": converging(0.1, before)}, 20, seed=1), tmp_path, format="csv")
    results = analyzed(simulated({"A": converging(0.1, now)}, 20, seed=2), baseline=tmp_path)
    assert results.analysis.changes.status == status
    assert any("--target" in text for text in results.hints)


def test_a_faster_search_that_stops_at_its_target_still_wins():
    table = simulated({"A": until_target(random_search(speed=10), 0.002), "B": SEARCH})
    assert claimed(analyzed(table)) == {("A", "B")}


def changes(before, now, folder):
    reportgen.build(before, folder, format="csv", jobs=1)
    return analyzed(now, baseline=folder).analysis.changes


def test_a_faster_version_that_stops_at_its_target_passes_the_gate(tmp_path):
    assert changes(CLAIMS / "target-before.csv", CLAIMS / "target-after.csv", tmp_path).status == 0


def test_a_version_whose_runs_all_quit_at_their_own_times_fails_the_gate(tmp_path):
    now = cut(cut(simulated({"A": STEADY}, seed=1), "A", 15, 80), "A", 10, 40)
    assert changes(simulated({"A": STEADY}), now, tmp_path).status == 1


def test_a_version_with_one_run_that_does_not_quit_fails_the_gate(tmp_path):
    now = cut(simulated({"A": STEADY}, seed=1), "A", 14, 40)
    assert changes(simulated({"A": STEADY}), now, tmp_path).status == 1


def test_a_version_that_is_still_running_does_not_pass_the_gate(tmp_path):
    now = cut(simulated({"A": STEADY}, seed=1), "A", 15, 40).assign(status="running")
    assert changes(simulated({"A": STEADY}), now, tmp_path).status == 1


def test_unfinished_runs_of_the_baseline_make_no_improvement(tmp_path):
    before, now = (simulated({"A": CURVE}, seed=seed, **REWARDS) for seed in (0, 1))
    assert changes(cut(before, "A", 12, 5000), now, tmp_path).table.empty
