"""Words that say how far a conclusion over problems reaches: which problems, which effort, how precise."""

import math
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

import numpy as np

from reportgen.document.context import MOST_PAIRS, Context
from reportgen.model.verdicts import Verdict
from reportgen.text.lists import prose_list
from reportgen.text.numbers import number, percent, percent_with_decimal


def on_these_problems(problems: int) -> str:
    return f"on these {problems:,} problems" if problems > 1 else "on this problem"


def on_which_problems(resampled: str, problems: int) -> str:
    return "on problems like these" if resampled == "problems" else on_these_problems(problems)


def in_the_end(context: Context, pairwise: bool = False) -> str:
    """Where results are final. A pair ends with its shorter side; ranks and averages end with most algorithms.

    The final result of a solver is the time that it took.
    """
    if on_solve_times(context):
        unit = context.analysis.records.design.effort_name
        return f" in {unit} to solve" if unit.endswith("s") else f" by the {unit} needed to solve"
    if not context.words.has_axis:
        return ""
    for result in context.analysis.problems:
        points = result.comparisons.last_common_point if pairwise else np.array([result.samples.shown])
        if ((points >= 0) & (points < len(result.samples.efforts) - 1)).any():
            return (
                " at each pair's last common effort" if pairwise else " at the last effort that most algorithms reach"
            )
    if context.settings.at:
        return context.words.at(context.chosen_efforts[-1], context.unit)
    return " at the end of the budget" if context.settings.budget else " at the end of the runs"


def when_wins_count(context: Context) -> str:
    """Where a pair's counted verdict is taken. That of solve times belongs to no one effort."""
    return "" if on_solve_times(context) else in_the_end(context, pairwise=True)


def spared_losses(context: Context) -> str:
    names = context.with_runs_left_out
    return f"Runs without a result cause no loss, which may flatter {prose_list(names, 4)}." if names else ""


def lost_runs_count_as(outcome: str, context: Context) -> str:
    """For a figure in which runs without a result are worst, unless the user has chosen to drop them."""
    if any(result.samples.unknown for result in context.analysis.problems):
        names = prose_list(context.with_runs_left_out, 4)
        return f"Runs without a result count as {outcome}, which may understate {names}."
    return context.caveat.strip()


def on_solve_times(context: Context) -> bool:
    return context.analysis.records.design.is_solved_or_not


def meaning_of_a_faster_win(context: Context) -> str:
    """What `counted_verdict` counts for solve times."""
    design = context.analysis.records.design
    or_value = f", or to end with a better {design.metric.name}," if design.has_values else ""
    return (
        f"To win is to be shown faster{or_value} on a problem: ahead at some effort or over a span of efforts, "
        "and nowhere shown to be behind."
    )


def selection_of_pairs(context: Context, file: str) -> str:
    """What the caption of a table of pairs says where it cannot hold them all."""
    if len(context.analysis.tally) <= MOST_PAIRS:
        return ""
    return f"Only pairs with {context.analysis.answer.subject} are printed; the file {file} has the rest."


def winner_words(a: str, b: str, verdict: int) -> str:
    return {Verdict.A.value: f"{a} wins", Verdict.B.value: f"{b} wins"}.get(verdict, "undecided")


def on_successes(context: Context) -> bool:
    return context.analysis.problems[0].samples.main_name == "success"


def rate_difference(prob: float) -> str:
    """In percentage points. For successes, the chance of winning is one half plus half the difference of the rates."""
    sign = "+" if prob >= 0.5 else ""
    digits = 3 if abs(prob - 0.5) > 0.49 else 2  # Two digits would round 99.6 to 100.
    return f"{sign}{number(200 * (prob - 0.5), digits)}"


def effort_caution(wins: Sequence[tuple[str, str]], context: Context) -> str:
    """A sentence on those of these (winner, loser) pairs in which the winner had far more effort."""
    ratios = context.analysis.effort_ratios
    unequal = sorted((win for win in wins if win in ratios), key=lambda win: -ratios[win])
    clauses = [f"{winner} beats {loser}{context.words.more_effort(ratios[winner, loser])}" for winner, loser in unequal]
    return f"The efforts are unequal: {prose_list(clauses, 4)}." if clauses else ""


class Highest(NamedTuple):
    place: int
    names: str  # of all who have it
    is_tie: bool


def highest_of(values: np.ndarray, context: Context) -> Highest:
    """The highest of the algorithms' values."""
    rounded = np.where(np.isnan(values), -np.inf, values).clip(-1e200, 1e200).round(9)
    places = np.flatnonzero(rounded == rounded.max()).tolist()
    names = [context.analysis.records.algorithms[place] for place in places]
    return Highest(place=places[0], names=prose_list(names, 4), is_tie=len(places) > 1)


def percent_for(estimate: Iterable[float]) -> Callable[[float], str]:
    """Whole percentages, with a decimal where an interval is too narrow for them."""
    _, low, high = estimate
    return percent_with_decimal if 0 < high - low < 0.015 else percent


def with_scope(estimate: Iterable[float], spell: Callable[[float], str], resampled: str, context: Context) -> str:
    value, low, high = estimate
    if math.isnan(low):
        return spell(value)
    reach = " for problems like these" if resampled == "problems" else ""
    return f"{spell(value)} ({context.confidence} interval{reach}: {spell(low)} to {spell(high)})"
