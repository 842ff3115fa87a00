"""Studies in which a plain reading of the claims would give page one a wrong picture."""

import numpy as np
import pytest

from tests.studies import analyzed, finals, traces

PROBLEMS = [f"p{i}" for i in range(8)]


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def points(table, **options):
    return {each.label: each.text for each in analyzed(table, resamples=100, **options)._report.findings}


def curves(rng, shape, end=1000):
    efforts = np.unique(np.geomspace(1, end, 30).round())
    return [(efforts, shape(efforts) + rng.normal(0, 0.3)) for _ in range(10)]


def crossing(at):
    """B is ahead up to the effort `at`, and A from there on."""
    return {"A": lambda e: 30 - 6 * np.log10(e / at), "B": lambda e: 30 - 2 * np.log10(e / at)}


def test_a_lead_at_the_very_start_is_no_finding_unless_its_effort_was_chosen(rng):
    table = traces({name: curves(rng, shape, 10_000) for name, shape in crossing(30).items()})
    assert "B beats A" not in " ".join(points(table).values())
    assert points(table)[""].endswith("except at the very start.")
    assert points(table, at="10,10000")[""].endswith("B is ahead of A.")


def test_earlier_losses_on_single_problems_rule_out_the_reassurance(rng):
    shapes = {"A": lambda e: np.where(e < 30, 20, np.where(e < 700, 18, 5)), "B": lambda e: np.where(e < 30, 25, 12)}
    said = points(traces({(p, name): curves(rng, shape) for p in PROBLEMS[:4] for name, shape in shapes.items()}))
    assert said[""].endswith("B is ahead of A on some problems.")


def test_an_algorithm_that_stops_and_is_passed_is_not_among_the_best(rng):
    shapes = crossing(100) | {"C": lambda e: 50 - np.log10(e)}
    runs = {(p, name): curves(rng, shapes[name], 50 if name == "B" else 1000) for p in PROBLEMS for name in shapes}
    results = analyzed(traces(runs), resamples=100)
    assert "A leads" in results.findings[0] and "The runs of B stop early" in results.findings[0]
    assert "Against B" not in results.findings[1]
    assert results._report.pages[0].lead.startswith("Only A")


def test_in_a_cycle_the_loss_is_told_first(rng):
    cells = {(f"p{i}", name): rng.normal(10 * ((i + j) % 3), 1, 15) for i in range(9) for j, name in enumerate("ABC")}
    said = points(finals(cells))
    assert said[""].endswith("each loses to another.")
    assert said["By how much"].index("which beats it") < said["By how much"].index("which it beats")


def test_no_chance_is_quoted_that_rests_on_missing_results(rng):
    cells = {(p, name): rng.normal(10 + 3 * j, 1, 15) for p in PROBLEMS for j, name in enumerate("ABC")}
    cells |= {(p, "D"): rng.normal(1, 1, 15) if p in PROBLEMS[:2] else [np.nan] * 15 for p in PROBLEMS}
    said = points(finals(cells))
    assert said[""].startswith("No algorithm is shown to be best")
    assert "Against D" not in said["By how much"]
    assert said["Exceptions"].startswith("A loses to D on p0 and p1.")


def test_a_win_within_the_margin_says_so_in_the_headline(rng):
    cells = {(p, name): rng.normal(100 + j / 10, 0.02, 15) for p in PROBLEMS for j, name in enumerate("AB")}
    assert "less than the margin" in points(finals(cells), margin="5%")[""]


def test_with_one_run_a_problem_ties_are_not_counted_as_wins():
    cells = {(f"p{i}", name): [j if i < 12 else 0.0] for i in range(40) for j, name in enumerate("AB")}
    assert "better on 12 problems, the same on 28 and worse on 0" in points(finals(cells))["By how much"]


def test_a_numbered_problem_is_not_read_as_a_count(rng):
    cells = {(str(i), "A"): rng.normal(10, 1, 15) for i in range(10)}
    cells |= {(str(i), "B"): rng.normal(5 if i == 9 else 15, 1, 15) for i in range(10)}
    assert points(finals(cells))["Exceptions"].startswith("A loses to B on problem 9.")


def test_several_metrics_hide_no_loss(rng):
    means = {(f"p{i}", name): mean for i in range(12) for name, mean in (("A", 50), ("B", 60 if i < 9 else 20))}
    table = finals({cell: rng.normal(mean, 1, 15) for cell, mean in means.items()})
    table["memory"] = 2 * table["cost"] + rng.normal(0, 1, len(table))
    assert "A loses to B on p9, p10 and p11" in points(table, value="cost,memory")["Exceptions"]


def test_a_focus_that_loses_says_so_first(rng):
    cells = {(p, name): rng.normal(10 + 3 * j, 1, 15) for p in PROBLEMS for j, name in enumerate("ABC")}
    said = points(finals(cells), focus="B")
    assert said[""] == "B beats C on average over these 8 problems, and loses to A."
    assert said["By how much"].startswith("Against A, which beats it")


def test_runs_that_all_tie_are_not_called_undecided():
    said = points(finals({(p, name): [1.0] * 10 for p in PROBLEMS for name in "ABC"}))
    assert "identical" in said[""] and "does not mean equal" not in said["Not shown"]


def test_the_row_of_all_problems_names_nobody_whom_an_unbeaten_rival_outranks(rng):
    """A always edges out C. B is far ahead of both on most problems, but too often last for any claim."""
    cells = {}
    for i in range(12):
        for name, mean in ("A", 10), ("B", 0 if i < 9 else 30), ("C", 10.5):
            cells[f"p{i}", name] = rng.normal(mean, 0.01, 1)
    analysis = analyzed(finals(cells), resamples=100).analysis
    assert analysis.answer.wins == {("A", "C")}
    assert analysis.overall.ranking.at_end.means.argmin() == 1
    assert analysis.answer.leaders.leader.tolist() == [-1]
