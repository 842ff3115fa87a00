"""A file of optima that has a column of dimensions."""

import pandas as pd
import pytest

import reportgen
from reportgen import ReportgenError


def optima(tmp_path, text, dimensions=(2, 5)):
    rows = [(name, "F1", each, run, 10 + run) for name in "AB" for each in dimensions for run in range(3)]
    runs = pd.DataFrame(rows, columns=["algorithm", "function", "dim", "run", "cost"]).dropna(axis=1)
    (tmp_path / "optima.csv").write_text(text)
    return {each.dimension: each.optimum for each in reportgen.load(runs, optima=tmp_path / "optima.csv").problems}


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        ("F1,2,4\nF1,5,7\nF1,10,9", {2: 4, 5: 7}),
        ("F1,5,7", {2: None, 5: 7}),
        ("F1,2,\nF1,5,7", {2: None, 5: 7}),
        ("F1,,4\nF1,5,7", {2: 4, 5: 7}),
        ("F1 2D,2,4\nF1 5D,5,7", {2: 4, 5: 7}),
    ],
)
def test_a_value_holds_only_in_its_dimension(tmp_path, rows, expected):
    assert optima(tmp_path, f"function,dim,optimum\n{rows}\n") == expected


def test_logs_without_dimensions_take_a_single_row_and_refuse_several(tmp_path):
    assert optima(tmp_path, "name,dimension,bks\nF1,52,7\n", [None]) == {None: 7}
    with pytest.raises(ReportgenError, match="several dimensions"):
        optima(tmp_path, "name,dimension,bks\nF1,2,4\nF1,5,7\n", [None])


def test_two_values_in_one_dimension_are_refused(tmp_path):
    with pytest.raises(ReportgenError, match="line 3: 'F1' is listed twice"):
        optima(tmp_path, "function,dim,optimum\nF1,2,4\nF1,2,7\n")
