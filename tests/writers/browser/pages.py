"""Ways to look at an open page."""

import csv
import io


def downloaded(page, name):
    with page.expect_download() as waiting:
        page.locator(f'[data-name="{name}"] .download').first.dispatch_event("click")
    return waiting.value.suggested_filename, waiting.value.path().read_text(encoding="utf-8")


def downloaded_rows(page, name):
    return list(csv.reader(io.StringIO(downloaded(page, name)[1])))


def first_cells(rows):
    return [text.strip() for text in rows.locator("td:first-child").all_text_contents()]


def overflows(page):
    return page.evaluate("document.documentElement.scrollWidth > document.documentElement.clientWidth")


def settled(page):
    """Waits until the page has stopped adjusting its scroll position."""
    page.evaluate("async () => { for (let frame = 0; frame < 6; frame++) await new Promise(requestAnimationFrame) }")
    return page


def tick(page, *names):
    for name in names:
        page.locator("#choice").get_by_label(name, exact=True).click()


def anchor_of(page, name):
    return dict(page.evaluate("JSON.parse(study.textContent).problems"))[name]
