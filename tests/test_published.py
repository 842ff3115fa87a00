import numpy as np
import pandas as pd
import pytest
from scipy.stats import ttest_ind_from_stats

import reportgen
from reportgen.errors import ReportgenError
from reportgen.model.known import Published
from reportgen.stats.classic.t_tests import welch_from_summaries
from tests.commands import run, saved, table
from tests.studies import analyzed, finals

VALUES = {"A": [1.0, 2, 3, 4, 6], "B": [21.0, 22, 24, 25, 27]}
RUNS = finals(
    {(problem, name): np.add(own, shift) for shift, problem in enumerate("pq") for name, own in VALUES.items()}
)
HEADER = "algorithm,problem,mean,sd,n\n"
TWO = HEADER + "X,p,10,2,51\nX,q,4,1.5,30\n"


@pytest.fixture
def file(tmp_path):
    def write(text):
        (tmp_path / "published.csv").write_text(text, "utf-8")
        return tmp_path / "published.csv"

    return write


@pytest.mark.parametrize("summaries", [(3.2, 1.9, 5, 10, 2, 51), (1e-8, 0, 10, 1e-6, 2e-6, 51), (5, 3, 2, 4, 1, 2)])
def test_welch_from_summaries_agrees_with_scipy(summaries):
    test = welch_from_summaries(*summaries)
    for side, p in ("less", test.p_less), ("greater", test.p_greater):
        assert p == pytest.approx(ttest_ind_from_stats(*summaries, equal_var=False, alternative=side).pvalue, rel=1e-9)


@pytest.mark.parametrize("other", [1, 2])
def test_two_deviations_of_zero_give_a_difference_and_no_test(other):
    test = welch_from_summaries(1, 0, 10, other, 0, 51)
    assert np.isnan(test.p_less) and np.isnan(test.p_greater) and test.difference == 1 - other


@pytest.mark.parametrize(("maximize", "sides"), [(False, ["better", "worse"]), (True, ["worse", "better"])])
def test_they_are_tested_by_welch_and_change_no_verdict(file, maximize, sides):
    results, plain = analyzed(RUNS, reference=file(TWO), maximize=maximize), analyzed(RUNS, maximize=maximize)
    tests = results.tables["published"]
    expected = ttest_ind_from_stats(np.mean(VALUES["A"]), np.std(VALUES["A"], ddof=1), 5, 10, 2, 51, equal_var=False)
    assert tests["welch_p"][0] == pytest.approx(expected.pvalue)
    assert tests["welch_p_holm"].min() == pytest.approx(4 * tests["welch_p"].min())
    assert tests["outcome"].tolist() == [*sides, "undecided", sides[1]]
    for name in "tests", "claims", "standings", "ranks":
        pd.testing.assert_frame_equal(results.tables[name], plain.tables[name])


def test_rounding_and_lost_runs_win_nothing(file):
    close = 100.2 + np.arange(5) / 1e6
    runs = finals({"close": close, "failed": [1, 2, 3, 4, np.inf], "single": [1], "lost": [1, 2, 3, 4, 5]})
    runs = runs.assign(cost=[*map(str, runs["cost"][:-1]), ""])
    tests = analyzed(runs, reference=file("mean,sd,n\n1.00E+02,1e-9,51\n")).tables["published"].set_index("algorithm")
    assert tests["outcome"].to_dict() == {
        "close": "undecided",
        "failed": "untested",
        "lost": "undecided",
        "single": "untested",
    }
    assert tests.index[tests["withheld"]].tolist() == ["close", "lost"]


