"""The sizes that page one gives beside its claims."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from reportgen.document.context import Context
from reportgen.document.parts import Sentence
from reportgen.document.sections.sizes import digits_of, size_text
from reportgen.document.wording import left_out_caveat
from reportgen.model.overall import OverallLead, SuiteComparison
from reportgen.model.pairs import Lead, Pair
from reportgen.model.sizes import Size, SizeKind
from reportgen.text.lists import prose_list, prose_range
from reportgen.text.numbers import number
from reportgen.text.sentences import capitalise, paragraph

_MOST_SIZES = 3
_READS_BETTER_AS_RATIO = 2  # From this factor on, a ratio of values says more than their difference.


@dataclass(frozen=True, kw_only=True)
class _Claim:
    """A claim, with the `kinds` of size that are about the same thing. `prob` is the winner's chance."""

    winner: str
    loser: str
    problem: str
    prob: float
    kinds: frozenset[SizeKind]


def with_typical_sizes(on_these: Sequence[Sentence], on_others: Sequence[Sentence], context: Context) -> list[Sentence]:
    """The claims on these problems and on others like them. Their sizes stand with the former, if there are any."""
    overall = context.analysis.overall
    leads: list[SuiteComparison | OverallLead] = [claim for claim in overall.suite_claims if not claim.passed_on]
    leads += [] if on_these else overall.leads
    claims = [
        _Claim(winner=lead.winner, loser=lead.loser, problem="", prob=lead.prob, kinds=_kinds(lead.at_end, context))
        for lead in leads
        if (lead.winner, lead.loser) not in context.analysis.passings
    ]
    if on_these:
        return [*_with_sizes(on_these, claims, context), *on_others]
    return _with_sizes(on_others, claims, context)


def with_problem_sizes(sentences: Sequence[Sentence], context: Context) -> list[Sentence]:
    """The `sentences` that state the claims on single problems, with the sizes of those claims."""
    claims = [
        _Claim(
            winner=lead.winner,
            loser=lead.loser,
            problem=pair.problem,
            prob=lead.prob,
            kinds=_kinds_of_lead(lead, pair, context),
        )
        for pair in context.pairs
        for lead in pair.leads
        if lead.shown and lead.passed_at is None
    ]
    return _with_sizes(sentences, claims, context)


def _kinds(at_end: bool, context: Context) -> frozenset[SizeKind]:
    """A claim about solve times is about speed alone, and only one about the end is about final values."""
    is_about_values = at_end and not context.analysis.sizes.are_solve_times
    return frozenset(SizeKind if is_about_values else [SizeKind.SPEEDUP])


def _kinds_of_lead(lead: Lead, pair: Pair, context: Context) -> frozenset[SizeKind]:
    if lead.best.measure == "feasible":
        return frozenset()
    if lead.best.measure == "value" and context.analysis.records.design.is_solved_or_not:
        return frozenset([SizeKind.RATIO, SizeKind.DIFFERENCE])
    return _kinds(pair.winner_at_end == lead.winner, context)


def _with_sizes(sentences: Sequence[Sentence], claims: Sequence[_Claim], context: Context) -> list[Sentence]:
    """For solve times, speed is the headline."""
    chosen = _sizes_to_state(claims, context)
    if not chosen or not sentences:
        return list(sentences)
    names = {name for sizes in chosen for name in (sizes[0].a, sizes[0].b)}
    text = paragraph(
        *_size_sentences([size for sizes in chosen for size in sizes], context),
        left_out_caveat([name for name in context.with_runs_left_out if name in names]),
    )
    problem = chosen[0][0].problem
    sentence = Sentence(text, f"tables-{context.places[problem]}" if problem and len(context.places) > 1 else "sizes")
    return [sentence, *sentences] if context.analysis.sizes.are_solve_times else [*sentences, sentence]


def _sizes_to_state(claims: Sequence[_Claim], context: Context) -> list[list[Size]]:
    """The sizes of the leader's closest few claims, with the widest of those leads first."""
    by_pair: dict[tuple[str, str, str], list[_Claim]] = {}
    for claim in sorted(claims, key=lambda claim: claim.prob):
        by_pair.setdefault((claim.winner, claim.loser, claim.problem), []).append(claim)
    leader = _leader([own[-1] for own in by_pair.values()], context)
    chosen: list[tuple[float, list[Size]]] = []
    for (winner, loser, _), own in by_pair.items():
        if sum(len(sizes) for _, sizes in chosen) >= _MOST_SIZES:
            break
        if leader in (winner, loser) and (sizes := _sizes_of_claims(own, context)):
            chosen.append((own[-1].prob, sizes))
    return [sizes for _, sizes in sorted(chosen, key=lambda entry: -entry[0])]


def _leader(claims: Sequence[_Claim], context: Context) -> str:
    """The report's leader if these claims name it, and else the algorithm that they favour most."""
    balance: dict[str, float] = defaultdict(float)
    for claim in claims:
        balance[claim.winner] += claim.prob
        balance[claim.loser] -= claim.prob
    leader = context.analysis.leader
    return leader if leader in balance else max(balance, key=balance.__getitem__, default="")


