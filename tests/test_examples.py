import runpy

import pytest

from tests.commands import stored, table
from tests.support import EXAMPLES

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    folder = tmp_path_factory.mktemp("examples")
    runpy.run_path(str(EXAMPLES / "build.py"))["build_all"](folder)
    return folder


@pytest.mark.parametrize(
    ("use", "extra", "runs"),
    [("supplement", "tex/main.tex", 720), ("release", "report.md", 270), ("weekly", "report.md", 120)],
)
def test_each_example_builds_its_use(out, use, extra, runs):
    manifest = stored(out / use)
    assert manifest["settings"].get("preset", "supplement") == use
    assert {"report.html", "report.pdf", extra} <= manifest["files"].keys()
    assert len(table(out / use, "runs")) == runs


def test_the_last_week_shows_what_was_planted(out):
    changes = table(out / "weekly", "changes")
    assert set(zip(changes["algorithm"], changes["change"], strict=True)) == {("ES", "worse"), ("annealing", "better")}
    assert stored(out / "weekly")["settings"]["history"] == ["week1", "week2", "week3"]
