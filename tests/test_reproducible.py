import getpass
import os
import socket
import subprocess
import sys

import pytest
from pypdf import PdfReader

import reportgen
from tests.commands import ODD_NAMES, contents, run, saved, small_study, stored, table
from tests.studies import finals
from tests.support import ROOT

pytestmark = pytest.mark.slow

# The second build believes that it runs ten years earlier.
EARLIER = "import time; now = time.time; time.time = lambda: now() - 3.2e8; from reportgen.cli import main; main()"


@pytest.fixture(scope="module")
def builds(tmp_path_factory):
    first, second = tmp_path_factory.mktemp("first-place"), tmp_path_factory.mktemp("second place é")
    for place in first, second:
        saved(small_study(), place / "logs" / "runs.csv")
        (place / "optima.csv").write_text("problem,optimum\nf1,0\nf2,0\n")
        reportgen.build(small_study(1), place / "old", format="csv")
    (second / "matplotlibrc").write_text("font.size: 30\nlines.linewidth: 9\npdf.fonttype: 3\nfont.family: monospace\n")
    odd = {"TZ": "Asia/Kathmandu", "LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0", "PYTHONHASHSEED": "2"}
    odd |= {"HOME": str(second), "MATPLOTLIBRC": str(second), "SOURCE_DATE_EPOCH": "12345", "COLUMNS": "40"}
    plain = {"TZ": "UTC", "LC_ALL": "C.UTF-8", "PYTHONHASHSEED": "1"}

    def build(start, prefix, folder, jobs, environment):
        paths = ["{}logs", "-o", "{}out", "--optima", "{}optima.csv", "--baseline", "{}old", "--history", "{}old"]
        words = [*(word.format(prefix) for word in paths), "--target", "0.01", "--format", "html,pdf,tex,md"]
        command = [sys.executable, *start, "build", *words, "--jobs", jobs]
        subprocess.run(command, cwd=folder, env=os.environ | environment, check=True, stdout=subprocess.DEVNULL)

    build(["-m", "reportgen"], "", first, "1", plain)
    build(["-c", EARLIER], f"{second}/", second / "logs", "2", odd)
    return first / "out", second / "out"


def test_two_builds_in_different_surroundings_are_the_same_to_the_byte(builds):
    first, second = map(contents, builds)
    assert {"report.pdf", "report.html", "report.md", "tex/main.tex"} <= first.keys()
    assert [name for name in first | second if first.get(name) != second.get(name)] == []


def test_no_output_tells_where_it_was_built(builds):
    folder = builds[1]
    reader = PdfReader(folder / "report.pdf")
    files = {name: content for name, content in contents(folder).items() if content}
    files["the PDF's text"] = (str(reader.metadata) + "".join(page.extract_text() for page in reader.pages)).encode()
    # Short names, such as "root" or "ci", are also ordinary words.
    names = [name for name in (getpass.getuser(), socket.gethostname()) if len(name) > 7]
    secrets = [str(folder.parent.parent), "second place", str(ROOT), sys.prefix + "/", *names]
    assert [(name, secret) for name in files for secret in secrets if secret.encode() in files[name]] == []


def test_a_report_with_every_format_verifies_elsewhere(builds):
    said = run("verify", builds[1]).stdout
    assert "Not compared" not in said
    assert "The report verifies." in said


def test_odd_names_stay_text(tmp_path):
    runs = saved(finals({name: range(20 * i, 20 * i + 10) for i, name in enumerate(ODD_NAMES)}), tmp_path / "runs.csv")
    out = tmp_path / "out"
    run("build", runs, "-o", out, "--format", "csv", "--order", "(μ,λ)-ES,NA")
    assert sorted(stored(out, "results.json")["algorithms"]) == sorted(ODD_NAMES)
    assert {row["winner"] for row in stored(out, "results.json")["claims"]} == set(ODD_NAMES[:-1])
    assert set(table(out, "runs")["algorithm"]) == set(ODD_NAMES) - {"=1+1"} | {"'=1+1"}
    for path in (out / "tables").iterdir():
        assert not [cell for cell in table(out, path.stem).to_numpy().ravel() if cell.startswith("=")]
    shown = run("inspect", out).stdout
    assert [name for name in ODD_NAMES if f"  {name} " not in shown] == []
