"""The comparison with a baseline: four one-sided tests that share one level, and what came and went."""

import math
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from reportgen.analysis.baseline import each_problem, history, over_problems
from reportgen.analysis.baseline.budgets import with_budgets, with_common_cutoff
from reportgen.analysis.baseline.cases import Case, Key, by_algorithm, side_by_side, with_level_as_ceiling, with_stops
from reportgen.analysis.baseline.control import can_be_scaled, net_of_control, scaled
from reportgen.analysis.baseline.failed_runs import failed_runs, fates_of, mark_early_ends, mark_unmeasured
from reportgen.analysis.baseline.names import added_and_removed, gone_names, new_names
from reportgen.analysis.baseline.other_costs import cost_changes
from reportgen.analysis.metrics.costs import costs_table
from reportgen.analysis.per_problem.problem import compare_problem
from reportgen.analysis.runs import runs_table
from reportgen.model.changes import BudgetChange, Change, ChangeKind, Changes, CommonShift, GateTest, Gone
from reportgen.model.records import Baseline, Records
from reportgen.model.samples import ComparedProblem
from reportgen.model.traces import Traces
from reportgen.settings import Settings
from reportgen.tasks import Tasks

# The shares of alpha. The test of each problem is two-sided, and so spends half of what it is given on regressions.
_EACH_PROBLEM, _SUITE, _DRIFT, _FAILED_RUNS = 1.0, 0.2, 0.2, 0.1


@dataclass(frozen=True, kw_only=True)
class _Weeks:
    """One metric's runs now and before. `cases` are those that both have, with their budgets."""

    records: Records
    baseline: Baseline
    runs_now: Mapping[Key, Traces]
    runs_before: Mapping[Key, Traces]
    cases: Mapping[Key, Case]
    budgets: tuple[BudgetChange, ...]
    is_cost: bool


@dataclass(frozen=True, kw_only=True)
class _Tests:
    """The tests of values, for a metric that has `alpha` to spend on this many cases and algorithms."""

    settings: Settings
    tasks: Tasks
    alpha: float
    cases: int
    algorithms: int

    @property
    def case_level(self) -> float:
        return self.alpha * _EACH_PROBLEM / max(self.cases, 1)

    def algorithm_level(self, share: float) -> float:
        return self.alpha * share / max(self.algorithms, 1)

    def compare(self, cases: Mapping[Key, Case]) -> dict[Key, ComparedProblem]:
        """The cases in which both weeks have a result."""
        joined = {
            key: both
            for key, case in cases.items()
            if (both := side_by_side(with_level_as_ceiling(case, self.settings), self.settings))
        }
        compare = partial(compare_problem, settings=replace(self.settings, margin=None))
        results = self.tasks.map(compare, list(joined.values()), "Baseline", len(joined) * 0.004)
        return {key: with_stops(each, cases[key], self.settings) for key, each in zip(joined, results, strict=True)}

    def changes(self, results: Mapping[Key, ComparedProblem]) -> list[Change]:
        rows = each_problem.changed_spans(results, self.case_level, self.settings)
        for algorithm, own in _by_algorithm(results).items():
            rows += over_problems.suite_changes(algorithm, own, self.algorithm_level(_SUITE), self.settings)
        return rows


def changes_since_baseline(
    metrics: Sequence[Records], names_cost: Callable[[str], bool], tasks: Tasks
) -> list[Changes | None]:
    """For each metric, its changes; or None if it has no baseline."""
    weeks = [_weeks_of(each, names_cost(each.metric.name) and each is not metrics[0]) for each in metrics]
    gated = [each for each in weeks if each]
    if not gated:
        return [None] * len(metrics)
    alpha = metrics[0].settings.alpha / len(gated)
    changes = [_changes_in_values(each, gated[0].budgets, alpha, tasks) if each else None for each in weeks]
    if changes[0]:
        changes[0] = _with_runs_and_names(changes[0], gated, names_cost, alpha, tasks)
    has_regressed, can_fail = (
        any(each and each.regressions for each in changes),
        any(each and each.can_fail for each in changes),
    )
    status = 1 if has_regressed else 0 if can_fail else 3
    return [each and replace(each, status=status) for each in changes]


