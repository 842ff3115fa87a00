"""The whole reports of the large sets of real result files, against facts that do not come from our readers."""

import pytest

from tests.public_sets import LARGE, READ, tables_in


@pytest.fixture(scope="module")
def table(tmp_path_factory):
    return tables_in(tmp_path_factory.mktemp("reports"))


@pytest.mark.parametrize("name", LARGE)
def test_counts(table, name):
    runs = table(name)
    assert (runs["algorithm"].nunique(), runs["problem"].nunique(), len(runs)) == READ[name][1:]


def test_aslib_timeouts(table):
    runs = table("aslib-tsp")
    assert runs.loc[runs["solved"] == 0, "effort"].tolist() == [3600] * 11_934


def test_the_layouts_of_scmamp_agree(table):
    wide, long, files = (table(f"scmamp-{layout}", "summary")["median"] for layout in ("wide", "long", "files"))
    assert wide.tolist() == long.tolist() == files.tolist()
