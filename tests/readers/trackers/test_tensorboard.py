"""Event files, as PyTorch, tensorboardX, TensorFlow and Keras write them; see tests/data/trackers/write_events.py."""

import shutil
import struct
import tarfile
from itertools import product

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

from reportgen.cli import main
from reportgen.errors import ReportgenError
from reportgen.readers.base import Outcome, Source
from reportgen.readers.load import load_records
from reportgen.readers.trackers.tensorboard.events import _masked_checksum, read_event_file
from reportgen.readers.trackers.tensorboard.messages import message_classes
from reportgen.settings import Settings
from tests.readers.reading import copy, names, notes, outcomes, read, traces
from tests.support import DATA, shared

EVENTS = DATA / "trackers" / "tensorboard"
STEPS = (10, 20, 30, 40)
RETURN = "charts/episodic_return"


def rewards(problem=""):
    """The curves of the fixtures."""
    runs = product(enumerate(("dqn", "ppo"), 1), (1, 2))
    return {(name, problem, str(seed)): [(at, at * slope + seed / 4) for at in STEPS] for (slope, name), seed in runs}


def write_events(path, steps, values=None, opened=1, restart=None, tag="reward"):
    event, summary = (message_classes()[name] for name in ("Event", "Summary"))
    events = [event(wall_time=opened)]
    if restart is not None:
        events.append(event(wall_time=opened, step=restart, session_log={"status": 1}))
    for step, value in zip(steps, values or steps, strict=True):
        content = summary(value=[{"tag": tag.encode(), "simple_value": value}]).SerializeToString()
        events.append(event(wall_time=opened + step / 100, step=step, summary=content))
    path.mkdir(parents=True, exist_ok=True)
    with (path / f"events.out.tfevents.{opened}.somehost").open("wb") as file:
        for content in (each.SerializeToString() for each in events):
            for piece in (struct.pack("<Q", len(content)), content):
                file.write(piece + struct.pack("<I", _masked_checksum(piece)))


def test_cleanrl_names_its_runs_in_a_table_of_text():
    assert traces(read(EVENTS / "cleanrl", value=RETURN)) == rewards("Maze-v0")


def test_every_type_of_number_is_read_and_other_summaries_are_not():
    (path,) = (EVENTS / "tensors").rglob("*tfevents*")
    events = read_event_file(Source(path, "events", "events"))
    (session,) = events.sessions
    assert len(session.scalars) == 1 + 2 * 12
    assert {tuple(rows[:, column]) for rows in session.scalars.values() for column in (0, 1)} == {STEPS}
    assert events.parameters == {"algo": "dqn", "seed": "1", "clip": "True", "lr": "0.5"}


def test_a_number_that_is_spelt_like_its_tag_misleads_nobody(tmp_path):
    values = [struct.unpack("<f", b"loss")[0], 0, np.nan, 1.5, np.inf, 0, np.nan, -2]
    write_events(tmp_path, range(8), values, tag="loss")
    (path,) = tmp_path.iterdir()
    np.testing.assert_array_equal(read_event_file(Source(path, "", "")).sessions[0].scalars["loss"][:, 1], values)


def test_a_resumed_job_is_one_run():
    reading = read(EVENTS / "resumed")
    assert traces(reading) == rewards()
    assert notes(reading, "resumed")


@pytest.mark.parametrize(
    ("later", "expected"),
    [
        ({"steps": [25, 35]}, [10, 20, 25, 35]),
        ({"steps": [50], "restart": 20}, [10, 50]),
        ({"steps": [5, 6], "restart": 0}, [5, 6]),
        ({"steps": [], "restart": 30}, [10, 20]),
        ({"steps": [10, 20, 30, 40, 50]}, [10, 20, 30, 40, 50]),
    ],
)
def test_a_later_file_voids_the_steps_from_its_first_on(tmp_path, later, expected):
    write_events(tmp_path, STEPS, opened=9)
    write_events(tmp_path, opened=10, **later)
    (log,) = read(tmp_path).logs
    assert list(log.columns["effort"]) == expected


def test_two_jobs_in_one_folder_are_asked_about(tmp_path):
    write_events(tmp_path, STEPS)
    write_events(tmp_path, [11, 21], opened=2)
    with pytest.raises(ReportgenError) as asked:
        read(tmp_path)
    assert list(traces(read(tmp_path, **asked.value.suggestions[0])).values()) == [[(11, 11), (21, 21)]]
    assert names(read(tmp_path, pattern="events.out.tfevents.{run}.*"), "run") == ["1", "2"]


