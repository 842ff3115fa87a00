import gzip
import hashlib
import json
import pickle
import sqlite3
from contextlib import closing
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from reportgen.errors import ReportgenError
from reportgen.readers import registry
from reportgen.readers.base import Contents, Outcome, Reader
from reportgen.readers.discovery.options import COLUMN_OPTIONS
from reportgen.readers.registry import READERS
from tests.readers.reading import FIXTURES, copy, names, notes, read, traces
from tests.support import DATA

BBOB = DATA / "coco" / "bbob"


def table(path, *algorithms):
    """A small table, with a column of algorithms only if some are named."""
    path.parent.mkdir(parents=True, exist_ok=True)
    starts = [f"{name}," for name in algorithms] or [""]
    rows = [f"{start}{run},{run * 2}\n" for start in starts for run in (1, 2, 3)]
    path.write_text("algorithm," * bool(algorithms) + "run,cost\n" + "".join(rows))
    return path


def test_a_file_is_described_by_its_own_hash(tmp_path):
    (path := tmp_path / "runs.csv.gz").write_bytes(gzip.compress(table(tmp_path / "plain.csv", "de").read_bytes()))
    (described,) = read(path).inputs
    assert (described.name, described.files) == ("runs.csv.gz", 1)
    assert described.sha256 == hashlib.sha256(path.read_bytes()).hexdigest()


def test_a_folders_hash_covers_the_files_read_and_nothing_else(tmp_path):
    folder = copy("coco-old", tmp_path / "coco-old")
    (folder / "plot.png").write_bytes(b"\x89PNG\r\n\x1a\n\0\0")
    assert read(folder).inputs == read(DATA / "coco-old").inputs
    (data := folder / "data_f1" / "exp_f1_DIM2.tdat").write_text(data.read_text() + "\n")
    assert read(folder).inputs != read(DATA / "coco-old").inputs


@pytest.mark.parametrize("place", ["somebody", "scratch/somebody"])
def test_the_current_folder_does_not_give_away_the_user(tmp_path, monkeypatch, place):
    monkeypatch.setenv("HOME", str(tmp_path / "somebody"))
    monkeypatch.chdir(copy("coco-old", tmp_path / place))
    reading = read(".")
    assert "somebody" not in repr((reading.inputs, reading.notes, reading.logs[0].notes, reading.logs[0].source))


def test_the_order_of_inputs_changes_nothing():
    one, other = read(BBOB / "random", BBOB / "climber"), read(BBOB / "climber", BBOB / "random")
    assert list(traces(one).items()) == list(traces(other).items())
    assert (one.inputs, one.notes) == (other.inputs, other.notes)


def test_a_file_given_twice_is_read_once(tmp_path):
    path = table(tmp_path / "runs.csv", "de")
    for inputs in ([path, path], [tmp_path, path]):
        reading = read(*inputs)
        assert sum(len(log.rows) for log in reading.logs) == 3
        assert "given twice" in notes(reading, "passed_over")[0]
    assert len(read(BBOB, BBOB / "random").logs) == 2


def test_two_inputs_with_one_algorithm_name_are_kept_apart_unless_named_alike(tmp_path):
    old, new = (copy("coco-old", tmp_path / age / "exdata") for age in ("old", "new"))
    reading = read(old, new)
    assert names(reading) == ["new/exdata", "old/exdata"]
    assert "NAME=PATH" in next(note.hint for note in reading.notes if note.kind == "kept_apart")
    assert names(read(f"both={old}", f"both={new}")) == ["both"]


def test_batches_of_different_problems_are_one_algorithm(tmp_path):
    for function in ("f1", "f8"):
        (copy("coco/bbob/random", tmp_path / function) / f"bbobexp_{function}.info").unlink()
    reading = read(tmp_path / "f1", tmp_path / "f8")
    assert traces(reading) == traces(read(BBOB / "random"))
    assert notes(reading, "pooled")


def test_tables_pool_only_where_a_column_states_the_name(tmp_path):
    assert names(read(*(table(tmp_path / side / "runs.csv", "de").parent for side in "ab"))) == ["de"]
    assert len(names(read(*(table(tmp_path / side / "de.csv").parent for side in "cd")))) == 2
    assert len(names(read(*(tmp_path / side / "de.csv" for side in "cd")))) == 2


