import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

import reportgen
from reportgen import ReportgenError
from tests.commands import contents
from tests.studies import claimed

COLUMNS = {
    "algorithm": ["de"] * 6 + ["es"] * 6,
    "seed": [2**60 + number for number in range(11)] + [None],
    "cost": [1.5, 2.5, float("nan"), 1.25, 2.25, 0.5, 7.5, 8.5, float("inf"), 9.5, 6.5, None],
    "valid": [True] * 12,
}
GENERATOR = np.random.default_rng(1)
SCORES = {"low": GENERATOR.random((7, 2, 3)), "high": GENERATOR.random((8, 2, 3)) + 2}


class Stream:
    """A frame of a library that reportgen has never heard of, which can be read only once."""

    def __init__(self, table):
        self.reader = table.to_reader(max_chunksize=5)

    def __arrow_c_stream__(self, requested_schema=None):
        return self.reader.__arrow_c_stream__(requested_schema)


@pytest.mark.slow
def test_every_library_gives_the_same_report(tmp_path):
    polars = pl.DataFrame(COLUMNS)
    frames = [
        pd.DataFrame(COLUMNS | {"seed": pd.array(COLUMNS["seed"], "Int64")}),
        polars,
        polars.cast({"algorithm": pl.Categorical}),
        polars.cast({"algorithm": pl.Enum(["unused", "es", "de"])}),
        pa.table(COLUMNS),
        Stream(pa.table(COLUMNS)),
        {name: part.drop("algorithm") for (name,), part in polars.group_by("algorithm", maintain_order=True)},
    ]
    for number, frame in enumerate(frames):
        results = reportgen.build(frame, tmp_path / str(number), format="md")
        assert results.tables["runs"]["status"].value_counts().to_dict() == {"ok": 9, "no_result": 2, "failed": 1}
        assert contents(tmp_path / str(number)) == contents(tmp_path / "0")


def test_frames_by_algorithm_keep_their_named_index():
    frame = pd.DataFrame({"cost": [1.0, 2.0]}, pd.Index(["f1", "f2"], name="problem"))
    assert set(reportgen.load({"de": frame, "es": frame + 1}).runs["problem"]) == {"f1", "f2"}


def test_runs_by_tasks_by_frames():
    tasks, frames = ["Qbert", "Pong"], np.array([10, 50, 200])
    rows = [
        (name, tasks[task], run + 1, frames[frame], value)
        for name, array in SCORES.items()
        for (run, task, frame), value in np.ndenumerate(array)
    ]
    table = pd.DataFrame(rows, columns=["algorithm", "problem", "run", "frames", "return"])
    records = reportgen.load(SCORES, columns=tasks, efforts=frames, value="return")
    pd.testing.assert_frame_equal(records.to_frame(), reportgen.load(table).to_frame())
    assert claimed(reportgen.analyze(records)) == {("high", "low")}


@pytest.mark.parametrize(
    ("part", "options", "problems", "records"),
    [
        (np.s_[:, 0, 0], {}, 1, 15),
        (np.s_[:, :, 0], {}, 2, 30),
        (np.s_[:, 0], {"wide": "efforts"}, 1, 45),
        (..., {}, 2, 90),
    ],
)
def test_each_shape(part, options, problems, records):
    loaded = reportgen.load({name: array[part] for name, array in SCORES.items()}, value="return", **options)
    assert (len(loaded.problems), len(loaded.runs), len(loaded.to_frame())) == (problems, 15 * problems, records)


def test_the_direction_of_arrays_is_asked_for():
    finals = {name: array[..., -1] for name, array in SCORES.items()}
    with pytest.raises(ReportgenError, match="maximize"):
        reportgen.load(finals)
    assert claimed(reportgen.analyze(reportgen.load(finals, minimize=True))) == {("low", "high")}


def test_a_masked_score_is_missing():
    records = reportgen.load({"de": np.ma.masked_equal([1, -7, 3], -7)}, maximize=True)
    assert list(records.runs["status"]) == ["ok", "no_result", "ok"]


@pytest.mark.parametrize(
    ("inputs", "options", "said"),
    [
        (pl.LazyFrame(COLUMNS), {}, r"collect\(\)"),
        ({"de": pl.LazyFrame(COLUMNS)}, {}, r"collect\(\)"),
        (pl.Series([1.0]), {}, "Give a path"),
        (pl.DataFrame(COLUMNS).clear(), {}, "no rows"),
        ({"de": pl.DataFrame(COLUMNS), "es": np.ones(3)}, {}, "Give a path"),
        ({"de": np.ones((3, 2)), "es": np.ones((2, 3))}, {}, r"\(3, 2\).*\(2, 3\)"),
        ({"de": [[1, 2], [3]]}, {}, "no array"),
        ({"de": ["a.csv"]}, {}, "Give numbers"),
        ({"de": np.ones((2, 2, 2, 2))}, {}, "Give numbers"),
        (SCORES, {"columns": ["Pong", "Pong"]}, "2 tasks"),
        (SCORES, {"efforts": [1, 2]}, "3 frames"),
        (SCORES, {"efforts": [1, 1, 2]}, "3 frames"),
        (SCORES, {"rows": "problems"}, "first axis"),
    ],
)
def test_what_cannot_be_read(inputs, options, said):
    with pytest.raises(ReportgenError, match=said):
        reportgen.load(inputs, **options)
