"""The files to offer to the readers: each one once, with a name of its own and the fields that its path gives it."""

import os
from collections.abc import Sequence
from dataclasses import dataclass, replace

from reportgen.model.records import Note
from reportgen.readers.base import Passed, Source
from reportgen.readers.discovery.passed_over import DOCUMENT, UNMATCHED
from reportgen.readers.discovery.pattern import PathMatch, match_paths
from reportgen.readers.discovery.ray_tune import is_error_log
from reportgen.readers.discovery.saved_settings import cut_notes, is_settings_file
from reportgen.readers.discovery.sources import TWICE, File, Listing
from reportgen.settings import Settings


@dataclass(frozen=True, kw_only=True)
class Selection:
    files: list[File]
    passed: list[Passed]
    notes: list[Note]


def select_files(inputs: Sequence[Listing], settings: Settings) -> Selection:
    lookups = {os.path.realpath(path) for path in (settings.optima, settings.reference, settings.scores) if path}
    matches, notes = match_paths(inputs, settings.pattern)
    files: dict[str, File] = {}
    seen: set[tuple[str, str | None]] = set()
    passed = []
    for listing, matched in zip(inputs, matches, strict=True):
        root = listing.root
        for name, file in listing.files.items():
            if file.identity in lookups and not file.source.alone:
                continue
            if is_settings_file(file):  # It is read with the logs that it describes, whatever the pattern.
                listing.left_out[name] = DOCUMENT
                notes += cut_notes(file)
            elif is_error_log(file) and not file.source.alone:
                listing.left_out[name] = "an error log of Ray Tune"
            elif name not in matched:
                listing.left_out[name] = UNMATCHED
            elif (file.identity, listing.name) in seen:
                passed.append(Passed(name, TWICE))
            else:
                seen.add((file.identity, listing.name))
                source = _source_with_fields(file, matched[name], root)
                while source.name in files:  # As when one path is given under two names.
                    source = replace(source, name=f"{listing.name or 'other'}/{source.name}", root=source.root + 1)
                files[source.name] = replace(file, source=source)
    return Selection(files=list(files.values()), passed=passed, notes=notes)


def _source_with_fields(file: File, match: PathMatch, root: int) -> Source:
    if name := file.listing.name:
        return replace(file.source, fields={"algorithm": name} | match.fields, root=root)
    return replace(file.source, fields=match.fields, root=root, batch=match.unmatched)
