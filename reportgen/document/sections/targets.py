"""The section on time to target."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from reportgen.document.context import ALL_PAGES_UP_TO, Context
from reportgen.document.parts import (
    Cell,
    Figure,
    Part,
    Section,
    Table,
    column_cells,
    count_cell,
    interval_cell,
    p_value_cell,
    percent_cell,
    rounded_cell,
    target_cell,
)
from reportgen.document.scope import highest_of, lost_runs_count_as, on_these_problems, percent_for, with_scope
from reportgen.document.sections.distributions import distribution_figure, is_drawn, subset_parts, which_targets
from reportgen.document.sections.experiment import merge_equal_rows
from reportgen.document.sections.scaling import cactus_figure, scaling_parts
from reportgen.figures.plots.axes import share_axis
from reportgen.figures.plots.over_problems import performance_profile
from reportgen.model.overall import Runtimes
from reportgen.model.records import Status
from reportgen.model.samples import Ladder
from reportgen.text.lists import count_of, prose_list
from reportgen.text.names import in_units
from reportgen.text.numbers import MISSING, percent
from reportgen.text.sentences import capitalise, paragraph

IN_DETAIL_UP_TO = 24
_MOST_COLUMNS = 6
_LADDERS = {
    Ladder.ERRORS: "The runtime distribution counts {targets} instead; an error is the distance from the optimum.",
    Ladder.DATA: "The runtime distribution counts targets from the data instead, in even steps or ratios from a "
    "typical first value to the best value seen.",
}
_GAP_MEASURED_FROM = {"within": "best known value", "data": "best value seen"}  # By the origin of a target.

Arrays = dict[str, np.ndarray]  # A table's columns. A few rows are far quicker to take from these than from a frame.


def arrays_of(table: pd.DataFrame) -> Arrays:
    return {name: column.to_numpy() for name, column in table.items()}


def targets_section(context: Context) -> Section | None:
    design = context.analysis.records.design
    overall, targets = context.analysis.overall, context.analysis.tables["targets"]
    runtimes, cactus = overall.runtimes, [cactus_figure(overall.cactus, context)] if overall.cactus else []
    if targets.empty:
        to_best = list(_time_to_best(context))
        parts = [*to_best, *(Part(plates=[figure]) for figure in cactus), *scaling_parts(context)]
        return Section("Time to the best solution" if to_best else "Running times", parts) if parts else None
    paragraphs = [paragraph(*_origin_sentences(targets, context), *_censoring_sentences(targets, context))]
    figures, by_subset = [], []
    if runtimes and runtimes.rungs > 1:
        paragraphs.append(paragraph(*_outcome_sentences(runtimes, context)))
        figures = list(_runtime_figures(runtimes, context))
        by_subset = list(subset_parts(runtimes, context))
    elif not runtimes and context.words.has_axis:
        paragraphs.append("No runtime distribution is drawn, as no problem with a target was run by all algorithms.")
    parts = [Part(paragraphs=paragraphs, plates=[*figures, *cactus], tables=_target_tables(targets, context))]
    parts += [*_time_to_best(context), *by_subset]
    title = "Time to target" if design.has_effort_axis else "Success at a target"
    return Section(title, [*parts, *scaling_parts(context)])


def _target_tables(targets: pd.DataFrame, context: Context) -> list[Table]:
    """Every target if they are few, else each problem's main one, and an overview if even those are many."""
    main = targets[targets["main"]]
    if len(main) > IN_DETAIL_UP_TO:
        return [_overview_table(main, context)]
    rows = targets if len(targets) <= IN_DETAIL_UP_TO else main
    table = detail_table("targets", arrays_of(rows), context)
    if len(rows) < len(targets):
        selection = f"Each problem is shown at {_main_target_phrase(targets)}; targets.csv has every target."
        table = replace(table, caption=paragraph(table.caption, selection))
    return [table, *log_rank_tables("log-rank", arrays_of(context.analysis.tables["logrank"]))]


def _main_target_phrase(targets: pd.DataFrame) -> str:
    """How each problem's one printed target was picked."""
    if (targets["origin"].eq("given") == targets["main"]).all():
        return "the target that counts as solved"
    return "the hardest target that some algorithm reaches in half of its runs, or else the easiest"


