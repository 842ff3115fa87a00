"""Studies in which a careless rule or sentence would mislead."""

import numpy as np
import pandas as pd
import pytest

import reportgen
from tests.commands import run, table
from tests.studies import analyzed, claimed, finals, traces

NOISE = np.linspace(0, 0.1, 12)


def falling(efforts, values):
    return [(np.array(efforts, float), np.array(values) * (1 + shift)) for shift in NOISE]


@pytest.mark.parametrize("late_runs", [1, 12])
def test_runs_that_begin_after_the_baselines_horizon_do_not_disarm_the_gate(late_runs, tmp_path):
    efforts, values = np.array([1, 2, 5, 10, 20]), [50, 40, 30, 20, 10]
    reportgen.build(traces({"A": falling(efforts, values)}), tmp_path / "before", format="csv")
    slower = falling(efforts * 30, values)[:late_runs] + falling(efforts * 10, values)[late_runs:]
    results = analyzed(traces({"A": slower}), baseline=tmp_path / "before")
    assert results.analysis.changes.status == 1


def test_a_tie_up_to_an_early_timeout_says_what_happened_later():
    rows = [("A", i, 10.0, False) for i in range(12)] + [("B", i, 11.0 + i, True) for i in range(12)]
    finding = analyzed(pd.DataFrame(rows, columns=["algorithm", "run", "seconds", "solved"])).findings[1]
    assert "up to 10 seconds: no run is solved" in finding
    assert "The runs of A stop early, and B passes" in finding


def test_one_late_success_is_no_sign_that_runs_stop_at_the_target():
    a = falling([1, 50, 500, 1000], [9, 0.01, 0.001, 0.001])
    a[0] = (np.array([1.0, 900, 1000]), np.array([9, 0.001, 0.001]))
    results = analyzed(traces({"A": a, "B": falling([1, 50, 2000], [9, 0.2, 0.2])}), target=0.3)
    assert claimed(results) == {("A", "B")}
    assert "target" not in set(results.tables["notes"]["kind"])


def test_values_that_tie_only_at_the_target_are_not_called_equivalent():
    results = analyzed(finals({"A": NOISE, "B": NOISE + 5}), target=10, margin=0.1)
    assert "every run is solved, and values past the target are not compared" in results.findings[1]
    assert results.tables["planning"][["shift", "equivalent"]].to_numpy().tolist() == [[pytest.approx(-5), False]]


@pytest.mark.parametrize("track", ["best", "current"])
def test_a_third_algorithm_leaves_the_warning_that_a_winner_is_passed(track):
    efforts = [1, 10, 100, 1000, 10_000]
    runs = {"A": falling(efforts[:3], [20, 10, 8]), "B": falling(efforts[:4], [40, 30, 20, 1])}
    negatives = analyzed(traces(runs | {"C": falling(efforts, [90, 80, 70, 60, 50])}), track=track).tables["negative"]
    assert negatives.query("kind == 'overtaken'")[["algorithm", "other"]].to_numpy().tolist() == [["A", "B"]]


def test_the_leader_is_the_winner_over_problems():
    slight = {(f"p{i}", name): NOISE + shift for i in range(20) for name, shift in (("A", 0.02), ("B", 0))}
    table = finals(slight | {("odd", "A"): NOISE, ("odd", "B"): NOISE + 1})
    results = analyzed(table, deterministic=["A", "B"], independent=True)
    assert results.analysis.leader == "B"
    assert results.findings[0].startswith("B beats A on average")
    assert any(text.startswith("B loses to A on odd.") for text in results.findings)


def test_more_claims_over_problems_do_not_outweigh_a_better_record():
    """B always edges out C. A beats both clearly on most problems, but loses too many for a claim over problems."""
    shifts = {(f"p{i}", "A"): -5 if i < 12 else 5 for i in range(20)}
    shifts |= {(f"p{i}", name): shift for i in range(20) for name, shift in (("B", 0), ("C", 0.02))}
    results = analyzed(finals({cell: NOISE + shift for cell, shift in shifts.items()}), independent=True)
    assert results.tables["overall"][["winner", "loser"]].to_numpy().tolist() == [["B", "C"]]
    assert results.analysis.leader == "A"


