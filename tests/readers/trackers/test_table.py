"""The rules that all trackers share, on runs made by hand."""

from dataclasses import replace
from itertools import product

import numpy as np
import pytest

from reportgen.errors import ReportgenError
from reportgen.readers import registry
from reportgen.readers.base import Outcome
from reportgen.readers.load import load_records
from reportgen.readers.trackers.runs import Series, TrackedRun, Tracker
from reportgen.readers.trackers.table.logs import tracker_contents, tracker_reader
from reportgen.settings import Settings

STEPS = np.arange(10, 60, 10)


def curve(steps=STEPS, seed=0, start=1000.0):
    steps = np.array(steps)
    values = np.random.default_rng(seed).random(len(steps)) + steps
    return Series(steps=steps, values=values, clock=start + np.arange(1, len(steps) + 1))


def run(name, series=None, outcome=Outcome.OK, starts=(1000.0,), path="", **parameters):
    series = {"return": curve(seed=list(name.encode()))} if series is None else series
    parameters = {key: str(value) for key, value in parameters.items()}
    return TrackedRun(
        source=None, name=name, series=series, parameters=parameters, outcome=outcome, starts=starts, path=path
    )


def grid(more=lambda number: {}, keys=("algo", "env", "seed")):
    cells = product(["ppo", "sac"], ["Ant", "Hopper"], [1, 2, 3, 4])
    return [run(f"r{n}", **dict(zip(keys, cell, strict=True)), **more(n)) for n, cell in enumerate(cells)]


@pytest.fixture
def load(tmp_path, monkeypatch):
    (folder := tmp_path / "store").mkdir()
    (folder / "file").write_text("runs")

    def records(runs, given="", is_search=False, **options):
        def read(files, request):
            own = [replace(each, source=files[0].source) for each in runs]
            return tracker_contents(Tracker(name="tool", is_search=is_search), own, files, request)

        monkeypatch.setattr(registry, "READERS", [tracker_reader("tool", lambda file: True, read)])
        return load_records([f"{given}{folder}"], Settings(**options))

    return records


def names(records):
    return tuple(sorted(set(records.runs[role])) for role in ("algorithm", "problem", "run"))


USUAL = (["ppo", "sac"], ["Ant", "Hopper"], ["1", "2", "3", "4"])


@pytest.mark.parametrize(
    "keys",
    [
        ("algo", "env", "seed"),
        ("algo.name", "env.name", "train.seed"),
        ("exp_name", "env_id", "seed"),
        ("cfg.algorithm", "cfg.env.id", "cfg.seed"),
        ("model", "dataset", "fold"),
    ],
)
def test_usual_names_need_no_option(load, keys):
    assert names(load(grid(keys=keys))) == USUAL


