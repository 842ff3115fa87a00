import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from pandas.testing import assert_frame_equal
from scipy.optimize import isotonic_regression

from reportgen.analysis.sizes import races
from reportgen.model.sizes import SizeKind
from tests.simulation.sizes import SCENARIOS, saturating, sizes
from tests.studies import (
    analyzed,
    changed,
    descent,
    every,
    finals,
    from_effort,
    learning,
    random_search,
    simulated,
    snapshots,
    traces,
    until_target,
)
from tests.support import DATA, EXAMPLES, shared

RELEASE = DATA / "studies" / "solver-release.csv"
SPEEDUP, RATIO, DIFFERENCE = SizeKind


def size(found, kind, a="A", b="B", problem=""):
    [match] = [each for each in found.on(problem) if each.kind is kind and {each.a, each.b} == {a, b}]
    return match.seen_from(a)


def figures(size):
    return [size.estimate, size.low, size.high]


def kinds(found, problem=""):
    return {each.kind for each in found.on(problem)}


def draws(seed, *shape):
    return np.random.default_rng(seed).lognormal(0, 0.3, shape)


def solvers(times, limits=None):
    """One row a run, from {(instance, solver): times}."""
    table = finals(times, "seconds")
    limit = table["algorithm"].astype(str).map(limits or {}).fillna(np.inf)
    return table.assign(seconds=np.minimum(table["seconds"], limit), solved=table["seconds"] <= limit)


def test_a_solver_release():
    found = sizes(RELEASE)
    old, rival = (size(found, SPEEDUP, "ours-2.0", name) for name in ("ours-1.9", "rival"))
    assert_allclose([*figures(old), old.smallest, old.largest], [1.68, 1.53, 1.85, 1.03, 2.47], atol=0.005)
    assert_allclose(figures(rival), [1.24, 1.07, 1.47], atol=0.005)
    runs = pd.read_csv(RELEASE).assign(ok=lambda runs: runs["solved"] == "ok")
    totals = runs.assign(par2=runs["seconds"].where(runs["ok"], 120)).groupby("solver")[["ok", "par2"]].sum()
    solving = found.solving["ours-2.0", "ours-1.9"]
    assert solving.solved == (totals["ok"]["ours-2.0"], totals["ok"]["ours-1.9"])
    assert_allclose(solving.par2, totals["par2"][["ours-2.0", "ours-1.9"]] / 120)


def test_the_supplement():
    found = sizes(EXAMPLES / "supplement" / "runs.csv.gz", minimize=True)
    speed = size(found, SPEEDUP, "DE", "RS")
    assert_allclose([*figures(speed), speed.smallest, speed.largest], [5.7, 4.6, 7.1, 1.7, 8.7], atol=0.05)
    assert_allclose(figures(size(found, RATIO, "DE", "PSO")), [0.48, 0.26, 0.74], atol=0.005)
    assert_allclose(figures(size(found, SPEEDUP, "DE", "PSO")), [0.98, 0.87, 1.10], atol=0.005)
    assert set(found.beside_claim("DE", "PSO")) == {RATIO}
    assert not found.beside_claim("PSO", "DE")


def test_atari():
    found = sizes(shared("public/dopamine/atari"))
    assert_allclose(figures(size(found, RATIO, "Rainbow", "DQN")), [1.38, 1.17, 1.84], atol=0.005)
    assert_allclose(figures(size(found, DIFFERENCE, "Rainbow", "DQN", "pong")), [3.1, 1.2, 7.1], atol=0.05)
    speed = size(found, SPEEDUP, "Rainbow", "DQN", "pong")
    assert 3 < speed.low < 4
    assert speed.high == np.inf


@pytest.mark.parametrize("scenario", SCENARIOS, ids=lambda scenario: scenario.name)
def test_intervals_hold_the_truth(scenario):
    trials = 50 if scenario.are_problems_independent else 15
    coverage, estimate = scenario.measure(15, 1, trials)
    assert coverage > 0.85
    assert_allclose(estimate, 1.9 if callable(scenario.truth) else scenario.truth, rtol=0.2)


