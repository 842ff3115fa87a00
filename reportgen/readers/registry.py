"""Turn the user's inputs into logs: find the files, and hand each to the reader of its format."""

import os
import posixpath
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from types import ModuleType

from reportgen.errors import ReportgenError
from reportgen.model.records import Input, Note
from reportgen.readers import tables
from reportgen.readers.base import Log, Passed, Request
from reportgen.readers.discovery import passed_over
from reportgen.readers.discovery.archives import Unpacker
from reportgen.readers.discovery.naming import Found, with_algorithms, with_fields
from reportgen.readers.discovery.passed_over import UNMATCHED
from reportgen.readers.discovery.pattern import fields_of
from reportgen.readers.discovery.refusals import refusal
from reportgen.readers.discovery.sources import TWICE, File, Listing, listings
from reportgen.readers.formats import aslib, coco, hyperfine, ioh, ioh_legacy, marl_eval, monitor
from reportgen.readers.normalise.selection import refuse_unused, selected
from reportgen.readers.phrases import stem
from reportgen.settings import Settings

# The first reader that detects a file gets it. A format's `detect` takes a `File`, and its `read` all the files of one
# folder, since a run or an experiment can span them. The table reader takes one `Source` at a time.
READERS: dict[str, ModuleType] = {
    reader.NAME: reader for reader in (ioh_legacy, coco, ioh, aslib, marl_eval, monitor, hyperfine)
}


@dataclass(frozen=True)
class Reading:
    """The logs of all inputs, a description of each input, and notes on files and names."""

    logs: list[Log]
    inputs: tuple[Input, ...]
    notes: tuple[Note, ...]


def read_inputs(inputs: Sequence[str], settings: Settings) -> Reading:
    """Read files, folders and archives, each given as PATH or NAME=PATH. Their order changes nothing."""
    if not inputs:
        raise ReportgenError("No input was given.", "Name a file, a folder or an archive of logs.")
    try:
        with TemporaryDirectory(prefix="reportgen-") as folder:
            return _Reader(listings(inputs, settings.exclude, Unpacker(Path(folder))), Request(settings)).reading()
    except OSError as error:
        place = str(error.filename or "")
        raise ReportgenError(f"Cannot read it ({error.strerror}).", "Check the path and its rights.", place) from None


@dataclass
class _Reader:
    listings: list[Listing]
    request: Request
    found: list[Found] = field(default_factory=list)
    passed: list[Passed] = field(default_factory=list)

    def reading(self) -> Reading:
        files, notes = self._files()
        others = self._read_formats(files)
        of_formats = [each.log for each in self.found]
        # An index has taken its data files by now, wherever they were given.
        taken = {each.files[name].identity for each in self.listings for name in each.used}
        self._read_tables([file for file in others if file.identity not in taken])
        if of_formats and len(of_formats) == len(self.found):
            refuse_unused(of_formats[0], self.request.settings)
        self.passed += [
            Passed(name, cause)
            for each in self.listings
            for name, cause in each.left_out.items()
            if name not in each.used
        ]
        if not self.found:
            raise passed_over.nothing_read(
                self.passed, [each.typed for each in self.listings], self.request.settings.pattern
            )
        logs, naming_notes = with_algorithms([each for each in self.found if len(each.log)])
        # A log without rows can still have something to say, such as that its only run was interrupted.
        notes += [note for each in self.found if not len(each.log) for note in each.log.notes]
        inputs = {each.described() for each in self.listings if each.formats}
        return Reading(
            logs,
            tuple(sorted(inputs, key=lambda each: (each.name, each.sha256, each.format))),
            tuple(sorted({*notes, *naming_notes, *passed_over.notes(self.passed)})),
        )

    def _files(self) -> tuple[list[File], list[Note]]:
        """Each file once, with the names that its path gives it."""
        lookups = (self.request.settings.optima, self.request.settings.reference, self.request.settings.scores)
        skipped = {os.path.realpath(path) for path in lookups if path}
        files: dict[tuple[str, str | None], File] = {}
        notes: list[Note] = []
        for listing in self.listings:
            fields, note = fields_of(listing, self.request.settings.pattern)
            notes, root = notes or ([note] if note else []), listing.root
            for name, file in listing.files.items():
                if file.identity in skipped and not file.source.alone:
                    continue
                if name not in fields:
                    listing.left_out[name] = UNMATCHED
                elif (file.identity, listing.name) in files:
                    self.passed.append(Passed(name, TWICE))
                else:
                    given = ({"algorithm": listing.name} if listing.name else {}) | fields[name]
                    files[file.identity, listing.name] = replace(
                        file, source=replace(file.source, fields=given, root=root)
                    )
        return list(files.values()), notes

    def _read_formats(self, files: Sequence[File]) -> list[File]:
        """Read the files that a format claims, and return the others."""
        batches, others = defaultdict(list), []
        for file in files:
            if name := next((name for name, each in READERS.items() if each.detect(file)), None):
                folder = os.path.abspath(Path(file.source.shown).parent)  # noqa: PTH100
                batches[name, (folder, file.listing.name, *file.source.fields.items())].append(file)
            else:
                others.append(file)
        for (name, _), batch in batches.items():
            for log in READERS[name].read(batch, self.request.settings):
                file = next((file for file in batch if file.source.name == log.source), batch[0])
                self._keep(selected(with_fields(log, file.source.fields), self.request.settings), file)
            for file in batch:
                file.count_as(name)
        return others

    def _read_tables(self, files: Sequence[File]) -> None:
        """A table among the logs of a format is a summary or a side log."""
        hosts = {id(each): each.formats - {hyperfine.NAME} for each in self.listings}
        claimed: dict[str | None, dict[str, File]] = {}
        for file in files:
            source = file.source
            if refused := refusal(file):
                cause, error = refused.what, ReportgenError(f"This is {refused.what}.", refused.remedy, source.shown)
            elif not tables.READER.claims(file):
                remedy = "Save the runs as a table: CSV, Excel, Parquet or JSON records."
                cause, error = "not in a known format", ReportgenError("Its format is not known.", remedy, source.shown)
            elif passed_over.is_document(source.name) and not (source.alone or self.request.settings.pattern):
                self.passed.append(Passed(source.name, passed_over.DOCUMENT))
                continue
            elif host := min(hosts[id(file.listing)], default=""):
                self.passed.append(Passed(source.name, f"beside {host} logs, but not part of them"))
                continue
            else:
                claimed.setdefault(file.listing.name, {})[source.name] = file
                continue
            if source.alone:
                raise error
            self.passed.append(Passed(source.name, cause, error, source.path.stat().st_size))
        for named in claimed.values():
            contents = tables.READER.read(list(named.values()), self.request)
            for log in contents.logs:
                self._keep(log, named[log.source])
            for name, format in contents.used.items():
                named[name].count_as(format)
            self.passed += contents.passed

    def _keep(self, log: Log, file: File) -> None:
        listing, fields = file.listing, file.source.fields
        origin = file.folder if file.source.alone else listing.label
        if log.format == hyperfine.NAME and not listing.name:  # One command in two files is usually two builds.
            origin = posixpath.join(posixpath.dirname(file.source.name), stem(file.source.name))
        of_pattern = {key: text for key, text in fields.items() if (key, text) != ("algorithm", listing.name)}
        runs_apart = "run" in fields or (log.format == monitor.NAME and log.named_runs)
        self.found.append(Found(log, origin, listing.name, of_pattern, "algorithm" in log.roles, runs_apart))
