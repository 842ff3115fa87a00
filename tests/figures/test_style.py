import pickle
from xml.etree import ElementTree

from reportgen.figures.style import COLOURS, style_for
from reportgen.settings import Settings


def test_a_hundred_algorithms_look_different_and_none_is_grey():
    names = [f"a{i}" for i in range(100)]
    style = style_for(names, Settings())
    assert len({(style.colour(name), style.dash(name)) for name in names}) == 100
    assert all(len(set(bytes.fromhex(style.pale(name)[1:]))) > 1 for name in names)


def test_a_chosen_colour_goes_to_no_other_algorithm():
    style = style_for(["z", "b", "a"], Settings(colors={"a": COLOURS[0]}))
    assert [style.index(name) for name in "zba"] == [0, 1, 2]
    assert [style.colour(name) for name in "zba"] == [COLOURS[1], COLOURS[2], COLOURS[0]]
    assert pickle.loads(pickle.dumps(style)) == style


def test_the_swatch_is_the_algorithm_s_line():
    style = style_for(["a", "<b>"], Settings())
    (line,) = ElementTree.fromstring(style.swatch("<b>"))
    assert (line.get("class"), line.get("stroke")) == ("a1", style.colour("<b>"))


def test_no_two_algorithms_share_a_colour_and_leaders_get_the_clearest():
    names = [f"a{i}" for i in range(60)]
    style = style_for(names, Settings(), names[:8], leaders=names[-4:])
    assert len(set(style.colours)) == 60
    assert {style.colour(name) for name in names[:8] + names[-4:]} == set(COLOURS)


def test_a_focus_leaves_the_colours_of_earlier_reports():
    before = style_for(["a", "b", "c"], Settings())
    now = style_for(["new", "c", "a"], Settings(), earlier=["a", "b", "c"], leaders=["new"], focus="new")
    assert [now.colour(name) for name in "ac"] == [before.colour(name) for name in "ac"]
    assert now.colour("new") not in before.colours
