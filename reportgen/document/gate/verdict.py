"""The gate's verdict in one line."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from reportgen.document.context import Context
from reportgen.model.changes import Change, ChangeKind, Changes, GateTest
from reportgen.text.lists import count_of, prose_list, word_for
from reportgen.text.numbers import number

_MOST_REASONS = 4


def gated_metrics(context: Context) -> list[tuple[Context, Changes]]:
    return [(each, each.analysis.changes) for each in context.metrics if each.analysis.changes]


def in_metric(metric: Context, context: Context) -> str:
    """ " in seconds", or nothing in a report of one metric."""
    return f" in {metric.label}" if len(context.metrics) > 1 else ""


def verdict(context: Context) -> tuple[str, str] | None:
    """PASS or FAIL, and the reason as the rest of a sentence; or None without a baseline."""
    if not (gate := context.analysis.gate):
        return None
    if gate.status == 1:
        reasons = list(_reasons(context))
        if len(reasons) > _MOST_REASONS:
            reasons[_MOST_REASONS - 1 :] = [f"and {len(reasons) - _MOST_REASONS + 1:,} more"]
        return "FAIL", f"{'; '.join(reasons)}."
    if gate.status == 3 and not gate.compared:
        return "FAIL", "there is nothing to compare. Check --baseline, and the names in both reports."
    if gate.status == 3:
        return "FAIL", f"the runs are too few for any test to ever fail. It needs {gate.needed} runs on each side."
    metrics = [changes for _, changes in gated_metrics(context)]
    is_trivial = any(each.change is ChangeKind.WORSE for changes in metrics for each in changes.headlines)
    text = f"no regression{' beyond the margin' if is_trivial else ''} is shown since the baseline ({gate.baseline})"
    if not any(changes.can_show_loss for changes in metrics):
        text += ", but the runs are so few that only failed runs could show one"
    elif lost := sum(case.lost[0] for case in metrics[0].lost):
        text += f", though {count_of(lost, 'run')} {word_for(lost, 'was', 'were')} lost"
    return "PASS", f"{text}."


def _reasons(context: Context) -> Iterator[str]:
    metrics = gated_metrics(context)
    shifted = [
        each for each, changes in metrics if changes.common_shift and changes.common_shift.change is ChangeKind.WORSE
    ]
    for each, changes in metrics:
        if each in shifted and (shift := changes.common_shift):
            yield (
                f"all algorithms got worse{in_metric(each, context)} together, by about "
                f"{number(abs(shift.percent), 2)}%, so the machine is a likely cause"
            )
            yield from (f"beyond that, {text}" for text in _losses(shift.beyond, in_metric(each, context)))
    main = metrics[0][1]
    if gone := [each.name for each in main.gone if not each.is_retired]:
        yield f"{prose_list(gone, 4)} {word_for(len(gone), 'is', 'are')} gone"
    for change in main.headlines:
        if change.test is GateTest.FAILED_RUNS and change.runs_now:
            where = f" on {change.problem}" if change.problem else ""
            yield f"{change.algorithm} lost {change.now * change.runs_now:,.0f} of {change.runs_now:,} runs{where}"
    for each, changes in metrics:
        told = [row for row in changes.headlines if each not in shifted or row.test is GateTest.DRIFT]
        yield from _losses(told, in_metric(each, context))


def _losses(changes: Sequence[Change], metric: str) -> Iterator[str]:
    """A clause for each algorithm whose values fail the gate."""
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
            yield f"{name} has drifted for the worse{metric} over the last {drift.spans} reports"
