import io
import pickle
import subprocess
import sys
from functools import cache

import matplotlib
import numpy as np
import pandas as pd
import pytest
from matplotlib.collections import PolyCollection
from matplotlib.colors import to_hex
from matplotlib.figure import Figure
from matplotlib.image import imread

import reportgen
from reportgen import ReportgenError
from reportgen.figures.painters.mpl.files import report_style
from reportgen.figures.painters.mpl.look import current_look
from reportgen.figures.panel import Cells
from reportgen.model.verdicts import Verdict
from reportgen.paper.figures.checks import is_of_known_kind
from reportgen.paper.figures.of_problems import PLOTS
from reportgen.paper.figures.painting import chosen_figure
from reportgen.requests.figure import FigureRequest
from reportgen.writers.tex.files import tex_files
from tests.figures.studies import finals, solve_times, traces
from tests.paper.drawn import faults, keys, legends, printed_texts
from tests.support import ROOT

NAMES = ["_base", "a$b$c", "50% & more", r"x\$\alpha"]


def sized_traces():
    table = traces("ABC", problems=4)
    return table.assign(dimension=table["problem"].map({"f1": 2, "f2": 2, "f3": 5, "f4": 5}))


STUDIES = {
    "curves": lambda: (sized_traces(), {"minimize": True, "target": 1}),
    "solvers": lambda: (solve_times("AB"), {}),
    "metrics": lambda: (
        finals("ABC", problems=2).eval("cost = 30 - value"),
        {"value": "value,cost", "minimize": True},
    ),
    "six": lambda: (traces([f"algorithm {i}" for i in range(6)], problems=3), {"minimize": True}),
    "odd names": lambda: (traces(NAMES, runs=6), {"minimize": True}),
    "crowd": lambda: (traces([f"algorithm {i}" for i in range(14)], runs=3), {"minimize": True}),
}


@cache
def study(name):
    source, options = STUDIES[name]()
    return reportgen.analyze(reportgen.load(source, **options))


@pytest.fixture
def results():
    return study("curves")


@pytest.fixture
def first(results):
    return results.analysis.problems[0].samples.problem.name


def summary_of(results, problem, algorithm):
    summary = results.tables["summary"]
    return summary[(summary["problem"] == problem) & (summary["algorithm"] == algorithm)]


def chosen(results, **keywords):
    return chosen_figure(results._figures, FigureRequest.of(keywords), 490)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["curves", "solvers", "metrics"])
def test_every_figure_is_tidy_at_its_final_size(name, monkeypatch):
    results = study(name)
    problem = results.analysis.problems[0].samples.problem.name
    for figure_name in results.figure_names():
        of_problems = {"problems": [problem]} if problem and figure_name in PLOTS else {}
        size, width = ("page", 504) if figure_name == "comparison" else ("column", 240)
        with report_style():
            figure = results.figure(figure_name, size=size, **of_problems)
            assert figure.get_figwidth() * 72 == pytest.approx(width)
            assert faults(figure, monkeypatch) == [], figure_name
            assert all(text.get_window_extent().width > 1 for ax in figure.axes for text in ax.texts), figure_name


@pytest.mark.parametrize("name", ["convergence", "verdicts", "boxes"])
def test_a_grid_is_tidy(name, monkeypatch):
    with report_style():
        figure = study("six").figure(name, size="page")
        assert (len(figure.axes), len(legends(figure)), faults(figure, monkeypatch)) == (3, 1, [])


def test_the_check_of_tidiness_finds_faults(monkeypatch):
    figure = Figure()
    for x, size in (0.5, 10), (0.51, 10), (0.99, 6):
        figure.text(x, 0.5, "text", size=size)
    assert faults(figure, monkeypatch) == ["small: text", "cut: text", "text on text"]


def tuned_study():
    table = finals(["DE"], problems=3)
    table = pd.concat([table.assign(size=size, value=table["value"] + size) for size in (1, 2, 4)])
    return reportgen.analyze(reportgen.load(table, minimize=True, parameter="size"))


