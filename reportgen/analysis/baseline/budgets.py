"""Up to which effort two weeks are compared: the baseline's horizon, unless the budget has changed."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import replace

import numpy as np

from reportgen.analysis.align.grid import OVERRUN, checkpoints
from reportgen.analysis.align.scores import record_scores
from reportgen.analysis.align.stops import shows_ends, unnamed_targets
from reportgen.analysis.align.success import target_of
from reportgen.analysis.baseline.cases import Case, Key
from reportgen.analysis.baseline.stopping import stop_of
from reportgen.model.changes import BudgetChange
from reportgen.model.records import Cause, Records, Status
from reportgen.model.traces import Traces
from reportgen.option_values import Effort, effort_on
from reportgen.settings import Settings

_CLEARLY_SHORTER = 1.25  # The last improvements of a log that shows no ends can come this much earlier by chance.


def with_budgets(
    cases: Mapping[Key, Case], added: Iterable[Traces], earlier_budget: Effort | None, settings: Settings
) -> tuple[dict[Key, Case], tuple[BudgetChange, ...]]:
    """The cases with their budgets, and how those changed. `added` are the runs of new algorithms."""
    if not cases or not next(iter(cases.values())).now.design.has_effort_axis:
        return dict(cases), ()
    before = {key: _earlier_budget(case, earlier_budget) for key, case in cases.items()}
    if settings.budget:
        now = {key: effort_on(settings.budget, case.now.problem.dimension) for key, case in cases.items()}
    else:
        added = list(added)
        now = _common_timeout(cases, added, before, settings) | _budgets_in_logs(cases, added, before, settings)
    budgeted = {key: replace(case, budget=min(before[key], now.get(key, np.inf))) for key, case in cases.items()}
    return budgeted, tuple(_budget_changes(now, before))


def _earlier_budget(case: Case, stated: Effort | None) -> float:
    problem = case.before.problem
    return effort_on(stated, problem.dimension) if stated else problem.budget or _horizon(case)


def _budget_changes(now: Mapping[Key, float], before: Mapping[Key, float]) -> list[BudgetChange]:
    """Each problem is told by its longest budget, and those with nearly equal ones together."""
    changed: dict[str, list[Key]] = defaultdict(list)
    for key in now:
        if not _are_alike(now[key], before[key]):
            changed[key[1]].append(key)
    changes: list[BudgetChange] = []
    for problem, keys in changed.items():
        new, old = max(now[key] for key in keys), max(before[key] for key in keys)
        alike = [
            place for place, each in enumerate(changes) if _are_alike(each.now, new) and _are_alike(each.before, old)
        ]
        if alike:
            changes[alike[0]] = replace(changes[alike[0]], problems=(*changes[alike[0]].problems, problem))
        else:
            changes.append(BudgetChange(now=new, before=old, problems=(problem,)))
    return changes


def _are_alike(one: float, other: float) -> bool:
    return max(one, other) <= OVERRUN * min(one, other)


def _horizon(case: Case) -> float:
    """The baseline's longest run. If all its runs were solved, they count as observed as long as the new ones."""
    is_settled = not case.before.design.has_values and np.isfinite(case.before.solved_at).all()
    efforts = np.append(case.before.effort, case.now.effort) if is_settled else case.before.effort
    return float(np.fmax.reduce(efforts, initial=0))


def has_reached_goal(traces: Traces, settings: Settings) -> np.ndarray:
    """Which of one algorithm's runs were solved, or ended at a target, whether that is named or not."""
    has_reached = np.isfinite(traces.solved_at)
    if not (traces.design.has_traces and traces.design.has_values):
        return has_reached
    levels = [float(unnamed_targets(traces, checkpoints(traces))[0])]
    if (target := target_of(traces.problem, traces.metric.sign, settings)) is not None:
        levels.append(target * traces.metric.sign)
    if stop := stop_of(traces, settings):
        has_reached |= stop.has_reached
    return has_reached | (record_scores(traces)[traces.last_records] <= max(levels))


