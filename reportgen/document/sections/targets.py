"""The section on time to target."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from reportgen.document.context import ALL_PAGES_UP_TO, Context
from reportgen.document.parts import Figure, Part, Section, Table
from reportgen.document.scope import highest, percent_for, scope, these, with_scope
from reportgen.figures.plots.axes import effort_axis, share_axis
from reportgen.figures.plots.over_problems import banded_curves, performance_profile
from reportgen.model.overall import Runtimes
from reportgen.model.records import Status
from reportgen.text import numbers
from reportgen.text.numbers import MISSING, capitalised, counted, listed, number, p_value, percent, with_interval

IN_DETAIL_UP_TO = 24
_MOST_COLUMNS = 6
_UNEQUAL = 1.25
_FEW_RUNS = 10
_short = partial(number, digits=3)


def targets_section(context: Context) -> Section:
    analysis, design = context.analysis, context.analysis.records.design
    targets, runtimes = analysis.tables["targets"], analysis.overall.runtimes
    if not len(targets):
        missing = "Times to target need an effort axis, and success rates a target (--target, --optima or --within)."
        if design.has_effort_axis:
            missing = "No run has a finite value from which to take targets (--target sets one)."
        return Section("Time to target", [Part(paragraphs=[missing]), *_time_to_best(context)])
    paragraphs, plates = [" ".join([*_origin(context, targets), *_censoring(context, targets)])], []
    if runtimes and runtimes.targets > 1:
        paragraphs.append(" ".join(_outcome(runtimes, context)) + context.caveat)
        plates = list(_plates(runtimes, context))
    elif not runtimes and context.words.has_axis:
        paragraphs.append("A runtime distribution needs a problem with a target on which every algorithm has results.")
    main = targets[targets["main"]]
    if len(main) > IN_DETAIL_UP_TO:
        tables = [_overview(main, context)]
    else:
        rows = targets if len(targets) <= IN_DETAIL_UP_TO else main
        table = detail_table("targets", rows, context)
        if len(rows) < len(targets):
            table = replace(table, caption=f"{table.caption} The rows are{_which(targets)}; targets.csv has all.")
        tables = [table, *log_rank_tables("log-rank", analysis.tables["logrank"], context)]
    title = "Success at a target" if not design.has_effort_axis else "Time to target"
    return Section(title, [Part("", paragraphs, plates=plates, tables=tables), *_time_to_best(context)])


def _which(targets: pd.DataFrame) -> str:
    """How each problem's one printed target was picked."""
    if (targets["origin"].eq("given") == targets["main"]).all():
        return " at the target that counts as solved"
    return " at the hardest target that some algorithm reaches in half of its runs, or else the easiest"


def _origin(context: Context, targets: pd.DataFrame) -> Iterator[str]:
    analysis, origins, within = context.analysis, set(targets["origin"]), context.settings.within
    sizes = [len(result.times.targets) for result in analysis.problems if result.times]
    count = "up to " * (min(sizes) < max(sizes)) + counted(max(sizes), "target")
    each = "Each problem" if len(context.places) > 1 else "The problem"
    if len(sizes) < len(context.places):
        yield f"Targets are known for {len(sizes):,} of the {len(context.places):,} problems."
        each = "Each of those"
    if targets["target"].isna().all():
        yield "The target is success as the logs record it."
    elif origins == {"given"}:
        yield f"{each} has {count}, set by the author or the log format."
    elif within:
        known = [text for key, text in (("within", "optimum"), ("data", "best value seen")) if key in origins]
        also = ", besides what counts as solved" * ("given" in origins)
        yield f"The targets lie within {listed(within)} of the {', or else of the '.join(known)}{also}."
        if "data" in origins:
            yield "Those that come from the data describe, and decide no verdict."
    else:
        yield (
            f"{each} has {count}, in even steps or ratios from a typical first value to the best value seen. "
            "They come from the data, so they describe and decide no verdict (--target sets one in advance)."
        )
    if within and analysis.records.design.is_solved_or_not:
        yield "Gaps to the best value (--within) cannot be timed, since the logs hold one row for each run."
    elif within and targets["target"].eq(0).any():
        yield "Where the best value is 0, a percentage of it leaves no gap (--target gives an absolute one)."


