"""Tables as CSV, and figures as SVG."""

import csv
import io
from xml.etree import ElementTree

import pytest

from tests.writers.browser.pages import anchor_of, downloaded, downloaded_rows
from tests.writers.browser.studies import ALGORITHMS

pytestmark = pytest.mark.slow

SVG = "{http://www.w3.org/2000/svg}"


def test_a_table_downloads_with_one_plain_number_a_cell(visit, small):
    name, text = downloaded(visit(small), "cells")
    assert name == "cells.csv"
    assert {column[0]: list(column[1:]) for column in zip(*csv.reader(io.StringIO(text)), strict=True)} == {
        "Name": ["n10", "n2", "'=1+1", 'say "a,b"', "001"],
        "Value": ["1234", "-1.5e-9", "inf", "", "-inf"],
        "p": ["0.0001", "2e-7", "1", "", "0.5"],
        "Effect": ["12.5", "", "-2", "9", "100"],
        "Effect low": ["10.1", "", "-inf", "8", "99"],
        "Effect high": ["14", "", "300000", "10", "inf"],
        "Solved": ["8", "3", "9", "1", "0"],
        "Solved out of": ["10", "10", "100", "1", "4"],
        "Effort from": ["85", "9", "100", "9", ""],
        "Effort to": ["85", "1200", "100", "9", ""],
        "Effort note": ["†", "", "", "", ""],
        "Share": ["1", "0.9999", "0.07", "0.99", "0.0002"],
        "Share second": ["", "", "0.0001", "", ""],
        "Time": ["inf", "", "1000", "20", "3"],
        "Time count": ["0", "", "4", "5", ""],
        "Time count out of": ["5", "", "5", "5", ""],
        "Time note": ["", "", "", "", "†"],
        "Mixed": ["", "1234567", "", "-3", "20"],
        "Mixed note": ["never", "", "5", "", ""],
    }


def test_a_sorted_table_downloads_with_each_value_in_its_row(visit, small):
    page = visit(small)
    table = page.locator('[data-name="cells"]')
    table.scroll_into_view_if_needed()
    table.get_by_role("button", name="Value").click()
    rows = downloaded_rows(page, "cells")
    assert [row[:2] for row in rows[1:4]] == [["001", "-inf"], ["n2", "-1.5e-9"], ["n10", "1234"]]


def test_a_figure_downloads_with_a_legend(visit, small):
    page = visit(small)
    assert page.locator(".download").count() == page.locator("figure, .table").count()
    _, text = downloaded(page, "problem-1-ecdf")
    assert [label.text for label in ElementTree.fromstring(text).iter(SVG + "text")][-4:] == ALGORITHMS
    own = page.locator('[data-name="problem-1-comparison"] text').all_text_contents()
    _, keyed = downloaded(page, "problem-1-comparison")
    assert [label.text for label in ElementTree.fromstring(keyed).iter(SVG + "text")] == own

    page.set_content(text)
    frame, last = page.locator("svg").bounding_box(), page.locator("text").last.bounding_box()
    assert last["x"] + last["width"] <= frame["x"] + frame["width"]
    assert last["y"] + last["height"] <= frame["y"] + frame["height"]


def test_every_csv_has_unique_headings(visit, crossing):
    page = visit(crossing)
    texts = page.evaluate(
        """() => {
          const files = [];
          URL.createObjectURL = (file) => files.push(file.text());
          HTMLAnchorElement.prototype.click = () => {};
          for (const control of document.querySelectorAll(".table .download")) control.click();
          return Promise.all(files);
        }"""
    )
    assert len(texts) == page.locator(".table").count()
    for text in texts:
        headings, *rows = csv.reader(io.StringIO(text))
        assert len(set(headings)) == len(headings)
        assert not [heading for heading in headings if heading.endswith("(2)")]
        assert {len(row) for row in rows} <= {len(headings)}


def test_a_download_is_named_after_its_problem(visit, small):
    page = visit(small)
    for box in page.locator(f"#{anchor_of(page, 'f11 10D')} [data-name]").all():
        assert downloaded(page, box.get_attribute("data-name"))[0].startswith("f11-10D-")


def test_a_figure_downloads_as_the_duel_that_is_shown(visit, crossing):
    _, text = downloaded(visit(crossing + "?show=early&show=late"), "problem-1-comparison")
    labels = " ".join(label.text for label in ElementTree.fromstring(text).iter(SVG + "text"))
    assert {"early", "late", "twin", "poor"} & set(labels.split()) == {"early", "late"}
