"""The section over all problems: its claims, and their sentences for the first page."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from reportgen.document.context import Context
from reportgen.document.parts import (
    Figure,
    Part,
    Section,
    Sentence,
    Table,
    p_value_cell,
)
from reportgen.document.scope import (
    MOST_PAIRS,
    VERDICT_WORDS,
    effort_caution,
    in_the_end,
    on_solve_times,
    on_successes,
    rate_difference,
    short_effect,
    with_more_wins,
)
from reportgen.document.sections.averages import averages_part, improvement_caption, improvement_cell
from reportgen.document.sections.subsets import subsets_part
from reportgen.document.sections.suite import suite_part
from reportgen.figures.plots.over_problems import MOST_BARS, critical_difference
from reportgen.figures.plots.verdicts import verdict_matrix
from reportgen.model.overall import Aggregates, Contests, OverallLead, Ranking
from reportgen.model.verdicts import Verdict
from reportgen.text.lists import prose_list, word_for
from reportgen.text.numbers import fixed_point, percent
from reportgen.text.sentences import paragraph

_MOST_LEADS = 15
_MOST_EARLY_LEADS = 2
_MOST_WINNERS = 3
_LIKE_THESE = "On problems like these"


@dataclass(frozen=True, kw_only=True, order=True)
class _Win:
    """A win at the end. `prob` is the chance that a run of the winner beats one of the `loser`."""

    prob: float
    loser: str


def _effect(name: str, prob: float, context: Context, *, at_end: bool) -> str:
    if on_successes(context) and not (at_end and on_solve_times(context)):
        return f"mean success rate {rate_difference(prob)} percentage points"
    if context.single_runs:
        return f"{name} wins {percent(prob)} of the problems, ties counting half"
    return f"on average a run of {name} wins {percent(prob)} of the time"


def _lead_clause(lead: OverallLead, context: Context, end: str) -> str:
    where = context.words.span(lead.effort_from, lead.effort_to, lead.share, context.unit)
    more_effort = context.words.more_effort(context.analysis.effort_ratios.get((lead.winner, lead.loser)))
    effect = _effect(lead.winner, lead.prob, context, at_end=math.isnan(lead.effort_to))
    is_end_apart = lead.effort_to < context.analysis.overall.efforts[-1] or (where and on_solve_times(context))
    if lead.at_end and is_end_apart:
        also = f", and{end}"
    elif lead.elsewhere:
        also = ", and briefly elsewhere"
    else:
        also = ""
    return f"{lead.winner} beats {lead.loser}{where or end}{more_effort} ({effect}){also}"


def _too_few_problems(contests: Contests, context: Context) -> str:
    count = context.analysis.overall.functions
    kind, reason = "problems", ""
    if count < len(context.places):
        kind, reason = (
            "different functions",
            f", since the {len(context.places):,} problems include sizes of the same function",
        )
    return (
        f"No conclusion reaches beyond these problems: that would take at least {contests.functions_needed} {kind}, "
        f"and there are {count}{reason}."
    )


def _wins_at_end(contests: Contests, names: Sequence[str]) -> dict[int, list[_Win]]:
    """The wins of each algorithm that has any, by its place in `names`."""
    wins: dict[int, list[_Win]] = {}
    at_end = contests.at_end
    for (a, b), verdict, prob in zip(contests.pairs.tolist(), at_end.verdict, at_end.prob_a_better, strict=True):
        if verdict == Verdict.UNDECIDED:
            continue
        winner, loser = (a, b) if verdict == Verdict.A else (b, a)
        advantage = prob - 0.5 if verdict == Verdict.A else 0.5 - prob
        wins.setdefault(winner, []).append(_Win(prob=float(0.5 + advantage), loser=names[loser]))
    return wins


def _winner_clauses(contests: Contests, context: Context) -> list[str]:
    """A clause for each algorithm that wins at the end, the one with most wins first."""
    names = context.analysis.records.algorithms
    wins = _wins_at_end(contests, names)
    most_losers = 4 if len(names) < 7 else 3

    def strength(winner: int) -> tuple[int, float]:
        return contests.win_counts.wins[winner], sum(win.prob for win in wins[winner])

    clauses: list[str] = []
    for winner in sorted(wins, key=strength, reverse=True):
        losers: list[str] = []
        for win in sorted(wins[winner]):
            if context.analysis.overall.suite_claims:  # Their sentence has given the sizes.
                losers.append(win.loser)
                continue
            is_first = not clauses and not losers  # Only the first effect says what it measures.
            effect = (
                _effect(names[winner], win.prob, context, at_end=True) if is_first else short_effect(win.prob, context)
            )
            losers.append(f"{win.loser} ({effect})")
        clauses.append(f"{names[winner]} beats {prose_list(losers, most_losers)}")
    return clauses


def overall_findings(context: Context) -> Iterator[Sentence]:
    overall, end = context.analysis.overall, in_the_end(context, pairwise=True)
    if overall.contests is None:
        return
    yield Sentence(_outcome_at_end(overall.contests, end, context), anchor="overall")
    early_leads = [lead for lead in overall.leads if not lead.at_end]
    if early_leads:
        yield Sentence(_early_leads_sentence(early_leads, end, context), anchor="overall")


def _outcome_at_end(contests: Contests, end: str, context: Context) -> str:
    opening = f"On problems like these,{end}" if end else "On problems like these"
    clauses = _winner_clauses(contests, context)
    if clauses:
        wins = sorted(contests.win_counts.wins.tolist(), reverse=True)
        caution = effort_caution([(lead.winner, lead.loser) for lead in context.analysis.overall.leads], context)
        winners = f"{opening}, {with_more_wins(clauses, wins, _MOST_WINNERS)}.{caution}"
        return paragraph(winners, _undecided_sentence(contests))
    if not contests.has_enough_functions:
        return _too_few_problems(contests, context)
    if on_successes(context) and not on_solve_times(context) and context.analysis.overall.suite_claims:
        return f"{opening}, no difference in success rate is shown."
    if context.settings.focus:
        return f"{opening}, no difference from {context.settings.focus} is shown."
    return f"{opening}, no algorithm is shown to beat another."


def _undecided_sentence(contests: Contests) -> str:
    undecided = contests.undecided_pairs
    if not undecided:
        return ""
    return f"Of the {len(contests.pairs):,} pairs, {undecided:,} {word_for(undecided, 'is', 'are')} undecided."


def _early_leads_sentence(leads: Sequence[OverallLead], end: str, context: Context) -> str:
    largest_first = sorted(leads, key=lambda lead: -lead.points * (lead.prob - 0.5))
    clauses = [_lead_clause(lead, context, end) for lead in largest_first]
    when = "at some efforts" if on_solve_times(context) else "before the end"
    listed = with_more_wins(clauses, [1] * len(clauses), _MOST_EARLY_LEADS)
    return f"Some leads on problems like these are shown only {when}: {listed}."


def rank_figures(context: Context) -> list[Figure]:
    overall = context.analysis.overall
    figures = []
    if overall.contests and overall.ranking:
        figures.append(_critical_difference_figure(overall.ranking, context))
    if overall.contests and overall.contests.has_enough_functions:
        figures.append(_verdicts_figure(overall.contests, context))
    return figures


def _critical_difference_figure(ranks: Ranking, context: Context) -> Figure:
    groups, names = context.analysis.overall.groups, context.analysis.records.algorithms
    if len(groups) > MOST_BARS:
        bars = "The undecided groups are too many to draw as bars; the matrix shows them."
    elif groups:
        bars = "A bar joins, by its dots, algorithms among which no difference is shown on problems like these."
    else:
        bars = "No bar joins any algorithms, since every pair has a winner."
    # Nemenyi's distance would be a yardstick for pairs that were not tested.
    has_untested_pairs = bool(context.settings.focus) and len(names) > 2
    caption = paragraph(
        f"Mean ranks{in_the_end(context)}.",
        bars,
        f"Only pairs with {context.settings.focus} are tested, so the others share a bar however far apart they lie."
        if has_untested_pairs
        else f"Nemenyi's distance, {fixed_point(ranks.distance, 2)}, is for reference only.",
    )
    distance = None if has_untested_pairs else ranks.distance
    panel = critical_difference(ranks.at_end.means, groups, distance, names, context.style)
    return Figure("critical-difference", title="Critical difference", caption=caption, panel=panel)


def _verdicts_figure(contests: Contests, context: Context) -> Figure:
    names = context.analysis.records.algorithms
    sides = zip(contests.pairs.tolist(), contests.at_end.verdict.tolist(), strict=True)
    verdicts = {(names[a], names[b]): (side, side) for (a, b), side in sides}
    balance = contests.win_counts.balance
    panel = verdict_matrix("Verdicts over problems", "opponent", names, verdicts, balance, context.style)
    end = in_the_end(context, pairwise=True)
    caption = f"A coloured cell says that its row beats its column on problems like these{end}."
    return Figure("overall-verdicts", title="Pairwise tests", caption=caption, panel=panel)


def overall_section(context: Context) -> Section:
    overall, total = context.analysis.overall, len(context.places)
    if total == 1 or len(context.algorithms) == 1:
        needs = "problems" if total == 1 else "algorithms"
        return Section("Over all problems", [Part(paragraphs=[f"This needs at least two {needs}."])])
    parts = [suite_part(context), _claims_part(context)]
    if overall.ranking and overall.aggregates:
        parts.append(averages_part(overall.ranking, overall.aggregates, context))
        parts += filter(None, [subsets_part(overall.ranking, context)])
    else:
        missing = "Ranks and averages need at least two problems on which every algorithm has results."
        parts.append(Part(paragraphs=[missing]))
    return Section("Over all problems", parts)


def _claims_part(context: Context) -> Part:
    overall, end = context.analysis.overall, in_the_end(context, pairwise=True)
    contests = overall.contests
    if contests is None:
        return Part(
            _LIKE_THESE, paragraphs=[paragraph("This needs at least two different functions.", *_pooled_sizes(context))]
        )
    leads = sorted(overall.leads, key=lambda lead: (not lead.at_end, -lead.points))
    listed = leads[:_MOST_LEADS] if len(leads) > _MOST_LEADS + 1 else leads
    items = [Sentence(f"{_lead_clause(lead, context, end)}.") for lead in listed]
    if len(leads) > len(listed):
        items.append(Sentence(f"The file overall.csv has {len(leads) - _MOST_LEADS:,} more."))
    tables = []
    if len(contests.pairs) <= MOST_PAIRS and (contests.has_enough_functions or _chances_like_these(context)):
        tables.append(_pairs_table(contests, end, context))
    figures_are_on_page_one = context.single_runs
    return Part(
        _LIKE_THESE,
        paragraphs=[paragraph(*_claims_sentences(contests, context))],
        items=items,
        plates=[] if figures_are_on_page_one else rank_figures(context),
        tables=tables,
    )


def _claims_sentences(contests: Contests, context: Context) -> Iterator[str]:
    overall = context.analysis.overall
    yield (
        "A claim here is about problems like these: it treats the problems as a sample, and no problem's scale can "
        "dominate it."
    )
    if overall.suite:
        yield "It is the stronger kind, and also needs a claim on these problems."
    yield from _pooled_sizes(context)
    if not overall.leads:
        yield "The data support none." if contests.has_enough_functions else _too_few_problems(contests, context)
    if any(lead.points > 1 for lead in overall.leads):
        yield "For a span of efforts, the figure in brackets is the median over those at which the lead is shown."
    if len(contests.pairs) > MOST_PAIRS and overall.aggregates:
        yield "The file aggregates.csv has each pair's probability of improvement."


def _pooled_sizes(context: Context) -> Iterator[str]:
    overall = context.analysis.overall
    if overall.functions_by_name:
        yield from (note.text for note in context.analysis.notes if note.kind == "functions")
    elif overall.functions < len(context.places):
        yield f"The dimensions of one function count as one problem, which leaves {overall.functions}."


def _chances_like_these(context: Context) -> Aggregates | None:
    """The aggregates, if their intervals are about problems like these and so may stand beside such a verdict."""
    aggregates = context.analysis.overall.aggregates
    return aggregates if aggregates and aggregates.resampled == "problems" else None


def _pairs_table(contests: Contests, end: str, context: Context) -> Table:
    aggregates, names = _chances_like_these(context), context.analysis.records.algorithms
    columns: dict[str, Sequence[str]] = {
        "a": [names[a] for a, _ in contests.pairs],
        "b": [names[b] for _, b in contests.pairs],
    }
    if aggregates:
        columns["Probability of improvement"] = [improvement_cell(chance) for chance in aggregates.improvement.T]
    if contests.has_enough_functions:
        columns["Adjusted p"] = [p_value_cell(p) for p in contests.at_end.p_holm]
        columns["Verdict"] = [VERDICT_WORDS[verdict] for verdict in contests.at_end.verdict]
    return Table(
        "overall-pairs",
        title="Each pair on problems like these",
        caption=paragraph(*_pairs_caption(contests, end, context)),
        columns=list(columns),
        rows=list(zip(*columns.values(), strict=True)),
        labels=2,
        remarks=1 if contests.has_enough_functions else 0,
    )


def _pairs_caption(contests: Contests, end: str, context: Context) -> Iterator[str]:
    aggregates = _chances_like_these(context)
    if aggregates:
        yield improvement_caption(aggregates, context)
    if contests.has_enough_functions:
        is_said_already = aggregates is not None and end == in_the_end(context)
        when = "" if is_said_already else end
        yield f"The p-value and the verdict are for problems like these{when}."
