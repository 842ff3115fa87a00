"""Keep host names out of the names of files. TensorBoard's writers put them there, and PyTorch in its folders too."""

import re
from collections.abc import Iterable

_EVENT_FILE = re.compile(r"(tfevents\.(?:\d+\.)?)([^/]*)$")
_AFTER_HOST = re.compile(r"(\.\d+){0,2}(\.v2)?(\.(gz|bz2|xz))?$")
_AFTER_DATE = re.compile(r"(?<=[A-Z][a-z]{2}\d\d_\d\d-\d\d-\d\d_)")
_FIRST_RECORD = re.compile(rb"(?s).{2}\0{6}.{4}\x09.{8}.{0,4}brain\.Event")


def is_event_file(name: str, head: bytes) -> bool:
    """Whether it starts as an event file does; or is named as one, and is empty or starts with a record's length."""
    is_named = "tfevents" in name.rpartition("/")[2]
    return bool(_FIRST_RECORD.match(head)) or (is_named and (len(head) < 8 or b"\0\0\0" in head[:8]))


def without_host(name: str) -> str:
    """An event file's name with * for all that follows its time."""
    return _EVENT_FILE.sub(r"\1*", name)


def host_aliases(names: Iterable[str]) -> dict[str, str]:
    """A neutral name for each host that wrote one of these files."""
    hosts = sorted({_AFTER_HOST.sub("", match[2]) for name in names if (match := _EVENT_FILE.search(name))} - {""})
    return {host: "host" if len(hosts) == 1 else f"host{number}" for number, host in enumerate(hosts, 1)}


def with_aliases(name: str, aliases: dict[str, str]) -> str:
    """A path in which folders such as Jan02_10-00-00_HOST have the host's alias."""
    if not aliases:
        return name
    start, *after_dates = _AFTER_DATE.split(name)
    return start + "".join(_with_leading_alias(text, aliases) for text in after_dates)


def _with_leading_alias(text: str, aliases: dict[str, str]) -> str:
    """The longest host that the text begins with is replaced, since node1 also begins node12."""
    for end in range(len(text), 0, -1):
        if text[:end] in aliases:
            return aliases[text[:end]] + text[end:]
    return text
