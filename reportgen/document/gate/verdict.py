"""The gate's verdict in one line."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from reportgen.document.context import Context
from reportgen.model.changes import BEFORE, NOW, Change, ChangeKind, Changes, GateTest
from reportgen.model.verdicts import Scope
from reportgen.text.lists import count_of, prose_list, word_for
from reportgen.text.numbers import number

_MOST_REASONS = 4


def gated_metrics(context: Context) -> list[tuple[Context, Changes]]:
    return [(each, each.analysis.changes) for each in context.metrics if each.analysis.changes]


def in_metric(metric: Context, context: Context) -> str:
    """ " in seconds", or nothing in a report of one metric."""
    return f" in {metric.label}" if len(context.metrics) > 1 else ""


def measured_as(metric: Context) -> str:
    """What a change in percent is of."""
    design = metric.words.design
    return metric.label if design.has_values else f"{design.effort_name} to solve"


def report_of_step(change: Change, metric: Context) -> str | None:
    """The report at which a loss over the history came, if that was a single step and no drift."""
    trend = metric.analysis.trend
    is_step = change.test is GateTest.DRIFT and change.scope == Scope.EACH
    return trend.reports[1 - change.spans] if trend and is_step else None


def new_stops(changes: Changes) -> dict[str, list[str]]:
    """For each algorithm, the problems on which only this week's runs stop at a target that nobody named."""
    problems = defaultdict(list)
    for (algorithm, problem), result in changes.cases.items():
        if result.samples.stops_at_target[NOW] and not result.samples.stops_at_target[BEFORE]:
            problems[algorithm].append(problem)
    return problems


def verdict(context: Context) -> tuple[str, str] | None:
    """PASS or FAIL, and the reason as the rest of a sentence; or None without a baseline."""
    if not (gate := context.analysis.gate):
        return None
    if gate.status == 1:
        return "FAIL", f"{_first_few(list(_reasons(context)))}."
    if gate.status == 3 and not gate.compared:
        return "FAIL", "there is nothing to compare."
    if gate.status == 3:
        return "FAIL", f"the runs are too few for any test to ever fail. It needs {gate.needed} runs on each side."
    metrics = [changes for _, changes in gated_metrics(context)]
    is_trivial = any(each.change is ChangeKind.WORSE for changes in metrics for each in changes.headlines)
    text = f"no regression{' beyond the margin' if is_trivial else ''} is shown since the baseline ({gate.baseline})"
    if not any(changes.can_show_loss for changes in metrics):
        text += ", but the runs are so few that only failed runs could show one"
    elif caveats := list(_caveats(context)):
        text += f", though {_first_few(caveats)}"
    return "PASS", f"{text}."


def _first_few(clauses: Sequence[str]) -> str:
    if len(clauses) > _MOST_REASONS:
        clauses = [*clauses[: _MOST_REASONS - 1], f"and {len(clauses) - _MOST_REASONS + 1:,} more"]
    return "; ".join(clauses)


def _caveats(context: Context) -> Iterator[str]:
    """What passes the gate, and yet must not go unseen."""
    metrics = gated_metrics(context)
    if lost := sum(case.lost[NOW] for case in metrics[0][1].lost):
        yield f"{count_of(lost, 'run')} {word_for(lost, 'was', 'were')} lost"
    for each, changes in metrics:
        if shift := changes.common_shift:
            yield from (f"against the rest, {text}" for text in _losses(shift.beyond, each, context))
    if names := list(new_stops(metrics[0][1])):
        yield f"{prose_list(names, 4)} now {word_for(len(names), 'stops', 'stop')} early, as if at a target"


def _fails_together(changes: Changes) -> bool:
    """Whether all algorithms got worse together, and the margin lets none of them pass."""
    failing = {each.algorithm for each in changes.headlines if each.fails_gate}
    failing |= {gone.successor for gone in changes.gone}  # These are not gated.
    shift = changes.common_shift
    return bool(shift and shift.change is ChangeKind.WORSE and failing >= {name for name, _ in changes.cases})


def _reasons(context: Context) -> Iterator[str]:
    metrics = gated_metrics(context)
    for each, changes in metrics:
        if _fails_together(changes) and (shift := changes.common_shift):
            yield (
                f"all algorithms got worse{in_metric(each, context)} together, by about "
                f"{number(abs(shift.percent), 2)}%, so the machine is a likely cause"
            )
            yield from (f"beyond that, {text}" for text in _losses(shift.beyond, each, context))
    main = metrics[0][1]
    if gone := [each.name for each in main.gone if not each.is_retired]:
        yield f"{prose_list(gone, 4)} {word_for(len(gone), 'is', 'are')} gone"
    for change in main.headlines:
        if change.test is GateTest.FAILED_RUNS and change.runs_now:
            where = f" on {change.problem}" if change.problem else ""
            yield f"{change.algorithm} lost {change.now * change.runs_now:,.0f} of {change.runs_now:,} runs{where}"
    for each, changes in metrics:
        is_told = _fails_together(changes)
        yield from _losses(
            [row for row in changes.headlines if not is_told or row.test is GateTest.DRIFT], each, context
        )


def _losses(changes: Sequence[Change], of_metric: Context, context: Context) -> Iterator[str]:
    """A clause for each algorithm whose values fail the gate."""
    metric = in_metric(of_metric, context)
    by_algorithm: dict[str, dict[GateTest, list[Change]]] = defaultdict(lambda: defaultdict(list))
    for change in changes:
        if change.fails_gate and change.test is not GateTest.FAILED_RUNS:
            by_algorithm[change.algorithm][change.test].append(change)
    for name, own in by_algorithm.items():
        problems = [change.problem for change in own[GateTest.PROBLEM]]
        if len(problems) > 2:
            yield f"{name} is worse{metric} on {len(problems):,} problems"
        elif problems:
            yield f"{name} is worse{metric}" + (f" on {prose_list(problems)}" if any(problems) else "")
        elif own[GateTest.SUITE]:
            yield f"{name} is worse{metric} on average over its problems"
        for drift in own[GateTest.DRIFT]:
            if (report := report_of_step(drift, of_metric)) is not None:
                yield f"{name} has been worse{metric} since a step at {report}"
            else:
                yield f"{name} has drifted for the worse{metric} over the last {drift.spans} reports"
