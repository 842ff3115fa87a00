"""Settings beside logs, as Hydra, Lightning and Ray Tune write them; see tests/data/trackers/write_events.py."""

import json
import shutil
from itertools import product

import pytest

from reportgen.errors import ReportgenError
from reportgen.readers.base import Source
from reportgen.readers.discovery.settings_text import read_settings
from reportgen.readers.load import load_records
from reportgen.settings import Settings
from tests.readers.reading import copy, edit, names, notes, read, traces
from tests.support import DATA

BESIDE = DATA / "trackers" / "beside"
REWARDS = [at * slope + seed / 4 for slope in (1, 2) for seed in (1, 2) for at in (10, 20, 30, 40)]


def load(*inputs, **options):
    return load_records(list(map(str, inputs)), Settings(**options))


def statuses(records):
    return {(run.algorithm, run.run): str(run.status) for run in records.runs.itertuples()}


def job(folder, settings, table="step,cost\n1,9\n2,8\n", name="metrics.csv"):
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "config.json").write_text(json.dumps(settings))
    (folder / name).write_text(table)


@pytest.mark.parametrize(
    ("folder", "options"),
    [
        ("hydra", {}),
        ("hydra", {"pattern": "*/metrics.csv"}),
        ("lightning/csv", {"value": "val_reward"}),
        ("lightning/tb", {"value": "val_reward"}),
        ("lightning", {"value": "val_reward"}),
        ("ray", {"run": "seed"}),
        ("ray", {"run": "seed", "pattern": "*/result.json"}),
        ("ray", {"pattern": "*/events.*", "value": "ray/tune/reward"}),
    ],
)
def test_each_job_is_one_run_named_by_its_settings(folder, options):
    records = load(BESIDE / folder, **options)
    assert statuses(records) == dict.fromkeys(product(("dqn", "ppo"), "12"), "ok")
    assert records.value.tolist() == REWARDS


def test_a_trial_of_ray_tune_needs_no_option():
    assert load(BESIDE / "ray").value.tolist() == REWARDS


def test_a_trial_that_failed_before_its_first_result_does_not_vanish(tmp_path):
    (trial,) = copy("trackers/beside/ray", tmp_path).glob("*00002*")
    for name in ("progress.csv", "result.json"):
        (trial / name).write_text("")
    assert statuses(load(tmp_path, run="seed"))["ppo", "1"] == "no_result"
    assert statuses(load(tmp_path))["ppo", trial.name] == "no_result"


def test_settings_count_in_the_hash(tmp_path):
    for tool, name, value in (("hydra", "config.yaml", "reward"), ("lightning/tb", "hparams.yaml", "val_reward")):
        folder = copy(f"trackers/beside/{tool}", tmp_path / tool)
        before = read(folder, value=value).inputs
        edit(folder, name, "loss: ", "loss: 1")
        assert read(folder, value=value).inputs != before


@pytest.mark.parametrize(
    ("tool", "log", "value"),
    [
        ("hydra", "multirun/2/metrics.csv", "reward"),
        ("lightning/tb", "*/version_2/events*", "val_reward"),
    ],
)
def test_a_job_that_left_only_its_settings_is_a_run_without_a_result(tmp_path, tool, log, value):
    (path,) = copy(f"trackers/beside/{tool}", tmp_path).glob(log)
    expected = dict.fromkeys(product(("dqn", "ppo"), "12"), "ok") | {("ppo", "1"): "no_result"}
    path.write_bytes(b"")
    assert statuses(load(tmp_path, value=value)) == expected
    path.unlink()
    assert statuses(load(tmp_path, value=value)) == expected
    assert len(load(tmp_path, value=value, where="seed=2").runs) == 2
    assert len(load(tmp_path, value=value, exclude=path.parent.name).runs) == 3


def test_a_setting_that_varies_within_an_algorithm_is_asked_about(tmp_path):
    for number in range(6):
        settings = {"algo": "de", "seed": number, "opt": {"rate": 0.1 + number / 7}, "out": f"/scratch/{number}"}
        job(tmp_path / str(number), settings, f"step,cost\n1,9\n2,{number}\n")
    with pytest.raises(ReportgenError) as asked:
        load(tmp_path)
    assert list(asked.value.candidates) == ["opt.rate"]
    assert len(load(tmp_path, parameter="opt.rate").algorithms) == 6
    assert len(load(tmp_path, ignore="opt.*").algorithms) == 1
    assert len(load(tmp_path, where="opt.rate=0.1").runs) == 1