@pytest.mark.slow
def test_a_search_that_is_twice_as_fast_over_many_problems():
    coverage, estimate = SCENARIOS[0].measure(100, 30, 5)
    assert coverage > 0.6
    assert 1.9 <= estimate <= 2.1


@pytest.mark.parametrize("maximize", [False, True])
def test_final_sizes_are_in_the_users_units_whatever_the_direction(maximize):
    a, b = draws(0, 2, 11) * [[3], [1]]
    found = sizes(finals({"A": a, "B": b}, "y"), maximize=maximize, minimize=not maximize)
    assert_allclose(size(found, DIFFERENCE).estimate, np.median(a[:, None] - b))
    assert_allclose(size(found, RATIO).estimate, np.median(a[:, None] / b))
    assert set(found.table["interval_favours"]) == {"A" if maximize else "B"}


def test_a_typical_ratio_needs_one_direction_and_no_negative_value():
    values = {(problem, name): draws(ord(name), 8) for problem in "pq" for name in "AB"}
    assert kinds(sizes(finals(values))) == {RATIO}
    mixed = sizes(finals(values), directions=["q=max"])
    assert not kinds(mixed)
    assert_allclose(*(figures(size(mixed, RATIO, problem=problem)) for problem in "pq"))
    negative = sizes(finals(values | {("q", "A"): draws(5, 8) - 1}))
    assert (kinds(negative), kinds(negative, "p"), kinds(negative, "q")) == (set(), {RATIO, DIFFERENCE}, {DIFFERENCE})


def test_final_values_that_are_times_give_a_speed_up():
    a, b = draws(0, 2, 11) * [[1], [3]]
    found = sizes(finals({"A": a, "B": b}, "runtime"))
    assert kinds(found) == {SPEEDUP, DIFFERENCE}
    assert_allclose(size(found, SPEEDUP).estimate, np.median(b / a[:, None]))


def test_names_and_the_order_of_rows_move_nothing():
    study = simulated({"A": random_search(500, 2), "B": random_search(500)}, (6, 9), 4)
    swapped = study.assign(
        algorithm=study["algorithm"].map({"A": "B", "B": "A"}),
        run=study["run"].map(lambda run: f"s{99 - int(run[1:])}"),
    )
    found, other = sizes(study), sizes(swapped.sample(frac=1, random_state=0))
    assert len(found.table) == len(other.table) == 14
    for each in (*found.on(""), *found.on("f2")):
        assert_allclose(figures(size(other, each.kind, "B", "A", each.problem)), figures(each), rtol=1e-10)


def test_a_focus_keeps_its_pairs_as_they_are():
    everything, focused = sizes(RELEASE).table, sizes(RELEASE, focus="rival").table
    assert_frame_equal(focused, everything[everything["b"] == "rival"].reset_index(drop=True))


def test_pairing_removes_an_instance_effect():
    b = np.random.default_rng(0).lognormal(0, 3, 20)
    study = finals({"A": b / 2 * draws(1, 20) ** 0.2, "B": b}, "runtime")
    assert size(sizes(study), SPEEDUP).low < 1
    paired = size(sizes(study, paired=True), SPEEDUP)
    assert 1.8 < paired.low < 2 < paired.high < 2.2


def test_seeds_that_share_luck_widen_the_interval_unless_declared_independent():
    luck = {name: draws(ord(name), 4) for name in "AB"}
    study = finals({(f"p{i}", name): luck[name] * draws([i, ord(name)], 4) ** 0.3 for i in range(12) for name in "AB"})
    guarded, declared = (size(sizes(study, independent=flag), RATIO) for flag in (False, True))
    assert guarded.estimate == declared.estimate
    assert guarded.low < declared.low < declared.high < guarded.high


