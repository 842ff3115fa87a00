"""Whether all runs are accounted for."""

from collections.abc import Iterator

from reportgen.document.context import Context
from reportgen.document.lost_runs import lost_run_findings
from reportgen.document.parts import Sentence
from reportgen.document.sections.experiment import grouped_notes
from reportgen.model.negatives import EndedEarly, LostRuns, MissingRuns
from reportgen.text.lists import count_of, word_for

_MOST_IMBALANCES = 3


def runs(context: Context) -> Iterator[Sentence]:
    analysis = context.analysis
    if not analysis.negatives_of(LostRuns):
        yield Sentence(_all_accounted_for(context), "experiment")
    yield from lost_run_findings(context)
    yield from _flaws(context)
    imbalances = [note for note in analysis.notes if note.kind == "imbalance"]
    for line in grouped_notes(imbalances, analysis.records)[:_MOST_IMBALANCES]:
        yield Sentence(line, "notes")


def _all_accounted_for(context: Context) -> str:
    table = context.analysis.runs
    if len(table) == 1:
        return "There is one run."
    if not context.words.design.is_solved_or_not:
        return f"All {len(table):,} runs have a result."
    solved = int(table["solved"].eq(True).sum())
    if solved == len(table):
        return f"All {solved:,} runs were solved."
    return f"Of the {len(table):,} runs, {solved:,} {word_for(solved, 'was', 'were')} solved."


def _flaws(context: Context) -> Iterator[Sentence]:
    analysis = context.analysis
    if ended_early := sum(len(each.ids) - each.at_best for each in analysis.negatives_of(EndedEarly)):
        yield Sentence(f"{count_of(ended_early, 'run')} ended early.", "table-negative-ended_early")
    if copies := int((analysis.runs["copy_of"] != "").sum()):
        yield Sentence(f"{count_of(copies, 'run')} repeated others and did not count.", "notes")
    if gaps := sum(each.count == 0 for each in analysis.negatives_of(MissingRuns)):
        yield Sentence(
            f"In {count_of(gaps, 'case')} an algorithm has no runs on a problem.", "table-negative-missing_runs"
        )