def test_a_setting_is_never_the_value_or_the_effort(tmp_path):
    for number, loss in enumerate(("l1", "l2")):
        job(tmp_path / str(number), {"loss": loss, "epochs": 5, "evaluations": 9}, f"step,loss\n1,9\n2,{number}\n")
    assert traces(read(tmp_path, algorithm="config.loss")) == {
        ("l1", "", "0"): [(1, 9), (2, 0)],
        ("l2", "", "1"): [(1, 9), (2, 1)],
    }
    for options in ({"value": "epochs"}, {"effort": "evaluations"}):
        with pytest.raises(ReportgenError):
            read(tmp_path, algorithm="config.loss", **options)


def test_settings_hold_below_their_folder_and_the_nearest_stand(tmp_path):
    (tmp_path / "params.json").write_text('{"algo": "default", "env": "f1"}')
    job(tmp_path / "0", {"seed": 7}, name="log.csv")
    job(tmp_path / "1", {"seed": 8, "algo": "es"}, name="log.csv")
    assert traces(read(tmp_path)).keys() == {("default", "f1", "7"), ("es", "f1", "8")}


def test_a_default_that_never_varies_does_not_overrule_the_paths(tmp_path):
    for algorithm, seed in product(("de", "es"), (1, 2)):
        job(tmp_path / "apart" / algorithm / f"run{seed}", {"algorithm": "default", "seed": 42})
        job(tmp_path / "shared", {"algorithm": "es", "seed": 42}, "cost\n1\n2\n", f"{algorithm}.csv")
    for folder in ("apart", "shared"):
        reading = read(tmp_path / folder)
        assert (names(reading), names(reading, "run")) == (["de", "es"], ["1", "2"])


def test_settings_beside_a_table_of_all_runs_change_no_record(tmp_path):
    job(tmp_path, {"algo": "de", "seed": 1, "dim": 3}, "algorithm,cost\nde,1\nde,2\nes,3\nes,4\n")
    records = load(tmp_path)
    assert (records.algorithms, records.value.tolist()) == (("de", "es"), [1, 2, 3, 4])
    assert {"algo", "seed", "dim"} <= {column.name for column in records.columns if column.role.startswith("not used")}


def test_yaml_that_may_be_cut_short_is_noted(tmp_path):
    path = copy("trackers/beside/hydra", tmp_path) / "multirun" / "1" / ".hydra" / "config.yaml"
    assert not notes(read(tmp_path), "truncated")
    path.write_text(path.read_text().removesuffix("\n"))
    (note,) = notes(read(tmp_path), "truncated")
    assert "1/.hydra/config.yaml" in note


def test_a_packed_sweep_is_read_alike(tmp_path):
    packed = shutil.make_archive(tmp_path / "sweep", "zip", BESIDE / "hydra")
    assert traces(read(packed)) == traces(read(BESIDE / "hydra"))


def settings_of(tmp_path, text, name="hparams.yaml"):
    (tmp_path / name).write_bytes(text.encode() if isinstance(text, str) else text)
    return read_settings(Source(tmp_path / name, name, name))


def test_yaml_stays_text(tmp_path):
    text = f"""
        base: &base {{lr: 1e-3, on: no}}
        own: {{<<: *base, lr: 010}}
        out: ${{env}}/out
        none: null
        kind: !!python/name:torch.nn.ReLU ''
        made: !!python/object/apply:os.mkdir [{tmp_path}/made]
    """
    assert settings_of(tmp_path, text) == {
        "base": {"lr": "1e-3", "on": "no"},
        "own": {"lr": "010", "on": "no"},
        "out": "${env}/out",
        "none": "",
        "kind": "torch.nn.ReLU",
        "made": f"[os.mkdir, {tmp_path}/made]",
    }
    assert not (tmp_path / "made").exists()


@pytest.mark.parametrize(
    "text",
    [
        "a0: &a0 [x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}, *a{n}]\n" for n in range(40)),
        "a: &a {b: *a}",
        "a: " + "[" * 100_000,
        "a: 1\n---\na: 2",
        "just words",
    ],
    ids=["aliases", "cycle", "depth", "two documents", "no mapping"],
)
def test_yaml_that_is_no_settings_is_our_error(tmp_path, text):
    with pytest.raises(ReportgenError):
        settings_of(tmp_path, text)


@pytest.mark.parametrize("glob", ["ray/*00000*/params.json", "lightning/tb/*/version_0/hparams.yaml"])
def test_damaged_settings_are_read_as_far_as_they_go_or_are_our_error(tmp_path, glob):
    (path,) = BESIDE.glob(glob)
    whole, errors = path.read_bytes(), 0
    for place in range(0, len(whole), 2):
        for content in (whole[:place], whole[:place] + bytes([whole[place] ^ 0xA1]) + whole[place + 1 :]):
            try:
                assert isinstance(settings_of(tmp_path, content, path.name), dict)
            except ReportgenError as error:
                assert error.file == path.name
                errors += 1
    assert errors


