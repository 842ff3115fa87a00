"""Advice on options, for whoever builds the report. It goes to the terminal, since reviewers read the documents."""

from collections.abc import Iterable, Iterator

from reportgen.document.context import Context
from reportgen.document.parts import Sentence
from reportgen.document.sections.checklist import STATEMENTS
from reportgen.model.negatives import EndedEarly
from reportgen.model.records import Note
from reportgen.settings import flag
from reportgen.text.lists import prose_list


def hints_of(items: Iterable[Note | Sentence]) -> list[str]:
    """Each distinct hint once."""
    return list(dict.fromkeys(item.hint for item in items if item.hint))


def report_hints(context: Context, sentences: Iterable[Sentence]) -> list[str]:
    """Those of `sentences` and the notes, then what may change a verdict, then what would add to the report."""
    hints = hints_of([*sentences, *(note for each in context.metrics for note in each.analysis.notes)])
    for each in context.metrics:
        hints += _on_verdicts(each)
    return list(dict.fromkeys([*hints, *_on_content(context)]))


def _on_verdicts(context: Context) -> Iterator[str]:
    analysis, settings = context.analysis, context.settings
    if analysis.passings and not settings.budget:
        names = prose_list(list(dict.fromkeys(stopped for stopped, _ in analysis.passings)), 3)
        yield f"The runs of {names} stop early and are passed. If all had the same budget, state it with --budget."
    if any(each.at_best for each in analysis.negatives_of(EndedEarly)):
        yield "Some runs end early at the best value seen. If runs stop there, state that value with --target."
    if any(result.samples.unfinished.any() for result in analysis.problems):
        yield "Some runs count as unfinished. If runs stop by a rule of their own, say so in a status column."
    if _shared_luck_may_cost_a_claim(context):
        yield (
            "Claims on average allow for a seed that is lucky on every problem, which costs power. "
            "If runs with one id share no luck, add --independent."
        )


def _shared_luck_may_cost_a_claim(context: Context) -> bool:
    overall, runs = context.analysis.overall, context.analysis.runs
    if context.settings.independent or context.single_runs:
        return False
    claimed = {frozenset((claim.winner, claim.loser)) for claim in overall.suite_claims}
    is_open = any(frozenset((each.a, each.b)) not in claimed for each in overall.suite)
    return is_open and bool(runs.duplicated(["algorithm", "run"]).any())


def _on_content(context: Context) -> Iterator[str]:
    analysis, settings, design = context.analysis, context.settings, context.words.design
    if analysis.planning.undecided and design.has_values and not settings.margin and not context.single_runs:
        yield "To learn whether undecided pairs are equivalent, name the least difference that matters with --margin."
    if 0 < (pages := len(context.places_with_a_page)) < len(context.places):
        yield f"Only {pages:,} of the {len(context.places):,} problems have a page. Choose which with --show."
    if settings.preset == "weekly" and not analysis.gate:
        yield "To compare with an earlier report, name its folder with --baseline."
    if settings.preset != "supplement":
        return
    targets = analysis.tables["targets"]
    if design.has_values and not settings.within and targets["origin"].eq("data").all():
        yield "To count runs as solved, set a target with --target, or with --optima and --within."
    unstated = [flag(option) for option in STATEMENTS if not getattr(settings, option)]
    unstated += [] if settings.descriptions else [flag("descriptions")]
    if unstated:
        yield f"To complete the reviewer's checklist, describe the study with {prose_list(unstated)}."
