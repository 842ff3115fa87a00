import pytest

import reportgen
from reportgen.errors import ReportgenError
from tests.studies import finals, traces

FALLS, RISES, WANDERS = ([1, 2, 3], [3, 2, 1]), ([1, 2, 3], [1, 2, 3]), ([1, 2, 3], [1, 3, 2])
BOTH_OPTIONS = "--minimize.*--maximize"


@pytest.mark.parametrize(
    ("name", "maximize"),
    [(name, False) for name in ("cost", "loss", "error", "regret", "length", "val_loss", "tourLength", "Costs")]
    + [(name, True) for name in ("reward", "return", "accuracy", "coverage", "eval/mean_reward")],
)
def test_the_name_gives_the_direction(name, maximize):
    records = reportgen.load(finals({"A": [1, 2]}, name), value=name)
    assert records.metric.maximize == maximize
    assert ("--minimize" if maximize else "--maximize") in next(n.text for n in records.notes if n.kind == "direction")


@pytest.mark.parametrize(
    "name", ["value", "fitness", "score", "neg_loss", "episode_length", "error_reduction", "reward_loss"]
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
    assert reportgen.load(traces({"A": [FALLS]}), maximize=True).metric.maximize


@pytest.mark.parametrize(
    ("effort", "value", "track", "expected"),
    [(effort, "accuracy", None, [1, 3, 2]) for effort in ("steps", "epoch", "episode", "frames")]
    + [
        ("seconds", "reward", None, [1, 3, 2]),
        ("evaluations", "return", None, [1, 3, 2]),
        ("evaluations", "accuracy", None, [1, 3, 3]),
        ("iterations", "cost", None, [1, 1, 1]),
        ("steps", "reward", "best", [1, 3, 3]),
        ("evaluations", "cost", "current", [1, 3, 2]),
    ],
)
def test_learning_curves_stay_as_logged_and_all_else_is_best_so_far(effort, value, track, expected):
    assert reportgen.load(traces({"A": [WANDERS]}, effort, value), track=track).value.tolist() == expected


def test_a_trace_that_never_gets_worse_is_best_so_far():
    assert reportgen.load(traces({"A": [RISES]}, "steps", "reward")).metric.track == "best"
