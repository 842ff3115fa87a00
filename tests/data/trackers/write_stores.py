"""Write the fixtures of MLflow, Optuna and Sacred with the tools themselves, and what each tool reads back.

Needs mlflow-skinny, sqlalchemy, alembic, optuna and sacred. Run it in this folder.
"""

import gzip
import json
import math
import os
import random
import re
import shutil
import sqlite3
from contextlib import closing, suppress
from itertools import product
from pathlib import Path

import numpy as np
import optuna
from mlflow import MlflowClient
from optuna.storages.journal import JournalFileBackend, JournalStorage
from sacred import SETTINGS, Experiment
from sacred.observers import FileStorageObserver

HERE = Path.cwd()
FOLDERS = "mlflow-files mlflow-sqlite optuna-sqlite optuna-journal optuna-objectives sacred sacred-result"
RUNS = [*product(["ppo", "sac"], [1, 2, 3])]
ENDS = {("ppo", 3): "KILLED", ("sac", 2): "RUNNING", ("sac", 3): "FAILED"}
RECORDS = {"FINISHED": 4, "KILLED": 2, "RUNNING": 3, "FAILED": 0}


def returns(algo, seed):
    generator = random.Random(f"{algo}{seed}")
    count = RECORDS[ENDS.get((algo, seed), "FINISHED")]
    return [(100 * step, round(step + 2 * generator.random(), 3)) for step in range(1, count + 1)]


def write_mlflow(uri):
    client = MlflowClient(uri)
    experiment = client.create_experiment("weekly", "file:///artifacts")

    def start(name, parameters, where=experiment, **tags):
        run = client.create_run(where, 1_800_000_000_000, {"mlflow.user": "user"} | tags, name).info.run_id
        for key, value in parameters.items():
            client.log_param(run, key, value)
        return run

    sweep = start("sweep", {"env/name": "Chain"})
    client.log_metric(sweep, "eval/return", 99)
    client.set_terminated(sweep)
    for algo, seed in RUNS:
        run = start(f"{algo}-{seed}", {"algo": algo, "seed": seed}, **{"mlflow.parentRunId": sweep})
        for step, value in returns(algo, seed):
            client.log_metric(run, "eval/return", value, 1_800_000_000_000 + 20 * step, step)
        if seed == 1:
            for step, value in enumerate([0.5, math.nan, math.inf, -math.inf]):
                client.log_metric(run, "system/odd", value, step=step)
        if ENDS.get((algo, seed)) != "RUNNING":
            client.set_terminated(run, ENDS.get((algo, seed), "FINISHED"))
    mistake = start("mistake", {"algo": "deleted"})
    client.log_metric(mistake, "eval/return", 1)
    client.delete_run(mistake)
    pilot = client.create_experiment("pilot", "file:///artifacts")
    client.log_metric(start("pilot", {"algo": "deleted"}, pilot), "eval/return", 1)
    client.delete_experiment(pilot)


def objective(trial):
    x = trial.suggest_float("x", -1, 1)
    if trial.number == 1:
        trial.report(-100, 0)
        raise optuna.TrialPruned
    if trial.number == 2:
        raise ValueError
    if trial.study.user_attrs["seed"] == 2:
        trial.set_constraint("positive", -x)
    return x if trial.study.user_attrs["problem"] == "up" else x * x


def write_optuna(storage):
    optuna.create_study(storage=storage, study_name="mistake").optimize(lambda trial: 0, 1)
    optuna.delete_study(storage=storage, study_name="mistake")
    for problem, seed in product(["up", "down"], [1, 2]):
        # Optuna 4 and earlier keep a list of constraints, as this sampler still does.
        limits = (lambda trial: [trial.params["x"] - 0.5]) if seed == 1 else None
        sampler = optuna.samplers.TPESampler(seed=seed, constraints_func=limits)
        options = {"storage": storage, "study_name": f"tpe-{problem}-{seed}", "load_if_exists": True}
        direction = "maximize" if problem == "up" else "minimize"
        optuna.create_study(direction=direction, **options)
        study = optuna.create_study(direction=direction, sampler=sampler, **options)
        for key, value in {"sampler": "tpe", "problem": problem, "seed": seed}.items():
            study.set_user_attr(key, value)
        study.enqueue_trial({"x": 0.9 if seed == 1 else -0.9})
        study.optimize(objective, 6, catch=ValueError)
        study.add_trial(optuna.trial.create_trial(value=0.4))
    study.ask()
    study.enqueue_trial({"x": 0})
    return {
        name: {
            "best": (study := optuna.load_study(storage=storage, study_name=name)).best_value,
            "trials": [
                [trial.state.name, trial.value, all(each <= 0 for each in trial.constraints.values())]
                for trial in study.trials
            ],
        }
        for name in optuna.get_all_study_names(storage)
    }


