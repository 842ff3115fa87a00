"""The few sentences that give a reader of the first page the right picture."""

from collections.abc import Iterator
from itertools import pairwise

from reportgen.document.context import Context
from reportgen.document.lost_runs import lost_run_findings
from reportgen.document.parts import Sentence
from reportgen.document.scope import effort_caution, in_the_end, on_solve_times
from reportgen.document.sections.experiment import grouped_notes
from reportgen.document.sections.negative import negative_text
from reportgen.document.sections.overall import overall_findings
from reportgen.document.sections.reference import reference_findings
from reportgen.document.sections.suite import suite_findings
from reportgen.document.size_findings import with_problem_sizes, with_typical_sizes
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
from reportgen.model.samples import ProblemResult
from reportgen.model.verdicts import Verdict
from reportgen.text.lists import count_of, prose_list, word_for
from reportgen.text.numbers import number
from reportgen.text.sentences import paragraph

EVERY_PAIR_UP_TO = 6
_MOST_IMBALANCES = 3
_SOMEWHERE = " at some effort or over a span of efforts"
_ANYWHERE = " at any effort or over any span"
_OPEN_OUTCOMES = {
    Verdict.SUGGESTIVE: "suggestive",
    Verdict.UNDECIDED: "undecided",
    Verdict.IDENTICAL: "tied",
    Verdict.UNOBSERVED: "unobserved",
}


def findings(context: Context) -> list[Sentence]:
    return [*_early_stops(context), *_results(context), *reference_findings(context), *cautions(context)]


def opening_findings(context: Context) -> list[Sentence]:
    """The least that can be said of a metric."""
    return [*_early_stops(context), *_results(context)[:1]]


def cautions(context: Context) -> list[Sentence]:
    return [*lost_run_findings(context), *_fragile_results(context), *_flaws(context)]


def _results(context: Context) -> list[Sentence]:
    over_problems = with_typical_sizes(list(suite_findings(context)), list(overall_findings(context)), context)
    if context.pairs and context.single_runs and over_problems:
        return over_problems
    if context.analysis.overall.has_claims:
        return [*over_problems, *_problem_by_problem(context)]
    return [*_problem_by_problem(context), *over_problems]


def _early_stops(context: Context) -> Iterator[Sentence]:
    """Comes first, since a reader would otherwise take the lead of an algorithm that died early for a win."""
    analysis, total = context.analysis, len(context.places)
    if total == 1 and len(context.pairs) <= EVERY_PAIR_UP_TO:
        return  # The pair's own finding opens with it.
    leads = {(each.algorithm, each.other) for each in analysis.negatives_of(Overtaken)}
    leads |= {(claim.winner, claim.loser) for claim in analysis.overall.suite_claims}
    leads |= {(lead.winner, lead.loser) for lead in analysis.overall.leads}
    clauses = []
    for (stopped, going), problems in analysis.passings.most_common():
        if (stopped, going) in leads:
            where = f" on {problems:,} of the {total:,} problems" if total > 1 else ""
            clauses.append(f"{going} passes the final results of {stopped}{where}")
    if not clauses:
        return
    text = (
        f"Some runs stop early, and {prose_list(clauses, 3)}. A lead that is passed in this way is no win at the end "
        "(if all were allowed the same effort, state it with --budget)."
    )
    yield Sentence(text, "negative")


def _problem_by_problem(context: Context) -> list[Sentence]:
    if not context.pairs:
        return list(_description(context))
    if len(context.pairs) <= EVERY_PAIR_UP_TO:
        return with_problem_sizes(list(_every_pair(context)), context)
    if context.analysis.too_few_runs_for_any_claim:
        return []  # A caution says that the runs are too few.
    tally = list(_tally(context))
    return [
        *(with_problem_sizes(tally, context) if len(context.places) == 1 else tally),
        *_grounds_of_the_leader(context),
        *_overtaken_winners(context),
        *_widest_lead(context),
        *_losses_of_the_leader(context),
        *_changes_of_lead(context),
        *_open_questions(context),
        *_equivalences(context),
    ]


