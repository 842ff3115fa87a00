"""The numbers of the standard plots, against cocopp, rliable and plain loops over the logs."""

import numpy as np
import pandas as pd
import pytest

import reportgen
from reportgen.analysis.per_problem.problem import examine_problem
from tests.studies import descent, finals, random_search, simulated, until_target
from tests.support import DATA, EXAMPLES, oracle, shared

LADDER = 10.0 ** np.linspace(2, -8, 51)


def analyzed(table, **options):
    return reportgen.analyze(reportgen.load(table, **{"jobs": 1, "resamples": 100} | options))


def statistic(results, name):
    return results.tables["aggregates"].query("statistic == @name").set_index("algorithm")


def scores_file(folder, problems, poor, good):
    (folder / "scores.csv").write_text("problem,poor,good\n" + "".join(f"{name},{poor},{good}\n" for name in problems))
    return str(folder / "scores.csv")


def in_dimensions(seed, value="error"):
    """Two functions in two dimensions, with unequal numbers of runs."""
    tables = []
    for size in 2, 5:
        makers = {"A": descent(100, 0.4 / size, spread=0.5), "B": random_search(100)}
        table = simulated(makers, runs=(4, 3), problems=2, seed=10 * seed + size, value=value)
        tables.append(table.assign(dimension=size).astype({"problem": str, "algorithm": str, "run": str}))
    return pd.concat(tables, ignore_index=True)


@pytest.mark.slow
@pytest.mark.parametrize(("inputs", "expected"), oracle("cocopp"))
def test_running_times_match_cocopp(inputs, expected):
    logs = DATA / inputs["logs"] if (DATA / inputs["logs"]).exists() else shared(inputs["logs"])
    results, theirs = analyzed(logs, resamples=100), pd.DataFrame(expected)
    theirs["problem"] = [f"f{row.function} {row.dimension}D" for row in theirs.itertuples()]
    erts = dict(zip(zip(theirs["problem"], theirs["algorithm"], strict=True), theirs["ert"], strict=True))
    for key, rows in results.tables["targets"].groupby(["problem", "algorithm"], observed=True):
        assert rows["ert"].tolist()[::5] == pytest.approx(erts[key], rel=1e-9)
    scaling = results.tables["scaling"]
    assert len(scaling) == len(theirs)
    for row in scaling.itertuples():
        wanted = erts[f"{row.family} {row.size}D", row.algorithm][2 - round(np.log10(row.target))]
        assert row.time == pytest.approx(wanted, rel=1e-9)
    shares = results.tables["runtimes"].query("group == ''").set_index(["dimension", "algorithm", "effort"])["share"]
    for key, own in theirs.groupby(["dimension", "algorithm"]):
        wanted = np.sum(own["reached"].tolist(), axis=0) / own["pairs"].sum()
        assert [shares[*key, effort] for effort in inputs["efforts"]] == pytest.approx(wanted)


@pytest.mark.parametrize(("inputs", "expected"), oracle("rliable"))
def test_the_score_profile_and_optimality_gap_match_rliable(inputs, expected, tmp_path):
    runs = pd.read_csv(EXAMPLES / "supplement" / "runs.csv.gz")
    table = runs.groupby(["algorithm", "problem", "run"], as_index=False)["value"].min()
    scores = scores_file(tmp_path, table["problem"].unique(), inputs["poor"], inputs["good"])
    results = analyzed(table, minimize=True, scores=scores, resamples=5000)
    profile = results.tables["score_profile"].set_index(["algorithm", "score"])
    for name, wanted in expected.items():
        ours = profile.loc[name].loc[inputs["thresholds"], ["share", "low", "high"]].to_numpy().T
        theirs = np.array(wanted["profile"])
        assert ours[0] == pytest.approx(theirs[0], abs=1e-12)
        assert ours[1:] == pytest.approx(theirs[1:], abs=2 / 180)  # Two of the 180 runs.
        gap, low, high = statistic(results, "optimality_gap").loc[name, ["value", "low", "high"]]
        assert gap == pytest.approx(wanted["gap"][0], rel=1e-9)
        assert [low, high] == pytest.approx(wanted["gap"][1:], abs=0.1 * (high - low))


