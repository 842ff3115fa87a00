"""Decide whether logs that give one name to their algorithm hold one algorithm, or several."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import combinations

from reportgen.model.records import Note, natural_order
from reportgen.readers.base import Log, Reader
from reportgen.readers.discovery.sources import File
from reportgen.readers.phrases import first_few, stem

_ARCHIVE = re.compile(r"\.(zip|tar(\.\w+)?|t[gbx]z2?)(?=/|$)", re.IGNORECASE)
_BATCH = re.compile(r"(?<![a-z])(seed|run|rep|trial|batch|part|job|worker)[_=-]?\d+(of\d+)?", re.IGNORECASE)

Instances = dict[str, set[str]]
"""The runs on each problem."""


@dataclass(frozen=True, kw_only=True)
class FileLog:
    """A log, with the file that it names as its source and the reader that made it."""

    log: Log
    file: File
    reader: Reader

    @property
    def origin(self) -> str:
        """The input, or the folder of an input that is one file; or the file, where each is an experiment."""
        source, listing = self.file.source, self.file.listing
        if self.reader.experiment == "file" and not listing.name:
            return posixpath.join(posixpath.dirname(source.name), stem(source.name))
        return self.file.folder if source.alone else listing.label

    @property
    def place(self) -> str:
        """Where its experiment lies."""
        return self.file.folder if self.reader.experiment == "folder" else self.origin

    @property
    def is_named_on_purpose(self) -> bool:
        """Whether the user or a column names the algorithms, so that equal names are one algorithm anywhere."""
        in_a_column = self.reader.experiment == "input" and "algorithm" in self.log.roles
        return in_a_column or "algorithm" in self.file.source.fields

    @property
    def has_run_in_path(self) -> bool:
        return "run" in self.file.source.fields or (self.reader.runs_in_paths and self.log.named_runs)


def separate_names(algorithm: str, holders: Sequence[FileLog], shared: Collection[str]) -> tuple[list[str], list[Note]]:
    """A name for each log that holds this algorithm. `shared` are the origins and places that hold others too."""
    origins, places = [each.origin for each in holders], [each.place for each in holders]
    settings = [each.log.setting for each in holders]
    is_default = all(algorithm.lower() in each.reader.default_names for each in holders)
    experiments = _without_counters(places)
    has_company = any(place in shared for place in places)
    if is_default and _overlap(algorithm, holders, places):
        names = _folder_names(algorithm, places, has_company, is_default)
        cause = "which is the logger's default, in folders that share problems"
    elif _overlap(algorithm, holders, origins):
        holds_others = any(origin in shared for origin in origins)
        names = [f"{origin}/{algorithm}" if holds_others else origin for origin in origins]
        cause = "but were given separately and share problems"
    elif _overlap(algorithm, holders, settings):
        names = [f"{algorithm} ({setting})" if setting else algorithm for setting in settings]
        cause = "but with different descriptions"
    elif _repeat_each_other(algorithm, holders, experiments):
        names = _folder_names(algorithm, _top_folders(algorithm, holders, experiments), has_company, is_default)
        cause = "but in differently named folders that repeat the same problems and instances"
    else:
        return [algorithm] * len(holders), _pooled_notes(algorithm, holders, experiments)
    apart = first_few(natural_order(names))
    text = f"{apart} were logged under the one name '{algorithm}', {cause}, so they were kept apart."
    hint = f"To pool the runs of '{algorithm}', give their inputs as NAME=PATH with the same NAME."
    return names, [Note("kept_apart", text, hint=hint)]


def _overlap(algorithm: str, holders: Sequence[FileLog], keys: Sequence[str]) -> bool:
    """Whether logs with different keys share a problem; or a run on it, where paths tell the runs apart."""
    if len(set(keys)) < 2:
        return False
    by_run = all(each.has_run_in_path for each in holders)
    cells = [
        (problem, run)
        for instances in _instances(algorithm, holders, keys).values()
        for problem, runs in instances.items()
        for run in (runs if by_run else [""])
    ]
    return len(set(cells)) < len(cells)


def _instances(algorithm: str, holders: Sequence[FileLog], keys: Sequence[str]) -> dict[str, Instances]:
    by_key: dict[str, Instances] = defaultdict(dict)
    for each, key in zip(holders, keys, strict=True):
        stretches = each.log.stretches
        for name, problem, run in zip(stretches["algorithm"], stretches["problem"], stretches["run"], strict=True):
            if name == algorithm:
                by_key[key].setdefault(problem, set()).add(f"{each.log.repetition} {run}")
    return by_key


def _without_counters(places: Sequence[str]) -> list[str]:
    """The folders without what only counts repetitions: a seed, a batch, or the number added to a name in use."""
    known = set(places)

    def without_counter(place: str) -> str:
        if not (counter := re.fullmatch(r"(.+)([-/])([0-9]{1,9})", place)):
            return place
        base, sign, number = counter.groups()
        if sign == "-" and (base in known or re.fullmatch(r"0\d\d", number)):
            return base
        if sign == "/" and {f"{base}/{int(number) + step:0{len(number)}}" for step in (-1, 1)} & known:
            return base
        return place

    return [_BATCH.sub(r"\1", without_counter(place)) for place in places]


def _repeat_each_other(algorithm: str, holders: Sequence[FileLog], experiments: Sequence[str]) -> bool:
    """Whether two folders are separate experiments, and not parts of one.

    They are if they ran the very same instances of a problem. One shared instance is enough where they are separate
    archives, or where their names differ only in a number, which then is a setting.
    """
    if len(set(experiments)) < 2:
        return False
    by_problem = defaultdict(list)
    for folder, instances_by_problem in _instances(algorithm, holders, experiments).items():
        for problem, instances in instances_by_problem.items():
            by_problem[problem].append((folder, instances))
    for folders in by_problem.values():
        for (one, here), (other, there) in combinations(folders, 2):
            if here == there or (not here.isdisjoint(there) and _look_apart(one, other)):
                return True
    return False


def _look_apart(one: str, other: str) -> bool:
    return _archive_of(one) != _archive_of(other) or re.split(r"[\d.]+", one) == re.split(r"[\d.]+", other)


def _top_folders(algorithm: str, holders: Sequence[FileLog], experiments: Sequence[str]) -> list[str]:
    """The paths cut as short as still tells the experiments apart, so that the parts of each stay together."""
    for depth in range(1, max(folder.count("/") for folder in experiments) + 1):
        tops = ["/".join(folder.split("/")[:depth]) for folder in experiments]
        groups = [[place for place, each in enumerate(tops) if each == top] for top in set(tops)]
        if not any(
            _repeat_each_other(algorithm, [holders[place] for place in group], [experiments[place] for place in group])
            for group in groups
        ):
            return tops
    return list(experiments)


def _archive_of(folder: str) -> str:
    return folder[: max((suffix.end() for suffix in _ARCHIVE.finditer(folder)), default=0)]


def _folder_names(algorithm: str, folders: Sequence[str], has_company: bool, is_default: bool) -> list[str]:
    """The part of each folder's path that tells it from the others, with the algorithm's name unless it says so."""
    bare = [_ARCHIVE.sub("", folder) for folder in folders]
    paths = bare if len(set(bare)) == len(set(folders)) else folders
    common = posixpath.commonpath(paths)
    tails = [path.removeprefix(common + "/") for path in paths]
    says_it = is_default or all(algorithm.lower() in tail.lower() for tail in tails)
    return tails if says_it and not has_company else [f"{tail}/{algorithm}" for tail in tails]


def _pooled_notes(algorithm: str, holders: Sequence[FileLog], experiments: Sequence[str]) -> list[Note]:
    places = natural_order(each.place for each in holders)
    if len(places) < 2:
        return []
    if len(set(experiments)) == 1:
        reason = "the folders differ only in a counter"
    elif _overlap(algorithm, holders, experiments):
        reason = "none repeats another's set of instances"
    else:
        reason = "they cover different problems or runs"
    text = f"The runs of {algorithm} in {first_few(places)} were pooled, since they bear one name and {reason}."
    return [Note("pooled", text, algorithm=algorithm)]
