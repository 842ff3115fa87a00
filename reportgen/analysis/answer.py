"""Who is best, against whom, and when. Nothing is tested here: the claims are only gathered."""

import math
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from reportgen.model.analysis import counted_win
from reportgen.model.answer import Answer, Duel, Leaders, Reach, StudyLead
from reportgen.model.design import Design
from reportgen.model.ending import Ending, Win, is_at_start
from reportgen.model.overall import Overall
from reportgen.model.pairs import Pair
from reportgen.model.samples import ProblemResult
from reportgen.model.sizes import Sizes
from reportgen.model.verdicts import Scope, Verdict, WinCounts
from reportgen.settings import Settings


@dataclass(frozen=True, kw_only=True)
class Study:
    """The parts of an `Analysis` that the answer is gathered from."""

    algorithms: tuple[str, ...]
    design: Design
    results: Sequence[ProblemResult]
    pairs: Sequence[Sequence[Pair]]
    overall: Overall
    sizes: Sizes
    win_counts: WinCounts
    leader: str
    passings: Collection[tuple[str, str]]
    settings: Settings

    @cached_property
    def stopped(self) -> set[str]:
        return {name for name, _ in self.passings}

    @cached_property
    def with_unknown_results(self) -> set[str]:
        return {name for result in self.results for name in result.samples.left_out}

    @property
    def has_one_problem(self) -> bool:
        return len(self.results) == 1

    @cached_property
    def efforts(self) -> dict[str, np.ndarray]:
        return {result.samples.problem.name: result.samples.efforts for result in self.results}


def answer_of(study: Study) -> Answer:
    wins = frozenset(_wins(study))
    order = _order(study, wins)
    subject = study.leader if study.settings.focus else order[0]
    own_pairs = _pairs_by_rival(study, subject)
    chances = _chances(study, subject, own_pairs)
    duels = [
        _duel(study, wins, subject, name, own_pairs[name], chances.get(name, math.nan))
        for name in order
        if name != subject
    ]
    if study.settings.focus:
        duels.sort(key=_hardest_first)
        ahead = [duel.rival for duel in duels if duel.verdict is Verdict.B]
        order = [*ahead, subject, *(duel.rival for duel in duels if duel.verdict is not Verdict.B)]
    leads = [lead for lead in _leads(study, wins) if subject in (lead.winner, lead.loser)]
    place = {name: i for i, name in enumerate(order)}
    leads.sort(key=lambda lead: (place[lead.winner] + place[lead.loser], lead.scope is Scope.AVERAGE, lead.effort_from))
    return Answer(
        order=tuple(order),
        subject=subject,
        ending=Ending.of(order, wins, study.stopped),
        wins=wins,
        duels=tuple(duels),
        leads=tuple(leads),
        leaders=_leaders(study, wins),
    )


def _wins(study: Study) -> Iterator[Win]:
    if study.has_one_problem:
        yield from filter(None, (counted_win(pair, study.design) for pair in study.pairs[0]))
    yield from ((claim.winner, claim.loser) for claim in study.overall.suite_claims if claim.at_end)
    yield from ((lead.winner, lead.loser) for lead in study.overall.leads if lead.at_end)


def _order(study: Study, wins: frozenset[Win]) -> list[str]:
    """First the algorithm with the best claims, then any others that are unbeaten, and all of those by mean rank."""
    won, lost = Counter(winner for winner, _ in wins), Counter(loser for _, loser in wins)
    ranking = study.overall.ranking
    ranks = ranking.at_end.means.round(9) if ranking else np.zeros(len(study.algorithms))

    def standing(place: int) -> tuple[float, ...]:
        name = study.algorithms[place]
        return (
            won[name] < len(study.algorithms) - 1,
            name != study.leader,
            name in study.stopped,
            lost[name] - won[name],
            -study.win_counts.balance[place],
            ranks[place],
        )

    first, *others = sorted(range(len(study.algorithms)), key=standing)
    behind = {*lost, *study.stopped}
    others.sort(key=lambda place: (study.algorithms[place] in behind, ranks[place]))
    return [study.algorithms[place] for place in (first, *others)]


