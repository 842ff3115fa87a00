"""How runs ended, in whichever words a table says it."""

import numpy as np
import pandas as pd
import pytest

import reportgen
from reportgen.errors import ReportgenError
from tests.studies import analyzed, claimed, finals, traces


def table(value="cost", **columns):
    size = len(next(iter(columns.values())))
    return pd.DataFrame({"algorithm": "A", "run": range(size), value: np.arange(size) + 1.5} | columns)


def statuses(table, **options):
    return " ".join(reportgen.load(table, **options).runs["status"])


@pytest.mark.parametrize(
    ("columns", "as_cost", "as_time"),
    [
        ({"status": ["ok", "CRASH", "Time limit"]}, "ok failed ok", "ok failed failed"),
        ({"ende": ["SAT", "OUT OF MEMORY", "TO"]}, "ok failed ok", "ok failed failed"),
        ({"result": ["Optimal", "Feasible", "segfault"]}, "ok ok failed", "ok failed failed"),
        ({"state": ["finished", "running", "killed"]}, "ok unfinished failed", "ok unfinished failed"),
        ({"status": ["ok", "", "ok"]}, "ok no_result ok", "ok no_result ok"),
        ({"status": ["", "", "crashed"]}, "ok ok failed", "ok ok failed"),
        ({"returncode": [0, -11, 124]}, "ok failed ok", "ok failed failed"),
        ({"x": [0, 139, 0]}, "ok failed ok", "ok failed ok"),
        ({"error": ["", "KeyError: 3", ""]}, "ok failed ok", "ok failed ok"),
        ({"timed_out": [False, True, False]}, "ok ok ok", "ok failed ok"),
        ({"crashed": [0, 0, 1]}, "ok ok failed", "ok ok failed"),
        ({"notes": ["", "OOM", ""]}, "ok failed ok", "ok failed ok"),
        ({"constraint_violation": [0, 0.3, -1]}, "ok infeasible ok", "ok infeasible ok"),
        ({"CV": [0, 0.3, 0]}, "ok infeasible ok", "ok infeasible ok"),
    ],
)
def test_a_column_of_outcomes_is_known_by_its_name_or_by_what_it_holds(columns, as_cost, as_time):
    assert (statuses(table(**columns)), statuses(table("seconds", **columns), value="seconds")) == (as_cost, as_time)


@pytest.mark.parametrize("columns", [{"is_valid": ["yes", "no"]}, {"infeasible": [0, 1]}, {"Feasible?": ["Y", "N"]}])
def test_feasibility_flags(columns):
    assert statuses(table(**columns)) == "ok infeasible"


def test_a_word_may_stand_in_for_the_result():
    cells = ["3.5", "timeout", ">3600", "DNF", "infeasible", "n/a"]
    assert statuses(table(cost=cells)) == "ok failed failed failed infeasible no_result"


@pytest.mark.parametrize(
    ("value", "columns", "good"),
    [
        ("seconds", {"status": ["optimal", "infeasible", "error"]}, "optimal,infeasible"),
        ("cost", {"status": ["optimal", "infeasible", "error"]}, "optimal,infeasible"),
        ("seconds", {"verdict": ["true", "false", "ERROR"]}, "true,false"),
        ("seconds", {"exit_code": [10, 20, 0]}, "10,20"),
        ("cost", {"exitflag": [1, 2, -1]}, "1,2"),
        ("cost", {"Status": ["gut", "prima", "kaputt"]}, "GUT,prima"),
    ],
)
def test_words_that_can_be_a_right_answer_are_asked_about(value, columns, good):
    with pytest.raises(ReportgenError, match="--ok") as caught:
        reportgen.load(table(value, **columns))
    assert caught.value.candidates == {name: list(map(str, cells)) for name, cells in columns.items()}
    assert statuses(table(value, **columns), ok=good) == "ok ok failed"


def test_ok_leaves_other_columns_of_outcomes_their_meaning():
    runs = table(status=["optimal", "infeasible", "optimal"], exit_code=[0, 0, 139])
    assert statuses(runs, ok="optimal") == "ok infeasible failed"