def test_a_parameter_is_never_a_result_or_an_outcome(load):
    words = "loss epochs steps time value metric budget success model optimizer status error timeout dim group"
    plain = load(grid())
    for cells in (("3", "5"), ("True", "False"), ("failed", "max")):
        records = load(grid(lambda n, cells=cells: dict.fromkeys(words.split(), cells[n // 8])))
        assert records.runs.equals(plain.runs)
        assert np.array_equal(records.value, plain.value) and np.array_equal(records.effort, plain.effort)
        assert {column.name for column in records.columns} >= set(words.split())


@pytest.mark.parametrize(
    "setting",
    [
        lambda n: {"lr": 0.1 * (n % 2)},
        lambda n: {"clip": 0.01 * n},
        lambda n: {"width": 10 + n},
        lambda n: {"epochs": 5 if n else 50},
        lambda n: {"loss": "mse" if n % 4 else "huber"},
        lambda n: {"data_dir": f"/data/{n % 2}"},
        lambda n: {"layers": [n, n]},
        lambda n: {"num_worker": n % 2},
        lambda n: {"trick": "on"} if n == 3 else {},
    ],
)
def test_a_setting_that_varies_within_an_algorithm_is_asked_about(load, setting):
    with pytest.raises(ReportgenError) as asked:
        load(grid(setting))
    assert list(asked.value.candidates) == list(setting(3))
    assert names(load(grid(setting), ignore=list(setting(3)))) == USUAL


def test_what_names_a_run_is_not_asked_about_or_shown(load):
    def own(n):
        return {
            "out": f"/home/ann/out/{n}",
            "log_dir": f"logs/seed{n % 4}",
            "launched": 1798800000 + n // 2,
            "date": f"2026-01-0{n % 3 + 1}",
            "device": f"cuda:{n % 2}",
            "host": "ab"[n % 2],
            "env.seed": n,
            "wandb.id": f"x{n}",
        }

    records = load(grid(own))
    assert names(records) == USUAL
    assert "ann" not in str([records.notes, records.columns])


def test_a_model_beside_an_optimizer_is_asked_about(load):
    runs = grid(keys=("model", "optimizer", "seed"))
    with pytest.raises(ReportgenError) as asked:
        load(runs)
    assert set(asked.value.candidates) == {"model", "optimizer"}
    assert names(load(runs, algorithm="model", problem="optimizer")) == USUAL
    assert names(load([run("a", optimizer="adam", seed=1)]))[0] == ["store"]


def test_options_about_columns(load):
    runs = grid(lambda n: {"lr": n % 2})
    assert len(load(runs, parameter="lr").variants) == 4
    assert names(load(runs, where="lr=1"))[2] == ["2", "4"]
    assert names(load(grid(), given="new="))[0] == ["new/ppo", "new/sac"]
    assert names(load(grid()[:4], given="new="))[0] == ["new"]
    assert names(load([run("a", seed=1)], pattern="{problem}/{algorithm}")) == (["file"], ["store"], ["1"])


def test_folders_name_runs_without_parameters(load):
    runs = [run(f"{algo}{seed}", path=f"store/{algo}/seed{seed}") for algo in ("a.v1", "a.v2") for seed in (1, 2)]
    assert names(load(runs)) == (["a.v1", "a.v2"], [""], ["1", "2"])


def test_statuses(load):
    runs = [
        run("a", algo="x", seed=1),
        run("b", algo="x", seed=2, outcome=Outcome.FAILED),
        run("c", {}, algo="x", seed=3, outcome=Outcome.FAILED),
        run("d", {"return": curve([10, 20])}, algo="x", seed=4, outcome=Outcome.UNFINISHED),
        run("e", {}, algo="x", seed=5),
        run("f", {}, outcome=Outcome.FAILED),
    ]
    records = load(runs)
    assert list(records.runs["status"]) == ["ok", "failed", "failed", "unfinished", "no_result"]
    assert "nameless_runs" in {note.kind for note in records.notes}
    with pytest.raises(ReportgenError, match="algo"):
        load([*runs, run("g")])


def test_a_retry_counts_beside_the_crash(load):
    crash = run("z", {"return": curve([10, 20])}, Outcome.FAILED, algo="x", seed=1)
    runs = [run("a", starts=(2000.0,), algo="x", seed=1), crash]
    assert load(runs).runs[["run", "status"]].to_numpy().tolist() == [["1", "failed"], ["1 (2)", "ok"]]
    assert list(load(runs, where="run status!=failed").runs["status"]) == ["ok"]


def test_two_whole_runs_with_one_seed(load):
    runs = [run("a", algo="x", seed=1), run("b", algo="x", seed=1)]
    with pytest.raises(ReportgenError) as asked:
        load(runs)
    assert len(load(runs, **asked.value.suggestions[0]).runs) == 2
    assert (load([runs[0], replace(runs[0], name="b")]).runs["copy_of"] == "").sum() == 1


def test_a_resumed_run_is_one_run_without_its_pause(load):
    first, second = curve([10, 20, 30, 40]), curve([30, 40, 50], seed=1, start=5000.0)
    runs = [
        run("a", {"return": first}, Outcome.FAILED, algo="x", seed=1),
        run("b", {"return": second}, starts=(5000.0,), algo="x", seed=1),
    ]
    fields = {name: np.append(getattr(first, name), getattr(second, name)) for name in ("steps", "values", "clock")}
    for same in (runs, [run("a", {"return": Series(**fields)}, algo="x", seed=1)]):
        records = load(same)
        assert list(records.runs["status"]) == ["ok"]
        assert list(records.effort) == list(STEPS)
        assert list(records.value) == [*first.values[:2], *second.values]
        assert list(load(same, effort="seconds").effort) == [1, 2, 5, 6, 7]


def test_another_series_as_the_effort(load):
    epochs = Series(steps=np.arange(60), values=np.arange(60) // 10)
    records = load([run("a", {"return": curve(), "epoch": epochs})], effort="epoch")
    assert (list(records.effort), records.design.effort_name) == ([1, 2, 3, 4, 5], "epochs")


def test_a_metric_logged_once_is_a_final_value(load):
    records = load([run("a", {"return": curve([0])}), run("b", {"return": curve([7])}), run("c", {})])
    assert not records.design.has_traces
    assert list(records.runs["status"]) == ["ok", "ok", "no_result"]


@pytest.mark.parametrize("steps", [[0, 0, 0, 0], [0, 1, 0, 1]])
def test_records_without_steps_of_their_own_are_asked_about(load, steps):
    runs = [run("a", {"return": curve(steps)})]
    with pytest.raises(ReportgenError) as asked:
        load(runs, maximize=True)
    assert list(load(runs, maximize=True, **asked.value.suggestions[0]).effort) == [1, 2, 3, 4]


def test_a_resumed_run_is_one_run_for_its_final_value_too(load):
    runs = [
        run("a", {"loss": curve([10, 20, 30])}, Outcome.FAILED, algo="x", seed=1),
        run("b", {"loss": curve([40, 50]), "return": curve([0])}, starts=(5000.0,), algo="x", seed=1),
    ]
    assert list(load(runs, value="return").runs["status"]) == ["ok"]


def test_equal_final_values_are_copies_only_under_one_seed(load):
    tied = {"return": curve([0])}
    records = load([run("same", tied, starts=(start,)) for start in (1.0, 2.0, 3.0)])
    assert list(records.runs["copy_of"]) == ["", "", ""]
    runs = [
        run("a", tied, seed=1),
        run("b", tied, seed=1),
        run("c", {}, Outcome.FAILED, seed=2),
        run("d", tied, seed=2),
    ]
    assert list(load(runs).runs["copy_of"]) == ["", "1", "", ""]


def test_steps_out_of_order_lose_no_record(load):
    steps = np.arange(5000)
    steps[5::10], steps[6::10] = steps[6::10].copy(), steps[5::10].copy()
    assert list(load([run("a", {"return": curve(steps)})]).effort) == list(range(5000))


def test_a_search_that_starts_from_a_good_guess_keeps_its_direction(load):
    trials = [Series(steps=STEPS, values=np.array([2.0, 9, 1, 7, 5 + n]), maximize=False) for n in range(8)]
    records = load([run(f"r{n}", {"value": each}) for n, each in enumerate(trials)], is_search=True)
    assert not records.design.metric.maximize and records.value[-1] == 1
