import gzip
import json

import numpy as np
import pytest

from reportgen.errors import ReportgenError
from reportgen.readers.base import Outcome
from tests.readers.reading import FORMATS, copy, edit, names, notes, outcomes, read, traces
from tests.support import DATA, shared

BBOB = DATA / "coco" / "bbob"


def test_every_record_is_the_best_value_that_the_search_had_seen():
    seen = {tuple(run[:3]): run[3] for run in json.loads((DATA / "coco" / "evaluations.json").read_text())}
    found = traces(read(BBOB))
    assert found.keys() == seen.keys()
    for key, records in found.items():
        efforts, values = np.array(records).T
        assert (efforts[0], efforts[-1]) == (1, len(seen[key]))
        np.testing.assert_allclose(values, np.minimum.accumulate(seen[key])[efforts.astype(int) - 1], 1e-8, 1e-6)


def test_the_format_describes_its_problems():
    log = read(BBOB).logs[0]
    assert (log.maximize, log.track, log.exact, log.effort) == (False, "best", True, "evaluations")
    problem = next(problem for problem in log.problems if problem.name == "f8 3D")
    assert (problem.function, problem.dimension, problem.target) == ("f8", 3, 1e-8)
    assert problem.group == "low or moderate conditioning"
    assert read(DATA / "coco" / "noisy").logs[0].problems[0].group == "moderate noise"


def test_the_old_layout_with_a_repeated_instance_and_an_interrupted_run():
    reading = read(DATA / "coco-old")
    runs = traces(reading)
    assert runs.pop(("simplex", "f1 2D", "2"))[0][0] == 1
    assert runs == {
        ("simplex", "f1 2D", "1"): [(1, 8), (9, 0.5), (10, 0.5), (30, 0.4)],
        ("simplex", "f1 2D", "1.2"): [(1, 3), (10, 2), (12, 1e-9)],
    }
    assert outcomes(reading) == {("simplex", "f1 2D", "2"): Outcome.UNFINISHED}


@pytest.mark.parametrize(("entry", "outcome"), [("7", Outcome.UNFINISHED), ("7:0|0", Outcome.NO_RESULT)])
def test_a_run_without_records_is_one_row(tmp_path, entry, outcome):
    edit(copy("coco-old", tmp_path), "*.info", ", 2\n", f", 2, {entry}\n")
    reading = read(tmp_path)
    np.testing.assert_array_equal(traces(reading)["simplex", "f1 2D", "7"], [(0, np.nan)])
    assert outcomes(reading)["simplex", "f1 2D", "7"] == outcome


def test_a_run_has_no_value_until_it_is_within_the_bounds():
    runs = traces(read(FORMATS / "coco-boxed"))
    assert runs["outside", "boxed f1 5D", "1"][:2] == [(1, np.inf), (2, pytest.approx(84.43872228))]
    assert {value for _, value in runs["outside", "boxed f1 5D", "101"]} == {np.inf}


def test_a_tar_without_the_ustar_mark():
    assert traces(read(FORMATS / "coco-v7-tar.tgz")) == traces(read(BBOB))


def test_without_tdat_a_run_still_ends_where_the_index_says():
    reading = read(DATA / "coco-old", exclude="*.tdat")
    assert traces(reading)["simplex", "f1 2D", "1"] == [(1, 8), (9, 0.5), (30, 0.5)]
    assert notes(reading, "missing_data")


def test_a_glued_header_and_compressed_data_change_nothing(tmp_path):
    edit(copy("coco/bbob", tmp_path), "*.info", "\nsuite", "suite")
    for path in list(tmp_path.rglob("*dat")):
        path.with_name(path.name + ".gz").write_bytes(gzip.compress(path.read_bytes()))
        path.unlink()
    assert traces(read(tmp_path)) == traces(read(BBOB))


def test_index_files_can_be_given_one_by_one():
    assert traces(read(*BBOB.glob("*/*.info"))) == traces(read(BBOB))
    assert traces(read(*BBOB.glob("random/*"))) == traces(read(BBOB / "random"))


def test_problems_can_be_left_out_by_file():
    assert names(read(BBOB, exclude="*DIM3*"), "problem") == ["f1 2D", "f8 2D"]


def test_an_unknown_optimum_gives_no_target(tmp_path):
    edit(copy("coco-old", tmp_path), "*dat", "Fopt", "Fref")
    assert read(tmp_path).logs[0].problems[0].target is None


@pytest.mark.parametrize("lost", [3, 20, 50, 80])
def test_a_cut_last_line_costs_one_record(tmp_path, lost):
    path = copy("coco/bbob/random", tmp_path) / "data_f1" / "bbobexp_f1_DIM3.tdat"
    path.write_text(path.read_text()[:-lost])
    reading = read(tmp_path)
    assert len(notes(reading, "truncated")) == 1
    assert sum(len(log.rows) for log in reading.logs) == len(read(BBOB / "random").logs[0].rows) - 1


def test_damage_within_a_file_names_its_line(tmp_path):
    edit(copy("coco-old", tmp_path), "*.tdat", "30  +7", "3O  +7")
    with pytest.raises(ReportgenError, match=r"exp_f1_DIM2.tdat, line 4: "):
        read(tmp_path)


def test_runs_that_the_data_lacks_are_an_error(tmp_path):
    edit(copy("coco-old", tmp_path), "*.info", ", 2\n", ", 2:9|1, 3:9|1\n")
    with pytest.raises(ReportgenError, match="holds 3 runs, but its index lists 4"):
        read(tmp_path)


def test_an_index_cannot_name_a_file_outside_the_input(tmp_path):
    copy("coco-old", tmp_path)
    edit(copy("coco-old", tmp_path / "inner"), "*.info", "data_f1", "../data_f1")
    for given in (tmp_path / "inner", tmp_path / "inner" / "exp_f1.info"):
        with pytest.raises(ReportgenError, match="is missing"):
            read(given)


def test_refusals_name_the_variant(tmp_path):
    edit(copy("coco/constrained", tmp_path / "unmarked"), "*.info", "bbob-constrained", "mine")
    edit(copy("coco-old", tmp_path / "best"), "*dat", "x2...", "x2...\n% algorithm type = best")
    for path, cause in {
        DATA / "coco" / "constrained": "constrained COCO",
        tmp_path / "unmarked": "constrained COCO",
        tmp_path / "best": "artificial best",
        BBOB / "random" / "data_f1": "experiment's folder",
    }.items():
        with pytest.raises(ReportgenError, match=cause):
            read(path)


@pytest.mark.slow
def test_the_large_study():
    reading = read(shared("bbob/coco.tar.xz"))
    assert sum(len(log.rows.drop_duplicates(["algorithm", "problem", "run"])) for log in reading.logs) == 4320


def test_an_index_finds_its_data_whatever_the_case(tmp_path):
    for path in list(copy("coco-old", tmp_path).rglob("*dat")):
        path.rename(path.with_name(path.name.upper()))
    assert traces(read(tmp_path)) == traces(read(DATA / "coco-old"))


def test_tdat_files_alone_are_snapshots(tmp_path):
    (copy("coco-old", tmp_path) / "data_f1" / "exp_f1_DIM2.dat").unlink()
    assert not read(tmp_path).logs[0].exact
