"""Take names from paths, or from the names in cells, as `--pattern` asks."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from reportgen.errors import ReportgenError, closest_names
from reportgen.model.records import Note
from reportgen.readers.discovery.sources import Listing, short_paths

FIELDS = ("algorithm", "problem", "run", "dimension", "group")

_TOKEN = re.compile(r"(\{[^{}/]*}|\*\*/|\*+)")
_NOT_WITHIN_A_NUMBER = r"(?!(?<=\d)\d)"


Fields = dict[str, str]


@dataclass(frozen=True, kw_only=True)
class PathMatch:
    """The names in a path, and the part of it before what the pattern matched."""

    fields: Fields
    unmatched: str


@dataclass(frozen=True)
class Pattern:
    """A compiled template. Where a path can be split in several ways, earlier fields take the most or the least."""

    names: tuple[str, ...]
    longest: re.Pattern[str]
    shortest: re.Pattern[str]
    is_for_cells: bool = False

    def fields(self, path: str, shortest: bool = False) -> Fields | None:
        """The names in the tail of `path`, or None if it does not match. A repeated field joins its parts."""
        if not (match := (self.shortest if shortest else self.longest).search(path)):
            return None
        parts: dict[str, list[str]] = {}
        for name, text in zip(self.names, match.groups(), strict=True):
            # A word that folder and file both hold is said once; two equal numbers are two settings.
            if text not in parts.setdefault(name, []) or (text[0].isdigit() and name == "problem"):
                parts[name].append(text)
        return {name: texts[0] if name == "dimension" else " ".join(texts) for name, texts in parts.items()}


def match_paths(inputs: Sequence[Listing], template: str | None) -> tuple[list[dict[str, PathMatch]], list[Note]]:
    """For each input, the match of each file that has one; and a note if paths could be split in another way."""
    if not template:
        return [{name: PathMatch(fields={}, unmatched=name) for name in each.files} for each in inputs], []
    pattern = compile_pattern(template)
    keys, paths, starts = [], [], []
    for place, listing in enumerate(inputs):
        for name, match in _matches(listing, pattern).items():
            keys.append((place, name))
            paths.append(match.string)
            starts.append(match.string[: match.start()])
    readings, notes = _best_reading(pattern, template, paths, [name for _, name in keys])
    outside = {start for (_, name), path, start in zip(keys, paths, starts, strict=True) if path != name}
    public = short_paths(outside - {""})
    matches: list[dict[str, PathMatch]] = [{} for _ in inputs]
    for (place, name), fields, start in zip(keys, readings, starts, strict=True):
        matches[place][name] = PathMatch(fields=fields, unmatched=public.get(start, start))
    return matches, notes


def split_names(names: Sequence[str], template: str) -> tuple[dict[str, Fields], list[Note]]:
    """The fields of each name that the template fits as a whole; and a note if names could be split in another way."""
    pattern = compile_pattern(template, is_for_cells=True)
    fitting = sorted(name for name in names if pattern.longest.match(name))
    readings, notes = _best_reading(pattern, template, fitting, [f"'{name}'" for name in fitting])
    return dict(zip(fitting, readings, strict=True)), notes


def spells_suffix(template: str) -> bool:
    """Whether it ends as a file's name does, which leaves no doubt that the paths it fits are meant."""
    return bool(re.search(r"\.(\w+|\*)$", template))


def _matches(listing: Listing, pattern: Pattern) -> dict[str, re.Match[str]]:
    """The folders above an input count only if nothing matches without them, as when a shell lists single files."""
    if matches := {name: match for name in listing.files if (match := pattern.longest.search(name))}:
        return matches
    typed = {name: Path(file.source.shown).as_posix() for name, file in listing.files.items()}
    return {name: match for name, path in typed.items() if (match := pattern.longest.search(path))}


