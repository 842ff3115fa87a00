"""Each algorithm on each problem, with its runs now and before side by side."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from reportgen.analysis.align.grid import checkpoints
from reportgen.analysis.align.lost_runs import counted_runs
from reportgen.analysis.align.stops import MOST_RUNS, share_reaching, unnamed_targets
from reportgen.analysis.baseline.stopping import never_reaches, stop_of
from reportgen.model.changes import BEFORE, NOW
from reportgen.model.records import Records
from reportgen.model.samples import ComparedProblem
from reportgen.model.traces import RUN_ARRAYS, Traces
from reportgen.settings import Settings

SIDES = ("now", "before")

Key = tuple[str, str]  # The algorithm and the problem.


@dataclass(frozen=True, kw_only=True)
class Case:
    """`budget` is the effort up to which the two are compared, or None without an effort axis."""

    now: Traces
    before: Traces
    budget: float | None = None


def by_algorithm(records: Records, names: Mapping[str, str]) -> dict[Key, Traces]:
    """The runs of each algorithm on each problem, under their new `names` where they have any."""
    return {
        (names.get(name, name), names.get(traces.problem.name, traces.problem.name)): traces.of(i)
        for traces in records.traces()
        for i, name in enumerate(traces.algorithms)
    }


def side_by_side(case: Case, settings: Settings) -> Traces | None:
    """Both sets of runs as two algorithms, held to the case's budget so that quitting early is no escape.

    None says that one side has no result to compare.
    """
    now, before, budget = _held_to_account(case.now), case.before, case.budget
    arrays: dict[str, Any] = {
        name: np.append(getattr(now, name), getattr(before, name)) for name in (*RUN_ARRAYS, "effort", "value")
    }
    joined = replace(
        now,
        algorithms=SIDES,
        bounds=np.cumsum([0, len(now.runs), len(before.runs)]),
        runs=now.runs + before.runs,
        offsets=np.append(now.offsets, before.offsets[1:] + now.offsets[-1]),
        **arrays,
    )
    both = counted_runs(joined, settings)
    if both is None or len(both.algorithms) < 2:
        return None
    if budget is not None and now.design.has_traces:
        both = _with_empty_starts(both, budget)
    held_past_target = (SIDES[NOW],) if _has_looser_target(both) else ()
    return replace(both, problem=replace(now.problem, budget=budget), held_past_target=held_past_target)


def _has_looser_target(both: Traces) -> bool:
    """Whether most runs of the baseline stop at a target, and the new runs stop clearly short of it."""
    targets = unnamed_targets(both, checkpoints(both))
    if not np.isfinite(targets).all():
        return False
    at_own_target, at_earlier_target = share_reaching(both, targets), share_reaching(both, targets[[BEFORE] * 2])
    return bool(at_own_target[BEFORE] >= MOST_RUNS and at_earlier_target[NOW] <= at_own_target[NOW] / 4)


def with_level_as_ceiling(case: Case, settings: Settings) -> Case:
    """Where the new learning curves stop at a level, no run of either week counts as better than that level."""
    if (stop := stop_of(case.now, settings)) is None:
        return case
    earlier = stop_of(case.before, settings)
    if earlier is not None and never_reaches(case.now, earlier):
        return case  # The baseline stopped at a tighter one.
    sign, level = case.now.metric.sign, stop.level
    now, before = (replace(each, value=np.maximum(each.value * sign, level) * sign) for each in (case.now, case.before))
    return replace(case, now=now, before=before)


def with_stops(result: ComparedProblem, case: Case, settings: Settings) -> ComparedProblem:
    """The result, knowing in which weeks the learning curves stop at a level that nobody named."""
    if not case.now.design.is_learning_curve or result.samples.target is not None:
        return result
    stops = np.array([stop_of(each, settings) is not None for each in (case.now, case.before)])
    return replace(result, samples=replace(result.samples, stops_at_target=stops))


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
