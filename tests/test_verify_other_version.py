"""`verify` on the reports that versions 0.1.0 and 0.2.0 wrote, and on ours as a later version will see them."""

import shutil

import pandas as pd
import pytest

import reportgen
from tests.commands import ODD_NAMES, edit_manifest, forge, run, small_study, stored, table
from tests.studies import episodes, finals, learning, simulated
from tests.support import DATA

OLD = ("report-v1", "report-v1-statuses", "report-v1-episodes")


@pytest.fixture(params=OLD)
def report(request, tmp_path):
    return shutil.copytree(DATA / request.param, tmp_path / "report")


@pytest.fixture
def searches(tmp_path):
    return shutil.copytree(DATA / "report-v1", tmp_path / "report")


def replace_table(report, name, content):
    forge(report, f"tables/{name}.csv", content.to_csv(index=False).encode())


def test_an_untouched_report_verifies_and_names_the_version_for_its_verdicts(report):
    said = run("verify", report).stdout
    assert "verdicts and intervals were not confirmed" in said
    assert f"run verify with reportgen {stored(report)['version']}" in said
    assert "The report verifies." not in said


@pytest.mark.parametrize(
    ("name", "column"),
    [("runs", "value"), ("summary", "median"), ("summary", "runs"), ("tests", "mann_whitney_p_a")],
)
def test_an_edited_number_is_named(report, name, column):
    edited = table(report, name)
    row = edited.index[pd.to_numeric(edited[column]).abs().between(1e-9, 1e9)][-1]
    edited.loc[row, column] = repr(float(edited.loc[row, column]) * 1.0001)
    replace_table(report, name, edited)
    (line,) = [line for line in run("verify", report, status=1).stdout.splitlines() if "when rebuilt" in line]
    assert f"tables/{name}.csv, line {row + 2} (" in line
    assert f"{column} is {edited.loc[row, column]}, and " in line


@pytest.mark.parametrize("name", ["runs", "summary", "tests"])
def test_a_deleted_row_is_named(searches, name):
    whole = table(searches, name)
    replace_table(searches, name, whole.drop(index=3))
    said = run("verify", searches, status=1).stdout
    assert f"{name}.csv lacks the row of problem {whole.loc[3, 'problem']}" in said


def test_an_effort_that_another_table_names_cannot_be_deleted(searches):
    last = table(searches, "pairs").loc[0, "effort"]
    for name in "summary", "tests":
        whole = table(searches, name)
        replace_table(searches, name, whole[whole["effort"] != last])
    assert f"effort {last}." in run("verify", searches, status=1).stdout


@pytest.mark.parametrize(
    ("change", "said"),
    [
        (lambda tests: tests.assign(mann_whitney_p_b=""), "mann_whitney_p_b is empty, and "),
        (lambda tests: tests.assign(prob_a_better="high"), "prob_a_better is high, and "),
        (lambda tests: tests.assign(effort="late"), "no such row"),
        (lambda tests: tests.assign(a="other"), "no such row"),
        (lambda tests: pd.concat([tests, tests[:1]]), "no such row"),
        (lambda tests: tests.drop(columns="welch_p_a"), "has no column welch_p_a"),
        (lambda tests: tests.drop(columns="effort"), "has no column effort"),
        (lambda tests: tests[:0], "lacks the row"),
        (lambda tests: pd.DataFrame(), "cannot be read as a table"),
    ],
)
def test_any_other_change_to_the_raw_tests_is_named(searches, change, said):
    replace_table(searches, "tests", change(table(searches, "tests")))
    assert said in run("verify", searches, status=1).stdout


def test_a_table_cannot_be_dropped_with_its_hash(searches):
    (searches / "tables/tests.csv").unlink()
    edit_manifest(searches, files={name: sha for name, sha in stored(searches)["files"].items() if "tests" not in name})
    assert "tables/tests.csv belongs to the report" in run("verify", searches, status=1).stdout


def test_verdicts_and_the_order_of_rows_are_not_compared(searches):
    replace_table(searches, "tests", table(searches, "tests").assign(verdict="b", p_grid="0.5")[::-1])
    assert "except for p_grid and verdict" in run("verify", searches).stdout


def test_an_edited_effort_fails_even_where_no_test_lists_the_efforts(tmp_path):
    report = shutil.copytree(DATA / "report-v1-episodes", tmp_path / "report")
    summary = table(report, "summary")
    summary.loc[summary.index[summary["problem"] == "lone"][2], "effort"] = "1001"
    replace_table(report, "summary", summary)
    assert "lacks the row of problem lone, algorithm A, effort 1000." in run("verify", report, status=1).stdout


def test_a_later_version_is_named_as_later_whether_or_not_its_report_can_be_read(searches):
    edit_manifest(searches, version="10.0.0")
    assert "reportgen 10.0.0 built it, which is later" in run("verify", searches).stdout
    edit_manifest(searches, settings={"option_to_come": 1})
    assert "run verify with reportgen 10.0.0" in run("verify", searches, status=1).stdout


def test_a_manifest_without_a_version_fails(searches):
    edit_manifest(searches, version=None)
    assert "names no version" in run("verify", searches, status=1).stdout


def episode_study():
    makers = {"A": learning(episodes(200)), "B": learning(episodes(500))}
    return simulated(makers, 4, effort="steps", value="reward")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("study", "options"),
    [
        (small_study, {"target": 0.01, "paired": True}),
        (small_study, {"budget": 50, "grid": "linear", "focus": "slow"}),
        (episode_study, {}),
        (episode_study, {"at": [5000, 15000]}),
        (lambda: finals({(name, own): [1e-20, 3e-20, None] for name in ODD_NAMES for own in ODD_NAMES[3:5]}), {}),
    ],
)
def test_a_later_version_will_verify_our_reports(study, options, tmp_path, monkeypatch):
    reportgen.build(study(), tmp_path, format="csv", jobs=1, **options)
    monkeypatch.setattr("reportgen.verify.VERSION", "99.0.0")
    assert "were not confirmed" in run("verify", tmp_path).stdout
    summary = table(tmp_path, "summary")
    replace_table(tmp_path, "summary", summary.assign(max=pd.to_numeric(summary["max"]) * 2))
    assert "max is " in run("verify", tmp_path, status=1).stdout
