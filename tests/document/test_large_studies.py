import re

import numpy as np
import pandas as pd
import pytest

import reportgen
from reportgen.document.sections import appendix
from tests.pages import table_of
from tests.studies import analyzed, finals, random_search, simulated

pytestmark = pytest.mark.slow


def html_of(results, folder, **options):
    return (reportgen.render(results, folder, format="html", **options) / "report.html").read_text()


def test_past_a_hundred_problems_pages_go_to_the_choice_and_the_losses(tmp_path):
    rng, losses = np.random.default_rng(0), {"p7", "p99"}
    problems = [f"p{i}" for i in range(1, 121)]
    cells = {(p, name): rng.normal(9 * ((name == "A") == (p in losses)), size=8) for p in problems for name in "AB"}
    results = analyzed(finals(cells))
    page = html_of(results, tmp_path, show=["p120"])
    with_pages = set(re.findall(r'id="problem-\d+">\s*<h3>.*?</span> (.*?)</h3>', page))
    in_rows = set(
        re.findall(r"<tr><td[^>]*>(p\d+)<td[^>]*>", page.partition('id="other-problems"')[2].partition("</table>")[0])
    )
    assert len(with_pages) == 40 and with_pages >= {"p120", *losses}
    assert with_pages | in_rows == set(problems) and not with_pages & in_rows
    assert "40 of its 120 problems have a full page" in page
    assert set(results.tables["tests"]["problem"]) == set(problems)


@pytest.mark.parametrize(
    ("limit", "options", "efforts", "said"),
    [
        (10_000, {}, None, "Every row is printed"),
        (40, {}, ["1", "10", "100", "500"], "one effort a decade and the last"),
        (40, {"tables": "full"}, None, "Every row is printed"),
        (10, {}, ["500"], "only the last common effort"),
        (4, {}, ["500"], "1 problem, at the last common effort"),
    ],
)
def test_long_tables_are_thinned_and_say_so(limit, options, efforts, said, tmp_path, monkeypatch):
    monkeypatch.setitem(appendix.ROW_LIMITS, "html", limit)
    results = analyzed(simulated({"A": random_search(500), "B": random_search(500, 3)}, runs=8, problems=2))
    page = html_of(results, tmp_path, **options)
    head, rows = table_of(page, "tests-1")
    printed = [row[head[-1].index("Evaluations")] for row in rows]
    assert printed == (efforts or [f"{effort:.0f}" for effort in results.tables["tests"]["effort"].unique()])
    assert said in page


@pytest.mark.parametrize(("limit", "is_hinted"), [(10_000, False), (10, True)])
def test_the_terminal_says_how_to_print_every_row(limit, is_hinted, monkeypatch):
    monkeypatch.setitem(appendix.ROW_LIMITS, "pdf", limit)
    results = analyzed(simulated({"A": random_search(500), "B": random_search(500, 3)}, runs=8))
    assert any("--tables full" in hint for hint in results.hints) == is_hinted


def test_of_many_algorithms_the_best_keep_their_colour(tmp_path):
    rng = np.random.default_rng(1)
    page = html_of(analyzed(finals({f"n{i}": rng.normal(-5 * i, size=8) for i in range(14)})), tmp_path)
    legend = re.search(r'<p class="legend">(.*?)</p>', page, re.S)[1]
    assert re.findall(r"&nbsp;(n\d+)", legend) == [f"n{i}" for i in range(6, 14)]
    assert "the other 6" in legend


def test_of_many_algorithms_the_best_has_its_pairs_printed(tmp_path):
    rng = np.random.default_rng(1)
    cells = {(f"p{p}", f"n{i}"): rng.normal(-5 * i, size=8) for p in range(2) for i in range(14)}
    _, rows = table_of(html_of(analyzed(finals(cells)), tmp_path), "best-of-k")
    assert len(rows) == 13 and all("n13" in row[:2] for row in rows)


def test_a_solver_without_a_page_has_its_times_and_its_leader_in_a_row(tmp_path):
    runs = [
        {"problem": f"p{problem}", "algorithm": name, "run": run, "seconds": start + run, "solved": True}
        for problem in range(101)
        for name, start in (("fast", 1), ("slow", 51))
        for run in range(9)
    ]
    head, rows = table_of(html_of(analyzed(pd.DataFrame(runs)), tmp_path), "other-problems")
    assert head[-1] == ["Problem", "fast", "slow", "Leader"]
    assert {tuple(row[1:]) for row in rows} == {("5", "55", "fast")}
