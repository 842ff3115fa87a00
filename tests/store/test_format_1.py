"""A report of format version 1, which every later version must open. Never rebuild that folder."""

import pytest

import reportgen
from tests.commands import contents, run, stored, table
from tests.support import DATA

STORED = DATA / "report-v1"


def test_it_opens_whole():
    records = reportgen.load(STORED)
    keys = ["algorithm", "problem", "run"]
    assert records.runs[keys].to_numpy().tolist() == table(STORED, "runs")[keys].to_numpy().tolist()
    assert records.value[records.offsets[1:] - 1].tolist() == list(map(float, table(STORED, "runs")["value"]))
    assert (records.problems[0].scale, records.problems[0].reference, records.settings.target) == ((1, 0), 0.05, 0.02)
    assert [variant.setting for variant in records.variants] == ["1", "8"]
    assert (records.baseline.name, len(records.baseline.records.runs), len(records.history)) == ("earlier", 32, 32)


def test_it_renders_again_with_the_same_verdicts(tmp_path):
    run("build", STORED, "-o", tmp_path, "--format", "html", "--preset", "weekly")
    for name, column in ("tests", "verdict"), ("claims", "winner"), ("changes", "change"):
        assert len(table(STORED, name))
        again = table(tmp_path, name)
        again = again[again["test"] == "problem"] if name == "changes" else again  # The only test that it knew.
        assert again[column].tolist() == table(STORED, name)[column].tolist()


def test_a_later_version_verifies_its_numbers():
    assert "verdicts and intervals were not confirmed" in run("verify", STORED).output


def test_it_serves_as_a_baseline():
    changes = reportgen.analyze(reportgen.load(STORED), baseline=STORED).analysis.changes
    assert (changes.compared, len(changes.table), changes.status) == (4, 0, 0)


def test_it_gets_statuses_from_its_values():
    records = reportgen.load(STORED)
    assert set(records.runs["status"]) == set(records.baseline.records.runs["status"]) == {"ok"}
    assert records.runs["feasible_at"].isna().all()
    assert (records.columns, records.metric.unit, records.problems[0].maximize) == ((), "", None)


def test_a_report_with_statuses_units_and_directions_opens_whole():
    folder = DATA / "report-v1-statuses"
    records = reportgen.load(folder)
    assert records.runs["status"].tolist() == table(folder, "runs")["status"].tolist()
    assert set(records.runs["status"]) == {"ok", "failed", "infeasible", "no_result", "unfinished"}
    assert ([each.metric.maximize for each in records.traces()], records.metric.unit) == ([True, False], "points")
    assert {column.name: column.role for column in records.columns}["violation"] == "violation"
    assert "The report verifies" in run("verify", folder).output


@pytest.mark.parametrize("name", ["report-v1", "report-v1-statuses", "report-v1-episodes"])
def test_it_is_migrated_as_input_baseline_and_history_and_left_as_it_is(tmp_path, name):
    old, before = DATA / name, contents(DATA / name)
    results = reportgen.build(old, tmp_path, format="csv", baseline=old, history=old)
    assert stored(tmp_path)["format_version"] == 2
    assert set(table(tmp_path, "runs")["metric"]) == {stored(old, "results.json")["metric"]["value"]}
    assert reportgen.load(tmp_path).to_frame().equals(reportgen.load(old).to_frame())
    assert (results.analysis.changes.regressions, len(results.analysis.trend.reports)) == (0, 2)
    assert contents(old) == before
