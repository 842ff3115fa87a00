"""The gate's second test: each algorithm against its baseline, on average over its problems."""

from collections.abc import Iterator, Sequence

import numpy as np

from reportgen.analysis.across_problems.suite import contest_p
from reportgen.analysis.across_problems.suite_merits import problem_strata, windows_of
from reportgen.analysis.baseline.cases import SIDES
from reportgen.analysis.baseline.percent import Amounts, amounts_at, is_within_margin, percent_change, typical_values
from reportgen.model.changes import BEFORE, NOW, Change, ChangeKind, GateTest
from reportgen.model.overall import Window
from reportgen.model.samples import ComparedProblem
from reportgen.model.verdicts import Scope
from reportgen.settings import Settings
from reportgen.stats.relabelling.stratified import merits_of, strata_of, stratified_lead
from reportgen.stats.relabelling.stratified_p import stratified_p

_CONTESTS = {ChangeKind.WORSE: (SIDES[BEFORE], SIDES[NOW]), ChangeKind.BETTER: (SIDES[NOW], SIDES[BEFORE])}


def suite_changes(
    algorithm: str, results: Sequence[ComparedProblem], level: float, settings: Settings
) -> Iterator[Change]:
    """At most one change each way, at a one-sided `level`. One at the end is told before one along the axis."""
    if len(results) < 2:
        return
    problems = [result.samples for result in results]
    windows, by_problem = windows_of(problems), [problem_strata(samples, settings) for samples in problems]
    for change, contest in _CONTESTS.items():
        strata = [own[contest] for own in by_problem if contest in own and own[contest].merits.size]
        if len(strata) < 2:
            continue
        two_sided, chances = contest_p(contest, strata, len(windows), settings)
        for place in np.flatnonzero(two_sided / 2 <= level)[:1].tolist():
            at_end = windows[place] is not Window.AXIS
            amounts = _final_amounts(results) if at_end else list(map(_mean_amounts, results))
            percent, (now, before) = percent_change(amounts, settings), typical_values(amounts)
            within_margin = (
                is_within_margin(settings.margin, percent, amounts, settings.alpha) if settings.margin else None
            )
            yield Change(
                test=GateTest.SUITE,
                change=change,
                algorithm=algorithm,
                measure="value" if problems[0].design.has_values else "time",
                p_grid=float(two_sided[place] / 2),
                prob_now_better=float(chances[place] if change is ChangeKind.BETTER else round(1 - chances[place], 9)),
                before=before,
                now=now,
                runs_before=sum(int(samples.counts[BEFORE]) for samples in problems),
                runs_now=sum(int(samples.counts[NOW]) for samples in problems),
                within_margin=within_margin,
                scope=(Scope.EACH if at_end else Scope.AVERAGE).value,
                percent=percent,
                fails_gate=change is ChangeKind.WORSE and not within_margin,
                at_end=at_end,
            )


def _final_amounts(results: Sequence[ComparedProblem]) -> list[Amounts]:
    return [amounts_at(result.samples, int(result.comparisons.last_common_point[0])) for result in results]


def _mean_amounts(result: ComparedProblem) -> Amounts:
    """Each run's mean over the efforts at which both weeks are observed."""
    samples, last = result.samples, amounts_at(result.samples, -1)
    if not samples.design.has_values:
        return last
    points = np.flatnonzero(samples.measures["value"].can_lose.all(axis=0)).tolist() or [-1]
    with np.errstate(invalid="ignore", over="ignore"):
        means = samples.values[:, points].mean(axis=1)
    return Amounts(values=(means[samples.rows(NOW)], means[samples.rows(BEFORE)]), ids=last.ids, sign=last.sign)


def typical_change(results: Sequence[ComparedProblem], settings: Settings) -> Change:
    """One algorithm's change at the end, over its problems, whether or not it is shown."""
    amounts = _final_amounts(results)
    now, before = typical_values(amounts)
    percent = percent_change(amounts, settings)
    change = ChangeKind.WORSE if percent.estimate * amounts[0].sign > 0 else ChangeKind.BETTER
    return Change(test=GateTest.SUITE, change=change, algorithm="", before=before, now=now, percent=percent)


def can_show_suite_regression(results: Sequence[ComparedProblem], level: float, settings: Settings) -> bool:
    """Whether the test would fail if every new run were worse than every old one."""
    if len(results) < 2:
        return False
    amounts = _final_amounts(results)
    strata = strata_of(
        [each.ids[BEFORE] for each in amounts],
        [each.ids[NOW] for each in amounts],
        independent=settings.independent,
        paired=settings.paired,
    )
    scores = np.concatenate([np.repeat([0.0, 1.0], runs) for runs in strata.runs])
    merits = merits_of(scores[None], strata)
    return bool(
        stratified_p(merits.among_all, strata, stratified_lead(merits, strata).z, settings.seed)[0] / 2 <= level
    )
