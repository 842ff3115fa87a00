import json

import numpy as np
import pandas as pd
import pytest

from reportgen.errors import ReportgenError
from reportgen.readers.base import Outcome
from tests.readers.reading import FORMATS, copy, edit, names, notes, outcomes, read, traces
from tests.support import DATA, shared

IOH = DATA / "ioh"


def best_so_far(records, length):
    """The best value at each evaluation."""
    values = np.full(length, np.inf)
    for effort, value in records:
        values[int(effort) - 1] = min(value, values[int(effort) - 1])
    return np.minimum.accumulate(values)


@pytest.mark.parametrize(("folder", "count"), [("bbob", 12), ("always", 3)])
def test_the_records_give_the_best_value_at_every_evaluation(folder, count):
    seen = {tuple(run[:3]): run[3] for run in json.loads((IOH / "evaluations.json").read_text())}
    found = traces(read(IOH / folder))
    assert len(found) == count
    for (algorithm, problem, run), records in found.items():
        values = seen[algorithm, problem.split()[0], run]
        assert records[-1][0] == len(values)
        np.testing.assert_allclose(best_so_far(records, len(values)), np.minimum.accumulate(values), 1e-9, 1e-6)


def test_direction_and_problem_come_from_the_index():
    (log,) = read(IOH / "onemax").logs
    (problem,) = log.problems
    assert (log.maximize, log.exact, log.track) == (True, True, "best")
    assert (problem.name, problem.function, problem.dimension) == ("f1 OneMax 16D", "f1 OneMax", 16)
    assert problem.target is None


def test_a_block_that_the_index_lacks_is_an_interrupted_run(tmp_path):
    (path,) = copy("ioh/always", tmp_path).rglob("*.dat")
    path.write_text(path.read_text() + "evaluations raw_y\n1 0.0000000001\n")
    reading = read(tmp_path)
    interrupted = ("random", "f1 Sphere 2D", "interrupted")
    assert traces(reading) == traces(read(IOH / "always")) | {interrupted: [(1, 1e-10)]}
    assert outcomes(reading) == {interrupted: Outcome.UNFINISHED}


def test_json_that_the_logger_left_invalid(tmp_path):
    edit(copy("ioh/always", tmp_path), "*.json", '"name": "random"', r'"name": "the "best" \ one"')
    edit(tmp_path, "*.json", '"x": [', '"x": [-inf, -nan, ')
    assert names(read(tmp_path)) == [r'the "best" \ one']


def test_one_name_with_two_settings_is_two_algorithms_but_with_two_seeds_one(tmp_path):
    for folder, info in {"a": "size 10", "b": "size 20", "c": "seed 1", "d": "seed=2"}.items():
        edit(copy("ioh/always", tmp_path / folder), "*.json", "algorithm_info", info)
    assert names(read(tmp_path, exclude="[cd]")) == ["random (size 10)", "random (size 20)"]
    assert names(read(tmp_path, exclude="[ab]")) == ["random"]
    assert names(read(f"all={tmp_path}")) == ["all"]


def test_the_loggers_default_name_gives_way_to_the_folders(tmp_path):
    edit(copy("ioh/bbob", tmp_path), "*.json", '"name": "random"', '"name": "algorithm_name"')
    edit(tmp_path, "*.json", '"name": "climber"', '"name": "algorithm_name"')
    assert traces(read(tmp_path)) == traces(read(IOH / "bbob"))


def test_logs_whose_best_is_in_doubt_are_refused_until_the_user_confirms(tmp_path):
    edit(copy("ioh/violations", tmp_path / "second"), "*.dat", "violation", "F2")
    edit(copy("ioh/outside", tmp_path / "own"), "*.json", '"Weierstrass"', '"Truss"')
    for path, cause in {
        IOH / "violations": "constrained logs",
        IOH / "every-tenth": "at intervals",
        tmp_path / "second": "multi-objective logs",
        tmp_path / "own": "but its index gives",
    }.items():
        with pytest.raises(ReportgenError, match=f"{cause}.*--value raw_y"):
            read(path)
        assert traces(read(path, value="raw_y"))
    snapshots = read(IOH / "every-tenth", value="raw_y")
    assert (len(traces(snapshots)), snapshots.logs[0].exact) == (3, False)


