import re

import numpy as np
import pytest

import reportgen
from reportgen.document.context import Context
from reportgen.document.sections.negative import negative_section
from reportgen.document.sections.negative.section import MOST_ROWS
from tests.studies import analyzed, changed, descent, finals, normal, simulated


def parts_by_kind(results):
    section = negative_section(Context(results.analysis, results.analysis.settings))
    return {part.anchor.removeprefix("negative-"): part for part in section.parts[1:]}


def records(table):
    return [dict(zip(table.columns, row, strict=True)) for row in table.rows]


@pytest.fixture(scope="module")
def crossing():
    """On each of three problems, `early` leads at first and `late` in the end."""
    early = changed(descent(300, 0.002, 0.05), value=lambda values: values / 2)
    return analyzed(simulated({"early": early, "late": descent(300, 0.02, 0.05)}, 12, 3), focus="early")


def test_each_loss_has_the_numbers_of_its_lead(crossing):
    (table,) = parts_by_kind(crossing)["loss"].tables
    losses = [each for each in crossing.analysis.negatives if each.kind == "loss"]
    assert table.name == "negative-loss"
    assert len(losses) == 3
    for row, loss in zip(records(table), losses, strict=True):
        lead = loss.lead
        assert (row["Problem"], row["Winner"], row["Winner at the end"]) == (loss.problem, "late", "late")
        assert [row[name].value for name in ("From", "To", "Chance")] == [lead.effort_from, lead.effort_to, lead.prob]


def test_a_change_of_lead_has_both_leads_in_order(crossing):
    (table,) = parts_by_kind(crossing)["lead_change"].tables
    assert len(table.rows) == 3
    for row in records(table):
        assert (row["First leader"], row["Next leader"]) == ("early", "late")
        assert row["First lead"].value < row["Next lead"].value


def test_a_row_links_to_its_problem(crossing, tmp_path):
    page = (reportgen.render(crossing, tmp_path / "report", format="html") / "report.html").read_text("utf-8")
    table = page.partition('data-name="negative-loss"')[2].partition("</table>")[0]
    assert re.findall(r'<a href="#problem-(\d)">(f\d)</a>', table) == [("0", "f1"), ("1", "f2"), ("2", "f3")]


def test_lost_runs_are_counted_and_named():
    study = finals({"A": [1, 2, 3, 4, 5, 6], "B": [2, 3, 4, 5, 6, 7]})
    study["status"] = np.where(study.index.isin([7, 9]), "failed", "ok")
    part = parts_by_kind(analyzed(study))["failed"]
    assert records(part.tables[0]) == [{"Algorithm": "B", "Runs": "2 of 6", "Which": "r1 and r3"}]
    assert re.findall(r"\d+", part.lead) == ["2"]


@pytest.mark.parametrize(("algorithms", "problems"), [(2, 70), (12, 2)])
def test_many_cases_are_gathered_and_all_counted(algorithms, problems):
    results = analyzed(
        simulated({f"A{i}": normal() for i in range(algorithms)}, 12, problems).drop(columns="evaluations")
    )
    undecided = len(results.tables["negative"].query("kind == 'undecided'"))
    part = parts_by_kind(results)["undecided"]
    assert len(part.tables[0].rows) <= MOST_ROWS < undecided
    assert sum(row["Cases"].value for row in records(part.tables[0])) == undecided
    assert re.findall(r"\d+", part.lead)[0] == str(undecided)
