"""The comparisons on single problems, pair by pair: counted over several problems, or in full for one."""

import math

from reportgen.document.context import Context
from reportgen.document.parts import Part, Table, count_cell, percent_cell
from reportgen.document.scope import meaning_of_a_faster_win, on_solve_times, selection_of_pairs, winner_words
from reportgen.model.analysis import counted_verdict
from reportgen.model.pairs import Lead, Pair
from reportgen.model.verdicts import Scope, Verdict
from reportgen.text.lists import count_of, prose_list, prose_range, word_for
from reportgen.text.numbers import effort
from reportgen.text.sentences import paragraph

_OPEN_ENDS = {Verdict.SUGGESTIVE: "suggestive", Verdict.IDENTICAL: "tied", Verdict.UNOBSERVED: "not observed"}


def wins_part(context: Context) -> Part:
    counts_twice, place = context.words.has_axis and not on_solve_times(context), context.analysis.answer.order.index
    rows = []
    for a, b, wins, losses, undecided, ever_wins, ever_loses in context.analysis.tally.itertuples(index=False):
        if not context.is_printed(a, b):
            continue
        if place(b) < place(a):
            a, b = b, a
            wins, losses = losses, wins
            ever_wins, ever_loses = ever_loses, ever_wins
        counts = [wins, losses, undecided, *([ever_wins, ever_loses] if counts_twice else [])]
        rows.append((a, b, *map(count_cell, counts)))
    rows.sort(key=lambda row: (place(row[0]), place(row[1])))
    columns = ["Algorithm", "Against", "Wins", "Losses", "Undecided"]
    if counts_twice:
        columns += ["Wins somewhere", "Loses somewhere"]
    when = ", at the pair's last common effort, and at any effort or over a span of efforts" if counts_twice else ""
    caption = paragraph(
        f"The number of problems on which the algorithm is shown to be better or worse{when}.",
        meaning_of_a_faster_win(context) if on_solve_times(context) else "",
        _totals(context),
        selection_of_pairs(context, "pairs.csv"),
    )
    table = Table("wins", title="Wins and losses", caption=caption, columns=columns, rows=rows, labels=2)
    return Part("On single problems", tables=[table] if rows else [])


def _totals(context: Context) -> str:
    total, undecided = len(context.pairs), context.analysis.undecided_comparisons
    if total == 1 or not undecided:
        return ""
    return f"Of all {count_of(total, 'comparison')}, {undecided:,} {word_for(undecided, 'has', 'have')} no winner."


def leads_part(context: Context) -> Part:
    """Every claim of a study of one problem."""
    place, has_axis = context.analysis.answer.order.index, context.words.has_axis
    rows = []
    for pair in context.pairs:
        if context.is_printed(pair.a, pair.b):
            first, second = sorted((pair.a, pair.b), key=place)
            for_a = pair.end.prob if pair.end else math.nan
            prob = for_a if first == pair.a else round(1 - for_a, 9)
            leads = prose_list([_lead(lead) for lead in pair.leads if lead.shown]) or "none"
            row = first, second, percent_cell(prob), _verdict(pair, context)
            rows.append((*row, leads) if has_axis else row)
    rows.sort(key=lambda row: (place(row[0]), place(row[1])))
    when = " at their last common effort" if has_axis else ""
    opponent = "its partner" if context.settings.paired else "one of the second"
    caption = paragraph(
        f"“Wins” is how often a run of the first beats {opponent}{when}, ties counting half.",
        meaning_of_a_faster_win(context) if on_solve_times(context) else "",
        f"The leads are in {context.unit}." if has_axis else "",
        _totals(context),
        selection_of_pairs(context, "claims.csv"),
    )
    columns = ["Algorithm", "Against", "Wins", "Verdict", *(["Leads that are shown"] if has_axis else [])]
    table = Table("leads", title="Verdicts", caption=caption, columns=columns, rows=rows, labels=2, remarks=1)
    return Part(tables=[table] if rows else [])


def _lead(lead: Lead) -> str:
    span = prose_range([effort(lead.effort_from), effort(lead.effort_to)])
    return f"{lead.winner}, {span}{' on average' if lead.scope is Scope.AVERAGE else ''}"


def _verdict(pair: Pair, context: Context) -> str:
    verdict = counted_verdict(pair, context.words.design)
    return _OPEN_ENDS.get(verdict) or winner_words(pair.a, pair.b, verdict)