@pytest.mark.parametrize("seed", range(3))
def test_the_profile_and_gap_match_a_loop_with_failed_runs(seed, tmp_path):
    rng = np.random.default_rng(seed)
    cells = {(problem, name): rng.normal(5, 4, rng.integers(3, 7)).round(1) for problem in "pqr" for name in "AB"}
    cells["p", "A"][0] = np.inf
    results = analyzed(finals(cells), scores=scores_file(tmp_path, "pqr", 8, 0))
    scores = {key: (8 - values) / 8 for key, values in cells.items()}
    for row in results.tables["score_profile"].itertuples():
        assert row.share == pytest.approx(np.mean([np.mean(scores[each, row.algorithm] > row.score) for each in "pqr"]))
    scores["p", "A"][0] = min(0, *scores["p", "A"][1:], *scores["p", "B"])
    for name, gap in statistic(results, "optimality_gap")["value"].items():
        assert gap == pytest.approx(np.mean([1 - np.minimum(scores[each, name], 1).mean() for each in "pqr"]))


@pytest.mark.parametrize("seed", range(3))
def test_distributions_and_scaling_match_a_loop(seed):
    table = in_dimensions(seed)
    results = analyzed(table, groups={"first": "f1*", "second": "f2*"})
    hits = {}
    for (*cell, _), run in table.groupby(["algorithm", "problem", "dimension", "run"]):
        errors, efforts = run["error"].to_numpy(), run["evaluations"].to_numpy()
        hits.setdefault(tuple(cell), []).append([efforts[errors <= target].min(initial=np.inf) for target in LADDER])
    hits = {cell: np.array(own) for cell, own in hits.items()}
    problems = {"": ["f1", "f2"], "first": ["f1"], "second": ["f2"]}
    runtimes = results.tables["runtimes"]
    assert len(runtimes.drop_duplicates(["group", "dimension"])) == 8
    for row in runtimes.fillna({"effort": 1e9}).itertuples():
        sizes = [2, 5] if np.isnan(row.dimension) else [row.dimension]
        cells = [hits[row.algorithm, problem, size] / size for problem in problems[row.group] for size in sizes]
        assert row.share == pytest.approx(np.mean([np.mean(own <= row.effort * (1 + 1e-9)) for own in cells]))
    assert len(results.tables["scaling"]) == 8
    for row in results.tables["scaling"].itertuples():
        is_usual = [
            all(
                any(np.isfinite(hits[name, row.family, size][:, rung]).mean() >= 0.5 for name in "AB")
                for size in (2, 5)
            )
            for rung in range(0, 51, 5)
        ]
        rung = 5 * np.flatnonzero(is_usual)[-1]
        times = hits[row.algorithm, row.family, row.size][:, rung]
        solved = np.isfinite(times).sum()
        wanted = np.minimum(times, 100).sum() / solved if solved else np.inf
        assert (row.target, row.time, row.share) == pytest.approx((LADDER[rung], wanted, solved / len(times)))


@pytest.mark.parametrize("value", ["error", "cost"])
def test_a_target_sets_the_scaling_and_leaves_the_distribution(value):
    table = in_dimensions(0, value)
    plain, targeted = analyzed(table), analyzed(table, target=1e-4)
    pd.testing.assert_frame_equal(statistic(plain, "targets_reached"), statistic(targeted, "targets_reached"))
    scaling, targets = targeted.tables["scaling"], targeted.tables["targets"]
    assert set(scaling["target"]) == {1e-4} and np.isinf(scaling["time"]).any()
    assert sorted(scaling["time"]) == pytest.approx(sorted(targets["ert"]))


@pytest.mark.parametrize(
    ("value", "change", "optimum", "is_cocos"),
    [
        ("error", lambda values: values, None, True),
        ("cost", lambda values: values, None, False),
        ("cost", lambda values: values - 7, -7, True),
        ("reward", lambda values: 7 - values, 7, True),
        ("error", lambda values: 0.1 + values / 2, None, False),
        ("error", lambda values: values - 0.5, None, False),
        ("cost", lambda values: np.ceil(values * 1e5), 0, False),
    ],
)
def test_cocos_targets_are_for_errors_that_range_over_them(value, change, optimum, is_cocos, tmp_path):
    table = simulated({"A": descent(100, 0.1)}, runs=3, value=value)
    errors = table[value].to_numpy().reshape(3, -1)[:, -1]
    (tmp_path / "optima.csv").write_text(f"problem,optimum\nf1,{optimum}\n")
    options = {} if optimum is None else {"optima": str(tmp_path / "optima.csv")}
    runtimes = analyzed(
        table.assign(**{value: change(table[value])}), track="best", **options
    ).analysis.overall.runtimes
    assert runtimes.rungs == (51 if is_cocos else 10)
    if is_cocos:
        assert runtimes.shares_at_end[0, 0] == pytest.approx(np.mean(errors[:, None] <= LADDER))