def _best_reading(
    pattern: Pattern, template: str, paths: Sequence[str], names: Sequence[str]
) -> tuple[list[Fields], list[Note]]:
    """The fields of each path. Where paths can be split in two ways, the study that each way makes must decide."""
    longest, shortest = ([pattern.fields(path, lazy) or {} for path in paths] for lazy in (False, True))
    doubtful = next((place for place, fields in enumerate(longest) if fields != shortest[place]), None)
    if doubtful is None:
        return longest, []
    start = f"fits {names[doubtful]} in several ways"
    # A table may hold only a part of the study, so that its names group alike in both ways proves nothing.
    if not pattern.is_for_cells and _grouping(longest) == _grouping(shortest):
        reading, reason = longest, "the other way groups the files alike"
    elif (met_by_longest := _reasons_met(longest)) != (met_by_shortest := _reasons_met(shortest)):
        reading = longest if met_by_longest > met_by_shortest else shortest
        reason = next(
            reason for reason, one, other in zip(_REASONS, met_by_longest, met_by_shortest, strict=True) if one != other
        )
    else:
        raise ReportgenError(
            f"--pattern {start}: as {_spelt(longest[doubtful])}, or as {_spelt(shortest[doubtful])}.",
            "Spell out more of it. A field that is repeated joins its parts, as in '{problem}_{problem}'.",
            suggestions=_spelt_out(template, longest[doubtful], shortest[doubtful]),
        )
    text = f"The pattern of names {start}. It was read as {_spelt(reading[doubtful])}, since {reason}."
    return reading, [Note("pattern", text)]


def _cells(reading: Sequence[Fields]) -> list[tuple[str, str]]:
    """Each file's algorithm and problem."""
    return [
        (fields.get("algorithm", ""), "/".join(fields.get(key, "") for key in ("problem", "dimension", "group")))
        for fields in reading
    ]


def _grouping(reading: Sequence[Fields]) -> list[tuple[int, int]]:
    """Which files share an algorithm and which a problem, whatever those are called."""
    algorithms: dict[str, int] = {}
    problems: dict[str, int] = {}
    return [
        (algorithms.setdefault(algorithm, len(algorithms)), problems.setdefault(problem, len(problems)))
        for algorithm, problem in _cells(reading)
    ]


_REASONS = (
    "only then are the runs numbers",
    "only then do the algorithms share their problems",
    "the other way leaves a single algorithm",
    "the other way leaves a single problem",
)


def _reasons_met(reading: Sequence[Fields]) -> tuple[bool, ...]:
    """What speaks for a reading, in the order of `_REASONS`, which is that of their weight."""
    cells = set(_cells(reading))
    algorithms, problems = {algorithm for algorithm, _ in cells}, {problem for _, problem in cells}
    linked, before = {min(algorithms)}, 0
    while len(linked) > before:
        before, met = len(linked), {problem for algorithm, problem in cells if algorithm in linked}
        linked = {algorithm for algorithm, problem in cells if problem in met}
    are_numbers = all(fields.get("run", "").isdigit() for fields in reading)
    return are_numbers, linked == algorithms, len(algorithms) > 1, len(problems) > 1


def _spelt(fields: Mapping[str, str]) -> str:
    return ", ".join(f"{key} '{text}'" for key, text in fields.items())


def _spelt_out(template: str, *readings: Fields) -> list[dict[str, str]]:
    """For each reading, the template with each field repeated for every part that it has there."""
    signs = "".join(re.findall(r"}([^{}*\w]|_)\{", template))
    patterns = []
    for fields in readings if signs else ():
        pattern = template
        for key, text in fields.items():
            field = f"{{{key}}}"
            pattern = pattern.replace(field, field + "".join(sign + field for sign in text if sign in signs), 1)
        patterns.append({"pattern": pattern})
    return patterns


@lru_cache(maxsize=16)
def compile_pattern(template: str, is_for_cells: bool = False) -> Pattern:
    """`{field}` and `*` stand for any text of a cell, or text within one part of a path; `**/` for any folders."""
    tokens = _TOKEN.split(template if is_for_cells else template.replace("\\", "/").removeprefix("./").lstrip("/"))
    names = tuple(token[1:-1] for token in tokens[1::2] if token[0] == "{")
    for name in names:
        if name not in FIELDS:
            raise ReportgenError(f"--pattern has no field {{{name}}}.", closest_names(name, FIELDS))
    if re.search("[{}]", "".join(tokens[::2])):
        raise ReportgenError("--pattern has a brace without its partner.", "Write it like '{algorithm}/{run}.csv'.")
    start, character, end = (r"\A", ".", "") if is_for_cells else ("(?:^|/)", "[^/]", r"(?:\.gz|\.bz2|\.xz)?")

    def expression(lazy: str) -> re.Pattern[str]:
        def piece(token: str) -> str:
            if not _TOKEN.fullmatch(token):
                return re.escape(token)
            if token[0] == "*":
                return "(?:[^/]+/)*" if token == "**/" else f"{character}*"
            return _NOT_WITHIN_A_NUMBER + ("([0-9]{1,9})" if token == "{dimension}" else f"({character}+{lazy})")

        return re.compile(start + "".join(map(piece, tokens)) + end + r"\Z")

    return Pattern(names, expression(""), expression("?"), is_for_cells)
