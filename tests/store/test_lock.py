from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import pytest

import reportgen
from reportgen import ReportgenError
from reportgen.store.folder import reserve_destination
from reportgen.store.lock import LOCK_FILE, folder_lock
from tests.commands import contents, run, saved, small_study


@pytest.fixture
def runs(tmp_path):
    return saved(small_study(), tmp_path / "logs" / "runs.csv")


@pytest.mark.parametrize("spelling", ["out", "link", "logs/../out"])
def test_a_second_build_or_render_is_refused_and_touches_nothing(tmp_path, runs, monkeypatch, spelling):
    monkeypatch.chdir(tmp_path)
    results = reportgen.build(runs, "out", format="csv")
    Path("link").symlink_to("out")
    with reserve_destination(tmp_path / "out"):
        (tmp_path / "out" / ".reportgen-staged").mkdir()
        before = contents(tmp_path)
        assert "Another build" in run("build", runs, "-o", spelling, status=2).stderr
        with pytest.raises(ReportgenError, match="Another build"):
            reportgen.render(results, spelling)
        run("verify", spelling)
        run("build", runs, "-o", tmp_path / "next", "--baseline", spelling, "--format", "csv")
        assert {name: data for name, data in contents(tmp_path).items() if not name.startswith("next")} == before


@pytest.mark.slow
def test_threads_never_hold_the_lock_together(tmp_path):
    def enter_often(_):
        entries = 0
        for _ in range(300):
            with suppress(ReportgenError), folder_lock(tmp_path):
                (tmp_path / "inside").mkdir()  # This raises if another thread is here.
                (tmp_path / "inside").rmdir()
                entries += 1
        return entries

    with ThreadPoolExecutor(4) as threads:
        assert sum(threads.map(enter_often, range(4))) > 0
    assert contents(tmp_path) == {}


def test_a_lock_on_a_file_that_was_deleted_meanwhile_does_not_count(tmp_path, monkeypatch):
    fcntl = pytest.importorskip("fcntl")
    flock = fcntl.flock

    def flock_after_the_holder_left(*arguments):
        (tmp_path / LOCK_FILE).unlink(missing_ok=True)
        flock(*arguments)

    monkeypatch.setattr(fcntl, "flock", flock_after_the_holder_left)
    with pytest.raises(ReportgenError, match="Another build"), folder_lock(tmp_path):
        pass


@pytest.mark.parametrize("output", ["new/deep/out", "empty", "logs", "logs/runs.csv", "logs/runs.csv/out"])
def test_a_failed_build_leaves_nothing(tmp_path, runs, output):
    (tmp_path / "empty").mkdir()
    before = contents(tmp_path)
    run("build", runs, "-o", tmp_path / output, "--focus", "nobody", status=2)
    assert contents(tmp_path) == before


@pytest.mark.slow
def test_the_output_may_lie_in_the_input_or_be_its_own_input_and_baseline(tmp_path, runs):
    inside, outside = runs.parent / "out", tmp_path / "out"
    reportgen.build(runs.parent, outside, format="csv")
    for _ in range(2):
        reportgen.build(runs.parent, inside, format="csv")
        assert contents(inside) == contents(outside)
    reportgen.build(inside, inside, baseline=inside, format="csv")
    run("verify", inside)
    assert not list(tmp_path.rglob(".reportgen*"))
