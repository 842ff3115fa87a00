"""Scenarios of the Algorithm Selection Library."""

import csv
import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from reportgen.errors import ReportgenError, closest_names
from reportgen.model.problem import Problem
from reportgen.model.records import Column, Note
from reportgen.readers.base import Contents, Log, Outcome, Reader, Request, Source
from reportgen.readers.discovery.sources import File
from reportgen.readers.formats.parsing import MEND, cut_note, damaged_line_error, lines_of, listed_under
from reportgen.settings import Settings, as_number
from reportgen.text.lists import count_of

NAME = "ASlib"

_STATUSES = ("ok", "timeout", "memout", "not_applicable", "crash", "other")
_TIME = re.compile(r"time|^par_?\d+$", re.IGNORECASE)


def _claims(file: File) -> bool:
    return b"@" in file.head and all(
        re.search(rb"(?i)[\r\n]@attribute\s+['\"]?%s\b" % name, file.start) for name in (b"algorithm", b"runstatus")
    )


def _read(files: Sequence[File], request: Request) -> Contents:
    return Contents.of_all(NAME, files, [_log(file, request.settings) for file in files])


def _log(file: File, settings: Settings) -> Log:
    source = file.source
    description = file.beside("description.txt")
    text = "\n".join(lines_of(description.source)) if description else ""
    table, notes = _table(source)
    measures = list(table.columns[3:-1])
    measure = _measure(measures, text, settings, source)
    kind = _described_as(text, "performance_type", measure, measures)
    is_time = kind == "runtime" if kind else bool(_TIME.search(measure))
    values = pd.to_numeric(table[measure], errors="coerce").astype(float)
    status = table.iloc[:, -1].str.lower()
    is_sound = status.isin(_STATUSES) & (values.notna() | table[measure].str.lower().isin(["?", "", "na", "nan"]))
    if is_time:
        is_sound &= ~(values < 0) & ((status != "ok") | np.isfinite(values))
    if not is_sound.all():
        line = is_sound.idxmin()
        raise damaged_line_error(",".join(table.loc[line]), source, line)
    roles = dict(zip(("problem", "run", "algorithm"), table.columns, strict=False))
    names = {role: pd.Categorical(table[column]) for role, column in roles.items()}
    outcome = np.select([status == "ok", status == "timeout"], [Outcome.OK, Outcome.TIMEOUT], Outcome.FAILED)
    log = Log(
        NAME,
        source.name,
        {**names, "outcome": outcome.astype(np.int8)},
        roles=roles | {"status": table.columns[-1]},
        notes=notes,
        other_columns=tuple(Column(name, f"not used: {measure} is compared") for name in measures if name != measure),
        batch=source.batch,
    )
    if is_time:
        cutoff = as_number("".join(listed_under(text, "algorithm_cutoff_time")))
        return _runtime_log(log, measure, values.to_numpy(), max(cutoff or 0, 0))
    direction = _described_as(text, "maximize", measure, measures)
    maximize = {"true": True, "yes": True, "false": False, "no": False}.get(direction)
    return _quality_log(log, measure, values.to_numpy(), maximize)


def _measure(measures: Sequence[str], description: str, settings: Settings, source: Source) -> str:
    """The one that the user chose, or else the first that the description lists, or else the file's first."""
    described = [name for name in listed_under(description, "performance_measures") if name in measures]
    default = described[0] if described else measures[0]
    measure = settings.main_value or settings.main_effort or default
    if measure not in measures:
        raise ReportgenError(f"It has no measure {measure!r}.", closest_names(measure, measures), source.shown)
    return measure


def _described_as(description: str, key: str, measure: str, measures: Sequence[str]) -> str:
    """A measure's entry in the list under `key`, which follows the description's order of measures, or the file's."""
    order = listed_under(description, "performance_measures") or measures
    entries = dict(zip(order, listed_under(description, key), strict=False))
    return entries.get(measure, "").lower()


def _quality_log(log: Log, measure: str, values: np.ndarray, maximize: bool | None) -> Log:
    """A run that ran out of time still has the best solution it found; one that broke down has none."""
    outcome = log.columns["outcome"].copy()
    outcome[(outcome == Outcome.OK) & np.isnan(values)] = Outcome.NO_RESULT
    columns = {**log.columns, "value": np.where(outcome == Outcome.FAILED, np.nan, values), "outcome": outcome}
    return replace(log, columns=columns, value=measure, maximize=maximize, roles={**log.roles, "value": measure})


def _runtime_log(log: Log, measure: str, times: np.ndarray, cutoff: float) -> Log:
    """Unsolved runs end at the cutoff, whether the file shows it, a little more, or a multiple as a penalty."""
    outcome = log.columns["outcome"].copy()
    ok = outcome == Outcome.OK
    notes = list(log.notes)
    if not cutoff and not ok.all():
        penalty = re.fullmatch(r"par_?([1-9]\d?)", measure, re.IGNORECASE)
        unsolved = times[~ok & np.isfinite(times)] / (int(penalty[1]) if penalty else 1)
        cutoff = float(np.concatenate([times[ok], unsolved]).max(initial=0))
        text = f"No description.txt gives the cutoff of {log.source}, so the longest run, {cutoff:g}, was taken for it."
        notes.append(Note("cutoff", text))
    solved = ok & (times <= (cutoff or np.inf))
    outcome[ok & ~solved] = Outcome.TIMEOUT
    if late := int((ok & ~solved).sum()):
        notes.append(
            Note("cutoff", f"{count_of(late, 'run')} marked ok took longer than the cutoff, and so did not succeed.")
        )
    return replace(
        log,
        columns={**log.columns, "effort": np.where(solved, times, cutoff), "solved": solved, "outcome": outcome},
        effort=measure,
        problems=tuple(Problem(name, budget=cutoff or None) for name in log.columns["problem"].categories),
        roles={**log.roles, "effort": measure, "solved": log.roles["status"]},
        notes=tuple(notes),
    )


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
                raise damaged_line_error(line, source, number)
    return pd.DataFrame(list(rows.values()), list(rows), names, dtype=str), tuple(notes)


def _cells(line: str) -> list[str]:
    quote = re.search(r"(?:^|,) *(['\"])", line) if "'" in line or '"' in line else None
    if quote and len(line) < csv.field_size_limit():
        return [cell.strip() for cell in next(csv.reader([line], quotechar=quote[1], skipinitialspace=True))]
    return [cell.strip() for cell in line.split(",")]


READER = Reader(
    name=NAME,
    claims=_claims,
    read=_read,
    options=frozenset({"value", "effort"}),
    is_fixed_format=True,
    owns_input=True,
)
