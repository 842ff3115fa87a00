"""At which efforts the subject is ahead of its rivals, and behind."""

from collections.abc import Iterator, Sequence

from reportgen.document.context import Context
from reportgen.document.parts import Sentence
from reportgen.model.answer import Reach, StudyLead
from reportgen.model.negatives import Overtaken
from reportgen.model.verdicts import Verdict
from reportgen.text.lists import count_of, word_for

_MOST_WINS = 3
_WHERE_PRINTED = {
    Reach.ONE_PROBLEM: "table-leads",
    Reach.THESE_PROBLEMS: "table-suite-pairs",
    Reach.PROBLEMS_LIKE_THESE: "table-overall-leads",
}


def budget(context: Context) -> Iterator[Sentence]:
    by_win: dict[tuple[str, str], list[StudyLead]] = {}
    for lead in _leads_to_tell(context):
        by_win.setdefault((lead.winner, lead.loser), []).append(lead)
    told = dict(list(by_win.items())[:_MOST_WINS])
    for (winner, loser), leads in told.items():
        first, *others = (_WHERE_PRINTED[lead.reach] for lead in leads)
        extents = ", and".join(_extent(lead, context) for lead in leads)
        yield Sentence(f"{winner} beats {loser}{extents}.", first, also=tuple(others))
    has_average = any(lead.reach is Reach.THESE_PROBLEMS for leads in told.values() for lead in leads)
    if has_average and context.settings.grid != "linear" and not context.settings.at:
        yield Sentence("The average is along a logarithmic axis.")
    yield from _on_single_problems(context)


def _leads_to_tell(context: Context) -> Sequence[StudyLead]:
    """The subject's losses, its leads that do not last, and when it takes the lead from the strongest of the beaten."""
    answer = context.analysis.answer
    leads = [lead for lead in answer.leads if not lead.at_start]
    losses = [lead for lead in leads if lead.loser == answer.subject]
    passing = [lead for lead in leads if lead.winner == answer.subject and not lead.lasts]
    lasting = [lead for lead in leads if lead.lasts and lead.loser in answer.rivals(Verdict.A)[:1]]
    only_repeats_who_is_faster = context.words.design.is_solved_or_not and len(context.places) > 1
    if only_repeats_who_is_faster or (losses and passing):
        lasting = []
    return [*losses, *passing, *lasting]


def _extent(lead: StudyLead, context: Context) -> str:
    if lead.reach is Reach.THESE_PROBLEMS:
        if context.settings.at:
            return " on average over the chosen efforts"
        return " on average over the whole run"
    extent = context.words.extent(lead.scope, lead.effort_from, lead.effort_to, lead.share, context.unit)
    return f"{extent}, and briefly elsewhere" if lead.elsewhere else extent


def _on_single_problems(context: Context) -> Iterator[Sentence]:
    analysis = context.analysis
    if len(context.pairs) == 1:
        return
    if changes := analysis.outcomes[Verdict.BOTH]:
        opening = "On single problems, the" if len(context.places) > 1 else "The"
        share = count_of(changes, "comparison")
        is_involved = any(duel.lead_changes for duel in analysis.answer.duels)
        others = "" if is_involved else f" that {word_for(changes, 'does', 'do')} not involve {analysis.answer.subject}"
        yield Sentence(f"{opening} lead changes hands in {share}{others}.", "table-negative-lead_change")
    if passed := len(analysis.negatives_of(Overtaken)):
        text = f"In {count_of(passed, 'comparison')} the winner stops early and is passed later."
        yield Sentence(text, "table-negative-overtaken")
