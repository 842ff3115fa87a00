"""The pages that we lay out ourselves, against those that WeasyPrint sets from the templates."""

import re
import shutil
import subprocess
import unicodedata
from collections import Counter
from dataclasses import replace

import pikepdf
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pypdf import PdfReader

import reportgen
from reportgen.document.numbering import number_everything, with_anchors
from reportgen.document.parts import Part, Section, Table, count_cell
from reportgen.document.report import SECTIONS
from reportgen.figures.layout.stretching import stretched
from reportgen.figures.painters.pages import Inset, Letters
from reportgen.figures.panel import FULL_WIDTH
from reportgen.fonts import width_in_ems
from reportgen.writers import pdf
from reportgen.writers.sheets import text
from reportgen.writers.sheets.boxes import Box, fill_sheets
from reportgen.writers.sheets.problem import problem_boxes
from reportgen.writers.sheets.regular import regular_sheets
from tests.studies import analyzed, random_search, simulated

pytestmark = pytest.mark.slow

needs_poppler = pytest.mark.skipif(not shutil.which("pdftotext"), reason="needs pdftotext from Poppler")


def study(names, problems=2):
    makers = {name: random_search(200, 1.5**place) for place, name in enumerate(names)}
    return simulated(makers, runs=6, problems=problems)


def sheets_of(table, **options):
    report = analyzed(table, **options)._report
    return regular_sheets(with_anchors(report.sections("pdf")), report.context.style, "a4", long_appendix=True)


def placed_letters(content, left=0.0, top=0.0):
    """(left, right, baseline, size) of each text outside the figures."""
    for item in content:
        if isinstance(item, Inset):
            yield from placed_letters(item.content, left + item.left, top + item.top)
        elif isinstance(item, Letters) and item.text.strip():
            width = item.size * width_in_ems(item.text, item.bold, item.tabular)
            yield left + item.x, left + item.x + width, top + item.y, item.size


@pytest.fixture(scope="module")
def both(tmp_path_factory):
    """The same report with our sheets, and with an empty style sheet of the user's, which leaves all to WeasyPrint."""
    folder, results = tmp_path_factory.mktemp("sheets"), analyzed(study("ABCD"))
    (folder / "custom.css").write_text("")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(pdf, "_MANY_FIGURES", 1)
        ours = reportgen.render(results, folder / "ours", format="pdf")
        theirs = reportgen.render(results, folder / "theirs", format="pdf", templates=folder)
    return ours / "report.pdf", theirs / "report.pdf"


def pages_of(path):
    output = subprocess.run(["pdftotext", "-raw", path, "-"], capture_output=True, text=True, check=True).stdout
    return unicodedata.normalize("NFKC", output).split("\f")


@needs_poppler
def test_every_number_is_printed_as_often(both):
    ours, theirs = (Counter(re.findall(r"\d*\.\d+(?:e.\d+)?", " ".join(pages_of(path)))) for path in both)
    assert sum(ours.values()) > 1000
    assert ours == theirs


def test_the_same_links_and_bookmarks_lead_to_their_pages(both):
    def titles(marks):
        return [titles(mark) if isinstance(mark, list) else mark.title for mark in marks]

    def links(reader):
        return Counter(note.get_object().get("/Dest") for page in reader.pages for note in page.get("/Annots", ()))

    ours, theirs = map(PdfReader, both)
    assert links(ours) == links(theirs)
    assert titles(ours.outline) == titles(theirs.outline)
    assert ours.named_destinations.keys() >= {
        name for name in theirs.named_destinations if not name.startswith("place")
    }
    for anchor, words in ("problem-1", "on f2"), ("table-problem-2", "on f2"), ("table-tests-2", "Tests on f2"):
        page = ours.pages[ours.get_destination_page_number(ours.named_destinations[anchor])]
        assert words in page.extract_text()


def test_the_files_are_well_formed(both):
    for path in both:
        with pikepdf.open(path) as document:
            names = [str(name) for name in document.Root.Names.EmbeddedFiles.Names.as_list()][::2]
            assert names == sorted(names)
            assert document.check_pdf_syntax() == []


def test_a_long_name_stays_within_the_margins():
    table = study("ABCD", problems=1).assign(problem="W" * 150)
    sheets = sheets_of(table)["tables"]
    for lines in [sheet.footer for sheet in sheets], [sheet.continued for sheet in sheets]:
        assert FULL_WIDTH / 2 < 7 * max(map(width_in_ems, lines)) < FULL_WIDTH - 20


