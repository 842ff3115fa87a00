"""Changes to a table that must not move a result."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.studies import (
    analyzed,
    changed,
    clock,
    episodes,
    every,
    learning,
    normal,
    random_search,
    simulated,
    snapshots,
    time_to_solve,
    until_target,
)
from tests.support import by_strength

SEARCH, FAST = random_search(200), random_search(200, 3)


def _coarse(maker):
    return changed(maker, value=lambda values: np.ceil(np.log10(values)))


STUDIES = {
    "improvements": (FAST, SEARCH, {}),
    "ties": (snapshots(_coarse(FAST), [10, 50, 200]), snapshots(_coarse(SEARCH), [10, 50, 200]), {}),
    "snapshots": (snapshots(FAST, clock(9, 200)), snapshots(SEARCH, every(20, 200)), {}),
    "target": (until_target(FAST, 0.01), until_target(SEARCH, 0.01), {"target": 0.01}),
    "curves": (learning(episodes(200, 4000)), learning(every(400, 4000)), {"track": "current"}),
    "final": (normal(), normal(0.7), {}),
}
seeds = given(seed=st.integers(0, 10**6), paired=st.booleans())
few = settings(max_examples=by_strength(quick=2, full=4))
studies = pytest.mark.parametrize("kind", STUDIES)


def study(kind, seed, paired):
    """So many runs that relabellings are drawn, which is where an order could matter."""
    one, other, options = STUDIES[kind]
    return simulated({"A": one, "B": other}, 18, seed=seed, value="f"), options | {"minimize": True, "paired": paired}


def outcome(table, options):
    return analyzed(table, **options).tables["tests"]


@studies
@few
@seeds
def test_row_order_and_run_ids_change_nothing(kind, seed, paired):
    table, options = study(kind, seed, paired)
    names = dict(zip(table["run"].unique(), np.random.default_rng(seed).permutation(18), strict=True))
    moved = table.assign(run=table["run"].map(names)).sample(frac=1, random_state=seed)
    pd.testing.assert_frame_equal(outcome(table, options), outcome(moved, options), check_exact=True)


@studies
@few
@seeds
def test_names_that_sort_the_other_way_mirror_the_result(kind, seed, paired):
    table, options = study(kind, seed, paired)
    plain = outcome(table, options)
    mirrored = outcome(table.assign(algorithm=table["algorithm"].map({"A": "Z", "B": "B"})), options)
    np.testing.assert_array_equal(plain["p_grid"], mirrored["p_grid"])
    np.testing.assert_allclose(plain["mann_whitney_p_a"], mirrored["mann_whitney_p_b"])
    assert [{"a": "b", "b": "a"}.get(verdict, verdict) for verdict in plain["verdict"]] == mirrored["verdict"].tolist()


@studies
@few
@seeds
def test_negation_with_maximize_changes_nothing(kind, seed, paired):
    table, options = study(kind, seed, paired)
    opposite = options | {"minimize": False, "maximize": True, "target": -options.get("target", 0) or None}
    plain, negated = outcome(table, options), outcome(table.assign(f=-table["f"]), opposite)
    kept = "effort|_p_|prob|p_grid|verdict"
    pd.testing.assert_frame_equal(plain.filter(regex=kept), negated.filter(regex=kept), check_exact=True)


@pytest.mark.parametrize("kind", ["improvements", "ties", "target", "final"])
@few
@seeds
def test_a_third_algorithm_on_the_same_grid_changes_no_p(kind, seed, paired):
    table, options = study(kind, seed, paired)
    options |= {} if kind == "final" else {"at": [10, 50, 100]}
    third = simulated({"0": STUDIES[kind][1]}, 7, seed=seed + 1, value="f")
    two, three = outcome(table, options), outcome(pd.concat([table, third]), options).query("a == 'A'")
    kept = "effort|_p_|prob|p_grid"
    pd.testing.assert_frame_equal(two.filter(regex=kept), three.filter(regex=kept).reset_index(drop=True))


@few
@seeds
def test_another_problem_changes_no_p(seed, paired):
    makers = {"A": time_to_solve(5, 30), "B": time_to_solve(15, 30)}
    table = simulated(makers, 18, 2, seed, effort="seconds", value="solved")
    both, one = (outcome(part, {"paired": paired}) for part in (table, table[table["problem"] == "f2"]))
    np.testing.assert_array_equal(both.query("problem == 'f2'")["p_grid"], one["p_grid"])
