"""As a library, reportgen leaves its caller's process as it is."""

import ast
import gc
import os
import signal
import sys
import threading
import warnings
from concurrent.futures import ThreadPoolExecutor

import matplotlib
import pytest
from threadpoolctl import threadpool_info

import reportgen
from reportgen import Settings
from reportgen.tasks import Tasks
from tests.commands import contents, small_study
from tests.support import ROOT, by_strength

pytestmark = [pytest.mark.slow, pytest.mark.usefixtures("unlimited_blas")]


def test_two_threads_build_the_same_pdf_as_one(tmp_path):
    def build(name):
        reportgen.build(small_study(problems=by_strength(quick=1, full=2)), tmp_path / name, format="pdf,tex", jobs=1)
        return contents(tmp_path / name)

    alone = build("alone")
    before = dict(os.environ), sys.stdout, list(warnings.filters), gc.isenabled()
    with ThreadPoolExecutor(2) as threads:
        assert list(threads.map(build, ["first", "second"])) == [alone, alone]
    assert (dict(os.environ), sys.stdout, warnings.filters, gc.isenabled()) == before


@pytest.fixture(scope="module")
def imports(tmp_path_factory):
    """A first build imports libraries, which may touch what they like."""
    reportgen.build(small_study(), tmp_path_factory.mktemp("imports"), format="pdf,tex", jobs=1)


@pytest.mark.usefixtures("imports")
@pytest.mark.parametrize("jobs", [1, 2])
def test_a_build_touches_no_switch_of_the_process(tmp_path, monkeypatch, jobs):
    touched = []
    switches = [(os, "putenv"), (os, "unsetenv"), (gc, "disable"), (gc, "set_threshold"), (gc, "freeze")]
    switches += [(signal, "signal"), (matplotlib.RcParams, "__setitem__"), (matplotlib, "rc_context")]
    with monkeypatch.context() as patch:
        for owner, name in switches:
            patch.setattr(owner, name, lambda *args, name=name: touched.append(name))
        reportgen.build(small_study(), tmp_path / "out", format="html,pdf,tex,md", jobs=jobs)
    assert touched == []
    assert signal.SIGINT not in signal.pthread_sigmask(signal.SIG_BLOCK, [])


def test_overlapping_tasks_keep_one_blas_thread_and_put_the_callers_back():
    def blas_threads():
        return {library["num_threads"] for library in threadpool_info()}

    second_started, first_ended = threading.Event(), threading.Event()

    def second(_):
        second_started.set()
        first_ended.wait(30)
        return blas_threads()

    def first(_):
        future = threads.submit(tasks.map, second, [1], "", 0)
        second_started.wait(0.2)  # Time to barge in, which it must not.
        return future

    with ThreadPoolExecutor(1) as threads, Tasks(Settings(jobs=1)) as tasks:
        before = blas_threads()
        (future,) = tasks.map(first, [1], "", 0)
        first_ended.set()
        assert future.result() == [{1}]
        assert blas_threads() == before


def test_results_can_be_drawn_after_the_workers_have_gone(tmp_path):
    results = reportgen.build(small_study(), tmp_path, format="csv", jobs=2)
    assert [page.heading for page in results._report.pages] == ["f1", "f2"]


def test_only_documented_names_of_weasyprint_are_imported():
    documented = {"weasyprint", "weasyprint.HTML", "weasyprint.Attachment", "weasyprint.text.fonts.FontConfiguration"}
    documented |= {"weasyprint.urls.URLFetcher", "weasyprint.urls.URLFetcherResponse"}
    imported = set()
    for path in (ROOT / "reportgen").rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.ImportFrom):
                imported |= {f"{node.module}.{alias.name}" for alias in node.names}
            elif isinstance(node, ast.Import):
                imported |= {alias.name for alias in node.names}
    assert {name for name in imported if name.startswith("weasyprint")} == documented
