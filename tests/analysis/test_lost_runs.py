"""Runs that failed, were never feasible, or have no result.

`benchmarks/checks/test_lost_runs.py` runs the simulations at full strength.
"""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.stats import binom, mannwhitneyu

import reportgen
from reportgen.errors import ReportgenError
from tests.outcomes import ended, feasible_from, loaded, runs_of, winners
from tests.simulation import losses
from tests.studies import descent, episodes, finals, found_or_not, learning, random_search, simulated

GOOD, BAD = np.arange(1.0, 13), np.arange(21.0, 33)


STUDIES = {
    "final": lambda: loaded(finals({"A": GOOD, "B": BAD})),
    "improvements": lambda: loaded(simulated({"A": random_search(speed=20), "B": random_search()}, 12)),
    "snapshots": lambda: loaded(simulated({"A": descent(200, 0.02), "B": descent(200)}, 12)),
    "episodes": lambda: loaded(
        simulated(
            {"A": learning(episodes(200), lambda steps: steps / 50), "B": learning(episodes(200))},
            12,
            effort="steps",
            value="reward",
        )
    ),
    "found": lambda: loaded(found_or_not({"A": GOOD, "B": BAD})),
}


@pytest.fixture(scope="module", params=STUDIES)
def a_wins(request):
    return STUDIES[request.param]()


@pytest.mark.parametrize("effort", [None, 0.0, 0.01, np.nan])
def test_an_algorithm_whose_runs_all_crash_loses_to_the_end(a_wins, effort):
    results = reportgen.analyze(ended(a_wins, runs_of(a_wins, "A"), "failed", effort=effort))
    assert winners(results) == {"B"}
    assert results.tables["tests"]["verdict"].iloc[-1] == "b"
    assert results.tables["summary"].query("algorithm == 'A'")["observed"].all()


def test_a_crash_does_not_hide_its_siblings_or_move_the_grid(a_wins):
    whole = reportgen.analyze(a_wins).tables["tests"]
    middling = np.arange(24) == 17
    for effort in 0.001, np.nan:
        tests = reportgen.analyze(ended(a_wins, middling, "failed", effort=effort)).tables["tests"]
        np.testing.assert_array_equal(tests["effort"], whole["effort"])
        assert (tests["verdict"] == "a")[whole["verdict"] == "a"].all()


def test_quick_crashes_are_no_short_budget():
    records = loaded(found_or_not({"crashy": GOOD / 10, "steady": BAD}))
    results = reportgen.analyze(ended(records, runs_of(records, "crashy", first=11), "failed", effort=0.05))
    assert winners(results) == {"steady"}
    times = results.tables["targets"].set_index("algorithm")["ert"]
    assert times["crashy"] == pytest.approx(11 * BAD[-1] + 1.2)
    assert results.tables["runs"]["solved"].sum() == 13


def test_quick_crashes_lose_over_problems_with_one_run_each():
    rng = np.random.default_rng(0)
    rows = [(name, f"task{i}", rng.uniform(20, 60), True) for i in range(12) for name in ("crashy", "steady")]
    records = loaded(pd.DataFrame(rows, columns=["algorithm", "problem", "seconds", "solved"]))
    crashed = runs_of(records, "crashy") & ~runs_of(records, "crashy", "task1")
    leads = reportgen.analyze(ended(records, crashed, "failed", effort=0.8)).analysis.overall.leads
    assert [(lead.winner, lead.at_end) for lead in leads] == [("steady", True)]


def test_runs_that_all_diverge_early_lose_to_the_end():
    def diverging(rng):
        return [1, 2, 3], [rng.uniform(5, 6), rng.uniform(4, 5), np.inf]

    results = reportgen.analyze(loaded(simulated({"A": diverging, "B": descent(100)}, 10)))
    assert results.tables["tests"][["effort", "verdict"]].iloc[-1].tolist() == [100, "b"]


@pytest.mark.slow
@pytest.mark.parametrize("kind", losses.KINDS)
def test_failing_gives_no_new_win(kind):
    assert losses.studies_won_by_failing(kind, studies=4) == []


