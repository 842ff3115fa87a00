import pandas as pd
import pytest

import reportgen
from reportgen.errors import ReportgenError
from tests.studies import analyzed, finals, random_search, simulated

TABLE = finals({(problem, name): [10, 12] for problem in ("f1", "f2", "g1") for name in "AB"})


def lookup(folder, text):
    (folder / "known.csv").write_text(text)
    return str(folder / "known.csv")


def test_names_give_what_renaming_the_table_would():
    table, names = simulated({"A": random_search(50), "B": random_search(90)}, (3, 4), 2), {"A": "Z", "f1": "last"}
    renamed = reportgen.load(table, names=names)
    expected = reportgen.load(table.astype({"algorithm": str, "problem": str}).replace(names))
    pd.testing.assert_frame_equal(renamed.to_frame(), expected.to_frame())
    assert renamed.problems == expected.problems


def test_groups_take_globs():
    problems = reportgen.load(TABLE, groups={"easy": ["f*"]}).problems
    assert [problem.group for problem in problems] == ["easy", "easy", ""]


def test_optima_become_targets_and_a_gap_is_noted(tmp_path):
    tables = analyzed(TABLE, optima=lookup(tmp_path, "problem,optimum\nf1,10\nf2,5\n"), target=1).tables
    assert tables["summary"]["solved"].dropna().tolist() == [1, 1, 0, 0]
    assert tables["notes"].query("kind == 'lookup'")["problem"].tolist() == ["g1"]


def test_a_reference_is_one_number_or_a_table(tmp_path):
    for given, expected in ("7.5", [7.5] * 3), (lookup(tmp_path, "problem,best\nf2,3\n"), [None, 3, None]):
        assert [problem.reference for problem in reportgen.load(TABLE, reference=given).problems] == expected


def test_scores_run_from_poor_to_good(tmp_path):
    assert reportgen.load(TABLE, scores=lookup(tmp_path, "problem,poor,good\nf1,20,0\n")).problems[0].scale == (20, 0)
    with pytest.raises(ReportgenError, match="not the better one"):
        reportgen.load(TABLE, scores=lookup(tmp_path, "problem,poor,good\nf1,0,20\n"))


def test_a_table_of_other_problems_is_refused(tmp_path):
    with pytest.raises(ReportgenError, match="none of the problems"):
        reportgen.load(TABLE, optima=lookup(tmp_path, "problem,optimum\nh9,1\n"))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"names": {"A": "B"}}, "same name"),
        ({"names": {"C": "D"}}, "'C'"),
        ({"groups": {"hard": ["h*"]}}, "No problem matches"),
        ({"deterministic": ["C"]}, "'C'"),
    ],
)
def test_names_that_fit_nothing_or_clash_are_refused(options, message):
    with pytest.raises(ReportgenError, match=message):
        reportgen.load(TABLE, **options)
