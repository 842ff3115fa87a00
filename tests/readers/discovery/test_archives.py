import bz2
import gzip
import io
import lzma
import tarfile
import tempfile
import zipfile

import pytest

from reportgen.errors import ReportgenError
from reportgen.readers.discovery import archives
from tests.readers.reading import notes, read, traces
from tests.support import DATA

FOLDER = DATA / "coco-old"
FILES = {path.relative_to(DATA).as_posix(): path.read_bytes() for path in FOLDER.rglob("*.*")}


def zipped(files):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def tarred(files, links=()):
    with tarfile.open(fileobj=(buffer := io.BytesIO()), mode="w") as archive:
        for name, content in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))
        for name, target in links:
            member = tarfile.TarInfo(name)
            member.type, member.linkname = tarfile.SYMTYPE, str(target)
            archive.addfile(member)
    return buffer.getvalue()


@pytest.fixture
def given(tmp_path, monkeypatch):
    """Reads bytes as an input, and checks afterwards that unpacking left nothing behind."""
    (scratch := tmp_path / "scratch").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(scratch))

    def reading(content):
        (tmp_path / "input").write_bytes(content)
        return read(tmp_path / "input")

    yield reading
    assert sorted(path.name for path in tmp_path.rglob("*")) == ["input", "scratch"]


@pytest.mark.parametrize("pack", [zipped, tarred])
@pytest.mark.parametrize("compress", [bytes, gzip.compress, bz2.compress, lzma.compress])
def test_packing_is_recognised_by_content_at_any_depth(given, pack, compress):
    packed = compress(pack(FILES))
    assert traces(given(packed)) == traces(given(zipped({"a/inner": packed}))) == traces(read(FOLDER))


def test_litter_is_skipped_without_a_word(given):
    litter = {"__MACOSX/coco-old/._exp_f1.info": b"\0\5", "coco-old/.DS_Store": b"\0", ".git/x.csv": b"a,b"}
    assert not notes(given(zipped(FILES | litter)), "passed_over")


@pytest.mark.parametrize("pack", [zipped, tarred])
def test_names_that_lead_out_of_the_archive_stay_within_it(given, pack, tmp_path):
    for start in ("../../", f"{tmp_path}/", "..\\..\\"):
        assert traces(given(pack({start + name: content for name, content in FILES.items()}))) == traces(read(FOLDER))


def test_links_are_not_followed(given):
    reading = given(tarred(FILES, [("more", DATA / "coco" / "bbob")]))
    assert traces(reading) == traces(read(FOLDER))
    assert "input/more" in notes(reading, "passed_over")[0]


def test_a_saved_model_is_no_archive(given):
    model = zipped({"_stable_baselines3_version": b"2.0", "system_info.txt": b"1,2\n3,4\n"})
    assert "input/model.zip." in notes(given(zipped(FILES | {"model.zip": model})), "passed_over")[0]


@pytest.mark.parametrize("pack", [zipped, lambda files: gzip.compress(tarred(files))])
def test_the_limits(given, monkeypatch, pack):
    monkeypatch.setattr(archives, "ALWAYS_ALLOWED_BYTES", 2**20)
    monkeypatch.setattr(archives, "MAX_MEMBERS", 50)
    with pytest.raises(ReportgenError, match="unpacks to more than"):
        given(pack({"zeros": bytes(2**23)}))
    with pytest.raises(ReportgenError, match="more than 50 files"):
        given(pack({str(number): b"" for number in range(60)}))
    packed = pack(FILES)
    for _ in range(archives.MAX_NESTING):
        packed = pack({"again": packed})
    with pytest.raises(ReportgenError, match="layers deep"):
        given(packed)


def test_a_cut_archive_is_an_error_even_between_two_members(given):
    for packed in (zipped(FILES)[:-30], gzip.compress(tarred(FILES))[:-30], tarred({"a": b"1", "b": b"2"})[:1024]):
        with pytest.raises(ReportgenError, match="Cannot unpack"):
            given(packed)


def test_a_file_of_zeros_is_no_archive(tmp_path):
    (path := tmp_path / "zeros").write_bytes(bytes(10240))
    assert archives.packing(path, archives.head_of(path), "zeros") is None
