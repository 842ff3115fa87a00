import pytest

import reportgen
from tests.studies import finals


@pytest.mark.parametrize("typo", ["fant", "FANT.", "ＦＡＮＴ"])
def test_a_stray_spelling_of_an_algorithm_is_refused_with_a_remedy_that_works(typo):
    table = finals({"FANT": range(9), typo: [9], "MMAS": range(10)})
    with pytest.raises(reportgen.ReportgenError, match=f"'{typo}' and 'FANT' differ only in spelling"):
        reportgen.load(table)
    assert f"{typo} (2)" in reportgen.load(table, names={typo: f"{typo} (2)"}).algorithms


def test_a_problem_that_each_algorithm_spells_its_own_way_is_refused():
    with pytest.raises(reportgen.ReportgenError, match="problems 'F1' and 'f1'"):
        reportgen.load(finals({("f1", "A"): range(5), ("F1", "B"): range(5)}))


def test_two_full_algorithms_may_differ_in_case_alone():
    assert reportgen.load(finals({"de": range(5), "DE": range(5, 10)})).algorithms == ("DE", "de")
