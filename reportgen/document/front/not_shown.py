"""What the data leave open."""

from collections.abc import Iterator

from reportgen.document.context import Context
from reportgen.document.front.headline import MOST_NAMES
from reportgen.document.parts import Sentence
from reportgen.document.sections.negative import negative_text
from reportgen.document.sections.overall import too_few_problems
from reportgen.model.negatives import TooFewRuns
from reportgen.model.verdicts import Verdict
from reportgen.text.lists import count_of, prose_list, word_for


def not_shown(context: Context) -> Iterator[Sentence]:
    yield from _closest_open_pair(context) if len(context.places) == 1 else _beyond_these_problems(context)
    if not (context.single_runs and len(context.places) > 1):
        yield from _open_comparisons(context)
        for too_few in context.analysis.negatives_of(TooFewRuns):
            yield Sentence(negative_text(too_few, context), "negative-too_few_runs")


def _closest_open_pair(context: Context) -> Iterator[Sentence]:
    pairs = [duel.pair for duel in context.analysis.answer.duels if duel.pair and not duel.pair.outcome.is_claim]
    for pair in pairs[:1]:
        yield Sentence(
            context.words.pair(pair, named=False), f"table-negative-{pair.outcome.label}", also=("tables-0",)
        )


def _beyond_these_problems(context: Context) -> Iterator[Sentence]:
    answer, contests = context.analysis.answer, context.analysis.overall.contests
    if contests and not contests.has_enough_functions:
        yield Sentence(too_few_problems(contests, context), "like-these")
        return
    won = [duel for duel in answer.duels if duel.verdict is Verdict.A]
    narrow = [duel.rival for duel in won if not duel.holds_elsewhere]
    wide = [duel.rival for duel in won if duel.holds_elsewhere]
    anchor = "table-overall-pairs" if contests else "like-these"
    if narrow:
        rivals = prose_list(narrow, MOST_NAMES, "or")
        text = f"On other problems like these, {answer.subject} is not shown to beat {rivals}"
        yield Sentence(f"{text}, though it does beat {prose_list(wide, MOST_NAMES)}." if wide else f"{text}.", anchor)
    elif wide:
        leads = word_for(len(wide), "lead of {} holds", "leads of {} hold").format(answer.subject)
        yield Sentence(
            f"Nothing is shown about other kinds of problem, though the {leads} for problems like these.", anchor
        )


def _open_comparisons(context: Context) -> Iterator[Sentence]:
    analysis, total = context.analysis, len(context.pairs)
    undecided, equivalent = analysis.undecided_comparisons, analysis.planning.within_margin
    if total == 1:
        [pair] = context.pairs
        if undecided and pair.outcome.is_claim:
            yield Sentence(_open_end(context), "tables-0")
        elif pair.outcome in (Verdict.UNDECIDED, Verdict.SUGGESTIVE) and not equivalent:
            yield Sentence("That does not mean that they are equal.")
        return
    if undecided:
        where = " on single problems" if len(context.places) > 1 else ""
        when = " at the end" if context.words.design.has_traces else ""
        verb = word_for(undecided, "has", "have")
        share = "none has a winner" if undecided == total else f"{undecided:,} {verb} no winner"
        why = "since the runs tie" if analysis.outcomes[Verdict.IDENTICAL] == undecided else "which does not mean equal"
        text = f"Of the {total:,} comparisons{where}, {share}{when}, {why}."
        yield Sentence(text, "table-wins" if len(context.places) > 1 else "table-leads")
    if equivalent:
        text = f"In {count_of(equivalent, 'comparison')} the two are equivalent: they differ by less than the margin."
        yield Sentence(text, "planning")


def _open_end(context: Context) -> str:
    """The end of the only comparison, in which one side leads along the way."""
    [pair] = context.pairs
    if pair.end_verdict is Verdict.IDENTICAL and not context.words.design.is_solved_or_not:
        return f"In the end, all runs of {pair.a} and {pair.b} tie."
    return context.words.equivalence(pair) or f"Neither {pair.a} nor {pair.b} is shown to be better in the end."
