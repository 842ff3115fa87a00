import numpy as np
import pytest

import reportgen
from reportgen.analysis.align.episodes import final_values
from reportgen.analysis.align.samples import samples_of
from reportgen.analysis.runs import runs_table
from tests.studies import (
    analyzed,
    changed,
    episodes,
    every,
    learning,
    on_grid,
    random_search,
    simulated,
    snapshots,
    traces,
)
from tests.support import DATA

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


def curves(efforts, effort="steps", value="reward", runs=5):
    return simulated({"A": learning(efforts)}, runs, effort=effort, value=value)


def test_learning_curves_take_a_linear_grid_unless_another_is_chosen():
    table = curves(every(100, 20_000))
    assert on_grid(table).efforts.tolist() == every(500, 20_000).tolist()
    assert on_grid(table, grid="log").efforts[:4].tolist() == [100, 200, 300, 400]


@pytest.mark.parametrize("grid", [None, "log"])
def test_a_stored_report_keeps_its_grid(grid, tmp_path):
    table = curves(every(100, 20_000))
    reportgen.build(table, tmp_path, format="csv", jobs=1, grid=grid)
    assert on_grid(tmp_path).efforts.tolist() == on_grid(table, grid=grid).efforts.tolist()


@pytest.mark.parametrize("efforts", [np.unique(np.round(np.geomspace(1, 1000, 31))), 2.0 ** np.arange(15)])
def test_curves_at_logarithmic_checkpoints_keep_them(efforts):
    assert on_grid(curves(efforts), maximize=True).efforts.tolist() == efforts.tolist()


@pytest.mark.parametrize(
    ("efforts", "effort", "value"),
    [
        (every(1, 200), "episode", "reward"),
        (every(1, 200) - 1, "step", "Return"),
        (every(100, 20_000), "steps", "episode_reward"),
    ],
)
def test_episodes_that_all_runs_share_are_judged_by_a_mean(efforts, effort, value):
    table = curves(efforts, effort, value)
    records = reportgen.load(table, maximize=True, track="current")
    by_run = table.groupby("run")[value]
    means = by_run.apply(lambda rewards: rewards.tail(5).mean()).tolist()
    samples = samples_of(next(records.traces()), records.settings)
    assert sorted(samples.values[:, -1]) == pytest.approx(sorted(means))
    assert final_values(records) == pytest.approx(means)
    assert runs_table(records, records.settings)["value"].tolist() == by_run.last().tolist()


@pytest.mark.parametrize(("effort", "value"), [("iteration", "return"), ("steps", "mean_episode_return")])
def test_records_that_are_means_already_stay_as_logged(effort, value):
    table = curves(every(1, 200), effort, value)
    samples = on_grid(table, value=value, maximize=True)
    assert sorted(samples.values[:, -1]) == sorted(table.groupby("run")[value].last())


@pytest.mark.parametrize("grid", ["linear", "log"])
@pytest.mark.parametrize("length", [100, 500])
def test_no_run_ends_on_a_single_episode(grid, length):
    def spiked(budget):
        def make(rng):
            steps = episodes(length, budget - rng.integers(300))(rng)
            return steps, 1.0 * (steps == steps[-1])

        return make

    makers = {f"to {budget}": spiked(budget) for budget in (20_000, 20_150, 20_300)}
    samples = on_grid(simulated(makers, effort="steps", value="reward"), grid=grid, track="current")
    assert 0 < samples.values[np.isfinite(samples.values)].max() <= 1 / 3


@pytest.mark.parametrize("name", ["many-budgets", "irregular-clocks"])
def test_hundreds_of_horizons_leave_the_grid_small(name):
    samples = on_grid(DATA / "faults" / "claims" / f"{name}.csv.gz")
    assert len(set(samples.horizons)) > 100
    assert len(samples.efforts) <= 40
    assert samples.efforts[-1] == samples.horizons.max()
    last_observed = np.where(samples.main.can_lose, samples.efforts, 0).max(axis=1)
    assert np.median(last_observed / samples.horizons) > 0.7


def test_final_values_at_many_timeouts_can_each_lose():
    runs = {f"a{i}": [([100 + i / 10], [i + run / 10]) for run in range(3)] for i in range(200)}
    samples = on_grid(traces(runs, effort="seconds").assign(solved=False))
    assert len(samples.efforts) < 10
    assert samples.measures["value"].can_lose.any(axis=1).all()


def test_curves_that_learn_before_the_first_even_step_keep_the_logarithmic_grid():
    def learner(pace):
        return learning(every(1000, 10**6), lambda steps: 100 * (1 - np.exp(-steps / pace)), noise=1)

    results = analyzed(simulated({"A": learner(1500), "B": learner(6000)}, 10, effort="steps", value="reward"))
    assert results.tables["claims"][["winner", "effort_from"]].to_numpy().tolist() == [["A", 1000]]
