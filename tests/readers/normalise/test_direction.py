import pytest

import reportgen
from reportgen.errors import ReportgenError
from tests.studies import finals, traces

FALLS, RISES, WANDERS = ([1, 2, 3], [3, 2, 1]), ([1, 2, 3], [1, 2, 3]), ([1, 2, 3], [1, 3, 2])
BOTH_OPTIONS = "--minimize.*--maximize"


@pytest.mark.parametrize(
    ("name", "maximize"),
    [(name, False) for name in ("cost", "loss", "error", "regret", "length", "val_loss", "tourLength", "Costs")]
    + [(name, False) for name in ("train_loss", "cpu_time", "log10_error", "peak_mb", "error_rate", "time_to_solution")]
    + [(name, True) for name in ("top1_accuracy", "ops/s", "samples_per_second", "HV")]
    + [(name, True) for name in ("reward", "return", "accuracy", "coverage", "eval/mean_reward")],
)
def test_the_name_gives_the_direction(name, maximize):
    records = reportgen.load(finals({"A": [1, 2]}, name), value=name)
    assert records.metric.maximize == maximize
    assert ("--minimize" if maximize else "--maximize") in next(n.hint for n in records.notes if n.kind == "direction")


@pytest.mark.parametrize(
    "name",
    [
        *("value", "fitness", "score", "neg_loss", "episode_length", "error_reduction", "reward_loss", "time_saved"),
        *("error_free_rate", "1-accuracy", "cost_savings", "remaining_time", "uptime_ms", "failures_per_hour", "-loss"),
    ],
)
def test_final_values_with_an_unclear_name_are_refused(name):
    with pytest.raises(ReportgenError, match=BOTH_OPTIONS):
        reportgen.load(finals({"A": [1, 2]}, name), value=name)


@pytest.mark.parametrize(("run", "maximize"), [(FALLS, False), (RISES, True)])
def test_traces_that_all_move_one_way_give_the_direction(run, maximize):
    assert reportgen.load(traces({"A": [run, ([1, 2], [4, 4])]}, value="fitness")).metric.maximize == maximize


@pytest.mark.parametrize(
    ("name", "runs"), [("cost", [RISES]), ("reward", [FALLS]), ("value", [RISES, FALLS]), ("value", [FALLS, WANDERS])]
)
def test_contradictory_evidence_is_refused(name, runs):
    with pytest.raises(ReportgenError, match=BOTH_OPTIONS):
        reportgen.load(traces({"A": runs}, value=name))


def test_the_option_wins_over_name_and_traces():
    assert reportgen.load(traces({"A": [FALLS]}), maximize=True, track="current").metric.maximize


@pytest.mark.parametrize(
    ("effort", "value", "track", "expected"),
    [(effort, "accuracy", None, [1, 3, 2]) for effort in ("steps", "epoch", "episode", "frames")]
    + [
        ("seconds", "reward", None, [1, 3, 2]),
        ("evaluations", "return", None, [1, 3, 2]),
        ("evaluations", "accuracy", "best", [1, 3, 3]),
        ("generations", "best_cost", None, [1, 1, 1]),
        ("steps", "reward", "best", [1, 3, 3]),
        ("evaluations", "cost", "current", [1, 3, 2]),
    ],
)
def test_learning_curves_stay_as_logged_and_best_solutions_are_kept(effort, value, track, expected):
    assert reportgen.load(traces({"A": [WANDERS]}, effort, value), track=track).value.tolist() == expected


def test_a_trace_that_never_gets_worse_is_best_so_far():
    assert reportgen.load(traces({"A": [RISES]}, "steps", "reward")).design.has_best_so_far_values


@pytest.mark.parametrize(
    ("effort", "value"), [("evaluations", "cost"), ("seconds", "accuracy"), ("iterations", "loss")]
)
def test_values_that_get_worse_never_become_a_best_so_far_unasked(effort, value):
    with pytest.raises(ReportgenError, match="--track current"):
        reportgen.load(traces({"A": [WANDERS]}, effort, value))


def test_problems_whose_traces_go_opposite_ways_each_get_their_direction():
    table = traces({("down", "A"): [FALLS] * 4, ("up", "A"): [RISES] * 4}, value="value")
    assert [each.metric.maximize for each in reportgen.load(table).traces()] == [False, True]
    with pytest.raises(ReportgenError, match="--directions up=max"):
        reportgen.load(table, minimize=True)
    with pytest.raises(ReportgenError, match="traces rise on 'up'"):
        reportgen.load(table.rename(columns={"value": "cost"}))
