"""Each algorithm on each problem against its own runs in the baseline."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from reportgen.analysis.align.grid import checkpoints
from reportgen.analysis.align.lost_runs import counted_runs
from reportgen.analysis.align.stops import MOST_RUNS, share_reaching, unnamed_targets
from reportgen.analysis.baseline.history import new_names
from reportgen.analysis.negative import runs_for_significance
from reportgen.analysis.per_problem.effects import margin_for
from reportgen.analysis.per_problem.planning import level_of_the_end
from reportgen.analysis.per_problem.problem import compare_problem
from reportgen.analysis.verdicts.claims import decide_claims, family_of
from reportgen.analysis.verdicts.spans import spans
from reportgen.model.changes import CHANGE_COLUMNS, Changes
from reportgen.model.records import RUN_ARRAYS, Baseline, Records, Traces
from reportgen.model.samples import COUNTED_AS, ComparedProblem, ProblemResult
from reportgen.model.verdicts import Claim, Scope, Verdict
from reportgen.settings import Settings
from reportgen.stats.effect import hodges_lehmann
from reportgen.tasks import Tasks

# The places of the two sides in a `_Case`.
_NOW, _BEFORE = 0, 1


@dataclass(frozen=True, kw_only=True)
class _Case:
    """One algorithm on one problem. Its `traces` hold its runs now and before as two algorithms."""

    algorithm: str
    traces: Traces


def _by_algorithm(records: Records, names: Mapping[str, str]) -> dict[tuple[str, str], Traces]:
    """The runs of each algorithm on each problem, under their new `names` where they have any."""
    return {
        (names.get(name, name), names.get(traces.problem.name, traces.problem.name)): traces.of(i)
        for traces in records.traces()
        for i, name in enumerate(traces.algorithms)
    }


def _side_by_side(now: Traces, before: Traces, budget: float | None, settings: Settings) -> Traces | None:
    """Both sets of runs as two algorithms, held to the baseline's horizon so that quitting early is no escape.

    None says that one side has no result to compare.
    """
    now = _held_to_account(now)
    arrays: dict[str, Any] = {
        name: np.append(getattr(now, name), getattr(before, name)) for name in (*RUN_ARRAYS, "effort", "value")
    }
    joined = replace(
        now,
        algorithms=("now", "before"),
        bounds=np.cumsum([0, len(now.runs), len(before.runs)]),
        runs=now.runs + before.runs,
        offsets=np.append(now.offsets, before.offsets[1:] + now.offsets[-1]),
        **arrays,
    )
    both = counted_runs(joined, settings)
    if both is None or len(both.algorithms) < 2:
        return None
    if now.design.has_effort_axis:
        budget = budget or before.problem.budget or float(both.of(_BEFORE).effort.max())
        both = _with_empty_starts(both, budget) if now.design.has_traces else both
    held_past_target = ("now",) if _has_looser_target(both) else ()
    return replace(both, problem=replace(now.problem, budget=budget), held_past_target=held_past_target)


def _has_looser_target(both: Traces) -> bool:
    """Whether most runs of the baseline stop at a target, and the new runs stop clearly short of it."""
    targets = unnamed_targets(both, checkpoints(both))
    if not np.isfinite(targets).all():
        return False
    at_own_target, at_earlier_target = share_reaching(both, targets), share_reaching(both, targets[[_BEFORE] * 2])
    return bool(at_own_target[_BEFORE] >= MOST_RUNS and at_earlier_target[_NOW] <= at_own_target[_NOW] / 4)


def _held_to_account(now: Traces) -> Traces:
    """New runs are unfinished only by their status. If half of them are, they have no result to pass the gate with."""
    if 2 * now.unfinished.sum() >= len(now.runs):
        now = replace(now, missing=now.missing | now.unfinished, unfinished=np.zeros_like(now.unfinished))
    return replace(now, ended_well=~now.unfinished)


def _with_empty_starts(traces: Traces, budget: float) -> Traces:
    """A new run whose first record comes after the budget has no solution within it, and must not hide its siblings."""
    is_new = traces.each_run(np.array([True, False]))
    late = is_new & (traces.effort[traces.offsets[:-1]] > budget)
    places = traces.offsets[:-1][late]
    return replace(
        traces,
        sampled=traces.sampled & ~late,
        offsets=traces.offsets + np.append(0, late.cumsum()),
        effort=np.insert(traces.effort, places, 0),
        value=np.insert(traces.value, places, np.nan),
    )


def _can_show_regression(result: ComparedProblem, level: float) -> bool:
    evidence, measures = result.comparisons.evidence, result.samples.measures.values()
    can_lose = any((measure.can_lose[_NOW] & measure.can_win[_BEFORE]).any() for measure in measures)
    return bool(can_lose and evidence.smallest_possible_p[0] <= level)


def changes_since(baseline: Baseline, records: Records, settings: Settings, tasks: Tasks, metrics: int = 1) -> Changes:
    """`metrics` counts those that are compared with the baseline, which share the level."""
    settings = replace(settings, alpha=settings.alpha / metrics)
    now, before = _by_algorithm(records, {}), _by_algorithm(baseline.records, new_names(records))
    shared = [key for key in now if key in before]
    level = settings.alpha / max(len(shared), 1)
    cases = [
        _Case(algorithm=algorithm, traces=both)
        for algorithm, problem in shared
        if (both := _side_by_side(now[algorithm, problem], before[algorithm, problem], baseline.budget, settings))
    ]
    compare = partial(compare_problem, settings=replace(settings, focus=None, budget=None))
    results = tasks.map(compare, [case.traces for case in cases], "Baseline", len(cases) * 0.004)

    rows = _claimed_changes(cases, results, level, settings)
    for change, these, others in ("added", now, before), ("removed", before, now):
        only_here = [key for key in these if key not in others]
        rows += [{"algorithm": algorithm, "problem": problem, "change": change} for algorithm, problem in only_here]
    table = pd.DataFrame(rows, columns=CHANGE_COLUMNS)
    table = table.astype({"within_margin": "boolean", "runs_before": "Int64", "runs_now": "Int64"})
    regressions = table[(table["change"] == "worse") & ~table["within_margin"].fillna(False)]

    blind = len(shared) - sum(_can_show_regression(result, level) for result in results)
    return Changes(
        baseline=baseline.name,
        table=table,
        compared=len(shared),
        blind=blind,
        needed=_runs_to_show_regression(results, level, settings) if blind else 0,
        regressions=len(regressions.drop_duplicates(["algorithm", "problem"])),
        level=level,
    )


def _claimed_changes(
    cases: Sequence[_Case], results: Sequence[ComparedProblem], level: float, settings: Settings
) -> list[dict[str, object]]:
    """The rows of all regressions, then of all improvements.

    Improvements are judged like any claim. A regression needs `level`, however many others pass.
    """
    claim_threshold = family_of(results, settings.alpha).threshold if results else 0.0
    rows = []
    for side, threshold in (Verdict.B, level), (Verdict.A, claim_threshold):
        for case, compared in zip(cases, results, strict=True):
            result = decide_claims(compared, threshold, settings.alpha)
            for claims in _changed_spans(result, side):
                rows.append({"algorithm": case.algorithm} | _describe_span(result, claims, settings))
    return rows


def _changed_spans(result: ProblemResult, side: Verdict) -> Iterator[list[Claim]]:
    """For each unbroken span in which `side` wins, at each effort or else on average, the claims of all measures."""
    for scope in Scope:
        claims = [claim for claim in result.claims.spans[0] if claim.side is side and claim.scope is scope]
        is_claimed = np.zeros((1, len(result.samples.efforts)), np.int8)
        for claim in claims:
            is_claimed[0, claim.points] = 1
        for _, _, first, last in spans(is_claimed):
            yield [claim for claim in claims if first <= claim.first <= last]


def _describe_span(result: ProblemResult, claims: Sequence[Claim], settings: Settings) -> dict[str, object]:
    """The span in which `claims` have the present runs win (side A) or lose, told at its clearest point."""
    side, points = claims[0].side, np.arange(claims[0].first, max(claim.last for claim in claims) + 1)
    samples, comparisons = result.samples, result.comparisons
    chances = comparisons.pointwise.columns["prob_a_better"][0]
    latest_first = points[::-1]
    clearest = int(latest_first[np.nan_to_num(side * (chances[latest_first] - 0.5)).argmax()])
    claimed_there = {claim.measure for claim in claims if clearest in claim.points}
    measure = next(name for name in samples.measures if name in claimed_there)
    if measure == "value":
        typical = result.summary["median"][:, clearest]
    else:
        typical = result.summary[COUNTED_AS[measure]][:, clearest] / samples.counts
    within_margin = None
    if settings.margin:
        differs_in_a_share = any(claim.measure != "value" for claim in claims)
        # A window may hold efforts that show nothing, whose wide intervals say nothing about the change.
        telling = {clearest, *points[result.claims.favoured_side[0, points] == side].tolist()}
        within_margin = not differs_in_a_share and all(
            _is_within_margin(settings.margin, result, point, settings.alpha) for point in sorted(telling)
        )
    return {
        "problem": samples.problem.name,
        "change": "better" if side is Verdict.A else "worse",
        "effort_from": samples.efforts[points[0]],
        "effort_to": samples.efforts[points[-1]],
        "measure": measure,
        "p_grid": max(claim.p for claim in claims),
        "effort": samples.efforts[clearest],
        "prob_now_better": chances[clearest],
        "before": typical[_BEFORE],
        "now": typical[_NOW],
        "runs_before": samples.counts[_BEFORE],
        "runs_now": samples.counts[_NOW],
        "within_margin": within_margin,
        "scope": claims[0].scope.value,
    }


def _is_within_margin(margin: str, result: ProblemResult, point: int, alpha: float) -> bool:
    scores = result.samples.measures["value"].scores[:, point]
    now, before = scores[result.samples.rows(_NOW)], scores[result.samples.rows(_BEFORE)]
    shift = hodges_lehmann(now, before, 1 - alpha)
    return max(-shift.low, shift.high) <= margin_for(margin, before)


def _runs_to_show_regression(results: Sequence[ComparedProblem], level: float, settings: Settings) -> int:
    """The fewest runs a side with which complete separation at the last effort alone passes `level`."""
    return runs_for_significance(
        min((level_of_the_end(result, level) for result in results), default=level), settings.paired
    )