def _censoring(context: Context, targets: pd.DataFrame) -> Iterator[str]:
    analysis = context.analysis
    if not context.words.has_axis:
        return
    yield "A run that does not reach a target is censored: its effort counts, and it is never counted as finished."
    if any(result.samples.failed.any() for result in analysis.problems):
        yield "A failed run is charged the whole budget, however soon it failed."
    if targets["open_ended"].any():
        limit = "the budget" if context.settings.budget else "the longest of its algorithm's (--budget changes this)"
        yield f"Where a log holds improvements alone, an unsolved run is taken to last as long as {limit}."
    if analysis.records.design.is_learning_curve:
        yield "A curve reaches a target at the first grid point at which it is that good, even if it falls back later."
    elif analysis.records.runs["sampled"].any():
        yield "Some logs are snapshots, so a target may have been reached somewhat before it is seen."
    else:
        return
    if context.pairs:
        yield "Such times depend on the logging, so they get no log-rank test."


def _outcome(runtimes: Runtimes, context: Context) -> Iterator[str]:
    ends, where, alone = runtimes.shares_at_end, capitalised(these(runtimes.problems)), len(context.algorithms) == 1
    if not ends[:, 0].any():
        yield f"{where}, no run reaches any target."
        return
    most, names, several = highest(ends[:, 0], context)
    share = with_scope(ends[most], percent_for(ends[most]), runtimes.resampled, context)
    what = "targets" if runtimes.targets > runtimes.problems else "problems"
    reach = "reach" if what == "targets" else "solve"
    if alone:
        yield f"{where}, the share of the {what} that the runs of {names} {reach} is {share}."
        return
    yield f"{where}, the runs of {names} {reach} the largest share of the {what}, {share}."
    if runtimes.horizons.max() > _UNEQUAL * runtimes.horizons.min():
        yield "Some algorithms ran for longer than others, so compare the curves at equal effort."
    fastest, names, several = highest(runtimes.profile[:, 0], context)
    yield (
        f"{names} {'have' if several else 'has'} the shortest expected running time most often: for "
        f"{percent(runtimes.profile[fastest, 0])} of the {what}."
    )


def _plates(runtimes: Runtimes, context: Context) -> Iterator[Figure]:
    names, at, style = context.analysis.records.algorithms, context.analysis.overall.efforts, context.style
    if len(at) > 1:
        curves = np.where(at <= runtimes.horizons[:, None, None] * (1 + 1e-9), runtimes.shares_along, np.nan)
        x = effort_axis(at, context.unit, context.settings)
        panel = banded_curves("Runtime distribution", x, share_axis("targets reached"), at, curves, names, style)
        caption = (
            "The share of all runs and targets reached by each effort; higher is better. Bands are pointwise "
            f"{context.confidence} intervals {scope(runtimes.resampled, runtimes.problems)}."
        )
        yield Figure("runtime-distribution", "Runtime distribution", caption, panel)
    if len(names) > 1:
        panel = performance_profile(runtimes.factors, runtimes.profile, share_axis("share of targets"), names, style)
        caption = (
            "The share of targets for which an algorithm's expected running time is within the given factor of the "
            "shortest; higher is better."
        )
        yield Figure("performance-profile", "Performance profile", caption, panel)


def detail_table(name: str, rows: pd.DataFrame, context: Context) -> Table:
    unit, several = context.analysis.records.design.effort_name, rows["problem"].nunique() > 1
    of = {key: rows[key].tolist() for key in rows}
    columns = {"Problem": of["problem"]} if several else {}
    columns["Algorithm"] = of["algorithm"]
    if rows["target"].notna().any():
        columns["Target"] = [numbers.target(target) for target in of["target"]]
    columns["Solved"] = [f"{k} of {n}" for k, n in zip(of["solved"], of["runs"], strict=True)]
    rates = zip(of["solved"], of["runs"], of["rate_low"], of["rate_high"], strict=True)
    columns["Success rate"] = [with_interval((k / n, low, high), percent) for k, n, low, high in rates]
    caption = f"With {context.confidence} intervals."
    if context.words.has_axis:
        times = zip(of["ert"], of["ert_low"], of["ert_high"], strict=True)
        columns["Expected running time"] = [with_interval(time, _short) for time in times]
        columns["Median"] = [_short(median) for median in of["median"]]
        caption = (
            f"Times are in {unit}, with {context.confidence} intervals. The expected running time is the effort of "
            "all runs divided by their successes. The median is Kaplan and Meier's; a dash says that it was not "
            "reached."
        ) + " With so few runs, the interval of the time is often too short." * (1 < min(of["runs"]) < _FEW_RUNS)
    return Table(
        name, "Reaching the target", caption, list(columns), list(zip(*columns.values(), strict=True)), 1 + several
    )


