"""Logs as other tools and habits leave them: each is read rightly, or refused with a remedy that works."""

import json
import shutil

import numpy as np
import pandas as pd
import pytest

import reportgen
from reportgen.errors import ReportgenError

STEPS = [100, 200, 300, 400, 500, 600, 700, 800]
FALLING = [9.5, 7.5, 6.5, 4.5, 3.5, 2.5, 1.5, 0.5]
NOISY = [1.5, 3.5, 2.5, 6.5, 4.5, 7.5, 9.5, 8.5]
CLOCK = [1.7e9 + step for step in range(8)]
RUNS = "algorithm,run,cost\nde,1,1.5\nde,2,2.5\npso,1,3.5\npso,2,4.5\n"


def table(columns, **options):
    return pd.DataFrame(columns).to_csv(**{"index": False} | options)


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return folder


def advised(folder, **options):
    """The records, after answering each open question with its first suggestion."""
    try:
        return reportgen.load(folder, **options)
    except ReportgenError as error:
        answers = {name: value for question in error.questions for name, value in question.suggestions[0].items()}
    return reportgen.load(folder, **options | answers)


def cells(records):
    return [tuple(row) for row in records.runs[["algorithm", "problem", "run"]].to_numpy()]


@pytest.mark.parametrize(
    "columns",
    [
        {"episode_reward_max": FALLING, "episode_reward_mean": NOISY, "timesteps_total": STEPS, "timestamp": CLOCK},
        {"env_runners/episode_return_mean": NOISY, "num_env_steps_sampled_lifetime": STEPS},
        {"Epoch": range(8), "AverageEpRet": NOISY, "TotalEnvInteracts": STEPS, "Time": range(8)},
        {"eprewmean": NOISY, "fps": 3, "misc/total_timesteps": STEPS},
        {"global_step": STEPS, "charts/episodic_return": NOISY, "charts/episodic_length": FALLING},
        {"_step": STEPS, "_runtime": range(8), "_timestamp": CLOCK, "eval/return": NOISY},
        {"wall_time": CLOCK, "step": STEPS, "tag": "return", "value": NOISY},
    ],
)
def test_learning_curves_are_maximised_over_steps(tmp_path, columns):
    records = reportgen.load(write(tmp_path, {"ppo.csv": table(columns)}))
    assert (records.effort.tolist(), records.value.tolist(), records.metric.maximize) == (STEPS, NOISY, True)


def test_the_time_of_day_is_never_the_effort(tmp_path):
    write(tmp_path, {"a.csv": table({"Wall time": CLOCK, "Step": STEPS, "Value": FALLING})})
    assert reportgen.load(tmp_path).effort.tolist() == STEPS
    with pytest.raises(ReportgenError, match="since 1970"):
        reportgen.load(pd.DataFrame({"run": 1, "time": CLOCK, "cost": FALLING}))


@pytest.mark.parametrize(
    "columns",
    [
        {"n_gen": range(8), "n_eval": STEPS, "f_avg": NOISY, "f_min": FALLING},
        {"gen": STEPS, "nevals": [50, 31, 28, 35, 30, 33, 29, 36], "avg": NOISY, "std": 1, "min": FALLING, "max": 10},
        {"Number of evaluations": STEPS, "fitness": NOISY, "current_best": FALLING},
        {"elapsed": pd.to_timedelta(STEPS, unit="s"), "cost": FALLING},
    ],
)
def test_optimisers_logs_give_their_best_value(tmp_path, columns):
    records = advised(write(tmp_path, {"de/run1.csv": table(columns)}))
    assert (records.effort.tolist(), records.value.tolist()) == (STEPS, FALLING)


@pytest.mark.parametrize("name", ["data_name", "dataset_name"])
def test_both_generations_of_benchopt(name):
    columns = {"solver_name": "cd", name: "leukemia", "objective_name": "Lasso", "idx_rep": 0, "stop_val": range(8)}
    records = reportgen.load(pd.DataFrame(columns | {"time": STEPS, "objective_value": FALLING}))
    assert (cells(records), records.design.effort_name) == ([("cd", "leukemia, Lasso", "0")], "seconds")


@pytest.mark.parametrize(("width", "index"), [(1, False), (3, False), (3, True)])
def test_the_numbers_that_pandas_gives_columns_are_no_results(tmp_path, width, index):
    write(tmp_path, {"de.csv": table(np.add.outer(FALLING, range(width)), index=index)})
    records = reportgen.load(tmp_path, wide="runs", rows="efforts", minimize=True)
    assert records.value.tolist() == [value + run for run in range(width) for value in FALLING]


def test_one_column_beside_its_index(tmp_path):
    records = advised(write(tmp_path, {"de/run1.csv": table({"best_fitness": FALLING}, index=True)}))
    assert (records.metric.name, records.value.tolist()) == ("best_fitness", FALLING)


@pytest.mark.parametrize("leading", [{"X": range(1, 9)}, {"No.": STEPS}, {"instance": STEPS, "n": STEPS, "BKS": NOISY}])
def test_counters_sizes_and_bounds_are_no_algorithms(leading):
    frame = pd.DataFrame(leading | {"de": FALLING, "pso": NOISY, "nodes": STEPS})
    assert set(reportgen.load(frame, wide="algorithms", minimize=True).algorithms) == {"de", "pso"}