def _origin_sentences(targets: pd.DataFrame, context: Context) -> Iterator[str]:
    analysis, origins, within = context.analysis, set(targets["origin"]), context.settings.within
    sizes = [len(result.times.targets) for result in analysis.problems if result.times]
    most = count_of(max(sizes), "target")
    count = f"up to {most}" if min(sizes) < max(sizes) else most
    each = "Each problem" if len(context.places) > 1 else "The problem"
    if len(sizes) < len(context.places):
        yield f"Targets are known for {len(sizes):,} of the {len(context.places):,} problems."
        each = "Each of those"
    if targets["target"].isna().all():
        yield "The target is success as the logs record it."
    elif origins == {"given"}:
        yield f"{each} has {count}, set by the author or the log format."
    elif within:
        known = [value for origin, value in _GAP_MEASURED_FROM.items() if origin in origins]
        also = ", besides what counts as solved" if "given" in origins else ""
        yield f"The targets lie within {prose_list(within)} of the {', or else of the '.join(known)}{also}."
        if "data" in origins:
            yield "No verdict rests on those that come from the data."
    else:
        yield (
            f"{each} has {count}, in even steps or ratios from a typical first value to the best value seen. "
            "They come from the data, so no verdict rests on them."
        )
    if within and analysis.records.design.is_solved_or_not:
        yield "Gaps to the best value cannot be timed, since the logs hold one row for each run."
    elif within and targets["target"].eq(0).any():
        yield "Where the best value is 0, a percentage of it leaves no gap."


def _censoring_sentences(targets: pd.DataFrame, context: Context) -> Iterator[str]:
    analysis = context.analysis
    if not context.words.has_axis:
        return
    yield "A run that does not reach a target is censored: its effort counts, but not as a time to reach it."
    if any(result.samples.failed.any() for result in analysis.problems):
        yield "A failed run is charged the whole budget, however soon it failed."
    if targets["open_ended"].any():
        limit = "the budget" if context.settings.budget else "the longest run of its algorithm"
        yield f"Where a log holds improvements alone, an unsolved run is taken to last as long as {limit}."
    if analysis.records.design.is_learning_curve:
        yield "A curve reaches a target at the first grid point at which it is that good, even if it falls back later."
    elif analysis.records.runs["sampled"].any():
        yield "Some logs are snapshots, so a target may have been reached somewhat before it is seen."
    else:
        return
    if context.pairs:
        yield "Such times depend on the logging, so they get no log-rank test."


def _outcome_sentences(runtimes: Runtimes, context: Context) -> Iterator[str]:
    shares, where = runtimes.shares_at_end, capitalise(on_these_problems(runtimes.problems))
    reach, goals = ("reach", "the targets") if runtimes.rungs > runtimes.problems else ("solve", "the problems")
    if runtimes.has_targets_of_its_own:
        reach, goals = "reach", "those targets"
        yield _LADDERS[runtimes.ladder].format(targets=which_targets(runtimes))
    if not shares[:, 0].any():
        yield f"{where}, no run reaches any target.{context.caveat}"
        return
    best, names, _ = highest_of(shares[:, 0], context)
    share = with_scope(shares[best], percent_for(shares[best]), runtimes.resampled, context)
    if len(context.algorithms) == 1:
        yield f"{where}, the share of {goals} that the runs of {names} {reach} is {share}."
    else:
        yield f"{where}, the runs of {names} {reach} the largest share of {goals}, {share}."
    yield lost_runs_count_as("reaching no target", context)
    if len(context.algorithms) > 1:
        if runtimes.has_unequal_horizons:
            yield "Some algorithms ran for longer than others, so compare the curves at equal effort."
        yield from _fastest_sentence(runtimes, context)


def _fastest_sentence(runtimes: Runtimes, context: Context) -> Iterator[str]:
    if runtimes.targets > 1 and runtimes.profile[:, 0].any():
        fastest, names, is_tie = highest_of(runtimes.profile[:, 0], context)
        verb, goals = "each have" if is_tie else "has", _goals_of_profile(runtimes)
        yield (
            f"{names} {verb} the shortest expected running time for {percent(runtimes.profile[fastest, 0])} of "
            f"{goals}, which is more than any other.{context.caveat}"
        )


