"""The few sentences that give a reader of the first page the right picture."""

from collections.abc import Iterator
from itertools import pairwise

from reportgen.document.context import Context
from reportgen.document.lost_runs import lost_run_findings
from reportgen.document.parts import Sentence
from reportgen.document.sections.experiment import grouped_notes
from reportgen.document.sections.negative import negative_text
from reportgen.document.sections.overall import effort_caution, overall_findings
from reportgen.document.sections.reference import reference_findings
from reportgen.model.negatives import (
    EndedEarly,
    MeansDisagree,
    MissingRuns,
    OneProblemDecides,
    Overtaken,
    RankingsDisagree,
    TooFewRuns,
)
from reportgen.model.pairs import Lead, Pair
from reportgen.model.verdicts import Verdict
from reportgen.text.numbers import counted, listed, number

EVERY_PAIR_UP_TO = 6
_MOST_IMBALANCES = 3


def findings(context: Context) -> list[Sentence]:
    pairs, words = context.pairs, context.words
    over_problems = list(overall_findings(context))
    if not pairs:
        found = list(_described(context))
    elif context.single_runs and over_problems:
        found = []
    elif len(pairs) <= EVERY_PAIR_UP_TO:
        decided_first = sorted(pairs, key=lambda pair: not any(lead.shown for lead in pair.leads))
        found = [Sentence(words.pair(pair), context.anchor(pair.problem)) for pair in decided_first]
        if any(pair.outcome in (Verdict.UNDECIDED, Verdict.SUGGESTIVE) for pair in pairs):
            found.append(
                Sentence("What is undecided or not shown may still differ: it does not mean equal.", "negative")
            )
    elif context.analysis.too_few_runs_for_any_claim:
        found = []  # A caution says that the runs are too few.
    else:
        found = [*_tally(context), *_overtaken(context), *_examples(context), *_open_questions(context)]
    first, later = (over_problems, []) if context.analysis.overall.leads else ([], over_problems)
    return [*first, *found, *later, *reference_findings(context), *lost_run_findings(context), *_cautions(context)]


def _described(context: Context) -> Iterator[Sentence]:
    analysis, metric = context.analysis, context.analysis.records.metric
    design = context.analysis.records.design
    cause = "There is one algorithm" if len(context.algorithms) == 1 else "No pair to be tested shares a problem"
    if len(context.algorithms) > 1 and context.caveat:
        cause = "No pair to be tested has results on the same problem"
    yield Sentence(f"{cause}, so this report describes the runs and compares no algorithms.")
    for result in analysis.problems[:3]:
        samples, at = result.samples, result.samples.shown
        runs, solved, middle = int(samples.counts[0]), result.summary["solved"][0, at], result.summary["median"][0, at]
        amount = f"{number(middle)} {metric.unit}".strip()
        facts = [f"has a median {metric.name} of {amount} over {counted(runs, 'run')}"] * design.has_values
        facts += [f"solves {solved:.0f} of {counted(runs, 'run')}"] * ("success" in samples.measures)
        if "feasible" in samples.measures:
            facts.append(f"is feasible in {result.summary['feasible'][0, at]:.0f} of {counted(runs, 'run')}")
        where = context.words.on(samples.problem.name) + context.words.at(samples.efforts[at])
        yield Sentence(f"{samples.algorithms[0]} {listed(facts)}{where}.", context.anchor(samples.problem.name))


def _tally(context: Context) -> Iterator[Sentence]:
    analysis, focus = context.analysis, context.settings.focus
    late = "At the end of the runs, " if context.words.has_axis else "Problem by problem, "
    if any(note.kind == "horizon" for note in analysis.notes):
        late = "At the last effort that each pair has in common, "
    total, name = len(analysis.problems), analysis.leader
    winners = analysis.problems_won
    if focus or total == 1 or (name and not winners):
        if name:
            wins, losses, undecided = context.score(name)
            text = f"{name} wins {wins:,} of its {wins + losses + undecided:,} comparisons and loses {losses:,}"
            opening = late if total > 1 or context.words.has_axis else ""
            yield Sentence(f"{opening}{text}.{_more_effort([name], context)}", "problems")
        return
    rivals = "the other" if len(context.algorithms) == 2 else "every other algorithm"
    if any(len(result.samples.algorithms) < len(context.algorithms) for result in analysis.problems):
        rivals += " that ran there"
    if not winners:
        yield Sentence(f"{late}no algorithm beats {rivals} on any of the {total:,} problems.", "problems")
        return
    (first, count), *rest = winners.most_common()
    shares = [f"{first} beats {rivals} on {count:,} of the {total:,} problems", *(f"{n} on {c:,}" for n, c in rest)]
    remaining = total - winners.total()
    ending = f"; on the other {remaining:,} no algorithm does".replace(" 1 no", " no") if remaining else ""
    yield Sentence(f"{late}{listed(shares, 5)}{ending}.{_more_effort(list(winners), context)}", "problems")


def _more_effort(winners: list[str], context: Context) -> str:
    """Which of the `winners` had far more effort than an algorithm that it beats on some problem."""
    wins = [(lead.winner, lead.loser) for pair in context.pairs for lead in pair.leads if lead.shown]
    return effort_caution([win for win in dict.fromkeys(wins) if win[0] in winners], context)


def _overtaken(context: Context) -> Iterator[Sentence]:
    cases = context.analysis.negatives_of(Overtaken)
    if cases:
        text = f"Budgets differ, and in {counted(len(cases), 'comparison')} the winner is passed later. For instance, "
        yield Sentence(text + negative_text(cases[0], context), "negative-overtaken")


