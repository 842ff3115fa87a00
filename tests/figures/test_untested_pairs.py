"""No figure draws on a test that was not made."""

from itertools import combinations
from pathlib import Path

import numpy as np
import pytest

from reportgen.document.sections.overall import rank_figures
from reportgen.figures.layout.ticks import numeric_ticks
from reportgen.figures.plots.over_problems import rank_axis
from tests.studies import analyzed, finals

RELEASE = Path(__file__).parents[2] / "examples" / "release" / "runs.csv.gz"


def test_the_diagram_parts_only_those_pairs_that_a_test_parts():
    values = np.random.default_rng(0).normal([0, 0, 9, 18, 27], size=(20, 5))
    cells = {(f"p{i}", name): [x] for i, row in enumerate(values) for name, x in zip("ABCDE", row, strict=True)}
    results = analyzed(finals(cells), focus="A", resamples=100)
    joined = {tuple(sorted(pair)) for group in results.analysis.overall.groups for pair in combinations(group, 2)}
    assert set(combinations(range(5), 2)) - joined == {(0, 2), (0, 3), (0, 4)}
    diagram = rank_figures(results._report.context)[0].panel
    assert diagram.x.high == 5
    assert not any("Nemenyi" in mark.ink.label for mark in diagram.marks)


@pytest.mark.parametrize("algorithms", [2, 3, 9, 21, 39, 58])
def test_a_rank_axis_names_no_rank_that_nobody_can_have(algorithms):
    ticks = numeric_ticks(rank_axis(algorithms), 200, 7, across=True).values
    assert 1 <= min(ticks) < max(ticks) <= algorithms


def test_the_focus_does_not_lead_merely_by_being_tested_more():
    results = analyzed(RELEASE, minimize=True, focus="DE", resamples=100)
    leaders = set()
    for result in results.analysis.problems:
        names, leader = np.array([*result.samples.algorithms, ""]), result.claims.leader
        [pair] = [i for i, members in enumerate(result.comparisons.pairs) if set(names[members]) == {"DE", "PSO"}]
        a, b = names[result.comparisons.pairs[pair]]
        chance = result.comparisons.pointwise.columns["prob_a_better"][pair]
        assert a not in names[leader[chance < 0.5]]
        assert b not in names[leader[chance > 0.5]]
        leaders |= set(names[leader])
    assert leaders >= {"DE", "PSO"}
