import gc
from contextlib import ExitStack

import pytest
from hypothesis import settings
from threadpoolctl import threadpool_limits

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")

# With Python's own thresholds, a tenth of the time goes to looking for garbage among modules and fixtures.
gc.set_threshold(100_000, 50)

# A second BLAS thread spins after each product, on the core of another test.
_blas_limit = ExitStack()


def pytest_collection_finish():
    gc.freeze()
    _blas_limit.enter_context(threadpool_limits(1))


@pytest.fixture(scope="module")
def unlimited_blas():
    """For tests that would prove nothing if BLAS had one thread already."""
    _blas_limit.close()
    yield
    _blas_limit.enter_context(threadpool_limits(1))
