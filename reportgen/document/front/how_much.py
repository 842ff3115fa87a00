"""By how much the subject differs from its closest rival, and from the weakest."""

import math
from collections.abc import Iterator

from reportgen.document.context import Context
from reportgen.document.parts import Sentence
from reportgen.document.scope import on_solve_times, on_successes, rate_difference
from reportgen.document.sections.sizes import digits_of, size_text
from reportgen.document.wording import left_out_caveat
from reportgen.model.answer import Duel
from reportgen.model.sizes import Size, SizeKind, Solving
from reportgen.model.verdicts import Verdict
from reportgen.text.lists import clause_list, count_of, prose_list
from reportgen.text.numbers import number, percent
from reportgen.text.sentences import paragraph

_READS_BETTER_AS_RATIO = 2  # From this factor on, a ratio of values says more than their difference.
_NEAR_ONE = 0.2


def how_much(context: Context, brief: bool = False) -> Iterator[Sentence]:
    """A `brief` account has only the closest duel that is decided, if there is one."""
    answer, duels = context.analysis.answer, _duels_to_tell(context)
    if brief:
        duels = sorted(duels, key=lambda duel: not duel.verdict.is_claim)[:1]
    if duels and len(answer.duels) > 1 and not stands_out(context):
        yield Sentence(
            f"The figures are for {answer.subject}, which comes first in the standings but is not shown to be best."
        )
    observed_rivals = set()  # Those with figures from which runs without a result are left out.
    for place, duel in enumerate(duels):
        sizes = _sizes(duel, context)
        if sizes or duel.pair:
            observed_rivals.add(duel.rival)
        facts = [_size_phrase(size, context) for size in sizes]
        facts += _counts(duel, context) if not place or not sizes else []
        if facts:
            text = f"Against {duel.rival}{_role(duel, context)}, {answer.subject} {clause_list(facts)}."
            yield Sentence(
                text, "table-standings", also=("table-sizes",) if sizes or _has_unsolved_runs(duel, context) else ()
            )
    flattered = [name for name in context.with_runs_left_out if name == answer.subject or name in observed_rivals]
    if observed_rivals and (caveat := left_out_caveat(flattered)):
        yield Sentence(caveat)


def stands_out(context: Context) -> bool:
    """Whether the headline is about the subject, so that a reader knows why the points are."""
    answer = context.analysis.answer
    return bool(context.settings.focus) or answer.has_clear_favourite or answer.subject in answer.ending.best


def _duels_to_tell(context: Context) -> list[Duel]:
    """A rival that beats it, or else the strongest. Then the weakest or, if the first is not beaten, one that is.

    On a single problem, a comparison without any claim is told among what is not shown.
    """
    duels = [
        duel
        for duel in context.analysis.answer.duels
        if duel.verdict not in (Verdict.UNOBSERVED, Verdict.IDENTICAL)
        and (duel.verdict.is_claim or not duel.stopped)
        and (not duel.pair or duel.pair.outcome.is_claim)
    ]
    if not duels:
        return []
    duels.sort(key=lambda duel: duel.verdict is not Verdict.B)
    first, beaten = duels[0], [duel for duel in duels[1:] if duel.verdict is Verdict.A]
    return [first, *(beaten[-1:] if first.verdict is Verdict.A else beaten[:1])]


def _role(duel: Duel, context: Context) -> str:
    answer = context.analysis.answer
    if duel.verdict is Verdict.B:
        return ", which beats it"
    if duel.verdict is not Verdict.A:
        return ", with which it is undecided" + (" at the end" if context.words.design.has_traces else "")
    if len(answer.duels) == 1:
        return ""
    if duel is answer.duels[0] and answer.subject in answer.ending.unbeaten:
        return ", the runner-up"
    return ", which comes last" if duel is answer.duels[-1] else ", which it beats"


def _sizes_beside_claims(duel: Duel, context: Context) -> dict[SizeKind, Size]:
    """The sizes that are about the same thing as a claim, and wholly on its side. They are seen from the subject.

    A claim about solve times, or one along the way, is about speed alone.
    """
    analysis, subject = context.analysis, context.analysis.answer.subject
    claims = [
        (lead.winner, lead.loser, {SizeKind.SPEEDUP})
        for lead in analysis.answer.leads
        if duel.rival in (lead.winner, lead.loser) and not lead.at_start and not duel.verdict.is_claim
    ]
    if duel.verdict.is_claim and not duel.passed_on:
        winner, loser = (subject, duel.rival) if duel.verdict is Verdict.A else (duel.rival, subject)
        claims = [(winner, loser, _kinds_of_win(duel, context))]
    problem = duel.pair.problem if duel.pair else ""
    return {
        kind: size.seen_from(subject)
        for winner, loser, kinds in claims
        if (winner, loser) not in analysis.passings
        for kind, size in analysis.sizes.beside_claim(winner, loser, problem).items()
        if kind in kinds
    }


def _kinds_of_win(duel: Duel, context: Context) -> set[SizeKind]:
    measures = {lead.best.measure for lead in duel.pair.leads if lead.shown} if duel.pair else set()
    if measures == {"feasible"}:
        return set()
    if measures == {"value"} and on_solve_times(context):
        return {SizeKind.RATIO, SizeKind.DIFFERENCE}
    return {SizeKind.SPEEDUP} if context.analysis.sizes.are_solve_times else set(SizeKind)


def _sizes(duel: Duel, context: Context) -> list[Size]:
    """One size of the final values, and the speed-up."""
    speedup, ratio, difference = map(_sizes_beside_claims(duel, context).get, SizeKind)
    is_large_factor = ratio and not 1 / _READS_BETTER_AS_RATIO < ratio.estimate < _READS_BETTER_AS_RATIO
    return [size for size in (ratio if is_large_factor else difference or ratio, speedup) if size]


