"""What the comparisons do not show, or show against the leader."""

from collections.abc import Iterator, Sequence
from itertools import count

import numpy as np

from reportgen.model.analysis import Negative, Pair
from reportgen.model.samples import ProblemResult
from reportgen.settings import Settings
from reportgen.stats.arrangements import Arrangements


def runs_for_significance(level: float, paired: bool) -> int:
    """The fewest runs a side at which complete separation at one effort has a p of at most `level`."""
    designs = (Arrangements(n, None) if paired else Arrangements(2 * n, n) for n in count(1))
    return next(n for n, design in enumerate(designs, 1) if 2 / design.total <= level)


def pair_negatives(pairs: Sequence[Pair], leader: str) -> Iterator[Negative]:
    for pair in pairs:
        for lead in pair.leads:
            if lead.shown and lead.loser == leader:
                yield Negative("loss", pair.problem, leader, lead.winner, {"lead": lead})
            if lead.shown and lead.passed_at is not None:
                yield Negative("overtaken", pair.problem, lead.winner, lead.loser, {"lead": lead})
        if pair.outcome not in ("a", "b"):
            kind = "lead_change" if pair.outcome == "both" else pair.outcome
            names = (pair.leads[0].winner, pair.leads[0].loser) if pair.leads else (pair.a, pair.b)
            yield Negative(kind, pair.problem, *names, {"pair": pair})
        if pair.means:
            yield Negative("means_disagree", pair.problem, pair.means.favoured, pair.means.other, {"means": pair.means})


def problem_negatives(results: Sequence[ProblemResult], comparisons: int, settings: Settings) -> Iterator[Negative]:
    hopeless = sum(int((result.comparisons.floor > settings.alpha).sum()) for result in results)
    if hopeless:
        facts = {
            "count": hopeless,
            "comparisons": comparisons,
            "needed": runs_for_significance(settings.alpha, settings.paired),
            "needed_alone": runs_for_significance(settings.alpha / comparisons, settings.paired),
        }
        yield Negative("too_few_runs", facts=facts)
    for samples in (result.samples for result in results if "success" in result.samples.measures):
        solved = np.logical_or.reduceat(np.isfinite(samples.solved_at), samples.bounds[:-1])
        for name in [""] if not solved.any() else [samples.algorithms[i] for i in np.flatnonzero(~solved)]:
            yield Negative("never_solved", samples.problem.name, name, "", {"target": samples.target})
