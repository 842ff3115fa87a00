"""The section on the size of the leads, and each problem's sizes for the full tables."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial

from reportgen.document.context import MOST_PAIRS, Context
from reportgen.document.parts import (
    Cell,
    Part,
    Rounded,
    Section,
    Table,
    count_cell,
    effort_cell,
    interval_cell,
    number_cell,
    range_cell,
    rounded_cell,
)
from reportgen.model.sizes import Size, SizeKind
from reportgen.text.lists import count_of, prose_list
from reportgen.text.names import values_of
from reportgen.text.numbers import MISSING, number, scientific
from reportgen.text.sentences import paragraph

_MOST_DIGITS = 7
_LARGE = 1e6
_HEADINGS = {
    SizeKind.SPEEDUP: "Speed-up of first",
    SizeKind.RATIO: "First ÷ second",
    SizeKind.DIFFERENCE: "First − second",
}

PairSizes = dict[SizeKind, Size]
Columns = dict[str, Sequence[str]]


def digits_of(size: Size) -> int:
    """Three significant digits, or enough to tell a ratio and its limits from 1."""
    gaps = [abs(value - 1) for value in (size.estimate, size.low, size.high) if 0 < abs(value - 1) < 0.01]
    if size.kind is SizeKind.DIFFERENCE or not gaps:
        return 3
    return min(1 - math.floor(math.log10(min(gaps))), _MOST_DIGITS)


def size_text(value: float, digits: int = 3) -> str:
    """A size in the millions gets an exponent, since its further digits mean nothing."""
    return scientific(value, digits) if _LARGE <= abs(value) < math.inf else number(value, digits)


def _figure_cell(value: float, digits: int = 3) -> Cell:
    return Rounded(size_text(value, digits), value, digits)


def sizes_section(context: Context) -> Section | None:
    is_typical = len(context.places) > 1
    pairs, left_out = _pairs_to_print("" if is_typical else next(iter(context.places)), context)
    if not pairs:
        return None
    if is_typical:
        table = _table("sizes", "Typical sizes", pairs, _typical_columns(pairs) | _solving_columns(pairs, context))
    else:
        table = _table("sizes", "Sizes", pairs, _problem_columns(pairs, context) | _solving_columns(pairs, context))
    caption = paragraph(*_caption(pairs, context), *_early_stops(pairs, context), _selection(pairs, left_out))
    text = paragraph(
        "The size of a lead is the handicap that would make the two algorithms win equally often.",
        "Taken over all problems, it is a typical size, much like a median." if is_typical else "",
        f"The {context.confidence} intervals describe and decide nothing: they are not adjusted over the pairs.",
        "A limit of ∞, or of 0 for a ratio, says that timeouts or too few runs leave that side open.",
        _on_intervals(context) if is_typical else "",
        _on_ties(context),
    )
    return Section("Size of the leads", [Part(paragraphs=[text], tables=[replace(table, caption=caption)])])


def problem_size_tables(problems: Sequence[str], context: Context) -> Iterator[tuple[str, Table]]:
    """A table for each of these `problems` that has a page. Only the first says what its columns mean."""
    if len(context.places) == 1:
        return
    is_first = True
    for problem in problems:
        place = context.places[problem]
        pairs, left_out = _pairs_to_print(problem, context) if place in context.places_with_a_page else ([], 0)
        if not pairs:
            continue
        table = _table(f"sizes-{place + 1}", "Sizes", pairs, _problem_columns(pairs, context))
        explanation = paragraph(*_meaning_of_kinds(pairs, context)) if is_first else ""
        yield (
            problem,
            replace(table, caption=paragraph(explanation, *_early_stops(pairs, context), _selection(pairs, left_out))),
        )
        is_first = False


def _on_ties(context: Context) -> str:
    design = context.analysis.records.design
    if not design.has_values:
        return ""
    return "A size is left out where it would only show that values tie at a target, by rounding or, for a ratio, at 0."


def _on_intervals(context: Context) -> str:
    if context.single_runs:
        return "With one run a problem, the intervals rest on the differences between problems."
    return "The intervals are about these problems, not others like them."


def _pairs_to_print(problem: str, context: Context) -> tuple[list[PairSizes], int]:
    """Each pair's sizes, seen from the side that is printed first, and how many pairs there is no room for."""
    sizes, count = context.analysis.sizes, context.analysis.sizes.count_pairs(problem)
    is_selection = count > MOST_PAIRS and context.settings.tables != "full"
    subject = context.analysis.answer.subject
    chosen = subject if is_selection else None
    by_pair: dict[tuple[str, str], list[Size]] = {}
    for size in sizes.on(problem, chosen):
        by_pair.setdefault((size.a, size.b), []).append(size)
    position, seen = context.style.index, {}
    for pair, own in by_pair.items():
        favoured = next((size.interval_favours for size in own if size.interval_favours), None)
        first = subject if subject in pair else favoured or min(pair, key=position)
        second = pair[1] if first == pair[0] else pair[0]
        seen[position(first), position(second)] = {size.kind: size.seen_from(first) for size in own}
    pairs = [seen[key] for key in sorted(seen)]
    if is_selection:
        rivals = set(context.rivals_in_tables)
        pairs = [pair for pair in pairs if _any_size(pair).b in rivals]
    return pairs, count - len(pairs)


