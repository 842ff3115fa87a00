"""The numbers that a paper's text can quote through macros."""

import math
from collections.abc import Iterator, Mapping, Sequence

from reportgen.document.context import Context
from reportgen.document.sections.sizes import digits_of, size_text
from reportgen.model.sizes import Size
from reportgen.model.verdicts import Verdict
from reportgen.option_values import Effort, effort_on, is_per_dimension
from reportgen.text import numbers
from reportgen.text.lists import prose_range
from reportgen.version import VERSION
from reportgen.writers.tex.cells import ResultCells
from reportgen.writers.tex.text import NEVER_BREAK, Tex, escape_tex, key

MOST_SIZES = 5000  # Of single problems. TeX has room for only so many names, and a paper may read several reports.


def headline_numbers(context: Context, results: ResultCells) -> dict[str, str]:
    """Each macro's name after `\\rg`, and its plain text. That is empty where the study has no such thing."""
    analysis, settings, metric = context.analysis, context.settings, context.analysis.records.metric
    design = context.analysis.records.design
    runs = sorted(cell.runs for row in results for cell in row.values())
    longest_run = max(result.samples.horizons.max() for result in analysis.problems)
    decided = analysis.pairs_with_a_claim
    wins = losses = undecided = ""
    if analysis.leader:
        wins, losses, undecided = (f"{count:,}" for count in context.score(analysis.leader))
    return {
        "Algorithms": f"{len(context.algorithms):,}",
        "Problems": f"{len(analysis.problems):,}",
        "Runs": f"{sum(runs):,}",
        "RunsEach": prose_range([f"{runs[0]:,}", f"{runs[-1]:,}"]),
        "Budget": _budget_text(settings.budget or longest_run) if context.words.has_axis else "",
        "EffortName": design.effort_name,
        "ValueName": metric.name,
        "Level": numbers.level(settings.alpha),
        "Comparisons": f"{len(context.pairs):,}",
        "Decided": f"{decided:,}",
        "NotDecided": f"{len(context.pairs) - decided:,}",
        "LeadChanges": f"{analysis.outcomes[Verdict.BOTH]:,}",
        "Leader": analysis.leader,
        "LeaderWins": wins,
        "LeaderLosses": losses,
        "LeaderUndecided": undecided,
        "Version": VERSION,
    }


def _budget_text(budget: Effort) -> str:
    return numbers.number(effort_on(budget, 1), 10) + ("D" if is_per_dimension(budget) else "")


def look_ups(context: Context, results: ResultCells, with_narrow_page: Sequence[str]) -> Tex:
    pages = [rf"\rg@set{{narrow}}{{{figure}}}{{page}}{{2}}" for figure in with_narrow_page]
    return Tex("\n".join([*_definitions(context, results), *pages]))


def _definitions(context: Context, results: ResultCells) -> Iterator[str]:
    """Values are filed under the numbers of their names, since TeX has little room for long keys."""
    index = {name: place for place, name in enumerate(context.algorithms)}
    for kind, places in ("algorithm", index), ("problem", context.places):
        yield from (rf"\rg@name{{{kind}}}{{{key(name)}}}{{{place}}}" for name, place in places.items())
    if leader := context.analysis.leader:
        yield rf"\rg@name{{algorithm}}{{\rgLeader}}{{{index[leader]}}}"
    for a, b, wins, losses, undecided, *_ in context.analysis.tally.itertuples(index=False):
        yield rf"\rg@pair{{{index[a]}}}{{{index[b]}}}{{{wins:,}}}{{{losses:,}}}{{{undecided:,}}}"
    for place, row in enumerate(results):
        for name, cell in row.items():
            texts = {"median": cell.median, "solved": cell.solved, "mean": cell.mean, "sd": cell.sd}
            yield from _entries(index[name], place, texts)
    yield from _sizes(context, index)
    yield from _gaps(context, index)


def _entries(first: int | str, second: int | str, texts: Mapping[str, str]) -> Iterator[str]:
    for kind, text in texts.items():
        if text and text != numbers.MISSING:
            yield rf"\rg@set{{{kind}}}{{{first}}}{{{second}}}{{{escape_tex(text, NEVER_BREAK)}}}"


def _sizes(context: Context, index: Mapping[str, int]) -> Iterator[str]:
    """Each size from both sides. Of too many on single problems, only the leader's, and of too many of those none."""
    sizes, leader = context.analysis.sizes, context.analysis.leader
    places: dict[str, int | str] = {**context.places} if len(context.places) == 1 else {**context.places, "": "all"}
    on_problems = sizes.table[sizes.table["problem"] != ""]
    has_all = len(on_problems) <= MOST_SIZES
    has_leaders = bool(leader) and (on_problems[["a", "b"]] == leader).any(axis=1).sum() <= MOST_SIZES
    for problem, place in places.items():
        is_complete = has_all or place == "all"
        if not is_complete and not has_leaders:
            continue
        own = sizes.on(problem, None if is_complete else leader)
        for size in (each.seen_from(name) for each in own for name in (each.a, each.b)):
            pair = f"{index[size.a]}@{index[size.b]}"
            yield rf"\rg@set{{{size.kind}}}{{{pair}}}{{{place}}}{{{_estimate_and_limits(size)}}}"


def _estimate_and_limits(size: Size) -> str:
    values = size.estimate, size.low, size.high
    texts = ["" if math.isnan(value) else size_text(value, digits_of(size)) for value in values]
    return "".join(f"{{{escape_tex(text, NEVER_BREAK)}}}" for text in texts)


def _gaps(context: Context, index: Mapping[str, int]) -> Iterator[str]:
    table = context.analysis.best_known
    for problem, value in dict(zip(table["problem"], table["best_known"], strict=True)).items():
        yield from _entries("", context.places[problem], {"best known": numbers.number(value, 12)})
    for row in table.to_dict("records"):
        texts = {
            "best gap": numbers.fixed_point(row["best_gap"], _gap_decimals(row["best_gap"])),
            "mean gap": numbers.fixed_point(row["mean_gap"], _gap_decimals(row["mean_gap"])),
            "best": numbers.number(row["best"], 12),
            "hits": numbers.fixed_point(row["hits"]),
        }
        yield from _entries(index[row["algorithm"]], context.places[row["problem"]], texts)


def _gap_decimals(gap: float) -> int:
    """Two, or as many as keep a gap from looking like none."""
    return max(2, -math.floor(math.log10(abs(gap)))) if 0 < abs(gap) < 1 else 2
