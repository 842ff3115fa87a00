"""Paired runs have one chance of winning, wherever the report gives it."""

import numpy as np

from tests.studies import analyzed, traces


def test_the_curve_of_chances_sets_each_paired_run_against_its_partner():
    efforts, instances = np.array([1, 10, 100]), 100.0 * np.arange(12)[:, None]
    costs = instances + np.array([30, 20, 10])
    runs = {"A": [(efforts, run - 1) for run in costs], "B": [(efforts, run) for run in costs]}
    results = analyzed(traces(runs), paired=True, resamples=100)

    assert (results.tables["tests"]["prob_a_better"] < 0.6).all()
    (axes,) = results.figure("verdicts").axes
    assert set(max((line.get_ydata() for line in axes.lines), key=len)) == {1.0}
