import re
import runpy
import shutil
from collections import Counter

import pytest

import reportgen
from reportgen.document.context import Context
from reportgen.document.numbering import Number, link_targets, number_everything, with_anchors
from reportgen.document.parts import Sentence
from reportgen.document.report import Report
from reportgen.document.sections import appendix
from reportgen.tasks import Tasks
from reportgen.writers.html import page
from tests.studies import analyzed, finals, random_search, simulated, time_to_solve
from tests.support import EXAMPLES


def curves(problems, **options):
    makers = {name: random_search(200, 4**i) for i, name in enumerate("ABC")}
    return analyzed(simulated(makers, runs=8, problems=problems), **options)


def two_metrics(problems):
    table = simulated({name: random_search(200, 4**i) for i, name in enumerate("ABC")}, runs=8, problems=problems)
    return analyzed(table.assign(error=table["cost"] ** 0.5 * (1 + (table["algorithm"] == "C"))), value="cost,error")


def weekly(folder):
    runpy.run_path(str(EXAMPLES / "weekly" / "experiment.py"))["prepare"](folder)
    config = shutil.copy(EXAMPLES / "weekly" / "report.toml", folder)
    return reportgen.build(config=config, output=folder / "out", format="md", jobs=1)


STUDIES = {
    "one problem": lambda _: curves(1),
    "a suite": lambda _: curves(3, focus="B", target=0.01),
    "solve times": lambda _: analyzed(
        simulated({"A": time_to_solve(3, 10), "B": time_to_solve(30, 10)}, problems=3, effort="seconds", value="solved")
    ),
    "problems without a page": lambda _: analyzed(
        finals({(f"p{i}", name): range(9 * (name == "A"), 14, 2) for i in range(105) for name in "AB"})
    ),
    "two metrics": lambda _: two_metrics(3),
    "two metrics on one problem": lambda _: two_metrics(1),
    "weekly": weekly,
}


def report_of(results):
    analysis = results.analysis
    return Report(Context(analysis, analysis.settings), Tasks(analysis.settings))


@pytest.fixture(scope="module", params=STUDIES)
def report(request, tmp_path_factory):
    return report_of(STUDIES[request.param](tmp_path_factory.mktemp("study")))


@pytest.mark.slow
@pytest.mark.parametrize("medium", ["html", "pdf"])
def test_every_link_has_one_target(report, medium):
    markup = page(report, medium).partition("<body")[2].partition("<script")[0]
    ids = Counter(re.findall(r' id="(.*?)"', markup))
    assert [name for name, count in ids.items() if count > 1] == []
    assert set(re.findall(r' href="#(.*?)"', markup)) - set(ids) == set()


def test_every_sentence_refers_to_something_with_a_number(report):
    sections = with_anchors(report.sections("html"))
    parts = [part for section in sections.values() for part in section.parts]
    sentences = [*(item for part in parts for item in part.items), *report.findings]
    sentences += [table.see for part in parts for table in part.tables if table.see]
    assert {anchor for sentence in sentences for anchor in sentence.anchors} - set(number_everything(sections)) == set()


def test_figures_and_tables_are_numbered_in_the_order_in_which_they_stand(report):
    markup = page(report, "html")
    for kind in "Figure ", "Table ", "Table A":
        printed = [int(number) for number in re.findall(rf"<b>{kind}(\d+)\. ", markup)]
        assert printed == list(range(1, len(printed) + 1))
        assert printed


def test_downloads_have_distinct_names(report):
    names = re.findall(r' data-file="(.*?)"', page(report, "html"))
    assert len(set(names)) == len(names) > 5


def test_a_download_names_its_problem():
    results = analyzed(finals({(problem, name): range(8) for problem in ("f8 10D", "f9/x") for name in "AB"}))
    markup = page(report_of(results), "html")
    assert {"f8-10D-tests", "f9-x-tests"} <= set(re.findall(r' data-file="(.*?)"', markup))


def test_fewer_full_tables_in_the_pdf_change_no_other_number(monkeypatch):
    monkeypatch.setitem(appendix.ROW_LIMITS, "pdf", 8)
    report = report_of(curves(3))
    on_screen, on_paper = (number_everything(with_anchors(report.sections(medium))) for medium in ("html", "pdf"))
    assert on_paper.items() < on_screen.items()
    assert link_targets(Sentence("", "table-tests-3", also=("tables-0",)), on_paper) == ["tables", "tables-0"]
    assert on_paper["table-summary-1"] == Number("Table", "A1")
