"""Several metrics and effort axes in one report."""

import re
from functools import cache, partial
from unittest.mock import Mock

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import false_discovery_control, gmean

import reportgen
from reportgen.analysis.metrics.scorecard import is_non_dominated
from reportgen.errors import ReportgenError
from reportgen.readers.tables import single
from reportgen.readers.tables.files import containers
from tests.commands import ODD_NAMES, contents, edit_manifest, forge, run, saved, stored, table
from tests.studies import analyzed
from tests.support import DATA, shared

KEYS = ["problem", "algorithm", "seed"]
RELEASE = DATA / "studies" / "solver-release.csv"


def trade(seed=0, problems=3, runs=10):
    """A has the lowest cost and takes longest, B is quickest, and C is worse than B throughout."""
    rng = np.random.default_rng(seed)
    names = [[f"p{i}" for i in range(problems)], list("ABC"), range(runs)]
    frame = pd.MultiIndex.from_product(names, names=KEYS).to_frame(index=False)
    for name, levels in {"cost": (10, 20, 30), "seconds": (9, 1, 3), "peak_mb": (100, 100, 100)}.items():
        frame[name] = frame["algorithm"].map(dict(zip("ABC", levels, strict=True))) * rng.lognormal(0, 0.05, len(frame))
    return frame


def along_steps(frame):
    steps = [
        frame.assign(step=step, cost=frame["cost"] * 6 / step, seconds=frame["seconds"] * step / 6)
        for step in range(1, 7)
    ]
    return pd.concat(steps).sort_values([*KEYS, "step"], ignore_index=True)


def long(frame):
    return frame.melt(KEYS, var_name="metric")


def rows_of(results, name, metric):
    rows = results.tables[name]
    return rows[rows["metric"] == metric].drop(columns="metric").reset_index(drop=True)


def winners(results, metric):
    return set(rows_of(results, "claims", metric)[["winner", "loser"]].itertuples(index=False, name=None))


@cache
def analyzed_trade(value):
    return analyzed(trade(), value=value)


@pytest.mark.slow
def test_each_metric_has_the_raw_tests_of_its_own_report():
    together = analyzed_trade("cost,seconds,peak_mb")
    for metric in "cost", "seconds", "peak_mb":
        alone = analyzed_trade(metric)
        for name in "summary", "tests":
            own, expected = (
                rows_of(each, name, metric).drop(columns="verdict", errors="ignore") for each in (together, alone)
            )
            pd.testing.assert_frame_equal(own, expected, check_categorical=False, check_dtype=False)
    assert winners(together, "cost") == {("A", "B"), ("A", "C"), ("B", "C")}
    assert winners(together, "seconds") == {("B", "A"), ("B", "C"), ("C", "A")}


def test_one_correction_spans_the_metrics():
    results = analyzed_trade("cost,seconds,peak_mb")
    p = results.tables["pairs"]["p_grid"]
    passed = int((false_discovery_control(p) <= 0.05).sum())
    assert results.analysis.family.comparisons == len(p) == 27
    assert results.analysis.family.threshold == pytest.approx(0.05 * passed / 27)
    alone = analyzed_trade("cost").tables["suite"]["p"]
    assert rows_of(results, "suite", "cost")["p"].tolist() == pytest.approx((3 * alone).tolist())


def test_every_table_names_its_metric_and_each_run_has_a_row_for_each():
    results = analyzed_trade("cost,seconds")
    assert [name for name, rows in results.tables.items() if "metric" not in rows] == []
    assert results.tables["runs"]["metric"].value_counts().to_dict() == {"cost": 90, "seconds": 90}
    assert reportgen.load(trade(), value="cost,seconds").to_frame().groupby("metric", observed=True)[
        "value"
    ].sum().to_dict() == pytest.approx(trade()[["cost", "seconds"]].sum().to_dict())


@pytest.mark.slow
def test_a_column_of_metrics_gives_all_of_them_whatever_the_order_of_rows():
    wide = analyzed_trade("cost,seconds,peak_mb")
    for rows in long(trade()), long(trade())[::-1]:
        results = analyzed(rows)
        pd.testing.assert_frame_equal(results.tables["tests"], wide.tables["tests"])
    assert [each.label for each in reportgen.load(long(trade()), value="SECONDS,cost").metrics] == ["seconds", "cost"]
    assert [each.label for each in reportgen.load(long(trade()), value="seconds").metrics] == ["seconds"]
    renamed = long(trade()).rename(columns={"value": "amount"})
    assert len(reportgen.load(renamed, value="amount").metrics) == 3


