"""Margins, repeated runs, published values and tuning, against brute force and SciPy."""

from itertools import combinations, product

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from tests.studies import analyzed, descent, finals, normal, random_search, simulated, time_to_solve
from tests.support import shared


def _twins(runs, centre=100.0):
    return finals(dict(zip("AB", np.random.default_rng(0).normal(centre, 1, (2, runs)), strict=True)))


@pytest.mark.parametrize(
    ("runs", "centre", "margin", "equivalent"),
    [
        (40, 100, "1", True),
        (40, 100, "0.1", False),
        (40, 100, "1%", True),
        (40, -100, "1%", True),
        (40, 100, "0.1%", False),
        (40, 0, "50%", False),
        (3, 100, "1000", False),
        (40, 100, None, pd.NA),
    ],
)
def test_equivalence_needs_a_margin_that_holds_the_interval(runs, centre, margin, equivalent):
    results = analyzed(_twins(runs, centre), margin=margin)
    assert results.tables["planning"]["equivalent"].tolist()[0] is equivalent
    assert any("equivalent" in text for text in results.findings) is (equivalent is True)


def test_the_difference_is_in_the_users_direction():
    table = finals({"A": 10.0 + np.arange(8), "B": 7.0 + np.arange(8)}, "reward")
    row = analyzed(table, margin="1").tables["planning"].iloc[0]
    assert row["shift_low"] < row["shift"] == 3 < row["shift_high"]


def test_the_plan_does_not_depend_on_the_observed_effect():
    values = np.random.default_rng(0).normal(size=10)
    first, second = (analyzed(finals({"A": values, "B": values + gap})).tables for gap in (0.01, 0.4))
    assert first["planning"]["prob_a_better"].item() != second["planning"]["prob_a_better"].item()
    assert first["planning"]["detectable"].item() == second["planning"]["detectable"].item()
    pd.testing.assert_frame_equal(first["runs_needed"], second["runs_needed"])


def test_the_best_of_two_in_the_classic_table():
    rows = analyzed(shared("classic/abc.csv"), minimize=True).tables["best_of_k"]
    assert rows.query("a == 'A' and b == 'C' and k == 2")["a_better"].item() == pytest.approx(0.01)


def _chances(draws):
    return [np.mean([a < b for a, b in draws]), np.mean([a > b for a, b in draws])]


def test_the_best_of_two_matches_every_draw():
    a, b = [1, 2, 2, 7, 9], [2, 3, 4, 4]
    row = analyzed(finals({"A": a, "B": b})).tables["best_of_k"].query("k == 2")
    assert row[["a_better", "b_better"]].to_numpy()[0] == pytest.approx(
        _chances([(min(four[:2]), min(four[2:])) for four in product(a, a, b, b)])
    )


def _against_others(short, long):
    return _chances([(min(two), own) for run, own in long.items() for two in combinations(short.drop(run), 2)])


def test_splitting_random_search_gains_and_loses_nothing():
    table = simulated({"A": random_search(10_000)}, runs=10, problems=150)
    means = analyzed(table, target=0, resamples=100).tables["restarts"].groupby("k")[["short_better", "long_better"]]
    assert means.mean().to_numpy() == pytest.approx(np.full((2, 2), 0.5), abs=0.03)


def test_two_short_runs_against_a_long_one_match_every_draw():
    table = simulated({"A": random_search(1000)}, runs=6)
    short, long = (table[table["evaluations"] <= limit].groupby("run")["cost"].min() for limit in (500, 1000))
    row = analyzed(table).tables["restarts"]
    assert row[["short_better", "long_better"]].to_numpy()[0] == pytest.approx(_against_others(short, long))


def test_short_runs_are_judged_by_success_where_that_is_all_there_is():
    table = simulated({"A": time_to_solve(60, 60)}, runs=8, effort="seconds", value="solved")
    short, long = (~(table["solved"] & (table["seconds"] <= limit)) for limit in (30, 60))
    row = analyzed(table, budget=60).tables["restarts"]
    assert row[["short_better", "long_better"]].to_numpy()[0] == pytest.approx(_against_others(short, long))


@pytest.mark.parametrize(("value", "better", "outcome"), [("cost", "less", "worse"), ("reward", "greater", "better")])
def test_published_values_get_both_tests(value, better, outcome, tmp_path):
    runs = np.random.default_rng(0).normal(5, 1, 12)
    (tmp_path / "paper.csv").write_text("problem,published\np,3.5\n")
    table = finals({("p", "A"): runs, ("q", "A"): runs + 1}, value)
    for reference, rows in ("3.5", 2), (str(tmp_path / "paper.csv"), 1):
        found = analyzed(table, reference=reference).tables["reference"]
        first = found.iloc[0]
        assert len(found) == rows
        assert first["t_p_better"] == pytest.approx(stats.ttest_1samp(runs, 3.5, alternative=better).pvalue)
        signs = stats.binomtest(int((runs > 3.5).sum()), 12, alternative=better)
        assert first["sign_p_better"] == pytest.approx(signs.pvalue)
        assert (first["t_outcome"], first["sign_outcome"]) == (outcome, outcome)


def tuned(makers, runs, problems):
    table = simulated(makers, runs, problems)
    return table.assign(size=table["algorithm"].astype(str), algorithm="GA")


@pytest.mark.parametrize(("runs", "problems"), [(10, 1), (2, 12)])
@pytest.mark.parametrize("settings", [("5", "20", "100"), ("none", "some", "all")])
def test_only_a_clearly_worse_setting_is_beaten(settings, runs, problems):
    makers = dict(zip(settings, [descent(50, 0.05), descent(50, 0.05), descent(50, 0.01)], strict=True))
    rows = analyzed(tuned(makers, runs, problems), parameter="size", resamples=100, independent=True).tables["tuning"]
    last = rows[rows["effort"] == 50].set_index("setting").loc[list(settings)]
    assert last["beaten"].tolist() == [False, False, True]
    assert last["mean_rank"].iloc[-1] == 3


def test_final_values_can_be_tuned():
    table = tuned({"1": normal(0), "2": normal(9)}, 8, 1).drop(columns="evaluations")
    assert analyzed(table, parameter="size").tables["tuning"]["beaten"].tolist() == [False, True]
