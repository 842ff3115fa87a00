"""What the comparisons do not show, or show against the leader."""

from collections.abc import Iterator, Sequence
from itertools import count

import numpy as np

from reportgen.model.negatives import Loss, MeansDisagree, Negative, NeverSolved, NoSingleWinner, Overtaken, TooFewRuns
from reportgen.model.pairs import Pair
from reportgen.model.samples import ProblemResult
from reportgen.model.verdicts import Verdict
from reportgen.settings import Settings
from reportgen.stats.relabelling.arrangements import Arrangements


def runs_for_significance(level: float, paired: bool) -> int:
    """The fewest runs a side at which complete separation at one effort has a p of at most `level`."""
    designs = (Arrangements(n, None) if paired else Arrangements(2 * n, n) for n in count(1))
    return next(n for n, design in enumerate(designs, 1) if 2 / design.total <= level)


def pair_negatives(pairs: Sequence[Pair], leader: str) -> Iterator[Negative]:
    for pair in pairs:
        for lead in pair.leads:
            if lead.shown and lead.loser == leader:
                yield Loss(problem=pair.problem, algorithm=leader, other=lead.winner, lead=lead)
            if lead.shown and lead.passed_at is not None:
                yield Overtaken(problem=pair.problem, algorithm=lead.winner, other=lead.loser, lead=lead)
        if pair.outcome not in (Verdict.A, Verdict.B):
            kind = "lead_change" if pair.outcome is Verdict.BOTH else pair.outcome.label
            first, second = (pair.leads[0].winner, pair.leads[0].loser) if pair.leads else (pair.a, pair.b)
            yield NoSingleWinner(kind=kind, problem=pair.problem, algorithm=first, other=second, pair=pair)
        if means := pair.means:
            yield MeansDisagree(problem=pair.problem, algorithm=means.favoured, other=means.other, means=means)


def problem_negatives(results: Sequence[ProblemResult], comparisons: int, settings: Settings) -> Iterator[Negative]:
    smallest_possible_p = np.concatenate([result.comparisons.evidence.smallest_possible_p for result in results])
    if undecidable := int((smallest_possible_p > settings.alpha).sum()):
        yield TooFewRuns(
            count=undecidable,
            comparisons=len(smallest_possible_p),
            needed=runs_for_significance(settings.alpha, settings.paired),
            needed_alone=runs_for_significance(settings.alpha / comparisons, settings.paired),
        )
    for samples in (result.samples for result in results if "success" in result.samples.measures):
        solved = np.logical_or.reduceat(np.isfinite(samples.solved_at), samples.bounds[:-1])
        # One entry without a name stands for all algorithms.
        names = [samples.algorithms[i] for i in np.flatnonzero(~solved)] if solved.any() else [""]
        for name in names:
            yield NeverSolved(problem=samples.problem.name, algorithm=name, target=samples.target)
