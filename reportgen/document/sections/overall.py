"""The section over all problems: its claims, and their sentences for the first page."""

from collections.abc import Iterator, Sequence

import numpy as np

from reportgen.document.context import Context
from reportgen.document.parts import (
    Cell,
    Figure,
    Part,
    Section,
    Sentence,
    Table,
    interval_cell,
    p_value_cell,
)
from reportgen.document.scope import in_the_end, on_successes, percent_for, scope
from reportgen.document.sections.averages import averages_part
from reportgen.document.sections.subsets import subsets_part
from reportgen.figures.plots.over_problems import MOST_BARS, critical_difference
from reportgen.figures.plots.verdicts import verdict_matrix
from reportgen.model.overall import Contests, OverallLead
from reportgen.model.verdicts import Verdict
from reportgen.text.lists import listed
from reportgen.text.numbers import number, percent

_MOST_LEADS, _MOST_PAIRS, _MOST_WINNERS = 15, 28, 3
_VERDICT_WORDS = {Verdict.UNDECIDED: "undecided", Verdict.A: "a wins", Verdict.B: "b wins"}


def _size(prob: float, context: Context) -> str:
    """For successes, the chance of winning is one half plus half the difference of the rates."""
    if on_successes(context):
        return f"{'+' * (prob >= 0.5)}{number(200 * (prob - 0.5), 2 + (abs(prob - 0.5) > 0.49))} points"
    return percent(prob)


def _effect(name: str, prob: float, context: Context) -> str:
    if on_successes(context):
        return f"mean success rate {_size(prob, context).replace('points', 'percentage points')}"
    if context.single_runs:
        return f"{name} wins {_size(prob, context)} of the problems, ties counting half"
    return f"on average a run of {name} wins {_size(prob, context)} of the time"


def effort_caution(wins: Sequence[tuple[str, str]], context: Context) -> str:
    """A sentence to append to these (winner, loser) pairs, on the winners that had far more effort."""
    ratios = context.analysis.effort_ratios
    unequal = sorted((win for win in wins if win in ratios), key=lambda win: -ratios[win])
    clauses = [f"{winner} beats {loser}{context.words.more_effort(ratios[winner, loser])}" for winner, loser in unequal]
    return f" The efforts are unequal: {listed(clauses, 4)}." if clauses else ""


def _lead(lead: OverallLead, context: Context, end: str) -> str:
    where = context.words.span(lead.effort_from, lead.effort_to, lead.share, context.unit)
    also = f", and{end}" * bool(lead.at_end and lead.effort_to < context.analysis.overall.efforts[-1])
    more_effort = context.words.more_effort(context.analysis.effort_ratios.get((lead.winner, lead.loser)))
    return (
        f"{lead.winner} beats {lead.loser}{where or end}{more_effort} "
        f"({_effect(lead.winner, lead.prob, context)}){also or ', and briefly elsewhere' * lead.elsewhere}"
    )


def _too_few(found: Contests, context: Context) -> str:
    count = context.analysis.overall.functions
    kind = "problems" if count == len(context.places) else "different functions"
    return (
        f"No conclusion reaches beyond these problems: that would take at least {found.functions_needed} {kind}, and "
        f"there are {count}."
    )


def _winners(found: Contests, context: Context) -> list[str]:
    """A clause for each algorithm that wins at the end, the one with most wins first."""
    names = context.analysis.records.algorithms
    beaten: dict[str, list[tuple[float, str]]] = {}
    for pair, side, prob in zip(
        found.pairs.tolist(), found.at_end.verdict.tolist(), found.at_end.prob_a_better, strict=True
    ):
        if side:
            winner, loser = pair[::side]
            beaten.setdefault(names[winner], []).append((float(0.5 + side * (prob - 0.5)), names[loser]))
    clauses: list[str] = []
    for name, losers in sorted(beaten.items(), key=lambda entry: (-len(entry[1]), -sum(p for p, _ in entry[1]))):
        texts = [f"{other} ({_size(prob, context)})" for prob, other in sorted(losers)]
        if not clauses:
            texts[0] = f"{min(losers)[1]} ({_effect(name, min(losers)[0], context)})"
        clauses.append(f"{name} beats {listed(texts, 4 if len(names) < 7 else 3)}")
    return clauses


def overall_findings(context: Context) -> Iterator[Sentence]:
    overall, end = context.analysis.overall, in_the_end(context, pairwise=True)
    if (found := overall.contests) is None:
        return
    opening = "On problems like these" + f",{end}" * bool(end)
    if clauses := _winners(found, context):
        left, pairs = int((found.at_end.verdict == Verdict.UNDECIDED).sum()), len(found.pairs)
        rest = f" Of the {pairs:,} pairs, {left:,} {'is' if left == 1 else 'are'} undecided." * bool(left)
        more = "; and so on" * (len(clauses) > _MOST_WINNERS)
        caution = effort_caution([(lead.winner, lead.loser) for lead in overall.leads], context)
        yield Sentence(f"{opening}, {'; '.join(clauses[:_MOST_WINNERS])}{more}.{caution}{rest}", "overall")
    elif not found.has_enough_functions:
        yield Sentence(_too_few(found, context), "overall")
    else:
        focus = context.settings.focus
        state = f"no difference from {focus} is shown" if focus else "no algorithm is shown to beat another"
        yield Sentence(f"{opening}, {state}.", "overall")
    if passing := sorted((lead for lead in overall.leads if not lead.at_end), key=lambda x: -x.points * (x.prob - 0.5)):
        shown = "; ".join(_lead(lead, context, end) for lead in passing[:2])
        more = f"; and {len(passing) - 2:,} more" * (len(passing) > 2)
        yield Sentence(f"Some leads on problems like these are shown only before the end: {shown}{more}.", "overall")