def log_rank_tables(name: str, rows: pd.DataFrame, context: Context) -> list[Table]:
    if len(rows) > 2 * IN_DETAIL_UP_TO or rows["logrank_p_a"].isna().all():
        return []
    several = rows["problem"].nunique() > 1
    cells = [
        (*[problem] * several, a, b, numbers.target(target), p_value(p_a), p_value(p_b))
        for problem, a, b, target, p_a, p_b in rows[rows["logrank_p_a"].notna()].itertuples(index=False)
    ]
    columns = [*["Problem"] * several, "a", "b", "Target", "p for a sooner", "p for b sooner"]
    if rows["target"].isna().all():
        cells, columns = [(*row[:-3], *row[-2:]) for row in cells], [*columns[:-3], *columns[-2:]]
    return [
        Table(
            name,
            "Log-rank test",
            (
                "A small p speaks for the side named. These are unadjusted and decide nothing; pairs without a "
                "success are left out."
            ),
            columns,
            cells,
            2 + several,
        )
    ]


def _overview(main: pd.DataFrame, context: Context) -> Table:
    """One row for each problem with a page."""
    names, timed = context.algorithms[:_MOST_COLUMNS], context.words.has_axis
    featured = {name for name, place in context.places.items() if place in context.featured} or set(context.places)
    cells: dict[tuple[str, str], dict[str, str]] = {}
    for row in main[main["problem"].isin(featured)].itertuples():
        text = f"{_short(row.ert)} ({row.solved}/{row.runs})" if timed else f"{row.solved}/{row.runs}"
        cells.setdefault((row.problem, numbers.target(row.target)), {})[row.algorithm] = text
    valued, shown = bool(main["target"].notna().any()), len(cells)
    cells = dict(list(cells.items())[:ALL_PAGES_UP_TO])
    rows = [(*key[: 1 + valued], *(found.get(name, MISSING) for name in names)) for key, found in cells.items()]
    caption = (
        f"Expected running time in {context.analysis.records.design.effort_name} (solved runs)"
        if timed
        else "Solved runs"
    )
    if len(main) < len(targets := context.analysis.tables["targets"]):
        caption += f",{_which(targets)}"
    caption += f", for the first {len(names)} algorithms" * (len(names) < len(context.algorithms))
    caption += ", on the problems with a page" * (len(featured) < len(context.places))
    caption += f", on the first {len(cells)} problems" * (len(cells) < shown)
    caption += ". The file targets.csv has every row, with intervals" + " and medians" * timed
    caption += ", and logrank.csv the log-rank tests." if len(context.analysis.tables["logrank"]) else "."
    return Table("targets", "Problem by problem", caption, ["Problem", *["Target"] * valued, *names], rows)


def _time_to_best(context: Context) -> Iterator[Part]:
    runs, design = context.analysis.runs, context.analysis.records.design
    runs = runs[
        (runs["copy_of"] == "") & (runs["status"] != Status.UNFINISHED) & runs["best_at"].notna() & (runs["effort"] > 0)
    ]
    if not len(runs) or not design.has_values:
        return
    runs = runs.assign(share=runs["best_at"] / runs["effort"])
    middle = runs.groupby("algorithm")[["best_at", "effort", "share"]].median().to_dict("index")
    rows = [
        (name, _short(own["best_at"]), _short(own["effort"]), percent(own["share"]))
        for name in context.algorithms
        if (own := middle.get(name))
    ]
    caption = (
        f"Each column is a median over all runs{' and problems' * (len(context.places) > 1)}, in {design.effort_name}. "
        "A small share means that most of a run is spent after its best value was found."
    )
    columns = ["Algorithm", "To its best", "Whole log", "Share"]
    yield Part(tables=[Table("time-to-best", "Time to the best solution", caption, columns, rows)])
