"""A report in a zip or tar, in `verify` and as input, baseline and history."""

import shutil
import tarfile
import tempfile
import zipfile

import pytest

import reportgen
from reportgen.readers.discovery import archives
from tests.commands import contents, forge, run, saved, small_study, stored, table


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    folder = tmp_path_factory.mktemp("report")
    reportgen.build(small_study(problems=1), folder, format="md")
    return folder


@pytest.fixture(autouse=True)
def temporary(tmp_path, monkeypatch):
    folder = tmp_path / "temporary"
    folder.mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    yield
    assert not list(folder.iterdir())


def files_of(folder, under=""):
    return {under + name: content for name, content in contents(folder).items() if content is not None}


def pack(path, files):
    if path.suffix == ".zip":
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
            for name, content in files.items():
                archive.writestr(name, content)
        return path
    with tarfile.open(path, "w" if path.suffix == ".tar" else f"w:{path.suffix[1:]}") as archive:
        for name, content in files.items():
            (path.parent / "member").write_bytes(content)
            archive.add(path.parent / "member", name)
    return path


@pytest.mark.parametrize(
    ("name", "under"), [("r.zip", ""), ("r.zip", "out/v2/report/"), ("r.tar", "./"), ("r.tar.gz", "report/")]
)
def test_a_packed_report_serves_as_its_folder_does(report, tmp_path, name, under):
    litter = dict.fromkeys([f"__MACOSX/{under}._manifest.json", f"{under}tables/._runs.csv", ".DS_Store"], b"\0\5")
    archive = pack(tmp_path / name, files_of(report, under) | {f"{under}tables/mine.csv": b"a,b\n1,2\n"} | litter)
    said = run("verify", archive).stdout
    assert "not checked: tables/mine.csv.\n" in said
    assert said.endswith("The report verifies.\n")
    run("build", archive, "-o", tmp_path / "again")
    assert contents(tmp_path / "again") == contents(report)


@pytest.mark.slow
def test_a_packed_report_is_a_baseline_and_a_history(report, tmp_path):
    artifact = pack(tmp_path / "week1.zip", {"r.tar.xz": pack(tmp_path / "r.tar.xz", files_of(report)).read_bytes()})
    runs = saved(small_study(1, problems=1), tmp_path / "runs.csv")
    for name, earlier in ("packed", artifact), ("plain", report):
        run("build", runs, "-o", tmp_path / name, "--format", "csv", "--baseline", earlier, "--history", earlier)
    assert contents(tmp_path / "packed/data/baseline") == contents(tmp_path / "plain/data/baseline")
    assert "data/history.parquet" in stored(tmp_path / "packed")["files"]
    assert str(tmp_path) not in str(contents(tmp_path / "packed"))


def test_an_archive_with_logs_beside_a_report_is_read_as_logs(report, tmp_path):
    logs = small_study(problems=1, runs=3).to_csv(index=False).encode()
    archive = pack(tmp_path / "study.zip", files_of(report, "report/") | {"runs.csv": logs})
    run("build", archive, "-o", tmp_path / "out", "--format", "csv")
    assert len(table(tmp_path / "out", "runs")) == 6
    run("verify", archive)


def test_a_forgery_in_an_archive_fails(report, tmp_path):
    forged = shutil.copytree(report, tmp_path / "forged")
    forge(forged, "report.md", b"slow beats fast")
    assert "report.md differs" in run("verify", pack(tmp_path / "r.zip", files_of(forged)), status=1).stdout


@pytest.mark.parametrize(
    ("change", "said"),
    [
        (lambda files: {"notes.txt": b"none"}, "r.zip: This archive holds no report"),
        (lambda files: {}, "r.zip: This archive holds no report"),
        (lambda files: {week + name: files[name] for week in "ab" for name in files}, "2 reports: aout and bout"),
        (lambda files: files | {"out/manifest.json": b"{"}, "r.zip/out/manifest.json: This report's manifest is"),
        (lambda files: files | {"out/data": b""}, "r.zip: Its member 'out/data' cannot be a file"),
    ],
)
def test_a_fault_is_named_with_the_archive(report, tmp_path, change, said):
    archive = pack(tmp_path / "r.zip", change(files_of(report, "out/")))
    runs = saved(small_study(problems=1), tmp_path / "runs.csv")
    for words in ("verify", archive), ("build", runs, "-o", tmp_path / "out", "--baseline", archive):
        error = run(*words, status=2).stderr
        assert said in error
        assert str(tmp_path / "temporary") not in error


@pytest.mark.parametrize("name", ["r.zip", "r.tar", "r.tar.gz"])
def test_an_archive_that_is_cut_short_or_too_large_is_refused(report, tmp_path, monkeypatch, name):
    archive = pack(tmp_path / name, files_of(report))
    with monkeypatch.context() as patch:
        patch.setattr(archives, "MAX_BYTES", 1000)
        assert f"{archive}: It unpacks to more than" in run("verify", archive, status=2).stderr
    archive.write_bytes(archive.read_bytes()[: archive.stat().st_size // 2])
    assert f"{archive}: Cannot unpack it" in run("verify", archive, status=2).stderr
    assert f"{archive}: Cannot unpack it" in run("build", archive, "-o", tmp_path / "out", status=2).stderr


def test_a_file_that_is_no_archive_is_refused(report):
    assert "not a report folder, nor an archive" in run("verify", report / "report.md", status=2).stderr
