"""Where the subject loses, and what else speaks against the headline."""

from collections.abc import Iterator

from reportgen.document.context import Context
from reportgen.document.front.headline import MOST_NAMES
from reportgen.document.front.how_much import par2_against, runs_against
from reportgen.document.parts import Sentence
from reportgen.document.scope import effort_caution, on_solve_times, when_wins_count
from reportgen.document.wording import name_problems
from reportgen.model.answer import Duel
from reportgen.model.negatives import MeansDisagree, OneProblemDecides, RankingsDisagree
from reportgen.model.verdicts import Verdict
from reportgen.text.lists import clause_list, count_of
from reportgen.text.sentences import capitalise

_MOST_RIVALS = 3
_MEANS_UP_TO = 6  # Among more pairs, some mean always misleads.


def exceptions(context: Context) -> Iterator[Sentence]:
    if has_verdicts_on_problems(context):
        yield from losses_on_problems(context)
        yield from _better_record(context)
    yield from _better_par2(context)
    yield from _unequal_terms(context)
    yield from _fragile_results(context)


def has_verdicts_on_problems(context: Context) -> bool:
    return len(context.places) > 1 and not context.single_runs and not context.analysis.too_few_runs_for_any_claim


def losses_on_problems(context: Context) -> Iterator[Sentence]:
    answer, subject = context.analysis.answer, context.analysis.answer.subject
    duels = sorted((duel for duel in answer.duels if duel.problems_lost), key=lambda duel: -len(duel.problems_lost))
    when = when_wins_count(context)
    is_listed = subject == context.analysis.leader  # The negative results list the losses of the leader alone.
    if duels:
        losses = clause_list([f"to {duel.rival} on {_problems(duel)}" for duel in duels[:_MOST_RIVALS]])
        opening = f"{capitalise(when.strip())}, " if when else ""
        also = ("table-negative-loss",) if is_listed else ()
        yield Sentence(f"{opening}{subject} loses {losses}.", "table-wins", also=also)
        if len(duels) > _MOST_RIVALS:
            yield Sentence(f"In all it loses {count_of(context.score(subject)[1], 'comparison')}.", "table-standings")
    elif context.analysis.pairs_with_a_claim:
        doubt = ", but some of its runs have no result" if subject in context.with_runs_left_out else ""
        yield Sentence(f"No rival is shown to beat {subject} on any single problem{when}{doubt}.", "table-wins")
    most = max(answer.duels, key=lambda duel: duel.earlier_losses)
    if most.earlier_losses and on_solve_times(context):
        text = f"Under some time limits, {subject} trails {most.rival} on problems that it does not lose."
        yield Sentence(text, "table-negative-loss" if is_listed else "table-wins")
    elif most.earlier_losses:
        text = f"At one budget or another, {subject} loses to {most.rival} on {count_of(most.ever_lost, 'problem')}."
        yield Sentence(text, "table-wins")


def _problems(duel: Duel) -> str:
    lost = duel.problems_lost
    return name_problems(lost) if len(lost) <= MOST_NAMES else count_of(len(lost), "problem")


def _better_record(context: Context) -> Iterator[Sentence]:
    """The standings follow the claims over all problems, so a rival may have more wins on single ones."""
    first, subject = context.by_balance_of_wins[0], context.analysis.answer.subject
    (wins, losses, _), (own_wins, own_losses, _) = context.score(first), context.score(subject)
    if wins - losses > own_wins - own_losses and not context.settings.focus:
        record = f"{count_of(wins, 'win')} and {count_of(losses, 'loss', 'losses')}"
        yield Sentence(f"On single problems {first} has the best balance, with {record}.", "table-standings")


def _better_par2(context: Context) -> Iterator[Sentence]:
    """A solver that is usually slower may still be the better one where timeouts are costly."""
    answer, solving = context.analysis.answer, context.analysis.sizes.solving
    for rival in answer.slower_with_better_par2[:1]:
        own = solving[rival, answer.subject]
        scores, solved = par2_against(own), runs_against(own.solved, own.runs)
        text = f"{rival} has a better PAR-2 than {answer.subject} ({scores}), and solves {solved}."
        yield Sentence(text, "table-sizes")


def _unequal_terms(context: Context) -> Iterator[Sentence]:
    """Wins that were bought with more effort, beyond the one in the headline, and wins that stop early."""
    answer, ratios = context.analysis.answer, context.analysis.effort_ratios
    on_problems = {(lead.winner, lead.loser) for pair in context.pairs for lead in pair.leads if lead.shown}
    unequal = sorted(win for win in answer.wins | on_problems if win in ratios and answer.subject in win)
    if (len(unequal) > 1 or not answer.wins.issuperset(unequal)) and (caution := effort_caution(unequal, context)):
        yield Sentence(caution, "table-algorithms")
    for duel in [duel for duel in answer.duels if duel.passed_on][:1]:
        winner, loser = (answer.subject, duel.rival) if duel.verdict is Verdict.A else (duel.rival, answer.subject)
        text = f"{winner} stops early, and is passed by {loser} on {count_of(duel.passed_on, 'problem')}."
        yield Sentence(text, "table-suite-pairs")


def _fragile_results(context: Context) -> Iterator[Sentence]:
    analysis = context.analysis
    if len(context.pairs) <= _MEANS_UP_TO:
        for each in analysis.negatives_of(MeansDisagree)[:1]:
            yield Sentence(context.words.means(each.means, each.problem), context.anchor(each.problem))
    ranked_first = {order[0] for each in analysis.negatives_of(RankingsDisagree) for order in each.orders.values()}
    if len(ranked_first) > 1:
        yield Sentence(
            "Which algorithm ranks first depends on how results are averaged.", "table-negative-rankings_disagree"
        )
    if analysis.negatives_of(OneProblemDecides):
        yield Sentence(
            "Which algorithm has the best mean rank depends on a single problem.", "table-negative-one_problem"
        )