def rank_plates(context: Context) -> list[Figure]:
    overall, names = context.analysis.overall, context.analysis.records.algorithms
    found, ranks = overall.contests, overall.ranking
    plates = []
    if found and ranks:
        if len(overall.groups) > MOST_BARS:
            bars = "The undecided groups are too many to draw as bars; the matrix shows them."
        elif overall.groups:
            bars = "A bar joins, by its dots, algorithms among which the pairwise tests show no difference."
        else:
            bars = "No bar joins any algorithms, since every tested pair has a winner."
        panel = critical_difference(ranks.at_end.means, overall.groups, ranks.distance, names, context.style)
        caption = (
            f"Mean ranks{in_the_end(context)}. {bars} Nemenyi's distance, {ranks.distance:.2f}, is for reference only."
        )
        plates.append(Figure("critical-difference", "Critical difference", caption, panel))
    if found and found.has_enough_functions:
        sides = zip(found.pairs.tolist(), found.at_end.verdict.tolist(), strict=True)
        verdicts = {(names[a], names[b]): (side, side) for (a, b), side in sides}
        panel = verdict_matrix(
            "Verdicts over problems", "opponent", names, verdicts, found.win_counts.balance, context.style
        )
        end = in_the_end(context, pairwise=True)
        caption = f"A coloured cell says that its row beats its column on problems like these{end}."
        plates.append(Figure("overall-verdicts", "Pairwise tests", caption, panel))
    return plates


def overall_section(context: Context) -> Section:
    overall, total = context.analysis.overall, len(context.places)
    if total == 1 or len(context.algorithms) == 1:
        needs = "problems" if total == 1 else "algorithms"
        return Section("Over all problems", [Part(paragraphs=[f"This needs at least two {needs}."])])
    parts = [_claims(context)]
    if overall.ranking and overall.aggregates:
        parts += [averages_part(overall.ranking, overall.aggregates, context), subsets_part(overall.ranking, context)]
    else:
        missing = "Ranks and averages need at least two problems on which every algorithm has results."
        parts.append(Part(paragraphs=[missing]))
    return Section("Over all problems", parts)


def _claims(context: Context) -> Part:
    overall, end = context.analysis.overall, in_the_end(context, pairwise=True)
    if (found := overall.contests) is None:
        return Part(paragraphs=["Claims over problems need at least two different functions."])
    text = (
        "A claim here is about problems like these: it treats the problems as a sample, and no problem's scale can "
        "dominate it."
    )
    if overall.functions < len(context.places):
        text += f" The dimensions of one function count as one problem, which leaves {overall.functions}."
    if not overall.leads:
        text += f" {_too_few(found, context)}" if not found.has_enough_functions else " The data support none."
    leads = sorted(overall.leads, key=lambda lead: (not lead.at_end, -lead.points))
    if any(lead.points > 1 for lead in leads):
        text += " The size of a lead is its median over the efforts at which it is shown."
    items = [Sentence(_lead(lead, context, end) + ".") for lead in leads[:_MOST_LEADS]]
    items += [Sentence(f"The file overall.csv has {len(leads) - _MOST_LEADS:,} more.")] * (len(leads) > _MOST_LEADS)
    if len(found.pairs) > _MOST_PAIRS and overall.aggregates:
        text += " The file aggregates.csv has each pair's probability of improvement."
    tables = (
        [_pairs(found, end, context)]
        if len(found.pairs) <= _MOST_PAIRS and (overall.aggregates or found.has_enough_functions)
        else []
    )
    on_page_one = context.single_runs
    return Part("", [text], items, [] if on_page_one else rank_plates(context), tables)


def _pairs(found: Contests, end: str, context: Context) -> Table:
    overall, names = context.analysis.overall, context.analysis.records.algorithms
    a, b = ([names[i] for i in side] for side in found.pairs.T.tolist())
    columns, caption = {"a": a, "b": b}, f"The p-value and the verdict are for problems like these{end}."
    if averages := overall.aggregates:
        chances = averages.improvement.T
        columns["Probability of improvement"] = [_improvement_cell(chance) for chance in chances]
        caption = (
            f"The probability of improvement is the chance that a run of a beats a run of b{in_the_end(context)}, ties "
            f"counting half, with its unadjusted {context.confidence} interval "
            f"{scope(averages.resampled, len(overall.shared))}. "
        ) + caption.replace(in_the_end(context), "")
    if not found.has_enough_functions:
        return Table(
            "overall-pairs",
            "Each pair",
            caption.partition("The p-value")[0].strip(),
            list(columns),
            list(zip(*columns.values(), strict=True)),
            2,
        )
    columns["Adjusted p"] = [p_value_cell(p) for p in found.at_end.p_holm]
    columns["Verdict"] = [_VERDICT_WORDS[verdict] for verdict in found.at_end.verdict]
    return Table("overall-pairs", "Each pair", caption, list(columns), list(zip(*columns.values(), strict=True)), 2, 1)


def _improvement_cell(estimate: np.ndarray) -> Cell:
    spell = percent_for(estimate)
    return interval_cell(estimate, lambda share: Cell(spell(share), share))
