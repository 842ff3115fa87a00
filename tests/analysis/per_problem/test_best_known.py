import numpy as np
import pandas as pd
import pytest

import reportgen
from reportgen.analysis.per_problem.best_known import gaps_of
from reportgen.analysis.runs import runs_table
from reportgen.model.known import Beating
from tests.commands import run, table
from tests.studies import analyzed, episodes, finals, learning, simulated


def study(values, known, heading="bks", value="cost"):
    runs = finals(values, value)
    return runs.assign(**{heading: runs["problem"].map(known).astype(float)})


def gaps(runs, **options):
    records = reportgen.load(runs, **options)
    return gaps_of(records, runs_table(records, records.settings), records.settings)


def cell(gaps, problem, algorithm):
    return gaps.table.set_index(["problem", "algorithm"]).loc[problem, algorithm]


@pytest.mark.parametrize(("sign", "value"), [(1, "cost"), (-1, "profit")])
@pytest.mark.parametrize("known", [200, -200])
def test_a_positive_gap_is_worse_in_either_direction_and_for_either_sign(sign, value, known):
    values = {("p", "A"): known + sign * np.array([0, 2, 10]), ("p", "B"): known + sign * np.array([-4, 4, 6])}
    found = gaps(study(values, {"p": known}, value=value).assign(n=50, time_to_best=[1, 2, 6] * 2))
    columns = ["size", "best", "mean", "worst", "best_gap", "mean_gap", "hits", "time_to_best", "is_new_best"]
    assert cell(found, "p", "A")[columns].tolist() == [
        50,
        known,
        known + 4 * sign,
        known + 10 * sign,
        0,
        2,
        1,
        3,
        False,
    ]
    assert cell(found, "p", "B")[["best_gap", "mean_gap", "hits", "is_new_best"]].tolist() == [-2, 1, 1, True]
    assert [(each.algorithms, each.known, each.value) for each in found.beaten] == [(("B",), known, known - 4 * sign)]


def test_averages_cover_the_same_problems_for_every_algorithm():
    values = {(problem, name): [110, 130] for problem in ("both", "zero", "unknown") for name in "AB"}
    found = gaps(study(values | {("only", "A"): [500, 600]}, {"both": 100, "zero": 0, "only": 100}))
    assert set(found.table["problem"]) == {"both", "zero", "only"}
    assert np.isnan(cell(found, "zero", "A")["mean_gap"])
    assert found.averaged == ("both",)
    assert found.averages["mean_gap"].to_dict() == {"A": 20, "B": 20}


@pytest.mark.parametrize(
    ("known", "best", "is_new"),
    [
        (524.61, 524.6061, False),
        (524.61, 524.6041, True),
        (7151, 7150.6, False),
        (7151, 7150, True),
        (7151.3, 7151, False),  # The log holds whole numbers.
        (12, 11, True),
        (0, -1e-12, False),
        (10**12 + 1, 10**12, True),
    ],
)
def test_rounding_sets_no_record(known, best, is_new):
    found = gaps(study({("p", "A"): best + np.array([0, 3, 7, 11, 12, 19, 26])}, {"p": known}))
    assert cell(found, "p", "A")[["hits", "is_new_best"]].tolist() == [1, is_new]
    assert len(found.beaten) == is_new


@pytest.mark.parametrize(("known", "values"), [(300, [300, 300.004, 300.4]), (524.61, [524.61, 524.614, 524.62])])
def test_a_hit_is_right_to_two_decimals_or_to_the_target(tmp_path, known, values):
    assert cell(gaps(study({("p", "A"): values}, {"p": known})), "p", "A")["hits"] == 2
    (path := tmp_path / "known.csv").write_text(f"problem,optimum\np,{known}\n")
    assert cell(gaps(finals({("p", "A"): values}), optima=path, target=1e-8), "p", "A")["hits"] == 1


