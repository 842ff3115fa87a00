"""The files of settings that jobs save beside their logs. Each holds for the logs in and below its folder."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import accumulate

from reportgen.model.records import Note
from reportgen.readers.base import Request, Source
from reportgen.readers.discovery.hosts import is_event_file
from reportgen.readers.discovery.pattern import compile_pattern
from reportgen.readers.discovery.settings_text import read_settings
from reportgen.readers.discovery.sources import EXCLUDED, File, Listing
from reportgen.readers.trackers.runs import flat_parameters

# Where two files of one folder have a setting, the later one stands.
NAMES = ("config.json", "params.json", ".hydra/config.yaml", "hparams.yaml")
LOST = Note("lost_runs", "A folder that has the settings of a run, but no records, is a run without a result.")
_NAME = re.compile(f"/({'|'.join(map(re.escape, NAMES))})$")


@dataclass(frozen=True, kw_only=True)
class LostRun:
    """A folder with settings like those of `model`'s run, but no log. `source` is the log that it would have had."""

    folder: str
    model: File
    source: Source


def is_settings_file(file: File) -> bool:
    """A list of records is a table, whatever its name."""
    return not file.source.alone and bool(_NAME.search(file.key)) and not file.start.startswith(b"[")


def cut_notes(file: File) -> list[Note]:
    """Half a YAML file is still YAML, but the tools end a whole one with a line break."""
    if not file.key.endswith(".yaml") or file.source.path.read_bytes().rstrip(b"\0").endswith(b"\n"):
        return []
    return [Note("truncated", f"{file.key} does not end with a line break, so its settings may be cut short.")]


def settings_over(log: File, folder: str) -> dict[str, str]:
    """The settings for a folder of the input that holds `log`. The nearest file overrules the others."""
    settings: dict[str, str] = {}
    for file in _files_over(log.listing, folder):
        settings |= log.listing.request.parse_once(("settings", file.identity), partial(_parameters, file.source))
    return settings


def described_folder(log: File) -> str | None:
    """The nearest folder over a log that has settings."""
    files = _files_over(log.listing, posixpath.dirname(log.key))
    return _NAME.sub("", files[-1].key) if files else None


def count_as_read(log: File, folder: str) -> None:
    log.listing.used.update(file.key for file in _files_over(log.listing, folder))


def _parameters(source: Source) -> dict[str, str]:
    return flat_parameters(read_settings(source), source)


def _folders_down_to(folder: str) -> list[str]:
    return list(accumulate(folder.split("/"), posixpath.join))


def _files_over(listing: Listing, folder: str) -> list[File]:
    files = (listing.files.get(f"{each}/{name}") for each in _folders_down_to(folder) for name in NAMES)
    return [file for file in files if file and is_settings_file(file)]


def folders_without_logs(logged: Sequence[tuple[File, str]], request: Request) -> Iterator[LostRun]:
    """The jobs that broke down before their first record. `logged` has a log and the folder of each other run."""
    by_input = defaultdict(list)
    for file, folder in logged:
        by_input[id(file.listing)].append((file, folder))
    for runs in by_input.values():
        first = runs[0][0]
        listing = first.listing
        candidates = _silent_folders(listing, [folder for _, folder in runs], is_event_file(first.key, first.head))
        models = {_layout(file, folder): (file, folder) for file, folder in runs if candidates}
        for folder in candidates:
            if model := models.get(_layout(first, folder)):
                name = folder + model[0].key.removeprefix(model[1])
                if listing.left_out.get(name) != EXCLUDED and (source := _source_at(name, model[0], request)):
                    count_as_read(model[0], folder)
                    yield LostRun(folder=folder, model=model[0], source=source)


def _silent_folders(listing: Listing, logged: Sequence[str], reads_events: bool) -> list[str]:
    """The folders with settings, and with no log in or below them.

    Event files that were not read are a run's log all the same, unless every job writes them beside its table.
    """
    described = {_NAME.sub("", name) for name, file in listing.files.items() if is_settings_file(file)}
    events = (name for name in (*listing.files, *listing.left_out) if "tfevents" in name)
    with_events = {folder for name in events for folder in _folders_down_to(name)}
    if reads_events or not with_events.issuperset(logged):
        described -= with_events
    return sorted(described - {folder for each in logged for folder in _folders_down_to(each)})


def _layout(log: File, folder: str) -> tuple[int, frozenset[str]]:
    """The runs of one study lie at one depth, and their settings fall into the same groups."""
    return folder.count("/"), frozenset(name.partition(".")[0] for name in settings_over(log, folder))


def _source_at(name: str, model: File, request: Request) -> Source | None:
    """The model's source as if it had this name, unless `--pattern` would pass it over."""
    pattern = request.settings.pattern
    fields = compile_pattern(pattern).fields(name) if pattern else {}
    if fields is None:
        return None
    given = {"algorithm": model.listing.name} if model.listing.name else {}
    return replace(model.source, name=name, fields=given | fields)
