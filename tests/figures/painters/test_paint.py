import io
import subprocess
import sys
from xml.etree import ElementTree

import matplotlib
import numpy as np
import pytest
from pypdf import PdfReader

from reportgen.figures.layout.arrange import layout
from reportgen.figures.painters.pdf import pdf
from reportgen.figures.painters.svg import svg
from reportgen.figures.panel import Axis, Band, Cells, Ink, Intervals, Line, Panel, Points, Rule
from tests.figures.studies import check_tidy, figure, texts

INK = Ink(algorithm=3, label="a$b$c")


def square(*marks):
    """A plot of 100 by 100 points whose top left corner, the values (0, 0), lies at (10, 5)."""
    x, y = Axis(high=100, hidden=True), Axis(high=100, hidden=True, reverse=True)
    return Panel("<Square>", x, y, marks, width=120, height=107, left=10, right=10)


@pytest.mark.parametrize(
    ("mark", "path"),
    [
        (Line([0, 10, 20, 20], [0, 10, 20, 50], INK), "M10 5l20 20v30"),
        (Line([0, 10, 20], [0, 0, 30], INK, steps=True), "M10 5h20v30"),
        (Line([0, 10, 20, 30, 40], [0, 0, np.nan, 0, 0], INK), "M10 5h10M40 5h10"),
        (Line([0, 20, 40], [50, 150, 50], INK), "M10 55l10 50M40 105l10-50"),
        (Line([-50, 150], [10, 10], INK), "M10 15h100"),
        (Line([0, 10], [0, 1e300], INK), "M10 5v100"),
        (Band([0, 100], 50, np.inf, INK), "M10 55h100v50h-100z"),
        (Cells(-np.inf, 10, 20, 30, INK), "M10 25h10v10h-10z"),
        (Intervals(90, np.inf, 50, 50, INK, cap=4), "M100 55h10M100 57v-4"),
        (Points([10, np.nan], 10, INK), "M20 15h0.1"),
        (Points(np.inf, 10, INK), "M107.9 12.9l4.2 2.1l-4.2 2.1z"),
        (Rule("x", 40, INK), "M50 5v100"),
    ],
)
def test_marks_are_placed_and_cut(mark, path):
    (element,) = ElementTree.fromstring(svg(square(mark)))
    assert (element.get("class"), element.get("d")) == ("a3", path)


def test_what_lies_outside_leaves_no_shape():
    panel = square(Cells(110, 120, 0, 10, INK), Line([0, 10], [-5, -9], INK), Rule("y", 200, INK, "target"))
    assert [item.text for item in layout(panel).items] == ["target ↓"]


def test_the_legend_names_algorithms_only_on_request():
    panel = square(Line([0, 1], [0, 1], INK), Line((), (), Ink(label="mean")))
    assert texts(panel) == ["mean"]
    assert texts(panel.with_legend()) == ["a$b$c", "mean"]
    check_tidy(panel.with_legend())


def test_the_pdf_has_real_text_in_an_embedded_font():
    panel = figure("boxes", "odd names")
    (page,) = PdfReader(io.BytesIO(pdf(panel))).pages
    assert (page.mediabox.width, page.mediabox.height) == pytest.approx((240, layout(panel).height))
    assert {font.get_object()["/Subtype"] for font in page["/Resources"]["/Font"].values()} == {"/Type0"}
    assert "a$b$c" in page.extract_text()
    assert not page.images


def test_the_pdf_ignores_and_keeps_the_caller_s_settings(monkeypatch):
    panel = figure("convergence", "long names").with_legend()
    plain = pdf(panel)
    monkeypatch.setenv("SOURCE_DATE_EPOCH", "86400")
    with matplotlib.rc_context({"text.usetex": True, "pdf.fonttype": 3, "path.sketch": (1, 9, 2), "font.size": 30}):
        before = matplotlib.rcParams.copy()
        assert pdf(panel) == plain
        assert matplotlib.rcParams.copy() == before


def test_svg_needs_no_matplotlib():
    code = """
import sys
from reportgen.figures.plots import leader_map
from reportgen.figures.painters import svg as paint
from reportgen.figures import panel
from reportgen.figures.plots import registry
paint.svg(panel.Panel("", panel.Axis(), panel.Axis(), ()))
sys.exit("matplotlib" in sys.modules)
"""
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
