import gc

from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")

# With Python's own thresholds, a tenth of the time goes to looking for garbage among modules and fixtures.
gc.set_threshold(100_000, 50)


def pytest_collection_finish():
    gc.freeze()
