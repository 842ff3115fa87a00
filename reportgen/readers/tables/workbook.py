"""A workbook's sheets as logs. A sheet's name stands for what its table does not say."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from fnmatch import fnmatchcase
from functools import partial
from typing import Any

from reportgen.errors import ReportgenError
from reportgen.model.records import Note
from reportgen.readers.base import Log, Request, Source
from reportgen.readers.phrases import quoted_list, shell_option
from reportgen.readers.tables.files import containers
from reportgen.readers.tables.long.log import long_log
from reportgen.readers.tables.long.paths import RUN
from reportgen.readers.tables.prepare import long_table
from reportgen.readers.tables.questions import PROBLEM_LIKE
from reportgen.readers.tables.roles import Roles
from reportgen.readers.tables.table import Deselected, NotRuns, Table

_DEFAULT = re.compile(r"(sheet|tabelle|feuil|hoja|foglio|planilha|blad|part|batch) ?\d*", re.IGNORECASE)


def workbook_logs(source: Source, request: Request, merges: bool) -> list[Log]:
    parse = partial(containers.sheets, source, merges)
    sheets = request.parse_once(("sheets", source.path), parse) if request.other_metrics else parse()
    grids = {name: grid for name, grid in sheets.items() if grid}
    tables, refusals = _read_sheets(grids, source, request)
    damaged = [name for name, error in refusals.items() if not isinstance(error, NotRuns)]
    if not tables:
        for name in damaged or refusals:
            raise refusals[name]
        raise NotRuns("No sheet is left that has rows.", "Check the workbook and --exclude.", source.shown)

    passed = [name for name, error in refusals.items() if not isinstance(error, Deselected)]
    has_several_sheets = len(grids) - len(passed) > 1
    meanings = {
        name: _meaning(name, roles, source) if has_several_sheets else "" for name, (_, roles) in tables.items()
    }
    logs = {name: _sheet_log(name, role, *tables[name], source, request) for name, role in meanings.items()}
    odd = _odd_sheets(logs) if request.settings.wide else []
    if odd or damaged:
        raise _sheets_error({name: refusals[name] for name in damaged}, odd, source)
    # Sheets with the same algorithm on the same problem differ in something that only their names say.
    plain = [name for name, role in meanings.items() if not role and not _DEFAULT.fullmatch(name)]
    cells = [
        cell for name in plain for cell in logs[name].rows.groupby(["algorithm", "problem"], observed=True).indices
    ]
    if len(set(cells)) < len(cells):
        logs |= {name: _sheet_log(name, "sheet", *tables[name], source, request) for name in plain}
    note = Note("passed_over", f"Sheets of {source.name} that hold no runs were passed over: {quoted_list(passed)}.")
    return [replace(each, notes=(*each.notes, note)) if passed else each for each in logs.values()]


def _read_sheets(
    grids: Mapping[str, list[list[Any]]], source: Source, request: Request
) -> tuple[dict[str, tuple[Table, Roles]], dict[str, ReportgenError]]:
    """The table of each sheet that `--exclude` leaves, or the reason why it has none."""
    tables, refusals = {}, {}
    for name, grid in grids.items():
        globs = [glob for glob in request.settings.exclude if fnmatchcase(name, glob)]
        for glob in globs:
            request.count_as_matched("exclude", glob)
        if not globs:
            try:
                table = containers.sheet_table(grid, name, source, request.settings)
                tables[name] = long_table(table, source, request)
            except ReportgenError as error:
                refusals[name] = error
    return tables, refusals


def _sheet_log(name: str, role: str, table: Table, roles: Roles, source: Source, request: Request) -> Log:
    """`role` is what the sheet's name stands for, if anything."""
    if not role:
        return long_log(table, roles, source, request)
    note = Note("names", f"The name of each sheet names the {'problem' if role == 'sheet' else role}.")
    named = replace(source, fields={**source.fields, role: name.strip()})
    return long_log(replace(table, notes=(*table.notes, note)), roles, named, request)


def _sheets_error(damaged: Mapping[str, ReportgenError], odd: Sequence[str], source: Source) -> ReportgenError:
    skip = {"exclude": (*damaged, *odd)}
    remedy = "Skip sheets that hold no runs: " + " ".join(
        shell_option("exclude", name) for name in skip["exclude"][:12]
    )
    if not damaged:
        problem = f"The sheets {quoted_list(odd)} have other rows than the rest."
        return ReportgenError(problem, remedy, source.shown, suggestions=[skip])
    first = next(iter(damaged.values()))
    suggestions = [*first.suggestions, skip]
    return ReportgenError(
        first.problem, f"{first.remedy} {remedy}", first.file, suggestions=suggestions, candidates=first.candidates
    )


def _meaning(name: str, roles: Roles, source: Source) -> str:
    if RUN.fullmatch(name) and "run" not in roles:
        return "run"
    if "algorithm" in roles or ("problem" not in roles and "algorithm" in source.fields):
        return ""
    return "problem" if "problem" not in roles and PROBLEM_LIKE.fullmatch(name) else "algorithm"


def _odd_sheets(logs: dict[str, Log]) -> list[str]:
    """Sheets of test results and ranks are numbers too, but lack the rows that most sheets share."""
    shapes = {name: frozenset(log.columns["problem"].categories) for name, log in logs.items()}
    usual, count = Counter(shapes.values()).most_common(1)[0]
    return [name for name in logs if count > len(logs) / 2 and shapes[name] != usual and _differs(shapes[name], usual)]


def _differs(problems: frozenset[str], usual: frozenset[str]) -> bool:
    """Named problems may be missing from a sheet; numbered rows only line up if there are as many."""
    return not problems <= usual or all(map(str.isdigit, problems))