def _weeks_of(records: Records, is_cost: bool) -> _Weeks | None:
    if not records.baseline:
        return None
    before, cutoffs = with_common_cutoff(records, records.baseline.records)
    now, earlier = by_algorithm(records, {}), by_algorithm(before, new_names(records))
    cases = {key: Case(now=traces, before=earlier[key]) for key, traces in now.items() if key in earlier}
    added = [traces for key, traces in now.items() if key not in earlier]
    cases, budgets = with_budgets(cases, added, records.baseline.budget, records.settings)
    return _Weeks(
        records=records,
        baseline=replace(records.baseline, records=before),
        runs_now=now,
        runs_before=earlier,
        cases=cases,
        budgets=budgets + cutoffs,
        is_cost=is_cost and not records.design.has_effort_axis,
    )


def _by_algorithm(results: Mapping[Key, ComparedProblem]) -> dict[str, list[ComparedProblem]]:
    by_name = defaultdict(list)
    for (algorithm, _), result in results.items():
        by_name[algorithm].append(result)
    return by_name


def _tests_for(cases: Mapping[Key, Case], records: Records, alpha: float, tasks: Tasks) -> _Tests:
    settings = replace(records.settings, focus=None, budget=None, deterministic=())
    algorithms = len({algorithm for algorithm, _ in cases})
    return _Tests(settings=settings, tasks=tasks, alpha=alpha, cases=len(cases), algorithms=algorithms)


def _changes_in_values(weeks: _Weeks, main_budgets: Sequence[BudgetChange], alpha: float, tasks: Tasks) -> Changes:
    records, cases, name = weeks.records, weeks.cases, weeks.baseline.name
    # A whole run costs less under a shorter budget, which is no improvement, and more under a longer one.
    follows_budget = weeks.is_cost and bool(main_budgets)
    if follows_budget and any(each.now > each.before for each in main_budgets):
        return Changes(baseline=name, is_withheld=True)
    control = records.settings.control if can_be_scaled(records) else None
    of_control = {key: case for key, case in cases.items() if key[0] == control}
    if control and of_control:
        cases = net_of_control(cases, control)
    tests = _tests_for(cases, records, alpha, tasks)
    results, measured = tests.compare(cases), tests.compare(of_control)
    rows = [row for row in tests.changes(results) if row.change is ChangeKind.WORSE or not follows_budget]
    drifts, reports = _drifts(records, tests.algorithm_level(_DRIFT))
    blind = sum(not each_problem.can_show_regression(each, tests.case_level) for each in results.values())
    can_show_loss = (
        blind < len(results)
        or reports > 0
        or any(
            over_problems.can_show_suite_regression(own, tests.algorithm_level(_SUITE), tests.settings)
            for own in _by_algorithm(results).values()
        )
    )
    return Changes(
        baseline=name,
        rows=(*rows, *drifts),
        headlines=_headlines([*rows, *drifts]),
        compared=len(cases),
        blind=blind,
        needed=each_problem.runs_to_show_regression(list(results.values()), tests.case_level, tests.settings)
        if blind
        else 0,
        level=tests.case_level,
        can_show_loss=can_show_loss,
        can_fail=can_show_loss,
        drift_reports=reports,
        cases=results,
        control=over_problems.typical_change(list(measured.values()), tests.settings).percent if measured else None,
        common_shift=None if of_control else _common_shift(weeks, results, rows, tests),
        budgets=weeks.budgets,
    )


def _drifts(records: Records, level: float) -> tuple[list[Change], int]:
    """The drifts that are shown, and over how many reports any was looked for."""
    if records.history is None:
        return [], 0
    scores = history.scores_over_reports(records, records.history)
    first = history.first_report_of_drift(scores)
    tested = list(history.drifts(records, scores, first, level))
    return [each for each in tested if each], int(scores["place"].max()) + 1 - first if tested else 0


def _headlines(rows: Sequence[Change]) -> tuple[Change, ...]:
    """One for each case and way, and one for each other finding: regressions first, and the largest first."""
    on_problems = each_problem.one_for_each_case([row for row in rows if row.test is GateTest.PROBLEM])
    others = [row for row in rows if row.test not in (GateTest.PROBLEM, GateTest.NAMES)]
    return tuple(sorted([*others, *on_problems], key=lambda each: each.gravity, reverse=True))


