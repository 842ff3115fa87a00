"""The gate's first test: each algorithm on each problem against its own runs in the baseline."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np

from reportgen.analysis.baseline.cases import Key
from reportgen.analysis.baseline.percent import (
    amounts_at,
    is_shift_within,
    is_within_margin,
    percent_change,
    typical_values,
)
from reportgen.analysis.negative import runs_for_significance
from reportgen.analysis.per_problem.planning import level_of_the_end
from reportgen.analysis.verdicts.claims import decide_claims, family_of
from reportgen.analysis.verdicts.spans import spans
from reportgen.model.changes import BEFORE, NOW, Change, ChangeKind, GateTest, Percent
from reportgen.model.samples import COUNTED_AS, ComparedProblem, ProblemResult
from reportgen.model.verdicts import Claim, Scope, Verdict
from reportgen.settings import Settings


def changed_spans(results: Mapping[Key, ComparedProblem], level: float, settings: Settings) -> list[Change]:
    """All regressions, then all improvements.

    Improvements are judged like any claim. A regression needs `level`, however many others pass.
    """
    claim_threshold = family_of(list(results.values()), settings.alpha).threshold if results else 0.0
    rows = []
    for side, threshold in (Verdict.B, level), (Verdict.A, claim_threshold):
        for (algorithm, _), compared in results.items():
            if compared.comparisons.evidence.smallest_p[0] <= threshold:
                result = decide_claims(compared, threshold, settings.alpha)
                rows += [_change(algorithm, result, claims, settings) for claims in _claims_by_span(result, side)]
    return rows


def _claims_by_span(result: ProblemResult, side: Verdict) -> Iterator[list[Claim]]:
    """For each unbroken span in which `side` wins, at each effort or else on average, the claims of all measures."""
    for scope in Scope:
        claims = [claim for claim in result.claims.spans[0] if claim.side is side and claim.scope is scope]
        is_claimed = np.zeros((1, len(result.samples.efforts)), np.int8)
        for claim in claims:
            is_claimed[0, claim.points] = 1
        for _, _, first, last in spans(is_claimed):
            yield [claim for claim in claims if first <= claim.first <= last]


def _change(algorithm: str, result: ProblemResult, claims: Sequence[Claim], settings: Settings) -> Change:
    """The span in which `claims` have the present runs win (side A) or lose, told at the end or its clearest point."""
    side, points = claims[0].side, np.arange(claims[0].first, max(claim.last for claim in claims) + 1)
    samples, end = result.samples, int(result.comparisons.last_common_point[0])
    chances = result.comparisons.pointwise.columns["prob_a_better"][0]
    latest_first = points[::-1]
    told = int(latest_first[np.nan_to_num(side * (chances[latest_first] - 0.5)).argmax()])
    if end in points and claims[0].scope is Scope.EACH and samples.design.has_values:
        told = end
    claimed_there = {claim.measure for claim in claims if told in claim.points}
    measure = next(name for name in samples.measures if name in claimed_there)
    amounts, percent, is_on_speed = [amounts_at(samples, told)], Percent(), _is_on_speed(result)
    now, before = typical_values(amounts)
    if is_on_speed and np.isfinite([now, before]).all():
        measure = "time"
    if measure in ("value", "time"):
        percent = percent_change(amounts, settings)
    else:
        now, before = (result.summary[COUNTED_AS[measure]][:, told] / samples.counts).tolist()

    within_margin = None
    if settings.margin and measure == "time":
        solves_fewer = result.claims.verdict[0, end] == side and np.isinf(samples.solved_at).any()
        within_margin = not solves_fewer and is_within_margin(settings.margin, percent, amounts, settings.alpha)
    elif settings.margin:
        # A window may hold efforts that show nothing, whose wide intervals say nothing about the change.
        telling = {told, *points[result.claims.favoured_side[0, points] == side].tolist()}
        within_margin = all(claim.measure == "value" for claim in claims) and all(
            _is_shift_within(settings.margin, result, point, settings.alpha) for point in sorted(telling)
        )
    return Change(
        test=GateTest.PROBLEM,
        change=ChangeKind.BETTER if side is Verdict.A else ChangeKind.WORSE,
        algorithm=algorithm,
        problem=samples.problem.name,
        effort_from=float(samples.efforts[points[0]]),
        effort_to=float(samples.efforts[points[-1]]),
        measure=measure,
        p_grid=max(claim.p for claim in claims),
        effort=float(samples.efforts[told]),
        prob_now_better=float(chances[told]),
        before=before,
        now=now,
        runs_before=int(samples.counts[BEFORE]),
        runs_now=int(samples.counts[NOW]),
        within_margin=within_margin,
        scope=claims[0].scope.value,
        percent=percent,
        fails_gate=side is Verdict.B and not within_margin,
        at_end=told == end or measure == "time",
    )


def _is_on_speed(result: ProblemResult) -> bool:
    return result.samples.design.has_effort_axis and not result.samples.design.has_values


def _is_shift_within(margin: str, result: ProblemResult, point: int, alpha: float) -> bool:
    scores = result.samples.measures["value"].scores[:, point]
    return is_shift_within(margin, scores[result.samples.rows(NOW)], scores[result.samples.rows(BEFORE)], alpha)


def one_for_each_case(rows: Sequence[Change]) -> list[Change]:
    """For each case and way: its span at the end or else its clearest, stretched over all its spans.

    A change on average over a window is told only where there is none at single efforts, and is never stretched.
    """
    by_case: dict[tuple[str, str, ChangeKind], list[Change]] = defaultdict(list)
    for row in rows:
        by_case[row.algorithm, row.problem, row.change].append(row)
    headlines = []
    for own in by_case.values():
        at_each = [row for row in own if row.scope == Scope.EACH]
        told = max(at_each or own, key=lambda row: (row.at_end, abs(row.prob_now_better - 0.5)))
        if at_each:
            first, last = min(row.effort_from for row in at_each), max(row.effort_to for row in at_each)
            told = replace(told, effort_from=first, effort_to=last, spans=len(at_each))
        within_margin = told.within_margin and all(row.within_margin for row in own)
        headlines.append(replace(told, within_margin=within_margin, fails_gate=any(row.fails_gate for row in own)))
    return headlines


def can_show_regression(result: ComparedProblem, level: float) -> bool:
    evidence, measures = result.comparisons.evidence, result.samples.measures.values()
    can_lose = any((measure.can_lose[NOW] & measure.can_win[BEFORE]).any() for measure in measures)
    return bool(can_lose and evidence.smallest_possible_p[0] <= level)


def runs_to_show_regression(results: Sequence[ComparedProblem], level: float, settings: Settings) -> int:
    """The fewest runs a side with which complete separation at the last effort alone passes `level`."""
    at_the_end = min((level_of_the_end(result, level) for result in results), default=level)
    return runs_for_significance(at_the_end, settings.paired)