def test_a_bbob_penalty_that_raw_y_lacks_is_noted():
    assert "outside the bounds" in notes(read(IOH / "outside"), "penalty")[0]


def test_the_legacy_layout_uses_raw_values_and_their_trend():
    reading = read(DATA / "ioh-legacy")
    assert reading.logs[0].maximize is True
    assert traces(reading) == {
        ("EA (1+1), plain", "f1 10D", "1"): [(1, 4), (7, 9), (50, 9)],
        ("EA (1+1), plain", "f1 10D", "2"): [(1, 5), (3, 6), (31, 10), (50, 10)],
    }


def test_a_late_legacy_index_gives_the_best_evaluation_and_attributes(tmp_path):
    (copy("ioh-legacy", tmp_path) / "IOHprofiler_f1_i1.info").write_text(
        'suite = "PBO", funcId = 1, funcName = "OneMax", DIM = 10, maximization = "F", algId = "EA", algInfo = ""\n'
        "%\ndata_f1/IOHprofiler_f1_DIM10_i1.dat, 1:5|9;0.5;3, 2:3|10;0.25;4"
    )
    reading = read(tmp_path)
    assert reading.logs[0].maximize is False
    assert {key: records[-1][0] for key, records in traces(reading).items()} == {
        ("EA", "f1 OneMax 10D", "1"): 7,
        ("EA", "f1 OneMax 10D", "2"): 31,
    }


@pytest.mark.slow
def test_the_large_study_equals_its_tidy_table():
    expected = dict(iter(pd.read_csv(shared("bbob/tidy.csv.gz")).groupby(["algorithm", "problem", "run"])))
    found = traces(read(shared("bbob/ioh.tar.xz")))
    assert len(found) == len(expected)
    for (algorithm, problem, run), records in found.items():
        rows = expected[algorithm, f"f{int(problem.split()[0][1:]):02}", int(run)]
        best = best_so_far(records, int(records[-1][0]))
        assert len(best) == rows["evaluations"].max()
        np.testing.assert_allclose(best[rows["evaluations"].to_numpy() - 1], rows["value"], 1e-11)


def without_the_best_so_far(folder):
    for path in folder.rglob("*.dat"):
        path.write_text("".join(line.rpartition(" ")[0] + "\n" for line in path.read_text().splitlines()))
    return folder


def test_checkpoints_are_no_log_of_improvements(tmp_path):
    (log,) = read(FORMATS / "ioh-at").logs
    assert (log.exact, log.rows["value"][1]) == (False, 18.5164299689)
    with pytest.raises(ReportgenError, match="at intervals"):
        read(without_the_best_so_far(copy("faults/formats/ioh-at", tmp_path)))


@pytest.mark.parametrize("prepare", [lambda folder: folder, without_the_best_so_far])
def test_traces_that_contradict_the_index_are_handed_on_with_the_contradiction(tmp_path, prepare):
    reading = read(prepare(copy("faults/direction/ioh-cec2013", tmp_path)))
    assert {(log.maximize, log.exact) for log in reading.logs} == {(True, True)}
    finals = {"good": [], "bad": []}
    for (algorithm, _, _), records in traces(reading).items():
        values = [value for _, value in records]
        assert values == sorted(values, reverse=True)
        finals[algorithm].append(values[-1])
    assert max(finals["good"]) < min(finals["bad"])


def test_a_legacy_index_with_old_mac_line_ends(tmp_path):
    (path,) = copy("ioh-legacy", tmp_path).glob("*.info")
    path.write_text(path.read_text(), newline="\r")
    assert traces(read(tmp_path)) == traces(read(DATA / "ioh-legacy"))
