from math import comb

import numpy as np
import pytest
from scipy import stats

from reportgen.errors import ReportgenError
from tests.plain_verdicts import plain_p_values
from tests.studies import (
    analyzed,
    changed,
    claimed,
    finals,
    normal,
    on_grid,
    random_search,
    simulated,
    traces,
    until_target,
)
from tests.support import DATA

TEN = np.arange(10.0)


def coarse(speed):
    return changed(random_search(300, speed), value=lambda values: np.ceil(np.log2(values)))


def wide_and_narrow(spread, lead):
    efforts = np.unique(np.round(np.geomspace(1, 300, 23)))
    return lambda rng: (efforts, np.cumsum(rng.uniform(-spread, spread, len(efforts)) - 1) - lead)


@pytest.mark.parametrize("paired", [False, True])
@pytest.mark.parametrize(
    ("a", "b", "target"),
    [
        (coarse(4), coarse(1), None),
        (coarse(9), coarse(1), -7),
        (wide_and_narrow(1, 1.5), wide_and_narrow(0.1, 0), None),
    ],
)
@pytest.mark.parametrize("seed", range(2))
def test_the_deciding_p_values_match_a_plain_loop_over_all_relabellings(seed, a, b, target, paired):
    table = simulated({"A": a, "B": b}, (9, 9) if paired else (6, 7), seed=seed)
    table = table[(table.groupby(["algorithm", "run"])["cost"].diff() != 0) | (table["evaluations"] == 300)]
    (result,) = analyzed(table, target=target, paired=paired, deterministic=["A", "B"]).analysis.problems
    samples, evidence = result.samples, result.comparisons.evidence
    order = np.lexsort([samples.runs, np.arange(len(samples.runs)) >= samples.counts[0]])
    measures = {
        name: [np.split(scores[order], [samples.counts[0]]) for scores in (own.scores, own.best_possible_scores)]
        for name, own in samples.measures.items()
    }
    expected = plain_p_values(measures, paired)
    for (name, direction, first, last), share in expected.items():
        own, p = evidence.by_measure[name], max(share, 2 / (2**9 if paired else comb(13, 6)))
        if first == last:
            assert own.p_each[0, direction, first] == pytest.approx(p)
        else:
            assert own.p_average[
                0, direction, own.windows[0, direction].tolist().index([first, last])
            ] == pytest.approx(p)
    assert min(expected.values()) < 0.5


def test_raw_tests_match_scipy_pair_by_pair_and_point_by_point():
    table = simulated({name: random_search(100, speed) for speed, name in enumerate("ABCD", 1)}, (6, 9, 6, 9))
    samples, tests = on_grid(table), analyzed(table, target=0.01).tables["tests"]
    assert len(tests) == 6 * len(samples.efforts)
    for row in tests.itertuples():
        point = samples.efforts.tolist().index(row.effort)
        a, b = (samples.values[samples.rows("ABCD".index(name)), point] for name in (row.a, row.b))
        solved = [[(side <= 0.01).sum(), (side > 0.01).sum()] for side in (a, b)]
        assert row.fisher_p_a == pytest.approx(stats.fisher_exact(solved, "greater").pvalue)
        if min(*a, *b) > 0.01:
            assert row.prob_a_better == pytest.approx((a[:, None] < b).mean())
            assert row.mann_whitney_p_a == pytest.approx(
                stats.mannwhitneyu(a, b, alternative="less", method="exact").pvalue
            )
            assert row.welch_p_b == pytest.approx(stats.ttest_ind(a, b, equal_var=False, alternative="greater").pvalue)


def test_claims_follow_benjamini_hochberg_over_the_report():
    table = simulated({"A": normal(), "B": normal(1.2), "C": normal(3, 3)}, 12, problems=20)
    tests = analyzed(table).tables["tests"]
    passed = (stats.false_discovery_control(tests["p_grid"]) <= 0.05).sum()
    threshold = 0.05 * passed / len(tests)
    assert tests["p_grid"].between(threshold, 0.05).any() and passed
    for row in tests.itertuples():
        if row.p_grid <= threshold:
            assert row.verdict == ("a" if row.prob_a_better > 0.5 else "b")
        else:
            hinted = 2 * min(row.mann_whitney_p_a, row.mann_whitney_p_b) < 0.05
            assert row.verdict == ("suggestive" if hinted else "undecided")


def test_unequal_spread_alone_is_no_claim():
    results = analyzed(finals({"narrow": np.linspace(-1, 1, 50), "wide": [*(TEN[:8] + 2), -5, -9]}), alpha=0.01)
    assert 2 * results.tables["tests"]["mann_whitney_p_a"][0] < 0.01
    assert not claimed(results)


