"""The view in the URL, on paper, and in the two themes."""

from urllib.parse import parse_qs, urlsplit

import pytest
from playwright.sync_api import expect

from tests.writers.browser.pages import settled, tick

pytestmark = pytest.mark.slow


def view_of(page):
    ticked = page.locator("#choice label:has(:checked)").all_text_contents()
    return ticked, page.locator("#highlight :checked").text_content(), page.input_value("#filter")


def is_dark(page):
    paper = page.evaluate("getComputedStyle(document.body).backgroundColor")
    figure = page.evaluate("getComputedStyle(document.querySelector('figure svg')).filter")
    assert (paper == "rgb(255, 255, 255)") == (figure == "none")
    return figure != "none"


def test_the_view_survives_a_link_a_reload_and_being_shared(visit, small):
    page = visit(small + "?from=mail")
    tick(page, "=1+1", "(μ,λ)-ES")
    page.select_option("#highlight", label="=1+1")
    page.fill("#filter", "& sphere")
    page.click('nav a[href="#methods"]')
    address, expected = page.url, (["=1+1", "(μ,λ)-ES"], "=1+1", "& sphere")
    query = {"from": ["mail"], "show": expected[0], "highlight": ["=1+1"], "filter": ["& sphere"]}
    assert (parse_qs(urlsplit(address).query), urlsplit(address).fragment) == (query, "methods")
    settled(page).reload()
    assert view_of(page) == expected
    expect(page.locator("#methods h2")).to_be_in_viewport()
    page.goto("about:blank")
    page.goto(address)
    assert view_of(page) == expected
    expect(settled(page).locator("#methods h2")).to_be_in_viewport()


def test_a_filter_that_hides_the_anchor_survives_a_reload(visit, small):
    page = visit(small + "#problem-0")
    page.fill("#filter", "nothing")
    page.reload()
    expect(page.locator("#filter")).to_have_value("nothing")


def test_names_that_the_report_lacks_are_passed_over(visit, crossing):
    page = visit(crossing + "?show=late&show=gone&highlight=early")
    assert view_of(page) == (["late"], "None", "")


def test_printing_hides_the_controls_and_owns_up_to_the_view(visit, crossing):
    page = visit(crossing + "?show=late&show=poor&filter=p1", scheme="dark")
    page.emulate_media(media="print")
    assert page.locator(":is(nav, input, select, button:not(.sort)):visible").count() == 0
    assert page.locator("#view p:visible").count() == 2
    assert not is_dark(page)


def test_the_theme_follows_the_system_without_the_script(visit, crossing):
    assert is_dark(visit(crossing, scheme="dark", java_script_enabled=False))


def test_the_switch_overrules_the_system_and_is_remembered(visit, crossing):
    page = visit(crossing, storage_state={})
    assert not is_dark(page)
    page.select_option("#theme", "dark")
    page.reload()
    assert is_dark(page)
    page.emulate_media(color_scheme="dark")
    page.select_option("#theme", "light")
    assert not is_dark(page)
    page.select_option("#theme", "")
    assert is_dark(page)