def test_a_name_never_merges_algorithms(tmp_path):
    assert names(read(f"v2={BBOB}")) == ["v2/climber", "v2/random"]
    assert names(read(f"v2={table(tmp_path / 'both.csv', 'de', 'es')}")) == ["v2/de", "v2/es"]
    assert names(read(f"v2={table(tmp_path / 'one.csv', 'de')}")) == ["v2"]
    for number, name in enumerate(("de", "es")):
        table(tmp_path / "stated" / f"{name}.csv", name)
        table(tmp_path / "unstated" / f"part{number}.csv")
    assert names(read(f"v2={tmp_path / 'stated'}")) == ["v2/de", "v2/es"]
    assert names(read(f"v2={tmp_path / 'unstated'}")) == ["v2"]
    assert names(read(f"v2={tmp_path / 'unstated'}", pattern="{algorithm}.csv")) == ["v2/part0", "v2/part1"]
    assert names(read(tmp_path / "both.csv", pattern="{algorithm}.csv")) == ["both/de", "both/es"]


@pytest.mark.parametrize(("more", "expected"), [({}, ["v2"]), ({"problem": "p"}, ["v2/one", "v2/two"])])
def test_the_sheets_of_a_named_workbook_are_problems_unless_a_column_names_those(tmp_path, more, expected):
    with pd.ExcelWriter(path := tmp_path / "runs.xlsx") as workbook:
        for sheet in ("one", "two"):
            pd.DataFrame({"run": [1, 2], "cost": [5, 3], **more}).to_excel(workbook, sheet_name=sheet, index=False)
    assert names(read(f"v2={path}")) == names(read(f"v2={tmp_path}")) == expected


def test_a_report_inside_the_input_changes_nothing(tmp_path):
    table(tmp_path / "runs.csv", "de")
    before = read(tmp_path)
    table(tmp_path / "out" / "tables" / "runs.csv", "de")
    manifest = {"generator": "reportgen", "files": {"tables/runs.csv": ""}}
    (tmp_path / "out" / "manifest.json").write_text(json.dumps(manifest))
    (tmp_path / "report.toml").write_text("alpha = 0.01\n")
    after = read(tmp_path)
    assert (len(after.logs), after.inputs, after.notes) == (1, before.inputs, before.notes)


def test_a_table_of_optima_in_the_folder_is_not_runs(tmp_path):
    table(tmp_path / "runs.csv", "de")
    assert names(read(tmp_path, optima=table(tmp_path / "optima.csv", "best"))) == ["de"]


@pytest.mark.parametrize("glob", ["old", "old/", "*/old/*", "gold/a/old", "es*", "**/es.csv", "a/old/es.csv"])
def test_exclude(tmp_path, glob):
    table(tmp_path / "gold" / "de.csv", "de")
    table(tmp_path / "gold" / "a" / "old" / "es.csv", "es")
    assert names(read(tmp_path / "gold", exclude=glob)) == ["de"]


def test_a_link_out_of_the_folder_is_listed_and_one_within_it_is_read_once(tmp_path):
    path = table(tmp_path / "in" / "runs.csv", "de")
    path.with_name("latest.csv").symlink_to(path)
    path.with_name("loop").symlink_to(path.parent)
    path.with_name("out.csv").symlink_to(table(tmp_path / "elsewhere.csv", "es"))
    reading = read(path.parent)
    assert [log.source for log in reading.logs] == ["in/runs.csv"]
    assert "in/out.csv" in " ".join(notes(reading, "passed_over"))


def sqlite_bytes():
    with closing(sqlite3.connect(":memory:")) as database:
        database.execute("create table trials (number)")
        return database.serialize()


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (sqlite_bytes(), "Optuna"),
        (pickle.dumps({"a": 1}), "pickle"),
        (pickle.dumps([1.0], 2), "pickle"),
        (gzip.compress(b"RDX3\nX\n\0\0\0\3"), "R data"),
        (b"", "empty"),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_refused_alone_and_passed_over_beside_logs(tmp_path, content, cause):
    name = "events.out.tfevents.1.myhost" if content else "results.csv"  # An empty event file is a run.
    (path := tmp_path / name).write_bytes(content)
    for given in (path, tmp_path):
        with pytest.raises(ReportgenError) as refused:
            read(given)
        assert cause in refused.value.problem
    table(tmp_path / "runs.csv", "de")
    (note,) = notes(read(tmp_path), "passed_over")
    assert cause in note
    assert "myhost" not in note


