"""What Ray Tune leaves in a trial's folder beside its table of results."""

import posixpath
import re
from collections.abc import Sequence

from reportgen.readers.discovery.sources import File, Listing

_DATE = rb"\d{4}-\d\d-\d\d_\d\d-\d\d-\d\d"
_FAILURE = re.compile(rb"Failure # \d+ \(occurred at (" + _DATE + rb")\)")
_RESULTS = ("progress.csv", "result.json")


def is_error_log(file: File) -> bool:
    return posixpath.basename(file.key) == "error.txt" and bool(_FAILURE.match(file.head))


def repeats_of_progress(files: Sequence[File]) -> set[str]:
    """Each result of a trial is written to two tables."""
    names = {file.source.name for file in files}
    folders = (name.removesuffix("progress.csv") for name in names if name.endswith("/progress.csv"))
    return {f"{folder}result.json" for folder in folders} & names


def has_crashed(listing: Listing, folder: str) -> bool:
    """Whether no result is later than the last failure. A trial that was retried with success keeps its error.txt."""
    errors = listing.files.get(f"{folder}/error.txt")
    tables = [file for name in _RESULTS if (file := listing.files.get(f"{folder}/{name}"))]
    if not errors or not tables or not (failures := _FAILURE.findall(errors.source.path.read_bytes())):
        return False
    listing.used.add(errors.key)
    dates = [date for table in tables for date in re.findall(_DATE, table.source.path.read_bytes())]
    return bool(max(failures) >= max(dates, default=b""))
