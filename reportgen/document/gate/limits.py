"""What the gate could not compare, or not in full."""

from collections import defaultdict
from collections.abc import Iterator

from reportgen.document.context import Context
from reportgen.document.gate.verdict import gated_metrics, in_metric, new_stops
from reportgen.document.parts import Sentence
from reportgen.model.changes import BEFORE, NOW, Changes
from reportgen.model.records import Status
from reportgen.text import numbers
from reportgen.text.lists import count_of, prose_list

_MOST_NAMES = 4


def limits_of_comparison(context: Context) -> Iterator[Sentence]:
    metrics = gated_metrics(context)
    main = metrics[0][1]
    yield from _stops(main, context)
    for metric, changes in metrics:
        if changes.control:
            yield from _gaps_in_control(changes, metric, context)
        if changes is not main and not changes.is_withheld:
            yield from _without_values(changes, main, metric)


def _stops(changes: Changes, context: Context) -> Iterator[Sentence]:
    words = context.words
    for name, problems in new_stops(changes).items():
        cases = [changes.cases[name, problem].samples for problem in problems]
        now, before = (
            numbers.effort(max(each.ends[each.rows(week)].max() for each in cases)) for week in (NOW, BEFORE)
        )
        yield Sentence(
            f"{name} now stops{words.on(prose_list(problems, _MOST_NAMES))} as if at a target, within "
            f"{words.with_unit(now)} against {before} in the baseline, and does not lose by that.",
            hint=f"To hold {name} to the target that you mean, name that with --target.",
        )


def _gaps_in_control(changes: Changes, metric: Context, context: Context) -> Iterator[Sentence]:
    runs, control = metric.analysis.records.runs, context.settings.control
    counts = runs[runs["status"] == Status.OK].groupby(["algorithm", "problem"]).size().to_dict()
    problems = dict.fromkeys(problem for _, problem in changes.cases)
    if absent := [problem for problem in problems if (control, problem) not in counts]:
        yield Sentence(
            f"The control has no result{in_metric(metric, context)}{metric.words.on(prose_list(absent, _MOST_NAMES))}, "
            "so the changes there include the machine's."
        )
    left_over = sum(max(counts.get(key, 0) - counts.get((control, key[1]), float("inf")), 0) for key in changes.cases)
    if left_over:
        yield Sentence(
            f"The control has too few runs, which leaves {count_of(int(left_over), 'run')} of the others out of the "
            f"comparison{in_metric(metric, context)}.",
            hint="Give the control as many runs as any other algorithm, in both weeks.",
        )


def _without_values(changes: Changes, main: Changes, metric: Context) -> Iterator[Sentence]:
    not_gated = {metric.settings.control, *(gone.successor for gone in main.gone)}
    problems = defaultdict(list)
    for name, problem in main.cases:
        if (name, problem) not in changes.cases and name not in not_gated:
            problems[name].append(problem)
    for name, own in problems.items():
        where = metric.words.on(prose_list(own, _MOST_NAMES))
        yield Sentence(f"{name} has no {metric.label}{where} in one of the two reports, so that is not compared.")
