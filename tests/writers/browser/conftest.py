"""The HTML report in Chromium. Every test also fails on a console error or a request to the network."""

import os
import re
import shutil

import pytest
from playwright.sync_api import sync_playwright

import reportgen
from tests.writers.browser.studies import ALGORITHMS, PROBLEMS, crossing_runs, runs, with_cells


@pytest.fixture(scope="package")
def browser():
    names = "chromium", "chromium-browser", "google-chrome", "google-chrome-stable", "chrome"
    program = next(filter(None, map(shutil.which, names)), None)
    if program is None and "CI" not in os.environ:
        pytest.skip("needs Chromium on the PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture(scope="session")
def small(tmp_path_factory):
    output = tmp_path_factory.mktemp("small")
    table = runs(ALGORITHMS, PROBLEMS, [1, 2, 5, 10, 20, 50, 100])
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("reportgen.document.sections.experiment.experiment_section", with_cells)
        reportgen.build(table, output, format="html", jobs=1, order=ALGORITHMS)
    return (output / "report.html").as_uri()


@pytest.fixture(scope="session")
def large(tmp_path_factory):
    output = tmp_path_factory.mktemp("large")
    # One problem has an algorithm's name.
    table = runs(["A", "B"], [*(f"q{i}" for i in range(104)), "B"], [1]).drop(columns="evaluations")
    reportgen.build(table, output, format="html", jobs=1, show=[f"q{i}" for i in range(40)])
    return (output / "report.html").as_uri()


@pytest.fixture(scope="session")
def crossing_folder(tmp_path_factory):
    """The order of the page is not that of the analysis, so that a side which is mixed up shows."""
    output = tmp_path_factory.mktemp("crossing")
    order = ["twin", "early", "poor", "late"]
    reportgen.build(crossing_runs(), output, format="html,csv", jobs=1, order=order, target=1.0)
    return output


@pytest.fixture(scope="session")
def crossing(crossing_folder):
    return (crossing_folder / "report.html").as_uri()


@pytest.fixture(scope="session")
def crowd(tmp_path_factory):
    output, names = tmp_path_factory.mktemp("crowd"), [f"alg{number}" for number in range(14)]
    reportgen.build(runs(names, ["p1", "p2"], [1, 10, 100]), output, format="html", jobs=1, order=names)
    return (output / "report.html").as_uri()


@pytest.fixture(scope="package")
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

    def opened(address, width=1400, scheme="light", **own_tab):
        page = browser.new_page(**own_tab) if own_tab else tab
        used.append(page)
        for event, listener in listeners.items():
            page.on(event, listener)
        page.set_default_timeout(10_000)
        page.emulate_media(media="screen", color_scheme=scheme)
        page.set_viewport_size({"width": width, "height": 800})
        page.goto(address)
        return page

    yield opened
    for page in used:
        page.goto("about:blank")
        for event, listener in listeners.items():
            page.remove_listener(event, listener)
    assert faults == []