def test_one_run_a_problem_gives_the_median_ratio_and_the_sign_tests_interval():
    a, b = draws(0, 2, 25)
    study = finals({(f"p{i}", name): [own[i]] for i in range(25) for name, own in (("A", a), ("B", b))})
    found = sizes(study)
    assert_allclose(figures(size(found, RATIO)), np.sort(a / b)[[12, 7, 17]])
    assert_allclose(figures(size(found, RATIO, problem="p3")), [a[3] / b[3], 0, np.inf])


def test_one_run_has_an_interval_only_if_it_is_deterministic():
    b = draws(0, 25)
    study = finals({"A": [3.0], "B": b})
    assert not size(sizes(study), DIFFERENCE).finite_limits
    assert_allclose(figures(size(sizes(study, deterministic=["A"]), DIFFERENCE)), np.sort(3 - b)[[12, 7, 17]])


def test_timeouts_leave_a_bound():
    a = draws(0, 15)
    found = size(sizes(solvers({"A": a, "B": np.full(15, 1000)}, {"B": 10})), SPEEDUP)
    assert found.high == np.inf
    assert 10 / a.max() <= found.low <= found.estimate <= 10 / a.min() + 1e-9


def test_a_shorter_timeout_is_no_loss_of_speed():
    a, b = draws(0, 2, 60) * 10
    found = sizes(solvers({"A": a, "B": b}, {"A": 9, "B": 14}))
    assert size(found, SPEEDUP).low < 1 < size(found, SPEEDUP).high
    assert found.solving["A", "B"].par2 is None


def test_times_that_round_to_zero_give_a_finite_size():
    found = sizes(solvers({"A": [0.0] * 10 + [0.01], "B": 1 + draws(0, 11)}))
    speed = size(found, SPEEDUP)
    assert 100 < speed.low < speed.estimate < speed.high == np.inf


def with_lost_runs(status, name):
    a, b = draws(0, 2, 20) * [[1], [2]]
    study = finals({"A": a, "B": b}).assign(status="ok")
    is_lost = (study["algorithm"] == name) & (study["cost"] > np.quantile(a if name == "A" else b, 0.7))
    return study, study.assign(cost=study["cost"].mask(is_lost), status=study["status"].mask(is_lost, status)), is_lost


@pytest.mark.parametrize("status", ["crashed", "running"])
def test_losing_its_worst_runs_does_not_widen_a_lead(status):
    whole, damaged, _ = with_lost_runs(status, "A")
    before, after = size(sizes(whole), RATIO), size(sizes(damaged), RATIO)
    assert before.estimate <= after.estimate < 1
    assert before.high <= after.high


def test_a_rivals_runs_without_a_result_do_not_widen_a_lead():
    _, damaged, is_lost = with_lost_runs("running", "B")
    kept, left_out = size(sizes(damaged), RATIO), size(sizes(damaged[~is_lost]), RATIO)
    assert (kept.estimate, kept.high) == (left_out.estimate, left_out.high)
    assert kept.low < left_out.low


def test_problems_without_any_result_count_against_a_lead():
    study = finals({(f"p{i}", name): draws([i, k], 6) * k for i in range(6) for k, name in enumerate("AB", 1)})
    is_lost = (study["algorithm"] == "A") & study["problem"].isin(["p0", "p1", "p2"])
    damaged = study.assign(cost=study["cost"].mask(is_lost), status=np.where(is_lost, "running", "ok"))
    assert sizes(study).beside_claim("A", "B")
    assert not sizes(damaged).beside_claim("A", "B")


