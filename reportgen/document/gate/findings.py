"""The changes since the baseline in sentences."""

import math
import shlex
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from reportgen.document.context import Context
from reportgen.document.gate.limits import limits_of_comparison
from reportgen.document.gate.rows import Row, before_and_now, percent_change_cell, quantity
from reportgen.document.gate.verdict import gated_metrics, in_metric, measured_as, report_of_step
from reportgen.document.parts import Sentence, interval_cell
from reportgen.model.changes import BEFORE, NOW, Change, ChangeKind, Changes, Fate, GateTest, Gone, LostInCase
from reportgen.model.verdicts import Scope
from reportgen.text import numbers
from reportgen.text.lists import count_of, prose_list, word_for
from reportgen.text.numbers import number
from reportgen.text.sentences import paragraph

_MOST_CASES = 3
_MOST_PHRASES = 3
_MOST_OF_A_KIND = 8
_SOURCES = {
    GateTest.SUITE: "averages over problems",
    GateTest.FAILED_RUNS: "lost runs",
    GateTest.DRIFT: "the history",
}
# What is said of one lost run, and of several.
_FATES = {
    Fate.FAILED: ("failed", "failed"),
    Fate.DIVERGED: ("diverged", "diverged"),
    Fate.TIMED_OUT: ("timed out", "timed out"),
    Fate.INFEASIBLE: ("was never feasible", "were never feasible"),
    Fate.NO_RESULT: ("has no result", "have no result"),
    Fate.UNFINISHED: ("stopped early, unfinished", "stopped early, unfinished"),
    Fate.GONE: ("is missing", "are missing"),
}


def change_findings(context: Context, rows: Sequence[Row]) -> list[Sentence]:
    """The count of changes, the largest of them, and the circumstances."""
    if not context.analysis.changes:
        return []
    worse = [
        row for row in rows if row.change.change is ChangeKind.WORSE and row.change.test is not GateTest.FAILED_RUNS
    ]
    better = [row for row in rows if row.change.change is ChangeKind.BETTER]
    told = [*worse[:_MOST_CASES], *better[: max(1, _MOST_CASES - len(worse))]]
    return [
        *_common_shifts(context),
        Sentence(_count_of_changes(context), "changes"),
        *(Sentence(_case_text(row), row.anchor) for row in told),
        *_circumstances(context),
    ]


def circumstances(context: Context) -> list[str]:
    """What a maintainer must know beside the table, with the advice that goes with it."""
    return [paragraph(each.text, each.hint) for each in (*_common_shifts(context), *_circumstances(context))]


def _circumstances(context: Context) -> Iterator[Sentence]:
    main = gated_metrics(context)[0][1]
    yield from _nothing_to_compare(context)
    yield from _first_few(map(Sentence, _lost_runs(main.lost)))
    yield from _first_few(_gone(each) for each in main.gone if not each.is_retired)
    yield from _first_few(map(Sentence, _budgets(context)))
    yield from map(Sentence, _run_counts(main, context))
    yield from _costs(main)
    yield from map(Sentence, _metrics(context))
    yield from _first_few(_steps(context))
    yield from _first_few(limits_of_comparison(context))
    yield from map(Sentence, _too_few_runs(context))
    for kind, label in (ChangeKind.ADDED, "Added"), (ChangeKind.REMOVED, "Removed"), (ChangeKind.RETIRED, "Retired"):
        if phrases := _algorithms_on_problems(main, kind, context):
            more = "; and more" if len(phrases) > _MOST_PHRASES else ""
            yield Sentence(f"{label}: {'; '.join(phrases[:_MOST_PHRASES])}{more}.")


def _first_few(every: Iterable[Sentence]) -> list[Sentence]:
    sentences = list(every)
    more = len(sentences) - _MOST_OF_A_KIND
    return [*sentences[:_MOST_OF_A_KIND], *([Sentence(f"The same goes for {more:,} more.")] if more > 0 else [])]


def _nothing_to_compare(context: Context) -> Iterator[Sentence]:
    if (gate := context.analysis.gate) and gate.status == 3 and not gate.compared:
        options = "--baseline, --control" if context.settings.control else "--baseline"
        hint = f"Check {options}, and the names in both reports."
        yield Sentence("No runs could be set against those of the baseline.", hint=hint)


def _run_counts(changes: Changes, context: Context) -> Iterator[str]:
    for counts in changes.run_counts[:_MOST_OF_A_KIND]:
        who = (
            "Each algorithm"
            if len(counts.algorithms) == len(context.algorithms) > 1
            else prose_list(counts.algorithms, 4)
        )
        verb = "have" if 1 < len(counts.algorithms) != len(context.algorithms) else "has"
        yield f"{who} now {verb} {count_of(counts.now, 'run')} on a problem, against {counts.before:,} in the baseline."