def test_each_file_may_hold_one_metric(tmp_path):
    for metric, rows in long(trade()).groupby("metric"):
        saved(rows, tmp_path / f"part-{len(metric)}-{metric[0]}.csv")
    records = reportgen.load(tmp_path)
    assert [(each.label, len(each.runs)) for each in records.metrics] == [
        ("cost", 90),
        ("seconds", 90),
        ("peak_mb", 90),
    ]
    assert [note for note in records.notes if note.kind == "passed_over"] == []
    assert len(reportgen.load(tmp_path, value="seconds").runs) == 90
    with pytest.raises(ReportgenError, match="Did you mean 'seconds'"):
        reportgen.load(tmp_path, value="secnds")


def test_a_run_that_lacks_one_metric_has_no_result_there():
    rows = long(trade())
    lacking = (rows["metric"] == "cost") & (rows["algorithm"] == "A") & (rows["seed"] > 1)
    results = analyzed(rows[~lacking])
    assert rows_of(results, "runs", "cost")["status"].value_counts().to_dict() == {"ok": 66, "no_result": 24}
    assert winners(results, "cost") == {("B", "C")}


@pytest.mark.parametrize(
    ("value", "options", "maximize"),
    [
        ("score,seconds", {"maximize": True}, [True, False]),
        ("score,spam", {"maximize": True}, [True, True]),
        ("score,spam", {"directions": {"score": "max", "sp*": "min"}}, [True, False]),
        ("seconds,score", {"directions": {"score": "max"}}, [False, True]),
        ("score,spam,seconds", {"maximize": True, "directions": {"spam": "min"}}, [True, False, False]),
    ],
)
def test_each_metric_has_its_own_direction(value, options, maximize):
    frame = trade().rename(columns={"cost": "score", "peak_mb": "spam"})
    assert [each.metric.maximize for each in reportgen.load(frame, value=value, **options).metrics] == maximize


def test_all_open_directions_are_asked_for_at_once():
    frame = trade().rename(columns={"cost": "score", "peak_mb": "spam"})
    with pytest.raises(ReportgenError) as error:
        reportgen.load(frame, value="score,spam,seconds")
    assert error.value.suggestions[0] == {"directions": {"score": "min", "spam": "min"}}
    with pytest.raises(ReportgenError, match="'spam'"):
        reportgen.load(frame, value="score,spam,seconds", maximize=True)


def test_a_direction_for_some_problems_leaves_the_other_metrics_alone():
    records = reportgen.load(trade(), value="cost,seconds", directions={"p0": "max"})
    assert [[each.metric.maximize for each in metric.traces()] for metric in records.metrics] == [
        [True, False, False],
        [False] * 3,
    ]


def test_each_metric_has_its_own_tracking_and_unit():
    frame = along_steps(trade()).rename(columns={"step": "evaluations"})
    frame["error"] = np.random.default_rng(0).random(len(frame))
    with pytest.raises(ReportgenError) as error:
        reportgen.load(frame, value="cost,error")
    records = reportgen.load(frame, value="cost,error", **error.value.suggestions[0])
    assert [each.design.is_learning_curve for each in records.metrics] == [False, True]
    rows = long(trade()).assign(unit=lambda rows: rows["metric"].map({"cost": "EUR", "seconds": "ms", "peak_mb": "MB"}))
    assert [each.metric.unit for each in reportgen.load(rows).metrics] == ["EUR", "ms", "MB"]


def test_options_that_give_a_value_are_about_the_main_metric():
    results = analyzed(along_steps(trade()), value="cost,seconds", target=15, at="3,6", reference=12)
    assert rows_of(results, "runs", "seconds")["solved"].isna().all()
    assert rows_of(results, "runs", "cost")["solved"].sum() == 30
    assert set(results.tables["reference"]["metric"]) == {"cost"}


