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
