import pytest
from hypothesis import given
from hypothesis import strategies as st
from matplotlib.ft2font import FT2Font, LoadFlags

from reportgen import fonts
from reportgen.figures.layout.lettering import (
    distinct_labels,
    font_covers,
    has_right_to_left,
    text_width,
)
from reportgen.fonts import BOLD, REGULAR, font_path


@pytest.mark.parametrize("face", [REGULAR, BOLD])
def test_widths_agree_with_freetype_which_has_every_sign_we_use(face):
    font, text = FT2Font(str(font_path(face))), "Wil 10⁻⁰¹²³⁴⁵⁶⁷⁸⁹ −×…–†α“”↑↓←→"
    font.set_size(100, 72)
    assert all(font.get_char_index(ord(character)) for character in text)
    advances = [font.load_char(ord(character), LoadFlags.NO_HINTING).linearHoriAdvance for character in text]
    assert text_width(text, 100, face == BOLD) == pytest.approx(sum(advances) / 65536, rel=1e-3)


@given(st.lists(st.text("ab", max_size=3), unique=True, max_size=12), st.integers(0, 40), st.integers(0, 40))
def test_labels_fit_and_stay_distinct(cores, before, after):
    names = ["x" * before + core + "x" * after for core in cores]
    labels = distinct_labels(names, 50)
    assert len(set(labels)) == len(names)
    for name, label in zip(names, labels, strict=True):
        assert text_width(label) <= 50.001
        assert label == name or text_width(name) > 50


def test_a_difference_in_the_middle_is_kept():
    labels = distinct_labels([f"genetic algorithm, size {size}, uniform crossover" for size in (10, 50)], 70)
    assert "10" in labels[0]
    assert "50" in labels[1]


def test_missing_and_right_to_left_letters_are_recognised():
    texts = "(μ,λ)-ES\n", "算法", "שלום"
    assert [font_covers(text) for text in texts] == [True, False, True]
    assert [has_right_to_left(text) for text in texts] == [False, False, True]


@pytest.mark.parametrize("face", [REGULAR, BOLD])
def test_the_stored_widths_are_those_of_the_font(face):
    assert font_path(face).with_suffix(".json").read_text() == fonts.stored_advances(face)
    for tabular in False, True:
        assert fonts.advances(face, tabular) == fonts.advances_in_font(face, tabular)
