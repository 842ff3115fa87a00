"""The CSV file of BenchExec's table-generator: a row for each task, and a block of columns for each run set."""

import csv
import math
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from reportgen.errors import ReportgenError, closest_names
from reportgen.model.records import Column, Note
from reportgen.readers.base import Contents, Log, Outcome, Passed, Reader, Request, Source
from reportgen.readers.discovery.sources import File, short_paths
from reportgen.readers.formats.parsing import MEND, cut_note, damaged_line_error, lines_of
from reportgen.readers.formats.runtimes import TimedRun, timed_columns
from reportgen.settings import as_number
from reportgen.text.lists import count_of

NAME = "BenchExec"

_TOOL_LINE = re.compile(r'(?im)^[ \t,;"]*tool *"?([\t,;])')
_VERDICT = re.compile(r"true|false(\(.*\))?")
_OTHER_ANSWERS = ("done", "sat", "unsat")
_OPPOSITES = ({"true", "false"}, {"sat", "unsat"})
# Older task sets put the expected verdict of each property in the file's name.
_VERDICT_IN_NAME = re.compile(r"_(true|false)-([a-z]+(?:-[a-z]+)*)")
_RESOURCE = re.compile(r"time|memory|energy", re.IGNORECASE)


@dataclass(frozen=True, kw_only=True)
class _Table:
    """`run_sets` holds the places of each run set's columns. The first `keys` cells of a row name its task."""

    run_sets: dict[str, dict[str, int]]
    keys: int
    rows: dict[int, list[str]]
    notes: tuple[Note, ...]

    def results(self, cells: Sequence[str]) -> dict[str, dict[str, str]]:
        """A row's cells by run set and heading. A task need not be part of every run set."""
        return {
            algorithm: {heading: cells[place] for heading, place in columns.items()}
            for algorithm, columns in self.run_sets.items()
            if cells[columns["status"]]
        }


def _claims(file: File) -> bool:
    text = file.start.decode(errors="replace").replace("\r", "\n")
    if "tool" not in text.lower() or not (tool := _TOOL_LINE.search(text)):
        return False
    line, _, rest = text[tool.end() :].partition("\n")
    # With many run sets the first line, which repeats each tool's name, fills the whole head.
    is_long_and_repeats = len(line) > 1500 and len(set(cells := line.split(tool[1]))) < len(cells) / 2
    return bool(re.match(r'(?i)[\s,;"]*run set\b', rest)) or is_long_and_repeats


def _read(files: Sequence[File], request: Request) -> Contents:
    names = {file.source.name for file in files}
    excerpts = {name for name in names if name.endswith(".diff.csv") and name[:-8] + "table.csv" in names}
    logs = [_log(file.source, request) for file in files if file.source.name not in excerpts]
    passed = [Passed(name, "an excerpt of the table beside it") for name in sorted(excerpts)]
    return Contents(logs, {log.source: NAME for log in logs}, passed)


def _log(source: Source, request: Request) -> Log:
    table = _table(source)
    measure = _measure(table, request.settings.main_effort or request.settings.main_value, source)
    short = short_paths(cells[0] for cells in table.rows.values() if cells[0].startswith("/"))
    runs, unchecked, disputed = [], 0, 0
    for line, cells in table.rows.items():
        task, *details = cells[: table.keys]
        expected = _expected_verdict(task, details)
        problem = " ".join([short.get(task, task), *(each for each in details if each and each.lower() != expected)])
        results = table.results(cells)
        outcomes = {algorithm: _outcome(result, expected, request) for algorithm, result in results.items()}
        answers = _unchecked_answers(results, outcomes) if not expected else {}
        unchecked += len(answers)
        if any(set(answers.values()) >= pair for pair in _OPPOSITES):
            outcomes |= dict.fromkeys(answers, Outcome.NO_RESULT)
            disputed += len(answers)
        for algorithm, outcome in outcomes.items():
            time = _amount(results[algorithm][measure], source, line)
            ending = Outcome.NO_RESULT if math.isnan(time) and outcome == Outcome.OK else outcome
            runs.append(TimedRun(algorithm=algorithm, problem=problem, time=time, outcome=ending))
    return Log(
        NAME,
        source.name,
        timed_columns(runs),
        effort=measure,
        named_runs=False,
        roles={"algorithm": "tool and run set", "problem": "task", "effort": measure, "status": "status"},
        other_columns=_other_columns(table, measure),
        notes=(*table.notes, *_unchecked_notes(unchecked, disputed)),
    )


def _outcome(result: dict[str, str], expected: str, request: Request) -> Outcome:
    """To BenchExec, any status but an answer, `unknown` and a timeout is an error."""
    status = result["status"].lower()
    is_accepted = bool(request.settings.ok) and request.is_ok(status)
    if result.get("category") == "wrong":
        return Outcome.FAILED
    if _VERDICT.fullmatch(status):
        if _has_category(result):
            return Outcome.OK if result["category"].startswith("correct") else Outcome.FAILED
        is_right = expected in ("", status, status.partition("(")[0])
        return Outcome.OK if is_right else Outcome.FAILED
    if is_accepted or status in _OTHER_ANSWERS:
        return Outcome.OK
    return Outcome.TIMEOUT if status.startswith("timeout") else Outcome.FAILED


def _expected_verdict(task: str, details: Sequence[str]) -> str:
    """`details` are the task's property and expected verdict, each shown only if it is not the same for all tasks."""
    if verdict := next((each.lower() for each in details if _VERDICT.fullmatch(each.lower())), ""):
        return verdict
    in_name = {name: verdict for verdict, name in _VERDICT_IN_NAME.findall(task)}
    if any(details):
        return next((in_name[each] for each in details if each in in_name), "")
    return next(iter(in_name.values())) if len(in_name) == 1 else ""


