import math
import re
from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from reportgen.document.columns import _measured, in_one_format, overhang_of
from reportgen.document.parts import count_cell, effort_cell, interval_cell, number_cell, percent_cell, rounded_cell
from reportgen.text import numbers


def value_of(text):
    return float(text.replace(",", "").replace("−", "-"))


@pytest.mark.parametrize(
    ("values", "printed"),
    [
        ([1.5, 15.01, 0, math.nan], ["1.50", "15.01", "0.00", "–"]),
        ([3, 25_000_000_000], ["3", "25,000,000,000"]),
        ([1234.4, -0.5, math.inf], ["1,234.4", "−0.5", "∞"]),
        ([2.5e-8, 120, 0], ["2.5e−8", "1.2e+2", "0"]),
        ([2.125e-12, 3], ["2.125e−12", "3.000e+00"]),
    ],
)
def test_a_column_has_one_format(values, printed):
    assert in_one_format([number_cell(value) for value in values]) == printed


def test_second_numbers_share_the_format_and_keep_their_names_and_marks():
    first, second = in_one_format([interval_cell((2, 1.25, 3)).with_mark("†"), number_cell(10).after_mark("* ")])
    assert (first, second) == ("2.00 (1.25 to 3.00)†", "* 10.00")
    assert {name: cell.value for name, cell in first.others} == {"low": 1.25, "high": 3}
    assert (first.mark, first.rest, second.rest) == ("†", " (1.25 to 3.00)†", "")


def test_efforts_and_estimates_gain_no_digit_and_are_aligned_by_their_point():
    efforts = in_one_format([effort_cell(effort) for effort in (10**-1.6, 10**1.4, 60, 3600)])
    assert efforts == ["0.0251", "25.1", "60.00", "3,600"]
    assert list(map(overhang_of, efforts)) == [".0251", ".1", ".00", ""]
    sizes = in_one_format([interval_cell(size, rounded_cell) for size in [(10.395, 6.571, 15.377), (0.48, 0.2641, 1)]])
    assert sizes == ["10.4 (6.57 to 15.4)", "0.480 (0.264 to 1.00)"]
    assert overhang_of(sizes[0]) == ".4 (6.57 to 15.4)"


def test_counts_shares_and_words_stay_as_they_are():
    cells = [number_cell(0.25).followed_by(" ({runs})", runs=count_cell(8)), percent_cell(0.5), "none"]
    assert in_one_format(cells) == ["0.25 (8)", "50%", "none"]


@given(st.lists(st.floats(-1e30, 1e30, allow_subnormal=False), min_size=1), st.integers(3, 10))
def test_no_number_loses_a_significant_digit(values, digits):
    printed = in_one_format([number_cell(value, digits) for value in values])
    for value, text in zip(values, printed, strict=True):
        assert value_of(text) == pytest.approx(value, rel=0.51 * 10.0 ** (1 - digits), abs=0)
    endings = {re.sub(r"\d", "0", re.sub(r"^[−\d,]+", "", text)).replace("−", "+") for text in printed if text != "0"}
    assert len(endings) <= 1


@given(st.floats(allow_nan=False, allow_infinity=False), st.integers(1, 16))
def test_a_printed_number_is_measured_as_a_decimal_is(value, digits):
    for text in (
        numbers.number(value, digits),
        numbers.scientific(value or 1, digits),
        numbers.fixed_point(value % 9, 3),
    ):
        exact = Decimal(text.replace(",", "").replace("−", "-")).normalize()
        _, figures, exponent = exact.as_tuple()
        assert _measured(text) == (-exponent, len(figures), len(f"{exact.adjusted():+}"))
