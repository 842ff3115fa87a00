"""P-values of the rank sum over problems, against every relabelling."""

from itertools import combinations, product
from math import comb

import numpy as np
import pytest

from reportgen.stats.relabelling.stratified import merits_of, strata_of
from reportgen.stats.relabelling.stratified_p import stratified_p


def design(counts, seed, paired=False):
    """Two related windows of scores with ties, as merits and strata."""
    rng = np.random.default_rng(seed)
    strata = strata_of([range(a) for a, _ in counts], [range(b) for _, b in counts], paired=paired)
    scores = rng.integers(0, 8, np.sum(counts)) + rng.integers(0, 5, (2, np.sum(counts)))
    return merits_of(scores, strata).among_all, strata


def each_problems_leads(merits, strata):
    """For each problem, the leads (relabellings, windows) of all its relabellings."""
    for (na, nb), own in zip(strata.units, np.split(merits, strata.units.sum(axis=1).cumsum(), axis=1), strict=False):
        if nb:
            yield np.array([own[:, chosen].sum(axis=1) for chosen in combinations(range(na + nb), na)])
        else:
            yield np.array(list(product([1, -1], repeat=na))) @ own.T


@pytest.mark.parametrize("paired", [False, True])
def test_draws_agree_with_all_relabellings(paired):
    merits, strata = design([(3, 3), (2, 4), (3, 3), (4, 3)], 0, paired)
    leads = np.zeros((1, 2))
    for own in each_problems_leads(merits, strata):
        leads = (leads[:, None] + own).reshape(-1, 2)
    largest, z = np.abs(leads / leads.std(axis=0)).max(axis=1), np.array([1.5, 2.3])
    assert stratified_p(merits, strata, z, 0) == pytest.approx((largest >= z[:, None]).mean(axis=1), rel=0.12)


def test_the_normal_tail_of_a_large_study_agrees_with_draws():
    merits, strata = design([(3, 4)] * 80, 1)
    rng = np.random.default_rng(0)
    leads = sum(rng.choice(own, 200_000) for own in each_problems_leads(merits, strata))
    largest, z = np.abs(leads / leads.std(axis=0)).max(axis=1), np.array([1.5, 2.3])
    assert stratified_p(merits, strata, z, 0) == pytest.approx((largest >= z[:, None]).mean(axis=1), rel=0.08)


@pytest.mark.parametrize(("paired", "arrangements"), [(False, comb(8, 4) ** 6), (True, 2**24)])
def test_beyond_the_draws_p_is_a_close_bound(paired, arrangements):
    strata = strata_of([range(4)] * 6, [range(4)] * 6, paired=paired)
    merits = merits_of(np.tile(np.arange(8), (1, 6)), strata).among_all
    z = 6 / np.sqrt((merits**2 * strata.variance_weights).sum(axis=1))
    assert 2 / arrangements <= stratified_p(merits, strata, z, 0).item() <= 4 / arrangements


def test_a_window_without_a_lead_gets_one():
    assert stratified_p(*design([(3, 3)] * 3, 2), np.array([-2.0, 0.0]), 0).tolist() == [1, 1]