def _limit(traces: Traces, settings: Settings) -> float:
    """The longest effort of the sound runs that had no other reason to stop; NaN without any."""
    ran_out = ~(traces.failed | traces.missing | traces.unfinished | has_reached_goal(traces, settings))
    return float(np.fmax.reduce(traces.last_efforts[ran_out], initial=np.nan))


def _budgets_in_logs(
    cases: Mapping[Key, Case], added: list[Traces], before: Mapping[Key, float], settings: Settings
) -> dict[Key, float]:
    """This week's budgets, where all algorithms stop earlier or later together: in the study, or on one problem."""
    limits = {key: (_limit(case.now, settings), _limit(case.before, settings)) for key, case in cases.items()}
    limits = {key: own for key, own in limits.items() if own[0] > 0 and own[1] > 0}
    with_ends = {key for key in limits if _shows_ends(cases[key].now) and _shows_ends(cases[key].before)}
    on_problem: dict[str, list[Key]] = defaultdict(list)
    for key in cases:
        on_problem[key[1]].append(key)
    budgets: dict[Key, float] = {}
    for group in [list(cases), *on_problem.values()]:
        telling, problems = [key for key in group if key in limits], {problem for _, problem in group}
        hides_ends = not with_ends.issuperset(telling)
        if len({algorithm for algorithm, _ in telling}) < 2 or (hides_ends and len(group) < len(cases)):
            continue
        ratios = [limits[key][0] / limits[key][1] for key in telling]
        step, longest = _CLEARLY_SHORTER if hides_ends else OVERRUN, max(limits[key][0] for key in telling)
        goes_on = any(_limit(each, settings) > longest * step for each in added if each.problem.name in problems)
        if max(ratios) * step < 1 and not goes_on:
            for key in group:
                budgets[key] = max(ratios) * limits[key][1] if key in limits else min(longest, before[key])
        elif min(ratios) > step:
            budgets |= {key: min(ratios) * limits[key][1] for key in telling}
    return budgets


def _common_timeout(
    cases: Mapping[Key, Case], added: list[Traces], before: Mapping[Key, float], settings: Settings
) -> dict[Key, float]:
    """A time limit that stops several algorithms and that no run passes, for the cases whose baseline went on longer.

    This needs no unsolved run in the baseline to compare with.
    """
    if next(iter(cases.values())).now.design.has_values:
        return {}
    longest = max(float(np.fmax.reduce(each.effort, initial=0)) for each in (*added, *(c.now for c in cases.values())))
    stopped = {name for (name, _), case in cases.items() if _limit(case.now, settings) * OVERRUN >= longest}
    return {key: longest for key in cases if before[key] > longest * OVERRUN} if len(stopped) > 1 and longest else {}


def _shows_ends(traces: Traces) -> bool:
    return not traces.design.has_traces or bool(shows_ends(traces)[0])


def with_common_cutoff(now: Records, before: Records) -> tuple[Records, tuple[BudgetChange, ...]]:
    """Where values are times and several algorithms time out sooner than before, the baseline's runs do so too."""
    timed_out = now.runs[now.runs["cause"] == Cause.TIMEOUT]
    cutoff = max((problem.budget or 0 for problem in now.problems), default=0)
    if now.design.has_effort_axis or timed_out["algorithm"].nunique() < 2 or not cutoff:
        return before, ()
    earlier = max(float(np.fmax.reduce(before.value, initial=0)), *(problem.budget or 0 for problem in before.problems))
    if earlier <= cutoff * OVERRUN:
        return before, ()
    too_slow = before.value > cutoff
    runs = before.runs.assign(
        status=before.runs["status"].mask(too_slow, Status.FAILED.value),
        cause=before.runs["cause"].mask(too_slow, Cause.TIMEOUT.value),
    )
    change = BudgetChange(now=cutoff, before=earlier, problems=tuple(problem.name for problem in now.problems))
    return replace(before, runs=runs, value=np.where(too_slow, np.nan, before.value)), (change,)
