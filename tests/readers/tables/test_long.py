"""Roles, runs and repeats in long tables."""

import numpy as np
import pandas as pd
import pytest

from reportgen.errors import ReportgenError
from reportgen.model.problem import Problem
from reportgen.model.records import Variant
from reportgen.readers.base import Outcome, Request
from reportgen.readers.tables import read_frame
from reportgen.readers.tables.table import NotRuns
from reportgen.settings import Settings


def csv(header, rows):
    return header + "\n" + "".join(",".join(map(str, row)) + "\n" for row in rows)


def run_count(log):
    return len(log.rows[["algorithm", "problem", "run"]].drop_duplicates())


@pytest.mark.parametrize(
    ("columns", "effort", "name"),
    [
        ("iteration,Time (s),FEs", 3, "evaluations"),
        ("iteration,Time (s),x", 2, "seconds"),
        ("generation,y1,runtime_ms", 3, "milliseconds"),
        ("epoch,y1,x", 1, "epochs"),
    ],
)
def test_the_preferred_effort(read, columns, effort, name):
    log = read(f"solver,seed,{columns},cost\nA,1,1,2,3,9\n")
    assert (log.rows["effort"][0], log.effort) == (effort, name)


def test_options_name_the_columns(read):
    text = "wer,n,r,lauf,zeit,kosten,gut\nA,10,0.5,1,3,7,ja\n"
    options = {"algorithm": "WER", "problem": "n,r", "run": "lauf", "effort": "zeit", "value": "kosten"}
    assert read.rows(text, **options, solved="gut") == [("A", "n=10, r=0.5", "1", 3, 7, True)]
    assert "Did you mean 'kosten'" in read.error(text, **options | {"value": "kostn"}).remedy


def test_rival_values_are_not_chosen_from(read):
    assert "--value" in read.error("algorithm,run,loss,accuracy\nA,1,2,3\n").remedy
    assert read("algorithm,run,fitness,best_fitness\nA,1,2,3\n").value == "best_fitness"
    assert "2 columns" in read.error("algorithm,run,cost,cost\nA,1,2,3\n", value="cost").problem


def test_timings_alone_are_the_value(read):
    design = read.load("solver,run,seconds\nA,1,2.5\n").design
    assert (design.metric.name, design.effort_name, design.metric.maximize) == ("seconds", "", False)
    for other in ("makespan2\nA,1,2.5,7", "fertig\nA,1,2.5,no"):
        assert "--value" in read.error(f"solver,run,seconds,{other}\n").remedy


def test_metrics(read):
    text = csv(
        "Algorithm,Instance,MetricName,ExecutionId,MetricValue", [("A", "f", "HV", 0, 1), ("A", "f", "EP", 0, 2)]
    )
    assert [each.label for each in read.load(text).metrics] == ["HV", "EP"]
    for metric, maximize, value in (("HV", True, 1), ("EP", False, 2)):
        log = read(text, where=f"metricname={metric}")
        assert (log.format, log.value, *log.rows["value"]) == ("SAES table", metric, value)
        assert read.load(text, where=f"metricname={metric}").metric.maximize == maximize
    assert "'EP', 'HV'" in read.error(text, where="MetricName=IGD").remedy


def test_where_keeps_line_numbers_and_matches_numbers(read):
    text = "algorithm,n,run,cost\nA,5,1,bad\nA,10.0,1,2\nA,10.0,2,worse\n"
    assert read.error(text, where="n=10").line == 4


def test_dimension_group_budget_and_parameter(read):
    log = read("algorithm,F,function,dim,family,run,budget,loss\nDE,0.5,f1,10,easy,1,200,3\n", parameter="F")
    assert log.variants == (Variant("DE (F=0.5)", "DE", "0.5"),)
    assert log.problems == (Problem("f1 10D, budget 200", function="f1, budget 200", dimension=10, group="easy"),)
    traces = "algorithm,run,budget,evals,loss\nA,1,9,1,3\nA,1,9,5,2\nB,1,7,1,3\n"
    assert set(read(traces).rows["problem"]) == {""}


