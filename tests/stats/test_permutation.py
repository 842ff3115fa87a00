from itertools import combinations, product
from math import comb

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from reportgen.stats.arrangements import ENUMERABLE, Arrangements
from reportgen.stats.permutation import _chernoff, step_down
from reportgen.stats.ranks import rank_sums


def plain_step_down(centred_ranks, weights):
    """The textbook loop. The first row of `weights` is the observed labelling."""
    leads = weights @ centred_ranks.T
    spread = leads.std(axis=0)
    z = leads / np.where(spread > 0, spread, 1)
    order, p, running = np.argsort(-z[0]), np.ones(len(centred_ranks)), 0
    for place, row in enumerate(order):
        running = max(running, np.mean(z[:, order[place:]].max(axis=1) >= z[0, row] - 1e-9))
        p[row] = running if z[0, row] > 0 else 1
    return p


def hypotheses(rng, na, nb, levels, points=5, shift=1):
    a, b = rng.integers(levels, size=(na, points)), rng.integers(levels, size=(nb, points)) + shift
    centred_ranks = rank_sums(a, b).centred_ranks
    return np.concatenate([centred_ranks, -centred_ranks])


@given(st.integers(1, 6), st.integers(2, 6), st.integers(2, 20), st.integers(1, 5), st.integers(0, 10**6))
def test_matches_the_plain_loop(na, nb, levels, points, seed):
    rng = np.random.default_rng(seed)
    centred_ranks = hypotheses(rng, na, nb, levels, points)
    centred_ranks = centred_ranks[rng.random(len(centred_ranks)) < 0.85]
    weights = np.array([np.isin(range(na + nb), chosen) for chosen in combinations(range(na + nb), na)])
    assert step_down(centred_ranks, Arrangements(na + nb, na)).p == pytest.approx(
        plain_step_down(centred_ranks, weights)
    )


@given(st.integers(2, 8), st.integers(0, 10**6))
def test_sign_flips_match_the_plain_loop(pairs, seed):
    differences = np.random.default_rng(seed).integers(-3, 6, size=(4, pairs))
    centred_ranks = np.concatenate([differences, -differences])
    weights = np.array(list(product([1, -1], repeat=pairs)))
    assert step_down(centred_ranks, Arrangements(pairs, None)).p == pytest.approx(
        plain_step_down(centred_ranks, weights)
    )


def test_draws_agree_with_enumeration():
    centred_ranks = hypotheses(np.random.default_rng(1), 10, 10, 10, shift=3)
    exact = step_down(centred_ranks, Arrangements(20, 10, limit=ENUMERABLE)).p
    assert step_down(centred_ranks, Arrangements(20, 10)).p == pytest.approx(exact, abs=0.015)


def test_a_clear_result_is_not_hidden_by_the_number_of_draws():
    centred_ranks = hypotheses(np.random.default_rng(2), 15, 15, 10**6, shift=10**7)
    p, saturated = step_down(centred_ranks, Arrangements(30, 15))
    assert saturated
    assert p[:5] == pytest.approx(10 / comb(30, 15), rel=1e-9)


@pytest.mark.parametrize("arrangements", [Arrangements(100, 50), Arrangements(50, None)])
def test_large_tied_samples_get_a_bound_too(arrangements):
    centred_ranks = hypotheses(np.random.default_rng(3), 50, 50, 4, shift=3)
    centred_ranks = centred_ranks if arrangements.first else centred_ranks[:, :50] - centred_ranks[:, 50:]
    assert 1 / arrangements.total <= step_down(centred_ranks, arrangements).p.min() < 1e-8


def test_chernoff_bounds_the_enumerated_tail():
    terms = np.random.default_rng(4).normal(size=(1, 14)) / 2
    sums = np.array(list(product([0, 1], repeat=14))) @ terms[0]
    thresholds = np.quantile(sums, [0.9, 0.99, 0.999, 1])
    assert (_chernoff(terms, 0.5, thresholds[None]) >= (sums[:, None] >= thresholds).mean(axis=0)).all()
