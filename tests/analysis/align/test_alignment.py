import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.studies import (
    analyzed,
    changed,
    claimed,
    descent,
    episodes,
    every,
    finals,
    from_effort,
    learning,
    on_grid,
    random_search,
    simulated,
    snapshots,
    traces,
    until_target,
)

TEN = np.arange(10.0)
REWARDS = {"effort": "steps", "value": "reward"}


def verdicts(results):
    return results.tables["tests"].set_index("effort")["verdict"]


def rows(samples, matrix, algorithm=0):
    """One algorithm's rows in the order of its run ids."""
    own = samples.rows(algorithm)
    return matrix[own][np.argsort([int(run[1:]) for run in samples.runs[own]])]


@pytest.mark.slow
@given(st.lists(st.lists(st.tuples(st.integers(0, 40), st.integers(-5, 5)), min_size=1), min_size=1, max_size=4))
def test_values_match_a_loop_over_records(logs):
    logs = [sorted(log, key=lambda record: record[0]) for log in [*logs, [(1, 3), (40, 2)]]]
    samples = on_grid(
        traces({"A": [tuple(zip(*log, strict=True)) for log in logs]}), minimize=True, track="best", deterministic=["A"]
    )
    expected = [[min((v for e, v in log if e <= at), default=np.inf) for at in samples.efforts] for log in logs]
    assert rows(samples, samples.values).tolist() == expected


def test_curves_by_episode_are_means_since_the_previous_point():
    rng = np.random.default_rng(0)
    runs = [learning(episodes(200))(rng) for _ in range(4)]
    samples = on_grid(traces({"A": runs}, **REWARDS), grid="log")
    values, edges = rows(samples, samples.values), [0, *samples.efforts]
    for point in range(len(edges) - 2):
        windows = [rewards[(steps > edges[point]) & (steps <= edges[point + 1])] for steps, rewards in runs]
        assert samples.main.can_lose[0, point] == all(len(window) for window in windows)
        for window, value in zip(windows, values[:, point], strict=True):
            assert not len(window) or value == pytest.approx(window.mean())
    assert not samples.main.can_lose.all()


def test_curves_at_shared_checkpoints_stay_as_logged():
    samples = on_grid(traces({"A": [([10, 20, 30], [1, 9, 4]), ([10, 20, 30], [2, 8, 3])]}, **REWARDS))
    assert rows(samples, samples.values).tolist() == [[1, 9, 4], [2, 8, 3]]


def test_diverged_runs_tie_for_worst_and_leave_no_mean():
    tables = analyzed(finals({"A": [1, np.inf, -np.inf], "B": [2, np.inf, 1e200]})).tables
    assert tables["tests"]["prob_a_better"].tolist() == [pytest.approx(4 / 9)]
    assert not np.isfinite(tables["summary"]["mean"]).any()


def test_values_tie_at_twelve_digits_and_not_at_eleven():
    for factor, expected in (1 + 1e-13, "identical"), (1 + 1e-10, "a"):
        assert verdicts(analyzed(finals({"A": [3e-20] * 9, "B": [3e-20 * factor] * 9}))).tolist() == [expected]


def test_runs_that_stop_at_the_target_tie_however_far_they_overshoot():
    runs = {n: [([1, 10 + i], [9, end]) for i in range(10)] + [([1, 99], [9, 5])] for n, end in (("A", 0), ("B", 0.9))}
    assert claimed(analyzed(traces(runs))) == {("A", "B")}
    assert not claimed(analyzed(traces(runs), target=1))


def test_runs_that_go_on_past_the_target_keep_their_values():
    runs = {name: [([1, 10, 99], [9, 0.95, end + i / 99]) for i in range(10)] for name, end in (("A", 0), ("B", 0.5))}
    assert claimed(analyzed(traces(runs), target=1)) == {("A", "B")}
    assert claimed(analyzed(finals({"A": TEN, "B": TEN + 20}).assign(seconds=60), target=50)) == {("A", "B")}


def test_an_algorithm_cannot_lose_before_each_run_has_a_record():
    found = verdicts(analyzed(simulated({"A": random_search(1000, 100), "B": from_effort(random_search(1000), 50)})))
    assert set(found[found.index < 50]) == {"unobserved"}
    assert set(found[found.index >= 50]) == {"a"}


def test_past_its_horizon_an_algorithm_can_win_but_not_lose():
    results = analyzed(simulated({"A": random_search(100, 30), "B": random_search(100_000)}))
    found = verdicts(results)
    assert (found[200], found[100_000]) == ("a", "unobserved")
    assert claimed(results) == {("A", "B")}
    assert any("--budget" in hint for hint in results.hints)


def test_a_stated_budget_lets_it_lose():
    table = simulated({"A": random_search(100, 30), "B": random_search(100_000)})
    assert verdicts(analyzed(table, budget=100_000))[100_000] == "b"


