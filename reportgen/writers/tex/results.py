"""The table that a paper prints: problems by algorithms, with each verdict against one of them."""

from collections import Counter
from collections.abc import Iterator, Sequence

from reportgen.document.context import PAGES_IN_A_LARGE_STUDY, Context
from reportgen.document.scope import meaning_of_a_faster_win, on_solve_times
from reportgen.text import numbers
from reportgen.text.lists import prose_range
from reportgen.text.sentences import capitalise
from reportgen.writers.tex.cells import Cell, Mark, ResultCells
from reportgen.writers.tex.tables import Column, number_column, pieces_source, text_column
from reportgen.writers.tex.text import NEVER_BREAK, escape_tex, width

NAME = "results"
MOST_CELLS = 6000
_FEW_PROBLEMS = 4
_MARK_MACROS = {Mark.WIN: r"\rgWin", Mark.UNDECIDED: r"\rgOpen", Mark.LOSS: r"\rgLoss"}


def results_source(results: ResultCells, context: Context) -> str:
    problems = context.analysis.problems
    names = [results.reference, *(name for name in context.algorithms if name != results.reference)]
    places = _shown_problems(context)
    efforts = [numbers.effort(_shown_effort(context, place)) for place in places]
    title = "Solved runs" if results.shows_solved_runs else capitalise(context.analysis.records.metric.label)
    has_marks = any(cell.mark for row in results.rows for cell in row.values())
    totals_label = "Totals" if has_marks else ""
    efforts_differ = len(set(efforts)) > 1
    if len(problems) == 1 or (len(problems) <= _FEW_PROBLEMS and len(names) > 2 * _FEW_PROBLEMS):
        labels = [text_column("Algorithm", names, totals_label)]
        unnamed = "Solved" if results.shows_solved_runs else title
        columns = list(_problem_columns(results, context, names, unnamed, efforts_differ))
        repeated = 1
    else:
        labels = [text_column("Problem", [problems[place].samples.problem.name for place in places], totals_label)]
        if efforts_differ:
            labels.append(number_column(capitalise(context.analysis.records.design.effort_name), efforts))
        columns = list(_algorithm_columns(results, context, names, places))
        repeated = len(labels) + 1  # The reference's column too.
    caption = " ".join(_caption(results, context, places, efforts))
    return pieces_source(name=NAME, title=title, caption=caption, columns=labels + columns, repeated=repeated)


def _shown_problems(context: Context) -> list[int]:
    places = list(range(len(context.analysis.problems)))
    if len(places) * len(context.algorithms) > MOST_CELLS and context.settings.tables != "full":
        return sorted(context.places_with_a_page) or places[:PAGES_IN_A_LARGE_STUDY]
    return places


def _shown_effort(context: Context, place: int) -> float:
    samples = context.analysis.problems[place].samples
    return float(samples.efforts[samples.shown])


def _algorithm_columns(
    results: ResultCells, context: Context, names: Sequence[str], places: Sequence[int]
) -> Iterator[Column]:
    """A column for each algorithm. Its total is its standing against the reference, over all problems."""
    totals = {}
    for a, b, wins, losses, undecided, *_ in context.analysis.tally.itertuples(index=False):
        if b == results.reference:
            totals[a] = _total_text(wins, undecided, losses)
        elif a == results.reference:
            totals[b] = _total_text(losses, undecided, wins)
    for name in names:
        cells = [results.rows[place].get(name, Cell()) for place in places]
        yield _result_column(name, cells, totals.get(name, ""), results.shows_solved_runs)


def _problem_columns(
    results: ResultCells, context: Context, names: Sequence[str], unnamed: str, efforts_differ: bool
) -> Iterator[Column]:
    """A column for each problem, headed `unnamed` if it has no name. Its total is the sum of the marks above it."""
    for place, row in enumerate(results.rows):
        head = context.analysis.problems[place].samples.problem.name or unnamed
        if efforts_differ:
            head += context.words.at(_shown_effort(context, place))
        cells = [row.get(name, Cell()) for name in names]
        marks = Counter(cell.mark for cell in cells if cell.mark)
        total = _total_text(marks[Mark.WIN], marks[Mark.UNDECIDED], marks[Mark.LOSS]) if marks else ""
        yield _result_column(head, cells, total, results.shows_solved_runs)


def _total_text(wins: int, undecided: int, losses: int) -> str:
    return f"{wins:,}/{undecided:,}/{losses:,}"


