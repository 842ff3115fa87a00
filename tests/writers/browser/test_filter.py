"""Filtering problems by name."""

import pytest
from playwright.sync_api import expect

from tests.writers.browser.pages import anchor_of, first_cells, settled

pytestmark = pytest.mark.slow


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("f1 10D", ["f1 10D"]),
        ("10d F1", ["f1 10D"]),
        ("f1", ["f1 100D", "f1 10D"]),
        ("10D", ["f1 10D", "f11 10D"]),
        ("f11 1", ["f11 10D"]),
        ("sphere <img", ["<img src=x> & Sphere"]),
        ("(", []),
    ],
)
def test_the_filter_hides_all_that_belongs_to_other_problems(visit, small, text, names):
    page = visit(small)
    page.fill("#filter", text)
    expect(page.locator("#matches")).to_contain_text(f"{len(names)} of 5 ")
    expect(page.locator("#view")).to_contain_text(text)
    assert sorted(page.locator("nav .index a:visible").all_text_contents()) == names
    for shown in "#problems .part[id^=problem-]:visible h3", "#tables [id^=tables-]:visible summary":
        headings = page.locator(shown).all_text_contents()
        assert len(headings) == len(names)
        assert all(any(heading.endswith(name) for heading in headings) for name in names)
    assert page.locator("img").count() == 0
    page.click("#view .undo")
    assert page.locator(".unmatched, #view:visible").count() == 0


def test_the_filter_covers_every_table_by_problem(visit, crossing):
    page = visit(crossing + "?filter=p2")
    assert set(first_cells(page.locator('[data-name="targets"] tbody tr:visible'))) == {"p2"}
    assert page.locator("tr:visible > td:first-child", has_text="p1").count() == 0


def test_the_filter_covers_problems_without_a_page(visit, large):
    page = visit(large)
    page.fill("#filter", "q101")
    assert first_cells(page.locator("#other-problems tr:visible")) == ["q101"]
    page.fill("#filter", "q10")
    expect(page.locator("#other-problems")).to_be_hidden()
    assert page.locator("#problems h3:visible").count() == 1


def test_filtering_keeps_the_readers_place(visit, small):
    page = visit(small)
    heading = page.locator(f"#{anchor_of(page, 'f11 10D')} h3")
    page.locator("nav .index a", has_text="f11").click()
    settled(page).evaluate("scrollBy(0, -40)")
    before = heading.bounding_box()["y"]
    for text in "10D", "nothing", "":
        page.fill("#filter", text)
        settled(page)
        if text != "nothing":
            assert heading.bounding_box()["y"] == pytest.approx(before, abs=60 if text else 2)

    page.click('nav a[href="#methods"]')
    before = settled(page).locator("#methods").bounding_box()["y"]
    page.fill("#filter", "f11")
    assert settled(page).locator("#methods").bounding_box()["y"] == pytest.approx(before, abs=2)
