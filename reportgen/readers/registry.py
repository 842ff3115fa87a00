"""Turn the user's inputs into logs: find the files, and hand each to the reader of its format."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from reportgen.errors import ReportgenError
from reportgen.model.records import Input, Note
from reportgen.readers import tables
from reportgen.readers.base import Log, Passed, Reader, Request
from reportgen.readers.discovery import passed_over
from reportgen.readers.discovery.archives import Unpacker
from reportgen.readers.discovery.naming import with_algorithms, with_fields
from reportgen.readers.discovery.options import check_columns, check_excludes
from reportgen.readers.discovery.pattern_use import read_with_pattern
from reportgen.readers.discovery.pooling import FileLog
from reportgen.readers.discovery.refusals import UNKNOWN, refusal
from reportgen.readers.discovery.selection import select_files
from reportgen.readers.discovery.sources import File, Listing, listings
from reportgen.readers.formats import (
    aslib,
    benchexec,
    coco,
    coco_biobj,
    evaluations,
    hyperfine,
    ioh,
    ioh_legacy,
    marl_eval,
    monitor,
    perprof,
)
from reportgen.readers.formats.timings import google_benchmark, pytest_benchmark
from reportgen.readers.plugins import plugin_for
from reportgen.readers.tables import arrays
from reportgen.readers.trackers import sacred
from reportgen.readers.trackers.mlflow import database as mlflow_database
from reportgen.readers.trackers.mlflow import files as mlflow_files
from reportgen.readers.trackers.optuna import database as optuna_database
from reportgen.readers.trackers.optuna import journal as optuna_journal
from reportgen.readers.trackers.tensorboard import reader as tensorboard
from reportgen.settings import Settings

# The first reader that claims a file gets it.
READERS: tuple[Reader, ...] = (
    mlflow_files.READER,
    mlflow_database.READER,
    optuna_database.READER,
    optuna_journal.READER,
    sacred.READER,
    ioh_legacy.READER,
    coco_biobj.READER,
    coco.READER,
    ioh.READER,
    aslib.READER,
    marl_eval.READER,
    monitor.READER,
    hyperfine.READER,
    pytest_benchmark.READER,
    google_benchmark.READER,
    benchexec.READER,
    perprof.READER,
    tensorboard.READER,
    evaluations.READER,
    arrays.READER,
    tables.READER,
)


@dataclass(frozen=True, kw_only=True)
class Reading:
    """The logs of all inputs, a description of each input, notes on files and names, and what the readers got."""

    logs: list[Log]
    inputs: tuple[Input, ...]
    notes: tuple[Note, ...]
    request: Request


@contextmanager
def opened_inputs(inputs: Sequence[str], request: Request) -> Iterator[Callable[[Request], Reading]]:
    """A function that reads files, folders and archives, each given as PATH or NAME=PATH. Their order changes nothing.

    They are listed and unpacked once, however many metrics are read.
    """
    if not inputs:
        raise ReportgenError("No input was given.", "Name a file, a folder or an archive of logs.")
    try:
        with TemporaryDirectory(prefix="reportgen-") as folder:
            yield partial(_read_afresh, listings(inputs, request, Unpacker(Path(folder))))
    except OSError as error:
        place = str(error.filename or "")
        raise ReportgenError(f"Cannot read it ({error.strerror}).", "Check the path and its rights.", place) from None


def _read_afresh(inputs: Sequence[Listing], request: Request) -> Reading:
    unread = [listing.unread_copy(request) for listing in inputs]
    return replace(read_with_pattern(partial(_read_listings, unread), unread, request), request=request)


def _read_listings(inputs: Sequence[Listing], request: Request) -> Reading | ReportgenError:
    selection = select_files(inputs, request.settings)
    file_logs, passed = _read_files(selection.files, request)
    passed += selection.passed
    passed += [Passed(name, cause) for each in inputs for name, cause in each.left_out.items() if name not in each.used]
    if not file_logs:
        return passed_over.nothing_read(passed, [each.typed for each in inputs], request.settings.pattern)
    check_columns(file_logs, request.settings)
    check_excludes(inputs, request)
    logs, naming_notes = with_algorithms([each for each in file_logs if len(each.log)])
    # A log without rows can still have something to say, such as that its only line was cut short.
    notes = [note for each in file_logs if not len(each.log) for note in each.log.notes]
    described = {each.as_input() for each in inputs if each.formats}
    return Reading(
        logs=logs,
        inputs=tuple(sorted(described, key=lambda each: (each.name, each.sha256, each.format))),
        notes=tuple(sorted({*notes, *selection.notes, *naming_notes, *passed_over.notes(passed)})),
        request=request,
    )


def _read_files(files: Sequence[File], request: Request) -> tuple[list[FileLog], list[Passed]]:
    """The fixed formats come first, since an index takes the data files that it names, wherever they were given."""
    claimed, others = _claimed_files(files, [reader for reader in READERS if reader.is_fixed_format])
    file_logs, passed = _read_claimed(claimed, request)
    inputs = {id(file.listing): file.listing for file in files}.values()
    taken = {listing.files[name].identity for listing in inputs for name in listing.used}
    owners = {id(file.listing): reader.name for reader in claimed if reader.owns_input for file in claimed[reader]}

    of_plugins, candidates = defaultdict(list), []
    for file in (file for file in others if file.identity not in taken):
        owner = owners.get(id(file.listing))
        if not owner and (plugin := plugin_for(file)):
            of_plugins[plugin].append(file)
        elif reason := _reason_to_pass(file, owner, request.settings):
            passed.append(reason)
        else:
            candidates.append(file)
    claimed, unknown = _claimed_files(candidates, [reader for reader in READERS if not reader.is_fixed_format])
    passed += [UNKNOWN.applied_to(file) for file in unknown]
    last_resorts = {reader: claimed.pop(reader) for reader in READERS if reader.is_last_resort and reader in claimed}
    more_logs, more_passed = _read_claimed(of_plugins | claimed, request)
    last_logs, last_passed = _read_last_resorts(last_resorts, file_logs + more_logs, request)
    return file_logs + more_logs + last_logs, passed + more_passed + last_passed


def _read_last_resorts(
    claimed: dict[Reader, list[File]], earlier: Sequence[FileLog], request: Request
) -> tuple[list[FileLog], list[Passed]]:
    """Each reader in turn gets the files of those inputs in which nothing was read so far."""
    file_logs: list[FileLog] = []
    passed: list[Passed] = []
    for reader, files in claimed.items():
        with_logs = {id(each.file.listing) for each in (*earlier, *file_logs)}
        beside = [file for file in files if id(file.listing) in with_logs]
        passed += [Passed(file.source.name, passed_over.BESIDE_OTHER_LOGS) for file in beside]
        if remaining := [file for file in files if id(file.listing) not in with_logs]:
            more_logs, more_passed = _read_claimed({reader: remaining}, request)
            file_logs, passed = file_logs + more_logs, passed + more_passed
    return file_logs, passed


def _claimed_files(files: Sequence[File], readers: Collection[Reader]) -> tuple[dict[Reader, list[File]], list[File]]:
    """The files of each reader, and those that none claims."""
    claimed, others = defaultdict(list), []
    for file in files:
        if reader := next((reader for reader in readers if reader.claims(file)), None):
            claimed[reader].append(file)
        else:
            others.append(file)
    return claimed, others


def _reason_to_pass(file: File, owner: str | None, settings: Settings) -> Passed | None:
    """Why a file of no fixed format is not even tried as a table. `owner` is the format that owns its input."""
    source, refused = file.source, refusal(file)
    if refused and (source.alone or owner or not refused.may_be_a_run):
        return refused.applied_to(file)
    if passed_over.is_document(source.name) and not (source.alone or settings.pattern):
        return Passed(source.name, passed_over.DOCUMENT)
    if owner:
        return Passed(source.name, f"beside {owner} logs, but not part of them")
    return None


def _read_claimed(claimed: dict[Reader, list[File]], request: Request) -> tuple[list[FileLog], list[Passed]]:
    file_logs, passed = [], []
    for reader, files in claimed.items():
        contents, by_name = reader.read(files, request), {file.source.name: file for file in files}
        for log in contents.logs:
            file = by_name[log.source]
            named = with_fields(log, file.source.fields) if reader.is_fixed_format and not log.has_fields else log
            file_logs.append(FileLog(log=named, file=file, reader=reader))
        for name, format in contents.used.items():
            by_name[name].count_as(format)
        for each in contents.passed:
            refused = refusal(by_name[each.name])
            passed.append(refused.applied_to(by_name[each.name]) if refused else each)
    return file_logs, passed
