import numpy as np
import pytest

from tests.studies import changed, every, on_grid, random_search, simulated, snapshots, traces

SEARCH = random_search(100)


def test_whole_efforts_give_ten_whole_points_a_decade():
    expected = sorted({round(10 ** (k / 10)) for k in range(21)})
    assert on_grid(simulated({"A": SEARCH})).efforts.tolist() == expected


def test_fractional_efforts_give_the_powers_themselves():
    table = simulated({"A": changed(SEARCH, effort=lambda efforts: efforts / 10)}, effort="seconds")
    assert on_grid(table).efforts == pytest.approx(10 ** (np.arange(-10, 11) / 10))


def test_every_horizon_is_a_point():
    efforts = on_grid(simulated({"A": random_search(37), "B": random_search(123)})).efforts
    assert 37 in efforts and efforts[-1] == 123


def test_points_snap_to_the_coarsest_checkpoints():
    makers = {f"every {step}": snapshots(random_search(3000), every(step, 3000)) for step in (70, 300)}
    efforts = on_grid(simulated(makers)).efforts
    assert set(efforts[efforts >= 300]) - {2940} <= set(every(300, 3000))
    assert efforts[efforts < 300].size and set(efforts[efforts < 300]) <= set(every(70, 300))


def test_a_record_at_zero_is_a_starting_value_and_may_be_the_only_one():
    samples = on_grid(traces({"A": [([0, 1, 4], [9, 5, 2]), ([0], [7])]}))
    assert samples.efforts.tolist() == [1, 2, 3, 4]
    assert sorted(samples.values.tolist()) == [[5, 5, 5, 2], [7, 7, 7, 7]]


def test_final_values_have_one_point():
    assert len(on_grid(traces({"A": [([3], [1]), ([90], [2])]})).efforts) == 1


def test_at_gives_only_those_efforts():
    assert on_grid(simulated({"A": SEARCH}), at="50,7,50").efforts.tolist() == [7, 50]


def test_a_linear_grid_has_equal_steps():
    efforts = on_grid(simulated({"A": random_search(400)}), grid="linear").efforts
    assert len(set(np.diff(efforts))) == 1 and efforts[-1] == 400


def test_the_budget_ends_the_grid():
    assert [on_grid(simulated({"A": SEARCH}), budget=budget).efforts[-1] for budget in (30, 700)] == [30, 700]