def test_a_learning_curve_cannot_win_past_its_horizon():
    makers = {"A": learning(every(100, 1000), lambda steps: 50 + 0 * steps), "B": learning(every(100, 2000))}
    found = verdicts(analyzed(simulated(makers, **REWARDS)))
    assert found[1000] == "a" and set(found[found.index > 1000]) == {"unobserved"}


def test_a_run_that_ends_early_keeps_its_value_and_is_noted():
    runs = [([1, 3, 4], [9, 8, 8]), ([1, 2, 50, 100], [9, 4, 3, 1])]
    tables = analyzed(traces({"A": runs}).assign(status="ok")).tables
    assert tables["summary"].iloc[-1][["effort", "runs", "max"]].tolist() == [100, 2, 8]
    assert "r0" in tables["negative"].query("kind == 'ended_early'")["text"].iloc[0]


def test_a_last_improvement_is_not_taken_for_an_early_end():
    tables = analyzed(traces({"A": [([1, 3], [9, 8]), ([1, 2, 50, 100], [9, 4, 3, 1])]})).tables
    assert tables["summary"].iloc[-1][["effort", "runs", "max"]].tolist() == [100, 2, 8]
    assert "ended_early" not in set(tables["negative"]["kind"])
    assert "ends" in set(tables["notes"]["kind"])


@pytest.mark.parametrize(("later", "expected"), [(0, "undecided"), (50, "a")])
def test_a_sampled_log_loses_only_if_its_next_record_loses(later, expected):
    runs = {
        "A": [([1, 10, 50, 100], [99, 98, 20 + i, 19]) for i in range(10)],
        "B": [([1, 10, 100], [99, 98, later + i]) for i in range(10)],
    }
    assert verdicts(analyzed(traces(runs), at=[50])).tolist() == [expected]


def test_an_improvement_log_is_exact_between_records():
    slow = [([*range(1, 2 + i), 100], [*(99 - np.arange(i + 1)), i]) for i in (0, 0, 1, 1, 0, 1, 0, 1, 9)]
    runs = {"A": [([1, 10, 50, 100], [99, 98, 20 + i, 19]) for i in range(10)], "B": slow}
    assert verdicts(analyzed(traces(runs), at=[50])).tolist() == ["a"]
    assert verdicts(analyzed(traces(runs), at=[50], sampled=True)).tolist() == ["undecided"]


STEADY = descent(300, 0.03, 0.05)
FALLING = {"level": lambda steps: -steps / 50}


@pytest.mark.parametrize(
    ("one", "other", "names", "options"),
    [
        (STEADY, snapshots(STEADY, 2 ** np.arange(8)), {}, {"budget": 250}),
        (until_target(STEADY, 0.01), until_target(snapshots(STEADY, every(7, 300)), 0.01), {}, {"target": 0.01}),
        (
            learning(every(1000, 20_000), **FALLING),
            learning(every(2500, 20_000), **FALLING),
            REWARDS,
            {"track": "current", "maximize": True},
        ),
        (learning(episodes(200)), learning(every(2000, 20_000)), REWARDS, {}),
    ],
    ids=["growing gaps", "stops between snapshots", "falling curves", "episodes and checkpoints"],
)
def test_stale_records_decide_nothing(one, other, names, options):
    assert not claimed(analyzed(simulated({"A": one, "B": other}, **names), **options, alpha=0.01))


def test_a_real_lead_survives_unlike_logging_of_curves():
    ahead = changed(learning(episodes(200)), value=lambda rewards: rewards + 15)
    assert claimed(analyzed(simulated({"A": ahead, "B": learning(every(2000, 20_000))}, **REWARDS))) == {("A", "B")}


@pytest.mark.parametrize("options", [{}, {"budget": 100}])
def test_a_time_limit_noticed_late_decides_nothing(options):
    table = finals({"A": TEN, "B": TEN}).assign(solved=False, seconds=np.repeat([99.9, 100.2], 10))
    assert not claimed(analyzed(table, **options))
    assert claimed(analyzed(table.assign(cost=[*(TEN + 20), *TEN]), **options)) == {("B", "A")}


def test_a_rounded_clock_leaves_a_real_lead_standing():
    table = finals({"A": [True] * 10, "B": [True] * 10}, "solved").assign(seconds=[*(TEN % 3 + 1), *(TEN + 9.5)])
    assert claimed(analyzed(table)) == {("A", "B")}


def test_unsolved_runs_can_lose_before_their_one_record():
    table = finals({"A": [True] * 10, "B": [False] * 10}, "solved").assign(seconds=[*(TEN + 1), *[100] * 10])
    assert verdicts(analyzed(table))[10] == "a"