def _has_category(result: dict[str, str]) -> bool:
    return result.get("category", "") not in ("missing", "")


def _unchecked_answers(results: dict[str, dict[str, str]], outcomes: dict[str, Outcome]) -> dict[str, str]:
    """The answer of each run set that has one without a category, such as `false` for `false(reach)`."""
    return {
        algorithm: result["status"].lower().partition("(")[0]
        for algorithm, result in results.items()
        if outcomes[algorithm] == Outcome.OK and not _has_category(result)
    }


def _unchecked_notes(unchecked: int, disputed: int) -> list[Note]:
    if not unchecked:
        return []
    text = f"The table gives no expected verdict or category for {count_of(unchecked, 'answer')}."
    if disputed:
        text += f" The {disputed:,} that contradict another tool's count as runs without a result, the rest as right."
    else:
        text += " No tool contradicts another, and they count as right."
    return [Note("unchecked", text)]


def _measure(table: _Table, chosen: str | None, source: Source) -> str:
    """The resource that a solution took: by default CPU time, which BenchExec limits."""
    first, *others = table.run_sets.values()
    common = [name for name in first if _RESOURCE.search(name) and all(name in columns for columns in others)]
    wanted = re.escape(chosen) if chosen else "cpu ?time"
    for name in common:
        if re.fullmatch(rf"(?i){wanted}( \(.*\))?", name):
            return name
    raise ReportgenError(
        f"Its run sets have no column of time, memory or energy in common that is called '{chosen or 'cputime'}'.",
        f"Name one with --effort. {closest_names(chosen or '', common)}" if common else "Add one to the table.",
        source.shown,
        suggestions=[] if chosen else [{"effort": name} for name in common],
    )


def _other_columns(table: _Table, measure: str) -> tuple[Column, ...]:
    headings = dict.fromkeys(heading for columns in table.run_sets.values() for heading in columns)
    return tuple(
        Column(heading, "whether an answer is right" if heading == "category" else f"not used: {measure} is compared")
        for heading in headings
        if heading not in ("status", measure)
    )


def _amount(cell: str, source: Source, line: int) -> float:
    """NaN for an empty cell. Early versions put the unit after each time."""
    amount = as_number(cell.removesuffix("s").replace(",", "."))
    if cell and (amount is None or amount < 0):
        raise damaged_line_error(cell, source, line)
    return math.nan if amount is None else amount


def _table(source: Source) -> _Table:
    lines = lines_of(source)
    rows = _filled_rows(lines, source)
    head = [rows.pop(number) for number in list(rows)[:3]]
    run_sets = _run_sets(head, source)
    places = [place for columns in run_sets.values() for place in columns.values()]
    width = max(places) + 1

    notes = []
    lacks_line_end = bool(lines[-1])
    if rows and lacks_line_end and len(rows[max(rows)]) < width:
        del rows[max(rows)]
        notes.append(cut_note(source))
    for number, cells in rows.items():
        if len(cells) < width or any(cells[width:]):
            raise damaged_line_error(" ".join(cells), source, number)
    return _Table(run_sets=run_sets, keys=min(places), rows=rows, notes=tuple(notes))


def _filled_rows(lines: Sequence[str], source: Source) -> dict[int, list[str]]:
    """By line number, the cells of each line that has any, less the empty columns to the left of the table."""
    start, delimiter = _start_and_delimiter(lines)
    try:
        parsed = list(csv.reader(lines[start:], delimiter=delimiter, skipinitialspace=True))
    except csv.Error as error:
        raise ReportgenError(f"It cannot be split into cells ({error}).", MEND, source.shown) from None
    rows = {number: [cell.strip() for cell in cells] for number, cells in enumerate(parsed, start + 1)}
    rows = {number: cells for number, cells in rows.items() if any(cells)}
    first_row = next(iter(rows.values()), [])
    indent = next((place for place, cell in enumerate(first_row) if cell), 0)
    return {number: cells[indent:] for number, cells in rows.items()}


def _start_and_delimiter(lines: Sequence[str]) -> tuple[int, str]:
    """The index of the line that names the tools, and the delimiter that it uses."""
    for place, line in enumerate(lines):
        if tool := _TOOL_LINE.match(line):
            return place, tool[1]
    return 0, "\t"


def _run_sets(head: Sequence[Sequence[str]], source: Source) -> dict[str, dict[str, int]]:
    """Two run sets of one name, such as those of two days, show by a heading that comes again."""
    run_sets: dict[str, dict[str, int]] = defaultdict(dict)
    status_columns: Counter[str] = Counter()
    headers = zip(*head, strict=False) if len(head) == 3 else ()
    for place, (tool, run_set, heading) in enumerate(headers):
        if place == 0 or not heading:
            continue
        name = _run_set_name(tool, run_set)
        if heading.lower() in ("status", "category"):
            heading = heading.lower()
        if heading == "status":
            status_columns[name] += 1
        if status_columns[name] > 1:
            name = f"{name} #{status_columns[name]}"
        run_sets[name].setdefault(heading, place)
    if not run_sets or not all("status" in columns for columns in run_sets.values()):
        problem = "Its first three lines should name the tools, the run sets, and a column 'status' for each."
        raise ReportgenError(problem, "Write it again with table-generator.", source.shown)
    return run_sets


def _run_set_name(tool: str, run_set: str) -> str:
    adds_to_tool = run_set and run_set.lower() not in tool.lower().split()
    return f"{tool} ({run_set})" if adds_to_tool else tool


READER = Reader(
    name=NAME,
    claims=_claims,
    read=_read,
    options=frozenset({"effort", "value", "ok"}),
    is_fixed_format=True,
    owns_input=True,
    experiment="file",
)
