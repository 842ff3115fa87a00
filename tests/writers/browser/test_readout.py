"""The exact values under the pointer, a finger or the arrow keys."""

import re

import pytest
from playwright.sync_api import expect

from tests.writers.browser.pages import settled
from tests.writers.browser.studies import crossing_runs

pytestmark = pytest.mark.slow

FIGURE = "#figure-problem-1-comparison"


def spot(page, plot, tick):
    """The point of a plot that lies above a label of the effort axis."""
    label = settled(page).locator(f"{FIGURE} .after-strips text").get_by_text(tick, exact=True).bounding_box()
    area = page.locator(f"{FIGURE} {plot}").first.bounding_box()
    return label["x"] + label["width"] / 2, area["y"] + area["height"] / 2


def medians_shown(page):
    lines = [line.locator("> span").all_text_contents() for line in page.locator("#readout div").all()]
    return {name: float(values.split()[0].replace(",", "")) for name, values in lines}


def medians_at(effort):
    medians = (
        crossing_runs().query(f"problem == 'p1' and evaluations == {effort}").groupby("algorithm")["error"].median()
    )
    return pytest.approx(medians.to_dict(), rel=5e-3)


def test_pointing_at_a_curve_shows_the_medians_there(visit, crossing):
    page = visit(crossing + "#problem-0")
    page.mouse.move(*spot(page, ".readout", "10"))
    expect(page.locator("#readout b")).to_have_text("10 evaluations")
    assert medians_shown(page) == medians_at(10)
    page.mouse.move(700, 5)
    expect(page.locator("#readout")).to_be_hidden()


def test_a_duel_reads_out_only_its_own_curves_and_strip(visit, crossing):
    page = visit(crossing + "?show=early&show=late#problem-0")
    page.mouse.move(*spot(page, ".readout", "10"))
    assert set(medians_shown(page)) == {"early", "late"}
    page.mouse.move(*spot(page, ".strip.a1.a3 .readout", "1"))
    expect(page.locator("#readout div > :last-child")).to_have_text(re.compile(r"^early\b"))


def test_a_tap_shows_the_values_within_the_screen(visit, crossing):
    page = visit(crossing + "#figure-problem-1-comparison", width=390, has_touch=True)
    page.touchscreen.tap(*spot(page, ".readout", "10"))
    expect(settled(page).locator("#readout")).to_be_in_viewport(ratio=1)
    assert medians_shown(page) == medians_at(10)


def test_the_arrow_keys_step_through_efforts_and_strips(visit, crossing):
    page = visit(crossing + "#problem-0")
    page.locator(f"{FIGURE} .download").focus()
    page.keyboard.press("Shift+Tab")
    assert medians_shown(settled(page)) == medians_at(100)
    page.keyboard.press("Home")
    assert medians_shown(page) == medians_at(1)
    page.keyboard.press("ArrowRight")
    assert medians_shown(page) == medians_at(2)
    for _ in range(page.locator(f"{FIGURE} svg > .readout").count()):
        page.keyboard.press("ArrowDown")
    expect(page.locator("#readout b")).to_have_text("2 evaluations")
    expect(page.locator("#readout div > :first-child")).to_have_text("twin – early")
    page.keyboard.press("Escape")
    expect(page.locator("#readout")).to_be_hidden()