def _goals_of_profile(runtimes: Runtimes) -> str:
    if runtimes.targets == runtimes.problems:
        return "the problems"
    return "the targets in targets.csv" if runtimes.has_targets_of_its_own else "the targets"


def _runtime_figures(runtimes: Runtimes, context: Context) -> Iterator[Figure]:
    names, style = context.analysis.records.algorithms, context.style
    if is_drawn(runtimes, context):
        yield distribution_figure(runtimes, context)
    if len(names) > 1 and runtimes.targets > 1:
        y = share_axis("share of problems" if runtimes.targets == runtimes.problems else "share of targets")
        panel = performance_profile(runtimes.factors, runtimes.profile, y, names, style)
        caption = (
            f"Each curve is the share of {_goals_of_profile(runtimes)} for which the expected running time is within "
            "the given factor of the shortest; higher is better."
        )
        yield Figure("performance-profile", title="Performance profile", caption=caption, panel=panel)


def detail_table(name: str, rows: Arrays, context: Context) -> Table:
    """A row for each of these `rows` of targets.csv."""
    columns: dict[str, Sequence[str]] = {}
    if len(set(rows["problem"])) > 1:
        columns["Problem"] = rows["problem"].tolist()
    columns["Algorithm"] = rows["algorithm"].tolist()
    labels = len(columns)
    if pd.notna(rows["target"]).any():
        columns["Target"] = column_cells(rows["target"], target_cell)
    counts = list(_across(rows, "solved", "runs", "rate_low", "rate_high"))
    columns["Solved"] = [count_cell(solved, runs) for solved, runs, _, _ in counts]
    rates = [(solved / runs if runs else np.nan, low, high) for solved, runs, low, high in counts]
    columns["Success rate"] = [interval_cell(rate, percent_cell) for rate in rates]
    if context.words.has_axis:
        times = _across(rows, "ert", "ert_low", "ert_high")
        columns["Expected running time"] = [interval_cell(time, rounded_cell) for time in times]
        columns["Median"] = [rounded_cell(median) for median in rows["median"].tolist()]
    return Table(
        name,
        title="Reaching the target",
        caption=_detail_caption(context),
        columns=list(columns),
        rows=list(zip(*columns.values(), strict=True)),
        labels=labels,
        keyed=labels == 1,
    )


def _across(rows: Arrays, *names: str) -> Iterator[tuple[float, ...]]:
    return zip(*(rows[name].tolist() for name in names), strict=True)


def _detail_caption(context: Context) -> str:
    if not context.words.has_axis:
        return f"Ranges are {context.confidence} intervals."
    return paragraph(
        f"Times are {in_units(context.words.design.effort_name)}, with {context.confidence} intervals.",
        "The expected running time is the effort of all runs divided by their successes; its interval allows for "
        "exponential times.",
        "The median is Kaplan and Meier's; a dash means that too few runs succeeded.",
    )


def log_rank_tables(name: str, rows: Arrays) -> list[Table]:
    """The table of these `rows` of logrank.csv, or none if they are too many or hold no test."""
    is_tested = pd.notna(rows["logrank_p_a"])
    if len(is_tested) > 2 * IN_DETAIL_UP_TO or not is_tested.any():
        return []
    tested = {heading: column[is_tested].tolist() for heading, column in rows.items()}
    columns: dict[str, Sequence[str]] = {}
    if len(set(rows["problem"])) > 1:
        columns["Problem"] = tested["problem"]
    columns["First"] = tested["a"]
    columns["Second"] = tested["b"]
    labels = len(columns)
    if pd.notna(rows["target"]).any():
        columns["Target"] = [target_cell(target) for target in tested["target"]]
    columns["p for first sooner"] = [p_value_cell(p) for p in tested["logrank_p_a"]]
    columns["p for second sooner"] = [p_value_cell(p) for p in tested["logrank_p_b"]]
    caption = paragraph(
        "A small p speaks for the side named.",
        "These p-values are not adjusted, and no verdict rests on them. Pairs without a success are left out.",
    )
    table = Table(
        name,
        title="Log-rank test",
        caption=caption,
        columns=list(columns),
        rows=list(zip(*columns.values(), strict=True)),
        labels=labels,
    )
    return [table]


