from itertools import combinations, product
from math import comb
from unittest.mock import Mock

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import logsumexp

from reportgen.stats.ranks import rank_sums
from reportgen.stats.relabelling import sieve
from reportgen.stats.relabelling.arrangements import ENUMERABLE, Arrangements
from reportgen.stats.relabelling.permutation import step_down
from reportgen.stats.relabelling.tail_bound import log_moments
from tests.plain_verdicts import plain_step_down


def z_of(merits, weights):
    """(arrangements, hypotheses). The first row of `weights` is the observed labelling."""
    leads = weights @ merits.T
    spread = leads.std(axis=0)
    return leads / np.where(spread > 0, spread, 1)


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
    penalties, bounds = rng.choice([0, 1, 4.5], len(centred_ranks)), rng.choice([1.3, np.inf], len(centred_ranks))
    result = step_down(centred_ranks, Arrangements(na + nb, na), penalties=penalties, bounds=bounds)
    assert result.p == pytest.approx(plain_step_down(z_of(centred_ranks, weights), penalties, bounds))


@given(st.integers(2, 8), st.integers(0, 10**6))
def test_sign_flips_match_the_plain_loop(pairs, seed):
    differences = np.random.default_rng(seed).integers(-3, 6, size=(4, pairs))
    centred_ranks = np.concatenate([differences, -differences])
    weights = np.array(list(product([1, -1], repeat=pairs)))
    assert step_down(centred_ranks, Arrangements(pairs, None)).p == pytest.approx(
        plain_step_down(z_of(centred_ranks, weights))
    )


def test_arrangements_that_are_counted_in_several_parts_match_the_plain_loop():
    centred_ranks = hypotheses(np.random.default_rng(7), 7, 7, 10, points=30, shift=2)
    weights = np.array([np.isin(range(14), chosen) for chosen in combinations(range(14), 7)])
    p = step_down(centred_ranks, Arrangements(14, 7)).p
    assert p == pytest.approx(plain_step_down(z_of(centred_ranks, weights)))


def test_draws_agree_with_enumeration():
    centred_ranks = hypotheses(np.random.default_rng(1), 10, 10, 10, shift=3)
    exact = step_down(centred_ranks, Arrangements(20, 10, limit=ENUMERABLE)).p
    assert step_down(centred_ranks, Arrangements(20, 10)).p == pytest.approx(exact, abs=0.015)


def test_only_large_p_values_are_taken_from_the_first_draws():
    centred_ranks = hypotheses(np.random.default_rng(5), 15, 15, 10, points=30, shift=3)
    full, rough = (step_down(centred_ranks, Arrangements(30, 15), rough_above=above).p for above in (1, 0.1))
    assert (full < 0.07).any() and (rough != full).any()
    assert rough[full < 0.07].tolist() == full[full < 0.07].tolist()
    assert rough == pytest.approx(full, abs=0.05)


def test_a_clear_result_is_not_hidden_by_the_number_of_draws():
    centred_ranks = hypotheses(np.random.default_rng(2), 15, 15, 10**6, shift=10**7)
    p, saturated = step_down(centred_ranks, Arrangements(30, 15))
    assert saturated
    assert (2 / comb(30, 15) <= p[:5]).all() and (p[:5] < 20 / comb(30, 15)).all()


@pytest.mark.parametrize("arrangements", [Arrangements(100, 50), Arrangements(50, None)])
def test_large_tied_samples_get_a_bound_too(arrangements):
    centred_ranks = hypotheses(np.random.default_rng(3), 50, 50, 4, shift=3)
    centred_ranks = centred_ranks if arrangements.first else centred_ranks[:, :50] - centred_ranks[:, 50:]
    assert 1 / arrangements.total <= step_down(centred_ranks, arrangements).p.min() < 1e-8


@pytest.mark.parametrize("chosen", [None, 3, 7, 11])
@pytest.mark.parametrize("levels", [2, 5, 1000])
def test_the_moments_bound_those_of_enumeration_closely(chosen, levels):
    terms = np.random.default_rng(levels).integers(levels, size=(6, 14)).astype(float)
    terms -= terms.mean(axis=1, keepdims=True)
    terms /= np.sqrt(np.square(terms).sum(axis=1, keepdims=True) / 4)
    subsets = [np.isin(range(14), members) for members in combinations(range(14), chosen or 0)]
    weights, tilts = np.array(subsets if chosen else list(product([1, -1], repeat=14))), np.array([4.5, 12, 80])
    exact = logsumexp(tilts[:, None, None] * (terms @ weights.T), axis=2) - np.log(len(weights))
    excess = log_moments(terms, chosen, tilts) - exact
    assert excess.min() > -1e-9
    assert excess.max() < (np.log(8) if chosen else 1e-9)


@pytest.mark.parametrize("z", [1.2, 3])
@pytest.mark.parametrize(
    "arrangements",
    [Arrangements(16, 8), Arrangements(14, None), Arrangements(41, 3), Arrangements(200, 100), Arrangements(200, None)],
)
def test_the_sieve_keeps_every_arrangement_that_reaches_a_limit(arrangements, z):
    rng, size, first = np.random.default_rng(4), arrangements.size, arrangements.first or arrangements.size // 2
    ranks = hypotheses(rng, first, size - first, 6)[:5]
    rows = np.concatenate([ranks, 40 * ranks[:1] + ranks[1:2], np.sign(ranks[:1]), np.eye(1, size)]).astype(np.float32)
    for block, weights in enumerate(arrangements.blocks()):
        leads = rows @ weights
        limits = np.ceil(z * np.sqrt(np.square(leads).mean(axis=1)))  # Whole, so that some leads just reach them.
        limits[-1] = 2
        reaches, kept = (
            (np.abs(leads) >= limits[:, None]).any(axis=0),
            sieve.may_reach(rows, limits, arrangements, block),
        )
        assert kept[reaches].all()
        assert kept.mean() < 4 * reaches.mean() + 0.05


@pytest.mark.parametrize("arrangements", [Arrangements(16, 8), Arrangements(60, 25), Arrangements(30, None)])
def test_the_sieve_changes_no_p(arrangements, monkeypatch):
    size, first = arrangements.size, arrangements.first or arrangements.size // 2
    centred_ranks = hypotheses(np.random.default_rng(6), first, size - first, 10, points=60, shift=7)
    if arrangements.first is None:
        centred_ranks[:, first:] *= -1
    options = {"bounds": np.linspace(2, 4, 120), "rough_above": 0.1}
    monkeypatch.setattr(sieve, "may_reach", spy := Mock(wraps=sieve.may_reach))
    sifted = step_down(centred_ranks, arrangements, **options).p
    assert spy.called
    monkeypatch.setattr(sieve, "MOST_RUNS", 0)
    assert step_down(centred_ranks, arrangements, **options).p.tolist() == sifted.tolist()