@pytest.mark.parametrize("options", [{"run": "seed"}, {"pattern": "*/events.*", "value": "ray/tune/reward"}])
@pytest.mark.parametrize(("year", "status"), [(2099, "failed"), (2001, "ok")])
def test_a_trial_has_failed_unless_it_recovered(tmp_path, options, year, status):
    (trial,) = copy("trackers/beside/ray", tmp_path).glob("*00002*")
    (trial / "error.txt").write_text(f"Failure # 1 (occurred at {year}-01-02_10-00-00)\n  File a.py\nValueError\n")
    expected = dict.fromkeys(product(("dqn", "ppo"), "12"), "ok") | {("ppo", "1"): status}
    assert statuses(load(tmp_path, **options)) == expected


def test_a_trial_that_crashed_at_once_has_failed(tmp_path):
    (trial,) = copy("trackers/beside/ray", tmp_path).glob("*00002*")
    (trial / "progress.csv").unlink()
    (trial / "result.json").write_text("")
    (trial / "error.txt").write_text("Failure # 1 (occurred at 2001-01-02_10-00-00)\nValueError\n")
    assert statuses(load(tmp_path, run="seed"))["ppo", "1"] == "failed"


@pytest.mark.parametrize("iterations", [(1, 2, 3, 1, 2, 3, 4), (1, 2, 3, 3, 4)])
def test_the_later_rows_of_a_retried_trial_stand(tmp_path, iterations):
    rows = [f"t1,{each},{row % 3},{100 + row // 3},{row}\n" for row, each in enumerate(iterations)]
    job(tmp_path, {"algo": "ppo"}, "trial_id,training_iteration,iterations_since_restore,pid,reward\n" + "".join(rows))
    last = {iteration: row for row, iteration in enumerate(iterations)}
    assert list(traces(read(tmp_path, value="reward")).values()) == [sorted(last.items())]


def test_a_job_that_goes_on_in_a_new_folder_is_one_run(tmp_path):
    job(tmp_path / "version_0", {"algo": "de", "seed": 1}, "step,cost\n1,9\n2,8\n3,7\n4,6\n")
    job(tmp_path / "version_1", {"algo": "es", "seed": 2})
    job(tmp_path / "version_2", {"algo": "de", "seed": 1}, "step,cost\n4,5\n5,4\n")
    assert traces(read(tmp_path))["de", "", "1"] == [(1, 9), (2, 8), (3, 7), (4, 5), (5, 4)]
    assert len(load(tmp_path).runs) == 2
    # This one only logs half as often.
    job(tmp_path / "version_2", {"algo": "de", "seed": 1}, "step,cost\n2,5\n4,4\n")
    with pytest.raises(ReportgenError):
        load(tmp_path)


def test_printed_objects_and_paths_in_keys_are_neither_asked_about_nor_shown(tmp_path):
    for number, (algorithm, seed) in enumerate(product(("ppo", "vpg"), (1, 2))):
        file = {f"<_io.TextIOWrapper name='/home/ada/{number}.txt' mode='w'>": {"mode": "w"}}
        logger = {f"<spinup.utils.logx.EpochLogger object at 0x7f{number}>": {"first_row": True, "file": file}}
        settings = {"exp_name": algorithm, "seed": seed, "logger": logger, "weights": {"/home/ada/maps": 1}}
        job(tmp_path / f"{algorithm}_s{seed}", settings)
    records = load(tmp_path)
    assert set(statuses(records)) == set(product(("ppo", "vpg"), "12"))
    assert not [column for column in records.columns if "ada" in column.name or "0x" in column.name]


def test_folders_that_no_setting_explains_are_not_pooled_unseen(tmp_path):
    for seed, (folder, model, _) in enumerate(product(("cifar", "mnist"), ("cnn", "vit"), range(2))):
        job(tmp_path / folder / f"version_{seed}", {"model": model, "seed": seed})
    with pytest.raises(ReportgenError) as asked:
        load(tmp_path)
    assert len(load(tmp_path, **asked.value.suggestions[0]).problems) == 1
    assert [each.name for each in load(tmp_path, pattern="{problem}/*/*").problems] == ["cifar", "mnist"]


def test_a_suggested_pattern_keeps_every_seed(tmp_path):
    for folder, seed in product(("ppo_maze", "sac_maze"), (1, 2)):
        job(tmp_path / folder / f"seed{seed}", {"algo": folder[:3], "seed": seed})
    with pytest.raises(ReportgenError) as asked:
        load(tmp_path)
    assert len(load(tmp_path, **asked.value.suggestions[0]).runs) == 4
