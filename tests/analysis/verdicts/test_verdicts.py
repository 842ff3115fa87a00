from itertools import combinations, product
from math import comb

import numpy as np
import pytest
from scipy import stats

from reportgen.errors import ReportgenError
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

TEN = np.arange(10.0)


def coarse(speed):
    return changed(random_search(300, speed), value=lambda values: np.ceil(np.log2(values)))


def step_down_by_loop(z):
    """Adjusted p-values from statistics (arrangements, hypotheses), of which the first row is the observed one."""
    order, p, highest = np.argsort(-z[0]), np.ones(z.shape[1]), 0
    for place, hypothesis in enumerate(order):
        highest = max(highest, np.mean(z[:, order[place:]].max(axis=1) >= z[0, hypothesis] - 1e-9))
        p[hypothesis] = highest if z[0, hypothesis] > 1e-9 else 1
    return p


@pytest.mark.parametrize("paired", [False, True])
@pytest.mark.parametrize("target", [None, -7])
@pytest.mark.parametrize("seed", range(3))
def test_p_grid_matches_a_loop_over_all_relabellings(seed, target, paired):
    na, nb = (9, 9) if paired else (6, 7)
    table = simulated({"A": coarse(4), "B": coarse(1)}, (na, nb), seed=seed)
    table = table[(table.groupby(["algorithm", "run"])["cost"].diff() != 0) | (table["evaluations"] == 300)]
    options = {"target": target, "paired": paired, "deterministic": ["A", "B"]}
    samples = on_grid(table, **options)
    assert samples.main.best_possible_scores is samples.main.scores
    order = np.lexsort([samples.runs, np.arange(na + nb) >= na])
    ranks = stats.rankdata(np.hstack([measure.scores for measure in samples.measures.values()])[order], axis=0)
    if paired:
        sums = np.array(list(product([1, -1], repeat=na))) @ (ranks[na:] - ranks[:na])
    else:
        sums = -np.array([ranks[list(chosen)].sum(axis=0) for chosen in combinations(range(na + nb), na)])
    z = (sums - sums.mean(axis=0)) / np.maximum(sums.std(axis=0), 1e-3)
    expected = step_down_by_loop(np.hstack([z, -z])).reshape(-1, len(samples.efforts)).min(axis=0)
    assert analyzed(table, **options).tables["tests"]["p_grid"].to_numpy() == pytest.approx(expected)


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
    table = simulated({"A": normal(), "B": normal(0.8), "C": normal(1.2, 3)}, 12, problems=20)
    tests, samples = analyzed(table).tables["tests"], table.groupby(["problem", "algorithm"])["cost"]
    passed = (stats.false_discovery_control(tests["p_grid"]) <= 0.05).sum()
    threshold = 0.05 * passed / len(tests)
    assert tests["p_grid"].between(threshold, 0.05).any() and passed
    for row in tests.itertuples():
        a, b = (samples.get_group((row.problem, name)) for name in (row.a, row.b))
        apart = a.max() < b.min() or b.max() < a.min()
        if row.p_grid <= threshold and (apart or stats.brunnermunzel(a, b).pvalue <= 0.05):
            assert row.verdict == ("a" if row.prob_a_better > 0.5 else "b")
        else:
            hinted = 2 * min(row.mann_whitney_p_a, row.mann_whitney_p_b) < 0.05
            assert row.verdict == ("suggestive" if hinted else "undecided")


def test_unequal_spread_alone_is_no_claim():
    results = analyzed(finals({"narrow": np.linspace(-1, 1, 50), "wide": [*(TEN[:8] + 2), -5, -9]}), alpha=0.01)
    assert results.tables["tests"]["p_grid"][0] < 0.01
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


def test_with_five_runs_only_the_last_common_effort_decides():
    results = analyzed(simulated({"A": random_search(1000, 1000), "B": random_search(200)}, 5))
    assert results.tables["tests"].dropna(subset="p_grid")["effort"].tolist() == [200]
    assert results.tables["claims"][["effort_from", "effort_to"]].to_numpy().tolist() == [[200, 200]]
    assert "few_runs" in set(results.tables["notes"]["kind"])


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
