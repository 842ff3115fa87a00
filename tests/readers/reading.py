"""Read inputs, and look at the result run by run."""

import shutil

from reportgen.readers.base import Outcome, Request
from reportgen.readers.registry import opened_inputs
from reportgen.settings import Settings
from tests.support import DATA

FORMATS = DATA / "faults" / "formats"
# A folder of sound logs for each reader.
FIXTURES = {
    "COCO": "coco-old",
    "COCO (bi-objective)": "trackers/coco-biobj/line",
    "IOHprofiler": "ioh/onemax",
    "IOHprofiler (legacy)": "ioh-legacy",
    "ASlib": "aslib",
    "marl-eval": "marl-eval",
    "Stable-Baselines3 monitor": "monitor",
    "hyperfine": "hyperfine",
    "pytest-benchmark": "trackers/pytest-benchmark",
    "Google Benchmark": "trackers/google-benchmark",
    "BenchExec": "benchexec",
    "perprof": "faults/advice/perprof",
    "Stable-Baselines3 evaluations": "trackers/sb3-evaluations",
    "NumPy array": "trackers/numpy",
    "MLflow file store": "trackers/mlflow-files",
    "MLflow SQLite store": "trackers/mlflow-sqlite",
    "Optuna SQLite storage": "trackers/optuna-sqlite",
    "Optuna journal": "trackers/optuna-journal",
    "Sacred": "trackers/sacred",
    "TensorBoard": "trackers/tensorboard/resumed/dqn",
    "table": "table",
}


def read(*inputs, **options):
    request = Request(Settings(**options))
    with opened_inputs([str(each) for each in inputs], request) as read_inputs:
        return read_inputs(request)


def traces(reading):
    """The sorted distinct (effort, value) pairs of each (algorithm, problem, run)."""
    return {
        key: sorted(set(zip(rows["effort"], rows["value"], strict=True)))
        for log in reading.logs
        for key, rows in log.rows.groupby(["algorithm", "problem", "run"], observed=True)
    }


def outcomes(reading):
    """The gravest outcome of each (algorithm, problem, run) that has one other than OK."""
    return {
        key: Outcome(worst)
        for log in reading.logs
        for key, worst in log.rows.groupby(["algorithm", "problem", "run"], observed=True)["outcome"].max().items()
        if worst
    }


def names(reading, role="algorithm"):
    return sorted({name for log in reading.logs for name in log.rows[role]})


def notes(reading, kind):
    every = (*reading.notes, *(note for log in reading.logs for note in log.notes))
    return [note.text for note in every if note.kind == kind]


def copy(fixture, target):
    return shutil.copytree(DATA / fixture, target, dirs_exist_ok=True)


def edit(folder, glob, old, new):
    """Replace text in every file that matches."""
    paths = [path for path in folder.rglob(glob) if old in path.read_text()]
    assert paths
    for path in paths:
        path.write_text(path.read_text().replace(old, new))
