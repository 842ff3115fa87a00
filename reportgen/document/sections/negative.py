"""The negative results in words."""

from collections.abc import Sequence

from reportgen.document.context import Context
from reportgen.document.lost_runs import FATES, fate
from reportgen.document.parts import Part, Section, Sentence
from reportgen.model.analysis import Negative
from reportgen.text import numbers
from reportgen.text.numbers import counted, listed, number

IN_FULL_UP_TO = 12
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
    words, facts, name = context.words, negative.facts, negative.algorithm
    on = words.on(negative.problem)
    if "pair" in facts:
        return words.pair(facts["pair"])
    if "lead" in facts:
        return words.lead(facts["lead"], negative.problem) + "."
    if "ids" in facts:
        which = f"{len(facts['ids'])} of {facts['runs']} runs of {name}"
        if facts["runs"] == 1:
            which = f"The only run of {name}"
        most = len(facts["ids"]) if every_id and negative.kind in FATES else 6
        ids = f"{'run' if len(facts['ids']) == 1 else 'runs'} {listed(facts['ids'], most)}"
        if negative.kind in FATES:
            return f"{which} {fate(negative.kind, len(facts['ids']))}{on} ({ids})."
        longest = numbers.effort(facts["of"])
        text = (
            f"{which} ended early{on}, the first{words.at(facts['from'])}, while others went on to {longest} ({ids})."
        )
        best = f" {facts['at_best']} of them had the best value seen; if runs stop there, state it with --target."
        return text + best * bool(facts["at_best"])
    match negative.kind:
        case "means_disagree":
            return words.means(facts["means"], negative.problem)
        case "rankings_disagree":
            orders = "; ".join(
                f"by {method}, {', then '.join(order[:6])}{', and so on' * (len(order) > 6)}"
                for method, order in facts["orders"].items()
            )
            return f"The order at the end depends on the method. Best first: {orders}.{context.caveat}"
        case "rank_against_test":
            return f"{name} beats {negative.other} over problems, yet has the worse mean rank."
        case "one_problem":
            text = f"{name} has the best mean rank, but without {negative.problem} it would be {negative.other}."
            return text + context.caveat
        case "too_few_runs":
            return _too_few_runs(negative, context)
        case "never_solved":
            goal = "succeeded" if facts["target"] is None else f"reached the target of {number(facts['target'], 10)}"
            return f"No run of {name or 'any algorithm'} {goal}{on}."
        case "stagnation":
            budget = words.with_unit(numbers.effort(facts["of"]))
            return (
                f"{facts['count']} of {facts['runs']} runs of {name}{on} stop improving in the first fifth of {budget}."
            )
    have = counted(facts["count"], "run") if facts["count"] else "no runs"
    return f"{name} has {have}{on}, where it usually has {facts['runs']}."


def _too_few_runs(negative: Negative, context: Context) -> str:
    facts = negative.facts
    some = f"{facts['count']:,} of the {facts['comparisons']:,} comparisons"
    which = "any claim" + " on a single problem" * (len(context.places) > 1)
    which = which if facts["count"] == facts["comparisons"] else f"a claim in {some}"
    alone = f", and {facts['needed_alone']} if only one comparison in the report had a winner"
    return (
        f"The runs are too few for {which}, however far apart the results. At the {context.settings.alpha:g} level "
        f"it takes at least {facts['needed']} runs a side{alone * (facts['needed_alone'] > facts['needed'])}."
    )


def negative_section(context: Context) -> Section:
    groups: dict[str, list[Negative]] = {kind: [] for kind in KINDS}
    for negative in context.analysis.negatives:
        groups[negative.kind].append(negative)
    if any(negative.facts["count"] == len(context.pairs) for negative in groups["too_few_runs"]):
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
