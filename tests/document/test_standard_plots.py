"""Where the standard plots appear, under which names, and that they draw the numbers of their tables."""

import re

import numpy as np
import pytest

from reportgen.document.further_figures import further_figures
from reportgen.figures.layout.arrange import layout
from reportgen.figures.panel import Line, Points
from reportgen.writers.lasting_names import lasting_names
from tests.analysis.across_problems.test_standard_plots import (
    analyzed,
    as_solved_or_not,
    in_dimensions,
    scores_file,
    solver_runs,
)
from tests.studies import finals


def printed(results):
    parts = [
        part
        for name in ("overall", "targets")
        if name in results._report.body
        for part in results._report.body[name].parts
    ]
    return {figure.name: figure for part in parts for figure in part.plates}


@pytest.fixture(scope="module")
def study():
    return analyzed(in_dimensions(0), groups={"<b>/x": "f1*", "b x": "f2*"}, target=1e-4)


def variants(results):
    context = results._report.context
    makers = further_figures(context)
    return {name: makers[topic]() for topic, name in lasting_names(makers, context).items()}


def test_variants_have_safe_and_distinct_names(study):
    figures = variants(study)
    assert len(figures) == len(further_figures(study._report.context))
    endings = {"2d", "5d", "b-x", "b-x-2d", "by-group-5d"}
    assert {f"runtime-distribution-{ending}" for ending in endings} | {"scaling-f1"} <= set(figures)
    assert not set(figures) & set(printed(study))
    for name, figure in figures.items():
        assert re.fullmatch("[a-z0-9-]+", name) and "<b>" not in figure.svg


def test_a_figure_that_pools_dimensions_names_them(study):
    for name, figure in (printed(study) | variants(study)).items():
        if name.startswith("runtime-distribution"):
            assert ("2 and 5" in figure.caption) == (not name.endswith(("-2d", "-5d", "dimension")))


def test_every_point_of_the_scaling_is_drawn_and_infinite_ones_lie_above_all_ticks(study):
    panel = variants(study)["scaling-f1"].panel
    times = study.tables["scaling"].query("family == 'f1'")["time"]
    points = [mark for mark in panel.marks if isinstance(mark, Points) and mark.ink.algorithm is not None]
    dots = np.concatenate([mark.y for mark in points if mark.symbol == "dot"])
    assert sorted(dots[~np.isnan(dots)]) == sorted(times[np.isfinite(times)])
    triangles = [mark for mark in points if mark.symbol == "up"]
    assert sum(np.isfinite(mark.x).sum() for mark in triangles) == np.isinf(times).sum() > 0
    assert all(max(*panel.y.ticks, np.nanmax(dots)) < mark.y < panel.y.high for mark in triangles)
    assert panel.x.ticks == (2, 5)


def test_a_cactus_curve_ends_at_the_number_solved():
    results = analyzed(as_solved_or_not(solver_runs(0)))
    ends = [mark.x[-1] for mark in printed(results)["cactus"].panel.marks if isinstance(mark, Line)]
    assert ends == results.tables["cactus"].groupby("algorithm")["solved"].max().tolist()
    assert "score-profile" not in printed(results)


@pytest.mark.parametrize("seconds", [[0.0], [0.0, 1.0], [2.0], [1e-9, 1e9]])
def test_odd_times_can_be_drawn(seconds):
    table = solver_runs(1)
    table["seconds"] = np.where(table["status"] == "ok", np.resize(seconds, len(table)), 2 * max(seconds) + 1)
    figures = printed(analyzed(as_solved_or_not(table)))
    assert layout(figures["cactus"].panel).items and layout(figures["scaling"].panel).items


def test_only_the_users_scores_give_an_optimality_gap(tmp_path):
    table = finals({(problem, name): [1.0 + i, 2.0 + i, 4.0] for problem in "pq" for i, name in enumerate("BA")})
    seen, given = (
        printed(analyzed(table, scores=scores))["optimality-gap"]
        for scores in (None, scores_file(tmp_path, "pq", 9, 0))
    )
    assert "optimality" in given.title.lower() and "optimality" not in seen.title.lower()
    assert given.panel.y.categories == ("B", "A")
