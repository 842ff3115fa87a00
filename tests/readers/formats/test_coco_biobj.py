import json
import re

import numpy as np
import pytest

from reportgen.errors import ReportgenError
from reportgen.readers.base import Outcome
from reportgen.readers.load import load_records
from reportgen.settings import Settings
from tests.readers.reading import copy, edit, names, notes, outcomes, read, traces
from tests.studies import analyzed
from tests.support import DATA, shared

FIXTURE = "trackers/coco-biobj"
ANSWERS = json.loads((DATA / f"{FIXTURE}.json").read_text())
PROBLEM = "biobj f1 2D"


def references():
    text = next((DATA / FIXTURE).rglob("*_hyp.dat")).read_text()
    return dict(re.findall(r"instance = (\d+), reference value = (\S+)", text))


def lower_reference(folder, instance, by):
    """Rewrite one run as a version of COCO with a lower reference would have logged it."""
    for path in folder.rglob("*_hyp.*dat"):
        lines, current = [], None
        for line in path.read_text().splitlines():
            if header := re.match(r"% instance = (\d+), reference value = (\S+)", line):
                current = header[1]
                line = line.replace(header[2], f"{float(header[2]) - by:.15e}") if current == instance else line
            elif current == instance and line[0] != "%":
                effort, value, *rest = line.split("\t")
                line = "\t".join([effort, f"{float(value) - by:.15e}", *rest])
            lines.append(line + "\n")
        path.write_text("".join(lines))


def test_the_value_is_the_reference_less_the_hypervolume():
    records = traces(read(DATA / FIXTURE))
    assert len(records) == 6
    for (algorithm, _, run), trace in records.items():
        gap = float(references()[run]) - ANSWERS[algorithm]["hypervolume"][run]
        assert trace[-1] == (40, pytest.approx(gap, abs=1e-6))


def test_targets_are_reached_when_cocopp_says():
    for (algorithm, _, run), trace in traces(read(DATA / FIXTURE)).items():
        for target, evaluations in ANSWERS[algorithm]["evaluations"].items():
            first = next((effort for effort, value in trace if value <= float(target)), None)
            assert first == evaluations[int(run) - 1]


def test_the_format_describes_its_problems():
    log = read(DATA / FIXTURE).logs[0]
    (problem,) = log.problems
    assert (log.maximize, log.track, log.exact) == (False, "best", True)
    assert (problem.name, problem.dimension, problem.target) == (PROBLEM, 2, 1e-5)
    assert problem.group == "separable and separable"


def test_the_targets_are_those_of_cocopp_above_zero():
    targets = analyzed(DATA / FIXTURE).tables["targets"]["target"].unique()
    np.testing.assert_allclose(sorted(targets), sorted(10 ** np.arange(0, -5.05, -0.1)))


def test_a_run_that_beats_the_reference_is_negative_and_solved(tmp_path):
    lower_reference(copy(f"{FIXTURE}/line", tmp_path), "2", 0.05)
    assert load_records([str(tmp_path)], Settings()).value.min() < -0.03
    targets = analyzed(tmp_path).tables["targets"]
    assert targets.loc[targets["target"].idxmin(), "solved"] == 1


def test_an_older_reference_gives_no_advantage(tmp_path):
    lower_reference(copy(FIXTURE, tmp_path) / "random", "2", 0.3)
    reading = read(tmp_path)
    for key, trace in traces(read(DATA / FIXTURE)).items():
        np.testing.assert_allclose(traces(reading)[key], trace)
    assert len(notes(reading, "reference")) == 1


def test_without_a_known_reference_there_is_no_target(tmp_path):
    edit(copy(FIXTURE, tmp_path), "*dat", references()["3"], "1.000000000000000e+00")
    assert {problem.target for log in read(tmp_path).logs for problem in log.problems} == {None}


def test_an_interrupted_run_keeps_its_instance(tmp_path):
    index = next(copy(f"{FIXTURE}/line", tmp_path).glob("*.info"))
    index.write_text(index.read_text().partition(", 3:")[0])
    assert outcomes(read(tmp_path)) == {("line", PROBLEM, "3"): Outcome.UNFINISHED}


def test_runs_are_never_paired_with_another_instance(tmp_path):
    edit(copy(f"{FIXTURE}/line", tmp_path), "*.info", " 2:40", " 7:40")
    with pytest.raises(ReportgenError, match="instances"):
        read(tmp_path)


@pytest.mark.slow
@pytest.mark.parametrize("glob", ["*.info", "*_hyp.dat", "*_hyp.tdat"])
def test_a_cut_file_loses_no_run_silently(tmp_path, glob):
    path = next(copy(f"{FIXTURE}/line", tmp_path).rglob(glob))
    content, whole = path.read_bytes(), traces(read(tmp_path))
    for length in range(0, len(content), len(content) // 60):
        path.write_bytes(content[:length])
        try:
            reading = read(tmp_path)
        except ReportgenError:
            continue
        assert traces(reading).keys() == whole.keys()
        for key, trace in traces(reading).items():
            assert set(trace) <= set(whole[key])
            assert trace[-1] == whole[key][-1]


def test_logs_of_2016_end_where_their_index_says():
    folder = shared("public/coco-biobj-refuse")
    reading = read(folder)
    assert names(reading) == ["RS"]
    listed = {
        ("RS", f"biobj f{function} {dimension}D", run): (float(total), value)
        for function, dimension, runs in re.findall(
            r"function = +(\d+), dim = +(\d+), (.*)", next(folder.glob("*.info")).read_text()
        )
        for run, total, value in re.findall(r"(\d+):(\d+)\|([^,]+)", runs)
    }
    assert {key: (trace[-1][0], f"{trace[-1][1]:.1e}") for key, trace in traces(reading).items()} == listed