def test_iohprofilers_bbob_logs_get_cocos_targets():
    records = reportgen.load(shared("bbob/ioh.tar.xz"), jobs=1, resamples=100, where="algorithm=RS")
    assert all(examine_problem(traces, records.settings).times.error_ladder.fits for traces in records.traces())


def test_an_overshoot_of_the_target_at_which_runs_stop_is_no_target():
    makers = {name: until_target(descent(200, rate), 0.01) for name, rate in {"A": 0.9, "B": 0.1}.items()}
    results = analyzed(simulated(makers, runs=5), target=0.01)
    assert results.analysis.overall.runtimes.shares_at_end[:, 0].tolist() == [1, 1]


def solver_runs(seed):
    rng = np.random.default_rng(seed)
    rows = [
        (solver, f"sat{size}-{copy}", size, run, round(rng.exponential(size / speed), 1) + 0.1)
        for solver, speed in {"A": 3, "B": 0.5}.items()
        for size in (10, 20, 40)
        for copy in "ab"
        for run in range(rng.integers(3, 6))
    ]
    table = pd.DataFrame(rows, columns=["solver", "instance", "dimension", "seed", "seconds"])
    return table.assign(status=np.where(table["seconds"] < 30, "ok", "timeout"), seconds=table["seconds"].clip(0, 30))


def as_solved_or_not(table):
    return table.assign(solved=table["status"] == "ok").drop(columns="status")


@pytest.mark.parametrize("seed", range(4))
def test_the_cactus_and_a_solvers_scaling_match_a_loop(seed):
    table = solver_runs(seed)
    results = analyzed(as_solved_or_not(table) if seed % 2 else table)
    assert results.analysis.records.design.is_solved_or_not == bool(seed % 2)
    table["time"] = table["seconds"].where(table["status"] == "ok", np.inf)
    cactus = results.tables["cactus"]
    assert len(cactus) == len(table.query("status == 'ok'").drop_duplicates(["solver", "time"]))
    for row in cactus.itertuples():
        own = table[table["solver"] == row.algorithm]
        assert row.solved == pytest.approx((own["time"] <= row.time).groupby(own["instance"]).mean().sum())
    medians = table.groupby(["solver", "dimension", "instance"])["time"].agg(lambda own: np.median(own.to_numpy()))
    assert len(results.tables["scaling"]) == 6
    for row in results.tables["scaling"].itertuples():
        assert (row.family, row.problems) == ("sat", 2)
        assert row.time == pytest.approx(np.median(medians[row.algorithm, row.size].to_numpy()))


def test_a_solver_gains_nothing_by_losing_its_slow_runs():
    table = solver_runs(0)
    is_slow = (table["solver"] == "B") & ((table["status"] == "timeout") | (table["instance"] == "sat40-a"))
    timed_out = table.assign(
        status=table["status"].mask(is_slow, "timeout"), seconds=table["seconds"].mask(is_slow, 30)
    )
    lost = table.assign(status=table["status"].mask(is_slow), seconds=table["seconds"].mask(is_slow))
    known, unknown = analyzed(timed_out), analyzed(lost)
    assert (unknown.tables["runs"]["status"] == "no_result").sum() == is_slow.sum()
    for name in "cactus", "scaling":
        pd.testing.assert_frame_equal(unknown.tables[name], known.tables[name])


def test_runs_without_a_result_reach_no_target_and_no_score():
    table = in_dimensions(1)
    is_lost = (table["algorithm"] == "A") & (table["run"] == "r0")
    lost = table.assign(error=table["error"].mask(is_lost), evaluations=table["evaluations"].mask(is_lost))
    counted, dropped = (analyzed(lost[~(is_lost & lost.duplicated())], missing=how) for how in (None, "drop"))
    for name in "runtimes", "score_profile":
        shares = [each.tables[name].query("algorithm == 'A'")["share"].to_numpy() for each in (counted, dropped)]
        assert shares[1].any() and shares[0] == pytest.approx(0.75 * shares[1])
    gaps = [statistic(each, "optimality_gap").loc["A", "value"] for each in (counted, dropped)]
    assert gaps[0] == pytest.approx(0.75 * gaps[1] + 0.25)


def test_the_time_to_best_grows_with_the_size_of_each_family():
    table = pd.read_csv(DATA / "studies" / "tsp.csv")
    scaling = analyzed(DATA / "studies" / "tsp.csv").tables["scaling"]
    wanted = table.groupby([table["instance"].str[:3], "n", "algorithm"])["time_to_best"].median()
    assert scaling.set_index(["family", "size", "algorithm"])["time"].to_dict() == pytest.approx(wanted.to_dict())
