import numpy as np
import pytest

import reportgen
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
    table = finals({(f"f{i}", "A"): [i, i, i or 9] for i in range(problems)})
    assert copy_of(table) == expected * problems


def test_copies_are_listed_but_not_counted():
    tables = analyzed(traces({"A": [run(6), run(5), run(6)]})).tables
    assert tables["runs"]["copy_of"].tolist() == ["", "", "r0"]
    assert set(tables["summary"]["runs"]) == {2}


@pytest.mark.parametrize(("second", "counted"), [([1, 2, 3], 3), ([1, 2, 4], 6)])
def test_a_second_file_with_the_same_ids_is_a_copy_only_as_a_whole(second, counted, tmp_path):
    for name, values in ("a.csv", [1, 2, 3]), ("b.csv", second):
        finals({"A": values}).to_csv(tmp_path / name, index=False)
    runs = reportgen.load(tmp_path, pattern="*").runs
    assert (runs["copy_of"] == "").sum() == counted
    assert runs["run"].is_unique