def _any_size(pair: PairSizes) -> Size:
    return next(iter(pair.values()))


def _kinds_of(pairs: Sequence[PairSizes]) -> list[SizeKind]:
    return [kind for kind in SizeKind if any(kind in pair for pair in pairs)]


def _table(name: str, title: str, pairs: Sequence[PairSizes], figures: Columns) -> Table:
    columns = {
        "First": [_any_size(pair).a for pair in pairs],
        "Second": [_any_size(pair).b for pair in pairs],
        **figures,
    }
    rows = list(zip(*columns.values(), strict=True))
    return Table(name, title=title, caption="", columns=list(columns), rows=rows, labels=2)


def size_cell(size: Size | None, digits: Callable[[Size], int] = digits_of) -> str:
    if size is None:
        return MISSING
    make_cell = partial(_figure_cell, digits=digits(size))
    if math.isnan(size.estimate):
        return make_cell(size.estimate).followed_by(
            " ({low} to {high})", low=make_cell(size.low), high=make_cell(size.high)
        )
    return interval_cell((size.estimate, size.low, size.high), make_cell)


def _range_cell(size: Size | None) -> str:
    return range_cell(size.smallest, size.largest, _figure_cell) if size else MISSING


def _typical_columns(pairs: Sequence[PairSizes]) -> Columns:
    columns: Columns = {}
    for kind in _kinds_of(pairs):
        columns[_HEADINGS[kind]] = [size_cell(pair.get(kind)) for pair in pairs]
        heading = "Range of speed-ups" if kind is SizeKind.SPEEDUP else "Range of ratios"
        columns[heading] = [_range_cell(pair.get(kind)) for pair in pairs]
    return columns


def _problem_columns(pairs: Sequence[PairSizes], context: Context) -> Columns:
    columns: Columns = {}
    for kind in _kinds_of(pairs):
        sizes = [pair.get(kind) for pair in pairs]
        columns[_HEADINGS[kind]] = [size_cell(size) for size in sizes]
        if any(size and not math.isnan(size.level) for size in sizes):
            columns["To reach"] = [number_cell(size.level if size else math.nan) for size in sizes]
    efforts = [pair[SizeKind.DIFFERENCE].effort if SizeKind.DIFFERENCE in pair else math.nan for pair in pairs]
    if context.words.has_axis and not all(map(math.isnan, efforts)):
        columns["Final at"] = [effort_cell(effort) for effort in efforts]
    return columns


def _solving_columns(pairs: Sequence[PairSizes], context: Context) -> Columns:
    solving = context.analysis.sizes.solving
    if not any(each.solved != each.runs for each in solving.values()):
        return {}
    own = [solving[size.a, size.b] for size in map(_any_size, pairs)]
    columns: Columns = {
        f"Solved by {name}": [count_cell(each.solved[side], each.runs[side], "/") for each in own]
        for side, name in enumerate(("first", "second"))
    }
    for side, name in enumerate(("first", "second")):
        columns[f"PAR-2 of {name}"] = [rounded_cell(each.par2[side] if each.par2 else math.nan, 3) for each in own]
    return columns


def _caption(pairs: Sequence[PairSizes], context: Context) -> Iterator[str]:
    yield from _meaning_of_kinds(pairs, context)
    if len(context.places) > 1:
        yield "A range is that of the single problems' estimates, with 1 for a tie."
    if _solving_columns(pairs, context):
        yield "PAR-2 is the mean time with an unsolved run at twice the timeout; it needs equal timeouts."


def _meaning_of_kinds(pairs: Sequence[PairSizes], context: Context) -> Iterator[str]:
    kinds, design = _kinds_of(pairs), context.analysis.records.design
    if SizeKind.SPEEDUP in kinds:
        effort = design.effort_name if design.has_effort_axis else design.metric.name
        yield f"With a speed-up of 2, the first needs half the effort ({effort}) of the second {_goal(context)}."
    if kinds != [SizeKind.SPEEDUP]:
        when = " at the pair's last common effort" if design.has_effort_axis else ""
        yield f"Ratios and differences compare {values_of(design.metric.label)}{when}. {context.directions}."


def _early_stops(pairs: Sequence[PairSizes], context: Context) -> Iterator[str]:
    """Who is passed after stopping early, among the pairs that lack a final size."""
    problem = _any_size(pairs[0]).problem
    lacking = {
        frozenset((size.a, size.b)) for pair in pairs if list(pair) == [SizeKind.SPEEDUP] for size in pair.values()
    }
    compared = context.analysis.pairs[context.places[problem]] if problem else context.pairs
    stopped = {pair.passing.stopped for pair in compared if pair.passing and frozenset((pair.a, pair.b)) in lacking}
    if stopped:
        names = prose_list(sorted(stopped, key=context.style.index))
        yield f"The runs of {names} stop early and are later passed, so their early lead has no final size."


def _goal(context: Context) -> str:
    design = context.analysis.records.design
    if design.has_traces and design.has_values:
        return "to reach a level that three quarters of each one's runs reach"
    return "to succeed" if design.has_effort_axis else "to finish"


def _selection(pairs: Sequence[PairSizes], left_out: int) -> str:
    if not left_out:
        return ""
    rest = count_of(left_out, "more pair")
    return f"Only pairs with {_any_size(pairs[0]).a} are printed; the file sizes.csv has {rest}."
