"""The HTML report in Chromium. Every test also fails on a console error or a request to the network."""

import csv
import io
import math
import os
import re
import shutil
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect, sync_playwright

import reportgen
from reportgen.document.parts import (
    Part,
    Table,
    column_cells,
    count_cell,
    effort_cell,
    interval_cell,
    number_cell,
    p_value_cell,
    percent_cell,
    range_cell,
)
from reportgen.document.sections.experiment import experiment_section

ALGORITHMS = ["<b>x</b>", "=1+1", "(μ,λ)-ES", "w" * 80]
PROBLEMS = ["f1", "f2", "f10", "<img src=x> & Sphere", "p" * 80]
SVG = "{http://www.w3.org/2000/svg}"
INF, NAN = math.inf, math.nan


def time_cell(time, solved):
    return number_cell(time).followed_by(
        " ({count}/{count_out_of})", count=count_cell(solved), count_out_of=count_cell(5)
    )


TWO_SHARES = percent_cell(0.07).followed_by(" / {second}", second=percent_cell(0.0001))
ESTIMATES = [(12.5, 10.1, 14), (NAN, NAN, NAN), (-2, -INF, 3e5), (9, 8, 10), (100, 99, INF)]
# Every kind of cell.
COLUMNS = {
    "Name": ["n10", "n2", "=1+1", 'say "a,b"', "001"],
    "Value": column_cells([1234, -1.5e-9, INF, NAN, -INF]),
    "p": column_cells([0.0001, 2e-7, 1, NAN, 0.5], p_value_cell),
    "Effect": list(map(interval_cell, ESTIMATES)),
    "Solved": [count_cell(8, 10), count_cell(3, 10, "/"), count_cell(9, 100), count_cell(1, 1), count_cell(0, 4)],
    "Effort": [effort_cell(85).with_mark("†"), range_cell(9, 1200), effort_cell(100), range_cell(9, 9), "–"],
    "Share": [percent_cell(1), percent_cell(0.9999), TWO_SHARES, percent_cell(0.99), percent_cell(0.0002)],
    "Time": [time_cell(INF, 0), "–", time_cell(1000, 4), time_cell(20, 5), number_cell(3).with_mark("†")],
    "Mixed": ["never", number_cell(1234567), "5", number_cell(-3), number_cell(20)],
}
CELLS = list(zip(*COLUMNS.values(), strict=True))


def with_cells(context):
    """The section on the experiment, with a table of `CELLS` added."""
    section = experiment_section(context)
    table = Table("cells", "Cells", "", list(COLUMNS), CELLS)
    return replace(section, parts=[*section.parts, Part(tables=[table])])


def runs(algorithms, problems, efforts):
    index = pd.MultiIndex.from_product(
        [algorithms, problems, range(6), efforts], names=["algorithm", "problem", "run", "evaluations"]
    )
    table = index.to_frame(index=False)
    level = table["algorithm"].map(algorithms.index) + np.random.default_rng(1).uniform(1, 2, len(table))
    return table.assign(error=level / table["evaluations"])


