"""Claims on average over these problems: their sentences for the first page, and their table."""

from collections.abc import Iterator, Sequence

from reportgen.document.context import Context
from reportgen.document.parts import Part, Sentence, Table, p_value_cell, percent_cell
from reportgen.document.scope import (
    MOST_PAIRS,
    VERDICT_WORDS,
    effort_caution,
    in_the_end,
    on_successes,
    rate_difference,
    short_effect,
    with_more_wins,
)
from reportgen.model.overall import SuiteComparison, Window
from reportgen.text.lists import count_of, prose_list, word_for
from reportgen.text.numbers import effort, percent
from reportgen.text.sentences import paragraph

_MOST_WINNERS = 3
_MOST_SPANS = 2


def suite_findings(context: Context) -> Iterator[Sentence]:
    """The final outcome, and then what holds on average along the axis. Without any claim there is nothing to say."""
    overall = context.analysis.overall
    claims = overall.suite_claims
    if not claims:
        return
    final = [claim for claim in claims if claim.at_end]
    along = [claim for claim in claims if not claim.at_end]
    won_at_end = {(claim.winner, claim.loser) for claim in final}
    # Whoever wins only along the axis against some rival is given with all its wins there.
    winners = {claim.winner for claim in along if (claim.winner, claim.loser) not in won_at_end}
    others = [claim for claim in along if claim.winner in winners]
    outcome = _final_outcome(final, [each for each in overall.suite if each.at_end], context)
    lasting = [claim for claim in along if (claim.winner, claim.loser) in won_at_end]
    yield Sentence(paragraph(outcome, _also_along_the_axis(lasting, len(final), context)), "overall")
    if others:
        yield Sentence(paragraph(*_along_the_axis(others, context)), "overall")


def _which_problems(comparisons: Sequence[SuiteComparison], context: Context) -> str:
    counts = {each.problems for each in comparisons}
    if counts == {len(context.places)}:
        return f"these {len(context.places):,} problems"
    return f"the {min(counts):,} problems that both ran" if len(counts) == 1 else "the problems that both ran"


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


def _final_outcome(claims: Sequence[SuiteComparison], tested: Sequence[SuiteComparison], context: Context) -> str:
    opening = f"On average over {_which_problems(claims or tested, context)}"
    if when := _when(tested[0], context):
        opening += f", {when}"
    if not claims:
        focus = context.settings.focus
        outcome = f"no difference from {focus} is shown" if focus else "no algorithm is shown to beat another"
        return f"{opening}, {outcome}."
    undecided = len(tested) - len(claims)
    return paragraph(
        f"{opening}, {_winners(claims, context, explain=True)}.{_caution(claims, context)}",
        f"Of the {len(tested):,} pairs, {undecided:,} {word_for(undecided, 'is', 'are')} undecided."
        if undecided
        else "",
    )


def _caution(claims: Sequence[SuiteComparison], context: Context) -> str:
    return effort_caution([(claim.winner, claim.loser) for claim in claims], context)


def _along_the_axis(claims: Sequence[SuiteComparison], context: Context) -> Iterator[str]:
    """A sentence for each span of efforts, since pairs can differ in how long both ran."""
    by_span: dict[str, list[SuiteComparison]] = {}
    for claim in sorted(claims, key=lambda claim: -claim.prob):
        by_span.setdefault(_when(claim, context), []).append(claim)
    spans = list(by_span.items())
    more = sum(len(own) for _, own in spans[_MOST_SPANS:])
    for place, (when, own) in enumerate(spans[:_MOST_SPANS] if more > 1 else spans):
        winners = _winners(own, context, explain=not place)
        yield f"Over {_which_problems(own, context)}, {when}, {winners}."
    if more > 1:
        yield f"The file suite.csv has {more:,} more."


def _also_along_the_axis(claims: Sequence[SuiteComparison], wins_at_end: int, context: Context) -> str:
    if not claims:
        return ""
    when = _common_span(claims, context)
    if len(claims) == wins_at_end:
        return f"{word_for(wins_at_end, 'This lead also holds', 'These leads also hold')} {when}."
    return f"Of the leads, {len(claims):,} also {word_for(len(claims), 'holds', 'hold')} {when}."