def test_a_cost_along_a_trace_is_what_the_whole_run_used():
    results = analyzed(along_steps(trade()), value="cost,seconds,peak_mb")
    for metric in "seconds", "peak_mb":
        assert rows_of(results, "runs", metric)["value"].tolist() == pytest.approx(trade()[metric].tolist())


@pytest.mark.parametrize("fate", ["crashed", "killed"])
def test_runs_that_break_down_early_do_not_win_on_their_costs(fate):
    frame = trade(runs=20).assign(seconds=np.random.default_rng(1).normal(10, 0.1, 180))
    if fate == "crashed":
        is_lost = (frame["algorithm"] == "C") & (frame["seed"] > 3)
        frame = frame.assign(status=np.where(is_lost, "crashed", "ok"), seconds=frame["seconds"].mask(is_lost, 0.1))
    else:
        frame = along_steps(frame)
        frame = frame[(frame["algorithm"] != "C") | (frame["seed"] > 8) | (frame["step"] < 3)]
    results = analyzed(frame, value="cost,seconds")
    assert winners(results, "seconds") == set()
    assert rows_of(results, "suite", "seconds").empty


@pytest.mark.slow
def test_memory_is_not_judged_by_who_solves_sooner():
    for value in "seconds,peak_mb", "peak_mb":
        results = analyzed(RELEASE, value=value)
        assert winners(results, "peak_mb") == {("ours-1.9", "ours-2.0"), ("rival", "ours-2.0")}
        assert (rows_of(results, "runs", "peak_mb")["status"] == "no_result").sum() == 8


def test_equal_memory_makes_no_copies():
    frame = trade(problems=8).assign(peak_mb=lambda rows: 100 + rows["problem"].str[1].astype(int) * 1.37)
    assert set(analyzed(frame, value="cost,peak_mb").tables["runs"]["copy_of"]) == {""}


def test_the_main_metric_is_judged_on_each_axis():
    results = analyzed(along_steps(trade()), value="cost", effort="step,seconds", budget=6)
    alone = analyzed(along_steps(trade()), value="cost", effort="seconds")
    assert [each.records.label for each in results.analysis.metrics] == ["cost", "cost by seconds"]
    assert rows_of(results, "tests", "cost by seconds")["p_grid"].equals(alone.tables["tests"]["p_grid"])
    with pytest.raises(ReportgenError, match="is no axis"):
        reportgen.load(trade(), value="cost", effort="seconds,peak_mb")


def test_a_heading_may_hold_a_comma():
    records = reportgen.load(trade().rename(columns={"cost": "cost, EUR"}), value="cost, EUR", minimize=True)
    assert [each.label for each in records.metrics] == ["cost, EUR"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"value": "cost,secnds"}, "Did you mean 'seconds'"),
        ({"value": "cost,COST"}, "named twice"),
        ({"value": "cost,seconds", "track": "csot=best"}, "Did you mean 'cost'"),
        ({"value": "cost,seconds", "names": {"seconds": "cost"}}, "two metrics the same name"),
    ],
)
def test_a_slip_in_naming_metrics_is_an_error(options, message):
    with pytest.raises(ReportgenError, match=message):
        reportgen.load(trade(), **options)


def test_costs_are_described_and_not_tested_unless_named():
    results = analyzed(trade())
    expected = trade().groupby(["problem", "algorithm"])[["seconds", "peak_mb"]].median()
    for name in expected:
        assert rows_of(results, "costs", name)["median"].tolist() == expected[name].tolist()
    assert set(results.tables["tests"]["metric"]) == {"cost"}
    assert set(analyzed_trade("cost,seconds").tables["costs"]["metric"]) == {"peak_mb"}
    described = rows_of(analyzed(along_steps(trade()), effort="step"), "costs", "seconds")
    assert described["median"].tolist() == pytest.approx(expected["seconds"].tolist())


