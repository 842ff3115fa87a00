"""The negative results in words."""

from collections.abc import Sequence

from reportgen.document.context import Context
from reportgen.document.lost_runs import fate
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
from reportgen.text.lists import counted, listed
from reportgen.text.numbers import number

IN_FULL_UP_TO = 12
_MOST_IDS = 6
_LINES, _PROBLEMS_A_LINE = 40, 75

# For each kind: its heading, what it means, and its line when many are listed by problem.
KINDS = {
    "too_few_runs": ("Too few runs", "", ""),
    "loss": ("Where {leader} loses", "", "Loses to {other}"),
    "lead_change": (
        "Leads that change hands",
        "The better algorithm depends on the budget.",
        "{algorithm} first, then {other}",
    ),
    "overtaken": (
        "Winners that stop early and are passed",
        "An algorithm cannot lose after its runs have stopped, so these wins hold for the stated efforts only.",
        "{algorithm}, passed by {other}",
    ),
    "suggestive": (
        "Suggestive, and not shown",
        "A single test is significant, but the verdict, which allows for all the tests made, is not.",
        "{algorithm} over {other}",
    ),
    "undecided": (
        "Undecided",
        "These runs show no winner, which does not make the two equal.",
        "{algorithm} and {other}",
    ),
    "identical": ("Identical results", "All runs of both tie wherever they are compared.", "{algorithm} and {other}"),
    "unobserved": ("Never compared", "The logs share no effort.", "{algorithm} and {other}"),
    "rankings_disagree": ("Rankings that disagree", "", ""),
    "rank_against_test": (
        "Where mean ranks and pairwise tests disagree",
        "A mean rank depends on the other algorithms in the study; the pairwise test does not, and it decides.",
        "",
    ),
    "one_problem": (
        "Where one problem decides the first place",
        "",
        "{other} would pass {algorithm} without any one of these",
    ),
    "means_disagree": (
        "Where means and ranks disagree",
        "Verdicts ask which run is likely to be better. A mean also weighs how bad the rare bad run is.",
        "The ranks favour {algorithm} over {other} and the means do not",
    ),
    "never_solved": ("Never solved", "No run succeeded within its budget.", "Not by {algorithm}"),
    "stagnation": (
        "Stagnation",
        "Most runs made their last improvement in the first fifth of their effort, short of the best value seen.",
        "{algorithm}",
    ),
    "failed": ("Failed runs", "They rank worst, however soon they failed.", "{algorithm}"),
    "timed_out": (
        "Runs that timed out",
        "They ran out of time or gave up without a result, and rank worst.",
        "{algorithm}",
    ),
    "infeasible": ("Runs that were never feasible", "They have no value, and rank worst.", "{algorithm}"),
    "no_result": ("Runs without a result", "They are in the logs, but have no value.", "{algorithm}"),
    "unfinished": ("Unfinished runs", "They were still going, so their result is not known.", "{algorithm}"),
    "diverged": ("Diverged runs", "They rank worst, and leave means undefined or meaningless.", "{algorithm}"),
    "ended_early": (
        "Runs that ended early",
        "These unsolved runs end well before others of the same algorithm. They keep their last result.",
        "{algorithm}",
    ),
    "missing_runs": ("Missing runs", "Missing runs count neither as good nor as bad.", "{algorithm}"),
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
            return f"{_which_runs(negative)} {fate(negative.kind, len(ids))}{on} ({named})."
        case EndedEarly():
            return _ended_early(negative, context)
        case MeansDisagree(means=means):
            return words.means(means, negative.problem)
        case RankingsDisagree():
            orders = "; ".join(
                f"by {method}, {', then '.join(order[:6])}{', and so on' * (len(order) > 6)}"
                for method, order in negative.orders.items()
            )
            return f"The order at the end depends on the method. Best first: {orders}.{context.caveat}"
        case RankAgainstTest():
            return f"{name} beats {negative.other} over problems, yet has the worse mean rank."
        case OneProblemDecides():
            text = f"{name} has the best mean rank, but without {negative.problem} it would be {negative.other}."
            return text + context.caveat
        case TooFewRuns():
            return _too_few_runs(negative, context)
        case NeverSolved(target=target):
            goal = "succeeded" if target is None else f"reached the target of {number(target, 10)}"
            return f"No run of {name or 'any algorithm'} {goal}{on}."
        case Stagnation(count=count, runs=runs):
            budget = words.with_unit(numbers.effort(negative.longest_effort))
            return f"{count} of {runs} runs of {name}{on} stop improving in the first fifth of {budget}."
        case MissingRuns(count=count):
            have = counted(count, "run") if count else "no runs"
            return f"{name} has {have}{on}, where it usually has {negative.usual_count}."
    raise NotImplementedError(f"{type(negative).__name__} has no sentence.")


def _which_runs(negative: LostRuns | EndedEarly) -> str:
    if negative.runs == 1:
        return f"The only run of {negative.algorithm}"
    return f"{len(negative.ids)} of {negative.runs} runs of {negative.algorithm}"


def _run_ids(ids: Sequence[str], most: int) -> str:
    return f"{'run' if len(ids) == 1 else 'runs'} {listed(ids, most)}"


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


def _too_few_runs(negative: TooFewRuns, context: Context) -> str:
    some = f"{negative.count:,} of the {negative.comparisons:,} comparisons"
    which = "any claim" + " on a single problem" * (len(context.places) > 1)
    which = which if negative.count == negative.comparisons else f"a claim in {some}"
    alone = f", and {negative.needed_alone} if only one comparison in the report had a winner"
    return (
        f"The runs are too few for {which}, however far apart the results. At the {context.settings.alpha:g} level "
        f"it takes at least {negative.needed} runs a side{alone * (negative.needed_alone > negative.needed)}."
    )


def negative_section(context: Context) -> Section:
    groups: dict[str, list[Negative]] = {kind: [] for kind in KINDS}
    for negative in context.analysis.negatives:
        groups[negative.kind].append(negative)
    if context.analysis.too_few_runs_for_any_claim:
        groups["undecided"] = []  # Nothing could have been decided, and the first entry says so.
    parts = [_part(kind, found, context) for kind, found in groups.items() if found]
    opening = "What the runs leave open, and what went badly. The file negative.csv has a sentence for each case."
    if not parts:
        opening = (
            "None was found: no loss of the leader, change of lead, undecided pair, unsolved problem, stagnation, "
            "failed or missing run, or disagreement between means and ranks."
        )
    return Section("Negative results", [Part(paragraphs=[opening]), *parts])


def _part(kind: str, found: Sequence[Negative], context: Context) -> Part:
    heading, meaning, line = KINDS[kind]
    if len(found) <= IN_FULL_UP_TO or not line:
        items = [Sentence(negative_text(each, context), context.anchor(each.problem)) for each in found[:_LINES]]
        hidden = len(found) - len(items)
    else:
        problems: dict[tuple[str, str], list[str]] = {}
        for each in found:
            problems.setdefault((each.algorithm, each.other), []).append(each.problem)
        lines = sorted(problems.items(), key=lambda entry: -len(entry[1]))[:_LINES]
        items = [
            problem_list(
                line.format(algorithm=algorithm or "any algorithm", other=other), list(dict.fromkeys(names)), context
            )
            for (algorithm, other), names in lines
        ]
        hidden = len(found) - sum(len(names) for _, names in lines)
    items += [Sentence(f"Another {hidden:,} are in negative.csv.")] * bool(hidden)
    title = heading.format(leader=context.analysis.leader)
    return Part(title, [meaning] if meaning else [], items, anchor=f"negative-{kind}")


def problem_list(text: str, names: Sequence[str], context: Context) -> Sentence:
    """`text`, followed by the problems that it holds for."""
    if len(context.places) == 1:
        return Sentence(f"{text}.")
    if len(names) == len(context.places):
        return Sentence(f"{text}, on all {len(names):,} problems.")
    shown = names if len(names) <= _PROBLEMS_A_LINE else names[:20]
    some = ", among them" if len(shown) < len(names) else ":"
    return Sentence(
        f"{text}, on {counted(len(names), 'problem')}{some}", "", tuple((n, context.anchor(n)) for n in shown)
    )