def _weight(entry: tuple[Pair, Lead]) -> float:
    return entry[1].points * (entry[1].prob - 0.5)


def _examples(context: Context) -> Iterator[Sentence]:
    words, leader = context.words, context.analysis.leader
    leads = [(pair, lead) for pair in context.pairs for lead in pair.leads if lead.shown]
    wins = [entry for entry in leads if leader in ("", entry[1].winner)]
    if wins and not context.analysis.overall.leads:
        pair, lead = max(wins, key=_weight)
        opening = f"This is the widest lead of {leader}" if leader else "This is the widest lead"
        yield Sentence(f"{opening}: {words.lead(lead, pair.problem)}.", context.anchor(pair.problem))
    if losses := [entry for entry in leads if entry[1].loser == leader]:
        pair, lead = max(losses, key=_weight)
        where = counted(len({pair.problem for pair, _ in losses}), "problem")
        when = " at some effort" * words.has_axis
        verb = "loses" if context.settings.focus else "leads on balance, yet loses"
        text = f"{leader} {verb}{when} on {where}. Most clearly, {words.lead(lead, pair.problem)}."
        yield Sentence(text, "negative-loss")
    elif leader and leads:
        when = " at any effort" if words.has_axis else ""
        doubt = ", but some of its runs have no result" if leader in context.with_runs_left_out else ""
        yield Sentence(f"No algorithm is shown to beat {leader} on any single problem{when}{doubt}.", "negative")
    if changes := [pair for pair in context.pairs if pair.outcome is Verdict.BOTH]:
        turns = [(pair, *two) for pair in changes for two in pairwise(pair.leads)]
        pair, first, second = max(turns, key=lambda turn: min(turn[1].points, turn[2].points))
        early, late = (words.span(lead.effort_from, lead.effort_to, lead.share) for lead in (first, second))
        yield Sentence(
            "The better algorithm depends on the budget in "
            f"{counted(len(changes), 'comparison')}{'. For instance,' if len(changes) > 1 else ':'}"
            f"{words.on(pair.problem)} {first.winner} beats {first.loser}{early} and loses to it{late}.",
            "negative-lead_change",
        )


def _open_questions(context: Context) -> Iterator[Sentence]:
    outcomes, total = context.analysis.outcomes, len(context.pairs)
    left = total - context.analysis.pairs_with_a_claim
    if not left:
        yield Sentence(f"All {total:,} comparisons have a winner{' at some effort' * context.words.has_axis}.")
        return
    kinds = {
        Verdict.SUGGESTIVE: "suggestive",
        Verdict.UNDECIDED: "undecided",
        Verdict.IDENTICAL: "tied",
        Verdict.UNOBSERVED: "unobserved",
    }
    parts = listed([f"{outcomes[kind]:,} {word}" for kind, word in kinds.items() if outcomes[kind]])
    parts = parts.replace(f"{left:,} ", "all " * (left > 1), 1) if left in map(outcomes.get, kinds) else parts
    share = (
        f"None of the {total:,} comparisons has a" if left == total else f"Of {total:,} comparisons, {left:,} have no"
    )
    share = share.replace(" 1 have", " 1 has") + " winner" + " at any effort" * context.words.has_axis
    yield Sentence(f"{share} ({parts}). Undecided does not mean equal.", "negative")
    if equivalent := sum(bool(pair.equivalent) for pair in context.pairs):
        text = (
            f"In {counted(equivalent, 'comparison')} the two are "
            f"equivalent{' at their last common effort' * context.words.has_axis}: they differ by less "
            "than the margin."
        )
        yield Sentence(text, "planning")


def _cautions(context: Context) -> Iterator[Sentence]:
    """What a reader of the first page alone must not miss."""
    analysis = context.analysis
    for too_few in analysis.negatives_of(TooFewRuns):
        yield Sentence(negative_text(too_few, context), "negative-too_few_runs")
    if len(context.pairs) <= EVERY_PAIR_UP_TO:
        for means in analysis.negatives_of(MeansDisagree)[:2]:
            yield Sentence(negative_text(means, context), "negative-means_disagree")
    if len({order[0] for each in analysis.negatives_of(RankingsDisagree) for order in each.orders.values()}) > 1:
        yield Sentence("Which algorithm ranks first depends on how results are averaged.", "negative-rankings_disagree")
    if analysis.negatives_of(OneProblemDecides):
        yield Sentence("Which algorithm ranks first depends on a single problem.", "negative-one_problem")
    imbalances = [note for note in context.analysis.notes if note.kind == "imbalance"]
    for line in grouped_notes(imbalances, context.analysis.records)[:_MOST_IMBALANCES]:
        yield Sentence(line, "notes")
    flaws = {
        "ended_early": (
            "ended early",
            sum(len(each.ids) - each.at_best for each in analysis.negatives_of(EndedEarly)),
        ),
        "copies": ("repeated others and did not count", int((context.analysis.runs["copy_of"] != "").sum())),
    }
    texts = [f"{counted(count, 'run')} {what}" for what, count in flaws.values() if count]
    gaps = sum(each.count == 0 for each in analysis.negatives_of(MissingRuns))
    texts += [f"in {counted(gaps, 'case')} an algorithm has no runs on a problem"] * bool(gaps)
    if texts:
        yield Sentence(
            f"Flaws in the data: {'; '.join(texts)}.", "negative" if len(texts) > bool(flaws["copies"][1]) else "notes"
        )
