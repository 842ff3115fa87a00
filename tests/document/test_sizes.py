import re

import numpy as np
import pandas as pd
import pytest

import reportgen
from reportgen.document.context import Context
from reportgen.document.sections.sizes import problem_size_tables, sizes_section
from tests.pages import text_of
from tests.simulation.sizes import saturating
from tests.studies import analyzed, every, finals, learning, simulated
from tests.support import DATA

RELEASE = DATA / "studies" / "solver-release.csv"


def numbers_in(text):
    return [float(number) for number in re.findall(r"(?<![\w.-])\d+(?:\.\d+)?(?![\d%])", text)]


def draws(seed, runs=15):
    return np.random.default_rng(seed).lognormal(0, 0.2, runs)


def context_of(results):
    return Context(results.analysis, results.analysis.settings)


def size_findings(results):
    return [text for text in results.findings if " times " in text or re.search("(higher|lower) in", text)]


@pytest.mark.slow
def test_solve_times_open_with_the_speed_up_and_every_format_has_the_table(tmp_path):
    results = analyzed(RELEASE)
    headline, size, *_ = results.findings
    assert headline.startswith("ours-2.0 is typically fastest")
    assert size.index("rival") < size.index("ours-1.9")
    assert numbers_in(size) == [1.24, 1.07, 1.47, 119, 120, 118, 9.48, 9.69, 1.7, 1.5, 1.9]
    reportgen.render(results, tmp_path, format=["html", "tex"])
    for file in "report.html", "tex/tables/sizes.tex":
        assert "1.68 (1.53 to 1.85)" in text_of((tmp_path / file).read_text("utf-8"))
    assert len(pd.read_csv(tmp_path / "tables" / "sizes.csv")) == 3 * (1 + 12)


def test_a_size_needs_a_claim_and_an_interval_on_the_winners_side():
    many = {f"X{i}": draws(i + 10, 4) for i in range(5)}
    unclaimed = analyzed(finals({"A": draws(0, 4) * 9} | many))
    assert unclaimed.tables["claims"].empty
    assert (unclaimed.tables["sizes"]["interval_favours"] != "").any()
    assert not size_findings(unclaimed)
    tied = analyzed(finals({"A": [1] * 20 + [2] * 20, "B": [1] * 4 + [2] * 36}))
    assert len(tied.tables["claims"]) == 1
    assert not size_findings(tied)


def test_a_difference_is_stated_in_the_winners_direction():
    a, b = 10 + draws(0), 13 + draws(1)
    for maximize, word in (False, "lower"), (True, "higher"):
        [text] = size_findings(analyzed(finals({"A": a, "B": b}, "y"), maximize=maximize, minimize=not maximize))
        assert word in text
        assert text.startswith("Against A, B " if maximize else "Against B, A ")
        assert numbers_in(text)[0] == round(np.median(b - a[:, None]), 2)


def test_an_open_interval_is_stated_as_a_bound():
    times = finals({"A": draws(0), "B": np.full(15, 10.0)}, "seconds")
    results = analyzed(times.assign(solved=times["seconds"] < 10))
    [row] = results.tables["sizes"].itertuples()
    assert row.high == np.inf
    assert f"at least {row.low:.3g} times" in results.findings[1]


def test_many_pairs_are_printed_for_one_algorithm():
    study = finals({(problem, f"X{i}"): draws([i, ord(problem)], 4) * (i + 1) for problem in "pq" for i in range(9)})
    context = context_of(analyzed(study, independent=True))
    [typical] = sizes_section(context).parts[0].tables
    tables = dict(problem_size_tables(["p", "q"], context))
    for table in typical, tables["p"], tables["q"]:
        assert [row[:2] for row in table.rows] == [("X0", f"X{i}") for i in range(1, 9)]
        assert all(row[2].value < 1 for row in table.rows)


def test_the_runner_up_comes_before_the_weakest():
    study = finals(
        {(p, name): draws([k, ord(p)]) * k for p in "pqrstu" for k, name in enumerate(["A1", "B1", "C1"], 1)}
    )
    [text] = size_findings(analyzed(study, independent=True))
    assert re.findall(r"Against (\w+)", text) == ["B1", "C1"]


def test_a_huge_ratio_has_an_exponent():
    results = analyzed(finals({(p, n): draws(ord(p)) * k for p in "pq" for n, k in (("A", 1e10), ("B", 1))}, "reward"))
    [table] = sizes_section(context_of(results)).parts[0].tables
    for text in (*table.rows[0][2:], *size_findings(results)):
        assert "1e10" in text
        assert not re.search(r"\d,\d{3}", text)


def test_the_caption_names_an_algorithm_that_is_passed_after_stopping():
    early, late = learning(every(200, 2000), saturating(300, 60)), learning(every(200, 20_000), saturating(5000))
    results = analyzed(simulated({"Early": early, "Late": late}, 8, 2, value="reward"))
    [table] = sizes_section(context_of(results)).parts[0].tables
    assert "Early" in table.caption
    assert not any("Final" in column for column in table.columns)
