"""IOHprofiler experiments with a `.info` index."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

import numpy as np

from reportgen.readers.base import Log
from reportgen.readers.discovery.sources import File
from reportgen.readers.formats import info
from reportgen.readers.formats.blocks import blocks
from reportgen.readers.formats.experiment import Experiment, missing_data
from reportgen.readers.formats.ioh import problem_of, setting_of
from reportgen.settings import Settings

NAME = "IOHprofiler (legacy)"

_OPENING = '"function evaluation"'


def detect(file: File) -> bool:
    """Only the data file tells this index from COCO's."""
    data = _data(file, info.first_data_path(file)) if info.is_index(file) else None
    return bool(data and data.start.startswith(_OPENING.encode()))


def read(files: Sequence[File], settings: Settings) -> list[Log]:
    experiments: dict[tuple[str, bool | None], Experiment] = defaultdict(lambda: Experiment(files[0].folder))
    for index in files:
        for entry in info.entries(index):
            if index.excludes(entry.path) or not entry.runs:
                continue
            if not (data := _data(index, entry.path)):
                raise missing_data(index, entry.path, entry.line)
            keys, found = entry.keys, blocks(data.source, _OPENING, (0, 2))
            experiment = experiments[setting_of([keys.get("algInfo", "")]), _maximize(keys, found.runs)]
            experiment.check(entry.runs, data, found)
            experiment.exact &= data.source.name.endswith(".dat")
            problem = problem_of(keys["funcId"], keys.get("funcName", ""), entry.dimension)
            experiment.add(keys["algId"], problem, entry.runs, found.runs)
    return [
        experiment.log(NAME, "objective value", maximize, {"value": "best-so-far f(x)"}, setting)
        for (setting, maximize), experiment in experiments.items()
    ]


def _data(index: File, path: str) -> File | None:
    found = (index.beside(path.removesuffix("dat") + suffix) for suffix in ("dat", "tdat", "cdat"))
    return next((file for file in found if file and file.head), None)


def _maximize(keys: Mapping[str, str], runs: Sequence[np.ndarray]) -> bool | None:
    """The flag, else the way in which the best value moves. The suite's name is no safe guide."""
    if flag := keys.get("maximization"):
        return flag.upper().startswith("T")
    rises = {bool(rows[-1, 1] > rows[0, 1]) for rows in runs if len(rows) and rows[-1, 1] != rows[0, 1]}
    return rises.pop() if len(rises) == 1 else None
