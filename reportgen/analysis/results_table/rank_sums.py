"""The rank-sum test of each algorithm against the reference, at one effort.

It sees the runs as the report's own test does. A side wins with its worst possible scores against the other's best
possible ones, and only where the other is observed; runs without a result are worst for the side that is to win.
"""

from collections.abc import Container
from dataclasses import replace

import numpy as np

from reportgen.analysis.across_problems.solve_times import shows_whole_numbers
from reportgen.analysis.batches import batches
from reportgen.analysis.results_table.moments import Moment
from reportgen.analysis.verdicts.ranked_pairs import rank_pairs
from reportgen.analysis.verdicts.unknown_results import with_worst_runs
from reportgen.model.results_table import TablePlan, Tested
from reportgen.model.samples import WORST_SCORE, Measure, Samples
from reportgen.stats.classic.rank_sum import rank_sum_tails
from reportgen.stats.ranks import rank_sums


def tails_against_reference(moment: Moment, plan: TablePlan, whole_clocks: Container[str]) -> dict[str, np.ndarray]:
    """For each algorithm that can be tested, the one-sided p-values for its win and for its loss.

    A single run cannot, since it shows nothing of how runs vary; nor can a pair of which neither side may win.
    """
    samples = moment.samples
    places = {name: place for place, name in enumerate(samples.algorithms) if samples.counts[place] > 1}
    rivals = [name for name in plan.algorithms if name in places and name != plan.reference]
    has_measure = plan.tested is Tested.VALUES or "success" in samples.measures
    if plan.reference not in places or not rivals or not has_measure:
        return {}
    pairs = np.array([(places[name], places[plan.reference]) for name in rivals])
    tails = _tails(samples, pairs, moment.point, plan.tested, whole_clocks)
    for row, pair in enumerate(pairs.tolist()):
        for side, contender in enumerate(pair):
            if samples.algorithms[contender] in samples.unknown:
                padded, only_pair = with_worst_runs(samples, pair, contender), np.array([[0, 1]])
                tails[row, side] = _tails(padded, only_pair, moment.point, plan.tested, whole_clocks)[0, side]
    is_tested = ~np.isnan(tails).all(axis=1)
    return {name: np.nan_to_num(tails[row], nan=1.0) for row, name in enumerate(rivals) if is_tested[row]}


def smallest_possible_p(runs: int, other_runs: int) -> float:
    """The two-sided p of two samples without ties that do not overlap."""
    scores = np.arange(float(runs + other_runs))[:, None]
    return float(2 * rank_sum_tails(rank_sums(scores[:runs], scores[runs:]))[0, 0])


def _tails(samples: Samples, pairs: np.ndarray, point: int, tested: Tested, whole_clocks: Container[str]) -> np.ndarray:
    """For a and then b (pairs, 2), the p-value for its win, or NaN where it may not win."""
    at_point = replace(samples, measures={"tested": _measure_at(samples, point, tested)})
    is_whole = np.zeros(len(samples.algorithms), bool)
    if tested is Tested.SOLVE_TIMES:
        for place, name in enumerate(samples.algorithms):
            is_whole[place] = name in whole_clocks or shows_whole_numbers(samples.solved_at[samples.rows(place)])
    tails = np.empty(pairs.shape)
    for batch in batches(samples.bounds, pairs, 1):
        measure = rank_pairs(at_point, pairs, batch).measures["tested"]
        # Where only one side's clock shows whole numbers, a lead must be more than one unit.
        doubt = is_whole[pairs[batch.members, :1]] != is_whole[pairs[batch.members, 1:]]
        for side, (a, b) in enumerate(measure.directed_scores):
            ranks = measure.directed_ranks[side]
            if doubt.any():
                ranks = rank_sums(a + doubt, b) if side == 0 else rank_sums(a, b + doubt)
            tails[batch.members, side] = np.where(measure.may_claim[side, :, 0], rank_sum_tails(ranks)[side], np.nan)
    return tails


def _measure_at(samples: Samples, point: int, tested: Tested) -> Measure:
    measure = samples.measures["value" if tested is Tested.VALUES else "success"]
    measure = replace(measure, can_win=measure.can_win[:, [point]], can_lose=measure.can_lose[:, [point]])
    measure = measure.with_scores(lambda scores: scores[:, [point]])
    if tested is not Tested.SOLVE_TIMES:
        return measure
    times = np.minimum(samples.solved_at, samples.efforts[point])[:, None]
    return measure.with_scores(lambda scores: np.where(scores < WORST_SCORE["success"], times, np.inf))