def _winners(claims: Sequence[SuiteComparison], context: Context, explain: bool) -> str:
    """A clause for each winner, the one with most wins first. With `explain`, the first size says what it measures."""
    wins: dict[str, list[SuiteComparison]] = {}
    for claim in sorted(claims, key=lambda claim: claim.prob):
        wins.setdefault(claim.winner, []).append(claim)
    winners = sorted(wins, key=lambda name: (-len(wins[name]), -sum(claim.prob for claim in wins[name])))
    first = wins[winners[0]][0] if explain else None
    most_losers = 5 if len(context.algorithms) < 7 else 3
    clauses = []
    for winner in winners:
        losers = [f"{claim.loser} ({_size(claim, context, explain=claim is first)})" for claim in wins[winner]]
        clauses.append(f"{winner} beats {prose_list(losers, most_losers)}")
    return with_more_wins(clauses, [len(wins[winner]) for winner in winners], _MOST_WINNERS)


def _size(claim: SuiteComparison, context: Context, explain: bool) -> str:
    if on_successes(context) and claim.window is not Window.SOLVE_TIME:
        points = f"mean success rate {rate_difference(claim.prob)} percentage points"
        size = points if explain else short_effect(claim.prob, context)
    else:
        size = context.words.chance(claim.winner, claim.prob) if explain else percent(claim.prob)
    if claim.passed_on:
        size += f"; but it stops early, and is passed on {count_of(claim.passed_on, 'problem')}"
    return size


def suite_part(context: Context) -> Part:
    overall = context.analysis.overall
    if not overall.suite:
        text = "A claim on average over these problems needs two shared problems, and repeated runs on most."
        return Part("On these problems", paragraphs=[text])
    is_short = sum(each.at_end for each in overall.suite) <= MOST_PAIRS
    sentences = [
        "A claim here is about these problems alone. It treats the runs as a sample, and weighs the problems alike.",
        _on_luck(context),
        "" if overall.suite_claims else "The data support no such claim.",
        "" if is_short else f"The file suite.csv has all {count_of(len(overall.suite_claims), 'claim')}.",
    ]
    tables = [_suite_table(context)] if is_short else []
    return Part("On these problems", paragraphs=[paragraph(*sentences)], tables=tables)


def _on_luck(context: Context) -> str:
    if context.settings.independent:
        return "The author declares that runs with one id share no luck across problems (--independent)."
    return (
        "Where a run id recurs across problems, the test allows for a seed that is lucky on all of them. "
        "That costs power with few ids, and --independent declares that there is no such luck."
    )


def _windows_sentence(suite: Sequence[SuiteComparison], context: Context) -> str:
    final = _when(suite[0], context)
    if along := [each for each in suite if not each.at_end]:
        return f"Runs are compared {final}, and {_common_span(along, context)}."
    return f"Runs are compared {final}." if final else ""


def _verdict_words(comparison: SuiteComparison) -> str:
    if comparison.passed_lead:
        return f"{'a' if comparison.passed_lead == comparison.a else 'b'} leads, but is passed"
    return VERDICT_WORDS[comparison.verdict]


def _suite_table(context: Context) -> Table:
    suite = context.analysis.overall.suite
    columns: dict[str, Sequence[str]] = {"a": [each.a for each in suite], "b": [each.b for each in suite]}
    if any(each.window is Window.AXIS for each in suite):
        columns["Window"] = ["end" if each.at_end else "average" for each in suite]
    labels = len(columns)
    columns["Chance that a wins"] = [percent_cell(each.prob_a_better) for each in suite]
    columns["Adjusted p"] = [p_value_cell(each.p) for each in suite]
    columns["Verdict"] = [_verdict_words(each) for each in suite]
    opponent = "its partner in b" if context.settings.paired else "a run of b"
    caption = paragraph(
        f"The chance that a run of a beats {opponent}, ties counting half, as a mean over the problems that both ran.",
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
    rows = list(zip(*columns.values(), strict=True))
    title = "Each pair on these problems"
    return Table(
        "suite-pairs", title=title, caption=caption, columns=list(columns), rows=rows, labels=labels, remarks=1
    )
