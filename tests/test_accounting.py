"""Whatever is added to a clean study, every run is accounted for and nobody gains by failing."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.studies import analyzed, claimed, finals, traces
from tests.support import by_strength

pytestmark = pytest.mark.slow

HARMLESS = {
    "hostname": lambda rng, runs: rng.choice(["ada", "bob", "cyd"], runs),
    "ran on": lambda rng, runs: [f"node{number:02}" for number in rng.integers(3, size=runs)],
    "started": lambda rng, runs: [f"2026-03-{day:02} 10:{day:02}:00" for day in rng.integers(1, 28, runs)],
    "timestamp": lambda rng, runs: 1.8e9 + rng.integers(1e5, size=runs),
    "job": lambda rng, runs: rng.permutation(runs) + 5000,
    "peak_mb": lambda rng, runs: rng.integers(100, 104, runs),
    "temperatur": lambda rng, runs: rng.random(runs),
    "comment": lambda rng, runs: rng.choice(["", "", "rerun on Monday"], runs),
    "compiler": lambda rng, runs: ["gcc 12"] * runs,
    "status": lambda rng, runs: ["ok"] * runs,
    "exit_code": lambda rng, runs: [0] * runs,
    "feasible": lambda rng, runs: [True] * runs,
}
FAILURES = [("status", "ok", "crash"), ("exit_code", 0, 137), ("error", "", "MemoryError"), ("violation", 0.0, 2.5)]
examples = settings(max_examples=by_strength(quick=10, full=40))


@st.composite
def studies(draw, kinds=("cost", "seconds", "traces")):
    """Two algorithms on one problem, of which either may be better, and a generator for what is added."""
    rng = np.random.default_rng(draw(st.integers(0, 10_000)))
    kind, size = draw(st.sampled_from(kinds)), draw(st.integers(5, 12))
    levels = {"A": 1.0, "B": draw(st.sampled_from([0.3, 0.7, 1.0, 1.5, 3.0]))}
    if kind != "traces":
        return finals({name: level * rng.lognormal(0, 0.4, size) for name, level in levels.items()}, kind), rng
    efforts = [1, 10, 100, 1000]
    runs = {name: [(efforts, level * -np.sort(-rng.random(4))) for _ in range(size)] for name, level in levels.items()}
    return traces(runs), rng


def run_of_each_row(study):
    return study.groupby(["algorithm", "run"], sort=False).ngroup().to_numpy()


def run_names(table):
    return sorted(set(zip(table["algorithm"], table["run"], strict=True)))


@examples
@given(studies(), st.sets(st.sampled_from(sorted(HARMLESS)), min_size=1))
def test_harmless_columns_change_no_table(drawn, names):
    study, rng = drawn
    runs = run_of_each_row(study)
    if "seconds" in study:  # Beside a time, numbers of unknown meaning may be the real result, and are asked about.
        names -= {"temperatur"}
    added = study.assign(**{name: np.array(HARMLESS[name](rng, runs.max() + 1))[runs] for name in sorted(names)})
    clean, results = analyzed(study), analyzed(added)
    costs = results.tables["costs"]  # A cost is described, and changes nothing else.
    tables = results.tables | {"costs": costs[costs["metric"].isin(study.columns)]}
    for name, table in clean.tables.items():
        if len(table) or len(tables[name]):
            pd.testing.assert_frame_equal(tables[name].reset_index(drop=True), table)
    assert {column.name for column in results.analysis.records.columns} == set(added.columns)


@examples
@given(studies(), st.sampled_from(FAILURES), st.sampled_from([0.1, 0.4, 1.0]))
def test_failing_never_gives_a_new_win_and_loses_no_run(drawn, failure, share):
    (study, rng), (column, good, bad) = drawn, failure
    runs, value = run_of_each_row(study), study.columns[-1]
    fails = (rng.random(runs.max() + 1) < share)[runs] & (study["algorithm"] == "B")
    # A run that breaks down is quick, and a solution that ignores the constraints is cheap.
    broken = study.assign(**{column: np.where(fails, bad, good), value: study[value].mask(fails, study[value] / 1000)})
    before, after = analyzed(study), analyzed(broken)
    assert ("B", "A") in claimed(before) or ("B", "A") not in claimed(after)
    table = after.tables["runs"]
    assert (run_names(table), len(table)) == (run_names(study), runs.max() + 1)
    assert run_names(table[table["status"] != "ok"]) == run_names(study[fails])


@examples
@given(studies(), st.sampled_from([0.2, 0.6, 1.0]))
def test_runs_without_a_result_are_all_listed(drawn, share):
    study, rng = drawn
    runs, value = run_of_each_row(study), study.columns[-1]
    lost = (rng.random(runs.max() + 1) < share)[runs] & (study["algorithm"] == "B")
    before, after = analyzed(study), analyzed(study.assign(**{value: study[value].mask(lost)}))
    assert ("B", "A") in claimed(before) or ("B", "A") not in claimed(after)
    table = after.tables["runs"]
    assert (len(table), run_names(table[table["status"] == "no_result"])) == (runs.max() + 1, run_names(study[lost]))


@examples
@given(studies(["traces"]))
def test_infeasible_records_change_no_final_value(drawn):
    study, rng = drawn
    strays = study[study["evaluations"] < 1000].sample(frac=0.5, random_state=rng)
    strays = strays.assign(evaluations=strays["evaluations"] + 1, cost=-1.0, violation=0.5)
    added = pd.concat([study.assign(violation=0.0), strays]).sort_values(["algorithm", "run", "evaluations"])
    pd.testing.assert_frame_equal(analyzed(added).tables["runs"], analyzed(study).tables["runs"])
