"""A problem's large figure: its geometry, and that it shows what the analysis decided."""

import json
from xml.etree import ElementTree

import numpy as np
import pytest

from reportgen.figures.layout.arrange import height_of, layout
from reportgen.figures.layout.shapes import PlacedReadout
from reportgen.figures.layout.stretching import plots_height, stretched
from reportgen.figures.painters.svg import svg
from reportgen.figures.panel import FULL_WIDTH, Cells, Line, Points, Rule, Text
from reportgen.figures.plots.comparison import Shows, comparison
from reportgen.model.analysis import counted_verdict
from reportgen.model.verdicts import Verdict
from tests.figures.studies import STUDIES, check_tidy, marks, problem_of, texts


def large(name):
    return comparison(problem_of(name)).panel


def strips(name):
    """Each strip with its pair's place in the comparisons, and the sign that turns a's side into its first name's."""
    problem = problem_of(name)
    for row in (row for row in large(name).below if row.strip):
        names = {problem.style.algorithms[index] for index in row.strip}
        (place,) = [place for place, pair in enumerate(problem.pairs) if {pair.a, pair.b} == names]
        yield row, place, 1 if row.title.startswith(f"{problem.pairs[place].a} –") else -1


@pytest.mark.slow
@pytest.mark.parametrize("name", STUDIES)
def test_it_is_tidy_at_any_height(name):
    panel = large(name)
    for each in panel, stretched(panel, 2.5):
        check_tidy(each)
        assert layout(each).width == FULL_WIDTH
        assert layout(each).height == pytest.approx(height_of(each))
    assert height_of(stretched(panel, 2)) - height_of(panel) == pytest.approx(plots_height(panel), abs=1)


@pytest.mark.parametrize(
    ("name", "shows"),
    [
        ("four", "CONVERGENCE RUNS STRIPS"),
        ("two", "CONVERGENCE RUNS STRIPS TESTS"),
        ("six", "CONVERGENCE RUNS MATRIX"),
        ("twenty", "CONVERGENCE RUNS MATRIX"),
        ("focus on curves", "CONVERGENCE RUNS STRIPS"),
        ("one run", "CONVERGENCE RUNS"),
        ("found or not", "SUCCESS EFFORTS STRIPS TESTS"),
        ("three solvers", "SUCCESS EFFORTS STRIPS"),
        ("final values", "RUNS DOTS"),
        ("final pair", "RUNS TESTS"),
        ("sixty", "RUNS MATRIX"),
    ],
)
def test_each_kind_of_study_gets_its_plots(name, shows):
    assert comparison(problem_of(name)).shows == {Shows[each] for each in shows.split()}


@pytest.mark.parametrize("name", ["four", "two", "linear", "long names", "focus on curves", "found or not"])
def test_the_plots_share_their_axes(name):
    panel = stretched(large(name), 1.7)
    curves, *others = (item for item in layout(panel).items if isinstance(item, PlacedReadout))
    along = [each for each in others if each.readout.at == curves.readout.at and len(set(each.readout.at)) > 1]
    assert len(along) >= len(problem_of(name).pairs)
    assert all(each.x == curves.x for each in along)
    (beside,) = panel.beside
    assert len({(each.y.scale, each.y.low, each.y.high, each.top, each.bottom, each.height) for each in panel.row}) == 1
    assert beside.x.categories == problem_of(name).style.algorithms


def test_every_final_run_stands_beside_the_curves():
    samples, panel = problem_of("four").samples, large("four")
    for place in range(4):
        (dots,) = (mark for mark in marks(panel.beside[0], Points, place) if mark.symbol == "dot")
        np.testing.assert_array_equal(dots.y, np.sort(samples.values[samples.rows(place), -1]))
        assert panel.y.low <= dots.y.min() <= dots.y.max() <= panel.y.high


