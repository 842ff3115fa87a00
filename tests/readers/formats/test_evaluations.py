import shutil

import numpy as np
import pytest

import reportgen
from reportgen.errors import ReportgenError
from reportgen.readers.base import Outcome
from tests.readers.reading import copy, names, notes, outcomes, read, traces
from tests.support import DATA

FOLDER = DATA / "trackers" / "sb3-evaluations"
ONE = FOLDER / "ppo" / "seed1" / "evaluations.npz"


def expected(metric):
    runs = {}
    for path in FOLDER.rglob("*.npz"):
        with np.load(path) as file:
            means = [sum(episodes) / len(episodes) for episodes in file[metric].tolist()]
            runs[path.parts[-3], "", path.parts[-2][-1]] = list(zip(file["timesteps"], means, strict=True))
    return runs


def placed(root, *folders):
    for folder in folders:
        (root / folder).mkdir(parents=True, exist_ok=True)
        shutil.copy(ONE, root / folder)
    return root


@pytest.mark.parametrize("metric", [None, "results", "ep_lengths", "successes"])
def test_the_value_is_the_mean_over_episodes(metric):
    reading = read(FOLDER, **{"value": metric} if metric else {})
    assert traces(reading) == expected(metric or "results")
    assert reading.logs[0].maximize is (None if metric == "ep_lengths" else True)


def test_several_metrics_in_one_study():
    records = reportgen.load(FOLDER, value="results,ep_lengths,successes", directions={"ep_lengths": "max"})
    for metric, each in zip(("results", "ep_lengths", "successes"), records.metrics, strict=True):
        assert each.to_frame().query("metric == @each.label")["value"].tolist() == [
            value for _, trace in sorted(expected(metric).items()) for _, value in trace
        ]


def test_beside_monitor_files_they_count_only_when_selected(tmp_path):
    folder = placed(copy("monitor", tmp_path / "monitor"), "ppo/seed1", "ppo/seed2")
    assert traces(reading := read(folder)) == traces(read(DATA / "monitor"))
    assert "evaluations.npz" in notes(reading, "passed_over")[0]
    for options in ({"exclude": "*monitor.csv"}, {"pattern": "{algorithm}/seed{run}/evaluations.npz"}):
        curve = expected("results")["ppo", "", "1"]
        assert traces(read(folder, **options)) == {("ppo", "", "1"): curve, ("ppo", "", "2"): curve}
    with pytest.raises(ReportgenError, match="evaluation return"):
        reportgen.load(sorted((folder / "ppo" / "seed2").iterdir()))


def test_beside_progress_files_no_run_counts_twice(tmp_path):
    placed(tmp_path, "ppo/seed1")
    (tmp_path / "ppo/seed1/progress.csv").write_text("time/total_timesteps,rollout/ep_rew_mean\n10,1\n20,2\n")
    assert list(traces(read(tmp_path)).values()) == [[(10, 1), (20, 2)]]


def test_the_folders_of_rl_zoo(tmp_path):
    folders = ["ppo/CartPole-v1_1", "ppo/CartPole-v1_2", "ppo/Ant-v4_1"]
    with pytest.raises(ReportgenError) as asked:
        read(placed(tmp_path, *folders))
    reading = read(tmp_path, **asked.value.suggestions[0])
    assert set(traces(reading)) == {("ppo", "CartPole-v1", "1"), ("ppo", "CartPole-v1", "2"), ("ppo", "Ant-v4", "1")}


def test_a_folder_for_evaluations_names_no_algorithm(tmp_path):
    assert names(read(placed(tmp_path, "ppo_seed1/eval", "sac_seed1/eval"))) == ["ppo", "sac"]


def test_a_run_without_the_metric_or_without_the_file_has_no_result(tmp_path):
    folder = placed(tmp_path, "ppo/seed1")
    for run in ("seed2", "seed3"):
        (folder / "ppo" / run).mkdir()
    np.savez(folder / "ppo/seed2/evaluations.npz", timesteps=[5], results=[[1.0]], ep_lengths=[[3]])
    (folder / "ppo/seed3/args.yml").write_text("seed: 3\n")
    assert outcomes(read(folder, value="successes")) == {("ppo", "", run): Outcome.NO_RESULT for run in "23"}


def test_successes_of_only_some_evaluations_are_not_matched_to_steps(tmp_path):
    path = tmp_path / "evaluations.npz"
    np.savez(path, timesteps=[5, 10], results=[[1.0], [2.0]], ep_lengths=[[3], [4]], successes=[[True, False]])
    assert list(traces(read(path)).values()) == [[(5, 1), (10, 2)]]
    with pytest.raises(ReportgenError, match="'successes'"):
        read(path, value="successes")