def _description(context: Context) -> Iterator[Sentence]:
    """What can be said where nothing is compared."""
    if len(context.algorithms) == 1:
        cause = "There is one algorithm"
    elif context.with_runs_left_out:
        cause = "No pair to be tested has results on the same problem"
    else:
        cause = "No pair to be tested shares a problem"
    yield Sentence(f"{cause}, so this report describes the runs and compares no algorithms.")
    for result in context.analysis.problems[:3]:
        yield _describe_first_algorithm(result, context)


def _describe_first_algorithm(result: ProblemResult, context: Context) -> Sentence:
    samples, summary, metric = result.samples, result.summary, context.analysis.records.metric
    at, runs = samples.shown, count_of(int(samples.counts[0]), "run")
    facts = []
    if context.analysis.records.design.has_values:
        median = number(summary["median"][0, at])
        amount = f"{median} {metric.unit}" if metric.unit else median
        facts.append(f"has a median {metric.name} of {amount} over {runs}")
    if "success" in samples.measures:
        facts.append(f"solves {summary['solved'][0, at]:.0f} of {runs}")
    if "feasible" in samples.measures:
        facts.append(f"is feasible in {summary['feasible'][0, at]:.0f} of {runs}")
    where = context.words.on(samples.problem.name) + context.words.at(samples.efforts[at])
    return Sentence(f"{samples.algorithms[0]} {prose_list(facts)}{where}.", context.anchor(samples.problem.name))


def _every_pair(context: Context) -> Iterator[Sentence]:
    decided_first = sorted(context.pairs, key=lambda pair: not any(lead.shown for lead in pair.leads))
    for pair in decided_first:
        passed = [lead.winner for lead in pair.leads if lead.shown and lead.passed_at is not None]
        warning = f"The early lead of {passed[0]} is no win at the end." if passed else ""
        yield Sentence(paragraph(warning, context.words.pair(pair)), context.anchor(pair.problem))
    outcomes = context.analysis.outcomes
    if outcomes[Verdict.UNDECIDED] or outcomes[Verdict.SUGGESTIVE]:
        yield Sentence("What is undecided or not shown may still differ: it does not mean equal.", "negative")


def _tally(context: Context) -> Iterator[Sentence]:
    analysis = context.analysis
    if analysis.overall.suite_claims and not analysis.win_counts.wins.any():
        return  # A score of nothing to nothing would only seem to contradict those claims.
    if context.settings.focus or len(analysis.problems) == 1:
        if analysis.leader:
            yield _score_of_the_leader(context)
    elif analysis.leader and not analysis.problems_won:
        yield _score_of_the_leader(context)
    else:
        yield _winners_of_problems(context)


def _grounds_of_the_leader(context: Context) -> Iterator[Sentence]:
    """Why the leader is not the algorithm that heads the table of wins and losses."""
    leader, first = context.analysis.leader, context.by_balance_of_wins[0]
    if not leader or context.settings.focus:
        return
    (wins, losses, _), (own_wins, own_losses, _) = context.score(first), context.score(leader)
    if wins - losses <= own_wins - own_losses:
        return
    claims = [claim for claim in context.analysis.overall.suite_claims if claim.at_end]
    won, lost = sum(claim.winner == leader for claim in claims), sum(claim.loser == leader for claim in claims)
    text = (
        f"{leader} is the leader by the claims over all problems{in_the_end(context, pairwise=True)}, which count "
        f"first: it wins {won:,} and loses {lost:,}. On single problems {first} has the best balance, with "
        f"{count_of(wins, 'win')} and {count_of(losses, 'loss', 'losses')}."
    )
    yield Sentence(text, "overall")


def _tally_opening(context: Context) -> str:
    if on_solve_times(context):
        return f"Problem by problem,{in_the_end(context)}, "
    if any(note.kind == "horizon" for note in context.analysis.notes):
        return "At the last effort that each pair has in common, "
    return "At the end of the runs, " if context.words.has_axis else "Problem by problem, "