def test_the_scorecard_and_the_findings_tell_the_trade_off():
    results = analyzed_trade("cost,seconds")
    seconds = rows_of(results, "scorecard", "seconds").set_index("algorithm")
    medians = trade().groupby(["algorithm", "problem"])["seconds"].median()
    assert seconds["value"].to_dict() == pytest.approx(medians.groupby("algorithm").agg(gmean).to_dict())
    assert seconds[["wins", "losses"]].to_numpy().tolist() == [[0, 6], [6, 0], [3, 3]]
    assert seconds["non_dominated"].tolist() == [True, True, False]
    assert [scores.best for scores in results.analysis.scorecard.scores] == ["A", "B"]
    overall = results.tables["disagreements"].query("problem == ''")
    assert set(overall[["winner", "loser", "metric"]].itertuples(index=False, name=None)) == {
        *(("A", "B", "cost"), ("B", "A", "seconds"), ("A", "C", "cost"), ("C", "A", "seconds"))
    }
    assert "A beats B on cost but loses to it on seconds" in results.findings[1]


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.lists(st.tuples(*[st.integers(0, 3)] * 3), min_size=1, max_size=7))
def test_dominance_agrees_with_its_definition(points):
    def dominates(one, other):
        return one != other and all(a <= b for a, b in zip(one, other, strict=True))

    expected = [not any(dominates(rival, own) for rival in points) for own in points]
    assert is_non_dominated(np.array(points, float)).tolist() == expected


@pytest.fixture(scope="module", params=[1, 3], ids="{} problems".format)
def second_week(request, tmp_path_factory):
    frame, old = along_steps(trade(problems=request.param)), tmp_path_factory.mktemp("old")
    options = {"value": "cost,seconds,peak_mb", "effort": "step,seconds"}
    reportgen.build(frame, old, format="csv", jobs=1, **options)
    return analyzed(frame, baseline=old, history=old, **options)


@pytest.mark.slow
@pytest.mark.parametrize("preset", ["supplement", "release", "weekly"])
def test_every_link_has_one_target(tmp_path, second_week, preset):
    reportgen.render(second_week, tmp_path / "new", preset=preset, format="html")
    page = (tmp_path / "new" / "report.html").read_text()
    ids = re.findall(r'<\w+[^<>]* id="([^"]+)"', page)
    assert len(ids) == len(set(ids))
    assert set(re.findall(r'<a[^>]* href="#([^"]+)"', page.partition("<script")[0])) <= set(ids)


@pytest.mark.slow
def test_metrics_may_have_different_problems_and_algorithms(tmp_path):
    rows = long(trade().drop(columns="peak_mb"))
    lacks_cost = (rows["metric"] == "cost") & ((rows["problem"] == "p0") | (rows["algorithm"] == "C"))
    rows = rows[~lacks_cost].replace(
        {"metric": {"seconds": "error <b>"}, "algorithm": dict(zip("ABC", ODD_NAMES[2:], strict=False))}
    )
    results = reportgen.build(rows, tmp_path, format="html,md,tex", minimize=True, jobs=1)
    assert rows_of(results, "scorecard", "cost")["value"].isna().sum() == 1
    assert "error <b>" not in (tmp_path / "report.html").read_text()
    run("verify", tmp_path)


@pytest.mark.slow
def test_a_stored_report_builds_again_to_the_byte_and_verifies_in_another_version(tmp_path):
    logs, first, again = saved(along_steps(trade()), tmp_path / "runs.csv"), tmp_path / "first", tmp_path / "again"
    options = ("--value", "cost,seconds", "--effort", "step,seconds", "--names", "seconds=time", "--format", "html,md")
    run("build", logs, "-o", tmp_path / "old", *options)
    run("build", logs, "-o", first, "--baseline", tmp_path / "old", "--history", tmp_path / "old", *options)
    run("build", first, "-o", again)
    assert contents(again) == contents(first)
    assert set(reportgen.load(first, where="algorithm=A,B").further[0].algorithms) == {"A", "B"}
    edit_manifest(first, version="99.0")
    run("verify", first)
    runs = table(first, "runs")
    runs.loc[100, "value"] = "1"
    forge(first, "tables/runs.csv", runs.to_csv(index=False).encode())
    assert "runs.csv, line 102" in run("verify", first, status=1).output


