"""The table of page one: each algorithm's record, and how the subject fares against it."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from reportgen.document.context import Context
from reportgen.document.front.how_much import prose_digits, stands_out
from reportgen.document.parts import Cell, Table, count_cell, fixed_cell, number_cell, percent_cell
from reportgen.document.scope import (
    meaning_of_a_faster_win,
    on_solve_times,
    on_successes,
    spared_losses,
    when_wins_count,
)
from reportgen.document.sections.sizes import size_cell
from reportgen.model.answer import Duel
from reportgen.model.sizes import Size, SizeKind
from reportgen.model.verdicts import Verdict
from reportgen.text.numbers import digits_for
from reportgen.text.sentences import paragraph

_MOST_ROWS = 8
_VERDICTS = {
    Verdict.A: "worse",
    Verdict.B: "better",
    Verdict.UNDECIDED: "undecided",
    Verdict.IDENTICAL: "tied",
    Verdict.UNOBSERVED: "not tested",
}


class _SizeWords(NamedTuple):
    noun: str
    heading: str


_SIZES = {
    SizeKind.SPEEDUP: _SizeWords("speed-up", "Speed-up of {}"),
    SizeKind.RATIO: _SizeWords("ratio", "{} ÷ rival"),
    SizeKind.DIFFERENCE: _SizeWords("difference", "{} − rival"),
}

Columns = dict[str, Sequence[str]]


def standings(context: Context) -> Table:
    answer, names = context.analysis.answer, _names(context)
    by_rival = {duel.rival: duel for duel in answer.duels}
    duels = [by_rival.get(name) for name in names]
    kind, sizes = _sizes(context)
    columns: Columns = {"Algorithm": names, **_record(names, context), **_results(names, context)}
    if context.single_runs and len(context.places) > 1:
        heading = "Only {} solves · same · only rival" if on_solve_times(context) else "{} better · same · worse"
        columns[heading.format(answer.subject)] = [_three_counts(*duel.observed) if duel else "" for duel in duels]
    elif _has_chances(context):
        columns[f"{answer.subject} wins"] = [percent_cell(duel.prob) if duel else "" for duel in duels]
    if kind:
        columns[_SIZES[kind].heading.format(answer.subject)] = [
            size_cell(sizes.get(duel.rival), prose_digits) if duel else "" for duel in duels
        ]
    columns[f"Against {answer.subject}"] = [_verdict(duel) for duel in duels]
    rows = list(_with_gaps(list(zip(*columns.values(), strict=True)), answer.order))
    when = when_wins_count(context)
    return Table(
        "standings",
        title=f"Standings{when}",
        caption=paragraph(*_caption(kind, context)),
        columns=list(columns),
        rows=rows,
        remarks=1,
        keyed=True,
        tally_column=1 if _has_record(context) else None,
        strong=frozenset([([row[0] for row in rows].index(answer.subject), 0)] if stands_out(context) else []),
    )


def _with_gaps(rows: Sequence[Sequence[str]], order: Sequence[str]) -> Iterator[Sequence[str]]:
    """The rows, with one that counts the algorithms wherever some are left out."""
    last = -1
    for row in rows:
        if skipped := order.index(row[0]) - last - 1:
            yield (f"… {skipped:,} more", *[""] * (len(row) - 1))
        last = order.index(row[0])
        yield row


def _verdict(duel: Duel | None) -> str:
    if duel and duel.stopped and not duel.verdict.is_claim:
        return "stops early" if duel.stopped == duel.rival else "passes it"
    return _VERDICTS[duel.verdict] if duel else ""


def _names(context: Context) -> list[str]:
    """All, or of many the first, the last, and those that the findings give figures for."""
    answer = context.analysis.answer
    quoted = [answer.subject, answer.order[-1], *answer.rivals(Verdict.A)[:1], context.by_balance_of_wins[0]]
    shown = list(dict.fromkeys([*quoted, *answer.order]))[:_MOST_ROWS]
    return [name for name in answer.order if name in shown]


def _has_record(context: Context) -> bool:
    return len(context.pairs) > 1 and not context.single_runs


def _has_chances(context: Context) -> bool:
    """Solved counts say more than the chance that follows from them."""
    return len(context.places) > 1 or not on_successes(context)


def _record(names: Sequence[str], context: Context) -> Columns:
    if not _has_record(context):
        return {}
    cells = [_three_counts(wins, undecided, losses) for wins, losses, undecided in map(context.score, names)]
    return {"Won · undecided · lost": cells}


def _three_counts(won: int, undecided: int, lost: int) -> Cell:
    return count_cell(won).followed_by(
        " · {undecided} · {lost}", undecided=count_cell(undecided), lost=count_cell(lost)
    )


def _results(names: Sequence[str], context: Context) -> Columns:
    """The mean rank over several problems, and on a single one what the runs gave."""
    analysis = context.analysis
    if len(context.places) > 1:
        if not (ranking := analysis.overall.ranking):
            return {}
        ranks = dict(zip(analysis.records.algorithms, ranking.at_end.means.tolist(), strict=True))
        return {"Mean rank": [fixed_cell(ranks[name], 2) for name in names]}
    [result] = analysis.problems
    samples, columns = result.samples, Columns()
    rows = [samples.algorithms.index(name) if name in samples.algorithms else None for name in names]
    if samples.design.has_values:
        medians = [math.nan if row is None else result.summary["median"][row, samples.shown] for row in rows]
        columns[f"Median {samples.metric.label}"] = [number_cell(median, digits_for(medians)) for median in medians]
    for measure, key in ("success", "solved"), ("feasible", "feasible"):
        if measure in samples.measures:
            counts = result.summary[key][:, samples.shown]
            columns[key.title()] = ["" if row is None else count_cell(counts[row], samples.counts[row]) for row in rows]
    return columns


def _sizes(context: Context) -> tuple[SizeKind | None, dict[str, Size]]:
    """The one kind of size that says most about the end, and the subject's against each rival."""
    sizes, subject = context.analysis.sizes, context.analysis.answer.subject
    problem = next(iter(context.places)) if len(context.places) == 1 else ""
    own = [size.seen_from(subject) for size in sizes.on(problem, subject)]
    of_values = [SizeKind.DIFFERENCE, SizeKind.RATIO, SizeKind.SPEEDUP]
    for kind in [SizeKind.SPEEDUP] if sizes.are_solve_times else of_values:
        if by_rival := {size.b: size for size in own if size.kind is kind}:
            return kind, by_rival
    return None, {}


def _caption(kind: SizeKind | None, context: Context) -> Iterator[str]:
    subject = context.analysis.answer.subject
    if _has_record(context):
        where = " on single problems" if len(context.places) > 1 else ""
        yield f"The counts are of comparisons{where}" + (f" with {subject}." if context.settings.focus else ".")
        yield meaning_of_a_faster_win(context) if on_solve_times(context) else ""
    if context.single_runs and len(context.places) > 1:
        yield "The counts are of problems, with one run each."
    elif _has_chances(context):
        yield "“Wins” is how often, run against run, with ties counting half."
    if kind:
        noun, typical = _SIZES[kind].noun, "typical " if len(context.places) > 1 else ""
        of_what = "" if kind is SizeKind.SPEEDUP else f" compares values of {context.words.design.metric.label}, and"
        yield f"The {typical}{noun}{of_what} has its {context.confidence} interval."
    yield spared_losses(context)
