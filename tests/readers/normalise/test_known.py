import pandas as pd
import pytest

import reportgen
from reportgen.errors import ReportgenError
from tests.studies import finals

RUNS = finals({(problem, name): [110, 120] for problem in "pq" for name in "AB"})
KNOWN = [100] * 4 + [105] * 4


def described(records):
    return [(each.name, each.size, each.best_known, each.is_optimal) for each in records.problems]


@pytest.mark.parametrize("heading", ["bks", "BKS", "best_known", "Best known solution", "bestKnownCost", "optimum"])
def test_columns_describe_problems_without_renaming_them_or_setting_targets(heading):
    records = reportgen.load(RUNS.assign(n=[5] * 4 + [9] * 4, **{heading: KNOWN}))
    assert described(records) == [("p", 5, 100, heading == "optimum"), ("q", 9, 105, heading == "optimum")]
    assert {(each.optimum, each.target, each.dimension) for each in records.problems} == {(None, None, None)}


def test_a_wide_table_gives_them_too():
    wide = pd.DataFrame({"instance": ["p", "q"], "n": [5, 9], "BKS": [100, "-"], "A": [110, 120], "B": [111, 125]})
    problems = reportgen.load(wide, wide="algorithms", minimize=True).problems
    assert [(each.size, each.best_known) for each in problems] == [(5, 100), (9, None)]


def test_flags_settings_and_other_quantities_are_not_taken():
    for runs in (
        RUNS.assign(n=30),
        RUNS.assign(fopt=[1.5, 7.5] * 4),
        RUNS.rename(columns={"cost": "gap"}).assign(bks=KNOWN),
    ):
        assert described(reportgen.load(runs)) == [("p", None, None, False), ("q", None, None, False)]


def test_the_column_belongs_to_the_nearest_metric_that_it_can_be_about():
    runs = RUNS.assign(bks=KNOWN, seconds=range(1, 9), loss=range(2, 10))
    metrics = reportgen.load(runs, value="seconds,cost,loss").metrics
    assert [each.problems[0].best_known for each in metrics] == [None, 100, None]
    metrics = reportgen.load(runs, value="loss,cost").metrics
    assert [each.problems[0].best_known for each in metrics] == [None, 100]


@pytest.mark.parametrize("value", ["precision", "delta_f"])
def test_a_distance_from_the_optimum_is_not_held_against_it(value):
    records = reportgen.load(RUNS.rename(columns={"cost": value}).assign(fopt=KNOWN), value=value, minimize=True)
    assert records.problems[0].best_known is None


def test_the_file_of_optima_may_have_its_values_first(tmp_path):
    (path := tmp_path / "known.csv").write_text("bks,instance\n100,p\n104,q\n")
    assert described(reportgen.load(RUNS, optima=path)) == [("p", None, 100, False), ("q", None, 104, False)]


def test_a_column_that_disagrees_with_itself_is_asked_about():
    runs = RUNS.assign(bks=[100, 100, 98, 98, *KNOWN[4:]])
    with pytest.raises(ReportgenError, match="'p' both 98 and 100") as caught:
        reportgen.load(runs)
    assert reportgen.load(runs, **caught.value.suggestions[0]).problems[0].best_known is None
    assert reportgen.load(RUNS.assign(bks=[100.25, 100.254] * 4)).problems[0].best_known == 100.254


def test_a_column_that_disagrees_with_the_option_is_asked_about(tmp_path):
    (path := tmp_path / "known.csv").write_text("instance,n,bks,source\np,5,100,x\nq,9,104,y\n")
    with pytest.raises(ReportgenError, match=r"'q' the value 104.*105") as caught:
        reportgen.load(RUNS.assign(bks=KNOWN), optima=path)
    records = reportgen.load(RUNS.assign(bks=KNOWN), optima=path, **caught.value.suggestions[0])
    assert described(records) == [("p", None, 100, False), ("q", None, 104, False)]


@pytest.mark.parametrize(
    ("header", "known", "is_optimal"),
    [("problem,BKS\n", 100, False), ("problem,best\n", 100, False), ("", 100, True), ("problem,target\n", None, False)],
)
def test_the_heading_of_the_optima_says_what_they_are(tmp_path, header, known, is_optimal):
    (path := tmp_path / "known.csv").write_text(f"{header}p,100\nq,104\n")
    problem = reportgen.load(RUNS, optima=path).problems[0]
    assert (problem.optimum, problem.best_known, problem.is_optimal) == (100, known, is_optimal)
