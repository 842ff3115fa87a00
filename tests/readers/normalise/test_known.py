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


@pytest.mark.parametrize(("heading", "mark"), [("bks", -1), ("optimum", -1), ("bks", -999)])
def test_a_placeholder_beside_positive_costs_is_no_best_known_value(heading, mark):
    records = reportgen.load(RUNS.assign(**{heading: [100] * 4 + [mark] * 4}))
    assert described(records) == [("p", None, 100, heading == "optimum"), ("q", None, None, False)]
    assert [note.problem for note in records.notes if note.kind == "placeholder"] == ["q"]


@pytest.mark.parametrize(
    "runs",
    [
        RUNS.rename(columns={"cost": "fitness"}).assign(bks=[100] * 4 + [-1] * 4),
        RUNS.assign(cost=RUNS["cost"] / 1000, bks=[0.1] * 4 + [-1] * 4),
        RUNS.assign(bks=[-450] * 4 + [-1] * 4),
        RUNS.assign(cost=[-3] * 4 + [110] * 4, bks=[None] * 4 + [-1] * 4),
    ],
)
def test_a_placeholder_that_may_be_real_is_asked_about(runs, tmp_path):
    with pytest.raises(ReportgenError, match="'q' the value -1") as caught:
        reportgen.load(runs, minimize=True)
    answer = {"minimize": True, **caught.value.suggestions[0]}
    assert reportgen.load(runs, **answer).problems[1].best_known is None
    (path := tmp_path / "known.csv").write_text("problem,optimum\nq,-1\n")
    assert reportgen.load(runs, optima=path, **answer).problems[1].best_known == -1


def test_negative_best_known_values_can_be_real():
    assert reportgen.load(RUNS.assign(fopt=-209.48)).problems[0].best_known == -209.48
    assert reportgen.load(RUNS.assign(cost=[0, 0.5, -0.9, 2] * 2, fopt=-1)).problems[0].best_known == -1
    several = RUNS.assign(loss=[-0.5, -0.9] * 4, bks=-1)
    metrics = reportgen.load(several, value="cost,loss").metrics
    assert [each.problems[0].best_known for each in metrics] == [None, -1]


def test_a_file_of_best_known_values_may_have_placeholders_too(tmp_path):
    (path := tmp_path / "known.csv").write_text("instance,bks\np,100\nq,-1\n")
    problems = reportgen.load(RUNS, optima=path).problems
    assert [(each.best_known, each.optimum) for each in problems] == [(100, 100), (None, None)]
    with pytest.raises(ReportgenError, match="'q' the value -1"):
        reportgen.load(RUNS.rename(columns={"cost": "fitness"}), optima=path, minimize=True)


def test_a_run_without_a_result_takes_no_best_known_value_from_another(tmp_path):
    for name, text in {"p/1": "cost,bks\n110,100\n", "p/2": "", "q/2": "cost,bks\n120,105\n"}.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / f"{name}.csv").write_text(text)
    (tmp_path / "r").mkdir()
    (tmp_path / "r" / "2.csv").touch()
    problems = reportgen.load(f"de={tmp_path}", pattern="{problem}/{run}.csv").problems
    assert [each.best_known for each in problems] == [100, 105, None]
