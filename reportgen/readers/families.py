"""Runs whose names or folders differ by words, such as berlin_1 and paris_1, are unlikely to be repetitions."""

import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from statistics import median

from reportgen.errors import ReportgenError
from reportgen.readers.base import Request, Source
from reportgen.readers.phrases import first_values, shell_option

RUN_NAMES = "run names"


def family_of(name: str) -> str:
    """The words of a name that hold no digit."""
    return " ".join(re.findall(r"(?<![^\W_])[^\W\d_]+(?![^\W_])", name))


def check_folder_families(runs: Sequence[tuple[Hashable, str, Source]], request: Request) -> None:
    """Settings often lack the data set, which only a folder names. Each run has its cell, its path and its file.

    A `--pattern` with fields has said what the folders mean.
    """
    if "{" in (request.settings.pattern or ""):
        return
    sizes, examples = Counter[tuple[Hashable, str]](), defaultdict[Hashable, dict[str, tuple[str, Source]]](dict)
    for cell, path, source in runs:
        family = family_of(path)
        sizes[cell, family] += 1
        examples[cell].setdefault(family, (path, source))
    mixed = [cell for cell, families in examples.items() if len(families) > 1]
    if not mixed or median(sizes[cell, family] for cell in mixed for family in examples[cell]) < 2:
        return
    if request.is_ignored(RUN_NAMES):
        return
    paths, sources = zip(*examples[mixed[0]].values(), strict=True)
    example = _example(sources[0].name, sources[1].name)
    raise ReportgenError(
        "Runs that would count as repetitions lie under different names, and no parameter says what these mean.",
        f"Make that part of the path a {{problem}} or an {{algorithm}} of --pattern{example}. "
        f"If the runs are repetitions all the same, add {shell_option('ignore', RUN_NAMES)}.",
        sources[0].shown,
        suggestions=[{"ignore": (RUN_NAMES,)}],
        candidates={RUN_NAMES: first_values(paths, width=90)},
    )


def _example(one: str, other: str) -> str:
    """A pattern for the first folder in which two paths differ, if it holds no number that could be a run's."""
    *folders, _ = one.split("/")
    place = next((at for at, pair in enumerate(zip(folders, other.split("/"), strict=False)) if len(set(pair)) > 1), 0)
    if not place or re.search(r"(?<![^\W_])\d", folders[place]):
        return ""
    return ", as in " + shell_option("pattern", "{problem}" + "/*" * (len(folders) - place))
