"""The table that a paper prints: problems by algorithms, with each verdict against one of them."""

from collections import Counter
from collections.abc import Iterator, Sequence

from reportgen.document.context import PAGES_IN_A_LARGE_STUDY, Context
from reportgen.text import numbers
from reportgen.text.numbers import MISSING, capitalised
from reportgen.writers.tex.cells import Cell, Results
from reportgen.writers.tex.tables import Column, column, pieces_source
from reportgen.writers.tex.text import escaped, width

NAME = "results"
MOST_CELLS = 6000
_FEW_PROBLEMS = 4
MARKS = {"win": r"\rgWin", "undecided": r"\rgOpen", "loss": r"\rgLoss"}


def results_source(found: Results, context: Context) -> str:
    problems, reference = context.analysis.problems, found.reference
    names = [reference, *(name for name in context.algorithms if name != reference)]
    places = list(range(len(problems)))
    if len(places) * len(names) > MOST_CELLS and context.settings.tables != "full":
        places = sorted(context.featured) or places[:PAGES_IN_A_LARGE_STUDY]
    efforts = [numbers.effort(problems[place].samples.efforts[problems[place].samples.shown]) for place in places]
    metric = context.analysis.records.metric
    design = context.analysis.records.design
    title = "Solved runs" if found.counting else capitalised(metric.label)
    tested = any(cell.mark for row in found.rows for cell in row.values())
    total = "Totals" * tested
    varied = len(set(efforts)) > 1
    if len(problems) == 1 or (len(problems) <= _FEW_PROBLEMS and len(names) > 2 * _FEW_PROBLEMS):
        labels, columns = [column("Algorithm", names, True, total)], []
        for result, row in zip(problems, found.rows, strict=True):
            samples, cells = result.samples, [row.get(name, Cell()) for name in names]
            head = samples.problem.name or ("Solved" if found.counting else title)
            head += context.words.at(samples.efforts[samples.shown]) * varied
            columns.append(_column(head, cells, cells, found.counting))
        repeated = 1
    else:
        labels = [column("Problem", [problems[place].samples.problem.name for place in places], True, total)]
        labels += [column(capitalised(design.effort_name), efforts, False)] * varied
        every = {name: [row.get(name, Cell()) for row in found.rows] for name in names}
        columns = [_column(name, [every[name][i] for i in places], every[name], found.counting) for name in names]
        repeated = len(labels) + 1
    caption = " ".join(_caption(found, context, places, efforts))
    return pieces_source(NAME, title, caption, labels + columns, repeated)


def _column(head: str, cells: Sequence[Cell], counted: Sequence[Cell], counting: bool) -> Column:
    """The numbers line up in a column of their own; spread and mark follow in a second, under the same head."""
    mains = [(cell.solved and f"{cell.solved}/{cell.runs}") if counting else cell.median for cell in cells]
    asides = [f"({cell.spread})" * bool(cell.spread and not counting) + "†" * cell.stale for cell in cells]
    sources = []
    for cell, main, aside in zip(cells, mains, asides, strict=True):
        shown = escaped(main or MISSING, 99)
        mark = MARKS.get(cell.mark, "") + r"\rgElsewhere" * cell.elsewhere
        note = escaped(aside.removesuffix("†"), 99) + r"\rgStale{}" * cell.stale
        if cell.incomplete:
            note += r"\rgIncomplete{}"
        sources.append((rf"\rgBest{{{shown}}}" if cell.best else shown) + f" & {note} {mark}".rstrip())
    marks = Counter(cell.mark for cell in counted if cell.mark)
    room = max(map(width, mains)) + max(map(width, asides)) + (1.4 if marks else 0.4)
    total = "/".join(f"{marks[mark]:,}" for mark in MARKS) if marks else ""
    return Column(head, sources, [room] * len(cells), r"r@{\ }l", total)


def _caption(found: Results, context: Context, places: list[int], efforts: list[str]) -> Iterator[str]:
    words, total = context.words, len(found.rows)
    cells = [cell for place in places for cell in found.rows[place].values()]
    when = "at the effort given for each problem" if len(set(efforts)) > 1 else f"at {words.with_unit(efforts[0])}"
    when = f", {when}" * words.has_axis
    if found.counting:
        yield escaped(f"The runs that succeeded, out of all runs{when}.")
    else:
        runs = sorted(cell.runs for cell in cells)
        what = f"The median of {numbers.ranged([f'{runs[0]:,}', f'{runs[-1]:,}'])} runs and, in brackets, their "
        what = what + "interquartile range" if runs[-1] > 1 else "The result of a single run"
        yield escaped(f"{what}{when}. {context.directions}.")
    if any(cell.best for cell in cells):
        best = "share" if found.counting else "median" if any(cell.spread for cell in cells) else "result"
        yield f"The best {best} is in bold, unless all are level; bold is no test."
    if any(cell.mark for cell in cells):
        yield (
            rf"Marks compare an algorithm with {escaped(found.reference)}"
            + " at the last effort at which both were observed" * words.has_axis
            + r": \rgWin{} it wins, \rgLoss{} it loses, \rgOpen{} undecided, which does not mean equal. "
            rf"Verdicts are at the {escaped(f'{context.settings.alpha:g}')} level, allowing for all "
            + "efforts and " * words.has_axis
            + "comparisons. The totals are wins/undecided/losses."
        )
    if any(cell.stale for cell in cells):
        yield r"\rgStale\,Not observed at this effort: the last known results."
    if any(cell.incomplete for cell in cells):
        yield r"\rgIncomplete\,Runs without a result are left out, which may flatter this number."
    if any(cell.median.endswith("∞") for cell in cells) and not found.counting:
        yield escaped("A failed run counts as infinitely bad (∞).")
    if any(cell.elsewhere for cell in cells):
        yield r"\rgElsewhere\,The mark is of another effort than the numbers."
    missing = any(not (cell.solved if found.counting else cell.median) for cell in cells)
    if missing or len(cells) < len(places) * len(context.algorithms):
        yield "A dash means that there is no result."
    if len(places) < total:
        which = f"the {len(places):,} that have a page" if context.featured else f"the first {len(places):,}"
        yield escaped(f"Of {total:,} problems, {which} are shown (--tables full shows all); the totals count all.")
