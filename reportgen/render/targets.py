"""The section on time to target."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd

from reportgen.figures.axes import effort_axis, share_axis
from reportgen.figures.over_problems import banded_curves, performance_profile
from reportgen.model.overall import Runtimes
from reportgen.render import numbers
from reportgen.render.context import Context
from reportgen.render.numbers import MISSING, counted, number, p_value, percent, with_interval
from reportgen.render.overall import scope
from reportgen.render.parts import Part, Plate, Section, Table

IN_DETAIL_UP_TO = 24
_MOST_COLUMNS = 6
_short = partial(number, digits=3)


def targets_section(context: Context) -> Section:
    analysis, metric = context.analysis, context.analysis.records.metric
    targets, runtimes = analysis.tables["targets"], analysis.overall.runtimes
    if not len(targets):
        missing = "Times to target need an effort axis, and success rates a target (--target, --optima or --within)."
        return Section("Time to target", [Part(paragraphs=[missing]), *_time_to_best(context)])
    paragraphs, plates = [_origin(context, targets)], []
    if runtimes and runtimes.targets > 1:
        paragraphs.append(_outcome(runtimes, context))
        plates = list(_plates(runtimes, context))
    main = targets[targets["main"]]
    if len(main) <= IN_DETAIL_UP_TO:
        rows = targets if len(targets) <= IN_DETAIL_UP_TO else main
        tables = [
            detail_table("targets", rows, context),
            *log_rank_tables("log-rank", analysis.tables["logrank"], context),
        ]
    else:
        tables = [_overview(main, context)]
    title = "Success at a target" if metric.kind == "final" else "Time to target"
    return Section(title, [Part("", paragraphs, plates=plates, tables=tables), *_time_to_best(context)])


def _origin(context: Context, targets: pd.DataFrame) -> str:
    analysis, origins = context.analysis, set(targets["origin"])
    most = max(len(result.times.targets) for result in analysis.problems if result.times)
    if targets["target"].isna().all():
        text = "The target is success as the logs record it."
    elif "data" not in origins:
        text = f"Each problem has {counted(most, 'target')}, set by the author or the log format."
    elif context.settings.within:
        text = (
            f"Targets lie within {', '.join(context.settings.within)} of the best value seen. These come from the "
            "data, so they describe and decide no verdict."
        )
    else:
        text = (
            f"Each problem has up to {most} targets, evenly spaced from a typical first value to the best value seen. "
            "They come from the data, so they describe and decide no verdict (--target sets one in advance)."
        )
    if context.words.has_axis:
        text += (
            " A run that does not reach a target is censored: its effort counts, and it is never counted as finished."
        )
    if any(note.kind == "sampled" for note in analysis.notes) or analysis.records.metric.track == "current":
        text += " These logs are snapshots, so a target may have been reached somewhat before it is seen."
    return text


def _outcome(runtimes: Runtimes, context: Context) -> str:
    names, ends = context.analysis.records.algorithms, runtimes.shares[:, :, -1]
    where, what = scope(runtimes.resampled, runtimes.problems).capitalize(), _what(runtimes)
    if not ends[:, 0].any():
        return "No run reaches any target."
    most, fastest = int(ends[:, 0].argmax()), int(runtimes.profile[:, 0].argmax())
    share = with_interval(ends[most], percent)
    if len(names) == 1:
        return f"{where}, a run of {names[0]} reaches {share} of the {what} within its budget."
    return (
        f"{where}, {names[most]} reaches the largest share of the {what} within its budget, {share}. "
        f"{names[fastest]} most often has the shortest expected running time, on "
        f"{percent(runtimes.profile[fastest, 0])} of them."
    )


def _what(runtimes: Runtimes) -> str:
    return "targets" if runtimes.targets > runtimes.problems else "problems' targets"


def _plates(runtimes: Runtimes, context: Context) -> Iterator[Plate]:
    names, at, style = context.analysis.records.algorithms, context.analysis.overall.efforts, context.style
    if len(at) > 1:
        curves = np.where(at <= runtimes.horizons[:, None, None] * (1 + 1e-9), runtimes.shares[:, :, :-1], np.nan)
        x = effort_axis(at, context.unit, context.settings)
        panel = banded_curves("Runtime distribution", x, share_axis("targets reached"), at, curves, names, style)
        caption = (
            "The share of all runs and targets reached by each effort; higher is better. Bands are pointwise "
            f"{context.confidence} intervals {scope(runtimes.resampled, runtimes.problems)}."
        )
        yield Plate("runtime-distribution", "Runtime distribution", caption, panel)
    if len(names) > 1:
        panel = performance_profile(runtimes.factors, runtimes.profile, share_axis("share of targets"), names, style)
        caption = (
            "The share of targets for which the expected running time is within a factor of the fastest algorithm's."
        )
        yield Plate("performance-profile", "Performance profile", caption, panel)


def detail_table(name: str, rows: pd.DataFrame, context: Context) -> Table:
    unit, several = context.analysis.records.metric.effort, rows["problem"].nunique() > 1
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
            f"In {unit}, with {context.confidence} intervals. The expected running time is the effort of all "
            "runs divided "
            "by their successes. The median is Kaplan and Meier's; a dash says that it was not reached."
        )
    return Table(
        name, "Reaching the target", caption, list(columns), list(zip(*columns.values(), strict=True)), 1 + several
    )


def log_rank_tables(name: str, rows: pd.DataFrame, context: Context) -> list[Table]:
    if not 0 < len(rows) <= 2 * IN_DETAIL_UP_TO or rows["logrank_p_a"].isna().all():
        return []
    several = rows["problem"].nunique() > 1
    cells = [
        (*[problem] * several, a, b, numbers.target(target), p_value(p_a), p_value(p_b))
        for problem, a, b, target, p_a, p_b in rows.itertuples(index=False)
    ]
    columns = [*["Problem"] * several, "a", "b", "Target", "a is sooner", "b is sooner"]
    if rows["target"].isna().all():
        cells, columns = [(*row[:-3], *row[-2:]) for row in cells], [*columns[:-3], *columns[-2:]]
    return [
        Table(
            name, "Log-rank test", "One-sided p-values, unadjusted; they decide nothing.", columns, cells, 2 + several
        )
    ]


def _overview(main: pd.DataFrame, context: Context) -> Table:
    """One row for each problem with a page; the full tables add the intervals."""
    names, timed = context.algorithms[:_MOST_COLUMNS], context.words.has_axis
    featured = {name for name, place in context.places.items() if place in context.featured} or set(context.places)
    cells: dict[tuple[str, str], dict[str, str]] = {}
    for row in main[main["problem"].isin(featured)].itertuples():
        text = f"{_short(row.ert)} ({row.solved}/{row.runs})" if timed else f"{row.solved}/{row.runs}"
        cells.setdefault((row.problem, numbers.target(row.target)), {})[row.algorithm] = text
    valued = bool(main["target"].notna().any())
    rows = [(*key[: 1 + valued], *(found.get(name, MISSING) for name in names)) for key, found in cells.items()]
    caption = (
        f"Expected running time in {context.analysis.records.metric.effort} (solved runs)" if timed else "Solved runs"
    )
    if len(main) < len(context.analysis.tables["targets"]):
        given = context.settings.target is not None or context.settings.optima
        caption += (
            ", at the given target"
            if given
            else ", at the hardest target that some algorithm reaches in half of its runs"
        )
    caption += f", for the first {len(names)} algorithms" * (len(names) < len(context.algorithms))
    caption += ", on the problems with a page" * (len(featured) < len(context.places))
    caption += ". The full tables add intervals" + ", medians and log-rank tests." * timed + "." * (not timed)
    return Table("targets", "Problem by problem", caption, ["Problem", *["Target"] * valued, *names], rows)


def _time_to_best(context: Context) -> Iterator[Part]:
    runs, unit = context.analysis.runs, context.analysis.records.metric.effort
    runs = runs[(runs["copy_of"] == "") & runs["best_at"].notna() & (runs["effort"] > 0)]
    if not len(runs) or not context.analysis.records.metric.value:
        return
    middle = (
        runs.assign(share=runs["best_at"] / runs["effort"])
        .groupby("algorithm")[["best_at", "effort", "share"]]
        .median()
    )
    found = middle.to_dict("index")
    rows = [
        (n, _short(found[n]["best_at"]), _short(found[n]["effort"]), percent(found[n]["share"]))
        for n in context.algorithms
        if n in found
    ]
    caption = (
        f"Medians over all runs, in {unit}. A small share means that most of a run is spent after its last improvement."
    )
    yield Part(
        tables=[
            Table(
                "time-to-best",
                "Time to the best solution",
                caption,
                ["Algorithm", "To its best", "Whole run", "Share"],
                rows,
            )
        ]
    )
