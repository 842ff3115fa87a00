from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose

from reportgen.stats.best_of_k import best_of_k
from tests.support import oracle

SCORES = st.lists(st.sampled_from([-1.0, 0.0, 2.0, np.inf]), min_size=1, max_size=4)


@pytest.mark.parametrize(("inputs", "expected"), oracle("best_of_k"))
def test_matches_r(inputs, expected):
    found = best_of_k(np.array(inputs["a"]), inputs["k"], np.array(inputs["b"]), inputs["k"])
    assert_allclose(found, [expected["with_replacement"][f"p_{x}"] for x in ("less", "equal", "greater")], rtol=1e-9)


@given(SCORES, SCORES)
def test_unequal_k_matches_enumeration(a, b):
    found = np.transpose(best_of_k(np.array(a), [1, 2, 3], np.array(b), 2))
    for k, chances in enumerate(found, 1):
        bests = [(min(x), min(y)) for x in product(a, repeat=k) for y in product(b, repeat=2)]
        assert_allclose(chances, np.mean([(x < y, x == y, x > y) for x, y in bests], axis=0))
