"""ASlib, marl-eval and Stable-Baselines3 monitor files."""

import json

import numpy as np
import pytest

from reportgen.errors import ReportgenError
from reportgen.readers.base import Outcome
from tests.readers.reading import copy, edit, notes, outcomes, read, traces
from tests.support import DATA


@pytest.mark.parametrize("given", ["aslib", "aslib/algorithm_runs.arff"])
def test_aslib_runs_that_are_not_ok_end_unsolved_at_the_cutoff(given):
    (log,) = read(DATA / given).logs
    assert log.rows["effort"].tolist() == [2.5, 0.5, 3.5, 60, 60, 60]
    assert log.rows["solved"].tolist() == [True, True, True, False, False, False]
    assert {problem.name: problem.budget for problem in log.problems} == {"easy.cnf": 60, "hard, large.cnf": 60}
    assert (log.effort, "value" in log.rows) == ("PAR10", False)
    assert log.rows["outcome"].tolist()[3:] == [Outcome.FAILED, Outcome.TIMEOUT, Outcome.FAILED]


def test_aslib_without_a_description_undoes_the_penalty():
    reading = read(DATA / "aslib", exclude="description.txt")
    assert reading.logs[0].rows["effort"].max() == 60
    assert notes(reading, "cutoff")


def test_aslib_solution_quality_is_a_final_value():
    (log,) = read(DATA / "aslib", value="satisfied").logs
    np.testing.assert_array_equal(log.rows["value"], [91, 91, 91, np.nan, 410, np.nan])
    assert (log.maximize, "effort" in log.rows) == (True, False)


def test_aslib_damage(tmp_path):
    edit(copy("aslib", tmp_path), "*.arff", "memout\n", "mem")
    reading = read(tmp_path)
    assert (len(reading.logs[0].rows), len(notes(reading, "truncated"))) == (5, 1)
    edit(tmp_path, "*.arff", "3.5", "3.x")
    with pytest.raises(ReportgenError, match="line 14: "):
        read(tmp_path)


def test_marl_eval_averages_the_episodes_of_each_step():
    reading = read(DATA / "marl-eval")
    assert traces(reading)["ippo", "small", "1"] == [(100, 12), (200, 13), (1000, 21)]
    assert (len(traces(reading)), reading.logs[0].track, reading.logs[0].maximize) == (3, "current", True)
    assert traces(read(DATA / "marl-eval", value="win_rate"))["mappo", "small", "0"][-1] == (1000, 1)
    with pytest.raises(ReportgenError, match="Did you mean 'win_rate'"):
        read(DATA / "marl-eval", value="winrate")


@pytest.mark.parametrize("glob", ["monitor", "monitor/ppo", "monitor/ppo/*", "monitor/ppo/*/*"])
def test_the_monitor_files_of_a_folder_merge_by_the_clock(glob):
    assert traces(read(*DATA.glob(glob))) == {
        ("ppo", "CartPole-v1", "1"): [(10, 10), (30, 20), (60, 30), (100, 40)],
        ("ppo", "CartPole-v1", "2"): [(12, 12), (21, 9)],
    }


@pytest.mark.parametrize("layout", ["{}/{}", "{}_seed{}", "CartPole-v1/{}/run_{}/logs"])
def test_monitor_folders_name_algorithm_and_run(tmp_path, layout):
    for algorithm in ("a2c", "ppo"):
        for seed in (1, 2):
            copy("monitor/ppo/seed1", tmp_path / layout.format(algorithm, seed))
    assert list(traces(read(tmp_path))) == [(name, "CartPole-v1", run) for name in ("a2c", "ppo") for run in "12"]


def test_monitor_files_named_for_seeds_are_separate_runs(tmp_path):
    for seed in (1, 2):
        (tmp_path / f"dqn_seed{seed}.monitor.csv").write_bytes((DATA / "monitor/ppo/seed2/0.monitor.csv").read_bytes())
    assert list(traces(read(tmp_path))) == [("dqn", "CartPole-v1", "1"), ("dqn", "CartPole-v1", "2")]


@pytest.mark.parametrize(
    "text",
    [
        'Run 3\n\n#{"t_start": 5.5, "env_id": "Pong"}\nr,l,t\n1.5,10,0.5\n2,20,1\n',
        '#{"t_start": 5.5, "env_id": "Pong"}\nRun 3;;\nr;l;t\n1,5;10;0,5\n2;20;1\n',
        '"#{""t_start"": 5.5";" ""env_id"": ""Pong""}";\nr;l;t\n1,5;10;0,5\n;;\n2;20;1\n',
    ],
)
def test_monitor_files_as_a_spreadsheet_saves_them(tmp_path, text):
    (tmp_path / "monitor.csv").write_text(text)
    assert traces(read(f"ppo={tmp_path}")) == {("ppo", "Pong", "1"): [(10, 1.5), (30, 2)]}


