"""The input files of perprof-py: one solver's header, and a line for each problem with an exit flag and a time."""

import math
import re
from collections.abc import Sequence

from reportgen.errors import ReportgenError
from reportgen.model.problem import Problem
from reportgen.model.records import Column
from reportgen.readers.base import Contents, Log, Outcome, Reader, Request, Source
from reportgen.readers.discovery.sources import File
from reportgen.readers.formats.parsing import MEND, damaged_line_error, lines_of, listed_under
from reportgen.readers.formats.runtimes import TimedRun, timed_columns
from reportgen.readers.phrases import stem
from reportgen.settings import as_number
from reportgen.text.lists import prose_list

NAME = "perprof"

_HEADER = re.compile(rb"(?s)---\s(?:(?!---).)*?(?<![^\r\n])(algname|success|free_format|col_exit) *:|#Name ")
_COLUMNS = ("name", "exit", "time", "fval", "primal", "dual")


def _claims(file: File) -> bool:
    return bool(_HEADER.match(file.start))


def _read(files: Sequence[File], request: Request) -> Contents:
    return Contents.of_all(NAME, files, [_log(file.source, request) for file in files])


def _log(source: Source, request: Request) -> Log:
    header, rows = _parts(source)
    _check_header(header, source)
    algorithm = ", ".join(listed_under(header, "algname")) or stem(source.name)
    places = {name: _place(header, name, source) for name in _COLUMNS}
    limit = as_number("".join(listed_under(header, "maxtime"))) or math.inf
    for line, cells in rows.items():
        if len(cells) <= max(places["name"], places["exit"]):
            raise damaged_line_error(" ".join(cells), source, line)
    success = _success_flags(header, {cells[places["exit"]] for cells in rows.values()}, source, request)

    runs = []
    for line, cells in rows.items():
        if cells[places["exit"]].lower() in success:
            outcome, time = _within_limit(_time(cells, places["time"], source, line), limit)
        else:
            outcome, time = Outcome.FAILED, 0.0  # The time of a run that failed is often a filler, such as 1e20.
        runs.append(TimedRun(algorithm=algorithm, problem=cells[places["name"]], time=time, outcome=outcome))
    width = max(map(len, rows.values()), default=0)
    return Log(
        NAME,
        source.name,
        timed_columns(runs),
        effort="time",
        named_runs=False,
        problems=tuple(Problem(run.problem, budget=limit) for run in runs if 0 < limit < math.inf),
        roles={"algorithm": "algname", "problem": "name", "status": "exit", "effort": "time"},
        other_columns=tuple(
            Column(name, "not used: the exit flag says whether a run succeeded")
            for name in _COLUMNS[3:]
            if places[name] < width
        ),
    )


def _check_header(header: str, source: Source) -> None:
    if listed_under(header, "compare") not in ([], ["exitflag"]) or listed_under(header, "subset"):
        problem = "Its header asks for a subset, or for success by objective value, and only exit flags are read."
        raise ReportgenError(problem, "Remove `compare` and `subset` from the header.", source.shown)


def _time(cells: Sequence[str], place: int, source: Source, line: int) -> float:
    time = as_number(cells[place]) if place < len(cells) else None
    if time is None or time < 0:
        raise damaged_line_error(" ".join(cells), source, line)
    return time


def _within_limit(time: float, limit: float) -> tuple[Outcome, float]:
    """The outcome and the time of a run whose flag says success. One that reached the limit has timed out."""
    if time < limit:
        return Outcome.OK, time
    return Outcome.TIMEOUT, max(limit, 0)


def _success_flags(header: str, flags: set[str], source: Source, request: Request) -> set[str]:
    """Those of the header and of --ok. Without either, `c` means converged and `d` diverged."""
    named = listed_under(header, "success")
    if named or request.settings.ok:
        return {word.lower() for word in (*named, *filter(request.is_ok, flags))}
    if "c" in flags or flags <= {"d"}:
        return {"c"}
    raise ReportgenError(
        f"Nothing says which of its exit flags ({prose_list(sorted(flags), most=9)}) mean success.",
        "Name them with --ok, or under `success` in the header.",
        source.shown,
        suggestions=[{"ok": (word,)} for word in sorted(flags)],
    )


def _place(header: str, column: str, source: Source) -> int:
    given = "".join(listed_under(header, f"col_{column}"))
    if given and not re.fullmatch("[1-9][0-9]?", given):
        raise ReportgenError(f"col_{column} is not the number of a column.", MEND, source.shown)
    return int(given) - 1 if given else _COLUMNS.index(column)


def _parts(source: Source) -> tuple[str, dict[int, list[str]]]:
    """The header as YAML, and the cells of each further line by its number."""
    header, rows, rules = [], {}, 0
    for number, line in enumerate(lines_of(source), 1):
        if line.strip() == "---":
            rules += 1
        elif rules == 1:
            header.append(line)
        elif line.startswith("#Name "):
            header.append(line.replace("#Name", "algname:"))
        elif line.strip() and not line.lstrip().startswith("#"):
            rows[number] = line.split()
    if rules not in (0, 2):
        raise ReportgenError("It should have one header, between two lines of ---.", MEND, source.shown)
    return "\n".join(header), rows


READER = Reader(
    name=NAME,
    claims=_claims,
    read=_read,
    options=frozenset({"ok"}),
    is_fixed_format=True,
    owns_input=True,
    experiment="file",
)
