import io
import shutil
import zipfile

import numpy as np
import pytest

import reportgen
from reportgen.errors import ReportgenError
from tests.readers.reading import copy, names, notes, read, traces
from tests.support import DATA, by_strength, shared

CURVES = np.array([[9.5, 7.5, 8.5, 2.5], [8.25, 6.25, 6.75, 3.25], [7.125, 7.5, 4.125, 1.125]])
STEPS = np.array([10, 20, 40, 80])


def saved(path, array=None, **arrays):
    path.parent.mkdir(parents=True, exist_ok=True)
    if arrays:
        np.savez(path, **arrays)
    else:
        np.save(path, array)
    return path


def curves(steps=STEPS, problem=""):
    return {("de", problem, str(run)): list(zip(steps, row, strict=True)) for run, row in enumerate(CURVES, 1)}


def values(reading):
    return sorted((row.algorithm, row.problem, row.value) for log in reading.logs for row in log.rows.itertuples())


def test_the_shared_walks():
    folder = shared("faults/formats/npy")
    with pytest.raises(ReportgenError) as asked:
        reportgen.load(folder)
    answers = {name: value for each in asked.value.questions for name, value in each.suggestions[0].items()}
    assert answers == {"rows": "efforts", "pattern": "{algorithm}_{problem}_{run}.npy"}
    expected = {tuple(path.stem.split("_")): list(enumerate(np.load(path), 1)) for path in folder.iterdir()}
    assert traces(read(folder, **answers)) == expected


@pytest.mark.parametrize(
    ("array", "options"),
    [
        (CURVES, {"wide": "efforts"}),
        (CURVES[..., np.newaxis], {"wide": "efforts", "rows": "runs"}),
        (np.asfortranarray(CURVES).astype(">f4"), {"wide": "efforts"}),
        (CURVES.T.astype(np.float16), {"wide": "runs", "rows": "efforts"}),
    ],
)
def test_a_matrix_of_curves(tmp_path, array, options):
    path = saved(tmp_path / "de.npy", array)
    assert traces(read(path, **options)) == curves([1, 2, 3, 4])
    assert traces(read(path, efforts=STEPS.tolist(), **options)) == curves()


def test_a_file_for_each_run(tmp_path):
    for run, row in enumerate(CURVES, 1):
        saved(tmp_path / "plain" / "de" / f"run{run}.npy", row)
        saved(tmp_path / "pairs" / "de" / f"run{run}.npy", np.column_stack([STEPS, row]))
        saved(tmp_path / "named" / "de" / f"run{run}.npz", steps=STEPS, loss=row, problem="f1")
    assert traces(read(tmp_path / "plain", efforts=STEPS.tolist(), columns="loss")) == curves()
    assert traces(read(tmp_path / "pairs", columns="steps,loss")) == curves()
    assert traces(read(tmp_path / "named")) == curves(problem="f1")
    assert traces(read(shutil.make_archive(tmp_path / "all", "zip", tmp_path / "named"))) == curves(problem="f1")


def test_final_values(tmp_path):
    assert values(read(saved(tmp_path / "de.npy", [3, 1]), rows="runs")) == [("de", "", 1), ("de", "", 3)]
    matrix = read(saved(tmp_path / "de.npy", [[1, 5], [2, 7]]), wide="problems", columns="f1,f2")
    assert values(matrix) == [("de", "f1", 1), ("de", "f1", 2), ("de", "f2", 5), ("de", "f2", 7)]
    uneven = read(saved(tmp_path / "all.npz", de=[1, 2], es=[4]), wide="algorithms", rows="runs")
    assert values(uneven) == [("de", "", 1), ("de", "", 2), ("es", "", 4)]


@pytest.mark.parametrize("array", [CURVES[0], CURVES[:1].T, CURVES])
def test_axes_are_asked_about_and_each_suggestion_settles_them(tmp_path, array):
    path = saved(tmp_path / "de.npy", array)
    with pytest.raises(ReportgenError) as asked:
        read(path)
    assert not asked.value.supported
    first, second = (read(path, **suggestion) for suggestion in asked.value.suggestions)
    assert len(values(first)) == len(values(second)) == array.size
    assert names(first, "run") != names(second, "run")


def test_every_array_beside_a_matrix_is_accounted_for(tmp_path):
    path = saved(tmp_path / "de.npz", steps=STEPS, loss=CURVES, time=CURVES + 1, crashed=[0, 1, 0])
    with pytest.raises(ReportgenError, match="'loss', 'time'"):
        read(path, wide="efforts")
    with pytest.raises(ReportgenError, match="'crashed'"):
        read(path, wide="efforts", value="loss")
    reading = read(path, wide="efforts", value="loss", ignore="crashed")
    assert traces(reading) == curves()
    assert "'time'" in notes(reading, "passed_over")[0]


def test_matrices_as_several_metrics(tmp_path):
    path = saved(tmp_path / "de.npz", steps=STEPS, loss=CURVES, reward=-CURVES)
    loss, reward = reportgen.load(path, wide="efforts", value="loss,reward").metrics
    assert (loss.label, reward.label) == ("loss", "reward")
    with pytest.raises(ReportgenError):
        reportgen.load(saved(tmp_path / "de.npy", CURVES), wide="efforts", value="loss,reward")


def test_a_named_matrix_is_that_quantity_and_no_other(tmp_path):
    path = saved(tmp_path / "de.npz", loss=CURVES)
    assert read(path, wide="efforts").logs[0].value == "loss"
    with pytest.raises(ReportgenError, match="'time'"):
        read(path, wide="efforts", value="time")