def _pairs_by_rival(study: Study, subject: str) -> dict[str, list[Pair]]:
    own = defaultdict(list)
    for pairs in study.pairs:
        for pair in pairs:
            if subject in (pair.a, pair.b):
                own[pair.b if pair.a == subject else pair.a].append(pair)
    return own


def _chances(study: Study, subject: str, own_pairs: Mapping[str, Sequence[Pair]]) -> dict[str, float]:
    """The chance that a run of the subject beats one of each rival, from the test that decides between them."""
    for_a: list[tuple[str, str, float]] = []
    if study.has_one_problem:
        for_a += [(pair.a, pair.b, pair.end.prob) for own in own_pairs.values() for pair in own if pair.end]
    if contests := study.overall.contests:
        chances = zip(contests.pairs.tolist(), contests.at_end.prob_a_better.tolist(), strict=True)
        for_a += [(study.algorithms[a], study.algorithms[b], prob) for (a, b), prob in chances]
    for_a += [(each.a, each.b, each.prob_a_better) for each in study.overall.suite if each.at_end]
    return {
        b if a == subject else a: prob if a == subject else round(1 - prob, 9)
        for a, b, prob in for_a
        if subject in (a, b)
    }


def _duel(study: Study, wins: frozenset[Win], subject: str, rival: str, pairs: Sequence[Pair], prob: float) -> Duel:
    names, only_pair = {subject, rival}, pairs[0] if pairs and study.has_one_problem else None
    if (subject, rival) in wins:
        verdict = Verdict.A
    elif (rival, subject) in wins:
        verdict = Verdict.B
    elif all(pair.outcome is Verdict.UNOBSERVED for pair in pairs):
        verdict = Verdict.UNOBSERVED
    elif all(pair.outcome is Verdict.IDENTICAL for pair in pairs):
        verdict = Verdict.IDENTICAL
    else:
        verdict = Verdict.UNDECIDED
    solving = study.sizes.solving.get((subject, rival))
    stopped = next((name for name, going in study.passings if {name, going} == names), "")
    # Such a chance would be taken where one side stops, rest on one problem, or be a bound for unknown results.
    is_misleading = stopped or (not study.has_one_problem and (len(pairs) < 2 or names & study.with_unknown_results))
    chances = [pair.end.prob if pair.a == subject else 1 - pair.end.prob for pair in pairs if pair.end]
    return Duel(
        rival=rival,
        verdict=verdict,
        prob=math.nan if is_misleading and not verdict.is_claim else prob,
        stopped=stopped,
        observed=(sum(each > 0.5 for each in chances), chances.count(0.5), sum(each < 0.5 for each in chances)),
        is_within_margin=bool(pairs) and all(pair.equivalent for pair in pairs),
        holds_elsewhere=any(lead.at_end and {lead.winner, lead.loser} == names for lead in study.overall.leads),
        problems_lost=tuple(pair.problem for pair in pairs if counted_win(pair, study.design) == (rival, subject)),
        earlier_losses=sum(_loses_earlier(study, pair, subject) for pair in pairs),
        ever_lost=sum(any(lead.shown and lead.loser == subject for lead in pair.leads) for pair in pairs),
        lead_changes=sum(pair.outcome is Verdict.BOTH for pair in pairs),
        passed_on=sum(
            each.passed_on for each in study.overall.suite_claims if each.at_end and {each.a, each.b} == names
        ),
        rival_has_better_par2=bool(
            solving and solving.par2 and solving.solved != solving.runs and solving.par2[1] < solving.par2[0]
        ),
        pair=only_pair,
    )


def _hardest_first(duel: Duel) -> tuple[bool, int, float]:
    side = duel.verdict if duel.verdict.is_claim else 0
    return duel.verdict is Verdict.UNOBSERVED, side, np.nan_to_num(duel.prob, nan=0.5)


