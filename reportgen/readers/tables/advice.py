"""Why a table has no value to compare, and the options that would read it."""

import re
from collections.abc import Mapping, Sequence

import numpy as np

from reportgen.errors import ReportgenError
from reportgen.readers.tables.cells import TRUTHS, is_number, is_word
from reportgen.readers.tables.files.header import HEAD, has_numbers
from reportgen.readers.tables.table import NotRuns, Table, listed, no_rows
from reportgen.readers.tables.vocabulary import EFFORTS, ROLE_OF, SUMMARIES, key
from reportgen.settings import as_number

PROBLEM_LIKE = re.compile(
    r"(?<![a-z])(f_?\d+|(zdt|dtlz|wfg|problem|instance|func|function)_?\d+|sphere|rastrigin|rosenbrock|ackley|griewank"
    r"|schwefel|onemax|leadingones|cartpole|halfcheetah|hopper|walker2d)(?![a-z])",
    re.IGNORECASE,
)
NUMBERED = re.compile(r"(run|trial|seed|rep|repetition|exec|[a-z])?\d+")
_OF_RUN = re.compile(r"(.+?)[-_ .]+(?:(?:run|seed|trial|rep|s)[-_ =]?)?(\d+)(?: - .*)?", re.IGNORECASE)
TRANSPOSE = "Transpose the table, so that each run is a column."
_SUMMARY = "The tests need the value of every run: give the files that it was made from."


def check_unsummarised(table: Table) -> None:
    if any(name.endswith(("__MIN", "__MAX")) for name in table.header) and _is_grouped(table):
        problem = "This is a Weights & Biases export of grouped runs, which holds only their mean and range."
        raise NotRuns(problem, "Turn grouping off and export again, then add --wide runs.", table.shown)


def _is_grouped(table: Table) -> bool:
    lows = [place for place, name in enumerate(table.header[:-1]) if name.endswith("__MIN")]
    return any(name.startswith("Group: ") for name in table.header) or any(
        row[place] != row[place + 1] for row in table.start if len(row) == len(table.header) for place in lows
    )


def stacked(table: Table) -> ReportgenError | None:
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


def named_runs(headings: Sequence[str]) -> tuple[list[str], list[str]] | None:
    """The names and runs in headings such as de_seed1 and pso_seed1, or DE, DE, PSO, if names differ and recur."""
    found = [match.groups() if (match := _OF_RUN.fullmatch(name)) else (name, "") for name in headings]
    names, runs = [name for name, _ in found], [run for _, run in found]
    if not (all(names) and 1 < len(set(names)) <= len(names) / 2):
        return None
    if not all(runs) or len(set(found)) < len(found):
        runs = [str(names[: place + 1].count(name)) for place, name in enumerate(names)]
    return names, runs


def refusal(table: Table, columns: Mapping[str, tuple[int, ...]], fields: Mapping[str, str]) -> ReportgenError:
    """A plain error where the table clearly holds runs; otherwise one that lets a folder pass the file over."""

    def not_runs(problem: str, remedy: str) -> NotRuns:
        return NotRuns(problem, remedy, table.shown)

    if not table.start:
        return no_rows(table.shown)
    if any(re.search(r"\d\s*(±|\+/-)\s*\d", cell) for cell in table.start[0]):
        return not_runs("This table holds means and deviations, not runs.", _SUMMARY)
    if not has_numbers(table):
        return not_runs("This is not a table of runs: no column holds numbers.", "Give a table of results.")
    if error := stacked(table):
        return NotRuns(*error.args)
    taken = {place for places in columns.values() for place in places}
    sample = list(zip(*(row for row in table.start[:10] if len(row) >= len(table.header)), strict=False))
    numeric = [
        name
        for place, (name, cells) in enumerate(zip(table.header, sample, strict=False))
        if place not in taken and name and any(map(is_number, cells))
    ]
    if not table.headed:
        return not_runs(f"This table has no header; its first row is {listed(table.start[0], 4)}.", _headless(table))
    summaries = [name for name in numeric if _is_summary(name)]
    # Over generations, a mean and a minimum describe the population of one run.
    of_population = "effort" in columns and EFFORTS.get(key(table.header[columns["effort"][0]])) == "generations"
    if "run" not in columns and summaries and len(numeric) - len(summaries) < 2 and not of_population:
        return not_runs(f"This table holds summaries ({listed(summaries)}), not runs.", _SUMMARY)
    cells = [tuple(row[place] for place in taken if place < len(row)) for row in table.start]
    repeated = "effort" in columns or len(set(cells)) < len(cells)
    holds_runs = len(cells) > 1 and ("run" in columns or ("algorithm" in columns and repeated))
    if table.unit == "record" and len(set(cells)) == 1:
        holds_runs = False  # The settings of a run, among which is a list.
    problem = f"No column is recognised as the value; the columns are {listed(table.header, 8)}."
    remedy = _headed(table, columns, fields, numeric)
    return table.error(problem, remedy) if holds_runs else not_runs(problem, remedy)


