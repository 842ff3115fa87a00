"""Time to target, against iohinspector's values and a plain loop over the logs."""

import numpy as np
import pandas as pd
import pytest

import reportgen
from tests.studies import analyzed, changed, descent, random_search, simulated, traces
from tests.support import DATA, shared


def plain_times(table, target, sign=1):
    """For each algorithm, its solved runs and expected running time."""
    found = {}
    for name, runs in table.groupby("algorithm", observed=True):
        spent, solved = 0, 0
        for _, run in runs.groupby("run", observed=True):
            reached = run[run["cost"] * sign <= target * sign + 1e-11 * abs(target)]
            spent += reached["evaluations"].min() if len(reached) else run["evaluations"].max()
            solved += len(reached) > 0
        found[name] = solved, spent / solved if solved else np.inf
    return found


def assert_plain(table, targets, sign=1):
    for row in targets.itertuples():
        assert (row.solved, row.ert) == pytest.approx(plain_times(table, row.target, sign)[row.algorithm])


@pytest.fixture(scope="module")
def searches():
    return simulated({"A": random_search(300, 2), "B": random_search(300)}, runs=(6, 4))


@pytest.mark.slow
def test_expected_running_times_match_iohinspector():
    expected = pd.read_csv(DATA / "oracle" / "ert_bbob_ioh.csv.gz")
    records = reportgen.load(shared("bbob/ioh.tar.xz"), jobs=1)
    for target in np.sort(expected["target"].unique())[[0, 35, -1]]:
        found = reportgen.analyze(records, target=target, resamples=100).tables["targets"]
        found["function"] = found["problem"].astype(str).str.extract(r"(\d+)")[0].astype(int)
        both = expected[expected["target"] == target].merge(found, on=["algorithm", "function"], validate="1:1")
        assert len(both) == len(found)
        assert both["solved_x"].tolist() == both["solved_y"].tolist()
        assert both["ert_y"].tolist() == pytest.approx(both["ert_x"].tolist(), rel=1e-9)


def test_coco_logs_get_their_51_targets():
    targets = analyzed(DATA / "coco-old", resamples=100).tables["targets"]
    assert targets["target"].unique() == pytest.approx(np.logspace(2, -8, 51))


def test_the_default_ladder_ends_at_the_best_value_and_decides_nothing(searches):
    tables = analyzed(searches).tables
    assert tables["targets"]["target"].nunique() == 10
    assert tables["targets"]["target"].min() == searches["cost"].min()
    assert set(tables["targets"]["origin"]) == {"data"}
    assert_plain(searches, tables["targets"])
    assert tables["tests"]["boschloo_p_a"].isna().all()
    pd.testing.assert_frame_equal(analyzed(searches, within="1%,500%").tables["tests"], tables["tests"])


@pytest.mark.parametrize("sign", [1, -1])
@pytest.mark.parametrize("offset", [0.1, -0.1, 0.0])
def test_gaps_lie_on_the_worse_side_of_the_optimum(searches, sign, offset, tmp_path):
    table = searches.assign(cost=sign * (searches["cost"] + offset))
    (tmp_path / "optima.csv").write_text(f"problem,optimum\nf1,{sign * offset}\n")
    options = {"within": "1%,5%", "maximize": sign < 0, "minimize": sign > 0}
    for best, given in (offset, {"optima": str(tmp_path / "optima.csv")}), (searches["cost"].min() + offset, {}):
        targets = analyzed(table, **options | given).tables["targets"]
        wanted = {best + abs(best) * gap for gap in (0.01, 0.05, *[0] * len(given))}
        assert np.unique(sign * targets["target"]) == pytest.approx(sorted(wanted))
        assert_plain(table, targets, sign)


def test_unfinished_runs_count_their_effort_and_no_success():
    runs = [([1, 10], [5, 0]), ([1, 30], [5, 0]), ([1, 100], [5, 5]), ([1, 20], [6, 6])]
    table = traces({"A": runs})
    columns = ["runs", "solved", "ert", "median"]
    assert analyzed(table, target=0).tables["targets"][columns].to_numpy().tolist() == [[4, 2, 80, 30]]
    cut = analyzed(table, target=0, budget=25).tables["targets"].iloc[0]
    assert (cut["solved"], cut["ert"]) == (1, 10 + 25 + 25 + 20)
    assert np.isnan(cut["median"])


def test_a_log_without_closing_records_gives_the_same_times(searches):
    improvements = searches.drop_duplicates(["algorithm", "run", "cost"])
    closed, opened = (analyzed(table, target=0.003, budget=300).tables for table in (searches, improvements))
    assert opened["targets"]["open_ended"].any()
    pd.testing.assert_frame_equal(*(tables["targets"].drop(columns="open_ended") for tables in (closed, opened)))
    pd.testing.assert_frame_equal(closed["logrank"], opened["logrank"])


def test_the_runtime_distribution_and_profile_match_counting():
    slow = changed(descent(60, 0.05), value=lambda values: values + 0.02)
    table = simulated({"A": descent(60, 0.05), "B": slow}, runs=4, problems=3)
    results = analyzed(table, target=0.08)
    overall = results.analysis.overall
    # The distribution counts the targets that the data give without --target.
    ladders = analyzed(table).tables["targets"][["problem", "target"]].drop_duplicates()
    reached = table.merge(ladders).query("cost <= target")
    hits = reached.groupby(["algorithm", "problem", "run", "target"], observed=True)["evaluations"].min()
    for i, name in enumerate("AB"):
        expected = [(hits[name] <= effort).sum() / 120 for effort in overall.efforts]
        assert overall.runtimes.shares_along[i, 0] == pytest.approx(expected)
    ert = results.tables["targets"].pivot(index="algorithm", columns="problem", values="ert").to_numpy()
    within = (ert / ert.min(axis=0))[:, :, None] <= overall.runtimes.factors * (1 + 1e-9)
    assert overall.runtimes.profile == pytest.approx(within.mean(axis=1))
