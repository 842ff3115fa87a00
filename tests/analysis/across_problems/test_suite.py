"""Claims on average over these problems, and what page one makes of them."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import reportgen
from reportgen.analysis.across_problems import suite
from tests.studies import analyzed, every, finals, learning, random_search, simulated, time_to_solve, traces

STUDIES = Path(__file__).parents[2] / "data" / "studies"
REWARDS = {"effort": "steps", "value": "reward"}


def report(table, **options):
    return analyzed(table, resamples=100, **options)


def claims(results):
    return set(results.tables["suite"][["winner", "loser", "window"]].itertuples(index=False, name=None))


def normal_cells(problems, runs, seed=0, **centres):
    rng = np.random.default_rng(seed)
    return {(f"p{i}", name): rng.normal(centre, 1, runs) for i in range(problems) for name, centre in centres.items()}


def test_three_seeds_on_three_problems_can_give_a_claim():
    results = report(finals(normal_cells(3, 3, A=0, B=10)))
    [row] = results.tables["suite"].itertuples()
    assert (row.winner, row.loser, row.prob, row.problems) == ("A", "B", 1, 3)
    assert results.analysis.leader == "A"
    assert "A beats B" in results.findings[0]
    assert results.tables["claims"].empty
    assert results.tables["overall"].empty


def test_solve_times_are_compared_run_against_run_with_timeouts_worst():
    results = report(STUDIES / "solver-release.csv")
    chances = results.tables["suite"].set_index(["winner", "loser"])["prob"].round(2).to_dict()
    assert chances == {("ours-2.0", "ours-1.9"): 0.85, ("ours-2.0", "rival"): 0.62, ("rival", "ours-1.9"): 0.64}
    assert "wins 0 of" not in " ".join(results.findings)
    runs = results.tables["runs"]
    times = runs["effort"].where(runs["solved"].astype(bool), np.inf).groupby([runs["algorithm"], runs["problem"]])
    new, old = (times.agg(list)[name] for name in ("ours-2.0", "ours-1.9"))
    wins = [np.less.outer(a, b).mean() + np.equal.outer(a, b).mean() / 2 for a, b in zip(new, old, strict=True)]
    assert results.tables["suite"]["prob"].max() == pytest.approx(np.mean(wins))


def test_testing_the_pairs_in_several_rounds_changes_nothing(monkeypatch):
    cells = normal_cells(4, 6, A=0, B=1, C=1.5, D=3)
    del cells["p1", "A"], cells["p2", "C"]
    at_once = report(finals(cells)).analysis.overall.suite
    monkeypatch.setattr(suite, "_STRATA_A_ROUND", 0)
    monkeypatch.setattr(suite, "_FEWEST_PAIRS_A_ROUND", 2)
    assert len(at_once) == 6
    assert repr(report(finals(cells)).analysis.overall.suite) == repr(at_once)


def test_a_clock_that_rounds_down_wins_nothing():
    makers = {"A": time_to_solve(3, 60, np.floor), "B": time_to_solve(3, 60)}
    assert not claims(report(simulated(makers, 60, 10, effort="seconds", value="solved")))


def test_the_two_windows_can_name_different_winners():
    steps = every(1000, 10_000)
    makers = {"A": learning(steps, lambda s: 50 + 0 * s), "B": learning(steps, lambda s: 100 * (s > 9000))}
    results = report(simulated(makers, 4, 4, **REWARDS))
    assert claims(results) == {("B", "A", "end"), ("A", "B", "axis")}
    assert results.analysis.leader == "B"
    assert results.findings[0].endswith("Over part of the run, A is ahead of B.")
    assert any(text.startswith("A beats B on average over the whole run") for text in results.findings)


def test_a_seed_that_is_lucky_everywhere_gives_no_claim_of_either_kind():
    luck = {"A": np.array([0, 1, 5]), "B": np.array([2, 3, 4])}
    cells = {key: luck[key[1]] + noise / 100 for key, noise in normal_cells(20, 3, A=0, B=0).items()}
    guarded, declared = report(finals(cells)), report(finals(cells), independent=True)
    assert guarded.tables["suite"].empty
    assert guarded.tables["overall"].empty
    assert guarded.analysis.overall.contests.at_end.p_holm.item() > 0.05
    assert declared.tables["suite"]["winner"].tolist() == declared.tables["overall"]["winner"].tolist() == ["A"]


def test_with_one_run_a_problem_the_stronger_claim_decides_alone():
    results = report(finals(normal_cells(8, 1, A=0, B=10) | {("p0", "A"): [0, 1]}))
    assert results.tables["suite"].empty
    assert results.tables["overall"]["winner"].tolist() == ["A"]


def test_paired_runs_see_through_an_instance_effect():
    instances = np.random.default_rng(1).normal(0, 100, (3, 6))
    cells = {(p, name): own + instances[int(p[1])] for (p, name), own in normal_cells(3, 6, A=0, B=9).items()}
    assert not claims(report(finals(cells)))
    assert report(finals(cells), paired=True).tables["suite"][["winner", "prob"]].to_numpy().tolist() == [["A", 1]]


def test_one_deterministic_run_can_lose_to_a_sample():
    cells = normal_cells(2, 8, A=0) | {("p0", "B"): [9], ("p1", "B"): [8]}
    assert not claims(report(finals(cells)))
    assert claims(report(finals(cells), deterministic="B")) == {("A", "B", "end")}


def test_only_pairs_with_the_focus_are_tested():
    results = report(finals(normal_cells(4, 5, A=0, B=10, C=20)), focus="C")
    assert claims(results) == {("A", "C", "end"), ("B", "C", "end")}


@pytest.mark.parametrize("lost", [{f"p{i}": 3 for i in range(6)}, {"p0": 6, "p1": 6, "p2": 6}], ids=["some", "all"])
def test_runs_without_a_result_count_against_a_winner_and_cause_no_loss(lost):
    def study(centre):
        cells = normal_cells(6, 6, A=centre, B=0)
        for problem, count in lost.items():
            cells[problem, "A"][:count] = np.nan
        table = finals(cells)
        return table.assign(status=np.where(table["cost"].isna(), "running", "ok"))

    assert claims(report(study(-10), missing="drop")) == {("A", "B", "end")}
    [comparison] = report(study(-10)).analysis.overall.suite
    assert (comparison.prob_a_better, comparison.p) == (0.5, 1)
    assert not claims(report(study(0)))


@pytest.mark.parametrize("options", [{}, {"paired": True}], ids=["unpaired", "paired"])
def test_no_name_or_row_order_moves_a_p_value(options):
    table = simulated({"A": random_search(speed=3), "B": random_search(speed=2), "C": random_search()}, (4, 5, 4), 5)
    names = {"algorithm": dict(zip("ABC", "ZYX", strict=True)), "problem": {f"f{i}": f"g{9 - i}" for i in range(6)}}
    renamed = table.assign(**{key: table[key].astype(str).map(new) for key, new in names.items()})
    own, other = (
        sorted(each.p for each in report(study, **options).analysis.overall.suite)
        for study in (table, renamed.sample(frac=1, random_state=0))
    )
    assert own == other
    assert 0 < own[0] < own[-1]


def died_early(problems, track, rivals=("steady",), scatter=0):
    """Runs of `fast` lead throughout, and stop at a tenth of the budget. Those of `steady` then pass them."""
    rng, efforts = np.random.default_rng(0), every(100, 10_000)
    curves = {"fast": (efforts[:10], 3 + 100 / efforts[:10]), "steady": (efforts, 1e4 / efforts)}
    curves["slow"] = efforts, 20 + 1e4 / efforts

    def draw(name, at, values, run):
        kept = len(at) - scatter * (run // 2) * (name == "fast")
        return at[:kept], values[:kept] * rng.lognormal(0, 0.03)

    runs = {
        (f"p{i}", name): [draw(name, at, values, run) for run in range(8)]
        for i in range(problems)
        for name, (at, values) in curves.items()
        if name in ("fast", *rivals)
    }
    return report(traces(runs), track=track)


@pytest.mark.parametrize("track", ["best", "current"])
@pytest.mark.parametrize("problems", [1, 8])
@pytest.mark.parametrize("scatter", [0, 1], ids=["together", "one after another"])
def test_an_algorithm_that_died_early_is_not_announced_as_the_winner(problems, track, scatter):
    results = died_early(problems, track, scatter=scatter)
    analysis = results.analysis
    assert set(results.tables["claims"]["winner"]) == {"fast"}
    assert analysis.leader == ""
    assert not analysis.problems_won
    assert results.tables["standings"][["wins", "losses"]].to_numpy().tolist() == [[0, 0]]
    assert "no win at the end" in results.findings[0]
    assert claims(results) == ({("fast", "steady", "axis")} if problems > 1 else set())
    assert all(claim.passed_on == problems and claim.effort_to <= 1000 for claim in analysis.overall.suite_claims)
    assert not any(lead.at_end for lead in analysis.overall.leads)


def test_an_early_lead_that_is_never_passed_stands_at_the_end():
    results = died_early(8, "best", rivals=("steady", "slow"))
    assert ("fast", "slow", "end") in claims(results)
    assert results.analysis.leader != "fast"


def test_a_solver_with_a_short_timeout_does_not_win_if_it_is_passed():
    rng, rows = np.random.default_rng(0), []
    for problem in range(6):
        for run in range(8):
            rows.append((problem, "hasty", run, rng.uniform(1, 2) if run < 3 else 10.0, run < 3))
            rows.append((problem, "patient", run, rng.uniform(20, 100), True))
    table = pd.DataFrame(rows, columns=["problem", "algorithm", "run", "seconds", "solved"])
    assert not claims(report(table, independent=True))


def test_no_row_sets_an_interval_on_these_problems_beside_a_verdict():
    parts = report(finals(normal_cells(8, 4, A=0, B=1)))._report.body["overall"].parts
    columns = [set(table.columns) for part in parts for table in part.tables]
    assert sum("Verdict" in each for each in columns) == 2
    assert [each for each in columns if "Probability of improvement" in each] == [
        {"First", "Second", "Probability of improvement"}
    ]


def test_three_runs_that_improve_equally_often_by_chance_are_no_snapshots():
    records = reportgen.load(simulated({"A": random_search(), "B": random_search()}, runs=3, problems=20))
    cells = records.runs.groupby(["problem", "algorithm"], observed=True)
    is_even = cells["records"].max() - cells["records"].min() <= 1
    assert is_even.any()
    assert not cells["sampled"].any()[is_even].any()
