import io
import re

import pandas as pd
import pytest
from pypdf import PdfReader

import reportgen
from tests.pages import table_of
from tests.studies import analyzed, descent, finals, random_search, simulated

SUMMARY = {"Min": "min", "Q1": "q1", "Median": "median", "Q3": "q3", "Max": "max", "Mean": "mean", "SD": "sd"}
TESTS = {"MW a": "mann_whitney_p_a", "MW b": "mann_whitney_p_b", "Welch a": "welch_p_a", "Deciding p": "p_grid"}


@pytest.fixture(scope="module")
def results():
    makers = {"A": random_search(500), "B": random_search(500, 9), "C": descent(200, 0.1)}
    return analyzed(simulated(makers, runs=[8, 9, 10], problems=2))


@pytest.fixture(scope="module")
def folder(results, tmp_path_factory):
    return reportgen.render(results, tmp_path_factory.mktemp("full"), format="html,pdf")


def html_of(results, folder):
    return (reportgen.render(results, folder, format="html") / "report.html").read_text()


def side_by_side(page, name):
    """{(the algorithms of a group, a heading): the texts by effort}"""
    (_, headings), rows = table_of(page, name)
    markup = page.split(f' data-name="{name}"')[1].partition("</thead>")[0]
    indices = re.findall(r'"col"[^>]* data-about="(.*?)"', markup)
    about = ["".join("ABC"[int(index)] for index in each.split()) for each in indices]
    frame = pd.DataFrame(rows).set_index(0)
    return {key: frame[place] for place, key in enumerate(zip(about, headings[1:], strict=True), 1)}


def values_of(texts):
    return [float(re.sub("[,<]", "", text).replace("−", "-").replace("–", "nan")) for text in texts]


@pytest.mark.slow
def test_each_summary_stands_under_its_algorithm_and_beside_its_effort(results, folder):
    columns = side_by_side((folder / "report.html").read_text(), "summary-2")
    for name, rows in results.tables["summary"].query("problem == 'f2'").groupby("algorithm", observed=True):
        for heading, key in SUMMARY.items():
            assert values_of(columns[name, heading].index) == pytest.approx(rows["effort"].tolist(), rel=5e-3)
            assert values_of(columns[name, heading]) == pytest.approx(rows[key].tolist(), rel=5e-4, abs=0)
    observed = results.tables["summary"].query("problem == 'f2' and algorithm == 'C'")["observed"]
    assert not observed.all()
    assert columns["C", "Runs"].tolist() == ["10" if each else "10†" for each in observed]


def test_each_test_stands_under_its_pair(results, folder):
    columns = side_by_side((folder / "report.html").read_text(), "tests-1")
    for (a, b), rows in results.tables["tests"].query("problem == 'f1'").groupby(["a", "b"], observed=True):
        for heading, key in TESTS.items():
            assert values_of(columns[a + b, heading]) == pytest.approx(rows[key].tolist(), abs=1.01e-4, nan_ok=True)
        assert [text.removesuffix(" wins") for text in columns[a + b, "Verdict"]] == rows["verdict"].tolist()


@pytest.mark.slow
def test_the_pdf_has_the_numbers_of_the_html_in_their_order(folder):
    pages = PdfReader(io.BytesIO((folder / "report.pdf").read_bytes())).pages
    lines = ["".join(line.split()) for page in pages for line in page.extract_text().splitlines()]
    page = (folder / "report.html").read_text()
    for name, wanted in ("summary-2", list(SUMMARY)), ("tests-2", ["a wins", "MW a", "MW b", "Welch a", "Welch b"]):
        columns = side_by_side(page, name)
        for subject in {subject for subject, _ in columns}:
            for effort, row in pd.DataFrame({each: columns[subject, each] for each in wanted}).iterrows():
                assert any(line.startswith(effort) and "".join(row) in line for line in lines)


def test_many_pairs_take_several_tables_that_hold_them_all(tmp_path):
    page = html_of(analyzed(simulated({name: random_search(20) for name in "ABCDEF"}, runs=5)), tmp_path)
    groups = [heading for name in ("tests-1", "tests-1-2") for heading in table_of(page, name)[0][0][1:]]
    assert len(set(groups)) == len(groups) == 15


def test_final_values_have_a_row_for_each_algorithm_and_each_pair(tmp_path):
    page = html_of(analyzed(finals({name: range(i, i + 8) for i, name in enumerate("ABC")})), tmp_path)
    assert [row[0] for row in table_of(page, "summary-1")[1]] == ["A", "B", "C"]
    assert [row[0] + row[1] for row in table_of(page, "tests-1")[1]] == ["AB", "AC", "BC"]
