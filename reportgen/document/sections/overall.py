"""The section over all problems, with the claims on problems like these."""

from collections.abc import Iterator, Sequence

from reportgen.document.context import MOST_PAIRS, Context
from reportgen.document.parts import Figure, Part, Section, Table, effort_cell, p_value_cell, percent_cell
from reportgen.document.scope import in_the_end, selection_of_pairs, winner_words
from reportgen.document.sections.averages import averages_part, improvement_caption, improvement_cell
from reportgen.document.sections.pairs import leads_part, wins_part
from reportgen.document.sections.subsets import subsets_part
from reportgen.document.sections.suite import suite_part
from reportgen.figures.plots.over_problems import MOST_BARS, critical_difference
from reportgen.figures.plots.verdicts import verdict_matrix
from reportgen.model.overall import Aggregates, Contests, OverallLead, Ranking
from reportgen.text.lists import prose_list
from reportgen.text.names import in_units
from reportgen.text.numbers import fixed_point
from reportgen.text.sentences import paragraph

_LIKE_THESE = "On problems like these"


def too_few_problems(contests: Contests, context: Context) -> str:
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


def overall_section(context: Context) -> Section | None:
    overall = context.analysis.overall
    if len(context.places) == 1:
        return Section("Each pair", [leads_part(context)]) if context.pairs else None
    if len(context.algorithms) == 1:
        return None
    parts = [suite_part(context), _claims_part(context)]
    if context.pairs and not context.single_runs:
        parts.append(wins_part(context))
    if overall.ranking and overall.aggregates:
        parts.append(averages_part(overall.ranking, overall.aggregates, context))
        parts += filter(None, [subsets_part(overall.ranking, context)])
    else:
        which = f" for {context.label}" if context.is_one_of_several else ""
        missing = f"Ranks and averages need at least two problems on which every algorithm has results{which}."
        parts.append(Part("Ranks and averages", paragraphs=[missing]))
    return Section("Over all problems", parts)


def _claims_part(context: Context) -> Part:
    overall, end = context.analysis.overall, in_the_end(context, pairwise=True)
    contests = overall.contests
    if contests is None:
        text = paragraph("This needs at least two different functions.", *_pooled_sizes(context))
        return Part(_LIKE_THESE, paragraphs=[text], anchor="like-these")
    tables = []
    if contests.has_enough_functions or _chances_like_these(context):
        tables.append(_pairs_table(contests, end, context))
    leads = [lead for lead in overall.leads if lead.effort_to >= 0 and context.is_printed(lead.winner, lead.loser)]
    figures_are_on_page_one = context.single_runs
    return Part(
        _LIKE_THESE,
        paragraphs=[paragraph(*_claims_sentences(contests, context))],
        plates=[] if figures_are_on_page_one else rank_figures(context),
        tables=[*tables, _leads_table(leads, context)] if leads else tables,
        anchor="like-these",
    )


def _leads_table(leads: Sequence[OverallLead], context: Context) -> Table:
    place = context.analysis.answer.order.index
    rows = [
        (
            *(lead.winner, lead.loser, effort_cell(lead.effort_from), effort_cell(lead.effort_to)),
            percent_cell(lead.prob),
            _where_it_holds(lead),
        )
        for lead in sorted(leads, key=lambda lead: (place(lead.winner), place(lead.loser), lead.effort_from))
    ]
    caption = paragraph(
        f"Efforts are {in_units(context.unit)}.",
        "“Wins” is how often a run of the winner wins, as the median over the efforts at which the lead is shown.",
        selection_of_pairs(context, "overall.csv"),
    )
    return Table(
        "overall-leads",
        title="Leads along the way, on problems like these",
        caption=caption,
        columns=["Winner", "Loser", "From", "To", "Wins", "Shown"],
        rows=rows,
        labels=2,
        remarks=1,
    )


def _where_it_holds(lead: OverallLead) -> str:
    within = "throughout" if lead.share == 1 else f"at {'most' if lead.share > 0.5 else 'some'} of these efforts"
    return prose_list([within, *["briefly elsewhere"] * lead.elsewhere, *["at the end"] * lead.at_end])


def _claims_sentences(contests: Contests, context: Context) -> Iterator[str]:
    overall = context.analysis.overall
    yield (
        "A claim here is about problems like these: it treats the problems as a sample, and no problem's scale can "
        "dominate it."
    )
    if overall.suite:
        yield "It is the stronger kind, and also needs a claim on these problems."
    if contests.has_enough_functions or overall.leads:
        yield from _pooled_sizes(context)
    if not overall.leads:
        yield "The data support none." if contests.has_enough_functions else too_few_problems(contests, context)
    if len(contests.pairs) > MOST_PAIRS and overall.aggregates:
        yield "The file aggregates.csv has each pair's probability of improvement."


def _pooled_sizes(context: Context) -> Iterator[str]:
    overall = context.analysis.overall
    if overall.functions < len(context.places):
        variants = "sizes" if overall.functions_by_name else "dimensions"
        yield f"The {variants} of one function count as one problem, which leaves {overall.functions:,}."


def _chances_like_these(context: Context) -> Aggregates | None:
    """The aggregates, if their intervals are about problems like these and so may stand beside such a verdict."""
    aggregates = context.analysis.overall.aggregates
    return aggregates if aggregates and aggregates.resampled == "problems" else None


def _pairs_table(contests: Contests, end: str, context: Context) -> Table:
    aggregates, names = _chances_like_these(context), context.analysis.records.algorithms
    pairs = [(names[a], names[b]) for a, b in contests.pairs.tolist()]
    rows = [row for row, pair in enumerate(pairs) if context.is_printed(*pair)]
    columns: dict[str, Sequence[str]] = {
        "First": [pairs[row][0] for row in rows],
        "Second": [pairs[row][1] for row in rows],
    }
    if aggregates:
        columns["Probability of improvement"] = [improvement_cell(chance) for chance in aggregates.improvement.T[rows]]
    if contests.has_enough_functions:
        columns["Adjusted p"] = [p_value_cell(p) for p in contests.at_end.p_holm[rows]]
        columns["Verdict"] = [winner_words(*pairs[row], contests.at_end.verdict[row]) for row in rows]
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
    yield selection_of_pairs(context, "overall.csv")