def changed_study(folder):
    table = finals("AB", problems=2)
    reportgen.build(table, folder / "old", minimize=True, format="md")
    worse = table.assign(value=table["value"] + 50 * (table["algorithm"] == "A"))
    return reportgen.analyze(reportgen.load(worse, minimize=True, baseline=folder / "old", history=folder / "old"))


@pytest.mark.parametrize(
    ("name", "kind"), [("curves", "-5d"), ("solvers", "success"), ("tuned", "de-tuning"), ("changed", "change")]
)
def test_figures_have_the_names_of_the_latex_output(name, kind, tmp_path):
    results = tuned_study() if name == "tuned" else changed_study(tmp_path) if name == "changed" else study(name)
    files = [each.removeprefix("tex/figures/") for each in tex_files(results._report) if each.endswith(".pdf")]
    written = {each.removesuffix(".pdf") for each in files}
    names = results.figure_names()
    over_problems = {each for each in written if not each.endswith(tuple(PLOTS))} | (written & {"overall-verdicts"})
    assert set(names) - {*PLOTS, "leader-map"} == over_problems - {"leader-map"}
    assert all(map(is_of_known_kind, names))
    assert results.figure(next(each for each in names if each.endswith(kind)).upper().replace("-", "_")).axes


def test_an_unknown_name_is_answered_with_those_of_the_study(results):
    with pytest.raises(ReportgenError) as error:
        results.figure("efforts")
    assert all(name in error.value.remedy for name in results.figure_names())
    with pytest.raises(ReportgenError, match=r"how each run ended.*cactus"):
        study("solvers").figure("convergence")


