import gzip
import json
import re
import sys

import pytest

import reportgen
from reportgen import ReportgenError
from reportgen.readers.plugins import plugin_readers
from tests.readers.reading import names, read
from tests.studies import claimed
from tests.support import DATA, ROOT

SECTION = (ROOT / "docs" / "python.md").read_text().partition("## Adding a reader")[2]
MODULE, DECLARATION = re.findall(r"```(?:python|toml)\n(.*?)```", SECTION, re.DOTALL)[:2]
RUNS = "#LAB\n" + "".join(f"de:f1:{run}:{run}\nes:f1:{run}:{run + 20}\n" for run in range(8))


@pytest.fixture
def install(tmp_path, monkeypatch):
    """Lay a package out as pip would, with the entry point of the docs."""
    (site := tmp_path / "site").mkdir()

    def install_package(code, name="lab"):
        (site / f"{name}_reader.py").write_text(code)
        (info := site / f"{name}_reader-1.0.dist-info").mkdir()
        (info / "METADATA").write_text(f"Metadata-Version: 2.1\nName: {name}-reader\nVersion: 1.0\n")
        declaration = DECLARATION.replace("project.entry-points.", "").replace('"', "").replace("lab", name)
        (info / "entry_points.txt").write_text(declaration)
        monkeypatch.syspath_prepend(site)
        plugin_readers.cache_clear()

    yield install_package
    plugin_readers.cache_clear()
    for module in site.glob("*.py"):
        sys.modules.pop(module.stem, None)


@pytest.fixture
def logs(tmp_path):
    (folder := tmp_path / "logs").mkdir()
    (folder / "runs.lab.gz").write_bytes(gzip.compress(RUNS.encode()))
    return folder


def test_the_example_of_the_docs(install, logs, tmp_path):
    install(MODULE)
    results = reportgen.build(logs, tmp_path / "report", format="html")
    assert claimed(results) == {("de", "es")}
    (described,) = json.loads((tmp_path / "report" / "manifest.json").read_text())["inputs"]
    assert described["format"] == "lab (lab-reader 1.0)"
    assert described["format"] in (tmp_path / "report" / "report.html").read_text()


def test_options_and_other_tables_work_beside_it(install, logs):
    install(MODULE)
    (logs / "more.csv").write_text("algorithm,problem,run,cost\npso,f1,1,3\n")
    assert names(read(logs, where="algorithm!=es")) == ["de", "pso"]


def test_it_can_read_what_is_otherwise_refused_and_return_any_frame(install, tmp_path):
    install(
        "import pyarrow\n"
        "def claims(name, head): return name == 'de.h5'\n"
        "def read(path): return pyarrow.table({'run': [1, 2], 'cost': [3, 4]})"
    )
    (path := tmp_path / "de.h5").write_bytes(b"\x89HDF\r\n\x1a\n")
    assert names(read(path)) == ["de"]


@pytest.mark.parametrize(
    "code",
    [
        "import a_library_that_is_missing",
        "def claims(:",
        "raise SystemExit(3)",
        "",
        MODULE + "def claims(name, head): return 1 / 0",
        MODULE + "def read(path): raise OSError('no licence')",
        MODULE + "def read(path): return None",
    ],
    ids=range(7),
)
def test_a_broken_reader_is_named(install, logs, code):
    install(code)
    with pytest.raises(ReportgenError, match="'lab' of the package lab-reader"):
        read(logs)


def test_it_is_not_imported_for_logs_of_a_built_in_format(install):
    install("raise RuntimeError")
    assert names(read(DATA / "coco-old")) == ["simplex"]


def test_two_readers_must_not_claim_one_file(install, logs):
    install(MODULE)
    install(MODULE, "other")
    with pytest.raises(ReportgenError, match=r"lab-reader.*other-reader"):
        read(logs)