def test_time_to_best(read):
    assert read.rows("algorithm,run,cost,seconds,time_to_best\nA,1,5,60,12\n") == [("A", "", "1", 60, 5, 12)]
    assert "best_at" not in read("algorithm,run,cost,evaluations,time_to_best\nA,1,5,60,12\n").rows


def test_an_empty_cell_is_no_result_but_nan_is_a_failure(read):
    records = read.load("algorithm,run,cost\nA,1,\nA,2,nan\nA,3,Inf\nA,4,NA\nA,5,1\n")
    assert records.runs["status"].tolist() == ["no_result", "failed", "failed", "no_result", "ok"]


def test_found_or_not_needs_no_value(read):
    log = read("algorithm,run,solved,seconds,cost\nA,1,TRUE,2,7\nA,2,no,9,\nA,3,1,4,7\n")
    assert log.rows["solved"].tolist() == [True, False, True]
    assert read.error("algorithm,run,solved,seconds\nA,1,yes,2\nA,2,maybe,9\n").line == 3
    assert read.load("algorithm,solved,seconds\nA,no,\n", budget=60).effort.tolist() == [60]


def test_a_new_run_starts_where_effort_falls(read):
    text = csv("algorithm,step,reward", [(name, step, 1) for _ in range(3) for step in (0, 5) for name in "AB"])
    log = read(text)
    assert log.rows["run"].tolist() == list("111122223333") and not log.named_runs


@pytest.mark.parametrize("effort", ["seconds", "evaluations"])
@pytest.mark.parametrize("order", ["as run", "by effort", "by cost"])
def test_whole_runs_are_never_traces(effort, order):
    rng, read_as_runs = np.random.default_rng(1), 0
    for _ in range(60):
        count = rng.integers(5, 30)
        spent = np.exp(rng.normal(5, rng.choice([0.05, 0.5, 2]), 2 * count)).round(rng.choice([0, 2])) + 1
        frame = pd.DataFrame({"algorithm": ["A", "B"] * count, "cost": rng.random(2 * count), effort: spent})
        frame = frame if order == "as run" else frame.sort_values(effort if order == "by effort" else "cost")
        try:
            (log,) = read_frame(frame, Request(Settings()))
        except ReportgenError as error:
            assert "--rows runs" in error.remedy
            (log,) = read_frame(frame, Request(Settings(rows="runs")))
        else:
            read_as_runs += 1
        assert run_count(log) == 2 * count
    assert read_as_runs > 50 or order == "by effort"


@pytest.mark.parametrize("effort", ["seconds", "evaluations"])
def test_improvement_logs_are_traces(effort):
    rng = np.random.default_rng(2)
    for _ in range(30):
        rows = []
        for algorithm in "AAAAABBBBB":
            best = np.minimum.accumulate(rng.random(1000))
            at = np.flatnonzero(np.diff(best, prepend=2))
            rows += [(algorithm, spent, best[min(spent, 1000) - 1]) for spent in [*(at + 1), 1001]]
        (log,) = read_frame(pd.DataFrame(rows, columns=["algorithm", effort, "cost"]), Request(Settings()))
        assert run_count(log) == 10


def test_one_runs_progress_is_not_many_runs(read):
    text = csv("cost", [[20 - step] for step in range(12)])
    assert "--rows efforts" in read.error(text).remedy
    assert read(text, rows="efforts").rows["effort"].tolist() == list(range(1, 13))


@pytest.mark.parametrize(
    ("header", "rows"),
    [
        ("run,cost", lambda rate, run: [(run, rate + run)]),
        ("cost", lambda rate, run: [((rate * 7 + run * 5) % 11,)]),
        ("run,evals,cost", lambda rate, run: [(run, evals, rate / evals) for evals in (1, 2, 3)]),
        ("run,time,cost", lambda rate, run: [(run, step + rate / 9, 1 / step) for step in (1, 2, 3)]),
        ("run,time,cost", lambda rate, run: [(run, 10 + (rate * 5 + run * 3) % 7, rate)]),
    ],
)
def test_an_unused_column_that_tells_runs_apart_is_named(read, header, rows):
    table = [("A", rate, *row) for rate in (1, 2) for run in range(4) for row in rows(rate, run)]
    text = csv(f"algorithm,rate,{header}", table)
    with pytest.raises(ReportgenError) as caught:
        read.load(text)
    assert "rate" in caught.value.candidates
    assert run_count(read(text, parameter="rate")) == 8