@pytest.mark.parametrize("runs", [9, 15])
def test_the_draws_do_not_hide_one_clear_result_among_many(runs):
    same = [([1, 2], [9 + i, i]) for i in range(runs)]
    cells = {(f"f{problem}", name): same for problem in range(25) for name in "AB"}
    cells["f0", "B"] = [([1, 2], [60 + i, 50 - i]) for i in range(runs)]
    results = analyzed(traces(cells), alpha=0.002)
    assert claimed(results) == {("A", "B")}
    assert 2 / comb(2 * runs, runs) * 0.999 <= results.tables["claims"]["p_grid"].max() < 1e-4


def test_focus_and_at_narrow_the_family():
    table = simulated({name: random_search(300, speed) for speed, name in enumerate("ABC", 1)})
    whole, narrow = analyzed(table), analyzed(table, focus="C", at=[100])
    tests = narrow.tables["tests"]
    assert tests[["a", "b", "effort"]].to_numpy().tolist() == [["A", "C", 100], ["B", "C", 100]]
    assert narrow.analysis.family.comparisons == 2
    assert (tests["p_grid"].to_numpy() < whole.tables["tests"].query("b == 'C' and effort == 100")["p_grid"]).all()


def test_five_runs_are_tested_along_the_whole_axis():
    results = analyzed(simulated({"A": random_search(200, 1000), "B": random_search(200)}, 5))
    assert results.tables["tests"]["p_grid"].notna().all()
    claims = results.tables["claims"][["winner", "scope", "effort_from", "effort_to"]]
    assert claims.to_numpy().tolist() == [["A", "average", 1, 200], ["A", "each", 200, 200]]


def test_five_runs_that_all_solve_sooner_win():
    makers = {name: until_target(random_search(10**6, speed), 1e-4) for name, speed in (("A", 1000), ("B", 1))}
    assert claimed(analyzed(simulated(makers, 5), target=1e-4)) == {("A", "B")}


def test_three_runs_a_side_show_nothing_between_snapshots_either():
    runs = {"A": [([1, 7, 20], [9, 1, i / 9]) for i in range(3)], "B": [([1, 7, 20], [9, 6 + i, 5]) for i in range(3)]}
    assert not claimed(analyzed(traces(runs), at=[10]))


def test_pairing_finds_a_small_lead_under_a_large_instance_effect():
    table = finals({"A": 100 * TEN, "B": 100 * TEN + 1})
    assert not claimed(analyzed(table))
    paired = analyzed(table, paired=True)
    assert claimed(paired) == {("A", "B")}
    assert paired.tables["tests"]["p_grid"].tolist() == [2 / 2**10]


def test_pairing_needs_shared_run_ids():
    table = finals({"A": TEN, "B": TEN}).assign(run=range(20))
    with pytest.raises(ReportgenError, match="share no run id"):
        analyzed(table, paired=True)


def test_the_leader_is_unbeaten_and_may_not_have_beaten_all():
    cells = {("f1", "A"): TEN, ("f1", "B"): TEN + 20, ("f2", "A"): TEN, ("f2", "B"): TEN + 1}
    problems = analyzed(finals(cells | {(name, "C"): TEN + 40 for name in ("f1", "f2")})).analysis.problems
    assert [(result.claims.leader[0], result.claims.leader_beats_all[0]) for result in problems] == [
        (0, True),
        (0, False),
    ]


@pytest.mark.parametrize(("fixed", "winner", "wins"), [(20, "sample", 10), (8.5, "sample", 9), (-1, "fixed", 10)])
@pytest.mark.parametrize("repeats", [1, 3])
def test_a_deterministic_run_meets_a_sample_in_the_sign_test(fixed, winner, wins, repeats):
    table = finals({"fixed": [fixed] * repeats, "sample": TEN})
    claims = analyzed(table, deterministic="fixed").tables["claims"]
    assert claims["winner"].tolist() == [winner]
    assert claims["p_grid"].item() == pytest.approx(stats.binomtest(wins, 10).pvalue)


def test_a_deterministic_run_still_loses_under_a_display_name():
    results = analyzed(finals({"fixed": [20], "sample": TEN}), deterministic="fixed", names={"fixed": "Greedy"})
    assert claimed(results) == {("sample", "Greedy")}


def test_a_single_run_that_may_be_luck_cannot_lose_to_ten():
    assert not claimed(analyzed(finals({"single": [20], "sample": TEN})))


def test_the_nearest_neighbour_tour_loses_where_every_run_of_the_annealer_beats_it():
    results = analyzed(DATA / "studies" / "tsp.csv", deterministic="NN", focus="HSA")
    lengths = results.tables["runs"].groupby(["algorithm", "problem"])["value"].max()
    beaten_by_all = lengths["HSA"].index[lengths["HSA"] < lengths["NN"]]
    assert len(beaten_by_all) == 9
    assert set(results.tables["claims"].query("winner == 'HSA' and loser == 'NN'")["problem"]) >= set(beaten_by_all)
