import json
import shutil

import pytest

import reportgen
from tests.commands import contents, edit_manifest, forge, run, saved, small_study, stored, table


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    return reportgen.render(
        reportgen.analyze(reportgen.load(small_study())), tmp_path_factory.mktemp("report"), format="html,md"
    )


@pytest.fixture
def report(original, tmp_path):
    return shutil.copytree(original, tmp_path / "report")


def edited(report, column, change):
    """summary.csv with one cell of its third row changed."""
    summary = table(report, "summary")
    summary.loc[2, column] = repr(change(float(summary.loc[2, column])))
    return summary.to_csv(index=False).encode()


def test_an_intact_report_verifies_and_is_left_alone(report):
    (report / "notes.txt").write_text("mine")
    before = contents(report)
    assert "byte for byte" in run("verify", report).stdout
    assert contents(report) == before


@pytest.mark.parametrize("with_hash", [False, True])
def test_an_edited_number_is_named(report, with_hash):
    content = edited(report, "median", lambda _: 123.5)
    forge(report, "tables/summary.csv", content) if with_hash else (report / "tables/summary.csv").write_bytes(content)
    said = run("verify", report, status=1).stdout
    assert "tables/summary.csv, line 4 (problem f1, algorithm fast, effort 3): median is 123.5, and " in said
    assert ("does not match its hash" in said) != with_hash


@pytest.mark.parametrize("versions", [{}, {"libraries": {}}, {"version": "0.0.1"}])
def test_an_edited_number_in_the_json_is_named(report, versions):
    results = stored(report, "results.json")
    results["pairs"][1]["p_grid"] = 0.75
    forge(report, "results.json", json.dumps(results).encode())
    edit_manifest(report, **versions)
    assert "results.json: pairs[1].p_grid is 0.75, and " in run("verify", report, status=1).stdout


@pytest.mark.parametrize(
    ("damage", "said"),
    [
        (lambda r: (r / "report.md").unlink(), "report.md is missing"),
        (lambda r: (r / "data/runs.parquet").unlink(), "cannot be rebuilt"),
        (lambda r: forge(r, "report.html", b"We win"), "report.html differs from its rebuild"),
        (lambda r: forge(r, "tables/claims.csv", b"problem\n"), "claims.csv has 0 rows"),
        (lambda r: edit_manifest(r, formats=["html"]), "report.md is in the manifest, but the rebuild has none"),
        (lambda r: edit_manifest(r, settings={"alpha": 0.2}), "alpha is 0.05, and 0.2 when rebuilt"),
        (lambda r: edit_manifest(r, inputs=[]), "inputs are not those"),
    ],
)
def test_any_other_difference_is_named(report, damage, said):
    damage(report)
    assert said in run("verify", report, status=1).stdout


def test_with_other_versions_numbers_are_compared_and_it_says_so(report):
    edit_manifest(report, libraries=stored(report)["libraries"] | {"numpy": "1.0"})
    forge(report, "tables/summary.csv", edited(report, "mean", lambda mean: mean * (1 + 1e-12)))
    said = run("verify", report).stdout
    assert "numpy 1.0, here" in said
    assert "numbers, verdicts and text were compared" in said
    forge(report, "tables/summary.csv", edited(report, "mean", lambda mean: mean * 1.001))
    forge(report, "tables/pairs.csv", table(report, "pairs").assign(outcome="b").to_csv(index=False).encode())
    said = run("verify", report, status=1).stdout
    assert "mean is" in said
    assert "outcome is b, and a when rebuilt" in said


@pytest.mark.slow
def test_a_moved_report_needs_nothing_else(tmp_path, original):
    lab = tmp_path / "lab"
    runs, old = saved(small_study(1), lab / "runs.csv"), shutil.copytree(original, lab / "old")
    (lab / "optima.csv").write_text("problem,optimum\nf1,0\nf2,0\n")
    (lab / "look").mkdir()
    (lab / "look" / "custom.css").write_text("h1 { color: teal }")
    options = {"baseline": old, "history": old, "optima": lab / "optima.csv", "target": 0.01, "templates": lab / "look"}
    reportgen.build(runs, lab / "new", format="html", names={"fast": "F"}, **options)
    moved, look = (lab / "new").rename(tmp_path / "moved"), (lab / "look").rename(tmp_path / "renamed")
    shutil.rmtree(lab)
    assert "apart from the content of report.html" in run("verify", moved).stdout
    assert "The report verifies." in run("verify", moved, "--templates", look).stdout
    run("build", moved, "-o", tmp_path / "again", "--templates", look)
    assert contents(tmp_path / "again") == contents(moved)


def test_a_stored_report_is_rendered_again_onto_itself(report, tmp_path):
    before = contents(report / "tables")
    run("build", report, "-o", report, "--preset", "release", "--format", "md")
    reportgen.build(small_study(), tmp_path / "direct", preset="release", format="md")
    assert contents(report) == contents(tmp_path / "direct")
    assert contents(report / "tables") == before
    assert "logs are read already" in run("build", report, "-o", report, "--maximize", status=2).stderr
