"""The section on what to run next."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd

from reportgen.document.context import Context
from reportgen.document.parts import (
    Part,
    Section,
    Table,
    count_cell,
    interval_cell,
    number_cell,
    percent_cell,
)
from reportgen.document.scope import on_successes
from reportgen.text.lists import counted, listed
from reportgen.text.numbers import MISSING, percent

_MOST_ROWS = 60


def planning_section(context: Context) -> Section:
    return Section("What to run next", [*_open_pairs(context), *_repeats(context)])


def _open_pairs(context: Context) -> Iterator[Part]:
    if not context.pairs:
        yield Part(paragraphs=["Planning needs at least two algorithms on one problem."])
        return
    rows, end = context.analysis.tables["planning"], " at the last common effort" * context.words.has_axis
    errors = (
        "A type I error is to claim a difference that is not there (if no algorithms differ, the chance of any such "
        f"claim on a single problem is at most {context.settings.alpha * 100:g}%); a type II error is to miss a real "
        "one, and only more runs make that rare."
    )
    listing = [] if context.single_runs or not len(rows) else [_pairs(rows, end, context)]
    yield Part("", [errors, " ".join(_state(end, context))], tables=[_runs_needed(context), *listing])


def _state(end: str, context: Context) -> Iterator[str]:
    planning, total = context.analysis.planning, len(context.pairs)
    count = planning.undecided
    if total == 1:
        yield f"The comparison is undecided{end}." if count else f"Nothing is left undecided{end}."
    else:
        state = f"{count:,} are" if count > 1 else "one is" if count else "none is"
        yield f"Of the {total:,} comparisons, {state} undecided{end}."
    if count:
        typical, most = planning.typical_detectable, planning.detectable_varies
        if typical is None:
            yield f"With so few runs, {'half or more of them' if most else 'the study'} could find no effect reliably."
        else:
            yield (
                f"{'Typically, the' if most else 'The'} study had an 80% chance to find an algorithm whose run wins "
                f"{percent(typical)} of the time; it may well have missed a smaller lead."
            )
    if margin := context.settings.margin:
        inside = planning.within_margin
        margin = f"the margin of {margin.removesuffix('.0')}"
        if inside:
            yield f"In {counted(inside, 'comparison')} the whole interval of the difference lies within {margin}."
        else:
            yield f"No interval of a difference lies wholly within {margin}."
    elif count:
        yield "Undecided does not mean equivalent, which would need a margin (--margin)."


def _runs_needed(context: Context) -> Table:
    rows = [
        (size, percent_cell(effect), count_cell(runs), count_cell(alone))
        for size, effect, runs, alone in context.analysis.tables["runs_needed"].itertuples(index=False)
    ]
    caption = (
        "Runs of each algorithm on a problem for an 80% chance to find a true effect of this size, in a report like "
        "this one and in one test chosen in advance. The sizes are conventional, since an observed effect is too noisy "
        "to plan from."
    )
    caption += " For successes, these are rates that lie 12, 28 and 42 points apart." * on_successes(context)
    caption += " A lead that lasts over many efforts needs fewer runs." * context.words.has_axis
    caption += " Pairing usually needs fewer." * context.settings.paired
    return Table("runs-needed", "Runs needed", caption, ["Effect", "A run wins", "Like this report", "One test"], rows)


def _pairs(rows: pd.DataFrame, end: str, context: Context) -> Table:
    several, spell = len(context.places) > 1, partial(number_cell, digits=3)
    closest = rows.loc[
        (rows["prob_a_better"] - 0.5).abs().sort_values(ascending=False, kind="stable").index[:_MOST_ROWS]
    ]
    cells = []
    for row in closest.sort_index().itertuples():
        line = [
            *[row.problem] * several,
            row.a,
            row.b,
            interval_cell((row.prob_a_better, row.prob_low, row.prob_high), percent_cell),
        ]
        line.append("none" if np.isnan(row.detectable) else percent_cell(row.detectable))
        if context.settings.margin:
            line += [
                interval_cell((row.shift, row.shift_low, row.shift_high), spell),
                MISSING if pd.isna(row.equivalent) else "yes" if row.equivalent else "no",
            ]
        cells.append(line)
    columns = [*["Problem"] * several, "a", "b", "A run of a wins", "Detectable"]
    caption = (
        f"The chance of winning{end} with its {context.confidence} interval, and the smallest such chance that the "
        "verdict procedure would find 80% of the time."
        + (
            f" These are the {_MOST_ROWS} largest effects of {len(rows):,}; planning.csv has all."
            if len(rows) > _MOST_ROWS
            else ""
        )
    )
    title = "Differences and the margin" if context.settings.margin else "Undecided pairs"
    return Table(
        "undecided",
        title,
        caption,
        columns + ["a − b", "Within the margin"] * bool(context.settings.margin),
        cells,
        2 + several,
    )


def _repeats(context: Context) -> Iterator[Part]:
    best, restarts = context.analysis.tables["best_of_k"], context.analysis.tables["restarts"]
    planning, texts, tables = context.analysis.planning, [], []
    if len(best):
        turns, compared = planning.favourite_changes, counted(planning.best_of_k_comparisons, "comparison")
        texts.append(
            "Someone who keeps the best of k runs gains from an algorithm whose runs vary. "
            + (
                f"In {turns:,} of {compared} the observed favourite changes as k grows."
                if turns
                else "Here that changes no observed favourite."
            )
        )
        caption = "The chances that the best of k runs of a is better / worse than the best of k runs of b"
        tables += _by_k("best-of-k", "Best of k runs", caption, best, ["a", "b"], "a_better", "b_better")
    elif context.pairs:
        texts.append("The best of k runs needs two algorithms with at least four runs each at the same effort.")
    if len(restarts):
        names = [name for name in context.algorithms if name in planning.gain_from_restarts]
        who = f"for {listed(names)}" if names else "for no algorithm"
        texts.append(
            f"Splitting the budget into several short runs looks better than one long run {who}. This describes "
            "these runs, and is no test."
        )
        caption = (
            "The chances that the best of k runs, each with 1/k of the effort, is better / worse than one full run"
        )
        tables += _by_k(
            "restarts",
            "Short runs against one long run",
            caption,
            restarts,
            ["algorithm"],
            "short_better",
            "long_better",
        )
    else:
        texts.append("Comparing short runs with a long one needs four or more best-so-far runs along an effort axis.")
    yield Part("Several runs instead of one" * bool(tables), [" ".join(texts)], tables=tables)


def _by_k(
    name: str, title: str, caption: str, rows: pd.DataFrame, keys: list[str], better: str, worse: str
) -> list[Table]:
    means = rows.groupby([*keys, "k"], sort=False)[[better, worse]].mean()
    cells: dict[tuple[str, ...], dict[int, str]] = {}
    for (*names, k), first, second in means.itertuples():
        cells.setdefault(tuple(names), {})[k] = percent_cell(first).followed_by(
            " / {worse}", worse=percent_cell(second)
        )
    ks = sorted(rows["k"].unique())
    lines = [(*names, *(found.get(k, MISSING) for k in ks)) for names, found in cells.items()]
    columns = [*(key if len(key) == 1 else key.capitalize() for key in keys), *(f"k = {k}" for k in ks)]
    cut = f" The first {_MOST_ROWS} rows; {name.replace('-', '_')}.csv has all." * (len(lines) > _MOST_ROWS)
    problems = rows["problem"].nunique()
    caption += f", averaged over {problems:,} problems" * (problems > 1)
    return [Table(name, title, f"{caption}. The rest are ties.{cut}", columns, lines[:_MOST_ROWS], len(keys))]