def _score_of_the_leader(context: Context) -> Sentence:
    leader = context.analysis.leader
    wins, losses, undecided = context.score(leader)
    opening = _tally_opening(context) if len(context.analysis.problems) > 1 or context.words.has_axis else ""
    text = f"{opening}{leader} wins {wins:,} of its {wins + losses + undecided:,} comparisons and loses {losses:,}."
    return Sentence(text + _more_effort([leader], context), "problems")


def _winners_of_problems(context: Context) -> Sentence:
    problems, winners = context.analysis.problems, context.analysis.problems_won
    opening, total = _tally_opening(context), len(problems)
    rivals = "the other" if len(context.algorithms) == 2 else "every other algorithm"
    if any(len(result.samples.algorithms) < len(context.algorithms) for result in problems):
        rivals += " that ran there"
    if not winners:
        return Sentence(f"{opening}no algorithm beats {rivals} on any of the {total:,} problems.", "problems")
    (first, most), *others = winners.most_common()
    shares = [f"{first} beats {rivals} on {most:,} of the {total:,} problems"]
    shares += [f"{name} on {count:,}" for name, count in others]
    match total - winners.total():
        case 0:
            ending = ""
        case 1:
            ending = "; on the other no algorithm does"
        case remaining:
            ending = f"; on the other {remaining:,} no algorithm does"
    return Sentence(f"{opening}{prose_list(shares, 5)}{ending}.{_more_effort(list(winners), context)}", "problems")


def _more_effort(winners: list[str], context: Context) -> str:
    """Which of the `winners` had far more effort than an algorithm that it beats on some problem."""
    wins = [(lead.winner, lead.loser) for _, lead in _shown_leads(context) if lead.winner in winners]
    return effort_caution(list(dict.fromkeys(wins)), context)


def _overtaken_winners(context: Context) -> Iterator[Sentence]:
    cases = context.analysis.negatives_of(Overtaken)
    if cases:
        text = f"Budgets differ, and in {count_of(len(cases), 'comparison')} the winner is passed later. For instance, "
        yield Sentence(text + negative_text(cases[0], context), "negative-overtaken")


def _shown_leads(context: Context) -> list[tuple[Pair, Lead]]:
    return [(pair, lead) for pair in context.pairs for lead in pair.leads if lead.shown]


def _width(entry: tuple[Pair, Lead]) -> float:
    """How long and how large a lead is, by which the examples are chosen."""
    _, lead = entry
    return lead.points * (lead.prob - 0.5)


def _widest_lead(context: Context) -> Iterator[Sentence]:
    leader = context.analysis.leader
    wins = [(pair, lead) for pair, lead in _shown_leads(context) if not leader or lead.winner == leader]
    if wins and not context.analysis.overall.has_claims:
        pair, lead = max(wins, key=_width)
        opening = f"This is the widest lead of {leader}" if leader else "This is the widest lead"
        yield Sentence(f"{opening}: {context.words.lead(lead, pair.problem)}.", context.anchor(pair.problem))


def _losses_of_the_leader(context: Context) -> Iterator[Sentence]:
    words, leader, leads = context.words, context.analysis.leader, _shown_leads(context)
    if losses := [(pair, lead) for pair, lead in leads if lead.loser == leader]:
        pair, lead = max(losses, key=_width)
        where = count_of(len({pair.problem for pair, _ in losses}), "problem")
        when = _SOMEWHERE if words.has_axis else ""
        verb = "loses" if context.settings.focus else "is the leader, yet loses"
        text = f"{leader} {verb}{when} on {where}. Most clearly, {words.lead(lead, pair.problem)}."
        yield Sentence(text, "negative-loss")
    elif leader and leads:
        when = _ANYWHERE if words.has_axis else ""
        doubt = ", but some of its runs have no result" if leader in context.with_runs_left_out else ""
        yield Sentence(f"No algorithm is shown to beat {leader} on any single problem{when}{doubt}.", "negative")


