import errno
import multiprocessing
import os
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path
from unittest.mock import Mock

import pytest
from threadpoolctl import threadpool_info

import reportgen
from reportgen import ReportgenError, Settings, pipeline
from reportgen.analysis.per_problem.problem import examine_problem
from reportgen.tasks import Tasks
from reportgen.writers.typesetting import typeset
from tests.studies import random_search, simulated
from tests.support import by_strength

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("unlimited_blas")]


def files(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    folder = tmp_path_factory.mktemp("study")
    makers = {name: random_search(500, speed) for name, speed in zip("ABC", (1, 2, 5), strict=True)}
    simulated(makers, runs=12, problems=by_strength(quick=4, full=24)).to_csv(folder / "runs.csv", index=False)
    reportgen.build(folder / "runs.csv", folder / "inline", format="html,pdf", jobs=1)
    return folder


def test_processes_give_the_same_bytes(study):
    reportgen.build(study / "runs.csv", study / "pool", format="html,pdf", jobs=2)
    assert files(study / "pool") == files(study / "inline")


def test_small_work_stays_inline_and_large_work_is_shared():
    with Tasks(Settings()) as tasks:
        tasks.processes = 2
        assert tasks.map(lambda _: os.getpid(), [1, 2], "", 0.1) == [os.getpid()] * 2
        assert len(set(tasks.map(lambda _: os.getpid(), [1, 2], "", 100))) == 2


@pytest.mark.parametrize("count", [0, 1, 2, 7, 200])
def test_shared_work_comes_back_in_order(count):
    with Tasks(Settings(jobs=3)) as tasks:
        assert tasks.map(lambda item: [item], range(count), "", 0) == [[item] for item in range(count)]


def test_a_containers_quota_limits_the_processes(monkeypatch):
    monkeypatch.setattr("loky.backend.context._cpu_count_cgroup", lambda cores: 1)
    with Tasks(Settings()) as tasks:
        assert tasks.map(lambda _: os.getpid(), [1, 2], "", 100) == [os.getpid()] * 2


@pytest.mark.skipif(sys.platform == "win32", reason="limits the size of files")
def test_results_come_back_from_a_full_disk():
    import resource

    parent = os.getpid()

    def large_result(item):
        if os.getpid() != parent:
            resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))
            assert not any(Path(os.environ["TMPDIR"]).iterdir())
        return os.getpid(), [item] * 5000

    with Tasks(Settings(jobs=2)) as tasks:
        processes, results = zip(*tasks.map(large_result, range(12), "", 0), strict=True)
    assert len(set(processes)) == 2
    assert list(results) == [[item] * 5000 for item in range(12)]


@pytest.mark.parametrize("obstacle", ["no temporary folder", "a daemon"])
def test_work_stays_here_where_no_worker_can_start(obstacle, monkeypatch, tmp_path):
    if obstacle == "a daemon":
        monkeypatch.setattr(multiprocessing.current_process(), "daemon", True)
    else:
        monkeypatch.setattr("tempfile.tempdir", str(tmp_path / "missing"))
    with Tasks(Settings(jobs=2)) as tasks:
        assert tasks.map(lambda _: os.getpid(), [1, 2], "", 100) == [os.getpid()] * 2
        assert tasks.start(os.getpid, 100)() == os.getpid()


@pytest.mark.parametrize("jobs", [1, 2])
def test_work_runs_on_one_blas_thread(jobs):
    def threads(_):
        import numpy  # noqa: F401

        return {library["num_threads"] for library in threadpool_info()}

    with Tasks(Settings(jobs=jobs)) as tasks:
        assert tasks.map(threads, [1, 2], "", 0) == [{1}, {1}]


def test_a_script_needs_no_main_guard(study, tmp_path):
    script = tmp_path / "script.py"
    script.write_text("import sys, reportgen\nprint('once')\nreportgen.build(*sys.argv[1:], format='csv', jobs=2)\n")
    done = subprocess.run(
        [sys.executable, script, study / "runs.csv", tmp_path / "out"], capture_output=True, text=True
    )
    assert (done.returncode, done.stdout, done.stderr) == (0, "once\n", "")


@pytest.mark.parametrize("jobs", ["1", "2"])
def test_a_build_leaves_no_temporary_files(jobs, tmp_path):
    (tmp_path / "runs.csv").write_text("algorithm,run,cost\nA,1,1\nA,2,2\nB,1,3\nB,2,4\n")
    (scratch := tmp_path / "scratch").mkdir()
    command = [sys.executable, "-m", "reportgen", "build", tmp_path / "runs.csv", "-o", tmp_path / "out"]
    subprocess.run([*command, "--format", "pdf", "--jobs", jobs], env=os.environ | {"TMPDIR": str(scratch)}, check=True)
    assert list(scratch.iterdir()) == []


