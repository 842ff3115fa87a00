"""A workbook's sheets as logs. A sheet's name stands for what its table does not say."""

import re
from collections import Counter
from dataclasses import replace
from fnmatch import fnmatchcase

from reportgen.errors import ReportgenError
from reportgen.model.records import Note
from reportgen.readers.base import Log, Request, Source
from reportgen.readers.phrases import listed, typed
from reportgen.readers.tables.files import containers
from reportgen.readers.tables.long.log import long_log
from reportgen.readers.tables.long.paths import RUN
from reportgen.readers.tables.prepare import long_table
from reportgen.readers.tables.questions import PROBLEM_LIKE
from reportgen.readers.tables.roles import Roles
from reportgen.readers.tables.table import Deselected, NotRuns, Table

_DEFAULT = re.compile(r"(sheet|tabelle|feuil|hoja|foglio|planilha|blad|part|batch) ?\d*", re.IGNORECASE)


def workbook_logs(source: Source, request: Request, merges: bool) -> list[Log]:
    settings = request.settings
    grids = {name: grid for name, grid in containers.sheets(source, merges).items() if grid}
    tables: dict[str, tuple[Table, Roles]] = {}
    refusals: dict[str, ReportgenError] = {}
    for name, grid in grids.items():
        globs = [glob for glob in settings.exclude if fnmatchcase(name, glob)]
        for glob in globs:
            request.count_as_matched("exclude", glob)
        if not globs:
            try:
                table = containers.sheet_table(grid, name, source, settings)
                tables[name] = long_table(table, source, request)
            except ReportgenError as error:
                refusals[name] = error
    damaged = [name for name, error in refusals.items() if not isinstance(error, NotRuns)]
    if not tables:
        for name in damaged or refusals:
            raise refusals[name]
        raise NotRuns("No sheet is left that has rows.", "Check the workbook and --exclude.", source.shown)

    def log(name: str, role: str) -> Log:
        table, roles = tables[name]
        if not role:
            return long_log(table, roles, source, request)
        note = Note("names", f"The name of each sheet names the {role.replace('sheet', 'problem')}.")
        named = replace(source, fields={**source.fields, role: name.strip()})
        return long_log(replace(table, notes=(*table.notes, note)), roles, named, request)

    several = len(grids) - sum(not isinstance(error, Deselected) for error in refusals.values()) > 1
    meanings = {name: _meaning(name, roles, source) if several else "" for name, (_, roles) in tables.items()}
    logs = {name: log(name, role) for name, role in meanings.items()}
    odd = _odd(logs) if settings.wide else []
    if odd or damaged:
        remedy = "Skip sheets that hold no runs: " + " ".join(typed("exclude", name) for name in [*damaged, *odd][:12])
        skip = {"exclude": (*damaged, *odd)}
        if not damaged:
            problem = f"The sheets {listed(odd)} have other rows than the rest."
            raise ReportgenError(problem, remedy, source.shown, suggestions=[skip])
        first = refusals[damaged[0]]
        suggestions = [*first.suggestions, skip]
        raise ReportgenError(
            first.problem, f"{first.remedy} {remedy}", first.file, suggestions=suggestions, candidates=first.candidates
        )
    # Sheets with the same algorithm on the same problem differ in something that only their names say.
    plain = [name for name, role in meanings.items() if not role and not _DEFAULT.fullmatch(name)]
    cells = [cell for name in plain for cell in logs[name].rows.groupby(["algorithm", "problem"]).indices]
    if len(set(cells)) < len(cells):
        logs |= {name: log(name, "sheet") for name in plain}
    passed = [name for name, error in refusals.items() if not isinstance(error, Deselected)]
    note = Note("passed_over", f"Sheets of {source.name} that hold no runs were passed over: {listed(passed)}.")
    return [replace(each, notes=(*each.notes, note)) if passed else each for each in logs.values()]


def _meaning(name: str, roles: Roles, source: Source) -> str:
    if RUN.fullmatch(name) and "run" not in roles:
        return "run"
    if "algorithm" in roles or ("problem" not in roles and "algorithm" in source.fields):
        return ""
    return "problem" if "problem" not in roles and PROBLEM_LIKE.fullmatch(name) else "algorithm"


def _odd(logs: dict[str, Log]) -> list[str]:
    """Sheets of test results and ranks are numbers too, but lack the rows that most sheets share."""
    shapes = {name: frozenset(log.columns["problem"].categories) for name, log in logs.items()}
    usual, count = Counter(shapes.values()).most_common(1)[0]
    return [name for name in logs if count > len(logs) / 2 and shapes[name] != usual and _differs(shapes[name], usual)]


def _differs(problems: frozenset[str], usual: frozenset[str]) -> bool:
    """Named problems may be missing from a sheet; numbered rows only line up if there are as many."""
    return not problems <= usual or all(map(str.isdigit, problems))
