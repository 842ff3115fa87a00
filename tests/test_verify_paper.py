"""`verify` on the tables and figures that blocks ask for."""

import shutil

import pytest

import reportgen
from reportgen.document.sections import methods
from tests.commands import forge, run, small_study

pytestmark = pytest.mark.slow

BLOCKS = {
    "figures": [{"name": "convergence", "file": f"curves-{kind}.{kind}"} for kind in ("pdf", "png", "svg")],
    "tables": [{"cell": "mean_sd", "name": "means"}],
}
TABLES = ["paper/means.tex", "paper/means.md", "paper/means.csv"]
PICTURES = ["paper/curves-pdf.pdf", "paper/curves-png.png", "paper/curves-svg.svg"]


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    folder = tmp_path_factory.mktemp("report")
    reportgen.build(small_study(problems=1), folder, format="csv", **BLOCKS)
    return folder


@pytest.fixture
def report(original, tmp_path):
    return shutil.copytree(original, tmp_path / "report")


def forge_all(report):
    for name in TABLES:
        forge(report, name, (report / name).read_bytes().replace(b"slow", b"fast"))
    for name in PICTURES:
        forge(report, name, (report / name).read_bytes() + b"\n")


def faults(report):
    lines = run("verify", report, status=1).stdout.splitlines()
    return {name for name in (*TABLES, *PICTURES) if any(line.startswith(f"- {name}") for line in lines)}


def test_an_honest_report_verifies_and_every_forged_file_is_named(report):
    assert run("verify", report).stdout.rstrip().endswith("The report verifies.")
    forge_all(report)
    assert faults(report) == {*TABLES, *PICTURES}


def test_under_other_libraries_tables_are_compared_and_other_pictures_are_not_vouched_for(report, monkeypatch):
    monkeypatch.setitem(methods.library_versions(), "matplotlib", "99.0")
    forge(report, PICTURES[1], (report / PICTURES[1]).read_bytes() + b"\n")
    assert run("verify", report).stdout.rstrip().endswith(f"apart from the content of {PICTURES[1]}.")
    forge_all(report)
    assert faults(report) == set(TABLES)
