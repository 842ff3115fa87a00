import errno
import shutil
from itertools import count
from pathlib import Path

import pytest

from reportgen import ReportgenError
from reportgen.store.folder import reserve_destination, write_report
from tests.commands import contents, edit_manifest

OLD = {"report.html": b"old", "tables/a.csv": b"old", "tex/figures/stale.pdf": b"old"}
NEW = {"report.html": b"new", "tables/a.csv": b"new", "data/fresh": b"new"}


def write(folder, files):
    with reserve_destination(folder):
        write_report(folder, files, {"libraries": {}, "formats": [], "settings": {}})
    return contents(folder)


def at_step(patch, step, act):
    """Call `act` before the `step`th change to the disk, or after it for odd steps. Returns whether it was called."""
    ticks, called = count(), []

    def tick():
        if next(ticks) == step:
            called.append(True)
            act()

    def watched(original):
        def method(*args, **kwargs):
            tick()
            result = original(*args, **kwargs)
            tick()
            return result

        return method

    for name in "write_bytes", "replace", "mkdir", "unlink":
        patch.setattr(Path, name, watched(getattr(Path, name)))
    return called


def test_stale_files_go_and_the_users_stay(tmp_path):
    write(tmp_path / "out", OLD)
    mine = {"notes.txt": b"mine", "tables/mine.csv": b"mine"}
    for name, content in mine.items():
        (tmp_path / "out" / name).write_bytes(content)
    assert write(tmp_path / "out", NEW) == write(tmp_path / "fresh", NEW) | mine


@pytest.mark.parametrize(
    ("earlier", "name"), [({}, "thesis.tex"), ({}, "manifest.json"), (OLD, "data/fresh"), (OLD, "data")]
)
def test_somebodys_files_are_never_replaced(tmp_path, earlier, name):
    if earlier:
        write(tmp_path, earlier)
    (tmp_path / name).parent.mkdir(exist_ok=True)
    (tmp_path / name).write_text('{"mine": 1}')
    before = contents(tmp_path)
    with pytest.raises(ReportgenError, match="-o"):
        write(tmp_path, NEW)
    assert contents(tmp_path) == before


@pytest.mark.parametrize("earlier", [{}, OLD])
@pytest.mark.parametrize("failure", [OSError(errno.ENOSPC, "No space left on device"), KeyboardInterrupt()])
def test_a_failure_at_any_step_leaves_one_whole_report(tmp_path, monkeypatch, earlier, failure):
    def fail():
        raise failure

    new, undone = write(tmp_path / "new", NEW), 0
    for step in count():
        folder = tmp_path / str(step)
        before = write(folder, earlier) if earlier else {}
        with monkeypatch.context() as patch:
            called = at_step(patch, step, fail)
            try:
                write(folder, NEW)
                if not called:
                    break
                assert NEW.items() <= contents(folder).items()  # Only the lock file could not be removed.
            except (ReportgenError, KeyboardInterrupt):
                pass
        if contents(folder) == before:
            undone += 1
            assert folder.exists() == bool(earlier)
        else:  # It struck while tidying up, with the new report in place.
            assert new.items() <= contents(folder).items()
            assert write(folder, NEW) == new
    assert undone >= step - 5 > 20  # Deleting the plan and the lock file comes too late to undo.


@pytest.mark.parametrize("earlier", [{}, OLD])
def test_a_kill_at_any_step_is_undone_by_the_next_build(tmp_path, monkeypatch, earlier):
    new = write(tmp_path / "new", NEW)
    for step in count(1):
        folder, killed = tmp_path / str(step), tmp_path / f"killed-{step}"
        before = write(folder, earlier) if earlier else {}
        with monkeypatch.context() as patch:
            called = at_step(patch, step, lambda source=folder, target=killed: shutil.copytree(source, target))
            write(folder, NEW)
        if not called:
            break
        with reserve_destination(killed):
            pass
        assert contents(killed) in (before, new)
        assert write(killed, NEW) == new
    assert step > 20


@pytest.mark.parametrize(
    ("entries", "said"),
    [
        ({"files": {"../precious": ""}}, "damaged"),
        ({"files": []}, "damaged"),
        ({"libraries": 3}, "damaged"),
        ({"format_version": "one"}, "damaged"),
        ({"format_version": 99}, "Upgrade"),
    ],
)
def test_a_manifest_that_cannot_be_trusted_deletes_nothing(tmp_path, entries, said):
    write(tmp_path / "out", OLD)
    (tmp_path / "precious").write_text("mine")
    edit_manifest(tmp_path / "out", **entries)
    before = contents(tmp_path)
    with pytest.raises(ReportgenError, match=said):
        write(tmp_path / "out", NEW)
    assert contents(tmp_path) == before