def test_repeated_timestamps_and_measured_columns_are_harmless(read):
    rows = [("A", run, step // 2, step, 99 - step - run, 0.9**step) for run in (1, 2) for step in range(9)]
    text = csv("algorithm,run,seconds,iteration,cost,temperature", rows)
    assert len(read(text).rows) == len(read(csv(text.split()[0], rows[::-1])).rows) == 18


def test_one_id_for_two_runs_is_refused(read):
    assert read.error("algorithm,run,cost\nA,1,2\nA,2,2\nA,1,3\n").line == 4
    assert "starts again" in read.error("algorithm,run,evals,cost\nA,1,1,5\nA,1,2,4\nA,1,1,7\nA,1,2,6\n").problem


def test_a_short_second_run_under_one_id_is_not_merged_into_the_first(read):
    rows = [("A", 1, step, step) for step in range(20)] + [("A", 1, step, step + 0.5) for step in range(3)]
    error = read.error(text := csv("algorithm,seed,step,reward", rows))
    assert read.load(text, **error.suggestions[0]).runs["records"].tolist() == [20, 3]


def test_a_doubled_table_without_run_ids_counts_once(read):
    text = csv("algorithm,cost", zip("AAABBB", [3, 1, 2, 6, 4, 5], strict=True))
    log = read(text * 2)
    assert (len(log.rows), log.notes[0].kind) == (6, "repeated_rows")
    assert len(read(csv("algorithm,solved", [("A", 0), ("A", 1)] * 4)).rows) == 8


def test_fuzzbench(read):
    header = "experiment_filestore,fuzzer,benchmark,trial_id,time,edges_covered,crash_key"
    log = read(csv(header, [("/secret", "afl", "png", 7, time, 5, key) for time, key in ((0, ""), (9, "a"), (9, "b"))]))
    assert (log.format, log.effort, log.maximize, len(log.rows)) == ("FuzzBench table", "seconds", True, 2)
    assert "secret" not in repr(log)


def test_optuna_counts_every_trial_but_only_complete_values(read):
    states = [(0, "", "FAIL"), (1, 5, "COMPLETE"), (2, 0.1, "PRUNED"), (3, 4, "COMPLETE"), (4, 0.2, "PRUNED")]
    records = read.load(csv("number,value,state", states), "tpe.csv", minimize=True)
    assert (records.effort.tolist(), records.value.tolist()) == ([1, 2, 4, 5], [np.inf, 5, 4, 4])
    error = read.error("number,values_0,values_1,state\n0,1,2,COMPLETE\n")
    assert {"value": "values_0"} in error.suggestions and not error.supported


def test_benchopt(read):
    header = "solver_name,data_name,objective_name,idx_rep,stop_val,time,objective_value"
    rows = read.rows(csv(header, [("cd", "leuk", "Lasso", 0, 1, 0.2, 9), ("cd", "leuk", "Lasso", 0, 2, 0.1, 8)]))
    assert rows == [("cd", "leuk, Lasso", "0", 0.2, 9), ("cd", "leuk, Lasso", "0", 0.1, 8)]


def test_a_nevergrad_row_is_a_run(read):
    rows = [
        (name, size, "sphere", noise, 99, -1, 0.5, 1) for name, size in (("DE", 30), ("ES", 5)) for noise in (0, 0, 1)
    ]
    log = read(csv("optimizer_name,popsize,name,noise,budget,seed,elapsed_time,loss", rows))
    assert set(log.rows["problem"]) == {"sphere, noise=0, budget 99", "sphere, noise=1, budget 99"}
    assert run_count(log) == 6 and "effort" not in log.rows


def test_stable_baselines_progress(read):
    log = read("time/fps,rollout/ep_rew_mean,time/total_timesteps\n9,,10\n9,1.5,20\n", "logs/ppo/seed_3/progress.csv")
    assert log.rows.dropna().to_numpy().tolist() == [["ppo", "", "3", 20, 1.5, Outcome.OK]]
    assert (log.maximize, log.track, log.effort) == (True, "current", "steps")


TRACE = "evaluations,cost\n1,9\n5,2\n"


@pytest.mark.parametrize(
    ("name", "names"),
    [
        ("de.csv.gz", ("de", "", "1")),
        ("study/de_results.csv", ("de", "", "1")),
        ("study/ga_final.csv", ("ga_final", "", "1")),
        ("study/de/run7.csv", ("de", "", "7")),
        ("de/7.txt", ("de", "", "7")),
    ],
)
def test_names_from_a_clear_path(read, name, names):
    assert read.rows(TRACE, name)[0][:3] == names


@pytest.mark.parametrize(
    ("name", "pattern"),
    [
        ("study/de/sphere/run1.csv", "{algorithm}/{problem}/run{run}.csv"),
        ("study/f1/de/2.csv", "{problem}/{algorithm}/{run}.csv"),
        ("study/de/10/run1.csv", "{algorithm}/{problem}/run{run}.csv"),
        ("study/de_f1_seed3.csv", "{algorithm}_{problem}_seed{run}.csv"),
        ("study/de_3.csv", "{algorithm}_{run}.csv"),
        ("de/f1.csv", "{algorithm}/{problem}.csv"),
    ],
)
def test_a_doubtful_path_suggests_a_pattern(read, name, pattern):
    error = read.error(TRACE, name)
    assert f"--pattern '{pattern}'" in error.remedy and not isinstance(error, NotRuns)


def test_files_of_different_problems_are_not_pooled(read):
    assert set(read("algorithm,cost\nA,1\nB,2\n", "study/berlin.csv").rows["problem"]) == {"berlin"}
    assert "{problem}" in read.error(TRACE, "de/berlin.csv", {"algorithm": "DE"}).remedy
    assert set(read("algorithm,cost\nDE,1\n", "study/de.csv").rows["problem"]) == {""}


def test_given_names_replace_one_name_but_merge_none(read):
    fields = {"algorithm": "new", "problem": "p", "dimension": "5"}
    assert read.rows("algorithm,problem,cost\nA,f,1\n", fields=fields) == [("new", "p 5D", "1", 1)]
    rows = read.rows("algorithm,problem,cost\nA,f,1\nB,g,2\n", fields=fields)
    assert [row[:2] for row in rows] == [("A", "p, f 5D"), ("B", "p, g 5D")]


def test_columns_for_a_file_without_a_header(read):
    assert read.rows("1\t9\n", "de.txt", columns="evaluations,cost") == [("de", "", "1", 1, 9)]
    assert read.rows("1,5\n0,25\n", "de.txt", columns="cost") == [("de", "", "1", 1.5), ("de", "", "2", 0.25)]
    assert len(read("A,yes\nA,no\n", columns="algorithm,solved").rows) == 2
    assert "--columns" in read.error("1\t9\n").remedy
    assert not isinstance(read.error("1\t9\t3\n", columns="evaluations,cost"), NotRuns)


def test_an_effort_that_does_not_add_up_gives_way(read):
    rows = [("A", 1, step, 50, 2 + step % 3, 9 - step) for step in range(8)]
    assert read(csv("algorithm,run,gen,nevals,time,cost", rows)).effort == "generations"
    assert read("algorithm,run,iteration,T,cost\nA,1,1,100,5\n").effort == "iterations"


def test_a_parameter_called_f_is_not_the_value(read):
    assert "'F'" in read.error("algorithm,F,run,cost\nDE,0.5,1,3\nDE,0.9,1,4\n").problem


def test_a_file_called_run_can_hold_whole_runs(read):
    assert run_count(read("cost,seconds\n5,61\n7,60\n6,63\n4,62\n", "study/de/run1.csv")) == 4
