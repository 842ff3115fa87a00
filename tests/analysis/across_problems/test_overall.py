"""Claims, ranks and averages over problems, against published values, SciPy and brute force."""

from itertools import combinations, product

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from tests.studies import analyzed, descent, episodes, finals, learning, random_search, simulated, traces
from tests.support import shared


def along_and_at_end(results, name):
    contests = results.analysis.overall.contests
    return np.column_stack([getattr(contests.along, name), getattr(contests.at_end, name)])


def one_value_each(values, names="ABCDEF", **options):
    """A study from (problems, algorithms) costs."""
    cells = {(f"p{i}", name): [x] for i, row in enumerate(values) for name, x in zip(names, row, strict=False)}
    return analyzed(finals(cells), resamples=100, **options)


def winners(results):
    return set(zip(*(results.tables["overall"][side] for side in ("winner", "loser")), strict=True))


@pytest.mark.parametrize(("algorithms", "alpha", "needed"), [(2, 0.05, 6), (2, 0.01, 8), (3, 0.05, 7)])
def test_the_number_of_problems_that_a_claim_takes_is_the_first_that_gives_one(algorithms, alpha, needed):
    def study(problems):
        return one_value_each([range(algorithms)] * problems, alpha=alpha)

    assert study(1).analysis.overall.functions_needed == needed
    assert not winners(study(needed - 1))
    assert winners(study(needed))


def test_the_published_table_of_garcia():
    results = analyzed(shared("public/wide-garcia2010"), wide="algorithms", maximize=True)
    ranks = results.tables["ranks"]
    assert sorted(ranks["mean_rank"].round(4)) == [1.7708, 2.4792, 2.4792, 3.2708]
    assert set(ranks["friedman"].round(3)) == {16.361}


def test_equally_many_wins_and_losses_among_ties_give_p_of_one():
    results = one_value_each([(0, 1)] * 15 + [(1, 1)] * 40 + [(1, 0)] * 15)
    assert (along_and_at_end(results, "p") == 1).all()
    assert not winners(results)


def test_single_values_give_the_sign_test_with_holm():
    values = np.random.default_rng(0).normal([0, 0.5, 1.5], size=(25, 3))
    found = one_value_each(values).analysis.overall.contests
    p = np.array([stats.binomtest(int((values[:, a] < values[:, b]).sum()), 25).pvalue for a, b in found.pairs])
    assert found.at_end.p == pytest.approx(p)
    assert np.sort(found.at_end.p_holm) == pytest.approx(np.maximum.accumulate(np.sort(p) * [3, 2, 1]).clip(0, 1))


def test_the_adjustment_over_efforts_matches_every_flip_of_signs():
    table = simulated({"A": random_search(speed=3), "B": random_search()}, runs=4, problems=9)
    results = analyzed(table, at="10,100,1000", resamples=100)
    edges = results.tables["tests"].pivot(index="problem", columns="effort", values="prob_a_better").to_numpy() - 0.5
    ranks = np.sign(edges) * stats.rankdata(np.abs(edges).round(9), axis=0)
    ranks /= np.linalg.norm(ranks, axis=0)
    flipped = np.abs(np.array(list(product([1, -1], repeat=9))) @ ranks).max(axis=1)
    expected = np.mean(flipped >= np.abs(ranks.sum(axis=0)).max() - 1e-9)
    assert along_and_at_end(results, "p").min() == pytest.approx(expected)


def test_a_third_algorithm_changes_no_raw_test():
    values = np.array([(1, 2, 3)] * 3 + [(3, 1, 2)] * 2)
    with_c, without = (along_and_at_end(one_value_each(values[:, :count]), "p")[0] for count in (3, 2))
    assert with_c.tolist() == without.tolist()


def test_one_order_on_every_problem_draws_no_bar():
    results = one_value_each(np.tile(np.arange(5), (30, 1)))
    assert results.analysis.overall.groups == ()
    assert winners(results) == set(combinations("ABCDE", 2))


