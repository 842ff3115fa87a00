"""examples/paper compiles cleanly in three publishers' classes, and says what its data say."""

import math
import os
import re
import shutil
import subprocess
import sys

import pandas as pd
import pytest
from pypdf import PdfReader
from pypdf.generic import ContentStream

from tests.support import EXAMPLES
from tests.writers.latex import text_of

pytestmark = pytest.mark.slow

PAPER = EXAMPLES / "paper"
SEVEN_POINTS = 7 * 72 / 72.27 - 0.005  # TeX's points, in those of a PDF.


def is_installed(file):
    return (
        shutil.which("kpsewhich")
        and not subprocess.run(["kpsewhich", file], capture_output=True, check=False).returncode
    )


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    return tmp_path_factory.mktemp("paper")


@pytest.fixture(scope="module", params=["IEEEtran", "llncs", "acmart"])
def pdf(request, out):
    name = request.param
    if name == "acmart" and not is_installed("libertine.sty"):
        pytest.skip("acmart's fonts are in texlive-fonts-extra, which takes 1.4 GB")
    if not is_installed(f"{name}.cls") and not os.environ.get("CI"):
        pytest.skip("needs pdflatex and texlive-publishers")
    command = ["make", "-C", PAPER, name, f"OUT={out}", f"REPORTGEN={sys.executable} -m reportgen"]
    made = subprocess.run(command, capture_output=True, text=True, check=False, timeout=300)
    assert not made.returncode, made.stdout + made.stderr
    return out / f"{name}.pdf"


def text_sizes(holder, stream, reader, scale=1.0):
    """The size on the page of each piece of text, in included pictures too, with its bytes."""
    saved, size, text_scale = [], 0.0, 1.0
    for operands, operator in ContentStream(stream, reader).operations:
        if operator == b"q":
            saved.append(scale)
        elif operator == b"Q":
            scale = saved.pop()
        elif operator == b"cm":
            scale *= math.hypot(*operands[2:4])
        elif operator == b"BT":
            text_scale = 1.0
        elif operator == b"Tm":
            text_scale = math.hypot(*operands[2:4])
        elif operator == b"Tf":
            size = float(operands[1])
        elif operator in (b"Tj", b"TJ"):
            yield size * scale * text_scale, holder, operands[0]
        elif operator == b"Do" and (form := holder["/Resources"]["/XObject"][operands[0]])["/Subtype"] == "/Form":
            yield from text_sizes(form, form, reader, scale * math.hypot(*form.get("/Matrix", [1, 0, 0, 1])[2:4]))


def test_the_log_has_no_overfull_box_and_nothing_undefined(pdf):
    log = pdf.with_suffix(".log").read_text("latin-1")
    faults = r"^!.*|^Overfull.*|^Missing character.*|.*(?:undefined|multiply defined|too large|reportgen Warning).*"
    assert re.findall(faults, log, re.M) == []
    assert not re.search("without description|may lack descriptions", log)
    assert "Brunner" in pdf.with_suffix(".bbl").read_text()


def test_no_text_is_under_seven_points(pdf):
    reader = PdfReader(pdf)
    texts = [text for page in reader.pages for text in text_sizes(page, page.get_contents(), reader)]
    assert len({id(holder) for _, holder, _ in texts if holder.get("/Subtype") == "/Form"}) == 2
    assert [(round(size, 2), text) for size, _, text in texts if size < SEVEN_POINTS] == []


def test_the_sentences_are_true_to_the_runs(pdf, out):
    text = text_of(PdfReader(pdf).pages)
    errors = pd.read_csv(PAPER / "continuous/runs.csv.gz").groupby(["algorithm", "function", "seed"])["error"].min()
    mean, deviation = re.search(r"meanerroris([\d.]+)witha[a-z-]+?of([\d.]+),", text).groups()
    assert float(mean) == pytest.approx(errors["LSHADE-X", "F3"].mean(), rel=1e-3)
    assert float(deviation) == pytest.approx(errors["LSHADE-X", "F3"].std(), rel=5e-3)
    suite = pd.read_csv(out / "continuous/tables/suite.csv")
    assert suite.query("winner == 'LSHADE-X' and loser == 'CMA-ES'").empty

    tours = pd.read_csv(PAPER / "tsp/runs.csv").query("algorithm == 'HSA'").groupby("instance")
    assert set(tours.size()) == {10}
    tours = tours.agg(best=("cost", "min"), mean=("cost", "mean"), known=("bks", "min")).query("best < known")
    assert list(tours.index) == ["clu80", "rnd80"]
    for name, best, mean, known in tours.itertuples():
        assert f"{best:,}on{name},against{known:,}" in text
        assert f"{100 * (mean / known - 1):.2f}%" in text
