"""The page at 390 px."""

import pytest
from playwright.sync_api import expect

import reportgen
from tests.writers.browser.pages import overflows, settled
from tests.writers.browser.studies import crossing_runs

pytestmark = pytest.mark.slow


def test_long_names_widen_neither_the_page_nor_a_table(visit, small):
    page = visit(small)
    for width in 1400, 1024, 390:
        page.set_viewport_size({"width": width, "height": 800})
        assert not overflows(page)
        cell = page.locator('[data-name="algorithms"] td:nth-child(2)').first.bounding_box()
        assert cell["x"] + cell["width"] < width


@pytest.mark.parametrize("study", ["crossing", "crowd"])
def test_no_lettering_in_a_figure_is_under_nine_pixels(visit, request, study):
    page = visit(request.getfixturevalue(study), width=390)
    sizes = page.locator("figure svg").evaluate_all(
        """figures => figures.flatMap(svg => [...svg.querySelectorAll("text")].map(text =>
          parseFloat(getComputedStyle(text).fontSize) * svg.getScreenCTM().a))"""
    )
    assert min(sizes) >= 8.99
    assert not overflows(page)


@pytest.mark.parametrize("name", ["cells", "leader-map"])
def test_what_is_too_wide_says_so_and_can_be_seen_to_its_end(visit, small, name):
    page = visit(small, width=390)
    box = page.locator(f'[data-name="{name}"]')
    box.scroll_into_view_if_needed()
    back, on = box.locator(".sideways button").first, box.locator(".sideways button").last
    expect(back).to_be_disabled()
    for _ in range(5):
        on.dispatch_event("click")
    expect(on).to_be_disabled()
    assert box.locator(".scroll > *").evaluate("content => content.getBoundingClientRect().right") < 390


def test_every_cell_of_the_changes_table_is_whole(visit, crossing_folder, tmp_path):
    table = crossing_runs()
    table.loc[table["algorithm"] == "late", "error"] *= 1234.5
    reportgen.build(table, tmp_path, format="html", jobs=1, baseline=crossing_folder, target=1.0)
    page = settled(visit((tmp_path / "report.html").as_uri() + "#table-changes", width=390))
    cells = page.locator('.table[data-name="changes"] td').evaluate_all(
        "cells => cells.map(cell => [cell.getBoundingClientRect().right, cell.scrollWidth - cell.clientWidth])"
    )
    assert cells
    assert all(right <= 390 and hidden <= 0 for right, hidden in cells)


@pytest.mark.parametrize("width", [390, 740, 1000])
def test_no_cell_of_the_standings_runs_into_the_next(visit, crossing, width):
    cells = visit(crossing, width=width).locator('[data-name="standings"] td')
    assert set(cells.evaluate_all("cells => cells.map(cell => cell.scrollWidth > cell.clientWidth + 1)")) == {False}
