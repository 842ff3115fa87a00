"""`--at 100D` and `--budget 1000D` give on each problem what the plain number gives there."""

import pandas as pd
import pytest

import reportgen
from reportgen import ReportgenError, Settings
from tests.commands import run, saved
from tests.studies import analyzed, descent, random_search, simulated

DIMENSIONS = (2, 3, 7)
MAKERS = {"RS": random_search(budget=1000), "LS": descent(budget=1000)}


@pytest.fixture(scope="module")
def study():
    parts = [simulated(MAKERS, runs=8, problems=2, seed=each).assign(dimension=each) for each in DIMENSIONS]
    return pd.concat(parts, ignore_index=True)


@pytest.mark.parametrize(("typed", "kept"), [("100d", "100D"), ("1e3 D", "1000D"), ("0.5*D", "0.5D"), ("1e3", 1000.0)])
def test_spellings(typed, kept):
    assert Settings(budget=typed).budget == kept


@pytest.mark.parametrize(("option", "amounts"), [("at", [10, 100]), ("budget", [50])])
@pytest.mark.parametrize("dimension", DIMENSIONS)
def test_each_dimension_gets_its_own_efforts(study, option, amounts, dimension):
    scaled = analyzed(study, **{option: ",".join(f"{amount}D" for amount in amounts)})
    plain = analyzed(study, **{option: ",".join(str(amount * dimension) for amount in amounts)})
    names = [problem.name for problem in plain.analysis.records.problems if problem.dimension == dimension]
    for table, columns in ("summary", None), ("runs", None), ("tests", ["effort", "mann_whitney_p_a"]):
        ours, theirs = (
            each.tables[table].query("problem in @names", local_dict={"names": names}) for each in (scaled, plain)
        )
        assert len(ours)
        pd.testing.assert_frame_equal(
            *(each[columns or each.columns].reset_index(drop=True) for each in (ours, theirs))
        )


@pytest.mark.parametrize("amounts", [[10, 100], [10.1, 33.3]])
def test_results_over_problems_are_at_exactly_the_chosen_efforts(study, amounts):
    results = analyzed(study, at=[f"{amount}D" for amount in amounts])
    assert results.analysis.overall.per_dimension
    assert results.tables["ranks"]["effort"].unique().tolist() == amounts
    assert (results.tables["ranks"]["problems"] == 6).all()
    assert "evaluations per dimension" in " ".join(results._report.methods)


def test_a_single_problem_is_told_in_its_own_efforts(study):
    one = study[(study["dimension"] == 3) & (study["problem"] == study["problem"].iloc[0])]
    assert "compared at 300 evaluations." in " ".join(analyzed(one, at="100D")._report.methods)


@pytest.mark.parametrize("option", ["at", "budget"])
def test_a_study_without_dimensions_is_refused(option):
    with pytest.raises(ReportgenError, match="--dimension"):
        analyzed(simulated(MAKERS, runs=3), **{option: "10D"})


@pytest.mark.slow
def test_it_is_stored_verified_and_serves_as_a_baseline(study, tmp_path):
    saved(study, tmp_path / "runs.csv")
    options = {"budget": "100D", "format": "csv"}
    reportgen.build(tmp_path / "runs.csv", tmp_path / "first", **options)
    same = reportgen.build(tmp_path / "runs.csv", tmp_path / "same", baseline=tmp_path / "first", **options)
    assert same.verdict.startswith("PASS")
    assert not same.analysis.changes.budgets
    run("verify", tmp_path / "same")
    options["budget"] = "50D"
    halved = reportgen.build(tmp_path / "runs.csv", tmp_path / "halved", baseline=tmp_path / "first", **options)
    assert halved.verdict.startswith("PASS")
    changes = {(each.now, each.before) for each in halved.analysis.changes.budgets}
    assert changes == {(50 * each, 100 * each) for each in DIMENSIONS}
