"""The claims on average over these problems."""

from collections.abc import Sequence

from reportgen.document.context import Context
from reportgen.document.parts import Group, Part, Table, p_value_cell, percent_cell
from reportgen.document.scope import in_the_end, selection_of_pairs
from reportgen.model.overall import SuiteComparison, Window
from reportgen.text.numbers import effort
from reportgen.text.sentences import paragraph


def _when(comparison: SuiteComparison, context: Context) -> str:
    """The window in words, or nothing for final values."""
    if comparison.at_end:
        return in_the_end(context, pairwise=True).strip()
    if comparison.starts_differ:
        return "on average over the efforts that both ran on each problem"
    if comparison.ends_differ:
        first = context.words.with_unit(effort(comparison.effort_from), context.unit)
        return f"on average from {first} to the last effort that both ran on each problem"
    return f"on average{context.words.span(comparison.effort_from, comparison.effort_to, unit=context.unit)}"


def _common_span(along: Sequence[SuiteComparison], context: Context) -> str:
    spans = {_when(each, context) for each in along}
    return spans.pop() if len(spans) == 1 else "on average over the efforts that each pair shares"


def suite_part(context: Context) -> Part:
    overall = context.analysis.overall
    if not overall.suite:
        text = "A claim on average over these problems needs two shared problems, and repeated runs on at least half."
        return Part("On these problems", paragraphs=[text])
    text = paragraph(
        "A claim here is about these problems alone. It treats the runs as a sample, and weighs the problems alike.",
        _on_luck(context),
        "" if overall.suite_claims else "The data support no such claim.",
    )
    printed = [each for each in overall.suite if context.is_printed(each.a, each.b)]
    return Part("On these problems", paragraphs=[text], tables=[_suite_table(printed, context)] if printed else [])


def _on_luck(context: Context) -> str:
    if context.settings.independent:
        return "The author declares that runs with one id share no luck across problems."
    return "Where a run id recurs across problems, the test allows for a seed that is lucky on all of them."


def _windows_sentence(suite: Sequence[SuiteComparison], context: Context) -> str:
    final = _when(suite[0], context)
    if along := [each for each in suite if not each.at_end]:
        return f"Runs are compared {final}, and {_common_span(along, context)}."
    return f"Runs are compared {final}." if final else ""


def _verdict_words(comparison: SuiteComparison, first: str) -> str:
    """The outcome for the algorithm that heads the row."""
    if comparison.passed_lead:
        return "leads, but is passed" if comparison.passed_lead == first else "trails, but passes it"
    if not comparison.verdict.is_claim:
        return "undecided"
    outcome, passing = ("wins", "is passed") if comparison.winner == first else ("loses", "passes it")
    return f"{outcome}, but {passing} on {comparison.passed_on:,}" if comparison.passed_on else outcome


def _suite_table(suite: Sequence[SuiteComparison], context: Context) -> Table:
    """A row for each pair, with its windows side by side. The one that stands higher comes first."""
    place = context.analysis.answer.order.index
    by_pair: dict[tuple[str, ...], list[SuiteComparison]] = {}
    for each in suite:
        by_pair.setdefault(tuple(sorted((each.a, each.b), key=place)), []).append(each)
    rows = []
    for (first, second), windows in sorted(by_pair.items(), key=lambda entry: list(map(place, entry[0]))):
        row = [first, second]
        for each in windows:
            chance = each.prob_a_better if each.a == first else round(1 - each.prob_a_better, 9)
            row += [percent_cell(chance), p_value_cell(each.p), _verdict_words(each, first)]
        rows.append(row)
    has_average = any(each.window is Window.AXIS for each in suite)
    groups = [Group("At the end", 3), Group("On average over the run", 3)] if has_average else []
    opponent = "its partner" if context.settings.paired else "a run of the second"
    caption = paragraph(
        f"Chance is how often a run of the first beats {opponent}, ties counting half, as a mean over the problems "
        "that both ran.",
        selection_of_pairs(context, "suite.csv"),
        _windows_sentence(suite, context),
        "Runs without a result count as worst for the side that leads." if context.with_runs_left_out else "",
        "A lead at the end counts only as far as it stands when the rival has finished too."
        if any(note.kind == "horizon" for note in context.analysis.notes)
        else "",
        "Where it is passed, the row has the chance at the last common effort, and nothing is left to test."
        if any(each.passed_lead for each in suite)
        else "",
        "After the last record of an unfinished run, the doubt counts against the side that leads."
        if any(result.samples.unfinished.any() for result in context.analysis.problems)
        else "",
    )
    return Table(
        "suite-pairs",
        title="Each pair on these problems",
        caption=caption,
        columns=["Algorithm", "Against", *["Chance", "Adjusted p", "Verdict"] * (2 if has_average else 1)],
        rows=rows,
        labels=2,
        remarks=0 if has_average else 1,
        groups=groups,
    )
