from reportgen.text.characters import printable
from reportgen.text.lists import count_of, count_out_of, prose_list, word_for
from reportgen.text.names import in_units, values_of
from reportgen.text.sentences import paragraph


def test_lists_are_joined_and_cut_short():
    assert [prose_list(list("abc"[:count])) for count in range(4)] == ["", "a", "a and b", "a, b and c"]
    assert prose_list(list("abcde"), 3) == "a, b and 3 more"


def test_words_agree_with_their_count():
    assert [word_for(count, "has", "have") for count in (0, 1, 21)] == ["have", "has", "have"]
    assert [count_of(1, "run"), count_of(1200, "run"), count_of(2, "loss", "losses")] == [
        "1 run",
        "1,200 runs",
        "2 losses",
    ]
    assert count_out_of(1, 12, "pair") == "1 of 12 pairs"


def test_a_paragraph_skips_empty_sentences():
    assert paragraph("", "One.", "", "Two.") == "One. Two."


def test_control_characters_are_spelt_out():
    assert printable("a\x00b\n<μ>") == "a\\x00b\\n<μ>"


def test_any_name_of_a_column_makes_a_phrase():
    assert [values_of(name) for name in ("value", "Value", "", "objective value", "seconds")] == [
        *["values"] * 3,
        "objective values",
        "values of seconds",
    ]
    assert [in_units(name) for name in ("seconds", "steps per dimension", "epoch", "effort")] == [
        "in seconds",
        "in steps per dimension",
        "in units of “epoch”",
        "as logged",
    ]
