"""Who is claimed to beat whom in many simulated reports, through the real loader and analysis."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache

import numpy as np
from threadpoolctl import threadpool_limits

import reportgen
from reportgen.analysis.across_problems.axis import common_axis
from reportgen.analysis.across_problems.functions import functions_by_name, with_functions
from reportgen.analysis.across_problems.overall import contests_of
from reportgen.analysis.across_problems.suite import suite_of
from reportgen.analysis.align.lost_runs import counted_runs
from reportgen.analysis.align.samples import samples_of
from reportgen.analysis.per_problem.problem import compare_problem
from reportgen.analysis.verdicts.claims import decide_claims, family_of
from reportgen.analysis.verdicts.comparisons import pairs_to_compare
from reportgen.analysis.verdicts.spans import own_and_other
from reportgen.model.verdicts import Verdict
from reportgen.tasks import Tasks

_PROBLEMS_A_LOAD = 120


@dataclass(frozen=True, kw_only=True)
class Scenario:
    """A kind of report whose truth is known.

    If `null`, every claim is false. Otherwise A is better than B on the first `differing` problems, and `target` is
    the least percentage in which that must be found: on those problems, or over problems if `differing` is 0.
    With `like_these`, the problems differ by chance, and only claims on problems like these are false.
    """

    name: str
    problems: int = 1
    null: bool = True
    is_limit: bool = False  # The promise is known not to hold.
    differing: int = 1
    target: float = 0.0
    like_these: bool = False
    options: Mapping[str, object] = field(default_factory=dict)

    @property
    def label(self):
        return self.name

    def table(self, trials):
        """One long table with the problems of this range of trials, whose names sort trial by trial."""
        raise NotImplementedError

    def rates(self, trials):
        """The percentages of false reports, or of right findings: on a problem, and over problems."""
        outcomes, step = [], max(_PROBLEMS_A_LOAD // self.problems, 1)
        for start in range(0, trials, step):
            records = reportgen.load(self.table(range(start, min(start + step, trials))), jobs=1, **self.options)
            problems = [counted_runs(each, records.settings) for each in records.traces()]
            with threadpool_limits(1):
                for first in range(0, len(problems), self.problems):
                    outcomes.append(self._outcome(problems[first : first + self.problems], records))
        return 100 * np.mean(outcomes, axis=0)

    @property
    def rates_single_problems(self):
        return not self.like_these

    def _outcome(self, problems, records):
        settings = records.settings
        compare = cache(lambda: [compare_problem(each, settings) for each in problems])
        if self.rates_single_problems:
            samples, on_each = [result.samples for result in compare()], wins_on_each_problem(compare(), settings.alpha)
            on_a_problem = (
                any(on_each) if self.null else np.mean([("A", "B") in wins for wins in on_each[: self.differing]])
            )
        else:
            samples, on_a_problem = [samples_of(each, settings) for each in problems], np.nan
        over_all = wins_over_problems(samples, compare, records, self.like_these) if self.problems > 1 else set()
        return on_a_problem, bool(over_all) if self.null else ("A", "B") in over_all


def wins_on_each_problem(results, alpha):
    """For each problem, the set of (winner, loser)."""
    threshold = family_of(results, alpha).threshold
    return [
        {
            tuple(result.samples.algorithms[i] for i in own_and_other(result.comparisons.pairs[claim.pair], claim.side))
            for claims in (decide_claims(result, threshold, alpha).claims.spans if threshold else ())
            for claim in claims
        }
        for result in results
    ]


def wins_over_problems(samples, compare, records, only_like_these=False):
    """The set of (winner, loser) of either kind of claim over problems. `compare` tests each problem, if need be."""
    settings, algorithms, tasks = records.settings, records.algorithms, Tasks(records.settings)
    axis = common_axis(samples, settings)
    suite = suite_of(samples, algorithms, axis.scales, settings, tasks)
    on_these = {(each.winner, each.loser) for each in suite if each.verdict.is_claim}
    pairs = len(pairs_to_compare(algorithms, settings.focus))
    if sum(each.at_end for each in suite) == pairs and not (only_like_these and on_these):
        return on_these  # A claim on problems like these needs one on these.
    results = with_functions(compare(), functions_by_name(compare(), algorithms, settings.seed))
    like_these = set()
    if contests := contests_of(results, algorithms, axis, suite, settings, tasks):
        verdicts = np.column_stack([contests.along.verdict, contests.at_end.verdict])
        for side, pairs in (Verdict.A, contests.pairs), (Verdict.B, contests.pairs[:, ::-1]):
            like_these |= {
                (algorithms[winner], algorithms[loser]) for winner, loser in pairs[(verdicts == side).any(axis=1)]
            }
    return like_these if only_like_these else on_these | like_these
