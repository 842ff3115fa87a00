"""The negative results in words."""

from collections.abc import Sequence
from typing import NamedTuple

from reportgen.document.context import Context
from reportgen.document.lost_runs import fate_of_runs
from reportgen.document.parts import (
    Part,
    Section,
    Sentence,
)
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

IN_FULL_UP_TO = 12
_MOST_IDS = 6
_MOST_RANKED = 6
_MOST_LINES = 40
_ALL_PROBLEMS_UP_TO = 75
_PROBLEMS_OF_A_LONG_LIST = 20


class KindWording(NamedTuple):
    """How one kind of negative result is introduced."""

    heading: str
    meaning: str = ""
    line: str = ""  # What precedes the problems when many results are listed by problem. Without it, none are.


KINDS = {
    "too_few_runs": KindWording(heading="Too few runs"),
    "loss": KindWording(heading="Where {leader} loses", line="Loses to {other}"),
    "lead_change": KindWording(
        heading="Leads that change hands",
        meaning="The better algorithm depends on the budget.",
        line="{algorithm} first, then {other}",
    ),
    "overtaken": KindWording(
        heading="Winners that stop early and are passed",
        meaning="An algorithm cannot lose after its runs have stopped, so these wins hold for the stated efforts only.",
        line="{algorithm}, passed by {other}",
    ),
    "suggestive": KindWording(
        heading="Suggestive, and not shown",
        meaning="A single test is significant, but the verdict, which allows for all the tests made, is not.",
        line="{algorithm} over {other}",
    ),
    "undecided": KindWording(
        heading="Undecided",
        meaning="These runs show no winner, which does not make the two equal.",
        line="{algorithm} and {other}",
    ),
    "identical": KindWording(
        heading="Identical results",
        meaning="All runs of both tie wherever they are compared.",
        line="{algorithm} and {other}",
    ),
    "unobserved": KindWording(
        heading="Never compared", meaning="The logs share no effort.", line="{algorithm} and {other}"
    ),
    "rankings_disagree": KindWording(heading="Rankings that disagree"),
    "rank_against_test": KindWording(
        heading="Where mean ranks and pairwise tests disagree",
        meaning=(
            "A mean rank depends on the other algorithms in the study; the pairwise test does not, and it decides."
        ),
    ),
    "one_problem": KindWording(
        heading="Where one problem decides the first place",
        line="{other} would pass {algorithm} without any one of these",
    ),
    "means_disagree": KindWording(
        heading="Where means and ranks disagree",
        meaning="Verdicts ask which run is likely to be better. A mean also weighs how bad the rare bad run is.",
        line="The ranks favour {algorithm} over {other} and the means do not",
    ),
    "never_solved": KindWording(
        heading="Never solved", meaning="No run succeeded within its budget.", line="Not by {algorithm}"
    ),
    "stagnation": KindWording(
        heading="Stagnation",
        meaning=(
            "Most runs made their last improvement in the first fifth of their effort, short of the best value seen."
        ),
        line="{algorithm}",
    ),
    "failed": KindWording(
        heading="Failed runs", meaning="They rank worst, however soon they failed.", line="{algorithm}"
    ),
    "timed_out": KindWording(
        heading="Runs that timed out",
        meaning="They ran out of time or gave up without a result, and rank worst.",
        line="{algorithm}",
    ),
    "infeasible": KindWording(
        heading="Runs that were never feasible", meaning="They have no value, and rank worst.", line="{algorithm}"
    ),
    "no_result": KindWording(
        heading="Runs without a result", meaning="They are in the logs, but have no value.", line="{algorithm}"
    ),
    "unfinished": KindWording(
        heading="Unfinished runs",
        meaning=(
            "Their status says so, or their records stop well before those of other runs of the algorithm. "
            "A run that stopped by a rule of its own counts in full once a status column says that it ended well."
        ),
        line="{algorithm}",
    ),
    "diverged": KindWording(
        heading="Diverged runs",
        meaning="They rank worst, and leave means undefined or meaningless.",
        line="{algorithm}",
    ),
    "ended_early": KindWording(
        heading="Runs that ended early",
        meaning="These unsolved runs end well before others of the same algorithm. They keep their last result.",
        line="{algorithm}",
    ),
    "missing_runs": KindWording(
        heading="Missing runs", meaning="Missing runs count neither as good nor as bad.", line="{algorithm}"
    ),
}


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
            return f"{count} of {runs} runs of {name}{on} stop improving in the first fifth of {budget}."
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
        text += f" {negative.at_best} of them had the best value seen; if runs stop there, state it with --target."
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


