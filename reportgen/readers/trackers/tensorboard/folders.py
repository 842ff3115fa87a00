"""Which folders of event files make one run. Some writers give parts of a run sub-folders of their own."""

import posixpath
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from reportgen.readers.discovery.sources import File

if TYPE_CHECKING:
    from reportgen.readers.trackers.tensorboard.events import EventFile

_PHASES = ("train", "training", "validation", "valid", "val", "eval", "evaluation", "test")


@dataclass(frozen=True, kw_only=True)
class Part:
    """An event file of a run, with what its sub-folder adds to the names of its metrics."""

    file: File
    folder: str
    events: "EventFile"
    before_tag: str = ""
    after_tag: str = ""

    def metric(self, tag: str) -> str:
        return f"{self.before_tag}{tag}{self.after_tag}"


Folders = Mapping[str, Sequence[Part]]


def parts_by_run(parts: Sequence[Part]) -> dict[str, list[Part]]:
    """The parts of each run in the order of their writing, by the run's folder. They are of one input."""
    folders = defaultdict(list)
    for part in parts:
        folders[part.folder].append(part)
    summaries = defaultdict(list)
    for folder, members in folders.items():
        if posixpath.dirname(folder) in folders and all(map(_is_summary, members)):
            summaries[posixpath.dirname(folder)].append(folder)
    sums_up_run = {each for group in summaries.values() if _have_equal_parameters(group, folders) for each in group}
    runs: defaultdict[str, list[Part]] = defaultdict(list)
    for folder, members in folders.items():
        if folder in sums_up_run:
            run, members = _summary_of_run(folder, folders)
        else:
            run, members = _curve_of_run(folder, folders) or _phase_of_run(folder, members) or (folder, members)
        runs[run] += members
    # A folder above the runs may hold a file without scalars, such as the description of a sweep.
    above = {run.rsplit("/", depth)[0] for run in runs for depth in range(1, run.count("/") + 1)}
    return {
        run: sorted(members, key=lambda part: (part.events.opened, part.file.key))
        for run, members in runs.items()
        if run not in above or _tags(members)
    }


def _tags(parts: Sequence[Part]) -> set[str]:
    return {tag for part in parts for tag in part.events.tags}


def _is_summary(part: Part) -> bool:
    """`add_hparams` writes the settings and one value of each metric."""
    rows = (rows for session in part.events.sessions for rows in session.scalars.values())
    return part.events.closes_hparams and all(len(each) == 1 for each in rows)


def _have_equal_parameters(siblings: Sequence[str], folders: Folders) -> bool:
    """One writer may also serve a whole sweep, and then each call of `add_hparams` is a run."""
    first = folders[siblings[0]][0].events.parameters
    is_one_run = len(siblings) == 1 or bool(_tags(folders[posixpath.dirname(siblings[0])]))
    return is_one_run and all(part.events.parameters == first for each in siblings for part in folders[each])


def _summary_of_run(folder: str, folders: Folders) -> tuple[str, list[Part]]:
    """A last value that is named like a curve must not pass for a point of it."""
    run = posixpath.dirname(folder)
    prefix = "hparams/" if _tags(folders[folder]) & _tags(folders[run]) else ""
    return run, [replace(part, before_tag=prefix) for part in folders[folder]]


def _curve_of_run(folder: str, folders: Folders) -> tuple[str, list[Part]] | None:
    """`add_scalars` writes each curve of a tag to TAG_CURVE in PyTorch, and to TAG/CURVE in tensorboardX."""
    if len(tags := _tags(folders[folder])) != 1:
        return None
    tag = tags.pop()
    for start in (f"/{tag.replace('/', '_')}_", f"/{tag}/"):
        run, _, curve = folder.rpartition(start)
        if run in folders and not _is_named_by_user(curve, folders[folder]):
            return run, [replace(part, after_tag=f"/{curve}") for part in folders[folder]]
    return None


def _phase_of_run(folder: str, parts: Sequence[Part]) -> tuple[str, list[Part]] | None:
    """Keras writes the same tags to `train` and to `validation`."""
    run, phase = posixpath.split(folder)
    if not run or phase not in _PHASES or _is_named_by_user(phase, parts):
        return None
    return run, [replace(part, before_tag=f"{phase}/") for part in parts]


def _is_named_by_user(name: str, parts: Sequence[Part]) -> bool:
    """Whether `--pattern` makes this the name of an algorithm, a problem or a run."""
    return name in parts[0].file.source.fields.values()
