"""Problems that differ in direction, reports that differ in unit, and efforts and integers that differ much."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

import reportgen
from reportgen.analysis.align.scores import round_scores
from reportgen.errors import ReportgenError
from tests.outcomes import loaded, winners
from tests.studies import finals, random_search, simulated
from tests.support import DATA


def mirrored(records, names):
    """The same study, with the problems `names` negated and maximised."""
    flipped = np.repeat(records.runs["problem"].isin(names), records.runs["records"])
    problems = tuple(replace(each, maximize=True) if each.name in names else each for each in records.problems)
    return replace(records, value=np.where(flipped, -records.value, records.value), problems=problems)


def stored(records, folder, formats="md"):
    return reportgen.render(reportgen.analyze(records), folder, format=formats)


@pytest.fixture(scope="module")
def records():
    return loaded(simulated({"A": random_search(300, 8), "B": random_search(300)}, 8, problems=7), resamples=100)


@pytest.mark.slow
def test_mirroring_a_problem_changes_no_conclusion(records, tmp_path):
    other = mirrored(records, ["f2", "f5"])
    plain = reportgen.analyze(records, history=[stored(records, tmp_path / "plain")])
    mixed = reportgen.analyze(other, history=[stored(other, tmp_path / "mixed")], baseline=tmp_path / "mixed")
    assert winners(mixed, "overall") == {"A"}
    for name in "claims", "overall", "ranks", "aggregates", "standings":
        pd.testing.assert_frame_equal(mixed.tables[name], plain.tables[name])
    assert mixed.tables["negative"]["kind"].tolist() == plain.tables["negative"]["kind"].tolist()
    np.testing.assert_allclose(mixed.analysis.trend.values, plain.analysis.trend.values)
    assert mixed.analysis.changes.table.empty


@pytest.mark.slow
def test_the_results_table_names_the_problems_of_the_other_direction(records, tmp_path):
    folder = stored(mirrored(records, ["f2"]), tmp_path, "tex")
    assert "Higher values of cost are better on f2, and lower ones" in next(folder.rglob("results.tex")).read_text()


def test_a_problem_whose_direction_changed_is_refused(records, tmp_path):
    with pytest.raises(ReportgenError, match="f2"):
        reportgen.analyze(mirrored(records, ["f2"]), baseline=stored(records, tmp_path))


def test_an_earlier_report_is_converted_to_this_unit(tmp_path):
    def timed(values, unit):
        records = loaded(finals({"A": values}, "time"))
        return replace(records, design=records.design.with_metric(unit=unit))

    seconds = np.linspace(0.3, 0.4, 10)
    earlier = stored(timed(seconds, "s"), tmp_path)
    analysis = reportgen.analyze(timed(seconds * 1000, "ms"), baseline=earlier, history=[earlier]).analysis
    assert analysis.changes.table.empty
    np.testing.assert_allclose(analysis.trend.values, [[350, 350]])
    assert reportgen.analyze(timed(seconds * 2000, "ms"), baseline=earlier).analysis.changes.regressions == 1
    with pytest.raises(ReportgenError, match="MB"):
        reportgen.analyze(timed(seconds, "MB"), baseline=earlier)


def test_a_winner_with_far_more_effort_is_named_with_it():
    results = reportgen.analyze(loaded(DATA / "faults/runs/unequal-budgets.csv"))
    assert winners(results) == {"A"}
    assert "1,000 times" in results.findings[0]


@pytest.mark.parametrize(("runs", "ratio", "said"), [(1, 30, True), (8, 30, True), (8, 1.3, False), (8, 0.01, False)])
def test_unequal_efforts_are_said_wherever_a_winner_over_problems_is_named(runs, ratio, said):
    rng = np.random.default_rng(0)
    table = finals({(f"f{i}", name): rng.random(runs) + gap for i in range(9) for name, gap in (("A", 0), ("B", 2))})
    results = reportgen.analyze(loaded(table.assign(evaluations=np.where(table["algorithm"] == "A", ratio * 100, 100))))
    assert winners(results, "overall") == {"A"}
    naming = [text for text in results.findings if "A beats" in text]
    assert {"times the effort" in text for text in naming} == {said}


def test_long_integers_do_not_tie():
    results = reportgen.analyze(loaded(DATA / "faults/cells/long-integers.csv"))
    assert winners(results) == {"A"}
    assert results.tables["negative"].empty


def test_rounding_ties_noise_and_keeps_the_order():
    assert round_scores(np.array([300.00000000000006, 5e13 + 0.01, 5e13 + 1])).tolist() == [300, 5e13, 5e13 + 1]
    values = np.sort(np.concatenate([scale + np.arange(-40, 40) / 4 for scale in (1e11, 1e12, 5e13, -5e13)]))
    assert (np.diff(round_scores(values)) >= 0).all()