def negative_section(context: Context) -> Section:
    groups: dict[str, list[Negative]] = {kind: [] for kind in KINDS}
    for negative in context.analysis.negatives:
        groups[negative.kind].append(negative)
    if context.analysis.too_few_runs_for_any_claim:
        groups["undecided"] = []  # Nothing could have been decided, and the first entry says so.
    parts = [_kind_part(kind, negatives, context) for kind, negatives in groups.items() if negatives]
    opening = "What the runs leave open, and what went badly. The file negative.csv has a sentence for each case."
    if not parts:
        opening = (
            "None was found: no loss of the leader, change of lead, undecided pair, unsolved problem, stagnation, "
            "failed or missing run, or disagreement between means and ranks."
        )
    return Section("Negative results", [Part(paragraphs=[opening]), *parts])


def _kind_part(kind: str, negatives: Sequence[Negative], context: Context) -> Part:
    wording = KINDS[kind]
    if len(negatives) <= IN_FULL_UP_TO or not wording.line:
        items = _items_in_full(negatives, context)
    else:
        items = _items_by_pair(negatives, wording.line, context)
    return Part(
        wording.heading.format(leader=context.analysis.leader),
        paragraphs=[wording.meaning] if wording.meaning else [],
        items=items,
        anchor=f"negative-{kind}",
    )


def _items_in_full(negatives: Sequence[Negative], context: Context) -> list[Sentence]:
    items = [
        Sentence(negative_text(negative, context), anchor=context.anchor(negative.problem))
        for negative in negatives[:_MOST_LINES]
    ]
    return items + _pointer_to_the_rest(len(negatives) - len(items))


def _items_by_pair(negatives: Sequence[Negative], line: str, context: Context) -> list[Sentence]:
    """A `line` for each algorithm or pair, with its problems. Those with most results come first."""
    problems_by_pair: dict[tuple[str, str], list[str]] = {}
    for negative in negatives:
        problems_by_pair.setdefault((negative.algorithm, negative.other), []).append(negative.problem)
    pairs = sorted(problems_by_pair, key=lambda pair: -len(problems_by_pair[pair]))
    items = []
    for algorithm, other in pairs[:_MOST_LINES]:
        text = line.format(algorithm=algorithm or "any algorithm", other=other)
        problems = list(dict.fromkeys(problems_by_pair[algorithm, other]))
        items.append(problem_list(text, problems, context))
    hidden = sum(len(problems_by_pair[pair]) for pair in pairs[_MOST_LINES:])
    return items + _pointer_to_the_rest(hidden)


def _pointer_to_the_rest(hidden: int) -> list[Sentence]:
    return [Sentence(f"Another {hidden:,} are in negative.csv.")] if hidden else []


def problem_list(text: str, names: Sequence[str], context: Context) -> Sentence:
    """`text`, followed by the problems that it holds for."""
    if len(context.places) == 1:
        return Sentence(f"{text}.")
    if len(names) == len(context.places):
        return Sentence(f"{text}, on all {len(names):,} problems.")
    problems = count_of(len(names), "problem")
    if len(names) <= _ALL_PROBLEMS_UP_TO:
        opening, shown = f"{text}, on {problems}:", names
    else:
        opening, shown = f"{text}, on {problems}, among them", names[:_PROBLEMS_OF_A_LONG_LIST]
    return Sentence(opening, problems=tuple((name, context.anchor(name)) for name in shown))
