"""Small files, as people really have them, on which a careless reading names the wrong winner."""

import re
import shlex

import pandas as pd
import pytest

import reportgen
from reportgen.errors import ReportgenError
from tests.commands import run
from tests.support import DATA, EXAMPLES

FAULTS = DATA / "faults"
BY_RUN = "{algorithm}/{run}.csv"
PROGRESS = "{algorithm}/{run}/progress.csv"
ROWS_OF_RUNS = {"wide": "runs", "rows": "problems", "minimize": True}


def load(name, **options):
    return reportgen.load(FAULTS / name, **options)


def results_of(name, **options):
    return reportgen.analyze(load(name, **options), jobs=1)


def winners(results):
    return {*results.tables["claims"]["winner"], *results.tables["overall"]["winner"]}


def statuses(results):
    return results.tables["runs"].value_counts(["algorithm", "status"]).to_dict()


def question(name, **options):
    with pytest.raises(ReportgenError) as caught:
        load(name, **options)
    return caught.value


@pytest.mark.parametrize(
    ("name", "options", "winner"),
    [
        ("runs/quick-failures.csv", {}, "steady"),
        ("columns/status.csv", {"value": "time"}, "steady"),
        ("columns/status.csv", {}, "steady"),
        ("columns/status.csv", {"solved": "status"}, "steady"),
        ("runs/quick-failures.csv", {"value": "time"}, "steady"),
        ("columns/exit-code.csv", {"value": "runtime"}, "A"),
        ("columns/feasible.csv", {}, "A"),
        ("columns/optuna-constrained", {"pattern": BY_RUN, "minimize": True}, "stays_feasible"),
        ("columns/train-or-eval", {"pattern": PROGRESS}, "dqn"),
        ("direction/benchopt-rising.csv", {"maximize": True}, "good"),
        ("direction/ioh-cec2013", {"minimize": True}, "good"),
        ("direction/noisy-accuracy.csv", {"track": "current"}, "A"),
        ("cells/minus-inf.csv", {"value": "log10_error"}, "B"),
        ("cells/long-integers.csv", {}, "A"),
        ("cells/quoted-hash.csv", {}, "A"),
        ("cells/hours.csv", {}, "A"),
        ("cells/tours.csv", {}, "tabu"),
        ("formats/afl", {}, "custom"),
    ],
)
def test_the_right_one_wins(name, options, winner):
    assert winners(results_of(name, **options)) == {winner}


@pytest.mark.parametrize(
    ("name", "options", "named"),
    [
        ("columns/unknown-name.csv", {}, ["learner_id", "--algorithm", "forest"]),
        ("columns/settings.csv", {}, ["settings", "--parameter", "loose"]),
        ("columns/summary.csv", {}, ["best_error", "mean_error", "--value"]),
        ("columns/cost-and-time", ROWS_OF_RUNS, ["--ignore 't*'"]),
        ("direction/benchopt-rising.csv", {}, ["traces rise", "--maximize"]),
        ("direction/ioh-cec2013", {}, ["traces fall", "--minimize"]),
        ("direction/mixed.csv", {"maximize": True}, ["--directions sort=min"]),
        ("direction/mixed.csv", {"maximize": True, "directions": "parse=max"}, ["--directions sort=min"]),
        ("direction/noisy-accuracy.csv", {}, ["--track current"]),
        ("cells/thousands-dot.csv", {}, ["line 10", "thousands"]),
        ("cells/percent.csv", {}, ["'%'"]),
        ("cells/timestamps.csv", {}, ["elapsed time", "--effort"]),
    ],
)
def test_what_is_open_is_asked(name, options, named):
    message = str(question(name, **options))
    assert [part for part in named if part not in message] == []


@pytest.mark.parametrize("mark", ["", "-", "N/A", "#DIV/0!", None])
def test_runs_without_a_value_win_nothing_and_are_counted_on_page_one(mark, tmp_path):
    table = pd.read_csv(FAULTS / "runs/empty-cells.csv")
    if mark is not None:
        table.to_csv(table := tmp_path / "runs.csv", index=False, na_rep=mark)
    results = reportgen.build(table, tmp_path / "report", format="md", jobs=1)
    assert "B" not in winners(results)
    assert statuses(results) == {("A", "ok"): 20, ("B", "no_result"): 15, ("B", "ok"): 5}
    for text in " ".join(results.findings), (tmp_path / "report/report.md").read_text("utf-8"):
        assert re.search(r"15 runs of B have no result", text)