def test_the_sub_folders_of_add_scalars_and_add_hparams_belong_to_their_run():
    assert traces(read(EVENTS / "subfolders", value="eval/reward/easy")) == rewards()
    finals = read(EVENTS / "subfolders", value="score").logs[0].rows
    assert sorted(finals["value"]) == sorted(curve[-1][1] for curve in rewards().values())


def test_a_pattern_can_make_the_curves_of_add_scalars_algorithms():
    reading = read(EVENTS / "subfolders", pattern="*{run}_host/eval_reward_{algorithm}/*")
    assert names(reading) == ["easy", "hard"]


def test_keras_train_and_validation_are_metrics_of_one_run():
    train, validation = (
        traces(read(EVENTS / "keras", value=f"{phase}/epoch_loss")) for phase in ("train", "validation")
    )
    assert train.keys() == validation.keys() == set(product(("adam", "sgd"), [""], "12"))
    assert train != validation


def test_files_given_one_by_one_are_read_as_their_folder_is():
    assert traces(read(*(EVENTS / "resumed").rglob("*tfevents*"))) == rewards()


def test_a_job_that_logged_nothing_is_a_run_without_a_result(tmp_path):
    copy("trackers/tensorboard/resumed", tmp_path)
    write_events(tmp_path / "dqn" / "seed3", [])
    (tmp_path / "dqn" / "seed4").mkdir()
    (tmp_path / "dqn" / "seed4" / "events.out.tfevents.1.somehost").touch()
    assert outcomes(read(tmp_path)) == {("dqn", "", run): Outcome.NO_RESULT for run in "34"}


def test_compound_names_are_asked_about_with_a_pattern_that_reads_them(tmp_path):
    for algorithm, seed in product(("a2c", "td3_bc"), (1, 2)):
        write_events(tmp_path / f"Ant-v4__{algorithm}__{seed}__179880000{seed}", STEPS)
    with pytest.raises(ReportgenError) as asked:
        read(tmp_path)
    reading = read(tmp_path, **asked.value.suggestions[0])
    assert traces(reading).keys() == set(product(("a2c", "td3_bc"), ["Ant-v4"], "12"))


def test_beside_tables_the_event_files_are_read_only_when_chosen(tmp_path):
    copy("trackers/tensorboard/resumed", tmp_path)
    (tmp_path / "runs.csv").write_text("algorithm,run,reward\ndqn,1,5\n")
    assert [log.format for log in read(tmp_path).logs] == ["long table"]
    assert "8 files" in notes(read(tmp_path), "passed_over")[0]
    assert traces(read(tmp_path, exclude="*.csv")) == rewards()
    assert traces(read(tmp_path, pattern="{algorithm}/seed{run}/events.*")) == rewards()


def test_no_output_names_the_host(tmp_path):
    logs = copy("trackers/tensorboard/subfolders", tmp_path / "logs")
    cut = next(logs.rglob("eval_reward_hard/*"))
    cut.write_bytes(cut.read_bytes()[:-3])
    (min(logs.iterdir()) / "model.bin").write_bytes(bytes(range(9)))
    for inputs in ([logs], list(logs.iterdir()), list(logs.rglob("*tfevents*"))):
        options = ["--value", "eval/reward/easy", "--maximize", "--format", "csv,md", "--jobs", "1"]
        result = CliRunner().invoke(main, ["build", *map(str, inputs), *options, "-o", str(tmp_path / "out")])
        assert result.exit_code == 0, result.output
        written = [path.read_bytes() for path in (tmp_path / "out").rglob("*") if path.is_file()]
        assert not any(b"somehost" in each for each in (*written, result.output.encode()))


@pytest.mark.slow
def test_a_cut_or_a_flipped_byte_costs_the_last_record_or_is_an_error(tmp_path):
    whole = next((EVENTS / "cleanrl").glob("*dqn__2*/*")).read_bytes()
    source = Source(tmp_path / "events", "events", "events")

    def records_of(content):
        source.path.write_bytes(content)
        events = read_event_file(source)
        return sum(len(rows) for rows in events.sessions[0].scalars.values()), events.is_cut

    ends = [0]
    while ends[-1] < len(whole):
        ends.append(ends[-1] + 16 + struct.unpack_from("<Q", whole, ends[-1])[0])
    for length in {*range(0, len(whole), 7), *range(ends[-2], len(whole)), *ends}:
        assert records_of(whole[:length]) == (sum(end <= length for end in ends[3:]), length not in ends)
    assert records_of(whole + bytes(100)) == (8, True)
    for place in range(0, len(whole), 5):
        flipped = whole[:place] + bytes([whole[place] ^ 0x41]) + whole[place + 1 :]
        if place >= ends[-2] + 12:
            assert records_of(flipped) == (7, True)
        else:
            with pytest.raises(ReportgenError):
                records_of(flipped)


