"""Problems that count as one function because of their names and their results."""

import numpy as np
import pytest

from reportgen.analysis.across_problems.functions import size_families
from tests.studies import analyzed, descent, finals, simulated

SIZES = 2, 3, 5, 10, 20, 40


@pytest.mark.parametrize(
    ("names", "stems"),
    [
        (["f1_d2", "f1_d3", "f2_d2", "f2_d3", "f3_d2"], {"f1", "f2"}),
        (["Sphere-10D", "Sphere-30D", "f1d2", "f1d5", "ackley (dim=5)", "ackley (dim=6)"], {"Sphere", "f1", "ackley"}),
        (["tsp100", "tsp200", "f1_2", "f1_5", "f1_10"], {"tsp", "f1"}),
        (["f1", "f2", "f3", "g10", "g20"], set()),
        (["ZDT1", "ZDT4", "ZDT6", "inst09", "inst10", "inst11", "inst13", "100", "200", "d2", "d3"], set()),
        (["grid1", "grid2", "run1", "run2", "kroA100", "kroB100"], set()),
    ],
)
def test_only_a_size_at_the_end_makes_a_family(names, stems):
    assert set(size_families(names)) == stems


def study(name, leads, runs=5):
    """A is better than B by `leads` (functions, sizes)."""
    rng = np.random.default_rng(0)
    cells = {
        (name.format(function=function, size=size, number=6 * function + place), algorithm): rng.normal(centre, 1, runs)
        for function, own in enumerate(leads, 1)
        for place, (size, lead) in enumerate(zip(SIZES, own, strict=True))
        for algorithm, centre in (("A", 100), ("B", 100 + lead))
    }
    return analyzed(finals(cells), resamples=100)


@pytest.mark.parametrize("runs", [1, 5])
def test_four_functions_in_six_dimensions_count_as_four_even_if_one_side_always_wins(runs):
    results = study("f{function}_d{size}", np.repeat([[6], [12], [20], [30]], 6, axis=1), runs)
    assert results.analysis.overall.functions == 4
    assert results.tables["overall"].empty
    assert "f1, f2, f3 and f4" in results.tables["notes"].query("kind == 'functions'")["text"].item()


@pytest.mark.parametrize(
    ("name", "leads"),
    [("f{function}_d{size}", np.full((4, 6), 3)), ("f{number}", np.repeat([[6], [12], [20], [30]], 6, axis=1))],
    ids=["results unrelated", "names unrelated"],
)
def test_other_problems_count_each(name, leads):
    results = study(name, leads)
    assert results.analysis.overall.functions == 24
    assert results.tables["overall"]["winner"].tolist() == ["A"]


@pytest.mark.parametrize(("effort", "is_divided"), [("evaluations", True), ("checkpoints", False)])
def test_only_work_is_divided_by_the_dimension(effort, is_divided):
    table = simulated({"A": descent(20), "B": descent(20)}, 4, 2, effort=effort)
    table["dimension"] = np.where(table["problem"] == "f1", 2, 10)
    overall = analyzed(table, effort=effort, resamples=100).analysis.overall
    assert (overall.per_dimension, overall.efforts[-1]) == (is_divided, 10 if is_divided else 20)
