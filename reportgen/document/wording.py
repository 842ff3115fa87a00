"""Each verdict in words. Every output that states one takes it from here."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

from reportgen.model.design import Design
from reportgen.model.pairs import Lead, Means, Moment, Pair
from reportgen.model.verdicts import Scope, Verdict, WithheldBecause
from reportgen.text import numbers
from reportgen.text.lists import count_of, prose_list, prose_range, word_for
from reportgen.text.numbers import digits_for, level_in_percent, number, p_is, percent
from reportgen.text.sentences import capitalise, paragraph

EXACT_TESTS = {"value": "Mann-Whitney", "success": "Boschloo", "feasible": "Boschloo"}
_WHY_WITHHELD = {
    WithheldBecause.EFFORT_NOT_TESTED: "but no paired runs have a result on both sides",
    WithheldBecause.OTHER_COMPARISONS: "but not once all the comparisons in this report are allowed for",
    WithheldBecause.MEASURES_DISAGREE: "but another measure names the other winner",
    WithheldBecause.LOSES_MOST_PAIRED_RUNS: "but it does not win most pairs",
}


def left_out_caveat(algorithms: Sequence[str]) -> str:
    """A sentence for figures from which runs of these algorithms are left out, or nothing if there are none."""
    return f"Runs without a result are left out, which may flatter {prose_list(algorithms, 4)}." if algorithms else ""


def name_problems(names: Sequence[str]) -> str:
    """A problem that is called 9 must not be read as a count."""
    is_numbered = any(name.isdigit() for name in names)
    return f"{word_for(len(names), 'problem')} {prose_list(names)}" if is_numbered else prose_list(names)


def reason_for_ties(pair: Pair) -> str:
    """Why all runs of the pair tie at the end, as a clause; or nothing if they merely have equal values."""
    if pair.end and pair.end.feasible == (0, 0):
        return "no run is feasible"
    if pair.end and pair.end.measure == "success" and pair.end.solved == (0, 0):
        return "no run is solved"
    return "every run is solved" if pair.all_solved else ""


def leaving_out(moment: Moment) -> str:
    """A phrase on the runs that the moment's figures lack, or nothing."""
    return f"leaving out {count_of(moment.left_out, 'run')} without a result" if moment.left_out else ""