def test_one_lucky_episode_is_no_result():
    runs = simulated(
        {"A": learning(episodes(10), lambda steps: 0 * steps + 90, noise=15)}, 8, effort="steps", value="return"
    )
    assert runs.groupby("run", observed=True)["return"].last().max() > 101
    results = analyzed(runs.assign(bks=100))
    [problem], [row] = results.analysis.problems, results.tables["best_known"].itertuples()
    assert row.mean == pytest.approx(problem.summary["mean"][0, problem.samples.shown])
    assert (row.hits, row.is_new_best) == (0, False)


@pytest.mark.parametrize("lost", [{"status": ["ok", "ok", "crashed"]}, {"violation": [0, 0, 0.5]}])
def test_a_failed_or_infeasible_run_sets_no_record_and_helps_no_mean(lost):
    found = gaps(study({("p", "A"): [101, 105, 90]}, {"p": 100}).assign(**lost))
    assert cell(found, "p", "A")[["runs", "best", "mean", "hits"]].tolist() == [3, 101, np.inf, 0]
    assert not found.beaten


def test_runs_without_a_result_follow_the_option():
    runs = study({("p", "A"): [101, 105, 90]}, {"p": 100}).assign(cost=["101", "105", ""])
    assert cell(gaps(runs), "p", "A")[["runs", "mean"]].tolist() == [2, 103]
    assert cell(gaps(runs, missing="worst"), "p", "A")[["runs", "mean"]].tolist() == [3, np.inf]


def test_a_beaten_optimum_or_a_wrong_direction_is_no_record():
    values = {("p", "A"): [99, 104, 108, 109], ("p", "B"): [100, 103, 107, 111], ("p", "C"): [102, 105, 106, 112]}
    for found, meaning in (
        (gaps(study(values, {"p": 100}, "optimum")), Beating.OPTIMUM),
        (gaps(study(values, {"p": 100}), maximize=True), Beating.TOO_COMMON),
    ):
        assert [each.meaning for each in found.beaten] == [meaning]
        assert not found.table["is_new_best"].any()


def test_traces_are_timed_by_their_last_improvement_within_the_budget():
    rows = [(1, 1, 130), (1, 4, 110), (1, 30, 95), (1, 40, 95), (2, 2, 120), (2, 8, 100), (2, 40, 100)]
    runs = pd.DataFrame(rows, columns=["run", "evaluations", "cost"]).assign(algorithm="A", problem="p", bks=100)
    columns = ["best", "hits", "time_to_best", "is_new_best"]
    assert cell(gaps(runs), "p", "A")[columns].tolist() == [95, 2, 19, True]
    assert cell(gaps(runs, budget=10), "p", "A")[columns].tolist() == [100, 1, 6, False]
    assert cell(gaps(runs, budget=1.5), "p", "A")[["best", "mean"]].tolist() == [130, np.inf]


@pytest.mark.parametrize("heading", ["bks", "optimum"])
def test_runs_that_beat_the_value_do_not_tie_with_those_that_reach_it(tmp_path, heading):
    (tmp_path / "known.csv").write_text(f"problem,{heading}\np,100\n")
    runs = finals({("p", "A"): 99 - np.arange(10), ("p", "B"): [100] * 9 + [101]})
    tests = analyzed(runs, optima=tmp_path / "known.csv").tables["tests"]
    assert tests[["prob_a_better", "verdict"]].to_numpy().tolist() == [[1, "a"]]


def test_page_one_names_the_new_value_and_the_report_verifies(tmp_path):
    values = {("p", "A"): [7126, 7300], ("p", "B"): [7140, 7400], ("q", "A"): [51, 55], ("q", "B"): [50, 58]}
    results = analyzed(study(values, {"p": 7151, "q": 50}))
    [finding] = [text for text in results.findings if "7,151" in text]
    assert all(word in finding.replace(",", " ").split() for word in ("A", "p")) and "7,126" in finding
    reportgen.build(study(values, {"p": 7151, "q": 50}), tmp_path / "out", format="html")
    assert table(tmp_path / "out", "best_known")["is_new_best"].tolist() == ["true", "false", "false", "false"]
    average = np.mean([100 * (7213 / 7151 - 1), 6])
    rows = (tmp_path / "out" / "report.html").read_text().splitlines()
    assert f"{average:.2f}" in next(row for row in rows if ">Average<" in row)
    run("verify", tmp_path / "out")