@pytest.mark.parametrize(
    ("means", "ours", "outcome"),
    [
        (("2.10E+03", "3.91E+00"), 2104, "undecided"),
        (("2.10E+03", "3.91E+00"), 2105.0002, "undecided"),  # Beyond the rounding, but by less than chance.
        (("2.10E+03", "3.91E+00"), 2106, "worse"),
        (("2.10E+03", "3.91E+00"), 2094, "better"),
        (("2100.00", "1391.25"), 2100.1, "worse"),
        (("3.9", "12.4"), 3.93, "undecided"),
        (("0.00E+00", "3.91E+00"), 0.004, "worse"),
    ],
)
def test_a_published_mean_is_as_precise_as_its_table(file, means, ours, outcome):
    runs = finals({(problem, "A"): ours + np.linspace(-1e-3, 1e-3, 9) for problem in "pq"})
    text = f"{HEADER}X,p,{means[0]},1e-3,51\nX,q,{means[1]},1e-3,51\n"
    assert analyzed(runs, reference=file(text)).tables["published"]["outcome"][0] == outcome


@pytest.mark.parametrize(
    "text",
    [
        "Method,Function,Mean,Std Dev,Runs\nX,p,1.00E−06,2.00E−06,51\nX,q,-,-,51\n",
        "instance;n;algo;best;avg error;std;runs\np;100;X;0;0,000001;0,000002;51\n",
    ],
)
def test_papers_spellings_are_read(file, text):
    assert reportgen.load(RUNS, reference=file(text)).published == (Published("X", "p", 1e-6, 2e-6, 51),)


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("X,r,1,1,5", "no problem 'r'"),
        ("X,q,1,-1,5", "negative"),
        ("X,q,1,1,1", "at least 2"),
        ("X,q,1,,5", "'sd'"),
        ("X,q,1,one,5", "not a number"),
        ("X,p,1,1,5", "twice"),
        ("x,q,1,1,5", "only in spelling"),
        ("A,q,1,1,5", "also the name"),
    ],
)
def test_a_bad_row_is_refused_with_its_line(file, row, cause):
    with pytest.raises(ReportgenError, match=cause) as caught:
        reportgen.load(RUNS, reference=file(f"{HEADER}X,p,1,1,5\n{row}\n"))
    assert caught.value.file.endswith("published.csv") and caught.value.line == 3 and caught.value.remedy


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"names": {"X": "Y", "p": "first"}}, [("Y", "first"), ("Y", "q")]),
        ({"where": ["problem=q"]}, [("X", "q")]),
        ({"where": ["algorithm=A,X"]}, [("X", "p"), ("X", "q")]),
        ({"where": ["algorithm!=X"]}, []),
    ],
)
def test_names_and_conditions_apply_to_logs_and_to_a_stored_report(file, tmp_path, options, expected):
    reportgen.build(RUNS, tmp_path / "out", format="csv", reference=file(TWO))
    for records in reportgen.load(RUNS, reference=file(TWO), **options), reportgen.load(tmp_path / "out", **options):
        assert [(each.algorithm, each.problem) for each in records.published] == expected


def test_they_belong_to_the_main_metric_unless_a_column_says_otherwise(file):
    path = file("algorithm,problem,metric,mean,sd,n\nX,p,,1,1,5\nX,p,Seconds,2,1,5\n")
    metrics = reportgen.load(RUNS.assign(seconds=range(1, 21)), value="cost,seconds", reference=path).metrics
    assert [[each.mean for each in metric.published] for metric in metrics] == [[1], [2]]


def test_the_report_needs_the_file_no_more(file, tmp_path):
    reportgen.build(RUNS, tmp_path / "out", format="md", reference=(path := file(TWO)))
    path.unlink()
    run("verify", tmp_path / "out")
    reportgen.build(tmp_path / "out", tmp_path / "again", format="md")
    assert len(table(tmp_path / "again", "published")) == 4
    assert (tmp_path / "again" / "report.md").read_bytes() == (tmp_path / "out" / "report.md").read_bytes()


@pytest.mark.parametrize("options", [{}, {"value": "cost"}, {"minimize": True}])
def test_as_an_input_the_file_is_never_runs(file, tmp_path, options):
    with pytest.raises(ReportgenError, match="--reference"):
        reportgen.load([saved(RUNS, tmp_path / "runs.csv"), file(TWO)], **options)
    records = reportgen.load(tmp_path, **options)
    assert records.algorithms == ("A", "B") and any("--reference" in note.hint for note in records.notes)