@dataclass(frozen=True, kw_only=True)
class Wording:
    """`all_failed` has each problem and algorithm of which every run failed."""

    design: Design
    alpha: float
    paired: bool
    all_failed: frozenset[tuple[str, str]]

    @property
    def has_axis(self) -> bool:
        return self.design.has_effort_axis

    def with_unit(self, amount: str, unit: str = "") -> str:
        """A plural unit follows the amount, as in "83 seconds", and any other leads it, as in "epoch 83"."""
        unit = unit or self.design.effort_name
        noun, per, divisor = unit.partition(" per ")
        if not noun.endswith("s"):
            return f"{unit} {amount}"
        if amount == "1":
            return f"1 {noun.removesuffix('s')}{per}{divisor}"
        return f"{amount} {unit}"

    def _effort(self, effort: float, unit: str = "") -> str:
        return self.with_unit(numbers.effort(effort), unit)

    def at(self, effort: float, unit: str = "") -> str:
        """ " at 83 seconds", or nothing for final values."""
        return "" if math.isnan(effort) else f" at {self._effort(effort, unit)}"

    def _opening_at(self, effort: float) -> str:
        """ "at 83 seconds, " to open a clause, or nothing for final values."""
        return "" if math.isnan(effort) else f"at {self._effort(effort)}, "

    def span(self, first: float, last: float, share: float = 1.0, unit: str = "") -> str:
        if math.isnan(first) or first == last:
            return self.at(first, unit)
        start, end = numbers.effort(first), numbers.effort(last)
        rounded = [numbers.rough_effort(effort) for effort in (first, last)]
        about = ""
        if rounded[0] != rounded[1] and rounded[0] != start:
            about, (start, end) = "about ", rounded
        elif rounded[0] != rounded[1] and rounded[1] != end:
            end = f"about {rounded[1]}"
        ends = about + self.with_unit(f"{start} to {end}", unit)
        if share == 1:
            return f" from {ends}"
        return f" at most efforts from {ends}" if share > 0.5 else f" at some efforts from {ends}"

    def extent(self, scope: Scope, first: float, last: float, share: float, unit: str = "") -> str:
        """Where a claim holds: " from 10 to 83 seconds", or " on average from 10 to 83 seconds"."""
        if scope == Scope.AVERAGE:
            return f" on average{self.span(first, last, unit=unit)}"
        return self.span(first, last, share, unit)

    def extent_of(self, lead: Lead) -> str:
        return self.extent(lead.scope, lead.effort_from, lead.effort_to, lead.share)

    def on(self, problem: str) -> str:
        return f" on {name_problems([problem])}" if problem else ""

    def chance(self, name: str, prob: float) -> str:
        if self.paired:
            return f"{name} wins {percent(prob)} of the paired runs"
        return f"a run of {name} wins {percent(prob)} of the time"

    def effect(self, name: str, moment: Moment) -> str:
        return self._size(name, moment) + self._runs_left_out(moment)

    def _size(self, name: str, moment: Moment) -> str:
        if moment.measure == "success" and moment.solved:
            (own, other), (runs, others) = moment.solved, moment.runs
            return f"{name} solves {own} of {runs} runs against {other} of {others}"
        if moment.measure == "feasible" and moment.feasible:
            (own, other), (runs, others) = moment.feasible, moment.runs
            return f"{name} is feasible in {own} of {runs} runs against {other} of {others}"
        return self.chance(name, moment.prob)

    def _runs_left_out(self, moment: Moment) -> str:
        return f", {leaving_out(moment)}" if moment.left_out else ""

    def more_effort(self, ratio: float | None) -> str:
        """ " with 1,000 times the effort in evaluations", or nothing where the efforts are alike."""
        if not ratio:
            return ""
        rounded = float(f"{ratio:.2g}")
        return f" with {number(rounded)} times the effort in {self.design.effort_name}"

    def lead(self, lead: Lead, problem: str = "") -> str:
        """A claim, without its full stop."""
        if lead.best.measure == "value" and self.design.is_solved_or_not:
            scope = f" in final {self.design.metric.name}"
        else:
            scope = self.extent_of(lead)
        text = f"{lead.winner} beats {lead.loser}{self.on(problem)}{scope} ({self._size_of_lead(lead)})"
        if lead.elsewhere:
            text += ", and briefly elsewhere"
        if lead.effort_ratio:
            text += f", but{self.more_effort(lead.effort_ratio)}"
        if lead.passed_at is not None:
            text += f", but its runs stop early, and {self._passes(lead.loser, lead.passed_at)}"
        return text

    def _size_of_lead(self, lead: Lead) -> str:
        best = lead.best
        when = self.at(best.effort) if lead.points > 1 else ""
        in_values = best.measure == "value"
        size = self.chance(lead.winner, lead.prob) if in_values else self._size(lead.winner, best) + when
        if best.measure != "feasible" and best.feasible and best.feasible != best.runs:
            feasibility = self._size(lead.winner, replace(best, measure="feasible"))
            size += f"; {feasibility}{when}" if in_values else f"; {feasibility}"
        return size + self._runs_left_out(best)

    def pair(self, pair: Pair, named: bool = True) -> str:
        """A comparison without a single winner. `named` adds the problem."""
        problem = pair.problem if named else ""
        return paragraph(self._outcome(pair, problem), self._early_stop(pair), self.equivalence(pair))

    def _early_stop(self, pair: Pair) -> str:
        passing = pair.passing
        if not passing or any(lead.shown for lead in pair.leads):
            return ""
        return f"The runs of {passing.stopped} stop early, and {self._passes(passing.going, passing.effort)}."

    def equivalence(self, pair: Pair) -> str:
        if not pair.equivalent or not pair.end:
            return ""
        difference = capitalise(f"{self._opening_at(pair.end.effort)}their difference in {self.design.metric.name}")
        if pair.end_verdict.is_claim:
            return f"{difference} is real, but within the margin."
        there = " there" if self.has_axis else ""
        return f"{difference} is shown to lie within the margin, which makes them equivalent{there}."

    def _passes(self, name: str, effort: float) -> str:
        return f"{name} passes their final results{self.at(effort)}"

    def _interval(self, pair: Pair) -> str:
        if pair.end and pair.end.assured is not None and not self.paired:
            ahead, assured = pair.a if pair.end.prob > 0.5 else pair.b, percent(pair.end.assured)
            return f"; with rounding, gaps and early stops allowed for, {ahead} keeps only {assured}"
        if self.paired or not pair.end or pair.end.measure != "value" or self.design.is_solved_or_not:
            return ""
        confidence = level_in_percent(1 - self.alpha)
        return f"; {confidence} interval {percent(pair.interval[0])} to {percent(pair.interval[1])}"

    def _outcome(self, pair: Pair, problem: str) -> str:
        both, where = f"{pair.a} and {pair.b}", self.on(problem)
        match pair.outcome:
            case Verdict.BOTH:
                return f"The lead changes hands{where}: {'; '.join(map(self.lead, pair.leads))}."
            case Verdict.SUGGESTIVE:
                suggestions = [self._suggestion(lead, pair, problem) for lead in pair.leads]
                return paragraph(*suggestions, self._spread(pair))
            case Verdict.UNDECIDED:
                detail = f" ({self._moment(pair.a, pair.end)}{self._interval(pair)})" if pair.end else ""
                return paragraph(f"{both} are undecided{where}{detail}.", self._spread(pair))
            case Verdict.IDENTICAL if self.have_all_failed(pair):
                return f"Every run of {both} failed{where}."
            case Verdict.IDENTICAL:
                until = f" up to {self._effort(pair.end.effort)}" if pair.end and pair.end.effort > 0 else ""
                return f"{both} have identical results{where}{until}: {self._why_identical(pair)}."
            case Verdict.UNOBSERVED:
                return f"{both} cannot be compared{where}: their logs share no effort."
        raise ValueError("A comparison with a single winner is told by its lead.")

    def have_all_failed(self, pair: Pair) -> bool:
        return self.all_failed >= {(pair.problem, pair.a), (pair.problem, pair.b)}

    def _why_identical(self, pair: Pair) -> str:
        past_target = ", and values past the target are not compared" if pair.all_solved else ""
        return (reason_for_ties(pair) or "all their runs tie") + past_target

    def _moment(self, name: str, moment: Moment) -> str:
        return self._opening_at(moment.effort) + self.effect(name, moment)

    def _spread(self, pair: Pair) -> str:
        if pair.steadier is None:
            return ""
        return f"The runs of {pair.steadier} vary less." if pair.steadier else "Neither varies clearly less."

    def _suggestion(self, lead: Lead, pair: Pair, problem: str) -> str:
        best = lead.best
        opening = f"The lead of {lead.winner} over {lead.loser}{self.on(problem)} is suggestive, and not shown"
        when = "Here" if math.isnan(best.effort) else f"At {self._effort(best.effort)}"
        text = (
            f"{opening}. {when}, {self.effect(lead.winner, best)}. "
            f"Taken alone that is significant (one-sided {EXACT_TESTS[best.measure]} {p_is(best.p)}), "
            f"{self._reason_for_withholding(lead)}."
        )
        if pair.before and lead is pair.leads[0]:
            early = pair.before
            text += f" Earlier, {self._moment(lead.winner, early)}, which is not significant ({p_is(early.p)})."
        return text

    def _reason_for_withholding(self, lead: Lead) -> str:
        if lead.withheld_because is not WithheldBecause.NOT_SIGNIFICANT:
            return _WHY_WITHHELD[lead.withheld_because]
        allowance = "the pairing" if self.paired else "unequal spread"
        if self.has_axis:
            allowance = "looking at every effort"
        return f"but not in the deciding test, which allows for {allowance} ({p_is(lead.best.p_grid)})"

    def means(self, means: Means, problem: str = "") -> str:
        digits = digits_for([*means.means, *means.medians])
        own, other = (number(mean, digits) for mean in means.means)
        first, second, where = means.favoured, means.other, self.on(problem) + self.at(means.moment.effort)
        contrast = (
            f"{first} and {second} have the same mean {self.design.metric.name} ({own})"
            if own == other
            else f"{first} has a worse mean {self.design.metric.name} than {second} ({own} against {other})"
        )
        medians = " and ".join(number(middle, digits) for middle in means.medians)
        spans = [prose_range([number(end, digits) for end in ends]) for ends in means.ranges]
        return (
            f"Means mislead{where}: {contrast}, yet {self.chance(first, means.moment.prob)}"
            f"{self._runs_left_out(means.moment)}. The medians are {medians}; "
            f"a few extreme runs move the means (the runs span {spans[0]} for {first} and {spans[1]} for {second})."
        )
