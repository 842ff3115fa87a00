import re
import shutil
import subprocess

import pytest
from pypdf import PdfReader

import reportgen
from reportgen.document.parts import Part, Section, Table, count_cell
from reportgen.document.report import SECTIONS
from reportgen.writers import pdf
from reportgen.writers.typesetting import typeset, typesetter
from tests.studies import analyzed, random_search, simulated

pytestmark = pytest.mark.slow

needs_poppler = pytest.mark.skipif(not shutil.which("pdftotext"), reason="needs pdftotext from Poppler")


def study(names, problems):
    return simulated({name: random_search(100, 3**i) for i, name in enumerate(names)}, runs=8, problems=problems)


def words(path):
    """(page, text, left, top, right) of each word."""
    boxes = subprocess.run(["pdftotext", "-bbox", path, "-"], capture_output=True, text=True, check=True).stdout
    pattern = r'xMin="(.*?)" yMin="(.*?)" xMax="(.*?)".*?>(.*?)<'
    pages = enumerate(boxes.split("<page ")[1:])
    return [(n, text, *map(float, box)) for n, page in pages for *box, text in re.findall(pattern, page)]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pdf")
    reportgen.build(study("ABC", 3), folder, format="pdf", jobs=1)
    return folder


def test_contents_and_bookmarks_lead_to_their_sections(folder):
    reader = PdfReader(folder / "report.pdf")
    pages = [page.extract_text() for page in reader.pages]
    marks = {
        mark.title: reader.get_destination_page_number(mark) for mark in reader.outline if not isinstance(mark, list)
    }
    for title in "Findings", "Each problem", "Negative results", "Full tables", "Methods and provenance":
        assert title in pages[marks[title]]
        assert re.search(rf"{title}\s*\.[. ]+{marks[title] + 1}\b", pages[marks["Contents"]])


def test_the_tables_are_attached_whole(folder):
    attached = {name: contents[0] for name, contents in PdfReader(folder / "report.pdf").attachments.items()}
    assert attached == {path.name: path.read_bytes() for path in (folder / "tables").iterdir()}


@needs_poppler
def test_figures_placed_afterwards_lie_where_inline_ones_do(folder, tmp_path, monkeypatch):
    monkeypatch.setattr(pdf, "_MANY_FIGURES", 1)
    reportgen.build(folder, tmp_path, format="pdf", jobs=1)
    inline, placed = ([w for w in words(f / "report.pdf") if w[1] == "quartiles"] for f in (folder, tmp_path))
    assert len(PdfReader(tmp_path / "report.pdf").pages[placed[-1][0]]["/Resources"]["/XObject"]) >= 5
    assert len(placed) == len(inline) >= 6
    for ours, theirs in zip(sorted(placed), sorted(inline), strict=True):
        assert ours[0] == theirs[0]
        assert ours[2:] == pytest.approx(theirs[2:], abs=2)


@needs_poppler
def test_long_names_stay_on_the_page(tmp_path):
    table = study(["x" * 79 + "a", "x" * 79 + "b", "C"], 2)
    reportgen.build(table.assign(problem=table["problem"].astype(str) + "y" * 70), tmp_path, format="pdf", jobs=1)
    assert max(right for _, text, _, _, right in words(tmp_path / "report.pdf") if not text.isdigit()) < 560


@needs_poppler
def test_two_columns_of_remarks_stand_at_the_left_and_wrap(tmp_path, monkeypatch):
    rows = [("f1", count_cell(1), "Former", "Latter"), ("f2", count_cell(2), "Former" + " remark" * 30, "Latter note")]
    table = Table("remarks", "Remarks", "", ["Problem", "Runs", "Former", "Latter"], rows, remarks=2)
    monkeypatch.setitem(SECTIONS, "planning", lambda report: Section("Tables", [Part(tables=[table])]))
    found = words(reportgen.render(analyzed(study("AB", 1), at="100"), tmp_path, format="pdf") / "report.pdf")
    for column in "Former", "Latter":
        lefts = [left for _, text, left, _, _ in found if text == column]
        assert lefts == pytest.approx([lefts[0]] * 3)
    assert sum(text == "remark" and right < 545 for _, text, _, _, right in found) == 30


@needs_poppler
def test_no_line_break_parts_an_entry_of_the_index(tmp_path):
    table = study("AB", 8)
    table["problem"] = table["problem"].astype(str) + " in many more words than one"
    reportgen.build(table, tmp_path, format="pdf", at="100", jobs=1)
    command = ["pdftotext", "-layout", tmp_path / "report.pdf", "-"]
    text = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    assert len(re.findall(r"f\d in many more words than one[ \xa0]p\.", text)) == 8


@pytest.mark.parametrize("paper", ["a4", "letter"])
def test_the_findings_fit_on_page_one(paper, tmp_path):
    reportgen.build(study("ABCD", 27), tmp_path, format="pdf", preset="release", paper=paper, at="10,100", jobs=1)
    assert "means shown at the 0.05 level" in " ".join(
        PdfReader(tmp_path / "report.pdf").pages[0].extract_text().split()
    )


def test_no_file_is_fetched_into_the_pdf(folder, tmp_path):
    (tmp_path / "secret.css").write_text("h1::after { content: 'LEAKED' }")
    (tmp_path / "custom.css").write_text("")
    link = f'<link rel="stylesheet" href="{(tmp_path / "secret.css").as_uri()}">'
    (tmp_path / "report.html").write_text(
        f'{{% extends "reportgen/report.html" %}}{{% block head %}}{link}{{% endblock %}}'
    )
    reportgen.build(folder, tmp_path / "out", format="pdf", templates=tmp_path, jobs=1)
    assert "LEAKED" not in PdfReader(tmp_path / "out" / "report.pdf").pages[0].extract_text()


def test_no_clock_reaches_fonts_that_fonttools_cuts_down(monkeypatch):
    monkeypatch.setattr("weasyprint.pdf.fonts.harfbuzz_subset", None)
    files = set()
    for clock in "1000000000", "2000000000":
        monkeypatch.setenv("SOURCE_DATE_EPOCH", clock)
        files.add(typeset("<p>Text", {})[0])
    assert len(files) == 1


def test_the_typesetter_is_the_one_that_weasyprint_loads():
    from weasyprint.text.ffi import harfbuzz_subset, pango

    assert typesetter() == f"Pango {pango.pango_version()}, {'HarfBuzz' if harfbuzz_subset else 'fontTools'} subsets"
