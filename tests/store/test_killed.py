"""What every command says of a folder whose build was killed, and what the next build makes of it."""

import os
import re
import shutil
import subprocess
import sys

import pytest

import reportgen
from tests.commands import contents, run, saved, small_study

pytestmark = [pytest.mark.slow, pytest.mark.skipif(sys.platform != "linux", reason="forks and kills as Linux does")]

# Each folder is named after the call of `Path` at which its build kills itself. Forks spare each the imports.
KILLED_BUILDS = """
import os, signal, sys
from pathlib import Path
import reportgen.api
from reportgen.cli import main

for folder in map(Path, sys.argv[2:]):
    if not os.fork():
        _, method, pattern = folder.name.split(" ")
        original = getattr(Path, method)

        def kill_at_match(path, *args, **options):
            if any(each.match(pattern) for each in (path, *args) if isinstance(each, Path)):
                os.kill(os.getpid(), signal.SIGKILL)
            return original(path, *args, **options)

        setattr(Path, method, kill_at_match)
        main(["build", sys.argv[1], "-o", str(folder), "--format", "md", "--jobs", "1"])
    assert os.waitstatus_to_exitcode(os.wait()[1]) == -signal.SIGKILL, folder
"""
BEFORE_ANY_RENAME = ["open runs.csv", "open new-3"]
WHILE_RENAMING = ["replace new-1", "replace results.json", "unlink plan.json"]
UNFINISHED = [
    *(f"new {point}" for point in BEFORE_ANY_RENAME + WHILE_RENAMING),
    *(f"old {point}" for point in ["replace old-1", *WHILE_RENAMING]),
]
STILL_WHOLE = [f"old {point}" for point in BEFORE_ANY_RENAME]


@pytest.fixture(scope="module")
def lab(tmp_path_factory):
    lab = tmp_path_factory.mktemp("lab")
    runs = saved(small_study(problems=1, runs=4), lab / "runs.csv")
    run("build", runs, "-o", lab / "whole", "--format", "md")
    run("build", runs, "-o", lab / "earlier", "--format", "md", "--title", "Earlier")
    (lab / "earlier" / "notes.txt").write_text("mine")
    for name in UNFINISHED + STILL_WHOLE:
        if name.startswith("old"):
            shutil.copytree(lab / "earlier", lab / name)
    command = [sys.executable, "-c", KILLED_BUILDS, runs, *(lab / name for name in UNFINISHED + STILL_WHOLE)]
    subprocess.run(command, check=True, env=os.environ | {"OPENBLAS_NUM_THREADS": "1"})
    return lab


def assert_next_build_mends(lab, name):
    run("build", lab / "runs.csv", "-o", lab / name, "--format", "md")
    assert contents(lab / name) == contents(lab / "whole") | ({"notes.txt": b"mine"} if name.startswith("old") else {})


@pytest.mark.parametrize("name", UNFINISHED)
def test_every_use_of_an_unfinished_report_advises_building_again(lab, tmp_path, name):
    killed, before = lab / name, contents(lab / name)
    packed = shutil.make_archive(tmp_path / "report", "zip", lab, name)
    build = ("build", "-o", tmp_path / "out", "--format", "csv")
    for report in killed, packed:
        uses = [(*build, lab / "runs.csv", option, report) for option in ("--baseline", "--history")]
        for words in ("verify", report), ("inspect", report), (*build, report), *uses:
            error = run(*words, status=2).stderr
            assert "build the report again into the same folder" in error
            assert not re.search("delet|remov", error, re.IGNORECASE)
    assert contents(killed) == before
    shutil.copytree(killed, tmp_path / "logs" / "report", ignore=shutil.ignore_patterns("notes.txt"))
    shutil.copy(lab / "runs.csv", tmp_path / "logs")
    assert len(reportgen.load(tmp_path / "logs").runs) == 8
    assert_next_build_mends(lab, name)


@pytest.mark.parametrize("name", STILL_WHOLE)
def test_an_earlier_report_that_was_not_yet_touched_still_serves(lab, tmp_path, name):
    said = run("verify", lab / name).stdout
    assert "not checked: notes.txt.\n" in said
    assert "Building again" in said
    run("build", lab / name, "-o", tmp_path / "out")
    assert_next_build_mends(lab, name)


def test_a_report_that_has_lost_its_manifest_is_not_to_be_deleted(lab, tmp_path):
    copy = shutil.copytree(lab / "earlier", tmp_path / "copy", ignore=shutil.ignore_patterns("manifest.json"))
    for words in ("verify", copy), ("build", lab / "runs.csv", "-o", copy):
        error = run(*words, status=2).stderr
        assert "build the report again" in error
        assert "delete" not in error
