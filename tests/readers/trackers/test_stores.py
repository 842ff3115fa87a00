"""MLflow, Optuna and Sacred, on files that the tools wrote; see tests/data/trackers/write_stores.py."""

import gzip
import json
import shutil
import sqlite3
from contextlib import closing, suppress

import numpy as np
import pandas as pd
import pytest

from reportgen.errors import ReportgenError
from reportgen.readers.base import Outcome
from reportgen.readers.load import load_records
from reportgen.settings import Settings
from tests.readers.reading import copy, edit, notes, read
from tests.support import DATA, shared

STORES = DATA / "trackers"
WRITTEN = json.loads((STORES / "stores.json").read_text())
MLFLOW, OPTUNA = ["mlflow-files", "mlflow-sqlite"], ["optuna-sqlite", "optuna-journal"]


def load(path, **options):
    return load_records([str(path)], Settings(**options))


def rows(path, **options):
    return pd.concat([log.rows for log in read(path, **options).logs], ignore_index=True)


def curves(path, **options):
    records = rows(path, **options).dropna().groupby(["algorithm", "run"], observed=True)
    return {" ".join(key): each[["effort", "value"]].to_numpy().tolist() for key, each in records}


def database(fixture, folder):
    (packed,) = (STORES / fixture).glob("*.db.gz")
    (path := folder / packed.stem).write_bytes(gzip.decompress(packed.read_bytes()))
    return path


@pytest.mark.parametrize("fixture", [*MLFLOW, "sacred"])
def test_curves_and_statuses(fixture):
    assert curves(STORES / fixture) == {name: curve for name, curve in WRITTEN["returns"].items() if curve}
    records = load(STORES / fixture)
    assert list(records.runs["status"]) == ["ok", "ok", "failed", "ok", "unfinished", "failed"]
    assert set(records.runs["problem"]) == {"Chain"}
    assert not {"mlflow.user", "host.hostname"} & {column.name for column in records.columns}


@pytest.mark.parametrize("fixture", MLFLOW)
def test_mlflow(fixture):
    path = STORES / fixture
    assert {"deleted_runs", "nested_runs"} <= {note.kind for note in load(path).notes}
    odd = rows(path, value="system/odd", where=["algo=ppo", "seed=1"])["value"]
    np.testing.assert_array_equal(odd, [0.5, np.nan, np.inf, -np.inf])
    assert [effort for effort, _ in curves(path, effort="seconds")["ppo 1"]] == [2, 4, 6, 8]
    named = rows(path, algorithm="run name", problem="experiment")
    assert ("ppo-1", "weekly") in set(zip(named["algorithm"], named["problem"], strict=True))
    assert list(rows(path, where="run name=sweep")["value"]) == [99]


def metric_file(folder):
    runs = (path.parents[1] for path in folder.rglob("mlflow.runName") if path.read_text() == "ppo-1")
    return next(runs) / "metrics" / "eval" / "return"


def test_mlflow_line_formats(tmp_path):
    path = metric_file(copy("trackers/mlflow-files", tmp_path))
    path.write_text("1 0.5\n2 0.75\n")
    assert curves(tmp_path, rows="efforts")["ppo 1"] == [[1, 0.5], [2, 0.75]]
    path.write_text("1 0.5 7 my data ab12\n2 0.75 8 my data ab12\n3 0.9 8 test cd34\n")
    assert curves(tmp_path, value="eval/return (my data)") == {"ppo 1": [[7, 0.5], [8, 0.75]]}
    path.write_text("1 0.5 7\n2 0.75 83 0.8 9\n")
    with pytest.raises(ReportgenError) as refused:
        read(tmp_path)
    assert refused.value.line == 2


def test_a_metric_cut_anywhere_costs_its_last_record(tmp_path):
    path = metric_file(copy("trackers/mlflow-files", tmp_path))
    content = path.read_bytes()
    for length in range(30, len(content), 6):
        path.write_bytes(cut := content[:length])
        assert curves(tmp_path)["ppo 1"] == WRITTEN["returns"]["ppo 1"][: cut.count(b"\n")]
        assert bool(notes(read(tmp_path), "truncated")) != cut.endswith(b"\n")


def test_mlflow_artifacts_and_aliases_are_not_followed(tmp_path):
    run = metric_file(copy("trackers/mlflow-files", tmp_path)).parents[2]
    copy("monitor", run / "artifacts")
    bomb = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(60))
    (run / "meta.yaml").write_text(bomb + "b: !!python/name:os.getcwd\n" + (run / "meta.yaml").read_text())
    assert curves(tmp_path) == curves(STORES / "mlflow-files")
    (run / "meta.yaml").unlink()
    assert "ppo 1" not in curves(tmp_path)
    assert any(run.name in note and "meta.yaml" in note for note in notes(read(tmp_path), "passed_over"))