@pytest.mark.parametrize(
    ("columns", "answer", "expected"),
    [
        ({"zulaessig": [True, False, True]}, {"status": "zulaessig", "ok": "true"}, "ok failed ok"),
        ({"penalty": [0, 12.5, 0]}, {"violation": "penalty"}, "ok infeasible ok"),
        ({"penalty": [0, 12.5, 0]}, {"ignore": "penalty"}, "ok ok ok"),
    ],
)
def test_a_flag_or_a_penalty_that_is_not_understood_is_asked_about(columns, answer, expected):
    with pytest.raises(ReportgenError, match=next(iter(columns))):
        reportgen.load(table(**columns))
    assert statuses(table(**columns), **answer) == expected


def test_a_study_in_which_nothing_ended_well_is_asked_about():
    with pytest.raises(ReportgenError, match="no run ended well"):
        reportgen.load(table(exit_code=[3, 3, 3]))


def test_the_files_of_single_runs_share_their_status_column(tmp_path):
    for number, word in enumerate(["gut", "gut", "kaputt"]):
        (tmp_path / f"run{number}.csv").write_text(f"algorithm,cost,status\nA,{number},{word}\n")
    with pytest.raises(ReportgenError, match="'gut', 'kaputt'"):
        reportgen.load(tmp_path)
    assert statuses(tmp_path, ok="gut") == "ok ok failed"


@pytest.mark.parametrize(
    ("words", "status", "last"),
    [
        (["running", "running", "done"], "ok", 1),
        (["running", "running", "running"], "unfinished", 1),
        (["ok", "ok", "crash"], "failed", np.inf),
        (["ok", "crash", "ok"], "ok", 1),
    ],
)
def test_words_along_a_trace(words, status, last):
    runs = traces({"A": [([1, 2, 3], [5, 3, 1]), ([1, 2, 3], [6, 4, 2])]}).assign(status=[*words, "ok", "ok", "ok"])
    records = reportgen.load(runs)
    assert (records.runs["status"].tolist(), records.value[records.offsets[1] - 1]) == ([status, "ok"], last)


def test_an_infeasible_record_gives_no_value_but_shows_where_its_run_ends():
    runs = traces({"A": [([1, 2, 3, 4, 5], [0, 7, 1, 6, 2])]}).assign(feasible=[False, True, False, True, False])
    records = reportgen.load(runs)
    assert (records.effort.tolist(), records.value.tolist()) == ([1, 2, 4, 5], [np.inf, 7, 6, 6])
    assert records.runs["feasible_at"].tolist() == [2]


def solver_runs(**times):
    """Negative times stand for unsolved runs."""
    runs = finals({(f"p{i}", name): [time] for name, own in times.items() for i, time in enumerate(own)}, "seconds")
    return runs.assign(solved=runs["seconds"] > 0, seconds=runs["seconds"].abs())


def test_an_algorithm_that_always_breaks_down_at_once_has_no_limit_of_its_own():
    results = analyzed(solver_runs(steady=range(20, 30), crashy=[-0.1] * 10))
    assert results.tables["overall"]["winner"].unique().tolist() == ["steady"]


def test_an_algorithm_with_a_shorter_limit_keeps_it():
    runs = solver_runs(long=[5, 200, 300, 400, -600], short=[5, -60, -60.2, -60.1, -0.5])
    assert reportgen.load(runs).to_frame().query("algorithm == 'short'")["effort"].tolist() == [5, 60, 60.2, 60.1, 60.2]


def test_empty_files_among_the_files_of_single_runs(tmp_path):
    for name, text in {
        "de/run1.csv": "evals,cost\n1,5\n2,4\n",
        "de/run2.csv": "",
        "es/run1.csv": "",
        "de/err.txt": "",
    }.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
    for options in {}, {"pattern": "{algorithm}/run{run}.csv"}:
        runs = reportgen.load(tmp_path, **options).runs
        assert runs[["algorithm", "run", "status"]].to_numpy().tolist() == [
            ["de", "1", "ok"],
            ["de", "2", "no_result"],
            ["es", "1", "no_result"],
        ]