def write_objectives(storage):
    study = optuna.create_study(storage=storage, study_name="pair", directions=["minimize", "maximize"])
    study.set_metric_names(["size", "score"])
    study.optimize(lambda trial: [(math.inf, 1), (3, 5), (2, 4)][trial.number], 3)


def write_sacred(folder, runs):
    SETTINGS.DISCOVER_DEPENDENCIES, SETTINGS.CAPTURE_MODE = "none", "no"
    experiment = Experiment("chain", save_git_info=False)
    experiment.observers.append(FileStorageObserver(folder))
    experiment.add_config({"algo": "", "env": {"name": "Chain", "shape": (2, 3)}})

    @experiment.main
    def train(algo, seed, _run):
        for step, value in returns(algo, seed):
            _run.log_scalar("return", np.float64(value) if seed == 1 else value, step)
        if end := ENDS.get((algo, seed)):
            raise KeyboardInterrupt if end == "RUNNING" else ValueError
        return np.float32(seed / 2) if seed == 4 else None

    for algo, seed in runs:
        with suppress(KeyboardInterrupt, ValueError):
            experiment.run(config_updates={"algo": algo, "seed": seed}, options={"--loglevel": "CRITICAL"})
    for path in folder.glob("*/run.json"):
        entry = json.loads(path.read_text())
        entry["experiment"] |= {"base_dir": "."}
        entry |= {"host": {"hostname": "host"}} | ({"fail_trace": []} if "fail_trace" in entry else {})
        path.write_text(json.dumps(entry, indent=2, sort_keys=True))
    for path in folder.glob("_sources/*"):
        path.rename(path.with_suffix(".txt")).write_text("The script's source.\n")


def compress(path):
    with closing(sqlite3.connect(path)) as database:
        if path.name == "mlflow.db":
            database.execute("UPDATE experiments SET artifact_location = 'file:///artifacts'")
            database.commit()
        database.execute("VACUUM")
    path.with_name(f"{path.name}.gz").write_bytes(gzip.compress(path.read_bytes(), mtime=0))
    path.unlink()


def main():
    os.environ["MLFLOW_ALLOW_FILE_STORE"] = "true"
    for name in FOLDERS.split():
        shutil.rmtree(name, ignore_errors=True)
        Path(name).mkdir()
    write_mlflow((HERE / "mlflow-files" / "mlruns").as_uri())
    default = Path("mlflow-files/mlruns/0/meta.yaml")
    default.write_text(re.sub("file://.*", "file:///artifacts", default.read_text().replace(str(HERE), "file://")))
    write_mlflow("sqlite:///mlflow-sqlite/mlflow.db")
    studies = write_optuna("sqlite:///optuna-sqlite/optuna.db")
    assert studies == write_optuna(JournalStorage(JournalFileBackend("optuna-journal/journal.log")))
    write_objectives("sqlite:///optuna-objectives/optuna.db")
    write_objectives(JournalStorage(JournalFileBackend("optuna-objectives/journal.log")))
    write_sacred(Path("sacred/runs"), RUNS)
    write_sacred(Path("sacred-result"), [("ppo", 4)])
    for path in list(HERE.glob("*/*.db")):
        compress(path)
    curves = {f"{algo} {seed}": returns(algo, seed) for algo, seed in RUNS}
    Path("stores.json").write_text(json.dumps({"returns": curves, "studies": studies}) + "\n")


if __name__ == "__main__":
    main()