@pytest.mark.parametrize("fixture", OPTUNA)
def test_optuna_agrees_with_optuna(fixture):
    logged, records = rows(STORES / fixture), load(STORES / fixture)
    best = records.value[np.cumsum(records.runs["records"]) - 1]
    names = records.runs["algorithm"] + "-" + records.runs["problem"] + "-" + records.runs["run"]
    assert dict(zip(names, best, strict=True)) == {name: study["best"] for name, study in WRITTEN["studies"].items()}
    assert list(names[records.runs["status"] != "ok"]) == ["tpe-down-2"]
    for (problem, run), own in logged.groupby(["problem", "run"], observed=True):
        trials = [trial for trial in WRITTEN["studies"][f"tpe-{problem}-{run}"]["trials"] if trial[0] != "WAITING"]
        assert list(own["effort"]) == list(range(1, len(trials) + 1))
        values = [value if state == "COMPLETE" and is_feasible else np.nan for state, value, is_feasible in trials]
        np.testing.assert_array_equal(own["value"], values)
        assert list(own["outcome"][:3]) == [Outcome.INFEASIBLE, Outcome.WASTED, Outcome.WASTED]


@pytest.mark.parametrize("name", ["optuna.db.gz", "journal.log"])
def test_each_objective_is_a_metric_with_its_direction(name):
    for metric, maximize, best in (("size", False, [np.inf, 3, 2]), ("score", True, [1, 5, 5])):
        records = load(STORES / "optuna-objectives" / name, value=metric)
        assert (records.design.metric.maximize, list(records.value)) == (maximize, best)


def test_a_study_takes_no_time_while_no_trial_runs(tmp_path):
    path = database("optuna-objectives", tmp_path)
    spans = [("01 10:00:00", "01 10:00:10"), ("01 10:00:05", "01 10:00:20"), ("09 08:00:00", "09 08:00:03")]
    with closing(sqlite3.connect(path)) as connection, connection:
        for number, (start, end) in enumerate(spans):
            update = "UPDATE trials SET datetime_start = ?, datetime_complete = ? WHERE number = ?"
            connection.execute(update, (f"2026-01-{start}", f"2026-01-{end}", number))
    assert list(rows(path, value="score", effort="seconds")["effort"]) == [10, 20, 23]


def test_a_journal_cut_anywhere_costs_its_last_line(tmp_path):
    content, path = (STORES / "optuna-journal" / "journal.log").read_bytes(), tmp_path / "journal.log"
    for length in range(len(content) - 4000, len(content), 397):
        path.write_bytes(content[: content.rindex(b"\n", 0, length) + 1])
        whole_lines = rows(path)
        path.write_bytes(path.read_bytes() + b'{"op_code":6,"wor')
        assert rows(path).equals(whole_lines) and notes(read(path), "truncated")
    path.write_bytes(content.replace(b"}\n", b"", 1))
    with pytest.raises(ReportgenError) as refused:
        read(path)
    assert refused.value.line == 1


def test_sacred_results_and_info(tmp_path):
    records = load(STORES / "sacred-result", value="result", maximize=True)
    assert list(records.value) == [2] and not records.design.has_traces
    folder = copy("trackers/sacred-result", tmp_path)
    edit(folder, "run.json", '"result": {', '"result": {"gap": 3, "plot": "a.png"}, "other": {')
    assert list(rows(folder, value="result.gap")["value"]) == [3]
    (folder / "1" / "info.json").write_text(json.dumps({"won": [0.1, {"py/reduce": []}, 0.5], "won_T": [5, 6, 9]}))
    assert curves(folder, value="won") == {"ppo 4": [[5, 0.1], [9, 0.5]]}
    assert notes(read(folder, value="won"), "records")


@pytest.mark.parametrize(
    ("name", "status"), [("run.json", "unfinished"), ("config.json", None), ("metrics.json", "no_result")]
)
def test_half_written_json_costs_only_its_run(tmp_path, name, status):
    def statuses(folder):
        return load(folder).runs.set_index(["algorithm", "run"])["status"].to_dict()

    path = copy("trackers/sacred", tmp_path) / "runs" / "1" / name
    config, expected = json.loads(path.with_name("config.json").read_text()), statuses(tmp_path)
    own = (config["algo"], str(config["seed"]))
    assert expected.pop(own) == "ok"
    for length in (60, 20, 0):
        path.write_bytes(path.read_bytes()[: min(length, path.stat().st_size - 3)])
        assert statuses(tmp_path) == expected | ({own: status} if status else {})
        assert any(f"runs/1/{name}" in note for note in notes(read(tmp_path), "truncated"))


