"""The algorithm and the run that the folders of Stable-Baselines3 and RL Zoo name, since their files do not."""

import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import replace

from reportgen.errors import ReportgenError
from reportgen.model.records import Note
from reportgen.readers.base import Log
from reportgen.readers.discovery.sources import File
from reportgen.readers.phrases import first_few

SEED = re.compile(r"(?:^|[_.-])(?:seed|run|rep|trial)[_=-]?(\d+)(?=$|[_.-])|^(\d+)$", re.IGNORECASE)
COMMON_FOLDERS = ("", "log", "logs", "monitor", "monitors", "monitor_logs", "train")


def algorithm_and_run(
    file: File, prefix: str, environment: str, common: Collection[str] = COMMON_FOLDERS
) -> tuple[str, str]:
    """`prefix` is the part of the file's name that tells runs apart, and `common` are folders that name nothing."""
    path = f"{file.folder}/{prefix}" if prefix else file.folder
    algorithm, run = _names(path, environment, common)
    if not algorithm:
        algorithm, _ = _names(file.folder_above, environment, common)
    return algorithm or path, run


def pooled_notes(file: File, algorithm: str, run: str) -> list[Note]:
    """What to say of the names that `algorithm_and_run` gave, unless the user names the algorithm."""
    if not run or "algorithm" in file.source.fields:
        return []
    text = f"Paths that differ only in a seed or a run's number are repeated runs of {algorithm}."
    return [Note("pooled", text, algorithm=algorithm)]


def with_numbered_folders(logs: Sequence[Log], files: dict[str, File], glob: str) -> list[Log]:
    """RL Zoo numbers its experiments alike whether a seed or a setting changed. Only their config.yml tells which.

    `glob` stands for the names of the files in a suggested pattern.
    """
    notes = {}
    for (algorithm, environment), members in _files_in_numbered_folders(logs, files).items():
        folders = sorted({file.folder for file in members})
        if len(folders) < 2:
            continue
        _check_same_config(members, environment, folders, glob)
        text = f"{first_few(folders)} count as runs of one algorithm, since their config.yml files are the same."
        notes[members[0].source.name] = Note("pooled", text, algorithm=algorithm)
    return [replace(log, notes=(*log.notes, notes[log.source])) if log.source in notes else log for log in logs]


def _files_in_numbered_folders(logs: Sequence[Log], files: dict[str, File]) -> dict[tuple[str, str], list[File]]:
    """By algorithm and environment, the files in folders such as CartPole-v1_3 that no pattern explains."""
    numbered = defaultdict(list)
    for log in logs:
        file = files[log.source]
        environment = log.names("problem")[0].replace("/", "-")
        is_numbered = environment and re.search(rf"(^|/){re.escape(environment)}_\d+$", file.folder)
        is_explained = "algorithm" in file.source.fields or "run" in file.source.fields
        if is_numbered and not is_explained:
            numbered[log.names("algorithm")[0], environment].append(file)
    return numbered


def _check_same_config(files: Sequence[File], environment: str, folders: Sequence[str], glob: str) -> None:
    configs = [file.beside(f"{environment}/config.yml") for file in files]
    contents = {config.source.path.read_bytes() for config in configs if config}
    differ = len(contents) > 1
    if differ or not all(configs):
        raise _runs_or_settings(folders, differ, glob)


def _runs_or_settings(folders: Sequence[str], differ: bool, glob: str) -> ReportgenError:
    runs, settings = "{algorithm}/*_{run}/" + glob, "{algorithm}/*_{algorithm}/" + glob
    evidence = "their config.yml files differ" if differ else "no config.yml says which"
    return ReportgenError(
        f"The folders {first_few(folders)} may be repeated runs or different settings, and {evidence}.",
        f"For repeated runs add --pattern '{runs}', and for settings --pattern '{settings}'.",
        suggestions=[{"pattern": pattern} for pattern in ((settings, runs) if differ else (runs, settings))],
    )


def _names(path: str, environment: str, common: Collection[str]) -> tuple[str, str]:
    """The algorithm and the run in paths such as ppo/seed3, ppo_seed3 and RL Zoo's ppo/CartPole-v1_3."""
    words, run = [], ""
    for part in path.split("/"):
        if environment:
            part = re.sub(rf"(^|[_-]){re.escape(environment.replace('/', '-'))}(?=$|[_-])", "", part).strip("_-")
        if seed := SEED.search(part):
            run, part = seed[1] or seed[2], (part[: seed.start()] + part[seed.end() :]).strip("_.-")
        words.append(part)
    # The first part is the input itself, which names the algorithm only if nothing below it does.
    return "/".join(word for word in words[1:] if word.lower() not in common) or words[0], run
