import numpy as np
import pytest

from reportgen.figures.layout.scales import placer
from reportgen.figures.panel import Band, Cells, Line, Points, Rule
from reportgen.figures.plots.registry import FIGURES
from reportgen.model.verdicts import Verdict
from tests.figures.studies import LONG, ODD, STUDIES, check_tidy, figure, marks, study, texts


@pytest.mark.parametrize("name", STUDIES)
def test_every_figure_is_tidy(name):
    panels = [panel for key in FIGURES if (panel := figure(key, name))]
    assert panels
    for panel in panels:
        check_tidy(panel)
        check_tidy(panel.with_legend())


@pytest.mark.parametrize(
    ("name", "keys"),
    [
        ("two", "convergence boxes verdicts ecdf p_values success"),
        ("found or not", "efforts verdicts p_values success"),
        ("equal means", "boxes verdicts ecdf p_values"),
        ("one run", "convergence boxes"),
        ("odd names", "convergence boxes verdicts ecdf"),
    ],
)
def test_figures_appear_where_they_apply(name, keys):
    assert [key for key in FIGURES if figure(key, name)] == keys.split()


@pytest.mark.parametrize("name", ["two", "four", "found or not", "long names", "linear"])
def test_effort_axes_align(name):
    panels = [panel for key in ("convergence", "verdicts", "p_values", "success") if (panel := figure(key, name))]
    assert len({(each.x.scale, each.x.low, each.x.high, each.left, each.right, each.width) for each in panels}) == 1
    assert panels[0].x.scale == ("linear" if name == "linear" else "log")


def test_names_are_shown_as_typed_and_stay_distinct():
    for panel in (figure("boxes", "odd names"), figure("convergence", "odd names").with_legend()):
        shown = texts(panel)
        assert set(ODD) <= set(shown)
        assert sorted(text[-1] for text in shown if "…" in text) == [name[-1] for name in LONG]


def test_the_classic_example_shows_its_p_values():
    shown = set(texts(figure("p_values", "found or not")))
    assert {"Taillard 0.0102", "U 0.0047", "Boschloo 0.0207", "Fisher 0.0349"} <= shown
    assert {"At 83 seconds:", "p for “FANT is better”", "α = 0.05", "10"} <= shown


def test_p_values_look_in_the_direction_of_the_leader():
    (result,), _, _ = study("two")
    panel = figure("p_values", "two")
    assert panel.y.label == "p for “B is better”"
    curve = next(line for line in marks(panel, Line) if line.ink.label.startswith("Mann-Whitney"))
    np.testing.assert_array_equal(curve.y, result.comparisons.pointwise.columns["mann_whitney_p_b"][0])


def test_success_steps_are_exact():
    panel = figure("success", "found or not")
    (fant,), (mmas,) = marks(panel, Line, 0), marks(panel, Line, 1)
    assert (fant.y[-1], mmas.y[-1]) == (0.8, 0.3)
    assert fant.y[list(fant.x).index(81.9)] == 0.8


def test_unsolved_runs_are_marked_apart():
    panel = figure("efforts", "found or not")
    counts = [{each.symbol: len(each.x) for each in marks(panel, Points, i)} for i in (0, 1)]
    assert counts == [{"dot": 8, "cross": 2}, {"dot": 3, "cross": 7}]


def test_the_distribution_rises_in_steps_of_one_in_n_plus_one():
    (line,) = marks(figure("ecdf", "equal means"), Line, 0)
    assert list(line.x[1:]) == [98] * 9 + [118]
    np.testing.assert_allclose(line.y[1:], np.arange(1, 11) / 11)


@pytest.mark.parametrize("name", ["four", "ends early", "chosen efforts"])
def test_strips_show_each_verdict_at_its_effort(name):
    (result, *_), style, _ = study(name)
    cells = [mark for mark in figure("verdicts", name).marks if isinstance(mark, Cells) and np.size(mark.x0)]
    bars = [mark for mark in cells if np.max(mark.y1 - mark.y0) < 0.3]
    cells = [mark for mark in cells if np.max(mark.y1 - mark.y0) >= 0.3]
    averages = [claim for claims in result.claims.spans for claim in claims if claim.scope == "average"]
    for bar, claim in zip(bars, averages, strict=True):
        assert bar.x0 <= result.samples.efforts[claim.first] < result.samples.efforts[claim.last] <= bar.x1
        assert bar.ink.colour == style.colour(
            style.algorithms[result.comparisons.pairs[claim.pair, int(claim.side < 0)]]
        )
    for (row, point), verdict in np.ndenumerate(result.claims.verdict):
        effort, (a, b) = result.samples.efforts[point], (style.algorithms[i] for i in result.comparisons.pairs[row])
        found = [c.ink for c in cells if ((c.x0 < effort) & (effort < c.x1) & (c.y0 < row) & (row < c.y1)).any()]
        if verdict in (Verdict.A, Verdict.B):
            assert [ink.colour for ink in found] == [style.colour(a if verdict == Verdict.A else b)]
        elif verdict == Verdict.SUGGESTIVE:
            assert [ink.colour for ink in found] == [
                style.pale(a if result.claims.favoured_side[row, point] > 0 else b)
            ]
        elif verdict == Verdict.UNOBSERVED:
            assert not found
        else:
            assert [ink.label for ink in found] == [Verdict(verdict).name.lower()]


def test_the_matrix_colours_the_winner_s_row():
    panel = figure("verdicts", "equal means")
    assert panel.y.categories == panel.x.categories == ("B", "C", "A")
    (wins,) = marks(panel, Cells, 1)
    assert sorted(zip(np.round(wins.y0 + 0.45), np.round(wins.x0 + 0.45), strict=True)) == [(0, 1), (0, 2)]
    assert not marks(panel, Cells, 0)


def test_a_curve_stops_where_its_algorithm_did():
    for line in marks(figure("convergence", "ends early"), Line, 0):
        assert line.x[np.isfinite(line.y)].max() == 50


def test_bands_give_way_to_many_algorithms():
    assert marks(figure("convergence", "four"), Band, 0)
    assert not marks(figure("convergence", "odd names"), Band, 0)


def test_the_target_is_drawn():
    assert [rule.at for rule in marks(figure("convergence", "two"), Rule)] == [1]


@pytest.mark.parametrize("name", ["infinite", "huge"])
def test_a_diverged_run_leaves_the_others_readable(name):
    panel = figure("boxes", name)
    assert panel.x.high < 100
    assert "off the scale" in texts(panel)
    assert figure("convergence", name).y.high < 1000


@pytest.mark.parametrize("name", ["zeros", "negatives"])
def test_zeros_and_negatives_have_their_own_place(name):
    panel = figure("convergence", name)
    assert panel.y.scale == "symlog"
    assert "0" in texts(panel)
    median = marks(panel, Line, 1)[-1].y
    heights = np.array([placer(panel.y, 0, 1)(value) for value in np.unique(median)])
    assert heights[0] >= 0
    assert heights[-1] <= 1
    assert (np.diff(heights) > 0).all()
    assert np.diff(heights).max() < 0.5


def test_shared_digits_move_to_the_label():
    assert "value, minus 1,000,000" in texts(figure("convergence", "millions"))
