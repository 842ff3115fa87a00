"""Why a table has no value to compare, and what would settle it."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from reportgen.errors import Options, ReportgenError
from reportgen.readers.phrases import quoted_list, shell_option
from reportgen.readers.tables.cells import is_number, is_word
from reportgen.readers.tables.files.header import has_numbers
from reportgen.readers.tables.table import HEAD, NotRuns, Table, no_rows
from reportgen.readers.vocabulary.columns import EFFORTS, ROLE_OF, TIMES, key, statistic_in, words_of
from reportgen.readers.vocabulary.outcomes import TRUTHS, outcome_of_word
from reportgen.settings import as_number

PROBLEM_LIKE = re.compile(
    r"(?<![a-z])(f_?\d+|(zdt|dtlz|wfg|problem|instance|func|function)_?\d+|sphere|rastrigin|rosenbrock|ackley|griewank"
    r"|schwefel|onemax|leadingones|cartpole|halfcheetah|hopper|walker2d)(?![a-z])",
    re.IGNORECASE,
)
NUMBERED = re.compile(r"(run|trial|seed|rep|repetition|exec|[a-z])?\d+")
_NAMED_RUN = re.compile(r".*(?<![a-z])(run|trial|seed|rep|repetition)[-_ =]?\d+( - .*)?", re.IGNORECASE)
TRANSPOSE = "Transpose the table, so that each run is a column."
_SUMMARY = "The tests need the value of every run: give the files that it was made from."
_PUBLISHED = "If these are published results to test against, give the file with --reference."


def check_unsummarised(table: Table) -> None:
    if any(name.endswith(("__MIN", "__MAX")) for name in table.header) and _is_grouped(table):
        problem = "This is a Weights & Biases export of grouped runs, which holds only their mean and range."
        raise NotRuns(problem, "Turn grouping off and export again, then add --wide runs.", table.shown)


def _is_grouped(table: Table) -> bool:
    lows = [place for place, name in enumerate(table.header[:-1]) if name.endswith("__MIN")]
    return any(name.startswith("Group: ") for name in table.header) or any(
        row[place] != row[place + 1] for row in table.start if len(row) == len(table.header) for place in lows
    )


def second_table_error(table: Table) -> ReportgenError | None:
    """The error for a second table below the first, which shows as another header."""
    if not table.headed or len(table.header) < 2 or not is_word(table.header[0]):
        return None
    rows = [tuple(row) for row in table.start]
    of_runs = all(NUMBERED.fullmatch(key(name)) for name in table.header[1:])
    for place, row in enumerate(rows):
        if row == table.header:
            # Joined files repeat their header too, but do not give the same runs other values.
            second = of_runs and any(other[0] == rows[0][0] and other != rows[0] for other in rows[place + 1 :][:1])
            second = second and is_word(rows[0][0])
        else:
            second = len(row) > 1 and key(row[0]) == key(table.header[0]) and all(map(is_word, row))
        if second:
            remedy = "Keep each table in a file of its own, or give the files of single runs."
            line = table.line(place - rows[:place].count(table.header))
            return table.error("A second table begins here, stacked below the first.", remedy, line)
    return None


def one_way(values: np.ndarray) -> bool:
    """Whether most columns change, and only fall or only rise, as best values do."""
    rises, falls = (values[1:] > values[:-1]).any(axis=0), (values[1:] < values[:-1]).any(axis=0)
    return bool(2 * max((rises & ~falls).sum(), (falls & ~rises).sum()) > (rises | falls).sum())


def statistics_side_by_side(table: Table, places: Sequence[int], has_runs: bool) -> ReportgenError:
    """In a folder, such a table without run ids is a summary of the files beside it."""
    names = [table.header[place] for place in places]
    problem = f"The columns {quoted_list(names)} are summaries of one quantity, so a row may stand for many runs."
    remedy = f"{_SUMMARY} {_PUBLISHED} To count each row as one result all the same, name its column with --value."
    kind = ReportgenError if has_runs else NotRuns
    suggestions = [{"value": name} for name in names]
    return kind(problem, remedy, table.shown, suggestions=suggestions, candidates=table.first_values(places))


def _clearly_holds_runs(table: Table, columns: Mapping[str, tuple[int, ...]]) -> bool:
    taken = {place for places in columns.values() for place in places}
    keys = [tuple(row[place] for place in taken if place < len(row)) for row in table.start]
    if table.unit == "record" and len(set(keys)) == 1:
        return False  # The settings of a run, among which is a list.
    has_repeats = "effort" in columns or len(set(keys)) < len(keys)
    return len(keys) > 1 and ("run" in columns or ("algorithm" in columns and has_repeats))


def no_value(table: Table, columns: Mapping[str, tuple[int, ...]], fields: Mapping[str, str]) -> ReportgenError:
    """A plain error where the table clearly holds runs; otherwise one that lets a folder pass the file over."""
    if not table.start:
        return no_rows(table.shown)
    if any(re.search(r"\d\s*(±|\+/-)\s*\d", cell) for cell in table.start[0]):
        return NotRuns("This table holds means and deviations, not runs.", f"{_SUMMARY} {_PUBLISHED}", table.shown)
    if not has_numbers(table):
        problem = "This is not a table of runs: no column holds numbers."
        return NotRuns(problem, "Give a table of results.", table.shown)
    if error := second_table_error(table):
        return NotRuns(*error.args)
    if not table.headed:
        candidates = table.first_values(range(min(len(table.header), 8)))
        return NotRuns("This table has no header.", file=table.shown, candidates=candidates, **_header_advice(table))
    taken = {place for places in columns.values() for place in places}
    free = [place for place, name in enumerate(table.header) if place not in taken and name]
    free = [place for place in free if not table.header[place].endswith(("__MIN", "__MAX"))]
    numeric = [place for place in free if any(map(is_number, table.sample(place)[:10]))]
    statistics = [place for place in numeric if statistic_in(table.header[place])]
    # Over generations, a mean and a minimum describe the population of one run.
    of_population = "effort" in columns and EFFORTS.get(key(table.header[columns["effort"][0]])) == "generations"
    if "run" not in columns and len(statistics) > 1 and len(numeric) - len(statistics) < 2 and not of_population:
        return statistics_side_by_side(table, statistics, has_runs=False)
    kind = ReportgenError if _clearly_holds_runs(table, columns) else NotRuns
    return kind(
        "No column is recognised as the value.",
        file=table.shown,
        candidates=table.first_values(sorted({*free, *columns.get("effort", ())})),
        **_value_advice(table, columns, fields, free, numeric),
    )


def _sample(table: Table, places: Sequence[int]) -> np.ndarray:
    rows = table.full_rows()
    cells = [[as_number(row[place].replace(",", ".")) for place in places] for row in rows]
    return np.array(cells, float).reshape(len(rows), len(places))


def _are_alike(table: Table, places: Sequence[int]) -> bool:
    """Whether the columns could hold one quantity: all have fractions, or none has."""
    return len({any(re.search(r"[.,]\d*[1-9]|\de-", cell) for cell in table.sample(place)) for place in places}) == 1


def _header_advice(table: Table) -> dict[str, Any]:
    width = len(table.header)
    values = _sample(table, range(min(width, 100)))
    if width == 1:
        return {"remedy": "Add --columns value.", "suggestions": [{"columns": ("value",)}], "supported": True}
    if width > 7 and one_way(values.T) and not one_way(values):
        return {"remedy": f"Each row seems to be a run. {TRANSPOSE}"}
    rises = bool((values[1:, 0] >= values[:-1, 0]).all() and (values[-1:, 0] > values[:1, 0]).any())
    names = ("evaluations" if rises else "column 1", *(f"column {place}" for place in range(2, width)), "value")
    layouts = ["efforts", "problems"] if one_way(values) or len(values) >= HEAD - 1 else ["problems", "efforts"]
    wide: list[Options] = [{"wide": "runs", "rows": rows} for rows in layouts]
    remedy = (
        "Name its columns in their order with --columns, using names such as problem, status, evaluations, seconds "
        "and value. If each column is a run, add --wide runs with --rows efforts or --rows problems."
    )
    return {"remedy": remedy, "suggestions": [{"columns": names}, *wide] if width < 6 else wide}


def _is_named_like_a_value(name: str) -> bool:
    return any(word in ("best", "min") or (len(word) > 1 and ROLE_OF.get(word) == "value") for word in words_of(name))


def _says_outcome(cell: str) -> bool:
    return is_word(cell) and (cell.lower() in TRUTHS or outcome_of_word(cell) is not None)


def _value_advice(
    table: Table, columns: Mapping[str, tuple[int, ...]], fields: Mapping[str, str], free: list[int], numeric: list[int]
) -> dict[str, Any]:
    """The `numeric` columns among the `free` ones are different quantities, or one quantity of a wide table."""

    def likelihood_of_value(place: int) -> tuple[bool, int]:
        return _is_named_like_a_value(table.header[place]), len(set(table.sample(place)))

    names = [table.header[place] for place in sorted(numeric, key=likelihood_of_value, reverse=True)]
    times = [table.header[place] for place in columns.get("effort", ()) if key(table.header[place]) in TIMES]
    outcomes = [table.header[place] for place in free if any(map(_says_outcome, table.sample(place)))]
    suggestions: list[Options] = [{"value": name} for name in [*names[:10], *times]]
    suggestions += [{"solved": name} for name in outcomes]
    is_alone = len(names) == 1 and not outcomes and not times
    remedy = f"Add {shell_option('value', names[0])}." if is_alone else "Name it with --value."
    if outcomes or not names:
        remedy += " If only success counts, name its yes-or-no column with --solved."
    known_roles = columns.keys() | fields.keys()
    lacking = [role for role in ("algorithm", "problem") if role not in known_roles]
    if len(free) > 1 and lacking:
        options = " and ".join(f"--{role}" for role in lacking)
        remedy += f" If other columns name the {' or the '.join(lacking)}, add {options}."
    if len(names) < 2 or {"algorithm", "run"} <= fields.keys() or {"algorithm", "problem", "run"} <= known_roles:
        return {"remedy": remedy, "suggestions": suggestions, "supported": is_alone}

    has_value_column = any(map(_is_named_like_a_value, names)) or "run" in columns or bool(times)
    wide = _guess_wide_layout(table, columns, numeric, "algorithm" in known_roles, has_value_column)
    layout = {"wide": wide.across, "rows": wide.rows}
    remedy += f" If each column is one of the {wide.across}, add --wide {wide.across} --rows {wide.rows} instead."
    suggestions = [layout, *suggestions] if wide.is_likely else [*suggestions, layout]
    return {"remedy": remedy, "suggestions": suggestions, "supported": wide.is_evident}


@dataclass(frozen=True, kw_only=True)
class _WideGuess:
    """What `--wide` and `--rows` would be, if the table is wide."""

    across: str
    rows: str
    is_likely: bool  # More likely than that one of the columns is the value.
    is_evident: bool


def _guess_wide_layout(
    table: Table,
    columns: Mapping[str, tuple[int, ...]],
    numeric: list[int],
    has_algorithm: bool,
    has_value_column: bool,
) -> _WideGuess:
    names = [table.header[place] for place in numeric]
    are_named_as_runs = all(_NAMED_RUN.fullmatch(name) or statistic_in(name) for name in names)
    are_numbered = are_named_as_runs or sum(bool(NUMBERED.fullmatch(key(name))) for name in names) > len(names) / 2
    if all(map(PROBLEM_LIKE.match, names)):
        across = "problems"
    elif are_numbered:
        across = "runs"
    else:
        across = "problems" if has_algorithm else "algorithms"

    rows_have_labels = "problem" in columns or ("algorithm" not in columns and is_word(table.start[0][0]))
    if "effort" in columns or (across == "runs" and not rows_have_labels and one_way(_sample(table, numeric[:100]))):
        rows = "efforts"
    elif across == "runs" or (rows_have_labels and across != "problems"):
        rows = "problems"
    else:
        rows = "runs"

    is_likely = (
        are_numbered
        or (across == "problems" and not has_algorithm)
        or (not has_value_column and _are_alike(table, numeric))
    )
    is_evident = are_named_as_runs and across == "runs" and (rows == "efforts" or "problem" in columns)
    return _WideGuess(across=across, rows=rows, is_likely=is_likely, is_evident=is_evident)