@pytest.mark.slow
def test_every_metric_is_gated(tmp_path):
    run(
        "build",
        saved(trade(), tmp_path / "1.csv"),
        "-o",
        tmp_path / "old",
        "--value",
        "cost,peak_mb",
        "--format",
        "csv",
    )
    doubled = trade(1).assign(peak_mb=lambda rows: rows["peak_mb"] * np.where(rows["algorithm"] == "B", 2, 1))
    gate = ("-o", tmp_path / "new", "--baseline", tmp_path / "old", "--fail-on-regression", "--format", "csv")
    run("build", saved(doubled, tmp_path / "2.csv"), "--value", "cost,peak_mb", *gate, status=1)
    worse = table(tmp_path / "new", "changes").query("change == 'worse'")
    assert set(zip(worse["algorithm"], worse["metric"], strict=True)) == {("B", "peak_mb")}
    assert stored(tmp_path / "new", "results.json")["gate"]["regressions"] == len(worse)
    assert worse["test"].value_counts().to_dict() == {"problem": 3, "suite": 1}
    run("build", tmp_path / "2.csv", "--value", "cost,seconds", *gate)
    assert "The baseline has no seconds" in " ".join(table(tmp_path / "new", "notes")["text"])


def test_jmetal_gives_one_report_of_its_seven_indicators():
    records = reportgen.load(shared("public/jmetal"))
    assert [each.label for each in records.metrics if each.metric.maximize] == [records.label] == ["HV"]
    assert len(records.to_frame()) == 8400


def test_a_time_that_is_compared_is_not_the_axis_where_there_is_another():
    results = analyzed(along_steps(trade(problems=1)), value="cost,seconds")
    assert results.analysis.records.design.effort_name == "steps"
    assert [scores.best for scores in results.analysis.scorecard.scores] == ["A", "B"]


def test_a_win_on_memory_gets_no_caution_about_time():
    frame = trade(problems=1)
    frame["peak_mb"] *= frame["cost"]
    results = analyzed(frame, value="cost,peak_mb")
    assert ("A", "B") in winners(results, "peak_mb")
    assert results.analysis.effort_ratios
    assert not results.analysis.further[0].effort_ratios


def test_an_algorithm_without_a_figure_does_not_seem_dominated():
    frame = long(trade(problems=1).drop(columns="peak_mb")).query("algorithm != 'A' or metric != 'seconds'")
    (sentence,) = (text for text in analyzed(frame).findings if "non-dominated" in text)
    assert "leaves out A" in sentence


def test_page_one_tells_of_runs_that_only_a_further_metric_lost():
    frame = trade(problems=1)
    is_lost = (frame["algorithm"] == "B") & (frame["seed"] < 7)
    for metric in "cost", "peak_mb":
        findings = analyzed(frame.assign(**{metric: frame[metric].mask(is_lost)}), value="cost,peak_mb").findings
        (sentence,) = (text for text in findings if "7 runs of B have no result" in text)
        # A run without its main result is lost to every metric.
        assert sentence.startswith("7 runs") if metric == "cost" else "For peak_mb: 7 runs" in sentence


def test_what_holds_for_each_metric_is_said_once():
    findings = analyzed(trade(problems=1).query("algorithm == 'A'"), value="cost,seconds,peak_mb").findings
    assert findings[0].startswith("There is one algorithm")
    assert findings[1:] == ["All 10 runs have a result."]


def test_a_focus_says_nothing_of_whether_another_beats_all():
    findings = analyzed(trade(problems=1), value="cost,seconds", focus="C").findings
    assert findings[0].startswith("C is not shown")


def test_the_advice_on_a_direction_turns_that_metric_round():
    results = analyzed(trade(problems=1), value="cost,seconds")
    assert "--directions seconds=max" in " ".join(results.hints)


def test_benchexec_gives_time_and_memory(tmp_path):
    lines = ["tool" + "\ta" * 3 + "\tb" * 3, "run set" + "\tx" * 6, "tasks" + "\tstatus\tcputime (s)\tmemory (MB)" * 2]
    lines += [f"t{i}\ttrue\t1.{i}\t20{i}\ttrue\t5.{i}\t10{i}" for i in range(9)]
    lines += ["t9\ttrue\t2\t210\tTIMEOUT\t60\t1"]
    (tmp_path / "table.csv").write_text("\n".join(lines) + "\n")
    results = analyzed(tmp_path / "table.csv", value="cputime,memory")
    assert results.analysis.scorecard.scores[0].best == "a (x)"
    memory = rows_of(results, "runs", "memory (MB)").query("algorithm == 'b (x)'")
    assert memory["status"].tolist() == ["ok"] * 9 + ["no_result"]
    assert memory["value"].tolist()[:9] == list(range(100, 109))


