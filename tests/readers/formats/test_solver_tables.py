"""BenchExec's tables and perprof's files."""

import pytest

from reportgen.errors import ReportgenError
from reportgen.readers.base import Outcome
from tests.readers.reading import FORMATS, copy, edit, names, outcomes, read
from tests.support import DATA

PERPROF = "faults/advice/perprof"


def solved(reading):
    """The time of each solved (algorithm, problem)."""
    rows = [row for log in reading.logs for row in log.rows.itertuples()]
    return {(row.algorithm, row.problem): row.effort for row in rows if row.solved}


def benchexec(folder, headings, *rows, tools=("A", "B")):
    """A table with these headings for each tool."""
    lines = [
        ["tool", *(tool for tool in tools for _ in headings)],
        ["run set", *(tool for tool in tools for _ in headings)],
        ["tasks/", *headings * len(tools)],
        *(row.split() for row in rows),
    ]
    (folder / "results.csv").write_text("".join("\t".join(line) + "\n" for line in lines))
    return folder


def test_benchexec_gives_each_run_set_its_times():
    reading = read(FORMATS / "benchexec.csv")
    times = solved(reading)
    assert (names(reading), len(names(reading, "problem"))) == (["alpha 1 (fast)", "beta 2 (full)"], 8)
    assert (len(times), times["alpha 1 (fast)", "t0.yml safe"], times["beta 2 (full)", "t0.yml safe"]) == (
        12,
        2.134,
        5.764,
    )
    assert list(outcomes(reading).values()) == [Outcome.TIMEOUT] * 4
    assert solved(read(FORMATS / "benchexec.csv", effort="walltime"))["beta 2 (full)", "t0.yml safe"] == 5.864


def test_only_the_expected_verdict_is_a_success():
    reading = read(DATA / "benchexec")
    assert solved(reading) == {
        ("Prover 1 (quick)", "a.yml unreach-call"): 1.5,
        ("Prover 1 (deep)", "a.yml unreach-call"): 4.5,
        ("Prover 1 (deep)", "a.yml termination"): 6.5,
        ("Prover 1 (deep)", "b.yml valid-memsafety"): 7.25,
        ("Prover 1 (deep)", "e.yml unreach-call"): 3.5,
    }
    assert sorted(outcomes(reading).values()) == [Outcome.TIMEOUT] + [Outcome.FAILED] * 5


@pytest.mark.parametrize(
    ("headings", "row"),
    [
        (["status", "category", "cputime (s)"], "t.c true wrong 1 false correct 2"),
        (["status", "cputime (s)"], "t_false-unreach-call.c true 1 false(reach) 2"),
    ],
)
def test_a_category_or_the_tasks_name_shows_a_wrong_answer(tmp_path, headings, row):
    assert [algorithm for algorithm, _ in solved(read(benchexec(tmp_path, headings, row)))] == ["B"]


def test_answers_that_contradict_each_other_help_nobody(tmp_path):
    reading = read(benchexec(tmp_path, ["status", "cputime (s)"], "x sat 1 unsat 2", "y sat 1 sat 2"))
    assert outcomes(reading) == {(tool, "x", "1"): Outcome.NO_RESULT for tool in "AB"}
    assert solved(reading) == {("A", "y"): 1, ("B", "y"): 2}


def test_run_sets_of_one_name_stay_apart_and_further_answers_can_be_named(tmp_path):
    benchexec(tmp_path, ["status", "cputime (s)"], "x optimal 1 optimal 2", tools=("A", "A"))
    assert solved(read(tmp_path, ok="optimal")) == {("A", "x"): 1, ("A #2", "x"): 2}


def test_the_table_of_differences_does_not_count_again(tmp_path):
    (copy("benchexec", tmp_path) / "results.diff.csv").write_bytes((tmp_path / "results.table.csv").read_bytes())
    assert [len(log) for log in read(tmp_path).logs] == [11]


def test_perprof_takes_each_files_own_success_flag():
    reading = read(DATA / PERPROF)
    lines = [
        (path.stem, *line.split()) for path in (DATA / PERPROF).iterdir() for line in path.read_text().split("\n")[4:-1]
    ]
    assert solved(reading) == {
        (name, problem): float(time) for name, problem, flag, time, *_ in lines if flag != "fail"
    }
    assert set(outcomes(reading)) == {(name, problem, "1") for name, problem, flag, *_ in lines if flag == "fail"}


def test_perprof_columns_and_time_limit_come_from_the_header(tmp_path):
    header = "---\nalgname: lbfgs\ncol_time: 2\ncol_exit: 3\nmaxtime: 10\n---\n"
    (tmp_path / "a.prof").write_text(header + "P 1.5 c\nQ 11 c\nR 1e20 d\n")
    reading = read(tmp_path)
    assert solved(reading) == {("lbfgs", "P"): 1.5}
    assert outcomes(reading) == {("lbfgs", "Q", "1"): Outcome.TIMEOUT, ("lbfgs", "R", "1"): Outcome.FAILED}
    assert reading.logs[0].rows["effort"].max() == reading.logs[0].problems[0].budget == 10


def test_perprof_asks_for_flags_that_no_header_explains(tmp_path):
    edit(copy(PERPROF, tmp_path), "one.table", "success: converged\n", "")
    with pytest.raises(ReportgenError) as asked:
        read(tmp_path)
    assert solved(read(tmp_path, **asked.value.suggestions[0])) == solved(read(DATA / PERPROF))