def test_missing_says_what_a_run_without_a_value_counts_as():
    assert winners(results_of("runs/empty-cells.csv", missing="drop")) == {"B"}
    assert winners(results_of("runs/empty-cells.csv", missing="worst")) == {"A"}


def test_an_error_cell_of_a_workbook_is_a_run_without_a_result():
    assert statuses(results_of("runs/error-cell.xlsx"))["A", "no_result"] == 1


def test_runs_that_left_only_a_header_or_only_failed_trials_are_runs():
    results = results_of("runs/header-only")
    assert statuses(results) == {("A", "ok"): 15, ("B", "no_result"): 10, ("B", "ok"): 5}
    assert "B" not in winners(results)
    results = results_of("runs/optuna-all-failed", pattern=BY_RUN, minimize=True)
    files = [pd.read_csv(path) for path in (FAULTS / "runs/optuna-all-failed/b").iterdir()]
    assert statuses(results)["b", "failed"] == sum((file["state"] == "FAIL").all() for file in files) > 0
    assert len(results.tables["runs"]) == 16


def test_a_quick_failure_is_unsolved_at_the_cutoff():
    runs = results_of("runs/quick-failures.csv").tables["runs"]
    assert runs.groupby("algorithm")["solved"].sum().to_dict() == {"crashy": 1, "steady": 12}
    assert set(runs.loc[~runs["solved"], "effort"]) == {900.4}
    runs = results_of("columns/status.csv", value="time").tables["runs"]
    assert runs.loc[~runs["solved"], "value"].tolist() == [900.4] * 11


@pytest.mark.parametrize("options", [{"pattern": BY_RUN}, {}])
def test_the_later_record_of_a_resumed_run_stands(options):
    results = results_of("runs/resumed", maximize=True, **options)
    records = results.analysis.records.to_frame().query("algorithm == 'resumed' and run == '0' and effort == 11000")
    assert (records["value"].tolist(), len(results.tables["runs"]), winners(results)) == ([110.062], 16, set())


def test_interleaved_seeds_are_runs_of_their_own():
    records = load("formats/dopamine-interleaved.json")
    assert records.runs["algorithm"].value_counts().tolist() == [5, 5]
    assert records.to_frame().query("algorithm == 'DQN' and effort == 0")["value"].tolist()[:3] == [4.51, 4.36, 1.63]


def test_the_environments_of_a_ray_grid_are_problems():
    assert [problem.name for problem in load("runs/ray-grid", pattern=PROGRESS).problems] == [
        "Acrobot-v1",
        "CartPole-v1",
    ]


def test_a_name_may_begin_like_a_comment_and_a_total_is_no_algorithm():
    assert load("runs/hash-names.csv").runs["algorithm"].value_counts().to_dict() == {"# 1": 8, "# 2": 8, "C": 8}
    assert load("runs/total-row.xlsx").algorithms == ("A", "B")


@pytest.mark.parametrize("name", ["constrained.csv", "constrained-dashes.csv"])
def test_only_feasible_records_give_values(name):
    logged = pd.read_csv(DATA / "studies/constrained.csv", dtype={"seed": str})
    best = logged[logged["cv_min"] <= 0].groupby(["algorithm", "problem", "seed"])["f_min"].min()
    runs = results_of(f"../studies/{name}", minimize=True).tables["runs"].set_index(["algorithm", "problem", "run"])
    assert runs.loc[runs["status"] == "ok", "value"].to_dict() == pytest.approx(best.to_dict())
    assert set(runs["status"]) == {"ok", "infeasible"}
    assert runs.query("problem == 'g1'")["value"].min() >= -15


def test_one_family_of_columns_can_be_left_out():
    runs = load("columns/cost-and-time", ignore="t*", **ROWS_OF_RUNS).runs
    assert set(runs.value_counts(["algorithm", "problem"])) == {6}


def test_a_baseline_in_another_unit_is_converted(tmp_path):
    reportgen.build(FAULTS / "columns/unit-ms.csv", tmp_path, format="csv")
    changes = results_of("columns/unit-s.csv", baseline=tmp_path).tables["changes"]
    assert changes["change"].tolist() == ["worse"]
    assert changes["before"].tolist() == pytest.approx([0.925], abs=0.005)


def test_many_runs_on_one_easy_instance_are_no_lead():
    results = results_of("columns/imbalance.csv", run="run,instance")
    assert (winners(results), len(results.tables["runs"])) == (set(), 39)
    assert re.search(r"instance 1 has 30 of the 34 runs of A", " ".join(results.findings))


