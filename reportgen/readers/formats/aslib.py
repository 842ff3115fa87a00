"""Scenarios of the Algorithm Selection Library."""

import csv
import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from reportgen.errors import ReportgenError, closest_names
from reportgen.model.records import Note, Problem
from reportgen.readers.base import Log, Source
from reportgen.readers.discovery.sources import File
from reportgen.readers.formats.parsing import MEND, cut_note, damaged, lines_of
from reportgen.readers.phrases import counted
from reportgen.settings import Settings, as_number

NAME = "ASlib"

_STATUSES = ("ok", "timeout", "memout", "not_applicable", "crash", "other")
_TIME = re.compile(r"time|^par_?\d+$", re.IGNORECASE)


def detect(file: File) -> bool:
    return b"@" in file.head and all(
        re.search(rb"(?i)[\r\n]@attribute\s+['\"]?%s\b" % name, file.start) for name in (b"algorithm", b"runstatus")
    )


def read(files: Sequence[File], settings: Settings) -> list[Log]:
    return [_log(file, settings) for file in files]


def _log(file: File, settings: Settings) -> Log:
    source, description = file.source, file.beside("description.txt")
    text = "\n".join(lines_of(description.source)) if description else ""
    table, notes = _table(source)
    measures = list(table.columns[3:-1])
    described = _listed(text, "performance_measures")
    measure = settings.value or settings.effort or next((name for name in described if name in measures), measures[0])
    if measure not in measures:
        raise ReportgenError(f"It has no measure {measure!r}.", closest_names(measure, measures), source.shown)
    kind, direction = (
        dict(zip(described or measures, _listed(text, key), strict=False)).get(measure, "").lower()
        for key in ("performance_type", "maximize")
    )
    values = pd.to_numeric(table[measure], errors="coerce").astype(float)
    status = table.iloc[:, -1].str.lower()
    is_time = kind == "runtime" if kind else bool(_TIME.search(measure))
    sound = status.isin(_STATUSES) & (values.notna() | table[measure].str.lower().isin(["?", "", "na", "nan"]))
    if is_time:
        sound &= ~(values < 0) & ((status != "ok") | np.isfinite(values))
    if not sound.all():
        raise damaged(",".join(table.loc[line := sound.idxmin()]), source, line)
    roles = dict(zip(("problem", "run", "algorithm"), table.columns, strict=False))
    names = {role: pd.Categorical(table[column]) for role, column in roles.items()}
    log = Log(NAME, source.name, names, roles=roles, notes=notes)
    if is_time:
        cutoff = as_number("".join(_listed(text, "algorithm_cutoff_time")))
        return _timed(log, measure, values.to_numpy(), (status == "ok").to_numpy(), max(cutoff or 0, 0))
    # A run that ran out of time still has the best solution it found; one that broke down has none.
    columns = {**names, "value": values.where(status.isin(["ok", "timeout"])).to_numpy()}
    maximize = {"true": True, "yes": True, "false": False, "no": False}.get(direction)
    return replace(log, columns=columns, value=measure, maximize=maximize, roles=roles | {"value": measure})


def _timed(log: Log, measure: str, times: np.ndarray, ok: np.ndarray, cutoff: float) -> Log:
    """Unsolved runs end at the cutoff, whether the file shows it, a little more, or a multiple as a penalty."""
    notes = list(log.notes)
    if not cutoff and not ok.all():
        penalty = re.fullmatch(r"par_?([1-9]\d?)", measure, re.IGNORECASE)
        unsolved = times[~ok & np.isfinite(times)] / (int(penalty[1]) if penalty else 1)
        cutoff = float(np.concatenate([times[ok], unsolved]).max(initial=0))
        text = f"No description.txt gives the cutoff of {log.source}, so the longest run, {cutoff:g}, was taken for it."
        notes.append(Note("cutoff", text))
    solved = ok & (times <= (cutoff or np.inf))
    if late := int((ok & ~solved).sum()):
        notes.append(
            Note("cutoff", f"{counted(late, 'run')} marked ok took longer than the cutoff: counted as unsolved.")
        )
    return replace(
        log,
        columns={**log.columns, "effort": np.where(solved, times, cutoff), "solved": solved},
        effort="seconds" if _TIME.search(measure) else measure,
        problems=tuple(Problem(name, budget=cutoff or None) for name in log.columns["problem"].categories),
        roles={**log.roles, "effort": measure, "solved": "runstatus"},
        notes=tuple(notes),
    )


def _listed(description: str, key: str) -> list[str]:
    """A key's value or values. Descriptions resemble YAML, but some published ones are not valid as such."""
    found = re.search(rf"(?m)^{key} *:(.*(?:\s*\n[ \t]*-.*)*)", description)
    items = re.split(r",|\n[ \t]*-", re.sub(" #.*", "", found[1])) if found else []
    return [bare for item in items if (bare := item.strip(" \t\r\n[]'\""))]


def _table(source: Source) -> tuple[pd.DataFrame, tuple[Note, ...]]:
    """The ARFF file's cells as text, indexed by line."""
    parts = re.split(r"(?im)^@data\b", "\n".join(lines_of(source)), maxsplit=1)
    head, body = parts[0], "".join(parts[1:])
    names = ["".join(name) for name in re.findall(r"(?im)^@attribute\s+(?:'(.*?)'|\"(.*?)\"|(\S+))", head)]
    if len(names) < 5 or len(set(names)) < len(names) or (names[2] + names[-1]).lower() != "algorithmrunstatus":
        problem = "Its attributes are not an instance, a repetition, algorithm, the measures and runstatus."
        raise ReportgenError(problem, MEND, source.shown)
    lines, notes = body.split("\n"), []
    last = lines[-1].strip()
    if last and last[0] != "%" and last.rpartition(",")[2].strip(" '\"").lower() not in _STATUSES:
        lines.pop()
        notes.append(cut_note(source))
    rows = {}
    for number, line in enumerate(map(str.strip, lines), head.count("\n") + 1):
        if line and line[0] != "%":
            rows[number] = cells = _cells(line)
            if len(cells) != len(names):
                raise damaged(line, source, number)
    return pd.DataFrame(list(rows.values()), list(rows), names, dtype=str), tuple(notes)


def _cells(line: str) -> list[str]:
    quote = re.search(r"(?:^|,) *(['\"])", line) if "'" in line or '"' in line else None
    if quote and len(line) < csv.field_size_limit():
        return [cell.strip() for cell in next(csv.reader([line], quotechar=quote[1], skipinitialspace=True))]
    return [cell.strip() for cell in line.split(",")]
