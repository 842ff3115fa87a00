"""Highlighting one algorithm."""

import pytest
from playwright.sync_api import expect

from tests.writers.browser.pages import first_cells
from tests.writers.browser.studies import ALGORITHMS, PROBLEMS

pytestmark = pytest.mark.slow


def unfaded(page, selector):
    """The algorithms that each of these elements is about, for those in full strength."""
    script = """marks => marks.filter(mark => getComputedStyle(mark).opacity == 1)
        .map(mark => mark.dataset.about ?? mark.getAttribute("class").match(/(?<=\\ba)\\d+/g)?.join(" "))"""
    return set(page.locator(selector).evaluate_all(script)) - {None}


def test_one_algorithm_is_highlighted_everywhere(visit, small):
    page = visit(small + "#problem-0")
    assert page.locator("#highlight option").all_text_contents() == ["None", *ALGORITHMS]
    page.select_option("#highlight", label="<b>x</b>")
    for elements in "#problem-0 figure svg [class]:not(.strip *)", "tr[data-about]", "th[data-about]":
        assert all("0" in about.split() for about in unfaded(page, elements))
    assert "0" in unfaded(page, "#problem-0 figure svg [class]")
    assert first_cells(page.locator("#problems tr.highlighted")) == ["<b>x</b>"] * len(PROBLEMS)


def test_a_legend_highlights_and_there_are_three_ways_back(visit, small):
    page = visit(small)
    entry = page.locator(".legend > span:visible").nth(1)
    entry.click()
    assert {text.strip() for text in page.locator("[aria-pressed=true]").all_text_contents()} == {"=1+1"}
    for undo in entry.click, page.locator("#view .undo").click, lambda: page.keyboard.press("Escape"):
        undo()
        assert unfaded(page, "#problem-0 figure svg [class]") >= {"0", "1", "2", "3"}
        assert page.locator(".highlighted, .faded, #view:visible").count() == 0
        entry.press("Enter")
        expect(page.locator("#highlight")).to_have_value("1")


def test_a_problem_with_an_algorithms_name_is_not_highlighted(visit, large):
    page = visit(large + "?highlight=B")
    rows = page.locator("#other-problems tr").count()
    marked = page.locator("#other-problems .highlighted").evaluate_all("cells => cells.map(cell => cell.cellIndex)")
    assert marked == [2] * rows
    assert (
        page.locator("#other-problems .faded").evaluate_all("cells => cells.map(cell => cell.cellIndex)") == [1] * rows
    )
