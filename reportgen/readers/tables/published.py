"""A table of published results, with a mean, a standard deviation and a number of runs in each row."""

import math
from dataclasses import dataclass
from pathlib import Path

from reportgen.errors import ReportgenError
from reportgen.model.known import Published
from reportgen.readers.discovery.passed_over import SUMMARIES
from reportgen.readers.phrases import quoted_list, stem
from reportgen.readers.tables.long import naming
from reportgen.readers.tables.lookup import side_columns, side_table
from reportgen.readers.tables.table import NotRuns, Table
from reportgen.readers.vocabulary.columns import RANK, ROLE_OF, is_index, key, statistic_in
from reportgen.readers.vocabulary.known import summary_columns
from reportgen.settings import Settings

_WANTED = "Give the columns algorithm, problem, mean, sd and n, with a row for each published result."
_SOURCES = ("source", "reference", "paper", "year", "doi")
_NAMES = ("algorithm", "problem", "dimension", "metric")


class PublishedResults(NotRuns):
    """The file summarises runs, as a paper does."""

    cause = SUMMARIES


@dataclass(frozen=True, kw_only=True)
class PublishedRow:
    """A result as the file spells it, with the `metric` that the file names, if any."""

    result: Published
    metric: str
    table: Table
    row: int

    def error(self, problem: str, remedy: str) -> ReportgenError:
        return self.table.error(problem, remedy, self.table.line(self.row))


def check_not_published(table: Table, settings: Settings) -> None:
    """Refuse, as an input, a table of nothing but names and summaries, unless `--value` insists on one of those."""
    summaries = summary_columns(table.header) if 3 <= len(table.header) < 20 else {}
    if len(summaries) < 3 or {key(name) for name in settings.value} & set(map(key, table.header)):
        return
    taken = {place for places in summaries.values() for place in places}
    others = [name for place, name in enumerate(table.header) if place not in taken and key(name) not in _SOURCES]
    if all(statistic_in(name) or is_index(name) or _role_of(name) for name in others):
        raise PublishedResults(
            "Each row gives a mean, a deviation and a number of runs, and the tests need the value of every run.",
            "To test your runs against these results, give the file with --reference and not as an input. "
            "To count each row as one result all the same, name its column with --value.",
            table.shown,
            candidates=table.first_values(place for place, name in enumerate(table.header) if statistic_in(name)),
        )


def _role_of(name: str) -> str:
    role = ROLE_OF.get(key(name), "")
    return role if role in _NAMES else ""


def read_published(path: Path) -> list[PublishedRow] | None:
    """The rows of the file, or None if it only gives a number for each problem. Rows without numbers are left out."""
    table = side_table(path)
    if len(table.header) <= 2:
        return None
    summaries = _summary_places(table)
    ranked = sorted(range(len(table.header)), key=lambda place: -RANK.get(key(table.header[place]), 0))
    named = {role: place for place in ranked if (role := _role_of(table.header[place]))}
    columns = side_columns(table, list(named.values()), summaries, _WANTED)
    parts = {role: [(table.header[place], columns.names[place])] for role, place in named.items()}
    problems = naming.problems(table, parts, columns.rows)[0]
    rows = []
    for row in range(columns.rows):
        mean, sd, n = (float(columns.numbers[place][row]) for place in summaries)
        if math.isnan(mean) and math.isnan(sd):
            continue
        names = {role: columns.names[place].at(row) for role, place in named.items()}
        algorithm = names.get("algorithm", stem(path.name))
        if flaw := _flaw(algorithm, mean, sd, n):
            raise table.error(*flaw, table.line(row))
        result = Published(algorithm, problems.at(row), mean, sd, int(n))
        rows.append(PublishedRow(result=result, metric=names.get("metric", ""), table=table, row=row))
    if not rows:
        raise table.error("It has no rows.", _WANTED)
    return rows


def _summary_places(table: Table) -> list[int]:
    """The columns of the mean, the deviation and the number of runs."""
    if any("±" in cell or "+/-" in cell for row in table.start for cell in row):
        raise table.error("A mean and its deviation share a cell.", f"Split them. {_WANTED}")
    summaries = summary_columns(table.header)
    if missing := [part for part in ("mean", "sd", "n") if part not in summaries]:
        remedy = f"{_WANTED} Without these, give only a problem's name and one number on each line."
        raise table.error(f"It has no column for {quoted_list(missing)}.", remedy)
    for part in "mean", "sd":
        if len(summaries[part]) > 1:
            names = quoted_list([table.header[place] for place in summaries[part]])
            raise table.error(f"The columns {names} could each be the {part}.", f"Keep one. {_WANTED}")
    return [summaries[part][0] for part in ("mean", "sd", "n")]


def _flaw(algorithm: str, mean: float, sd: float, n: float) -> tuple[str, str] | None:
    """What is wrong with a row, and the remedy."""
    if not algorithm:
        return "The algorithm has no name.", "Name it in every row."
    if lacking := [name for name, number in (("mean", mean), ("sd", sd), ("n", n)) if not math.isfinite(number)]:
        return f"There is no finite number for {quoted_list(lacking)}.", "Fill it in, or remove the row."
    if sd < 0:
        return f"The standard deviation is negative ({sd:g}).", "Correct it."
    if n < 2 or not n.is_integer():
        remedy = "Give the number of runs behind the mean. For a single value, use a table of two columns."
        return f"The number of runs is {n:g}, but a deviation needs a whole number of at least 2.", remedy
    return None
