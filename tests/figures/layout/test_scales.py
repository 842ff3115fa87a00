import re
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from reportgen.figures.layout.scales import placer
from reportgen.figures.layout.ticks import numeric_ticks
from reportgen.figures.panel import Axis, Ink, Line, Panel, Points
from reportgen.figures.plots.axes import MARGIN, runs_axis, value_axis
from tests.figures.studies import check_tidy

any_values = st.lists(st.floats(), min_size=1, max_size=8)
sized = st.builds(lambda digits, power: digits * 10.0**power, st.integers(-999, 999), st.integers(-14, 14))
close = st.builds(lambda base, steps: [base * (1 + 1e-7 * k) for k in steps], sized, st.lists(st.integers(0, 999)))
usual_values = st.lists(sized, max_size=8) | st.lists(sized.map(abs), max_size=8) | close


def spelt(text):
    """The number that a label spells."""
    plain = re.sub("×?10(?=[⁻⁰¹²³⁴⁵⁶⁷⁸⁹])", lambda match: "e" if match[0][0] == "×" else "1e", text)
    return float(plain.translate(str.maketrans("−⁻⁰¹²³⁴⁵⁶⁷⁸⁹", "--0123456789", ",")))


@settings(max_examples=300)
@given(usual_values, st.booleans())
def test_ticks_are_true_apart_and_at_least_two(values, across):
    axis, length = value_axis(values, "value"), 186 if across else 109
    found = numeric_ticks(axis, length, 7, across)
    way, offset, unit = re.fullmatch(r"(?:, (minus|plus) (\S+))?(?:, in units of (\S+))?", found.suffix).groups()
    shift = spelt(offset or "0") * (1 if way == "minus" else -1)
    assert [spelt(label) * spelt(unit or "1") + shift for label in found.labels] == pytest.approx(
        found.values, rel=1e-12, abs=0
    )
    assert len(set(found.labels)) == len(found.labels) >= 2
    assert "-" not in "".join(found.labels)
    spots = list(map(placer(axis, 0, length), found.values))
    assert all(-1e-3 <= a <= b - 14 <= length for a, b in pairwise(spots))


@settings(max_examples=200)
@given(any_values | usual_values)
def test_any_values_make_a_tidy_panel(values):
    axis = value_axis(values, "value")
    marks = (Line(values, values[::-1], Ink()), Points(values, values, Ink()))
    check_tidy(Panel("Values", axis, axis, marks, left=MARGIN))


@given(usual_values)
def test_the_axis_holds_ordinary_values_in_order(values):
    spots = list(map(placer(value_axis(values, ""), 0, 1), sorted(values)))
    assert spots == sorted(spots)
    assert all(0 < spot < 1 for spot in spots)


@pytest.mark.parametrize(
    ("values", "scale"),
    [
        ([1, 20], "linear"),
        ([1e-8, 1, 100], "log"),
        ([0, 1, 100], "linear"),
        ([0, 1e-8, 100], "symlog"),
        ([-1e6, -1e-3], "symlog"),
        ([*range(-50, 50), 1e-9], "linear"),
    ],
)
def test_logarithms_only_where_they_help(values, scale):
    assert value_axis(values, "").scale == scale


def test_nearby_values_stretch_the_axis_only_a_little():
    axis = value_axis([10, 20], "", nearby=[7, 1000, np.nan])
    assert (axis.low, axis.high) == (7, 20)


def test_only_a_bad_outlier_is_left_off():
    values = np.array([*np.linspace(100, 101, 9), 1e6])
    assert runs_axis(values, "", maximize=False).high == 101
    assert runs_axis(values, "", maximize=True).high == 1e6


@pytest.mark.parametrize(
    ("axis", "labels"),
    [
        (Axis(low=-1, high=1), "−1.0 −0.5 0.0 0.5 1.0"),
        (Axis(low=1, high=3, whole=True), "1 2 3"),
        (Axis(percent=True), "0% 20% 40% 60% 80% 100%"),
        (Axis("", "log", 1, 2500), "1 10 100 1,000"),
        (Axis("", "log", 1e-12, 1), "10⁻¹² 10⁻¹⁰ 10⁻⁸ 10⁻⁶ 10⁻⁴ 10⁻² 1"),
        (Axis("", "log", 1e-8, 2e-7), "1e−8 2e−8 5e−8 1e−7 2e−7"),
        (Axis("", "log", 30, 70), "30 40 50 60 70"),
    ],
)
def test_ticks_are_round(axis, labels):
    assert numeric_ticks(axis, 109, 7, False).labels == tuple(labels.split())