@pytest.mark.parametrize("name", ["four", "two", "ends early", "learning curves", "focus on curves", "three solvers"])
def test_a_curve_leaves_its_band_exactly_where_a_claim_is_made(name):
    problem, claimed = problem_of(name), 0
    efforts = problem.samples.efforts
    for row, place, sign in strips(name):
        verdicts, pair = problem.result.claims.verdict[place], problem.pairs[place]
        sides = np.where(np.abs(verdicts) == 1, verdicts, 0)
        cells = [mark for mark in row.marks if isinstance(mark, Cells)]
        (band,) = [mark for mark in cells if mark.ink.label.startswith("undecided")]
        (curve,) = [mark for mark in row.marks if isinstance(mark, Line) and np.size(mark.x)]
        heights = np.nan_to_num(curve.y)
        np.testing.assert_array_equal(np.sign(heights) * (np.abs(heights) >= band.y1), sign * sides)
        assert np.isnan(curve.y[verdicts == Verdict.UNOBSERVED]).all()
        for effort, side in zip(efforts, sides, strict=True):
            full = [
                each.ink.colour
                for each in cells
                if each.y1 - each.y0 == 2 and ((each.x0 < effort) & (effort < each.x1)).any()
            ]
            assert full == ([problem.style.colour(pair.a if side > 0 else pair.b)] if side else [])
        averages = [claim for claim in problem.result.claims.spans[place] if claim.scope == "average"]
        bars = [each for each in cells if 0.5 < abs(each.y0) < 1]
        assert [np.sign(bar.y0) for bar in bars] == [sign * claim.side for claim in averages]
        claimed += np.count_nonzero(sides)
    assert claimed


@pytest.mark.parametrize("name", ["four", "ends early", "focus on curves", "three solvers", "three runs"])
def test_the_words_beside_a_strip_name_the_winner_that_the_report_counts(name):
    problem = problem_of(name)
    for row, place, _ in strips(name):
        pair = problem.pairs[place]
        winner = {Verdict.A: pair.a, Verdict.B: pair.b}.get(counted_verdict(pair, problem.samples.design))
        (words,) = [mark.text for mark in row.beside[0].marks if isinstance(mark, Text)]
        assert [each for each in (pair.a, pair.b) if each in words.split()] == ([winner] if winner else [])


def test_final_values_are_set_against_the_threshold_that_decides():
    problem, dots = problem_of("final values"), large("final values").beside[0]
    assert [rule.at for rule in marks(dots, Rule)] == [problem.claim_level]
    points = [mark for mark in dots.marks if isinstance(mark, Points) and np.size(mark.x)]
    assert [point.x <= problem.claim_level for point in points] == [pair.outcome.is_claim for pair in problem.pairs]


def test_the_matrix_has_the_rows_of_the_runs_beside_it():
    panel = large("sixty")
    assert panel.y.about == panel.beside[0].y.about == panel.beside[0].x.about


def test_the_classic_example_keeps_every_test():
    shown = set(texts(large("found or not")))
    assert {"At 83 seconds:", "Taillard 0.0102", "U 0.0047", "Boschloo 0.0207", "Fisher 0.0349"} <= shown


def test_strips_are_groups_that_tile_and_the_axis_follows_them():
    root = ElementTree.fromstring(svg(large("four")))
    *groups, after = root.findall("{*}g")
    assert [each.get("class") for each in groups] == [f"strip a{a} a{b}" for a in range(4) for b in range(a + 1, 4)]
    tops, heights = np.array([(float(each.get("data-top")), float(each.get("data-height"))) for each in groups]).T
    np.testing.assert_allclose(np.diff(tops), heights[:-1], atol=0.11)
    assert after.get("class") == "after-strips"
    assert "evaluations" in [text.text for text in after.findall("{*}text")]


@pytest.mark.parametrize("name", ["four", "odd names", "long names", "found or not"])
def test_readouts_are_json_with_a_value_for_each_position(name):
    root = ElementTree.fromstring(svg(large(name)))
    readouts = [json.loads(each.get("data-readout")) for each in root.iter() if each.get("class") == "readout"]
    assert readouts
    for readout in readouts:
        assert {len(readout["x"]), *(len(line["values"]) for line in readout["lines"])} == {len(readout["at"])}


def test_the_readout_of_the_curves_has_the_medians():
    problem, readout = problem_of("four"), large("four").readout
    for place, line in enumerate(readout.lines):
        assert (line.about, line.label) == ((place,), problem.samples.algorithms[place])
        medians = [float(text.split()[0]) for text in line.values]
        np.testing.assert_allclose(medians, problem.result.summary["median"][place], rtol=1e-3)


def test_the_focus_has_the_strongest_line_and_lies_on_top():
    lines = [mark for mark in large("focus on curves").marks if isinstance(mark, Line) and np.size(mark.x)]
    assert (lines[-1].ink.label, lines[-1].ink.dash) == ("C", ())
    assert lines[-1].ink.width > 1.5 * max(line.ink.width for line in lines[:-1])
