"""Take names from paths, as `--pattern` asks."""

import re
from dataclasses import dataclass
from pathlib import Path

from reportgen.errors import ReportgenError, closest_names
from reportgen.model.records import Note
from reportgen.readers.discovery.sources import Listing

FIELDS = ("algorithm", "problem", "run", "dimension", "group")

_TOKEN = re.compile(r"(\{[^{}/]*}|\*\*/|\*+)")
_NOT_WITHIN_A_NUMBER = r"(?!(?<=\d)\d)"


@dataclass(frozen=True)
class Pattern:
    """A compiled template. Where a path can be split in several ways, earlier fields take as much as they can."""

    names: tuple[str, ...]
    longest: re.Pattern[str]
    shortest: re.Pattern[str]

    def fields(self, path: str) -> dict[str, str] | None:
        """The names in the tail of `path`, or None if it does not match. A repeated field joins its parts."""
        if not (match := self.longest.search(path)):
            return None
        parts: dict[str, list[str]] = {}
        for name, text in zip(self.names, match.groups(), strict=True):
            # A word that folder and file both hold is said once; two equal numbers are two settings.
            if text not in parts.setdefault(name, []) or (text[0].isdigit() and name == "problem"):
                parts[name].append(text)
        return {name: texts[0] if name == "dimension" else " ".join(texts) for name, texts in parts.items()}

    def is_ambiguous(self, path: str) -> bool:
        longest, shortest = self.longest.search(path), self.shortest.search(path)
        return bool(longest and shortest and longest.groups() != shortest.groups())


def fields_of(listing: Listing, template: str | None) -> tuple[dict[str, dict[str, str]], Note | None]:
    """The fields of each file that matches, and a note if a path could be split in another way."""
    if not template:
        return {name: {} for name in listing.files}, None
    pattern = compiled(template)
    # The folders above an input count only if nothing matches without them, as when a shell lists single files.
    for paths in (
        {name: name for name in listing.files},
        {name: Path(file.source.shown).as_posix() for name, file in listing.files.items()},
    ):
        if found := {name: fields for name, path in paths.items() if (fields := pattern.fields(path)) is not None}:
            break
    if doubtful := next((name for name in found if pattern.is_ambiguous(paths[name])), None):
        reading = ", ".join(f"{key} '{text}'" for key, text in found[doubtful].items())
        return found, Note("pattern", f"--pattern fits {doubtful} in several ways; it was read as {reading}.")
    return found, None


def compiled(template: str) -> Pattern:
    """`{field}` and `*` stand for text within one part of a path, and `**/` for any folders."""
    tokens = _TOKEN.split(template.replace("\\", "/").removeprefix("./").lstrip("/"))
    names = tuple(token[1:-1] for token in tokens[1::2] if token[0] == "{")
    for name in names:
        if name not in FIELDS:
            raise ReportgenError(f"--pattern has no field {{{name}}}.", closest_names(name, FIELDS))
    if re.search("[{}]", "".join(tokens[::2])):
        raise ReportgenError("--pattern has a brace without its partner.", "Write it like '{algorithm}/{run}.csv'.")

    def expression(lazy: str) -> re.Pattern[str]:
        def piece(token: str) -> str:
            if not _TOKEN.fullmatch(token):
                return re.escape(token)
            if token[0] == "*":
                return "(?:[^/]+/)*" if token == "**/" else "[^/]*"
            return _NOT_WITHIN_A_NUMBER + ("([0-9]{1,9})" if token == "{dimension}" else f"([^/]+{lazy})")

        return re.compile("(?:^|/)" + "".join(map(piece, tokens)) + r"(?:\.gz|\.bz2|\.xz)?\Z")

    return Pattern(names, expression(""), expression("?"))
