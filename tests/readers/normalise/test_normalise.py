import numpy as np
import pandas as pd
import pytest

import reportgen
from reportgen.errors import ReportgenError
from tests.studies import clock, descent, every, finals, random_search, simulated, snapshots, traces, until_target

SEARCH, STEADY = random_search(), descent(300, 0.03)


def written(folder, **texts):
    for name, text in texts.items():
        (folder / f"{name}.csv").write_text(text)
    return sorted(folder.glob("*.csv"))


def test_the_three_kinds_of_study():
    final = finals({"A": [1, 2]})
    found = finals({"A": [True, False]}, "solved").assign(seconds=[1, 5])
    tables = [traces({"A": [([1, 2], [2, 1])]}), final, final.assign(seconds=[1, 5]), found]
    assert [reportgen.load(table).design.to_json()["kind"] for table in tables] == ["traces", "final", "final", "found"]


def test_a_budget_column_joins_the_problem():
    table = pd.concat([finals({"A": [1, 2]}).assign(budget=budget) for budget in (10, 100)])
    assert len(reportgen.load(table).problems) == 2


def test_evaluations_come_before_time_and_time_before_iterations():
    table = traces({"A": [([10, 20], [2, 1])]}).assign(seconds=[0.5, 0.7], iterations=[1, 2])
    assert reportgen.load(table).effort.tolist() == [10, 20]
    assert reportgen.load(table.drop(columns="evaluations")).effort.tolist() == [0.5, 0.7]


@pytest.mark.parametrize(("value", "best"), [("cost", [3, 1]), ("accuracy", [5, 5])])
def test_a_repeated_effort_keeps_its_best_value(value, best):
    records = reportgen.load(
        traces({"A": [([1, 1, 2, 2], [5, 3, 1, 4])]}, value=value),
        track="best",
        **{"minimize" if value == "cost" else "maximize": True},
    )
    assert (records.effort.tolist(), records.value.tolist()) == ([1, 2], best)


def test_an_empty_cell_is_no_record_and_nan_is_a_diverged_run(tmp_path):
    text = "algorithm,run,evaluations,cost\nA,1,1,5\nA,1,2,4\nA,1,3,\nA,2,1,5\nA,2,3,nan\n"
    records = reportgen.load(written(tmp_path, runs=text))
    assert records.effort.tolist() == [1, 2, 1, 3]
    assert np.isfinite(records.value).tolist() == [True, True, True, False]


def test_one_failed_evaluation_among_current_values_loses_nothing():
    assert reportgen.load(traces({"A": [([1, 2, 3, 4], [5, 3, 4, np.inf])]}), track="best").value.tolist() == [
        5,
        3,
        3,
        3,
    ]


@pytest.mark.parametrize(
    ("maker", "options", "sampled"),
    [
        (SEARCH, {}, False),
        (SEARCH, {"sampled": True}, True),
        (snapshots(STEADY, every(50, 300)), {}, True),
        (snapshots(SEARCH, lambda rng: np.unique(rng.integers(1, 5000, rng.integers(20, 60)))), {}, True),
        (until_target(snapshots(STEADY, clock(9, 300)), 0.01), {}, True),
        (until_target(snapshots(descent(3000, 0.01, 1), 2 ** np.arange(12)), 0.5), {}, True),
    ],
    ids=["improvements", "declared", "equal counts", "idle rows", "equal steps", "equal ratios"],
)
def test_which_logs_are_sampled(maker, options, sampled):
    records = reportgen.load(simulated({"A": maker}), **options)
    assert set(records.runs["sampled"]) == {sampled}
    assert any(note.kind == "sampled" for note in records.notes) == sampled


def test_improvement_logs_are_seldom_taken_for_snapshots():
    assert reportgen.load(simulated({"A": random_search(200)}, problems=100)).runs["sampled"].mean() <= 0.02


def test_current_values_logged_at_unlike_rates_need_the_users_word():
    makers = {f"every {n}": lambda rng, n=n: (every(n, 100), rng.random(100 // n)) for n in (1, 10)}
    with pytest.raises(ReportgenError, match=r"'every 10' is logged less often.*--track current"):
        reportgen.load(simulated(makers, value="best_cost"))
    notes = reportgen.load(simulated(makers), track="best").notes
    assert [note.algorithm for note in notes if note.kind == "spacing"] == ["every 10"]


def test_rows_that_only_an_ignored_column_tells_apart_are_refused():
    table = pd.concat([finals({"A": [1 + i, 2 + i]}).assign(machine=name) for i, name in enumerate("xy")])
    with pytest.raises(ReportgenError, match="machine"):
        reportgen.load(table)


@pytest.mark.parametrize(
    ("other", "message"),
    [("algorithm,run,loss\nB,1,2\n", "'cost'.*'loss'"), ("algorithm,run,cost,solved\nB,1,2,yes\n", "solved")],
)
def test_files_that_measure_different_things_are_not_pooled(other, message, tmp_path):
    with pytest.raises(ReportgenError, match=message):
        reportgen.load(written(tmp_path, a="algorithm,run,cost\nA,1,2\n", b=other))


def test_the_order_of_files_changes_nothing(tmp_path):
    paths = written(tmp_path, a="algorithm,run,cost\nB,10,1\nB,2,2\n", b="algorithm,run,cost\nA,1,3\nB,1,4\n")
    for records in reportgen.load(paths), reportgen.load(paths[::-1]):
        assert (records.runs["run"].tolist(), records.value.tolist()) == (["1", "1", "2", "10"], [3, 4, 2, 1])


def test_pairing_needs_run_ids():
    with pytest.raises(ReportgenError, match="--run"):
        reportgen.load(finals({"A": [1, 2], "B": [3, 4]}).drop(columns="run"), paired=True)
