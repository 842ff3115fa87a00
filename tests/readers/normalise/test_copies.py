from itertools import combinations

import numpy as np
import pytest

import reportgen
from reportgen.readers.normalise.copies import _log_chance_to_agree
from tests.studies import analyzed, finals, traces


def run(distinct):
    return np.arange(1, 7), np.maximum(np.arange(6, 0, -1), 7 - distinct)


def copy_of(table, **options):
    return reportgen.load(table, **options).runs["copy_of"].tolist()


@pytest.mark.parametrize(("distinct", "expected"), [(5, ["", "r0", "r0"]), (4, ["", "", ""])])
def test_equal_traces_are_copies_from_five_different_values(distinct, expected):
    assert copy_of(traces({"A": [run(distinct)] * 3})) == expected


def test_only_whole_traces_of_one_algorithm_on_one_problem_are_copies():
    efforts, values = run(6)
    cells = {("f1", "A"): [run(6), (efforts + 1, values)], ("f1", "B"): [run(6)], ("f2", "A"): [run(6)]}
    assert copy_of(traces(cells)) == [""] * 4


def test_short_traces_are_copies_where_all_are_equal_and_the_algorithm_repeats_itself_elsewhere():
    cells = {("f1", "A"): [run(6)] * 2, ("f2", "A"): [run(2)] * 2, ("f3", "A"): [run(2), run(2), run(3)]}
    assert copy_of(traces(cells)) == ["", "r0", "", "r0", "", "", ""]
    assert copy_of(traces({("f1", "A"): [run(6)] * 2, ("f2", "B"): [run(2)] * 2})) == ["", "r0", "", ""]


def test_a_deterministic_algorithm_counts_in_full():
    assert copy_of(traces({"A": [run(6)] * 2, "B": [run(6)] * 2}), deterministic=["A"]) == ["", "", "", "r0"]


@pytest.mark.parametrize(("problems", "expected"), [(5, ["", "r0", ""]), (4, ["", "", ""])])
def test_final_values_are_compared_across_the_problems(problems, expected):
    table = finals({(f"f{i}", "A"): [i, i, i + 0.5] for i in range(problems)})
    assert copy_of(table) == expected * problems


def coarse_results(runs, problems, varying, seed):
    """(problems, runs): each problem has its own level, and the first `varying` have one of two results."""
    flips = np.random.default_rng(seed).integers(0, 2, (problems, runs))
    return 10 * np.arange(problems)[:, None] + flips * (np.arange(problems) < varying)[:, None]


def copied_ids(results):
    runs = reportgen.load(finals({(f"f{i}", "A"): own for i, own in enumerate(results)})).runs
    copies = runs[runs["copy_of"] != ""]
    return dict(zip(copies["run"], copies["copy_of"], strict=True))


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize(("runs", "varying"), [(10, 4), (30, 8), (30, 1)])
def test_runs_that_are_equal_by_chance_among_few_results_all_count(runs, varying, seed):
    results = coarse_results(runs, 12, varying, seed)
    assert np.unique(results, axis=1).shape[1] < runs
    assert copied_ids(results) == {}


def test_a_repeated_seed_is_found_among_few_results_if_there_are_enough_problems():
    results = coarse_results(10, 30, 30, seed=0)
    results[:, 7] = results[:, 2]
    assert copied_ids(results) == {"r7": "r2"}


def test_a_seed_that_was_never_varied_is_found():
    assert copied_ids(coarse_results(3, 5, 0, seed=0)) == {"r1": "r0", "r2": "r0"}


def test_traces_that_can_end_in_only_two_ways_all_count():
    assert copy_of(traces({"A": [run(6), run(5)] * 4})) == [""] * 8


@pytest.mark.parametrize("size", [2, 3, 4])
def test_the_chance_to_agree_is_that_of_drawing_runs(size):
    results = np.array([0, 0, 0, 0, 1, 1, 1, 2])
    drawn = np.mean([len(set(group)) == 1 for group in combinations(results, size)])
    chance = np.exp(_log_chance_to_agree(np.zeros(8, int), np.ones(8), np.bincount(results)[results], size))
    assert chance == pytest.approx([drawn])


def test_copies_are_listed_but_not_counted():
    efforts, values = run(6)
    tables = analyzed(traces({"A": [run(6), (efforts, values + 0.5), run(6)]})).tables
    assert tables["runs"]["copy_of"].tolist() == ["", "", "r0"]
    assert set(tables["summary"]["runs"]) == {2}


@pytest.mark.parametrize(("second", "counted"), [([1, 2, 3], 3), ([1, 2, 4], 6)])
def test_a_second_file_with_the_same_ids_is_a_copy_only_as_a_whole(second, counted, tmp_path):
    for name, values in ("a.csv", [1, 2, 3]), ("b.csv", second):
        finals({"A": values}).to_csv(tmp_path / name, index=False)
    runs = reportgen.load(tmp_path, pattern="*").runs
    assert (runs["copy_of"] == "").sum() == counted
    assert runs["run"].is_unique


def test_the_same_values_in_another_order_are_no_copy():
    efforts, values = np.arange(1, 7), np.array([6.0, 2, 5, 1, 4, 3])
    table = traces({"A": [(efforts, values), (efforts, values[::-1]), (efforts, values)]})
    assert copy_of(table, track="current") == ["", "", "r0"]


def test_the_sign_of_a_zero_does_not_hide_a_copy():
    efforts, values = np.arange(1, 7), [5.0, 4, 3, 2, 1]
    assert copy_of(traces({"A": [(efforts, np.append(values, zero)) for zero in (0.0, -0.0)]})) == ["", "r0"]
