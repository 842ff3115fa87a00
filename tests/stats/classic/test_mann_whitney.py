from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from reportgen.stats.classic.mann_whitney import is_exact, mann_whitney
from reportgen.stats.classic.rank_tables import exact_tails, tails_at
from reportgen.stats.ranks import midranks, rank_sums
from tests.support import oracle


def column(values):
    return np.array(values, float)[:, None]


@pytest.mark.parametrize(("inputs", "expected"), oracle("mann_whitney"))
def test_matches_r(inputs, expected):
    sums = rank_sums(column(inputs["a"]), column(inputs["b"]))
    p_a, p_b = mann_whitney(sums)
    assert sums.prob_a_better[0] == pytest.approx(expected["prob_a_better"], abs=1e-11)
    if is_exact(sums.na + sums.nb, sums.ties)[0] or sums.sd[0] == 0:
        assert (p_a[0], p_b[0]) == pytest.approx((expected["p_less"], expected["p_greater"]), rel=1e-9, abs=0)
    else:
        assert p_a[0] == pytest.approx(expected["p_less_normal_cc"], rel=1e-9, abs=0)


@given(st.integers(1, 6), st.integers(1, 6), st.integers(2, 12), st.integers(0, 10**6))
def test_each_column_matches_enumeration_whatever_its_neighbours(na, nb, levels, seed):
    scores = np.random.default_rng(seed).integers(levels, size=(na + nb, 4)).astype(float)
    p_a, p_b = mann_whitney(rank_sums(scores[:na], scores[na:]))
    ranks = stats.rankdata(scores, axis=0)
    sums = np.array([ranks[list(chosen)].sum(axis=0) for chosen in combinations(range(na + nb), na)])
    assert midranks(scores) == pytest.approx(ranks)
    assert p_a == pytest.approx((sums <= sums[0]).mean(axis=0))
    assert p_b == pytest.approx((sums >= sums[0]).mean(axis=0))


@pytest.mark.parametrize(("na", "nb", "levels"), [(15, 15, 20), (7, 31, 9), (30, 30, 40), (25, 3, 3), (58, 2, 4)])
def test_tails_from_halves_equal_the_whole_table(na, nb, levels):
    rng = np.random.default_rng(na)
    sums = rank_sums(rng.integers(levels, size=(na, 12)), rng.integers(levels, size=(nb, 12)) + np.arange(-6, 6) * 3)
    whole = [
        exact_tails(na, nb, int(ties))[:, lead + na * nb] for ties, lead in zip(sums.ties, sums.net_wins, strict=True)
    ]
    assert np.transpose(mann_whitney(sums)) == pytest.approx(np.array(whole), rel=1e-11, abs=0)


@pytest.mark.parametrize(("na", "nb"), [(25, 25), (30, 29), (2, 45)])
def test_many_patterns_at_once_give_the_same_bits_as_each_alone(na, nb):
    rng = np.random.default_rng(nb)
    levels = rng.integers(2, 200, 150)
    sums = rank_sums(rng.integers(levels, size=(na, 150)), rng.integers(levels, size=(nb, 150)))
    together = tails_at(na, nb, sums.ties, sums.net_wins)
    for column in range(0, 150, 5):
        ties, lead = sums.ties[[column]], sums.net_wins[[column]]
        assert together[:, [column]].tolist() == tails_at(na, nb, ties, lead).tolist()
        assert together[:, column] == pytest.approx(exact_tails(na, nb, int(ties[0]))[:, lead[0] + na * nb], rel=1e-11)