def _result_column(head: str, cells: Sequence[Cell], total: str, shows_solved_runs: bool) -> Column:
    """The numbers line up in a column of their own; spread and mark follow in a second, under the same head."""
    sources, number_widths, note_widths = [], [], []
    for cell in cells:
        number = _number_text(cell, shows_solved_runs)
        spread = f"({cell.spread})" if cell.spread and not shows_solved_runs else ""
        sources.append(_cell_source(cell, number, spread))
        number_widths.append(width(number))
        note_widths.append(width(f"{spread}†" if cell.is_stale else spread))
    room_for_mark = 1.4 if total else 0.4
    room = max(number_widths) + max(note_widths) + room_for_mark
    return Column(head=head, cells=sources, widths=[room] * len(cells), layout=r"r@{\ }l", total=total)


def _number_text(cell: Cell, shows_solved_runs: bool) -> str:
    if not shows_solved_runs:
        return cell.median
    return f"{cell.solved}/{cell.runs}" if cell.solved else ""


def _cell_source(cell: Cell, number: str, spread: str) -> str:
    number_source: str = escape_tex(number or numbers.MISSING, NEVER_BREAK)
    if cell.is_best:
        number_source = rf"\rgBest{{{number_source}}}"
    note: str = escape_tex(spread, NEVER_BREAK)
    if cell.is_stale:
        note += r"\rgStale{}"
    if cell.is_incomplete:
        note += r"\rgIncomplete{}"
    mark = _MARK_MACROS[cell.mark] if cell.mark else ""
    if cell.is_marked_elsewhere:
        mark += r"\rgElsewhere"
    return f"{number_source} & {note} {mark}".rstrip()


def _caption(results: ResultCells, context: Context, places: list[int], efforts: list[str]) -> Iterator[str]:
    cells = [cell for place in places for cell in results.rows[place].values()]
    yield escape_tex(_describe_numbers(results, context, cells, efforts))
    if any(cell.is_best for cell in cells):
        yield _describe_bold(results, cells)
    if any(cell.mark for cell in cells):
        yield _describe_marks(results.reference, context)
    if any(cell.is_stale for cell in cells):
        yield r"\rgStale\,Not observed at this effort: the last known results."
    if any(cell.is_incomplete for cell in cells):
        yield r"\rgIncomplete\,Runs without a result are left out, which may flatter this number."
    if any(cell.median.endswith("∞") for cell in cells) and not results.shows_solved_runs:
        yield escape_tex("A failed run counts as infinitely bad (∞).")
    if any(cell.is_marked_elsewhere for cell in cells):
        yield r"\rgElsewhere\,The mark is of another effort than the numbers."
    lacks_a_number = not all(_number_text(cell, results.shows_solved_runs) for cell in cells)
    if lacks_a_number or len(cells) < len(places) * len(context.algorithms):
        yield "A dash means that there is no result."
    total = len(results.rows)
    if len(places) < total:
        which = f"the {len(places):,} that have a page" if context.places_with_a_page else f"the first {len(places):,}"
        yield escape_tex(f"Of {total:,} problems, {which} are shown; the totals count all.")


def _describe_numbers(results: ResultCells, context: Context, cells: Sequence[Cell], efforts: list[str]) -> str:
    if not context.words.has_axis:
        when = ""
    elif len(set(efforts)) > 1:
        when = ", at the effort given for each problem"
    else:
        when = f", at {context.words.with_unit(efforts[0])}"
    if results.shows_solved_runs:
        return f"The runs that succeeded, out of all runs{when}."
    fewest, most = min(cell.runs for cell in cells), max(cell.runs for cell in cells)
    if most <= 1:
        return f"The result of a single run{when}. {context.directions}."
    runs = prose_range([f"{fewest:,}", f"{most:,}"])
    return f"The median of {runs} runs and, in brackets, their interquartile range{when}. {context.directions}."


def _describe_bold(results: ResultCells, cells: Sequence[Cell]) -> str:
    if results.shows_solved_runs:
        quantity = "share"
    elif any(cell.spread for cell in cells):
        quantity = "median"
    else:
        quantity = "result"
    return f"The best {quantity} is in bold, unless all are level; bold is no test."


def _describe_marks(reference: str, context: Context) -> str:
    when = " at the last effort at which both were observed" if context.words.has_axis else ""
    meaning = ""
    if on_solve_times(context):
        when, meaning = "", escape_tex(f" {meaning_of_a_faster_win(context)}")
    family = "efforts and comparisons" if context.words.has_axis else "comparisons"
    level = escape_tex(numbers.level(context.settings.alpha))
    return (
        f"Marks compare an algorithm with {escape_tex(reference)}{when}: "
        r"\rgWin{} it wins, \rgLoss{} it loses, \rgOpen{} undecided, which does not mean equal. "
        f"Verdicts are at the {level} level, allowing for all {family}. The totals are wins/undecided/losses."
        f"{meaning}"
    )
