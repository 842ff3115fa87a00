import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from reportgen.text.numbers import (
    digits_for,
    effort,
    fixed_point,
    level,
    level_in_percent,
    number,
    p_value,
    percent,
    power_of_ten,
    scientific,
)


def parsed(text):
    return float(text.replace("−", "-").replace(",", ""))


@given(st.floats(allow_nan=False, allow_infinity=False, min_value=-1e300, max_value=1e300), st.integers(3, 10))
def test_a_number_reads_back_to_its_digits(value, digits):
    assert parsed(number(value, digits)) == pytest.approx(value, rel=10.0 ** (1 - digits), abs=0)


def test_values_that_differ_late_stay_apart():
    values = [1_000_001.25, 1_000_001.5, 1_000_009.0]
    assert len({number(value, digits_for(values)) for value in values}) == 3


@given(st.floats(0, 1))
def test_only_exact_shares_print_as_none_half_or_all(share):
    for mark, text in (0, "0%"), (0.5, "50%"), (1, "100%"):
        assert (percent(share) == text) == (abs(share - mark) <= 1e-9)


@given(st.floats(0, 1))
def test_a_p_value_is_never_zero(p):
    assert parsed(p_value(p).lstrip("<")) > 0


def test_spellings():
    assert [number(math.nan), number(-math.inf), number(-0.0), number(2.5e-9)] == ["–", "−∞", "0", "2.5e−9"]
    assert [effort(10**0.4), effort(65.57), effort(2500.0)] == ["2.51", "65.57", "2,500"]
    assert [number(-25000.0), number(0.1 + 0.2, 6), number(1e12)] == ["−25,000", "0.3", "1e12"]
    assert [fixed_point(-1234.5, 2), scientific(2e6, 1), power_of_ten(-12)] == ["−1,234.50", "2e6", "10⁻¹²"]
    assert [fixed_point(math.nan), p_value(math.nan), p_value(0.34561), p_value(1e-9)] == [
        "–",
        "–",
        "0.3456",
        "<0.0001",
    ]


@pytest.mark.parametrize(("alpha", "printed", "confidence"), [(0.05, "0.05", "95%"), (1e-5, "1e−5", "99.999%")])
def test_levels_have_the_notation_of_all_other_numbers(alpha, printed, confidence):
    assert (level(alpha), level_in_percent(1 - alpha)) == (printed, confidence)


@pytest.mark.parametrize(("value", "text"), [(248.3, "248"), (99.7, "100"), (99.4, "99")])
def test_a_whole_number_needs_no_exponent_for_want_of_digits(value, text):
    assert number(value, 2) == text
