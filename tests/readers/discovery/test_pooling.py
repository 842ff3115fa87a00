"""Folders whose logs all say `ACO`."""

import shutil

import pytest

from tests.readers.reading import copy, edit, names, notes, read
from tests.support import DATA


def experiment(folder):
    edit(copy("coco/bbob/random", folder), "*.info", "'random'", "'ACO'")
    return folder


def test_two_archives_with_the_same_problems_and_instances_are_kept_apart(tmp_path):
    logs = experiment(tmp_path / "logs" / "exdata")
    for name in ("ACO-0.1", "ACO-1"):
        shutil.make_archive(tmp_path / "all" / name, "zip", logs.parent)
    reading = read(tmp_path / "all")
    assert names(reading) == ["ACO-0.1", "ACO-1"]
    assert notes(reading, "kept_apart")


@pytest.mark.parametrize(
    ("folders", "algorithms"),
    [
        (["ACO-0.1", "ACO-1"], ["ACO-0.1", "ACO-1"]),
        (["ACO-1", "ACO-2"], ["ACO-1", "ACO-2"]),
        (["new", "old"], ["new/ACO", "old/ACO"]),
        (["10", "100"], ["10/ACO", "100/ACO"]),
        (["ACO-a/run1", "ACO-a/run2", "ACO-b/run1"], ["ACO-a", "ACO-b"]),
        (["ACO", "ACO-1", "ACO-2"], ["ACO"]),
        (["out-002", "out-003"], ["ACO"]),
        (["seed_3", "seed_17"], ["ACO"]),
        (["1", "2", "3"], ["ACO"]),
    ],
)
def test_folders_that_repeat_each_other_are_pooled_only_where_a_counter_is_all_that_differs(
    tmp_path, folders, algorithms
):
    for folder in folders:
        experiment(tmp_path / folder)
    assert names(read(tmp_path)) == algorithms
    assert names(read(f"ACO={tmp_path}")) == ["ACO"]


def test_the_parts_of_each_experiment_stay_together(tmp_path):
    for setting in ("ACO-0.1", "ACO-1"):
        for part, other in {"easy": "f8", "hard": "f1"}.items():
            (experiment(tmp_path / setting / part) / f"bbobexp_{other}.info").unlink()
    assert names(read(tmp_path)) == ["ACO-0.1", "ACO-1"]
    assert names(read(tmp_path / "ACO-1")) == ["ACO"]


def test_keeping_inputs_apart_never_merges_the_algorithms_within_them(tmp_path):
    old, new = (shutil.copytree(DATA / "coco" / "bbob", tmp_path / age) for age in ("old", "new"))
    expected = ["new/climber", "new/random", "old/climber", "old/random"]
    assert names(read(old, new)) == names(read(tmp_path)) == expected
