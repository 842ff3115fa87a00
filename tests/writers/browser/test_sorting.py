"""Sorting tables."""

import pytest

from tests.writers.browser.pages import first_cells
from tests.writers.browser.studies import ALGORITHMS, CELLS

pytestmark = pytest.mark.slow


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
