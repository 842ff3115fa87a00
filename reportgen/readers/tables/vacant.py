"""Runs that were started and gave no result: what is left of them among the files and folders of single runs."""

import posixpath
import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from reportgen.errors import ReportgenError
from reportgen.readers.base import Log, Outcome, Source
from reportgen.readers.discovery.naming import with_fields
from reportgen.readers.discovery.sources import File
from reportgen.readers.phrases import shell_option
from reportgen.readers.tables.dialects import Dialect
from reportgen.readers.tables.long.paths import path_names
from reportgen.readers.tables.table import Deselected, NoRows, NotRuns
from reportgen.settings import Settings

_LAST_NUMBER = r"\d+(?=\D*$)"


def lost_runs(
    files: Sequence[File], logs: Sequence[Log], refusals: Mapping[str, NotRuns], settings: Settings
) -> list[Log]:
    """A log for each file or folder that is named like those which gave `logs`, and gave nothing."""
    single = [log for log in logs if len(log.stretches["run"]) == 1]
    by_shape = {_shape(log.source): log for log in single if refusals}
    by_base = {_shape(posixpath.basename(log.source)): log for log in single if refusals}
    lost = []
    for source in (file.source for file in files if file.source.name in refusals):
        twin, error = by_shape.get(_shape(source.name)), refusals[source.name]
        model = twin or by_base.get(_shape(posixpath.basename(source.name)))
        if isinstance(error, NoRows) and "run" in source.fields:
            model = model or next(iter(logs), None)
        if model and not isinstance(error, Deselected):
            lost.append(_of_file(source, model, twin is not None, settings))
    lost += _of_folders(files, single)
    # An empty file beside a run's results, such as its error log, is no second run.
    present = {_names(log) for log in single} if lost else set()
    return list({_names(log): log for log in lost if log and _names(log) not in present}.values())


def _of_folders(files: Sequence[File], single: Sequence[Log]) -> list[Log]:
    """Where each run has a numbered folder, one that lacks the file of results is a run too."""
    listings = {id(file.listing): file.listing for file in files}.values()
    folders = {posixpath.dirname(name) for listing in listings for name in listing.files}
    seen = {name for listing in listings for name in (*listing.files, *listing.left_out)}
    models = {}
    for log in single:
        folder, run = posixpath.dirname(log.source), log.names("run")[0]
        name = posixpath.basename(folder)
        if log.named_runs and name.endswith(run) and _last_number(run) == _last_number(name) != "":
            models[_shape(folder)] = log
    lost = []
    for folder in sorted(folders):
        model = models.get(_shape(folder))
        if model and f"{folder}/{posixpath.basename(model.source)}" not in seen:
            names = dict(zip(("algorithm", "problem", "run"), _names(model), strict=True))
            names["run"] = re.sub(_LAST_NUMBER, _last_number(folder), names["run"])
            lost.append(without_result(model, names))
    return lost


def _last_number(text: str) -> str:
    return "".join(re.findall(_LAST_NUMBER, text))


def _shape(path: str) -> str:
    return re.sub(_LAST_NUMBER, "0", path)


def _names(log: Log) -> tuple[str, ...]:
    return tuple(log.names(role)[0] for role in ("algorithm", "problem", "run"))


def _of_file(source: Source, model: Log, is_twin: bool, settings: Settings) -> Log | None:
    """`model` is a log from a file named alike, whose path differs only in its last number if `is_twin`."""
    in_columns = [role for role in ("algorithm", "problem") if role in model.roles and role not in source.fields]
    names = path_names(source, settings, Dialect(), [*in_columns, *source.fields], [])[0] | dict(source.fields)
    run = names.get("run") or names.get("file run") or (_last_number(source.name) if is_twin else "")
    if not run:
        return None
    if in_columns and not is_twin:
        raise ReportgenError(
            f"This run left no results, so nothing says which {in_columns[0]} it belongs to.",
            f"Name that by its path with --pattern. If it is no run, add {shell_option('exclude', source.name)}.",
            source.shown,
            suggestions=[{"exclude": (source.name,)}],
        )
    names |= {role: model.names(role)[0] for role in in_columns}
    log = without_result(model, {"algorithm": names["algorithm"], "problem": names.get("problem", ""), "run": run})
    log = replace(
        log, source=source.name, batch=source.batch, problems=model.problems if "problem" in in_columns else ()
    )
    return with_fields(log, {role: name for role, name in source.fields.items() if role in ("dimension", "group")})


def without_result(model: Log, names: Mapping[str, str]) -> Log:
    """A log like `model` of one run with these names."""
    columns = {role: pd.Categorical([name]) for role, name in names.items()}
    columns |= {role: np.full(1, np.nan) for role in ("effort", "value") if role in model.columns}
    columns |= {"solved": np.zeros(1, bool)} if "solved" in model.columns else {}
    columns |= {"outcome": np.full(1, Outcome.NO_RESULT, np.int8)}
    return replace(model, columns=columns, notes=(), labels={}, run_parts={}, units=None, costs={}, problem_facts={})