def _leads(study: Study, wins: frozenset[Win]) -> Iterator[StudyLead]:
    if not study.design.has_effort_axis:
        return
    overall = study.overall

    def study_lead(
        win: Win, reach: Reach, scope: Scope, first: float, last: float, share: float = 1, elsewhere: bool = False
    ) -> StudyLead:
        return StudyLead(
            winner=win[0],
            loser=win[1],
            reach=reach,
            scope=scope,
            effort_from=first,
            effort_to=last,
            share=share,
            elsewhere=elsewhere,
            lasts=win in wins,
            at_start=is_at_start(last, overall.efforts, study.design, study.settings),
        )

    for pair in study.pairs[0] if study.has_one_problem else ():
        for lead in pair.leads:
            is_about_final_values = study.design.is_solved_or_not and lead.best.measure == "value"
            if lead.shown and not is_about_final_values:
                span = lead.effort_from, lead.effort_to, lead.share, lead.elsewhere
                yield study_lead((lead.winner, lead.loser), Reach.ONE_PROBLEM, lead.scope, *span)
    for wide in overall.leads:
        if not math.isnan(wide.effort_to):
            span = wide.effort_from, wide.effort_to, wide.share, wide.elsewhere
            yield study_lead((wide.winner, wide.loser), Reach.PROBLEMS_LIKE_THESE, Scope.EACH, *span)
    for claim in overall.suite_claims:
        if not claim.at_end:
            win = claim.winner, claim.loser
            yield study_lead(win, Reach.THESE_PROBLEMS, Scope.AVERAGE, claim.effort_from, claim.effort_to)


def _loses_earlier(study: Study, pair: Pair, subject: str) -> bool:
    """Whether the subject loses neither at the end nor only at the start."""
    return any(
        lead.shown
        and lead.loser == subject
        and counted_win(pair, study.design) != (lead.winner, subject)
        and not is_at_start(lead.effort_to, study.efforts[pair.problem], study.design, study.settings)
        for lead in pair.leads
    )


def _leaders(study: Study, wins: frozenset[Win]) -> Leaders | None:
    """At each effort, who beats all; or else the unbeaten algorithm with the best mean rank, if it beats any.

    The wins at the end stand at the last effort if all problems end there. For solve times they are an average.
    """
    overall, count = study.overall, len(study.algorithms)
    if study.has_one_problem or count == 1:
        return None
    code = {name: i for i, name in enumerate(study.algorithms)}
    beats = np.zeros((count, count, len(overall.efforts)), bool)
    if contests := overall.contests:
        a, b = contests.pairs.T
        beats[a, b], beats[b, a] = contests.along.verdict == Verdict.A, contests.along.verdict == Verdict.B
    averages = {(claim.winner, claim.loser) for claim in overall.suite_claims if not claim.at_end}
    if study.design.is_solved_or_not:
        averages = set(wins)
    elif overall.ends_together:
        for winner, loser in wins:
            beats[code[winner], code[loser], -1] = True
    won, lost = beats.sum(axis=1), beats.sum(axis=0)
    ranks = np.nan_to_num(overall.ranking.along.means.round(9), nan=count) if overall.ranking else np.ones(won.shape)
    ranks = np.where(lost == 0, ranks, np.inf)
    leads = (won == count - 1) | ((won > 0) & (lost == 0) & (ranks == ranks.min(axis=0)))
    standing = np.where(leads, won, 0)
    is_alone = (standing.max(axis=0) > 0) & ((standing == standing.max(axis=0)).sum(axis=0) == 1)
    wins_on_average = Counter(winner for winner, _ in averages)
    on_average = next((code[name] for name, total in wins_on_average.items() if total == count - 1), -1)
    return Leaders(
        algorithms=study.algorithms,
        efforts=overall.efforts,
        per_dimension=overall.per_dimension,
        leader=np.where(is_alone, standing.argmax(axis=0), -1),
        beats_all=won.max(axis=0) == count - 1,
        on_average=np.full(len(overall.efforts), on_average),
    )