def test_a_curve_is_timed_where_its_isotonic_fit_reaches_the_level():
    steps, rng = every(100, 5000), np.random.default_rng(0)
    curves = {name: [steps**0.5 * pace + rng.normal(0, 8, 50) for _ in range(7)] for name, pace in (("A", 2), ("B", 1))}
    runs = {name: [(steps, curve) for curve in own] for name, own in curves.items()}
    speed = size(sizes(traces(runs, "steps", "reward")), SPEEDUP)
    reached = {name: [isotonic_regression(curve).x >= speed.level for curve in own] for name, own in curves.items()}
    a, b = (np.array([steps[run.argmax()] - 50 if run.any() else np.inf for run in own]) for own in reached.values())
    assert_allclose(speed.estimate, np.median(b / a[:, None]))
    assert_allclose(speed.level, np.sort([curve[-1] for curve in curves["B"]])[1:3].mean())


def twins(form, maker=None, **options):
    """The sizes of one set of runs, logged as they are for B and in another `form` for A."""
    rng = np.random.default_rng(0)
    runs = [(maker or random_search(2000))(rng) for _ in range(40)]
    return sizes(traces({"A": [form(lambda _, run=run: run)(None) for run in runs], "B": runs}), **options)


@pytest.mark.parametrize(
    "form",
    [
        lambda maker: snapshots(maker, every(200, 2000)),
        lambda maker: from_effort(maker, 500),
        lambda maker: changed(maker, value=lambda values: values.astype(np.float32).astype(float)),
    ],
    ids=["snapshots", "late start", "single precision"],
)
def test_the_form_of_a_log_gives_no_size(form):
    found = twins(form)
    assert set(found.table["interval_favours"]) == {""}
    assert_allclose([size(found, kind).estimate for kind in (SPEEDUP, RATIO)], 1, atol=0.1)


def test_values_are_timed_and_compared_at_the_coarser_precision():
    found = twins(lambda maker: changed(maker, value=lambda values: values.round(2)), descent(300, 0.025))
    assert size(found, SPEEDUP).estimate == 1
    assert set(found.table["interval_favours"]) == {""}


@pytest.mark.parametrize("cut", ["best", "worst"])
def test_unfinished_runs_give_no_size(cut):
    rng = np.random.default_rng(0)
    runs = sorted((random_search(2000)(rng) for _ in range(60)), key=lambda run: run[1][-1], reverse=cut == "worst")
    stopped = [snapshots(lambda _, run=run: run, every(50, 100))(None) for run in runs[:24]]
    whole = [snapshots(lambda _, run=run: run, every(50, 2000))(None) for run in runs]
    found = sizes(traces({"A": stopped + whole[24:], "B": whole}))
    assert set(found.table["interval_favours"]) == {""}
    assert size(found, SPEEDUP).estimate == size(found, RATIO).estimate == 1


def test_effort_counted_from_zero_is_no_faster():
    found = twins(lambda maker: changed(maker, effort=lambda efforts: efforts - 1), descent(30, 0.2, 0.02))
    assert size(found, SPEEDUP).estimate == 1
    assert set(found.table["interval_favours"]) == {""}


def test_a_clock_that_rounds_down_is_no_faster():
    times = np.random.default_rng(0).uniform(1, 4, 80)
    assert size(sizes(solvers({"A": np.floor(times), "B": times})), SPEEDUP).interval_favours == ""


@pytest.mark.parametrize("maximize", [False, True])
@pytest.mark.parametrize("tied", [1, 4])
def test_ties_at_zero_count_as_equal_and_have_no_ratio(tied, maximize):
    values = {(f"p{i}", name): draws([i, k], 9) * k * (i >= tied) for i in range(6) for k, name in ((1, "A"), (9, "B"))}
    found = sizes(finals(values, "y"), maximize=maximize, minimize=not maximize)
    assert kinds(found, "p0") == {DIFFERENCE}
    if tied == 4:
        assert not kinds(found)
        return
    typical = size(found, RATIO)
    quotients = [values[f"p{i}", "A"][:, None] / values[f"p{i}", "B"] if i else np.ones((9, 9)) for i in range(6)]
    assert_allclose(typical.estimate, np.median(quotients), rtol=1e-3)
    assert (typical.largest, typical.problems) == (1, 6)


