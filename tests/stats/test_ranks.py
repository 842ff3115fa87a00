import numpy as np
import pytest
from scipy import stats

from reportgen.stats.ranks import mean_signs, midranks, rank_sums


@pytest.mark.parametrize("seed", range(5))
def test_mean_signs_are_those_of_comparing_every_run_with_every_other(seed):
    rng = np.random.default_rng(seed)
    a, b = rng.integers(4, size=(3 + seed, 6)).astype(float), rng.integers(4, size=(5, 6)).astype(float)
    signs = np.sign(b[None] - a[:, None])
    expected = np.concatenate([signs.mean(axis=1), signs.mean(axis=0)]).T
    np.testing.assert_allclose(mean_signs(a, b, rank_sums(a, b)), expected, atol=1e-12)


def test_ranks_do_not_depend_on_the_block_that_a_column_falls_in():
    scores = np.random.default_rng(0).random((40, 2000))
    scores[:, 1200:] = scores[:, 1200:].round(1)
    assert (midranks(scores) == stats.rankdata(scores, axis=0)).all()