@pytest.mark.parametrize("centres", [(0, 0, 0, 9, 9, 9), (0, 0.3, 1.5, 1.2, 2.5, 2.8), (0, 0.5, 1, 1.5, 2, 2.5)])
def test_bars_agree_with_the_matrix_both_ways(centres):
    overall = one_value_each(np.random.default_rng(1).normal(centres, size=(30, 6))).analysis.overall
    joined = {tuple(sorted(pair)) for group in overall.groups for pair in combinations(group, 2)}
    assert joined == set(map(tuple, overall.contests.pairs[overall.contests.at_end.verdict == 0].tolist()))
    assert 0 < len(joined) < 15


def test_bars_overlap_where_only_the_outer_pair_is_decided():
    overall = one_value_each([(1, 0, 2)] * 18 + [(1, 3, 2)] * 12).analysis.overall
    assert overall.ranking.at_end.means == pytest.approx([1.6, 1.8, 2.6])
    assert set(overall.groups) == {(0, 1), (1, 2)}


def test_friedman_rejects_about_one_noise_table_in_twenty():
    """Each effort of a learning curve is a table of its own."""
    steps, rng = np.arange(1.0, 201), np.random.default_rng(0)
    runs = {(f"p{i}", name): [(steps, rng.normal(size=200))] for i in range(24) for name in "ABCD"}
    ranks = analyzed(traces(runs, "steps", "reward"), at=steps.tolist(), resamples=100).tables["ranks"]
    p = ranks.groupby("effort")["friedman_p"].first()
    assert len(p) == 200
    assert 4 <= (p <= 0.05).sum() <= 17


@pytest.mark.slow
def test_sixty_algorithms_are_ranked_and_have_a_critical_distance():
    values = np.random.default_rng(0).normal(np.arange(60) / 20, size=(6, 60))
    ranking = one_value_each(values, [f"a{i}" for i in range(60)]).analysis.overall.ranking
    assert ranking.at_end.means == pytest.approx(stats.rankdata(values, axis=1).mean(axis=0))
    assert ranking.distance == pytest.approx(stats.studentized_range.ppf(0.95, 60, np.inf) * np.sqrt(60 * 61 / 72))


def test_missing_runs_are_neither_zero_nor_worst():
    cells = {(f"p{i}", name): [cost] for i in range(12) for name, cost in zip("ABC", (1, 2, 3), strict=True)}
    del cells["p0", "A"]
    results = analyzed(finals(cells), resamples=100)
    assert results.tables["ranks"][["mean_rank", "problems"]].to_numpy().tolist() == [[1, 11], [2, 11], [3, 11]]
    assert ("missing_runs", "p0", "A") in set(results.tables["negative"].iloc[:, :3].itertuples(index=False, name=None))


def test_an_effort_without_an_episode_is_not_ranked_worst():
    makers = {"A": learning(episodes(2000), lambda steps: 100 + 0 * steps), "B": learning(episodes(50), np.zeros_like)}
    tables = analyzed(simulated(makers, 3, 3, effort="steps", value="reward"), resamples=100).tables
    assert set(tables["ranks"].query("algorithm == 'A'")["mean_rank"]) == {1}
    assert tables["aggregates"].query("algorithm == 'A' and statistic == 'interquartile_mean'")["value"].min() > 0.5


@pytest.fixture(scope="module")
def searches():
    return simulated({"A": random_search(speed=6), "B": random_search(speed=2), "C": random_search()}, 4, 16)


def _renamed(table):
    names = {"algorithm": dict(zip("ABC", "ZYX", strict=True)), "problem": {f"f{i}": f"f{99 - i}" for i in range(17)}}
    return table.assign(**{key: table[key].astype(str).map(new) for key, new in names.items()})


@pytest.mark.parametrize(
    ("change", "options"),
    [
        (_renamed, {}),
        (lambda table: table.sample(frac=1, random_state=0), {}),
        (lambda table: table.assign(cost=-table["cost"]), {"maximize": True}),
    ],
    ids=["names", "rows", "negation"],
)
def test_presentation_changes_no_claim_rank_or_score(searches, change, options):
    def facts(results):
        back = dict(zip("ZYX", "ABC", strict=True))
        tables = {name: results.tables[name].replace(back) for name in ("overall", "ranks", "aggregates")}
        scores = tables["aggregates"].query("statistic != 'improvement'").drop(columns=["low", "high"])
        return [t.sort_values(list(t)).reset_index(drop=True) for t in (tables["overall"], tables["ranks"], scores)]

    plain = facts(analyzed(searches, resamples=100))
    assert len(plain[0])
    for own, other in zip(plain, facts(analyzed(change(searches), resamples=100, **options)), strict=True):
        pd.testing.assert_frame_equal(own, other)