def test_nothing_to_read(tmp_path):
    for given, cause in {tmp_path: "No runs", tmp_path / "absent": "no such file"}.items():
        with pytest.raises(ReportgenError, match=cause):
            read(given)


@pytest.mark.parametrize("reader", READERS, ids=lambda reader: reader.name)
def test_every_reader_keeps_the_contract(reader, monkeypatch):
    calls = []

    def watched(files, request):
        calls.append(({file.source.name for file in files}, reader.read(files, request)))
        return calls[-1][1]

    monkeypatch.setattr(
        registry, "READERS", [replace(each, read=watched) if each is reader else each for each in READERS]
    )
    folder = DATA / FIXTURES[reader.name]
    read(f"one={folder}", f"two={folder}")
    ((given, contents),) = calls
    assert contents.logs and len(contents.logs) % 2 == 0
    assert {*contents.used, *(each.name for each in contents.passed)} == given
    assert reader.options <= set(COLUMN_OPTIONS)
    for log in contents.logs:
        assert log.source in contents.used
        assert {len(column) for column in log.columns.values()} == {len(log)}
        assert log.roles and all(column.name and column.role for column in log.other_columns)
        assert set(log.columns.get("outcome", [])) <= set(Outcome)
        assert (np.asarray(log.columns.get("effort", [])) >= 0).all()


@pytest.mark.parametrize("reader", READERS, ids=lambda reader: reader.name)
def test_no_reader_ignores_an_option_about_columns(reader):
    typed = {"wide": "runs", "rows": "runs", "efforts": "1,2"}
    for option in sorted(set(COLUMN_OPTIONS) - reader.options):
        with pytest.raises(ReportgenError, match=f"--{option} "):
            read(DATA / FIXTURES[reader.name], **{option: typed.get(option, "nonesuch")})


def test_naming_what_a_format_has_anyway_is_no_mistake():
    assert traces(read(BBOB, effort="evaluations", run="instance")) == traces(read(BBOB))
    assert traces(read(DATA / "monitor", effort="l", problem="env_id")) == traces(read(DATA / "monitor"))


def test_an_exclude_must_match_something(tmp_path):
    table(copy("coco-old", tmp_path) / ".cache" / "runs.csv", "de")
    for glob in (".cache", ".cache/*", "*.tdat"):
        assert names(read(tmp_path, exclude=glob)) == ["simplex"]
    assert names(read(tmp_path / "exp_f1.info", exclude="*.tdat")) == ["simplex"]
    with pytest.raises(ReportgenError, match="'pilot' matches no file"):
        read(tmp_path, exclude=["*.tdat", "pilot"])


@pytest.fixture
def offered(monkeypatch):
    """The sources that a reader of tables is offered."""

    def sources(*inputs, **options):
        given = []
        watcher = Reader(
            name="any", claims=lambda file: True, read=lambda files, _: given.extend(files) or Contents([], {})
        )
        monkeypatch.setattr(registry, "READERS", [watcher])
        with pytest.raises(ReportgenError):
            read(*inputs, **options)
        return [file.source for file in given]

    return sources


def test_a_batch_is_the_part_of_a_path_that_the_user_has_not_accounted_for(tmp_path, offered):
    table(folder := tmp_path / "all" / "monday" / "de" / "1.csv")
    assert offered(tmp_path / "all")[0].batch == "all/monday/de/1.csv"
    assert offered(tmp_path / "all", pattern="{algorithm}/{run}.csv")[0].batch == "all/monday"
    assert offered(folder, pattern="{algorithm}/{run}.csv")[0].batch == "monday"
    assert offered(f"de={tmp_path / 'all'}")[0].batch == ""


def test_an_empty_file_in_a_folder_is_offered_as_a_table(tmp_path, offered):
    (tmp_path / "run3.csv").touch()
    assert [source.path.name for source in offered(tmp_path)] == ["run3.csv"]