def _common_shift(
    weeks: _Weeks, results: Mapping[Key, ComparedProblem], rows: Sequence[Change], tests: _Tests
) -> CommonShift | None:
    """Whether every algorithm is shown to have moved the same way, on the whole; and what is left without that."""
    by_name = _by_algorithm(results)
    whole = [row for row in rows if row.test is GateTest.SUITE or len(by_name[row.algorithm]) == 1]
    ways = [way for way in ChangeKind if {row.algorithm for row in whole if row.change is way} == by_name.keys()]
    if len(by_name) < 2 or len(ways) != 1 or not can_be_scaled(weeks.records):
        return None
    sizes = [over_problems.typical_change(own, tests.settings).percent.estimate for own in by_name.values()]
    if not all(-100 < size < math.inf for size in sizes):
        return None
    percent = sorted(sizes, key=abs)[(len(sizes) - 1) // 2]
    without = {key: replace(case, now=scaled(case.now, 1 / (1 + percent / 100))) for key, case in weeks.cases.items()}
    return CommonShift(change=ways[0], percent=percent, beyond=_headlines(tests.changes(tests.compare(without))))


def _with_runs_and_names(
    changes: Changes, metrics: Sequence[_Weeks], names_cost: Callable[[str], bool], alpha: float, tasks: Tasks
) -> Changes:
    """The main metric's changes, with what is about whole runs and so about no single metric."""
    main, settings = metrics[0], metrics[0].records.settings
    names, results = new_names(main.records), [each for each in metrics if not each.is_cost]
    budgets = {each.name: settings.budget_on(each.dimension) or np.inf for each in main.records.problems}
    budgets |= {problem: each.now for each in main.budgets if each.now < each.before for problem in each.problems}
    now, before = (
        fates_of([each.records for each in results], {}, budgets),
        fates_of([each.baseline.records for each in results], names, budgets),
    )
    mark_early_ends(now, before, main.cases, settings)
    for cost in (each for each in metrics if each.is_cost):
        mark_unmeasured(now, {key: case.now for key, case in cost.cases.items()})
        mark_unmeasured(before, {key: case.before for key, case in cost.cases.items()})
    failures = failed_runs(now, before, settings.alpha * _FAILED_RUNS, settings)
    succeeded = [_with_successor(each, main, changes, alpha, tasks) for each in gone_names(now, before, settings)]
    gone, cases = [each for each, _ in succeeded], {key: case for _, own in succeeded for key, case in own.items()}
    rows = (*changes.rows, *failures.changes, *added_and_removed(now, before, gone))
    effort_is_cost = names_cost(main.records.design.effort_name)
    costs = [
        costs_table(each, runs_table(each, settings), effort_is_cost)
        for each in (main.records, main.baseline.records)
        if main.records.costs or effort_is_cost
    ]
    return replace(
        changes,
        rows=rows,
        headlines=_headlines(rows),
        can_fail=changes.can_fail or (failures.can_fail and changes.compared > 0),
        cases={**changes.cases, **cases},
        lost=tuple(failures.lost),
        gone=tuple(gone),
        run_counts=tuple(failures.run_counts),
        costs=tuple(cost_changes(costs[0], costs[1], names, main.budgets)) if costs else (),
    )


def _with_successor(
    gone: Gone, weeks: _Weeks, changes: Changes, alpha: float, tasks: Tasks
) -> tuple[Gone, dict[Key, ComparedProblem]]:
    """What the gate would say of an algorithm's likely successor, so that a new name hides no loss."""
    if not (gone.is_algorithm and gone.successor):
        return gone, {}
    cases = {
        (gone.successor, problem): Case(now=weeks.runs_now[gone.successor, problem], before=traces)
        for (algorithm, problem), traces in weeks.runs_before.items()
        if algorithm == gone.name and (gone.successor, problem) in weeks.runs_now
    }
    records = weeks.records
    every, _ = with_budgets({**weeks.cases, **cases}, (), weeks.baseline.budget, records.settings)
    if changes.control is not None and records.settings.control:
        every = net_of_control(every, records.settings.control)
    tests = _tests_for(every, records, alpha, tasks)
    results = tests.compare({key: every[key] for key in cases})
    return replace(gone, changes=_headlines(tests.changes(results))), results
