"""`--where` gives the same runs for a table, a log format and a stored report."""

import pandas as pd
import pytest

import reportgen
from reportgen.errors import ReportgenError
from tests.support import DATA

TABLE = pd.DataFrame(
    [
        (name, f, dim, run, run + dim)
        for name in ("DE", "PSO", "RS")
        for f in "fg"
        for dim in (2, 3, 10)
        for run in (1, 2)
    ],
    columns=["solver", "function", "dim", "run", "cost"],
)


def chosen(records):
    return "".join(name[0] for name in records.algorithms), sorted({each.dimension for each in records.problems})


@pytest.fixture(scope="module")
def sources(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sources")
    for name, rows in TABLE.groupby("solver"):
        rows.to_csv(folder / f"{name}.csv", index=False)
    reportgen.build(TABLE, folder / "report", format="csv", jobs=1)
    return {"frame": TABLE, "files": sorted(folder.glob("*.csv")), "report": folder / "report"}


@pytest.mark.parametrize("source", ["frame", "files", "report"])
@pytest.mark.parametrize(
    ("where", "expected"),
    [
        ("algorithm!=RS", ("DP", [2, 3, 10])),
        ("solver != RS,DE", ("P", [2, 3, 10])),
        ("algorithm=DE,RS", ("DR", [2, 3, 10])),
        ("dim>=3", ("DPR", [3, 10])),
        (["dimension>2", "dimension<10", "algorithm=RS"], ("R", [3])),
        ("dimension=10D", ("DPR", [10])),
        ("problem=f 2D", ("DPR", [2])),
        ({"dim": [2, 3], "solver": "DE"}, ("D", [2, 3])),
    ],
)
def test_conditions(sources, source, where, expected):
    assert chosen(reportgen.load(sources[source], where=where)) == expected


def test_a_choice_from_a_stored_report_gives_the_tables_of_that_choice_from_the_logs(sources):
    stored, fresh = (
        reportgen.analyze(reportgen.load(sources[name], where="algorithm!=RS")) for name in ("report", "frame")
    )
    for name, table in fresh.tables.items():
        pd.testing.assert_frame_equal(stored.tables[name], table, check_dtype=False)


@pytest.mark.parametrize("source", ["frame", "report"])
def test_what_is_left_out_now_is_not_missed_from_the_baseline(sources, source):
    records = reportgen.load(sources[source], where="algorithm!=RS", baseline=sources["report"])
    assert reportgen.analyze(records).tables["changes"].empty


def test_a_log_format():
    records = reportgen.load(DATA / "coco/bbob", where=["algorithm!=random", "function=f8", "dim<=2"])
    assert (records.algorithms, [problem.name for problem in records.problems]) == (("climber",), ["f8 2D"])


def test_a_name_may_hold_commas_and_signs():
    table = TABLE.replace({"DE": "DE(F=0.5,CR>0)", "RS": "a,b"})
    assert reportgen.load(table, where="solver=DE(F=0.5,CR>0),PSO").algorithms == ("DE(F=0.5,CR>0)", "PSO")
    assert reportgen.load(table, where="solver=a,b").algorithms == ("a,b",)


def test_a_stored_report_has_no_other_columns(sources):
    with pytest.raises(ReportgenError, match="no column 'cost'"):
        reportgen.load(sources["report"], where="cost<5")
