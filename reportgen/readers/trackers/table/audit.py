"""Show each parameter without a role to be harmless, or ask about it.

Unlike a table's column, a parameter is known to be a setting: it is never a measurement, and says nothing of outcomes.
"""

import re

import numpy as np

from reportgen.errors import ReportgenError
from reportgen.model.records import Column
from reportgen.readers.base import Outcome
from reportgen.readers.phrases import first_values, quoted_list
from reportgen.readers.tables.cells import Names, is_word
from reportgen.readers.tables.long.runs import group_numbers
from reportgen.readers.trackers.table.columns import RUN_NAME, RUN_STATUS, RunNames, RunTable
from reportgen.readers.unused import unused_column_advice
from reportgen.readers.vocabulary.columns import ROLE_OF, SETTINGS, are_epoch_times, incidental_role, key, words_of
from reportgen.settings import as_number

_OF_ONE_RUN = {"name", "id", "dir", "directory", "folder", "path", "file", "url", "port", "token", "prefix", "suffix"}
_DEVICES = {"gpu", "device", "cuda", "gpuid", "deviceid", "cudadevice", "cudavisibledevices"}
_COUNTS = {"n", "num", "number", "nb", "max", "min", "use"}


def unused_parameters(study: RunTable, cells: Names, names: RunNames) -> list[Column]:
    """Why each parameter without a role can be left out. `cells` tells each run's algorithm and problem."""
    taken = {name for headings in study.roles.values() for name in headings}
    # A run that broke down may not have got to log all its parameters.
    is_whole = np.array([run.outcome in (None, Outcome.OK) for run in study.runs])
    columns, settings = [], {}
    for name, column in study.columns.items():
        if name == RUN_STATUS and name not in taken:
            columns.append(Column(name, "status"))
        elif name not in taken:
            told = is_whole | column.where(map(bool, column.names))
            if reason := _why_harmless(name, column[told], cells[told], names.ids[told]):
                columns.append(Column(name, f"not used: {reason}"))
            else:
                settings[name] = column[told].used_names()
    if settings:
        raise _question(settings, study)
    columns += [Column(study.table.split, "split by --pattern")] if study.table.split else []
    return columns + [Column(name, "left out by --ignore") for name in study.table.ignored]


def _count(*columns: Names) -> int:
    return len(np.unique(group_numbers(columns)))


def _why_harmless(name: str, column: Names, cells: Names, ids: Names) -> str:
    values = column.used_names()
    if len(values) < 2:
        return "the same throughout"
    if _count(cells, column) == _count(cells):
        return "the same for all runs of an algorithm on a problem"
    words = words_of(name)
    if (role := incidental_role(name, values)) and not _COUNTS.intersection(words):
        return role
    if key(re.split(r"[./]", name)[-1]) in _DEVICES and not {"cpu", "false"} & set(map(str.lower, values)):
        return "a host name"
    numbers = [number for value in values if (number := as_number(value)) is not None]
    if len(numbers) == len(values) and are_epoch_times(min(numbers), max(numbers)):
        return "a timestamp"
    # A retry may share its folder with the first attempt.
    is_own = _count(cells, column) == len(column.codes) or ("" not in ids.names and _tells_ids(column, cells, ids))
    return "a name for each run" if is_own and _may_name_runs(name, values) else ""


def _tells_ids(column: Names, cells: Names, ids: Names) -> bool:
    return _count(cells, column) == _count(cells, column, ids) == _count(cells, ids)


def _may_name_runs(name: str, values: list[str]) -> bool:
    """A setting can differ for every run too, as in a random search."""
    role, words = ROLE_OF.get(key(name)), words_of(name)
    if name == RUN_NAME or role == "run":
        return True
    if role in ("algorithm", "problem") or key(name) in SETTINGS:
        return False
    is_text = all(is_word(value) and value[0] not in "[({" for value in values if value)
    return bool(_OF_ONE_RUN.intersection(words[-1:])) or (is_text and all(re.search(r"[\d/]", each) for each in values))


def _question(settings: dict[str, list[str]], study: RunTable) -> ReportgenError:
    candidates = {name: first_values(values) for name, values in settings.items()}
    advice = unused_column_advice(candidates, study.roles, can_pool=True)
    if "algorithm" in study.roles and len(settings) == 1 and ROLE_OF.get(key(*settings)) != "problem":
        advice["suggestions"].insert(0, {"parameter": next(iter(settings))})
    return ReportgenError(
        f"Runs that would count as repetitions differ in {quoted_list(candidates)}, and would be pooled unseen.",
        file=study.table.shown,
        **advice,
    )