def test_the_scorecard_of_many_algorithms_shows_the_best_of_each_metric(tmp_path):
    rows = [(f"alg{i}", seed, 10 + 2 * i + seed / 9, 40 - 2 * i + seed / 9) for i in range(10) for seed in range(2)]
    frame = pd.DataFrame(rows, columns=["algorithm", "seed", "cost", "seconds"])
    reportgen.build(frame, tmp_path / "out", value="cost,seconds", format="tex", jobs=1)
    (scorecard,) = (tmp_path / "out").rglob("scorecard.tex")
    assert {"alg0", "alg9"} <= set(re.findall(r"alg\d", scorecard.read_text()))


def test_two_times_keep_their_headings():
    frame = trade().rename(columns={"cost": "wall_seconds", "seconds": "cpu_seconds"})
    labels = [each.label for each in reportgen.load(frame, value="wall_seconds,cpu_seconds").metrics]
    assert labels == ["wall_seconds", "cpu_seconds"]


def test_a_column_of_successes_does_not_turn_each_metric_into_the_time():
    frame = trade(problems=1).rename(columns={"cost": "policy_size"})
    frame["solved"] = (frame["algorithm"] != "C") | (frame["seed"] > 1)
    results = analyzed(frame, value="seconds,policy_size", minimize=True)
    assert [scores.best for scores in results.analysis.scorecard.scores] == ["B", "A"]
    assert (rows_of(results, "runs", "policy_size")["status"] == "no_result").sum() == 2


def test_two_clocks_keep_their_names():
    frame = trade(problems=1).rename(columns={"cost": "cputime", "seconds": "walltime"})
    scores = analyzed(frame, value="cputime,walltime").analysis.scorecard.scores
    assert {each.metric: each.best for each in scores} == {"cputime": "A", "walltime": "B"}


def test_a_metric_without_any_result_is_named():
    with pytest.raises(ReportgenError, match="'peak_mb'"):
        analyzed(trade().assign(peak_mb=np.nan), value="cost,peak_mb")


def test_dominance_takes_figures_on_two_metrics():
    frame = trade(problems=1)
    frame["violation"] = (frame["algorithm"] == "B") * 1.0
    assert not any("non-dominated" in text for text in analyzed(frame, value="cost,seconds").findings)


@pytest.mark.slow
def test_a_scorecard_of_long_names_is_split_to_fit(tmp_path):
    frame = trade(problems=1, runs=2)
    names = [f"validation_of_model_{letter}_loss" for letter in "bcdef"]
    frame = frame[KEYS].assign(**dict.fromkeys(names, frame["cost"]))
    reportgen.build(frame, tmp_path / "out", value=names, minimize=True, format="tex", jobs=1)
    assert len(list((tmp_path / "out").rglob("*scorecard.tex"))) == 2


@pytest.mark.parametrize("name", ["runs.csv", "runs.csv.gz", "runs.jsonl", "runs.xlsx"])
def test_a_file_is_parsed_once_for_all_metrics_and_gives_what_each_gives_alone(tmp_path, monkeypatch, name):
    frame, path = trade(), tmp_path / name
    savers = {".jsonl": partial(frame.to_json, orient="records", lines=True), ".xlsx": frame.to_excel}
    savers.get(path.suffix, frame.to_csv)(path, index=False)
    parsers = {(single, "single_table"), (containers, "sheets")}
    spies = {each: Mock(wraps=getattr(*each)) for each in parsers}
    for (module, function), spy in spies.items():
        monkeypatch.setattr(module, function, spy)
    together = reportgen.load(path, value=["cost", "seconds", "peak_mb"], minimize=True).metrics
    assert sum(spy.call_count for spy in spies.values()) == 1
    for records, value in zip(together, ["cost", "seconds", "peak_mb"], strict=True):
        alone = reportgen.load(path, value=value, minimize=True)
        assert records.value.tolist() == alone.value.tolist() and together[0].inputs == alone.inputs
