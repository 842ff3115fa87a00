import pytest

import reportgen
from tests.studies import finals


@pytest.mark.parametrize("heading", ["classifier_name", "model_name", "Method Name", "agentName", "algo_name"])
def test_the_name_of_an_algorithm_is_the_algorithm(heading):
    table = finals({"A": [1, 2], "B": [3, 4]}).rename(columns={"algorithm": heading})
    assert reportgen.load(table).algorithms == ("A", "B")


def test_a_model_that_all_methods_share_is_not_the_algorithm():
    table = finals({"A": [1, 2], "B": [3, 4]}).rename(columns={"algorithm": "method"}).assign(model_name="resnet")
    assert reportgen.load(table).algorithms == ("A", "B")
