"""The sentence that opens a problem's page: who ends best, or that nobody is shown to."""

from collections.abc import Sequence
from dataclasses import dataclass

from reportgen.document.wording import reason_for_ties
from reportgen.figures.plots.problem_page import ShownProblem
from reportgen.model.analysis import ending_on_problem
from reportgen.model.ending import Ending
from reportgen.model.pairs import Pair
from reportgen.model.verdicts import Verdict
from reportgen.text.lists import prose_list

_MOST_NAMES = 4


@dataclass(frozen=True)
class _Verb:
    """How an algorithm fares: it "ends" or "is" best."""

    singular: str
    plural: str
    infinitive: str


_ENDS, _IS = _Verb("ends", "end", "end"), _Verb("is", "are", "be")


def ending_of(problem: ShownProblem) -> Ending:
    names = [name for _, name in problem.style.in_order(problem.samples.algorithms)]
    return ending_on_problem(names, problem.pairs, problem.samples.design)


def opening(problem: ShownProblem, ending: Ending) -> str:
    samples, focus = problem.samples, problem.style.focus
    verb = _ENDS if samples.design.has_traces else _IS
    if len(samples.algorithms) == 1:
        return f"Only {samples.algorithms[0]} has results here, so nothing is compared."
    if focus and focus not in samples.algorithms:
        return f"{focus} has no results here, so nothing is tested."
    if samples.counts.max() == 1 and not ending.has_winners:
        return "With one run each, no algorithm can be shown to be better."
    if focus:
        return _from_the_side_of(focus, ending, problem.pairs, verb)
    if not ending.has_winners:
        return _without_winners(ending, problem.pairs, verb)
    among = "Of those with results, " if samples.absent else ""
    return among + _with_winners(ending, problem.pairs, verb) if ending.best else _without_a_best(ending, verb)


def _are_identical(pairs: Sequence[Pair], verb: _Verb) -> bool:
    """At the end of the curves or, without any, throughout: solvers that all finish in time may differ in speed."""
    verdicts = {pair.end_verdict if verb is _ENDS else pair.outcome for pair in pairs}
    return verdicts == {Verdict.IDENTICAL}


def _without_winners(ending: Ending, pairs: tuple[Pair, ...], verb: _Verb) -> str:
    names = list(ending.beats)
    everyone = prose_list(names) if len(names) == 2 else f"All {len(names)} algorithms"
    if _are_identical(pairs, verb):
        return f"{everyone} {'end with' if verb is _ENDS else 'have'} identical results{_why_identical(pairs)}."
    if all(pair.end is None for pair in pairs):
        return (
            f"{everyone} cannot be compared, as their logs share no effort."
            if len(names) == 2
            else "No two algorithms can be compared, as their logs share no effort."
        )
    overall = " overall" if verb is _IS and any(pair.outcome.is_claim for pair in pairs) else ""
    if len(names) == 2:
        return f"Neither {names[0]} nor {names[1]} is shown to {verb.infinitive} better{overall}."
    return f"No algorithm is shown to {verb.infinitive} better than another{overall}."


def _why_identical(pairs: tuple[Pair, ...]) -> str:
    reason, *others = set(map(reason_for_ties, pairs))
    return f": {reason}" if reason and not others else ""


def _with_winners(ending: Ending, pairs: tuple[Pair, ...], verb: _Verb) -> str:
    best, count = ending.best, len(ending.beats)
    if count == 2:
        return f"{best[0]} {verb.singular} better than {ending.beats[best[0]][0]}."
    if len(best) == 1:
        return f"{best[0]} {verb.singular} best, beating {'both' if count == 3 else f'all {count - 1}'} rivals."
    between = "between" if len(best) == 2 else "among"
    are_identical = _are_identical([pair for pair in pairs if pair.a in best and pair.b in best], verb)
    level = "identical results" if are_identical else f"no winner shown {between} them"
    return f"{prose_list(best, _MOST_NAMES)} {verb.plural} best, with {level}."


def _without_a_best(ending: Ending, verb: _Verb) -> str:
    unbeaten, nobody = ending.unbeaten, f"No algorithm is shown to {verb.infinitive} best"
    if not unbeaten:
        return (
            f"{nobody}: each loses to another, or is passed by one."
            if ending.passed
            else f"{nobody}: each loses to another."
        )
    first, runner_up = ending.by_wins[:2]
    rivals = prose_list(ending.open_against(unbeaten[0]), _MOST_NAMES, "or")
    if len(unbeaten) == 1:
        return f"Only {unbeaten[0]} {verb.singular} unbeaten, but it is not shown to beat {rivals}."
    if first == unbeaten[0] and len(ending.beats[first]) > len(ending.beats[runner_up]):
        return f"{first} {verb.singular} unbeaten and has the most wins, but it is not shown to beat {rivals}."
    return f"{nobody}; {prose_list(unbeaten, _MOST_NAMES)} are unbeaten."


def _from_the_side_of(focus: str, ending: Ending, pairs: tuple[Pair, ...], verb: _Verb) -> str:
    beaten, beating, still_open = list(ending.beats[focus]), ending.beaten_by(focus), ending.open_against(focus)
    rivals = len(ending.beats) - 1

    def some(names: list[str]) -> str:
        if len(names) == rivals > 2:
            return f"all {rivals} rivals"
        return prose_list(names) if len(names) <= _MOST_NAMES else f"{len(names)} of its {rivals} rivals"

    are_identical = _are_identical([pair for pair in pairs if pair.a in still_open or pair.b in still_open], verb)
    if not beaten and not beating:
        if are_identical:
            has = "ends with" if verb is _ENDS else "has"
            return f"{focus} {has} the same results as {some(still_open)}{_why_identical(pairs)}."
        whom = still_open[0] if rivals == 1 else "any rival"
        return f"{focus} is not shown to {verb.infinitive} better or worse than {whom}."
    clauses = [f"{way} than {some(names)}" for way, names in (("worse", beating), ("better", beaten)) if names]
    text = f"{focus} {verb.singular} {', and '.join(clauses)}"
    if are_identical:
        return f"{text}; it ties with {some(still_open)}."
    if still_open:
        return f"{text}; against {some(still_open)}, no winner is shown."
    return f"{text}."