def _metrics(context: Context) -> Iterator[str]:
    for metric, changes in gated_metrics(context):
        if changes.control:
            moved = interval_cell(changes.control, percent_change_cell)
            yield (
                f"The control, {context.settings.control}, moved by {moved}{in_metric(metric, context)}, "
                "and the changes are net of that."
            )
        if changes.is_withheld:
            yield f"The longer budget makes {metric.label} incomparable, so it is not gated this time."
    if not_in_baseline := [each.label for each in context.metrics if not each.analysis.changes]:
        yield f"The baseline has no {prose_list(not_in_baseline)}, which is therefore not gated."


def _common_shifts(context: Context) -> Iterator[Sentence]:
    for metric, changes in gated_metrics(context):
        if shift := changes.common_shift:
            names = list(dict.fromkeys(each.algorithm + _where(each, metric) for each in shift.beyond))
            text = paragraph(
                f"Everything moved together: the typical change in {measured_as(metric)} is "
                f"{percent_change_cell(shift.percent)} for all algorithms, so the machine is a likely cause.",
                "A change in code or data that they share would look the same.",
                f"What moved differently from the rest: {prose_list(names, 5)}."
                if names
                else "Nothing moved differently from the rest.",
            )
            yield Sentence(text, hint="An unchanged algorithm, named with --control, would take the machine out.")


def _where(change: Change, metric: Context) -> str:
    return " on average" if change.test is GateTest.SUITE else metric.words.on(change.problem)


def _steps(context: Context) -> Iterator[Sentence]:
    for metric, changes in gated_metrics(context):
        for change in changes.headlines:
            if change.fails_gate and (report := report_of_step(change, metric)) is not None:
                yield Sentence(
                    f"{change.algorithm} got worse{in_metric(metric, context)} in one step, at {report}, and has not "
                    "recovered.",
                    hint=f"To accept the step at {report}, start --history there.",
                )


def _count_of_changes(context: Context) -> str:
    gate, metrics = context.analysis.gate, [changes for _, changes in gated_metrics(context)]
    if gate is None or not (gate.compared or gate.regressions):
        return f"The baseline ({metrics[0].baseline}) has none of these algorithms on these problems."
    headlines = [each for changes in metrics for each in changes.headlines]
    trivial = sum(each.change is ChangeKind.WORSE and not each.fails_gate for each in headlines)
    better = sum(each.change is ChangeKind.BETTER for each in headlines)
    if gate.regressions:
        counts = [count_of(gate.regressions, "regression")]
    else:
        counts = ["no regression beyond the margin" if trivial else "no regression"]
    if trivial:
        counts.append(f"{count_of(trivial, 'change')} for the worse within the margin")
    counts.append(count_of(better, "improvement") if better else "no improvement")
    comparisons = count_of(gate.compared, "comparison")
    opening = f"Since the baseline ({gate.baseline}), the runs show {prose_list(counts)}"
    total, on_problems = gate.regressions + trivial + better, sum(each.test is GateTest.PROBLEM for each in headlines)
    if on_problems == total:
        return f"{opening}, in {comparisons}."
    sources = [source for test, source in _SOURCES.items() if any(each.test is test for each in headlines)]
    if any(not each.is_retired for each in metrics[0].gone):
        sources.append("names that are gone")
    if not on_problems:
        return f"{opening}, from {prose_list(sources)}, and no change in the {comparisons} on single problems."
    return (
        f"{opening}: {on_problems:,} in the {comparisons} on single problems, "
        f"and {total - on_problems:,} from {prose_list(sources)}."
    )


def _case_text(row: Row) -> str:
    change, words = row.change, row.metric.words
    if (report := report_of_step(change, row.metric)) is not None:
        claim = f"{row.algorithm} has been worse since {report}"
    elif change.test is GateTest.DRIFT:
        claim = f"{row.algorithm} has drifted for the worse"
    elif change.test is GateTest.SUITE:
        claim = f"{row.algorithm} is {change.change} on average over its problems"
    else:
        share = 1.0 if change.spans == 1 else 0.5  # Several spans read "at some efforts".
        extent = words.extent(Scope(change.scope or Scope.EACH), change.effort_from, change.effort_to, share)
        claim = f"{row.algorithm} is {change.change}{words.on(change.problem)}{extent}"
    before, now = before_and_now(change)
    facts = []
    if not math.isnan(change.before + change.now):
        facts.append(f"stayed at {now}" if before == now else f"went from {before} to {now}")
    if not math.isnan(change.percent.estimate):
        beyond = " beyond the rest" if row.is_beyond_shift else ""
        facts.append(f"changed by {interval_cell(change.percent, percent_change_cell)}{beyond}")
    figures = f": {quantity(row)} {' and '.join(facts)}" if facts else ""
    return paragraph(f"{claim}{figures}.", "This is within the margin." if change.within_margin else "")


