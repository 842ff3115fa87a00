"""Paths and loaders that tests share."""

import json
import os
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
DATA = ROOT / "tests" / "data"
EXAMPLES = ROOT / "examples"


def by_strength(*, quick, full):
    """A number of random studies, or their size: `full` under `make test FULL=1`, and otherwise `quick`."""
    return full if os.environ.get("FULL_TESTS") else quick


def shared(relative):
    """A path under the shared data folder beside the checkout; the test is skipped without it."""
    path = ROOT.parent / "shared" / "data" / relative
    if not path.exists():
        pytest.skip(f"needs ../shared/data/{relative}, which is not part of the repository")
    return path


def oracle(name):
    """The cases of one file of reference values from R, as pytest parameters."""
    text = (DATA / "oracle" / f"{name}.json").read_text()
    cases = json.loads(text.replace('"Inf"', "Infinity").replace('"-Inf"', "-Infinity"))
    return [pytest.param(case["inputs"], case["expected"], id=case["name"]) for case in cases]
