"""A stored report, in a folder or packed in a zip or tar, as release assets and the artifacts of CI jobs are."""

import re
import tarfile
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice, takewhile
from pathlib import Path
from tempfile import TemporaryDirectory

from reportgen.errors import ReportgenError
from reportgen.model.records import Records
from reportgen.readers.discovery.archives import DAMAGE, MAX_MEMBERS, Unpacker, head_of, packing, unpacked_limit
from reportgen.readers.discovery.sources import path_inside, printable
from reportgen.store.folder import MANIFEST, is_litter, manifest_of
from reportgen.store.records import stored_records
from reportgen.text.lists import prose_list

_PART_OF_REPORT = re.compile(r"(^|/)(manifest\.json$|data/study\.json$|\.reportgen[-.])")
_ARCHIVE = re.compile(r"\.(zip|tar|tgz|tar\.\w+)$", re.IGNORECASE)


@contextmanager
def report_folder(path: Path) -> Iterator[Path]:
    """`path` itself, or the one report in the archive at `path`, which stays unpacked for so long."""
    if not path.is_file():
        yield path
        return
    with _unpacked(path) as top:
        yield _only_report(top, list(_reports_in(top)))


def records_if_report(path: Path) -> Records | None:
    """The records of an input that is a report. An archive with other files beside its report is one of logs."""
    if not path.is_file():
        return stored_records(path) if manifest_of(path) else None
    if not _may_hold_report(path):
        return None
    with _unpacked(path) as top:
        reports = list(_reports_in(top))
        files = (file for file in top.rglob("*") if file.is_file())
        if reports and all(any(map(file.is_relative_to, reports)) for file in files):
            return stored_records(_only_report(top, reports))
    return None


def _may_hold_report(path: Path) -> bool:
    """Judged by the members' names, so that an archive of logs is not unpacked twice."""
    try:
        names = [name for name in map(path_inside, _member_names(path)) if not is_litter(name)]
    except DAMAGE:
        return False  # It is no archive, or the reader of logs will say what is wrong with it.
    return any(map(_PART_OF_REPORT.search, names)) or (len(names) == 1 and bool(_ARCHIVE.search(names[0])))


def _member_names(path: Path) -> list[str]:
    if packing(path, head_of(path), str(path)) == "zip":
        with zipfile.ZipFile(path) as zipped:
            return [member.filename for member in zipped.infolist() if not member.is_dir()]
    limit = unpacked_limit(path.stat().st_size)
    with tarfile.open(path) as archive:
        members = takewhile(lambda member: member.offset_data + member.size <= limit, islice(archive, MAX_MEMBERS))
        return [member.name for member in members if member.isfile()]


@contextmanager
def _unpacked(archive: Path) -> Iterator[Path]:
    """A temporary folder with the archive's files. An error about a place in it names that place in the archive."""
    with TemporaryDirectory(prefix="reportgen-") as temporary:
        top = Path(temporary) / "members"
        top.mkdir()
        for name, file in _members(archive, Unpacker(Path(temporary))).items():
            try:
                (top / name).parent.mkdir(parents=True, exist_ok=True)
                file.replace(top / name)
            except (OSError, ValueError):
                problem = f"Its member '{printable(name)}' cannot be a file here."
                raise ReportgenError(problem, "Unpack it yourself and give the folder.", str(archive)) from None
        try:
            yield top
        except ReportgenError as error:
            if not Path(error.file).is_relative_to(top):
                raise
            place = printable(str(archive / Path(error.file).relative_to(top)))
            raise ReportgenError(error.problem, error.remedy, place, error.line) from None


def _members(archive: Path, unpacker: Unpacker) -> dict[str, Path]:
    """The ordinary files by name. An archive that holds nothing but another, as an artifact may, stands for that."""
    members, shown, depth = {archive.name: archive}, str(archive), 0
    while len(members) == 1:
        ((name, file),) = members.items()
        try:
            if not (kind := packing(file, head_of(file), shown)):
                break
            unpacker.admit(file, depth, shown)
            if kind == "compressed":
                members = {name: unpacker.decompress(file, name, shown)}
            else:
                named = ((path_inside(member), path) for member, path in unpacker.members(file, kind, shown))
                members = {member: path for member, path in named if path and not is_litter(member)}
        except ReportgenError as error:
            raise ReportgenError(error.problem, "Copy it again, or unpack it and give the folder.", shown) from None
        depth += 1
    if not depth:
        remedy = "Name the folder that `reportgen build` wrote, or a zip or tar of it."
        raise ReportgenError("This is not a report folder, nor an archive.", remedy, shown)
    return members


def _reports_in(top: Path) -> Iterator[Path]:
    """The outermost folders that are reports, whole or not."""
    folders = [top]
    while folders:
        folder = folders.pop()
        try:
            is_report = manifest_of(folder) is not None
        except ReportgenError:
            is_report = True
        if is_report:
            yield folder
        else:
            folders += [path for path in folder.iterdir() if path.is_dir()]


def _only_report(top: Path, reports: list[Path]) -> Path:
    if not reports:
        remedy = f"Pack the whole folder that `reportgen build` wrote, with its {MANIFEST}."
        raise ReportgenError("This archive holds no report.", remedy, str(top))
    if len(reports) > 1:
        names = prose_list(sorted(printable(report.relative_to(top).as_posix()) for report in reports))
        problem = f"This archive holds {len(reports)} reports: {names}."
        raise ReportgenError(problem, "Unpack it, and name one of these folders.", str(top))
    return reports[0]