def _changes_of_lead(context: Context) -> Iterator[Sentence]:
    changes = [pair for pair in context.pairs if pair.outcome is Verdict.BOTH]
    if not changes:
        return
    turns = [(pair, first, second) for pair in changes for first, second in pairwise(pair.leads)]
    pair, first, second = max(turns, key=_shorter_lead)
    early, late = (context.words.extent_of(lead) for lead in (first, second))
    example = f"{context.words.on(pair.problem)} {first.winner} beats {first.loser}{early} and loses to it{late}"
    if len(changes) == 1:
        text = f"The better algorithm depends on the budget in 1 comparison:{example}."
    else:
        text = f"The better algorithm depends on the budget in {len(changes):,} comparisons. For instance,{example}."
    yield Sentence(text, "negative-lead_change")


def _shorter_lead(turn: tuple[Pair, Lead, Lead]) -> int:
    _, first, second = turn
    return min(first.points, second.points)


def _open_questions(context: Context) -> Iterator[Sentence]:
    outcomes, total = context.analysis.outcomes, len(context.pairs)
    still_open = total - context.analysis.pairs_with_a_claim
    if not still_open:
        when = _SOMEWHERE if context.words.has_axis else ""
        yield Sentence(f"All {total:,} comparisons have a winner{when}.")
        return
    counts = {word: outcomes[outcome] for outcome, word in _OPEN_OUTCOMES.items() if outcomes[outcome]}
    if len(counts) > 1:
        kinds = prose_list([f"{count:,} {word}" for word, count in counts.items()])
    else:
        [word] = counts
        kinds = f"all {word}" if still_open > 1 else word
    when = _ANYWHERE if context.words.has_axis else ""
    if still_open == total:
        text = f"None of the {total:,} comparisons has a winner{when} ({kinds})."
    else:
        verb = word_for(still_open, "has", "have")
        text = f"Of {total:,} comparisons, {still_open:,} {verb} no winner{when} ({kinds})."
    yield Sentence(paragraph(text, "Undecided does not mean equal."), "negative")


def _equivalences(context: Context) -> Iterator[Sentence]:
    equivalent = context.analysis.planning.within_margin
    if equivalent and context.analysis.pairs_with_a_claim < len(context.pairs):
        comparisons = count_of(equivalent, "comparison")
        when = " at their last common effort" if context.words.has_axis else ""
        text = f"In {comparisons} the two are equivalent{when}: they differ by less than the margin."
        yield Sentence(text, "planning")


def _fragile_results(context: Context) -> Iterator[Sentence]:
    """What a reader of the first page alone must not miss."""
    analysis = context.analysis
    for too_few in analysis.negatives_of(TooFewRuns):
        yield Sentence(negative_text(too_few, context), "negative-too_few_runs")
    if len(context.pairs) <= EVERY_PAIR_UP_TO:
        for means in analysis.negatives_of(MeansDisagree)[:2]:
            yield Sentence(negative_text(means, context), "negative-means_disagree")
    ranked_first = {order[0] for each in analysis.negatives_of(RankingsDisagree) for order in each.orders.values()}
    if len(ranked_first) > 1:
        yield Sentence("Which algorithm ranks first depends on how results are averaged.", "negative-rankings_disagree")
    if analysis.negatives_of(OneProblemDecides):
        yield Sentence("Which algorithm ranks first depends on a single problem.", "negative-one_problem")
    imbalances = [note for note in context.analysis.notes if note.kind == "imbalance"]
    for line in grouped_notes(imbalances, context.analysis.records)[:_MOST_IMBALANCES]:
        yield Sentence(line, "notes")


def _flaws(context: Context) -> Iterator[Sentence]:
    analysis = context.analysis
    ended_early = sum(len(each.ids) - each.at_best for each in analysis.negatives_of(EndedEarly))
    copies = int((analysis.runs["copy_of"] != "").sum())
    gaps = sum(each.count == 0 for each in analysis.negatives_of(MissingRuns))
    flaws = []
    if ended_early:
        flaws.append(f"{count_of(ended_early, 'run')} ended early")
    if copies:
        flaws.append(f"{count_of(copies, 'run')} repeated others and did not count")
    if gaps:
        flaws.append(f"in {count_of(gaps, 'case')} an algorithm has no runs on a problem")
    if flaws:
        yield Sentence(f"Flaws in the data: {'; '.join(flaws)}.", "negative" if ended_early or gaps else "notes")
