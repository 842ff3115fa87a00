"""Run the command line in this process, and look at what it left."""

import json
from hashlib import sha256

import pandas as pd
from click.testing import CliRunner

from reportgen.cli import main
from tests.studies import random_search, simulated

ODD_NAMES = ["_base", "a$b$c", "50% & more", "<b>x</b>", "=1+1", "(μ,λ)-ES", "NA", "001", "../x", "a|b*c*"]


def run(*words, status=0):
    result = CliRunner().invoke(main, list(map(str, words)), catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result


def contents(folder):
    """Every file's bytes, and None for every folder."""
    return {p.relative_to(folder).as_posix(): p.read_bytes() if p.is_file() else None for p in folder.rglob("*")}


def table(folder, name):
    return pd.read_csv(folder / "tables" / f"{name}.csv", dtype=str, keep_default_na=False)


def stored(folder, name="manifest.json"):
    return json.loads((folder / name).read_bytes())


def edit_manifest(folder, **entries):
    (folder / "manifest.json").write_text(json.dumps(stored(folder) | entries))


def forge(folder, name, content):
    """Replace a file of a report together with its hash."""
    (folder / name).write_bytes(content)
    edit_manifest(folder, files=stored(folder)["files"] | {name: sha256(content).hexdigest()})


def small_study(seed=0, problems=2, runs=10):
    return simulated({"fast": random_search(100, 20), "slow": random_search(100)}, runs, problems, seed)


def saved(frame, path):
    path.parent.mkdir(parents=True, exist_ok=True)
    frame.to_csv(path, index=False)
    return path