@pytest.mark.parametrize(
    "names", [["A", "B"], [f"algorithm {number}" for number in range(20)], ["x" * 150, "word " * 40 + "end", "C"]]
)
def test_text_stays_on_its_sheet_and_none_overlaps(names):
    sheets = sheets_of(study(names), at="10,100")
    assert sheets.keys() == {"problem-0", "problem-1", "tables"}
    for sheet in (sheet for own in sheets.values() for sheet in own):
        assert sheet.height <= 748
        texts = sorted(placed_letters(sheet.content), key=lambda each: each[2])
        for place, (left, right, baseline, size) in enumerate(texts):
            assert -0.1 <= left < right <= FULL_WIDTH + 0.5
            assert 0 < baseline <= sheet.height
            neighbours = (each for each in texts[place + 1 : place + 30] if each[2] - baseline < 0.8 * size)
            assert all(min(right, other[1]) - max(left, other[0]) < 0.1 for other in neighbours)


def test_a_high_figure_leaves_room_for_a_long_caption():
    report = analyzed(study("AB"), at="100", target=0.01)._report
    sections = with_anchors(report.sections("pdf"))
    page = sections["problems"].parts[0]
    assert sum(not figure.wide for figure in page.plates) > 1
    plates = [replace(each, caption="word " * 200, panel=stretched(each.panel, 20)) for each in page.plates]
    boxes = problem_boxes(replace(page, plates=plates), number_everything(sections), report.context.style, 700)
    assert 690 < max(box.height for box in boxes) <= 700.001


@pytest.mark.parametrize("name", ["算法", "خوارزمية", "x\N{COMBINING MACRON}", "soft\N{SOFT HYPHEN}ware"])
def test_scripts_that_we_cannot_set_are_left_to_weasyprint(name):
    assert not sheets_of(study([name, "B"]), at="100")


@given(st.lists(st.text("ab Wi", min_size=1, max_size=60), min_size=1, max_size=4), st.floats(20, 300))
def test_lines_keep_all_letters_within_the_width(texts, width):
    lines = text.broken_into_lines([(each, text.Look(bold=bool(n % 2))) for n, each in enumerate(texts)], 8, width)
    assert "".join(words for line in lines for words, _ in line).replace(" ", "") == "".join(texts).replace(" ", "")
    for line in lines:
        assert text.width_of([(words.strip(), look) for words, look in line], 8) <= width + 1e-3


@given(st.lists(st.tuples(st.floats(1, 60), st.floats(0, 9), st.booleans(), st.booleans()), max_size=30))
def test_sheets_hold_every_box_in_order_within_their_room(shapes):
    head = Box(height=10)
    boxes = [
        Box(height=height, above=above, keeps_next=keeps, head=head if has_head else None)
        for height, above, keeps, has_head in shapes
    ]
    sheets = fill_sheets(boxes, first_room=80, room=100)
    assert [box for sheet in sheets for _, box in sheet.boxes if box is not head] == boxes
    assert all(sheet.height <= (100 if place else 80) + 1e-9 for place, sheet in enumerate(sheets))


@needs_poppler
def test_a_table_that_goes_over_pages_keeps_every_row_under_its_headings(tmp_path, monkeypatch):
    rows = [(f"row{number}", count_cell(number)) for number in range(140)]
    tables = [
        Table("long", "Long", "", ["Opening", "Closing"], rows),
        Table("tall", "Tall", "", ["A"], [("word " * 3000,)]),
    ]
    monkeypatch.setitem(SECTIONS, "planning", lambda report: Section("Tables", [Part(tables=tables)]))
    monkeypatch.setattr(pdf, "_MANY_FIGURES", 1)
    path = reportgen.render(analyzed(study("AB"), at="100"), tmp_path, format="pdf") / "report.pdf"
    with_rows = [page for page in pages_of(path) if re.search(r"row\d", page)]
    assert len(with_rows) >= 3
    assert all(page.count("Opening Closing") == 1 for page in with_rows)
    assert re.findall(r"row(\d+) (\d+)", "".join(with_rows)) == [(str(number),) * 2 for number in range(140)]
    assert "".join(pages_of(path)).split().count("word") == 3000