def test_a_lost_record_is_noted(tmp_path):
    path = next(copy("trackers/tensorboard/cleanrl", tmp_path).rglob("*tfevents*"))
    path.write_bytes(path.read_bytes()[:-1])
    (note,) = notes(read(tmp_path, value=RETURN), "truncated")
    assert path.parent.name in note


@pytest.mark.parametrize("form", ["bare", "with VERSION.txt", "tar"])
@pytest.mark.parametrize(
    ("tool", "options"), [("tensorboard", {"pattern": "{problem}__{algorithm}__{run}__*/*"}), ("hydra", {})]
)
def test_the_archives_give_their_true_records(tmp_path, tool, options, form):
    with tarfile.open(shared(f"trackers/{tool}.tar.xz")) as archive:
        archive.extractall(tmp_path, filter="data")
    given = tmp_path / tool
    truth = pd.read_csv(given / "truth.csv", dtype={"run": str})
    for name in ("truth.csv", "VERSION.txt") if form == "bare" else ("truth.csv",):
        (given / name).unlink()
    if form == "tar":
        given = shutil.make_archive(tmp_path / "packed", "tar", tmp_path, tool)
    for metric, rows in truth.groupby("metric"):
        records = load_records([str(given)], Settings(value=metric, track="current", **options))
        rows = rows.sort_values(["problem", "algorithm", "run", "effort"])
        keys = ["problem", "algorithm", "run"]
        assert records.runs[keys].to_numpy().tolist() == rows[keys].drop_duplicates().to_numpy().tolist()
        assert records.effort.tolist() == rows["effort"].tolist()
        np.testing.assert_allclose(records.value, rows["value"], rtol=1e-6)


def test_the_public_event_files_are_read():
    options = {"pattern": "{problem}_{algorithm}/*/PPO_{run}/*", "value": "rollout/ep_rew_mean"}
    reading = read(shared("public/sb3-monitor-tb"), **options)
    assert traces(reading).keys() == {(name, "Acrobot-v1", "1") for name in "123"}


@pytest.mark.parametrize(
    ("folder", "problem"),
    [("{}_{}", ""), ("maze/{}_{}", "maze"), ("maze/tb/{}_{}", "maze"), ("Maze-v0_{1}/Maze-v0/{0}_1", "Maze-v0")],
)
def test_the_suggested_pattern_reads_ppo_as_an_algorithm(tmp_path, folder, problem):
    for algorithm, run in product(("DQN", "PPO"), (1, 2)):
        write_events(tmp_path / folder.format(algorithm, run), STEPS)
    with pytest.raises(ReportgenError) as asked:
        read(tmp_path)
    assert set(traces(read(tmp_path, **asked.value.suggestions[0]))) == set(product(("DQN", "PPO"), [problem], "12"))


@pytest.mark.parametrize("folders", [("cifar", "mnist"), ("0.1", "0.5")])
def test_folders_that_no_parameter_explains_are_not_pooled_unseen(tmp_path, folders):
    for number, (folder, version) in enumerate(product(folders, range(4))):
        write_events(place := tmp_path / folder / f"version_{version}", STEPS, [number + step for step in STEPS])
        (place / "hparams.yaml").write_text(f"model: {('cnn', 'vit')[version % 2]}\n")
    with pytest.raises(ReportgenError):
        read(tmp_path)
    assert names(read(tmp_path, pattern="{problem}/*/*"), "problem") == list(folders)


def test_epochs_and_learning_rates_are_compared_only_on_request(tmp_path):
    for opened, tag in enumerate(("reward", "epoch", "train/learning_rate"), 1):
        write_events(tmp_path, STEPS, opened=opened, tag=tag)
    assert [read(tmp_path, **options).logs[0].value for options in ({}, {"value": "epoch"})] == ["reward", "epoch"]