def test_in_a_wide_table_only_the_end_of_a_column_is_padding():
    runs = pd.DataFrame({"A": [1, None, 3, 4], "B": ["5", "crash", None, None]})
    assert statuses(runs, wide="algorithms", minimize=True) == "ok no_result ok ok ok failed"
    runs = pd.DataFrame({"problem": ["f", "g"], "A": [1, 2], "B": [3, None]})
    assert statuses(runs, wide="algorithms", minimize=True) == "ok ok ok no_result"
    runs = pd.DataFrame({"problem": ["f"], "run1": [1], "run2": [None], "run3": [3], "run4": [None]})
    assert statuses(runs, wide="runs", minimize=True) == "ok no_result ok"


def test_a_run_that_reaches_its_time_limit_with_a_solution_competes_on_cost():
    runs = finals({"A": range(10), "B": range(20, 30)}).assign(status=["time limit"] * 10 + ["ok"] * 10)
    assert claimed(analyzed(runs)) == {("A", "B")}


@pytest.mark.parametrize(
    ("name", "values", "last"),
    [
        ("seconds", [0.5, -1], "no_result"),
        ("cost", [420, -1], "no_result"),
        ("cost", [0.5, -1], "ok"),
        ("cost", [3, -2], "ok"),
    ],
)
def test_minus_one_is_no_result_where_it_cannot_be_one(name, values, last):
    assert statuses(finals({"A": values}, name)) == f"ok {last}"


def test_a_column_of_messages_needs_no_list_of_them():
    messages = ["", "Error: no model", "Exception: aborted", "Missing predictions."]
    assert statuses(table(info=messages)) == "ok failed failed failed"


@pytest.mark.parametrize(
    ("value", "word", "good", "expected"),
    [
        ("Laufzeit", "timeout", "ok", "failed"),
        ("kosten", "timeout", "ok,timeout", "ok"),
        ("cost", "UNKNOWN", "ok", "failed"),
        ("cost", "error below tolerance", "ok,error below tolerance", "ok"),
    ],
)
def test_whether_a_value_stands_after_giving_up_is_asked_where_nothing_says(value, word, good, expected):
    runs, options = table(value, status=["ok", word]), {"value": value, "minimize": True}
    with pytest.raises(ReportgenError, match="--ok"):
        reportgen.load(runs, **options)
    assert statuses(runs, ok=good, **options) == f"ok {expected}"


def test_steps_until_a_solution_are_like_a_time():
    assert statuses(table("expansions", status=["ok", "timeout"]), value="expansions", minimize=True) == "ok failed"


def test_a_violation_within_rounding_noise_is_asked_about():
    with pytest.raises(ReportgenError, match="rounding noise"):
        reportgen.load(runs := table(max_violation=[0, 1e-15]))
    assert statuses(runs, violation="max_violation") == "ok infeasible"


def test_a_run_may_leave_only_an_error_or_only_its_folder(tmp_path):
    files = {
        "seed1/result.json": '{"cost": 3}',
        "seed2/result.json": '{"message": "boom"}',
        "seed3/stdout.log": "started",
    }
    for name, text in files.items():
        (tmp_path / "de" / name).parent.mkdir(parents=True)
        (tmp_path / "de" / name).write_text(text)
    for options in {}, {"pattern": "{algorithm}/seed{run}/result.json"}:
        assert statuses(tmp_path, **options) == "ok no_result no_result"
        assert statuses(tmp_path, exclude="seed2/result.json", **options) == "ok no_result"


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("algorithm,seed,cost\nA,1,5\nA,,\nA,,\nA remark,,\n", {}),
        ('cost\n5\n""\n""\n', {}),
        ("seed,A\n1,5\n2,-\n3,-\n", {"wide": "algorithms", "minimize": True}),
    ],
)
def test_other_ways_to_write_that_a_run_has_no_result(text, options, tmp_path):
    (tmp_path / "A.csv").write_text(text)
    assert statuses(tmp_path / "A.csv", **options).split().count("no_result") == 2


def test_an_empty_file_leaves_each_other_run_its_own_costs(tmp_path):
    for run, peak in enumerate([10, None, 30, 40], 1):
        (tmp_path / f"de_{run}.csv").write_text(f"evals,cost,peak_mb\n1,5,1\n2,4,2\n3,3,{peak}\n" if peak else "")
    costs = reportgen.load(tmp_path, pattern="{algorithm}_{run}.csv").costs
    np.testing.assert_array_equal(costs["peak_mb"], [10, np.nan, 30, 40])
