from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pytest

from reportgen.figures.layout.arrange import layout
from reportgen.figures.painters.svg import svg
from reportgen.figures.panel import Cells, Link
from reportgen.figures.plots.leader_map import leader_map
from reportgen.figures.style import UNDECIDED
from reportgen.model.problem import Problem
from tests.figures.studies import STUDIES, check_tidy, study, texts


def repeated(name, count, prefix="f"):
    results, style, settings = study(name)
    chosen = [results[i % len(results)] for i in range(count)]
    named = [replace(r, samples=replace(r.samples, problem=Problem(f"{prefix}{i}"))) for i, r in enumerate(chosen)]
    return leader_map(named, style, settings)


@pytest.mark.parametrize("name", STUDIES)
def test_every_study_has_a_tidy_map(name):
    check_tidy(leader_map(*study(name)))


@pytest.mark.parametrize("name", ["four", "final values"])
@pytest.mark.parametrize("count", [1, 24, 29, 72, 99, 150, 3000])
def test_it_fits_a_page_and_links_each_problem_once(name, count):
    panel = repeated(name, count)
    check_tidy(panel)
    drawing = layout(panel)
    assert drawing.width == pytest.approx(490)
    assert drawing.height <= 305
    links = ElementTree.fromstring(svg(panel)).findall("*[@data-problem]")
    assert sorted((int(link.get("data-problem")), link[0].text) for link in links) == [
        (i, f"f{i}") for i in range(count)
    ]
    assert ("f0" in texts(panel)) == (count <= (99 if name == "four" else 150))


@pytest.mark.parametrize("name", ["four", "final values"])
def test_long_names_stay_distinct(name):
    panel = repeated(name, 72, "a very long name of an instance " * 3)
    check_tidy(panel)
    assert len({text for text in texts(panel) if text and "…" in text}) == 72


def test_cells_show_the_leader_and_end_with_the_grid():
    (long,), style, settings = study("two")
    (short,), _, _ = study("found or not")
    short = replace(short, samples=replace(short.samples, algorithms=("A", "B")))
    panel = leader_map([long, short], style, settings)
    cells = [mark for mark in panel.marks if isinstance(mark, Cells) and np.size(mark.x0)]

    def colours(row, effort):
        return [c.ink.colour for c in cells if ((c.x0 < effort) & (effort < c.x1) & (c.y0 < row) & (row < c.y1)).any()]

    assert [(mark.problem, mark.y0) for mark in panel.marks if isinstance(mark, Link)] == [(0, -0.5), (1, 0.5)]
    assert colours(0.3, 1) == colours(1, 10) == [UNDECIDED]
    assert colours(0, 1) == [UNDECIDED, style.colour("B")]  # The thin bar of a claim on average.
    assert colours(0, 500) == [style.colour("B")]
    assert colours(1, 500) == []