def files_in(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.mark.parametrize("mode", ["WAL", "DELETE"])
def test_a_database_in_the_middle_of_a_transaction(tmp_path, mode, monkeypatch):
    monkeypatch.setattr("reportgen.readers.trackers.database._LOCK_SECONDS", 0)
    (folder := tmp_path / "live").mkdir()
    path = database("mlflow-sqlite", folder)
    with closing(sqlite3.connect(path, isolation_level=None)) as job:
        job.executescript(f"""PRAGMA journal_mode = {mode}; PRAGMA cache_size = 1;
            UPDATE metrics SET value = step / 100 WHERE key = 'eval/return';
            BEGIN EXCLUSIVE; UPDATE metrics SET value = -step;
            CREATE TABLE ballast AS SELECT zeroblob(200000)""")
        before = files_in(folder)
        assert len(before) > 1
        folder.chmod(0o555)
        for given in (path, folder, shutil.make_archive(tmp_path / "packed", "tar", folder)):
            assert curves(given)["ppo 1"] == [[100, 1], [200, 2], [300, 3], [400, 4]]
        folder.chmod(0o755)
        assert files_in(folder) == before


def test_write_ahead_mode_leaves_no_file_and_notes_a_cut_log(tmp_path):
    path = database("optuna-sqlite", tmp_path)
    with closing(sqlite3.connect(path, isolation_level=None)) as job:
        job.executescript("PRAGMA journal_mode = WAL; UPDATE trial_values SET value = 7")
        live = files_in(tmp_path)
    assert set(rows(path)["value"].dropna()) == {7} and list(files_in(tmp_path)) == [path.name]
    path.write_bytes(live[path.name])
    (tmp_path / f"{path.name}-wal").write_bytes(live[f"{path.name}-wal"][:-9])
    assert rows(path).equals(rows(STORES / "optuna-sqlite")) and notes(read(path), "truncated")


@pytest.mark.slow
@pytest.mark.parametrize("fixture", ["mlflow-sqlite", "optuna-sqlite"])
def test_a_damaged_database(tmp_path, fixture):
    path = database(fixture, tmp_path)
    content, generator = path.read_bytes(), np.random.default_rng(1)
    for length in (20, 100, 4096, len(content) // 2, len(content) - 4096, len(content) - 1):
        path.write_bytes(content[:length])
        with pytest.raises(ReportgenError):
            read(path)
    for place in generator.choice(np.flatnonzero(np.frombuffer(content, np.uint8)), 25):
        path.write_bytes(content[:place] + bytes([content[place] ^ 0xFF]) + content[place + 1 :])
        with suppress(ReportgenError):
            assert len(load(path).runs) == len(load(STORES / fixture).runs)


@pytest.mark.parametrize("name", ["mlflow-file", "mlflow-sqlite", "optuna-sqlite", "optuna-journal", "sacred"])
def test_the_archives_give_their_truth(tmp_path, name):
    shutil.unpack_archive(shared(f"trackers/{name}.tar.xz"), tmp_path / "in", filter="data")
    (folder,) = (tmp_path / "in").iterdir()
    keys = ["algorithm", "problem", "run", "effort"]
    truth = pd.read_csv(folder / "truth.csv", dtype={"run": str}, converters={"value": float})
    (folder / "truth.csv").unlink()
    packed = shutil.make_archive(tmp_path / "packed", "tar", folder.parent)
    (folder / "VERSION.txt").unlink()
    for given in (folder, packed):
        for metric, expected in truth.groupby("metric"):
            actual = rows(given, value=metric).dropna()
            assert sorted(actual[[*keys, "value"]].to_numpy().tolist()) == sorted(
                expected[[*keys, "value"]].to_numpy().tolist()
            )
    assert set(load(folder, value=truth["metric"][0]).runs["status"]) == {"ok"}


def test_the_suggested_pattern_names_studies_by_their_files(tmp_path):
    for name in ("tpe/f1/1", "tpe/f2/1", "cma/f1/1", "cma/f2/1"):
        (path := tmp_path / f"{name}.log").parent.mkdir(parents=True)
        shutil.copy(STORES / "optuna-objectives" / "journal.log", path)
    with pytest.raises(ReportgenError) as asked:
        read(tmp_path, value="score")
    named = rows(tmp_path, value="score", **asked.value.suggestions[0])
    assert [set(named[role]) for role in ("algorithm", "problem", "run")] == [{"tpe", "cma"}, {"f1", "f2"}, {"1"}]
