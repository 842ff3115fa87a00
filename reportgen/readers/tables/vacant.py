"""Files without rows among the files of single runs. Each is a run that was started and gave no result."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from reportgen.errors import ReportgenError
from reportgen.readers.base import Log, Outcome, Source
from reportgen.readers.discovery.naming import with_fields
from reportgen.readers.phrases import typed
from reportgen.readers.tables.dialects import Dialect
from reportgen.readers.tables.long.paths import path_names
from reportgen.settings import Settings


def vacant_logs(empty: Sequence[Source], logs: Sequence[Log], settings: Settings) -> list[Log]:
    """A log for each of the `empty` files that is named like those which gave `logs`."""
    if not empty:
        return []
    single = [log for log in logs if len(log.names("run")) == len(log.names("problem")) == 1]
    by_shape = {_shape(log.source): log for log in single}
    by_base = {_shape(log.source.rpartition("/")[2]): log for log in single}
    vacant = []
    for source in empty:
        twin = by_shape.get(_shape(source.name))
        model = twin or by_base.get(_shape(source.name.rpartition("/")[2]))
        model = model or (next(iter(logs), None) if "run" in source.fields else None)
        if model and (log := _vacant_log(source, model, twin is not None, settings)):
            vacant.append(log)
    # An empty file beside a run's results, such as its error log, is no second run.
    present = {_names(log) for log in single}
    return list({_names(log): log for log in vacant if _names(log) not in present}.values())


def _shape(path: str) -> str:
    return re.sub(r"\d+(?=\D*$)", "0", path)


def _names(log: Log) -> tuple[str, ...]:
    return tuple(log.names(role)[0] for role in ("algorithm", "problem", "run"))


def _vacant_log(source: Source, model: Log, is_twin: bool, settings: Settings) -> Log | None:
    """`model` is a log from a file named alike, whose path differs only in its last number if `is_twin`."""
    in_columns = [role for role in ("algorithm", "problem") if role in model.roles and role not in source.fields]
    names = path_names(source, settings, Dialect(), [*in_columns, *source.fields], [])[0] | dict(source.fields)
    number = re.findall(r"\d+", source.name)[-1:] if is_twin else []
    run = names.get("run") or names.get("file run") or "".join(number)
    if not run:
        return None
    if in_columns and not is_twin:
        raise ReportgenError(
            f"This run left no rows, so nothing says which {in_columns[0]} it belongs to.",
            f"Name that by its path with --pattern. If it is no run, add {typed('exclude', source.name)}.",
            source.shown,
            suggestions=[{"exclude": (source.name,)}],
        )
    names |= {role: model.names(role)[0] for role in in_columns}
    cells = {"algorithm": names["algorithm"], "problem": names.get("problem", ""), "run": run}
    columns = {role: pd.Categorical([name]) for role, name in cells.items()}
    columns |= {role: np.full(1, np.nan) for role in ("effort", "value") if role in model.columns}
    columns |= {"solved": np.zeros(1, bool)} if "solved" in model.columns else {}
    log = replace(
        model,
        source=source.name,
        columns=columns | {"outcome": np.full(1, Outcome.NO_RESULT, np.int8)},
        problems=model.problems if "problem" in in_columns else (),
        notes=(),
        labels={},
        run_parts={},
        units=None,
        batch=source.batch,
    )
    return with_fields(log, {role: name for role, name in source.fields.items() if role in ("dimension", "group")})
