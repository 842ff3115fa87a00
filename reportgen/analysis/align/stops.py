"""Why runs stop before their siblings do: they reached a target, or they are unfinished."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from reportgen.analysis.align.grid import OVERRUN
from reportgen.analysis.align.names import names_a_clock
from reportgen.analysis.align.scores import record_scores, round_scores
from reportgen.model.traces import Traces
from reportgen.settings import Settings

Checkpoints = Sequence[np.ndarray | None]

MOST_RUNS = 0.5  # The best few runs of any log of improvements look as if they stopped at a target.
_SILENT_SHARE = 0.2
_SAME_LIMIT = 1.01
_SLOWEST_CLOCK = 3  # Equal work may take this many times as long in one run as in another.


def longest_runs(traces: Traces) -> np.ndarray:
    """For each algorithm, the last effort of its longest run."""
    return np.fmax.reduceat(traces.last_efforts, traces.bounds[:-1])


def next_record_due(traces: Traces, marks: Checkpoints) -> np.ndarray:
    """The effort by which each run would have logged again had it gone on, whether its gaps are equal or grow."""
    ends = traces.last_efforts
    earlier, before = (traces.effort[np.maximum(traces.offsets[1:] - back, traces.offsets[:-1])] for back in (3, 2))
    gap, previous = ends - before, before - earlier
    growth = np.divide(ends, before, out=np.ones(len(ends)), where=(gap > previous) & (previous > 0))
    is_irregular = traces.each_run(np.array([logged is None for logged in marks]))
    if traces.design.is_learning_curve:
        # One episode says little about the length of the next.
        gap = np.where(is_irregular, traces.each_run(np.maximum.reduceat(gap, traces.bounds[:-1])), gap)
    return ends + np.where(is_irregular, 1.5, 1.0) * growth * gap


def shows_ends(traces: Traces) -> np.ndarray:
    """For each algorithm, whether a run's last record is its end. In a log of improvements alone, it is not."""
    if traces.design.is_learning_curve:
        return np.ones(len(traces.algorithms), bool)
    is_long = (traces.last_efforts * OVERRUN >= traces.each_run(longest_runs(traces))) & ~traces.failed
    closed = traces.count_runs(is_long & _ends_without_improvement(traces))
    return traces.sampled[traces.bounds[:-1]] | (closed > 0)


def known_ends(traces: Traces) -> np.ndarray:
    """The runs whose last record is their end, and not just their last improvement."""
    return traces.each_run(shows_ends(traces)) | _ends_without_improvement(traces)


def hides_ends(traces: Traces) -> np.ndarray:
    """For each algorithm, whether some run is taken to have finished only because its log could not show otherwise."""
    if not traces.design.has_traces:
        return np.zeros(len(traces.algorithms), bool)
    is_short = traces.last_efforts * OVERRUN < traces.each_run(longest_runs(traces))
    is_open = is_short & ~(traces.ended_well | traces.failed | traces.unfinished)
    return (traces.count_runs(is_open) > 0) & ~shows_ends(traces)


def cut_short(traces: Traces, marks: Checkpoints, settings: Settings) -> np.ndarray:
    """The runs that end well before a sibling, in logs that show ends, with nothing to say that they had finished.

    If all runs were allowed a budget that none used up, the algorithm has a stopping rule of its own.
    """
    budget = settings.budget_on(traces.problem.dimension) or traces.problem.budget
    is_short = _stops_early(traces, marks, budget) & ~traces.ended_well
    if not is_short.any():
        return is_short
    is_known = shows_ends(traces)
    if budget:
        is_known &= np.maximum.reduceat(_reach(traces, marks), traces.bounds[:-1]) * OVERRUN >= budget
    elif names_a_clock(traces.design, settings):
        is_far_short = traces.last_efforts * _SLOWEST_CLOCK < traces.each_run(longest_runs(traces))
        is_short &= is_far_short | traces.each_run(_ends_at_a_time_limit(traces, marks))
    return is_short & traces.each_run(is_known) & ~_has_reached_a_goal(traces, marks)


def half_silent_at(traces: Traces, marks: Checkpoints, settings: Settings) -> np.ndarray:
    """For each algorithm whose log hides ends, the effort past which half of its runs may have been killed, or inf.

    That is where half of them log nothing after the first fifth of the longest. They may as well be stuck, so they
    are not called unfinished, and a budget says that they went on.
    """
    never = np.full(len(traces.algorithms), np.inf)
    if not traces.design.has_traces or settings.budget or traces.problem.budget:
        return never
    is_silent = traces.last_efforts < _SILENT_SHARE * traces.each_run(longest_runs(traces))
    is_silent &= ~traces.ended_well & ~traces.failed & np.isinf(traces.solved_at)
    if not is_silent.any():
        return never
    is_silent &= traces.each_run(~shows_ends(traces)) & ~_has_reached_a_goal(traces, marks)
    return half_ended_at(traces, is_silent)