def test_a_pdf_names_the_temporary_folder_if_that_is_full(monkeypatch):
    monkeypatch.setattr(Path, "write_bytes", Mock(side_effect=OSError(errno.ENOSPC, "No space left on device")))
    with pytest.raises(ReportgenError, match="TMPDIR"):
        typeset('<style>@font-face { font-family: A; src: url("font:Inter-Regular"); }</style>', {})


def test_a_dead_worker_leaves_the_earlier_report_whole(study, monkeypatch):
    before = files(study / "inline")
    parent = os.getpid()

    def die_in_a_worker(*args, **options):
        return examine_problem(*args, **options) if os.getpid() == parent else os._exit(9)

    monkeypatch.setattr("reportgen.analysis.verdicts.procedure.examine_problem", die_in_a_worker)
    with pytest.raises(ReportgenError, match="worker process died"):
        reportgen.build(study / "runs.csv", study / "inline", format="html", jobs=2)
    assert files(study / "inline") == before


def test_an_error_in_a_worker_keeps_its_message():
    parent = os.getpid()

    def fail(_):
        if os.getpid() != parent:
            raise ReportgenError("Bad.", "Mend it.", "runs.csv", 3)

    with Tasks(Settings(jobs=2)) as tasks, pytest.raises(ReportgenError, match=r"runs.csv, line 3: Bad. Mend it."):
        tasks.map(fail, [1, 2], "", 0)


@pytest.mark.skipif(sys.platform != "linux", reason="finds the workers in /proc")
def test_ctrl_c_among_workers_is_quiet_and_changes_nothing(study):
    before = files(study / "inline")
    command = [sys.executable, "-m", "reportgen", "build", study / "runs.csv", "-o", study / "inline", "--jobs", "2"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, start_new_session=True) as process:
        children = Path(f"/proc/{process.pid}/task/{process.pid}/children")
        while process.poll() is None and len(children.read_text().split()) < 3:
            time.sleep(0.01)
        time.sleep(0.2)
        os.killpg(process.pid, signal.SIGINT)
        errors = process.communicate()[1]
    assert process.returncode == 130
    assert "Traceback" not in errors
    assert files(study / "inline") == before


@pytest.mark.filterwarnings("ignore")
def test_a_cluster_that_loses_a_worker_gives_the_same_bytes(study):
    from distributed import Client, LocalCluster

    options = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1, "silence_logs": 60}
    with LocalCluster(n_workers=2, **options) as cluster, Client(cluster) as client:
        victim, pid = next(iter(client.run(os.getpid).items()))
        killed = threading.Event()

        def kill_once_busy():
            for _ in range(6000):
                if cluster.scheduler.workers[victim].processing:
                    os.kill(pid, signal.SIGKILL)
                    return killed.set()
                time.sleep(0.005)

        killer = threading.Thread(target=kill_once_busy)
        killer.start()
        reportgen.build(study / "runs.csv", study / "cluster", format="html,pdf", scheduler=cluster.scheduler_address)
        killer.join()
    assert killed.is_set()
    assert files(study / "cluster") == files(study / "inline")


def test_a_malformed_scheduler_address_is_refused(study):
    with pytest.raises(ReportgenError, match="No Dask scheduler"):
        reportgen.build(study / "runs.csv", study / "nowhere", format="csv", scheduler="nonsense://127.0.0.1")
    assert not (study / "nowhere").exists()


def test_workers_start_ahead_only_for_large_logs(tmp_path, monkeypatch):
    (tmp_path / "deep").mkdir()
    (tmp_path / "deep" / "runs.csv").write_bytes(b"0" * 10_000)
    monkeypatch.setattr("reportgen.pipeline._LARGE_LOGS", 20_000)
    for inputs, is_large in ([tmp_path], False), ([tmp_path / "absent"], False), ([tmp_path, f"A={tmp_path}"], True):
        with Tasks(Settings(jobs=2)) as tasks:
            pipeline.prepare_workers(list(map(str, inputs)), tasks)
            assert (tasks._executor is not None) == is_large
            if is_large:
                assert tasks.start(lambda: "reportgen.document.report" in sys.modules, 0)()
