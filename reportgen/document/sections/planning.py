"""The section on what to run next."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
import pandas as pd

from reportgen.document.context import Context
from reportgen.document.parts import (
    Cell,
    Part,
    Section,
    Table,
    count_cell,
    interval_cell,
    number_cell,
    percent_cell,
)
from reportgen.document.scope import on_successes
from reportgen.model.analysis import Planning
from reportgen.text.lists import count_of, count_out_of, prose_list
from reportgen.text.numbers import MISSING, level, level_in_percent, percent
from reportgen.text.sentences import paragraph

_MOST_ROWS = 40
_difference_cell = partial(number_cell, digits=3)


@dataclass(frozen=True, kw_only=True)
class _RepeatsLayout:
    """How one of `Analysis.tables` is printed with a column for each k. The last three fields name its columns."""

    source: str
    name: str
    title: str
    meaning: str
    labels: dict[str, str]  # with their headings
    better: str
    worse: str


_BEST_OF_K = _RepeatsLayout(
    source="best_of_k",
    name="best-of-k",
    title="Best of k runs",
    meaning="Cells give the chances that the best of k runs of the first is better / worse than that of the second",
    labels={"a": "First", "b": "Second"},
    better="a_better",
    worse="b_better",
)
_RESTARTS = _RepeatsLayout(
    source="restarts",
    name="restarts",
    title="Short runs against one long run",
    meaning="Cells give the chances that the best of k runs, each 1/k as long, is better / worse than one full run",
    labels={"algorithm": "Algorithm"},
    better="short_better",
    worse="long_better",
)


def planning_section(context: Context) -> Section | None:
    parts = [*_undecided_part(context), *_repeats_part(context)]
    return Section("What to run next", parts) if parts else None


def _undecided_part(context: Context) -> Iterator[Part]:
    if not context.pairs:
        return
    planning, rows = context.analysis.planning, context.analysis.tables["planning"]
    end = " at the last common effort" if context.words.has_axis else ""
    state = paragraph(
        _undecided_sentence(planning.undecided, len(context.pairs), end),
        _power_sentence(planning),
        _margin_sentence(context),
    )
    errors = paragraph(
        "If no algorithms differ, the chance of any claim on a single problem (a type I error) is at most "
        f"{level_in_percent(context.settings.alpha)}.",
        "Only more runs make it rare to miss a real difference (a type II error).",
        _looking_again(context),
    )
    tables = [_runs_needed_table(context)]
    if len(rows) and not context.single_runs:
        tables.append(_pairs_table(rows, end, context))
    yield Part(paragraphs=[state, errors], tables=tables)


def _looking_again(context: Context) -> str:
    if not context.analysis.planning.undecided:
        return ""
    alpha = context.settings.alpha
    return (
        "Adding runs until a claim appears makes a type I error more likely. It is safe to fix the number of new runs "
        "in advance and analyse them alone, or to fix the number of looks before the first and divide the level by "
        f"it: two looks at {level(alpha / 2)} each keep {level(alpha)}."
    )


def _undecided_sentence(undecided: int, total: int, end: str) -> str:
    if total == 1:
        return f"The comparison is undecided{end}." if undecided else f"Nothing is left undecided{end}."
    if undecided == 0:
        return f"Of the {total:,} comparisons, none is undecided{end}."
    if undecided == total:
        return f"All {total:,} comparisons are undecided{end}."
    if undecided == 1:
        return f"Of the {total:,} comparisons, one is undecided{end}."
    return f"Of the {total:,} comparisons, {undecided:,} are undecided{end}."


def _power_sentence(planning: Planning) -> str:
    if not planning.undecided:
        return ""
    if planning.typical_detectable is None:
        if planning.undecided == 1:
            return "It has too few runs to find any effect reliably."
        subject = "At least half of these" if planning.detectable_varies else "They"
        return f"{subject} have too few runs to find any effect reliably."
    subject = "Typically, the study" if planning.detectable_varies else "The study"
    return (
        f"{subject} had an 80% chance of finding a lead in which one side wins {percent(planning.typical_detectable)} "
        "of the time, and may well have missed a smaller lead."
    )


def _margin_sentence(context: Context) -> str:
    planning = context.analysis.planning
    if context.margin:
        margin = context.margin.removesuffix(".0")
        if planning.within_margin:
            comparisons = count_of(planning.within_margin, "comparison")
            return f"In {comparisons} the whole interval of the difference lies within the margin of {margin}."
        return f"No interval of a difference lies wholly within the margin of {margin}."
    if planning.undecided:
        return "Undecided does not mean equivalent, and no margin of equivalence was set."
    return ""


def _runs_needed_table(context: Context) -> Table:
    rows = [
        (size, percent_cell(effect), count_cell(runs), count_cell(runs_one_test))
        for size, effect, runs, runs_one_test in context.analysis.tables["runs_needed"].itertuples(index=False)
    ]
    caption = paragraph(
        "With this many runs of each algorithm on a problem, a true effect is found 80% of the time.",
        "The sizes are conventional, since an observed effect is too noisy to plan from.",
        "For successes, these are rates that lie 12, 28 and 42 points apart." if on_successes(context) else "",
        "A lead that lasts over many efforts, and not just at the last, needs fewer runs."
        if context.words.has_axis
        else "",
        "Pairing usually needs fewer." if context.settings.paired else "",
    )
    columns = ["Effect", "A run wins", "In a report like this", "In a single test"]
    return Table("runs-needed", title="Runs needed", caption=caption, columns=columns, rows=rows)


def _pairs_table(rows: pd.DataFrame, end: str, context: Context) -> Table:
    """Those `rows` of planning.csv that have the largest effects, in their own order."""
    effects = (rows["prob_a_better"] - 0.5).abs().sort_values(ascending=False, kind="stable")
    shown = rows.loc[effects.index[:_MOST_ROWS]].sort_index()
    columns: dict[str, Sequence[str]] = {}
    if len(context.places) > 1:
        columns["Problem"] = shown["problem"].tolist()
    columns["First"] = shown["a"].tolist()
    columns["Second"] = shown["b"].tolist()
    labels = len(columns)
    chances = zip(shown["prob_a_better"], shown["prob_low"], shown["prob_high"], strict=True)
    columns["Chance"] = [interval_cell(chance, percent_cell) for chance in chances]
    columns["Detectable"] = ["none" if np.isnan(chance) else percent_cell(chance) for chance in shown["detectable"]]
    if context.margin:
        shifts = zip(shown["shift"], shown["shift_low"], shown["shift_high"], strict=True)
        columns["First − second"] = [interval_cell(shift, _difference_cell) for shift in shifts]
        columns["Within the margin"] = [_yes_or_no(equivalent) for equivalent in shown["equivalent"]]
    caption = (
        f"Chance is how often a run of the first beats a run of the second{end}, as logged, with its "
        f"{context.confidence} interval. Detectable is the smallest such chance that would be found 80% of the time. "
        "A suggestive lead counts as undecided here."
    )
    if len(rows) > _MOST_ROWS:
        caption += f" These are the {_MOST_ROWS} largest effects of {len(rows):,}; planning.csv has all."
    return Table(
        "undecided",
        title="Differences and the margin" if context.margin else f"Comparisons that are undecided{end}",
        caption=caption,
        columns=list(columns),
        rows=list(zip(*columns.values(), strict=True)),
        labels=labels,
        links=[context.anchor(problem) for problem in columns.get("Problem", ())],
        link_column=0,
    )


def _yes_or_no(answer: bool | float) -> str:
    if pd.isna(answer):
        return MISSING
    return "yes" if answer else "no"


def _repeats_part(context: Context) -> Iterator[Part]:
    if layouts := [layout for layout in (_BEST_OF_K, _RESTARTS) if len(context.analysis.tables[layout.source])]:
        text = paragraph(
            *(_best_of_k_sentences(context) if _BEST_OF_K in layouts else ()),
            _restart_sentence(context) if _RESTARTS in layouts else "",
            "These figures describe the runs, and are not tested.",
        )
        tables = [_repeats_table(layout, context) for layout in layouts]
        yield Part("Several runs instead of one", paragraphs=[text], tables=tables)


def _best_of_k_sentences(context: Context) -> Iterator[str]:
    planning = context.analysis.planning
    yield "Someone who keeps the best of k runs gains from an algorithm whose runs vary."
    if planning.favourite_changes:
        comparisons = count_out_of(planning.favourite_changes, planning.best_of_k_comparisons, "comparison")
        yield f"In {comparisons} the algorithm that is ahead changes as k grows."
    else:
        yield "Here that never changes which algorithm is ahead."


def _restart_sentence(context: Context) -> str:
    if names := [name for name in context.algorithms if name in context.analysis.planning.gain_from_restarts]:
        return f"For {prose_list(names)}, several short runs look better than one long run of the same total effort."
    return "No algorithm seems to gain from splitting its budget into several short runs."


def _shares_cell(better: float, worse: float) -> Cell:
    return percent_cell(better).followed_by(" / {worse}", worse=percent_cell(worse))


def _repeats_table(layout: _RepeatsLayout, context: Context) -> Table:
    chances = context.analysis.tables[layout.source]
    means = chances.groupby([*layout.labels, "k"], sort=False)[[layout.better, layout.worse]].mean()
    shares: dict[tuple[str, ...], dict[int, tuple[float, float]]] = {}
    for (*names, k), better, worse in means.itertuples():
        shares.setdefault(tuple(names), {})[k] = better, worse
    ks = sorted(chances["k"].unique())
    if len(layout.labels) == 2:
        shown = [pair for pair in shares if context.is_printed(*pair)]
        selection = f"Only pairs with {context.analysis.answer.subject} are printed"
    else:
        shown = [(name,) for name in context.best_algorithms(_MOST_ROWS) if (name,) in shares]
        selection = "Only the algorithms with the best records are printed"
    rows = [
        (*names, *(_shares_cell(*shares[names][k]) if k in shares[names] else MISSING for k in ks)) for names in shown
    ]
    problems = chances["problem"].nunique()
    caption = paragraph(
        f"{layout.meaning}, averaged over {problems:,} problems." if problems > 1 else f"{layout.meaning}.",
        "The rest are ties.",
        f"{selection}; the file {layout.source}.csv has the rest." if len(shown) < len(shares) else "",
    )
    return Table(
        layout.name,
        title=layout.title,
        caption=caption,
        columns=[*layout.labels.values(), *(f"k = {k}" for k in ks)],
        rows=rows,
        labels=len(layout.labels),
        keyed=len(layout.labels) == 1,
    )
