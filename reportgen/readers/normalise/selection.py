"""What the options for tables mean for the logs of a fixed format."""

from dataclasses import replace

from reportgen.errors import ReportgenError, closest_names
from reportgen.readers.base import Log
from reportgen.settings import Settings

_OF_PROBLEMS = ("function", "dimension", "group")
_KEYS = ("algorithm", "problem", "run", *_OF_PROBLEMS)


def selected(log: Log, settings: Settings) -> Log:
    """The rows that `--where` keeps, by their names or by their problem's function, dimension or group."""
    for key, wanted in settings.where.items():
        if key in _OF_PROBLEMS:
            kept = log.columns["problem"].isin([p.name for p in log.problems if str(getattr(p, key)) == wanted])
        elif key in _KEYS:
            kept = log.columns[key] == wanted
        else:
            continue
        log = replace(log, columns={role: column[kept] for role, column in log.columns.items()})
        problems = {"", *log.columns["problem"].unique()}
        log = replace(log, notes=tuple(note for note in log.notes if note.problem in problems))
    return log


def refuse_unused(log: Log, settings: Settings) -> None:
    """Where no table was read, an option that would change nothing must not seem to have worked."""
    for key in settings.where:
        if key not in _KEYS:
            raise ReportgenError(f"--where: {log.format} logs have no column '{key}'.", closest_names(key, _KEYS))
    for role in ("value", "effort"):
        if (column := getattr(settings, role)) and column not in (*log.roles.values(), getattr(log, role)):
            raise ReportgenError(f"{log.format} logs have no {role} '{column}' to choose.", f"Drop --{role}.")
    if settings.parameter:
        remedy = "Drop it, and name each setting with NAME=PATH or --pattern."
        raise ReportgenError(f"--parameter names a column of a table, and these are {log.format} logs.", remedy)