@pytest.mark.slow
@pytest.mark.parametrize(
    ("a_wins", "status"),
    [*((study, "no_result") for study in STUDIES), ("final", "unfinished"), ("found", "unfinished")],
    indirect=["a_wins"],
)
def test_an_unknown_result_neither_helps_nor_harms(a_wins, status):
    def verdicts(algorithm, first, **options):
        records = ended(a_wins, runs_of(a_wins, algorithm, first=first), status)
        return reportgen.analyze(records, **options).tables["tests"].set_index("effort")["verdict"]

    assert "a" in set(verdicts("A", 6, missing="drop"))
    assert not {"a", "b"} & set(verdicts("A", 6).iloc[-1:])
    assert "b" in set(verdicts("A", 11, missing="worst"))
    assert "b" not in set(verdicts("A", 11))
    assert "a" in set(verdicts("A", 1))
    assert verdicts("B", 4).eq("a").equals(verdicts("B", 4, missing="drop").eq("a"))


def test_each_direction_is_the_exact_test_of_its_own_runs():
    rng = np.random.default_rng(2)
    a, b = rng.normal(0, 1, 12), rng.normal(2, 1, 12)
    records = loaded(finals({"A": a, "B": b}))
    records = ended(records, runs_of(records, "A", first=1) | runs_of(records, "B", first=1), "no_result")
    results = reportgen.analyze(records)
    row = results.tables["tests"].iloc[0]
    p_a = mannwhitneyu([*a[1:], 99], b[1:], alternative="less", method="exact").pvalue
    p_b = mannwhitneyu([*b[1:], 99], a[1:], alternative="less", method="exact").pvalue
    assert [row["mann_whitney_p_a"], row["mann_whitney_p_b"]] == pytest.approx([p_a, p_b])
    with_a_failure = reportgen.analyze(loaded(finals({"A": [*a[1:], np.inf], "B": b[1:]})))
    assert 2 * p_a <= row["p_grid"] == with_a_failure.tables["tests"]["p_grid"].item() < 0.01
    assert results.tables["summary"]["mean"].tolist() == pytest.approx([a[1:].mean(), b[1:].mean()])


@pytest.mark.parametrize(("problems", "runs", "paired", "worst_lost"), losses.TWINS)
def test_twins_of_which_one_loses_results_are_rarely_told_apart(problems, runs, paired, worst_lost):
    assert losses.false_claims(problems, runs, paired, worst_lost, trials=8) <= binom.ppf(0.95, 8, 0.05)


def test_pairs_of_which_one_side_is_always_unknown_decide_nothing():
    records = loaded(finals({"A": GOOD, "B": BAD}), paired=True)
    lost = runs_of(records, "A", first=6) | (runs_of(records, "B") & ~runs_of(records, "B", first=6))
    assert not winners(reportgen.analyze(ended(records, lost, "no_result")))


@pytest.fixture(scope="module")
def single_runs():
    return loaded(finals({(f"f{i}", name): [i + gap] for i in range(24) for name, gap in (("A", 0.25), ("B", 0.5))}))


def on_problems(records, count):
    return records.runs["problem"].isin([f"f{i}" for i in range(count)]).to_numpy()


@pytest.mark.parametrize(
    ("loser", "count", "missing", "expected"),
    [
        ("A", 2, None, {"A"}),
        ("A", 10, None, set()),
        ("A", 10, "drop", {"A"}),
        ("A", 22, None, set()),
        ("A", 22, "worst", {"B"}),
        ("B", 10, None, {"A"}),
        ("B", 21, None, set()),
        ("B", 24, None, set()),
    ],
)
def test_problems_without_a_result_count_against_a_win_only(single_runs, loser, count, missing, expected):
    records = ended(single_runs, runs_of(single_runs, loser) & on_problems(single_runs, count), "no_result")
    assert winners(reportgen.analyze(records, missing=missing), "overall") == expected


def test_a_problem_on_which_nobody_has_a_result_is_only_listed(single_runs):
    results = reportgen.analyze(ended(single_runs, on_problems(single_runs, 3), "no_result"))
    assert winners(results, "overall") == {"A"}
    assert len(results.tables["runs"]) == 48
    assert results.tables["summary"]["problem"].tolist()[:2] == ["f3", "f3"]
    assert set(results.tables["negative"].query("kind == 'no_result'")["problem"]) == {"f0", "f1", "f2"}


def test_a_study_without_any_result_is_refused(single_runs):
    with pytest.raises(ReportgenError):
        reportgen.analyze(ended(single_runs, on_problems(single_runs, 24), "no_result"))


