"""Blocks of `[[figures]]` and `[[tables]]` in a build."""

import pandas as pd
import pytest

import reportgen
from reportgen import ReportgenError, pipeline
from tests.figures.studies import finals, traces


@pytest.mark.parametrize(
    ("kind", "block", "named"),
    [
        ("figures", {"name": "convergance"}, "'convergence'"),
        ("figures", {"name": "ert"}, "'scaling'"),
        ("figures", {"name": "convergence"}, "'boxes'"),
        ("figures", {"name": "boxes", "problems": "F1"}, "'f1'"),
        ("figures", {"name": "boxes", "algorithms": ["a"]}, "'A'"),
        ("figures", {"name": "boxes", "metric": "speed"}, "speed"),
        ("figures", {"name": "boxes", "band": "sd"}, "band"),
        ("figures", {"name": "score-profile", "problems": "f1"}, "where"),
        ("tables", {"problems": "g*"}, "g*"),
        ("tables", {"against": "Z"}, "'Z'"),
        ("tables", {"against": "B"}, "--focus"),
        ("tables", {"cell": "gap"}, "--optima"),
        ("tables", {"cell": "ert"}, "effort axis"),
        ("tables", {"by": "dimension"}, "--dimension"),
        ("tables", {"at": 100}, "`at`"),
    ],
)
def test_a_bad_block_is_named_and_refused_before_the_analysis(kind, block, named, tmp_path, monkeypatch):
    monkeypatch.setattr(pipeline, "analyze", lambda *_: pytest.fail("The analysis began."))
    blocks = {kind: [{"name": "verdicts"}, block]}
    with pytest.raises(ReportgenError) as error:
        reportgen.build(finals("ABC", problems=2), tmp_path / "out", minimize=True, focus="A", **blocks)
    assert f"[[{kind}]] block 2" in str(error.value)
    assert named in str(error.value)


def test_an_effort_without_verdicts_is_refused_before_the_analysis(tmp_path, monkeypatch):
    options = {"minimize": True, "format": "md", "tables": [{"at": 123}]}
    reportgen.build(traces("AB"), tmp_path / "out", at=123, **options)
    assert (tmp_path / "out" / "paper" / "results.tex").exists()
    monkeypatch.setattr(pipeline, "analyze", lambda *_: pytest.fail("The analysis began."))
    with pytest.raises(ReportgenError, match="--at 123"):
        reportgen.build(traces("AB"), tmp_path / "out", **options)


def test_tables_and_figures_understand_the_same_names():
    table = traces("AB", problems=4)
    number = table["problem"].str[1:].astype(int) - 1
    table = table.assign(problem="g" + (number // 2).astype(str), dimension=2 + 3 * (number % 2))
    results = reportgen.analyze(reportgen.load(table, minimize=True, names={"A": "Ours"}))
    choice = {"problems": "g1", "algorithms": ["A"]}
    frame, figure = results.table(**choice).to_frame(), results.figure(**choice)
    assert list(frame.index) == [ax.get_title() for ax in figure.axes] == ["g1 2D", "g1 5D"]
    assert list(frame.columns) == [line.get_label() for line in figure.axes[0].lines] == ["Ours"]


def solver_runs(limit_of_easy=60):
    times = [
        (algorithm, problem, run, scale * slowness * run, limit)
        for problem, scale, limit in (("easy", 0.4, limit_of_easy), ("hard", 11, 60))
        for algorithm, slowness in (("A", 1.0), ("B", 1.2))
        for run in range(1, 7)
    ]
    rows = [(*names, min(time, limit), time <= limit) for *names, time, limit in times]
    return pd.DataFrame(rows, columns=["algorithm", "instance", "seed", "seconds", "solved"])


@pytest.mark.parametrize(("limit_of_easy", "columns"), [(60, ["A", "B"]), (2, ["Within seconds", "A", "B"])])
def test_a_solvers_table_gives_each_problems_effort_only_where_limits_differ(limit_of_easy, columns):
    table = reportgen.analyze(reportgen.load(solver_runs(limit_of_easy))).table(against="A")
    assert list(table.to_frame().columns) == columns
    assert ("within 60 seconds" in table.caption) == (limit_of_easy == 60)


@pytest.mark.parametrize("marks", ["report", "holm"])
@pytest.mark.parametrize("has_status", [False, True])
def test_solved_runs_are_counted_and_totalled_however_timeouts_are_logged(has_status, marks):
    runs = solver_runs()
    if has_status:
        runs["status"] = runs.pop("solved").map({True: "ok", False: "timeout"})
    frame = reportgen.analyze(reportgen.load(runs)).table(cell="solved", against="A", marks=marks).to_frame()
    assert frame.loc[["easy", "hard", "Total"]].to_numpy().tolist() == [
        ["6/6", "6/6 ∘"],
        ["5/6", "4/6 ∘"],
        ["11/12", "10/12"],
    ]


def test_a_part_of_a_wide_table_has_no_empty_summary_row():
    table = finals("AB", problems=3).eval("value = 1e7 + 1e5 * value").assign(bks=1e7, n=1000)
    source = reportgen.analyze(reportgen.load(table, minimize=True)).table(cell="gap", size="122mm").to_latex()
    assert source.count(r"\begin{tabular}") == 2
    assert source.count(r"\rgWin/\rgOpen/\rgLoss") == 1
