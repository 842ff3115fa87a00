"""Each negative result as rows of its kind's table."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from reportgen.document.context import Context
from reportgen.document.parts import (
    Cell,
    count_cell,
    effort_cell,
    interval_cell,
    number_cell,
    p_value_cell,
    percent_cell,
    range_cell,
    target_cell,
)
from reportgen.document.wording import leaving_out, reason_for_ties
from reportgen.model.negatives import (
    EndedEarly,
    Loss,
    LostRuns,
    MeansDisagree,
    MissingRuns,
    Negative,
    NeverSolved,
    NoSingleWinner,
    Overtaken,
    Stagnation,
)
from reportgen.model.pairs import Lead, Means, Moment, Pair
from reportgen.model.verdicts import Scope, WithheldBecause
from reportgen.text import numbers
from reportgen.text.lists import prose_list

AT, FROM, TO, FIRST_LEAD, NEXT_LEAD = "At", "From", "To", "First lead", "Next lead"
EFFORT_COLUMNS = {AT, FROM, TO, FIRST_LEAD, NEXT_LEAD, "Passed at", "Shortest", "Longest", "Up to"}
CHANCE = "Chance"
ON_AVERAGE, WITH_GAPS = "*", "†"
_MOST_IDS = 6
_WHY_WITHHELD = {
    WithheldBecause.EFFORT_NOT_TESTED: "no pair of runs has both results",
    WithheldBecause.OTHER_COMPARISONS: "fails the correction for all comparisons",
    WithheldBecause.MEASURES_DISAGREE: "another measure names the other winner",
    WithheldBecause.LOSES_MOST_PAIRED_RUNS: "it does not win most pairs of runs",
}


@dataclass(frozen=True)
class Row:
    """`numbers` and `words` are cells by their heading; None leaves one empty. `remarks` share the last column."""

    algorithm: str
    other: str = ""
    numbers: Mapping[str, Cell | None] = field(default_factory=dict)
    words: Mapping[str, str] = field(default_factory=dict)
    remarks: tuple[str, ...] = ()


def rows_of(negative: Negative, context: Context) -> list[Row]:
    name, other = negative.algorithm, negative.other
    match negative:
        case Loss(lead=lead):
            at_end = {"Winner at the end": _winner_at_end(negative, context)} if context.words.has_axis else {}
            return [Row(name, other, _lead_numbers(lead), at_end, _lead_remarks(lead, context))]
        case Overtaken(lead=lead):
            return [Row(name, other, _lead_numbers(lead) | {"Passed at": _effort(lead.passed_at)})]
        case NoSingleWinner(kind="lead_change", pair=pair):
            return [_lead_change(pair, context)]
        case NoSingleWinner(kind="suggestive", pair=pair):
            return [_suggestion(lead, pair, context) for lead in pair.leads]
        case NoSingleWinner(kind="undecided", pair=pair):
            return [_undecided(pair, context)]
        case NoSingleWinner(kind="identical", pair=pair):
            until = _effort(pair.end.effort) if pair.end and pair.end.effort > 0 else None
            return [Row(name, other, {"Up to": until}, {"Reason": _why_identical(pair, context)})]
        case MeansDisagree(means=means):
            return [_means(means)]
        case NeverSolved(target=target):
            return [Row(name or "every algorithm", numbers={"Target": None if target is None else target_cell(target)})]
        case Stagnation():
            stuck = count_cell(negative.count, negative.runs)
            return [Row(name, numbers={"Runs": stuck, "Longest": _effort(negative.longest_effort)})]
        case LostRuns(ids=ids):
            return [Row(name, "", {"Runs": count_cell(len(ids), negative.runs)}, {"Which": prose_list(ids, _MOST_IDS)})]
        case EndedEarly():
            return [_ended_early(negative)]
        case MissingRuns():
            return [Row(name, "", {"Runs": count_cell(negative.count), "Usually": count_cell(negative.usual_count)})]
    return [Row(name, other)]


def _effort(effort: float | None) -> Cell | None:
    return None if effort is None or math.isnan(effort) else effort_cell(effort)


def _winner_at_end(loss: Loss, context: Context) -> str:
    pairs = context.analysis.pairs[context.places[loss.problem]]
    pair = next(pair for pair in pairs if {pair.a, pair.b} == {loss.algorithm, loss.other})
    return pair.winner_at_end or "none shown"


def _counts(moment: Moment) -> dict[str, Cell | None]:
    """Each side's solved or feasible runs, where those tell the two apart."""
    cells: dict[str, Cell | None] = {}
    if moment.measure == "success" and moment.solved:
        cells["Solved"], cells["Other solved"] = map(count_cell, moment.solved, moment.runs)
    if moment.feasible and moment.feasible != moment.runs:
        cells["Feasible"], cells["Other feasible"] = map(count_cell, moment.feasible, moment.runs)
    return cells


def _marked(cell: Cell, lead: Lead) -> Cell:
    """The cell with a mark, unless the lead is shown at every single effort of its span."""
    if lead.scope is Scope.AVERAGE:
        return cell.with_mark(ON_AVERAGE)
    return cell.with_mark(WITH_GAPS) if lead.share < 1 else cell


