"""The contents, the menu and links."""

import pytest
from playwright.sync_api import expect

from tests.writers.browser.pages import anchor_of, overflows, settled
from tests.writers.browser.studies import PROBLEMS

pytestmark = pytest.mark.slow


def test_the_page_reads_without_the_script(visit, small):
    page = visit(small, width=390, java_script_enabled=False)
    assert page.locator("button, input, select, [role=button], [hidden]").count() == 0
    headings = [text.split(" ", 1)[1] for text in page.locator("#problems h3").all_text_contents()]
    assert sorted(headings) == sorted(PROBLEMS)
    expect(page.locator('nav a[href="#methods"]')).to_be_visible()
    page.locator("#tables-0 summary").click(force=True)
    expect(page.locator("#tables-0 table").first).to_be_visible()
    assert not overflows(page)


def test_a_name_in_the_leader_map_is_a_link_without_the_script(visit, small):
    page = visit(small, java_script_enabled=False)
    link = page.locator("#figure-leader-map").get_by_role("link", name="f11 10D")
    anchor, name = link.get_attribute("href"), page.locator("#figure-leader-map text", has_text="f11 10D")
    expect(page.locator(f"{anchor} h3")).to_contain_text("f11 10D")
    for follow in lambda: name.click(force=True), lambda: link.press("Enter"):
        follow()
        expect(page).to_have_url(small + anchor)
        page.go_back()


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
    settled(page)
    bar, heading = page.locator("nav").bounding_box(), page.locator("#problem-2 h3").bounding_box()
    assert bar["y"] == 0
    assert bar["height"] < 50 < heading["y"] < 200


def test_the_first_key_offers_to_skip_the_contents(visit, small):
    page = visit(small)
    page.keyboard.press("Tab")
    expect(page.locator(".skip")).to_be_in_viewport()
    page.keyboard.press("Enter")
    page.keyboard.press("Tab")
    assert page.locator("#findings :focus").count() == 1


def test_the_folded_menu_hands_the_focus_on(visit, small):
    page = visit(small, width=390)
    menu = page.locator(".menu")
    for key in "Tab", "Tab", "Enter", "Tab":
        page.keyboard.press(key)
    expect(page.locator("nav ol a").first).to_be_focused()
    page.keyboard.press("Escape")
    expect(menu).to_be_focused()
    expect(menu).to_have_attribute("aria-expanded", "false")

    page.keyboard.press("Enter")
    page.locator('nav a[href="#methods"]').press("Enter")
    expect(page.locator("#methods")).to_be_focused()

    menu.press("Enter")
    page.locator("nav a").last.press("Tab")
    assert page.locator("main :focus").count() == 1
    expect(menu).to_have_attribute("aria-expanded", "false")


def test_a_leader_map_row_leads_to_its_problem_even_if_hidden(visit, small):
    page = visit(small)
    page.fill("#filter", "nothing")
    page.locator("[data-problem]", has_text="f11").click()
    expect(page.locator(f"#{anchor_of(page, 'f11 10D')} h3")).to_be_in_viewport()
    expect(page.locator("#filter")).to_have_value("")
    page.go_back()
    expect(page.locator("#figure-leader-map")).to_be_in_viewport()
    expect(page.locator("#filter")).to_have_value("nothing")


def test_links_open_closed_tables(visit, small):
    page = visit(small + "#tables-3")
    expect(page.locator("#tables-3 table").first).to_be_in_viewport()
    assert page.locator("details[open]").count() == 1
    page.fill("#filter", "nothing")
    page.evaluate("location.hash = 'tables-1'")
    expect(page.locator("#tables-1 table").first).to_be_in_viewport()


def test_a_problem_without_a_page_is_found_in_its_row(visit, large):
    page = visit(large + "#problem-90")
    names, anchors = zip(*page.evaluate("JSON.parse(study.textContent).problems"), strict=True)
    assert anchors[90] == anchors[70] == "other-problems"
    expect(page.locator("tr.sought td").first).to_have_text(names[90])
    expect(page.locator("tr.sought")).to_be_in_viewport()
    page.fill("#filter", "q103")
    page.locator('a[href="#other-problems"] [data-problem="70"]').click()
    expect(page.locator("tr.sought td").first).to_have_text(names[70])
    expect(page.locator("tr.sought")).to_be_in_viewport()