def test_the_dimensions_of_one_function_count_once():
    table = simulated({"A": descent(20, 0.2), "B": descent(20, 0.1)}, runs=3, problems=15)
    number = table["problem"].cat.codes
    assert winners(analyzed(table, resamples=100)) == {("A", "B")}
    results = analyzed(table.assign(problem=number % 3, dimension=2 + number // 3), resamples=100)
    assert not winners(results)
    assert results.analysis.overall.functions == 3


def test_nobody_wins_past_the_end_of_the_opponent():
    table = simulated({"long": descent(400, spread=0.01), "short": descent(40, 0.011, 0.01)}, runs=3, problems=12)
    results = analyzed(table, resamples=100)
    assert winners(results) == {("short", "long")}
    assert results.tables["overall"]["effort_to"].max() == 40
    assert not results.analysis.overall.contests.at_end.verdict.any()


def test_a_lead_is_sized_on_the_problems_that_reach_that_effort():
    parts = [simulated({"A": descent(n, 0.02, 0.01), "B": descent(n, 0.01, 0.01)}, 2, 10, n) for n in (20, 200)]
    table = pd.concat([parts[0], parts[1].assign(problem="long " + parts[1]["problem"].astype(str))])
    assert (along_and_at_end(analyzed(table, resamples=100), "prob_a_better") == 1).all()


def test_reference_scores_give_the_plain_averages(tmp_path):
    values = np.random.default_rng(0).normal(50, 30, size=(2, 5, 8))
    ends = pd.DataFrame({"problem": list("vwxyz"), "random": np.arange(5.0), "human": 60.0 + np.arange(5) * 9})
    ends.to_csv(tmp_path / "scores.csv", index=False)
    cells = {(problem, name): values[i, j] for i, name in enumerate("AB") for j, problem in enumerate("vwxyz")}
    found = analyzed(finals(cells, "reward"), scores=str(tmp_path / "scores.csv")).tables["aggregates"]
    found = found.groupby("statistic")["value"].agg(list)
    scores = (values - ends[["random"]].to_numpy()) / (ends["human"] - ends["random"]).to_numpy()[:, None]
    assert found["interquartile_mean"] == pytest.approx(stats.trim_mean(scores.reshape(2, -1), 0.25, axis=1))
    assert found["median"] == pytest.approx(np.median(scores.mean(axis=2), axis=1))
    assert found["improvement"] == pytest.approx([(values[0, :, :, None] > values[1, :, None]).mean()])


def test_problems_on_which_all_runs_tie_count_one_half():
    cells = {(f"p{i}", name): [0] * 4 for i in range(3) for name in "AB"} | {("p0", "A"): [-1, -2, -3, 1]}
    row = analyzed(finals(cells)).tables["aggregates"].query("statistic == 'improvement'").iloc[0]
    assert row["value"] == pytest.approx((0.75 + 0.5 + 0.5) / 3)
    assert 1 / 3 <= row["low"] < row["value"] < row["high"] <= 2 / 3


def test_a_problem_that_decides_the_first_place_is_named():
    negatives = one_value_each([(0, 1, 9), (0, 9, 1), (1, 0, 9), (1, 0, 9)]).tables["negative"]
    assert negatives.query("kind == 'one_problem'").iloc[:, 1:4].to_numpy().tolist() == [["p1", "A", "B"]]


def test_many_narrow_wins_against_wide_losses_make_rankings_disagree():
    negatives = one_value_each([(0, 1, 99)] * 7 + [(90, 0, 99)] * 5).tables["negative"]
    text = negatives.query("kind == 'rankings_disagree'")["text"].item()
    assert "by mean rank, A, then B, then C; by interquartile mean, B, then A, then C" in text
