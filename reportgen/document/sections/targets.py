"""The section on time to target."""

from collections.abc import Iterator

import pandas as pd

from reportgen.document.context import Context
from reportgen.document.parts import Figure, Part, Section, Table, percent_cell, rounded_cell
from reportgen.document.scope import highest_of, lost_runs_count_as, on_these_problems, percent_for, with_scope
from reportgen.document.sections.distributions import distribution_figure, is_drawn, subset_parts, which_targets
from reportgen.document.sections.experiment import merge_equal_rows
from reportgen.document.sections.scaling import cactus_figure, scaling_parts
from reportgen.document.sections.target_tables import target_tables
from reportgen.figures.plots.axes import share_axis
from reportgen.figures.plots.over_problems import performance_profile
from reportgen.model.overall import Runtimes
from reportgen.model.records import Status
from reportgen.model.samples import Ladder
from reportgen.text.lists import count_of, prose_list
from reportgen.text.names import in_units
from reportgen.text.numbers import percent
from reportgen.text.sentences import capitalise, paragraph

_LADDERS = {
    Ladder.ERRORS: "The runtime distribution counts {targets} instead; an error is the distance from the optimum.",
    Ladder.DATA: "The runtime distribution counts targets from the data instead, in even steps or ratios from a "
    "typical first value to the best value seen.",
}
_GAP_MEASURED_FROM = {"within": "best known value", "data": "best value seen"}  # By the origin of a target.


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
    parts = [Part(paragraphs=paragraphs, plates=[*figures, *cactus], tables=target_tables(targets, context))]
    parts += [*_time_to_best(context), *by_subset]
    title = "Time to target" if design.has_effort_axis else "Success at a target"
    return Section(title, [*parts, *scaling_parts(context)])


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
