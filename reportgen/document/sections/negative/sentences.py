"""Each negative result as a sentence, for `negative.csv` and the findings."""

from collections.abc import Sequence

from reportgen.document.context import Context
from reportgen.document.lost_runs import fate_of_runs
from reportgen.model.negatives import (
    EndedEarly,
    Loss,
    LostRuns,
    MeansDisagree,
    MissingRuns,
    Negative,
    NeverSolved,
    NoSingleWinner,
    OneProblemDecides,
    Overtaken,
    RankAgainstTest,
    RankingsDisagree,
    Stagnation,
    TooFewRuns,
)
from reportgen.text import numbers
from reportgen.text.lists import count_of, prose_list, word_for
from reportgen.text.sentences import paragraph

_MOST_IDS = 6
_MOST_RANKED = 6


def negative_text(negative: Negative, context: Context, every_id: bool = False) -> str:
    """`every_id` names all the runs that were lost, however many."""
    words, name = context.words, negative.algorithm
    on = words.on(negative.problem)
    match negative:
        case NoSingleWinner(pair=pair):
            return words.pair(pair)
        case Loss(lead=lead) | Overtaken(lead=lead):
            return words.lead(lead, negative.problem) + "."
        case LostRuns(ids=ids):
            named = _run_ids(ids, len(ids) if every_id else _MOST_IDS)
            return f"{_which_runs(negative)} {fate_of_runs(negative.kind, len(ids))}{on} ({named})."
        case EndedEarly():
            return _ended_early(negative, context)
        case MeansDisagree(means=means):
            return words.means(means, negative.problem)
        case RankingsDisagree():
            return _rankings_disagree(negative, context)
        case RankAgainstTest():
            return f"{name} beats {negative.other} over problems, yet has the worse mean rank."
        case OneProblemDecides():
            text = f"{name} has the best mean rank, but without {negative.problem} it would be {negative.other}."
            return text + context.caveat
        case TooFewRuns():
            return _too_few_runs(negative, context)
        case NeverSolved(target=target):
            goal = "succeeded" if target is None else f"reached the target of {numbers.target(target)}"
            return f"No run of {name or 'any algorithm'} {goal}{on}."
        case Stagnation(count=count, runs=runs):
            budget = words.with_unit(numbers.effort(negative.longest_effort))
            return f"{count} of {runs} runs of {name}{on} stopped improving in the first fifth of {budget}."
        case MissingRuns(count=count):
            have = count_of(count, "run") if count else "no runs"
            return f"{name} has {have}{on}, where it usually has {negative.usual_count}."
    raise NotImplementedError(f"{type(negative).__name__} has no sentence.")


def _which_runs(negative: LostRuns | EndedEarly) -> str:
    if negative.runs == 1:
        return f"The only run of {negative.algorithm}"
    return f"{len(negative.ids)} of {negative.runs} runs of {negative.algorithm}"


def _run_ids(ids: Sequence[str], most: int) -> str:
    return f"{word_for(len(ids), 'run')} {prose_list(ids, most)}"


def _ended_early(negative: EndedEarly, context: Context) -> str:
    words = context.words
    text = (
        f"{_which_runs(negative)} ended early{words.on(negative.problem)}, "
        f"the first{words.at(negative.shortest_effort)}, "
        f"while others went on to {numbers.effort(negative.longest_effort)} ({_run_ids(negative.ids, _MOST_IDS)})."
    )
    if negative.at_best:
        text += f" {negative.at_best} of them had the best value seen."
    return text


def _rankings_disagree(negative: RankingsDisagree, context: Context) -> str:
    orders = []
    for method, order in negative.orders.items():
        more = ", and so on" if len(order) > _MOST_RANKED else ""
        orders.append(f"by {method}, {', then '.join(order[:_MOST_RANKED])}{more}")
    return f"The order at the end depends on the method. Best first: {'; '.join(orders)}.{context.caveat}"


def _too_few_runs(negative: TooFewRuns, context: Context) -> str:
    if negative.count < negative.comparisons:
        which = f"a claim in {negative.count:,} of the {negative.comparisons:,} comparisons"
    elif len(context.places) > 1:
        which = "any claim on a single problem"
    else:
        which = "any claim"
    alone = ""
    if negative.needed_alone > negative.needed:
        alone = f", and {negative.needed_alone} if only one comparison in the report had a winner"
    return paragraph(
        f"The runs are too few for {which}, however far apart the results.",
        f"At the {numbers.level(context.settings.alpha)} level it takes at least {negative.needed} runs a side{alone}.",
    )
