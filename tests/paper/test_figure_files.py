import io
import re
from concurrent.futures import ThreadPoolExecutor
from xml.etree import ElementTree

import matplotlib
import pikepdf
import pytest
from matplotlib.font_manager import fontManager
from matplotlib.image import imread
from pypdf import PdfReader

import reportgen
from reportgen.paper.figures import figure_files
from reportgen.requests.figure import FigureRequest
from tests.figures.studies import traces

NAMES = ["_base", "a$b$c", "<b>&", "算"]


@pytest.fixture(scope="module")
def results():
    table = traces(NAMES, runs=6, problems=2, change=lambda values, *_: (values / 100) ** 4)
    return reportgen.analyze(reportgen.load(table, minimize=True))


def files(results, **keywords):
    return figure_files(results._figures, FigureRequest.of({"problems": "f1"} | keywords))


def test_a_pdf_has_its_size_and_its_text_in_the_reports_font(results):
    written = files(results, size=("122mm", "2in"), centre="mean", file="mine.pdf")
    content = written.files["mine.pdf"]
    assert (written.name, written.picture.pdf, written.picture.wide) == ("mine", content, True)
    assert "mean of 6 runs" in written.picture.caption
    assert "standard deviation" in written.picture.caption
    with pikepdf.open(io.BytesIO(content)) as document:
        (page,) = document.pages
        assert [float(side) for side in page.MediaBox] == pytest.approx([0, 0, 122 / 25.4 * 72, 144])
        fonts = {(str(font.Subtype), "Inter" in str(font.BaseFont)) for font in page.Resources.Font.values()}
        assert fonts == {("/Type0", True)}
        assert {float(each.operands[1]) for each in pikepdf.parse_content_stream(page, "Tf")} == {7}
        assert not dict(document.docinfo)
    text = PdfReader(io.BytesIO(content)).pages[0].extract_text()
    assert all(name in text for name in (*NAMES[:3], "[U+7B97]", "1e−"))


def test_an_svg_keeps_text_as_text_and_brings_its_font(results):
    written = files(results, file="a.svg")
    root = ElementTree.fromstring(written.files["a.svg"])
    assert (root.get("width"), written.picture.wide) == ("240pt", False)
    assert set(NAMES[:3]) <= {each.text for each in root.findall(".//{*}text")}
    assert re.search("@font-face.*ReportSans.*base64", root.find(".//{*}style").text)


def test_a_png_is_fine_enough_for_print(results):
    assert imread(io.BytesIO(files(results, size=(2, 2), file="a.png").files["a.png"])).shape[:2] == (1200, 1200)


@pytest.mark.slow
def test_the_bytes_depend_on_no_setting_clock_or_thread(results, monkeypatch):
    def content(kind):
        return files(results, size=(2, 2), file=f"a.{kind}").files

    kinds = ["pdf", "svg", "png"]
    alone, fonts = list(map(content, kinds)), list(fontManager.ttflist)
    monkeypatch.setenv("SOURCE_DATE_EPOCH", "1000")
    with matplotlib.rc_context({"font.size": 20, "savefig.bbox": "tight", "pdf.fonttype": 3, "text.usetex": True}):
        before = dict(matplotlib.rcParams.copy())
        with ThreadPoolExecutor(3) as threads:
            assert list(threads.map(content, kinds)) == alone
        assert dict(matplotlib.rcParams.copy()) == before
    assert fontManager.ttflist == fonts


@pytest.mark.slow
def test_blocks_are_written_into_the_report(results, tmp_path):
    blocks = [{"name": "leader-map"}, {"name": "convergence", "efforts": [10, 500], "size": [4, 2], "file": "grid.svg"}]
    reportgen.render(results, tmp_path / "out", format="md", figures=blocks)
    assert sorted(path.name for path in (tmp_path / "out" / "paper").iterdir()) == ["grid.svg", "leader-map.pdf"]


@pytest.mark.slow
def test_latex_gets_a_wide_picture_in_two_widths_and_the_folder_in_one(results):
    written = figure_files(results._figures, FigureRequest.of({"size": "page"}), for_tex=True)
    pdfs = written.picture.pdf, written.files["convergence.pdf"]
    widths = [[round(page.mediabox.width) for page in PdfReader(io.BytesIO(each)).pages] for each in pdfs]
    assert widths == [[504, 345], [504]]
    assert written.picture.has_narrow_page


@pytest.mark.parametrize("file", ["grid", "grid.eps", "../grid.pdf"])
def test_other_files_are_refused(file):
    with pytest.raises(reportgen.ReportgenError, match="file"):
        FigureRequest(file=file)


def test_a_request_accepts_its_own_keywords_again():
    request = FigureRequest.of({"size": (3.5, "60mm"), "efforts": (0, "100d"), "center": "Mean", "problems": "a,b*"})
    assert (request.centre, request.efforts, request.problems) == ("mean", (0, "100D"), ("a", "b*"))
    assert FigureRequest.of(request.keywords()) == request
