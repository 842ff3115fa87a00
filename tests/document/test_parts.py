import math
import pickle

from hypothesis import given
from hypothesis import strategies as st

from reportgen.document.parts import (
    column_cells,
    count_cell,
    fixed_cell,
    interval_cell,
    number_cell,
    p_value_cell,
    percent_cell,
    range_cell,
)
from reportgen.text.numbers import number
from reportgen.writers.html_tables import column_data


def test_cells_print_as_their_text():
    cells = [number_cell(2.5e-8), fixed_cell(2.5, 2), p_value_cell(1e-9), count_cell(1200), count_cell(8, 10)]
    assert list(map(str, cells)) == ["2.5e−8", "2.50", "<0.0001", "1,200", "8 of 10"]
    assert interval_cell((0.6, 0.4, 0.8), percent_cell) == "60% (40% to 80%)"
    assert [interval_cell((3, math.nan, math.nan)), range_cell(5, 9), range_cell(5, 5.00001)] == ["3", "5 to 9", "5"]


def test_a_cell_comes_back_whole_from_a_worker():
    cell = pickle.loads(pickle.dumps(range_cell(5.5, 9).with_mark(" †")))
    assert (cell, cell.value, dict(cell.others)["to"].value, cell.mark) == ("5.5 to 9 †", 5.5, 9, "†")


@given(
    st.lists(st.floats(-1e300, 1e300) | st.sampled_from([math.nan, math.inf, -math.inf]), min_size=1),
    st.integers(4, 12),
)
def test_the_page_carries_every_digit_that_is_printed(values, digits):
    cells = column_cells(values, lambda value: number_cell(value, digits))
    assert cells == [number(value, digits) for value in values]
    entries = column_data(cells)["data-value"].split(",")
    assert [number(float(entry or "nan"), digits) for entry in entries] == cells
