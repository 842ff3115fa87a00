"""Which columns of a wide table describe its rows, and what the rows are."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from reportgen.errors import ReportgenError
from reportgen.model.records import Column
from reportgen.model.units import unit_of
from reportgen.readers.base import Source
from reportgen.readers.discovery.passed_over import UNMATCHED
from reportgen.readers.discovery.pattern import split_names
from reportgen.readers.phrases import first_few, first_values, shell_option
from reportgen.readers.tables.cells import Names, is_number, is_word
from reportgen.readers.tables.dialects import Dialect
from reportgen.readers.tables.files.header import has_numbers
from reportgen.readers.tables.long.runs import group_numbers, run_numbers
from reportgen.readers.tables.questions import NUMBERED, TRANSPOSE, no_value, one_way, second_table_error
from reportgen.readers.tables.roles import Roles, chosen_columns
from reportgen.readers.tables.split import HEADINGS, unmatched_error, unmatched_notes
from reportgen.readers.tables.table import Table
from reportgen.readers.tables.wide.headings import check_one_quantity, run_headings
from reportgen.readers.tables.wide.matrix import Matrix, matrix_of
from reportgen.readers.vocabulary.columns import COUNTERS, ROLE_OF, SIZES, is_index, key
from reportgen.readers.vocabulary.known import names_bound
from reportgen.readers.vocabulary.outcomes import outcome_of_cell
from reportgen.settings import Settings

_LABELS = ("algorithm", "problem", "run", "effort", "dimension", "group", "budget", "metric")


def _label_role(table: Table, place: int, settings: Settings, across: str, is_leading: bool) -> str | None:
    """The role of a column that describes the rows, or None for one of results. Leading columns precede all results."""
    name, cells = table.header[place], [row[place] for row in table.start if place < len(row)]
    words = [cell for cell in cells if is_word(cell) and outcome_of_cell(cell) is None and not _has_unit(cell)]
    holds_words = bool(words) and not any(map(is_number, cells))
    holds_integers = all(cell.removesuffix(".0").isdigit() for cell in cells)
    role = ROLE_OF.get(key(name))
    if across != "problem" and holds_integers and key(name) in SIZES and (is_leading or name != "N"):
        return "problem"
    if names_bound(name):
        return "unused"
    if is_leading and holds_integers and table.headed and role not in _LABELS and _numbers_rows(name, cells):
        return "unused"
    if role in _LABELS and role != across and (is_leading or holds_words or role in ("problem", "effort", "run")):
        return role
    if is_leading and (holds_words or 2 * len(words) > len(cells)):
        rows = settings.rows or ("algorithms" if across == "problem" else "problems")
        return rows.removesuffix("s")
    if holds_words or (is_leading and table.headed and is_index(name)):
        return "unused"
    return None


def _labels(table: Table, settings: Settings, fields: Mapping[str, str], across: str) -> dict[str, tuple[int, ...]]:
    """The columns that describe the rows: those that options name, those of words, and leading ones of known names.

    Row numbers and remarks have the role "unused".
    """
    labels = chosen_columns(table, replace(settings, value=()), fields)
    named = {place for places in labels.values() for place in places}
    is_leading = True
    for place in range(len(table.header)):
        if place in named:
            continue
        role = _label_role(table, place, settings, across, is_leading)
        if role is None:
            is_leading = False
            continue
        if role in labels and role != "problem":
            role = "unused"
        labels[role] = (*labels.get(role, ()), place)
    return labels


def _has_unit(cell: str) -> bool:
    number, _, unit = cell.partition(" ")
    return is_number(number) and unit_of(unit) is not None


def _numbers_rows(name: str, cells: Sequence[str]) -> bool:
    counts = any(list(cells) == [str(first + place) for place in range(len(cells))] for first in (0, 1))
    return key(name) in COUNTERS or (counts and len(cells) >= 8 and not NUMBERED.fullmatch(key(name)))


def _along(table: Table, settings: Settings, labels: Mapping[str, tuple[int, ...]], values: np.ndarray) -> str:
    """What the rows are."""
    if settings.rows:
        return settings.rows[:-1]
    if "effort" in labels or settings.efforts:
        return "effort"
    if settings.wide != "runs":
        return "run"
    if labels.keys() & {"problem", "algorithm"} or len(values) == 1:
        return "problem"
    if not (values[1:] > values[:-1]).any() or not (values[1:] < values[:-1]).any() or len(values) > 100:
        return "effort"
    raise table.error(
        "The rows could be efforts or problems.",
        "Add --rows efforts or --rows problems.",
        suggestions=[{"rows": "efforts"}, {"rows": "problems"}],
    )


def _counts_rows(values: np.ndarray, efforts: bool) -> bool:
    """Whether the first column of a table without a header numbers its rows, or gives their efforts."""
    first, steps = values[:, 0], np.diff(values[:, 0]) if np.isfinite(values[:, 0]).all() else np.zeros(1)
    if min(values.shape) < 3 or not (steps > 0).all() or first[0] < 0:
        return False
    rest = values[:, 1:]
    if efforts and not (rest[1:] > rest[:-1]).any():
        return True
    return bool(first[0] <= 1 and (steps == 1).all() and (rest % 1 > 0).any())


def _check_first_column(
    table: Table, name: str, values: np.ndarray, groups: np.ndarray, described: Sequence[str]
) -> None:
    """Refuse to take a problem's size or setting for an algorithm: it stays the same over blocks of rows."""
    first = values[:, 0]
    blocks = 1 + np.count_nonzero((first[1:] != first[:-1]) | (groups[1:] != groups[:-1]))
    varied = np.count_nonzero(values[1:, -1] != values[:-1, -1]) > 2 * blocks
    if groups.max() + 1 < blocks <= len(values) / 5 and varied and len(values) % blocks == 0:
        problem = f"Column '{name}' seems to describe the problem rather than hold results."
        raise table.error(
            problem,
            f"Name all such columns with --problem, as in {shell_option('problem', *described, name)}.",
            suggestions=[{"problem": (*described, name)}],
            candidates=table.first_values([table.header.index(name)]),
        )