def prose_digits(size: Size) -> int:
    """Two digits are enough for prose, unless they would hide how far a ratio is from 1 or from its limits."""
    values = size.estimate, size.low, size.high
    is_near_one = any(abs(value - 1) < _NEAR_ONE for value in values)
    is_blurred = len({size_text(value, 2) for value in values}) < len(set(values))
    is_bound = len(size.finite_limits) < 2
    return digits_of(size) if size.kind is SizeKind.DIFFERENCE or is_near_one or is_blurred or is_bound else 2


def _amount(size: Size) -> tuple[str, str]:
    """The estimate and its interval or, where that is open, its one limit. A difference loses its sign."""
    limits = [size_text(limit, prose_digits(size)) for limit in sorted(map(abs, size.finite_limits))]
    if len(limits) == 2:
        interval = f" ({limits[0]} to {limits[1]})" if limits[0] != limits[1] else ""
        return size_text(abs(size.estimate), prose_digits(size)), interval
    is_at_least = size.kind is SizeKind.DIFFERENCE or size.finite_limits[0] == size.low
    return f"{'at least' if is_at_least else 'at most'} {limits[0]}", ""


def _size_phrase(size: Size, context: Context) -> str:
    design, (amount, interval) = context.words.design, _amount(size)
    typically = "typically " if len(context.places) > 1 else ""
    if size.kind is SizeKind.RATIO:
        verb = "ends with" if design.has_effort_axis else "has"
        return f"{typically}{verb} {amount} times the {design.metric.name}{interval}"
    if size.kind is SizeKind.DIFFERENCE:
        verb = "ends" if design.has_effort_axis else "is"
        gap = paragraph(amount, design.metric.unit, "higher" if size.low > 0 else "lower")
        return f"{verb} {gap} in {design.metric.name}{interval}"
    if not design.has_traces:
        return f"is {typically}{amount} times as fast{interval}"
    if not design.has_values:
        goal = "to succeed"
    else:
        goal = "to reach the same level" if typically else f"to reach {design.metric.name} {number(size.level)}"
    if size.low >= 1 and design.effort_name.endswith("s"):
        return f"needs {amount} times fewer {design.effort_name}{interval} {goal}"
    return f"is {amount} times as fast in {design.effort_name}{interval} {goal}"


def _counts(duel: Duel, context: Context) -> list[str]:
    """How often the subject wins, or how many runs each side solves."""
    subject = context.analysis.answer.subject
    if duel.pair and duel.pair.end:
        end = duel.pair.end if duel.pair.a == subject else duel.pair.end.reversed()
        facts = []
        if end.measure == "success" and end.solved:
            facts.append(f"solves {runs_against(end.solved, end.runs)}")
        if end.feasible and end.feasible != end.runs:
            facts.append(f"is feasible in {runs_against(end.feasible, end.runs)}")
        return facts if end.measure != "value" else [_chance(duel, context), *facts]
    if context.single_runs:
        better, level, worse = duel.observed
        if on_solve_times(context):  # These counts say who solves a problem, and nothing of who is faster.
            only = f"solves {count_of(better, 'problem')} that {duel.rival} does not, against {worse:,} the other way"
            return [only if better or worse else "solves the same problems"]
        return [f"does better on {count_of(better, 'problem')}, the same on {level:,} and worse on {worse:,}"]
    if math.isnan(duel.prob):
        return []
    if on_successes(context) and not on_solve_times(context):
        return [f"differs by {rate_difference(duel.prob)} percentage points in mean success rate"]
    if _has_unsolved_runs(duel, context):
        solving = context.analysis.sizes.solving[subject, duel.rival]
        par2 = f" (PAR-2 {par2_against(solving)})" if solving.par2 else ""
        return [_chance(duel, context), f"solves {runs_against(solving.solved, solving.runs)}{par2}"]
    return [_chance(duel, context)]


def _has_unsolved_runs(duel: Duel, context: Context) -> bool:
    solving = context.analysis.sizes.solving.get((context.analysis.answer.subject, duel.rival))
    return solving is not None and solving.solved != solving.runs


def par2_against(solving: Solving) -> str:
    return " against ".join(number(score, 3) for score in solving.par2 or ())


def runs_against(counts: tuple[int, int], runs: tuple[int, int]) -> str:
    other = f"{counts[1]:,}" if runs[0] == runs[1] else f"{counts[1]:,} of {runs[1]:,}"
    return f"{counts[0]:,} of {runs[0]:,} runs against {other}"


def _chance(duel: Duel, context: Context) -> str:
    return f"wins {percent(duel.prob)} of the {'paired runs' if context.settings.paired else 'time'}"


def description(context: Context) -> Iterator[Sentence]:
    """The first algorithm's results on the first problems, for a report that compares nothing."""
    design = context.words.design
    for result in context.analysis.problems[:3]:
        samples, summary, at = result.samples, result.summary, result.samples.shown
        runs, facts = int(samples.counts[0]), []
        if design.has_values:
            median = paragraph(number(summary["median"][0, at]), design.metric.unit)
            facts.append(f"has a median {design.metric.name} of {median} over {count_of(runs, 'run')}")
        if "success" in samples.measures:
            facts.append(f"solves {summary['solved'][0, at]:.0f} of {count_of(runs, 'run')}")
        if "feasible" in samples.measures:
            facts.append(f"is feasible in {summary['feasible'][0, at]:.0f} of {count_of(runs, 'run')}")
        where = context.words.on(samples.problem.name) + context.words.at(samples.efforts[at])
        yield Sentence(f"{samples.algorithms[0]} {prose_list(facts)}{where}.", context.anchor(samples.problem.name))
