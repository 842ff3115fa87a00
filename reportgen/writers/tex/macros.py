"""The numbers that a paper's text can quote through macros."""

from collections.abc import Iterator

from reportgen.document.context import Context
from reportgen.model.verdicts import Verdict
from reportgen.option_values import Effort, effort_on, is_per_dimension
from reportgen.text import numbers
from reportgen.text.lists import prose_range
from reportgen.version import VERSION
from reportgen.writers.tex.cells import ResultCells
from reportgen.writers.tex.text import NEVER_BREAK, Tex, escape_tex, key


def headline_numbers(context: Context, results: ResultCells) -> dict[str, str]:
    """Each macro's name after `\\rg`, and its plain text. That is empty where the study has no such thing."""
    analysis, settings, metric = context.analysis, context.settings, context.analysis.records.metric
    design = context.analysis.records.design
    runs = sorted(cell.runs for row in results.rows for cell in row.values())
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


def look_ups(context: Context, results: ResultCells) -> Tex:
    return Tex("\n".join(_definitions(context, results)))


def _definitions(context: Context, results: ResultCells) -> Iterator[str]:
    """Values are filed under the numbers of their names, since TeX has little room for long keys."""
    index = {name: place for place, name in enumerate(context.algorithms)}
    for kind, places in ("algorithm", index), ("problem", context.places):
        yield from (rf"\rg@name{{{kind}}}{{{key(name)}}}{{{place}}}" for name, place in places.items())
    if leader := context.analysis.leader:
        yield rf"\rg@name{{algorithm}}{{\rgLeader}}{{{index[leader]}}}"
    for a, b, wins, losses, undecided, *_ in context.analysis.tally.itertuples(index=False):
        yield rf"\rg@pair{{{index[a]}}}{{{index[b]}}}{{{wins:,}}}{{{losses:,}}}{{{undecided:,}}}"
    for place, row in enumerate(results.rows):
        for name, cell in row.items():
            for kind, text in ("median", cell.median), ("solved", cell.solved):
                if text:
                    yield rf"\rg@set{{{kind}}}{{{index[name]}}}{{{place}}}{{{escape_tex(text, NEVER_BREAK)}}}"