def _check_no_status(table: Table, matrix: Matrix) -> None:
    """A word for a failure beside a row of several results does not say whose it is."""
    further_names = [column for role, part in matrix.described.items() if role != "status" for column in part[1:]]
    for heading, names in (*matrix.unused, *further_names):
        if any(outcome_of_cell(name) for name in names.names if len(name) < 20):
            raise table.error(
                f"Column '{heading}' tells of runs that did not end well, and a wide table does not show which.",
                "Write such words in place of the results. "
                f"If it is about no run, add {shell_option('ignore', heading)}.",
                suggestions=[{"ignore": (heading,)}],
                candidates=table.first_values([table.header.index(heading)]),
            )


def _headings(matrix: Matrix, across: str, named: set[str], source: Source) -> dict[str, list[str]]:
    """For each role that the columns tell apart, each column's name. `named` holds the roles known otherwise."""
    headings, table = matrix.headings, matrix.table
    if across == "run" and (split := run_headings(table, headings, named, source.alone)):
        return split
    check_one_quantity(table, headings)
    if table.headed and "" not in headings and len(set(headings)) == len(headings):
        return {across: headings}
    if across != "run":
        remedy = "Give each column a name of its own in a header, or with --columns."
        raise table.error(f"Not every column has a name to tell the {across}s apart.", remedy)
    return {across: [str(place + 1) for place in range(len(headings))]}


def _split_headings(matrix: Matrix, across: str, template: str) -> dict[str, list[str]]:
    """The names that `--pattern` finds in the headings. The columns that it does not fit leave the matrix."""
    fields, notes = split_names(matrix.headings, template)
    if not fields:
        raise unmatched_error(matrix.table, {HEADINGS: first_values(matrix.headings)})
    others = [heading for heading in matrix.headings if heading not in fields]
    matrix.notes += [*notes, *unmatched_notes(others, "Columns")]
    matrix.left_out += [Column(heading, f"not used: {UNMATCHED}") for heading in others]
    matrix.keep_columns(np.array([heading in fields for heading in matrix.headings]))
    roles = fields[matrix.headings[0]]
    return {across: matrix.headings} | {role: [fields[each][role] for each in matrix.headings] for role in roles}


def melt(table: Table, settings: Settings, source: Source, template: str = "") -> tuple[Table, Roles]:
    """The table with a row for each cell, and the roles of its columns. `template` splits the headings."""
    across, fields = str(settings.wide)[:-1], source.fields
    if settings.rows == settings.wide:
        raise ReportgenError(f"--wide and --rows cannot both be {settings.wide}.", "Change one of them.")
    if across == "effort":
        raise table.error("Only the columns of a NumPy array can be efforts.", TRANSPOSE)
    if not has_numbers(table):
        raise no_value(table, {}, fields)
    if error := second_table_error(table):
        raise error
    labels = _labels(table, settings, fields, across)
    matrix = matrix_of(table, labels, across, settings.main_value)
    _check_no_status(table, matrix)
    along = _along(table, settings, labels, matrix.values)
    if not table.headed and not labels and _counts_rows(matrix.values, along == "effort"):
        matrix.take_first_column(along)
    if along == "effort" and one_way(matrix.values.T) and not one_way(matrix.values) and len(matrix.headings) > 7:
        raise table.error("The values move one way along each row, so the rows seem to be the runs.", TRANSPOSE)

    metric = matrix.take_metric()
    named = {*labels, *fields}
    headings = _split_headings(matrix, across, template) if template else _headings(matrix, across, named, source)
    matrix.drop_unnamed_summaries()
    if not settings.deterministic:
        matrix.drop_repeats()
    everything = Names.constant("", len(matrix.values))
    groups = group_numbers([everything, *matrix.keys])
    if across != "run" and len(matrix.headings) > 1:
        _check_first_column(
            table, matrix.headings[0], matrix.values, groups, [name for name, _ in matrix.described.get("problem", [])]
        )
    if along != "run" and along not in matrix.described and (along == "effort" or len(groups) > groups.max() + 1):
        matrix.number_rows(along, run_numbers(groups), settings.efforts)

    cells = [names for role, part in matrix.described.items() if role not in ("run", "effort") for _, names in part]
    of_cells = [names for role, names in headings.items() if role != "run"]
    families = ["\n".join(names) for names in zip(*of_cells, strict=True)] or [""] * len(matrix.headings)
    padding = matrix.padding(across, along, group_numbers([everything, *cells]), families)
    long, columns = matrix.long(headings, settings.main_value or metric or "value", padding)
    listing = [Column(table.header[place], role) for role in labels if role != "unused" for place in labels[role]]
    listing += [Column(first_few(matrix.headings), f"values, a column for each {across}"), *matrix.left_out]
    dialect = Dialect(name="wide table", rows="efforts" if along == "effort" else "runs")
    return long, Roles(columns, dialect, wide_columns=tuple(listing))
