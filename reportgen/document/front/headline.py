"""The one or two sentences that answer the study's question: who is best, and whether that depends on the budget."""

from collections.abc import Sequence

from reportgen.document.context import Context
from reportgen.document.parts import Sentence
from reportgen.document.scope import on_solve_times, when_wins_count
from reportgen.model.answer import StudyLead
from reportgen.model.negatives import Overtaken
from reportgen.model.verdicts import Scope, Verdict
from reportgen.text.lists import clause_list, count_of, prose_list, word_for
from reportgen.text.sentences import capitalise, paragraph

MOST_NAMES = 4
_MOST_BEST = 3


def headline(context: Context) -> Sentence:
    if not context.pairs:
        return Sentence(
            f"{_why_nothing_is_compared(context)}, so this report describes the runs and compares no algorithms."
        )
    return Sentence(
        paragraph(_who_is_best(context), qualification(context) or _reassurance(context)), "table-standings"
    )


def _why_nothing_is_compared(context: Context) -> str:
    if len(context.algorithms) == 1:
        return "There is one algorithm"
    if context.with_runs_left_out:
        return "No pair to be tested has results on the same problem"
    return "No pair to be tested shares a problem"


def _where(context: Context) -> str:
    """What the verdict is about, with its leading space."""
    answer, problems = context.analysis.answer, list(context.places)
    if len(problems) == 1:
        design = context.words.design
        measures = {duel.pair.end.measure for duel in answer.duels if duel.pair and duel.pair.end}
        measure = f" in {design.metric.name}" if measures == {"value"} and not design.is_judged_by_success else ""
        return measure + context.words.on(problems[0])
    over = "on" if on_solve_times(context) else "on average over"  # An average would be taken for one of times.
    if len(context.analysis.overall.shared) < len(problems):
        return f" {over} the problems that each pair shares"
    return f" {over} these {len(problems):,} problems"


def _is_about_speed(context: Context) -> bool:
    """On a single problem, a win in a study of solve times may also be one in final values."""
    return on_solve_times(context) and not (context.words.design.has_values and len(context.places) == 1)


def _who_is_best(context: Context) -> str:
    answer, where = context.analysis.answer, _where(context)
    subject, has_one_rival = answer.subject, len(answer.order) == 2
    typically = "typically " if len(context.places) > 1 else ""
    best, better = (f"{typically}fastest", f"{typically}faster") if _is_about_speed(context) else ("best", "better")
    when = when_wins_count(context).strip()
    opening = f"{capitalise(when)}, " if when else ""
    nobody = f"{opening}no" if opening else "No"
    neither = f"{opening}neither" if opening else "Neither"

    if answer.ending.best == [subject]:
        beats = f"is {better} than" if _is_about_speed(context) else "beats"
        claim = f"{beats} {answer.order[1]}" if has_one_rival else f"is {best}"
        grounds = f": it {_record(context)}" if len(context.places) == 1 and not has_one_rival else ""
        return f"{opening}{subject} {claim}{where}{grounds}."
    if set(context.analysis.outcomes) == {Verdict.IDENTICAL} and not context.analysis.passings:
        everyone = prose_list(answer.order) if has_one_rival else f"All {len(answer.order):,} algorithms"
        return f"{everyone} have identical results{where.replace(' on average over', ' on')}."
    if has_one_rival and not answer.wins:
        return f"{neither} {subject} nor {answer.duels[0].rival} is shown to be {better}{where}."
    if context.settings.focus:
        return f"{opening}{subject} {_record(context, where)}."
    if 1 < len(answer.ending.best) <= _MOST_BEST:
        among = "between" if len(answer.ending.best) == 2 else "among"
        return f"{opening}{prose_list(answer.ending.best)} are {best}{where}, with no winner {among} them."
    if answer.has_clear_favourite:
        return f"{opening}{subject} leads{where}, but is not shown to be {best}: it {_record(context)}."
    return f"{nobody} algorithm is shown to be {best}{where}{_unbeaten(context)}."


def _unbeaten(context: Context) -> str:
    answer = context.analysis.answer
    names = answer.ending.unbeaten
    if not answer.wins:
        return ""
    if not names:
        return "" if context.analysis.passings else ": each loses to another"
    if len(names) > MOST_NAMES:
        return f": {len(names):,} of the {len(answer.order):,} are unbeaten, among them {prose_list(names[:2])}"
    return f": {prose_list(sorted(names, key=context.style.index))} {word_for(len(names), 'is', 'are')} unbeaten"


def _record(context: Context, where: str = "") -> str:
    """What the subject does against each rival, as "beats B and C, and is not shown to differ from D"."""
    answer = context.analysis.answer
    still_open = answer.rivals(Verdict.UNDECIDED, Verdict.IDENTICAL)
    outlasted = [duel.rival for duel in answer.duels if duel.stopped == duel.rival and duel.rival in still_open]
    outcomes = {
        "beats": answer.rivals(Verdict.A),
        "loses to": answer.rivals(Verdict.B),
        "outlasts": outlasted,
        "is not shown to differ from": [name for name in still_open if name not in outlasted],
        "cannot be compared with": answer.rivals(Verdict.UNOBSERVED),
    }
    first, *others = (f"{verb} {_names(rivals, context)}" for verb, rivals in outcomes.items() if rivals)
    return clause_list([first + where, *others])


def _names(rivals: Sequence[str], context: Context) -> str:
    total = len(context.analysis.answer.duels)
    if len(rivals) <= MOST_NAMES:
        return prose_list(rivals)
    return f"{len(rivals):,} of its {total:,} rivals" if len(rivals) < total else f"its {total:,} rivals"