def test_a_ratio_with_zeros_is_no_more_than_most_runs_show():
    def ratios(b):
        return [figures(each) for each in sizes(finals({"A": [0] * 20, "B": b})).on("") if each.kind is RATIO]

    assert ratios(draws(0, 20)) == [[0, 0, 0]]
    assert ratios([0] * 19 + [1]) == ratios([0] * 10 + [1] * 10) == []


def test_ratios_of_zero_and_infinity_have_no_finite_middle():
    values = {("p", "A"): [0] * 5, ("p", "B"): draws(0, 5), ("q", "A"): draws(1, 5), ("q", "B"): [0] * 5}
    assert not kinds(sizes(finals(values)))


@pytest.mark.parametrize("name", ["A", "Z"])
@pytest.mark.parametrize(("plateau", "expected"), [(60, {SPEEDUP}), (300, {SPEEDUP, RATIO, DIFFERENCE})])
def test_a_lead_that_is_passed_after_an_early_stop_has_no_final_size(name, plateau, expected):
    early = learning(every(200, 2000), saturating(300, plateau), 1.0)
    found = sizes(
        simulated({name: early, "B": learning(every(200, 20_000), saturating(5000), 1.0)}, 8, 2, value="reward")
    )
    assert kinds(found, "f1") == expected
    assert kinds(found) == expected - {DIFFERENCE}


@pytest.mark.parametrize("value", ["cost", "runtime"])
def test_values_that_tie_only_by_rounding_have_no_size(value):
    exact = {f"p{i}": 1.25 + i + draws(i, 12) * 1e-9 for i in range(2)}
    rounded = {(problem, "A"): own.astype(np.float32).astype(float) for problem, own in exact.items()}
    spread = {("q", "A"): draws(3, 12).astype(np.float32).astype(float), ("q", "B"): draws(4, 12)}
    found = sizes(finals(rounded | {(problem, "B"): own for problem, own in exact.items()} | spread, value))
    assert set(found.table["problem"]) == {"q"}


@pytest.mark.parametrize("target", [0.002, 0.02])
def test_values_that_tie_only_at_an_unnamed_target_have_no_final_size(target):
    found = twins(lambda maker: until_target(maker, target))
    assert kinds(found) == {SPEEDUP}
    assert size(found, SPEEDUP).interval_favours == ""
    assert_allclose(size(found, SPEEDUP).estimate, 1, atol=0.1)


def test_values_that_are_truly_equal_keep_their_size():
    found = sizes(finals({"A": [426] * 10, "B": [426] * 10}))
    assert figures(size(found, DIFFERENCE)) == [0, 0, 0]


def test_how_the_comparisons_are_shared_out_changes_no_size(monkeypatch):
    makers = {"A": random_search(), "B": snapshots(random_search(speed=2), every(100, 5000)), "C": descent(5000)}
    table = simulated(makers, runs=8, problems=3)
    table = table[~((table["algorithm"] == "B") & (table["run"] == table["run"].iloc[0]))]
    together = sizes(table).table
    monkeypatch.setattr(races, "_SCORES_A_HEAT", 40)
    monkeypatch.setattr(races, "_HEATS_AT_ONCE", 3)
    assert len(together) > 20
    assert_frame_equal(sizes(table).table, together, check_exact=True)


def test_many_rivals_of_a_focus_get_the_sizes_that_they_get_among_few():
    table = simulated({f"a{i}": random_search(5000, 1 + i / 20) for i in range(70)}, 1, 4)
    many, few = (
        analyzed(rows, focus="a0", resamples=100).tables["sizes"]
        for rows in (table, table[table["algorithm"].isin(["a0", "a3", "a69"])])
    )
    assert len(set(many["a"]) | set(many["b"])) == 70
    among_many = many[many["a"].isin(few["a"]) & many["b"].isin(few["b"])]
    assert_frame_equal(among_many.reset_index(drop=True), few)