def test_a_vector_without_a_name_is_named_by_columns(tmp_path):
    with pytest.raises(ReportgenError) as asked:
        reportgen.load(saved(tmp_path / "de.npy", [1, 2]), rows="runs", value="cost")
    assert asked.value.answer == {"columns": ("cost",)}


def test_fields_with_names_beyond_latin_1(tmp_path):
    with pytest.warns(UserWarning, match="format 3"):
        path = saved(tmp_path / "de.npy", np.rec.fromarrays([[1, 2], [5, 6]], names="run,代价"))
    assert values(read(path, value="代价")) == [("de", "", 5), ("de", "", 6)]


def test_the_seeds_of_a_square_matrix_do_not_label_its_efforts(tmp_path):
    path = saved(tmp_path / "de.npz", seed=[7, 8, 9], loss=CURVES[:, :3])
    with pytest.raises(ReportgenError, match="'seed'"):
        read(path, wide="efforts")


def test_an_empty_file_or_array_is_a_run_without_a_result(tmp_path):
    for run in (1, 2):
        saved(tmp_path / "de" / f"run{run}.npy", CURVES[run])
    saved(tmp_path / "de" / "run3.npy", [])
    (tmp_path / "de" / "run4.npy").touch()
    records = reportgen.load(tmp_path / "de", rows="efforts", columns="loss", track="current")
    assert list(records.runs["status"]) == ["ok", "ok", "no_result", "no_result"]


def test_arrays_beside_tables_count_only_when_selected(tmp_path):
    saved(tmp_path / "de.npz", run=[1, 2], cost=[5, 6])
    (tmp_path / "de.csv").write_text("run,cost\n1,3\n2,4\n")
    assert values(reading := read(tmp_path)) == [("de", "", 3), ("de", "", 4)]
    assert "de.npz" in notes(reading, "passed_over")[0]
    assert values(read(tmp_path, pattern="{algorithm}.npz")) == [("de", "", 5), ("de", "", 6)]


def test_text_under_the_name_of_an_array_is_a_table(tmp_path):
    np.savetxt(path := tmp_path / "de.npy", [3, 1])
    assert values(read(path, columns="cost")) == [("de", "", 1), ("de", "", 3)]


class Trap:
    """Unpickling it would create a file."""

    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return self.path.touch, ()


def test_objects_are_never_unpickled(tmp_path):
    objects = np.array([Trap(tmp_path / "opened")])
    bundle = saved(tmp_path / "de.npz", run=[1], cost=[2], config=objects)
    for path in (saved(tmp_path / "de.npy", objects), bundle):
        with pytest.raises(ReportgenError, match="pickle"):
            read(path)
    assert values(read(bundle, ignore="config")) == [("de", "", 2)]
    assert not (tmp_path / "opened").exists()


@pytest.mark.parametrize(("array", "cause"), [(np.ones((2, 2, 2)), "3 axes"), (np.ones(3, complex), "complex")])
def test_arrays_that_make_no_table(tmp_path, array, cause):
    with pytest.raises(ReportgenError, match=cause):
        read(saved(tmp_path / "de.npy", array), rows="runs")


@pytest.mark.parametrize(("shape", "kind"), [((10**13,), "<f8"), ((2,), "<f8"), ((-3,), "<f8"), ((10**13,), "<U0")])
def test_a_header_that_lies_about_its_size(tmp_path, shape, kind):
    np.lib.format.write_array_header_1_0(
        stream := io.BytesIO(), {"descr": kind, "fortran_order": False, "shape": shape}
    )
    content = stream.getvalue() + bytes(3 * np.dtype(kind).itemsize)
    (tmp_path / "de.npy").write_bytes(content)
    with zipfile.ZipFile(tmp_path / "de.npz", "w") as archive:
        archive.writestr("cost.npy", content)
    for name in ("de.npy", "de.npz"):
        with pytest.raises(ReportgenError, match=name):
            read(tmp_path / name, rows="runs")


def test_an_npz_is_held_to_the_limit_of_archives(tmp_path, monkeypatch):
    monkeypatch.setattr("reportgen.readers.discovery.archives.ALWAYS_ALLOWED_BYTES", 2**20)
    np.savez_compressed(path := tmp_path / "de.npz", cost=np.zeros(2**20))
    with pytest.raises(ReportgenError, match="unpacks to more"):
        read(path, rows="runs")


@pytest.mark.parametrize(
    "name", ["numpy/de.npz", "numpy/es.npz", "numpy/pso.npy", "sb3-evaluations/ppo/seed1/evaluations.npz"]
)
def test_damage_in_a_folder_is_an_error_or_changes_nothing(tmp_path, name):
    """An .npy file has no checksum, so only its header is changed."""
    copy(f"trackers/{name.partition('/')[0]}", tmp_path / name.partition("/")[0])
    path, sound = tmp_path / name, (DATA / "trackers" / name).read_bytes()
    folder = path.parents[name.count("/") - 1]
    expected = traces(read(folder))
    for length in [1, 3, 5, *range(9, len(sound), by_strength(quick=97, full=23))]:
        path.write_bytes(sound[:length])
        with pytest.raises(ReportgenError, match=path.name):
            read(folder)
    for place in range(0, 128 if path.suffix == ".npy" else len(sound), by_strength(quick=29, full=7)):
        path.write_bytes(sound[:place] + bytes([sound[place] ^ 0xFF]) + sound[place + 1 :])
        try:
            assert traces(read(folder)) == expected
        except ReportgenError as error:
            assert path.name in error.file