def _chance(lead: Lead) -> Cell | None:
    return percent_cell(lead.prob) if lead.best.measure == "value" else None


def _lead_numbers(lead: Lead) -> dict[str, Cell | None]:
    last, counts = _effort(lead.effort_to), _counts(lead.best)
    return {
        FROM: _effort(lead.effort_from),
        TO: last and _marked(last, lead),
        CHANCE: _chance(lead),
        AT: _effort(lead.best.effort) if counts else None,
        **counts,
    }


def _lead_remarks(lead: Lead, context: Context) -> tuple[str, ...]:
    in_final_value = lead.best.measure == "value" and context.words.design.is_solved_or_not
    return (
        "in the final value" if in_final_value else "",
        f"{lead.winner} also leads briefly elsewhere" if lead.elsewhere else "",
        f"{lead.winner} had {numbers.number(lead.effort_ratio, 2)} times the effort" if lead.effort_ratio else "",
        "" if lead.passed_at is None else f"{lead.winner} stops early and is passed{context.words.at(lead.passed_at)}",
        leaving_out(lead.best),
    )


def _lead_change(pair: Pair, context: Context) -> Row:
    first, second, *later = pair.leads
    words, cells = context.words, {}
    for lead, span, chance in (first, FIRST_LEAD, CHANCE), (second, NEXT_LEAD, "Next chance"):
        has_span = not math.isnan(lead.effort_from)
        cells[span] = _marked(range_cell(lead.effort_from, lead.effort_to, effort_cell), lead) if has_span else None
        cells[chance] = _chance(lead)
    remarks = [
        *(words.effect(lead.winner, lead.best) for lead in (first, second) if lead.best.measure != "value"),
        *(f"then {lead.winner} leads{words.extent_of(lead)}" for lead in later),
        *(remark for lead in pair.leads for remark in _lead_remarks(lead, context)),
    ]
    return Row(first.winner, second.winner, cells, remarks=tuple(remarks))


def _moment_numbers(moment: Moment) -> dict[str, Cell | None]:
    chance = percent_cell(moment.prob) if moment.measure == "value" else None
    return {AT: _effort(moment.effort), CHANCE: chance, **_counts(moment)}


def _suggestion(lead: Lead, pair: Pair, context: Context) -> Row:
    best = lead.best
    tests = {"Single p": p_value_cell(best.p), "Deciding p": p_value_cell(best.p_grid)}
    earlier = ""
    if (before := pair.before) and lead is pair.leads[0] and len(context.pairs) == 1:
        earlier = f"not significant{context.words.at(before.effort)} ({numbers.p_is(before.p)})"
    remarks = (_WHY_WITHHELD.get(lead.withheld_because, ""), earlier, leaving_out(best), *_pair_remarks(pair, context))
    return Row(lead.winner, lead.loser, _moment_numbers(best) | tests, remarks=remarks)


def _undecided(pair: Pair, context: Context) -> Row:
    if not (end := pair.end):
        return Row(pair.a, pair.b)
    cells, allowance = _moment_numbers(end), ""
    if end.assured is not None and not context.words.paired:
        ahead = pair.a if end.prob > 0.5 else pair.b
        allowance = f"{ahead} keeps only {numbers.percent(end.assured)} once rounding, gaps and stops are allowed for"
    elif cells[CHANCE] and not context.words.paired and not context.words.design.is_solved_or_not:
        cells[CHANCE] = interval_cell((end.prob, *pair.interval), percent_cell)
    return Row(pair.a, pair.b, cells, remarks=(allowance, leaving_out(end), *_pair_remarks(pair, context)))


def _pair_remarks(pair: Pair, context: Context) -> Iterator[str]:
    if pair.steadier:
        yield f"{pair.steadier} varies less"
    if pair.equivalent:
        yield "equivalent within the margin"
    if passing := pair.passing:
        yield f"{passing.stopped} stops early and is passed{context.words.at(passing.effort)}"


def _why_identical(pair: Pair, context: Context) -> str:
    return "every run failed" if context.words.have_all_failed(pair) else reason_for_ties(pair) or "all runs tie"


def _means(means: Means) -> Row:
    digits = numbers.digits_for([*means.means, *means.medians])
    cells = {AT: _effort(means.moment.effort), CHANCE: percent_cell(means.moment.prob)}
    cells["Mean"], cells["Other mean"] = (number_cell(mean, digits) for mean in means.means)
    cells["Median"], cells["Other median"] = (number_cell(median, digits) for median in means.medians)
    return Row(means.favoured, means.other, cells, remarks=(leaving_out(means.moment),))


def _ended_early(negative: EndedEarly) -> Row:
    cells = {
        "Runs": count_cell(len(negative.ids), negative.runs),
        "Shortest": _effort(negative.shortest_effort),
        "Longest": _effort(negative.longest_effort),
    }
    at_best = f"{negative.at_best} had the best value seen" if negative.at_best else ""
    return Row(negative.algorithm, "", cells, {"Which": prose_list(negative.ids, _MOST_IDS)}, (at_best,))