def _sizes_of_claims(claims: Sequence[_Claim], context: Context) -> list[Size]:
    """One pair's speed-up, and one size of its final values."""
    first, kinds = claims[0], frozenset().union(*(claim.kinds for claim in claims))
    allowed = context.analysis.sizes.beside_claim(first.winner, first.loser, first.problem)
    speedup, ratio, difference = (allowed.get(kind) if kind in kinds else None for kind in SizeKind)
    is_large_factor = ratio and not 1 / _READS_BETTER_AS_RATIO < ratio.estimate < _READS_BETTER_AS_RATIO
    return [size for size in (speedup, ratio if is_large_factor else difference or ratio) if size]


def _size_sentences(sizes: Sequence[Size], context: Context) -> Iterator[str]:
    """Sizes that open alike share a sentence, unless each is followed by its counts of solved runs."""
    alike: dict[tuple[str, str], list[Size]] = defaultdict(list)
    for size in sizes:
        alike[_opening(size, context), size.b if _solving_sentence(size, context) else ""].append(size)
    for (opening, _), own in alike.items():
        comparisons, last_goal = [], ""
        for size in own:
            goal = _goal(size, context)
            brackets = f"({'; '.join(_details(size, context))})"
            comparisons.append(paragraph(_comparison(size, context), "" if goal == last_goal else goal, brackets))
            last_goal = goal
        yield f"{opening} {prose_list(comparisons, len(comparisons))}."
        yield _solving_sentence(own[0], context)


def _is_typical(size: Size, context: Context) -> bool:
    return not size.problem and len(context.places) > 1


def _opening(size: Size, context: Context) -> str:
    design, is_typical = context.analysis.records.design, _is_typical(size, context)
    verb = "is typically" if is_typical else "is"
    if size.kind is not SizeKind.SPEEDUP:
        name = f"final {design.metric.name}" if design.has_effort_axis else design.metric.name
        opening = f"the {name} of {size.a} {verb}"
    elif design.has_traces:
        opening = f"{size.a} typically needs" if is_typical else f"{size.a} needs"
    else:
        opening = f"{size.a} {verb}"
    if len(context.places) > 1 and size.problem:
        return f"On {size.problem}, {opening}"
    return opening if size.kind is SizeKind.SPEEDUP else capitalise(opening)


def _amount(size: Size) -> str:
    """The estimate or, where the interval is open, its one limit. A difference loses its sign."""
    limits, digits = size.finite_limits, digits_of(size)
    if len(limits) == 2:
        return size_text(abs(size.estimate), digits)
    is_at_least = size.kind is SizeKind.DIFFERENCE or limits[0] == size.low
    return f"{'at least' if is_at_least else 'at most'} {size_text(abs(limits[0]), digits)}"


def _comparison(size: Size, context: Context) -> str:
    design, amount = context.analysis.records.design, _amount(size)
    if size.kind is SizeKind.RATIO:
        return f"{amount} times that of {size.b}"
    if size.kind is SizeKind.DIFFERENCE:
        return paragraph(amount, design.metric.unit, f"{'higher' if size.low > 0 else 'lower'} than that of {size.b}")
    if not design.has_traces:
        return f"{amount} times as fast as {size.b}"
    if design.effort_name.endswith("s"):
        return f"{amount} times fewer {design.effort_name} than {size.b}"
    return f"{amount} times less effort ({design.effort_name}) than {size.b}"


def _goal(size: Size, context: Context) -> str:
    """What the speed-up of a trace is timed to."""
    design = context.analysis.records.design
    if size.kind is not SizeKind.SPEEDUP or not design.has_traces:
        return ""
    if not design.has_values:
        return "to succeed"
    if _is_typical(size, context):
        return f"to reach the same level of {design.metric.name}"
    return f"to reach {design.metric.name} {number(size.level)}"


def _details(size: Size, context: Context) -> Iterator[str]:
    limits = [size_text(limit, digits_of(size)) for limit in sorted(map(abs, size.finite_limits))]
    if len(limits) == 1:
        yield f"with {context.confidence} confidence"
    else:
        yield f"{context.confidence} interval {' to '.join(limits)}"
    if _is_typical(size, context) and not math.isnan(size.smallest):
        yield f"{prose_range([size_text(size.smallest), size_text(size.largest)])} times on single problems"


def _solving_sentence(size: Size, context: Context) -> str:
    """Solved counts and PAR-2, where runs can go unsolved. They are of all problems, so a single one gets none."""
    design, solving = context.analysis.records.design, context.analysis.sizes.solving.get((size.a, size.b))
    if not solving or size.kind is not SizeKind.SPEEDUP or (size.problem and len(context.places) > 1):
        return ""
    if solving.solved == solving.runs and not design.is_solved_or_not:
        return ""
    (own, other), (runs, others) = solving.solved, solving.runs
    rival = f"{other:,}" if runs == others else f"{other:,} of {others:,}"
    counts = f"It solves {own:,} of {runs:,} runs against {rival}"
    if not solving.par2:
        return f"{counts}, under unequal timeouts."
    unit = design.effort_name if design.is_solved_or_not else design.metric.unit
    first, second = (number(score, 3) for score in solving.par2)
    if unit.endswith("s"):  # A plural or a symbol such as ms, and no bare name such as "time".
        second += f" {unit}"
    return f"{counts}, with a PAR-2 of {first} against {second}."
