import pandas as pd
import pytest

import reportgen
from reportgen import ReportgenError
from tests.commands import contents, run, saved, small_study
from tests.studies import analyzed, claimed, finals


@pytest.mark.slow
def test_the_three_stages_build_and_the_command_write_the_same_bytes(tmp_path):
    runs, old = saved(small_study(), tmp_path / "runs.csv"), tmp_path / "old"
    reportgen.build(small_study(1), old, format="csv")
    results = reportgen.analyze(reportgen.load(runs, names={"fast": "F"}), alpha=0.01, baseline=old, history=[old])
    assert reportgen.render(results, tmp_path / "a", format="html,md", title="T") == tmp_path / "a"
    options = {"alpha": 0.01, "baseline": old, "history": old, "format": "html,md", "title": "T", "names": "fast=F"}
    assert reportgen.build(runs, tmp_path / "b", **options).findings == results.findings
    run(
        "build", runs, "-o", tmp_path / "c", *(word for name, value in options.items() for word in (f"--{name}", value))
    )
    assert contents(tmp_path / "a") == contents(tmp_path / "b") == contents(tmp_path / "c")


def test_every_kind_of_input_gives_the_same_runs(tmp_path):
    study = small_study()
    untouched = study.copy()
    frames = {name: runs.drop(columns="algorithm") for name, runs in study.groupby("algorithm", observed=True)}
    files = {name: saved(frame, tmp_path / f"{i}.csv") for i, (name, frame) in enumerate(frames.items())}
    path, expected = saved(study, tmp_path / "all.csv"), reportgen.load(study).to_frame()
    for inputs in path, str(path), [path], tmp_path.glob("all*"), files, frames:
        pd.testing.assert_frame_equal(reportgen.load(inputs).to_frame(), expected)
    pd.testing.assert_frame_equal(study, untouched)


def test_tables_are_the_csv_files_and_editing_them_changes_no_report(tmp_path):
    results = reportgen.build(small_study(), tmp_path / "a", format="csv")
    assert claimed(results) == {("fast", "slow")}
    assert {f"{name}.csv" for name in results.tables} == {path.name for path in (tmp_path / "a" / "tables").iterdir()}
    written = pd.read_csv(tmp_path / "a" / "tables" / "tests.csv")
    assert written["p_grid"].tolist() == pytest.approx(results.tables["tests"]["p_grid"].tolist(), 1e-12, nan_ok=True)
    results.tables["runs"].loc[:, "value"] = 0.0
    assert contents(reportgen.render(results, tmp_path / "b")) == contents(tmp_path / "a")


def test_a_notebook_shows_the_findings_as_text():
    results = analyzed(finals({"<b>x</b>": range(10), "B": range(20, 30)}))
    assert "<li>&lt;b&gt;x&lt;/b&gt; beats B" in results._repr_html_()
    assert repr(results).startswith("- <b>x</b> beats B")


@pytest.mark.parametrize(
    ("call", "said"),
    [
        (lambda study: reportgen.load(study, alhpa=0.1), "Did you mean 'alpha'"),
        (lambda study: reportgen.load(5), "Give a path"),
        (lambda study: reportgen.load([study]), "Give a path"),
        (lambda study: reportgen.load(study["cost"]), "Give a path"),
        (lambda study: reportgen.load(study[:0]), "no r"),
        (lambda study: reportgen.analyze(study), r"reportgen\.load\(\)"),
        (lambda study: reportgen.analyze(reportgen.load(study), maximize=True), r"Give it to reportgen\.load\(\)"),
        (lambda study: reportgen.render(reportgen.load(study), "unused"), r"reportgen\.analyze\(\)"),
        (lambda study: reportgen.render(analyzed(study), "unused", alpha=0.1), r"Give it to reportgen\.analyze\(\)"),
    ],
)
def test_misuse_is_our_own_error(call, said):
    with pytest.raises(ReportgenError, match=said):
        call(small_study())
