"""A report of format version 2, with two metrics, a baseline and a history. Never rebuild that folder."""

import reportgen
from tests.commands import contents, run, stored, table
from tests.support import DATA

STORED = DATA / "report-v2"


def test_it_opens_whole():
    assert stored(STORED)["format_version"] == 2
    results = reportgen.analyze(reportgen.load(STORED))
    keys = ["metric", "algorithm", "problem", "run", "status"]
    assert results.tables["runs"][keys].to_numpy().tolist() == table(STORED, "runs")[keys].to_numpy().tolist()
    assert [each.records.label for each in results.analysis.metrics] == ["error", "peak_mb"]
    assert len(results.analysis.trend.reports) == 3


def test_it_renders_again_with_the_same_verdicts(tmp_path):
    run("build", STORED, "-o", tmp_path, "--format", "html")
    for name, column in ("tests", "verdict"), ("claims", "winner"), ("changes", "change"), ("changes", "metric"):
        assert len(table(STORED, name))
        assert table(tmp_path, name)[column].tolist() == table(STORED, name)[column].tolist()


def test_it_verifies():
    assert "The report verifies" in run("verify", STORED).output


def test_it_serves_as_baseline_and_history_and_is_left_as_it_is(tmp_path):
    before = contents(STORED)
    results = reportgen.build(STORED, tmp_path, format="csv", baseline=STORED, history=STORED)
    assert [each.changes.regressions for each in results.analysis.metrics] == [0, 0]
    assert contents(STORED) == before
