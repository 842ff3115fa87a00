"""What a build leaves, and which status it gives, when it is stopped from outside or fails unexpectedly."""

import os
import shutil
import signal
import subprocess
import sys
import time
from contextlib import contextmanager, suppress

import numpy as np
import psutil
import pyarrow as pa
import pytest

from tests.commands import contents, run, saved, small_study

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(sys.platform != "linux", reason="uses signals and limits as Linux has them"),
]

STALLING = """
import multiprocessing, sys, tempfile, time
import reportgen.pipeline, reportgen.readers.registry
from reportgen.cli import main

def stall(*args, **options):
    if multiprocessing.parent_process():
        tempfile.mkdtemp()
    print("stalled", flush=True)
    time.sleep(120)

setattr(sys.modules[sys.argv[1]], sys.argv[2], stall)
main(sys.argv[3:])
"""
IN_WORKERS = ("reportgen.analysis.verdicts.procedure", "examine_problem")
WHILE_READING = ("reportgen.readers.registry", "listings")


def words_of_build(folder):
    return ["build", folder / "runs.csv", "-o", folder / "out", "--format", "csv"]


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    folder = tmp_path_factory.mktemp("built")
    saved(small_study(), folder / "runs.csv")
    run(*words_of_build(folder))
    (folder / "temporary").mkdir()
    return folder


@pytest.fixture
def build(built, tmp_path):
    """The words of a build whose folder holds a report already."""
    return words_of_build(shutil.copytree(built, tmp_path, dirs_exist_ok=True))


@contextmanager
def stalled(build, place, tmp_path):
    command = [sys.executable, "-c", STALLING, *place, *build, "--jobs", "2"]
    environment = os.environ | {"TMPDIR": str(tmp_path / "temporary")}
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, env=environment, start_new_session=True, **pipes) as process:
        try:
            assert process.stdout.readline().startswith("stalled")
            yield process
        finally:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)


def is_running(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def all_end(processes):
    deadline = time.monotonic() + 30
    while any(map(is_running, processes)) and time.monotonic() < deadline:
        time.sleep(0.02)
    return not any(map(is_running, processes))


@pytest.mark.parametrize(("place", "send"), [(WHILE_READING, os.kill), (IN_WORKERS, os.kill), (IN_WORKERS, os.killpg)])
def test_sigterm_leaves_everything_as_it_was(build, tmp_path, place, send):
    before = contents(tmp_path)
    with stalled(build, place, tmp_path) as process:
        children = psutil.Process(process.pid).children()
        assert contents(tmp_path / "temporary")
        send(process.pid, signal.SIGTERM)
        assert "Traceback" not in process.communicate(timeout=60)[1]
        assert all_end(children)
    assert process.returncode == 143
    assert contents(tmp_path) == before


def test_a_killed_build_takes_its_workers_and_its_lock_with_it(build, tmp_path):
    before = contents(tmp_path / "out")
    with stalled(build, IN_WORKERS, tmp_path) as process:
        assert "Another build" in run(*build, status=2).stderr
        children = psutil.Process(process.pid).children()
        assert len(children) >= 2
        process.kill()
        assert all_end(children)
    run(*build)
    assert contents(tmp_path / "out") == before


def test_the_callers_sigterm_handler_is_put_back(build):
    before = signal.signal(signal.SIGTERM, signal.default_int_handler)
    run(*build)
    assert signal.signal(signal.SIGTERM, before) is signal.default_int_handler


@pytest.mark.parametrize("jobs", [1, 2])
@pytest.mark.parametrize("allocate", [lambda: np.empty(1 << 57), lambda: pa.allocate_buffer(1 << 60)])
def test_running_out_of_memory_is_status_2(build, tmp_path, monkeypatch, allocate, jobs):
    before = contents(tmp_path)
    monkeypatch.setattr("reportgen.analysis.verdicts.procedure.examine_problem", lambda *args, **options: allocate())
    assert "Out of memory" in run(*build, "--jobs", jobs, status=2).stderr
    assert contents(tmp_path) == before


@pytest.mark.parametrize("megabytes", [80, 200, 300])
def test_a_limit_too_low_for_the_libraries_is_status_2(build, megabytes):
    limited = ["sh", "-c", f'ulimit -v {megabytes * 1000} && exec "$@"', "sh"]
    done = subprocess.run([*limited, sys.executable, "-m", "reportgen", *build], capture_output=True, timeout=60)
    assert done.returncode == 2
    assert b"Out of memory" in done.stderr


@pytest.mark.parametrize("kind", [ZeroDivisionError, EOFError, BaseException])
def test_a_fault_of_ours_is_not_the_gates_status(build, monkeypatch, kind):
    def fail(*args):
        raise kind

    monkeypatch.setattr("reportgen.pipeline.analyze", fail)
    assert kind.__name__ in run(*build, status=70).stderr


def test_a_closed_pipe_is_not_the_gates_status(build):
    reading, writing = os.pipe()
    os.close(reading)
    done = subprocess.run([sys.executable, "-m", "reportgen", *build], stdout=writing, stderr=subprocess.PIPE)
    os.close(writing)
    assert (done.returncode, done.stderr) == (141, b"")