def qualification(context: Context) -> str:
    """The one thing that a reader of the first sentence would most regret not to know."""
    candidates = _early_stop, _unequal_effort, _within_margin, _fewer_timeouts, _other_budgets
    return next(filter(None, (candidate(context) for candidate in candidates)), "")


def _early_stop(context: Context) -> str:
    """Without this, the lead of an algorithm that died early would pass for a win, or its rival's for none."""
    analysis = context.analysis
    led = {(each.algorithm, each.other) for each in analysis.negatives_of(Overtaken)}
    led |= {(claim.winner, claim.loser) for claim in analysis.overall.suite_claims}
    led |= {(lead.winner, lead.loser) for lead in analysis.overall.leads}
    left_open = [names for names in analysis.passings if names[::-1] not in analysis.answer.wins]
    told = [names for names in left_open if analysis.answer.subject in names] or [n for n in left_open if n in led]
    if not told:
        return ""
    stopped, going = max(told, key=lambda names: (names in led, analysis.passings[names]))
    problems = len(context.places)
    where = f" on {analysis.passings[stopped, going]:,} of the {problems:,} problems" if problems > 1 else ""
    so = ", so their early lead is no win at the end" if (stopped, going) in led else ""
    return f"The runs of {stopped} stop early, and {going} passes their final results{where}{so}."


def _within_margin(context: Context) -> str:
    """A difference can be real and still too small to matter."""
    answer = context.analysis.answer
    if not (rivals := [duel.rival for duel in answer.duels if duel.is_within_margin and not duel.stopped]):
        return ""
    where = " on every problem" if len(context.places) > 1 else ""
    return f"{answer.subject} differs from {prose_list(rivals, MOST_NAMES)} by less than the margin{where}."


def _unequal_effort(context: Context) -> str:
    answer, ratios = context.analysis.answer, context.analysis.effort_ratios
    own = [win for win in sorted(answer.wins) if answer.subject in win and win in ratios]
    if not own:
        return ""
    winner, loser = max(own, key=ratios.__getitem__)
    return f"The win of {winner} over {loser} comes{context.words.more_effort(ratios[winner, loser])}."


def _fewer_timeouts(context: Context) -> str:
    answer = context.analysis.answer
    if not (rivals := answer.slower_with_better_par2):
        return ""
    verb = word_for(len(rivals), "is", "are")
    return (
        f"By mean time, with timeouts counted twice, {prose_list(rivals, MOST_NAMES)} {verb} ahead of {answer.subject}."
    )


def _other_budgets(context: Context) -> str:
    """Who is ahead along the way, but not at the end. The subject's losses come before its wins."""
    answer = context.analysis.answer
    passing = [lead for lead in answer.leads if not lead.lasts and not lead.at_start]
    if losses := [lead for lead in passing if lead.loser == answer.subject]:
        when, winners = _when(losses, context), list(dict.fromkeys(lead.winner for lead in losses))
        verb = word_for(len(winners), "is", "are")
        return f"{when}, {prose_list(winners, MOST_NAMES)} {verb} ahead of {answer.subject}."
    if passing:
        losers = list(dict.fromkeys(lead.loser for lead in passing))
        return f"{_when(passing, context)}, {answer.subject} is ahead of {prose_list(losers, MOST_NAMES)}."
    return ""


def _when(leads: Sequence[StudyLead], context: Context) -> str:
    pairs = {(lead.winner, lead.loser) for lead in leads}
    holds_at_some_effort = pairs == {(lead.winner, lead.loser) for lead in leads if lead.scope is Scope.EACH}
    if on_solve_times(context):
        return "Under some time limits"
    return "With a smaller budget" if holds_at_some_effort else "Over part of the run"


def _reassurance(context: Context) -> str:
    """What stands second where nothing qualifies the first sentence."""
    analysis, answer = context.analysis, context.analysis.answer
    if answer.rivals(Verdict.A):
        if not context.words.design.has_traces or not answer.has_clear_favourite:
            return ""
        if ahead := [duel.rival for duel in answer.duels if duel.earlier_losses]:
            where = " on some problems" if len(context.places) > 1 else ""
            verb = word_for(len(ahead), "is", "are")
            return f"Earlier in the runs, {prose_list(ahead, MOST_NAMES)} {verb} ahead of {answer.subject}{where}."
        if any(duel.problems_lost for duel in answer.duels):
            return ""
        start = ", except at the very start" if any(duel.ever_lost for duel in answer.duels) else ""
        who = f"{answer.order[1]} is not" if len(answer.order) == 2 else "No rival is"
        return f"{who} shown to be ahead of {answer.subject} with a smaller budget{start}."
    if answer.wins:
        return ""
    if analysis.too_few_runs_for_any_claim and not context.single_runs:
        return "The runs are too few for any claim."
    if len(context.places) > 1:
        return _on_single_problems(context)
    for duel in answer.duels:
        if duel.pair and duel.pair.outcome is Verdict.SUGGESTIVE and len(duel.pair.leads) == 1:
            lead = duel.pair.leads[0]
            return f"The runs favour {lead.winner} over {lead.loser}, but the evidence falls short."
    return ""


def _on_single_problems(context: Context) -> str:
    leader = context.analysis.leader
    if not leader:
        return "The winner depends on the problem." if len(context.analysis.problems_won) > 1 else ""
    wins, losses, _ = context.score(leader)
    if not wins and not losses:
        return ""
    return f"On single problems, {leader} wins {count_of(wins, 'comparison')} and loses {losses or 'none'}."