def _lost_runs(lost: Sequence[LostInCase]) -> Iterator[str]:
    """A sentence for each algorithm, most losses first. Problems on which the same runs were lost share a clause."""
    by_algorithm: dict[str, list[LostInCase]] = defaultdict(list)
    for case in lost:
        by_algorithm[case.algorithm].append(case)
    for name, cases in sorted(by_algorithm.items(), key=lambda entry: -sum(case.lost[NOW] for case in entry[1])):
        problems: dict[tuple[Fate, tuple[str, ...]], list[str]] = defaultdict(list)
        for case in cases:
            for fate, ids in case.ids.items():
                problems[fate, ids].append(case.problem)
        clauses = [_lost_clause(fate, ids, own, len(cases)) for (fate, ids), own in problems.items()]
        more = "; and more" if len(clauses) > 2 * _MOST_PHRASES else ""
        now, before = (
            f"{sum(case.lost[week] for case in cases):,} of {sum(case.runs[week] for case in cases):,}"
            for week in (NOW, BEFORE)
        )
        which = "; ".join(clauses[: 2 * _MOST_PHRASES])
        yield f"{name} lost {now} runs, against {before} in the baseline: {which}{more}."


def _lost_clause(fate: Fate, ids: Sequence[str], problems: Sequence[str], all_problems: int) -> str:
    runs = f"{word_for(len(ids), 'run')} {prose_list(ids, 10)}" if all(ids) else count_of(len(ids), "run")
    where = "every problem" if len(problems) == all_problems > 1 else prose_list(problems, 4)
    return f"{runs} {word_for(len(ids), *_FATES[fate])}" + (f" on {where}" if where else "")


def _gone(gone: Gone) -> Sentence:
    opening = f"The {'algorithm' if gone.is_algorithm else 'problem'} {gone.name} is gone"
    retire = f"dropped on purpose, add --retired {shlex.quote(gone.name)}."
    if gone.successor:
        rename = f"--names {shlex.quote(f'{gone.name}={gone.successor}')}"
        hint = f"If {gone.name} was renamed, add {rename}; if it was {retire}"
        return Sentence(f"{opening}, and {gone.successor} is new.", hint=hint)
    return Sentence(f"{opening}.", hint=f"If {gone.name} was {retire}")


def _budgets(context: Context) -> Iterator[str]:
    told = set()
    for metric, changes in gated_metrics(context):
        for budget in changes.budgets:
            words, unit = metric.words, "" if metric.words.has_axis else metric.label
            where = "" if len(budget.problems) == len(metric.places) else words.on(prose_list(budget.problems, 4))
            now, shorter = (
                words.with_unit(numbers.effort(each), unit) for each in (budget.now, min(budget.now, budget.before))
            )
            before = numbers.effort(budget.before)
            text = f"The budget changed{where} from {before} to {now}, so both reports are compared at {shorter}."
            if text not in told:
                told.add(text)
                yield text


def _costs(changes: Changes) -> Iterator[Sentence]:
    largest_first = sorted(changes.costs, key=lambda each: -each.now / each.before)
    clauses = [
        f"{each.cost} of {each.algorithm} went from {number(each.before, 3)} to {number(each.now, 3)} "
        f"({percent_change_cell(100 * (each.now / each.before - 1))})"
        for each in largest_first[:_MOST_OF_A_KIND]
    ]
    if clauses:
        more = "; and more" if len(clauses) < len(largest_first) else ""
        text = f"Some costs that are not gated have changed: {'; '.join(clauses)}{more}."
        yield Sentence(text, hint="To gate a cost, name it with --value.")


def _too_few_runs(context: Context) -> Iterator[str]:
    gate = context.analysis.gate
    if gate is None or not gate.blind:
        return
    if any(changes.can_show_loss for _, changes in gated_metrics(context)):
        which = (
            "on a single problem"
            if gate.blind == gate.compared
            else f"in {gate.blind:,} of the {gate.compared:,} comparisons"
        )
        opening = f"The runs are too few to show a regression {which}"
    else:
        opening = "The runs are too few to show any regression in their values"
    yield f"{opening}: that takes {gate.needed} runs, both now and in the baseline."


def _algorithms_on_problems(changes: Changes, kind: ChangeKind, context: Context) -> list[str]:
    """Algorithms with the same problems share a phrase. What fails the gate has been told already."""
    problems = defaultdict(list)
    for row in changes.rows:
        if row.change is kind and not row.fails_gate:
            problems[row.algorithm].append(row.problem)
    algorithms = defaultdict(list)
    for name, own in problems.items():
        algorithms[tuple(own)].append(name)
    return [
        prose_list(names, 4) + ("" if set(own) >= context.places.keys() else context.words.on(prose_list(own, 4)))
        for own, names in algorithms.items()
    ]
