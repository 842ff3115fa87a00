"""Solve times are judged by speed in every count, rank and claim over problems."""

import re
from pathlib import Path

import numpy as np
import pytest

from reportgen.analysis.across_problems.solve_times import solve_time_margins
from reportgen.document.context import Context
from reportgen.document.sections.pairs import wins_part
from reportgen.writers.tex.cells import result_cells
from reportgen.writers.tex.macros import look_ups
from tests.studies import analyzed, simulated, time_to_solve

SOLVED = {"effort": "seconds", "value": "solved"}


@pytest.fixture(scope="module")
def release():
    return analyzed(Path(__file__).parents[2] / "data" / "studies" / "solver-release.csv", resamples=100)


def like_these(makers, runs, problems):
    overall = analyzed(simulated(makers, runs, problems, **SOLVED), resamples=100).analysis.overall
    return [(lead.winner, lead.loser) for lead in overall.leads]


def test_page_one_and_latex_count_who_is_faster(release):
    context = Context(release.analysis, release.analysis.settings)
    counts = [("0", "9", "3"), ("2", "5", "5"), ("5", "2", "5")]
    printed = {row[:2]: row[2:] for row in wins_part(context).tables[0].rows}
    assert printed == {
        ("ours-2.0", "ours-1.9"): ("9", "0", "3"),
        ("rival", "ours-1.9"): ("5", "2", "5"),
        ("ours-2.0", "rival"): ("5", "2", "5"),
    }
    cells = result_cells(context)
    assert re.findall(r"rg@pair{.}{.}{(\d+)}{(\d+)}{(\d+)}", look_ups(context, cells, [])) == counts
    assert release.table().to_frame()["ours-1.9"].str.endswith("−").sum() == 9
    assert release.tables["standings"]["undecided"].tolist() == [12, 12, 12]


def test_every_chance_over_problems_is_that_of_solving_sooner(release):
    overall = release.analysis.overall
    chances = [each.prob_a_better for each in overall.suite]
    assert overall.contests.at_end.prob_a_better == pytest.approx(chances)
    assert overall.aggregates.improvement[0] == pytest.approx(chances)
    assert [(lead.winner, lead.loser, lead.at_end) for lead in overall.leads] == [("ours-2.0", "ours-1.9", True)]
    assert not any("success rate" in text for text in release.findings)


def test_final_ranks_are_those_of_the_median_times(release):
    runs = release.tables["runs"]
    times = runs["effort"].where(runs["solved"].astype(bool), 1e9)
    medians = times.groupby([runs["problem"], runs["algorithm"]], observed=True).median().unstack()
    assert release.analysis.overall.ranking.by_problem.tolist() == medians.rank(axis=1).to_numpy().tolist()


def test_one_run_a_problem_shows_the_faster_solver_although_all_runs_succeed():
    assert like_these({"A": time_to_solve(1, 1000), "B": time_to_solve(5, 1000)}, 1, 40) == [("A", "B")]


def test_with_one_run_a_problem_a_clock_that_rounds_down_wins_nothing():
    assert not like_these({"A": time_to_solve(0.7, 60, np.floor), "B": time_to_solve(0.7, 60)}, 1, 120)


def test_runs_that_are_unsolved_at_the_smaller_timeout_tie():
    makers = {"A": lambda rng: ([10.0], [False]), "B": lambda rng: ([rng.uniform(20, 30)], [True])}
    [result] = analyzed(simulated(makers, 4, **SOLVED)).analysis.problems
    assert solve_time_margins(result.samples, np.array([[0, 1]]), set()).tolist() == [[-0.5, 0]]
