"""Turn the user's inputs into logs."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory

from reportgen.errors import ReportgenError
from reportgen.model.records import Input, Note
from reportgen.readers import tables
from reportgen.readers.archives import Unpacker
from reportgen.readers.log import Log
from reportgen.readers.sources import Listing, labels
from reportgen.settings import Settings, named_input


@dataclass(frozen=True)
class Reading:
    logs: list[Log]
    inputs: tuple[Input, ...]
    notes: tuple[Note, ...]


def read_inputs(inputs: Sequence[str], settings: Settings) -> Reading:
    logs, described = [], []
    with TemporaryDirectory(prefix="reportgen-") as folder:
        unpacker = Unpacker(Path(folder))
        for name, path in map(named_input, sorted(inputs)):
            if not Path(path).exists():
                raise ReportgenError("There is no such file or folder.", "Check the path.", path)
            listing = Listing(labels([path])[0], path, settings.exclude, unpacker)
            listing.fill()
            digest = hashlib.sha256()
            for file in listing.files:
                logs += tables.read(replace(file.source, fields={"algorithm": name} if name else {}), settings)
                digest.update(file.given.read_bytes())
            described.append(Input(listing.label, tables.NAME, len(listing.files), digest.hexdigest()))
    return Reading(logs, tuple(described), ())