def half_ended_at(traces: Traces, runs: np.ndarray) -> np.ndarray:
    """For each algorithm, the effort past which half or more of its runs are among `runs` and have ended, or inf."""
    if not runs.any():
        return np.full(len(traces.algorithms), np.inf)
    ends = np.where(runs, traces.last_efforts, np.inf)
    return np.array([np.sort(ends[first:end])[(end - first - 1) // 2] for first, end in pairwise(traces.bounds)])


def unnamed_targets(traces: Traces, marks: Checkpoints) -> np.ndarray:
    """For each algorithm, the worst score at which its runs seem to stop as at a target, or minus infinity."""
    none = np.full(len(traces.algorithms), -np.inf)
    if not traces.design.has_best_so_far_values or not (is_early := _stops_early(traces, marks, None)).any():
        return none
    finals, firsts, at_target = _final_scores(traces), traces.bounds[:-1], _ends_below_all_continued(traces)
    worst = np.maximum.reduceat(np.where(at_target, finals, -np.inf), firsts)
    best = np.minimum.reduceat(np.where(at_target, finals, np.inf), firsts)
    # Runs that all end at one value have met in an optimum, which may be a local one.
    has_target = (best < worst) & (traces.count_runs(at_target & is_early) > 0)
    return np.where(has_target & ~np.isin(traces.algorithms, traces.held_past_target), worst, none)


def share_reaching(traces: Traces, scores: np.ndarray) -> np.ndarray:
    """The share of each algorithm's runs that end at or past its entry of `scores`."""
    if (scores == -np.inf).all():
        return np.zeros(len(scores))
    return traces.count_runs(_final_scores(traces) <= traces.each_run(scores)) / np.diff(traces.bounds)


def _stops_early(traces: Traces, marks: Checkpoints, budget: float | None) -> np.ndarray:
    """The sound runs whose longest sibling goes over 5% further, and past their next record if one was due."""
    ends = traces.last_efforts
    longest_sound = traces.each_run(np.maximum.reduceat(np.where(traces.failed, 0, ends), traces.bounds[:-1]))
    longest = np.minimum(longest_sound, budget or np.inf)
    is_early = (ends * OVERRUN < longest) & ~traces.failed & ~traces.unfinished
    if not is_early.any():
        return is_early
    # A run with as many snapshots as the longest has had as many generations or episodes, only quicker ones.
    sizes = np.diff(traces.offsets)
    is_longest = ends == longest_sound
    size_of_longest = traces.each_run(np.maximum.reduceat(sizes * is_longest, traces.bounds[:-1]))
    is_complete = _logs_regularly(traces) & (sizes == size_of_longest)
    return is_early & (_reach(traces, marks) <= longest) & ~is_complete


def _ends_at_a_time_limit(traces: Traces, marks: Checkpoints) -> np.ndarray:
    """For each algorithm, whether its longest run ends where most runs of some algorithm, or a third of all, do."""
    longest, runs = longest_runs(traces), np.diff(traces.bounds)[:, None]
    ends, reach = traces.last_efforts[:, None], _reach(traces, marks)[:, None]
    at_limit = traces.count_runs((ends <= longest * _SAME_LIMIT) & (reach * _SAME_LIMIT >= longest))
    together = at_limit.sum(axis=0)
    return (together > 2) & ((2 * at_limit > runs).any(axis=0) | (3 * together >= runs.sum()))


def _reach(traces: Traces, marks: Checkpoints) -> np.ndarray:
    """The effort up to which each run may have gone on without another record, if its log shows ends."""
    return np.where(_logs_regularly(traces), next_record_due(traces, marks), traces.last_efforts)


def _logs_regularly(traces: Traces) -> np.ndarray:
    return traces.sampled | traces.design.is_learning_curve


def _has_reached_a_goal(traces: Traces, marks: Checkpoints) -> np.ndarray:
    """The searches that had reason to stop: at their algorithm's target, or at a best value that others share."""
    if not traces.design.has_best_so_far_values:
        return np.zeros(len(traces.runs), bool)
    finals = _final_scores(traces)
    is_best = (finals == finals.min()) & np.isfinite(finals)
    return (finals <= traces.each_run(unnamed_targets(traces, marks))) | (is_best & (is_best.sum() > 1))


def _ends_below_all_continued(traces: Traces) -> np.ndarray:
    """The runs that end below every value from which a run of their algorithm went on."""
    continued = record_scores(traces)
    continued[traces.last_records] = np.inf
    lowest = round_scores(np.minimum.reduceat(continued, traces.offsets[traces.bounds[:-1]]))
    went_on = np.isfinite(lowest)
    return (_final_scores(traces) < traces.each_run(lowest)) & traces.each_run(went_on) & ~traces.unfinished


def _ends_without_improvement(traces: Traces) -> np.ndarray:
    last, has_several = traces.last_records, np.diff(traces.offsets) > 1
    if not traces.design.has_values:
        return np.isinf(traces.solved_at) & has_several
    return has_several & (traces.value[last] == traces.value[last - 1])


def _final_scores(traces: Traces) -> np.ndarray:
    values = traces.value[traces.last_records]
    return round_scores(np.where(np.isfinite(values), values * traces.metric.sign, np.inf))
