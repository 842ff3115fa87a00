"""IOHprofiler experiments with a `.info` index."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence

import numpy as np

from reportgen.readers.base import Contents, Log, Reader, Request
from reportgen.readers.discovery.sources import File, by_folder
from reportgen.readers.formats import info
from reportgen.readers.formats.blocks import blocks
from reportgen.readers.formats.experiment import DEFAULT_NAMES, Experiment, missing_data
from reportgen.readers.formats.ioh import problem_of, repetition_of, setting_of

NAME = "IOHprofiler (legacy)"

_OPENING = '"function evaluation"'


def _claims(file: File) -> bool:
    """Only the data file tells this index from COCO's."""
    data = _data(file, info.first_data_path(file)) if info.is_index(file) else None
    return bool(data and data.start.startswith(_OPENING.encode()))


def _read(files: Sequence[File], request: Request) -> Contents:
    return Contents.of_all(NAME, files, [log for folder in by_folder(files) for log in _logs(folder)])


def _logs(files: Sequence[File]) -> list[Log]:
    experiments: dict[tuple[str, bool | None], Experiment] = defaultdict(lambda: Experiment(files[0]))
    for index in files:
        for entry in info.entries(index):
            if index.excludes(entry.path):
                continue
            if not (data := _data(index, entry.path)):
                if entry.runs:
                    raise missing_data(index, entry.path, entry.line)
                continue
            keys, content = entry.keys, blocks(data.source, _OPENING, (0, 2))
            experiment = experiments[setting_of([keys.get("algInfo", "")]), _maximize(keys, content.runs)]
            experiment.check(entry.runs, data, content)
            experiment.exact &= data.source.name.lower().endswith(".dat")
            problem = problem_of(keys["funcId"], keys.get("funcName", ""), entry.dimension)
            experiment.add(keys["algId"], problem, entry.runs, content.runs, content.cut)
            experiment.repetitions.add(repetition_of([keys.get("algInfo", "")]))
            experiment.other_columns |= _other_columns(data)
    return [
        experiment.log(NAME, "objective value", maximize, {"algorithm": "algId", "value": "best-so-far f(x)"}, setting)
        for (setting, maximize), experiment in experiments.items()
    ]


def _data(index: File, path: str) -> File | None:
    candidates = (index.beside(path.removesuffix("dat") + suffix) for suffix in ("dat", "tdat", "cdat"))
    return next((file for file in candidates if file and file.head), None)


def _other_columns(data: File) -> dict[str, str]:
    names = re.findall(r'"([^"]*)"', data.start.decode(errors="replace").splitlines()[0] if data.start else "")
    roles = dict.fromkeys(names[1:2], "not used: the current value, not the best so far")
    roles |= dict.fromkeys(names[3:5], "not used: it is on another scale for each instance")
    return roles | dict.fromkeys(names[5:], "not used: a parameter logged beside the value")


def _maximize(keys: Mapping[str, str], runs: Sequence[np.ndarray]) -> bool | None:
    """The flag, else the way in which the best value moves. The suite's name is no safe guide."""
    if flag := keys.get("maximization"):
        return flag.upper().startswith("T")
    rises = {bool(rows[-1, 1] > rows[0, 1]) for rows in runs if len(rows) and rows[-1, 1] != rows[0, 1]}
    return rises.pop() if len(rises) == 1 else None


READER = Reader(
    name=NAME,
    claims=_claims,
    read=_read,
    is_fixed_format=True,
    owns_input=True,
    experiment="folder",
    default_names=DEFAULT_NAMES,
)
