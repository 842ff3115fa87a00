import re

import pytest

import reportgen
from reportgen.document.context import Context
from reportgen.document.sections.checklist import checklist_section
from reportgen.settings import OPTIONS
from tests.commands import contents, small_study
from tests.studies import analyzed, finals, random_search, simulated


def test_presets_arrange_the_same_results_and_keep_the_negative_ones(tmp_path):
    results, sections = analyzed(small_study()), {}
    for preset in OPTIONS["preset"].choices:
        page = (reportgen.render(results, tmp_path / preset, preset=preset, format="html") / "report.html").read_text(
            "utf-8"
        )
        sections[preset] = re.findall(r'<section id="(\w+)"', page)
        assert {"findings", "negative", "tables", "methods"} <= set(sections[preset])
        assert contents(tmp_path / preset / "tables") == contents(tmp_path / "supplement" / "tables")
    assert [names[0] for names in sections.values()] == ["findings", "findings", "changes"]
    assert "checklist" in sections["supplement"]


def checklist(study, **options):
    analysis = analyzed(study, **options).analysis
    return {row[0]: row[1] for row in checklist_section(Context(analysis, analysis.settings)).parts[0].tables[0].rows}


def test_a_complete_study_has_everything_on_the_checklist():
    study = simulated({"ours": random_search(1000, 2), "plain": random_search(1000)}, 10, 6)
    stated = dict.fromkeys(["instances", "stopping", "hardware", "code"], "Stated.")
    assert set(checklist(study, descriptions={"ours": "Ours.", "plain": "The baseline."}, **stated).values()) == {"yes"}


def test_a_poor_study_has_nothing_on_it():
    marks = checklist(simulated({"ours": random_search(50), "RSM": random_search(10)}, 9))
    assert marks.pop("A baseline") == "unknown"
    assert set(marks.values()) == {"no"}


@pytest.mark.parametrize("item", ["Equal budgets", "Two decades of effort"])
def test_final_values_vouch_for_no_effort(item):
    assert checklist(finals({"A": range(10), "B": range(10)}))[item] != "yes"