def test_problems_choose_the_plots_of_the_scaling():
    table = traces("AB", problems=6, change=lambda values, *_: values / 100)
    number = table["problem"].str[1:].astype(int) - 1
    table = table.assign(problem="g" + (number // 2).astype(str), dimension=2 + 3 * (number % 2))
    results = reportgen.analyze(reportgen.load(table, minimize=True, target=1))
    titles = [ax.get_title() for ax in results.figure("scaling", problems=["g2", "g0"]).axes]
    assert [title[:2] for title in titles] == ["g2", "g0"]
    with pytest.raises(ReportgenError, match="g0"):
        results.figure("scaling", problems="h")


def test_on_a_log_axis_a_deviation_stops_at_the_lowest_run():
    table = traces("AB", runs=6)
    is_first = table["run"] == table["run"].iloc[0]
    results = reportgen.analyze(reportgen.load(table.assign(value=table["value"] * (1 + 99 * is_first)), minimize=True))
    figure = results.figure("convergence", algorithms="B", band="sd")
    (area,) = [each for each in figure.axes[0].collections if isinstance(each, PolyCollection)]
    corners, rows = area.get_paths()[0].vertices, results.tables["summary"].query("algorithm == 'B'")
    assert figure.axes[0].get_yscale() == "log" and (rows["mean"] < rows["sd"]).any()
    lowest = [corners[corners[:, 0] == effort, 1].min() for effort in rows["effort"]]
    np.testing.assert_allclose(lowest, np.maximum(rows["mean"] - rows["sd"], rows["min"]))
    assert "lowest run" in legends(figure)[0].get_title().get_text()
    assert "lowest run" in chosen(results, band="sd", legend=False).caption


@pytest.mark.parametrize("name", ["convergence", "comparison", "leader-map"])
def test_the_legend_can_be_left_out(results, first, name):
    assert not legends(results.figure(name, problems=first, legend=False))
    assert not legends(results.figure(name, problems=first, legend=False, ax=Figure(figsize=(12, 9)).subplots()))


@pytest.mark.parametrize("centre", ["median", "mean"])
def test_the_lines_are_the_summary_table(results, centre):
    figure = results.figure("convergence", centre=centre)
    assert len(figure.axes) == 4
    for ax in figure.axes:
        assert [line.get_label() for line in ax.lines] == ["A", "B", "C"]
        assert (ax.get_xscale(), ax.get_yscale()) == ("log", "log")
        for line in ax.lines:
            rows = summary_of(results, ax.get_title(), line.get_label())
            np.testing.assert_array_equal(line.get_xdata(), rows["effort"])
            np.testing.assert_array_equal(line.get_ydata(), rows[centre])
    assert keys(figure)[:4] == ["A", "B", "C", centre]


@pytest.mark.parametrize(
    ("band", "key", "low", "high"),
    [
        ("quartiles", "quartiles", "q1", "q3"),
        ("range", "range", "min", "max"),
        ("sd", "mean ± sd", "mean - sd", "mean + sd"),
    ],
)
def test_a_band_is_what_its_key_says(results, first, band, key, low, high):
    figure = results.figure("convergence", problems=first, algorithms="B", band=band)
    (area,) = [each for each in figure.axes[0].collections if isinstance(each, PolyCollection)]
    corners, rows = area.get_paths()[0].vertices, summary_of(results, first, "B")
    heights = [corners[corners[:, 0] == effort, 1] for effort in rows["effort"]]
    np.testing.assert_allclose([*map(min, heights)], rows.eval(low))
    np.testing.assert_allclose([*map(max, heights)], rows.eval(high))
    assert keys(figure)[-1] == key


def test_problems_and_algorithms_come_in_the_given_order_and_keep_their_colours(results):
    figure = results.figure("convergence", problems=["f4*", "f[12]*"], algorithms=["C", "A"], columns=2, band="none")
    assert [ax.get_title()[:2] for ax in figure.axes] == ["f4", "f1", "f2"]
    assert [bool(ax.get_xlabel()) for ax in figure.axes] == [False, True, True]
    assert [bool(ax.get_ylabel()) for ax in figure.axes] == [True, False, True]
    colour = results._report.context.style.colour
    assert [(line.get_label(), line.get_color()) for line in figure.axes[0].lines] == [(n, colour(n)) for n in "CA"]
    assert keys(figure) == ["C", "A", "median"]


def test_axes_refit_to_the_algorithms_and_efforts(results, first):
    whole, slowest, late = (
        results.figure("convergence", problems=first, **keywords).axes[0]
        for keywords in ({}, {"algorithms": "A"}, {"efforts": ("50D", 1000)})
    )

    def height_of_least(ax):
        least = summary_of(results, first, "A")["q1"].min()
        return (ax.transData - ax.transAxes).transform((1, least))[1]

    assert 0 < height_of_least(slowest) < 0.15 < 0.3 < height_of_least(whole)
    assert late.get_xlim() == pytest.approx((100, 1000))
    in_view = summary_of(results, first, "A").query("effort >= 100")["q3"].max()
    assert in_view < late.get_ylim()[1] < 2 * in_view < whole.get_ylim()[1]


def test_chosen_algorithms_keep_the_verdicts_of_the_report(results, first):
    result = results.analysis.problems[0]
    verdicts = result.claims.verdict[result.comparisons.pairs.tolist().index([0, 2])]
    (panel,) = chosen(results, name="verdicts", problems=first, algorithms="C,A").sheet.panels
    colour = results._report.context.style.colour("C")
    cells = [mark for mark in panel.marks if isinstance(mark, Cells) and mark.ink.colour == colour and np.size(mark.x0)]
    strip = max(cells, key=lambda mark: np.max(mark.y1 - mark.y0))
    shown = [((strip.x0 < effort) & (effort < strip.x1)).any() for effort in result.samples.efforts]
    assert any(shown)
    assert shown == (verdicts == Verdict.B).tolist()


def test_the_leader_map_names_no_other_leader_when_the_true_one_is_left_out(results, first, monkeypatch):
    style = results._report.context.style
    figure = results.figure("leader-map", problems=first, algorithms="A,B")
    colours = {to_hex(each.get_facecolor()[0]) for each in figure.axes[0].collections}
    assert not colours & {look(name) for name in "ABC" for look in (style.colour, style.pale)}
    assert "another algorithm" in keys(figure)
    assert {first, "C"} <= {text.get_text() for text in printed_texts(figure, monkeypatch)}
    assert "All 4" in {text.get_text() for text in results.figure("leader-map").axes[0].texts}


def test_a_figure_over_problems_loses_algorithms_but_keeps_its_numbers(results):
    whole = {line.get_label(): line.get_ydata() for line in results.figure("mean-rank").axes[0].lines}
    (line,) = results.figure("mean-rank", algorithms="B").axes[0].lines
    np.testing.assert_array_equal(line.get_ydata(), whole["B"])

    def dots(**keywords):
        (ax,) = results.figure("final-median", **keywords).axes
        rows = [label.get_text() for label in ax.get_yticklabels()]
        points = [
            each.get_offsets()[0]
            for each in ax.collections
            if len(getattr(each, "get_sizes", list)()) == 1 == len(each.get_offsets())
        ]
        return rows, {rows[round(y)]: x for x, y in points}

    (_, everyone), (rows, some) = dots(), dots(algorithms="A,C")
    assert rows == ["A", "C"]
    assert some == {name: everyone[name] for name in rows}


def test_a_mean_stops_where_a_run_diverges_and_the_legend_says_so():
    table = traces(change=lambda values, i, run: values * np.inf if (i, run) == (0, 0) else values)
    figure = reportgen.analyze(reportgen.load(table, minimize=True)).figure("convergence", centre="mean")
    assert [np.isnan(line.get_ydata()).all() for line in figure.axes[0].lines] == [True, False]
    assert "no mean" in legends(figure)[0].get_title().get_text()


def test_each_metric_has_its_own_figures():
    results = study("metrics")
    value, cost = (results.figure("boxes", problems="f1", metric=name).axes[0] for name in ("value", "cost"))
    assert (value.get_xlabel(), cost.get_xlabel()) == ("value", "cost")
    assert value.get_xlim()[1] < 15 < cost.get_xlim()[0]
    orders = [
        chosen(results, name="final-median", metric=name).sheet.panels[0].y.categories for name in ("value", "cost")
    ]
    assert orders == [("C", "B", "A"), ("A", "B", "C")]


def test_in_a_crowd_every_curve_has_its_name_and_a_chosen_one_its_colour():
    results = study("crowd")
    style = results._report.context.style
    assert {line.get_label() for line in results.figure("convergence").axes[0].lines} == set(style.algorithms)
    (line,) = results.figure("convergence", algorithms=[muted := min(style.muted)]).axes[0].lines
    assert line.get_color() == style.colour(muted)


@pytest.mark.parametrize(
    ("name", "keywords", "named"),
    [
        ("mean-rank", {"problems": "f1*"}, "where"),
        ("critical-difference", {"algorithms": "A,B"}, "where"),
        ("mean-rank", {"band": "sd"}, "band"),
        ("boxes", {"centre": "mean"}, "centre"),
        ("boxes", {"efforts": (1, 10)}, "efforts"),
        ("final-median", {"efforts": (1, 10)}, "efforts"),
        ("leader-map", {"columns": 2}, "columns"),
        ("comparison", {"size": "column"}, "width"),
        ("convergence", {"efforts": (100, 10)}, "lower"),
        ("convergence", {"efforts": (5000, 9000)}, "1,000"),
        ("convergence", {"efforts": 100}, "efforts"),
        ("convergence", {"problems": "g*"}, "g*"),
        ("convergence", {"algorithms": "D"}, "'D'"),
        ("convergence", {"metric": "speed"}, "speed"),
        ("convergence", {"size": ("page", "column")}, "height"),
        ("convergence", {"size": ("page", "1in"), "columns": 1}, "height"),
        ("convergence", {"file": "a.pdf"}, "savefig"),
        ("convergence", {"colour": "red"}, "colour"),
        ("convergence", {"ax": "left"}, "Axes"),
    ],
)
def test_what_does_not_apply_is_refused(results, name, keywords, named):
    with pytest.raises(ReportgenError) as error:
        results.figure(name, **keywords)
    assert named in str(error.value)


def test_it_follows_the_rc_params_and_leaves_them_alone(results, first):
    style = {"font.size": 13, "font.family": "serif", "lines.linewidth": 3, "figure.figsize": (5, 4)}
    with matplotlib.rc_context(style):
        before = dict(matplotlib.rcParams.copy())
        figure = results.figure("convergence", problems=first)
        assert dict(matplotlib.rcParams.copy()) == before
    (ax,) = figure.axes
    assert figure.get_size_inches().tolist() == [5, 4]
    assert (ax.xaxis.label.get_fontsize(), ax.xaxis.label.get_fontfamily()) == (13, ["serif"])
    assert ax.lines[0].get_linewidth() == pytest.approx(3)


def test_the_user_can_go_on_with_it(results, first, monkeypatch):
    figure = pickle.loads(pickle.dumps(results.figure("convergence", problems=first, size=(4, 3))))
    (ax,) = figure.axes
    ax.set_ylim(1e-20, 1e-14)
    ax.set_ylabel("three\nlong\nlines")
    ax.axhline(1e-16)
    ax.legend(loc="lower left")
    figure.suptitle("A title")
    figure.tight_layout()
    assert ax.get_ylim() == (1e-20, 1e-14)
    assert len(ax.get_yticks()) > 2
    assert all(1e-20 <= tick <= 1e-14 for tick in ax.get_yticks())
    assert len(legends(figure)) == 1
    assert faults(figure, monkeypatch) == []


def test_it_draws_into_the_users_axes(results, first):
    figure = Figure(figsize=(12, 5))
    left, right = figure.subplots(1, 2)
    assert results.figure("convergence", problems=first, ax=left) is figure
    assert results.figure("critical-difference", ax=right) is figure
    assert figure.axes == [left, right]
    assert [line.get_label() for line in left.lines] == ["A", "B", "C"]
    figure.draw_without_rendering()
    assert len(right.child_axes) == 2
    for inset in right.child_axes:
        assert all(right.bbox.padded(1).contains(*corner) for corner in inset.get_tightbbox().corners())


@pytest.mark.parametrize("name", ["boxes", "leader-map"])
def test_the_legend_of_rows_stays_within_the_users_figure(results, first, name, monkeypatch):
    figure = Figure()
    results.figure(name, problems=first, ax=figure.subplots())
    assert keys(figure)
    assert faults(figure, monkeypatch) == []


def test_names_stay_text(monkeypatch):
    results = study("odd names")
    for name in "convergence", "boxes":
        texts = printed_texts(results.figure(name), monkeypatch)
        printed = {text._preprocess_math(text.get_text()) for text in texts}
        assert {(each, False) for each in NAMES} <= printed
    with matplotlib.rc_context({"text.usetex": True}):
        source = current_look().escaped(r"_$%&\^")
    assert source == r"{\_}{\$}{\%}{\&}{\textbackslash}{\textasciicircum}"


@pytest.mark.slow
def test_a_notebook_gets_a_picture_without_pyplot():
    script = (
        "import sys, reportgen; from tests.figures.studies import traces;"
        "results = reportgen.analyze(reportgen.load(traces(), minimize=True));"
        "assert 'matplotlib' not in sys.modules;"
        "picture, _ = results.figure('convergence')._repr_png_();"
        "assert 'matplotlib.pyplot' not in sys.modules; sys.stdout.buffer.write(picture)"
    )
    picture = subprocess.run([sys.executable, "-c", script], cwd=ROOT, capture_output=True, check=True).stdout
    assert imread(io.BytesIO(picture)).shape[:2] == (960, 1280)