def zoo(folder, *configs):
    for number, config in enumerate(configs, 1):
        run = copy("monitor/ppo/seed1", folder / "ppo" / f"CartPole-v1_{number}")
        if config:
            (run / "CartPole-v1").mkdir()
            (run / "CartPole-v1" / "config.yml").write_text(config)
    return folder


def test_numbered_monitor_folders_with_one_configuration_are_runs(tmp_path):
    assert list(traces(read(zoo(tmp_path, "clip: 1", "clip: 1")))) == [("ppo", "CartPole-v1", run) for run in "12"]


@pytest.mark.parametrize("configs", [("", ""), ("clip: 1", "clip: 2")])
def test_other_numbered_monitor_folders_are_asked_about(tmp_path, configs):
    with pytest.raises(ReportgenError) as asked:
        read(zoo(tmp_path, *configs))
    readings = [[(name, run) for name, _, run in traces(read(tmp_path, **way))] for way in asked.value.suggestions]
    assert sorted(readings) == [[("ppo", "1"), ("ppo", "2")], [("ppo 1", "1"), ("ppo 2", "2")]]
    assert not asked.value.supported


def test_a_monitor_file_with_only_its_header_is_a_run_without_a_result(tmp_path):
    path = copy("monitor", tmp_path) / "ppo" / "seed2" / "0.monitor.csv"
    path.write_text("".join(path.read_text().splitlines(keepends=True)[:2]))
    assert outcomes(read(tmp_path)) == {("ppo", "CartPole-v1", "2"): Outcome.NO_RESULT}


@pytest.mark.parametrize(
    ("metric", "maximize"),
    [
        *((name, True) for name in ("win_rate", "winrate", "mean_episode_return", "return_agent_0", "rewards")),
        *((name, None) for name in ("reward_loss", "steps_to_win", "window_size", "negative_return")),
    ],
)
def test_marl_eval_states_a_direction_only_for_returns_and_wins(tmp_path, metric, maximize):
    edit(copy("marl-eval", tmp_path), "*.json", '"win_rate"', f'"{metric}"')
    assert {log.maximize for log in read(tmp_path, value=metric).logs} == {maximize}


def test_marl_eval_keys_in_capitals(tmp_path):
    edit(copy("marl-eval", tmp_path), "*.json", '"step_', '"STEP_')
    assert traces(read(tmp_path)) == traces(read(DATA / "marl-eval"))


def test_a_marl_eval_run_that_lacks_the_metric_has_no_result_even_in_a_file_of_its_own(tmp_path):
    run = {"step_1": {"step_count": 100, "win_rate": [1]}}
    (copy("marl-eval", tmp_path) / "more.json").write_text(json.dumps({"grid": {"small": {"ippo": {"7": run}}}}))
    reading = read(tmp_path)
    assert {log.value for log in reading.logs} == {"return"}
    assert outcomes(reading) == {("ippo", "small", "7"): Outcome.NO_RESULT}


def test_a_cut_monitor_line_costs_one_episode_and_a_side_log_is_passed_over(tmp_path):
    edit(copy("monitor/ppo/seed2", tmp_path), "*.csv", "9,2.75\n", "9")
    (tmp_path / "progress.csv").write_text("time/total_timesteps,rollout/ep_rew_mean\n10,1\n20,2\n")
    reading = read(tmp_path)
    assert list(traces(reading).values()) == [[(12, 12)]]
    assert notes(reading, "truncated")
    assert "progress.csv" in notes(reading, "passed_over")[0]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
@pytest.mark.parametrize("line_end", ["\r\n", "\r"])
@pytest.mark.parametrize("fixture", ["aslib", "marl-eval", "monitor", "hyperfine", "faults/advice/perprof"])
def test_encodings_and_line_ends_change_nothing(tmp_path, fixture, line_end, encoding):
    for path in copy(fixture, tmp_path).rglob("*.*"):
        path.write_text(path.read_text(), encoding, newline=line_end)
    for saved, clean in zip(read(tmp_path).logs, read(DATA / fixture).logs, strict=True):
        assert saved.rows.equals(clean.rows)
        assert saved.notes == clean.notes
