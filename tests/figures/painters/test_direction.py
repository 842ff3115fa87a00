import pytest

from reportgen.figures.painters.pages import painted_text

A, B, C = "\u05d0", "\u05d1", "\u05d2"  # Hebrew letters, by name so that no editor reorders the cases.
ARABIC = "\u062e"


# The expected orders agree with GNU FriBidi.
@pytest.mark.parametrize(
    ("typed", "painted"),
    [
        ("(μ+λ)-ES 50%", "(μ+λ)-ES 50%"),
        (f"{A}{B}{C}", f"{C}{B}{A}"),
        (f"{A}{B} 1,200.5", f"1,200.5 {B}{A}"),
        (f"{A}{B} 50% (12)", f"(12) 50% {B}{A}"),
        (f"{A}{B} (CMA-ES 2)", f"(CMA-ES 2) {B}{A}"),
        (f"GA {A} ({B}{C}) wins", f"GA ({C}{B}) {A} wins"),
        (f"{ARABIC} 1-2", f"2-1 {ARABIC}"),
    ],
)
def test_letters_turn_round_but_numbers_and_latin_words_do_not(typed, painted):
    assert painted_text(typed) == painted