def test_a_chart_export_names_algorithms_seeds_and_metric(tmp_path):
    runs = [(name, seed) for name in ("ppo", "sac") for seed in "12"]
    columns = {f"{name}_seed{seed} - return{twin}": NOISY for name, seed in runs for twin in ("", "__MIN", "__MAX")}
    records = advised(write(tmp_path, {"e.csv": table({"Step": STEPS} | columns)}))
    assert (cells(records), records.metric.maximize) == ([(name, "", seed) for name, seed in runs], True)


@pytest.mark.parametrize(
    ("header", "names"),
    [
        ("DE,DE,PSO,PSO", [("DE", ""), ("PSO", "")]),
        ("DE,DE.1,PSO,PSO.1", [("DE", ""), ("PSO", "")]),
        ("f1_run1,f1_run2,f2_run1,f2_run2", [("a", "f1"), ("a", "f2")]),
    ],
)
def test_columns_of_runs_under_different_names_are_not_pooled(tmp_path, header, names):
    write(tmp_path, {"a.csv": f"{header}\n5,6,7,8\n1,2,3,4\n"})
    assert cells(reportgen.load(tmp_path, wide="runs")) == [(*name, run) for name in names for run in "12"]


def test_a_name_in_two_spellings_is_pointed_out(tmp_path):
    records = reportgen.load(write(tmp_path, {"a.csv": RUNS + "DE,3,2\n"}))
    assert any("'de'" in note.text and "'DE'" in note.text for note in records.notes)


def test_a_row_for_each_run_is_not_read_as_a_column_for_each():
    frame = pd.DataFrame(np.add.outer([0, 5, 2], FALLING))
    with pytest.raises(ReportgenError, match="Transpose"):
        reportgen.load(frame, wide="runs", rows="efforts", minimize=True)


@pytest.mark.parametrize(
    "beside",
    [
        {"summary.csv": "algorithm,cost\nde,2\npso,4\n"},
        {"README.md": "# Results\n\n| algorithm | cost |\n|---|---|\n| de | 2 |\n| pso | 4 |\n"},
        {"args.json": json.dumps({"algo": "de", "seed": 1, "total_timesteps": 9, "hidden": [64, 32]})},
    ],
)
def test_what_lies_beside_the_runs_is_passed_over(tmp_path, beside):
    records = reportgen.load(write(tmp_path, {"runs.csv": RUNS} | beside))
    assert records.value.tolist() == [1.5, 2.5, 3.5, 4.5]
    assert any(note.kind == "passed_over" and next(iter(beside)) in note.text for note in records.notes)


def test_an_algorithm_may_be_named_like_a_summary(tmp_path):
    write(tmp_path, {"runs.csv": RUNS, "k-means.csv": "algorithm,cost\nk-means,2\n"})
    assert "k-means" in reportgen.load(tmp_path).algorithms


def test_a_solution_in_a_runs_json_does_not_multiply_the_run(tmp_path):
    write(tmp_path, {"a.json": json.dumps({"algorithm": "de", "cost": 0.5, "x": FALLING})})
    assert reportgen.load(tmp_path).value.tolist() == [0.5]
    assert reportgen.load(tmp_path, value="x", rows="efforts").value.tolist() == FALLING


def test_an_archive_of_a_folder_reads_like_the_folder(tmp_path):
    trace = table({"evals": STEPS, "cost": FALLING})
    write(tmp_path / "thesis", {"de/run1.csv": trace, "pso/run1.csv": trace})
    archive = shutil.make_archive(tmp_path / "Archive", "zip", tmp_path, "thesis")
    assert cells(reportgen.load(archive)) == [("de", "", "1"), ("pso", "", "1")]


@pytest.mark.parametrize(
    ("path", "cell"),
    [
        ("Ant-v4__ppo__3__1700000000.csv", ("ppo", "Ant-v4", "3")),
        ("ppo/ppo_s3/progress.txt", ("ppo", "", "3")),
        ("ppo/version_3/metrics.csv", ("ppo", "", "3")),
        ("de_f3_10D.csv", ("de", "f3 10D", "1")),
    ],
)
def test_the_offered_pattern_fits_the_habit(tmp_path, path, cell):
    assert cells(advised(write(tmp_path, {path: table({"step": STEPS, "cost": FALLING})}))) == [cell]


@pytest.mark.parametrize(("instances", "problems"), [([1, 2], 1), (["berlin", "kroA"], 2)])
def test_an_instance_column_joins_the_run_or_the_problem(tmp_path, instances, problems):
    columns = {"function": "f", "instance": np.repeat(instances, 4), "run": [1, 2, 3, 4] * 2, "cost": NOISY}
    runs = advised(write(tmp_path, {"de.csv": table(columns)})).runs
    assert (len(runs), runs["problem"].nunique()) == (8, problems)


def test_a_status_beside_times_needs_no_option(tmp_path):
    write(tmp_path, {"a.csv": "solver,run,time,status\na,1,3,optimal\na,2,9,timeout\n"})
    assert reportgen.load(tmp_path).runs["status"].tolist() == ["ok", "failed"]
    assert reportgen.load(tmp_path, solved="status").runs["solved"].tolist() == [1, 0]


def test_a_frame_may_hold_arrays_beside_its_results():
    frame = pd.DataFrame({"run": [1, 2], "cost": [3, 4], "weights": [np.ones((2, 2))] * 2})
    assert reportgen.load(frame).value.tolist() == [3, 4]


def test_folders_that_all_files_lie_in_tell_nothing(tmp_path):
    trace = table({"evals": STEPS, "cost": FALLING})
    write(tmp_path, {f"paper/tuned/{name}/run1.csv": trace for name in ("de", "pso")})
    assert cells(reportgen.load(tmp_path)) == [("de", "", "1"), ("pso", "", "1")]