@pytest.mark.parametrize("options", [{}, {"maximize": True, "directions": "sort=min"}])
def test_problems_may_differ_in_direction(options):
    claims = results_of("direction/mixed.csv", **options).tables["claims"]
    assert claims[["problem", "winner"]].to_numpy().tolist() == [["parse", "new"], ["sort", "new"]]


def test_nevergrad_has_four_problems_and_its_errors_are_failures():
    results = results_of("formats/nevergrad.csv")
    assert (len(results.analysis.problems), statuses(results)["NGOpt", "failed"]) == (4, 12)


def test_the_properties_of_lab_are_solved_or_not():
    runs = results_of("formats/lab-properties").tables["runs"]
    assert (len(runs), runs["problem"].nunique(), runs["solved"].sum()) == (24, 12, 16)


def test_fuzzbench_offers_its_bugs():
    columns = {"fuzzer": "afl", "benchmark": "png", "trial_id": 1, "time": [900, 1800], "edges_covered": [5, 9]}
    table = pd.DataFrame(columns | {"bugs_covered": [0, 1]})
    assert "--value bugs_covered" in {each.name: each.role for each in reportgen.load(table).columns}["bugs_covered"]
    metric = reportgen.load(table, value="bugs_covered").metric
    assert (metric.name, metric.maximize) == ("bugs covered", True)


@pytest.mark.parametrize("name", ["advice/portuguese.csv", "advice/file-per-metric"])
def test_no_command_is_offered_without_evidence(name):
    message = run("inspect", FAULTS / name, status=2).stderr
    assert "questions are open" in message and "Try:" not in message


def test_one_message_is_enough_for_the_second_try():
    error = question("advice/portuguese.csv")
    shown = {name: cells for each in error.questions for name, cells in each.candidates.items()}
    assert (shown["algoritmo"], shown["tamanho"], shown["custo"][0]) == (["SA", "GA"], ["10", "30", "60"], "105.64")
    assert all(option in str(error) for option in ("--value", "--minimize", "--algorithm", "--problem"))
    results = results_of(
        "advice/portuguese.csv", value="custo", minimize=True, algorithm="algoritmo", problem="tamanho"
    )
    assert winners(results) == {"SA"}


def test_files_of_different_metrics_are_not_pooled_by_a_pattern():
    options = {"columns": "episode,steps,value", "maximize": True}
    error = question("advice/file-per-metric", pattern="{algorithm}_{problem}_{run}_*/*.csv", **options)
    assert "different quantities" in error.problem
    assert len(load("advice/file-per-metric", pattern="{algorithm}_{problem}_{run}_*/score.csv", **options).runs) == 12


def test_a_command_with_evidence_is_offered_and_is_right(tmp_path):
    for algorithm in ("de", "pso"):
        for number in (1, 2):
            (path := tmp_path / algorithm / "sphere" / f"run{number}.csv").parent.mkdir(parents=True, exist_ok=True)
            path.write_text(f"evaluations,cost\n1,9\n5,{number}\n")
    (offered,) = re.findall("Try: reportgen (.*)", run("inspect", tmp_path, status=2).stderr)
    assert "4 runs of 2 algorithms on 1 problem" in run(*shlex.split(offered)).stdout


def test_init_writes_the_open_questions_and_their_answers_work(tmp_path):
    run("init", FAULTS / "advice/portuguese.csv", "-o", file := tmp_path / "report.toml")
    text = file.read_text("utf-8")
    assert "105.64" in text and "3. " in text
    file.write_text(re.sub(r"(?<=## For example:\n)(# .*\n)+", lambda lines: lines[0].replace("# ", ""), text), "utf-8")
    records = reportgen.load(config=file)
    assert (records.algorithms, len(records.problems), records.metric.name) == (("GA", "SA"), 3, "custo")


@pytest.mark.parametrize(
    ("option", "cause"),
    [
        ("--exclude nothing", "--exclude 'nothing'"),
        ("--ignore nothing", "--ignore"),
        ("--ok nothing", "--ok"),
        ("--directions nothing=max", "--directions"),
        ("--where algorithm=A,Bb", "Did you mean 'B'"),
        ("--where algorithm!=Z", "'Z'"),
        ("--where dimension>=3", "dimension"),
        ("--where colour=red", "colour"),
        ("--where run>first", "comparison with a number"),
    ],
)
def test_an_option_that_matches_nothing_is_an_error(option, cause):
    assert cause in run("inspect", EXAMPLES / "classic/abc.csv", *option.split(), status=2).stderr