def _overview_table(main: pd.DataFrame, context: Context) -> Table:
    """One row for each problem with a page, or for each problem if none has one."""
    names, has_targets = context.best_algorithms(_MOST_COLUMNS), main["target"].notna().any()
    problems = context.problems_with_a_page or set(context.places)
    cells: dict[tuple[str, Cell], dict[str, Cell]] = {}
    for row in main[main["problem"].isin(problems)].itertuples():
        cell = _overview_cell(row.ert, row.solved, row.runs, context)
        cells.setdefault((row.problem, target_cell(row.target)), {})[row.algorithm] = cell
    rows = []
    for (problem, target), by_algorithm in cells.items():
        opening = [problem, target] if has_targets else [problem]
        rows.append((*opening, *(by_algorithm.get(name, MISSING) for name in names)))
    return Table(
        "targets",
        title="Expected running times" if context.words.has_axis else "Solved runs",
        caption=_overview_caption(len(problems), len(rows), context),
        columns=["Problem", "Target", *names] if has_targets else ["Problem", *names],
        rows=rows[:ALL_PAGES_UP_TO],
        links=[context.anchor(problem) for problem, *_ in rows[:ALL_PAGES_UP_TO]],
        link_column=0,
    )


def _overview_caption(problems: int, rows: int, context: Context) -> str:
    targets, has_axis = context.analysis.tables["targets"], context.words.has_axis
    limits = (
        [f"the {_MOST_COLUMNS} algorithms with the best records"] if len(context.algorithms) > _MOST_COLUMNS else []
    )
    if rows > ALL_PAGES_UP_TO:
        limits.append(f"the first {ALL_PAGES_UP_TO} problems")
    elif problems < len(context.places):
        limits.append("the problems with a page")
    tests = ", and logrank.csv the log-rank tests" if len(context.analysis.tables["logrank"]) else ""
    return paragraph(
        f"Times are {in_units(context.words.design.effort_name)}, with the solved runs in brackets."
        if has_axis
        else "",
        "" if targets["main"].all() else f"Each problem is shown at {_main_target_phrase(targets)}.",
        f"Only {prose_list(limits)} are shown." if limits else "",
        f"The file targets.csv has every row with its intervals{tests}.",
    )


def _overview_cell(expected_time: float, solved: int, runs: int, context: Context) -> Cell:
    if not context.words.has_axis:
        return count_cell(solved, runs, separator="/")
    return rounded_cell(expected_time).followed_by(
        " ({solved}/{runs})", solved=count_cell(solved), runs=count_cell(runs)
    )


def _time_to_best(context: Context) -> Iterator[Part]:
    runs, design = context.analysis.runs, context.analysis.records.design
    is_distinct = runs["copy_of"] == ""
    has_ended = runs["status"] != Status.UNFINISHED
    is_timed = runs["best_at"].notna() & (runs["effort"] > 0)
    runs = runs[is_distinct & has_ended & is_timed]
    if runs.empty or not design.has_values:
        return
    runs = runs.assign(share=runs["best_at"] / runs["effort"])
    medians = runs.groupby("algorithm")[["best_at", "effort", "share"]].median()
    rows = []
    for name in context.algorithms:
        if name in medians.index:
            best_at, effort, share = medians.loc[name].tolist()
            rows.append((name, rounded_cell(best_at), rounded_cell(effort), percent_cell(share)))
    pooled = "all runs and problems" if len(context.places) > 1 else "all runs"
    caption = paragraph(
        f"Each column is a median over {pooled}, and efforts are {in_units(design.effort_name)}.",
        "A small share means that most of a run is spent after its best value was found.",
    )
    columns = ["Algorithm", "Effort to its best", "Effort logged", "Share"]
    table = Table(
        "time-to-best",
        title="Time to the best solution",
        caption=caption,
        columns=columns,
        rows=merge_equal_rows(rows),
        keyed=True,
    )
    yield Part(tables=[table])
