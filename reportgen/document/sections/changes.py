"""What changed since the baseline, and the trend over earlier reports."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from reportgen.document.context import Context
from reportgen.document.parts import (
    Cell,
    Figure,
    Part,
    Section,
    Sentence,
    Table,
    effort_cell,
    number_cell,
    p_value_cell,
    percent_cell,
    range_cell,
)
from reportgen.figures.panel import FULL_WIDTH, Rule
from reportgen.figures.plots.axes import share_axis, value_axis
from reportgen.figures.plots.series import series
from reportgen.figures.style import REFERENCE
from reportgen.model.changes import Changes, Trend
from reportgen.model.verdicts import Scope
from reportgen.text.lists import count_of, prose_list
from reportgen.text.numbers import digits_for, number, percent
from reportgen.text.sentences import capitalise, paragraph

_MOST_SENTENCES = 3
_MOST_PHRASES = 3
_MOST_ROWS = 14
_SHARES = {"success": "its success rate", "feasible": "its share of feasible runs"}


def _cases(table: pd.DataFrame, change: str) -> pd.DataFrame:
    """One row for each algorithm and problem: its clearest span, stretched over all its spans. Largest first.

    A change on average over a window is told only where there is none at single efforts, and is never stretched.
    """
    spans = table[table["change"] == change]
    spans = spans.assign(within_margin=spans["within_margin"].fillna(False), at_each=spans["scope"] == Scope.EACH)
    by_case = spans.groupby(["algorithm", "problem"])
    is_told = spans["at_each"] | ~by_case["at_each"].transform("any")
    spans = spans.assign(within_margin=by_case["within_margin"].transform("all"))[is_told]
    by_case = spans.groupby(["algorithm", "problem"])
    spans = spans.assign(
        effect_size=(spans["prob_now_better"] - 0.5).abs(),
        relative_step=(spans["now"] - spans["before"]).abs() / (spans["now"].abs() + spans["before"].abs()),
        spans=by_case["change"].transform("size"),
        effort_from=by_case["effort_from"].transform("min").where(spans["at_each"], spans["effort_from"]),
        effort_to=by_case["effort_to"].transform("max").where(spans["at_each"], spans["effort_to"]),
    )
    order = ["within_margin", "effect_size", "relative_step"]
    largest_first = spans.sort_values(order, ascending=[True, False, False], kind="stable")
    return largest_first.drop_duplicates(["algorithm", "problem"])


def _before_and_now(measure: str, before: float, now: float) -> tuple[Cell, Cell]:
    if measure != "value":
        return percent_cell(before), percent_cell(now)
    digits = digits_for([before, now])
    return number_cell(before, digits), number_cell(now, digits)


def change_findings(context: Context) -> Iterator[Sentence]:
    changes = context.analysis.changes
    if changes is None:
        return
    worse, better = _cases(changes.table, "worse"), _cases(changes.table, "better")
    yield Sentence(_headline(changes, len(worse), len(better)))
    if changes.blind:
        yield Sentence(_too_few_runs(changes))
    room_for_improvements = max(1, _MOST_SENTENCES - len(worse))
    for cases in worse.head(_MOST_SENTENCES), better.head(room_for_improvements):
        for case in cases.itertuples():
            yield Sentence(_case_text(case, context), anchor=context.anchor(case.problem))
    for change, label in ("added", "Added"), ("removed", "Removed"):
        phrases = _algorithms_on_problems(changes.table[changes.table["change"] == change], context)
        if phrases:
            more = "; and more" if len(phrases) > _MOST_PHRASES else ""
            yield Sentence(f"{label}: {'; '.join(phrases[:_MOST_PHRASES])}{more}.")


def _too_few_runs(changes: Changes) -> str:
    if changes.blind == changes.compared:
        which = "any regression"
    else:
        which = f"a regression in {changes.blind:,} of these comparisons"
    return f"The runs are too few to show {which}: that takes {changes.needed} runs, both now and in the baseline."


def _case_text(case: Any, context: Context) -> str:
    """`case` is a row of `_cases`."""
    words = context.words
    share = 1.0 if case.spans == 1 else 0.5  # Several spans read "at some efforts".
    where = words.on(case.problem) + words.extent(case.scope, case.effort_from, case.effort_to, share)
    what = _SHARES.get(case.measure, f"its median {words.design.metric.label}")
    before, now = _before_and_now(case.measure, case.before, case.now)
    moved = f"stayed at {now}" if before == now else f"went from {before} to {now}"
    chance = ""
    if case.measure == "value":  # Two successes tie, so the chance of winning would say less than the rates do.
        chance = f", and a new run beats an old one {percent(case.prob_now_better)} of the time"
    return paragraph(
        f"{case.algorithm} is {case.change}{where}: {what}{words.at(case.effort)} {moved}{chance}.",
        "This is within the margin." if case.within_margin else "",
    )


def _algorithms_on_problems(rows: pd.DataFrame, context: Context) -> list[str]:
    """Algorithms with the same problems share a phrase."""
    algorithms = defaultdict(list)
    for name, problems in rows.groupby("algorithm", sort=False)["problem"]:
        algorithms[tuple(problems)].append(name)
    return [prose_list(names, 4) + context.words.on(prose_list(problems, 4)) for problems, names in algorithms.items()]


def gate_failure(changes: Changes) -> str:
    if changes.regressions:
        return f"The gate fails: {count_of(changes.regressions, 'regression')} since the baseline."
    if not changes.compared:
        return "The gate has nothing to compare, so it does not pass. Check --baseline, and the names in both reports."
    return f"The gate has too few runs to ever fail, so it does not pass. It needs {changes.needed} runs on each side."


def _headline(changes: Changes, worse: int, better: int) -> str:
    if not changes.compared:
        return f"The baseline ({changes.baseline}) has none of these algorithms on these problems."
    within_margin = worse - changes.regressions
    if changes.regressions:
        counts = [count_of(changes.regressions, "regression")]
    elif within_margin:
        counts = ["no regression beyond the margin"]
    else:
        counts = ["no regression"]
    if within_margin:
        counts.append(f"{count_of(within_margin, 'change')} for the worse within the margin")
    counts.append(count_of(better, "improvement") if better else "no improvement")
    comparisons = count_of(changes.compared, "comparison")
    return f"Since the baseline ({changes.baseline}), the runs show {prose_list(counts)}, in {comparisons}."


def changes_section(context: Context, sentences: list[Sentence]) -> Section | None:
    changes, trend = context.analysis.changes, context.analysis.trend
    if not changes and not trend and context.settings.preset != "weekly":
        return None
    no_baseline = "No baseline was given, so nothing is compared with earlier runs (--baseline DIR names one)."
    part = Part(
        paragraphs=[] if changes else [no_baseline],
        items=sentences,
        plates=[_trend_figure(trend, context)] if trend else [],
        tables=_changes_tables(changes, context) if changes else [],
    )
    return Section("Changes", [part])


def _changes_tables(changes: Changes, context: Context) -> list[Table]:
    """The table of the largest changes, or none if nothing changed."""
    cases = pd.concat([_cases(changes.table, "worse"), _cases(changes.table, "better")])
    if cases.empty:
        return []
    rows = []
    for case in cases.head(_MOST_ROWS).itertuples():
        names = [case.algorithm, case.problem] if len(context.places) > 1 else [case.algorithm]
        span = [range_cell(case.effort_from, case.effort_to, effort_cell)] if context.words.has_axis else []
        before, now = _before_and_now(case.measure, case.before, case.now)
        change = case.change if case.at_each else f"{case.change} on average"
        if case.within_margin:
            change += ", within the margin"
        rows.append((*names, *span, before, now, percent_cell(case.prob_now_better), p_value_cell(case.p_grid), change))
    labels = ["Algorithm", "Problem"] if len(context.places) > 1 else ["Algorithm"]
    effort = [capitalise(context.words.design.effort_name)] if context.words.has_axis else []
    table = Table(
        "changes",
        title="Changes",
        caption=_changes_caption(changes, len(cases), context),
        columns=[*labels, *effort, "Before", "Now", "New run wins", "p", "Change"],
        rows=rows,
        labels=len(labels),
        remarks=1,
    )
    return [table]


def _changes_caption(changes: Changes, cases: int, context: Context) -> str:
    shares = "shares of the runs" if context.has_constraints else "success rates"
    if context.words.has_axis:
        amounts = f"Medians or {shares} where the change is clearest. Each p is the largest in its span."
    else:
        amounts = f"Medians or {shares}."
    return paragraph(
        amounts,
        f"“Worse” needs an adjusted p of at most {number(changes.level, 2)}.",
        f"These are {_MOST_ROWS} of {cases:,}; changes.csv has all." if cases > _MOST_ROWS else "",
    )


def _trend_figure(trend: Trend, context: Context) -> Figure:
    metric, style = context.words.design.metric, context.style
    if trend.medians:
        y = value_axis(trend.values, f"median {metric.label}")
        caption = f"Each report's median final {metric.name}. {context.directions}."
    else:
        y = share_axis("runs beaten")
        caption = (
            "The share of its own runs, from all these reports, that an algorithm's run beats, averaged over problems. "
            "A flat line at 50% is no change, and a rising line an improvement; it does not compare algorithms."
        )
    algorithms = style.in_order(context.analysis.records.algorithms)
    lines = {style.key(name): np.asarray(trend.values[place]) for place, name in algorithms}
    panel = series("Trend over reports", trend.reports, "", y, lines, FULL_WIDTH)
    no_change = () if trend.medians else (Rule("y", 0.5, REFERENCE),)
    panel = replace(panel, marks=(*no_change, *panel.marks), legend=True)
    return Figure("trend", title="Trend", caption=caption, panel=panel)