@pytest.fixture(scope="module")
def browser():
    names = "chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome"
    program = next(filter(None, map(shutil.which, names)), None)
    if program is None and "CI" not in os.environ:
        pytest.skip("needs Chromium on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture(scope="module")
def small(tmp_path_factory):
    output = tmp_path_factory.mktemp("small")
    table = runs(ALGORITHMS, PROBLEMS, [1, 2, 5, 10, 20, 50, 100])
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("reportgen.document.sections.experiment.experiment_section", with_cells)
        reportgen.build(table, output, format="html", jobs=1, order=ALGORITHMS)
    return (output / "report.html").as_uri()


@pytest.fixture(scope="module")
def large(tmp_path_factory):
    output = tmp_path_factory.mktemp("large")
    # One problem has an algorithm's name.
    table = runs(["A", "B"], [*(f"q{i}" for i in range(104)), "B"], [1]).drop(columns="evaluations")
    reportgen.build(table, output, format="html", jobs=1, show=[f"q{i}" for i in range(40)])
    return (output / "report.html").as_uri()


@pytest.fixture(scope="module")
def tab(browser):
    return browser.new_page()


@pytest.fixture
def visit(browser, tab):
    """Opens a report. Tests share one tab, since a new one costs more than most of them."""
    faults, used = [], []
    listeners = {
        "pageerror": lambda error: faults.append(error),
        "console": lambda message: faults.append(message.text),
        "request": lambda request: re.match(r"blob:|data:|file:.*/report\.html", request.url) or faults.append(request),
    }

    def opened(address, width=1400, script=True):
        page = tab if script else browser.new_page(java_script_enabled=False)
        used.append(page)
        for event, listener in listeners.items():
            page.on(event, listener)
        page.set_default_timeout(10_000)
        page.emulate_media(media="screen")
        page.set_viewport_size({"width": width, "height": 800})
        page.goto(address)
        return page

    yield opened
    for page in used:
        page.goto("about:blank")
        for event, listener in listeners.items():
            page.remove_listener(event, listener)
    assert faults == []


def downloaded(page, name):
    with page.expect_download() as waiting:
        page.locator(f'[data-name="{name}"] .download').dispatch_event("click")
    return waiting.value.suggested_filename, waiting.value.path().read_text(encoding="utf-8")


def page_of(page, name):
    return page.locator("#problems .part", has=page.get_by_role("heading", name=name, exact=True, include_hidden=True))


def first_cells(rows):
    return rows.locator("td:first-child").all_text_contents()


def opacities(figure):
    script = "marks => marks.map(mark => [mark.getAttribute('class'), Number(getComputedStyle(mark).opacity)])"
    return dict(figure.locator("svg [class]").evaluate_all(script))


def overflows(page):
    return page.evaluate("document.documentElement.scrollWidth > document.documentElement.clientWidth")


def test_the_page_reads_without_the_script(visit, small):
    page = visit(small, width=390, script=False)
    assert page.locator("button, input, select, [role=button], [hidden]").count() == 0
    assert sorted(page.locator("#problems h3").all_text_contents()) == sorted(PROBLEMS)
    expect(page.locator('nav a[href="#methods"]')).to_be_visible()
    page.locator("#tables-0 summary").click(force=True)
    expect(page.locator("#tables-0 table").first).to_be_visible()
    assert not overflows(page)


def test_the_contents_stay_in_view_and_mark_the_section(visit, small):
    page = visit(small)
    current = page.locator("nav ol [aria-current]")
    expect(current).to_have_attribute("href", "#findings")
    page.evaluate("document.getElementById('problem-1').scrollIntoView()")
    expect(current).to_have_attribute("href", "#problems")
    expect(page.locator("nav .index [aria-current]")).to_have_attribute("href", "#problem-1")
    page.click('nav a[href="#tables"]')
    expect(current).to_have_attribute("href", "#tables")
    expect(current).to_be_in_viewport()


def test_on_a_phone_the_contents_fold_into_a_bar(visit, small):
    page = visit(small, width=390)
    expect(page.locator("#filter")).to_be_hidden()
    page.get_by_role("button", name="Contents").click()
    page.click('nav a[href="#problem-2"]')
    expect(page.locator("#filter")).to_be_hidden()
    page.evaluate("async () => { for (let frame = 0; frame < 6; frame++) await new Promise(requestAnimationFrame) }")
    bar, heading = page.locator("nav").bounding_box(), page.locator("#problem-2 h3").bounding_box()
    assert bar["y"] == 0
    assert bar["height"] < 50 < heading["y"] < 200


def test_long_names_widen_neither_the_page_nor_a_table(visit, small):
    page = visit(small)
    for width in 1400, 1024, 390:
        page.set_viewport_size({"width": width, "height": 800})
        assert not overflows(page)
        cell = page.locator('[data-name="algorithms"] td:nth-child(2)').first.bounding_box()
        assert cell["x"] + cell["width"] < width


def test_the_filter_hides_all_that_belongs_to_other_problems(visit, small):
    page = visit(small)
    page.fill("#filter", "F1")
    expect(page.locator("#matches")).to_have_text("2 of 5 problems match")
    for shown in "#problems .part:visible h3", "#tables summary:visible", "nav .index a:visible":
        assert sorted(page.locator(shown).all_text_contents()) == ["f1", "f10"]
    page.fill("#filter", "sphere <img")
    expect(page.locator("#problems .filtered")).to_contain_text("1 of 5 problems matches “sphere <img”")
    assert page.locator("img").count() == 0
    page.locator("#problems .show-all").click()
    assert page.locator("[id^=problem-][hidden], details[hidden], .filtered:visible").count() == 0


def test_a_leader_map_cell_leads_to_its_problem_even_if_hidden(visit, small):
    page = visit(small)
    page.fill("#filter", "nothing")
    expect(page.locator("#matches")).to_have_text("0 of 5 problems match")
    page.locator("[data-problem]", has_text="f10").click()
    expect(page_of(page, "f10").locator("h3")).to_be_in_viewport()
    expect(page.locator("#filter")).to_have_value("")
    page.go_back()
    expect(page.locator('[data-name="leader-map"]')).to_be_in_viewport()


def test_links_open_closed_tables(visit, small):
    page = visit(small + "#tables-3")
    expect(page.locator("#tables-3 table").first).to_be_in_viewport()
    assert page.locator("details[open]").count() == 1
    page.fill("#filter", "nothing")
    page.evaluate("location.hash = 'tables-1'")
    expect(page.locator("#tables-1 table").first).to_be_in_viewport()


def test_compact_rows_are_filtered_highlighted_and_linked_to(visit, large):
    page = visit(large + "#problem-90")
    names, anchors = zip(*page.evaluate("JSON.parse(study.textContent).problems"), strict=True)
    assert anchors[90] == anchors[70] == "other-problems"
    expect(page.locator("tr.sought td").first).to_have_text(names[90])
    expect(page.locator("tr.sought")).to_be_in_viewport()
    page.fill("#filter", "q10")
    assert sorted(first_cells(page.locator("#other-problems tr:visible"))) == ["q100", "q101", "q102", "q103"]
    assert page.locator("#problems h3:visible").all_text_contents() == ["q10", "The other problems"]
    page.locator('[data-problem="70"]').first.click()
    expect(page.locator("tr.sought td").first).to_have_text(names[70])
    expect(page.locator("tr.sought")).to_be_in_viewport()
    page.select_option("#highlight", label="B")
    marked = page.locator("#other-problems .chosen").evaluate_all("cells => cells.map(cell => cell.cellIndex)")
    assert marked == [2] * (1 + anchors.count("other-problems"))
    page.select_option("#highlight", label="A")
    leaders = page.locator("#other-problems td:last-child")
    expect(page.locator("#other-problems td.chosen:last-child")).to_have_text(["A *"] * leaders.count())


def test_one_algorithm_is_highlighted_everywhere(visit, small):
    page = visit(small + "#problem-0")
    figure = page.locator('[data-name="problem-1-convergence"]')
    assert page.locator("#highlight option").all_text_contents() == ["None", *ALGORITHMS]
    page.select_option("#highlight", label="<b>x</b>")
    assert [mark for mark, opacity in opacities(figure).items() if opacity == 1] == ["a0"]
    assert first_cells(page.locator("#problems tr.chosen")) == ["<b>x</b>"] * len(PROBLEMS)
    assert page.locator('[data-name="standings"] tr.chosen').count() == len(ALGORITHMS) - 1

    entry = page.locator("#problem-0 .legend span").nth(1)
    entry.click()
    assert [mark for mark, opacity in opacities(figure).items() if opacity == 1] == ["a1"]
    assert {text.strip() for text in page.locator("[aria-pressed=true]").all_text_contents()} == {"=1+1"}
    for undo in entry.click, page.locator(".undo").click, lambda: page.keyboard.press("Escape"):
        undo()
        assert set(opacities(figure).values()) == {1}
        assert page.locator(".chosen, .undo:visible").count() == 0
        entry.press("Enter")
        expect(page.locator("#highlight")).to_have_value("1")


def test_a_figures_own_legend_highlights_too(visit, small):
    page = visit(small)
    page.locator('[data-name="leader-map"] text', has_text="<b>x</b>").last.click()
    expect(page.locator("#highlight")).to_have_value("0")


def test_tables_sort_by_what_their_cells_mean(visit, small):
    page = visit(small)
    table = page.locator('[data-name="cells"]')
    table.locator(".download").focus()
    # The order of the rows, ascending and descending. Missing values come last in both.
    orders = ["24103 30142", "41023 20143", "10423 24013", "23041 40321"]
    orders += ["42103 30124", "31024 20134", "42310 01324", "43201 02341", "34120 14302"]
    for column, both in enumerate(orders):
        page.keyboard.press("Tab")
        for state, order in zip(["ascending", "descending", None], [*both.split(), "01234"], strict=True):
            page.keyboard.press("Enter")
            names, states = table.evaluate(
                """box => [[...box.querySelectorAll("td:first-child")].map(cell => cell.textContent),
                           [...box.querySelectorAll("th")].map(cell => cell.getAttribute("aria-sort"))]"""
            )
            assert names == [CELLS[int(row)][0] for row in order]
            assert states == [state if place == column else None for place in range(len(orders))]


def test_a_table_sorts_by_mouse(visit, small):
    page = visit(small + "#problem-0")
    table = page.locator('.table[data-name="problem-1"]')
    table.scroll_into_view_if_needed()
    table.get_by_role("button", name="Median").dblclick()
    assert first_cells(table) == ALGORITHMS[::-1]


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
    rows = list(csv.reader(io.StringIO(downloaded(page, "cells")[1])))
    assert [row[:2] for row in rows[1:4]] == [["001", "-inf"], ["n2", "-1.5e-9"], ["n10", "1234"]]


def test_a_figure_downloads_with_a_legend(visit, small):
    page = visit(small)
    assert page.locator(".download").count() == page.locator("figure, .table").count()
    name, text = downloaded(page, "problem-1-convergence")
    assert name == "problem-1-convergence.svg"
    assert [label.text for label in ElementTree.fromstring(text).iter(SVG + "text")][-4:] == ALGORITHMS
    own = page.locator('[data-name="leader-map"] text').all_text_contents()
    _, keyed = downloaded(page, "leader-map")
    assert [label.text for label in ElementTree.fromstring(keyed).iter(SVG + "text")] == own

    page.set_content(text)
    frame, last = page.locator("svg").bounding_box(), page.locator("text").last.bounding_box()
    assert last["x"] + last["width"] <= frame["x"] + frame["width"]
    assert last["y"] + last["height"] <= frame["y"] + frame["height"]


def test_printing_hides_the_controls_and_owns_up_to_a_filter(visit, small):
    page = visit(small)
    page.fill("#filter", "f1")
    page.select_option("#highlight", index=1)
    page.emulate_media(media="print")
    assert page.locator(":is(nav, input, select, button:not(.sort)):visible").count() == 0
    expect(page.locator("#problems .filtered")).to_be_visible()