def test_withheld_losses_make_no_leader():
    cells = {(f"f{i}", "A"): GOOD + i for i in range(5)} | {(f"f{i}", "B"): BAD + i for i in range(5)}
    records = loaded(finals(cells))
    assert reportgen.analyze(records).analysis.leader == "A"
    records = ended(records, runs_of(records, "A") & on_problems(records, 3), "no_result")
    analysis = reportgen.analyze(records).analysis
    assert analysis.leader == ""
    assert [int(result.claims.leader[0]) for result in analysis.problems] == [-1, -1, -1, 0, 0]


def test_a_published_value_is_beaten_only_with_unknown_results_as_worst():
    records = loaded(finals({("f", "A"): GOOD, ("f", "B"): BAD}))
    records = replace(records, problems=(replace(records.problems[0], reference=16.0),))
    records = ended(records, runs_of(records, "A", first=4) | runs_of(records, "B", first=4), "no_result")
    for missing, expected in (None, ["undecided", "worse"]), ("drop", ["better", "worse"]):
        table = reportgen.analyze(records, missing=missing).tables["reference"]
        assert table["sign_outcome"].tolist() == table["t_outcome"].tolist() == expected


def stored(records, folder):
    return reportgen.render(reportgen.analyze(records), folder, format="md")


@pytest.mark.parametrize(
    ("now", "before", "lost_now", "lost_before", "expected"),
    [
        (GOOD, BAD, 0, 5, ["better"]),
        (GOOD, BAD, 5, 0, []),
        (BAD, GOOD, 5, 0, ["worse"]),
        (BAD, GOOD, 0, 5, []),
    ],
)
def test_the_gate_in_both_directions(tmp_path, now, before, lost_now, lost_before, expected):
    def study(values, lost):
        return ended(loaded(finals({"A": values})), np.arange(12) < lost, "no_result")

    results = reportgen.analyze(study(now, lost_now), baseline=stored(study(before, lost_before), tmp_path))
    assert results.tables["changes"]["change"].tolist() == expected


@pytest.mark.parametrize("status", ["failed", "infeasible", "no_result"])
def test_the_gate_fails_an_algorithm_that_lost_all_runs(a_wins, tmp_path, status):
    before = a_wins.runs.assign(algorithm=a_wins.runs["algorithm"].replace("B", "C"))
    now = ended(a_wins, runs_of(a_wins, "A"), status, effort=0.0)
    results = reportgen.analyze(now, baseline=stored(replace(a_wins, runs=before), tmp_path), retired="C")
    assert results.analysis.changes.status == 1


def test_the_table_of_runs_has_every_run_with_its_status():
    records = loaded(finals({"A": GOOD, "B": BAD}, "seconds"))
    for run, status in enumerate(["failed", "no_result", "unfinished"]):
        records = ended(records, np.arange(24) == run, status)
    results = reportgen.analyze(replace(records, problems=(replace(records.problems[0], budget=32.0),)))
    runs = results.tables["runs"]
    assert runs["status"].tolist() == ["failed", "no_result", "unfinished"] + ["ok"] * 21
    np.testing.assert_array_equal(runs["value"][:4], [32, np.nan, 3, 4])
    assert runs["solved"][:4].tolist() == [False, pd.NA, pd.NA, True]
    assert list(results.analysis.problems[0].samples.measures) == ["value"]
    assert results.tables["tests"]["prob_a_better"][0] == pytest.approx(0.9)


@pytest.mark.parametrize("target", [None, 0.2])
def test_the_share_of_feasible_runs_is_tested_along_the_axis(target):
    records = loaded(simulated({"A": descent(200), "B": descent(200)}, 12), target=target)
    since = np.r_[np.full(12, 5.0), np.full(9, 100.0), np.full(3, np.inf)]
    results = reportgen.analyze(feasible_from(records, since))
    claim = results.tables["claims"].query("measure == 'feasible'")
    assert claim[["winner", "effort_from", "effort_to"]].to_numpy().tolist() == [["A", 5, 79]]
    summary = results.tables["summary"].query("algorithm == 'B'").set_index("effort")
    assert summary["feasible"][[79, 100, 200]].tolist() == [0, 9, 9]
    kinds = set(results.tables["negative"]["kind"])
    assert "infeasible" in kinds
    assert "diverged" not in kinds
    within_budget = reportgen.analyze(feasible_from(records, since), budget=50).tables["runs"]
    assert within_budget["status"].tolist() == ["ok"] * 12 + ["infeasible"] * 12
