"""The sentence that follows a page's opening: the most telling of the other facts."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from reportgen.document.wording import Wording
from reportgen.figures.plots.problem_page import ShownProblem
from reportgen.model.ending import Ending, is_at_start
from reportgen.model.pairs import Lead, Moment, Pair
from reportgen.model.verdicts import Scope, Verdict
from reportgen.text import numbers
from reportgen.text.lists import count_out_of, prose_list, word_for


@dataclass(frozen=True)
class _Page:
    problem: ShownProblem
    ending: Ending
    words: Wording

    @cached_property
    def subjects(self) -> list[str]:
        """Whom the opening is about."""
        focus = self.problem.style.focus
        return [focus] if focus else self.ending.unbeaten or self.ending.by_wins

    @cached_property
    def pairs(self) -> list[Pair]:
        """The pairs of the subjects, with the strongest algorithms first."""
        place = {name: place for place, name in enumerate(self.ending.by_wins)}
        own = [pair for pair in self.problem.pairs if pair.a in self.subjects or pair.b in self.subjects]
        return sorted(own, key=lambda pair: sorted((place[pair.a], place[pair.b])))

    def is_past_the_start(self, lead: Lead) -> bool:
        return not is_at_start(lead.effort_to, self.problem.samples.efforts, self.words.design, self.problem.settings)

    def is_telling(self, lead: Lead) -> bool:
        return lead.shown and self.is_past_the_start(lead)

    def wins(self, lead: Lead) -> bool:
        """Whether the lead is that of the algorithm that the report counts as the winner."""
        return lead.loser in self.ending.beats[lead.winner]

    def span(self, lead: Lead, with_unit: bool = True) -> str:
        """Where a lead holds, as " from 50 to about 130 evaluations" or " from 2,000 on"."""
        unit = self.words.with_unit if with_unit or not self.words.with_unit("2").startswith("2") else str
        if math.isnan(lead.effort_from):
            return ""
        if lead.best.measure == "value" and self.words.design.is_solved_or_not:
            return f" in final {self.words.design.metric.name}"
        lasts = lead.effort_to == self.problem.samples.efforts[-1]
        if lead.effort_from == lead.effort_to:
            return f" at {self.rounded([lead.effort_to], unit)}"
        if lead.scope is Scope.AVERAGE:
            how = " on average"
        else:
            how = "" if lead.share == 1 else " at most efforts" if lead.share > 0.5 else " at some efforts"
        if lasts and lead.scope is Scope.EACH:
            return f"{how} from {self.rounded([lead.effort_from], unit)} on"
        return f"{how} from {self.rounded([lead.effort_from, lead.effort_to], unit)}"

    def rounded(self, efforts: Sequence[float], unit: Callable[[str], str]) -> str:
        """One effort or the two ends of a span, with two digits. The last effort of the axis stays as it is."""
        last = self.problem.samples.efforts[-1]
        texts = [numbers.effort(each) if each == last else numbers.rough_effort(each) for each in efforts]
        if len(set(texts)) < len(texts):
            texts = list(map(numbers.effort, efforts))
        about = "" if texts == list(map(numbers.effort, efforts)) else "about "
        return about + unit(" to ".join(texts))


def remark(problem: ShownProblem, ending: Ending, words: Wording) -> str:
    """The first that applies: what qualifies a win, what went otherwise earlier, and then how large a lead is."""
    page = _Page(problem, ending, words)
    candidates = (
        _unequal_effort,
        _passed_lead,
        _change_of_lead,
        _lost_lead,
        _size_of_lead,
        _equivalence,
        _suggestion,
        _description,
    )
    return next(filter(None, (candidate(page) for candidate in candidates)), "")


def _unequal_effort(page: _Page) -> str:
    for lead in (lead for pair in page.pairs for lead in pair.leads):
        if lead.shown and lead.effort_ratio:
            return f"{lead.winner} beats {lead.loser}, but{page.words.more_effort(lead.effort_ratio)}."
    return ""


def _passed_lead(page: _Page) -> str:
    for lead in (lead for pair in page.pairs for lead in pair.leads):
        if lead.shown and lead.passed_at is not None:
            when = page.rounded([lead.passed_at], page.words.with_unit)
            return (
                f"{lead.winner} beats {lead.loser}{page.span(lead)}, but its runs stop early, and {lead.loser} passes "
                f"their final results at {when}."
            )
    return ""


def _change_of_lead(page: _Page) -> str:
    changes = [
        (earlier, later)
        for pair in page.pairs
        for earlier, later in list(pairwise(pair.leads))[-1:]
        if page.is_telling(earlier)
    ]
    if not changes:
        return ""
    earlier, later = max(changes, key=lambda change: change[0].points)
    first, second = page.span(earlier), page.span(later, with_unit=False)
    if later.winner == page.problem.style.focus:
        return f"The lead changes hands: {later.winner} loses to {later.loser}{first}, and beats it{second}."
    return f"The lead changes hands: {earlier.winner} beats {earlier.loser}{first}, and loses to it{second}."


def _lost_lead(page: _Page) -> str:
    """A lead that is shown for a while, but that the report counts as no win. Those over a subject come first."""
    lost = [
        (pair.leads[-1], pair)
        for pair in page.pairs
        if pair.leads and page.is_telling(pair.leads[-1]) and pair.b in page.ending.open_against(pair.a)
    ]
    if not lost:
        return ""
    lead, pair = max(lost, key=lambda entry: (entry[0].loser in page.subjects, entry[0].points))
    is_of_focus = lead.loser == page.problem.style.focus
    who = f"{lead.loser} loses to {lead.winner}" if is_of_focus else f"{lead.winner} beats {lead.loser}"
    claim = who + page.span(lead)
    if page.words.design.is_solved_or_not:
        return f"{claim}."
    if pair.end_verdict is Verdict.IDENTICAL:
        return f"{claim}, but in the end {'every run of both is solved' if pair.all_solved else 'all their runs tie'}."
    return f"{claim}, but no lead is shown at {'the end alone' if lead.scope is Scope.AVERAGE else 'the end'}."


def _size_of_lead(page: _Page) -> str:
    """The narrowest win of the first subject or, for a focus that loses, its clearest loss."""
    subject, focus = page.subjects[0], page.problem.style.focus
    decided = [(pair.leads[-1], pair) for pair in page.pairs if pair.leads and page.wins(pair.leads[-1])]
    losses = [(lead, pair) for lead, pair in decided if lead.loser == focus]
    wins = [(lead, pair) for lead, pair in decided if lead.winner == subject]
    if not (losses or wins):
        return ""

    def chance(entry: tuple[Lead, Pair]) -> float:
        return _moment_of_size(page, *entry).prob

    lead, pair = max(losses, key=chance) if losses else min(wins, key=chance)
    moment = _moment_of_size(page, lead, pair)
    is_at_best = moment is lead.best
    size = page.words.effect(lead.winner, moment)
    if not page.words.has_axis:
        return f"Against {lead.loser}, {size}."
    claim = f"{lead.winner} beats {lead.loser}{page.span(lead)}"
    if is_at_best and moment.measure == "value":
        return f"{claim}: {size}."
    if lead.effort_from == lead.effort_to == moment.effort:
        return f"{claim}, where {size}."
    if is_at_best:
        return f"{claim}; at {page.rounded([moment.effort], page.words.with_unit)}, {size}."
    if moment.point == len(page.problem.samples.efforts) - 1:
        return f"{claim}; at the end {size}."
    return (
        f"{claim}; at {page.rounded([moment.effort], page.words.with_unit)}, the last effort that they share, {size}."
    )


def _moment_of_size(page: _Page, lead: Lead, pair: Pair) -> Moment:
    """Seen from the winner: the end or, since solvers often all finish in time, the clearest effort."""
    if not pair.end or page.words.design.is_solved_or_not:
        return lead.best
    return pair.end if lead.winner == pair.a else pair.end.reversed()


def _suggestion(page: _Page) -> str:
    leads = [lead for pair in page.pairs if pair.outcome is Verdict.SUGGESTIVE for lead in pair.leads]
    if not (leads := list(filter(page.is_past_the_start, leads))):
        return ""
    lead = min(leads, key=lambda lead: lead.best.p)
    when = page.words.at(lead.best.effort)
    return (
        f"The lead of {lead.winner} over {lead.loser} is only suggestive:{when}{',' if when else ''} "
        f"{page.words.effect(lead.winner, lead.best)}."
    )


def _equivalence(page: _Page) -> str:
    for pair in page.pairs:
        if pair.equivalent and pair.end:
            when = page.words.at(pair.end.effort)
            return f"The difference between {pair.a} and {pair.b}{when} is shown to lie within the margin."
    return ""


def _description(page: _Page) -> str:
    """Without any lead: what was observed."""
    samples = page.problem.samples
    when = page.words.at(samples.efforts[samples.shown])
    text = _solved_runs(page, when) if samples.design.is_judged_by_success else _best_median(page, when)
    left_out = ", leaving out the runs without a result" if samples.incomplete else ""
    return text and f"{text}{left_out}."


def _solved_runs(page: _Page, when: str) -> str:
    samples = page.problem.samples
    solved = int(page.problem.result.summary["solved"][:, samples.shown].sum())
    if solved in (0, len(samples.runs)) and page.problem.pairs and samples.counts.max() > 1:
        return ""  # The opening says so, or it is no news.
    return f"In all, {count_out_of(solved, len(samples.runs), 'run')} {word_for(solved, 'is', 'are')} solved{when}"


def _best_median(page: _Page, when: str) -> str:
    samples, at = page.problem.samples, page.problem.samples.shown
    medians = np.where(samples.measures["value"].can_lose[:, at], page.problem.result.summary["median"][:, at], np.nan)
    if not np.isfinite(medians).any():
        return ""
    best = medians[np.nanargmin(samples.metric.sign * medians)]
    names = [name for place, name in page.problem.style.in_order(samples.algorithms) if medians[place] == best]
    what = "median" if samples.counts.max() > 1 else "result"
    value = numbers.number(best, numbers.digits_for(medians))
    if len(samples.algorithms) == 1:
        return f"Its {what}{when} is {value}"
    if len(names) == len(samples.algorithms):
        return f"Each has a {what} of {value}{when}"
    return f"The best {what}{when}, {value}, is that of {prose_list(names, 4)}"