def test_equivalence_names_the_effort_at_which_it_holds():
    runs = {"A": falling([1, 10], [20, 10]), "B": falling([1, 10, 100], [20, 10, 0.1])}
    finding = analyzed(traces(runs), margin="20%").findings[1]
    assert "At 10 evaluations, their difference in cost is shown to lie within the margin" in finding
    assert "B passes their final results" in finding


def test_an_absent_algorithm_is_not_said_to_be_beaten():
    cells = {(f"p{i}", name): NOISE + shift for i in range(7) for name, shift in (("A", 0), ("B", 1))}
    results = analyzed(finals(cells | {("p0", "C"): NOISE - 1}))
    assert results.findings[0].startswith("No algorithm is shown to be best on average over the problems that each")
    assert "A loses to C on p0." in results.findings


def test_a_paired_claim_needs_most_pairs():
    other = np.arange(60.0)
    own = np.where(np.arange(60) >= 33, other - 100, other + 0.1)
    results = analyzed(finals({"A": own, "B": other}), paired=True)
    tests = results.tables["tests"]
    assert "does not win most pairs" in results.findings[1]
    assert tests["mann_whitney_p_a"].item() < 0.05 < tests["p_grid"].item()
    assert tests["verdict"].item() not in ("a", "b")


def test_a_budget_cuts_every_table_alike_and_says_so():
    runs = {"A": falling([1, 50, 200], [9, 0.5, 0.1]), "B": falling([1, 150, 200], [9, 0.5, 0.1])}
    tables = analyzed(traces(runs), budget=100, target=1).tables
    assert (
        tables["runs"].groupby("algorithm")["solved"].sum().tolist() == tables["targets"]["solved"].tolist() == [12, 0]
    )
    assert set(tables["runs"]["effort"]) == {100}
    assert "budget" in set(tables["notes"]["kind"])


def test_a_lone_early_claim_does_not_stretch_the_stated_span():
    efforts = np.unique(np.round(10 ** (np.arange(31) / 10)))
    levels = np.where((efforts == 1) | (efforts >= 100), 1.0, 5.0)
    results = analyzed(traces({"A": falling(efforts, levels), "B": falling(efforts, levels * 0 + 5)}), track="current")
    assert results.findings[2].startswith("A beats B from 100 to 1,000 evaluations, and briefly elsewhere")


def test_the_value_and_the_effort_can_be_renamed():
    runs = traces({"A": falling([1, 10], [2, 1]), "B": falling([1, 10], [4, 3])})
    results = analyzed(runs, names={"cost": "error", "evaluations": "calls"})
    assert "in error" in results.findings[0] and "10 calls" in results.findings[2]
    assert results.tables["notes"]["text"].str.startswith("Lower values of error are better").any()


def test_verify_does_not_vouch_for_a_planted_document(tmp_path):
    reportgen.build(finals({"A": NOISE, "B": NOISE + 1}), tmp_path, format="csv")
    (tmp_path / "report.md").write_text("B beats A")
    assert "report.md looks like part of the report" in run("verify", tmp_path, status=1).output


def test_a_templates_folder_that_changes_nothing_is_refused(tmp_path):
    (tmp_path / "style.css").write_text("")
    with pytest.raises(reportgen.ReportgenError, match=r"custom\.css"):
        reportgen.build(finals({"A": NOISE}), tmp_path / "out", format="html", templates=tmp_path)


def test_a_margin_that_applies_to_only_some_pairs_leaves_the_others_empty(tmp_path):
    limits = {"A": 10.0, "B": 10.0, "C": 99.0}
    rows = [(name, i, 5.0 if i < 2 else limit, i < 2, i) for name, limit in limits.items() for i in range(12)]
    frame = pd.DataFrame(rows, columns=["algorithm", "run", "seconds", "solved", "cost"])
    reportgen.build(frame, tmp_path, format="html", margin=20)
    assert table(tmp_path, "planning")["equivalent"].tolist() == ["true", "", ""]