def _sample(table: Table, places: Sequence[int]) -> np.ndarray:
    rows = [row for row in table.start if len(row) >= len(table.header)]
    cells = [[as_number(row[place].replace(",", ".")) for place in places] for row in rows]
    return np.array(cells, float).reshape(len(rows), len(places))


def _along(values: np.ndarray) -> str:
    """What the rows of a matrix of runs seem to be. Noisy curves are told from problems only by their length."""
    return "efforts" if one_way(values) or len(values) >= HEAD - 1 else "problems"


def _headless(table: Table) -> str:
    """An example is given only where the numbers bear it out, since `inspect` offers it as a command."""
    width = len(table.header)
    values = _sample(table, range(min(width, 100)))
    if width == 1:
        return "Add --columns value."
    if width > 7 and one_way(values.T) and not one_way(values):
        return f"Each row seems to be a run. {TRANSPOSE}"
    counts = [bool((column[1:] >= column[:-1]).all() and (column[-1:] > column[:1]).any()) for column in values.T]
    example = " with --columns, using names such as evaluations, seconds and value"
    if width <= 3 and all(counts[:-1]):
        example = f", as in --columns {'evaluations,value' if width == 2 else 'evaluations,time,value'}"
    elif width == 2 and len(values) == 1:
        example = ", as in --columns value,seconds if the value comes first and a time second"
    named = f"Name its columns in their order{example}."
    wide = f"If each column is a run, add --wide runs --rows {_along(values)}."
    if width < 6 and (counts[0] or len(values) == 1):
        return named if "as in" in example else f"{named} If each column is a run, say so with --wide."
    return f"{wide} {named}"


def _headed(table: Table, columns: Mapping[str, tuple[int, ...]], fields: Mapping[str, str], names: list[str]) -> str:
    """`names` are the columns of numbers that have no role: different quantities, or one quantity of a wide table."""
    names = [name for name in names if not name.endswith(("__MIN", "__MAX"))]
    meant = [name for name in names if any(ROLE_OF.get(word) == "value" and len(word) > 1 for word in _words(name))]
    extremes = [name for name in names if {"best", "min", "max"} & set(_words(name))]
    likely = names if len(names) == 1 else meant or extremes
    examples = " or ".join(f"--value '{name}'" for name in likely[:2])
    remedy = f"Name it, as in {examples}" if likely else "Name it with --value"
    outcomes = [
        name
        for name, *cells in zip(table.header, *table.start, strict=False)
        if all(cell.lower() in TRUTHS and is_word(cell) for cell in cells)
    ]
    remedy += f", or name a yes-or-no column with --solved{f' {outcomes[0]!r}' if outcomes and not names else ''}."
    named = columns.keys() | fields.keys()
    numbered = sum(bool(NUMBERED.fullmatch(key(name))) for name in names) > len(names) / 2 or named_runs(names)
    alike = len({name.rpartition(" - ")[2] for name in names}) == 1
    if len(names) < 2 or {"algorithm", "run"} <= fields.keys():
        return remedy
    if (meant or extremes[1:]) and not (numbered or alike) and named & {"algorithm", "run", "effort"}:
        return f"{remedy} If the columns are runs or algorithms, say so with --wide."
    what = "runs" if numbered else "problems" if "algorithm" in named else "algorithms"
    if all(PROBLEM_LIKE.match(name) for name in names) or "_best_fit." in table.shown:  # As mealpy names its files.
        what = "problems"
    labelled = "problem" in columns or ("algorithm" not in columns and is_word(table.start[0][0]))
    if "effort" in columns:
        rows = "efforts"
    elif what == "runs":
        rows = "problems" if labelled else _along(_sample(table, [table.header.index(name) for name in names[:100]]))
    else:
        rows = "problems" if labelled and what != "problems" else "runs"
    wide = f"If each column is one of the {what}, add --wide {what} --rows {rows}."
    if what == "problems" and "problem" in named:
        return remedy
    return f"{remedy} {wide}" if {"algorithm", "run"} <= named else f"{wide} Otherwise n{remedy[1:]}"


def _words(name: str) -> list[str]:
    return re.findall("[a-z]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower())


def _is_summary(name: str) -> bool:
    return bool(SUMMARIES & set(_words(name)))
